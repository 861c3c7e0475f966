//! The solver stage: what a batch of contacts does. That is all in which the contact models differ, so this module has
//! the trait that each implements, and what they share: the working copy of the bodies, and the record of results.

mod context;
mod results;
pub(crate) mod rows;

use std::any::Any;

pub(crate) use context::{Gravity, StepContext};
pub use results::Contact;
pub(crate) use results::{Outcomes, OwnContacts, Results, Solved, SolvedContact, Totals, Touches};
pub(crate) use rows::Rows;

use super::Margins;
use super::broadphase::PairList;
use super::colouring::Plan;
use super::cut::Turns;
use super::narrowphase::{ContactList, Request};
use super::sort::Sorter;
use crate::codec::Input;
use crate::def::ColliderDef;
use crate::geometry::Aabb;
use crate::simd::Isa;
use crate::store::{Store, Wrap};
use crate::tasks::Scheduler;
use crate::{Body, Error, Settings};

pub(crate) trait ContactModel: Any + Send + Sync {
    /// How far ahead the boxes and contacts of one pass of the pipeline look.
    fn margins(&self, settings: &Settings) -> Margins;

    /// The margins of the boxes that the last pass leaves. There are none if it knows that no box needs a look, and that
    /// nothing needs a sweep.
    fn margins_after(&self, margins: Margins, _step: u64) -> Option<Margins> {
        Some(margins)
    }

    fn request(&self, margins: &Margins) -> Request;

    /// Refuses a dynamic body that the model cannot move.
    fn check_body(&self, _body: &Body, _colliders: &[ColliderDef]) -> Result<(), Error> {
        Ok(())
    }

    /// Refuses a step that is too long for the awake bodies.
    fn check_step(&mut self, _scheduler: &Scheduler, _settings: &Settings, _store: &Store) -> Result<(), Error> {
        Ok(())
    }

    /// Runs before the narrowphase of each pass.
    fn begin(&mut self, _scheduler: &Scheduler, _isa: Isa, _store: &mut Store, _context: &StepContext) {}

    /// Leaves each body's new velocity and its displacement in the rows, and returns how many substeps that covers.
    /// If it is fewer than are due, the pipeline runs again, with new contacts, for the rest.
    fn solve(&mut self, job: SolverJob) -> u32;

    /// What makes a model for a [bundle](super::bundle) of worlds that have this one, if they can be solved as one. Such a
    /// model covers all substeps in a pass, or none if it finds that the worlds must be solved apart after all.
    fn for_bundles(&self) -> Option<fn() -> Box<dyn ContactModel>> {
        None
    }

    /// What it solved in the classes of pair that its [`Request`] keeps from the narrowphase.
    fn own_contacts(&self) -> Option<&dyn OwnContacts> {
        None
    }

    /// The store has been sorted since the last solve, whose results are still to be read.
    fn follow_sort(&mut self, _scheduler: &Scheduler, _sorter: &Sorter) {}

    /// Whether bodies go on closing for many steps after they first touch.
    fn has_slow_impacts(&self) -> bool {
        false
    }

    /// The energy in all contacts as the bodies lie now. `search` lists the slots whose boxes overlap a box.
    fn stored_energy(&self, _: &Store, _: &Settings, _: Wrap, _search: &dyn Fn(Aabb, &mut Vec<usize>)) -> f64 {
        0.0
    }

    /// Frees the memory that a solve works in, because most bodies are about to sleep.
    fn release_memory(&mut self) {}

    /// Writes what it keeps from step to step, for a snapshot or a file.
    fn put_state(&self, _out: &mut Vec<u8>) {}

    fn take_state(&mut self, _input: &mut Input) -> Result<(), Error> {
        Ok(())
    }
}

/// One pass's work. The slices are by region.
pub(crate) struct SolverJob<'a> {
    pub scheduler: &'a Scheduler,
    pub isa: Isa,
    pub settings: &'a Settings,
    pub context: StepContext<'a>,
    pub wrap: Wrap,
    pub turns: &'a Turns<'a>,
    /// Substeps due.
    pub substeps: u32,
    /// This step's length as a share of the usual one.
    pub pace: f32,
    pub store: &'a mut Store,
    pub pairs: &'a mut [PairList],
    pub contacts: &'a [ContactList],
    pub plans: &'a [Plan],
    pub rows: &'a mut Rows,
    /// It holds nothing from one solve to the next, so worlds can share it.
    pub scratch: &'a mut Erased,
    pub outcomes: &'a mut [Outcomes],
    /// For the joints that bear more than their strength, in any order.
    pub overloaded: &'a mut Vec<u32>,
}

/// Memory of a type that its user chooses: a model, or a kernel of some width.
#[derive(Default)]
pub(crate) struct Erased(Option<Box<dyn Any + Send + Sync>>);

impl Erased {
    pub fn take<T: Any + Default>(&mut self) -> Box<T> {
        self.0.take().and_then(|any| any.downcast().ok()).unwrap_or_default()
    }

    /// What it holds, or a new `T` if that is of another type.
    pub fn get<T: Any + Default + Send + Sync>(&mut self) -> &mut T {
        self.0.take_if(|any| !any.is::<T>());
        let any = self.0.get_or_insert_with(|| Box::new(T::default()));
        any.downcast_mut().expect("it was just given that type")
    }

    pub fn put_back<T: Any + Send + Sync>(&mut self, memory: Box<T>) {
        self.0 = Some(memory);
    }
}
