//! The stages of a step, one module each, under the names of their timers and Tracy zones.
//!
//! [`step`] runs them in order, and gives each the slices that it needs. [`edit`] changes a simulation between steps,
//! [`rollback`] saves and restores one, and [`bundle`] steps several as one. Those alone see all of a [`Simulation`]. No
//! stage knows which contact model is in use.

mod aabbs;
mod advance;
pub(crate) mod broadphase;
pub(crate) mod bundle;
pub(crate) mod colouring;
pub(crate) mod cut;
mod edit;
pub(crate) mod events;
pub(crate) mod narrowphase;
mod origin;
mod overlap;
mod report;
mod rollback;
pub(crate) mod room;
mod seams;
mod settings;
mod shear;
pub(crate) mod sleep;
pub(crate) mod solver;
pub(crate) mod sort;
mod state;
mod steer;
mod step;
mod sweep;

pub(crate) use aabbs::Margins;
pub(crate) use edit::{Redefine, into_kind};
pub(crate) use origin::{better_origin, set_origin};
pub(crate) use overlap::{Deepest, Overlap};
pub(crate) use report::Clock;
pub use report::Step;
pub(crate) use rollback::Saved;
pub(crate) use state::{Experiment, State};

use crate::BodyId;
use crate::def::ColliderDef;
use crate::profile::Timeline;
use crate::simd::Isa;
use crate::store::Wrap;
use crate::tasks::{Pool, Scheduler};
use crate::tuning::TASK_JOINTS;
use events::Events;
use narrowphase::{Recyclable, Recycler};
use solver::{ContactModel, Erased, Results, Rows, Solved};

/// A state, and all that is needed to step it.
pub(crate) struct Simulation {
    pub state: State,
    pub model: Box<dyn ContactModel>,

    // What follows from the settings, or is the caller's choice.
    pub margins: Margins,
    pub wrap: Wrap,
    pub isa: Isa,
    pub pool: Pool,

    pub recycler: Recycler,

    // What the last step left for reading.
    pub solved: Solved,
    pub events: Events,
    pub set_aside: Vec<BodyId>,
    pub fell_asleep: Vec<BodyId>,
    /// Steps are recorded while there is one.
    pub timeline: Option<Timeline>,

    pub scratch: Box<Scratch>,
}

/// Memory that holds nothing from one step to the next, so that worlds can share it.
#[derive(Default)]
pub(crate) struct Scratch {
    rows: Rows,
    sorter: sort::Sorter,
    moves: Vec<[u32; 2]>,
    model: Erased,
    stops: Vec<Vec<sweep::Stop>>,
    exceptions: Vec<advance::Exceptions>,
    islands: sleep::IslandFinder,
    disturbed: Vec<Vec<u32>>,
    hints: Vec<Vec<u32>>,
    event_shares: Vec<events::Share>,
    steered: Vec<u16>,
    drifting: Vec<bool>,
    colliders: Vec<ColliderDef>,
}

impl Simulation {
    pub fn new(state: State, model: Box<dyn ContactModel>) -> Self {
        Self {
            margins: model.margins(&state.settings),
            wrap: state.wrap(),
            isa: Isa::widest(),
            pool: Pool::default(),
            recycler: Recycler::default(),
            solved: Solved::default(),
            events: Events::default(),
            set_aside: Vec::new(),
            fell_asleep: Vec::new(),
            timeline: None,
            scratch: Box::default(),
            state,
            model,
        }
    }

    pub fn results(&self) -> Results<'_> {
        Results { store: &self.state.store, wrap: self.wrap, solved: &self.solved, own: self.model.own_contacts() }
    }

    pub fn save_recyclable(&self, saved: &mut Recyclable) {
        self.recycler.save(&self.state.store, &self.state.broadphase.lists, &self.solved.contacts, saved);
    }

    pub fn restore_recyclable(&mut self, saved: &Recyclable) {
        self.recycler.restore(&self.state.store, &self.state.broadphase.lists, &mut self.solved.contacts, saved);
    }

    pub fn scheduler(&self) -> Scheduler {
        self.pool.scheduler(self.max_threads())
    }

    /// As many as there are tiles, now or once the pending colliders are in them, or as the joints can use.
    fn max_threads(&self) -> usize {
        let store = &self.state.store;
        let joints = store.catalog.joints.len().min(store.catalog.awake) / TASK_JOINTS;
        store.layout().tiles.max(store.tiles_wanted()).max(joints)
    }
}
