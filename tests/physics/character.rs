//! `move_and_slide`.

use crate::kit::*;

/// The height of a character's origin above level ground: half its size, and the default skin.
const STANDING: f64 = 0.41;

/// Takes steps of one motion, and returns each result.
fn walk(lab: &Lab, shape: &Shape, from: [f64; 2], motion: [f64; 2], steps: usize, slide: Slide) -> Vec<Slid> {
    let mut position = from;
    let mut step = |_| {
        let slid = lab.move_and_slide(shape, position, motion, &slide).unwrap();
        position = slid.position;
        slid
    };
    (0..steps).map(&mut step).collect()
}

fn end(path: &[Slid]) -> (DVec2, [bool; 3]) {
    let last = path[path.len() - 1];
    (last.position.into(), [last.on_floor, last.on_wall, last.on_ceiling])
}

/// Level ground up to x = 0, and a slope from there on.
fn ramp(angle: f64) -> Lab {
    let mut lab = Lab::new(awake());
    lab.put(Body::fixed(Shape::chain([[-30.0, 0.0], [0.0, 0.0], (DVec2::from_angle(angle) * 30.0).into()], false)));
    lab
}

#[test]
fn tiles_do_not_catch_on_floors_or_walls() {
    let mut lab = Lab::new(awake());
    for i in (-40..40).map(|i| f64::from(i) / 2.0) {
        lab.put(wall(0.5, 0.5, [i, -0.25]));
        lab.put(wall(0.5, 0.5, [-30.25, i]));
    }
    for ((name, shape), (speed, pull)) in pairs(shapes(0.4), pairs([0.002, 0.13], [0.0, 0.003, 0.4])) {
        let path = walk(&lab, &shape, [0.0, STANDING], [speed, -pull], 100, Slide::default());
        near!(end(&path).0, dvec2(100.0 * speed, STANDING), 1e-3, "{name}, pull {pull}");
        assert!(path.iter().all(|slid| slid.on_floor && !slid.on_wall), "{name}");
        let path = walk(&lab, &shape, [STANDING - 30.0, 0.0], [-pull, -speed], 100, Slide::default());
        // Within rounding of a seam the normal may lean by a hundredth, which turns that much of one step's push.
        near!(end(&path).0, dvec2(STANDING - 30.0, -100.0 * speed), 1e-3 + 0.01 * pull, "{name}, pull {pull}");
        assert_eq!(end(&path).1, [false, pull > 0.0, false], "{name}, {speed}, {pull}");
    }
}

#[test]
fn floors_walls_and_ceilings_stop_it_at_any_speed() {
    let mut lab = Lab::new(awake());
    let room = lab.put(pen(3.0));
    let edge = 3.0 - STANDING;
    let cases = [
        ([0.0, -1.0], [true, false, false]),
        ([1.0, 0.0], [false, true, false]),
        ([0.0, 1.0], [false, false, true]),
        ([-1.0, -1.0], [true, true, false]),
        ([1.0, 1.0], [false, true, true]),
    ];
    for (((name, shape), (way, flags)), speed) in pairs(pairs(shapes(0.4), cases), [0.07, 500.0]) {
        let path = walk(&lab, &shape, [0.0, 0.0], (DVec2::from(way) * speed).into(), 60, Slide::default());
        near!(end(&path).0, DVec2::from(way) * edge, 1e-3, "{name} at {speed}");
        assert_eq!((end(&path).1, path[59].floor), (flags, flags[0].then_some(room)), "{name}, {way:?} at {speed}");
    }
}

#[test]
fn it_walks_up_a_floor_at_full_speed_and_stands_still_on_it() {
    for ((name, shape), angle) in pairs(shapes(0.4), [0.2, 0.8]) {
        let lab = ramp(angle);
        let path = walk(&lab, &shape, [-1.0, STANDING], [0.1, -0.02], 60, Slide::default());
        assert!(path.iter().all(|slid| slid.on_floor && !slid.on_wall), "{name} at {angle}");
        near!(end(&path).0 - end(&path[..40]).0, DVec2::from_angle(angle) * 2.0, 0.01, "{name}");
        let rest = walk(&lab, &shape, path[59].position, [0.0, -0.003], 100, Slide::default());
        near!(end(&rest).0, end(&path).0, 1e-3, "{name} at {angle}");
    }
}

#[test]
fn it_cannot_climb_a_steep_slope_and_slides_down_one() {
    for ((name, shape), pull) in pairs(shapes(0.4), [0.0, 0.05]) {
        let lab = ramp(1.0);
        let path = walk(&lab, &shape, [-2.0, STANDING], [0.1, -pull], 60, Slide::default());
        near!(end(&path).0.y, STANDING, 0.005, "{name}");
        assert_eq!(end(&path).1, [true, true, false], "{name}, pull {pull}");
        let path = walk(&lab, &shape, [2.0, 5.0], [0.0, -0.1], 100, Slide::default());
        near!(end(&path).0.y, STANDING, 0.005, "{name}");
        let path = walk(&lab, &shape, [-2.0, STANDING], [0.1, -pull], 60, Slide::default().steepest_floor(1.0));
        at_least!(end(&path).0.y, 3.0, "{name}");
    }
}

