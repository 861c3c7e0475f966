//! What a step tells of itself.

use std::time::Duration;

use crate::profile::Stopwatch;
use crate::tasks::Scheduler;

const STAGES: [&str; 9] =
    ["sort", "broadphase", "narrowphase", "colouring", "solver", "sweep", "events", "advance", "sleep"];

/// Counts and times of one step.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Step {
    /// All bodies.
    pub bodies: usize,
    /// Convex pieces of the bodies that are neither static nor asleep.
    pub awake: usize,
    /// Pairs of pieces near each other, of which one is awake.
    pub pairs: usize,
    /// Pairs of pieces that touch or nearly do, those asleep included.
    pub contacts: usize,
    /// The deepest overlap that the step found, those asleep included, in metres.
    #[doc(alias = "penetration")]
    pub max_overlap: f64,
    /// That overlap as a share of the thickness of the thinner dynamic body in it. A pile at rest with more than a few
    /// hundredths needs more substeps.
    pub max_overlap_share: f64,
    /// The most colours that any region needed.
    pub colours: usize,
    /// Bodies that were [set aside](crate::World::set_aside).
    pub set_aside: usize,
    /// Wall time. All times are zero on WebAssembly without an operating system.
    pub time: Duration,
    /// The part of `time` that more threads could not shorten: all that ran on one, and a `k`th of the work of each
    /// phase that has only `k` tasks.
    pub serial_time: Duration,
    pub(super) stages: [Duration; STAGES.len()],
}

impl Step {
    /// The name and wall time of each stage, in the order in which they run. The names are those of the Tracy zones.
    pub fn stages(&self) -> impl Iterator<Item = (&'static str, Duration)> + use<> {
        STAGES.into_iter().zip(self.stages)
    }
}

/// Sums the time of each stage.
pub(crate) struct Clock<'a> {
    scheduler: &'a Scheduler,
    stopwatch: Stopwatch,
    pub(super) stages: [Duration; STAGES.len()],
}

impl<'a> Clock<'a> {
    pub fn new(scheduler: &'a Scheduler, stopwatch: Stopwatch) -> Self {
        Self { scheduler, stopwatch, stages: Default::default() }
    }

    /// Gives the time since the last lap to a stage.
    #[inline(always)]
    pub fn lap(&mut self, stage: &'static str) {
        self.scheduler.end_stage(stage);
        debug_assert!(STAGES.contains(&stage));
        self.stages[STAGES.iter().position(|&name| name == stage).unwrap_or_default()] += self.stopwatch.lap();
    }
}
