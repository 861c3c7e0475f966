//! The packed R-tree over the awake colliders. Its leaves are the store's own boxes, so it is only ever refitted;
//! sorting the store is what rebuilds it.

use std::ops::Range;

use glam::Vec2;

use crate::geometry::{Aabb, Flight, Node, Probe};
use crate::profile::zone;
use crate::simd::{BATCH, Column, Float, Isa, Lanes, Mask, set_bits, with_simd};
use crate::store::{Era, Layout, MAX_BRANCHES, Store};
use crate::tasks::{Scheduler, each};

#[derive(Clone)]
pub(crate) struct TileTree {
    /// The boxes of the branches.
    pub root: Node,
    /// The boxes of the leaves.
    pub branches: [Node; MAX_BRANCHES],
    /// For each leaf, the slots whose box or drift is not the previous one.
    pub moved: [u16; MAX_BRANCHES * BATCH],
    /// How many those are.
    pub moves: u32,
    /// Whether a box may have left out part of its previous one, so that pairs may have parted.
    pub any_shrunk: bool,
    pub bounds: Aabb,
    /// A bit for each leaf in which a collider has a drift, or has a previous one.
    pub drifting: u128,
    /// For each of those leaves, one flight for all its colliders.
    pub flights: Vec<Flight<f32>>,
}

#[derive(Clone, Default)]
pub(crate) struct Tree {
    pub tiles: Vec<TileTree>,
    /// The boxes of the tiles.
    pub top: Vec<Node>,
}

impl TileTree {
    const EMPTY: Self = Self {
        root: Node::EMPTY,
        branches: [Node::EMPTY; _],
        moved: [0; _],
        moves: 0,
        any_shrunk: false,
        bounds: Aabb::EMPTY,
        drifting: 0,
        flights: Vec::new(),
    };

    /// Copies `other`, keeping this one's allocation.
    fn copy_from(&mut self, other: &Self) {
        self.flights.clone_from(&other.flights);
        *self = Self { flights: std::mem::take(&mut self.flights), ..*other };
    }

    #[inline(always)]
    pub fn any_moved(&self) -> bool {
        self.moves > 0
    }

    #[inline(always)]
    pub fn leaf_box(&self, leaf: usize) -> Aabb {
        self.branches[leaf / BATCH].get(leaf)
    }

    #[inline(always)]
    pub fn is_drifting(&self, leaf: usize) -> bool {
        self.drifting >> leaf & 1 != 0
    }

    /// Returns the lanes whose drift is not the previous one.
    #[inline(always)]
    fn refit_drifts<L: Lanes>(&mut self, l: L, store: &Store, leaf: usize, first: usize) -> u32 {
        let (mut changed, mut any) = (0, false);
        for at in l.vectors(BATCH) {
            let [x, y, previous_x, previous_y] = l.load_rows(&store.drift, 0, first + at);
            changed |=
                (x.below(previous_x) | x.above(previous_x) | y.below(previous_y) | y.above(previous_y)).bits() << at;
            any |= (x.abs() + y.abs()).positive().any();
        }
        self.drifting = self.drifting & !(1 << leaf) | u128::from(any || changed != 0) << leaf;
        if self.is_drifting(leaf) {
            self.flights.resize(self.flights.len().max(leaf + 1), Flight::at_rest(Aabb::EMPTY));
            self.flights[leaf] = store.flights(l, Era::Now, first, Vec2::ZERO).bounds(l);
        }
        self.any_shrunk |= changed != 0;
        changed
    }

    /// `first` is the leaf's first slot.
    #[inline(always)]
    fn refit_leaf<L: Lanes>(&mut self, l: L, store: &Store, leaf: usize, first: usize) {
        let (fat, previous) = (&store.fat[first / BATCH], &store.previous[first / BATCH]);
        let mut moved = fat.differing(l, previous);
        if store.has_drifts {
            moved |= self.refit_drifts(l, store, leaf, first);
        }
        self.moves = self.moves + moved.count_ones() - self.moved[leaf].count_ones();
        self.moved[leaf] = moved as u16;
        self.any_shrunk = self.any_shrunk || fat.leaves_out(l, previous);
        self.branches[leaf / BATCH].set(leaf, fat.bounds());
    }

    #[inline(always)]
    fn refit<L: Lanes>(&mut self, l: L, store: &Store, slots: Range<usize>) {
        (self.any_shrunk, self.drifting) = (false, 0);
        for (leaf, first) in slots.clone().step_by(BATCH).enumerate() {
            self.refit_leaf(l, store, leaf, first);
        }
        for branch in 0..slots.len().div_ceil(BATCH * BATCH) {
            self.root.set(branch, self.branches[branch].bounds());
        }
        self.bounds = self.root.bounds();
    }
}

impl Tree {
    /// How many slots have a box that is not the previous one.
    pub fn moved(&self) -> usize {
        self.tiles.iter().map(|tile| tile.moves as usize).sum()
    }

    /// The depth and the box of each node that is in use, parents before their children.
    pub fn boxes(&self) -> impl Iterator<Item = (usize, Aabb)> {
        fn boxes_of(node: &Node) -> impl Iterator<Item = Aabb> {
            (0..BATCH).map(|lane| node.get(lane))
        }
        let tiles = self.tiles.iter().flat_map(|tile| {
            let branches = boxes_of(&tile.root).zip(&tile.branches).flat_map(|(branch, leaves)| {
                std::iter::once((1, branch)).chain(boxes_of(leaves).map(|leaf| (2, leaf)))
            });
            std::iter::once((0, tile.bounds)).chain(branches)
        });
        tiles.filter(|(_, aabb)| !aabb.is_empty())
    }

