//! The broadphase: which pieces are near enough to be worth a closer look.
//!
//! Awake pieces are in a packed R-tree with sixteen boxes to a node ([`TileTree`]); static pieces and sleeping islands
//! are in rstar trees ([`Dormant`]). The list of pairs is kept from step to step under one rule: *a pair is listed
//! exactly if its pieces may meet and their known boxes overlap.* So a pair is new if the present boxes overlap and
//! the known ones did not, and finding that out takes no lookup in the list, which needs neither order nor a hash table.

mod descent;
mod dormant;
mod find;
mod list;
mod pairs;
mod search;
mod tree;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

pub(crate) use dormant::{Dormant, Entry, Island, entry};
pub(crate) use list::PairList;
pub(crate) use pairs::{CLASSES, Pair};
pub(crate) use search::Newcomers;
pub(crate) use tree::Tree;

use crate::crew::{Crew, chunks, each};
use crate::error::{Error, ErrorKind};
use crate::lanes::{BATCH, Float, Isa, Lanes, Row, on_lanes, prefetch};
use crate::profile::zone;
use crate::store::{Flags, Sorter, Store, Wrap};
use find::{Finder, Found};
use list::Review;

/// A world may have this many pairs, and [`PAIRS_PER_PIECE`] more for each awake piece.
const PAIR_ALLOWANCE: usize = 2_000_000;
const PAIRS_PER_PIECE: usize = 32;
/// What sorting one leaf costs, in visits to a pair of leaves.
const SORT_COST: u64 = 40;
/// Few pieces have moved if it is less than one in this many.
const FEW: usize = 6;

#[derive(Clone, Default)]
pub(crate) struct Broadphase {
    pub tree: Tree,
    /// By region.
    pub lists: Vec<PairList>,
    pub dormant: Arc<Dormant>,
    /// The pairs of islands that have woken into the tail.
    pub homeless: Vec<Pair>,
    /// Static pieces that no search has seen yet.
    pub fresh: Vec<u32>,
    /// Every list needs a look: known boxes were emptied, or pairs came back from sleep.
    pub forgotten: bool,
    pub wear: Wear,
    found: Vec<Found>,
    /// The boxes of the tiles' slots, one to a row, for gathering.
    boxes: Vec<Row>,
}

