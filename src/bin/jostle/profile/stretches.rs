//! A step as a row of stretches: its phases, and the serial work between them.

use std::ops::Range;

use jostle::command::recording::{Phase, Task, Timeline};

/// A stage, and a phase of it or [`SERIAL`].
pub type Name = [&'static str; 2];
pub const SERIAL: &str = "serial";

pub struct Stretch<'a> {
    pub name: Name,
    pub time: Range<f64>,
    pub phase: Option<&'a Phase>,
    pub tasks: &'a [Task],
}

pub fn length(time: &Range<f64>) -> f64 {
    time.end - time.start
}

pub fn duration(step: &Timeline) -> f64 {
    step.stages.last().map_or(0.0, |&(_, end)| end)
}

/// They cover the step, in order.
pub fn stretches(step: &Timeline) -> Vec<Stretch<'_>> {
    let (mut all, mut phases, mut now) = (Vec::new(), step.phases.iter().peekable(), 0.0);
    for &(stage, end) in &step.stages {
        let serial = |time: Range<f64>| Stretch { name: [stage, SERIAL], time, phase: None, tasks: &[] };
        while let Some(phase) = phases.next_if(|phase| phase.time.end <= end) {
            let (time, tasks) = (phase.time.clone(), &step.tasks[phase.tasks.clone()]);
            all.push(serial(std::mem::replace(&mut now, time.end)..time.start));
            all.push(Stretch { name: [stage, phase.name], time, phase: Some(phase), tasks });
        }
        all.push(serial(std::mem::replace(&mut now, end)..end));
    }
    all
}

/// From two runs of a step, one on a single thread in which each piece of work takes the lesser of its times. That
/// leaves out the moments in which the system had the core.
pub fn least(one: &Timeline, two: &Timeline) -> Timeline {
    let (mut least, mut now) =
        (Timeline { weights: one.weights.clone(), max_threads: one.max_threads, ..Timeline::default() }, 0.0);
    for (one, two) in stretches(one).iter().zip(stretches(two)) {
        let (start, first) = (now, least.tasks.len());
        for (ours, theirs) in one.work().zip(two.work()) {
            let end = now + length(&ours.time).min(length(&theirs.time));
            let time = std::mem::replace(&mut now, end)..end;
            least.tasks.extend(one.phase.map(|_| Task { thread: 0, time }));
        }
        let tasks = first..least.tasks.len();
        least.phases.extend(one.phase.map(|phase| Phase { time: start..now, tasks, ..phase.clone() }));
        least.stages.pop_if(|&mut (stage, _)| stage == one.name[0]);
        least.stages.push((one.name[0], now));
    }
    least
}

impl Stretch<'_> {
    /// What each thread did in it.
    pub fn work(&self) -> impl Iterator<Item = Task> {
        self.tasks.iter().cloned().chain(self.phase.is_none().then(|| Task { thread: 0, time: self.time.clone() }))
    }
}
