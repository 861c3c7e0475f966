//! What a world asks of the heap. These tests replace the allocator, so they have a binary of their own.

#[path = "../trust/kit/mod.rs"]
mod kit;
mod meter;
#[cfg(unix)]
mod process;
mod soak;
mod threads;

use jostle::{Body, BodyKind, ErrorKind, Model, Shape, Threads, World};
use kit::MODELS;
use kit::dice::Dice;
use kit::stage::{Stage, convex, settings};
use meter::reading;

/// The meter counts for one thread, so the world must stay on it.
fn lone_world(settings: jostle::Settings) -> World {
    let mut world = World::new(settings).unwrap();
    world.set_threads(Threads::One).unwrap();
    world
}

fn steps(world: &mut World, count: usize) {
    for _ in 0..count {
        world.step().unwrap();
    }
}

#[test]
fn a_steady_step_allocates_nothing() {
    for model in MODELS {
        let mut dice = Dice(5);
        let mut world = Stage { model, wrapped: true, bodies: 1000 }.build(&mut dice);
        world.set_settings(world.settings().clone().sleep(false)).unwrap();
        for _ in 0..if model == Model::Rigid { 20 } else { 0 } {
            let body = world.bodies().nth(100 + dice.below(800)).unwrap();
            kit::edits::join(&mut world, body, &mut dice).unwrap();
        }
        steps(&mut world, 200);
        // A rehearsal lets each buffer grow to what these steps need.
        let snapshot = world.snapshot();
        steps(&mut world, 100);
        world.restore(&snapshot);
        drop(snapshot);
        let before = reading().allocations;
        steps(&mut world, 100);
        assert_eq!(reading().allocations - before, 0, "{model}");
        assert!(world.step().unwrap().contacts > 500);
    }
}

#[test]
fn a_snapshot_of_a_pile_is_small_and_a_ring_of_them_allocates_nothing() {
    let (mut world, mut dice, bodies) = (lone_world(settings(Model::Rigid).sleep(false)), Dice(2), 5000);
    let bin = [[0.0, 100.0], [0.0, 0.0], [91.0, 0.0], [91.0, 100.0]];
    world.add(Body::fixed(Shape::chain(bin, false))).unwrap();
    for cell in 0..bodies {
        let at = [cell % 100 + 1, cell / 100 + 1].map(|place| place as f64 * 0.9 + dice.signed(0.05));
        world.add(Body::dynamic(convex(cell % 4, &mut dice)).at(at)).unwrap();
    }
    steps(&mut world, 300);

    let mut ring = Vec::with_capacity(2);
    let [first, next] = [(); 2].map(|()| {
        let before = reading().held;
        ring.push(world.snapshot());
        (reading().held - before) as usize / bodies
    });
    println!("{first} and then {next} bytes a body in memory, {} in a file", world.to_bytes().len() / bodies);
    // About 450, with the contacts: to read, and for the pile's still tiles to recycle. Shapes are 210 more.
    assert!(next < 560 && first < next + 260, "{first} and then {next} bytes a body");

    let mut snapshot = ring.pop().unwrap();
    let before = reading().allocations;
    world.snapshot_into(&mut snapshot);
    world.restore(&snapshot);
    assert_eq!(reading().allocations - before, 0);
}

#[test]
fn a_snapshot_after_an_edit_takes_no_more_room_in_a_large_world() {
    for kind in [BodyKind::Static, BodyKind::Dynamic] {
        let [small, large] = [50, 300].map(|side| {
            let mut world = lone_world(settings(Model::Rigid).events(true));
            let place = |cell: i32| [cell % side, cell / side].map(f64::from);
            let tile = |cell| Body::new(kind, Shape::rect(0.5, 0.5)).at(place(cell)).asleep(true);
            let ids = world.add_many((0..side * side).map(tile)).unwrap();
            steps(&mut world, 1);
            let mut ring = vec![world.snapshot()];
            // The first may make the arrays grow.
            let frames = [1, 2].map(|frame| {
                let before = reading().held;
                world.remove(ids[700 * frame]).unwrap();
                world.add(Body::dynamic(Shape::circle(0.1)).at([-9.0, frame as f64])).unwrap();
                steps(&mut world, 1);
                ring.push(world.snapshot());
                reading().held - before
            });
            frames[1]
        });
        assert!(large < 2 * small, "{kind:?}: {small} bytes, and {large} among 36 times as many");
    }
}

#[test]
fn a_hundred_thousand_bodies_on_one_spot_are_refused_and_the_world_goes_on() {
    for model in MODELS {
        let (mut world, ball) = (lone_world(settings(model)), Body::dynamic(Shape::circle(0.5)));
        let ids: Vec<_> = (0..100_000).map(|_| world.add(&ball).unwrap()).collect();
        let error = world.step().unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.reason().contains("on one spot"), "{error}");
        assert_eq!(world.step_count(), 0);
        World::from_bytes(&world.to_bytes()).unwrap();
        ids[10..].iter().for_each(|&id| world.remove(id).unwrap());
        assert_eq!(world.step().unwrap().awake, 10);
    }
    println!("{} MB at the peak", reading().peak / 1_000_000);
    assert!(reading().peak < 500_000_000);
}

#[test]
fn static_bodies_that_come_and_go_take_no_more_room() {
    let (mut world, mut held) = (lone_world(settings(Model::Rigid)), Vec::new());
    for _ in 0..300 {
        // So many moving newcomers call for a sort.
        let kinds = [BodyKind::Static, BodyKind::Dynamic].into_iter().cycle();
        let bodies = (0..40).zip(kinds).map(|(x, kind)| Body::new(kind, Shape::circle(0.4)).at([f64::from(x), 0.0]));
        let ids: Vec<_> = bodies.map(|body| world.add(body).unwrap()).collect();
        steps(&mut world, 1);
        ids.into_iter().for_each(|id| world.remove(id).unwrap());
        held.push(world.to_bytes().len());
    }
    assert_eq!(held[299], held[10]);
}
