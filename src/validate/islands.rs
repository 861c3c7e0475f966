//! Sleeping islands, and the contacts that they fell asleep with.

use super::numbers::bounded;
use super::slots::live_slots;
use super::{Verdict, Visited, ensure, validate_arena};
use crate::pipeline::sleep::{Resting, RestingContact, SleepingSet};
use crate::store::{NONE, Store};

pub(super) fn island_of(store: &Store, slot: usize) -> u32 {
    store.catalog.bodies[store.catalog.collider[slot].body].island
}

pub(super) fn validate(store: &Store, sleeping: &SleepingSet) -> Verdict {
    let islands = &sleeping.islands;
    validate_arena("islands", islands)?;
    let (mut slots, mut sleepers) = (Visited::new(store.layout().base), 0);
    for (index, island) in (0..).zip(islands.records.iter()) {
        let Resting { points: contacts, pairs } = &island.contacts;
        ensure!(island.slots.is_empty() != islands.is_live(index), "island {index} is empty, or should be");
        ensure!(
            island.slots.is_empty() || island.substep.is_normal() && island.substep > 0.0,
            "island {index} has no substep"
        );
        for slot in island.slots.iter().map(|&slot| slot as usize) {
            let own = slots.visit(slot) && store.root(slot) != 0 && island_of(store, slot) == index;
            ensure!(own, "slot {slot} is not of island {index}");
            ensure!(store.previous_aabb(slot) == store.fat_aabb(slot), "slot {slot} sleeps, yet has moved");
        }
        ensure!(contacts.len().div_ceil(2) <= *pairs, "island {index} has too many contacts");
        for contact in contacts.iter().map(RestingContact::contact) {
            let numbers = [contact.point, contact.normal, contact.force, [contact.separation; 2]];
            let live = [contact.a, contact.b].iter().all(|id| store.catalog.bodies.holds(id.0));
            let finite = bounded(numbers.into_iter().flatten(), f64::MAX);
            ensure!(live && finite, "island {index} has a stray contact");
        }
        sleepers += island.slots.len();
    }
    let asleep = live_slots(store).filter(|&slot| island_of(store, slot) != NONE).count();
    ensure!(asleep == sleepers, "some sleeping collider is in no island");
    Ok(())
}
