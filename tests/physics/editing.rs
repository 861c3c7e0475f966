//! Changing a live world.

use crate::kit::*;

#[test]
fn a_stale_handle_is_an_error_even_when_its_index_is_used_again() {
    let (mut lab, floor) = Lab::with_floor(Settings::default());
    let old = lab.put(ball(0.5, [0.0, 3.0]));
    let joint = lab.link(floor, old, Joint::revolute([0.0, 3.0]));
    lab.tick();
    lab.remove(old).unwrap();
    let new = lab.put(ball(0.5, [0.0, 3.0]));
    lab.link(floor, new, Joint::revolute([0.0, 3.0]));
    assert_eq!(old.index(), new.index());
    let errors = [
        lab.body(old).err(),
        lab.body(BodyId::default()).err(),
        lab.body_mut(old).err(),
        lab.remove(old).err(),
        lab.join(floor, old, Joint::weld([0.0, 0.0])).err(),
        lab.joint(joint).err(),
        lab.joint_mut(joint).err(),
        lab.remove_joint(joint).err(),
        lab.bodies_at([0.0, 0.0], QueryFilter::default().ignore(old)).err(),
    ];
    assert_eq!(errors.map(|error| error.map(|error| error.kind())), [Some(ErrorKind::StaleHandle); 9]);
    assert_eq!((lab.body_count(), lab.joints().count()), (2, 1));
}

#[test]
fn forces_last_one_step_and_impulses_act_at_once() {
    for model in MODELS {
        let mut lab = Lab::new(weightless().model(model));
        let id = lab.put(ball(1.0, [3.0, 4.0]).mass(4.0));
        lab.edit(id).apply_impulse_at([0.0, 8.0], [3.5, 4.0]).unwrap();
        assert_eq!((lab.velocity(id), lab.state(id).spin), (dvec2(0.0, 2.0), 2.0));
        lab.edit(id).apply_force([120.0, 0.0], 60.0).unwrap();
        lab.edit(id).apply_force_at([120.0, 0.0], [3.0, 3.0]).unwrap();
        lab.run(0.5);
        near!(lab.velocity(id), dvec2(1.0, 2.0), 1e-4, "{model}");
        near!(lab.state(id).spin, 3.5, 1e-4, "{model}");
    }
}

#[test]
fn a_kinematic_body_reaches_its_target_in_one_step_the_short_way_round() {
    for (model, x) in pairs(MODELS, [0.0, 1e6]) {
        let mut lab = Lab::new(awake().model(model).wrap_y([-10.0, 10.0]));
        let arm = Shape::compound([Part::new(Shape::rect(1.0, 0.2)).at([1.0, 0.0])]);
        let id = lab.put(Body::kinematic(arm).at([x, 9.0]).angle(3.0));
        lab.edit(id).set_target_pose([x + 0.5, -9.5], -3.0).unwrap();
        near!(lab.velocity(id), dvec2(30.0, 90.0), 1e-3, "{model}");
        lab.tick();
        near!(lab.at(id), dvec2(x + 0.5, -9.5), 1e-4, "{model}");
        near!(lab.state(id).angle, std::f64::consts::TAU - 3.0, 1e-4, "{model}");
        lab.edit(id).set_target_pose([x - 4.0, -9.0], 0.5).unwrap();
        lab.tick();
        near!(lab.at(id), dvec2(x - 4.0, -9.0), 1e-4, "{model}");
        near!(lab.state(id).angle, 0.5, 1e-4, "{model}");

        let dynamic = lab.put(ball(0.5, [x, 0.0]));
        assert_eq!(lab.edit(dynamic).set_target_pose([x, 1.0], 0.0).unwrap_err().place(), "kind");
        assert_eq!(lab.edit(id).set_target_pose([1e9, 0.0], 0.0).unwrap_err().place(), "velocity");
    }
}

