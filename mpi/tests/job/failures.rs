//! Whichever rank fails, the job ends with one message.

use std::process::{Command, Output};
use std::time::Duration;
use std::{fs, thread};

use jostle::{Body, Drive, Fill, Joint, Model, Scene, Shape};

use crate::launch::{Folder, PROGRAM, assert_one_error};
use crate::scenes;

const REGION: [[f64; 2]; 2] = [[0.0, 50.0], [10.0, 60.0]];

fn cloud_with(change: impl FnOnce(&mut Scene)) -> Folder {
    let mut scene = scenes::cloud();
    scene.settings_mut().model = Model::Rigid;
    change(&mut scene);
    Folder::with(&scene)
}

#[test]
fn what_does_not_work_across_ranks_is_refused_by_name() {
    let ball = || Body::dynamic(Shape::circle(0.5));
    let refusals = [
        (cloud_with(|scene| scene.settings_mut().model = Model::Arcade), "world.model: jostle-mpi does not support"),
        (cloud_with(|scene| scene.settings_mut().events = true), "world.events: "),
        (cloud_with(|scene| scene.join(3, 4, Joint::weld([0.0; 2]))), "scene.json: joints: "),
        (cloud_with(|scene| scene.ignore(3, 4)), "scene.json: ignored: "),
        // Rank 1 alone keeps these.
        (cloud_with(|scene| _ = scene.add(ball().bullet(true))), "bodies[1602].bullet: "),
        (cloud_with(|scene| _ = scene.add(ball().one_way([0.0, 1.0]))), "bodies[1602].one_way: "),
        (cloud_with(|scene| scene.add_source(Fill::new(ball().bullet(true), REGION), 1.0)), "sources[0].body.bullet: "),
    ];
    refusals.into_iter().for_each(|(folder, message)| folder.fails(2, "scene.json --steps 1", 2, message));
}

#[test]
fn bad_input_is_named_once() {
    let crossed = Shape::polygon([[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]]);
    let folder = cloud_with(|scene| _ = scene.add(Body::dynamic(crossed)));
    folder.fails(4, "scene.json --steps 1", 2, "scene.json: bodies[1602].shape");
    folder.fails(2, "scene.json --steps many", 2, "--steps");
    folder.fails(2, "- --steps 1", 2, "must be a regular file");
    folder.fails(2, "scene.json --steps 1 --state scene.json", 2, "would overwrite the input");
}

#[test]
fn a_bad_experiment_is_named_once() {
    let ball = || Body::dynamic(Shape::circle(0.5));
    let faults = [
        (cloud_with(|scene| scene.fill(Fill::new(ball(), REGION).count(500))), "fills[0].count: is 500, but"),
        (cloud_with(|scene| scene.fill(Fill::new(ball(), REGION).scale([30.0; 2]))), "fills[0].region: has no room"),
        (
            cloud_with(|scene| scene.add_drive(9999, Drive::force([1.0; 2], 0.0))),
            "drives[0].body: there is no body 9999",
        ),
        (cloud_with(|scene| scene.add_drive(0, Drive::force([1.0; 2], 0.0))), "drives[0].body: a force needs"),
    ];
    faults.into_iter().for_each(|(folder, message)| folder.fails(3, "scene.json --steps 1", 2, message));

    // One rank alone has the grain that is too light for the step.
    let mut scene = scenes::pressed_grains();
    scene.add(ball().at([1.0, 1.0]).mass(1e-3));
    Folder::with(&scene).fails(4, "scene.json --steps 1", 2, "world.dt: is too long for the stiffness");
}

#[test]
fn an_overflow_on_one_rank_ends_the_job() {
    let runaway = Body::dynamic(Shape::circle(0.5)).at([40.0, 1000.0]).gravity_scale(-1e6);
    let folder = cloud_with(|scene| {
        scene.settings_mut().gravity = [0.0, -100.0];
        scene.add(runaway);
    });
    folder.fails(4, "scene.json --steps 10", 1, "step 3 failed: bodies[1602]: its speed or place has left all limits");

    // The ranks no longer agree, so only what was written before is kept.
    let line = "scene.json --steps 10 --checkpoint my.save --checkpoint-every 2 --state path.csv --every 1";
    folder.fails(2, line, 1, "the world after step 2 is in my.save");
    assert_eq!(folder.table("path.csv.until-2").len(), 3 * 1603);
    assert!(folder.path("my.save").exists());
}

#[test]
fn a_failed_write_ends_the_job() {
    let folder = Folder::with(&scenes::cloud());
    folder.fails(2, "scene.json --steps 1 --checkpoint nowhere/my.save", 1, "cannot write nowhere/my.save");

    // The reader goes away in the middle of the rows.
    assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    let mut reader = Command::new("head")
        .args(["-c", "1000"])
        .arg(folder.path("pipe"))
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let line = "scene.json --steps 100 --every 1 --state pipe --contacts forces.csv --checkpoint my.save";
    folder.fails(4, line, 1, "cannot write pipe");
    reader.wait().unwrap();
    assert!(folder.path("forces.csv.until-0").exists());
    assert_eq!(folder.run(2, "--resume my.save --steps 0").figure("bodies"), 1602.0);
}

#[test]
fn a_folder_that_goes_away_leaves_no_rank_waiting() {
    let folder = Folder::with(&scenes::cloud());
    fs::create_dir(folder.path("out")).unwrap();
    let output = signalled(&folder, "TERM", "--state out/end.csv", || fs::remove_dir(folder.path("out")).unwrap());
    assert_one_error(&output, 1, "warning: cannot write out/end.csv");
}

/// Starts an endless job, calls `meanwhile` once it has saved `my.save`, and then signals rank 1.
fn signalled(folder: &Folder, signal: &str, options: &str, meanwhile: impl FnOnce()) -> Output {
    let script = format!(
        "echo $$ >pid-$OMPI_COMM_WORLD_RANK$PMI_RANK; exec env --default-signal={signal} \"$0\" run scene.json --steps 1e9 \
        --checkpoint my.save --checkpoint-every 2 {options}"
    );
    let mut job = folder.mpirun(2).args(["sh", "-c", &script, PROGRAM]).spawn().unwrap();
    while !folder.path("my.save").exists() && job.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(20));
    }
    meanwhile();
    let rank_1 = fs::read_to_string(folder.path("pid-1")).unwrap();
    assert!(Command::new("sh").args(["-c", "kill -s $0 $1", signal, rank_1.trim()]).status().unwrap().success());
    job.wait_with_output().unwrap()
}

#[test]
fn a_signal_to_one_rank_saves_the_world_of_all() {
    for signal in ["TERM", "HUP"] {
        let folder = Folder::with(&scenes::cloud());
        let output = signalled(&folder, signal, "--state end.csv", || ());
        assert_one_error(&output, 1, "go on with --resume my.save");

        let said = String::from_utf8_lossy(&output.stderr);
        let step = said.split_once("after step ").and_then(|(_, rest)| rest.split_once(';')).unwrap().0;
        assert_eq!(folder.run(3, &format!("--resume my.save --steps {step}")).figure("steps_run"), 0.0);
        assert_eq!(folder.table(&format!("end.csv.until-{step}")), folder.table("state.csv"));
    }
}
