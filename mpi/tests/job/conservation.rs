//! A cut keeps momentum, and makes no energy.

use jostle::{Body, Model, Scene, Settings, Shape};

use crate::launch::{Folder, Run};
use crate::scenes::{self, scatter};

fn ball(restitution: f64) -> Body {
    Body::dynamic(Shape::circle(0.5)).mass(1.0).friction(0.0).restitution(restitution)
}

/// The momentum and twice the energy of travel, with a mass of one for all but the first body.
fn totals(run: &Run, first_mass: f64) -> [f64; 3] {
    let masses = std::iter::once(first_mass).chain(std::iter::repeat(1.0));
    let terms = run
        .bodies
        .iter()
        .zip(masses)
        .map(|(body, mass)| [body[3], body[4], body[3].powi(2) + body[4].powi(2)].map(|it| mass * it));
    terms.fold([0.0; 3], |sums, terms| [0, 1, 2].map(|at| sums[at] + terms[at]))
}

#[test]
fn a_blow_runs_down_a_row_through_every_rank() {
    for (count, ranks, [x, y]) in [(16, 4, [1.0, 0.0]), (40, 4, [-1.0, 0.0]), (41, 3, [0.6, 0.8]), (9, 2, [0.0, -1.0])]
    {
        let mut scene = Scene::new(Settings::default().gravity([0.0; 2]));
        scene.add(ball(1.0).at([-3.0 * x, -3.0 * y]).velocity([5.0 * x, 5.0 * y]));
        (0..count).for_each(|index| _ = scene.add(ball(1.0).at([x, y].map(|along| along * f64::from(index)))));
        let run = Folder::with(&scene).run(ranks, "scene.json --steps 60");
        let ([px, py, energy], last) = (totals(&run, 1.0), &run.bodies[count as usize]);
        assert!(
            (px - 5.0 * x).hypot(py - 5.0 * y) < 1e-4 && (energy / 25.0 - 1.0).abs() < 0.01,
            "{px}, {py}, {energy}"
        );
        assert!((last[3] * x + last[4] * y - 5.0).abs() < 0.05, "{last:?}");
    }
}

#[test]
fn a_struck_bed_keeps_its_momentum_in_every_model() {
    let models = [(Model::Rigid, 0.0), (Model::Rigid, 1.0), (Model::Soft, 0.0), (Model::Grains, 0.5)];
    for ((model, restitution), ranks) in models.into_iter().flat_map(|model| [(model, 2), (model, 4)]) {
        let settings = Settings::default().model(model).gravity([0.0; 2]);
        let mut scene = Scene::new(match model {
            Model::Rigid => settings,
            Model::Soft => settings.stiffness(500.0).substeps(16),
            _ => settings.normal_stiffness(1e4).substeps(16),
        });
        (0..12)
            .for_each(|row| _ = scene.add(ball(restitution).at([-2.0, 1.732 * f64::from(row)]).velocity([10.0, 0.0])));
        for (x, y) in (0..24).flat_map(|x| (0..24).map(move |y| (f64::from(x), f64::from(y)))) {
            scene.add(ball(restitution).at([x + y % 2.0 / 2.0, 0.86603 * y]));
        }
        let run = Folder::with(&scene).run(ranks, "scene.json --steps 60");
        let ([px, py, energy], moving) =
            (totals(&run, 1.0), run.bodies.iter().filter(|body| body[3].abs() > 0.01).count());
        assert!(
            (px - 120.0).hypot(py) < 0.01 && energy < 1.02 * 1200.0 && moving > 300,
            "{model}: {px}, {py}, {energy}, {moving}"
        );
        assert!(restitution < 1.0 || energy > 0.95 * 1200.0, "{energy}");
    }
}

#[test]
fn a_long_plank_shares_its_momentum_with_the_balls_of_all_ranks() {
    let mut scene = Scene::new(Settings::default().gravity([0.0; 2]));
    scene.add(Body::dynamic(Shape::rect(200.0, 1.0)).mass(300.0).at([0.0, 1.2]).velocity([0.0, -4.0]));
    for index in 0..900 {
        scene.add(
            ball(0.3).at([(index % 180) as f64 * 1.1 - 98.0 + 0.04 * scatter(index), -1.02 * (index / 180) as f64]),
        );
    }
    let (folder, (_, expected)) = (Folder::with(&scene), scenes::alone(&scene, 40));
    for ranks in [2, 4] {
        let run = folder.run(ranks, "scene.json --steps 40");
        let [px, py, energy] = totals(&run, 300.0);
        assert!(px.hypot(py + 1200.0) < 0.05 && energy < 4800.0, "{px}, {py}, {energy}");
        assert!((run.bodies[0][4] / expected[0][4] - 1.0).abs() < 0.05, "{:?}, {:?}", run.bodies[0], expected[0]);
        assert!(run.figure("mpi/ghosts") < 30.0 * ranks as f64, "{}", run.report);
    }
}

#[test]
fn a_lid_presses_on_the_floor_through_all_ranks() {
    let mut scene = Scene::new(Settings::default());
    scene.add(Body::fixed(Shape::rect(300.0, 2.0)).at([0.0, -1.0]));
    scene.add(Body::dynamic(Shape::rect(120.0, 1.0)).mass(400.0).at([0.0, 3.5]));
    for index in 0..300 {
        scene.add(
            Body::dynamic(Shape::rect(1.0, 1.0))
                .mass(1.0)
                .at([f64::from(index / 3) * 1.2 - 59.4, 0.5 + f64::from(index % 3)]),
        );
    }
    let folder = Folder::with(&scene);
    let run = folder.run(4, "scene.json --steps 150 --contacts contacts.csv");
    let on_floor: f64 = folder.table("contacts.csv").iter().filter(|row| row[1] == 0.0).map(|row| row[9]).sum();
    assert!((on_floor / 7000.0 - 1.0).abs() < 0.01 && run.fastest() < 0.01, "{on_floor} N, {} m/s", run.fastest());
    assert!(run.distance(&scenes::alone(&scene, 150).1) < 0.01);
}
