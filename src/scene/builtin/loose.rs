//! Built-in scenes of loose bodies in a closed bin.

use std::f64::consts::TAU;

use super::kit::{Draft, Lattice, Random, add_bin, polar};
use crate::{Body, Joint, Material, Model, Motor, Part, Shape};

pub(super) fn pile(scene: &mut Draft, count: usize) {
    pour(scene, count, Material::default());
}

pub(super) fn bouncy(scene: &mut Draft, count: usize) {
    pour(scene, count, Material::default().restitution(0.3));
}

fn pour(scene: &mut Draft, count: usize, material: Material) {
    let mut random = Random::default();
    let lattice = Lattice::new(count, 6.0, 1.1).no_deeper_than(150);
    add_bin(scene, lattice.size(), Material::default());
    for centre in lattice.centres() {
        let radius = random.uniform(0.36, 0.52);
        let body = Body::dynamic(random.shape(radius)).at(random.near(centre, 0.54 - radius));
        scene.add(body.angle(random.angle()).material(material));
    }
}

/// The load starts as a square above the paddle, whose tips move at the same speed at every size.
pub(super) fn mixer(scene: &mut Draft, count: usize) {
    const TIP_SPEED: f64 = 35.0;
    let (mut random, load) = (Random::default(), Lattice::new(count, 1.0, 0.8));
    let [width, height] = load.size();
    let radius = width + 2.0;
    let links = (3.0 * radius) as usize + 12;
    let rim = (0..links).map(|link| polar(radius, TAU * link as f64 / links as f64));
    let (axle, arm) = ([0.0, -0.66 * radius], 0.3 * radius);
    scene.add(Body::fixed(Shape::chain(rim, true)));
    scene.add(Body::dynamic(Shape::rect(2.0 * arm, 0.8)).at(axle).density(8.0));
    scene.join(0, 1, Joint::revolute(axle).motor(Motor::new(TIP_SPEED / arm, 1e12)));
    let material = Material::default().friction(0.3).restitution(0.2);
    for [x, y] in load.centres() {
        let body = Body::dynamic(random.shape(0.38)).at([x - width / 2.0, y - height / 2.0]);
        scene.add(body.angle(random.angle()).material(material));
    }
}

pub(super) fn clusters(scene: &mut Draft, count: usize) {
    let (mut random, lattice) = (Random::default(), Lattice::new(count, 4.0, 1.4).no_deeper_than(100));
    let bar = |width, height, at| Part::new(Shape::rect(width, height)).at(at);
    let kinds = [
        Shape::compound([bar(1.0, 0.25, [0.0, 0.3]), bar(0.25, 0.75, [0.0, -0.2])]),
        Shape::compound([bar(0.9, 0.2, [0.0, -0.3]), bar(0.2, 0.7, [-0.35, 0.15]), bar(0.2, 0.4, [0.35, 0.0])]),
        Shape::compound([-0.28, 0.28].map(|x| Part::new(Shape::circle(0.34)).at([x, 0.0]))),
    ];
    add_bin(scene, lattice.size(), Material::default());
    for centre in lattice.centres() {
        scene.add(Body::dynamic(kinds[random.below(kinds.len())].clone()).at(centre).angle(random.angle()));
    }
}

pub(super) fn balls(scene: &mut Draft, count: usize) {
    let mut random = Random::default();
    let lattice = Lattice { cell: [1.02, 0.88], ..Lattice::new(count, 8.0, 1.0).no_deeper_than(150) };
    let [width, height] = lattice.size();
    // For whoever runs the scene in the soft model: stiff enough to carry the bed.
    scene.settings.stiffness = 500.0;
    add_bin(scene, [width + 0.51, height + 1.0], Material::default());
    for [x, y] in lattice.staggered() {
        scene.add(Body::dynamic(Shape::circle(random.uniform(0.44, 0.5))).at([x, y + 0.07]));
    }
}

pub(super) fn gas(scene: &mut Draft, count: usize) {
    let mut random = Random::default();
    let lattice = Lattice::new(count, 1.5, 3.4);
    let elastic = Material::default().friction(0.0).restitution(1.0);
    scene.settings.gravity = [0.0; 2];
    add_bin(scene, lattice.size(), elastic);
    for centre in lattice.centres() {
        let shape = if random.below(2) == 0 { Shape::circle(0.5) } else { Shape::rect(0.9, 0.7) };
        let body = Body::dynamic(shape).at(random.near(centre, 1.1)).angle(random.angle());
        scene.add(body.velocity(random.velocity(4.0, 16.0)).material(elastic));
    }
}

/// A row of square plots. Each holds one body or is quartered, so that every size covers a like share of the area.
pub(super) fn mixed_sizes(scene: &mut Draft, count: usize) {
    const FINEST: f64 = 0.25;
    let mut random = Random::default();
    // Seven halvings give the full range of sizes; a small scene has too few bodies for that many.
    let levels = (count.ilog2() / 2).min(7);
    let side = FINEST * f64::from(1 << levels);
    let mut columns = 0.0;
    let mut plots = Vec::new();
    while scene.added < count {
        let (level, [x, y]) = plots.pop().unwrap_or_else(|| {
            columns += 1.0;
            (levels, [(columns - 0.5) * side, side / 2.0])
        });
        let width = FINEST * f64::from(1 << level);
        let whole = if level == levels { columns % 8.0 == 2.0 } else { random.below(level as usize + 1) == 0 };
        if whole || level == 0 {
            let radius = width * random.uniform(0.4, 0.49);
            let body = Body::dynamic(random.shape(radius)).at(random.near([x, y], width / 2.0 - radius));
            // Large bodies are less dense, so that masses span no more than sizes do.
            scene.add(body.angle(random.angle()).density(1.0 / width));
        } else {
            let quarters = [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];
            plots.extend(quarters.map(|[dx, dy]| (level - 1, [x + dx * width / 4.0, y + dy * width / 4.0])));
        }
    }
    add_bin(scene, [columns * side, side], Material::default());
}

pub(super) fn arcade(scene: &mut Draft, count: usize) {
    let mut random = Random::default();
    let lattice = Lattice::new(count, 1.5, 1.6);
    let bouncy = Material::default().friction(0.02).restitution(0.95);
    scene.settings = scene.settings.clone().model(Model::Arcade).substeps(1).gravity([0.0; 2]);
    add_bin(scene, lattice.size(), bouncy);
    for centre in lattice.centres() {
        let radius = random.uniform(0.35, 0.55);
        let body = Body::dynamic(random.polygon(radius)).at(random.near(centre, 0.24)).angle(random.angle());
        scene.add(body.velocity(random.velocity(2.0, 10.0)).material(bouncy));
    }
}

pub(super) fn soft(scene: &mut Draft, count: usize) {
    let mut random = Random::default();
    let lattice = Lattice::new(count, 1.5, 1.06);
    scene.settings = scene.settings.clone().model(Model::Soft).stiffness(20.0).gravity([0.0; 2]);
    add_bin(scene, lattice.size(), Material::default());
    for centre in lattice.centres() {
        let ball = Body::dynamic(Shape::circle(0.5)).mass(1.0).at(random.near(centre, 0.03));
        scene.add(ball.velocity(random.velocity(0.5, 3.0)));
    }
}
