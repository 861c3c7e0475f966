//! Timers, which are always on; the timeline of a step, on request; and zones, which Tracy sees.

mod timeline;
mod zone;

use std::time::Duration;

#[cfg(feature = "_command")]
pub use timeline::Phase;
pub(crate) use timeline::Recording;
pub use timeline::{Task, Timeline};
#[cfg(feature = "tracy")]
pub(crate) use zone::listener;
pub(crate) use zone::{Zone, frame, zone};

/// Reads zero on WebAssembly without an operating system, which has no clock.
#[derive(Clone, Copy)]
pub(crate) struct Stopwatch(Option<std::time::Instant>);

impl Stopwatch {
    /// Always reads zero.
    pub const OFF: Self = Self(None);

    pub fn start() -> Self {
        Self((!cfg!(all(target_family = "wasm", target_os = "unknown"))).then(std::time::Instant::now))
    }

    pub fn elapsed(self) -> Duration {
        self.0.map_or(Duration::ZERO, |start| start.elapsed())
    }

    pub fn seconds(self) -> f64 {
        self.elapsed().as_secs_f64()
    }

    /// The time since the start or the last lap.
    pub fn lap(&mut self) -> Duration {
        let (before, now) = (*self, Self(self.0.map(|_| std::time::Instant::now())));
        *self = now;
        now.0.zip(before.0).map_or(Duration::ZERO, |(now, before)| now - before)
    }
}
