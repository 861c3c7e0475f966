//! What thousands of grains do together.

use crate::kit::*;

/// Grains of a metre and a kilogram on average.
fn sand(width: f64, height: f64) -> Lab {
    let mut lab = Lab::new(awake().model(Model::Grains).normal_stiffness(1e5).dt(0.02).substeps(36));
    let grain = ball(0.5, [0.0; 2]).density(1.3).friction(0.5).restitution(0.3);
    lab.fill(&Fill::new(grain, [[-width / 2.0, 0.0], [width / 2.0, height]]).scale([0.8, 1.2])).unwrap();
    lab
}

#[test]
fn a_silo_flows_by_beverloos_law() {
    let flow = |opening: f64| {
        let mut lab = sand(48.0, 90.0);
        for side in [-1.0, 1.0] {
            let points = [[side * 24.0, 99.0], [side * 24.0, 0.0], [side * opening / 2.0, 0.0]];
            lab.put(Body::fixed(Shape::chain(points, false)).friction(0.5));
        }
        lab.add_sink([[-99.0; 2], [99.0, -3.0]]).unwrap();
        lab.run(6.0);
        let (start, mass) = (lab.time(), lab.sinks()[0].mass);
        while lab.body_count() > 1100 {
            lab.tick();
        }
        (lab.sinks()[0].mass - mass) / (lab.time() - start)
    };
    // No centre passes within about a grain of either lip.
    near!((flow(19.0) / flow(10.0)).ln() / (17.0_f64 / 8.0).ln(), 1.5, 0.1);
}

#[test]
fn the_floor_of_a_tall_bin_bears_no_more_than_that_of_a_shorter_one() {
    let [short, tall] = [120.0, 240.0].map(|height| {
        let mut lab = sand(8.0, height);
        lab.put(Body::fixed(Shape::compound([-4.0, 4.0].map(|x| Part::new(Shape::segment([x, -9.0], [x, 250.0]))))));
        // It sinks, so that the walls' friction all points up (Janssen, 1895).
        let floor = lab.put(Body::kinematic(Shape::segment([-4.0, 0.0], [4.0, 0.0])).velocity([0.0, -0.2]));
        lab.run(14.0);
        let load = -lab.watch(16.0, |lab| lab.load_on(floor).y).iter().sum::<f64>() / 800.0;
        (load, G * lab.bodies().map(|id| lab.get(id).mass()).sum::<f64>())
    });
    at_most!(tall.0, 0.3 * tall.1);
    near!(tall.0 / short.0, 1.0, 0.25);
}
