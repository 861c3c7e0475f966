//! What `jostle profile` needs of the engine: the timelines of steps, and the scheduler's rules and costs.

use std::time::Instant;

pub use crate::profile::{Phase, Task, Timeline};

use crate::World;
use crate::profile::zone;
use crate::tasks::{Order, deals, each, replay};

/// Phases in one timing of the barrier, and how many timings there are.
const BARRIER_SAMPLES: [usize; 2] = [200, 51];

/// Has the steps within `work` recorded. The last is left in `timeline`.
pub fn record<T>(world: &mut World, timeline: &mut Timeline, work: impl FnOnce(&mut World) -> T) -> T {
    world.simulation.timeline = Some(std::mem::take(timeline));
    let result = work(world);
    *timeline = world.simulation.timeline.take().unwrap_or_default();
    result
}

/// How long each phase would take on so many threads, without its barrier.
pub fn makespans(timeline: &Timeline, threads: usize) -> impl Iterator<Item = f64> {
    let (weights, tiles) = &timeline.weights;
    let threads = threads.min(timeline.max_threads);
    let deals = deals(weights.iter().copied(), *tiles, threads);
    timeline.phases.iter().map(move |phase| {
        let seconds =
            Vec::from_iter(timeline.tasks[phase.tasks.clone()].iter().map(|task| task.time.end - task.time.start));
        replay::makespan(&seconds, threads, Order { deals: &deals, backwards: phase.backwards })
    })
}

/// The seconds that a phase takes on a world's threads beyond its tasks' own, as a median.
pub fn barrier_cost(world: &World) -> f64 {
    let (scheduler, mut tasks) = (world.simulation.pool.scheduler(usize::MAX), vec![0.0; world.threads()]);
    // Tasks of no length would all go to the first thread, and no other would be waited for.
    let busy = |_, seconds: &mut f64| {
        let start = Instant::now();
        while start.elapsed().as_micros() < 2 {}
        *seconds = start.elapsed().as_secs_f64();
    };
    let mut sample = || {
        let (start, mut own) = (Instant::now(), 0.0);
        for _ in 0..BARRIER_SAMPLES[0] {
            scheduler.run(zone!("barrier"), each(&mut tasks), busy);
            own += tasks.iter().copied().fold(0.0, f64::max);
        }
        (start.elapsed().as_secs_f64() - own) / BARRIER_SAMPLES[0] as f64
    };
    let mut samples: Vec<f64> = (0..BARRIER_SAMPLES[1]).map(|_| sample()).collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
