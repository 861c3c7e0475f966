//! An error that can travel between ranks.

use std::fmt::{self, Display};

use jostle::ErrorKind;

/// The kinds by their number in a message.
const KINDS: [ErrorKind; 6] = [
    ErrorKind::Invalid,
    ErrorKind::Unsupported,
    ErrorKind::StaleHandle,
    ErrorKind::Limit,
    ErrorKind::Damaged,
    ErrorKind::Io,
];

/// What went wrong. It prints as `place: cause`, and a place names a body by its id: `bodies[17].shape.radius`.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// An error of your own, to give to [`agree`](crate::agree).
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn damaged(cause: impl Display) -> Self {
        Self::new(ErrorKind::Damaged, cause)
    }

    /// An error of the engine, with its place inside `prefix`.
    pub(crate) fn within(prefix: impl Display, error: &jostle::Error) -> Self {
        let joint = if error.place().is_empty() { ": " } else { "." };
        Self::new(error.kind(), format_args!("{prefix}{joint}{error}"))
    }

    pub(crate) fn of_body(id: u64) -> impl Fn(jostle::Error) -> Self {
        move |error| Self::within(format_args!("bodies[{id}]"), &error)
    }

    pub(crate) fn after(self, prefix: impl Display) -> Self {
        Self::new(self.kind, format_args!("{prefix}: {self}"))
    }

    /// For one that begins with a key.
    pub(crate) fn inside(self, prefix: impl Display) -> Self {
        Self::new(self.kind, format_args!("{prefix}.{self}"))
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let kind = KINDS.iter().position(|&kind| kind == self.kind).unwrap_or_default();
        [&[kind as u8], self.message.as_bytes()].concat()
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        let (&kind, message) = bytes.split_first().unwrap_or((&0, &[]));
        Self::new(KINDS[usize::from(kind) % KINDS.len()], String::from_utf8_lossy(message))
    }
}

impl From<jostle::Error> for Error {
    fn from(error: jostle::Error) -> Self {
        Self::new(error.kind(), error)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}({self})", self.kind)
    }
}

impl std::error::Error for Error {}
