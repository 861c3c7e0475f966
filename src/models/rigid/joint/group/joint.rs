//! A joint in a group.

use super::super::form::{ACROSS, ALONG, Form};
use super::super::law::Constraint;
use super::ballast::Ballast;
use super::solve::Goal;
use crate::simd::{Float, V2};

pub(super) struct Joint<F> {
    pub constraint: Constraint<F>,
    /// Of a row that is held, as a share of its own response.
    pub compliance: F,
    pub position: [F; 3],
    /// Before a solve.
    pub speeds: [F; 3],
    /// `c` in the first two rows.
    pub curvature: [F; 2],
    /// The size of the last substep's impulse, and how much of it was tension.
    last: [F; 2],
    /// Of a tether: its ballast, and the mass that it moves sideways without that.
    pub sideways: Ballast<F>,
    pub own_mass: F,
}

/// The size of an impulse in the first two rows, and its tension.
#[inline(always)]
pub(super) fn strain<F: Float>(along: F, across: F) -> [F; 2] {
    [V2::new(along, across).length(), (-along).at_least_zero()]
}

impl<F: Float> Joint<F> {
    #[inline(always)]
    pub fn new(constraint: Constraint<F>, compliance: F) -> Self {
        let (zero, state) = (compliance.all(0.0), &constraint.state);
        let (last, sideways) = (strain(state.impulses[ALONG], state.impulses[ACROSS]), Ballast::new(state.trends[2]));
        Self {
            constraint,
            compliance,
            position: [zero; 3],
            speeds: [zero; 3],
            curvature: [zero; 2],
            last,
            sideways,
            own_mass: zero,
        }
    }

    #[inline(always)]
    pub fn errors(&self, form: Form) -> [F; 3] {
        self.constraint.errors(form, &self.position)
    }

    /// A push has only part of a substep's impulse, so the last substep's counts too.
    #[inline(always)]
    pub fn note_strain(&mut self) {
        let state = &mut self.constraint.state;
        let [size, tension] = strain(state.impulses[ALONG], state.impulses[ACROSS]);
        state.strain = [size.max(self.last[0]), tension.max(self.last[1])];
    }

    #[inline(always)]
    pub fn end_substep(&mut self) {
        self.last = strain(self.constraint.state.impulses[ALONG], self.constraint.state.impulses[ACROSS]);
        self.sideways.follow();
    }

    /// `h k` of a tether against sideways motion.
    #[inline(always)]
    pub fn sideways_stiffness(&self, tension: F, h: f32) -> F {
        tension * self.position[ALONG].inverse() * h
    }

    /// Makes a tether's second row a damper of this `give` towards the speed of its ballast.
    #[inline(always)]
    pub fn damp_sideways(&mut self, give: F, goal: Goal) {
        self.constraint.give[ACROSS] = give;
        self.constraint.pull[ACROSS] = match goal {
            Goal::Relax => self.constraint.state.impulses[ACROSS] + give * self.sideways.speed,
            _ => give * self.sideways.trend,
        };
    }
}
