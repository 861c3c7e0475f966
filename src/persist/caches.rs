//! The second part of a file: what a run needs, beyond the state, to go on bit for bit.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::Vec2;

use super::bodies::numbers_by_slot;
use super::records::{put_arena, take_arena};
use super::recyclable;
use super::state::{Load, Loaded, SavedContact, is_lasting};
use crate::codec::{Field, Input, damaged, put_list, record, take, take_list};
use crate::geometry::Aabb;
use crate::models::{self, soft::CustomLaw};
use crate::pipeline::broadphase::{Pair, PairList, RebuildCost};
use crate::pipeline::sleep::{Island, Resting};
use crate::pipeline::{Simulation, State};
use crate::simd::BATCH;
use crate::store::{Flags, Layout, NONE, Store, each_column};
use crate::tasks::Scheduler;
use crate::{Error, validate};

/// Raise it with any change to these records, to what they mean, or to what a contact model keeps. Caches of any other
/// version are dropped, and 0 is never used.
pub(super) const VERSION: u32 = 4;

struct CachedSlot {
    /// The number of its collider in the state.
    collider: u32,
    flags: Flags,
    /// The slop, the bounding and inner radii, and the longest look ahead. Working them out again would round.
    sizes: [f32; 4],
    fat: Aabb,
    previous: Aabb,
    drift: [f32; 4],
}
record!(CachedSlot { collider: u32, flags: Flags, sizes: [f32; 4], fat: Aabb, previous: Aabb, drift: [f32; 4] });

struct CachedPair {
    slots: [u32; 2],
    tag: u32,
    /// Its load is that of the next of the state's contacts...
    is_lasting: bool,
    /// ...or else this, if it has any.
    load: Option<Load>,
}
record!(CachedPair { slots: [u32; 2], tag: u32, is_lasting: bool, load: Option<Load> });

struct CachedIsland {
    slots: Vec<u32>,
    pairs: Vec<CachedPair>,
    substep: f32,
}
record!(CachedIsland { slots: Vec<u32>, pairs: Vec<CachedPair>, substep: f32 });

record!(Aabb { min: Vec2, max: Vec2 });
record!(RebuildCost { baseline: u64, debt: u64 });

pub(super) fn put(simulation: &Simulation, out: &mut Vec<u8>) {
    let State { store, broadphase, sleeping, sleep_is_due, usual_dt, .. } = &simulation.state;
    put_slots(store, out);
    simulation.model.put_state(out);
    let cached = |pair: &Pair| {
        let is_lasting = is_lasting(store, simulation.wrap, pair);
        let load = Some(Load::of(pair)).filter(|load| !is_lasting && !load.is_zero());
        CachedPair { slots: [pair.a, pair.b], tag: pair.tag, is_lasting, load }
    };
    let put_pairs = |pairs: &[Pair], out: &mut Vec<u8>| put_list(out, pairs.iter(), |pair, out| cached(pair).put(out));
    put_list(out, broadphase.lists.iter(), |list, out| put_pairs(&list.pairs, out));
    put_pairs(&broadphase.woken_pairs, out);
    broadphase.new_statics.put(out);
    broadphase.has_stale_pairs.put(out);
    broadphase.rebuild_cost.put(out);
    sleep_is_due.put(out);
    usual_dt.put(out);
    put_arena(out, &sleeping.islands, |index, out| {
        let island = &sleeping.islands[index];
        let pairs = island.pairs.iter().map(cached).collect();
        CachedIsland { slots: island.slots.clone(), pairs, substep: island.substep }.put(out);
    });
    recyclable::put(simulation, out);
}

fn put_slots(store: &Store, out: &mut Vec<u8>) {
    let (catalog, layout, numbers) = (&*store.catalog, store.layout(), numbers_by_slot(store));
    [layout.base, layout.tiles, layout.tile_len].map(|count| count as u32).put(out);
    catalog.free_inactive.to_vec().put(out);
    catalog.seen.put(out);
    catalog.box_origin.put(out);
    put_list(out, 0..catalog.used, |slot, out| {
        let (collider, slop) = (&catalog.collider[slot], catalog.shape_data[slot].slop);
        let cached = collider.flags.has(Flags::LIVE).then(|| CachedSlot {
            collider: numbers[slot],
            flags: collider.flags,
            sizes: [slop, collider.bounding_radius, collider.inner_radius, collider.max_lookahead],
            fat: store.fat_aabb(slot),
            previous: store.previous_aabb(slot),
            drift: store.drift[slot],
        });
        cached.put(out);
    });
}

pub(super) fn take_caches(loaded: Loaded, input: &mut Input) -> Result<Simulation, Error> {
    let Loaded { mut state, islands, contacts, .. } = loaded;
    let mut model = models::new(state.settings.model, &CustomLaw::default());
    take_slots(&mut state.store, input)?;
    model.take_state(input)?;
    take_pairs(&mut state, islands, &contacts, input)?;
    validate::state(&state)?;
    let mut simulation = Simulation::new(state, model);
    derive(&mut simulation);
    validate::aabbs(&simulation.state, simulation.wrap)?;
    recyclable::take(&mut simulation, input)?;
    Ok(simulation)
}