#[test]
fn it_snaps_to_a_falling_floor_but_not_after_a_jump_or_over_a_cliff() {
    for (name, shape) in shapes(0.4) {
        let stays = |angle, motion, snap| {
            walk(&ramp(angle), &shape, [-1.0, STANDING], motion, 40, Slide::default().snap(snap))
                .iter()
                .all(|slid| slid.on_floor)
        };
        assert!(stays(-0.6, [0.1, -0.003], 0.25), "{name}");
        assert!(!stays(-0.6, [0.1, -0.003], 0.0) && !stays(-1.5, [0.1, -0.003], 0.25), "{name}");
        let jump = walk(&ramp(0.0), &shape, [-1.0, STANDING], [0.0, 0.05], 1, Slide::default());
        near!(end(&jump).0.y, STANDING + 0.05, 1e-6, "{name}");
        assert!(!jump[0].on_floor);
    }
}

#[test]
fn it_gets_out_of_a_floor_that_it_starts_in() {
    let mut lab = Lab::new(awake());
    for (x, y) in pairs(-20..20, 0..10) {
        lab.put(wall(0.5, 0.5, [f64::from(x) / 2.0, -0.25 - f64::from(y) / 2.0]));
    }
    for ((name, shape), (x, depth)) in pairs(shapes(0.4), pairs([0.0, 0.1, 0.25], [0.01, 0.2, 1.3])) {
        let (position, flags) = end(&walk(&lab, &shape, [x, STANDING - depth], [0.0, 0.0], 1, Slide::default()));
        near!(position.y, STANDING, 0.005, "{name} at {x}, {depth} deep");
        near!(position.x, x, 0.3, "{name} at {x}, {depth} deep");
        assert!(flags[0], "{name} at {x}, {depth} deep");
    }
}

#[test]
fn it_passes_a_one_way_platform_from_below_and_stands_on_it() {
    let mut lab = Lab::new(awake());
    lab.put(wall(4.0, 0.2, [0.0, -0.1]).one_way([0.0, 1.0]));
    for (name, shape) in shapes(0.4) {
        let go = |from, motion| end(&walk(&lab, &shape, from, motion, 30, Slide::default())).0;
        near!(go([0.0, -1.5], [0.0, 0.1]), dvec2(0.0, 1.5), 0.011, "{name}");
        near!(go([0.0, 1.5], [0.0, -0.1]), dvec2(0.0, STANDING), 1e-3, "{name}");
        near!(go([0.0, 0.2], [0.0, -0.1]), dvec2(0.0, -2.8), 1e-6, "{name}");
        near!(go([-3.0, 0.0], [0.2, 0.0]), dvec2(3.0, 0.0), 1e-6, "{name}");
    }
}

#[test]
fn up_can_point_anywhere_and_its_own_body_can_be_ignored() {
    let mut lab = Lab::new(awake().wrap_y([-3.0, 3.0]));
    lab.put(wall(1.0, 6.0, [0.5, 0.0]));
    let own = lab.put(Body::kinematic(Shape::circle(0.4)).at([-1.0, 0.0]));
    let slide = Slide::default().up([-2.0, 0.0]).filter(QueryFilter::default().ignore(own));
    let (position, flags) = end(&walk(&lab, &Shape::circle(0.4), [-1.0, 0.0], [0.1, 0.2], 50, slide));
    near!(position, dvec2(-STANDING, 10.0), 1e-3);
    assert_eq!(flags, [true, false, false]);
}

#[test]
fn a_random_walk_never_ends_inside_anything() {
    let (mut lab, mut dice) = (Lab::new(awake()), Dice(8));
    lab.put(pen(6.0));
    for _ in 0..40 {
        let shape = shapes(dice.between(0.1, 0.6))[dice.below(5)].1.clone();
        lab.put(Body::fixed(shape).at(dice.point(6.0)).angle(dice.between(0.0, 6.0)));
    }
    for (name, shape) in shapes_and_capsule(0.3) {
        let mut position = walk(&lab, &shape, [0.0, 0.0], [0.0, 0.0], 1, Slide::default())[0].position;
        for _ in 0..150 {
            let motion = dice.point(0.4);
            for slid in walk(&lab, &shape, position, motion, 8, Slide::default()) {
                at_most!(
                    DVec2::from(slid.position).distance(position.into()),
                    DVec2::from(motion).length() + 0.3,
                    "{name}"
                );
                position = slid.position;
                at_most!(
                    lab.bodies_overlapping(&shape, position, 0.0, QueryFilter::default()).unwrap().len(),
                    0,
                    "{name}"
                );
            }
        }
        at_most!(DVec2::from(position).abs().max_element(), 5.7, "{name}");
    }
}
