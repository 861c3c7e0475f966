//! The one exception, and warnings.

use std::ffi::CString;
use std::fmt::Display;

use jostle::ErrorKind;
use pyo3::exceptions::{PyUserWarning, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    jostle,
    Error,
    PyValueError,
    "A refused call. `place` is the path to the value at fault, such as `poses[17]`, and `kind` is one of\n\
     `invalid`, `unsupported`, `stale_handle`, `limit`, `damaged` and `io`."
);

fn raise(kind: &str, place: &str, message: String) -> PyErr {
    Python::attach(|py| {
        let error = Error::new_err(message);
        let described = error.value(py).setattr("kind", kind).and(error.value(py).setattr("place", place));
        described.err().unwrap_or(error)
    })
}

pub fn invalid(place: &str, cause: impl Display) -> PyErr {
    raise("invalid", place, format!("{place}: {cause}"))
}

pub fn warn(py: Python<'_>, warning: impl Display) -> PyResult<()> {
    PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(warning.to_string())?, 1)
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;

    /// With another place.
    fn or_raise_at(self, place: impl Display) -> PyResult<T>;

    /// With `outer` before its place.
    fn or_raise_within(self, outer: impl Display) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T, jostle::Error> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| raise(kind_of(&error), error.place(), error.to_string()))
    }

    fn or_raise_at(self, place: impl Display) -> PyResult<T> {
        self.map_err(|error| raise(kind_of(&error), &place.to_string(), format!("{place}: {}", error.reason())))
    }

    fn or_raise_within(self, outer: impl Display) -> PyResult<T> {
        self.or_else(|error| Err(error.clone()).or_raise_at(format_args!("{outer}.{}", error.place())))
    }
}

fn kind_of(error: &jostle::Error) -> &'static str {
    match error.kind() {
        ErrorKind::Unsupported => "unsupported",
        ErrorKind::StaleHandle => "stale_handle",
        ErrorKind::Limit => "limit",
        ErrorKind::Damaged => "damaged",
        ErrorKind::Io => "io",
        _ => "invalid",
    }
}
