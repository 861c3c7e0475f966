//! Who takes part, who meets whom, who sleeps, and how a body is balanced.

use crate::kit::*;

/// Whether one ball is stopped by another, among so many others that the search goes by their filters.
fn meet(model: Model, filters: [Filter; 2], edit: impl Fn(&mut Lab, [BodyId; 2])) -> bool {
    let mut lab = Lab::new(weightless().model(model).stiffness(50.0));
    for cell in 0..100 {
        lab.put(ball(0.1, [f64::from(cell % 10), f64::from(2 + cell / 10)]).filter(filters[0]));
    }
    let ids = [(0.0, 2.0, filters[0]), (1.5, 0.0, filters[1])]
        .map(|(x, speed, filter)| lab.put(ball(0.5, [x, 0.0]).velocity([speed, 0.0]).filter(filter)));
    lab.run(0.2);
    edit(&mut lab, ids);
    lab.run(1.0);
    lab.velocity(ids[1]).x > 0.5
}

#[test]
fn a_shared_group_overrides_the_masks() {
    let (open, shut) = (Filter::default(), Filter::new(1, 2));
    let cases = [
        (open, [-1, -1], false),
        (open, [-1, -2], true),
        (shut, [3, 3], true),
        (shut, [3, 4], false),
        (shut, [3, 0], false),
    ];
    for (model, (filter, groups, wanted)) in pairs(MODELS, cases) {
        assert_eq!(meet(model, groups.map(|group| filter.group(group)), |_, _| {}), wanted, "{model} {groups:?}");
        let regroup =
            |lab: &mut Lab, ids: [BodyId; 2]| (0..2).for_each(|end| lab.edit(ids[end]).set_group(groups[end]).unwrap());
        assert_eq!(meet(model, [filter; 2], regroup), wanted, "{model} {groups:?}, set later");
    }
}

#[test]
fn two_bodies_can_ignore_each_other_and_stop_again() {
    for (model, calls) in pairs(MODELS, [&[true][..], &[true, false]]) {
        let edit = |lab: &mut Lab, [a, b]: [BodyId; 2]| {
            for &ignored in calls {
                lab.set_ignored(b, a, ignored).unwrap();
                assert_eq!(reloaded(lab).body(a).unwrap().ignored().eq([b]), ignored);
                lab.tick();
            }
        };
        assert_eq!(meet(model, [Filter::default().group(1); 2], edit), calls.len() == 2, "{model}");
    }
}

#[test]
fn a_sleeper_drops_into_the_one_tile_that_it_ignores_and_meets_the_sides_of_the_hole() {
    let mut lab = Lab::new(Settings::default());
    let tiles = [-2.0, 0.0, 2.0].map(|x| lab.put(wall(2.0, 4.0, [x, -2.0])));
    lab.put(wall(6.0, 2.0, [0.0, -5.0]));
    let id = lab.put(block(0.5, 0.5, [0.0, 0.25]).friction(0.0));
    lab.run(1.0);
    lab.set_ignored(id, tiles[1], true).unwrap();
    lab.run(1.5);
    lab.edit(id).set_velocity([2.0, 0.0], 0.0).unwrap();
    lab.run(1.5);
    near!(lab.at(id), dvec2(0.75, -3.75), 0.02);
    lab.remove(id).unwrap();
    assert_eq!(lab.get(tiles[1]).ignored().count(), 0);
}

