//! Work follows the contacts. These count pairs, since a test cannot trust a clock, and check that none is lost.

use std::collections::BTreeSet;

use crate::brute::Blob;
use crate::kit::*;

fn lattice(columns: usize, rows: usize) -> impl Iterator<Item = DVec2> {
    (0..columns * rows).map(move |index| dvec2((index % columns) as f64, (index / columns) as f64))
}

fn mean_pairs(lab: &mut Lab, steps: usize) -> f64 {
    (0..steps).map(|_| lab.tick().pairs as f64).sum::<f64>() / steps as f64
}

#[test]
fn grains_on_a_rough_floor_make_as_many_pairs_at_any_size() {
    let bed = |size: f64| {
        let mut lab = Lab::new(awake().dt(size.sqrt() / 60.0));
        for at in lattice(30, 6) {
            let kind = if at.y == 0.0 { BodyKind::Static } else { BodyKind::Dynamic };
            lab.put(Body::new(kind, Shape::circle(size / 2.0)).at((at * size).into()).mass(1.0));
        }
        mean_pairs(&mut lab, 10)
    };
    for size in [1e-2, 1e-3, 1e-4] {
        near!(bed(size) / bed(0.1), 1.0, 0.15, "{size} m");
    }
}

#[test]
fn a_cloud_makes_as_many_pairs_at_any_place_and_speed() {
    let cloud = |origin: DVec2, velocity: DVec2| {
        let mut lab = Lab::new(weightless());
        for at in lattice(20, 20) {
            lab.put(ball(0.05, origin + at * 0.105).velocity(velocity.into()));
        }
        mean_pairs(&mut lab, 10)
    };
    let usual = cloud(DVec2::ZERO, DVec2::ZERO);
    let places = [DVec2::ZERO, dvec2(6.4e6, 5e5), dvec2(-3e4, 9e8)];
    for (origin, velocity) in pairs(places, [DVec2::ZERO, dvec2(40.0, 0.0), dvec2(-70.0, 300.0)]) {
        at_most!(cloud(origin, velocity), 1.2 * usual, "at {origin}, moving at {velocity}");
    }
}

#[test]
fn balls_that_fly_together_bounce_as_they_do_at_rest() {
    for common in [DVec2::ZERO, dvec2(40.0, 0.0), dvec2(-25.0, 90.0)] {
        let mut lab = Lab::new(weightless());
        let elastic = Material::default().restitution(1.0).friction(0.0);
        let mut put = |x: f64, speed: f64| {
            lab.put(ball(0.05, [x, 0.0]).velocity((common + dvec2(speed, 0.0)).into()).material(elastic))
        };
        let [left, right] = [put(0.0, 1.0), put(0.5, -2.0)];
        lab.run(0.5);
        near!(lab.velocity(left) - common, dvec2(-2.0, 0.0), 0.02, "{common}");
        near!(lab.velocity(right) - common, dvec2(1.0, 0.0), 0.02, "{common}");
    }
}

#[test]
fn a_world_that_moves_far_away_keeps_its_contacts_and_its_queries() {
    let (mut lab, floor) = Lab::with_floor(Settings::default());
    let home = lab.put(block(1.0, 1.0, [0.0, 0.5]));
    lab.run(1.5);
    assert!(lab.get(home).is_asleep());

    let far = dvec2(6.4e6, -2e6);
    lab.put(wall(40.0, 1.0, far - dvec2(0.0, 0.5)));
    let balls: Vec<_> = lattice(100, 1).map(|at| lab.put(ball(0.05, far + at * 0.2 + dvec2(-10.0, 0.2)))).collect();
    at_most!(mean_pairs(&mut lab, 20), 110.0);
    lab.run(1.5);
    near!(lab.at(home), dvec2(0.0, 0.5), 0.005);
    assert!(lab.contacts().any(|contact| [contact.a, contact.b] == [floor, home]));
    for id in balls.into_iter().chain([home]) {
        assert_eq!(lab.bodies_at(lab.at(id).into(), QueryFilter::default()).unwrap(), [id]);
    }
}

