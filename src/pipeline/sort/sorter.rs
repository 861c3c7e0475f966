//! Sorting the store in space.
//!
//! Colliders are halved again and again across their longer side, as in a k-d tree. The halves are the regions, then
//! the tiles, then the R-tree's leaves, so one order shares out the threads' work, packs the tree and keeps gathers
//! local.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;

use super::halving::{CHUNK, Item, cut, halve, list_items};
use crate::geometry::Node;
use crate::pipeline::solver::Rows;
use crate::profile::zone;
use crate::simd::{BATCH, Column};
use crate::store::{Flags, LEAF_FILL, Layout, Store, each_column};
use crate::tasks::{Scheduler, atomic, chunks};

#[derive(Clone, Default)]
pub(crate) struct Sorter {
    /// The first slot that the last sort could move.
    first: usize,
    /// By new slot, from `first` on: the old slot. Empty slots come from slot 0. It is empty between sorts.
    source: Vec<u32>,
    /// By old slot, from `first` on: the new slot, or zero.
    target: Vec<u32>,
}

impl Sorter {
    /// Where the last sort put a slot's collider; zero if there was none.
    #[inline(always)]
    pub fn target(&self, slot: u32) -> u32 {
        (slot as usize).checked_sub(self.first).map_or(slot, |moved| self.target[moved])
    }

    /// Lays the tiles out anew with all of the pending slots in them. Static colliders in the pending slots become
    /// inactive, and at least `spare` inactive slots are left free. `scratch` may hold anything, before and after.
    pub fn sort(&mut self, scheduler: &Scheduler, store: &mut Store, spare: usize, scratch: &mut Rows) {
        let old = store.layout();
        self.first = old.base;
        self.source
            .extend(store.pending().filter(|&slot| store.flags(slot).has(Flags::STATIC)).map(|slot| slot as u32));
        let statics = self.source.len();
        let lacking = spare.saturating_sub(store.catalog.free_inactive.len());
        // Growing by a share keeps the sorts that only make room rare.
        let room = if lacking + statics > 0 { lacking + old.base / 4 } else { 0 };
        let colliders = store.catalog.awake - statics;
        let layout = store.layout_for((old.base + statics + room).next_multiple_of(BATCH), colliders);

        let longest = layout.end().max(store.x.len()) - old.base;
        let scratch = scratch.columns(longest.div_ceil(2));
        let items = &mut bytemuck::cast_slice_mut::<_, u32>(scratch)[..2 * 3 * colliders];
        self.order(scheduler, store, layout, bytemuck::cast_slice_mut(items));
        self.invert(scheduler, store.x.len());
        self.permute(scheduler, store, layout.end(), scratch);

        let catalog = store.edit();
        catalog.free_inactive.extend((old.base + statics..layout.base).rev().map(|slot| slot as u32));
        (catalog.layout, catalog.used, catalog.awake) = (layout, layout.end(), colliders);
        self.relink(scheduler, store);
        store.count_new_layout();
        self.source = Vec::new();
    }

    /// Fills `source` for the tiles. There are two `items` for each collider.
    fn order(&mut self, scheduler: &Scheduler, store: &Store, layout: Layout, items: &mut [Item]) {
        let (items, spare) = items.split_at_mut(items.len() / 2);
        list_items(scheduler, store, self.first, items);
        let per_tile = items.len().div_ceil(layout.tiles.max(1));
        for tiles in (0..layout.tiles.max(1).ilog2()).rev().map(|level| 1 << level) {
            halve(scheduler, items, spare, tiles * per_tile);
        }
        self.source.resize(layout.end() - self.first, 0);
        // Too few colliders for all the tiles are spread out, so that they meet at every level.
        let stride = layout.tiles / items.len().div_ceil(per_tile.max(1)).next_power_of_two();
        let tiles = chunks(&mut self.source[layout.base - self.first..], stride * layout.tile_len);
        scheduler.run(zone!("sort tiles"), (chunks(items, per_tile), tiles), |_, (items, source)| {
            fill_leaves(items, &mut source[..layout.tile_len]);
        });
    }

    fn invert(&mut self, scheduler: &Scheduler, old_len: usize) {
        self.target.clear();
        self.target.resize(old_len - self.first, 0);
        let (first, target) = (self.first, atomic(&mut self.target));
        scheduler.run(zone!("invert order"), chunks(&mut self.source, CHUNK), |chunk, source| {
            for (new, &mut old) in (first + chunk * CHUNK..).zip(source).filter(|(_, old)| **old != 0) {
                target[old as usize - first].store(new as u32, Relaxed);
            }
        });
    }

