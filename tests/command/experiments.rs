//! Experiments from a scene file, and the files that tell of them.

use jostle::Scene;

use crate::sandbox::{Sandbox, rows};

/// Grains of about a kilogram pour on to a shaking shelf, and off it.
const POUR: &str = r#"{
    "world": { "model": "grains", "substeps": 16, "normal_stiffness": 1e4 },
    "bodies": [{ "type": "kinematic", "shape": { "type": "box", "width": 6, "height": 1 } }],
    "drives": [{ "body": 0, "type": "oscillation", "amplitude": [0.3, 0, 0], "frequency": 1 }],
    "fills": [{ "region": [[-3, 1], [3, 5]], "count": 12, "body": { "shape": { "type": "circle", "radius": 0.5 } } }],
    "sources": [{ "region": [[-3, 6], [3, 9]], "rate": 5.1, "scale": [1, 1.2], "body": { "shape": { "type": "circle", "radius": 0.5 } } }],
    "sinks": [{ "region": [[-99, -99], [99, -2]] }]
}"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pour.json", POUR);
    sandbox
}

#[test]
fn a_resumed_experiment_writes_what_a_whole_one_does() {
    let sandbox = sandbox();
    sandbox.succeeds("run pour.json --steps 360 --every 120 --series all.csv --dump all.dump --vtk all.vtk");
    sandbox.succeeds("run pour.json --steps 100 --checkpoint save");
    sandbox.succeeds("run --resume save --steps 360 --series end.csv --dump end.dump --vtk end.vtk");

    let series = rows(&sandbox.read("all.csv"));
    assert!(series.iter().map(|row| [row[0], row[2]]).eq([[0.0, 0.0], [120.0, 10.0], [240.0, 20.0], [360.0, 30.0]]));
    assert!(series.iter().all(|row| row[1] + row[3] == 12.0 + row[2]) && series[3][3] > 5.0);
    assert_eq!(rows(&sandbox.read("end.csv")), series[3..]);
    assert!(sandbox.read("all.dump").ends_with(&sandbox.read("end.dump")));
    assert_eq!(sandbox.read("all.dump").matches("ITEM: TIMESTEP").count(), 4);
    assert_eq!(sandbox.read("all_360.vtk"), sandbox.read("end.vtk"));
    assert_eq!(sandbox.files().iter().filter(|name| name.starts_with("all_")).count(), 4);
}

#[test]
fn a_bad_experiment_is_refused_by_name() {
    let sandbox = sandbox();
    for (sound, faulty, message) in [
        ("1e4", "1e6", "world.dt: is too long for the stiffness of these grains; the longest that would do is 0.00"),
        ("\"count\": 12", "\"count\": 99", "fills[0].count: is 99, but the region has room for 20 (line 5)"),
        ("kinematic", "static", "drives[0].body: this drive needs a kinematic body"),
        ("[3, 9]", "[3, 7]", "sources[0].region: has no room"),
        ("\"substeps\"", "\"shear_rate\"", "world.shear_rate: needs both `wrap_x` and `wrap_y`"),
    ] {
        sandbox.write("bad.json", POUR.replace(sound, faulty));
        sandbox.fails("run bad.json --steps 1", 2, message);
    }
    sandbox.fails("run pour.json --steps 1 --every 1 --vtk -", 2, "many files");
}

#[test]
fn a_running_experiment_becomes_a_scene_again() {
    let (mut world, _) = Scene::from_json(POUR).unwrap().build().unwrap();
    (0..50).for_each(|_| _ = world.step().unwrap());
    let (copy, _) = Scene::from_json(world.to_scene().to_json()).unwrap().build().unwrap();
    assert_eq!((copy.hash(), &copy.sources()[0].fill), (world.hash(), &world.sources()[0].fill));
    assert!(copy.drives().eq(world.drives()) && copy.sinks()[0].region == world.sinks()[0].region);
}

#[test]
fn the_example_scenes_run() {
    for name in ["silo", "shear", "drum"] {
        let path = format!("{}/examples/grains/{name}.json", env!("CARGO_MANIFEST_DIR"));
        let (mut world, _) = Scene::load(path).unwrap().build().unwrap();
        assert!((0..100).map(|_| world.step().unwrap()).last().unwrap().contacts > 20, "{name}");
    }
}
