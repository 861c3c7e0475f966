//! How long a thread spins before it parks.

use std::sync::LazyLock;
use std::time::Duration;

use crate::profile::Stopwatch;

/// A few times what it takes to wake a thread. Most waits between phases are shorter.
const SPIN_TIME: Duration = Duration::from_micros(200);
/// Between two looks at the clock.
const POLLS: u32 = 64;
/// Ends the wait where the clock stands still, as in WebAssembly.
const MOST_POLLS: u32 = 1 << 18;

/// Asking the system reads files, so it is done once.
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

pub(super) struct Patience {
    workers: usize,
    polls: u32,
    since: Option<Stopwatch>,
}

impl Patience {
    pub fn new(workers: usize) -> Self {
        Self { workers, polls: 0, since: None }
    }

    /// Waits for a moment, or returns false if it is time to park.
    pub fn waits(&mut self) -> bool {
        self.polls += 1;
        if cfg!(all(test, loom)) {
            // Loom explores every poll.
            return self.polls < 2;
        }
        std::hint::spin_loop();
        if !self.polls.is_multiple_of(POLLS) {
            return true;
        }
        // Yielding to another process costs milliseconds, but so does spinning while a worker waits for the core.
        if self.workers > *CORES {
            std::thread::yield_now();
        }
        self.polls < MOST_POLLS && self.since.get_or_insert_with(Stopwatch::start).elapsed() < SPIN_TIME
    }
}
