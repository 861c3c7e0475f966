//! Groups of joints: stiff under any load, and the same wherever and beside whatever they are.

use std::f64::consts::TAU;

use crate::kit::*;

/// A chain of links of 1 kg from the origin along `way`, and a weight at its end.
fn chain(lab: &mut Lab, mut above: BodyId, start: DVec2, way: DVec2, links: u32, mass: f64) -> BodyId {
    for number in 0..=links {
        let (pin, mass) = (start + way * f64::from(number), if number < links { 1.0 } else { mass });
        let link = lab.put(block(way.length(), 0.05, pin + way / 2.0).angle(way.to_angle()).mass(mass).mask(0));
        lab.link(above, link, Joint::revolute(pin.into()));
        above = link;
    }
    above
}

#[test]
fn a_chain_keeps_its_length_under_any_weight() {
    for (links, mass) in [(10, 1e5), (60, 1e3), (1000, 1.0)] {
        let (mut lab, frame) = rig(awake());
        let weight = chain(&mut lab, frame, DVec2::ZERO, DVec2::from_angle(-1.3) * 0.2, links, mass);
        let reach = highest(lab.track(weight, 2.0).iter().map(|state| state.at.length()));
        near!(reach / (0.2 * f64::from(links) + 0.1), 1.0, 0.01, "{links} links under {mass} kg");
    }
}

#[test]
fn a_welded_beam_does_not_droop() {
    for (bars, size, load) in [(8, 0.5, 1.0), (30, 0.01, 100.0), (5, 20.0, 1e3)] {
        let (mut lab, mut inner) = rig(awake());
        for bar in 0..bars {
            let x = size * f64::from(bar);
            let outer = lab.put(
                block(size, size / 4.0, [x + size / 2.0, 0.0]).mass(if bar + 1 < bars { 1.0 } else { load }).mask(0),
            );
            lab.link(inner, outer, Joint::weld([x, 0.0]));
            inner = outer;
        }
        at_least!(
            lowest(lab.track(inner, 2.0).iter().map(|state| state.at.y)) / (size * f64::from(bars)),
            -0.01,
            "{bars} bars"
        );
    }
}

#[test]
fn a_fast_crank_keeps_its_piston_on_its_curve() {
    let (mut lab, frame) = rig(awake());
    let crank = lab.put(ball(0.5, [0.0, 0.0]).mask(0));
    let link = lab.put(block(2.0, 0.1, [1.5, 0.0]).mass(0.2).mask(0));
    let piston = lab.put(block(0.5, 0.3, [2.5, 0.0]).mass(20.0).mask(0));
    lab.link(frame, crank, Joint::revolute([0.0, 0.0]).motor(Motor::new(5.0 * TAU, 1e7)));
    lab.link(crank, link, Joint::revolute([0.5, 0.0]));
    lab.link(link, piston, Joint::revolute([2.5, 0.0]));
    lab.link(frame, piston, Joint::prismatic([2.5, 0.0], [1.0, 0.0]));
    let errors = lab.watch(2.0, |lab| {
        let pin = DVec2::from_angle(lab.state(crank).angle) * 0.5;
        (lab.at(piston).x - pin.x - (4.0 - pin.y * pin.y).sqrt()).abs()
    });
    at_most!(highest(errors), 0.01);
    near!(lab.state(crank).angle, 10.0 * TAU, 0.3);
}

#[test]
fn a_heavy_hull_lands_on_light_legs_and_sleeps() {
    for mass in [5.0, 100.0] {
        let (mut lab, floor) = Lab::with_floor(Settings::default());
        let hull = lab.put(block(1.0, 0.6, [0.0, 1.85]).mass(mass));
        let legs = [-0.8, 0.8].map(|x| lab.put(block(0.2, 0.5, [x, 1.25]).mass(0.1)));
        for leg in legs {
            lab.link(hull, leg, Joint::revolute([0.0, 1.85]).limits([0.0, 0.0]));
        }
        let steps = lab.watch(1.0, |lab| (lab.at(legs[0]).y, -lab.load_on(floor).y / 60.0));
        at_least!(lowest(steps.iter().map(|step| step.0)), 0.25 - 0.06, "{mass} kg");
        // The floor has taken all that gravity gave.
        near!(
            (steps.iter().map(|step| step.1).sum::<f64>() - lab.momentum().y) / ((mass + 0.2) * G),
            1.0,
            0.05,
            "{mass} kg"
        );
        lab.run(9.0);
        near!(lab.at(hull).y, 0.85, if mass < 10.0 { 0.005 } else { 0.04 }, "{mass} kg");
        assert!(lab.get(hull).is_asleep(), "{mass} kg");
    }
}

