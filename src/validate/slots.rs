//! The layout, the empty slots, and the stores of hulls and details.

use super::{Verdict, Visited, ensure, validate_arena};
use crate::geometry::{Aabb, Hulls};
use crate::limits::{MAX_COLLIDERS, MAX_HULL_VERTICES};
use crate::simd::BATCH;
use crate::store::{Flags, Layout, MAX_BRANCHES, NONE, Store};

pub(super) fn validate(store: &Store) -> Verdict {
    layout(store)?;
    vacancies(store)?;
    hulls(store)?;
    details(store)
}

pub(super) fn live_slots(store: &Store) -> impl Iterator<Item = usize> {
    (0..store.catalog.used).filter(|&slot| store.flags(slot).has(Flags::LIVE))
}

fn layout(store: &Store) -> Verdict {
    let (catalog, Layout { base, tiles, tile_len, .. }) = (&*store.catalog, store.layout());
    ensure!(base > 0 && base.is_multiple_of(BATCH), "the tiles cannot begin at slot {base}");
    let whole = tile_len.is_multiple_of(BATCH) && (BATCH..=MAX_BRANCHES * BATCH * BATCH).contains(&tile_len);
    ensure!(
        if tiles == 0 { tile_len == 0 } else { tiles.is_power_of_two() && whole },
        "there cannot be {tiles} tiles of {tile_len} slots"
    );
    ensure!(base as u64 + tiles as u64 * tile_len as u64 <= catalog.used as u64, "the tiles run past the last slot");

    let batches = catalog.used.div_ceil(BATCH);
    let of_store =
        [store.x.len(), store.y.len(), store.angle.len(), store.motion.len(), store.frame.len(), store.drift.len()];
    let of_catalog = [catalog.shape_data.len(), catalog.inertia.len(), catalog.collider.len(), catalog.filter.len()];
    ensure!(
        of_store.into_iter().chain(of_catalog).all(|len| len == batches * BATCH)
            && [store.still.len(), store.fat.len(), store.previous.len()] == [batches; 3],
        "the columns differ in length"
    );
    Ok(())
}

fn vacancies(store: &Store) -> Verdict {
    let (catalog, layout) = (&*store.catalog, store.layout());
    let is_live = |slot: usize| store.flags(slot).has(Flags::LIVE);
    let idle = (0..layout.tiles).map(|tile| layout.tile_slots(tile).start);
    for slot in idle.chain([0]).chain(catalog.used..store.x.len()) {
        ensure!(!is_live(slot), "slot {slot} must stay empty");
    }
    for slot in (0..store.x.len()).filter(|&slot| !is_live(slot)) {
        let inert = store.root(slot) == 0 && store.motion[slot] == [0.0; 4];
        ensure!(
            inert && [store.fat_aabb(slot), store.previous_aabb(slot)] == [Aabb::EMPTY; 2],
            "slot {slot} is half empty"
        );
    }
    let mut free = Visited::new(layout.base);
    for slot in catalog.free_inactive.iter().map(|&slot| slot as usize) {
        ensure!(slot != 0 && free.visit(slot) && !is_live(slot), "inactive slot {slot} is not free");
    }
    // The first batch of a new store is on no list.
    for slot in BATCH..layout.base {
        ensure!(is_live(slot) || !free.visit(slot), "inactive slot {slot} is empty, but not on the free list");
    }
    let awake = live_slots(store).filter(|&slot| slot >= layout.base).count();
    ensure!(awake == catalog.awake, "{awake} colliders are awake, not {}", catalog.awake);
    ensure!(live_slots(store).count() <= MAX_COLLIDERS, "there are more than {MAX_COLLIDERS} colliders");
    Ok(())
}

/// Each row belongs to one collider or one free run.
fn hulls(store: &Store) -> Verdict {
    let hulls = &store.catalog.hulls;
    let (mut rows, mut claimed) = (Visited::new(hulls.rows.len()), 0);
    let mut claim = |key: u32| {
        claimed += Hulls::span(key).len();
        (3..=MAX_HULL_VERTICES).contains(&Hulls::span(key).len()) && Hulls::span(key).all(|row| rows.visit(row))
    };
    ensure!(claim(Hulls::SQUARE), "the unit square is missing");
    for slot in live_slots(store) {
        let key = store.catalog.shape_data[slot].hull;
        let sound = if store.flags(slot).has(Flags::HULL) { claim(key) } else { key == Hulls::SQUARE };
        ensure!(sound, "slot {slot} has no polygon of its own");
    }
    for (len, mut key) in hulls.free.into_iter().enumerate() {
        while key != 0 {
            ensure!(Hulls::span(key).len() == len && claim(key), "the free list of {len}-gons is broken");
            key = hulls.get(key)[0][0].to_bits();
        }
    }
    ensure!(claimed == hulls.rows.len(), "some polygon is neither used nor free");
    Ok(())
}

fn details(store: &Store) -> Verdict {
    let details = &store.catalog.details;
    validate_arena("details", details)?;
    let (mut used, mut count) = (Visited::new(details.records.len()), 0);
    for slot in live_slots(store)
        .filter(|&slot| store.flags(slot).has(Flags::HAS_OFFSET) || store.catalog.collider[slot].detail != NONE)
    {
        let detail = store.catalog.collider[slot].detail;
        ensure!(details.is_live(detail) && used.visit(detail as usize), "slot {slot} has no detail of its own");
        count += 1;
    }
    ensure!(count == details.len(), "some detail belongs to no collider");
    Ok(())
}
