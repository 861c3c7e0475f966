//! Conveyors, and materials for a given pair.

use crate::kit::*;

#[test]
fn a_belt_speeds_a_load_up_by_friction_and_then_carries_it() {
    for ((speed, size), kind) in pairs(pairs([2.0, -2.0], [0.05, 1.0, 5.0]), [BodyKind::Static, BodyKind::Kinematic]) {
        let mut lab = Lab::new(Settings::default());
        lab.put(Body::new(kind, Shape::rect(400.0, 2.0)).at([0.0, -1.0]).friction(0.25).surface_speed(speed));
        let load = lab.put(block(size, size, [0.0, size / 2.0]).friction(0.25));
        lab.run(0.4);
        near!(lab.velocity(load).x, speed / 2.0, 0.05, "{size} m");
        lab.run(2.0);
        near!(lab.velocity(load), dvec2(speed, 0.0), 0.005, "{size} m");
    }
}

#[test]
fn a_surface_runs_clockwise_on_every_side_and_in_the_arcade_model() {
    for (model, down) in pairs([Model::Rigid, Model::Arcade], [dvec2(0.0, -1.0), DVec2::Y, DVec2::X]) {
        let mut lab = Lab::new(Settings::default().model(model).gravity((down * G).into()));
        lab.put(wall(40.0, 40.0, down * 20.0).surface_speed(1.5));
        let load = lab.put(block(1.0, 1.0, down * -0.5));
        lab.run(1.5);
        near!(lab.velocity(load), down.perp() * 1.5, 0.05, "{model}");
    }
}

#[test]
fn a_tread_drives_its_body_and_pushes_back_what_it_runs_on() {
    let mut lab = Lab::new(Settings::default());
    lab.put(wall(400.0, 2.0, [0.0, -1.0]).friction(0.0));
    let raft = lab.put(block(40.0, 1.0, [0.0, 0.5]).mass(3.0));
    let tank = lab.put(block(2.0, 0.5, [0.0, 1.25]).mass(1.0).surface_speed(2.0));
    lab.run(2.0);
    near!(lab.velocity(tank).x, 1.5, 0.01);
    near!(lab.velocity(raft).x, -0.5, 0.01);
}

#[test]
fn a_bounce_grips_a_belt_as_a_spinning_ball_grips_the_floor() {
    for ((belt, spin), height) in pairs([(3.0, 0.0), (0.0, -6.0)], [0.7, 0.93, 1.0]) {
        let mut lab = Lab::new(weightless());
        lab.put(wall(400.0, 2.0, [0.0, -1.0]).surface_speed(belt));
        let id = lab.put(ball(0.5, [0.0, height]).velocity([0.0, -10.0]).spin(spin).restitution(1.0));
        lab.run(0.3);
        // It leaves rolling, with a third of the speed at which it slid.
        near!(lab.velocity(id), dvec2(1.0, 10.0), 0.03, "{spin} rad/s from {height} m");
    }
}

#[test]
fn a_load_sleeps_on_a_belt_only_while_it_is_held_or_the_belt_is_off() {
    let (mut lab, belt) = Lab::with_floor(Settings::default());
    lab.put(wall(1.0, 4.0, [1.02, 2.0]).friction(0.0));
    let load = lab.put(block(1.0, 0.5, [0.0, 0.25]));
    lab.run(1.0);
    assert!(lab.get(load).is_asleep());
    lab.edit(belt).set_surface_speed(-0.005).unwrap();
    lab.run(4.0);
    near!(lab.at(load).x, -0.02, 0.002);
    lab.edit(belt).set_surface_speed(1.0).unwrap();
    lab.run(3.0);
    assert!(lab.get(load).is_asleep());
}

#[test]
fn a_dead_wall_lies_under_lively_grains() {
    for model in [Model::Rigid, Model::Arcade] {
        let mut lab = Lab::new(weightless().model(model).pair_material(PairMaterial::new(7, 0).restitution(0.0)));
        lab.put(wall(4.0, 2.0, [0.0, -1.0]).material_id(7));
        let grain = |at: [f64; 2], velocity| ball(0.5, at).velocity(velocity).restitution(1.0);
        let starts = [([0.0, 1.0], [0.0, -5.0]), ([9.0, 0.0], [5.0, 0.0]), ([11.0, 0.0], [0.0, 0.0])];
        let ids = starts.map(|(at, velocity)| lab.put(grain(at, velocity)));
        lab.run(0.5);
        for (id, speed) in ids.into_iter().zip([0.0, 0.0, 5.0]) {
            near!(lab.velocity(id), DVec2::X * speed, 0.05, "{model}");
        }
        lab.set_pair_material(PairMaterial::new(0, 7)).unwrap();
        assert!(lab.settings().pair_materials().is_empty());
    }
}

#[test]
fn a_pair_has_its_own_friction_and_rolling_resistance() {
    let pair = PairMaterial::new(1, 2).friction(0.1);
    let mut lab = Lab::new(
        Settings::default().pair_material(pair).pair_material(PairMaterial::new(1, 3).rolling_resistance(0.15)),
    );
    lab.put(wall(400.0, 2.0, [0.0, -1.0]).material_id(1));
    let [slick, plain] =
        [2, 0].map(|id| lab.put(block(1.0, 0.5, [f64::from(id) * 10.0, 0.25]).velocity([8.0, 0.0]).material_id(id)));
    let wheel = lab.put(ball(0.5, [60.0, 0.5]).velocity([8.0, 0.0]).spin(-16.0).material_id(3));
    lab.run(1.0);
    near!(lab.velocity(slick).x, 8.0 - 0.1 * G, 0.05);
    near!(lab.velocity(plain).x, 8.0 - 0.6 * G, 0.15);
    near!(lab.velocity(wheel).x, 8.0 - 0.1 * G, 0.05);
    let refused = World::new(Settings::default().model(Model::Soft).pair_material(pair));
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::Unsupported);
}
