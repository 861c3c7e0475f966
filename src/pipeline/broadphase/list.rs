//! One region's pairs, sorted by class and by nothing else.

use std::collections::BTreeMap;
use std::ops::Range;

use super::pairs::{CLASSES, NewPair, Pair};
use crate::geometry::Flight;
use crate::pipeline::room::trim;
use crate::simd::{BATCH, Float, Indices, Lanes, Mask, Row, Scalar, V2, set_bits};
use crate::store::{Era, Store, Wrap};

#[derive(Clone, Default)]
pub(crate) struct PairList {
    pub pairs: Vec<Pair>,
    /// Where each class ends.
    ends: [usize; CLASSES.len()],
    /// Counts the changes to the first class, other than pairs that join its end.
    pub revision: u64,
    /// Counts all pairs that come, go or move.
    pub changes: u64,
    /// Pairs that other regions have found.
    pub inbox: Vec<NewPair>,
    /// Loaded pairs that were dropped in this update, sorted.
    orphans: Vec<Pair>,
}

/// What decides whether a pair stays.
pub(super) struct Review<'a> {
    pub store: &'a Store,
    /// The boxes of the tiles' slots, one to a row.
    pub boxes: &'a [Row],
    pub wrap: Wrap,
    pub has_stale_pairs: bool,
    /// Whether any collider of these pairs may have a drift.
    pub has_drifts: bool,
}

impl Review<'_> {
    /// `slots` are counted from the first tile's.
    #[inline(always)]
    fn flight<L: Lanes>(&self, l: L, [x, y, max_x, max_y]: [L::F; 4], slots: &Indices) -> Flight<L::F> {
        let base = self.store.layout().base;
        let drift = Era::Now.drift(l.gather(&self.store.drift[base..], 0, slots, 0));
        let max_lookahead = l.gather(&self.store.catalog.collider[base..], 0, slots, 0)[2];
        Flight::new(V2::new(x, y), V2::new(max_x, max_y), drift, max_lookahead)
    }
}

impl PairList {
    pub fn class(&self, class: usize) -> Range<usize> {
        class.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[class]
    }

    /// Sorts the pairs by class, after they were changed directly. A sorted list stays as it is.
    pub fn regroup(&mut self) {
        (self.ends, self.revision, self.changes) = ([0; _], self.revision + 1, self.changes + 1);
        (0..self.pairs.len()).for_each(|index| self.file(index));
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, pair: Pair) {
        debug_assert_eq!(self.ends[CLASSES.len() - 1], self.pairs.len(), "a list that was changed must be regrouped");
        self.changes += 1;
        self.pairs.push(pair);
        self.file(self.pairs.len() - 1);
    }

    /// Moves the pair just past the sorted ones to the end of its class. Each later class gives up its first place.
    #[inline(always)]
    fn file(&mut self, mut index: usize) {
        let pair = self.pairs[index];
        if self.ends[pair.class()] == index {
            return self.end_at(pair.class(), index + 1);
        }
        for class in (pair.class()..CLASSES.len()).rev() {
            self.pairs[index] = self.pairs[self.ends[class]];
            index = self.ends[class];
            self.ends[class] += 1;
        }
        self.pairs[index] = pair;
    }

    /// For a class after which there are no pairs.
    #[inline(always)]
    fn end_at(&mut self, class: usize, end: usize) {
        self.ends = std::array::from_fn(|other| if other < class { self.ends[other] } else { end });
    }

    /// The reverse of [`PairList::insert`]. No pair before `index` moves.
    #[inline(always)]
    fn remove(&mut self, mut index: usize) {
        self.changes += 1;
        self.revision += u64::from(index < self.ends[0]);
        let (class, len) = (self.pairs[index].class(), self.pairs.len());
        if self.ends[class] == len {
            self.pairs.swap_remove(index);
            return self.end_at(class, len - 1);
        }
        for class in class..CLASSES.len() {
            self.ends[class] -= 1;
            self.pairs[index] = self.pairs[self.ends[class]];
            index = self.ends[class];
        }
        self.pairs.pop();
    }

    /// Drops the pairs that have parted or are stale.
    #[inline(always)]
    pub(super) fn prune<L: Lanes>(&mut self, l: L, review: &Review) {
        let whole = self.pairs.len() / L::WIDTH * L::WIDTH;
        for first in (whole..self.pairs.len()).rev() {
            self.review(Scalar, review, first);
        }
        for part in (0..whole / L::WIDTH).rev() {
            self.review(l, review, part * L::WIDTH);
        }
    }

