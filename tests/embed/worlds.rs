use jostle::ErrorKind::{Invalid, Limit, StaleHandle, Unsupported};
use jostle::{Body, BodyId, Joint, JointId, Motor, Part, PartId, Ray, Shape, Spring, Threads, World, Worlds};

use crate::assert_refused;

/// A floor, a crate on it, and a motorised paddle above.
fn yard() -> (World, [BodyId; 2], JointId) {
    let mut world = World::default();
    let floor = world.add(Body::fixed(Shape::rect(40.0, 2.0)).at([0.0, -1.0])).unwrap();
    let block = world.add(Body::dynamic(Shape::rect(1.0, 1.0)).at([0.0, 0.5])).unwrap();
    let paddle = world.add(Body::dynamic(Shape::capsule(2.0, 0.1)).at([1.0, 1.5])).unwrap();
    let hinge = world.join(floor, paddle, Joint::revolute([1.0, 1.5]).motor(Motor::new(0.0, 100.0))).unwrap();
    (world, [block, paddle], hinge)
}

fn hashes(worlds: &[World]) -> Vec<u64> {
    worlds.iter().map(World::hash).collect()
}

#[test]
fn each_world_runs_as_it_would_alone() {
    let (template, bodies, hinge) = yard();
    let speeds: Vec<f64> = (0..150).map(|index| f64::from(index) / 20.0).collect();
    let forces: Vec<_> = speeds.iter().flat_map(|&speed| [[speed, 0.0, 0.0], [0.0, 0.0, 1.0]]).collect();
    let mut alone = vec![template.clone(); 150];
    for (index, world) in alone.iter_mut().enumerate() {
        world.prepare();
        for _ in 0..20 {
            world.apply_forces(&bodies, &forces[2 * index..][..2]).unwrap();
            world.joint_mut(hinge).unwrap().set_motor_speed(speeds[index]).unwrap();
            world.step().unwrap();
        }
    }
    for threads in [Threads::One, Threads::Own(3), Threads::Shared] {
        let mut worlds = Worlds::repeat(&template, 150).unwrap();
        worlds.set_threads(threads).unwrap();
        for _ in 0..20 {
            worlds.apply_forces(&bodies, &forces).unwrap();
            worlds.set_motor_speeds(&[hinge], &speeds).unwrap();
            worlds.step().unwrap();
        }
        assert_eq!(hashes(worlds.as_slice()), hashes(&alone));
        let mut states = vec![[0.0; 6]; 300];
        worlds.read_states(&bodies, &mut states).unwrap();
        let paddle = alone[21].body(bodies[1]).unwrap();
        let ([x, y], [vx, vy]) = (paddle.position(), paddle.velocity());
        assert_eq!(states[43], [x, y, paddle.angle(), vx, vy, paddle.spin()]);
        assert!((paddle.spin() - speeds[21]).abs() < 0.01);
    }
}

#[test]
fn a_reset_repeats_the_run_of_the_chosen_worlds_alone() {
    let (template, [block, _], _) = yard();
    let thrown = (1..=4).map(|speed| {
        let mut world = template.clone();
        world.body_mut(block).unwrap().set_velocity([-f64::from(speed), 3.0], 1.0).unwrap();
        world
    });
    let mut worlds = Worlds::new(thrown).unwrap();
    let run = |worlds: &mut Worlds| {
        (0..45).for_each(|_| worlds.step().unwrap());
        hashes(worlds.as_slice())
    };
    let first = run(&mut worlds);
    let unreset = run(&mut worlds.clone());
    worlds.reset(&[3, 1]).unwrap();
    assert_eq!(run(&mut worlds), [unreset[0], first[1], unreset[2], first[3]]);
    assert_ne!(first, unreset);
}

