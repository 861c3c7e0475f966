//! The ranks together do what one process does.

use jostle::{Body, PairMaterial, Part, Scene, Settings, Shape, World};

use crate::launch::{Folder, Run};
use crate::scenes;

#[test]
fn soft_balls_go_where_one_process_puts_them() {
    let scene = scenes::cloud();
    let (folder, (world, expected)) = (Folder::with(&scene), scenes::alone(&scene, 30));
    for ranks in 1..=4 {
        let run = folder.run(ranks, "scene.json --steps 30");
        assert!(run.distance(&expected) <= if ranks == 1 { 0.0 } else { 1e-4 }, "{} m", run.distance(&expected));
        let energy = world.energy();
        for (name, joules) in [("kinetic", energy.kinetic), ("potential", energy.potential), ("stored", energy.stored)]
        {
            assert!((run.figure(&format!("energy/{name}")) / joules - 1.0).abs() < 1e-4, "{name}: {}", run.report);
        }
        assert!(ranks == 1 || run.figure("mpi/handovers") > 0.0);
    }
}

/// The mean depth of the contacts between ranks, and of the others that are within two bricks of a cut.
fn depths(run: &Run, contacts: &[Vec<f64>]) -> [f64; 2] {
    let cells: Vec<[[Option<f64>; 2]; 2]> = serde_json::from_value(run.report["mpi"]["cells"].clone()).unwrap();
    let rank_at = |point: [f64; 2]| {
        cells.iter().position(|[_, max]| [0, 1].into_iter().all(|axis| max[axis].is_none_or(|max| point[axis] < max)))
    };
    let place = |id: f64| [0, 1].map(|axis| run.bodies[id as usize][axis]);
    let mut sums = [[0.0; 2]; 2];
    for contact in contacts.iter().filter(|contact| contact[1] != 0.0) {
        let ([x, y], between) = (place(contact[1]), rank_at(place(contact[1])) != rank_at(place(contact[2])));
        if between || rank_at([x - 3.0, y - 2.0]) != rank_at([x + 3.0, y + 2.0]) {
            let [depth, count] = &mut sums[usize::from(!between)];
            (*depth, *count) = (*depth + contact[7], *count + 1.0);
        }
    }
    sums.map(|[depth, count]| depth / count)
}

#[test]
fn a_wall_across_ranks_stands_and_shows_no_seam() {
    let scene = scenes::wall();
    let (folder, (_, expected)) = (Folder::with(&scene), scenes::alone(&scene, 150));
    for ranks in [2, 4] {
        let run = folder.run(ranks, "scene.json --steps 150 --contacts contacts.csv");
        assert!(
            run.distance(&expected) < 0.01 && run.fastest() < 0.02,
            "{}, {}",
            run.distance(&expected),
            run.fastest()
        );
        let contacts = folder.table("contacts.csv");
        let on_floor: f64 = contacts.iter().filter(|contact| contact[1] == 0.0).map(|contact| contact[9]).sum();
        assert!((on_floor / (10.0 * (run.figure("bodies") - 1.0)) - 1.0).abs() < 0.01, "{on_floor} N");
        let [between, beside] = depths(&run, &contacts);
        assert!((0.67..1.5).contains(&(between / beside)), "{between} m and {beside} m");
    }
}

#[test]
fn the_split_follows_bodies_into_a_corner_alike_in_every_run() {
    let folder = Folder::with(&scenes::avalanche());
    let [first, second] =
        ["1", "2"].map(|threads| folder.run(4, &format!("scene.json --steps 400 --threads {threads}")));
    assert!(first.bodies.iter().all(|body| body[0] >= 0.0 && body[1] >= 0.0 && body[0] + body[1] < 55.0));
    assert!(first.figure("mpi/recuts") > 0.0 && first.figure("mpi/most_owned") < 1.12 * 225.0, "{}", first.report);
    assert_eq!(first.report["hash"], second.report["hash"]);
    assert_eq!(first.bodies, second.bodies);
}

