//! A stretch of a simulation that can be played again and again.

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode};
use jostle::{BodyId, Scene, Snapshot, Step, Threads, World};

pub type Group<'a> = BenchmarkGroup<'a, WallTime>;

/// Steps before the stretch, in which falling bodies land and buffers reach their size.
const LEAD_IN: u32 = 60;
/// Steps in a stretch. One would not do, since some work is done only now and then.
pub const SPAN: u32 = 16;

pub struct Replay {
    pub world: World,
    pub ids: Vec<BodyId>,
    pub start: Snapshot,
}

impl Replay {
    /// On one thread, where times repeat best.
    pub fn new(scene: Scene) -> Self {
        Self::on(scene, Threads::One)
    }

    pub fn on(scene: Scene, threads: Threads) -> Self {
        let (mut world, ids) = scene.build_on(threads).expect("the scene is valid");
        for _ in 0..LEAD_IN {
            step(&mut world);
        }
        Self { start: world.snapshot(), world, ids }
    }

    /// Rewinds and plays `span` steps, `rounds` times over. `play` takes the step with a given number and says what
    /// time counts; the result is that time for one mean step of each round.
    pub fn play(&mut self, rounds: u64, span: u32, mut play: impl FnMut(&mut World, u32) -> Duration) -> Duration {
        let mut time = Duration::ZERO;
        for _ in 0..rounds {
            self.world.restore(&self.start);
            time += (0..span).map(|number| play(&mut self.world, number)).sum();
        }
        time / span
    }
}

pub fn step(world: &mut World) -> Step {
    world.step().expect("the scene stays within the limits")
}

/// The time that `step` spent in the stages with these names.
pub fn time_in(step: &Step, stages: &[&str]) -> Duration {
    let time = |name: &&str| step.stages().find(|(known, _)| known == name).expect("the stage exists").1;
    stages.iter().map(time).sum()
}

pub fn group<'a>(criterion: &'a mut Criterion, name: &str) -> Group<'a> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group
}

/// Times whole steps. The world is made only if the benchmark is chosen.
pub fn bench_steps(group: &mut Group, name: &str, make: impl Fn() -> Replay) {
    let mut replay = None;
    group.bench_function(name, |bencher| {
        let replay = replay.get_or_insert_with(&make);
        bencher.iter_custom(|rounds| replay.play(rounds, SPAN, |world, _| step(world).time));
    });
}

/// `count`, or far fewer under `--test`, which only checks that the benchmarks run.
pub fn sized(count: usize) -> usize {
    let given = |flag| std::env::args().any(|argument| argument == flag);
    if given("--bench") && !given("--test") { count } else { count / 50 }
}

pub fn builtin(name: &str, bodies: usize) -> Scene {
    Scene::builtin(name, Some(sized(bodies))).expect("the scene is built in")
}