#[test]
fn states_go_to_the_worlds_in_the_order_given() {
    let (template, [block, _], _) = yard();
    let mut worlds = Worlds::repeat(&template, 3).unwrap();
    let (rows, mut states) = ([[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [-7.0_f32; 6]], [[0.0; 6]; 3]);
    worlds.write_states(&[2, 0], &[block], &rows).unwrap();
    worlds.read_states(&[block], &mut states).unwrap();
    assert_eq!(states, [rows[1], [0.0, 0.5, 0.0, 0.0, 0.0, 0.0], rows[0]]);
    worlds.read_states::<f32>(&[], &mut []).unwrap();
}

#[test]
fn rays_turn_and_move_with_their_body() {
    let (template, [block, _], _) = yard();
    let mut worlds = Worlds::repeat(&template, 2).unwrap();
    let quarter_turn = -std::f64::consts::FRAC_PI_2;
    let states = [[-5.0, 2.0, 0.0, 0.0, 0.0, 0.0], [-5.0, 6.0, quarter_turn, 0.0, 0.0, 0.0]];
    worlds.write_states(&[0, 1], &[block], &states).unwrap();
    // The first starts behind the block and passes through it.
    let (rays, mut hits) = ([Ray::new([-2.0, 0.0], [10.0, 0.0]), Ray::new([0.0; 2], [0.0, -8.0])], [None; 4]);
    worlds.cast_rays(block, &rays, &mut hits).unwrap();
    assert_eq!(hits.map(|hit| hit.map(|hit| (hit.fraction * 1e3).round())), [None, Some(250.0), Some(800.0), None]);
    let bad = [rays[0], Ray::new([0.0; 2], [f64::NAN, 0.0])];
    assert_refused(worlds.cast_rays(block, &bad, &mut hits), Invalid, "rays[1].travel");
}

#[track_caller]
fn assert_near<const N: usize>(found: [f64; N], wanted: [f64; N], room: f64) {
    assert!(found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < room), "{found:?}, not {wanted:?}");
}

fn states<const N: usize>(worlds: &Worlds, body: BodyId) -> [[f64; 6]; N] {
    let mut states = [[0.0; 6]; N];
    worlds.read_states(&[body], &mut states).unwrap();
    states
}

#[test]
fn pushes_at_points_turn_their_bodies() {
    let mut template = World::default();
    let disc = template.add(Body::dynamic(Shape::circle(1.0)).at([5.0, 0.0]).mass(2.0).gravity_scale(0.0)).unwrap();
    let mut worlds = Worlds::repeat(&template, 2).unwrap();
    worlds.apply_impulses_at(&[disc], &[[0.0, 4.0, 6.0, 0.0], [2.0, 0.0, 5.0, 1.0]]).unwrap();
    assert_eq!(states(&worlds, disc), [[5.0, 0.0, 0.0, 0.0, 2.0, 4.0], [5.0, 0.0, 0.0, 1.0, 0.0, -2.0]]);
    worlds.apply_impulses(&[disc], &[[0.0, -4.0, -4.0], [0.0; 3]]).unwrap();
    worlds.apply_forces_at(&[disc], &[[0.0, 120.0, 4.0, 0.0], [0.0; 4]]).unwrap();
    worlds.step_many(3).unwrap();
    assert_near(states::<2>(&worlds, disc).map(|[.., vx, vy, spin]| [vx, vy, spin])[0], [0.0, 1.0, -2.0], 1e-4);
}

#[test]
fn motors_keep_to_their_limits_and_servos_reach_their_targets() {
    let mut template = World::default();
    let base = template.add(Body::fixed(Shape::circle(0.1))).unwrap();
    let [wheel, arm] =
        [5.0, 9.0].map(|x| template.add(Body::dynamic(Shape::circle(1.0)).at([x, 0.0]).mass(2.0)).unwrap());
    let motor = template.join(base, wheel, Joint::revolute([5.0, 0.0]).motor(Motor::new(50.0, 1.0))).unwrap();
    let servo = template.join(base, arm, Joint::revolute([9.0, 0.0]).spring(Spring::new(5.0, 1.0))).unwrap();
    let (mut worlds, mut rows) = (Worlds::repeat(&template, 2).unwrap(), [[0.0; 7]; 4]);
    worlds.set_motor_max_forces(&[motor], &[0.0, 3.0]).unwrap();
    worlds.set_spring_targets(&[servo], &[0.5, -1.0]).unwrap();
    worlds.step_many(60).unwrap();
    worlds.read_joint_states(&[motor, servo], &mut rows).unwrap();
    let weight = -2.0 * template.settings().gravity[1];
    let wanted = [[0.0; 3], [0.5, 0.0, 0.0], [1.5, 3.0, 3.0], [-1.0, 0.0, 0.0]];
    for (row, [angle, spin, torque]) in rows.into_iter().zip(wanted) {
        assert_near(row, [angle, spin, 0.0, 0.0, 0.0, weight, torque], 0.02);
    }
    assert_refused(worlds.set_motor_max_forces(&[motor], &[1.0, -1.0]), Invalid, "forces[1][0]");
    assert_refused(worlds.set_spring_targets(&[motor], &[1.0; 2]), Unsupported, "targets[0][0].spring");
}

