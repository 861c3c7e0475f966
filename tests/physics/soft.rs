//! The soft model's force law and its energy.

use std::f64::consts::PI;

use crate::kit::*;

fn soft() -> Settings {
    weightless().model(Model::Soft)
}

fn stored(n: f64, reach: f64, stiffness: f64, exponent: f64) -> f64 {
    stiffness * reach * ((n.powf(1.0 - exponent) - 1.0) / (exponent - 1.0) - (1.0 - n))
}

/// A ball of 2 kg that comes at one of 6 kg with 0.8 m/s. They touch 1 m apart, and their reduced mass is 1.5 kg.
fn head_on(settings: Settings) -> (Lab, [BodyId; 2]) {
    let mut lab = Lab::new(settings);
    let pair = [ball(0.3, [0.0, -1.2]).mass(2.0).velocity([0.0, 0.8]), ball(0.7, [0.0, 0.0]).mass(6.0)]
        .map(|body| lab.put(body));
    (lab, pair)
}

#[test]
fn two_balls_store_their_closing_energy_and_give_it_back() {
    for (stiffness, exponent) in [(0.125, 5.0), (3.0, 2.0), (0.5, 7.25)] {
        let (mut lab, [a, b]) = head_on(soft().stiffness(stiffness).exponent(exponent));
        let readings = lab.watch(5.0, |lab| (lab.at(a).distance(lab.at(b)), lab.energy()));
        let closest = lowest(readings.iter().map(|reading| reading.0));
        near!(stored(closest, 1.0, stiffness, exponent), 0.48, 0.003);
        near!(highest(readings.iter().map(|reading| reading.1.stored)), 0.48, 0.003);
        at_most!(highest(readings.iter().map(|reading| (reading.1.total() - 0.64).abs())), 0.003);
        near!(lab.velocity(a), dvec2(0.0, -0.4), 0.002);
        near!(lab.velocity(b), dvec2(0.0, 0.4), 0.002);
    }
}

#[test]
fn a_ball_sinks_until_the_force_is_its_weight_on_any_ground() {
    let tiles = [-1.0, 1.0].map(|x| Part::new(Shape::rect(2.0, 1.0)).at([x, -0.5]));
    let grounds = [
        ("polygon", Shape::polygon([[-3.0, 0.0], [3.0, 0.0], [0.0, -2.0]])),
        ("segment", Shape::segment([-3.0, 0.0], [3.0, 0.0])),
        ("chain", Shape::chain((-20..=20).map(|i| [f64::from(i) / 10.0, 0.0]), false)),
        ("compound", Shape::compound(tiles)),
    ];
    for ((name, ground), (stiffness, exponent)) in pairs(grounds, [(0.125, 5.0), (4.0, 1.0), (1.5, 3.5)]) {
        let mut lab = Lab::new(awake().model(Model::Soft).stiffness(stiffness).exponent(exponent));
        let ground = lab.put(Body::fixed(ground));
        let id = lab.put(ball(0.4, [0.03, 0.4]).mass(0.2).linear_damping(5.0));
        lab.run(6.0);
        near!(lab.at(id), dvec2(0.03, 0.4 * (1.0 + 0.2 * G / stiffness).powf(-1.0 / exponent)), 0.001, "{name}");
        near!(lab.load_on(ground), dvec2(0.0, -0.2 * G), 0.02, "{name}");
    }
}

#[test]
fn a_crowd_keeps_its_energy() {
    for gravity in [0.0, -0.3] {
        let (mut lab, mut dice) = (Lab::new(soft().gravity([0.0, gravity])), Dice(11));
        lab.put(pen(3.5));
        for (x, y) in pairs(-3..=3, -3..=3) {
            let body = ball(dice.between(0.3, 0.5), [f64::from(x), f64::from(y)]).mass(dice.between(0.5, 2.0));
            lab.put(body.velocity(dice.point(0.7)));
        }
        let start = lab.energy();
        let drifts = lab.watch(40.0, |lab| (lab.energy().total() - start.total()).abs() / start.kinetic);
        // The integrator borrows a little during a hard hit, and gives it back.
        at_most!(highest(drifts.iter().copied()), 0.01, "gravity {gravity}");
        at_most!(drifts[2000..].iter().sum::<f64>() / 400.0, 0.0005, "gravity {gravity}");
    }
}

#[test]
fn a_hit_too_hard_for_the_step_is_still_elastic() {
    for speed in [5.0, 30.0, 400.0] {
        let mut lab = Lab::new(soft());
        let [a, _] =
            [-1.0, 1.0].map(|side| lab.put(ball(0.3, [side * 1.7, 0.0]).mass(1.0).velocity([-side * speed, 0.0])));
        lab.put(Body::fixed(Shape::segment([-5.0, 10.0], [5.0, 10.0])));
        let riser = lab.put(ball(0.3, [0.0, 8.3]).mass(1.0).velocity([0.0, speed]));
        lab.run(1.0);
        near!(lab.velocity(a).x, -speed, 0.05 * speed);
        near!(lab.velocity(riser).y, -speed, 0.05 * speed);
    }
}

