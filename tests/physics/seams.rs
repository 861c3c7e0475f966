//! Surfaces made of many pieces are as smooth as one.

use std::f64::consts::{FRAC_PI_2, PI};

use crate::kit::*;

const GROUNDS: [&str; 7] = ["boxes", "small boxes", "polygons", "compound", "segments", "chain", "reversed chain"];

/// Ground from x = -3 to 27 whose top is y = 0, all turned about the origin.
fn lay(lab: &mut Lab, ground: &str, angle: f64) {
    let width = if ground == "small boxes" { 0.25 } else { 0.75 };
    let edges = (0..=(30.0 / width) as u32).map(|i| f64::from(i) * width - 3.0);
    let mut put = |shape, at| lab.put(Body::fixed(shape).at(DVec2::from_angle(angle).rotate(at).into()).angle(angle));
    let tile = Shape::rect(width, width);
    match ground {
        "compound" => {
            _ = put(Shape::compound(edges.map(|x| Part::new(tile.clone()).at([x, -width / 2.0]))), DVec2::ZERO)
        }
        "chain" => _ = put(Shape::chain(edges.map(|x| [x, 0.0]), false), DVec2::ZERO),
        "reversed chain" => _ = put(Shape::chain(edges.rev().map(|x| [x, 0.0]), false), DVec2::ZERO),
        "segments" => edges.for_each(|x| _ = put(Shape::segment([0.0, 0.0], [width, 0.0]), dvec2(x, 0.0))),
        "polygons" => edges.for_each(|x| _ = put(outline(width, width), dvec2(x, -width / 2.0))),
        _ => edges.for_each(|x| _ = put(tile.clone(), dvec2(x, -width / 2.0))),
    }
}

/// Slides a body from x = 0 with `speed` and a steady push, and compares it with one that meets nothing.
fn glide(model: Model, angle: f64, speed: f64, push: f64) {
    let turn = DVec2::from_angle(angle);
    for (ground, (name, shape)) in pairs(GROUNDS, shapes_and_capsule(0.3)) {
        let mut lab =
            Lab::new(awake().model(model).static_friction_speed(0.0).gravity(turn.rotate(dvec2(push, -G)).into()));
        lay(&mut lab, ground, angle);
        let body = Body::dynamic(shape).at((turn.perp() * 0.3).into()).angle(angle).friction(0.0);
        let id = lab.put(body.velocity((turn * speed).into()));
        let hop = highest(lab.track(id, 1.5).iter().map(|state| (state.at.dot(turn.perp()) - 0.3).abs()));
        let (expected, case) = (speed + 1.5 * push, format!("{name} on {ground} at {angle:.2} from {speed}"));
        near!(lab.velocity(id).dot(turn), expected, 0.01 * expected, "{case}");
        at_most!(hop, 0.01, "{case}");
    }
}

#[test]
fn nothing_catches_on_a_floor() {
    [0.6, 3.7, 16.0].into_iter().for_each(|speed| glide(Model::Rigid, 0.0, speed, 0.0));
}

#[test]
fn nothing_catches_when_it_starts_from_rest() {
    [0.5, 6.0].into_iter().for_each(|push| glide(Model::Rigid, 0.0, 0.0, push));
}

#[test]
fn nothing_catches_on_a_wall_a_ceiling_or_a_slope() {
    [FRAC_PI_2, PI, -0.4].into_iter().for_each(|angle| glide(Model::Rigid, angle, 2.0, 3.0));
}

#[test]
fn nothing_catches_in_the_arcade_model() {
    [(0.0, 5.0), (FRAC_PI_2, 0.0), (0.3, 12.0)]
        .into_iter()
        .for_each(|(angle, speed)| glide(Model::Arcade, angle, speed, 1.0));
}

#[test]
fn a_loaded_box_does_not_catch() {
    for (ground, load) in pairs(GROUNDS, [5.0, 30.0]) {
        let mut lab = Lab::new(awake());
        lay(&mut lab, ground, 0.0);
        for id in lab.bodies().collect::<Vec<_>>() {
            lab.edit(id).set_material(Material::default().friction(0.0)).unwrap();
        }
        for body in [block(1.0, 0.4, [0.0, 0.2]).mass(1.0), block(0.8, 0.4, [0.0, 0.6]).mass(load)] {
            lab.put(body.velocity([2.5, 0.0]));
        }
        lab.run(2.0);
        // Only a seam can take momentum. The light box alone trembles under its load.
        near!(lab.momentum().x / (1.0 + load), 2.5, 0.025, "{load} kg on {ground}");
    }
}

