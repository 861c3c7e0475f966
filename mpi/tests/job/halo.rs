//! No contact is lost at a cut, and none is solved twice.

use std::collections::BTreeSet;

use jostle::{Body, Model, Scene, Settings, Shape};

use crate::launch::{Folder, PROGRAM};
use crate::scenes::scatter;

const PERIOD: f64 = 60.0;
const STEPS: usize = 40;

/// A dense periodic gas with pegs, drifters, boulders, a giant and a few fast balls. Returns the radii too.
fn medley(settings: Settings) -> (Scene, Vec<f64>) {
    let (mut scene, mut discs) = (Scene::new(settings.gravity([0.0; 2])), Vec::<[f64; 3]>::new());
    (scene.settings_mut().wrap_x, scene.settings_mut().wrap_y) = (Some([0.0, PERIOD]), Some([0.0, PERIOD]));
    for index in 0..20_000 {
        let radius = match index {
            0 => 9.0,
            1..12 => 2.5,
            _ => 0.5 + 0.15 * scatter(index),
        };
        let [x, y] =
            [0.618_034, 0.754_878].map(|stride| (index as f64 * stride * (1.0 + index as f64 / 1e4)).fract() * PERIOD);
        if discs.iter().all(|disc| distance(disc, &[x, y]) > disc[2] + radius - 0.12) {
            let (shape, speed) = (Shape::circle(radius), if index % 50 == 13 { 40.0 } else { 6.0 });
            let velocity = [speed * scatter(index + 1), speed * scatter(index + 2)];
            let body = match index % 40 {
                20 => Body::fixed(shape),
                21 => Body::kinematic(shape).velocity(velocity),
                _ => Body::dynamic(shape).velocity(velocity),
            };
            scene.add(body.at([x, y]).restitution(0.6));
            discs.push([x, y, radius]);
        }
    }
    (scene, discs.iter().map(|disc| disc[2]).collect())
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    let [x, y] = [0, 1].map(|axis| PERIOD / 2.0 - ((a[axis] - b[axis]).abs() - PERIOD / 2.0).abs());
    x.hypot(y)
}

#[test]
fn every_overlap_is_one_contact() {
    let grains = Settings::default().model(Model::Grains).normal_stiffness(3e4).substeps(32).dt(0.01);
    for (settings, ranks) in [(Settings::default(), 5), (grains, 4)] {
        // A rigid contact is found as a step begins. One of grains has touched by the end of its last pass.
        let (lag, (scene, radii)) = (usize::from(settings.model == Model::Rigid), medley(settings));
        let is_dynamic = Vec::from_iter(scene.bodies().map(|body| body.kind == jostle::BodyKind::Dynamic));
        let (folder, line) =
            (Folder::with(&scene), format!("run scene.json --steps {STEPS} --every 1 --state s.csv --contacts c.csv"));
        assert!(folder.mpirun(ranks).arg(PROGRAM).args(line.split(' ')).output().unwrap().status.success());
        let mut contacts = BTreeSet::new();
        for row in folder.table("c.csv") {
            assert!(contacts.insert([row[0], row[1], row[2]].map(|it| it as usize)), "{row:?} is there twice");
        }
        let mut overlaps = 0;
        for (step, bodies) in folder.table("s.csv").chunks(radii.len()).enumerate().take(STEPS).skip(1 - lag) {
            let pairs = (0..radii.len())
                .flat_map(|b| (0..b).map(move |a| (a, b)))
                .filter(|&(a, b)| is_dynamic[a] || is_dynamic[b]);
            for (a, b) in pairs
                .filter(|&(a, b)| distance(&bodies[a][2..], &bodies[b][2..]) < radii[a] + radii[b] - [0.02, 0.0][lag])
            {
                assert!(contacts.contains(&[step + lag, a, b]), "step {step}: {:?} and {:?}", bodies[a], bodies[b]);
                overlaps += 1;
            }
        }
        assert!(overlaps > 1000, "{overlaps}");
    }
}
