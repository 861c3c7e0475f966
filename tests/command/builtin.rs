//! The built-in scenes.

use jostle::{ErrorKind, Scene};

use crate::sandbox::Sandbox;

#[test]
fn each_has_about_the_bodies_asked_for_and_survives_a_round_trip() {
    for builtin in Scene::builtins() {
        let scene = Scene::builtin(builtin.name, Some(2000)).unwrap();
        assert!(scene.bodies().len().abs_diff(2000) < 100, "{}: {}", builtin.name, scene.bodies().len());
        assert!(Scene::from_json(scene.to_json()).unwrap() == scene, "{}", builtin.name);
    }
}

#[test]
fn each_starts_without_overlap_at_any_size() {
    for builtin in Scene::builtins() {
        for bodies in [1, 2, 7, 1000] {
            let mut scene = Scene::builtin(builtin.name, Some(bodies)).unwrap();
            scene.settings_mut().dt = 1e-6;
            let (mut world, _) = scene.build().unwrap();
            world.step().unwrap();
            let deepest = world.contacts().map(|contact| contact.depth).fold(0.0, f64::max);
            assert!(deepest < 1e-3, "{} of {bodies}: {deepest}", builtin.name);
        }
    }
}

#[test]
fn bad_names_and_sizes_are_refused() {
    assert!(Scene::builtin("heap", None).unwrap_err().reason().contains("pile"));
    assert_eq!(Scene::builtin("pile", Some(0)).unwrap_err().place(), "bodies");
    assert_eq!(Scene::builtin("pile", Some(usize::MAX)).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_name_runs_as_its_file_does_and_a_file_wins_over_a_name() {
    let sandbox = Sandbox::new();
    assert!(Scene::builtins().iter().all(|builtin| sandbox.succeeds("scene").contains(builtin.description)));
    sandbox.succeeds("scene pile --bodies 200 -o gas");
    assert_eq!(
        sandbox.report("run gas --steps 30")["hash"],
        sandbox.report("run pile --bodies 2e2 --steps 30")["hash"]
    );
}
