//! Saving, and going on with another number of ranks.

use std::fs;
use std::process::Command;

use jostle::{Body, Joint, Scene, Shape, World};

use crate::launch::{Folder, PROGRAM, assert_one_error};
use crate::scenes;

/// Two ranks wrote it with `run pile --bodies 40 --steps 120 --checkpoint version_1.save`. Never write it again.
const VERSION_1: &[u8] = include_bytes!("version_1.save");
const VERSION_1_HASH: &str = "d3d16a644c493b79";
/// Likewise, after 150 steps of grains that are poured on to a shaking plate, and fall off into a sink.
const VERSION_2: &[u8] = include_bytes!("version_2.save");
const VERSION_2_HASH: &str = "af52210dd9481294";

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
fn version_2_still_opens() {
    let folder = Folder::with(&Scene::default());
    fs::write(folder.path("old.save"), VERSION_2).unwrap();
    assert_eq!(folder.run(3, "--resume old.save --steps 150").report["hash"], VERSION_2_HASH);
    let world = World::load(folder.path("old.save")).unwrap();
    let (poured, removed) = (world.sources()[0].poured, world.sinks()[0].removed);
    assert_eq!((world.step_count(), world.drives().count(), world.body_count() as u64), (150, 1, 1 + poured - removed));
    assert!(removed > 0 && (world.time() - 0.3).abs() < 1e-12);
}

#[test]
fn one_process_opens_a_checkpoint_and_a_job_opens_a_snapshot() {
    for scene in [scenes::wall(), scenes::pressed_grains()] {
        let (folder, steps) =
            (Folder::with(&scene), if scene.settings().wrap_x.is_some() { [4, 8] } else { [150, 153] });
        let ([middle, last], (_, expected)) = (steps, scenes::alone(&scene, steps[1]));
        folder.run(3, &format!("scene.json --steps {middle} --checkpoint job.save"));
        let mut world = World::load(folder.path("job.save")).unwrap();
        (middle..last).for_each(|_| _ = world.step().unwrap());
        scenes::alone(&scene, middle).0.save(folder.path("one.save")).unwrap();
        let run = folder.run(4, &format!("--resume one.save --steps {last}"));
        assert_eq!((run.figure("steps_run") as usize, world.step_count() as usize), (last - middle, last));
        for states in [run.bodies, scenes::states(&world)] {
            let off = scenes::difference(&states, &expected, 3..6);
            assert!(off < 0.02, "{off} m/s");
        }
    }
    let folder = Folder::with(&Scene::default());
    fs::write(folder.path("old.save"), VERSION_1).unwrap();
    assert_eq!(World::load(folder.path("old.save")).unwrap().body_count(), 44);

    let mut world = World::default();
    let [a, b] = [0.0, 2.0].map(|x| world.add(Body::dynamic(Shape::circle(0.5)).at([x, 0.0])).unwrap());
    world.join(a, b, Joint::weld([0.0; 2])).unwrap();
    world.save(folder.path("joined.save")).unwrap();
    folder.fails(2, "--resume joined.save --steps 1", 2, "joined.save: jostle-mpi does not support joints");
}

#[test]
fn a_damaged_checkpoint_is_refused() {
    let changed = |at: usize| [&VERSION_1[..at], &[VERSION_1[at] ^ 2], &VERSION_1[at + 1..]].concat();
    let faults = [
        (changed(3), "not a jostle snapshot"),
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

#[test]
fn no_two_ranks_write_into_one_page() {
    let folder = Folder::with(&scenes::cloud());
    folder.run(3, "scene.json --steps 1 --checkpoint my.save");
    let file = fs::read(folder.path("my.save")).unwrap();
    let word = |at: usize| usize::from_le_bytes(file[at..at + 8].try_into().unwrap());
    let (blocks, index) = (word(24), word(32));
    let mut parts = vec![(0, 64)];
    parts.extend((0..blocks).map(|block| (word(index + 24 * block), word(index + 24 * block + 8))));
    parts.push((index, word(40)));
    assert_eq!(blocks, 3);
    assert!(parts.windows(2).all(|pair| (pair[0].0 + pair[0].1 - 1) >> 16 < pair[1].0 >> 16), "{parts:?}");
}

#[test]
fn a_checkpoint_that_reads_back_wrong_does_not_replace_the_last() {
    let folder = Folder::with(&scenes::cloud());
    folder.run(2, "scene.json --steps 1 --checkpoint my.save");
    let (good, disk) = (fs::read(folder.path("my.save")).unwrap(), folder.path("disk.so"));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/job/lossy_disk.c");
    assert!(Command::new("cc").args(["-shared", "-fPIC", source, "-o"]).arg(&disk).status().unwrap().success());

    let mut job = folder.mpirun(2);
    job.args(["env", &format!("LD_PRELOAD={}", disk.display()), PROGRAM]);
    let output = job.args("run --resume my.save --steps 2 --checkpoint my.save".split(' ')).output().unwrap();
    assert_one_error(&output, 1, "does not match its checksum");
    assert_eq!(fs::read(folder.path("my.save")).unwrap(), good);
}
