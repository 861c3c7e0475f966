//! One [`jostle`] world, spread over the ranks of an MPI communicator. `docs/mpi.md` is the manual.
//!
//! ```no_run
#![doc = include_str!("../examples/cloud.rs")]
//! ```
//!
//! A call that is marked *collective* must be made by every rank, in the same order. If it fails on one rank, it
//! returns the same error on all, so none is left waiting.
#![deny(missing_docs, unsafe_code)]

#[cfg(target_endian = "big")]
compile_error!("messages and checkpoints are little-endian");

mod builder;
mod checkpoint;
mod decomposition;
mod error;
mod halo;
mod measure;
mod ranks;
mod rect;
mod rows;
mod subdomain;
mod support;
mod world;

pub use builder::Builder;
pub use error::Error;
pub use measure::Census;
pub use ranks::agree;
pub use rows::{Contact, State};
pub use world::{Step, World};
pub use {jostle, mpi};
