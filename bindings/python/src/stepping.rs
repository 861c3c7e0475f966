//! Stepping without the GIL.

use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::error::{OrRaise, invalid};
use crate::input::count;

/// How long steps go on before Python may see a signal. Taking the GIL back after every step could cost the
/// interpreter's whole switch interval each time.
const STRETCH: Duration = Duration::from_millis(50);

/// Has `step` take so many steps, up to `at_once` in a call, and returns its last result. Ctrl-C stops it between two.
pub fn run<T: Send>(
    py: Python<'_>,
    steps: i64,
    at_once: usize,
    mut step: impl FnMut(usize) -> Result<T, jostle::Error> + Send,
) -> PyResult<T> {
    if steps < 1 {
        return Err(invalid("steps", format_args!("must be at least 1, not {steps}")));
    }
    let mut left = count("steps", steps)?;
    loop {
        let stretch = py.detach(|| {
            let start = Instant::now();
            loop {
                let last = step(left.min(at_once));
                left = left.saturating_sub(at_once);
                if last.is_err() || left == 0 || start.elapsed() > STRETCH {
                    return last;
                }
            }
        });
        if stretch.is_err() || left == 0 {
            return stretch.or_raise();
        }
        py.check_signals()?;
    }
}
