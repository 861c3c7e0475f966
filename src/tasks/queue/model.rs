//! The queue's protocol under loom, which tries the orders and stale reads that the memory model allows.
//! `.ci/slow loom` runs it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use loom::cell::UnsafeCell;
use loom::thread::{self, JoinHandle};

use super::{JobQueue, Order};
use crate::tasks::each;

/// Plain memory. Loom fails if a write to it is not ordered with every other access.
#[derive(Default)]
struct Plain(UnsafeCell<usize>);

// SAFETY: loom runs one thread at a time, and reports what would have been a race.
unsafe impl Sync for Plain {}

impl Plain {
    fn get(&self) -> usize {
        // SAFETY: as above.
        self.0.with(|value| unsafe { *value })
    }

    fn set(&self, new: usize) {
        // SAFETY: as above.
        self.0.with_mut(|value| unsafe { *value = new });
    }
}

fn model(preemptions: usize, test: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.check(test);
}

/// A helper that looks for tasks at any moment. It does not wait for a phase, so safety cannot lean on that.
fn eager_helper(jobs: &Arc<JobQueue>, worker: usize) -> JoinHandle<()> {
    let jobs = Arc::clone(jobs);
    thread::spawn(move || jobs.work(worker))
}

fn opened(workers: usize) -> Arc<JobQueue> {
    let jobs = Arc::new(JobQueue::new(workers));
    jobs.open(workers);
    jobs
}

/// Checks that each task runs once, with this phase's closure, and only while the poster waits.
fn phase(jobs: &JobQueue, tasks: usize, backwards: bool, mark: usize) {
    let (frame, mut items) = (Plain::default(), Vec::from_iter((0..tasks).map(|_| Plain::default())));
    frame.set(mark);
    jobs.run(
        each(&mut items),
        Order { deals: &[], backwards },
        || (),
        |_, task, item| item.set(item.get() + frame.get() + task),
    );
    // This stands for the end of the closure's life.
    frame.set(0);
    assert!(items.iter().map(Plain::get).eq(mark..mark + tasks));
}

#[test]
fn a_helper_may_be_late_for_a_phase_that_looks_like_the_last() {
    model(2, || {
        let jobs = opened(2);
        let helper = eager_helper(&jobs, 1);
        phase(&jobs, 2, false, 10);
        phase(&jobs, 2, true, 20);
        helper.join().unwrap();
    });
}

#[test]
fn two_helpers_steal_from_both_ends() {
    model(1, || {
        let jobs = opened(3);
        let helpers = [1, 2].map(|worker| eager_helper(&jobs, worker));
        phase(&jobs, 3, false, 10);
        helpers.into_iter().for_each(|helper| helper.join().unwrap());
    });
}

#[test]
fn a_helper_may_outlast_the_call_that_had_room_for_it() {
    model(2, || {
        let jobs = opened(3);
        let helper = eager_helper(&jobs, 2);
        phase(&jobs, 2, false, 10);
        jobs.open(2);
        phase(&jobs, 2, false, 20);
        helper.join().unwrap();
    });
}

#[test]
fn a_panic_reaches_the_poster_and_the_helper_leaves() {
    model(3, || {
        let (jobs, mut items) = (opened(2), [Plain::default(), Plain::default()]);
        let (worker, helper_jobs) = (jobs.take_vacant_workers().next().unwrap(), Arc::clone(&jobs));
        let helper = thread::spawn(move || helper_jobs.help(worker));
        let task = |_, task, item: &mut Plain| if task == 1 { resume_unwind(Box::new(())) } else { item.set(1) };
        assert!(catch_unwind(AssertUnwindSafe(|| jobs.run(each(&mut items), Order::default(), || (), task))).is_err());
        assert_eq!(items[0].get(), 1);
        helper.join().unwrap();
        assert_eq!(jobs.take_vacant_workers().next(), Some(worker));
    });
}