#[test]
fn a_platform_that_follows_targets_carries_its_load() {
    let mut lab = Lab::new(Settings::default());
    let platform = lab.put(Body::kinematic(Shape::rect(4.0, 1.0)).at([0.0, -0.5]));
    let load = lab.put(block(1.0, 1.0, [0.0, 0.5]));
    lab.run(2.0);
    assert!(lab.get(load).is_asleep());
    for step in 1..=180 {
        lab.edit(platform).set_target_pose([1.0 - (f64::from(step) / 60.0).cos(), -0.5], 0.0).unwrap();
        lab.tick();
    }
    near!(lab.at(load), dvec2(1.0 - 3.0_f64.cos(), 0.5), 0.02);
}

#[test]
fn a_flag_that_is_set_on_a_live_body_acts_as_if_it_had_been_made_so() {
    // Each flag decides where the body ends: it slides and does not roll, passes a lid, or meets a plate far ahead.
    type Flag = (fn(Body) -> Body, fn(&mut BodyMut, bool) -> Result<(), Error>);
    let flags: [(Flag, Body, Body); 3] = [
        (
            (|body| body.fixed_rotation(true), |body, on| body.set_fixed_rotation(on)),
            ball(0.5, [0.0, 0.0]).velocity([0.0, 3.0]),
            wall(9.0, 0.2, [0.0, 1.0]).angle(0.5),
        ),
        (
            (|body| body.one_way([0.0, -1.0]), |body, on| body.set_one_way(on.then_some([0.0, -1.0]))),
            block(1.0, 0.2, [0.0, 0.0]).velocity([0.0, 3.0]),
            wall(9.0, 0.2, [0.0, 1.0]),
        ),
        (
            (|body| body.bullet(true), |body, on| body.set_bullet(on)),
            ball(0.02, [0.0, 0.0]).velocity([0.0, 300.0]).mass(1.0),
            block(1.0, 0.05, [0.0, 12.0]).mass(1.0),
        ),
    ];
    for (number, ((define, set), plain, obstacle)) in flags.into_iter().enumerate() {
        let end = |made: bool, changed: bool| {
            let mut lab = Lab::new(weightless());
            let id = lab.put(if made { define(plain.clone()) } else { plain.clone() });
            lab.put(obstacle.clone());
            lab.tick();
            if changed {
                set(&mut lab.edit(id), !made).unwrap();
            }
            lab.run(2.0);
            lab.at(id)
        };
        at_least!(end(true, false).distance(end(false, false)), 0.2, "flag {number}");
        near!(end(false, true), end(true, false), 0.01, "flag {number}");
        near!(end(true, true), end(false, false), 0.01, "flag {number}");
    }
}

#[test]
fn a_jointed_body_whose_rotation_is_fixed_stops_turning_until_it_is_freed() {
    let (mut lab, frame) = rig(awake());
    let arm = lab.put(block(2.0, 0.2, [1.0, 0.0]));
    lab.link(frame, arm, Joint::revolute([0.0, 0.0]));
    lab.run(0.2);
    lab.edit(arm).set_fixed_rotation(true).unwrap();
    let held = lab.state(arm);
    lab.run(1.0);
    near!(lab.state(arm).angle, held.angle, 1e-9);
    near!(lab.at(arm), held.at, 0.005);
    lab.edit(arm).set_fixed_rotation(false).unwrap();
    lab.run(0.1);
    near!(lab.state(arm).spin, -0.75 * held.angle.cos(), 0.03);
}

#[test]
fn a_one_way_side_is_checked_as_in_a_definition() {
    for (model, side, kind) in [(Model::Rigid, 0.0, ErrorKind::Invalid), (Model::Soft, 1.0, ErrorKind::Unsupported)] {
        let (mut lab, floor) = Lab::with_floor(awake().model(model));
        let error = lab.edit(floor).set_one_way(Some([0.0, side])).unwrap_err();
        assert_eq!((error.kind(), error.place()), (kind, "one_way"));
    }
}

