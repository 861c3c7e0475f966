//! The grains model against the closed forms of its contacts.

use std::f64::consts::PI;

use crate::kit::*;

const STIFFNESS: f64 = 1e5;
const MODULUS: f64 = 2e7;
/// `E*` of two bodies with that modulus and the default Poisson's ratio.
const REDUCED_MODULUS: f64 = MODULUS / (2.0 * (1.0 - 0.3 * 0.3));

fn grains() -> Settings {
    weightless().model(Model::Grains).dt(1e-3).substeps(20)
}

fn linear() -> Settings {
    grains().normal_stiffness(STIFFNESS)
}

/// Balls of 2 and 6 kg, about to meet at `speed`. Their reduced mass is 1.5 kg, and their reduced radius 0.21 m.
fn head_on(settings: Settings, restitution: f64, speed: f64, place: DVec2) -> (Lab, [BodyId; 2]) {
    let mut lab = Lab::new(settings);
    let pair = [ball(0.3, place - dvec2(0.0, 1.0001)).mass(2.0).velocity([0.0, speed]), ball(0.7, place).mass(6.0)];
    let pair = pair.map(|body| lab.put(body.restitution(restitution)));
    (lab, pair)
}

#[test]
fn a_hit_has_its_restitution_and_its_duration_anywhere() {
    for (restitution, place) in pairs([1.0_f64, 0.8, 0.3], [DVec2::ZERO, dvec2(3e5, -7e4)]) {
        let (mut lab, [a, b]) = head_on(linear().dt(2e-5).substeps(1), restitution, 1.0, place);
        let touching = lab.watch(0.02, |lab| lab.at(a).distance(lab.at(b)) < 1.0);
        let duration = (PI * PI + restitution.ln().powi(2)).sqrt() * (1.5 / STIFFNESS).sqrt();
        near!(touching.iter().filter(|&&touches| touches).count() as f64 * 2e-5, duration, 0.01 * duration);
        near!(lab.velocity(b).y - lab.velocity(a).y, restitution, 0.005, "at {place}");
        near!(lab.momentum(), dvec2(0.0, 2.0), 1e-4);
    }
}

#[test]
fn a_hertzian_hit_has_its_restitution_at_any_speed_and_keeps_its_energy() {
    for (restitution, speed) in pairs([1.0, 0.6], [0.1, 3.0]) {
        let (mut lab, [a, b]) = head_on(grains().substeps(80).youngs_modulus(MODULUS), restitution, speed, DVec2::ZERO);
        let energies = lab.watch(0.04, |lab| lab.energy().total());
        near!((lab.velocity(b).y - lab.velocity(a).y) / speed, restitution, 0.01, "at {speed} m/s");
        at_most!(highest(energies.iter().copied()), 1.005 * speed * speed);
        at_least!(lowest(energies), if restitution == 1.0 { 0.995 * speed * speed } else { 0.0 });
    }
}

/// A disc of 1 kg and 0.5 m that has hit the floor at 1 m/s downwards and `sideways`.
fn glancing(settings: Settings, friction: f64, sideways: f64) -> State {
    let mut lab = Lab::new(settings);
    lab.put(wall(40.0, 2.0, [0.0, -1.0]).friction(friction));
    let id = lab.put(ball(0.5, [0.0, 0.501]).mass(1.0).velocity([sideways, -1.0]).friction(friction).restitution(1.0));
    lab.run(0.03);
    lab.state(id)
}

#[test]
fn an_oblique_hit_that_slides_loses_the_friction_times_its_impulse() {
    let after = glancing(linear(), 0.2, 4.0);
    near!(after.velocity, dvec2(4.0 - 0.2 * 2.0, 1.0), 0.01);
    near!(after.spin * 0.5, -2.0 * 0.2 * 2.0, 0.01);
}

#[test]
fn an_oblique_hit_that_sticks_swings_on_its_spring() {
    // The slip has a third of the disc's mass, and swings for this share of half a period.
    for share in [1.0, 0.5] {
        let after = glancing(linear().tangent_stiffness(STIFFNESS / 3.0 * share * share), 1e4, 0.3);
        let impulse = 0.3 * ((PI * share).cos() - 1.0) / 3.0;
        near!(after.velocity.x, 0.3 + impulse, 0.004, "share {share}");
        near!(after.spin * 0.5, 2.0 * impulse, 0.008, "share {share}");
    }
}

