use jostle::ErrorKind::{Invalid, StaleHandle};
use jostle::{Body, BodyId, Part, Settings, Shape, Threads, World};

use crate::assert_refused;

/// Bodies that are out of spatial order, so that rows and slots differ.
fn scattered(count: u32, shape: Shape) -> impl Iterator<Item = Body> + Clone {
    (0..count).map(move |number| {
        let cell = number * 7919 % count;
        let position = [f64::from(cell % 100) * 3.0, f64::from(cell / 100) * 3.0];
        Body::dynamic(shape.clone()).at(position).spin(f64::from(number % 5))
    })
}

fn three_balls() -> (World, Vec<BodyId>) {
    let mut world = World::default();
    let ids = world.add_many(scattered(3, Shape::circle(0.5))).unwrap();
    (world, ids)
}

#[test]
fn adding_many_equals_adding_each() {
    let (mut many, mut each) = (World::default(), World::default());
    let bodies = scattered(500, Shape::rect(3.1, 1.0));
    let ids: Vec<_> = bodies.clone().map(|body| each.add(body).unwrap()).collect();
    assert_eq!(many.add_many(bodies).unwrap(), ids);
    for _ in 0..5 {
        many.step().unwrap();
        each.step().unwrap();
    }
    assert_eq!(many.hash(), each.hash());
}

#[test]
fn one_bad_body_adds_none() {
    let (mut world, _) = three_balls();
    let ball = Body::dynamic(Shape::circle(1.0));
    let crossed = Shape::polygon([[0.0, 0.0], [2.0, 2.0], [2.0, 0.0], [0.0, 1.0]]);
    assert_refused(world.add_many([&ball, &ball.clone().spin(f64::NAN)]), Invalid, "bodies[1].spin");
    assert_refused(world.add_many([&ball, &ball.clone().density(1e30)]), Invalid, "bodies[1].density");
    assert_refused(world.add_many([&ball, &Body::dynamic(crossed)]), Invalid, "bodies[1].shape.vertices");
    assert_eq!((world.body_count(), world.row_count()), (3, 3));
}

#[test]
fn reads_agree_with_single_bodies() {
    let off_centre = Shape::compound([Part::new(Shape::circle(0.5)).at([0.7, 0.0])]);
    for (shape, threads) in [(Shape::circle(0.5), Threads::Own(3)), (off_centre, Threads::One)] {
        let mut world = World::default();
        world.set_threads(threads).unwrap();
        let ids = world.add_many(scattered(20_000, shape)).unwrap();
        world.step().unwrap();
        world.remove(ids[9_000]).unwrap();
        let (mut poses, mut velocities) = (vec![[0.0; 3]; 20_000], vec![[0.0; 3]; 20_000]);
        world.read_poses([0.0; 2], &mut poses).unwrap();
        world.read_velocities(&mut velocities).unwrap();
        for id in world.bodies() {
            let body = world.body(id).unwrap();
            assert_eq!(poses[id.index()], [body.position()[0], body.position()[1], body.angle()]);
            assert_eq!(velocities[id.index()], [body.velocity()[0], body.velocity()[1], body.spin()]);
        }
        assert!(poses[9_000].iter().chain(&velocities[9_000]).all(|value| value.is_nan()));
    }
}

#[test]
fn the_origin_is_subtracted_before_rounding() {
    let mut world = World::default();
    world.add(Body::dynamic(Shape::circle(0.5)).at([1e8 + 0.125, -1e8 - 0.25])).unwrap();
    let mut poses = [[0.0_f32; 3]];
    world.read_poses([1e8, -1e8], &mut poses).unwrap();
    assert_eq!(poses, [[0.125, -0.25, 0.0]]);
    assert_refused(world.read_poses([f64::NAN, 0.0], &mut poses), Invalid, "origin");
    assert_refused(world.read_velocities(&mut [[0.0; 3]; 2]), Invalid, "velocities");
}

#[test]
fn writes_equal_single_edits() {
    let (mut many, ids) = three_balls();
    let mut each = many.clone();
    let (ids, rows) = ([ids[2], ids[0]], [[9.0, 2.0, 0.5], [-4.0, 1.0, 3.0]]);
    many.write_poses(&ids, &rows).unwrap();
    many.write_velocities(&ids, &rows.map(|row| row.map(|value| value as f32))).unwrap();
    many.apply_forces(&ids, &rows).unwrap();
    for (id, [x, y, angular]) in ids.into_iter().zip(rows) {
        let mut body = each.body_mut(id).unwrap();
        body.set_pose([x, y], angular).unwrap();
        body.set_velocity([x, y], angular).unwrap();
        body.apply_force([x, y], angular).unwrap();
    }
    many.step().unwrap();
    each.step().unwrap();
    assert_eq!(many.hash(), each.hash());
}

