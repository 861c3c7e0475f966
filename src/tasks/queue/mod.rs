//! Where the stepping thread posts a phase and all threads claim its tasks.
//!
//! Each worker has a queue: the same run of tasks in every phase, so a tile stays in one core's cache. A thread takes
//! from one end of its own queue, then from the other end of the others'.
#![allow(unsafe_code)]

mod deal;
#[cfg(all(test, loom))]
mod model;
mod patience;
#[cfg(feature = "_command")]
pub(crate) mod replay;

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::PoisonError;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

#[cfg(all(test, loom))]
use loom::sync::{Condvar, Mutex, atomic};
#[cfg(not(all(test, loom)))]
use std::sync::{Condvar, Mutex, atomic};

use self::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};
pub(crate) use self::deal::Deal;
use self::deal::share_of;
use self::patience::Patience;
use super::Share;

/// Marks the count of tasks while the poster sleeps.
const PARKED: usize = 1 << (usize::BITS - 1);

type Task<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// How a phase's tasks are taken.
#[derive(Clone, Copy, Default)]
pub(crate) struct Order<'a> {
    /// The one for its number of tasks counts.
    pub deals: &'a [Deal],
    pub backwards: bool,
}

impl<'a> Order<'a> {
    /// A deal is never taken backwards.
    fn of(self, tasks: usize) -> (Option<&'a Deal>, bool) {
        let deal = self.deals.iter().find(|deal| deal.len() == tasks);
        (deal, self.backwards && deal.is_none())
    }
}

#[derive(Default)]
#[repr(align(128))]
struct Padded<T>(T);

#[derive(Default)]
pub(super) struct JobQueue {
    /// Each worker's unclaimed tasks: the first in the low half, the end in the high half. Worker 0 is the poster's.
    queues: Vec<Padded<AtomicU64>>,
    taken: Vec<AtomicBool>,
    phase: Padded<AtomicUsize>,
    /// Points at a [`Task`] on the poster's stack, for as long as a task is unfinished.
    job: AtomicPtr<()>,
    /// Tasks, plus [`PARKED`].
    unfinished: Padded<AtomicUsize>,
    parking: (Mutex<()>, Condvar),
    /// How many take part in the present call. The other queues are empty, so a stale value does no harm.
    workers: AtomicUsize,
    backwards: AtomicBool,
    posting: AtomicBool,
    panic: std::sync::Mutex<Option<Box<dyn Any + Send>>>,
}

impl JobQueue {
    pub fn new(max_workers: usize) -> Self {
        Self {
            queues: (0..max_workers).map(|_| Padded::default()).collect(),
            taken: (0..max_workers).map(|_| AtomicBool::new(false)).collect(),
            workers: AtomicUsize::new(1),
            ..Self::default()
        }
    }

    /// Begins a step or a bulk call.
    pub fn open(&self, workers: usize) {
        self.workers.store(workers.clamp(1, self.queues.len()), Relaxed);
    }

    pub fn workers(&self) -> usize {
        self.workers.load(Relaxed)
    }

    pub fn take_vacant_workers(&self) -> impl Iterator<Item = usize> {
        let takes = |taken: &AtomicBool| !taken.load(SeqCst) && !taken.swap(true, Relaxed);
        (1..self.workers()).filter(move |&worker| takes(&self.taken[worker]))
    }