#[test]
fn a_body_that_is_not_enabled_waits_unseen_with_idle_joints() {
    let (mut lab, _) = Lab::with_floor(Settings::default().events(true));
    let carrier = lab.put(block(2.0, 1.0, [0.0, 5.0]).velocity([3.0, 0.0]).gravity_scale(0.0));
    let [above, below] = [7.0, 3.0].map(|y| lab.put(block(0.5, 0.5, [0.0, y])));
    let rod = lab.link(carrier, below, Joint::distance([0.0, 5.0], [0.0, 3.0]));
    lab.edit(carrier).set_enabled(false).unwrap();
    lab.run(2.0);
    near!(lab.at(below).y, 0.25, 0.01);
    near!(lab.at(above).y, 0.75, 0.01);
    let body = lab.get(carrier);
    assert_eq!((body.kind(), body.is_enabled(), body.is_set_aside()), (BodyKind::Dynamic, false, false));
    assert_eq!((body.position(), body.definition().velocity), ([0.0, 5.0], [3.0, 0.0]));
    assert_eq!(lab.bodies_at([0.0, 5.0], QueryFilter::default()), Ok(vec![]));

    lab.remove_joint(rod).unwrap();
    lab.edit(carrier).set_pose([9.0, 9.0], 0.0).unwrap();
    lab.write_velocities(&[carrier], &[[0.0, 1.0, 0.0]]).unwrap();
    let mut copy = reloaded(&lab);
    copy.body_mut(carrier).unwrap().set_enabled(true).unwrap();
    (0..60).for_each(|_| _ = copy.step().unwrap());
    near!(DVec2::from(copy.body(carrier).unwrap().position()), dvec2(9.0, 10.0), 1e-4);
    assert_eq!(copy.body(carrier).unwrap().mass(), 2.0);
}

#[test]
fn what_rests_on_a_floor_falls_when_that_is_turned_off_and_a_joint_holds_again_when_it_is_turned_on() {
    let (mut lab, floor) = Lab::with_floor(Settings::default());
    let id = lab.put(block(1.0, 1.0, [0.0, 0.5]));
    lab.link(floor, id, Joint::distance([0.0, 3.0], [0.0, 0.5]).limits([0.0, 3.0]).collide(true));
    lab.run(1.0);
    lab.edit(floor).set_enabled(false).unwrap();
    lab.run(1.0);
    near!(lab.at(id).y, 0.5 - G / 2.0, 0.1);
    lab.edit(id).set_mask(0).unwrap();
    lab.edit(floor).set_enabled(true).unwrap();
    lab.run(5.0);
    near!(lab.at(id).y, 0.0, 0.05);
}

#[test]
fn bodies_start_asleep_in_mid_air_until_something_comes() {
    for (model, count) in pairs(MODELS, [1, 3000]) {
        let mut lab = Lab::new(Settings::default().model(model));
        let ids = lab.add_many((0..count).map(|x| ball(0.5, [3.0 * f64::from(x), 0.0]).asleep(true))).unwrap();
        let [moving, pushed, woken] = [1.0, 2.0, 3.0].map(|x| lab.put(ball(0.5, [-3.0 * x, 0.0]).asleep(true)));
        lab.prepare();
        assert!(lab.get(woken).is_asleep());
        lab.edit(moving).set_velocity([0.0, 1.0], 0.0).unwrap();
        lab.edit(pushed).apply_force([0.0, 1.0], 0.0).unwrap();
        lab.edit(woken).wake();
        assert_eq!(reloaded(&lab).step().unwrap().awake, 3);
        lab.put(ball(0.5, [0.0, 3.0]));
        lab.run(0.3);
        assert!(ids.iter().all(|&id| lab.get(id).is_asleep() && lab.at(id).y == 0.0), "{model}");
        lab.run(1.0);
        assert_eq!(lab.tick().awake, 5, "{model}");
    }
}

#[test]
fn a_body_that_cannot_sleep_keeps_its_island_awake() {
    let (mut lab, _) = Lab::with_floor(Settings::default());
    let ids = [[0.0, 0.5], [0.0, 1.5], [5.0, 0.5]].map(|at| lab.put(block(1.0, 1.0, at).can_sleep(at[1] < 1.0)));
    lab.run(2.0);
    assert_eq!(ids.map(|id| lab.get(id).is_asleep()), [false, false, true]);
    lab.edit(ids[1]).set_can_sleep(true).unwrap();
    lab.run(2.0);
    assert_eq!(lab.tick().awake, 0);
}

