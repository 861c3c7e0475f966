//! Snapshots as files.
//!
//! A file has two parts. The *state* ([`state`]) is the world by body and collider, and every later version reads it.
//! The *caches* ([`caches`]) are the order of slots and pairs, the boxes and the counters, which a run needs only to go
//! on bit for bit. A version that does not know them drops them, and [`rebuild`]s them from the state.
//!
//! Nothing that is read is trusted until it has passed the validation.

mod bodies;
mod caches;
mod contents;
pub(crate) mod disk;
mod envelope;
mod experiment;
mod notes;
mod rebuild;
mod records;
mod recyclable;
mod state;
mod version_1;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::codec::damaged;
use crate::pipeline::Simulation;
use crate::{Error, ErrorKind};

#[cfg(feature = "scene")]
pub(crate) use experiment::check as check_counters;

/// `has_law` says that the world cannot step until it is given its own force law again.
pub(crate) fn to_bytes(simulation: &Simulation, has_law: bool) -> Vec<u8> {
    envelope::seal(|out| contents::put(simulation, has_law, out))
}

/// The reverse of [`to_bytes`].
pub(crate) fn from_bytes(bytes: &[u8]) -> Result<(Simulation, bool), Error> {
    let (version, contents) = envelope::open(bytes)?;
    contents::take_all(version, contents)
        .map_err(|error| damaged(format!("the snapshot's contents are wrong: {error}")))
}

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    disk::replace(path, bytes).map_err(|cause| io_error("write", &cause))
}

/// Reads the header first, so that a huge file of another kind is refused at once.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let failed = |cause| io_error("read", &cause);
    let (file, mut bytes) = (File::open(path).map_err(failed)?, Vec::new());
    (&file).take(envelope::HEADER as u64).read_to_end(&mut bytes).map_err(failed)?;
    file.take(envelope::header(&bytes)?.1).read_to_end(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

fn io_error(verb: &str, cause: &io::Error) -> Error {
    Error::new(ErrorKind::Io, "", format!("cannot {verb} it: {cause}"))
}
