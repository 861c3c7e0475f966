//! Sums over the steps of a run, and over the same steps as they would run on more cores. Times are in seconds.

use std::collections::BTreeMap;

use jostle::command::recording::{Timeline, makespans};

use super::stretches::{Name, duration, length, stretches};

#[derive(Clone, Copy, Default)]
pub struct Total {
    pub time: f64,
    pub phases: usize,
    pub tasks: usize,
}

#[derive(Default)]
pub struct Summary {
    pub steps: usize,
    pub time: f64,
    pub totals: BTreeMap<Name, Total>,
    /// By thread.
    pub busy: Vec<f64>,
    /// With its number, from 1.
    pub slowest: (usize, Timeline),
    pub last: Timeline,
}

impl Summary {
    pub fn new(threads: usize) -> Self {
        Self { busy: vec![0.0; threads], ..Self::default() }
    }

    pub fn add(&mut self, step: &Timeline) {
        self.steps += 1;
        self.time += duration(step);
        for stretch in stretches(step) {
            let total = self.totals.entry(stretch.name).or_default();
            total.time += length(&stretch.time);
            total.phases += usize::from(stretch.phase.is_some());
            total.tasks += stretch.tasks.len();
            stretch.work().for_each(|task| self.busy[task.thread] += length(&task.time));
        }
        if duration(step) >= duration(&self.slowest.1) {
            self.slowest = (self.steps, step.clone());
        }
        self.last.clone_from(step);
    }

    /// What the slowest step spent on each name beyond a mean step, the most first.
    pub fn excesses(&self) -> Vec<(Name, f64)> {
        let mut excess: BTreeMap<_, _> =
            self.totals.iter().map(|(&name, total)| (name, -total.time / self.steps as f64)).collect();
        for stretch in stretches(&self.slowest.1) {
            *excess.entry(stretch.name).or_default() += length(&stretch.time);
        }
        let mut excess = Vec::from_iter(excess);
        excess.sort_by(|one, two| two.1.total_cmp(&one.1));
        excess
    }
}

/// Made from steps that are laid out on one thread.
pub struct Projection {
    pub cores: Vec<usize>,
    pub barrier: f64,
    /// By name, then as `cores`.
    pub times: BTreeMap<Name, Vec<f64>>,
    /// What no number of cores could shorten: the serial work, and each phase's longest task.
    pub critical: f64,
}

impl Projection {
    pub fn new(cores: Vec<usize>, barrier: f64) -> Self {
        Self { cores, barrier, times: BTreeMap::new(), critical: 0.0 }
    }

    pub fn add(&mut self, step: &Timeline) {
        let mut columns: Vec<_> = self.cores.iter().map(|&cores| (cores, makespans(step, cores))).collect();
        for stretch in stretches(step) {
            self.critical += stretch.work().map(|task| length(&task.time)).fold(0.0, f64::max);
            let times = self.times.entry(stretch.name).or_insert_with(|| vec![0.0; self.cores.len()]);
            for (time, (cores, makespans)) in times.iter_mut().zip(&mut columns) {
                let makespan = stretch.phase.and_then(|_| makespans.next());
                let shared = makespan.filter(|_| *cores > 1 && stretch.tasks.len() > 1);
                *time += shared.map_or(length(&stretch.time), |makespan| makespan + self.barrier);
            }
        }
    }

    pub fn time(&self, column: usize) -> f64 {
        self.times.values().map(|times| times[column]).sum()
    }
}

#[cfg(test)]
mod tests {
    use jostle::command::recording::{Phase, Task};

    use super::*;

    #[test]
    fn a_projection_keeps_the_serial_work_and_shares_out_the_tasks() {
        let tasks = [1.0, 3.0, 5.0, 7.0].map(|start| Task { thread: 0, time: start..start + 2.0 }).into();
        let phases = vec![Phase { name: "tiles", time: 1.0..9.0, tasks: 0..4, backwards: false }];
        let step = Timeline {
            stages: vec![("sort", 0.5), ("solver", 10.0)],
            phases,
            tasks,
            weights: (vec![1; 4], 4),
            max_threads: 4,
        };
        let mut projection = Projection::new(vec![1, 2, 3, 64], 0.25);
        projection.add(&step);
        assert_eq!([0, 1, 2, 3].map(|column| projection.time(column)), [10.0, 6.25, 6.25, 4.25]);
        assert_eq!((projection.critical, projection.times[&["solver", "serial"]][3]), (4.0, 1.5));
    }
}
