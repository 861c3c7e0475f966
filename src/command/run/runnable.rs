//! What a run asks of its world, and of the processes that hold it. All of them make each call together.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Arguments, Totals};
use crate::command::failure::Failure;
use crate::command::input::SceneInput;
use crate::command::progress::Progress;
use crate::command::statistics::Statistics;
use crate::distributed::Share;

/// Takes the ids and the numbers of a row of a CSV file.
pub type TakeRow<'a> = &'a mut dyn FnMut(&[u64], &[f64]);

/// The processes of a run.
pub trait ProcessGroup {
    /// Whether this is the one that prints, and writes the CSV files.
    fn is_root(&self) -> bool;

    /// Fails in all if it has failed in one.
    fn agree<T>(&self, own: Result<T, Failure>) -> Result<T, Failure>;

    /// Whether it is true in any.
    fn any(&self, own: bool) -> bool;

    /// The file and the place in it that the root names.
    fn announce(&self, own: Option<(PathBuf, u64)>) -> Option<(PathBuf, u64)>;
}

/// A world that can be run. A call that fails does so in every process.
pub trait Runnable: Sized {
    type Group: ProcessGroup;

    /// Whether it can still be saved and read after a step has failed.
    const SURVIVES_FAILED_STEP: bool;

    /// Also returns the time that building took, once the scene was read.
    fn start(group: &Self::Group, input: &SceneInput, arguments: &Arguments) -> Result<(Self, Duration), Failure>;

    fn resume(group: &Self::Group, path: &Path, arguments: &Arguments) -> Result<Self, Failure>;

    /// What this process holds of it.
    fn share(&self) -> Share<'_>;

    fn step_count(&self) -> u64;

    fn step(&mut self, stats: &mut Statistics, progress: &mut Progress) -> Result<(), Failure>;

    fn save(&self, path: &Path) -> Result<(), impl Display>;

    /// The rows come in the root process.
    fn state_rows(&self, take: TakeRow);

    fn contact_rows(&self, only_touching: bool, take: TakeRow);

    fn totals(&self, stats: &Statistics) -> Result<Totals, Failure>;
}