#[test]
fn touches_tell_the_load_on_a_body_or_a_part_awake_or_asleep() {
    let (mut template, foot) = (World::default(), |x| Part::new(Shape::circle(0.5)).at([x, 0.0]));
    let floor = template.add(Body::fixed(Shape::rect(40.0, 2.0)).at([0.0, -1.0]).friction(0.0)).unwrap();
    let feeler = Part::new(Shape::circle(0.2)).at([0.0, -0.4]).sensor(true);
    let shape = Shape::compound([foot(-1.0), foot(1.0), feeler]);
    let cart = template.add(Body::dynamic(shape).at([0.0, 0.5]).centre([0.5, 0.0]).mass(1.0)).unwrap();
    let zone = template.add(Body::fixed(Shape::rect(9.0, 1.0)).at([0.0, 40.0]).sensor(true)).unwrap();
    let mut worlds = Worlds::repeat(&template, 3).unwrap();
    worlds.set_masses(&[1], &[cart], &[4.0]).unwrap();
    worlds.set_gravities(&[2, 0, 1], &[[0.0, 0.0], [0.0, -8.0], [0.0, -3.0]]).unwrap();
    worlds.write_states(&[2], &[cart], &[[0.0, 40.0, 0.0, 0.0, 0.0, 0.0]]).unwrap();
    for (steps, is_asleep) in [(20, false), (100, true)] {
        let (mut bodies, mut parts, mut asleep) = ([[0.0; 4]; 9], [[0.0; 4]; 9], [false; 3]);
        worlds.step_many(steps).unwrap();
        worlds.read_touches(&[zone, cart, floor], &mut bodies).unwrap();
        worlds.read_part_touches(&[2, 1, 0].map(|part| PartId::new(cart, part)), &mut parts).unwrap();
        worlds.read_asleep(&[cart], &mut asleep).unwrap();
        assert_eq!(asleep, [is_asleep; 3]);
        for (world, weight) in [8.0, 12.0].into_iter().enumerate() {
            assert_eq!([bodies[3 * world], parts[3 * world]], [[0.0; 4], [1.0, 0.0, 0.0, 0.0]]);
            assert_near(bodies[3 * world + 1], [2.0, weight, 0.0, weight], 0.1);
            assert_near(bodies[3 * world + 2], [2.0, weight, 0.0, -weight], 0.1);
            assert_near(parts[3 * world + 1], [1.0, 0.75 * weight, 0.0, 0.75 * weight], 0.1);
            assert_near(parts[3 * world + 2], [1.0, 0.25 * weight, 0.0, 0.25 * weight], 0.1);
        }
        assert_eq!((&bodies[6..], &parts[6..]), (&[[2.0, 0.0, 0.0, 0.0], [0.0; 4], [0.0; 4]][..], &[[0.0; 4]; 3][..]));
    }
    assert_refused(
        worlds.read_part_touches(&[PartId::new(cart, 3)], &mut [[0.0; 4]; 3]),
        StaleHandle,
        "touches[0][0].part",
    );
}

#[test]
fn each_world_can_have_its_own_friction_terrain_and_rays() {
    let (mut template, ramp) = (World::default(), |rise: f64| [[-20.0, -rise], [0.0, 0.0], [20.0, rise]]);
    let ground = template.add(Body::fixed(Shape::chain(ramp(0.0), false))).unwrap();
    let block = template.add(Body::dynamic(Shape::rect(1.0, 0.2)).at([0.0, 0.3])).unwrap();
    let (mut worlds, mut hits) = (Worlds::repeat(&template, 3).unwrap(), [None; 3]);
    worlds.set_chains(&[2, 1], ground, [ramp(-4.0), ramp(4.0)].as_flattened()).unwrap();
    worlds.set_frictions(&[1], &[block], &[0.0]).unwrap();
    let rays = [5.0, 10.0, 15.0].map(|x| Ray::new([x, 5.0], [0.0, -10.0]));
    for (frame, heights) in [(None, [0.0, 2.0, -3.0]), (Some(block), [0.0, 2.0, -3.0])] {
        worlds.cast_rays_each(frame, &rays, &mut hits).unwrap();
        assert_near(hits.map(|hit| hit.unwrap().point[1]), heights, 1e-4);
        assert_near([hits[0].unwrap().fraction], [if frame.is_some() { 0.53 } else { 0.5 }], 1e-4);
    }
    worlds.step_many(120).unwrap();
    let [flat, slippery, rough] = states(&worlds, block).map(|state| state[0]);
    assert!(flat.abs() < 0.01 && slippery < -3.0 && rough.abs() < 0.2, "{flat} {slippery} {rough}");

    let before = hashes(worlds.as_slice());
    assert_refused(worlds.cast_rays_each(None, &rays[..2], &mut hits[..2]), Invalid, "rays");
    assert_refused(worlds.set_chains(&[0, 1], ground, &ramp(1.0)), Invalid, "points");
    let broken = [ramp(1.0), ramp(f64::NAN)];
    assert_refused(worlds.set_chains(&[0, 1], ground, broken.as_flattened()), Invalid, "points[1][0].shape.points[0]");
    assert_refused(worlds.set_masses(&[0, 1], &[block], &[1.0, 0.0]), Invalid, "masses[1][0].mass");
    assert_refused(worlds.set_gravities(&[0], &[[f64::NAN, 0.0]]), Invalid, "gravities[0][0].gravity");
    worlds.cast_rays_each(None, &rays, &mut hits).unwrap();
    assert_eq!((hashes(worlds.as_slice()), hits[0].unwrap().fraction), (before, 0.5));
}

