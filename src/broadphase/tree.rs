//! The packed R-tree over the awake pieces. Its leaves are the store's own boxes, so it is only ever refitted;
//! sorting the store is what rebuilds it.

use glam::Vec2;

use crate::crew::{Crew, each};
use crate::geometry::{Aabb, Node, Probe};
use crate::lanes::{BATCH, Isa, Lanes, Scalar, on_lanes, set_bits};
use crate::profile::zone;
use crate::store::{Layout, MOST_BRANCHES, Store};

#[derive(Clone)]
pub(crate) struct TileTree {
    /// The boxes of the branches.
    pub root: Node,
    /// The boxes of the leaves.
    pub branches: [Node; MOST_BRANCHES],
    /// For each leaf, the slots whose box is not the known one.
    pub moved: [u16; MOST_BRANCHES * BATCH],
    /// How many those are.
    pub moves: u32,
    /// Whether a box may have left out part of its known one, so that pairs may have parted.
    pub any_shrunk: bool,
    pub bounds: Aabb,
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
    };

    #[inline(always)]
    pub fn any_moved(&self) -> bool {
        self.moves > 0
    }

    #[inline(always)]
    pub fn leaf_box(&self, leaf: usize) -> Aabb {
        self.branches[leaf / BATCH].get(leaf)
    }

    #[inline(always)]
    fn refit_leaf<L: Lanes>(&mut self, l: L, leaf: usize, fat: &Node, known: &Node) {
        let moved = fat.differing(l, known);
        self.moves = self.moves + moved.count_ones() - self.moved[leaf].count_ones();
        self.moved[leaf] = moved as u16;
        self.any_shrunk = self.any_shrunk || fat.leaves_out(l, known);
        self.branches[leaf / BATCH].set(leaf, fat.bounds());
    }

    #[inline(always)]
    fn refit<L: Lanes>(&mut self, l: L, fat: &[Node], known: &[Node]) {
        self.any_shrunk = false;
        for (leaf, (fat, known)) in fat.iter().zip(known).enumerate() {
            self.refit_leaf(l, leaf, fat, known);
        }
        for branch in 0..fat.len().div_ceil(BATCH) {
            self.root.set(branch, self.branches[branch].bounds());
        }
        self.bounds = self.root.bounds();
    }
}

impl Tree {
    /// How many slots have a box that is not the known one.
    pub fn moved(&self) -> usize {
        self.tiles.iter().map(|tile| tile.moves as usize).sum()
    }

    /// Starts afresh, for a new layout.
    pub fn reset(&mut self, layout: Layout) {
        self.tiles.clear();
        self.tiles.resize(layout.tiles, TileTree::EMPTY);
        self.top.clear();
        self.top.resize(layout.tiles.div_ceil(BATCH), Node::EMPTY);
    }

    pub fn refit(&mut self, crew: &Crew, isa: Isa, store: &Store) {
        let layout = store.layout();
        crew.run(each(&mut self.tiles), |number, tile| {
            zone!("refit tile");
            let slots = layout.tile_slots(number);
            let leaves = slots.start / BATCH..slots.end / BATCH;
            on_lanes!(isa, |l| tile.refit(l, &store.fat[leaves.clone()], &store.known[leaves.clone()]));
        });
        for (number, tile) in self.tiles.iter().enumerate() {
            self.top[number / BATCH].set(number, tile.bounds);
        }
    }

    /// Takes in a change to one slot's box, if the slot is in a tile.
    pub fn refit_slot(&mut self, store: &Store, slot: usize) {
        let layout = store.layout();
        if !layout.slots().contains(&slot) {
            return;
        }
        let number = layout.tile_of(slot);
        let (tile, leaf) = (&mut self.tiles[number], (slot - layout.tile_slots(number).start) / BATCH);
        tile.refit_leaf(Scalar, leaf, &store.fat[slot / BATCH], &store.known[slot / BATCH]);
        tile.root.set(leaf / BATCH, tile.branches[leaf / BATCH].bounds());
        tile.bounds = tile.root.bounds();
        self.top[number / BATCH].set(number, tile.bounds);
    }

    /// A slot with no box near `point`, in the nearest tile.
    pub fn vacancy(&self, store: &Store, point: Vec2) -> Option<usize> {
        let distance = |aabb: Aabb| (aabb.min - point).max(point - aabb.max).max_element();
        let nearest = |boxes: &mut dyn Iterator<Item = (usize, Aabb)>| {
            let distances = boxes.map(|(number, aabb)| (distance(aabb), number));
            distances.reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|(_, number)| number)
        };
        let number = nearest(&mut self.tiles.iter().map(|tile| tile.bounds).enumerate())?;
        let (tile, slots) = (&self.tiles[number], store.layout().tile_slots(number));
        let empty_in = |leaf: usize| {
            let first = slots.start + leaf * BATCH;
            let edges = &store.fat[first / BATCH].min[0].0;
            (first..first + BATCH).find(|&slot| edges[slot % BATCH] == f32::INFINITY && slot != slots.start)
        };
        let (mut best, mut found) = (f32::INFINITY, None);
        let mut branches: [usize; MOST_BRANCHES] = std::array::from_fn(|branch| branch);
        branches.sort_unstable_by_key(|&branch| (distance(tile.root.get(branch)) > 0.0, branch));
        for branch in branches {
            if found.is_some() && distance(tile.root.get(branch)) >= best {
                continue;
            }
            for leaf in branch * BATCH..((branch + 1) * BATCH).min(slots.len() / BATCH) {
                let away = distance(tile.leaf_box(leaf)).min(f32::MAX);
                if away < best
                    && let Some(slot) = empty_in(leaf)
                {
                    (best, found) = (away, Some(slot));
                }
            }
        }
        found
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
