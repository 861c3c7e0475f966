//! Stage timers, which are always on, and Tracy's zones, which exist only with the `tracy` feature.

use std::time::Duration;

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

    /// The time since the start or the last lap.
    pub fn lap(&mut self) -> Duration {
        let (before, now) = (*self, Self(self.0.map(|_| std::time::Instant::now())));
        *self = now;
        now.0.zip(before.0).map_or(Duration::ZERO, |(now, before)| now - before)
    }
}

/// Opens a Tracy zone that lasts to the end of the block.
macro_rules! zone {
    ($name:expr) => {
        #[cfg(feature = "tracy")]
        let _zone = tracy_client::Client::start().span(tracy_client::span_location!($name), 0);
    };
}
pub(crate) use zone;

/// Ends a Tracy frame, with a point on each named plot.
macro_rules! frame {
    ($($name:literal => $value:expr),*) => {
        #[cfg(feature = "tracy")]
        {
            let client = tracy_client::Client::start();
            $(client.plot(tracy_client::plot_name!($name), $value as f64);)*
            client.frame_mark();
        }
    };
}
pub(crate) use frame;