    fn permute(&self, scheduler: &Scheduler, store: &mut Store, end: usize, scratch: &mut [Column]) {
        store.resize(end.max(store.x.len()));
        let (first, catalog) = (self.first, Arc::make_mut(&mut store.catalog));
        each_column!(store, catalog, |column| self.permute_column(scheduler, &mut column[first..], scratch));
        self.permute_column::<f32>(scheduler, bytemuck::cast_slice_mut(&mut store.still[first / BATCH..]), scratch);
        for boxes in [&mut store.fat, &mut store.previous] {
            let sorted: &mut [Node] = bytemuck::cast_slice_mut(&mut scratch[..4 * (end - first) / BATCH]);
            scheduler.run(zone!("permute boxes"), chunks(sorted, CHUNK / BATCH), |chunk, nodes| {
                for (node, source) in nodes.iter_mut().zip(self.source[chunk * CHUNK..].chunks(BATCH)) {
                    for (lane, &old) in source.iter().enumerate() {
                        node.set(lane, boxes[old as usize / BATCH].get(old as usize));
                    }
                }
            });
            copy(scheduler, sorted, &mut boxes[first / BATCH..]);
        }
        store.resize(end);
    }

    /// `column` begins at the first slot that can move.
    fn permute_column<T: Pod + Send + Sync>(&self, scheduler: &Scheduler, column: &mut [T], scratch: &mut [Column]) {
        let sorted = &mut bytemuck::cast_slice_mut(scratch)[..self.source.len()];
        scheduler.run(zone!("permute"), chunks(sorted, CHUNK), |chunk, sorted| {
            for (new, &old) in sorted.iter_mut().zip(&self.source[chunk * CHUNK..]) {
                *new = column.get((old as usize).wrapping_sub(self.first)).copied().unwrap_or_else(T::zeroed);
            }
        });
        copy(scheduler, sorted, column);
    }

    /// Points handles and compounds at the new slots.
    fn relink(&self, scheduler: &Scheduler, store: &mut Store) {
        let catalog = store.edit();
        let moved = catalog.collider[self.first..].iter().filter(|collider| collider.flags.has(Flags::LIVE));
        let root_of = atomic(catalog.root_of.scatter(moved.map(|collider| collider.body as usize)));
        let work =
            (chunks(&mut catalog.shape_data[self.first..], CHUNK), chunks(&mut catalog.collider[self.first..], CHUNK));
        scheduler.run(zone!("relink"), work, |chunk, (shapes, colliders)| {
            for (slot, (shape_data, collider)) in (self.first + chunk * CHUNK..).zip(shapes.iter_mut().zip(colliders)) {
                (shape_data.root, collider.next) = (self.target(shape_data.root), self.target(collider.next));
                if shape_data.root as usize == slot {
                    root_of[collider.body as usize].store(shape_data.root, Relaxed);
                }
            }
        });
    }
}

pub(super) fn copy<T: Copy + Send + Sync>(scheduler: &Scheduler, from: &[T], to: &mut [T]) {
    let chunk = 32 * CHUNK / size_of::<T>();
    scheduler.run(zone!("copy back"), chunks(&mut to[..from.len()], chunk), |number, to| {
        to.copy_from_slice(&from[number * chunk..][..to.len()])
    });
}

/// Deals `items` out to the leaves in `source`.
fn fill_leaves(items: &mut [Item], source: &mut [u32]) {
    let leaves = source.len() / BATCH;
    if leaves == 1 {
        let filled = &mut source[BATCH - items.len()..];
        filled.iter_mut().zip(&*items).for_each(|(slot, item)| *slot = item.slot);
        filled.sort_unstable();
        return;
    }
    // Whole branches stay together.
    let left = if leaves > BATCH { leaves.div_ceil(BATCH) / 2 * BATCH } else { leaves / 2 };
    let count = (items.len() * left).div_ceil(leaves);
    assert!(count <= left * LEAF_FILL);
    cut(items, count);
    let ((low, high), (low_slots, high_slots)) = (items.split_at_mut(count), source.split_at_mut(left * BATCH));
    fill_leaves(low, low_slots);
    fill_leaves(high, high_slots);
}
