//! Grains, wrapped edges, fills, sources, sinks and drives.

use jostle::{Body, Drive, Fill, Model, Scene, Settings, Shape, World};

use crate::launch::Folder;
use crate::scenes::{self, difference, for_grains, grains};

#[test]
fn grains_keep_their_slip_from_rank_to_rank_and_across_wrapped_edges() {
    for shear_rate in [0.0, 0.1] {
        let mut scene = scenes::pressed_grains();
        scene.settings_mut().shear_rate = shear_rate;
        let (folder, (world, expected)) = (Folder::with(&scene), scenes::alone(&scene, 10));
        for ranks in 1..=4 {
            let run = folder.run(ranks, "scene.json --steps 10");
            let off = [0..2, 3..5, 5..6].map(|columns| difference(&run.bodies, &expected, columns));
            assert!(off[0] < 1e-4 && off[1] < 0.01 && off[2] < 0.05, "{ranks}: {off:?}");
            assert!(if ranks == 1 { off == [0.0; 3] } else { run.figure("mpi/handovers") > 40.0 }, "{}", run.report);
            assert!((run.figure("energy/stored") / world.energy().stored - 1.0).abs() < 1e-3);
        }
    }
}

#[test]
fn a_ring_of_rigid_balls_hands_a_blow_across_the_wrapped_edge() {
    let mut scene = Scene::new(Settings::default().gravity([0.0; 2]));
    scene.settings_mut().wrap_x = Some([-7.0, 25.0]);
    let ball = Body::dynamic(Shape::circle(0.5)).friction(0.0).restitution(1.0);
    scene.add(ball.clone().at([8.0, 0.0]).velocity([5.0, 0.0]));
    (10..36).for_each(|x| _ = scene.add(ball.clone().at([x.into(), 0.0])));
    let (folder, (_, expected)) = (Folder::with(&scene), scenes::alone(&scene, 40));
    for ranks in [2, 4] {
        let run = folder.run(ranks, "scene.json --steps 40");
        assert!(run.distance(&expected) < 0.02 && (run.bodies[26][3] - 5.0).abs() < 0.05, "{:?}", run.bodies[26]);
    }
}

#[test]
fn fills_make_the_bodies_of_one_process() {
    let mut scene = Scene::new(Settings::default().gravity([0.0; 2]));
    scene.settings_mut().wrap_x = Some([0.0, 200.0]);
    scene.add(Body::fixed(Shape::rect(150.0, 1.0)).at([100.0, 50.0]).angle(0.4));
    scene.add(Body::dynamic(Shape::capsule(120.0, 0.5)).at([100.0, 100.0]).angle(-0.3));
    for index in 0..200 {
        let place = [index, index + 7].map(|index| 100.0 + 99.9 * scenes::scatter(index));
        scene.add(if index % 2 == 0 { Body::fixed } else { Body::dynamic }(Shape::circle(2.0)).at(place));
    }
    let ball = Body::dynamic(Shape::circle(0.5));
    scene.fill(Fill::new(Body::fixed(Shape::rect(1.0, 1.0)), [[150.0, 10.0], [250.0, 30.0]]).spacing(5.0));
    scene.fill(Fill::new(ball.clone(), [[0.0, 0.0], [200.0, 150.0]]).scale([0.6, 1.0]).seed(3).count(20_000));
    scene.fill(Fill::new(ball, [[0.0, 0.0], [200.0, 150.0]]).scale([0.2, 0.3]).spacing(3.0));
    let (folder, (_, expected)) = (Folder::with(&scene), scenes::alone(&scene, 0));
    for ranks in [2, 3] {
        let run = folder.run(ranks, "scene.json --steps 0");
        assert!(
            run.distance(&expected) == 0.0 && run.figure("mpi/most_owned") < 1.2 * run.figure("bodies") / ranks as f64
        );
    }
}

/// The last row of the series.
fn last_row(folder: &Folder, ranks: usize, line: &str) -> Vec<f64> {
    let run = folder.run(ranks, &format!("{line} --series series.csv"));
    let row = folder.table("series.csv").pop().unwrap();
    assert_eq!(run.bodies.len() as f64, row[1] + 2.0, "all but two walls are grains");
    row
}

