//! What the `jostle` and `jostle-mpi` commands share: `run`, and its inputs, outputs, signals and reports.
//!
//! This is no part of the public interface, and may change in any release. It is in the library because a package
//! cannot depend on another's binary, and a third package would have to be published for `jostle` to install.

pub mod failure;
pub mod input;
pub mod interrupt;
pub mod output;
pub mod progress;
pub mod recording;
pub mod run;
pub mod statistics;