#[test]
fn a_given_inertia_and_centre_decide_how_a_body_turns() {
    let mut lab = Lab::new(weightless());
    let id = lab.put(block(2.0, 1.0, [0.0, 0.0]).inertia(4.0).centre([0.5, 0.0]));
    lab.edit(id).set_kind(BodyKind::Kinematic).unwrap();
    lab.edit(id).set_kind(BodyKind::Dynamic).unwrap();
    lab.edit(id).apply_impulse_at([0.0, 2.0], [2.5, 0.0]).unwrap();
    lab.run(1.0);
    near!(lab.at(id), dvec2(0.5, 1.0) - DVec2::from_angle(1.0) * 0.5, 1e-4);
    lab.edit(id).set_inertia(None).unwrap();
    near!(lab.get(id).inertia(), 2.0 * 5.0 / 12.0, 1e-6);
    assert_eq!(lab.edit(id).set_inertia(Some(0.0)).unwrap_err().place(), "inertia");
}

#[test]
fn a_ball_with_a_low_centre_rights_itself() {
    let (mut lab, _) = Lab::with_floor(Settings::default());
    let id = lab.put(ball(0.5, [0.0, 0.5]).angle(1.0).angular_damping(3.0));
    lab.edit(id).set_centre(Some([0.0, -0.2])).unwrap();
    lab.run(10.0);
    near!(lab.state(id).angle, 0.0, 0.03);
}

#[test]
fn every_body_that_has_moved_is_listed_once_and_sleepers_are_not() {
    let (mut lab, _) = Lab::with_floor(Settings::default());
    let pair = Shape::compound([-0.3, 0.3].map(|x| Part::new(Shape::rect(0.5, 0.5)).at([x, 0.0])));
    let ids =
        lab.add_many((0..20).map(|x| Body::dynamic(pair.clone()).at([3.0 * f64::from(x), f64::from(x)]))).unwrap();
    for _ in 0..240 {
        let was_awake = Vec::from_iter(ids.iter().copied().filter(|&id| !lab.get(id).is_asleep()));
        lab.tick();
        let mut moved = Vec::from_iter(lab.moved_bodies());
        moved.sort();
        assert_eq!(moved, was_awake);
    }
    assert_eq!(lab.moved_bodies().count(), 0);
}

#[test]
fn piles_and_chains_fall_asleep_in_place_while_dt_follows_the_frames() {
    type Frames = fn(usize, &mut Dice) -> f64;
    let frames: [Frames; 3] = [
        |_, dice| dice.between(0.7, 1.3),
        |frame, _| [0.5, 1.0][frame % 2],
        |frame, dice| if frame % 50 == 0 { 2.0 } else { dice.between(0.95, 1.05) },
    ];
    for (rows, (case, frames)) in pairs([1, 10, 30], frames.into_iter().enumerate()) {
        let ((mut lab, floor), mut dice) = (Lab::with_floor(Settings::default()), Dice(3));
        let cells = (0..rows).flat_map(|row| {
            (0..rows - row).map(move |column| [f64::from(column) + f64::from(row) / 2.0, f64::from(row) + 0.5])
        });
        let top = *lab.add_many(cells.map(|at| block(1.0, 1.0, at))).unwrap().last().unwrap();
        (0..5).fold(floor, |above, link| {
            let id = lab.put(ball(0.2, [-9.0, 8.0 - f64::from(link)]));
            lab.link(above, id, Joint::revolute([-9.0, 8.5 - f64::from(link)]));
            id
        });
        let start = lab.at(top);
        for frame in 0..600 {
            let settings = lab.settings().clone().dt(frames(frame, &mut dice) / 60.0);
            lab.set_settings(settings).unwrap();
            lab.tick();
        }
        assert_eq!(lab.tick().awake, 0, "{rows} rows, frames {case}");
        near!(lab.at(top), start, 0.1, "{rows} rows, frames {case}");
    }
}

#[test]
fn a_longer_step_looks_further_ahead_at_once() {
    let mut lab = Lab::new(weightless().dt(1e-3));
    let ids = [(-1.0, 15.0), (1.0, -15.0)].map(|(x, speed)| lab.put(ball(0.2, [x, 0.0]).velocity([speed, 0.0])));
    lab.tick();
    lab.set_settings(weightless().dt(0.1)).unwrap();
    lab.tick();
    near!(lab.at(ids[1]) - lab.at(ids[0]), dvec2(0.4, 0.0), 0.02);
}