/// How much the order of the store has decayed, counted in work and not in time, so that every run sorts alike.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wear {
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
    }

    /// Asks for all that a step of a small world reads.
    pub fn prefetch(&self) {
        prefetch(&self.tree.top);
        prefetch(&self.boxes);
        for tile in &self.tree.tiles {
            prefetch(std::slice::from_ref(&tile.root));
            prefetch(&tile.branches[..1]);
            prefetch(&tile.moved[..BATCH]);
            prefetch(std::slice::from_ref(&tile.moves));
        }
        self.lists.iter().for_each(|list| prefetch(&list.pairs));
    }

    /// Whether disorder has by now cost as much as a sort would.
    pub fn is_worn(&self, store: &Store) -> bool {
        let layout = store.layout();
        self.wear.debt > SORT_COST * layout.leaves().len() as u64 || 2 * store.catalog.awake + BATCH < layout.len()
    }

    /// Brings the pair lists up to date with the boxes. On an error nothing has changed.
    pub fn update(&mut self, crew: &Crew, isa: Isa, store: &mut Store, wrap: Wrap) -> Result<(), Error> {
        let everything = self.wear.baseline == 0 || !self.fresh.is_empty();
        if !(everything || self.forgotten || self.tree.moved() > 0) {
            return Ok(());
        }
        let limit = PAIR_ALLOWANCE + PAIRS_PER_PIECE * store.catalog.awake;
        let few = !everything && FEW * self.tree.moved() < store.catalog.awake;
        let total = AtomicUsize::new(self.pairs());
        let finder = Finder {
            store,
            tree: &self.tree,
            statics: &self.dormant.statics,
            wrap,
            everything,
            few,
            total: &total,
            limit,
        };
        self.found.resize_with(store.layout().tiles, Found::default);
        let (layout, prune) = (store.layout(), self.forgotten || self.tree.tiles.iter().any(|tile| tile.any_shrunk));
        self.boxes.resize(layout.len(), [0.0; 4]);
        crew.turn().run((each(&mut self.found), chunks(&mut self.boxes, layout.tile_len)), |tile, (found, boxes)| {
            zone!("find pairs");
            on_lanes!(isa, |l| {
                finder.search_tile(l, tile, found);
                if prune {
                    transpose(l, store, layout.tile_slots(tile).start / BATCH, boxes);
                }
            });
        });
        if total.into_inner() > limit {
            self.found.clear();
            let cause = format!("more than {limit} pairs of shapes lie near each other; are many bodies on one spot?");
            return Err(Error::new(ErrorKind::Limit, "step", cause));
        }
        self.commit(crew, isa, store, wrap, prune);
        self.record_wear(store);
        self.mark_known(crew, store);
        Ok(())
    }

    fn commit(&mut self, crew: &Crew, isa: Isa, store: &Store, wrap: Wrap, prune: bool) {
        for &(region, link) in self.found.iter().flat_map(|found| &found.elsewhere) {
            self.lists[region as usize].inbox.push(link.into());
        }
        let (tiles, found) = (&self.tree.tiles, &self.found);
        let review = Review { store, boxes: &self.boxes, wrap, forgotten: self.forgotten };
        // A kinematic piece, or a part of a compound, need not lie in the region of its pairs.
        let all = self.forgotten || store.catalog.seen.has(Flags::KINEMATIC | Flags::CARRIED);
        crew.run(each(&mut self.lists), |region, list| {
            zone!("update pairs");
            let found = found.get(region).map_or(&[][..], |found| &found.here);
            let parted = prune && (all || tiles.get(region).is_none_or(|tile| tile.any_shrunk));
            if parted {
                on_lanes!(isa, |l| list.prune(l, &review));
            }
            list.add(found);
        });
    }

    fn record_wear(&mut self, store: &Store) {
        let borders: usize = self.lists[store.layout().tiles..].iter().map(|list| list.pairs.len()).sum();
        let work = self.found.iter().map(|found| found.visits).sum::<u64>() + borders as u64 / 2 + 1;
        if self.wear.baseline == 0 {
            self.wear.baseline = work;
        }
        self.wear.debt += work.saturating_sub(self.wear.baseline);
    }

    fn mark_known(&mut self, crew: &Crew, store: &mut Store) {
        let layout = store.layout();
        let (fat, leaves) = (&store.fat[layout.leaves()], layout.tile_leaves());
        crew.run(
            (each(&mut self.tree.tiles), chunks(&mut store.known[layout.leaves()], leaves)),
            |number, (tile, known)| {
                for (leaf, known) in known.iter_mut().enumerate().filter(|(leaf, _)| tile.moved[*leaf] != 0) {
                    *known = fat[number * leaves + leaf];
                }
                (tile.moved, tile.moves, tile.any_shrunk) = ([0; _], 0, false);
            },
        );
        for slot in self.fresh.drain(..).map(|slot| slot as usize) {
            let aabb = store.fat_box(slot);
            store.known[slot / BATCH].set(slot, aabb);
        }
        self.forgotten = false;
    }

    /// Follows a sort of the store: pairs get their new slots and regions, and the tree is built anew.
    pub fn follow_sort(&mut self, crew: &Crew, isa: Isa, store: &Store, sorter: &Sorter) {
        let layout = store.layout();
        crew.run(each(&mut self.lists), |region, list| list.renumber(store, sorter, region));
        let old_regions = self.lists.len();
        self.lists.resize_with(old_regions.max(layout.regions()), PairList::default);
        for region in 0..old_regions {
            let mut leaving = std::mem::take(&mut self.lists[region].inbox);
            leaving.drain(..).for_each(|pair| self.lists[pair.region as usize].insert(pair));
            self.lists[region].inbox = leaving;
        }
        self.lists.truncate(layout.regions());
        self.rehome(store, |slot| sorter.target(slot));

        self.tree.reset(layout);
        self.tree.refit(crew, isa, store);
        self.wear = Wear::default();
    }

    /// Drops forgotten pairs ahead of time, before their slots go to pieces that bring a known box along.
    pub fn purge(&mut self, crew: &Crew, store: &Store) {
        if self.forgotten {
            crew.run(each(&mut self.lists), |_, list| {
                list.pairs.retain(|pair| !pair.is_forgotten(store));
                list.regroup();
            });
        }
    }

    /// Lists the pairs of woken islands again, now that `target` has put their pieces into tiles.
    pub fn rehome(&mut self, store: &Store, target: impl Fn(u32) -> u32) {
        for mut pair in self.homeless.drain(..) {
            if pair.renumber(store, &target) {
                self.lists[pair.region as usize].insert(pair);
                self.forgotten = true;
            }
        }
    }

    /// The sleeping islands that a moving piece has come near, in order.
    pub fn disturbed(&mut self, crew: &Crew, isa: Isa, store: &Store, wrap: Wrap, islands: &mut Vec<u32>) {
        if self.dormant.islands.len() == 0 {
            return;
        }
        self.found.resize_with(store.layout().tiles, Found::default);
        let (tree, dormant) = (&self.tree, &*self.dormant);
        crew.run(each(&mut self.found), |tile, found| {
            zone!("probe sleepers");
            on_lanes!(isa, |l| descent::probe_sleepers(l, store, tree, dormant, wrap, tile, &mut found.islands));
        });
        islands.extend(self.found.iter().flat_map(|found| &found.islands));
        islands.sort_unstable();
        islands.dedup();
    }

    /// Copies all that bears on the next step, keeping this one's allocations.
    pub fn copy_from(&mut self, other: &Self) {
        self.tree.tiles.clone_from(&other.tree.tiles);
        self.tree.top.clone_from(&other.tree.top);
        self.lists.resize_with(other.lists.len(), PairList::default);
        self.lists.iter_mut().zip(&other.lists).for_each(|(list, other)| list.copy_from(other));
        self.found.iter_mut().for_each(Found::forget);
        self.homeless.clone_from(&other.homeless);
        self.fresh.clone_from(&other.fresh);
        (self.dormant, self.forgotten, self.wear) = (Arc::clone(&other.dormant), other.forgotten, other.wear);
    }
}

/// Writes out the boxes from leaf `first` on. A piece that is not known gets an empty one, since its pairs are dead.
#[inline(always)]
fn transpose<L: Lanes>(l: L, store: &Store, first: usize, rows: &mut [Row]) {
    for ((fat, known), rows) in store.fat[first..].iter().zip(&store.known[first..]).zip(rows.chunks_exact_mut(BATCH)) {
        for at in l.parts(BATCH) {
            let (min, max) = (l.load2(&fat.min, at), l.load2(&fat.max, at));
            let unknown = l.load(&known.min[0], at).above(l.load(&known.max[0], at));
            l.store_rows(rows, 0, at, [L::F::pick(unknown, l.splat(f32::INFINITY), min.x), min.y, max.x, max.y]);
        }
    }
}