#[test]
fn damping_and_gravity_scale_follow_their_laws() {
    for model in MODELS {
        let mut lab = Lab::new(awake().model(model));
        let [damped, light] = [0.0, 50.0].map(|x| lab.put(ball(0.5, [x, 0.0]).velocity([2.0, 0.0]).spin(3.0)));
        lab.edit(damped).set_damping(0.5, 1.0).unwrap();
        lab.edit(light).set_gravity_scale(-0.25).unwrap();
        lab.run(2.0);
        let left = (-1.0_f64).exp();
        near!(lab.velocity(damped), dvec2(2.0 * left, -20.0 * (1.0 - left)), 0.05, "{model}");
        near!(lab.state(damped).spin, 3.0 * left * left, 0.01, "{model}");
        near!(lab.at(light), dvec2(54.0, 5.0), 0.02, "{model}");
    }
}

#[test]
fn a_change_of_kind_keeps_the_pose_the_joints_and_the_number() {
    let (mut lab, floor) = Lab::with_floor(Settings::default());
    let wedge = Shape::polygon([[1.0, 0.0], [3.0, 0.0], [1.0, 1.5]]);
    let id = lab.put(Body::dynamic(wedge).at([0.0, 9.0]).angle(0.4).velocity([1.0, 0.0]).user_data(77));
    lab.link(floor, id, Joint::distance([0.0, 0.0], [0.0, 9.0]).limits([0.0, 50.0]));
    lab.edit(id).set_kind(BodyKind::Kinematic).unwrap();
    lab.run(1.0);
    near!(lab.at(id), dvec2(1.0, 9.0), 1e-5);
    lab.edit(id).set_kind(BodyKind::Static).unwrap();
    lab.run(1.0);
    lab.edit(id).set_kind(BodyKind::Dynamic).unwrap();
    near!(lab.at(id), dvec2(1.0, 9.0), 1e-5);
    lab.run(0.5);
    near!(lab.velocity(id), dvec2(0.0, -5.0), 1e-3);
    near!(lab.get(id).mass(), 1.5, 1e-5);
    assert_eq!((lab.state(id).angle, lab.get(id).user_data(), lab.joints().count()), (0.4, 77, 1));
}

#[test]
fn a_new_material_or_mass_acts_on_a_contact_that_exists() {
    let (mut lab, floor) = Lab::with_floor(Settings::default());
    let id = lab.put(block(1.0, 0.4, [0.0, 0.2]).velocity([5.0, 0.0]).friction(0.0));
    lab.run(0.5);
    lab.edit(id).set_material(Material::default().friction(0.15)).unwrap();
    lab.run(1.0);
    near!(lab.velocity(id).x, 2.0, 0.02);
    lab.edit(id).set_mass(8.0).unwrap();
    lab.run(0.25);
    near!(lab.load_on(floor), dvec2(24.0, -80.0), 0.8);
}

#[test]
fn a_refused_edit_changes_nothing() {
    let mut lab = Lab::new(awake());
    let id = lab.put(ball(0.5, [1.0, 2.0]));
    let (before, mut body) = (lab.hash(), lab.edit(id));
    let errors = [
        body.set_pose([f64::NAN, 0.0], 0.0),
        body.set_velocity([0.0, 1e39], 0.0),
        body.set_mass(0.0),
        body.set_damping(-1.0, 0.0),
        body.set_material(Material::default().restitution(2.0)),
        body.apply_force([f64::INFINITY, 0.0], 0.0),
        body.apply_impulse([1e20, 0.0], 0.0),
    ];
    let places = errors.map(|error| error.unwrap_err().place().to_owned());
    assert_eq!(places, ["position", "velocity", "mass", "linear_damping", "restitution", "force", "impulse.velocity"]);
    assert_eq!(lab.hash(), before);
}