    /// Adds the pairs in the inbox and those found.
    pub(super) fn add(&mut self, found: &[NewPair]) {
        self.orphans.sort_by_key(|pair| (colliders(pair), pair.tag));
        let added = self.inbox.len() + found.len();
        self.reserve(added);
        for index in 0..added {
            let mut pair = Pair::from(*self.inbox.get(index).unwrap_or_else(|| &found[index - self.inbox.len()]));
            // A body that crosses a wrapped edge finds its pairs anew, and their load should carry over.
            if let Ok(orphan) = self.orphans.binary_search_by_key(&colliders(&pair), colliders) {
                (pair.impulses, pair.memory) = (self.orphans[orphan].impulses, self.orphans[orphan].memory);
            }
            self.insert(pair);
        }
        self.inbox.clear();
        self.orphans.clear();
    }

    #[inline(always)]
    fn review<L: Lanes>(&mut self, l: L, review: &Review, first: usize) {
        let [a, b, tag, _] = l.load_rows(&self.pairs, 0, first);
        // These may have an inactive collider, which has no row, or need a shift.
        let unusual = l.having(tag, Pair::A_IMMOVABLE | Pair::B_IMMOVABLE | Pair::IMAGE);
        let (base, mut slots) = (review.store.layout().base as u32, [[0; BATCH]; 2]);
        for (slots, bits) in slots.iter_mut().zip([a, b]) {
            l.store_masked(slots, 0, L::F::select(unusual, l.splat(f32::from_bits(base)), bits), u32::MAX, base);
        }
        let (a, b) = (l.gather(review.boxes, 0, &slots[0], 0), l.gather(review.boxes, 0, &slots[1], 0));
        let mut overlap = a[0].max(b[0]).at_most(a[2].min(b[2])) & a[1].max(b[1]).at_most(a[3].min(b[3]));
        if review.has_drifts {
            overlap = overlap & review.flight(l, a, &slots[0]).meets(&review.flight(l, b, &slots[1]));
        }
        let mut dropped = (!overlap & !unusual).bits();
        for lane in set_bits(unusual.bits()) {
            dropped |= u32::from(!self.pairs[first + lane].is_near(review.store, review.wrap, Era::Now)) << lane;
        }
        for lane in set_bits(if review.has_stale_pairs { dropped | unusual.bits() } else { 0 }) {
            let pair = &self.pairs[first + lane];
            if pair.is_stale(review.store) {
                dropped |= 1 << lane;
                // The load of a body that was set aside may have overflowed, and must not reach its slot's next owner.
                let loaded = pair.impulses != [0.0; 4] && pair.impulses.iter().all(|impulse| impulse.is_finite());
                self.orphans.extend((review.wrap.is_on() && loaded).then_some(*pair));
            }
        }
        for from_top in set_bits(dropped.reverse_bits()) {
            self.remove(first + 31 - from_top);
        }
    }

    /// Follows a sort, and returns the pairs that now belong to other regions.
    pub(super) fn renumber(
        &mut self,
        store: &Store,
        target: &impl Fn(u32) -> u32,
        region: usize,
    ) -> BTreeMap<u32, Vec<Pair>> {
        // They are counted first, since growing lists on all threads at once would queue for the system's pages.
        let mut counts = BTreeMap::<u32, usize>::new();
        self.pairs.retain_mut(|pair| pair.renumber(store, target, true));
        for run in self.pairs.chunk_by(|one, two| one.region == two.region) {
            *counts.entry(run[0].region).or_default() += run.len();
        }
        counts.remove(&(region as u32));
        let mut leaving = BTreeMap::from_iter(counts.into_iter().map(|(to, count)| (to, Vec::with_capacity(count))));
        self.pairs.retain(|&pair| leaving.get_mut(&pair.region).map(|pairs| pairs.push(pair)).is_none());
        trim(&mut self.pairs);
        self.regroup();
        leaving
    }

    /// Takes those that others have returned.
    pub(super) fn receive(&mut self, arrivals: Vec<Vec<Pair>>) {
        self.reserve(arrivals.iter().map(Vec::len).sum());
        arrivals.into_iter().flatten().for_each(|pair| self.insert(pair));
    }

    fn reserve(&mut self, added: usize) {
        let len = self.pairs.len();
        if self.pairs.capacity() < len + added {
            // Pairs are much of a world's memory, and doubling would waste a third of it.
            self.pairs.reserve_exact(added + (len + added) / 4 + BATCH);
        }
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.pairs.clone_from(&other.pairs);
        (self.ends, self.revision, self.changes) = (other.ends, self.revision + 1, self.changes + 1);
    }
}

fn colliders(pair: &Pair) -> (u32, u32) {
    (pair.a.min(pair.b), pair.a.max(pair.b))
}
