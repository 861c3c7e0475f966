//! Contact, hit and sensor events.

use crate::kit::*;

/// All events of some seconds, in order.
fn gather(lab: &mut Lab, seconds: f64) -> Events {
    let mut all = Events::default();
    for events in lab.watch(seconds, |lab| lab.events().clone()) {
        all.began.extend(events.began);
        all.ended.extend(events.ended);
        all.hits.extend(events.hits);
        all.entered.extend(events.entered);
        all.left.extend(events.left);
    }
    all
}

#[test]
fn a_bounce_begins_hits_and_ends_once() {
    for (model, speed) in pairs(MODELS, [0.5, 3.0, 80.0]) {
        let (mut lab, floor) = Lab::with_floor(weightless().model(model).events(true).stiffness(100.0));
        let id = lab.put(ball(0.5, [2.0, 0.5 + 0.21 * speed]).velocity([0.0, -speed]).restitution(1.0));
        let Events { began, ended, hits, .. } = gather(&mut lab, 1.0);
        assert_eq!((began, ended), (vec![[floor, id]], vec![[floor, id]]), "{model} at {speed}");
        near!(hits.len() as f64, f64::from(speed > 1.0), 0.0, "{model} at {speed}");
        for hit in hits {
            assert_eq!([hit.a, hit.b], [floor, id]);
            near!(hit.speed, speed, 0.02 * speed, "{model}");
            near!(DVec2::from(hit.normal), DVec2::Y, 1e-5, "{model}");
            near!(DVec2::from(hit.point), dvec2(2.0, 0.0), 0.05, "{model} at {speed}");
        }
    }
}

#[test]
fn a_landing_is_one_hit_at_the_speed_of_the_fall() {
    for ((name, shape), drop) in pairs(shapes(0.3), [1.0, 1.03, 1.06, 5.0]) {
        let (mut lab, floor) = Lab::with_floor(Settings::default().events(true));
        let id = lab.put(Body::dynamic(shape).at([0.0, 0.3 + drop]));
        let Events { began, ended, hits, .. } = gather(&mut lab, 3.0);
        assert_eq!((began, ended), (vec![[floor, id]], vec![]), "{name}");
        near!(hits.len() as f64, 1.0, 0.0, "{name} from {drop}");
        // The speed is that at the start of the step, which looks one substep past its end.
        near!(hits[0].speed, (2.0 * G * drop).sqrt(), 1.25 * G / 60.0, "{name}");
    }
}

#[test]
fn sleeping_and_waking_end_nothing_but_removal_does() {
    let (mut lab, floor) = Lab::with_floor(Settings::default().events(true));
    let zone = lab.put(wall(3.0, 3.0, [0.0, 0.0]).sensor(true));
    let id = lab.put(block(1.0, 1.0, [0.0, 0.5]));
    assert_eq!(gather(&mut lab, 2.0).entered, [[zone, id]]);
    assert!(lab.get(id).is_asleep());
    lab.edit(id).wake();
    assert_eq!(gather(&mut lab, 2.0), Events::default());
    lab.remove(id).unwrap();
    let Events { ended, left, .. } = gather(&mut lab, 0.1);
    assert_eq!((ended, left), (vec![[floor, id]], vec![[zone, id]]));
}

#[test]
fn a_sensor_reports_a_passage_and_does_not_slow_it() {
    for (model, (name, shape)) in pairs(MODELS, shapes(0.5)) {
        let mut lab = Lab::new(weightless().model(model).events(true));
        let zone = lab.put(Body::fixed(shape).sensor(true));
        let id = lab.put(ball(0.25, [-2.75, 0.0]).velocity([2.0, 0.0]));
        assert_eq!(gather(&mut lab, 0.95), Events::default(), "{model}, {name}");
        assert_eq!(gather(&mut lab, 0.1).entered, [[zone, id]], "{model}, {name}");
        assert_eq!(gather(&mut lab, 0.65), Events::default(), "{model}, {name}");
        assert_eq!(gather(&mut lab, 0.1).left, [[zone, id]], "{model}, {name}");
        assert_eq!(lab.velocity(id), dvec2(2.0, 0.0));
    }
}

#[test]
fn a_thin_sensor_sees_a_bullet() {
    for (model, start) in pairs(MODELS, [-7.0, -8.3]) {
        let mut lab = Lab::new(weightless().model(model).events(true));
        lab.put(wall(0.05, 2.0, [0.0, 0.0]).sensor(true));
        lab.put(ball(0.05, [start, 0.0]).velocity([190.0, 0.0]).bullet(true));
        let Events { entered, left, .. } = gather(&mut lab, 0.3);
        near!(dvec2(entered.len() as f64, left.len() as f64), DVec2::ONE, 0.0, "{model} from {start}");
    }
}

