//! Bodies that are made inside each other step apart, and gain no speed by it.

use crate::kit::*;

#[test]
fn fifty_bodies_on_one_spot_part_calmly() {
    for (name, shape) in shapes_and_capsule(0.25) {
        let mut lab = Lab::new(weightless());
        let heap: Vec<_> = (0..50).map(|_| lab.put(Body::dynamic(shape.clone()).at([7.0, -3.0]))).collect();
        let fastest = lab.watch(6.0, |lab| highest(heap.iter().map(|&id| lab.velocity(id).length())));
        at_most!(highest(fastest), 1.5, "{name}");
        near!(heap.iter().map(|&id| lab.at(id)).sum::<DVec2>() / 50.0, dvec2(7.0, -3.0), 0.01, "{name}");
        let apart =
            pairs(&heap, &heap).into_iter().filter(|(a, b)| a < b).map(|(&a, &b)| lab.at(a).distance(lab.at(b)));
        at_least!(lowest(apart), 0.47, "{name}");
    }
}

#[test]
fn unlike_twins_part_without_bouncing() {
    for ((one, a), (two, b)) in pairs(shapes_and_capsule(0.5), shapes_and_capsule(0.3)) {
        let mut lab = Lab::new(weightless());
        let [a, b] = [a, b].map(|shape| lab.put(Body::dynamic(shape).restitution(1.0)));
        lab.run(2.0);
        at_least!(lab.at(a).distance(lab.at(b)), 0.78, "{two} in {one}");
        at_most!(lab.velocity(b).length(), 0.1, "{two} in {one}");
    }
}

#[test]
fn a_body_made_in_the_floor_rises_to_it_and_no_further() {
    for ((name, shape), depth) in pairs(shapes_and_capsule(0.4), [0.1, 0.4, 1.1]) {
        let (mut lab, _) = Lab::with_floor(Settings::default());
        let id = lab.put(Body::dynamic(shape).at([0.0, 0.4 - depth]).restitution(0.5));
        at_most!(highest(lab.track(id, 2.0).iter().map(|state| state.at.y)), 0.42, "{name}, {depth} deep");
        near!(lab.at(id).y, 0.4, 0.01, "{name}, {depth} deep");
    }
}

#[test]
fn a_body_made_in_a_tiled_floor_rises_to_it() {
    for ((name, shape), x) in pairs(shapes_and_capsule(0.4), [0.0, 0.2, 0.5]) {
        let mut lab = Lab::new(Settings::default());
        (-20..20).for_each(|i| _ = lab.put(wall(1.0, 1.0, [f64::from(i), -0.5])));
        let id = lab.put(Body::dynamic(shape).at([x, 0.15]));
        lab.run(2.0);
        near!(lab.at(id), dvec2(x, 0.4), 0.25, "{name}");
        near!(lab.at(id).y, 0.4, 0.01, "{name} at {x}");
    }
}

#[test]
fn a_box_too_wide_for_its_slot_stays_calm() {
    let mut lab = Lab::new(weightless());
    [-1.4, 1.4].into_iter().for_each(|x| _ = lab.put(wall(2.0, 10.0, [x, 0.0])));
    let id = lab.put(block(1.0, 1.0, [0.02, 0.0]));
    at_most!(highest(lab.track(id, 3.0).iter().map(|state| state.velocity.length())), 0.1);
    near!(lab.at(id), DVec2::ZERO, 0.11);
}
