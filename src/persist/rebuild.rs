//! A world from the state alone: it is sorted and searched as a new one would be, and then the contacts get their loads
//! back and the sleepers go back to sleep.

use glam::Vec2;

use super::bodies::{numbers_by_slot, slots_in_order};
use super::state::{Loaded, SavedContact, saved_image};
use crate::codec::damaged;
use crate::models::{self, soft::CustomLaw};
use crate::pipeline::broadphase::Pair;
use crate::pipeline::sleep::{Resting, Transfer};
use crate::pipeline::{Clock, Margins, Simulation, State, better_origin, set_origin};
use crate::profile::Stopwatch;
use crate::simd::BATCH;
use crate::store::{Flags, NONE, Store};
use crate::tasks::Scheduler;
use crate::{Error, validate};

pub(super) fn rebuild(Loaded { mut state, islands, contacts, .. }: Loaded) -> Result<Simulation, Error> {
    let bodies = state.store.edit().bodies.records[..].iter_mut();
    let island_of: Vec<_> = bodies.map(|body| std::mem::replace(&mut body.island, NONE)).collect();
    let model = models::new(state.settings.model, &CustomLaw::default());
    let (mut simulation, scheduler) = (Simulation::new(state, model), Scheduler::default());
    place(&mut simulation, &island_of, &islands)?;
    validate::state(&simulation.state)?;
    if simulation.find_pairs(&scheduler, &mut Clock::new(&scheduler, Stopwatch::OFF)).is_err() {
        // It has too many pairs to step. It opens all the same, awake, so that some bodies can be removed.
        return Ok(simulation);
    }
    restore_loads(&mut simulation.state, contacts);
    if !islands.is_empty() {
        put_to_sleep(&mut simulation, &scheduler, &island_of, islands)?;
    }
    validate::state(&simulation.state)?;
    Ok(simulation)
}

/// Boxes with no margin are no larger than the saved world's were, so they wake no sleeper that those left alone.
/// A sleeper's also spans the gaps of its contacts, so that each has its pair.
fn place(simulation: &mut Simulation, island_of: &[u32], islands: &[Resting]) -> Result<(), Error> {
    let mut gaps = vec![0.0_f32; island_of.len()];
    for contact in islands.iter().flat_map(|island| &island.points) {
        for body in contact.bodies.map(|id| id.0.index as usize).into_iter().filter(|&body| body < island_of.len()) {
            gaps[body] = gaps[body].max(contact.separation);
        }
    }
    let (store, margins) = (&mut simulation.state.store, simulation.margins);
    let body = |store: &Store, slot: usize| store.catalog.collider[slot].body;
    let sleeps = |store: &Store, slot: usize| island_of[body(store, slot) as usize] != NONE;
    if let Some(slot) = store.pending().find(|&slot| store.flags(slot).has(Flags::STATIC) && sleeps(store, slot)) {
        return Err(damaged("it is static, yet sleeps").within(format_args!("bodies[{}]", body(store, slot))));
    }
    let place = |store: &mut Store, slot: usize| match (store.flags(slot).has(Flags::STATIC), sleeps(store, slot)) {
        (true, _) => margins.place(store, slot),
        (false, true) => {
            Margins { horizon: 0.0, gravity: Vec2::ZERO, ..margins }.place_tightly(store, slot);
            let gap = gaps[body(store, slot) as usize].min(store.catalog.collider[slot].bounding_radius);
            let aabb = store.fat_aabb(slot).grown(gap);
            store.fat[slot / BATCH].set(slot, aabb);
        }
        (false, false) => margins.place_tightly(store, slot),
    };
    store.pending().for_each(|slot| place(store, slot));
    if let Some(origin) = better_origin(store) {
        set_origin(store, origin, place);
    }
    Ok(())
}