#[test]
fn steering_a_crowd_equals_single_edits() {
    let cross = Shape::compound([Part::new(Shape::rect(1.0, 0.2)), Part::new(Shape::rect(0.2, 1.0)).at([0.3, 0.0])]);
    let vary = |(number, body): (usize, Body)| match number % 7 {
        0 => Body::dynamic(cross.clone()).at(body.position),
        1 => body.fixed_rotation(true),
        _ => body.spin(0.0),
    };
    let mut many = World::new(Settings::default().gravity([0.0; 2])).unwrap();
    let ids = many.add_many(scattered(3000, Shape::circle(0.5)).enumerate().map(vary).collect::<Vec<_>>()).unwrap();
    (0..70).for_each(|_| _ = many.step().unwrap());
    assert!(ids.iter().any(|&id| many.body(id).unwrap().is_asleep()));
    let mut each = many.clone();
    for round in 0..12 {
        let chosen: Vec<_> = ids.iter().copied().step_by(1 + round % 3).collect();
        let row = |number: usize| [3, 5, 7].map(|prime| ((number + round) * prime % 41) as f64 * 2.0 - 40.0);
        let rows: Vec<_> = (0..chosen.len()).map(row).collect();
        many.write_velocities(&chosen, &rows).unwrap();
        for (&id, [x, y, spin]) in chosen.iter().zip(rows) {
            each.body_mut(id).unwrap().set_velocity([x, y], spin).unwrap();
        }
        assert_eq!(many.step().unwrap().pairs, each.step().unwrap().pairs);
        assert_eq!(many.hash(), each.hash());
    }
}

#[test]
fn one_bad_row_writes_none() {
    let (mut world, ids) = three_balls();
    let wall = world.add(Body::fixed(Shape::circle(1.0)).at([-9.0, 0.0])).unwrap();
    world.remove(ids[2]).unwrap();
    let (mut untouched, good, bad) = (world.clone(), [[1.0; 3]; 2], [[1.0; 3], [0.0, f64::NAN, 0.0]]);
    assert_refused(world.write_poses(&ids[..2], &bad), Invalid, "poses[1].position");
    assert_refused(world.write_velocities(&ids[..2], &bad), Invalid, "velocities[1].velocity");
    assert_refused(world.apply_forces(&ids[..2], &bad), Invalid, "forces[1].force");
    assert_refused(world.write_velocities(&[ids[0], wall], &good), Invalid, "velocities[1].velocity");
    assert_refused(world.write_poses(&ids[1..], &good), StaleHandle, "poses[1].body");
    assert_refused(world.write_poses(&ids[..1], &good), Invalid, "poses");
    world.step().unwrap();
    untouched.step().unwrap();
    assert_eq!(world.hash(), untouched.hash());
}

#[test]
fn pushes_at_points_add_up_or_are_all_refused() {
    let mut world = World::new(jostle::Settings::default().gravity([0.0; 2]).dt(0.5)).unwrap();
    let id = world.add(Body::dynamic(Shape::circle(1.0)).at([5.0, 0.0]).mass(2.0)).unwrap();
    let motion = |world: &World| world.body(id).map(|body| (body.velocity(), body.spin())).unwrap();
    world.apply_impulses_at(&[id, id], &[[0.0, 2.0, 6.0, 0.0], [4.0, 0.0, 5.0, 0.0]]).unwrap();
    assert_eq!(motion(&world), ([2.0, 1.0], 2.0));
    let too_much = world.apply_impulses(&[id, id], &[[1.5e6, 0.0, 0.0]; 2]);
    assert_refused(too_much, Invalid, "impulses[1].impulse.velocity");
    assert_refused(world.apply_forces_at(&[id], &[[1.0, 0.0, f64::NAN, 0.0]]), Invalid, "forces[0].point");
    world.apply_forces_at(&[id], &[[0.0, 4.0, 4.0, 0.0]]).unwrap();
    world.step().unwrap();
    assert_eq!(motion(&world), ([2.0, 2.0], 0.0));
}
