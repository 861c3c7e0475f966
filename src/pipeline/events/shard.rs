//! The pairs of one relation whose first bodies have neighbouring indices.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{BuildHasherDefault, Hash, Hasher};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{BodyPair, PartPair};
use crate::simd::prefetch_at;
use crate::store::{NONE, Store};
use crate::tasks::Inbox;

/// Two bodies, or two parts. They sort by their first body first.
pub(crate) trait Relatives: Copy + Default + Ord + Send + Sync {
    /// Tells apart the pairs of live bodies.
    type Key: Copy + Default + Eq + Hash + Send + Sync;

    fn bodies(&self) -> BodyPair;
    fn key(&self) -> Self::Key;
}

/// The key of two bodies' indices, or of two parts' numbers.
#[inline]
pub(super) fn key([a, b]: [u32; 2]) -> u64 {
    u64::from(a) << 32 | u64::from(b)
}

impl Relatives for BodyPair {
    type Key = u64;

    fn bodies(&self) -> BodyPair {
        *self
    }

    #[inline]
    fn key(&self) -> u64 {
        key(self.map(|id| id.0.index))
    }
}

impl Relatives for PartPair {
    type Key = (u64, u64);

    fn bodies(&self) -> BodyPair {
        self.map(|id| id.body)
    }

    fn key(&self) -> Self::Key {
        (self.bodies().key(), key(self.map(|id| id.part)))
    }
}

#[derive(Default)]
pub(super) struct Shard<P: Relatives> {
    /// Those of the last step, in no order that shows.
    active: Vec<Ticked<P>>,
    /// Where each is, by its bodies' indices.
    places: HashMap<P::Key, u32, BuildHasherDefault<Multiplier>>,
    /// Seen in this step, and not found among the active.
    pub fresh: Inbox<P>,
    /// Those of the last step with a body that has gone.
    gone: Vec<P>,
}

struct Ticked<P> {
    pair: P,
    /// In this step.
    is_seen: AtomicBool,
}

/// What a step has changed in a shard.
#[derive(Default)]
pub(super) struct Changes<P> {
    /// These two are sorted.
    pub began: Vec<P>,
    pub ended: Vec<P>,
    /// Each with the island that it has fallen asleep in.
    pub parked: Vec<(u32, P)>,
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

fn is_live(store: &Store, pair: &impl Relatives) -> bool {
    pair.bodies().iter().all(|id| store.catalog.bodies.holds(id.0))
}

impl<P: Copy> Clone for Ticked<P> {
    fn clone(&self) -> Self {
        Self { pair: self.pair, is_seen: self.is_seen.load(Relaxed).into() }
    }
}

impl<P: Relatives> Clone for Shard<P> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.copy_from(self);
        copy
    }
}

impl<P: Relatives> Shard<P> {
    /// Ticks off a pair. False if it is not active. `hint` is where it may be.
    #[inline(always)]
    pub fn tick(&self, key: P::Key, hint: &mut u32) -> bool {
        if self.active.get(*hint as usize).map(|ticked| ticked.pair.key()) != Some(key) {
            let Some(&place) = self.places.get(&key) else { return false };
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
    pub fn admit(&mut self, store: &Store, pair: P) {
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
    pub fn list(&self, [before, now]: [&mut Vec<P>; 2]) {
        before.extend(self.active.iter().map(|ticked| ticked.pair).chain(self.gone.iter().copied()));
        now.extend(self.active.iter().filter(|ticked| ticked.is_seen.load(Relaxed)).map(|ticked| ticked.pair));
        now.extend(&*self.fresh.lock());
    }

    /// Ends a step: compares what its passes saw with the step before.
    pub fn close(&mut self, store: &Store, Changes { began, ended, parked }: &mut Changes<P>) {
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
            if pair.bodies().iter().all(|id| store.root_of(id.0.index) < store.layout().base) {
                let island =
                    pair.bodies().map(|id| store.catalog.bodies[id.0.index].island).into_iter().fold(NONE, u32::min);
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
    fn insert(&mut self, pair: P) -> (usize, bool) {
        match self.places.entry(pair.key()) {
            Entry::Occupied(place) => (*place.get() as usize, false),
            Entry::Vacant(place) => {
                place.insert(self.active.len() as u32);
                self.active.push(Ticked { pair, is_seen: false.into() });
                (self.active.len() - 1, true)
            }
        }
    }

    fn remove(&mut self, place: usize) -> P {
        let Ticked { pair, .. } = self.active.swap_remove(place);
        self.places.remove(&pair.key());
        if let Some(moved) = self.active.get(place) {
            self.places.insert(moved.pair.key(), place as u32);
        }
        pair
    }
}
