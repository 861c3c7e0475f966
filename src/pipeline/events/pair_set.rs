//! The pairs of bodies that touch, and those in which a sensor overlaps.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Events;
use crate::BodyId;
use crate::store::{NONE, Store};
use crate::tasks::atomic;

type BodyPair = [BodyId; 2];

#[derive(Clone, Default)]
pub(crate) struct PairSets {
    pub touching: PairSet,
    pub sensing: PairSet,
    /// A body has gone, so a pair may hold a stale handle.
    pub review: bool,
}

/// The pairs that were in some relation as the last step ended. Each is in `active`, `loose` or `parked`.
#[derive(Clone, Default)]
pub(crate) struct PairSet {
    /// In no order that shows.
    active: Vec<BodyPair>,
    /// For each of those, 1 if this step has seen it.
    seen: Vec<u32>,
    /// Where each is, by its bodies' indices.
    places: HashMap<u64, u32, BuildHasherDefault<Multiplier>>,
    /// Woken, read from a file, or with a body that has gone.
    loose: Vec<BodyPair>,
    /// Those of which neither body is awake, by island. Snapshots share them.
    parked: Arc<BTreeMap<u32, Arc<Vec<BodyPair>>>>,
    /// Seen in this step, and not found among the active.
    pub fresh: Vec<BodyPair>,
}

/// A [`PairSet`] in which many threads can tick pairs off.
pub(super) struct Checklist<'a> {
    active: &'a [BodyPair],
    seen: &'a [AtomicU32],
    places: &'a HashMap<u64, u32, BuildHasherDefault<Multiplier>>,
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

fn key_of(pair: &BodyPair) -> u64 {
    key(pair.map(|id| id.0.index))
}

impl PairSets {
    /// Call before each pass's pairs are looked up.
    pub(super) fn admit(&mut self, store: &Store) {
        let review = std::mem::take(&mut self.review);
        self.touching.admit(store, review);
        self.sensing.admit(store, review);
    }

    /// Ends a step: compares what its passes saw with the step before.
    pub fn close(&mut self, store: &Store, events: &mut Events) {
        let Events { began, ended, hits, entered, left, .. } = events;
        self.admit(store);
        self.touching.close(store, began, ended);
        self.sensing.close(store, entered, left);
        hits.sort_by(|one, two| (one.a, one.b).cmp(&(two.a, two.b)).then(two.speed.total_cmp(&one.speed)));
        hits.dedup_by_key(|hit| (hit.a, hit.b));
    }

    pub fn wake(&mut self, island: u32) {
        for set in [&mut self.touching, &mut self.sensing] {
            if set.parked.contains_key(&island) {
                set.loose.extend(Arc::make_mut(&mut set.parked).remove(&island).iter().flat_map(|pairs| pairs.iter()));
            }
        }
    }

    /// Copies `other`, keeping this one's allocations.
    pub fn copy_from(&mut self, other: &Self) {
        for (ours, theirs) in [(&mut self.touching, &other.touching), (&mut self.sensing, &other.sensing)] {
            let PairSet { active, seen, places, loose, parked, fresh } = theirs;
            ours.active.clone_from(active);
            ours.seen.clone_from(seen);
            ours.places.clone_from(places);
            ours.loose.clone_from(loose);
            ours.parked.clone_from(parked);
            ours.fresh.clone_from(fresh);
        }
        self.review = other.review;
    }
}

impl PairSet {
    /// From the pairs of the last step, and those that an unfinished one has seen.
    pub fn new(before: Vec<BodyPair>, now: Vec<BodyPair>) -> Self {
        Self { loose: before, fresh: now, ..Self::default() }
    }

    /// The same two lists, sorted.
    pub fn lists(&self) -> [Vec<BodyPair>; 2] {
        let parked = self.parked.values().flat_map(|pairs| pairs.iter());
        let seen = self.active.iter().zip(&self.seen).filter(|&(_, &seen)| seen != 0).map(|(pair, _)| pair);
        let before = self.active.iter().chain(&self.loose).chain(parked).copied().collect();
        [before, seen.chain(&self.fresh).copied().collect()].map(|mut pairs: Vec<_>| {
            pairs.sort_unstable();
            pairs.dedup();
            pairs
        })
    }

    pub(super) fn checklist(&mut self) -> Checklist<'_> {
        Checklist { active: &self.active, seen: atomic(&mut self.seen), places: &self.places }
    }

    /// Leaves all pairs of live bodies active, and only those.
    fn admit(&mut self, store: &Store, review: bool) {
        let is_live = |pair: &BodyPair| pair.iter().all(|id| store.catalog.bodies.holds(id.0));
        for place in (0..if review { self.active.len() } else { 0 }).rev() {
            if !is_live(&self.active[place]) {
                let pair = self.remove(place);
                self.loose.push(pair);
            }
        }
        let mut loose = std::mem::take(&mut self.loose);
        loose.extract_if(.., |pair| is_live(pair)).for_each(|pair| _ = self.insert(pair));
        self.loose = loose;
    }

    /// Returns the pair's place, and whether it is new.
    fn insert(&mut self, pair: BodyPair) -> (usize, bool) {
        match self.places.entry(key_of(&pair)) {
            Entry::Occupied(place) => (*place.get() as usize, false),
            Entry::Vacant(place) => {
                place.insert(self.active.len() as u32);
                self.active.push(pair);
                self.seen.push(0);
                (self.active.len() - 1, true)
            }
        }
    }

    fn remove(&mut self, place: usize) -> BodyPair {
        let pair = self.active.swap_remove(place);
        self.seen.swap_remove(place);
        self.places.remove(&key_of(&pair));
        if let Some(moved) = self.active.get(place) {
            self.places.insert(key_of(moved), place as u32);
        }
        pair
    }

    fn close(&mut self, store: &Store, began: &mut Vec<BodyPair>, ended: &mut Vec<BodyPair>) {
        while let Some(pair) = self.fresh.pop() {
            // A step that failed may have seen a body that has gone since.
            if !pair.iter().all(|id| store.catalog.bodies.holds(id.0)) {
                continue;
            }
            let (place, is_new) = self.insert(pair);
            self.seen[place] = 1;
            began.extend(is_new.then_some(pair));
        }
        let mut end = self.seen.len();
        while let Some(place) = self.seen[..end].iter().rposition(|&seen| seen == 0) {
            let pair = self.remove(place);
            let island = pair.map(|id| store.catalog.bodies[id.0.index].island).into_iter().fold(NONE, u32::min);
            if island != NONE && pair.iter().all(|id| store.root_of(id.0.index) < store.layout().base) {
                Arc::make_mut(Arc::make_mut(&mut self.parked).entry(island).or_default()).push(pair);
            } else {
                ended.push(pair);
            }
            end = place;
        }
        self.seen.fill(0);
        ended.append(&mut self.loose);
        began.sort_unstable();
        ended.sort_unstable();
    }
}

impl Checklist<'_> {
    /// Ticks off the pair of the bodies with these indices. False if it is not on the list. `hint` is where it may be.
    #[inline(always)]
    pub fn tick(&self, bodies: [u32; 2], hint: &mut u32) -> bool {
        if self.active.get(*hint as usize).map(key_of) != Some(key(bodies)) {
            let Some(&place) = self.places.get(&key(bodies)) else { return false };
            *hint = place;
        }
        self.seen[*hint as usize].store(1, Relaxed);
        true
    }
}