#[test]
fn a_disc_rolls_slides_or_stays_on_a_slope_of_any_make() {
    let (sin, cos) = 0.3_f64.sin_cos();
    let cases = [
        (0.6, 0.0, 2.0 / 3.0 * G * sin),
        (0.05, 0.0, G * (sin - 0.05 * cos)),
        (0.6, 0.1, 2.0 / 3.0 * G * (sin - 0.1 * cos)),
        (0.6, 0.4, 0.0),
    ];
    let slab = vec![wall(40.0, 2.0, [0.0, -1.0])];
    let tiles = Vec::from_iter((-3..30).map(|x| wall(0.2, 2.0, [f64::from(x) * 0.2, -1.0])));
    let chain = vec![Body::fixed(Shape::chain((-3..30).map(|x| [f64::from(x) * 0.2, 0.0]), false))];
    for ((friction, rolling, acceleration), ground) in pairs(cases, [slab, tiles, chain]) {
        let mut lab = Lab::new(linear().gravity([G * sin, -G * cos]));
        ground.iter().for_each(|body| _ = lab.put(body.clone().friction(friction)));
        let id = lab.put(ball(0.25, [0.0, 0.25]).mass(1.0).friction(friction).rolling_resistance(rolling));
        lab.run(1.5);
        let case = (friction, rolling, ground.len());
        near!(lab.at(id).x, acceleration * 1.5 * 1.5 / 2.0, 0.01, "{case:?}");
    }
}

#[test]
fn a_hertzian_ball_sinks_by_the_two_thirds_power_of_its_load() {
    for (load, ground) in pairs([5.0, 500.0], [None, Some(0.3), Some(300.0)]) {
        let mut lab = Lab::new(grains().youngs_modulus(MODULUS));
        lab.put(
            ground.map_or(wall(4.0, 2.0, [0.0, -1.0]), |radius| Body::fixed(Shape::circle(radius)).at([0.0, -radius])),
        );
        let id = lab.put(ball(0.1, [0.0, 0.1]).mass(1.0));
        lab.set_drive(id, Some(Drive::force([0.0, -load], 0.0))).unwrap();
        lab.run(0.2);
        let radius: f64 = ground.map_or(0.1, |radius| 0.1 * radius / (0.1 + radius));
        let overlap = (0.75 * load / (REDUCED_MODULUS * radius.sqrt())).powf(2.0 / 3.0);
        // A wall is measured from its own centre, in `f32`.
        near!(0.1 - lab.at(id).y, overlap, 0.005 * overlap + 1e-7 * ground.unwrap_or(1.0), "{load} N on {ground:?}");
        near!(lab.load_on(id).y, load, 0.02 * load, "{load} N on {ground:?}");
    }
}

#[test]
fn two_cohesive_grains_part_at_their_pull_off_force() {
    let pull_off = 2.0 * PI * 40.0 * 0.21;
    for (settings, share) in pairs([linear(), grains().youngs_modulus(MODULUS)], [0.95, 1.05]) {
        let (mut lab, [a, b]) = head_on(settings.cohesion(40.0), 0.0, 0.01, DVec2::ZERO);
        lab.run(0.1);
        for step in 1..=600 {
            let pull = share * pull_off * (f64::from(step) / 400.0).min(1.0);
            lab.edit(a).apply_force([0.0, -pull], 0.0).unwrap();
            lab.edit(b).apply_force([0.0, pull], 0.0).unwrap();
            lab.tick();
        }
        assert_eq!(lab.at(a).distance(lab.at(b)) > 1.0, share > 1.0);
        near!(lab.load_on(a).y, if share > 1.0 { 0.0 } else { share * pull_off }, 0.01 * pull_off);
    }
}

