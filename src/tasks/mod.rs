//! The threads of a step.
//!
//! A step is some forty short parallel phases. A rayon fork and join for each would cost more than a small world's
//! whole step, and would hand a tile to another core each time. So the stepping thread posts phases on a [`JobQueue`],
//! and helpers, which are ordinary jobs of a pool, stay at it while phases come. The stepping thread works too and
//! never waits for a helper to arrive, so a busy pool slows a step down but cannot block it.

mod executor;
mod inbox;
mod queue;
mod scheduler;
mod share;
mod zeros;

use std::sync::Arc;

use executor::{Executor, Job, PerProcess};
pub(crate) use inbox::Inbox;
pub(crate) use scheduler::Scheduler;
pub(crate) use share::{Either, Share, atomic, chain, chunks, each, only, ranges};
pub(crate) use zeros::Zeros;
#[cfg(feature = "_command")]
pub(crate) use {queue::Order, queue::replay, scheduler::deals};

use crate::error::{Error, ErrorKind};
use crate::limits::MAX_THREADS;

/// Regions for one task, where there are only a few words to read of each.
pub(crate) const FEW_WORDS: usize = 40;

/// Where a world's steps run. The results are the same, bit for bit, whichever is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Threads {
    /// On the rayon pool of the caller: the one it runs in, or else the global one.
    ///
    /// In a forked child, or if the system refuses the global pool its threads, a pool of jostle's own stands in, with
    /// fewer threads if need be.
    #[default]
    Shared,
    /// On this many threads: the calling one, and a pool that belongs to the world. A forked child starts its own.
    Own(usize),
    /// On the calling thread alone, with no pool.
    One,
}

/// A choice of [`Threads`], ready for work.
#[derive(Clone, Default)]
pub(crate) enum Pool {
    #[default]
    Shared,
    Own(usize, Arc<PerProcess>),
    Lent(Arc<Executor>),
    One,
}

impl Pool {
    pub fn new(choice: Threads) -> Result<Self, Error> {
        match choice {
            Threads::Shared => Ok(Self::Shared),
            Threads::One | Threads::Own(1) => Ok(Self::One),
            Threads::Own(count) => match Executor::own(checked(count)?) {
                Ok(executor) => Ok(Self::Own(count, Arc::new(PerProcess::with(executor)))),
                Err(cause) => Err(Error::new(ErrorKind::Io, "threads", format!("cannot start {count}: {cause}"))),
            },
        }
    }

    pub fn lent(threads: usize, spawn: impl Fn(Job) + Send + Sync + 'static) -> Result<Self, Error> {
        Ok(Self::Lent(Arc::new(Executor::lent(checked(threads)?, Box::new(spawn)))))
    }

    pub fn threads(&self) -> usize {
        self.executor().map_or(1, |executor| executor.threads)
    }

    /// A scheduler of at most `max` threads, for one step or one bulk call.
    #[inline]
    pub fn scheduler(&self, max: usize) -> Scheduler {
        let executor = (max > 1).then(|| self.executor()).flatten().filter(|executor| executor.threads > 1);
        executor.map_or_else(Scheduler::default, |executor| Scheduler::new(executor, max))
    }

    fn executor(&self) -> Option<Arc<Executor>> {
        match self {
            Self::Shared => Some(Executor::shared()),
            Self::Own(count, executors) => Some(executors.get(|_| Executor::up_to(*count))),
            Self::Lent(executor) => Some(Arc::clone(executor)),
            Self::One => None,
        }
    }
}

fn checked(threads: usize) -> Result<usize, Error> {
    let refused = || Error::invalid("threads", format!("must be from 1 to {MAX_THREADS}, not {threads}"));
    (1..=MAX_THREADS).contains(&threads).then_some(threads).ok_or_else(refused)
}
