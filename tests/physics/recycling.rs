//! Still bodies keep their contacts for several steps. Each case is tried at every point of that cycle.

use crate::kit::*;

const PHASES: std::ops::Range<usize> = 0..10;

/// A stack of three boxes at rest, with its floor. Gravity leans, and friction holds them.
fn resting(phase: usize) -> (Lab, BodyId, [BodyId; 3]) {
    let (mut lab, floor) = Lab::with_floor(awake().gravity([1.0, -G]));
    let stack = [0.25, 0.75, 1.25].map(|y| lab.put(block(2.0, 0.5, [0.0, y])));
    lab.run(2.0 + phase as f64 / 60.0);
    (lab, floor, stack)
}

#[test]
fn an_edit_of_the_ground_takes_effect_in_the_next_step() {
    for phase in PHASES {
        let (mut lab, floor, stack) = resting(phase);
        lab.edit(floor).set_friction(0.0).unwrap();
        lab.tick();
        near!(lab.momentum().x / (3.0 * lab.get(stack[0]).mass()), 1.0 / 60.0, 0.002, "phase {phase}");

        let (mut lab, floor, stack) = resting(phase);
        lab.edit(floor).set_pose([0.0, -1.015], 0.0).unwrap();
        lab.tick();
        at_most!(lab.velocity(stack[0]).y, -0.1, "phase {phase}");
    }
}

#[test]
fn an_edit_of_a_body_takes_effect_in_the_next_step() {
    for phase in PHASES {
        let (mut lab, _, [.., top]) = resting(phase);
        let lifted = lab.at(top) + DVec2::new(0.0, 0.015);
        lab.edit(top).set_pose(lifted.into(), 0.0).unwrap();
        lab.tick();
        near!(lab.velocity(top).y, -G / 60.0, 1e-3, "phase {phase}");

        let (mut lab, _, [.., top]) = resting(phase);
        lab.edit(top).set_friction(0.0).unwrap();
        lab.tick();
        near!(lab.velocity(top).x, 1.0 / 60.0, 1e-3, "phase {phase}");
    }
}

#[test]
fn a_creeping_body_reports_its_true_gap_and_stops_at_a_wall() {
    for (size, speed) in [(1.0, 0.005), (0.1, 0.001), (30.0, 0.005)] {
        let (mut lab, _) = Lab::with_floor(awake());
        let gap = 0.7 * speed;
        let stop = lab.put(wall(size, size, [size + gap, size / 2.0]));
        let slider = lab.put(block(size, size, [0.0, size / 2.0]).friction(0.0).velocity([speed, 0.0]));
        for _ in 0..30 {
            let left = gap - lab.at(slider).x;
            lab.tick();
            let ahead: Vec<_> = lab.contacts().filter(|contact| contact.a == stop).collect();
            assert!(!ahead.is_empty());
            ahead.iter().for_each(|contact| near!(contact.separation, left, 0.005 * gap, "size {size}"));
        }
        lab.run(1.0);
        near!(lab.at(slider).x, gap, 0.1 * gap, "size {size}");
    }
}

#[test]
fn a_ball_rolls_off_the_top_of_another_in_good_time() {
    // It leans by φ'' = 2/3 g φ / (R + r), from 1e-5 to 0.1.
    let mut lab = Lab::new(awake());
    lab.put(Body::fixed(Shape::circle(0.5)));
    let top = lab.put(ball(0.5, [1e-5, 1.0]));
    let time = lab.track(top, 10.0).iter().take_while(|state| state.at.x < 0.1).count() as f64 / 60.0;
    near!(time, 1e4_f64.acosh() / (2.0 / 3.0 * G).sqrt(), 0.6);
}

#[test]
fn a_copy_runs_on_alike() {
    let sizes = PHASES.map(|phase| {
        let (mut lab, ..) = resting(phase);
        let bytes = lab.to_bytes();
        let mut copies = [lab.clone(), lab.clone().clone(), reloaded(&lab)];
        assert!(copies.iter().all(|copy| copy.to_bytes() == bytes));
        for _ in 0..20 {
            lab.tick();
            for copy in &mut copies {
                copy.step().unwrap();
                assert_eq!(copy.hash(), lab.hash(), "phase {phase}");
            }
        }
        bytes.len()
    });
    let sizes: std::collections::BTreeSet<_> = sizes.collect();
    assert!(sizes.len() > 1, "no contact was ever recycled");
}

#[test]
fn a_kinematic_body_that_was_near_is_seen_as_it_comes() {
    let corner = |number: u8| DVec2::from_angle((f64::from(number) + 0.5) * std::f64::consts::FRAC_PI_4) * 0.5;
    let octagon = || Shape::polygon((0..8).map(|number| corner(number).to_array()));
    for phase in PHASES {
        let (mut lab, _) = Lab::with_floor(awake());
        let resting = lab.put(Body::dynamic(octagon()).at([0.0, 0.462]));
        // Their boxes overlap, and their bounding circles do not.
        let pusher = lab.put(Body::kinematic(octagon()).at([0.85, 1.15]));
        lab.run(1.0 + phase as f64 / 60.0);
        lab.edit(pusher).set_velocity([-4.0, 0.0], 0.0).unwrap();
        at_most!(highest((0..10).map(|_| lab.tick().max_overlap)), 0.02, "phase {phase}");
        at_most!(lab.at(resting).x, -0.1, "phase {phase}");
    }
}
