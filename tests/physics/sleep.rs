//! Falling asleep, and every way of waking.

use crate::kit::*;

/// Three boxes asleep on a floor, and a fourth far from them.
struct Bedroom {
    lab: Lab,
    floor: BodyId,
    stack: [BodyId; 3],
    bystander: BodyId,
}

impl Bedroom {
    fn new() -> Self {
        let (mut lab, floor) = Lab::with_floor(Settings::default());
        let stack = [0.25, 0.75, 1.25].map(|y| lab.put(block(2.0, 0.5, [0.0, y])));
        let bystander = lab.put(block(1.0, 1.0, [50.0, 0.5]));
        lab.run(2.0);
        assert_eq!(lab.tick().awake, 0);
        Self { lab, floor, stack, bystander }
    }
}

#[test]
fn a_sleeping_world_does_not_change() {
    let Bedroom { mut lab, stack, .. } = Bedroom::new();
    let before = lab.hash();
    lab.edit(stack[0]).set_user_data(7);
    lab.bodies_at([0.0, 0.3], QueryFilter::default()).unwrap();
    lab.run(1.0);
    assert_eq!((lab.hash(), lab.tick().awake, lab.tick().contacts), (before, 0, 4));
}

#[test]
fn every_edit_wakes_the_island_and_no_other() {
    type Edit = fn(&mut BodyMut) -> Result<(), Error>;
    let edits: [Edit; 14] = [
        |body| body.set_pose([0.01, 0.25], 0.0),
        |body| body.set_velocity([0.1, 0.0], 0.0),
        |body| body.set_kind(BodyKind::Kinematic),
        |body| body.set_mass(3.0),
        |body| body.set_material(Material::default().friction(0.1)),
        |body| body.set_filter(Filter::new(2, 3)),
        |body| body.set_sensor(true),
        |body| body.set_gravity_scale(2.0),
        |body| body.set_damping(1.0, 1.0),
        |body| body.apply_force([1.0, 0.0], 0.0),
        |body| body.apply_force_at([1.0, 0.0], [0.0, 0.0]),
        |body| body.apply_impulse([0.1, 0.0], 0.0),
        |body| body.apply_impulse_at([0.1, 0.0], [0.0, 0.0]),
        |body| {
            body.wake();
            Ok(())
        },
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        let Bedroom { mut lab, stack, bystander, .. } = Bedroom::new();
        edit(&mut lab.edit(stack[0])).unwrap();
        lab.tick();
        assert!(!lab.get(stack[2]).is_asleep() && lab.get(bystander).is_asleep(), "edit {number}");
    }
}

#[test]
fn what_loses_its_support_falls() {
    let losses: [fn(&mut Bedroom); 7] = [
        |room| room.lab.remove(room.floor).unwrap(),
        |room| room.lab.remove(room.stack[1]).unwrap(),
        |room| room.lab.edit(room.stack[1]).set_pose([9.0, 0.25], 0.0).unwrap(),
        |room| room.lab.edit(room.floor).set_pose([0.0, -5.0], 0.0).unwrap(),
        |room| room.lab.edit(room.floor).set_filter(Filter::new(1, 0)).unwrap(),
        |room| room.lab.edit(room.floor).set_sensor(true).unwrap(),
        |room| room.lab.edit(room.floor).set_kind(BodyKind::Dynamic).unwrap(),
    ];
    for (number, lose) in losses.into_iter().enumerate() {
        let mut room = Bedroom::new();
        lose(&mut room);
        room.lab.run(0.2);
        near!(room.lab.velocity(room.stack[2]).y, -0.2 * G, 0.05, "loss {number}");
    }
}

#[test]
fn a_crawling_pusher_moves_a_sleeping_stack() {
    for speed in [0.004, 0.15] {
        let Bedroom { mut lab, stack, .. } = Bedroom::new();
        lab.put(Body::kinematic(Shape::rect(1.0, 0.3)).at([1.5 + 2.0 * speed, 0.25]).velocity([-speed, 0.0]));
        lab.run(10.0);
        near!(lab.at(stack[2]).x, -8.0 * speed, 0.01);
    }
}

#[test]
fn a_platform_that_starts_takes_its_sleeping_load_along() {
    for speed in [0.5, -0.5, -0.005] {
        let mut lab = Lab::new(Settings::default());
        let platform = lab.put(Body::kinematic(Shape::rect(4.0, 1.0)).at([0.0, -0.5]));
        let load = lab.put(block(1.0, 1.0, [0.0, 0.5]));
        lab.run(2.0);
        assert!(lab.get(load).is_asleep());
        lab.edit(platform).set_velocity([0.0, speed], 0.0).unwrap();
        lab.run(6.0);
        near!(lab.at(load).y, 0.5 + 6.0 * speed, 0.01);
    }
}

#[test]
fn a_sleeper_takes_a_hit_as_if_awake() {
    for (model, speed) in pairs(MODELS, [0.3, 12.0]) {
        let [asleep, awake] = [true, false].map(|sleep| {
            let mut lab = Lab::new(weightless().model(model).sleep(sleep).stiffness(50.0));
            let target = lab.put(ball(0.5, [0.0, 0.0]));
            lab.put(ball(0.5, [-1.0 - 3.0 * speed, 0.2]).velocity([speed, 0.0]).restitution(0.5));
            lab.run(1.0);
            assert_eq!(lab.get(target).is_asleep(), sleep, "{model}");
            lab.run(3.0);
            lab.velocity(target)
        });
        at_least!(awake.x, 0.5 * speed);
        near!(asleep, awake, 0.001 * speed, "{model}");
    }
}