/// Moves the colliders from the pending slots to those that they were saved in.
fn take_slots(store: &mut Store, input: &mut Input) -> Result<(), Error> {
    let [base, tiles, tile_len] = take::<[u32; 3]>(input, "layout")?.map(|count| count as usize);
    let (free_inactive, seen) = (take::<Vec<u32>>(input, "free_inactive")?.into(), take(input, "seen")?);
    store.edit().box_origin = take(input, "box_origin")?;
    let slots: Vec<Option<CachedSlot>> = take(input, "slots")?;
    let live = || slots.iter().enumerate().filter_map(|(slot, cached)| Some((slot, cached.as_ref()?)));

    let pending = store.pending();
    let (mut source, mut target) = (vec![0; slots.len()], vec![0; pending.end]);
    for (slot, cached) in live() {
        source[slot] = pending.start.saturating_add(cached.collider as usize);
        match target.get_mut(source[slot]) {
            Some(target @ 0) if slot != 0 => *target = slot as u32,
            _ => return Err(damaged("it holds no collider of its own").within(format_args!("slots[{slot}]"))),
        }
    }
    if live().count() != pending.len() {
        return Err(damaged("some collider has none").within("slots"));
    }

    let catalog = Arc::make_mut(&mut store.catalog);
    each_column!(store, catalog, |column| *column = Vec::from_iter(source.iter().map(|&old| column[old])).into());
    let still = std::mem::take(&mut store.still);
    store.resize(slots.len());
    let catalog = Arc::make_mut(&mut store.catalog);
    catalog.root_of[..].iter_mut().for_each(|root| *root = target[*root as usize]);
    for (slot, &CachedSlot { flags, sizes, fat, previous, drift, .. }) in live() {
        let (shape_data, collider, old) = (&mut catalog.shape_data[slot], &mut catalog.collider[slot], source[slot]);
        (shape_data.root, collider.next) = (target[shape_data.root as usize], target[collider.next as usize]);
        [shape_data.slop, collider.bounding_radius, collider.inner_radius, collider.max_lookahead] = sizes;
        collider.flags = flags.without(Flags::GHOST);
        store.still[slot / BATCH].0[slot % BATCH] = still[old / BATCH].0[old % BATCH];
        store.fat[slot / BATCH].set(slot, fat);
        store.previous[slot / BATCH].set(slot, previous);
        store.drift[slot] = drift;
        store.has_drifts |= drift != [0.0; 4];
    }
    (catalog.layout, catalog.free_inactive, catalog.seen) =
        (Layout { base, tiles, tile_len, has_cut: false }, free_inactive, seen);
    (catalog.used, catalog.awake) = (slots.len(), live().filter(|&(slot, _)| slot >= base).count());
    Ok(())
}

fn take_pairs(
    state: &mut State,
    resting: Vec<Resting>,
    contacts: &[SavedContact],
    input: &mut Input,
) -> Result<(), Error> {
    let State { store, broadphase, sleeping, sleep_is_due, usual_dt, .. } = state;
    let (mut contacts, mut resting) = (contacts.iter(), resting.into_iter());
    let mut pair = |CachedPair { slots: [a, b], tag, is_lasting, load }| {
        let mut pair = Pair { a, b, tag, ..Zeroable::zeroed() };
        let lasting = is_lasting.then(|| contacts.next().ok_or_else(|| damaged("the state has no contact for it")));
        lasting.transpose()?.map_or(load.unwrap_or_default(), |contact| contact.load).apply_to(&mut pair);
        Ok(pair)
    };
    broadphase.lists = take_list(input, "regions", |_, input| {
        let mut list = PairList::default();
        list.pairs = take_list(input, "pairs", |_, input| pair(Field::take(input)?))?;
        Ok(list)
    })?;
    broadphase.woken_pairs = take_list(input, "woken_pairs", |_, input| pair(Field::take(input)?))?;
    broadphase.new_statics = take(input, "new_statics")?;
    broadphase.has_stale_pairs = take(input, "has_stale_pairs")?;
    broadphase.rebuild_cost = take(input, "rebuild_cost")?;
    *sleep_is_due = take(input, "sleep_is_due")?;
    *usual_dt = take(input, "usual_dt")?;

    let sleeping = Arc::make_mut(sleeping);
    sleeping.islands = take_arena(input, "islands", |cached: Option<CachedIsland>| {
        let mut island = Island::default();
        if let Some(CachedIsland { slots, pairs, substep }) = cached {
            island.substep = substep;
            (island.slots, island.pairs) = (slots, pairs.into_iter().map(&mut pair).collect::<Result<_, _>>()?);
            island.contacts = resting.next().ok_or_else(|| damaged("the state has no such island"))?;
        }
        Ok(Arc::new(island))
    })?;
    if contacts.len() + resting.len() > 0 {
        return Err(damaged("the caches leave out a contact or an island"));
    }
    let indices: Vec<_> = sleeping.islands.keys().map(|key| key.index).collect();
    let bodies = &mut store.edit().bodies;
    for key in bodies.keys().collect::<Vec<_>>() {
        bodies[key.index].island = indices.get(bodies[key.index].island as usize).copied().unwrap_or(NONE);
    }
    Ok(())
}

/// Builds the frames and all the indices. The state has passed its validation.
fn derive(simulation: &mut Simulation) {
    let State { store, broadphase, sleeping, .. } = &mut simulation.state;
    for slot in 0..store.catalog.used {
        if store.flags(slot).has(Flags::LIVE) {
            let (saved, drift) = (store.fat_aabb(slot), store.drift[slot]);
            simulation.margins.place(store, slot);
            store.fat[slot / BATCH].set(slot, saved);
            store.drift[slot] = drift;
        }
    }
    broadphase.tree.reset(store.layout());
    broadphase.tree.refit(&Scheduler::default(), simulation.isa, store);
    broadphase.lists.iter_mut().for_each(PairList::regroup);
    Arc::make_mut(&mut broadphase.statics).add(store, &store.static_slots().collect::<Vec<_>>());

    let sleeping = Arc::make_mut(sleeping);
    let indices: Vec<_> = sleeping.islands.keys().map(|key| key.index).collect();
    for &index in &indices {
        let island = &mut sleeping.islands[index];
        Arc::make_mut(island).index(store);
    }
    sleeping.index(&indices);
}