#[test]
fn a_belt_carries_and_a_pair_of_materials_has_its_own_rule() {
    let mut lab = Lab::new(linear().gravity([0.0, -G]).pair_material(PairMaterial::new(0, 1).friction(0.0)));
    lab.put(wall(40.0, 2.0, [0.0, -1.0]).surface_speed(1.0));
    let [carried, slippery] =
        [0, 1].map(|id| lab.put(ball(0.25, [-f64::from(id), 0.25]).mass(1.0).fixed_rotation(true).material_id(id)));
    lab.run(1.0);
    near!(lab.velocity(carried).x, 1.0, 0.05);
    near!(lab.velocity(slippery).x, 0.0, 1e-6);
}

/// Close-packed across both edges, a little pressed, and stirred.
fn packing(settings: Settings, restitution: f64) -> Lab {
    let pitch = dvec2(0.99, 0.99 * 0.75_f64.sqrt());
    let (mut lab, mut dice) = (Lab::new(settings.wrap_x([0.0, 8.0 * pitch.x]).wrap_y([0.0, 8.0 * pitch.y])), Dice(3));
    for (column, row) in pairs(0..8, 0..8) {
        let at = dvec2(f64::from(column) + f64::from(row % 2) / 2.0, f64::from(row)) * pitch;
        lab.put(ball(0.5, at).mass(1.0).velocity(dice.point(0.1)).restitution(restitution).rolling_resistance(0.2));
    }
    lab
}

#[test]
fn a_close_packing_has_six_contacts_and_the_stress_of_their_springs() {
    let mut lab = packing(linear(), 0.0);
    lab.run(0.1);
    // Three forces of a hundredth of the stiffness for each disc, each with an arm of 0.99 m.
    let (summary, pressure) = (lab.summary(), 1.5 * 0.01 * STIFFNESS * 0.99 / (PI / 4.0));
    assert_eq!((summary.count, summary.contacts_per_body), (64, 6.0));
    near!(dvec2(summary.stress[0], summary.stress[1]), DVec2::splat(-pressure), 0.001 * pressure);
    near!(lab.energy().stored, 192.0 * STIFFNESS * 0.01 * 0.01 / 2.0, 1.0);
}

#[test]
fn a_step_too_long_is_refused_with_one_that_does() {
    let laws = [linear(), linear().tangent_stiffness(30.0 * STIFFNESS), grains().youngs_modulus(MODULUS)];
    for (settings, restitution) in pairs(laws, [0.0, 0.9]) {
        let mut lab = packing(settings.dt(0.1).substeps(4), restitution);
        let (before, error) = (lab.hash(), lab.step().unwrap_err());
        assert_eq!((error.place(), lab.step_count(), lab.hash()), ("dt", 0, before));
        let longest: f64 = error.reason().split(' ').find_map(|word| word.parse().ok()).unwrap();
        let (settings, start) = (lab.settings().clone(), lab.energy().kinetic);
        lab.set_settings(settings.clone().dt(1.02 * longest)).unwrap();
        lab.step().unwrap_err();
        lab.set_settings(settings.dt(longest)).unwrap();
        lab.run(500.0 * longest);
        at_most!(lab.energy().kinetic, start);
    }
}

#[test]
fn friction_holds_a_heap_through_sleep_a_file_and_another_step() {
    let mut lab = Lab::new(linear().gravity([0.0, -G]).sleep(true).dt(0.01));
    lab.put(wall(40.0, 2.0, [0.0, -1.0]));
    let [.., top] = [[-0.51, 0.5], [0.51, 0.5], [0.0, 1.361]].map(|at| lab.put(ball(0.5, at).mass(1.0)));
    lab.run(3.0);
    assert!(lab.get(top).is_asleep());
    let (before, settings) = (lab.at(top), lab.settings().clone().sleep(false).substeps(37));
    near!(before.y, 1.36, 0.005);
    *lab = reloaded(&lab);
    lab.set_settings(settings).unwrap();
    // Without its slip, it would sink by about its overlap.
    at_most!(highest(lab.watch(1.0, |lab| lab.at(top).distance(before))), 1e-5);
}