#[test]
fn a_new_wall_or_new_gravity_wakes() {
    let Bedroom { mut lab, stack, bystander, .. } = Bedroom::new();
    lab.put(wall(4.0, 0.4, [50.0, 0.0]));
    lab.run(2.0);
    near!(lab.at(bystander).y, 0.7, 0.01);
    lab.set_settings(Settings::default().gravity([0.0, 4.0])).unwrap();
    lab.run(0.5);
    near!(lab.velocity(stack[2]).y, 2.0, 0.05);
}

#[test]
fn a_joint_wakes_what_it_pulls_and_what_it_drops() {
    let Bedroom { mut lab, stack, floor, .. } = Bedroom::new();
    let winch = lab.put(Body::kinematic(Shape::circle(0.1)).at([0.0, 5.0]));
    let rope = lab.link(winch, stack[2], Joint::distance([0.0, 5.0], [0.0, 1.25]).limits([0.0, 4.75]));
    lab.run(2.0);
    assert!(lab.get(stack[2]).is_asleep());
    lab.edit(winch).set_velocity([0.0, 1.0], 0.0).unwrap();
    lab.run(3.0);
    near!(lab.at(stack[2]).y, 3.25, 0.01);
    lab.link(floor, stack[2], Joint::weld([0.0, 3.25]));
    lab.remove_joint(rope).unwrap();
    lab.run(2.0);
    assert!(lab.get(stack[2]).is_asleep());
    let weld = lab.joints().next().unwrap();
    lab.remove_joint(weld).unwrap();
    lab.run(2.0);
    near!(lab.at(stack[2]).y, 1.25, 0.02);
}

#[test]
fn slow_but_steady_motion_is_not_rest() {
    for model in MODELS {
        let mut lab = Lab::new(Settings::default().model(model));
        let drifter = lab.put(ball(0.5, [0.0, 0.0]).gravity_scale(0.0).velocity([0.002, 0.0]));
        let turner = lab.put(Body::kinematic(Shape::rect(1.0, 1.0)).at([9.0, 0.0]).spin(1e-5));
        lab.run(5.0);
        near!(lab.at(drifter).x, 0.01, 1e-5, "{model}");
        near!(lab.state(turner).angle, 5e-5, 1e-7, "{model}");
    }
}

#[test]
fn a_crowd_falls_asleep_in_shares_and_keeps_its_contacts() {
    let (mut lab, _) = Lab::with_floor(Settings::default());
    for (row, column) in pairs(0..3, 0..1500) {
        lab.put(block(0.1, 0.1, [0.25 * f64::from(column) - 190.0, 0.05 + 0.1 * f64::from(row)]));
    }
    let (mut awake, mut shares, mut copy) = (4500, 0, None::<World>);
    while awake > 0 {
        let step = lab.tick();
        assert!(lab.step_count() < 60 && awake - step.awake < 1600, "{awake} awake, and then {}", step.awake);
        assert_eq!(step.contacts, 4500);
        assert_eq!(step.awake % 3, 0, "an island was split");
        if let Some(copy) = &mut copy {
            assert_eq!((copy.step().unwrap().awake, copy.hash()), (step.awake, lab.hash()));
        } else if step.awake < awake {
            copy = Some(reloaded(&lab));
        }
        (awake, shares) = (step.awake, shares + usize::from(step.awake < awake));
    }
    assert!(shares >= 3);
    assert_eq!(lab.contacts().count(), 2 * 4500);
}

#[test]
fn sleepers_with_many_filters_wake_for_just_what_they_can_meet() {
    for chosen in [0, 7, 39] {
        let (mut lab, _) = Lab::with_floor(Settings::default());
        let kind = |bit: usize| Filter::new(2 << bit, 2 << bit | 1);
        let sleepers: Vec<_> = (0..40).map(|bit| lab.put(block(1.0, 1.0, [0.0, 0.5]).filter(kind(bit)))).collect();
        lab.run(1.0);
        assert_eq!((lab.tick().awake, lab.bodies_at([0.0, 0.5], QueryFilter::default()).unwrap().len()), (0, 40));
        let top = lab.put(block(1.0, 1.0, [0.0, 2.0]).filter(kind(chosen)));
        lab.run(0.5);
        let woken: Vec<_> = (0..40).filter(|&bit| !lab.get(sleepers[bit]).is_asleep()).collect();
        assert_eq!(woken, [chosen]);
        lab.run(2.0);
        near!(lab.at(top).y, 1.5, 0.005);
        assert_eq!(lab.tick().awake, 0);
    }
}

#[test]
fn a_long_compound_that_turns_slowly_stays_awake_whichever_part_comes_first() {
    for hub_first in [true, false] {
        let (mut lab, ground) = rig(Settings::default());
        let mut parts = [Part::new(Shape::circle(0.1)), Part::new(Shape::rect(10.0, 0.1))];
        parts.rotate_left(usize::from(!hub_first));
        let rotor = lab.put(Body::dynamic(Shape::compound(parts)).spin(0.05));
        lab.link(ground, rotor, Joint::revolute([0.0, 0.0]));
        lab.run(4.0);
        near!(lab.state(rotor).angle, 0.2, 0.005, "hub first: {hub_first}");
    }
}
