//! Runs the phases of one step or one bulk call, and times them.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

use super::executor::Executor;
use super::queue::{Deal, JobQueue, Order};
use super::{Share, each, share};
use crate::profile::{Recording, Stopwatch, Task, Timeline, Zone};

/// Runs parallel phases, one after another. The default scheduler is the calling thread alone.
#[derive(Default)]
pub(crate) struct Scheduler {
    parallel: Option<(Arc<Executor>, Arc<JobQueue>)>,
    shared_time: Cell<Duration>,
    backwards: Cell<bool>,
    deals: RefCell<[Deal; 2]>,
    recording: Option<RefCell<Recording>>,
}

impl Scheduler {
    pub(super) fn new(executor: Arc<Executor>, max_threads: usize) -> Self {
        let (jobs, mut scheduler) = (executor.take_queue(), Self::default());
        jobs.open(executor.threads.min(max_threads));
        scheduler.parallel = Some((executor, jobs));
        scheduler
    }

    pub fn recording(mut self, recording: Option<Recording>) -> Self {
        self.recording = recording.map(RefCell::new);
        self
    }

    pub fn into_timeline(mut self) -> Option<Timeline> {
        self.recording.take().map(|recording| recording.into_inner().timeline)
    }

    #[inline]
    pub fn end_stage(&self, name: &'static str) {
        self.recording.iter().for_each(|recording| recording.borrow_mut().end_stage(name));
    }

    /// Calls `task` with the number and the item of each task in `work`, and returns when all are done.
    pub fn run<W: Share>(&self, zone: Zone, work: W, task: impl Fn(usize, W::Item) + Sync) {
        // One copy of the task in the machine code serves every way of running it.
        let task: &(dyn Fn(usize, W::Item) + Sync) = &|number, item| zone.around(|| task(number, item));
        let Some(recording) = self.recording.as_ref().filter(|_| work.tasks() > 0) else {
            return self.share_out(work, |_, number, item| task(number, item));
        };
        let start = recording.borrow().start;
        recording.borrow_mut().phase(zone.name, work.tasks(), self.backwards.get(), |records| {
            self.share_out((work, each(records)), |thread, number, (item, record)| {
                let began = start.seconds();
                task(number, item);
                *record = Task { thread, time: began..start.seconds() };
            });
        });
    }

    /// `task` is told its thread first.
    fn share_out<W: Share>(&self, work: W, task: impl Fn(usize, usize, W::Item) + Sync) {
        let (count, backwards) = (work.tasks(), self.backwards.get());
        let stopwatch = if count > 1 { Stopwatch::start() } else { Stopwatch::OFF };
        let threads = match &self.parallel {
            Some((executor, jobs)) if count > 1 => {
                jobs.run(work, Order { deals: &*self.deals.borrow(), backwards }, || executor.call_helpers(jobs), task);
                jobs.workers()
            }
            _ => {
                share::in_order(work, backwards, |number, item| task(0, number, item));
                1
            }
        };
        if count > threads {
            self.shared_time.update(|time| time + stopwatch.elapsed().mul_f64(1.0 - threads as f64 / count as f64));
        }
    }

    /// Takes the work in each region, for the phases that have a task for each, or for each of the first `tiles`.
    pub fn weigh(&self, regions: impl ExactSizeIterator<Item = usize> + Clone, tiles: usize) {
        if let Some((_, jobs)) = &self.parallel {
            self.deals.replace(deals(regions.clone(), tiles, jobs.workers()));
        }
        if let Some(recording) = &self.recording {
            let weights = &mut recording.borrow_mut().timeline.weights;
            weights.0.clear();
            weights.0.extend(regions);
            weights.1 = tiles;
        }
    }

    /// Reverses the order in which tasks are taken. A phase then starts with the tiles that the last left in the cache.
    pub fn reverse(&self) -> &Self {
        self.backwards.set(!self.backwards.get());
        self
    }

    /// The time that a thread for each task would have saved so far, were a phase's tasks all alike.
    pub fn shared_time(&self) -> Duration {
        self.shared_time.get()
    }
}

pub(crate) fn deals(regions: impl ExactSizeIterator<Item = usize> + Clone, tiles: usize, workers: usize) -> [Deal; 2] {
    [Deal::new(regions.clone().take(tiles), workers), Deal::new(regions, workers)]
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        if let Some((executor, jobs)) = self.parallel.take() {
            executor.return_queue(jobs);
        }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;
    use crate::profile::zone;
    use crate::tasks::{Pool, Threads, chunks};

    #[test]
    fn every_task_runs_once_in_every_phase() {
        let scheduler = Pool::new(Threads::Own(4)).unwrap().scheduler(4);
        let mut counts = vec![0_usize; 1000];
        for len in 1..200 {
            scheduler.run(zone!("test"), chunks(&mut counts, len), |task, chunk| {
                chunk.iter_mut().enumerate().for_each(|(i, count)| *count += task * len + i);
            });
        }
        assert!(counts.iter().enumerate().all(|(i, &count)| count == 199 * i));
    }

    #[test]
    fn a_poster_that_has_parked_is_woken_and_a_helper_that_has_left_is_called_again() {
        let (scheduler, poster) = (Pool::new(Threads::Own(2)).unwrap().scheduler(2), std::thread::current().id());
        let is_helped = || {
            let mut helped = [false; 2];
            std::thread::sleep(Duration::from_millis(5));
            scheduler.run(zone!("test"), each(&mut helped), |_, helped| {
                *helped = std::thread::current().id() != poster;
                std::thread::sleep(Duration::from_millis(if *helped { 20 } else { 10 }));
            });
            helped.contains(&true)
        };
        // A helper may be too late for a phase.
        assert_eq!((0..1000).filter(|_| is_helped()).take(3).count(), 3);
    }

    #[test]
    fn a_panic_in_a_task_reaches_the_caller() {
        let scheduler = Pool::new(Threads::Own(2)).unwrap().scheduler(2);
        let run = || scheduler.run(zone!("test"), each(&mut [0; 8]), |task, _| assert_ne!(task, 7));
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_err());
    }
}
