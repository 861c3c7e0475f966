//! Handles, heads, and the chains of pieces.

use glam::DVec2;

use super::slots::live_slots;
use super::{Roll, Verdict, audit_arena, ensure, numbers};
use crate::geometry::Family;
use crate::limits::MAX_BODY_PIECES;
use crate::store::{Flags, NONE, Store};
use crate::{Filter, Model};

/// The flags that a body hands to all its pieces.
const OF_BODY: Flags = Flags(Flags::SENSOR.0 - 1);

pub(super) fn audit(store: &Store, model: Model) -> Verdict {
    let catalog = &*store.catalog;
    audit_arena("bodies", &catalog.bodies)?;
    ensure!(catalog.head_of.len() == catalog.bodies.records.len(), "bodies and heads differ in number");
    let (mut slots, mut pieces) = (Roll::new(catalog.used), 0);
    for body in catalog.bodies.keys().map(|key| key.index) {
        let checked = chain(store, body, &mut slots).and_then(|count| {
            pieces += count;
            whole(store, body, model)
        });
        checked.map_err(|error| error.within(format_args!("bodies[{body}]")))?;
    }
    ensure!(pieces == live_slots(store).count(), "some piece belongs to no body");
    Ok(())
}

/// Follows a body's pieces, and returns how many there are.
fn chain(store: &Store, body: u32, slots: &mut Roll) -> Result<usize, crate::Error> {
    let (head, mut count) = (store.head_of(body), 0);
    let mut slot = head;
    while count == 0 || slot != 0 {
        ensure!(slots.call(slot) && store.flags(slot).has(Flags::LIVE), "slot {slot} is not a piece of its own");
        let part = &store.catalog.part[slot];
        ensure!(part.body == body && store.head(slot) == head, "slot {slot} is part of another body");
        (slot, count) = (part.next as usize, count + 1);
    }
    ensure!(count <= MAX_BODY_PIECES, "it has more than {MAX_BODY_PIECES} pieces");
    Ok(count)
}

fn whole(store: &Store, body: u32, model: Model) -> Verdict {
    let (catalog, layout, head) = (&*store.catalog, store.layout(), store.head_of(body));
    let (record, compound) = (&catalog.bodies[body], catalog.part[head].next != 0);
    let (flags, asleep) = (record.flags, record.island != NONE);
    let fixed = flags.has(Flags::STATIC);
    ensure!((flags & Flags::LIVE).0.is_power_of_two() && flags & OF_BODY == flags, "it is of no known kind");
    ensure!(fixed || !flags.has(Flags::SET_ASIDE), "it is set aside, yet can move");
    let zone = |slot: usize| usize::from(slot >= layout.base) + usize::from(slot >= layout.end());
    ensure!(if fixed { !asleep && zone(head) != 1 } else { asleep == (zone(head) == 0) }, "it is in the wrong zone");
    if model == Model::Soft && flags.has(Flags::DYNAMIC) {
        let plain = store.flags(head).family() == Family::Ball && !store.flags(head).has(Flags::MOUNTED);
        ensure!(plain, "a dynamic body of the soft model must be a circle");
    }
    ensure!(record.centre == DVec2::ZERO || catalog.seen.has(Flags::OFF_CENTRE), "bulk reads would misplace it");
    numbers::body(store, body)?;

    for slot in store.pieces(head) {
        let (own, mounted) = (store.flags(slot), store.flags(slot).has(Flags::MOUNTED));
        ensure!(zone(slot) == zone(head), "slot {slot} is not in its head's zone");
        ensure!(
            own & OF_BODY == flags
                && own.0 < Flags::FILTERED.0 << 1
                && own.has(Flags::FILTERED)
                    == (catalog.filter[slot] != [Filter::default().category, Filter::default().mask])
                && (own.has(Flags::SLAB) || !own.has(Flags::SMOOTH))
                && !(own.has(Flags::SLAB) && own.has(Flags::HULL))
                && (mounted || !(compound || flags.has(Flags::ONE_WAY)))
                && own.has(Flags::CARRIED) == (mounted && !fixed)
                && (catalog.part[slot].stride < 0.0) == mounted,
            "slot {slot} has flags that do not fit"
        );
        let damped = record.linear_damping + record.angular_damping > 0.0;
        let needed =
            own | Flags::DAMPED.when(damped) | Flags::ROLLING.when(catalog.part[slot].rolling_resistance > 0.0);
        ensure!(catalog.seen & needed == needed, "slot {slot} needs a pass that steps would skip");
        numbers::piece(store, slot)?;
    }
    Ok(())
}