#[test]
fn friction_on_tiles_is_that_of_one_slab() {
    for ground in GROUNDS {
        let mut lab = Lab::new(awake());
        lay(&mut lab, ground, 0.0);
        let id = lab.put(block(1.0, 0.4, [0.0, 0.2]).velocity([6.0, 0.0]).friction(0.15));
        lab.run(2.5);
        near!(lab.at(id).x, 36.0 / (2.0 * 0.3 * G), 0.06, "{ground}");
    }
}

#[test]
fn a_ball_bounces_off_a_seam_as_off_a_slab() {
    for (ground, offset) in pairs(GROUNDS, 0..8) {
        let mut lab = Lab::new(weightless());
        lay(&mut lab, ground, 0.0);
        let id =
            lab.put(ball(0.3, [f64::from(offset) * 0.095, 1.0]).velocity([5.0, -4.0]).restitution(1.0).friction(0.0));
        lab.run(0.5);
        near!(lab.velocity(id), dvec2(5.0, 4.0), 0.1, "{ground}, offset {offset}");
    }
}

/// Throws a row of bodies at the ground, each at another part of a tile.
fn land(model: Model, shape: &Shape, velocity: DVec2, restitution: f64, tolerance: f64) {
    for ground in GROUNDS {
        let mut lab = Lab::new(weightless().model(model).static_friction_speed(0.0));
        lay(&mut lab, ground, 0.0);
        let body = Body::dynamic(shape.clone()).velocity(velocity.into()).restitution(restitution).friction(0.0);
        let ids: Vec<_> = (0..12)
            .map(f64::from)
            .map(|number| lab.put(body.clone().at([1.5 * number + 0.0613 * number + 0.01, 0.7 + 0.0137 * number])))
            .collect();
        lab.run(0.3);
        for (number, id) in ids.into_iter().enumerate() {
            let case = format!("{shape:?} {number} on {ground} at {velocity}, restitution {restitution}");
            near!(lab.velocity(id), velocity * dvec2(1.0, -restitution), tolerance, "{case}");
        }
    }
}

#[test]
fn a_body_lands_on_tiles_as_on_a_slab() {
    let velocities = [dvec2(0.0, -8.0), dvec2(1.0, -4.0), dvec2(12.0, -3.0), dvec2(-5.0, -4.0)];
    for (((_, shape), velocity), restitution) in pairs(pairs(shapes_and_capsule(0.3), velocities), [0.0, 0.8]) {
        land(Model::Rigid, &shape, velocity, restitution, 0.08);
    }
}

#[test]
fn a_body_that_dives_at_a_tile_misses_the_side_of_the_next() {
    for (model, shape) in pairs([Model::Rigid, Model::Arcade], [Shape::circle(0.3), Shape::rect(0.6, 0.6)]) {
        land(model, &shape, dvec2(25.0, -30.0), 0.8, 0.05);
    }
}

#[test]
fn a_ball_that_dives_into_a_tiled_corner_comes_straight_back() {
    for offset in (0..20).map(|number| f64::from(number) * 0.023) {
        let mut lab = Lab::new(weightless());
        lay(&mut lab, "boxes", 0.0);
        lay(&mut lab, "boxes", FRAC_PI_2);
        let id = lab.put(ball(0.3, [-2.0, 1.8 + offset]).velocity([30.0, -30.0]).restitution(1.0).friction(0.0));
        lab.run(0.1);
        near!(lab.velocity(id), dvec2(-30.0, 30.0), 0.05, "offset {offset}");
    }
}

#[test]
fn an_elastic_ball_keeps_its_speed_inside_a_ring_of_links() {
    let rim = |i: u32| (DVec2::from_angle(2.0 * PI * f64::from(i) / 64.0) * 3.0).into();
    for (speed, height) in pairs([10.0, 25.0, 45.0, 100.0], [-0.8, 0.1, 0.55]) {
        let mut lab = Lab::new(weightless());
        lab.put(Body::fixed(Shape::chain((0..64).map(rim), true)));
        let id = lab.put(ball(0.2, [1.0, height]).velocity([speed, 0.0]).restitution(1.0).friction(0.0));
        lab.run(5.0);
        near!(lab.velocity(id).length(), speed, 0.01 * speed, "from {height} at {speed}");
    }
}