#[test]
fn a_hit_across_a_sheared_edge_is_the_hit_within_the_cell() {
    for (model, start) in pairs([Model::Grains, Model::Soft], [0, 700, 1300]) {
        let settings = linear().model(model).stiffness(2000.0);
        let mut plain = Lab::new(settings.clone());
        let mut sheared = Lab::new(settings.wrap_x([0.0, 6.0]).wrap_y([0.0, 5.0]).shear_rate(0.8));
        (0..start).for_each(|_| _ = sheared.tick());
        let offset = 4.0 * sheared.time();
        let lower = ball(0.5, [2.0, 4.6]).velocity([1.0, 0.3]).spin(2.0).restitution(0.7);
        let upper = ball(0.4, [2.7, 5.25]).velocity([0.2, -1.5]).restitution(0.7);
        let image = upper.clone().at([2.7 - offset, 0.25]).velocity([0.2 - 4.0, -1.5]);
        let ids = [(plain.put(lower.clone()), sheared.put(lower)), (plain.put(upper), sheared.put(image))];
        // By then the upper one has crossed the edge.
        [&mut plain, &mut sheared].into_iter().for_each(|lab| lab.run(0.8));
        for (one, two) in ids {
            let (one, two) = (plain.state(one), sheared.state(two));
            let rows = ((one.at.y - two.at.y) / 5.0).round();
            near!(two.velocity + dvec2(4.0 * rows, 0.0), one.velocity, 2e-3, "{model} from step {start}");
            near!((two.at.x + rows * 4.0 * sheared.time() - one.at.x + 3.0).rem_euclid(6.0), 3.0, 2e-3);
            near!(two.spin, one.spin, 5e-3, "{model} from step {start}");
        }
        at_least!(plain.velocity(ids[0].0).distance(dvec2(1.0, 0.3)), 0.5);
    }
}

#[test]
fn a_dense_crowd_that_shears_follows_the_equations() {
    const SIDE: f64 = 11.0;
    let settings = linear().dt(4e-3).substeps(16).wrap_x([0.0, SIDE]).wrap_y([0.0, SIDE]).shear_rate(1.5);
    let (mut lab, h, slide) = (Lab::new(settings), 2.5e-4, 1.5 * SIDE);
    let fill = Fill::new(ball(0.5, [0.0; 2]).mass(1.0).restitution(1.0), [[0.0; 2], [SIDE; 2]]).scale([0.8, 1.1]);
    let ids = lab.fill(&fill.spacing(0.95)).unwrap();
    let radii = Vec::from_iter(ids.iter().map(|&id| (lab.get(id).area() / PI).sqrt()));
    let (mut slips, mut contacts) = (vec![vec![0.0; ids.len()]; ids.len()], 0);
    for step in 0..150 {
        // Drift, kick, drift, over all pairs, from the engine's state and with slips of its own.
        let mut states = Vec::from_iter(ids.iter().map(|&id| lab.state(id)));
        for substep in 0..16 {
            states.iter_mut().for_each(|state| state.at += state.velocity * h / 2.0);
            let (old, offset) = (states.clone(), slide * (lab.time() + (f64::from(substep) + 0.5) * h));
            for (a, b) in (0..ids.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let rows = ((old[b].at.y - old[a].at.y) / SIDE).round();
                let mut apart = old[b].at - old[a].at - dvec2(offset, SIDE) * rows;
                apart.x -= (apart.x / SIDE).round() * SIDE;
                let (normal, push) = (apart.normalize(), STIFFNESS * (radii[a] + radii[b] - apart.length()).max(0.0));
                let velocity = old[b].velocity - old[a].velocity - dvec2(slide * rows, 0.0);
                let slip = velocity.dot(normal.perp()) - old[a].spin * radii[a] - old[b].spin * radii[b];
                slips[a][b] = (slips[a][b] - STIFFNESS / 3.0 * slip * h).clamp(-0.6 * push, 0.6 * push);
                for (body, sign) in [(a, -1.0), (b, 1.0)] {
                    states[body].velocity += (normal * push + normal.perp() * slips[a][b]) * (sign * h);
                    states[body].spin -= 2.0 * slips[a][b] * h / radii[body];
                }
            }
            states.iter_mut().for_each(|state| state.at += state.velocity * h / 2.0);
        }
        contacts += lab.tick().contacts;
        for (&id, state) in ids.iter().zip(states) {
            let velocity = state.velocity - dvec2(slide * (state.at.y / SIDE).floor(), 0.0);
            near!(lab.velocity(id), velocity, 0.02, "step {step}");
        }
    }
    at_least!(contacts, 10_000);
}
