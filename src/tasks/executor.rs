//! The pools that helpers run on, and the job queues that belong to each.
//!
//! A helper is called only for a vacant worker of a queue, and queues are used again by whichever world comes next.
//! So however short the calls are, and however busy the pool, only a few helpers are ever waiting in it.
//!
//! A forked child has a copy of each pool, but none of its threads. It gets new pools, and never touches the copies,
//! whose locks may have been held at the fork.

use std::error::Error as _;
use std::panic::catch_unwind;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::queue::JobQueue;

/// Work for another thread.
pub(crate) type Job = Box<dyn FnOnce() + Send>;
type Spawn = Box<dyn Fn(Job) + Send + Sync>;

pub(crate) struct Executor {
    /// Hands a helper to the pool.
    spawn: Spawn,
    /// The most workers that a queue can have, the calling thread included.
    pub threads: usize,
    /// Queues that no scheduler is using.
    idle: Mutex<Vec<Arc<JobQueue>>>,
}

impl Executor {
    /// For `Threads::Shared`.
    pub fn shared() -> Arc<Self> {
        static GLOBAL: LazyLock<PerProcess> = LazyLock::new(PerProcess::default);
        // Rayon gives its pools no identity, but a pool's thread never serves another.
        thread_local!(static ENCLOSING: PerProcess = PerProcess::with(Executor::new(None, rayon::current_num_threads())));

        let is_in_pool = rayon::current_thread_index().is_some();
        let enclosing = is_in_pool.then(|| ENCLOSING.try_with(PerProcess::original).ok().flatten()).flatten();
        enclosing.unwrap_or_else(|| {
            GLOBAL.get(|is_forked| if is_forked || is_in_pool { Self::like_global() } else { Self::global() })
        })
    }

    /// The calling thread, and a pool of the rest.
    pub fn own(threads: usize) -> Result<Self, ThreadPoolBuildError> {
        let rayon = (threads > 1).then(|| build(threads - 1)).transpose()?;
        Ok(Self::new(rayon, threads))
    }

    /// As [`Executor::own`], with fewer threads if the system refuses some.
    pub fn up_to(threads: usize) -> Self {
        Self::own(threads).unwrap_or_else(|_| Self::up_to(threads / 2))
    }

    fn global() -> Self {
        // Rayon panics if it has to start this pool by itself and cannot. Only WebAssembly is spared, and only then.
        let is_refused = !cfg!(target_family = "wasm")
            && ThreadPoolBuilder::new().build_global().is_err_and(|error| error.source().is_some());
        // If it was the program's own attempt that failed, nothing but the panic tells.
        match (!is_refused).then(|| catch_unwind(rayon::current_num_threads)) {
            Some(Ok(threads)) => Self::new(None, threads),
            _ => Self::like_global(),
        }
    }

    /// Stands in for a global pool that has no threads.
    fn like_global() -> Self {
        match build(0) {
            Ok(rayon) => {
                let threads = rayon.current_num_threads();
                Self::new(Some(rayon), threads)
            }
            Err(_) => Self::up_to(std::thread::available_parallelism().map_or(1, usize::from)),
        }
    }

    /// Without a pool, helpers go to that of the calling thread, or to the global one.
    fn new(rayon: Option<ThreadPool>, threads: usize) -> Self {
        match rayon {
            Some(rayon) => Self::lent(threads, Box::new(move |job| rayon.spawn(job))),
            None => Self::lent(threads, Box::new(rayon::spawn)),
        }
    }

    pub fn lent(threads: usize, spawn: Spawn) -> Self {
        Self { spawn, threads, idle: Mutex::default() }
    }

    pub(super) fn take_queue(&self) -> Arc<JobQueue> {
        self.idle().pop().unwrap_or_else(|| Arc::new(JobQueue::new(self.threads)))
    }

    pub(super) fn return_queue(&self, jobs: Arc<JobQueue>) {
        self.idle().push(jobs);
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Arc<JobQueue>>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn call_helpers(&self, jobs: &Arc<JobQueue>) {
        for worker in jobs.take_vacant_workers() {
            let jobs = Arc::clone(jobs);
            (self.spawn)(Box::new(move || jobs.help(worker)));
        }
    }
}

/// To rayon, no threads means its default: one for each core, or `RAYON_NUM_THREADS`.
fn build(threads: usize) -> Result<ThreadPool, ThreadPoolBuildError> {
    ThreadPoolBuilder::new().num_threads(threads).thread_name(|number| format!("jostle-{}", number + 1)).build()
}

/// An executor for the process that made this, and a list of those for the processes forked from it.
pub(crate) struct PerProcess {
    process: u32,
    executor: OnceLock<Arc<Executor>>,
    child: OnceLock<Box<Self>>,
}

impl Default for PerProcess {
    fn default() -> Self {
        Self { process: process_id(), executor: OnceLock::new(), child: OnceLock::new() }
    }
}

impl PerProcess {
    pub fn with(executor: Executor) -> Self {
        Self { process: process_id(), executor: Arc::new(executor).into(), child: OnceLock::new() }
    }

    /// This process's executor. If it has none yet, `start` makes it, and is told whether there has been a fork.
    pub fn get(&self, start: impl FnOnce(bool) -> Executor) -> Arc<Executor> {
        let (process, mut entry) = (process_id(), self);
        while entry.process != process {
            entry = entry.child.get_or_init(Box::default);
        }
        Arc::clone(entry.executor.get_or_init(|| Arc::new(start(self.process != process))))
    }

    /// The first executor, unless there has been a fork since.
    fn original(&self) -> Option<Arc<Executor>> {
        self.executor.get().filter(|_| self.process == process_id()).cloned()
    }
}

impl Drop for PerProcess {
    fn drop(&mut self) {
        if self.process != process_id() {
            // Dropping a pool takes its threads' locks to wake them.
            std::mem::forget(self.executor.take());
        }
    }
}

/// Only Unix forks, and WebAssembly has no process to ask about.
fn process_id() -> u32 {
    if cfg!(unix) { std::process::id() } else { 0 }
}
