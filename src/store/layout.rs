//! The order of the slots, and the regions that share out a step's work.
//!
//! ```text
//! | inactive: static and asleep | tile 0 | tile 1 | ... | pending: new or just woken |
//! ```
//! A *tile* is a run of slots whose colliders lie together in space. A *region* is a tile, or eight regions of the
//! level below. Each constraint belongs to the smallest region that holds all its moving bodies, so the regions of one
//! level never share a body and need no locks. This is nested dissection (George, 1973): all but a few constraints fall
//! in tiles, and the top region, which one thread solves, holds only those along a few cuts.
//!
//! The layout depends on the number of colliders alone, never on the threads.

use std::ops::Range;

use crate::simd::BATCH;

/// Nodes between a tile's root and its leaves.
pub(crate) const MAX_BRANCHES: usize = 8;
/// Colliders in a leaf after a sort. The last slot is left for a newcomer.
pub(crate) const LEAF_FILL: usize = BATCH - 1;
/// The levels of regions grow by two to this power.
const FAN_BITS: usize = 3;
/// A tile is halved while the halves keep so many colliders, up to so many tiles. More tiles feed more threads, and
/// leave more lanes idle.
const BALANCE: [[usize; 2]; 2] = [[300, 16], [600, 64]];
/// Colliders in a tiny tile, and how many such tiles there may be. The fewest make three levels.
const TINY_TILE: usize = 3;
const TINY_TILES: [usize; 2] = [16, 256];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Layout {
    /// The first slot of the first tile. Slot 0 is always empty.
    pub base: usize,
    /// Zero or a power of two.
    pub tiles: usize,
    /// Slots in a tile. The first is always empty, for idle lanes to point at.
    pub tile_len: usize,
    /// Whether one more level follows the top, for the [cut](crate::pipeline::cut).
    pub has_cut: bool,
}

impl Layout {
    pub fn new(base: usize, colliders: usize) -> Self {
        let halvings = BALANCE.map(|[smallest, most]| (colliders / smallest / 2 + 1).next_power_of_two().min(most));
        let for_balance = halvings.into_iter().fold(1, usize::max);
        let tiles = colliders.div_ceil(MAX_BRANCHES * BATCH * LEAF_FILL).next_power_of_two().max(for_balance);
        Self::with_tiles(base, colliders, tiles)
    }

    /// For tests: tiles of a few colliders, so that every scene lies across borders.
    pub fn tiny(base: usize, colliders: usize) -> Self {
        let tiles = colliders.div_ceil(TINY_TILE).next_power_of_two().clamp(TINY_TILES[0], TINY_TILES[1]);
        Self::with_tiles(base, colliders, tiles.max(Self::new(base, colliders).tiles))
    }

    fn with_tiles(base: usize, colliders: usize, tiles: usize) -> Self {
        let tile_len = colliders.div_ceil(tiles).div_ceil(LEAF_FILL) * BATCH;
        Self { base, tiles: if colliders == 0 { 0 } else { tiles }, tile_len, has_cut: false }
    }

    #[inline]
    pub fn end(self) -> usize {
        self.base + self.len()
    }

    /// Slots in all the tiles.
    #[inline]
    pub fn len(self) -> usize {
        self.tiles * self.tile_len
    }

    #[inline]
    pub fn slots(self) -> Range<usize> {
        self.base..self.end()
    }

    /// The batches of [`Layout::slots`].
    pub fn leaves(self) -> Range<usize> {
        self.base / BATCH..self.end() / BATCH
    }

    pub fn tile_leaves(self) -> usize {
        self.tile_len / BATCH
    }

    pub fn tile_slots(self, tile: usize) -> Range<usize> {
        self.base + tile * self.tile_len..self.base + (tile + 1) * self.tile_len
    }

    #[inline(always)]
    pub fn tile_of(self, slot: usize) -> usize {
        debug_assert!(self.slots().contains(&slot));
        ((slot - self.base) as u32 / self.tile_len as u32) as usize
    }

    pub fn levels(self) -> usize {
        if self.tiles == 0 {
            0
        } else {
            1 + (self.tiles.ilog2() as usize).div_ceil(FAN_BITS) + usize::from(self.has_cut)
        }
    }

    pub fn is_cut(self, level: usize) -> bool {
        self.has_cut && level + 1 == self.levels()
    }

    /// The regions of a level. Those of level 0 are the tiles.
    pub fn level(self, level: usize) -> Range<usize> {
        let count = |level: usize| (self.tiles >> (FAN_BITS * level)).max(self.tiles.min(1));
        let first = (0..level).map(count).sum();
        first..first + count(level)
    }

    pub fn regions(self) -> usize {
        self.level(self.levels()).start
    }

    /// Slots in a region of a level.
    pub fn span(self, level: usize) -> usize {
        self.tile_len * self.tiles.min(1 << (FAN_BITS * level))
    }

    pub fn region_slots(self, region: usize) -> Range<usize> {
        let level = (0..self.levels()).take_while(|&level| self.level(level).end <= region).count();
        let first = self.base + (region - self.level(level).start) * self.span(level);
        first..first + self.span(level)
    }

    /// The smallest region that holds both slots.
    #[inline(always)]
    pub fn region_of(self, a: usize, b: usize) -> usize {
        let (a, b) = (self.tile_of(a), self.tile_of(b));
        if a == b {
            return a;
        }
        let level = 1 + (a ^ b).ilog2() as usize / FAN_BITS;
        self.level(level).start + (a >> (FAN_BITS * level))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_lies_inside_its_region() {
        for colliders in [1, 15, 16, 799, 800, 5050, 31_000, 100_000, 1_000_000] {
            let layout = Layout::new(32, colliders);
            assert!(layout.len() / BATCH * LEAF_FILL >= colliders && layout.tile_leaves() <= MAX_BRANCHES * BATCH);
            for (a, b) in layout.slots().step_by(97).zip(layout.slots().rev().step_by(31)) {
                let region = layout.region_of(a, b);
                let slots = layout.region_slots(region);
                assert!(region < layout.regions() && slots.contains(&a) && slots.contains(&b));
            }
        }
    }
}
