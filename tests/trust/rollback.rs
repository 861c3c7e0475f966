//! After a restore, all that can be read is what it was.

use jostle::{Body, Ray, Shape, World};

use crate::kit::MODELS;
use crate::kit::dice::Dice;
use crate::kit::edits::edit;
use crate::kit::stage::Stage;

fn readings(world: &World) -> String {
    let (contacts, moved) = (Vec::from_iter(world.contacts()), Vec::from_iter(world.moved_bodies()));
    let some = world.contacts_of(&Vec::from_iter(world.bodies().step_by(7)));
    let hits = Vec::from_iter((0..20).map(|x| world.cast_ray_all(&Ray::new([f64::from(3 * x), -1.0], [1.0, 90.0]))));
    format!("{:?}", (contacts, some, moved, world.events(), world.set_aside(), world.stresses(), hits, world.hash()))
}

#[test]
fn any_snapshot_of_a_ring_reads_and_runs_on_as_its_world_did() {
    for (seed, model) in (0..).zip(MODELS) {
        let (stage, mut dice) = (Stage { model, wrapped: seed == 1, bodies: 600 }, Dice(seed));
        let (mut world, mut stranger) = (stage.build(&mut dice), World::default());
        // Enough static bodies for several pages.
        world.add_many((0..700).map(|x| Body::fixed(Shape::rect(0.05, 0.05)).at([f64::from(x) * 0.05, 1.2]))).unwrap();
        let mut ring = [(); 4].map(|()| (world.snapshot(), world.to_bytes(), readings(&world)));
        for round in 0..60 {
            for _ in 0..if dice.one_in(6) { 40 } else { 2 } {
                world.step().unwrap();
            }
            (0..dice.below(4)).for_each(|_| _ = edit(stage, &mut world, &mut dice));
            let (snapshot, bytes, read) = &mut ring[dice.below(4)];
            if dice.one_in(2) {
                world.snapshot_into(snapshot);
                (*bytes, *read) = (world.to_bytes(), readings(&world));
                assert!(readings(&world.clone()) == *read, "{model}, round {round}: a clone reads otherwise");
                continue;
            }
            let mut loaded = World::from_bytes(bytes).unwrap();
            loaded.step().unwrap();
            for world in [&mut world, &mut stranger] {
                world.restore(snapshot);
                assert!(world.to_bytes() == *bytes && readings(world) == *read, "{model}, round {round}");
                world.step().unwrap();
                assert!(world.to_bytes() == loaded.to_bytes(), "{model}, round {round}: it runs on otherwise");
            }
        }
    }
}
