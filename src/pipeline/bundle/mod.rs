//! Steps small worlds as one, so that their contacts and joints fill the lanes of a batch between them.
//!
//! Each world finds its own pairs, colours its own contacts, and moves its own bodies. For the narrowphase and the solver,
//! what those read is copied into one store, which stays in the cache, and the usual kernels run on that.
//!
//! A world gets the bits that it would get alone: no lane's arithmetic depends on another's, and its pairs, contacts and
//! joints keep their order among themselves.

mod collide;
mod load;
mod solve;

use arrayvec::ArrayVec;

use super::broadphase::PairList;
use super::colouring::Plan;
use super::cut::{Cut, Turns};
use super::narrowphase::ContactList;
use super::solver::{ContactModel, Erased, Outcomes, Rows};
use super::{Clock, Scratch, Simulation};
use crate::Error;
use crate::profile::{Stopwatch, zone};
use crate::simd::{BATCH, Row};
use crate::store::Store;
use crate::tasks::Scheduler;

/// Worlds in a bundle: one for each lane, and so few that the copies would not pay.
pub(crate) const WORLDS: usize = BATCH;
const TOO_FEW: usize = 1;
/// A world with more awake slots, or more joints, fills its own lanes.
const SMALL: usize = 128;

/// Worlds whose steps have begun. Call [`Bundle::flush`] to end them.
pub(crate) struct Bundle<'a> {
    worlds: ArrayVec<&'a mut Simulation, WORLDS>,
    memory: &'a mut BundleMemory,
}

/// What one thread steps bundles in. It holds nothing from one to the next.
#[derive(Default)]
pub(crate) struct BundleMemory {
    /// Lent to each world in turn, so that it stays in the cache.
    scratch: Box<Scratch>,
    merged: Merged,
}

/// The worlds as one, of a single tile: theirs end to end. Its inactive slots are the static colliders in use.
#[derive(Default)]
struct Merged {
    store: Store,
    shares: Vec<Share>,
    /// By slot: the number of its world, and its slot there.
    homes: Vec<[u32; 2]>,
    /// By slot, if the worlds differ in gravity: its row, with the narrowphase's margin last.
    gravities: Vec<Row>,
    /// Here a pair's `region` is its index in its world.
    pairs: [PairList; 1],
    /// Where the pairs of each world are among those.
    pair_places: Vec<u32>,
    contacts: [ContactList; 1],
    plan: [Plan; 1],
    /// For the contacts of each world, in the order of its plan: first their levels, and then their lanes.
    seats: Vec<u32>,
    levels: Vec<[u32; 4]>,
    outcomes: [Outcomes; 1],
    overloaded: Vec<u32>,
    rows: Rows,
    model: Option<Box<dyn ContactModel>>,
    workspace: Erased,
}

/// Where one world's things begin.
#[derive(Clone, Copy)]
struct Share {
    slot: usize,
    joint: usize,
    pair_place: usize,
    seat: usize,
}

impl<'a> Bundle<'a> {
    pub fn new(memory: &'a mut BundleMemory) -> Self {
        Self { worlds: ArrayVec::new(), memory }
    }

    /// Steps a world, now or by the next flush.
    pub fn step(&mut self, world: &'a mut Simulation) -> Result<(), Error> {
        if world.model.for_bundles().is_none() {
            return world
                .borrowing(&mut self.memory.scratch, |world, _| world.step(Stopwatch::OFF, Cut::ALONE).map(drop));
        }
        world.borrowing(&mut self.memory.scratch, |world, scheduler| {
            world.begin_step();
            world.begin_pass(scheduler, &mut Clock::new(scheduler, Stopwatch::OFF))
        })?;
        let (layout, joints) = (world.state.store.layout(), world.state.store.catalog.joints.records.len());
        if layout.tiles != 1 || layout.len().max(joints) > SMALL {
            self.memory.finish(&mut [world]);
            return Ok(());
        }
        if self.worlds.first().is_some_and(|first| !first.is_solved_like(world)) {
            self.flush();
        }
        self.worlds.push(world);
        if self.worlds.is_full() {
            self.flush();
        }
        Ok(())
    }

    pub fn flush(&mut self) {
        self.memory.finish(&mut self.worlds);
        self.worlds.clear();
    }
}

impl BundleMemory {
    /// The rest of the steps, from the narrowphase on.
    fn finish(&mut self, worlds: &mut [&mut Simulation]) {
        let (Self { scratch, merged }, scheduler, are_merged) = (self, &Scheduler::default(), worlds.len() > TOO_FEW);
        if are_merged {
            zone!("narrowphase").around(|| merged.collide(worlds));
        } else {
            worlds.iter_mut().for_each(|world| world.collide(scheduler));
        }
        worlds.iter_mut().for_each(|world| world.colour(scheduler));
        let are_solved = are_merged && zone!("solver").around(|| merged.solve(scheduler, worlds));
        for (number, world) in worlds.iter_mut().enumerate() {
            world.borrowing(scratch, |world, scheduler| {
                if are_merged {
                    merged.return_pairs(number, world);
                }
                if are_solved {
                    merged.return_results(number, world);
                } else {
                    world.solve(scheduler, world.state.settings.substeps, &Turns::ALONE);
                }
                let clock = &mut Clock::new(scheduler, Stopwatch::OFF);
                world.end_pass(scheduler, clock, &Turns::ALONE);
                world.end_step(scheduler, clock);
                zone!("sleep").around(|| world.sleep(scheduler));
            });
        }
    }
}

impl Simulation {
    /// Runs `work` on the calling thread, with another's scratch.
    fn borrowing<T>(&mut self, scratch: &mut Box<Scratch>, work: impl FnOnce(&mut Self, &Scheduler) -> T) -> T {
        std::mem::swap(&mut self.scratch, scratch);
        let result = work(self, &Scheduler::default());
        std::mem::swap(&mut self.scratch, scratch);
        result
    }

    /// Whether the kernels have the same constants for both, but for gravity.
    fn is_solved_like(&self, other: &Self) -> bool {
        let ([ours, theirs], widths) = ([self, other].map(|it| &it.state), [self, other].map(|it| it.isa.width()));
        let [(one, own), (two, others)] = [ours, theirs].map(|state| {
            let settings = &state.settings;
            (
                (settings.model, settings.dt, state.usual_dt, settings.substeps, settings.wrap_x, settings.wrap_y),
                &settings.pair_materials,
            )
        });
        one == two && own == others && widths[0] == widths[1]
    }
}
