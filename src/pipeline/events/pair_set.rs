//! The pairs of bodies that touch, and those in which a sensor overlaps.
//!
//! They are in [shards](super::shard) by the index of the first body. So each shard is one task, and the shards' sorted
//! events need only be put end to end.

use std::sync::Arc;

use super::shard::Shard;
use super::{BodyPair, PartPair, Relatives};
use crate::paged::{Paged, Way};
use crate::profile::zone;
use crate::store::Store;
use crate::tasks::{Scheduler, each};

/// Bodies in a shard, at least, and shards at most: for each tile, and in all.
const SHARD_BODIES: usize = 256;
const MAX_SHARDS: [usize; 2] = [16, 256];

#[derive(Clone, Default)]
pub(crate) struct PairSets {
    pub touching: PairSet<BodyPair>,
    pub sensing: PairSet<BodyPair>,
    pub sensing_parts: PairSet<PartPair>,
    /// A body has gone, so a pair may hold a stale handle.
    pub review: bool,
}

/// The pairs that were in some relation as the last step ended. Each is in a shard, in `loose` or in `parked`.
#[derive(Clone, Default)]
pub(crate) struct PairSet<P: Relatives> {
    pub(super) shards: Vec<Shard<P>>,
    /// The bits of an index that do not choose its shard.
    shift: u32,
    /// Woken or read from a file; and what an unfinished step had seen by then.
    loose: [Vec<P>; 2],
    /// Those of which neither body is awake, by island.
    parked: Paged<Option<Arc<Vec<P>>>>,
}

impl PairSets {
    /// Leaves all pairs of live bodies active, and only those. Call before each pass's pairs are looked up.
    pub(super) fn admit(&mut self, scheduler: &Scheduler, store: &Store) {
        if std::mem::take(&mut self.review) {
            let sets =
                (each(&mut self.touching.shards), each(&mut self.sensing.shards), each(&mut self.sensing_parts.shards));
            scheduler.run(zone!("review pairs"), sets, |_, (touching, sensing, sensing_parts)| {
                touching.review(store);
                sensing.review(store);
                sensing_parts.review(store);
            });
        }
        self.touching.admit(store);
        self.sensing.admit(store);
        self.sensing_parts.admit(store);
    }

    pub fn wake(&mut self, island: u32) {
        self.touching.wake(island);
        self.sensing.wake(island);
        self.sensing_parts.wake(island);
    }

    /// Copies `other`, keeping this one's allocations.
    pub fn copy_from(&mut self, other: &Self, way: Way) {
        self.touching.copy_from(&other.touching, way);
        self.sensing.copy_from(&other.sensing, way);
        self.sensing_parts.copy_from(&other.sensing_parts, way);
        self.review = other.review;
    }
}

impl<P: Relatives> PairSet<P> {
    /// From the pairs of the last step, and those that an unfinished one has seen.
    pub fn new(before: Vec<P>, now: Vec<P>) -> Self {
        Self { loose: [before, now], ..Self::default() }
    }

    /// The same two lists, sorted.
    pub fn lists(&self) -> [Vec<P>; 2] {
        let mut lists = self.loose.clone();
        self.shards.iter().for_each(|shard| shard.list(lists.each_mut()));
        lists[0].extend(self.parked.iter().flatten().flat_map(|pairs| pairs.iter()));
        lists.map(|mut pairs| {
            pairs.sort_unstable();
            pairs.dedup();
            pairs
        })
    }

    /// The shard of the pairs that begin with this body. A file can name one that the world never had.
    #[inline(always)]
    pub(super) fn shard_of(&self, body: u32) -> usize {
        ((body >> self.shift) as usize).min(self.shards.len() - 1)
    }

    /// Notes a pair that a pass has seen.
    pub(super) fn see(&self, pair: P) {
        let shard = &self.shards[self.shard_of(pair.bodies()[0].0.index)];
        if !shard.tick(pair.key(), &mut 0) {
            shard.fresh.lock().push(pair);
        }
    }

    pub(super) fn park(&mut self, pairs: &[(u32, P)]) {
        for pairs in pairs.chunk_by(|one, two| one.0 == two.0) {
            let island = pairs[0].0 as usize;
            self.parked.resize(self.parked.len().max(island + 1), None);
            let parked = self.parked[island].get_or_insert_default();
            Arc::make_mut(parked).extend(pairs.iter().map(|&(_, pair)| pair));
        }
    }

    fn wake(&mut self, island: u32) {
        if self.parked.get(island as usize).is_some_and(Option::is_some) {
            self.loose[0].extend(self.parked[island as usize].take().iter().flat_map(|pairs| pairs.iter()));
        }
    }

    fn copy_from(&mut self, Self { shards, shift, loose, parked }: &Self, way: Way) {
        self.shards.resize_with(shards.len(), Shard::default);
        self.shards.iter_mut().zip(shards).for_each(|(ours, theirs)| ours.copy_from(theirs));
        self.loose.clone_from(loose);
        self.parked.copy_from(parked, way);
        self.shift = *shift;
    }

    fn admit(&mut self, store: &Store) {
        let bodies = store.catalog.bodies.records.len();
        let most = (MAX_SHARDS[0] * store.layout().tiles.max(1)).min(MAX_SHARDS[1]);
        let shift = (bodies / most).max(SHARD_BODIES).next_power_of_two().ilog2();
        if std::mem::replace(&mut self.shift, shift) != shift {
            self.shards.drain(..).for_each(|shard| shard.list(self.loose.each_mut()));
        }
        self.shards.resize_with((bodies >> shift) + 1, Shard::default);
        while let Some(pair) = self.loose[0].pop() {
            let shard = self.shard_of(pair.bodies()[0].0.index);
            self.shards[shard].admit(store, pair);
        }
        while let Some(pair) = self.loose[1].pop() {
            let shard = self.shard_of(pair.bodies()[0].0.index);
            self.shards[shard].fresh.get().push(pair);
        }
    }
}