#[test]
fn both_sides_of_a_narrow_groove_share_a_blow() {
    let mut lab = Lab::new(weightless());
    [-1.0, 1.0].into_iter().for_each(|side| _ = lab.put(wall(1.0, 1.0, [side * 0.6, -0.5])));
    let id = lab.put(ball(0.5, [0.0, 1.0]).velocity([0.0, -5.0]).restitution(1.0).friction(0.0));
    lab.run(0.3);
    near!(lab.velocity(id), dvec2(0.0, 5.0), 0.3);
}

#[test]
fn a_rod_that_sticks_through_a_join_is_pushed_out() {
    let mut lab = Lab::new(weightless());
    lay(&mut lab, "chain", 0.0);
    let id = lab.put(block(0.04, 1.5, [0.0, 0.45]));
    lab.run(0.5);
    at_least!(lowest(lab.get(id).pieces().flat_map(|piece| piece.vertices()).map(|[_, y]| y)), -0.01);
}

#[test]
fn a_real_step_still_stops_a_box() {
    let (mut lab, _) = Lab::with_floor(awake());
    lab.put(wall(2.0, 0.06, [3.0, 0.0]));
    let id = lab.put(block(0.6, 0.6, [0.0, 0.3]).velocity([2.0, 0.0]).friction(0.0).fixed_rotation(true));
    lab.run(2.0);
    near!(lab.at(id).x, 1.7, 0.01);
}

#[test]
fn a_bowl_of_short_links_returns_a_body_to_its_height() {
    let rim = |i: u32| (DVec2::from_angle(PI + PI * f64::from(i) / 200.0) * 5.0).into();
    for (name, shape) in shapes_and_capsule(0.25) {
        let mut lab = Lab::new(awake());
        lab.put(Body::fixed(Shape::chain((0..=200).map(rim), false)));
        let start = DVec2::from_angle(-FRAC_PI_2 - 1.0) * 4.74;
        let id = lab.put(Body::dynamic(shape).at(start.into()).angle(-1.0).friction(0.0));
        let far = highest(lab.track(id, 3.0).iter().map(|state| state.at.x));
        // Each bend takes the square of its angle off the energy: 3% in all.
        near!(far, -0.985 * start.x, 0.08, "{name}");
    }
}

#[test]
fn a_ball_keeps_its_energy_over_a_hill_of_short_links() {
    let mut lab = Lab::new(awake());
    let height = |x: f64| if x.abs() < 8.0 { 0.4 * (1.0 + (x * PI / 8.0).cos()) } else { 0.0 };
    lab.put(Body::fixed(Shape::chain((-60..90).map(|i| f64::from(i) / 5.0).map(|x| [x, height(x)]), false)));
    let id = lab.put(ball(0.3, [-10.0, 0.3]).velocity([5.0, 0.0]).friction(0.0));
    lab.run(5.0);
    near!(lab.velocity(id), dvec2(5.0, 0.0), 0.05);
}

#[test]
fn a_fast_body_goes_round_a_loop_of_short_links() {
    let rim = |i: u32| (DVec2::from_angle(2.0 * PI * f64::from(i) / 360.0) * 6.0).into();
    for ((name, shape), speed) in pairs(shapes_and_capsule(0.3), [5.0, 10.0, -15.0]) {
        let mut lab = Lab::new(weightless());
        lab.put(Body::fixed(Shape::chain((0..360).map(rim), true)));
        lab.put(Body::dynamic(shape).at([0.0, -5.69]).velocity([speed, 0.0]).spin(speed / 5.7).friction(0.0));
        let start = lab.energy().kinetic;
        lab.run(PI * 5.7 / speed.abs());
        // A turn by an angle at once takes its square off the energy. Half a lap in the turns of one step takes 13%.
        at_least!(lab.energy().kinetic / start, 0.86, "{name} at {speed}");
    }
}

#[test]
fn a_disc_rolls_through_a_valley_of_long_links() {
    let mut lab = Lab::new(awake());
    lab.put(Body::fixed(Shape::chain((-10..=10).map(f64::from).map(|x| [x, 0.025 * x * x]), false)));
    let id = lab.put(ball(0.4, [-8.5, 2.25]));
    let back = highest(lab.track(id, 9.0)[300..].iter().map(|state| state.at.y));
    // Each of the 16 bends, of about 0.047 rad, takes at most its square off the energy.
    near!(back, 2.22, 0.035);
}
