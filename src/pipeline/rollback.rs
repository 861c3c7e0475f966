//! Saving a simulation in memory, and going back to it.
//!
//! What a step changes is copied. What lasts is [paged](crate::paged), and so costs what has changed. The indices of
//! static and sleeping colliders are not saved at all: a restore mends them where the pages differ.

use std::sync::{Arc, Weak};

use super::broadphase::Statics;
use super::events::Events;
use super::narrowphase::Recyclable;
use super::sleep::SleepingSet;
use super::solver::{ContactModel, Touches};
use super::{Simulation, State};
use crate::paged::Way;
use crate::store::Catalog;
use crate::{BodyId, Model};

#[derive(Clone, Default)]
pub(crate) struct Saved {
    /// Without the three parts that follow.
    state: State,
    catalog: Lasting<Catalog>,
    sleeping: Lasting<SleepingSet>,
    statics: Weak<Statics>,
    sequel: Sequel,
}

/// A part of the state that copies of a world share until one of them changes it.
#[derive(Clone, Default)]
struct Lasting<T> {
    pages: T,
    /// If some world still has it unchanged, a restore need only share that.
    original: Weak<T>,
}

/// What a step leaves beside the state: for the next one, and for reading.
#[derive(Clone, Default)]
struct Sequel {
    model: Vec<u8>,
    recyclable: Recyclable,
    touches: Arc<Touches>,
    elapsed: f32,
    events: Events,
    set_aside: Vec<BodyId>,
    fell_asleep: Vec<BodyId>,
}

impl<T: Clone> Lasting<T> {
    fn save(&mut self, live: &Arc<T>, copy: fn(&mut T, &T, Way)) {
        if !std::ptr::eq(self.original.as_ptr(), Arc::as_ptr(live)) {
            copy(&mut self.pages, live, Way::Save);
            self.original = Arc::downgrade(live);
        }
    }

    fn restore(&self, live: &mut Arc<T>, copy: fn(&mut T, &T, Way)) {
        match self.original.upgrade() {
            Some(original) => *live = original,
            None => copy(Arc::make_mut(live), &self.pages, Way::Restore),
        }
    }
}

impl Saved {
    pub fn model(&self) -> Model {
        self.state.settings.model
    }

    /// Its bodies and its steps.
    pub fn counts(&self) -> (usize, u64) {
        (self.catalog.pages.bodies.len(), self.state.steps)
    }
}

impl Simulation {
    pub fn save(&self, saved: &mut Saved) {
        saved.state.copy_from(&self.state, Way::Save);
        saved.catalog.save(&self.state.store.catalog, Catalog::copy_from);
        saved.sleeping.save(&self.state.sleeping, SleepingSet::copy_from);
        saved.statics = Arc::downgrade(&self.state.broadphase.statics);
        self.save_sequel(&mut saved.sequel);
    }

    /// The model is of the saved kind.
    pub fn restore(&mut self, saved: &Saved) {
        let (state, statics) = (&mut self.state, saved.statics.upgrade());
        // Whatever is done to a static collider writes its box.
        let leaves = if statics.is_none() { state.store.fat.changes(&saved.state.store.fat) } else { Vec::new() };
        let before = Statics::entries(&state.store, &leaves);
        state.copy_from(&saved.state, Way::Restore);
        saved.catalog.restore(&mut state.store.catalog, Catalog::copy_from);
        saved.sleeping.restore(&mut state.sleeping, SleepingSet::copy_from);
        match statics {
            Some(statics) => state.broadphase.statics = statics,
            None => {
                Arc::make_mut(&mut state.broadphase.statics).mend(&before, &Statics::entries(&state.store, &leaves))
            }
        }
        self.follow_settings();
        self.restore_sequel(&saved.sequel);
    }

    /// A copy that has `model`, which is new and of the same kind.
    pub fn fork(&self, model: Box<dyn ContactModel>) -> Self {
        let (mut copy, mut sequel) = (Self::new(self.state.clone(), model), Sequel::default());
        (copy.isa, copy.pool) = (self.isa, self.pool.clone());
        self.save_sequel(&mut sequel);
        copy.restore_sequel(&sequel);
        copy
    }

    fn save_sequel(&self, sequel: &mut Sequel) {
        sequel.model.clear();
        self.model.put_state(&mut sequel.model);
        self.save_recyclable(&mut sequel.recyclable);
        self.results().save(&mut sequel.touches);
        sequel.elapsed = self.solved.elapsed;
        sequel.events.copy_from(&self.events);
        sequel.set_aside.clone_from(&self.set_aside);
        sequel.fell_asleep.clone_from(&self.fell_asleep);
    }

    fn restore_sequel(&mut self, sequel: &Sequel) {
        let taken = self.model.take_state(&mut &sequel.model[..]);
        debug_assert!(taken.is_ok(), "a model reads what it wrote");
        self.restore_recyclable(&sequel.recyclable);
        (self.solved.restored, self.solved.elapsed) = (Some(Arc::clone(&sequel.touches)), sequel.elapsed);
        self.events.copy_from(&sequel.events);
        self.set_aside.clone_from(&sequel.set_aside);
        self.fell_asleep.clone_from(&sequel.fell_asleep);
    }
}
