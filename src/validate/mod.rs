//! Validators of every internal structure.
//!
//! Loading a file runs those that take near-linear time. They assume nothing: each checks an index before it follows
//! it, and may rely only on the checks that ran before it. Tests add the costly ones, which compare with brute force.

mod bodies;
#[cfg(test)]
mod costly;
mod islands;
mod joints;
mod notes;
mod numbers;
mod pairs;
mod slots;
#[cfg(test)]
mod tests;

use crate::pipeline::State;
use crate::store::{Arena, Wrap};
use crate::{Error, Model};
pub(crate) use numbers::bounded;

type Verdict = Result<(), Error>;

/// Fails the validation with a message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($cause:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::new($crate::ErrorKind::Damaged, "", format!($($cause)*)));
        }
    };
}
use ensure;

/// No run counts this far, and a counter below it cannot overflow.
pub(crate) const MAX_COUNTED: u64 = 1 << 62;

/// Checks all that a file holds. It needs no frames and no indices.
pub(crate) fn state(state: &State) -> Verdict {
    let State { settings, steps, usual_dt, store, broadphase, sleeping, .. } = state;
    let cost = broadphase.rebuild_cost;
    ensure!(cost.debt.max(cost.baseline).max(*steps) < MAX_COUNTED, "a counter is out of range");
    ensure!((0.25..=4.0).contains(&(usual_dt / settings.dt)), "the usual step is far from the present one");
    slots::validate(store)?;
    ensure!(numbers::is_place(store.box_origin()), "the origin of the boxes is out of range");
    bodies::validate(store, settings.model)?;
    notes::validate(store, settings.model)?;
    ensure!(settings.model == Model::Rigid || store.catalog.joints.len() == 0, "only the rigid model has joints");
    joints::validate(store)?;
    islands::validate(store, sleeping)?;
    pairs::validate(store, broadphase, sleeping, Wrap::new(settings))
}

/// Checks that each box holds its collider, and that those of each pair are near. It needs the frames.
pub(crate) fn aabbs(state: &State, wrap: Wrap) -> Verdict {
    numbers::boxes_hold_colliders(&state.store)?;
    pairs::nearness(state, wrap)
}

/// Which of `0..len` have been met.
struct Visited(Vec<bool>);

impl Visited {
    fn new(len: usize) -> Self {
        Self(vec![false; len])
    }

    /// Whether `index` is in range and is met for the first time.
    fn visit(&mut self, index: usize) -> bool {
        self.0.get_mut(index).is_some_and(|met| !std::mem::replace(met, true))
    }
}

fn validate_arena<T>(name: &str, arena: &Arena<T>) -> Verdict {
    ensure!(arena.records.len() == arena.generations.len(), "{name}: records and generations differ in number");
    ensure!(arena.keys().count() == arena.len(), "{name}: the count is wrong");
    let (mut free, reusable) = (Visited::new(arena.records.len()), |age: u32| age != 0 && age.is_multiple_of(2));
    for index in arena.free.iter().map(|&index| index as usize) {
        ensure!(free.visit(index) && reusable(arena.generations[index]), "{name}: place {index} is not free");
    }
    let vacant = arena.generations.iter().filter(|&&generation| reusable(generation)).count();
    ensure!(arena.free.len() == vacant, "{name}: a free place is not on the free list");
    Ok(())
}
