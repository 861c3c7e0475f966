//! What the colliders under each node of the tree may meet, so that the search passes over a crowd whose filters keep
//! it apart.

use crate::profile::zone;
use crate::simd::{BATCH, prefetch};
use crate::store::{Flags, MAX_BRANCHES, Store};
use crate::tasks::{Scheduler, each};

/// The union of some colliders' filters and roles.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Affinity {
    category: u64,
    mask: u64,
    /// Dynamic, or a sensor.
    any_seeker: bool,
    any_solid: bool,
}

impl Affinity {
    pub const ALL: Self = Self { category: u64::MAX, mask: u64::MAX, any_seeker: true, any_solid: true };

    #[inline(always)]
    pub fn of(store: &Store, slot: usize) -> Self {
        let (flags, filter) = (store.flags(slot), store.filter(slot));
        let [category, mask] = if filter.group > 0 { [u64::MAX; 2] } else { [filter.category, filter.mask] };
        let any_solid = flags.has(Flags::LIVE) && !flags.has(Flags::SENSOR);
        Self { category, mask, any_seeker: flags.has(Flags::DYNAMIC | Flags::SENSOR), any_solid }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            category: self.category | other.category,
            mask: self.mask | other.mask,
            any_seeker: self.any_seeker | other.any_seeker,
            any_solid: self.any_solid | other.any_solid,
        }
    }

    /// False only if [`Store::should_collide`] is for every two of their colliders.
    #[inline(always)]
    pub fn may_meet(self, other: Self) -> bool {
        (self.category & other.mask != 0)
            & (other.category & self.mask != 0)
            & (self.any_seeker | other.any_seeker)
            & (self.any_solid | other.any_solid)
    }

    /// Those of the `chosen` colliders of the leaf at slot `first` that may meet these.
    #[inline(always)]
    pub fn among_slots(self, store: &Store, first: usize, chosen: u32) -> u32 {
        if is_choosy(store) { among(|lane| Self::of(store, first + lane), chosen, self) } else { chosen }
    }
}

#[derive(Clone, Default)]
struct TileAffinities {
    whole: Affinity,
    branches: [Affinity; MAX_BRANCHES],
    leaves: Vec<Affinity>,
}

/// Empty while every collider may meet every other.
#[derive(Clone, Default)]
pub(super) struct Affinities {
    tiles: Vec<TileAffinities>,
    /// The store's [`Revision::structure`](crate::store::Revision::structure) when they were worked out.
    structure: Option<u64>,
}

impl Affinities {
    pub fn prefetch_tiles(&self) {
        prefetch(&self.tiles);
    }

    pub fn prefetch(&self) {
        self.tiles.iter().for_each(|tile| prefetch(&tile.leaves));
    }

    pub fn forget(&mut self) {
        self.structure = None;
    }

    pub fn update(&mut self, scheduler: &Scheduler, store: &Store) {
        if !is_choosy(store) {
            return self.tiles.clear();
        }
        if self.structure.replace(store.revision.structure) == Some(store.revision.structure) && !self.tiles.is_empty()
        {
            return;
        }
        self.tiles.resize_with(store.layout().tiles, TileAffinities::default);
        let union = |all: &[Affinity]| all.iter().copied().fold(Affinity::default(), Affinity::union);
        scheduler.run(zone!("unite filters"), each(&mut self.tiles), |number, tile| {
            let leaf =
                |first: usize| union(&std::array::from_fn::<_, BATCH, _>(|lane| Affinity::of(store, first + lane)));
            tile.leaves.clear();
            tile.leaves.extend(store.layout().tile_slots(number).step_by(BATCH).map(leaf));
            tile.branches = Default::default();
            tile.branches
                .iter_mut()
                .zip(tile.leaves.chunks(BATCH))
                .for_each(|(branch, leaves)| *branch = union(leaves));
            tile.whole = union(&tile.branches);
        });
    }

    #[inline(always)]
    pub fn tile(&self, tile: usize) -> Affinity {
        self.tiles.get(tile).map_or(Affinity::ALL, |tile| tile.whole)
    }

    #[inline(always)]
    pub fn leaf(&self, tile: usize, leaf: usize) -> Affinity {
        self.tiles.get(tile).map_or(Affinity::ALL, |tile| tile.leaves[leaf])
    }

    /// Those of the `chosen` branches of a tile that may meet `other`.
    #[inline(always)]
    pub fn among_branches(&self, tile: usize, chosen: u32, other: Affinity) -> u32 {
        self.tiles.get(tile).map_or(chosen, |tile| among(|branch| tile.branches[branch], chosen, other))
    }

    /// The same for the leaves of a branch.
    #[inline(always)]
    pub fn among_leaves(&self, tile: usize, branch: usize, chosen: u32, other: Affinity) -> u32 {
        self.tiles.get(tile).map_or(chosen, |tile| among(|leaf| tile.leaves[branch * BATCH + leaf], chosen, other))
    }
}

/// Whether some awake colliders may not meet.
#[inline(always)]
fn is_choosy(store: &Store) -> bool {
    store.catalog.seen.has(Flags::FILTERED | Flags::SENSOR | Flags::KINEMATIC)
}

#[inline(always)]
fn among(affinity: impl Fn(usize) -> Affinity, chosen: u32, other: Affinity) -> u32 {
    crate::simd::set_bits(chosen).fold(0, |bits, node| bits | u32::from(affinity(node).may_meet(other)) << node)
}
