//! Reading a checkpoint, or a snapshot of one process, on any number of ranks.

use std::path::Path;

use jostle::distributed::checkpoint::{Reader, is_checkpoint};
use jostle::distributed::packet::Packet;
use jostle::distributed::{Globals, whole};
use mpi::traits::Communicator;

use crate::builder::ROUND_BODIES;
use crate::{Builder, Error, World};

impl World {
    /// Reads a file that [`World::save`] wrote, with any number of ranks. Collective.
    ///
    /// It also reads one of [`jostle::World::save`], whose bodies get their indices as ids. Rank 0 must have room for that world.
    pub fn load(communicator: &impl Communicator, path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, mut builder) = (path.as_ref(), Builder::new(communicator));
        let named = |error: Error| error.after(path.display());
        let globals = if builder.ranks.broadcast(0, vec![is_checkpoint(path).into()]) == [1] {
            let read = read_share(path, &mut builder);
            builder.ranks.agree(read).map_err(named)?
        } else {
            read_snapshot(path, &mut builder)?
        };
        builder.build_from(globals).map_err(named)
    }
}

fn read_share(path: &Path, builder: &mut Builder) -> Result<Globals, Error> {
    let file = Reader::open(path)?;
    for block in file.share(builder.ranks.own, builder.ranks.count) {
        builder.add_packet(Packet::from_bytes(&block?)?);
    }
    Ok(file.globals)
}

fn read_snapshot(path: &Path, builder: &mut Builder) -> Result<Globals, Error> {
    let read = builder.ranks.is_root().then(|| {
        let mut world = jostle::World::load(path)?;
        let globals = whole::split(&mut world, ROUND_BODIES, |packet| builder.add_packet(packet));
        globals.map_err(|error| Error::from(error).after(path.display()))
    });
    let own = builder.ranks.agree(read.transpose())?.unwrap_or_default();
    let steps = builder.ranks.gather(own.steps)[0];
    Ok(Globals::from_bytes(&builder.ranks.broadcast(0, own.to_bytes()), steps)?)
}
