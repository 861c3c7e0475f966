//! The record of one step that `jostle profile` reads: when each stage, phase and task ran.
#![cfg_attr(not(feature = "_command"), allow(dead_code))]

use std::ops::Range;

use super::Stopwatch;

/// Times are in seconds since the step began. What lies between the phases ran on the stepping thread alone.
#[derive(Clone, Default)]
pub struct Timeline {
    /// Each stage's name and its end, in order.
    pub stages: Vec<(&'static str, f64)>,
    /// In order.
    pub phases: Vec<Phase>,
    /// Phase by phase.
    pub tasks: Vec<Task>,
    /// What the scheduler knew of the work in each region, and how many of those are tiles.
    pub weights: (Vec<usize>, usize),
    /// The most threads that the step would have used.
    pub max_threads: usize,
}

/// Tasks that may run side by side. The next phase waits for them all.
#[derive(Clone)]
pub struct Phase {
    /// That of its tasks' Tracy zones.
    pub name: &'static str,
    /// Its barrier included.
    pub time: Range<f64>,
    /// Among the timeline's.
    pub tasks: Range<usize>,
    /// Whether each thread begins with the last of its share.
    pub backwards: bool,
}

/// What one thread takes at a time.
#[derive(Clone, Default)]
pub struct Task {
    /// The stepping thread is 0.
    pub thread: usize,
    /// Without the wait for it.
    pub time: Range<f64>,
}

/// A timeline in the making.
pub(crate) struct Recording {
    pub timeline: Timeline,
    pub start: Stopwatch,
}

impl Recording {
    /// Uses the memory of an older timeline.
    pub fn new(mut timeline: Timeline, start: Stopwatch, max_threads: usize) -> Self {
        timeline.max_threads = max_threads.max(1);
        timeline.stages.clear();
        timeline.phases.clear();
        timeline.tasks.clear();
        Self { timeline, start }
    }

    pub fn end_stage(&mut self, name: &'static str) {
        self.timeline.stages.push((name, self.start.seconds()));
    }

    /// Records a phase of `count` tasks, whose records `run` fills in.
    pub fn phase(&mut self, name: &'static str, count: usize, backwards: bool, run: impl FnOnce(&mut [Task])) {
        let (Timeline { phases, tasks, .. }, start) = (&mut self.timeline, self.start.seconds());
        let first = tasks.len();
        tasks.resize(first + count, Task::default());
        run(&mut tasks[first..]);
        phases.push(Phase { name, time: start..self.start.seconds(), tasks: first..first + count, backwards });
    }
}