    /// `task` gets the worker, and the number and the item of a task. `call_helpers` runs once the phase is posted.
    pub fn run<W: Share>(
        &self,
        work: W,
        order: Order,
        call_helpers: impl FnOnce(),
        task: impl Fn(usize, usize, W::Item) + Sync,
    ) {
        let (count, workers) = (work.tasks(), self.workers());
        assert!(u32::try_from(count).is_ok() && !self.posting.swap(true, Acquire), "one phase at a time");
        let (deal, backwards) = order.of(count);
        let job: Task = &|worker, place| {
            let number = deal.map_or(place, |deal| deal.task(place));
            // SAFETY: the queues below hold each place under `count` once, and a claim removes it. A deal of that
            // length gives each place another number under `count`.
            task(worker, number, unsafe { work.take(number) });
        };
        self.job.store((&raw const job).cast_mut().cast(), Relaxed);
        self.backwards.store(backwards, Relaxed);
        self.unfinished.0.store(count, Relaxed);
        for (worker, queue) in (0..workers).zip(&self.queues) {
            let Range { start, end } = share_of(worker, workers, count);
            queue.0.store(start as u64 | (end as u64) << 32, Release);
        }
        self.phase.0.fetch_add(1, SeqCst);
        self.catch(call_helpers);
        self.work(0);
        self.wait_for_tasks();
        self.posting.store(false, Release);
        let panic = self.panic.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(payload) = panic {
            resume_unwind(payload);
        }
    }

    fn wait_for_tasks(&self) {
        let mut patience = Patience::new(self.workers());
        while self.unfinished.0.load(Acquire) != 0 {
            if !patience.waits() {
                let mut lock = self.parking.0.lock().unwrap_or_else(PoisonError::into_inner);
                while self.unfinished.0.fetch_or(PARKED, Acquire) & !PARKED != 0 {
                    lock = self.parking.1.wait(lock).unwrap_or_else(PoisonError::into_inner);
                }
                return;
            }
        }
    }

    /// Works on phases as they come. When none has come for a while, it goes back to its pool, which parks the thread.
    pub fn help(&self, worker: usize) {
        let (mut seen, mut patience) = (usize::MAX, Patience::new(self.workers()));
        loop {
            let phase = self.phase.0.load(Acquire);
            // A small call may have no use for it.
            if phase != seen && worker < self.workers() {
                (seen, patience) = (phase, Patience::new(self.workers()));
                self.work(worker);
            } else if !patience.waits() {
                // Either the poster finds the worker vacant, or this finds its phase.
                self.taken[worker].store(false, SeqCst);
                if self.phase.0.load(SeqCst) == phase || self.taken[worker].swap(true, Relaxed) {
                    return;
                }
            }
        }
    }

    fn work(&self, worker: usize) {
        let mut done = 0;
        for queue in rounds_of(worker, self.workers()) {
            while let Some(task) = self.claim(queue, (queue == worker) != self.backwards.load(Relaxed)) {
                // SAFETY: the claim read a queue that `run` filled after it stored the job, and `run` cannot return
                // or post again until this task is counted as finished, below.
                let job = unsafe { *self.job.load(Relaxed).cast::<Task>() };
                self.catch(|| job(worker, task));
                done += 1;
            }
        }
        if done > 0 && self.unfinished.0.fetch_sub(done, Release) == PARKED + done {
            // With the lock, the poster is either waiting or has yet to look.
            drop(self.parking.0.lock());
            self.parking.1.notify_one();
        }
    }

    /// Keeps a panic until the phase is over: its tasks borrow from the poster's stack.
    fn catch(&self, work: impl FnOnce()) {
        if let Err(payload) = catch_unwind(AssertUnwindSafe(work)) {
            self.panic.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(payload);
        }
    }

    fn claim(&self, queue: usize, from_front: bool) -> Option<usize> {
        let queue = &self.queues[queue].0;
        let mut seen = queue.load(Relaxed);
        loop {
            let (first, end) = (seen as u32, (seen >> 32) as u32);
            if first >= end {
                return None;
            }
            let (rest, task) = if from_front { (seen + 1, first) } else { (seen - (1 << 32), end - 1) };
            match queue.compare_exchange_weak(seen, rest, AcqRel, Relaxed) {
                Ok(_) => return Some(task as usize),
                Err(now) => seen = now,
            }
        }
    }
}

/// The queues that a worker takes from, in order.
fn rounds_of(worker: usize, workers: usize) -> impl Iterator<Item = usize> {
    (worker..workers).chain(0..worker)
}
