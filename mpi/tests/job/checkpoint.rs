//! Saving, and going on with another number of ranks.

use std::fs;

use jostle::Scene;

use crate::launch::Folder;
use crate::scenes;

/// Two ranks wrote it with `run pile --bodies 40 --steps 120 --checkpoint version_1.save`. Never write it again.
const VERSION_1: &[u8] = include_bytes!("version_1.save");
const VERSION_1_HASH: &str = "d3d16a644c493b79";

#[test]
fn a_wall_stays_at_rest_on_another_number_of_ranks() {
    let folder = Folder::with(&scenes::wall());
    let saved = folder.run(4, "scene.json --steps 150 --checkpoint wall.save");
    for ranks in [1, 3] {
        let copied = folder.run(ranks, "--resume wall.save --steps 150 --checkpoint copy.save");
        assert_eq!(copied.report["hash"], saved.report["hash"]);
        let resumed = folder.run(2, "--resume copy.save --steps 152");
        assert!(resumed.fastest() < 0.02 && resumed.figure("steps_run") == 2.0, "{} m/s", resumed.fastest());
    }
}

#[test]
fn saving_changes_nothing_and_a_resumed_cloud_keeps_its_course() {
    let folder = Folder::with(&scenes::cloud());
    let whole = folder.run(2, "scene.json --steps 30");
    let saving = folder.run(2, "scene.json --steps 30 --checkpoint often.save --checkpoint-every 7");
    assert_eq!(whole.report["hash"], saving.report["hash"]);
    folder.run(2, "scene.json --steps 12 --checkpoint cloud.save");
    assert!(folder.run(4, "--resume cloud.save --steps 30").distance(&whole.bodies) < 1e-4);
}

#[test]
fn version_1_still_opens() {
    let folder = Folder::with(&Scene::default());
    fs::write(folder.path("old.save"), VERSION_1).unwrap();
    let opened = folder.run(3, "--resume old.save --steps 120");
    assert_eq!((opened.report["hash"].as_str(), opened.bodies.len()), (Some(VERSION_1_HASH), 44));
    assert!(folder.run(3, "--resume old.save --steps 122").distance(&opened.bodies) < 0.05);
}

#[test]
fn a_damaged_checkpoint_is_refused() {
    let changed = |at: usize| [&VERSION_1[..at], &[VERSION_1[at] ^ 2], &VERSION_1[at + 1..]].concat();
    let faults = [
        (changed(3), "not a checkpoint of jostle-mpi"),
        (changed(12), "format version 3"),
        (changed(16), "header's checksum"),
        (VERSION_1[..900].to_vec(), "cut short"),
        // In the second block, which rank 1 alone reads.
        (changed(VERSION_1.len() - 1000), "does not match its checksum"),
    ];
    let folder = Folder::with(&Scene::default());
    for (bytes, message) in faults {
        fs::write(folder.path("bad.save"), bytes).unwrap();
        folder.fails(2, "--resume bad.save --steps 200", 2, message);
    }
}