#[test]
fn balls_on_long_shelves_make_as_many_pairs_at_any_tilt() {
    let shelves = |tilt: f64, board: Shape| {
        let turn = DVec2::from_angle(tilt);
        let mut lab = Lab::new(awake().gravity(turn.rotate(dvec2(0.0, -G)).into()));
        for at in lattice(1, 10) {
            lab.put(Body::fixed(board.clone()).at(turn.rotate(dvec2(20.0, 2.0 * at.y - 0.1)).into()).angle(tilt));
        }
        let places: Vec<_> = lattice(20, 10).map(|at| turn.rotate(at * 2.0 + dvec2(0.0, 0.4))).collect();
        let balls: Vec<_> = places.iter().map(|&at| lab.put(ball(0.4, at))).collect();
        let pairs = mean_pairs(&mut lab, 20);
        at_most!(highest(balls.iter().zip(places).map(|(&id, at)| lab.at(id).distance(at))), 0.01, "{tilt}");
        pairs
    };
    let boards = [Shape::rect(44.0, 0.2), outline(44.0, 0.2), Shape::capsule(44.0, 0.1)];
    for (tilt, board) in pairs([0.0, 0.05, 0.6, -0.8, 2.5], boards) {
        near!(shelves(tilt, board), 200.0, 1.0, "{tilt}");
    }
}

#[test]
fn a_crowd_of_phantoms_on_one_spot_meets_what_its_filters_allow() {
    let mut lab = Lab::new(weightless());
    let phantoms: Vec<_> = (0..2000).map(|_| lab.put(ball(0.5, [0.0, 0.0]).filter(Filter::new(2, 1)))).collect();
    assert_eq!(lab.tick().pairs, 0);
    lab.edit(phantoms[1234]).set_filter(Filter::new(1, 2)).unwrap();
    assert_eq!(lab.tick().pairs, 1999);
}

/// Fast and slow bodies among tilted boards, far out, with boards coming and going.
#[test]
fn no_overlap_is_missed() {
    for (seed, origin) in pairs(0..3, [DVec2::ZERO, dvec2(5e6, -7e7)]) {
        let (mut lab, mut dice) = (Lab::new(weightless().events(true)), Dice(seed));
        let common = DVec2::from(dice.point(30.0));
        let sensors: Vec<_> = (0..60)
            .map(|index| {
                let velocity = common * f64::from(index % 2) + DVec2::from(dice.point(2.0));
                let body = ball(dice.between(0.05, 0.3), origin + DVec2::from(dice.point(3.0)));
                lab.put(body.velocity(velocity.into()).sensor(true))
            })
            .collect();
        let (mut solids, mut inside, mut overlaps) = (Vec::new(), BTreeSet::new(), 0);
        for step in 0..20 {
            let at = origin + DVec2::from(dice.point(3.0));
            solids.push(lab.put(wall(12.0, 0.1, at).angle(dice.between(-3.0, 3.0))));
            let flier = Body::new(BodyKind::Kinematic, Shape::circle(0.3)).velocity(common.into());
            solids.push(lab.put(flier.at((at + common * f64::from(step) / 60.0).into())));
            let solid = |id: BodyId| Blob::of(lab.get(id).pieces().next().unwrap()).moved(-origin);
            let mut touching = pairs(sensors.clone(), solids.clone());
            touching.retain(|&(sensor, other)| solid(sensor).distance(&solid(other)) <= 0.0);
            lab.tick();
            lab.events().left.iter().for_each(|pair| assert!(inside.remove(pair)));
            lab.events().entered.iter().for_each(|&pair| assert!(inside.insert(pair)));
            assert!(touching.iter().all(|&pair| inside.contains(&<[_; 2]>::from(pair))), "seed {seed}, step {step}");
            overlaps += touching.len();
        }
        at_least!(overlaps, 100);
    }
}

#[test]
fn a_wall_that_is_moved_away_leaves_no_pair_behind() {
    let mut lab = Lab::new(weightless());
    for at in lattice(40, 40) {
        lab.put(wall(0.5, 0.5, at + DVec2::new(0.0, 100.0)));
    }
    let door = lab.put(wall(0.2, 2.0, [2.0, 0.0]));
    lab.put(ball(0.5, [0.0, 0.0]).velocity([3.0, 0.0]));
    lab.run(0.2);
    lab.edit(door).set_pose([0.0, -50.0], 0.0).unwrap();
    assert_eq!(mean_pairs(&mut lab, 60), 0.0);
}
