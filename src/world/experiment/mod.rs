//! Experiments without a program: what a world does to itself around each step.

mod drives;
mod places;
mod pouring;

use super::World;
use crate::Error;
use crate::pipeline::Experiment;

impl World {
    fn experiment(&mut self) -> &mut Experiment {
        &mut self.simulation.state.experiment
    }

    pub(super) fn begin_experiment(&mut self) -> Result<(), Error> {
        if self.experiment().is_empty() || self.experiment().has_acted {
            return Ok(());
        }
        let motions = self.plan_drives()?;
        self.drive_bodies(&motions);
        self.experiment().has_acted = true;
        self.drain();
        self.pour()
    }

    pub(super) fn end_experiment(&mut self) {
        self.experiment().has_acted = false;
        self.follow_drives();
    }
}
