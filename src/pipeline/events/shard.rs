//! The pairs of one relation whose first bodies have neighbouring indices.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::BodyPair;
use crate::simd::prefetch_at;
use crate::store::{NONE, Store};
use crate::tasks::Inbox;

#[derive(Default)]
pub(super) struct Shard {
    /// Those of the last step, in no order that shows.
    active: Vec<Ticked>,
    /// Where each is, by its bodies' indices.
    places: HashMap<u64, u32, BuildHasherDefault<Multiplier>>,
    /// Seen in this step, and not found among the active.
    pub fresh: Inbox<BodyPair>,
    /// Those of the last step with a body that has gone.
    gone: Vec<BodyPair>,
}

struct Ticked {
    pair: BodyPair,
    /// In this step.
    is_seen: AtomicBool,
}

/// What a step has changed in a shard.
#[derive(Default)]
pub(super) struct Changes {
    /// These two are sorted.
    pub began: Vec<BodyPair>,
    pub ended: Vec<BodyPair>,
    /// Each with the island that it has fallen asleep in.
    pub parked: Vec<(u32, BodyPair)>,
}

/// Fibonacci hashing, folded. The standard hasher would take longer than all the rest.
#[derive(Clone, Default)]
struct Multiplier(u64);

impl Hasher for Multiplier {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word) * 0x9e37_79b9_7f4a_7c15;
        self.0 = (product >> 64) as u64 ^ product as u64;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[inline]
fn key([a, b]: [u32; 2]) -> u64 {
    u64::from(a) << 32 | u64::from(b)
}

#[inline]
fn key_of(pair: &BodyPair) -> u64 {
    key(pair.map(|id| id.0.index))
}

fn is_live(store: &Store, pair: &BodyPair) -> bool {
    pair.iter().all(|id| store.catalog.bodies.holds(id.0))
}

impl Clone for Ticked {
    fn clone(&self) -> Self {
        Self { pair: self.pair, is_seen: self.is_seen.load(Relaxed).into() }
    }
}

impl Clone for Shard {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.copy_from(self);
        copy
    }
}

impl Shard {
    /// Ticks off the pair of the bodies with these indices. False if it is not active. `hint` is where it may be.
    #[inline(always)]
    pub fn tick(&self, bodies: [u32; 2], hint: &mut u32) -> bool {
        if self.active.get(*hint as usize).map(|ticked| key_of(&ticked.pair)) != Some(key(bodies)) {
            let Some(&place) = self.places.get(&key(bodies)) else { return false };
            *hint = place;
        }
        self.active[*hint as usize].is_seen.store(true, Relaxed);
        true
    }

    #[inline(always)]
    pub fn prefetch(&self, hint: u32) {
        prefetch_at(&self.active, hint as usize);
    }

    /// Takes a pair of the last step.
    pub fn admit(&mut self, store: &Store, pair: BodyPair) {
        if is_live(store, &pair) { _ = self.insert(pair) } else { self.gone.push(pair) }
    }

    /// Leaves only the pairs of live bodies active.
    pub fn review(&mut self, store: &Store) {
        for place in (0..self.active.len()).rev() {
            if !is_live(store, &self.active[place].pair) {
                let pair = self.remove(place);
                self.gone.push(pair);
            }
        }
    }

    /// Appends the pairs of the last step, and those that this one has seen.
    pub fn list(&self, [before, now]: [&mut Vec<BodyPair>; 2]) {
        before.extend(self.active.iter().map(|ticked| ticked.pair).chain(self.gone.iter().copied()));
        now.extend(self.active.iter().filter(|ticked| ticked.is_seen.load(Relaxed)).map(|ticked| ticked.pair));
        now.extend(&*self.fresh.lock());
    }

    /// Ends a step: compares what its passes saw with the step before.
    pub fn close(&mut self, store: &Store, Changes { began, ended, parked }: &mut Changes) {
        began.clear();
        ended.clear();
        while let Some(pair) = self.fresh.get().pop() {
            // A step that failed may have seen a body that has gone since.
            if is_live(store, &pair) {
                let (place, is_new) = self.insert(pair);
                *self.active[place].is_seen.get_mut() = true;
                began.extend(is_new.then_some(pair));
            }
        }
        for place in (0..self.active.len()).rev() {
            if std::mem::take(self.active[place].is_seen.get_mut()) {
                continue;
            }
            let pair = self.remove(place);
            if pair.iter().all(|id| store.root_of(id.0.index) < store.layout().base) {
                let island = pair.map(|id| store.catalog.bodies[id.0.index].island).into_iter().fold(NONE, u32::min);
                if island != NONE {
                    parked.push((island, pair));
                    continue;
                }
            }
            ended.push(pair);
        }
        ended.append(&mut self.gone);
        began.sort_unstable();
        ended.sort_unstable();
    }

    /// Copies `other`, keeping this one's allocations.
    pub fn copy_from(&mut self, Self { active, places, fresh, gone }: &Self) {
        self.active.clone_from(active);
        self.places.clone_from(places);
        self.fresh.get().clone_from(&fresh.lock());
        self.gone.clone_from(gone);
    }

    /// Returns the pair's place, and whether it is new.
    fn insert(&mut self, pair: BodyPair) -> (usize, bool) {
        match self.places.entry(key_of(&pair)) {
            Entry::Occupied(place) => (*place.get() as usize, false),
            Entry::Vacant(place) => {
                place.insert(self.active.len() as u32);
                self.active.push(Ticked { pair, is_seen: false.into() });
                (self.active.len() - 1, true)
            }
        }
    }

    fn remove(&mut self, place: usize) -> BodyPair {
        let Ticked { pair, .. } = self.active.swap_remove(place);
        self.places.remove(&key_of(&pair));
        if let Some(moved) = self.active.get(place) {
            self.places.insert(key_of(&moved.pair), place as u32);
        }
        pair
    }
}