#[test]
fn balls_on_one_spot_part_with_no_momentum() {
    for count in [2, 7] {
        let mut lab = Lab::new(soft());
        let heap: Vec<_> = (0..count).map(|_| lab.put(ball(0.4, [1.0, 2.0]).mass(1.0))).collect();
        lab.run(3.0);
        at_least!(lab.at(heap[0]).distance(lab.at(heap[1])), 0.8);
        at_most!(lab.momentum().length(), 1e-3 * lab.velocity(heap[0]).length());
        assert!(heap.iter().all(|&id| !lab.get(id).is_set_aside()));
    }
}

struct Hooke(f64);

impl ForceLaw for Hooke {
    fn force(&self, n: f64, reach: f64) -> f64 {
        self.0 * (1.0 - n) * reach
    }
}

#[test]
fn a_linear_law_makes_half_a_harmonic_swing() {
    let (mut lab, [a, b]) = head_on(soft());
    lab.set_force_law(Hooke(24.0)).unwrap();
    let readings = lab.watch(2.0, |lab| (1.0 - lab.at(a).distance(lab.at(b)), lab.energy().stored));
    let rate = (24.0_f64 / 1.5).sqrt();
    near!(highest(readings.iter().map(|reading| reading.0)), 0.8 / rate, 0.001);
    near!(readings.iter().filter(|reading| reading.0 > 0.0).count() as f64 / 60.0, PI / rate, 1.0 / 60.0);
    near!(highest(readings.iter().map(|reading| reading.1)), 0.48, 0.003);
    assert_eq!(Lab::new(awake()).set_force_law(Hooke(1.0)).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn contact_damping_gives_the_restitution_of_a_damped_swing() {
    let (mut lab, [a, b]) = head_on(soft().contact_damping(1.0));
    lab.set_force_law(Hooke(24.0)).unwrap();
    lab.run(2.0);
    let restitution = (-0.5 * PI / (16.0_f64 - 0.25).sqrt()).exp();
    near!(lab.velocity(b).y - lab.velocity(a).y, 0.8 * restitution, 0.02);
    near!(lab.momentum(), dvec2(0.0, 1.6), 1e-4);
}

#[test]
fn a_damped_heap_settles_and_sleeps() {
    let mut lab = Lab::new(Settings::default().model(Model::Soft).stiffness(20.0).contact_damping(30.0));
    let walls = lab.put(pen(1.4));
    let heap: Vec<_> = (0..12)
        .map(|i| {
            lab.put(
                ball(0.3, [f64::from(i % 4) * 0.62 - 1.0 + f64::from(i / 4) * 0.07, f64::from(i / 4) * 0.7 - 1.0])
                    .mass(0.5),
            )
        })
        .collect();
    lab.run(40.0);
    at_most!(heap.iter().filter(|&&id| !lab.get(id).is_asleep()).count(), 0);
    near!(lab.load_on(walls), dvec2(0.0, -6.0 * G), 0.6);
}

#[test]
fn a_large_crowd_misses_no_contact_as_it_turns_violent() {
    let (mut lab, mut dice, h) = (Lab::new(soft().stiffness(125.0)), Dice(4), 1.0 / 240.0);
    let cells = pairs(0..42, 0..42).into_iter().map(|(x, y)| [f64::from(x), f64::from(y)].map(|at| at * 1.02));
    let ids: Vec<_> = cells.map(|at| lab.put(ball(0.5, at).mass(1.0).velocity(dice.point(0.3)))).collect();
    for step in 0..40 {
        if step % 10 == 9 {
            lab.body_mut(ids[dice.below(ids.len())]).unwrap().set_velocity(dice.point(12.0), 0.0).unwrap();
        }
        // Drift, kick, drift, over all pairs.
        let (mut at, mut velocity): (Vec<_>, Vec<_>) = ids.iter().map(|&id| (lab.at(id), lab.velocity(id))).unzip();
        for _ in 0..4 {
            at.iter_mut().zip(&velocity).for_each(|(at, velocity)| *at += velocity * h / 2.0);
            for (a, b) in (0..ids.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                if at[a].distance_squared(at[b]) < 1.0 {
                    let kick = (at[a] - at[b]).normalize() * 125.0 * (at[a].distance(at[b]).powi(-5) - 1.0) * h;
                    (velocity[a], velocity[b]) = (velocity[a] + kick, velocity[b] - kick);
                }
            }
            at.iter_mut().zip(&velocity).for_each(|(at, velocity)| *at += velocity * h / 2.0);
        }
        lab.step().unwrap();
        let errors = ids.iter().zip(velocity).map(|(&id, expected)| lab.velocity(id).distance(expected));
        at_most!(highest(errors), 1e-4, "step {step}");
    }
}