#[test]
fn new_starts_last_and_a_snapshot_holds_them() {
    let (template, [block, _], _) = yard();
    let mut raised = template.clone();
    raised.body_mut(block).unwrap().set_pose([-9.0, 7.0], 0.0).unwrap();
    let (mut worlds, heights) =
        (Worlds::repeat(&template, 3).unwrap(), |worlds: &_| states(worlds, block).map(|row| row[1]));
    let mut snapshot = worlds.snapshot();
    worlds.reset_to(&[2, 0], &[&raised; 2]).unwrap();
    worlds.step_many(10).unwrap();
    worlds.reset(&[0, 1, 2]).unwrap();
    assert_eq!(heights(&worlds), [7.0, 0.5, 7.0]);
    worlds.restore(&snapshot);
    worlds.reset(&[0, 1, 2]).unwrap();
    assert_eq!(heights(&worlds), [0.5; 3]);

    worlds.reset_to(&[1], &[&raised]).unwrap();
    worlds.step_many(10).unwrap();
    worlds.snapshot_into(&mut snapshot);
    let mut other = Worlds::new([World::default()]).unwrap();
    other.restore(&snapshot);
    other.step_many(50).unwrap();
    (0..50).for_each(|_| worlds.step().unwrap());
    assert_eq!(hashes(other.as_slice()), hashes(worlds.as_slice()));
    assert_refused(worlds.reset_to(&[0, 1], &[&raised]), Invalid, "starts");
}

#[test]
fn a_refused_call_names_its_place_and_changes_nothing() {
    let (mut template, [block, paddle], hinge) = yard();
    let rod = template.join(block, paddle, Joint::distance([0.0, 0.5], [1.0, 1.5])).unwrap();
    assert_refused(Worlds::repeat(&template, 0), Invalid, "count");
    assert_refused(Worlds::repeat(&template, usize::MAX), Limit, "count");
    let mut worlds = Worlds::repeat(&template, 2).unwrap();
    worlds.as_mut_slice()[1].remove(block).unwrap();
    let mut untouched = worlds.clone();
    assert_refused(worlds.apply_forces(&[paddle], &[[9.0; 3], [f32::NAN; 3]]), Invalid, "forces[1][0].force");
    assert_refused(worlds.apply_forces(&[paddle, block], &[[9.0; 3]; 4]), StaleHandle, "forces[1][1].body");
    assert_refused(worlds.apply_forces(&[paddle], &[[9.0; 3]]), Invalid, "forces");
    assert_refused(worlds.set_motor_speeds(&[hinge], &[1.0, f64::INFINITY]), Invalid, "speeds[1][0]");
    assert_refused(worlds.set_motor_speeds(&[hinge, rod], &[1.0; 4]), Unsupported, "speeds[0][1].motor");
    assert_refused(worlds.read_states(&[block], &mut [[0.0; 6]; 2]), StaleHandle, "states[1][0].body");
    assert_refused(worlds.reset(&[1, 2]), Invalid, "worlds[1]");
    assert_refused(worlds.write_states(&[0, 0], &[paddle], &[[0.0; 6]; 2]), Invalid, "worlds[1]");
    worlds.step().unwrap();
    untouched.step().unwrap();
    assert_eq!(hashes(worlds.as_slice()), hashes(untouched.as_slice()));
}
