//! Experiments without a program: what a world does to itself around each step.

mod drives;
mod places;
mod pouring;

use super::World;
use crate::pipeline::Experiment;
use crate::pipeline::cut::Cut;
use crate::{BodyId, Error};

/// Bodies that have gone and come.
#[derive(Default)]
pub struct Flow {
    /// This rank's.
    pub drained: Vec<BodyId>,
    /// Likewise, each after the number of those that came before it on all ranks.
    pub added: Vec<(u64, BodyId)>,
    /// How many have come on all ranks.
    pub count: u64,
}

impl World {
    fn experiment(&mut self) -> &mut Experiment {
        &mut self.simulation.state.experiment
    }

    pub(super) fn begin_experiment(&mut self, cut: Cut) -> Result<Flow, Error> {
        if self.experiment().is_empty() || self.experiment().has_acted {
            return Ok(Flow::default());
        }
        let motions = self.plan_drives(cut)?;
        self.drive_bodies(&motions);
        self.experiment().has_acted = true;
        let mut flow = Flow { drained: self.drain(cut), ..Flow::default() };
        self.pour(cut, &mut flow).map(|()| flow)
    }

    pub(super) fn end_experiment(&mut self, cut: Cut) {
        self.experiment().has_acted = false;
        self.follow_drives(cut);
    }
}