#[test]
fn a_silo_flows_as_in_one_process_and_accounts_for_every_grain() {
    let mut scene = for_grains();
    for side in [-1.0, 1.0] {
        scene.add(Body::fixed(Shape::chain([[0.15 * side, 0.6], [0.15 * side, 0.0], [0.06 * side, 0.0]], false)));
    }
    scene.fill(grains([[-0.15, 0.0], [0.15, 0.45]]));
    scene.add_source(grains([[-0.15, 0.45], [0.15, 0.58]]).seed(1), 500.0);
    scene.add_sink([[-1.0, -1.0], [1.0, -0.03]]);
    let (folder, filled) = (Folder::with(&scene), scenes::alone(&scene, 0).0.body_count() as f64 - 2.0);
    let expected = scenes::alone(&scene, 600).0.sinks()[0].removed as f64;
    let rows = [
        last_row(&folder, 2, "scene.json --steps 600"),
        last_row(&folder, 4, "scene.json --steps 300 --checkpoint silo.save"),
        last_row(&folder, 3, "--resume silo.save --steps 600"),
    ];
    for row in &rows {
        let [steps, count, poured, removed, time] = row[..5] else { unreachable!() };
        assert!(
            count == filled + poured - removed && poured == steps && (time - 0.002 * steps).abs() < 1e-9,
            "{row:?}"
        );
        assert!(steps < 600.0 || (removed / expected - 1.0).abs() < 0.1, "{removed} and {expected}");
    }
}

#[test]
fn pouring_begins_in_an_empty_world_at_the_places_of_one_process() {
    let mut scene = for_grains();
    scene.add_source(grains([[3.0, 3.0], [3.5, 3.2]]), 2000.0);
    scene.add_source(grains([[3.4, 3.0], [3.6, 3.2]]).seed(1).count(30), 1000.0);
    let run = Folder::with(&scene).run(4, "scene.json --steps 40");
    assert!(
        run.distance(&scenes::alone(&scene, 40).1) < 1e-4 && run.ids.len() == 190 && run.figure("mpi/recuts") > 0.0
    );
}

#[test]
fn driven_bodies_go_as_in_one_process_also_across_a_resume() {
    let mut scene = for_grains();
    scene.settings_mut().gravity = [0.0; 2];
    scene.settings_mut().wrap_x = Some([0.0, 0.6]);
    let wall = |y| Body::kinematic(Shape::rect(0.7, 0.02)).at([0.3, y]);
    let [floor, lid] = [-0.01, 0.061].map(|y| scene.add(wall(y)));
    scene.add_drive(floor, Drive::oscillation([0.0, 0.0002, 0.0], 3.0, 0.0));
    scene.add_drive(lid, Drive::press([0.0, -20.0], 0.5));
    let pushed = scene.add(Body::dynamic(Shape::circle(0.005)).mass(0.002).restitution(0.5).at([0.01, 0.5]));
    scene.add_drive(pushed, Drive::force([0.002, 0.0], 0.0));
    let path = scene.add(Body::kinematic(Shape::circle(0.005)));
    scene.add_drive(path, Drive::path(vec![[0.0, 0.1, 1.0, 0.0], [1.0, 0.5, 1.0, 1.0]], false));
    scene.fill(grains([[0.0, 0.0], [0.6, 0.05]]));
    let (folder, (_, expected)) = (Folder::with(&scene), scenes::alone(&scene, 300));
    folder.run(4, "scene.json --steps 100 --checkpoint my.save");
    let run = folder.run(3, "--resume my.save --steps 300 --contacts contacts.csv");
    let on_lid: f64 = folder.table("contacts.csv").iter().filter(|row| row[1] == lid as f64).map(|row| row[9]).sum();
    assert!((on_lid / -20.0 - 1.0).abs() < 0.1 && (run.bodies[lid][1] - expected[lid][1]).abs() < 0.002, "{on_lid} N");
    for body in [floor, pushed, path] {
        assert!(difference(&run.bodies[body..=body], &expected[body..=body], 0..6) < 1e-5, "{:?}", run.bodies[body]);
    }
    let opened = World::load(folder.path("my.save")).unwrap();
    assert_eq!((opened.drives().count(), opened.settings().model), (4, Model::Grains));
}