fn restore_loads(State { store, broadphase, .. }: &mut State, mut contacts: Vec<SavedContact>) {
    let unordered = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
    contacts.sort_by_key(|contact| unordered(contact.colliders));
    let numbers = numbers_by_slot(store);
    for pair in broadphase.lists.iter_mut().flat_map(|list| &mut list.pairs) {
        let [a, b] = [pair.a, pair.b].map(|slot| slot as usize);
        let key = unordered([numbers[a], numbers[b]]);
        let first = contacts.partition_point(|contact| unordered(contact.colliders) < key);
        // Two colliders may meet in several images.
        for contact in contacts[first..].iter().take_while(|contact| unordered(contact.colliders) == key) {
            // Among like shapes the order follows the slots, and a load holds for the order that it was saved in.
            let is_reversed = contact.colliders[0] != numbers[a];
            let mut found = if is_reversed { reversed(pair) } else { *pair };
            let is_possible = !is_reversed || store.flags(a).family() == store.flags(b).family();
            if is_possible && contact.image.is_none_or(|image| image == saved_image(&found)) {
                contact.load.apply_to(&mut found);
                found.tag |= if contact.passing { Pair::PASSING } else { 0 };
                *pair = found;
                break;
            }
        }
    }
}

fn reversed(pair: &Pair) -> Pair {
    let immovable = Pair::A_IMMOVABLE | Pair::B_IMMOVABLE;
    let swapped = if (pair.tag & immovable).is_power_of_two() { immovable } else { 0 };
    let shifted = if pair.is_across_an_edge() { Pair::SHIFT_A } else { 0 };
    Pair { a: pair.b, b: pair.a, tag: pair.tag ^ swapped ^ shifted, ..*pair }
}

fn put_to_sleep(
    simulation: &mut Simulation,
    scheduler: &Scheduler,
    island_of: &[u32],
    islands: Vec<Resting>,
) -> Result<(), Error> {
    let (numbers, contacts) = separate(&mut simulation.state, scheduler, island_of, islands);
    let sleepers = |State { store, .. }: &State| -> Vec<[u32; 2]> {
        let island = |slot: usize| numbers.get(island_of[store.catalog.collider[slot].body as usize] as usize);
        slots_in_order(store).filter_map(|slot| Some([*island(slot)?, slot as u32])).collect()
    };
    let count = sleepers(&simulation.state).len();
    simulation.sorting().sort(scheduler, count);
    let mut colliders = sleepers(&simulation.state);
    colliders.sort_unstable();
    if colliders.chunk_by(|a, b| a[0] == b[0]).count() != contacts.len() {
        return Err(damaged("one of them has no bodies").within("islands"));
    }
    Transfer::new(&mut simulation.state.store, &colliders).finish(
        scheduler,
        simulation.isa,
        contacts,
        &mut simulation.state,
    );
    Ok(())
}

/// Leaves no pair that reaches out of an island. Islands that share a pair become one. An awake body that shares a pair
/// with a sleeper is searched anew in the next step, and so wakes it then.
///
/// Returns the new number of each island, and the contacts of the new ones.
fn separate(
    state: &mut State,
    scheduler: &Scheduler,
    island_of: &[u32],
    islands: Vec<Resting>,
) -> (Vec<u32>, Vec<Resting>) {
    let State { store, broadphase, .. } = state;
    let mut parents: Vec<_> = (0..islands.len() as u32).collect();
    for pair in broadphase.lists.iter().flat_map(|list| &list.pairs) {
        let slots = [pair.a, pair.b].map(|slot| slot as usize);
        if slots.iter().any(|&slot| store.flags(slot).has(Flags::STATIC)) {
            continue;
        }
        match slots.map(|slot| island_of[store.catalog.collider[slot].body as usize]) {
            [NONE, NONE] => {}
            [NONE, _] => store.invalidate_pairs(store.root(slots[0])),
            [_, NONE] => store.invalidate_pairs(store.root(slots[1])),
            both => {
                let [a, b] = both.map(|island| find(&mut parents, island));
                parents[a.max(b) as usize] = a.min(b);
            }
        }
    }
    broadphase.has_stale_pairs = true;
    broadphase.purge(scheduler, store);

    let (mut numbers, mut merged) = (Vec::new(), Vec::<Resting>::new());
    for (island, resting) in (0..).zip(islands) {
        let first = find(&mut parents, island);
        if first == island {
            numbers.push(merged.len() as u32);
            merged.push(resting);
        } else {
            numbers.push(numbers[first as usize]);
            let whole = &mut merged[numbers[first as usize] as usize];
            whole.points.extend(resting.points);
            whole.pairs += resting.pairs;
        }
    }
    (numbers, merged)
}

/// The lowest island that `island` has been merged with.
fn find(parents: &mut [u32], mut island: u32) -> u32 {
    while parents[island as usize] != island {
        parents[island as usize] = parents[parents[island as usize] as usize];
        island = parents[island as usize];
    }
    island
}
