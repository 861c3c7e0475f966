//! The broadphase: which colliders are near enough to be worth a closer look.
//!
//! Awake colliders are in a packed R-tree with sixteen boxes to a node ([`Tree`]); static colliders and sleeping
//! islands are in rstar trees ([`rtree`]). The list of pairs is kept from step to step under one rule: *a pair is
//! listed exactly if its colliders may meet and their previous boxes [are near](Store::are_near).* So a pair is new
//! if the present boxes are and the previous ones were not, and finding that out takes no lookup in the list, which
//! needs neither order nor a hash table.

mod affinity;
mod crowding;
mod descent;
mod find;
mod list;
mod pairs;
mod pending;
pub(crate) mod rtree;
mod tree;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

pub(crate) use affinity::Affinity;
pub(crate) use descent::Descent;
pub(crate) use list::PairList;
pub(crate) use pairs::{CLASSES, Pair};
use pending::PendingIndex;
pub(crate) use rtree::{Entry, Statics, entry};
pub(crate) use tree::Tree;

use crate::Error;
use crate::geometry::Aabb;
use crate::profile::zone;
use crate::simd::{BATCH, Float, Isa, Lanes, Row, prefetch, with_simd};
use crate::store::{Flags, Store, Wrap};
use crate::tasks::{Scheduler, chunks, each};
use affinity::Affinities;
use crowding::{Cause, usual_limit};
use find::{Finder, Found};
use list::Review;

/// With more new static colliders than this, every awake collider looks around.
const FEW_NEW_STATICS: usize = 64;
/// Room for more new pairs than this is given back once a tile has its first.
const MAX_KEPT_FINDS: usize = 256;
/// What sorting one leaf costs, in visits to a pair of leaves.
const SORT_COST: u64 = 40;
/// Few colliders have moved if it is less than one in this many.
const FEW: usize = 6;

#[derive(Clone, Default)]
pub(crate) struct Broadphase {
    pub tree: Tree,
    /// By region.
    pub lists: Vec<PairList>,
    pub statics: Arc<Statics>,
    pub pending_index: PendingIndex,
    /// The pairs of islands that have woken into the pending slots.
    pub woken_pairs: Vec<Pair>,
    /// Static colliders that no search has seen yet.
    pub new_statics: Vec<u32>,
    /// Every list needs a look: previous boxes were emptied, or pairs came back from sleep.
    pub has_stale_pairs: bool,
    pub rebuild_cost: RebuildCost,
    found: Vec<Found>,
    affinities: Affinities,
}

/// What disorder in the store has cost since the last sort, counted in work and not in time, so that every run sorts
/// alike.
#[derive(Clone, Copy, Default)]
pub(crate) struct RebuildCost {
    /// The work of the first search after the last sort; zero until then.
    pub baseline: u64,
    /// Work beyond that, summed since.
    pub debt: u64,
}

impl Broadphase {
    pub fn pairs(&self) -> usize {
        self.lists.iter().map(|list| list.pairs.len()).sum()
    }

    /// Asks for what [`Broadphase::prefetch`] reads.
    pub fn prefetch_regions(&self) {
        prefetch(&self.lists);
        prefetch(&self.found);
        self.affinities.prefetch_tiles();
    }

    /// Asks for all that a step of a small world reads.
    pub fn prefetch(&self) {
        prefetch(&self.tree.top);
        for tile in &self.tree.tiles {
            prefetch(std::slice::from_ref(&tile.root));
            prefetch(&tile.branches[..1]);
            prefetch(&tile.moved[..BATCH]);
            prefetch(std::slice::from_ref(&tile.moves));
        }
        self.lists.iter().for_each(|list| prefetch(&list.pairs));
        self.found.iter().for_each(Found::prefetch);
        self.affinities.prefetch();
    }

    /// Asks for what is found by way of that: the inactive colliders in use.
    pub fn prefetch_inactive(&self, store: &Store) {
        self.found.iter().for_each(Found::prefetch_statics);
        let slots = self.lists.iter().flat_map(|list| &list.pairs).map(|pair| pair.a.min(pair.b) as usize);
        let mut asked = 0_u64;
        for slot in slots.filter(|&slot| slot < store.layout().base) {
            // Many pairs have the same one.
            if asked >> (slot % 64) & 1 == 0 {
                store.prefetch_inactive(slot);
            }
            asked |= 1 << (slot % 64);
        }
    }

    /// Whether disorder has by now cost as much as a sort would.
    pub fn needs_rebuild(&self, store: &Store) -> bool {
        self.rebuild_cost.debt > SORT_COST * store.layout().leaves().len() as u64 || store.is_sparse()
    }

    /// Has the sort stage sort, when it next runs.
    pub fn call_for_sort(&mut self, store: &Store) {
        self.rebuild_cost.debt = SORT_COST * store.layout().leaves().len() as u64 + 1;
    }

