use jostle::ErrorKind::{Invalid, Limit, StaleHandle, Unsupported};
use jostle::{Body, BodyId, Joint, JointId, Motor, Ray, Shape, Threads, World, Worlds};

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
