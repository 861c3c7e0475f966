//! Any bytes as a scene file. What is read must be written and read back alike, and what builds must run.
#![no_main]

use jostle::{Scene, Threads};

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let builtins = Scene::builtins().iter().map(|builtin| Scene::builtin(builtin.name, Some(4)).unwrap().to_json());
    builtins.map(String::into_bytes).chain([include_bytes!("../../tests/command/every_key.json").to_vec()])
}

libfuzzer_sys::fuzz_target!(init: jostle_fuzz::sow(seeds()), |text: &[u8]| {
    let Ok(scene) = Scene::from_json(text) else { return };
    let written = scene.to_json();
    assert_eq!(Scene::from_json(&written).unwrap().to_json(), written);
    if let Ok((world, _)) = scene.build_on(Threads::One) {
        jostle_fuzz::exercise(world, text.len() as u64).unwrap();
    }
});