    /// Brings the pair lists up to date with the boxes. On an error nothing has changed. `rows` are scratch, one for each
    /// slot of the tiles.
    pub fn update(
        &mut self,
        scheduler: &Scheduler,
        isa: Isa,
        store: &mut Store,
        wrap: Wrap,
        rows: &mut [Row],
    ) -> Result<(), Error> {
        debug_assert!(store.pending().is_empty() && self.woken_pairs.is_empty(), "the sort stage comes first");
        store.has_drifts = self.tree.tiles.iter().any(|tile| tile.drifting != 0);
        let everything = self.rebuild_cost.baseline == 0 || self.new_statics.len() > FEW_NEW_STATICS;
        if !(everything || self.has_stale_pairs || self.tree.moved() > 0 || !self.new_statics.is_empty()) {
            return Ok(());
        }
        self.affinities.update(scheduler, store);
        let prune = self.has_stale_pairs || self.tree.tiles.iter().any(|tile| tile.any_shrunk);
        let mut search =
            |this: &mut Self, limit: usize| this.search(scheduler, isa, store, wrap, everything, prune, rows, limit);
        if !search(self, usual_limit(store)) {
            let cause = Cause::find(store, self);
            if cause == Cause::Overlap || !search(self, cause.limit(store)) {
                self.found.clear();
                return Err(cause.error(store));
            }
        }
        self.commit(scheduler, isa, store, wrap, prune.then_some(rows));
        self.record_rebuild_cost(store);
        self.remember_aabbs(scheduler, store);
        Ok(())
    }

    /// Finds the new pairs, and returns whether the world then has at most `limit`. To prune, it writes out the
    /// `boxes` for gathering, while they are in the cache.
    #[allow(clippy::too_many_arguments)]
    fn search(
        &mut self,
        scheduler: &Scheduler,
        isa: Isa,
        store: &Store,
        wrap: Wrap,
        everything: bool,
        prune: bool,
        boxes: &mut [Row],
        limit: usize,
    ) -> bool {
        let (layout, total) = (store.layout(), AtomicUsize::new(self.pairs()));
        let new_statics = self.new_statics.iter().filter(|_| !everything);
        let new_statics: Vec<Aabb> = new_statics.map(|&slot| store.fat_aabb(slot as usize)).collect();
        let finder = Finder {
            store,
            tree: &self.tree,
            statics: &self.statics,
            new_statics: &new_statics,
            affinities: &self.affinities,
            wrap,
            everything,
            few: !everything && FEW * self.tree.moved() < store.catalog.awake,
            total: &total,
            limit,
        };
        self.found.resize_with(layout.tiles, Found::default);
        scheduler.reverse().run(
            zone!("find pairs"),
            (each(&mut self.found), chunks(boxes, layout.tile_len)),
            |tile, (found, boxes)| {
                with_simd!(isa, |l| {
                    finder.search_tile(l, tile, found);
                    if prune {
                        transpose(l, store, layout.tile_slots(tile).start / BATCH, boxes);
                    }
                });
            },
        );
        total.into_inner() <= limit
    }

    fn commit(&mut self, scheduler: &Scheduler, isa: Isa, store: &Store, wrap: Wrap, boxes: Option<&[Row]>) {
        for &(region, pair) in self.found.iter().flat_map(|found| &found.elsewhere) {
            self.lists[region as usize].inbox.push(pair);
        }
        let (tiles, has_stale_pairs) = (&self.tree.tiles, self.has_stale_pairs);
        // A kinematic collider, or a part of a compound, need not lie in the region of its pairs.
        let all = has_stale_pairs || store.catalog.seen.has(Flags::KINEMATIC | Flags::MOVING_OFFSET);
        // The borders find nothing themselves.
        self.found.resize_with(self.lists.len(), Found::default);
        scheduler.run(
            zone!("update pairs"),
            (each(&mut self.lists), each(&mut self.found)),
            |region, (list, found)| {
                if let Some(boxes) = boxes.filter(|_| all || tiles.get(region).is_none_or(|tile| tile.any_shrunk)) {
                    let has_drifts =
                        store.has_drifts && (all || tiles.get(region).is_none_or(|tile| tile.drifting != 0));
                    with_simd!(isa, |l| list.prune(l, &Review { store, boxes, wrap, has_stale_pairs, has_drifts }));
                }
                let is_first = list.pairs.is_empty();
                list.add(&found.here);
                // No later search is likely to find as many.
                if is_first && found.here.len() > MAX_KEPT_FINDS {
                    found.here = Vec::new();
                }
            },
        );
        self.found.truncate(tiles.len());
    }

    fn record_rebuild_cost(&mut self, store: &Store) {
        let borders: usize = self.lists[store.layout().tiles..].iter().map(|list| list.pairs.len()).sum();
        let work = self.found.iter().map(|found| found.visits).sum::<u64>() + borders as u64 / 2 + 1;
        if self.rebuild_cost.baseline == 0 {
            self.rebuild_cost.baseline = work;
        }
        self.rebuild_cost.debt += work.saturating_sub(self.rebuild_cost.baseline);
    }

