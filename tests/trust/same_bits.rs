//! Chaotic runs end in the same bits, however they are computed.

use std::sync::LazyLock;

use jostle::{Model, Threads, VectorWidth, World};

use crate::kit::chaos::{RUNS, fingerprint, name, play, stage};

const HASHES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/trust/hashes.txt");
const REGENERATE: &str = "JOSTLE_REGENERATE=1 cargo test --no-default-features --test trust as_committed";

/// On one thread and one lane.
static REFERENCE: LazyLock<String> = LazyLock::new(|| table(Threads::One, VectorWidth::Scalar));

fn table(threads: Threads, width: VectorWidth) -> String {
    let line = |run| {
        let world = play(run, |world| {
            world.set_threads(threads).unwrap();
            world.set_vector_width(width).unwrap();
        });
        let asleep = world.bodies().filter(|&id| world.body(id).unwrap().is_asleep()).count();
        assert!((1..world.body_count() * 9 / 10).contains(&asleep), "{}: {asleep} bodies sleep", name(run));
        let [state, file] = fingerprint(&world);
        format!("{} {state:016x} {file:08x}\n", name(run))
    };
    (0..RUNS).map(line).collect()
}

#[test]
fn as_committed() {
    if std::env::var_os("JOSTLE_REGENERATE").is_some() {
        return std::fs::write(HASHES, &*REFERENCE).unwrap();
    }
    assert!(
        REFERENCE.lines().eq(std::fs::read_to_string(HASHES).unwrap().lines()),
        "the runs now end in\n{}which is not what tests/trust/hashes.txt says. If you meant to change the physics, run\n\
         \n    {REGENERATE}\n\nand commit that file. If not, results have come to depend on the CPU or the compiler.",
        *REFERENCE
    );
}

#[test]
fn on_every_thread_count() {
    for threads in [2, 3, 8] {
        assert_eq!(table(Threads::Own(threads), World::default().vector_width()), *REFERENCE, "on {threads} threads");
    }
}

#[test]
fn on_every_vector_width() {
    for width in VectorWidth::available().filter(|&width| width != VectorWidth::Scalar) {
        assert_eq!(table(Threads::One, width), *REFERENCE, "with {width}");
    }
}

/// Without this, equal hashes could mean runs that forget their past.
#[test]
fn the_runs_are_chaotic() {
    for run in (1..RUNS).step_by(2) {
        let stronger = |world: &mut World| {
            world.set_settings(world.settings().clone().gravity([0.0, -10.000_002])).unwrap();
        };
        let [one, two] = [play(run, |_| ()), play(run, stronger)];
        let height = |world: &World, id| world.body(id).map_or(0.0, |body| body.position()[1]);
        // Grains are soft and damped, so a difference grows slowly. The change of gravity alone makes one of 2e-6 m.
        let far = if stage(run).model == Model::Grains { 1e-4 } else { 0.01 };
        let parted = one.bodies().filter(|&id| (height(&one, id) - height(&two, id)).abs() > far).count();
        assert!(parted >= 10, "{}: only {parted} bodies went another way", name(run));
    }
}
