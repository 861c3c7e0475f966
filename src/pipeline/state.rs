//! What lasts from step to step.

use std::sync::Arc;

use super::broadphase::Broadphase;
use super::events::PairSets;
use super::sleep::SleepingSet;
use crate::geometry::Probe;
use crate::paged::Way;
use crate::store::{Forces, Store, Wrap};
use crate::{BodyId, Drive, Settings, Sink, Source};

/// All that bears on the next step, but for what the contact model keeps.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub settings: Settings,
    pub steps: u64,
    /// The sum of their `dt`.
    pub time: f64,
    /// How far the cell above has slid, within half a period.
    pub shear_offset: f64,
    pub experiment: Experiment,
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

/// What acts on a world between its steps.
#[derive(Clone, Default)]
pub(crate) struct Experiment {
    pub sources: Vec<Source>,
    pub sinks: Vec<Sink>,
    /// In the order of their bodies.
    pub drives: Vec<(BodyId, Drive)>,
    /// It has done its part of a step that then failed.
    pub has_acted: bool,
}

impl Experiment {
    pub fn is_empty(&self) -> bool {
        self.sources.is_empty() && self.sinks.is_empty() && self.drives.is_empty()
    }
}

impl State {
    pub fn wrap(&self) -> Wrap {
        Wrap { offset: self.shear_offset, ..Wrap::new(&self.settings) }
    }

    /// With no bodies.
    pub fn new(settings: Settings) -> Self {
        Self { usual_dt: settings.dt, settings, store: Store::new(), ..Self::default() }
    }

    /// Copies all of `other` that it shares with no copy of its world, keeping this one's allocations.
    pub fn copy_from(&mut self, other: &Self, way: Way) {
        let Self {
            settings,
            steps,
            time,
            shear_offset,
            experiment,
            usual_dt,
            store,
            forces,
            broadphase,
            pair_sets,
            sleeping: _,
            sleep_is_due,
        } = other;
        self.settings.clone_from(settings);
        (self.steps, self.time, self.shear_offset, self.usual_dt) = (*steps, *time, *shear_offset, *usual_dt);
        self.experiment.clone_from(experiment);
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
