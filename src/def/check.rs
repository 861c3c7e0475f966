//! Checks of single values, shared by definitions and live edits. NaN fails every one of them.

use std::ops::RangeInclusive;

use crate::Error;
use crate::limits::*;

/// A number as a message shows it: `0.5` and `1024`, but `1e39`.
pub(crate) fn show(value: f64) -> String {
    if value == 0.0 || (1e-4..1e6).contains(&value.abs()) { format!("{value}") } else { format!("{value:e}") }
}

pub(crate) fn finite(place: &str, value: f64) -> Result<(), Error> {
    if value.is_finite() { Ok(()) } else { Err(Error::invalid(place, format!("must be a finite number, not {value}"))) }
}

#[inline]
pub(crate) fn within(place: &str, value: f64, range: RangeInclusive<f64>) -> Result<(), Error> {
    if range.contains(&value) { Ok(()) } else { out_of_range(place, value, range) }
}

#[cold]
fn out_of_range(place: &str, value: f64, range: RangeInclusive<f64>) -> Result<(), Error> {
    finite(place, value)?;
    let (low, high, value) = (show(*range.start()), show(*range.end()), show(value));
    Err(Error::invalid(place, format!("must be from {low} to {high}, not {value}")))
}

/// Both components lie within `limit` of zero.
#[inline]
pub(crate) fn vector(place: &str, value: [f64; 2], limit: f64) -> Result<(), Error> {
    value.into_iter().try_for_each(|component| within(place, component, -limit..=limit))
}

#[inline]
pub(crate) fn position(place: &str, value: [f64; 2]) -> Result<(), Error> {
    vector(place, value, MAX_COORDINATE)
}

#[inline]
pub(crate) fn velocity(place: &str, value: [f64; 2]) -> Result<(), Error> {
    vector(place, value, MAX_SPEED)
}

#[inline]
pub(crate) fn spin(place: &str, value: f64) -> Result<(), Error> {
    within(place, value, -MAX_SPIN..=MAX_SPIN)
}

#[inline]
pub(crate) fn angle(place: &str, value: f64) -> Result<(), Error> {
    within(place, value, -MAX_ANGLE..=MAX_ANGLE)
}

/// A radius or a side.
pub(crate) fn size(place: &str, value: f64) -> Result<(), Error> {
    within(place, value, MIN_SIZE..=MAX_SIZE)
}

/// A damping rate or a frequency.
pub(crate) fn rate(place: &str, value: f64) -> Result<(), Error> {
    within(place, value, 0.0..=MAX_RATE)
}

pub(crate) fn positive(place: &str, value: f64) -> Result<(), Error> {
    finite(place, value)?;
    if value > 0.0 { Ok(()) } else { Err(Error::invalid(place, format!("must be above 0, not {}", show(value)))) }
}

/// A vector that is long enough to be normalised, in `f32` too.
pub(crate) fn direction(place: &str, value: [f64; 2]) -> Result<(), Error> {
    vector(place, value, MAX_COORDINATE)?;
    if value[0].abs().max(value[1].abs()) < 1e-12 {
        return Err(Error::invalid(place, "is a direction, so it cannot be zero"));
    }
    Ok(())
}

/// A `[low, high]` pair, in order and inside `range`.
pub(crate) fn interval(place: &str, [low, high]: [f64; 2], range: RangeInclusive<f64>) -> Result<(), Error> {
    within(place, low, range.clone())?;
    within(place, high, range)?;
    if low > high {
        return Err(Error::invalid(place, format!("must be [low, high], but {} is above {}", show(low), show(high))));
    }
    Ok(())
}