#[test]
fn a_ball_bounces_off_a_hinged_door_with_the_mass_that_it_has_there() {
    let (mut lab, frame) = rig(weightless());
    let door = lab.put(block(2.0, 0.1, [1.0, 0.0]).mass(3.0).friction(0.0));
    lab.link(frame, door, Joint::revolute([0.0, 0.0]));
    let shot = lab.put(ball(0.1, [1.0, -0.5]).mass(1.0).velocity([0.0, 4.0]).restitution(1.0));
    lab.run(0.2);
    // At its middle, a door has four thirds of its mass.
    near!(lab.velocity(shot).y, 4.0 * (1.0 - 4.0) / (1.0 + 4.0), 0.05);
    near!(lab.state(door).spin, 4.0 * 2.0 / (1.0 + 4.0), 0.05);
}

#[test]
fn a_group_gets_the_same_bits_alone_and_among_others() {
    let swing = |copies: u32| {
        let (mut lab, frame) = rig(awake());
        let weights: Vec<_> = (0..copies)
            .map(|copy| {
                chain(&mut lab, frame, dvec2(0.0, 8.0 * f64::from(copy)), dvec2(0.25, 0.0), 6, 50.0 + f64::from(copy))
            })
            .collect();
        let hinges: Vec<_> = lab.joints().collect();
        for hinge in hinges {
            let mut hinge = lab.joint_mut(hinge).unwrap();
            hinge.set_limits(Some([-0.4, 0.4])).unwrap();
            hinge.set_motor(Some(Motor::new(0.0, 20.0))).unwrap();
        }
        lab.run(2.0);
        lab.state(weights[0])
    };
    assert_eq!(swing(1), swing(150));
}

#[test]
fn parts_welded_to_a_hub_turn_as_one_body() {
    for parts in [5, 9, 100, 3000] {
        let mut lab = Lab::new(weightless());
        let (axle, hub) = (lab.put(wall(0.1, 0.1, [0.0; 2]).mask(0)), lab.put(ball(0.5, [0.0; 2]).mass(2.0).mask(0)));
        let mut inertia = lab.get(hub).inertia();
        for at in (0..parts).map(|part| DVec2::from_angle(f64::from(part)) * (1.0 + f64::from(part % 3))) {
            let part = lab.put(ball(0.1, at).mass(0.5).mask(0));
            lab.link(hub, part, Joint::weld((at * 0.5).into()));
            inertia += lab.get(part).inertia() + 0.5 * at.length_squared();
        }
        // A torque that gives the whole 1 rad/s².
        lab.link(axle, hub, Joint::revolute([0.0; 2]).motor(Motor::new(100.0, inertia)));
        lab.run(0.5);
        at_most!((lab.get(hub).spin() - 0.5).abs(), 0.005, "{parts} parts");
    }
}

#[test]
fn a_light_foot_comes_to_rest_under_any_load_that_is_welded_to_it() {
    for (mass, arms) in pairs([0.1, 0.5, 2.0, 4.0, 20.0], [3, 21]) {
        let mut lab = Lab::new(awake());
        lab.put(wall(20.0, 1.0, [0.0, -0.5]));
        let foot = lab.put(block(2.0, 0.2, [0.0, 0.6]).mass(mass));
        for x in (0..arms).map(|arm| f64::from(arm) / f64::from(arms - 1) - 0.5) {
            let arm = lab.put(ball(0.1, [x, 1.5]).mass(210.0 / f64::from(arms)).mask(0));
            lab.link(foot, arm, Joint::weld([x, 0.7]));
        }
        at_most!(highest(lab.watch(10.0, |lab| 0.1 - lab.at(foot).y)), 0.04, "{mass} kg, {arms} arms");
        at_most!(highest(lab.watch(5.0, |lab| lab.top_speed())), 0.03, "{mass} kg, {arms} arms");
    }
}
