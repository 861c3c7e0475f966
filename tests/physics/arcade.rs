//! The arcade model's separation and response.

use crate::kit::*;

fn arcade() -> Settings {
    weightless().model(Model::Arcade)
}

#[test]
fn a_response_takes_a_share_of_the_slip_and_leaves_the_spin() {
    for ((name, shape), tilt) in pairs(shapes_and_capsule(0.3), [0.0, 1.1, 3.5]) {
        let (mut lab, turn) = (Lab::new(arcade()), DVec2::from_angle(tilt));
        lab.put(wall(50.0, 1.0, turn.perp() * -0.5).angle(tilt).friction(0.4));
        let body = Body::dynamic(shape).at((turn.perp() * 1.03).into()).angle(tilt).friction(0.4).restitution(0.7);
        let spin = if name == "circle" { 3.0 } else { 0.0 };
        let id = lab.put(body.velocity(turn.rotate(dvec2(-2.0, -5.0)).into()).spin(spin));
        lab.run(0.5);
        near!(lab.velocity(id), turn.rotate(dvec2(-1.2, 3.5)), 1e-3, "{name} at {tilt}");
        near!(lab.at(id).dot(turn.perp()), 0.3 + 3.5 * (0.5 - 0.73 / 5.0), 0.005, "{name} at {tilt}");
        near!(lab.state(id).spin, spin, 0.0);
    }
}

#[test]
fn a_response_is_shared_by_inverse_mass() {
    for mass in [0.1, 1.0, 9.0] {
        let mut lab = Lab::new(arcade());
        let a = lab.put(ball(0.4, [0.0, 2.0]).mass(2.0).velocity([1.0, -4.0]).friction(0.3).restitution(0.25));
        let b = lab.put(block(8.0, 1.0, [0.0, 0.0]).mass(mass).velocity([-1.0, 1.0]).friction(0.3));
        lab.run(0.6);
        let change = dvec2(-0.3 * 2.0, 1.25 * 5.0) / (2.0 + mass);
        near!(lab.velocity(a), dvec2(1.0, -4.0) + change * mass, 1e-3);
        near!(lab.velocity(b), dvec2(-1.0, 1.0) - change * 2.0, 1e-3);
    }
}

#[test]
fn overlap_is_undone_at_once_and_adds_no_speed() {
    for (name, shape) in shapes(0.5).into_iter().take(4) {
        let mut lab = Lab::new(arcade());
        let [light, heavy] =
            [(0.0, 1.0), (0.7, 80.0)].map(|(y, mass)| lab.put(Body::dynamic(shape.clone()).at([0.0, y]).mass(mass)));
        lab.put(Body::fixed(shape.clone()).at([9.0, 0.0]));
        let loose = lab.put(Body::dynamic(shape).at([8.4, 0.0]));
        lab.tick();
        near!(lab.at(light), dvec2(0.0, -0.15), 1e-3, "{name}");
        near!(lab.at(heavy), dvec2(0.0, 0.85), 1e-3, "{name}");
        near!(lab.at(loose), dvec2(8.0, 0.0), 1e-3, "{name}");
        near!(lab.energy().kinetic, 0.0, 0.0);
    }
}

#[test]
fn static_friction_holds_on_a_slope_only_above_its_threshold() {
    for ((name, shape), threshold) in pairs(shapes(0.4), [0.04, 0.0]) {
        let (mut lab, turn) =
            (Lab::new(awake().model(Model::Arcade).static_friction_speed(threshold)), DVec2::from_angle(-0.5));
        lab.put(wall(100.0, 1.0, turn.perp() * -0.5).angle(-0.5).friction(0.02));
        let id = lab.put(Body::dynamic(shape).at((turn.perp() * 0.4).into()).angle(-0.5).friction(0.02));
        lab.run(5.0);
        if threshold > 0.0 {
            near!(lab.at(id).dot(turn), 0.0, 0.005, "{name}");
        } else {
            at_least!(lab.at(id).dot(turn), 1.0, "{name}");
        }
    }
}

#[test]
fn fast_bodies_bounce_where_they_touch() {
    for ((name, shape), speed) in pairs(shapes(0.04), [45.0, 900.0]) {
        let mut lab = Lab::new(arcade());
        let [low, _] = [-1.0, 1.0].map(|side| {
            lab.put(
                Body::dynamic(shape.clone())
                    .at([0.0, side * 5.34])
                    .velocity([0.0, -side * speed])
                    .restitution(1.0)
                    .friction(0.0),
            )
        });
        lab.run(0.5);
        near!(lab.at(low), dvec2(0.0, -0.04 - (0.5 * speed - 5.3)), 0.01, "{name}");
    }
}

#[test]
fn what_a_model_cannot_take_is_refused_by_name() {
    let refusals = [
        (Model::Arcade, ball(1.0, [0.0, 0.0]).friction(1.2), "friction"),
        (Model::Arcade, ball(1.0, [0.0, 0.0]).rolling_resistance(0.1), "rolling_resistance"),
        (Model::Soft, ball(1.0, [0.0, 0.0]).rolling_resistance(0.1), "rolling_resistance"),
        (Model::Soft, Body::dynamic(Shape::capsule(1.0, 1.0)), "shape"),
        (Model::Soft, wall(1.0, 1.0, [0.0, 0.0]).one_way([0.0, 1.0]), "one_way"),
    ];
    for (model, body, place) in refusals {
        let mut lab = Lab::new(awake().model(model));
        let error = lab.add(body).unwrap_err();
        assert_eq!((error.kind(), error.place(), lab.body_count()), (ErrorKind::Unsupported, place, 0));
        let [a, b] = [0.0, 3.0].map(|x| lab.put(ball(1.0, [x, 0.0])));
        assert_eq!(lab.join(a, b, Joint::weld([0.0, 0.0])).unwrap_err().kind(), ErrorKind::Unsupported);
    }
}