    fn remember_aabbs(&mut self, scheduler: &Scheduler, store: &mut Store) {
        let layout = store.layout();
        let (fat, leaves) = (&store.fat[layout.leaves()], layout.tile_leaves());
        scheduler.run(
            zone!("remember boxes"),
            (
                each(&mut self.tree.tiles),
                chunks(&mut store.previous[layout.leaves()], leaves),
                chunks(&mut store.drift[layout.slots()], layout.tile_len),
            ),
            |number, (tile, previous, drift)| {
                for (leaf, previous) in previous.iter_mut().enumerate().filter(|(leaf, _)| tile.moved[*leaf] != 0) {
                    *previous = fat[number * leaves + leaf];
                    if tile.is_drifting(leaf) {
                        drift[leaf * BATCH..][..BATCH].iter_mut().for_each(|row| row.copy_within(..2, 2));
                    }
                }
                (tile.moved, tile.moves, tile.any_shrunk) = ([0; _], 0, false);
            },
        );
        for slot in self.new_statics.drain(..).map(|slot| slot as usize) {
            let aabb = store.fat_aabb(slot);
            store.previous[slot / BATCH].set(slot, aabb);
        }
        self.has_stale_pairs = false;
    }

    /// Follows a sort of the store: pairs get their new slots and regions, and the tree is built anew.
    pub fn follow_sort(&mut self, scheduler: &Scheduler, isa: Isa, store: &Store, target: impl Fn(u32) -> u32 + Sync) {
        let layout = store.layout();
        let (mut leaving, mut arrivals) = (vec![BTreeMap::new(); self.lists.len()], vec![Vec::new(); layout.regions()]);
        scheduler.run(
            zone!("renumber pairs"),
            (each(&mut self.lists), each(&mut leaving)),
            |region, (list, leaving)| {
                *leaving = list.renumber(store, &target, region);
            },
        );
        leaving.into_iter().flatten().for_each(|(region, pairs)| arrivals[region as usize].push(pairs));
        self.lists.resize_with(layout.regions(), PairList::default);
        scheduler.run(zone!("receive pairs"), (each(&mut self.lists), each(&mut arrivals)), |_, (list, arrivals)| {
            list.receive(std::mem::take(arrivals));
        });
        self.relist_woken(store, target);

        self.tree.reset(layout);
        self.tree.refit(scheduler, isa, store);
        self.rebuild_cost = RebuildCost::default();
    }

    /// Drops stale pairs ahead of time, before their slots go to colliders that bring a previous box along.
    pub fn purge(&mut self, scheduler: &Scheduler, store: &Store) {
        if self.has_stale_pairs {
            scheduler.run(zone!("purge pairs"), each(&mut self.lists), |_, list| {
                list.pairs.retain(|pair| !pair.is_stale(store));
                list.regroup();
            });
        }
    }

    /// Lists the pairs of woken islands again, now that `target` has put their colliders into tiles.
    pub fn relist_woken(&mut self, store: &Store, target: impl Fn(u32) -> u32) {
        self.pending_index.invalidate();
        for mut pair in self.woken_pairs.drain(..) {
            if pair.renumber(store, &target, false) {
                self.lists[pair.region as usize].insert(pair);
                self.has_stale_pairs = true;
            }
        }
    }

    /// Copies all that bears on the next step but the static tree, keeping this one's allocations.
    pub fn copy_from(&mut self, other: &Self) {
        self.tree.copy_from(&other.tree);
        self.lists.resize_with(other.lists.len(), PairList::default);
        self.lists.iter_mut().zip(&other.lists).for_each(|(list, other)| list.copy_from(other));
        self.found.iter_mut().for_each(Found::forget);
        self.affinities.forget();
        self.pending_index.invalidate();
        self.woken_pairs.clone_from(&other.woken_pairs);
        self.new_statics.clone_from(&other.new_statics);
        (self.has_stale_pairs, self.rebuild_cost) = (other.has_stale_pairs, other.rebuild_cost);
    }
}

/// Writes out the boxes from leaf `first` on. A collider with no previous box gets an empty one, since its pairs are
/// dead.
#[inline(always)]
fn transpose<L: Lanes>(l: L, store: &Store, first: usize, rows: &mut [Row]) {
    for ((fat, previous), rows) in
        store.fat[first..].iter().zip(&store.previous[first..]).zip(rows.chunks_exact_mut(BATCH))
    {
        for at in l.vectors(BATCH) {
            let (min, max) = (l.load2(&fat.min, at), l.load2(&fat.max, at));
            let unsearched = l.load(&previous.min[0], at).above(l.load(&previous.max[0], at));
            l.store_rows(rows, 0, at, [L::F::select(unsearched, l.splat(f32::INFINITY), min.x), min.y, max.x, max.y]);
        }
    }
}
