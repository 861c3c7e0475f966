//! What collides with what: filters, the parts of compounds and one-way platforms.

use crate::kit::*;

#[test]
fn each_mask_must_have_a_bit_of_the_other_category() {
    let high = 1 << 63;
    let cases = [(high, 2, true), (high | 1, 6, true), (1, 2, false), (high, 4, false)];
    for (model, (mask, category, collides)) in pairs(MODELS, cases) {
        let mut lab = Lab::new(awake().model(model).stiffness(100.0));
        lab.put(wall(10.0, 1.0, [0.0, -0.5]).filter(Filter::new(high, 3)));
        let id = lab.put(ball(0.5, [0.0, 1.0]).filter(Filter::new(category, mask)));
        lab.run(1.0);
        assert_eq!(lab.at(id).y > 0.0, collides, "{model}, mask {mask:x}, category {category}");
    }
}

#[test]
fn each_part_has_its_own_material_filter_and_sensor_flag() {
    let mut lab = Lab::new(Settings::default().events(true));
    let slab = |x| Part::new(Shape::rect(10.0, 1.0)).at([x, -0.5]);
    let parts =
        [slab(0.0), slab(20.0).friction(0.0), slab(40.0).restitution(1.0), slab(60.0).mask(2), slab(80.0).sensor(true)];
    let ground = lab.put(Body::fixed(Shape::compound(parts)));
    let [rough, icy] = [0.0, 20.0].map(|x| lab.put(block(1.0, 0.4, [x, 0.2]).velocity([3.0, 0.0])));
    let [bouncer, ghost, sensed] = [40.0, 60.0, 80.0].map(|x| lab.put(ball(0.2, [x, 1.45])));
    let entered = lab.watch(1.0, |lab| lab.events().entered.clone()).concat();
    near!(lab.at(rough).x, 9.0 / 12.0, 0.02);
    near!(lab.at(icy).x, 23.0, 0.01);
    near!(lab.at(bouncer).y, 1.45, 0.02);
    near!(dvec2(lab.at(ghost).y, lab.at(sensed).y), DVec2::splat(-3.55), 0.03);
    assert_eq!(entered, [[ground, sensed]]);
}

fn platforms() -> [(&'static str, Shape); 3] {
    [
        ("box", Shape::polygon([[-3.0, -0.3], [3.0, -0.3], [3.0, 0.0], [-3.0, 0.0]])),
        ("segment", Shape::segment([-3.0, 0.0], [3.0, 0.0])),
        ("chain", Shape::chain((-6..=6).map(|i| [f64::from(i) / 2.0, 0.0]), false)),
    ]
}

#[test]
fn a_body_jumps_up_through_a_one_way_platform_and_lands_on_it() {
    for ((model, speed), ((kind, platform), (name, shape))) in
        pairs(pairs([Model::Rigid, Model::Arcade], [8.0, 30.0]), pairs(platforms(), shapes(0.3)))
    {
        let mut lab = Lab::new(Settings::default().model(model));
        lab.put(Body::fixed(platform).one_way([0.0, 1.0]));
        let id = lab.put(Body::dynamic(shape).at([0.1, -2.0]).velocity([0.0, speed]));
        let top = highest(lab.track(id, speed / 5.0 + 0.5).iter().map(|state| state.at.y));
        near!(top, speed * speed / (2.0 * G) - 2.0, 0.08, "{name} through {kind}, {model}");
        near!(lab.at(id).y, 0.3, 0.01, "{name} on {kind} at {speed}, {model}");
    }
}

#[test]
fn a_jump_that_falls_short_drops_back_untouched() {
    for (model, ((kind, platform), (name, shape))) in
        pairs([Model::Rigid, Model::Arcade], pairs(platforms(), shapes(0.3)))
    {
        let mut lab = Lab::new(Settings::default().model(model));
        lab.put(Body::fixed(platform).one_way([0.0, 1.0]));
        let id = lab.put(Body::dynamic(shape).at([0.1, -1.65]).velocity([0.0, 6.0]));
        lab.run(1.2);
        near!(lab.velocity(id), dvec2(0.0, -6.0), 1e-3, "{name} in {kind}, {model}");
    }
}

#[test]
fn the_solid_side_turns_with_the_body() {
    for (side, stops) in [(-1.0, true), (1.0, false)] {
        let mut lab = Lab::new(weightless());
        lab.put(wall(4.0, 0.2, [0.0, 0.0]).one_way([0.0, 1.0]).angle(std::f64::consts::FRAC_PI_2));
        let id = lab.put(ball(0.2, [2.0 * side, 0.0]).velocity([-5.0 * side, 0.0]));
        lab.run(1.0);
        near!(lab.at(id).x, if stops { -0.3 } else { -3.0 }, 0.01);
    }
}
