//! What a run asks of its world, and of the processes that hold it. All of them make each call together.

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use super::{Arguments, Totals};
use crate::failure::Failure;
use crate::progress::Progress;
use crate::source::Source;
use crate::tally::Tally;

/// Takes the ids and the numbers of a row of a CSV file.
pub type TakeRow<'a> = &'a mut dyn FnMut(&[u64], &[f64]);

/// The processes of a run.
pub trait Team {
    /// Whether this is the one that prints, and writes the CSV files.
    fn leads(&self) -> bool;

    /// Fails in all if it has failed in one.
    fn agree<T>(&self, own: Result<T, Failure>) -> Result<T, Failure>;

    /// Whether it is true in any.
    fn any(&self, own: bool) -> bool;
}

/// A world that can be run. A call that fails does so in every process.
pub trait Subject: Sized {
    type Team: Team;

    /// Also returns the time that building took, once the scene was read.
    fn start(team: &Self::Team, source: &Source, arguments: &Arguments) -> Result<(Self, Duration), Failure>;

    fn resume(team: &Self::Team, path: &Path, arguments: &Arguments) -> Result<Self, Failure>;

    fn step_count(&self) -> u64;

    fn step(&mut self, tally: &mut Tally, progress: &mut Progress) -> Result<(), Failure>;

    fn save(&self, path: &Path) -> Result<(), impl Display>;

    /// The rows come in the process that leads.
    fn state_rows(&self, take: TakeRow);

    fn contact_rows(&self, take: TakeRow);

    fn totals(&self, tally: &Tally) -> Result<Totals, Failure>;
}
