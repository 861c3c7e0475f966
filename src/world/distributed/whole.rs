//! From a job's checkpoint to a whole world, and from a whole world to what a job starts with.

use std::path::Path;

use super::Globals;
use super::checkpoint::Reader;
use super::packet::{Packet, WarmStartRecord};
use crate::codec::damaged;
use crate::{BodyId, Error, Scene, World};

/// The bodies come in the order of their ids.
pub(in crate::world) fn load(path: &Path) -> Result<World, Error> {
    let file = Reader::open(path)?;
    let (mut world, mut bodies, mut places, mut starts) =
        (file.globals.world()?, Scene::default(), Vec::new(), Vec::new());
    for block in file.share(0, 1) {
        let mut packet = Packet::from_bytes(&block?)?;
        for (motion, body) in packet.motions.iter().zip(packet.definitions) {
            places.push((motion.id, bodies.add(motion.applied_to(body))));
        }
        starts.append(&mut packet.starts);
    }
    places.sort_unstable();
    if let Some(twins) = places.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(damaged(format!("two bodies have the id {}", twins[0].0)));
    }
    let add = |&(id, row): &(u64, usize)| {
        world.add(bodies.body(row)).map_err(|error| error.within(format_args!("bodies[{id}]")))
    };
    let handles: Vec<_> = places.iter().map(add).collect::<Result<_, _>>()?;
    drop(bodies);
    let find = |id| places.binary_search_by_key(&id, |place| place.0).ok().map(|row| handles[row]);
    file.globals.drive(&mut world, find, true)?;
    world.set_warm_starts(&handles, &Vec::from_iter(starts.iter().filter_map(|start| start.local(find))))?;
    Ok(world)
}

/// Hands over all of a world's bodies, `size` to a packet, with their indices as ids. It wakes them.
pub fn split(world: &mut World, size: usize, mut take: impl FnMut(Packet)) -> Result<Globals, Error> {
    let ignores = world.bodies().flat_map(|id| world.body(id)).any(|body| body.ignored().next().is_some());
    let unsupported = [
        ("joints", world.joints().next().is_some()),
        ("ignored pairs", ignores),
        ("a force law of the program's own", world.check_law().is_err()),
        ("forces that wait for the next step", !world.state().forces.pushed.is_empty()),
    ];
    if let Some((name, _)) = unsupported.into_iter().find(|&(_, is_used)| is_used) {
        return Err(Error::unsupported("", format!("jostle-mpi does not support {name}")));
    }
    world.simulation.waking(|waker| waker.wake_all());
    let (bodies, id_of) = (Vec::from_iter(world.bodies()), |body: BodyId| body.index() as u64);
    let record = |start: crate::WarmStart| {
        WarmStartRecord::new(&start, usize::from(!world.is_own_dynamic(start.bodies[0])), id_of)
    };
    let mut starts = Vec::from_iter(world.warm_starts(&bodies)?.into_iter().map(record));
    starts.sort_by_key(|start| start.keeper);
    for some in bodies.rchunks(size) {
        let first = starts.partition_point(|start| start.keeper < id_of(some[0]));
        let mut packet = Packet { starts: starts.split_off(first), ..Packet::default() };
        some.iter().flat_map(|&id| world.body(id)).for_each(|body| packet.push(id_of(body.id()), body, 0));
        take(packet);
    }
    Ok(Globals::of_world(world, id_of, world.row_count() as u64))
}
