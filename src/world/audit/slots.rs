//! The layout, the empty slots, and the stores of hulls and mounts.

use super::{Roll, Verdict, audit_arena, ensure};
use crate::geometry::{Aabb, Hulls};
use crate::lanes::BATCH;
use crate::limits::{MAX_HULL_VERTICES, MAX_PIECES};
use crate::store::{Flags, Layout, MOST_BRANCHES, Store};

pub(super) fn audit(store: &Store) -> Verdict {
    layout(store)?;
    vacancies(store)?;
    hulls(store)?;
    mounts(store)
}

pub(super) fn live_slots(store: &Store) -> impl Iterator<Item = usize> {
    (0..store.catalog.used).filter(|&slot| store.flags(slot).has(Flags::LIVE))
}

fn layout(store: &Store) -> Verdict {
    let (catalog, Layout { base, tiles, tile_len }) = (&*store.catalog, store.layout());
    ensure!(base > 0 && base.is_multiple_of(BATCH), "the tiles cannot begin at slot {base}");
    let whole = tile_len.is_multiple_of(BATCH) && (BATCH..=MOST_BRANCHES * BATCH * BATCH).contains(&tile_len);
    ensure!(
        if tiles == 0 { tile_len == 0 } else { tiles.is_power_of_two() && whole },
        "there cannot be {tiles} tiles of {tile_len} slots"
    );
    ensure!(base as u64 + tiles as u64 * tile_len as u64 <= catalog.used as u64, "the tiles run past the last slot");

    let batches = catalog.used.div_ceil(BATCH);
    let of_store = [store.x.len(), store.y.len(), store.angle.len(), store.motion.len(), store.frame.len()];
    let of_catalog = [catalog.form.len(), catalog.inertia.len(), catalog.part.len(), catalog.filter.len()];
    ensure!(
        of_store.into_iter().chain(of_catalog).all(|len| len == batches * BATCH)
            && [store.still.len(), store.fat.len(), store.known.len()] == [batches; 3],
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
        let inert = store.head(slot) == 0 && store.motion[slot] == [0.0; 4];
        ensure!(inert && [store.fat_box(slot), store.known_box(slot)] == [Aabb::EMPTY; 2], "slot {slot} is half empty");
    }
    let mut free = Roll::new(layout.base);
    for slot in catalog.free_dormant.iter().map(|&slot| slot as usize) {
        ensure!(slot != 0 && free.call(slot) && !is_live(slot), "dormant slot {slot} is not free");
    }
    // The first batch of a new store is on no list.
    for slot in BATCH..layout.base {
        ensure!(is_live(slot) || !free.call(slot), "dormant slot {slot} is empty, but not on the free list");
    }
    let awake = live_slots(store).filter(|&slot| slot >= layout.base).count();
    ensure!(awake == catalog.awake, "{awake} pieces are awake, not {}", catalog.awake);
    ensure!(live_slots(store).count() <= MAX_PIECES, "there are more than {MAX_PIECES} pieces");
    Ok(())
}

/// Each row belongs to one piece or one free run.
fn hulls(store: &Store) -> Verdict {
    let hulls = &store.catalog.hulls;
    let (mut rows, mut claimed) = (Roll::new(hulls.rows.len()), 0);
    let mut claim = |key: u32| {
        claimed += Hulls::span(key).len();
        (3..=MAX_HULL_VERTICES).contains(&Hulls::span(key).len()) && Hulls::span(key).all(|row| rows.call(row))
    };
    ensure!(claim(Hulls::SQUARE), "the unit square is missing");
    for slot in live_slots(store) {
        let key = store.catalog.form[slot].hull;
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

fn mounts(store: &Store) -> Verdict {
    let mounts = &store.catalog.mounts;
    audit_arena("mounts", mounts)?;
    let (mut used, mut count) = (Roll::new(mounts.records.len()), 0);
    for slot in live_slots(store).filter(|&slot| store.flags(slot).has(Flags::MOUNTED)) {
        let mount = store.catalog.part[slot].mount;
        ensure!(mounts.is_live(mount) && used.call(mount as usize), "slot {slot} has no mount of its own");
        count += 1;
    }
    ensure!(count == mounts.len(), "some mount belongs to no piece");
    Ok(())
}