#[test]
fn an_overflowing_force_sets_one_body_aside() {
    for model in MODELS {
        let (mut lab, _) = Lab::with_floor(awake().model(model).stiffness(500.0).contact_damping(20.0));
        let [left, victim, right] = [-1.0, 0.0, 1.0].map(|x| lab.put(ball(0.5, [x, 0.5])));
        lab.run(0.5);
        lab.edit(victim).apply_force([1e29, 0.0], 0.0).unwrap();
        assert_eq!((lab.tick().set_aside, lab.set_aside()), (1, &[victim][..]));
        lab.run(0.5);
        near!(lab.at(right) - lab.at(left), dvec2(2.0, 0.0), 0.01, "{model}");
        assert!(lab.get(victim).is_set_aside() && lab.set_aside().is_empty());
        assert_eq!(lab.bodies_at([0.0, 0.5], QueryFilter::default()).unwrap(), []);
        lab.edit(victim).set_kind(BodyKind::Dynamic).unwrap();
        lab.run(0.5);
        near!(lab.at(victim), dvec2(0.0, 0.5), 0.01, "{model}");
    }
}

/// One edit of any kind, to a body or to the set of them.
fn meddle(lab: &mut Lab, dice: &mut Dice, bodies: &mut Vec<BodyId>) {
    let (model, place) = (lab.settings().model, dice.point(5.0));
    let shape = shapes(0.3)[if model == Model::Soft { 0 } else { dice.below(5) }].1.clone();
    if bodies.len() < 60 {
        return bodies.push(lab.put(Body::dynamic(shape).at(place)));
    }
    let [a, b] = [0; 2].map(|_| bodies[dice.below(bodies.len())]);
    match dice.below(8) {
        0 | 1 => lab.remove(bodies.swap_remove(dice.below(bodies.len()))).unwrap(),
        2 => lab.edit(a).set_pose(place, 1.0).unwrap(),
        3 => lab.edit(a).set_kind(BodyKind::Static).unwrap(),
        4 => lab.edit(a).set_kind(BodyKind::Dynamic).unwrap(),
        5 if a != b && model == Model::Rigid => {
            let rope = Joint::distance(lab.at(a).into(), lab.at(b).into()).limits([0.0, 30.0]);
            lab.link(a, b, rope.collide(true));
        }
        6 => lab.edit(a).apply_impulse(dice.point(0.5), 0.0).unwrap(),
        _ => lab.edit(a).set_mass(dice.between(0.2, 0.6)).unwrap(),
    }
}

#[test]
fn random_edits_leave_a_sound_world() {
    for (model, seed) in pairs(MODELS, 0..4) {
        let settings = Settings::default().model(model).events(true).stiffness(50.0).contact_damping(30.0);
        let (mut lab, mut dice, mut bodies) = (Lab::new(settings), Dice(seed), Vec::new());
        [[-8.0, 0.0], [8.0, 0.0], [0.0, -8.0], [0.0, 8.0]].into_iter().for_each(|at| {
            lab.put(if at[0] == 0.0 { wall(20.0, 4.0, at) } else { wall(4.0, 20.0, at) });
        });
        let mut touching = std::collections::BTreeSet::new();
        for step in 0..900 {
            // The pauses let bodies fall asleep.
            (0..if step % 300 < 60 { 3 } else { 0 }).for_each(|_| meddle(&mut lab, &mut dice, &mut bodies));
            assert_eq!(lab.tick().set_aside, 0);
            assert!(lab.events().began.iter().all(|&pair| touching.insert(pair)), "{model}, {seed}, step {step}");
            assert!(lab.events().ended.iter().all(|pair| touching.remove(pair)), "{model}, {seed}, step {step}");
        }
        assert!(touching.iter().flatten().all(|&id| lab.body(id).is_ok()));
        for &id in &bodies {
            at_most!(lab.at(id).abs().max_element(), 6.0, "{model}, {seed}");
            assert!(
                lab.bodies_overlapping(&Shape::circle(0.01), lab.at(id).into(), 0.0, QueryFilter::default())
                    .unwrap()
                    .contains(&id)
            );
        }
    }
}
