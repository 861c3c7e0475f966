//! New settings for a running simulation.

use super::events::PairSets;
use super::{Simulation, State};
use crate::Settings;
use crate::store::JointState;
use crate::tuning::{PACE_RANGE, SOFTENING_STEPS, STIFFENING_STEPS};

impl Simulation {
    /// Wakes every body, unless nothing but `dt` differs.
    pub fn set_settings(&mut self, settings: Settings) {
        let old = self.state.settings.clone();
        let is_paced = settings == old.clone().dt(settings.dt);
        if !is_paced {
            self.waking(|waker| waker.wake_all());
        } else if settings.dt == old.dt {
            return;
        }
        let State { steps, store, broadphase, pair_sets, usual_dt, .. } = &mut self.state;
        if !settings.events {
            *pair_sets = PairSets::default();
        }
        let range = if is_paced && *steps > 0 { PACE_RANGE } else { 1.0 };
        *usual_dt = usual_dt.clamp(settings.dt / range, settings.dt * range);
        let factor = impulse_factor(old.substep(), settings.substep());
        if factor != 1.0 {
            let pairs = broadphase.lists.iter_mut().flat_map(|list| &mut list.pairs).chain(&mut broadphase.woken_pairs);
            pairs.for_each(|pair| pair.scale_impulses(factor));
            for bits in &mut store.joint_states {
                let state = JointState::from_bits(*bits);
                *bits = JointState { impulses: state.impulses.map(|impulse| impulse * factor), ..state }.to_bits();
            }
        }
        self.state.settings = settings;
        self.follow_settings();
        self.recycler.note_static_edit();
        self.follow_margins(!is_paced);
    }

    pub(super) fn follow_settings(&mut self) {
        (self.margins, self.wrap) = (self.model.margins(&self.state.settings), self.state.wrap());
    }
}

/// What takes an impulse of one substep to the same force in another. Much of a very short substep's may be a blow,
/// which would be multiplied too.
pub(super) fn impulse_factor(from: f32, to: f32) -> f32 {
    (to / from).min((PACE_RANGE * PACE_RANGE) as f32)
}

impl State {
    /// This step's length as a share of the usual one.
    pub fn pace(&self) -> f32 {
        (self.settings.dt / self.usual_dt) as f32
    }

    /// Call after each step.
    pub(super) fn follow_pace(&mut self) {
        let steps = if self.settings.dt > self.usual_dt { SOFTENING_STEPS } else { STIFFENING_STEPS };
        let lag = (self.usual_dt - self.settings.dt) * (1.0 - 1.0 / steps);
        // Beyond what `f32` resolves, it has arrived.
        self.usual_dt =
            self.settings.dt + if lag.abs() > self.settings.dt * f64::from(f32::EPSILON) { lag } else { 0.0 };
    }
}
