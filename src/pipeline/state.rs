//! What lasts from step to step.

use std::sync::Arc;

use super::broadphase::Broadphase;
use super::events::PairSets;
use super::sleep::SleepingSet;
use crate::Settings;
use crate::geometry::Probe;
use crate::paged::Way;
use crate::store::{Forces, Store};

/// All that bears on the next step, but for what the contact model keeps.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub settings: Settings,
    pub steps: u64,
    /// The mean `dt` of the last steps.
    pub usual_dt: f64,
    pub store: Store,
    pub forces: Forces,
    pub broadphase: Broadphase,
    pub pair_sets: PairSets,
    pub sleeping: Arc<SleepingSet>,
    /// The last search found more islands than one step puts to sleep.
    pub sleep_is_due: bool,
}

impl State {
    /// With no bodies.
    pub fn new(settings: Settings) -> Self {
        Self { usual_dt: settings.dt, settings, store: Store::new(), ..Self::default() }
    }

    /// Copies all of `other` that it shares with no copy of its world, keeping this one's allocations.
    pub fn copy_from(&mut self, other: &Self, way: Way) {
        let Self { settings, steps, usual_dt, store, forces, broadphase, pair_sets, sleeping: _, sleep_is_due } = other;
        self.settings.clone_from(settings);
        (self.steps, self.usual_dt) = (*steps, *usual_dt);
        self.store.copy_from(store, way);
        self.forces.copy_from(forces);
        self.broadphase.copy_from(broadphase);
        self.pair_sets.copy_from(pair_sets, way);
        self.sleep_is_due = *sleep_is_due;
    }

    /// Calls `visit` with each collider whose box the probe meets, in no fixed order. `visit` may shorten the probe.
    pub fn search(&self, mut probe: Probe, mut visit: impl FnMut(usize, &mut Probe)) {
        self.broadphase.statics.search(&mut probe, &mut visit);
        self.broadphase.tree.search(&self.store, &mut probe, &mut visit);
        self.sleeping.search(&mut probe, &mut visit);
        if !self.store.pending().is_empty() {
            self.broadphase.pending_index.search(&self.store, &mut probe, &mut visit);
        }
    }
}
