//! Far from the origin, very small and very large.

use crate::kit::*;

/// Builds a pyramid of boxes of one size on a floor, rolls a ball past it, and returns where they end, in those sizes.
fn pyramid(settings: Settings, origin: DVec2, size: f64, seconds: f64) -> Vec<DVec2> {
    let mut lab = Lab::new(settings);
    lab.put(wall(60.0 * size, 2.0 * size, origin - DVec2::Y * size));
    let places =
        (0..6).flat_map(|row| (0..6 - row).map(move |i| dvec2(f64::from(2 * i + row) * 0.55, 0.5 + f64::from(row))));
    let mut bodies: Vec<_> = places.map(|at| lab.put(block(size, size, origin + at * size).density(2000.0))).collect();
    bodies.push(
        lab.put(ball(0.5 * size, origin + dvec2(-5.0, 3.0) * size).density(2000.0).velocity([-size / seconds, 0.0])),
    );
    lab.run(seconds);
    bodies.into_iter().map(|id| (lab.at(id) - origin) / size).collect()
}

fn worst(a: &[DVec2], b: &[DVec2]) -> f64 {
    highest(a.iter().zip(b).map(|(a, b)| a.distance(*b)))
}

#[test]
fn a_pile_100_km_out_behaves_as_at_the_origin() {
    let [home, away] = [DVec2::ZERO, dvec2(1e5, -1e5)].map(|origin| pyramid(awake(), origin, 0.5, 4.0));
    at_most!(worst(&home, &away), 0.002);
    near!(away[20], dvec2(2.75, 5.5), 0.03);
}

#[test]
fn a_slow_bounce_100_km_out_is_that_at_the_origin() {
    for model in MODELS {
        let [home, away] = [DVec2::ZERO, dvec2(-1e5, 1e5)].map(|origin| {
            let mut lab = Lab::new(weightless().model(model));
            lab.put(wall(1.0, 1.0, origin).angle(0.2));
            let id = lab.put(ball(0.1, origin + dvec2(0.7, 0.0)).velocity([-0.05, 0.001]).restitution(0.7));
            lab.run(5.0);
            at_least!(lab.velocity(id).x, 0.01, "{model}");
            lab.at(id) - origin
        });
        near!(away, home, 1e-4, "{model}");
    }
}

#[test]
fn a_pendulum_100_km_out_swings_as_at_the_origin() {
    let [home, away] = [DVec2::ZERO, dvec2(1e5, 1e5)].map(|origin| {
        let mut lab = Lab::new(awake());
        let [hook, bob] = [wall(0.1, 0.1, origin), ball(0.1, origin + DVec2::X)].map(|body| lab.put(body));
        lab.link(hook, bob, Joint::revolute(origin.into()));
        lab.run(3.0);
        lab.at(bob) - origin
    });
    near!(away, home, 1e-4);
}

#[test]
fn millimetre_grains_and_100_metre_blocks_pile_up_like_crates() {
    let crates = pyramid(Settings::default(), DVec2::ZERO, 1.0, 4.0);
    // Under one gravity, time goes with the root of size. The large blocks also get the default step.
    for (size, dt) in [(0.001_f64, 0.001_f64.sqrt() / 60.0), (100.0, 10.0 / 60.0), (100.0, 1.0 / 60.0)] {
        let scaled = pyramid(Settings::default().dt(dt), DVec2::ZERO, size, 4.0 * size.sqrt());
        at_most!(worst(&crates, &scaled), 0.03, "size {size}, dt {dt}");
    }
}

#[test]
fn poured_millimetre_grains_settle_without_sinking_into_each_other() {
    let (mut lab, mut dice) = (Lab::new(Settings::default().dt(5e-4)), Dice(3));
    let ground = lab.put(pen(0.006));
    for (x, y) in pairs(-4..=4, -4..=4) {
        let at = dvec2(f64::from(x) + dice.between(-0.05, 0.05), f64::from(y)) * 0.0012;
        lab.put(ball(0.0005, at).density(2500.0).rolling_resistance(0.05));
    }
    lab.run(1.0);
    at_most!(highest(lab.contacts().map(|contact| contact.depth)), 3e-5);
    let weight = 81.0 * 2500.0 * std::f64::consts::PI * 0.0005 * 0.0005 * G;
    near!(lab.load_on(ground).y, -weight, 0.01 * weight);
}
