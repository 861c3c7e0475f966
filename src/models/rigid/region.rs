//! One region's constraints, in the order in which each iteration takes them.

use super::SolverConstants;
use super::batch::DEEP;
use super::contacts::Contacts;
use super::impact::WorkList;
use super::joint::{Net, NetPass};
use super::passes::{Relax, Separate, Solve, WarmStart};
use crate::pipeline::broadphase::Pair;
use crate::pipeline::solver::rows::Bodies;
use crate::simd::{Isa, prefetch};

#[derive(Default)]
pub(super) struct RigidRegion {
    pub contacts: Contacts,
    pub impacts: WorkList,
    /// These two are lent to the region for the length of a solve.
    pub pairs: Vec<Pair>,
    pub joints: Net,
}

impl RigidRegion {
    pub fn is_busy(&self) -> bool {
        !self.contacts.infos.is_empty() || !self.joints.is_empty()
    }

    pub fn warm_start(&mut self, isa: Isa, constants: &SolverConstants, bodies: &mut Bodies) {
        self.joints.walk(NetPass::WarmStart, constants, bodies);
        self.contacts.walk(isa, &mut WarmStart, bodies);
    }

    pub fn solve(&mut self, isa: Isa, constants: &SolverConstants, bodies: &mut Bodies) {
        self.joints.walk(NetPass::Solve, constants, bodies);
        self.contacts.walk(isa, &mut Solve { constants, hits: &mut self.impacts.suspects, lanes: 0 }, bodies);
        self.impacts.expect_suspects(isa, &self.contacts, bodies.velocity.len());
    }

    pub fn relax(&mut self, isa: Isa, constants: &SolverConstants, bodies: &mut Bodies) {
        self.joints.walk(NetPass::Relax, constants, bodies);
        if bodies.displacement.len() < self.contacts.lanes() {
            prefetch(bodies.velocity);
            prefetch(bodies.displacement);
        }
        self.contacts.walk(isa, &mut Relax(constants), bodies);
    }

    pub fn separate(&mut self, isa: Isa, constants: &SolverConstants, bodies: &mut Bodies) {
        self.joints.walk(NetPass::Separate, constants, bodies);
        if self.contacts.uses & DEEP != 0 {
            self.contacts.walk(isa, &mut Separate(constants), bodies);
        }
    }
}
