//! Handles, roots, and the chains of colliders.

use glam::DVec2;

use super::slots::live_slots;
use super::{Verdict, Visited, ensure, numbers, validate_arena};
use crate::geometry::Family;
use crate::limits::MAX_BODY_COLLIDERS;
use crate::store::{Flags, NONE, Store};
use crate::{Filter, Model};

pub(super) fn validate(store: &Store, model: Model) -> Verdict {
    let catalog = &*store.catalog;
    validate_arena("bodies", &catalog.bodies)?;
    ensure!(catalog.root_of.len() == catalog.bodies.records.len(), "bodies and roots differ in number");
    let (mut slots, mut colliders) = (Visited::new(catalog.used), 0);
    for body in catalog.bodies.keys().map(|key| key.index) {
        let checked = chain(store, body, &mut slots).and_then(|count| {
            colliders += count;
            whole(store, body, model)
        });
        checked.map_err(|error| error.within(format_args!("bodies[{body}]")))?;
    }
    ensure!(colliders == live_slots(store).count(), "some collider belongs to no body");
    Ok(())
}

/// Follows a body's colliders, and returns how many there are.
fn chain(store: &Store, body: u32, slots: &mut Visited) -> Result<usize, crate::Error> {
    let (root, mut count) = (store.root_of(body), 0);
    let mut slot = root;
    while count == 0 || slot != 0 {
        ensure!(slots.visit(slot) && store.flags(slot).has(Flags::LIVE), "slot {slot} is not a collider of its own");
        let collider = &store.catalog.collider[slot];
        ensure!(collider.body == body && store.root(slot) == root, "slot {slot} is part of another body");
        (slot, count) = (collider.next as usize, count + 1);
    }
    ensure!(count <= MAX_BODY_COLLIDERS, "it has more than {MAX_BODY_COLLIDERS} colliders");
    Ok(count)
}

fn whole(store: &Store, body: u32, model: Model) -> Verdict {
    let (catalog, layout, root) = (&*store.catalog, store.layout(), store.root_of(body));
    let (record, compound) = (&catalog.bodies[body], catalog.collider[root].next != 0);
    let (flags, asleep) = (record.flags, record.island != NONE);
    let fixed = flags.has(Flags::STATIC);
    ensure!((flags & Flags::LIVE).0.is_power_of_two() && flags & Flags::OF_BODY == flags, "it is of no known kind");
    ensure!(fixed || !flags.has(Flags::SET_ASIDE), "it is set aside, yet can move");
    let zone = |slot: usize| usize::from(slot >= layout.base) + usize::from(slot >= layout.end());
    ensure!(if fixed { !asleep && zone(root) != 1 } else { asleep == (zone(root) == 0) }, "it is in the wrong zone");
    ensure!(!flags.has(Flags::STARTS_ASLEEP) || !(fixed || asleep), "it is to fall asleep, and cannot");
    if model.has_particles() && flags.has(Flags::DYNAMIC) {
        let plain = store.flags(root).family() == Family::Circle && !store.flags(root).has(Flags::HAS_OFFSET);
        ensure!(plain, "a dynamic body of the {model} model must be a circle");
    }
    ensure!(record.centre == DVec2::ZERO || catalog.seen.has(Flags::OFF_CENTRE), "bulk reads would misplace it");
    numbers::body(store, body)?;

    for slot in store.colliders(root) {
        let (own, has_offset) = (store.flags(slot), store.flags(slot).has(Flags::HAS_OFFSET));
        ensure!(zone(slot) == zone(root), "slot {slot} is not in its root's zone");
        ensure!(
            own & Flags::OF_BODY == flags
                && own.0 < Flags::STARTS_ASLEEP.0 << 1
                && own.has(Flags::GROUPED) == (catalog.detail(slot).group != 0)
                && own.has(Flags::FILTERED) == (store.filter(slot) != Filter::default())
                && !(own.has(Flags::BOX) && own.has(Flags::HULL))
                && (has_offset || !(compound || flags.has(Flags::ONE_WAY)))
                && own.has(Flags::MOVING_OFFSET) == (has_offset && !fixed)
                && (catalog.collider[slot].max_lookahead < 0.0) == has_offset,
            "slot {slot} has flags that do not fit"
        );
        let damped = record.linear_damping + record.angular_damping > 0.0;
        let needed =
            own | Flags::DAMPED.when(damped) | Flags::ROLLING.when(catalog.collider[slot].rolling_resistance > 0.0);
        ensure!(catalog.seen & needed == needed, "slot {slot} needs a pass that steps would skip");
        numbers::collider(store, slot)?;
    }
    Ok(())
}
