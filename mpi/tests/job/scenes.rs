//! Scenes for the tests, and what one process makes of them.

use std::ops::Range;

use jostle::{Body, Fill, Model, Part, Scene, Settings, Shape, Threads, World};

/// Scattered over -1 to 1.
pub fn scatter(index: usize) -> f64 {
    ((index * index) as f64).sin()
}

fn add_box(scene: &mut Scene, [width, height]: [f64; 2]) {
    scene.add(Body::fixed(Shape::chain([[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]], true)));
}

/// Soft balls in a box, with pegs among them, a small piston, and a paddle that turns through all four quarters.
pub fn cloud() -> Scene {
    let mut scene =
        Scene::new(Settings::default().model(Model::Soft).stiffness(50.0).gravity([0.0, -1.0]).sleep(false));
    add_box(&mut scene, [42.0, 44.0]);
    scene.add(Body::kinematic(Shape::capsule(30.0, 0.2)).at([21.0, 22.0]).spin(0.2));
    for index in 0..1600 {
        let (row, column) = (index / 40, index % 40);
        let place = [0.525 + 1.05 * column as f64, 0.525 + 1.05 * row as f64 + if row < 20 { 0.0 } else { 2.0 }];
        let ball =
            Body::dynamic(Shape::circle(0.5)).mass(1.0).velocity([2.0 * scatter(index), 2.0 * scatter(index + 9)]);
        let body = match index {
            419 => Body::kinematic(Shape::circle(0.5)).velocity([2.0, 0.0]),
            _ if index % 37 == 0 => Body::fixed(Shape::rect(0.6, 0.6)),
            _ => ball,
        };
        scene.add(body.at(place));
    }
    scene
}

/// A wall of 30 by 24 bricks of 1 kg, some of them in two parts, which stands still once it has sagged.
pub fn wall() -> Scene {
    let mut scene = Scene::new(Settings::default().sleep(false));
    scene.add(Body::fixed(Shape::rect(100.0, 2.0)).at([0.0, -1.0]));
    let halves = Shape::compound([-0.35, 0.35].map(|x| Part::new(Shape::rect(0.7, 1.0)).at([x, 0.0])));
    for (row, column) in (0..24).flat_map(|row| (0..30 - row % 2).map(move |column| (row, column))) {
        let shape = if (row + column) % 5 == 0 { halves.clone() } else { Shape::rect(1.4, 1.0) };
        let place = [1.45 * (f64::from(column) + 0.5 * f64::from(row % 2)), 0.5 + f64::from(row)];
        scene.add(Body::dynamic(shape).mass(1.0).at(place));
    }
    scene
}

/// Balls all over a box, which fall into its lower left corner.
pub fn avalanche() -> Scene {
    let mut scene = Scene::new(Settings::default().gravity([-10.0, -10.0]));
    add_box(&mut scene, [60.0, 60.0]);
    for index in 0..900 {
        let place = [index % 30, index / 30].map(|cell| 1.0 + 2.0 * cell as f64 + 0.4 * scatter(index + cell));
        scene.add(Body::dynamic(Shape::circle(0.5)).at(place).linear_damping(0.5));
    }
    scene
}

/// 900 rough grains, pressed into a periodic cell, which all drift across it at 40 m/s.
pub fn pressed_grains() -> Scene {
    let ([pitch, rise], settings) = ([0.945, 0.945 * 0.75_f64.sqrt()], Settings::default().model(Model::Grains));
    let mut scene =
        Scene::new(settings.gravity([0.0; 2]).dt(1.0 / 240.0).substeps(16).normal_stiffness(1e5).sleep(false));
    (scene.settings_mut().wrap_x, scene.settings_mut().wrap_y) = (Some([0.0, 30.0 * pitch]), Some([0.0, 30.0 * rise]));
    for index in 0..900 {
        let (row, column) = ((index / 30) as f64, (index % 30) as f64);
        let grain =
            Body::dynamic(Shape::circle(0.475 + 0.025 * scatter(index + 3))).mass(1.0).friction(0.5).restitution(0.8);
        let grain = grain.at([(column + 0.25 + row % 2.0 / 2.0) * pitch, (row + 0.5) * rise]);
        scene.add(grain.velocity([32.0 + scatter(index), 24.0 + scatter(index + 9)]).spin(2.0 * scatter(index + 5)));
    }
    scene
}

/// Grains of 8 to 12 mm.
pub fn grains(region: [[f64; 2]; 2]) -> Fill {
    Fill::new(Body::dynamic(Shape::circle(0.005)).density(15.0).friction(0.5).restitution(0.5), region)
        .scale([0.8, 1.2])
}

pub fn for_grains() -> Scene {
    Scene::new(Settings::default().model(Model::Grains).dt(0.002).substeps(20).normal_stiffness(3e3).sleep(false))
}

/// The world after so many steps in one process, and its bodies' states.
pub fn alone(scene: &Scene, steps: usize) -> (World, Vec<Vec<f64>>) {
    let (mut world, _) = scene.clone().build_on(Threads::One).unwrap();
    (0..steps).for_each(|_| _ = world.step().unwrap());
    let states = states(&world);
    (world, states)
}

/// `x, y, angle, vx, vy, spin` of each body.
pub fn states(world: &World) -> Vec<Vec<f64>> {
    let bodies = world.bodies().flat_map(|id| world.body(id));
    bodies.map(|body| [&body.position()[..], &[body.angle()], &body.velocity(), &[body.spin()]].concat()).collect()
}

/// The largest distance between two bodies' states, in some of their columns.
pub fn difference(states: &[Vec<f64>], others: &[Vec<f64>], columns: Range<usize>) -> f64 {
    assert_eq!(states.len(), others.len());
    let distance =
        |(a, b): (&Vec<f64>, &Vec<f64>)| columns.clone().map(|at| (a[at] - b[at]).powi(2)).sum::<f64>().sqrt();
    states.iter().zip(others).map(distance).max_by(f64::total_cmp).unwrap_or_default()
}