    /// Copies `other`, keeping this one's allocations.
    pub fn copy_from(&mut self, other: &Self) {
        self.tiles.resize(other.tiles.len(), TileTree::EMPTY);
        self.tiles.iter_mut().zip(&other.tiles).for_each(|(tile, other)| tile.copy_from(other));
        self.top.clone_from(&other.top);
    }

    /// Starts afresh, for a new layout.
    pub fn reset(&mut self, layout: Layout) {
        self.tiles.resize(layout.tiles, TileTree::EMPTY);
        self.tiles.iter_mut().for_each(|tile| tile.copy_from(&TileTree::EMPTY));
        self.top.clear();
        self.top.resize(layout.tiles.div_ceil(BATCH), Node::EMPTY);
    }

    pub fn refit(&mut self, scheduler: &Scheduler, isa: Isa, store: &Store) {
        let layout = store.layout();
        scheduler.reverse().run(zone!("refit"), each(&mut self.tiles), |number, tile| {
            with_simd!(isa, |l| tile.refit(l, store, layout.tile_slots(number)));
        });
        for (number, tile) in self.tiles.iter().enumerate() {
            self.top[number / BATCH].set(number, tile.bounds);
        }
    }

    /// Takes in a change to one slot's box, if the slot is in a tile.
    pub fn refit_slot(&mut self, isa: Isa, store: &Store, slot: usize) {
        let layout = store.layout();
        if !layout.slots().contains(&slot) {
            return;
        }
        let number = layout.tile_of(slot);
        let (tile, leaf) = (&mut self.tiles[number], (slot - layout.tile_slots(number).start) / BATCH);
        with_simd!(isa, |l| tile.refit_leaf(l, store, leaf, slot / BATCH * BATCH));
        tile.root.set(leaf / BATCH, tile.branches[leaf / BATCH].bounds());
        tile.bounds = tile.root.bounds();
        self.top[number / BATCH].set(number, tile.bounds);
    }

    /// A slot with no box near `point`, in the nearest tile.
    #[inline(always)]
    pub fn vacancy<L: Lanes>(&self, l: L, store: &Store, point: Vec2) -> Option<usize> {
        let (mut min, mut number) = (f32::INFINITY, 0);
        for (group, node) in self.top.iter().enumerate() {
            let (distance, lane) = nearest(&node.distances(l, point));
            if distance < min {
                (min, number) = (distance, group * BATCH + lane);
            }
        }
        let (tile, slots) = (self.tiles.get(number)?, store.layout().tile_slots(number));
        let (mut branches, leaves) = (tile.root.distances(l, point), slots.len() / BATCH);
        // Branches and leaves are tried nearest first. One that has been tried is infinitely far.
        branches.0[leaves.div_ceil(BATCH)..].fill(f32::INFINITY);
        while let Some(branch) = take_nearest(&mut branches) {
            let mut distances = tile.branches[branch].distances(l, point);
            distances.0[(leaves - branch * BATCH).min(BATCH)..].fill(f32::INFINITY);
            while let Some(leaf) = take_nearest(&mut distances) {
                let first = slots.start + (branch * BATCH + leaf) * BATCH;
                let empty = lanes_at_least(l, &store.fat[first / BATCH].min[0], f32::INFINITY);
                if let Some(lane) = set_bits(empty & !u32::from(first == slots.start)).next() {
                    return Some(first + lane);
                }
            }
        }
        None
    }

    /// Calls `visit` with each slot whose box the probe meets. `visit` may shorten the probe.
    #[inline(always)]
    pub fn search(&self, store: &Store, probe: &mut Probe, visit: &mut impl FnMut(usize, &mut Probe)) {
        for (group, node) in self.top.iter().enumerate() {
            for number in set_bits(probe.meets(node)).map(|lane| group * BATCH + lane) {
                let (tile, first) = (&self.tiles[number], store.layout().tile_slots(number).start);
                for branch in set_bits(probe.meets(&tile.root)) {
                    for leaf in set_bits(probe.meets(&tile.branches[branch])) {
                        let first = first + (branch * BATCH + leaf) * BATCH;
                        for lane in set_bits(probe.meets(&store.fat[first / BATCH])) {
                            visit(first + lane, probe);
                        }
                    }
                }
            }
        }
    }
}

/// A bit for each lane that is not below `bound`.
#[inline(always)]
fn lanes_at_least<L: Lanes>(l: L, column: &Column, bound: f32) -> u32 {
    let mut bits = 0;
    for at in l.vectors(BATCH) {
        bits |= l.splat(bound).at_most(l.load(column, at)).bits() << at;
    }
    bits
}

/// The least of `distances`, and its first lane.
#[inline(always)]
fn nearest(distances: &Column) -> (f32, usize) {
    let min = distances.fold(Float::min);
    let lanes = (0..BATCH).fold(0_u32, |bits, lane| bits | u32::from(distances.0[lane] <= min) << lane);
    (min, lanes.trailing_zeros() as usize)
}

#[inline(always)]
fn take_nearest(distances: &mut Column) -> Option<usize> {
    let (distance, lane) = nearest(distances);
    *distances.0.get_mut(lane)? = f32::INFINITY;
    (distance < f32::INFINITY).then_some(lane)
}
