//! The forces and stresses that a world reports.

use crate::kit::*;

#[test]
fn the_ground_bears_the_weight_of_a_pile_awake_and_asleep() {
    for (sleep, seed) in pairs([false, true], 0..3) {
        let (mut lab, mut dice) = (Lab::new(Settings::default().sleep(sleep)), Dice(seed));
        let ground = lab.put(pen(3.0));
        for (x, y) in pairs(-3..=3, -3..=3) {
            let shape = shapes(dice.between(0.2, 0.28))[dice.below(5)].1.clone();
            let at = [f64::from(x) * 0.8 + dice.between(-0.05, 0.05), f64::from(y) * 0.8];
            lab.put(
                Body::dynamic(shape)
                    .at(at)
                    .angle(dice.between(0.0, 1.0))
                    .density(dice.between(50.0, 200.0))
                    .rolling_resistance(0.05),
            );
        }
        lab.run(10.0);
        assert_eq!(lab.tick().awake == 0, sleep, "seed {seed}");
        let weight = G * lab.bodies().map(|id| lab.get(id).mass()).sum::<f64>();
        near!(lab.load_on(ground), dvec2(0.0, -weight), 0.01 * weight, "sleep {sleep}, seed {seed}");
    }
}

#[test]
fn a_body_at_rest_weighs_on_the_floor_in_every_model() {
    for (model, sleep) in pairs(MODELS, [false, true]) {
        let (mut lab, floor) =
            Lab::with_floor(Settings::default().model(model).sleep(sleep).stiffness(500.0).contact_damping(30.0));
        let id = lab.put(ball(0.5, [3.0, 0.5]).mass(2.0));
        lab.run(3.0);
        let [contact] = lab.contacts().collect::<Vec<_>>()[..] else { panic!("not one contact in {model}") };
        assert_eq!((contact.a, contact.b, contact.normal), (floor, id, [0.0, 1.0]));
        near!(DVec2::from(contact.force), dvec2(0.0, 20.0), 0.2, "{model}");
        near!(DVec2::from(contact.point), dvec2(3.0, 0.0), 0.01, "{model}");
        near!(contact.depth, 0.5 - lab.at(id).y, 1e-3, "{model}");
    }
}

#[test]
fn two_supports_share_a_beam_by_the_law_of_the_lever() {
    let mut lab = Lab::new(Settings::default());
    let [near, far] = [-1.0, 3.0].map(|x| lab.put(Body::fixed(Shape::circle(0.2)).at([x, -0.2])));
    lab.put(block(8.0, 0.4, [0.0, 0.2]).mass(12.0));
    lab.run(2.0);
    near!(dvec2(lab.load_on(near).y, lab.load_on(far).y), dvec2(-90.0, -30.0), 0.9);
}

#[test]
fn the_stress_in_a_column_is_the_weight_above_over_its_width() {
    for sleep in [false, true] {
        let (mut lab, floor) = Lab::with_floor(Settings::default().sleep(sleep));
        let column = [0.25, 0.75, 1.25, 1.75].map(|y| lab.put(block(2.0, 0.5, [0.0, y]).mass(3.0)));
        lab.run(3.0);
        let stresses = lab.stresses();
        for (above, id) in [3.5, 2.5, 1.5, 0.5].into_iter().zip(column) {
            let ([xx, yy, xy], expected) = (stresses[id.index()], -above * 3.0 * G / 2.0);
            near!(yy, expected, -0.01 * expected);
            near!(dvec2(xx, xy), DVec2::ZERO, -0.01 * expected);
        }
        assert_eq!(stresses[floor.index()], [0.0; 3]);
    }
}

#[test]
fn the_forces_of_a_hit_add_up_to_its_impulse() {
    for model in [Model::Rigid, Model::Soft] {
        let (mut lab, _) = Lab::with_floor(weightless().model(model).stiffness(20.0));
        let id = lab.put(ball(0.5, [0.0, 1.0]).mass(2.0).velocity([1.0, -3.0]).restitution(0.5));
        let before = lab.momentum();
        let impulse = lab.watch(1.5, |lab| lab.load_on(id) / 60.0).into_iter().sum::<DVec2>();
        near!(impulse, lab.momentum() - before, 0.1, "{model}");
    }
}
