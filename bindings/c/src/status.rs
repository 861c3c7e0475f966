//! Error codes, the last message, and the barrier against panics.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use jostle::ErrorKind;

/// How a call ended. Later versions may add codes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JostleStatus {
    /// It succeeded.
    JostleOk = 0,
    /// A value is malformed, out of range or null.
    JostleInvalid = 1,
    /// The contact model or this version cannot honour the request.
    JostleUnsupported = 2,
    /// A handle names a body or joint that has been removed.
    JostleStaleHandle = 3,
    /// There is more of something than jostle can hold.
    JostleLimit = 4,
    /// Saved data is cut short or corrupt.
    JostleDamaged = 5,
    /// The operating system refused to read or write.
    JostleIo = 6,
    /// A bug in jostle. Free the objects that the call was given.
    JostleInternal = 7,
}

pub(crate) struct Failure(JostleStatus, String);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn new(status: JostleStatus, place: impl Display, cause: impl Display) -> Self {
        Self(status, format!("{place}: {cause}"))
    }

    pub fn invalid(place: impl Display, cause: impl Display) -> Self {
        Self::new(JostleStatus::JostleInvalid, place, cause)
    }

    pub fn within(self, place: impl Display) -> Self {
        Self(self.0, format!("{place}.{}", self.1))
    }
}

impl From<jostle::Error> for Failure {
    fn from(error: jostle::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Unsupported => JostleStatus::JostleUnsupported,
            ErrorKind::StaleHandle => JostleStatus::JostleStaleHandle,
            ErrorKind::Limit => JostleStatus::JostleLimit,
            ErrorKind::Damaged => JostleStatus::JostleDamaged,
            ErrorKind::Io => JostleStatus::JostleIo,
            _ => JostleStatus::JostleInvalid,
        };
        Self(status, error.to_string())
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Runs the body of a C function, and turns its error or its panic into a code and a message.
pub(crate) fn guard(work: impl FnOnce() -> Outcome) -> JostleStatus {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure(JostleStatus::JostleInternal, format!("a bug in jostle: {}", text.unwrap_or("a panic"))))
    });
    let Err(Failure(status, message)) = outcome else { return JostleStatus::JostleOk };
    // A thread that is ending has no message any more, and still gets the code.
    let _ = MESSAGE.try_with(|last| last.replace(CString::new(message.replace('\0', "\\0")).unwrap_or_default()));
    status
}

/// The place and cause of this thread's last failure, in UTF-8. Never null, and valid until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_error_message() -> *const c_char {
    MESSAGE.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_code_and_a_message() {
        assert_eq!(guard(|| panic!("lost\0{}", 7)), JostleStatus::JostleInternal);
        assert_eq!(MESSAGE.take().to_str(), Ok("a bug in jostle: lost\\07"));
    }
}