#[test]
fn a_body_that_skips_ranks_in_one_step_is_not_lost() {
    let mut scene = Scene::new(Settings::default().gravity([0.0; 2]));
    let ball = Body::dynamic(Shape::circle(0.5));
    scene.add(ball.clone().at([0.0, 2.0]).velocity([20_000.0, 0.0]));
    scene.add(ball.clone().at([0.0, -2.0]).velocity([3000.0, 0.0]).mask(0));
    scene.add(Body::fixed(Shape::rect(1.0, 1.0)).at([390.0, 2.0]));
    (0..400).for_each(|x| _ = scene.add(ball.clone().at([x.into(), 0.0])));
    let run = Folder::with(&scene).run(4, "scene.json --steps 5");
    assert!(run.distance(&scenes::alone(&scene, 5).1) < 1e-3 && run.bodies[0][0] < 390.0, "{:?}", run.bodies[0]);
}

#[test]
fn ranks_may_outnumber_the_bodies() {
    let mut scene = Scene::default();
    assert_eq!(Folder::with(&scene).run(3, "scene.json --steps 20").figure("bodies"), 0.0);
    scene.add(Body::fixed(Shape::rect(4.0, 2.0)).at([0.0, -1.0]));
    scene.add(Body::dynamic(Shape::circle(0.5)).at([0.0, 1.0]));
    let run = Folder::with(&scene).run(4, "scene.json --steps 60");
    assert!((run.bodies[1][1] - 0.5).abs() < 0.01 && run.figure("contacts") == 1.0, "{}", run.report);
}

#[test]
fn rows_come_in_order_from_more_bodies_than_one_window_holds() {
    let folder = Folder::with(&Scene::default());
    let run = folder.run(3, "gas --bodies 40000 --steps 0");
    assert!(run.distance(&scenes::alone(&Scene::builtin("gas", Some(40_000)).unwrap(), 0).1) == 0.0);
}

#[test]
fn the_deepest_overlap_and_what_touches_come_from_any_rank() {
    let mut scene = Scene::default();
    for x in [0.0, 1.002, 50.0, 50.95, 100.0, 100.9] {
        scene.add(Body::dynamic(Shape::circle(0.5)).at([x, 0.0]));
    }
    let folder = Folder::with(&scene);
    let run = folder.run(3, "scene.json --steps 1 --contacts contacts.csv --touching");
    assert!(
        ["max_overlap", "max_overlap_share"].iter().all(|key| (run.figure(key) - 0.1).abs() < 1e-4),
        "{}",
        run.report
    );
    assert_eq!(folder.table("contacts.csv").iter().map(|row| row[1]).collect::<Vec<_>>(), [2.0, 4.0]);
}

#[test]
fn a_world_that_was_built_by_calls_runs_across_ranks() {
    let settings = Settings::default().sleep(false).pair_material(PairMaterial::new(0, 1).friction(0.2));
    let mut world = World::new(settings).unwrap();
    world.add(Body::fixed(Shape::rect(600.0, 2.0)).at([0.0, -1.0]).surface_speed(4.0).group(-1)).unwrap();
    for number in 0..60 {
        let load = Body::dynamic(Shape::rect(1.0, 0.5)).at([f64::from(number) * 4.0 - 120.0, 0.25]).material_id(1);
        let load = match number % 5 {
            0 => load.centre([0.2, -0.1]).inertia(0.3),
            1 => load.enabled(false).velocity([1.0, 0.0]).at([f64::from(number), 9.0]),
            2 => load.asleep(true).can_sleep(false),
            3 => load.group(-1),
            _ => load,
        };
        let id = world.add(load).unwrap();
        world.add_part(id, Part::new(Shape::circle(0.2)).at([0.1, 0.3]).density(3.0)).unwrap();
    }
    let scene = world.to_scene();
    let (folder, (_, expected)) = (Folder::with(&scene), scenes::alone(&scene, 150));
    for ranks in [1, 3] {
        let run = folder.run(ranks, "scene.json --steps 150");
        assert!(run.distance(&expected) <= if ranks == 1 { 0.0 } else { 0.01 }, "{} m", run.distance(&expected));
    }
}