#[test]
fn a_moving_sensor_sees_static_and_sleeping_bodies() {
    let (mut lab, _) = Lab::with_floor(Settings::default().events(true));
    let [sleeper, post] = [block(1.0, 1.0, [4.0, 0.5]), wall(1.0, 1.0, [7.0, 0.5])].map(|body| lab.put(body));
    let eye = lab.put(Body::kinematic(Shape::circle(0.2)).at([0.0, 0.5]).velocity([2.0, 0.0]).sensor(true));
    let Events { entered, left, .. } = gather(&mut lab, 5.0);
    assert_eq!(entered, [[eye, sleeper], [eye, post]]);
    assert_eq!(left, entered);
}

#[test]
fn events_are_sorted_and_absent_unless_asked_for() {
    for events in [true, false] {
        let ((mut lab, floor), mut dice) = (Lab::with_floor(Settings::default().events(events)), Dice(1));
        let mut places: Vec<_> = (0..100).map(|i| f64::from(i) - 50.0).collect();
        let row: Vec<_> = (0..100)
            .map(|_| [floor, lab.put(ball(0.3, [places.swap_remove(dice.below(places.len())), 1.0]))])
            .collect();
        assert_eq!(gather(&mut lab, 1.0).began, if events { row } else { vec![] });
    }
}

#[test]
fn a_sensor_behind_a_wall_does_not_see_a_bullet() {
    for model in MODELS {
        let mut lab = Lab::new(weightless().model(model).events(true));
        lab.put(wall(0.05, 2.0, [0.0, 0.0]).sensor(true));
        lab.put(wall(0.05, 2.0, [-0.3, 0.0]));
        lab.put(ball(0.05, [-7.0, 0.0]).velocity([190.0, 0.0]).bullet(true));
        let Events { entered, hits, .. } = gather(&mut lab, 0.3);
        assert_eq!((entered.len(), hits.len()), (0, 1), "{model}");
    }
}

#[test]
fn a_body_in_the_place_of_a_removed_one_begins_anew() {
    for seconds in [0.2, 2.0] {
        let (mut lab, floor) = Lab::with_floor(Settings::default().events(true));
        let [old, other] = [0.0, 5.0].map(|x| lab.put(block(1.0, 1.0, [x, 0.5])));
        lab.run(seconds);
        assert_eq!(lab.get(other).is_asleep(), seconds > 1.0);
        lab.remove(old).unwrap();
        let new = lab.put(block(1.0, 1.0, [0.0, 0.5]));
        assert_eq!(new.index(), old.index());
        let Events { began, ended, .. } = gather(&mut lab, 2.0);
        assert_eq!((began, ended), (vec![[floor, new]], vec![[floor, old]]));
    }
}

#[test]
fn the_events_of_a_heap_add_up_to_its_contacts() {
    let (mut lab, mut dice) = (Lab::new(Settings::default().events(true)), Dice(5));
    lab.put(pen(6.0));
    let mut ids: Vec<_> =
        (0..60).map(|i| lab.put(block(0.5, 0.5, [f64::from(i % 10) - 4.5, f64::from(i / 10) - 5.5]))).collect();
    let (mut touching, mut slept) = (std::collections::BTreeSet::new(), false);
    for step in 0..600 {
        if step % 150 == 149 {
            lab.remove(ids.swap_remove(dice.below(ids.len()))).unwrap();
            ids.push(lab.put(ball(0.3, [dice.between(-5.0, 5.0), 0.0])));
        }
        lab.tick();
        lab.events().ended.iter().for_each(|pair| assert!(touching.remove(pair), "step {step}"));
        lab.events().began.iter().for_each(|&pair| assert!(touching.insert(pair), "step {step}"));
        assert_eq!(touching, lab.contacts().map(|contact| [contact.a, contact.b]).collect(), "step {step}");
        slept |= ids.iter().any(|&id| lab.get(id).is_asleep());
    }
    assert!(slept);
}

/// The pairs are kept in shards by their bodies' indices, and dealt out anew when the world has grown enough.
#[test]
fn a_large_world_reports_in_order_and_growing_begins_and_ends_nothing() {
    let mut lab = Lab::new(awake().events(true));
    let mut expected = Vec::new();
    for x in (0..3000).map(|place| f64::from(place * 7 % 3000) * 3.0) {
        expected.push([lab.put(wall(2.0, 1.0, [x, -0.5])), lab.put(ball(0.5, [x, 0.52]).velocity([0.0, -3.0]))]);
    }
    let Events { began, ended, hits, .. } = gather(&mut lab, 0.2);
    assert!(began == expected && ended.is_empty() && hits.iter().map(|hit| [hit.a, hit.b]).eq(began));

    for place in 0..70_000 {
        lab.put(Body::fixed(Shape::circle(0.1)).at([f64::from(place), -10.0]));
    }
    let gone = [expected[5], expected[2999]];
    gone.iter().for_each(|&[_, ball]| lab.remove(ball).unwrap());
    let Events { began, ended, .. } = gather(&mut lab, 0.1);
    assert_eq!((began, ended), (vec![], gone.to_vec()));
}
