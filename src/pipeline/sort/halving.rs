//! The cuts of the sort: which colliders lie lowest along the longer side of a set.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::sorter::copy;
use crate::geometry::Aabb;
use crate::profile::zone;
use crate::simd::Float;
use crate::store::{Flags, Store};
use crate::tasks::{Scheduler, atomic, chunks, each, ranges};

/// Slots for one task, where the work is not by tile.
pub(super) const CHUNK: usize = 4096;
/// All threads share the cut of a set of more items than this...
const MAX_FOR_ONE: usize = 16 * CHUNK;
/// ...by counting them in slices of its side, one for each value of a byte.
const SLICES: usize = 256;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Item {
    centre: [f32; 2],
    pub slot: u32,
}

/// Lists the moving colliders from slot `first` on, in any order.
pub(super) fn list_items(scheduler: &Scheduler, store: &Store, first: usize, items: &mut [Item]) {
    let (listed, items) = (AtomicU32::new(0), Shared::new(items));
    scheduler.run(zone!("list colliders"), ranges(store.catalog.used - first, CHUNK), |_, slots| {
        let slots = first + slots.start..first + slots.end;
        let moving = slots.filter(|&slot| store.flags(slot).has(Flags::DYNAMIC | Flags::KINEMATIC));
        let first = listed.fetch_add(moving.clone().count() as u32, Relaxed) as usize;
        for (place, slot) in (first..).zip(moving) {
            items.set(place, Item { centre: store.box_position(slot).into(), slot: slot as u32 });
        }
    });
}

/// [Cuts](cut) each run of `2 half` items. `spare` is as long as they are.
pub(super) fn halve(scheduler: &Scheduler, items: &mut [Item], spare: &mut [Item], half: usize) {
    if 2 * half <= MAX_FOR_ONE {
        return scheduler.run(zone!("halve"), chunks(items, 2 * half), |_, items| cut(items, half));
    }
    for items in items.chunks_mut(2 * half).filter(|items| items.len() > half) {
        cut_together(scheduler, items, &mut spare[..items.len()], half);
    }
}

/// Puts the `count` items that are lowest along the longer side first.
pub(super) fn cut(items: &mut [Item], count: usize) {
    if count < items.len() {
        select(items, count, longer_axis(bounds(items)));
    }
}

/// The same on all threads: only the slice in which the cut falls is left to one.
fn cut_together(scheduler: &Scheduler, items: &mut [Item], spare: &mut [Item], count: usize) {
    let mut boxes = vec![Aabb::EMPTY; items.len().div_ceil(CHUNK)];
    scheduler
        .run(zone!("bound half"), (chunks(items, CHUNK), each(&mut boxes)), |_, (items, aabb)| *aabb = bounds(items));
    let bounds = boxes.iter().copied().fold(Aabb::EMPTY, Aabb::union);
    let axis = longer_axis(bounds);
    let (low, scale) = (bounds.min[axis], (bounds.max - bounds.min)[axis].inverse() * SLICES as f32);
    let slice = |item: &Item| usize::from(((item.centre[axis % 2] - low) * scale) as u8);

    // By chunk: how many items lie before each slice.
    let mut before = vec![[0_u16; SLICES + 1]; boxes.len()];
    scheduler.run(zone!("count slices"), (chunks(items, CHUNK), each(&mut before)), |_, (items, before)| {
        items.iter().for_each(|item| before[slice(item) + 1] += 1);
        (0..SLICES).for_each(|slice| before[slice + 1] += before[slice]);
    });
    let total = |slice: usize| before.iter().map(|before| usize::from(before[slice])).sum::<usize>();
    let middle = Vec::from_iter(1..=SLICES).partition_point(|&end| total(end) <= count);

    // By chunk: where its items below that slice go, those in it, and those above.
    let (within, mut next) = (total(middle)..total(middle + 1), [0, total(middle), total(middle + 1)]);
    let mut places = Vec::from_iter(before.iter().map(|before| {
        let [below, upto, all] = [middle, middle + 1, SLICES].map(|slice| usize::from(before[slice]));
        let places = next;
        next = [next[0] + below, next[1] + upto - below, next[2] + all - upto];
        places
    }));
    let dealt = Shared::new(spare);
    scheduler.run(zone!("deal halves"), (chunks(items, CHUNK), each(&mut places)), |_, (items, &mut mut places)| {
        for item in items {
            let slice = slice(item);
            let place = &mut places[usize::from(slice >= middle) + usize::from(slice > middle)];
            dealt.set(*place, *item);
            *place += 1;
        }
    });
    select(&mut spare[within.clone()], count - within.start, axis);
    copy(scheduler, spare, items);
}

fn bounds(items: &[Item]) -> Aabb {
    items
        .iter()
        .fold(Aabb::EMPTY, |bounds, item| bounds.union(Aabb { min: item.centre.into(), max: item.centre.into() }))
}

fn longer_axis(bounds: Aabb) -> usize {
    let size: Vec2 = bounds.max - bounds.min;
    usize::from(!size.x.above(size.y))
}

/// Ties go by slot, so the halves depend neither on the order of the items nor on how the standard library selects.
fn select(items: &mut [Item], count: usize, axis: usize) {
    items.select_nth_unstable_by_key(count, |item| {
        let bits = item.centre[axis % 2].to_bits();
        u64::from(bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)) << 32 | u64::from(item.slot)
    });
}

/// Items that all tasks may write.
struct Shared<'a>(&'a [[AtomicU32; 3]]);

impl<'a> Shared<'a> {
    fn new(items: &'a mut [Item]) -> Self {
        Self(atomic(bytemuck::cast_slice_mut(items)).as_chunks().0)
    }

    fn set(&self, place: usize, item: Item) {
        let words: [u32; 3] = bytemuck::cast(item);
        self.0[place].iter().zip(words).for_each(|(to, word)| to.store(word, Relaxed));
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn a_cut_by_all_threads_makes_the_same_halves() {
        let layouts: [fn(u32) -> [f32; 2]; 4] = [
            |slot| [(slot % 97) as f32, (slot * 7919 % 1013) as f32 - 500.0],
            |slot| [if slot == 5 { 1e9 } else { (slot * 31 % 1000) as f32 }, 0.0],
            |slot| [0.0, if slot % 2 == 0 { 0.0 } else { -0.0 }],
            |slot| [(slot % 2) as f32, 0.5],
        ];
        for (centre, count) in layouts.into_iter().flat_map(|centre| [1, 5000, 9999].map(|count| (centre, count))) {
            let mut one = Vec::from_iter((0..10_000).map(|slot| Item { centre: centre(slot), slot }));
            let (mut all, mut spare) = (one.clone(), one.clone());
            cut(&mut one, count);
            cut_together(&Scheduler::default(), &mut all, &mut spare, count);
            let halves = |items: &[Item]| {
                let mut slots = Vec::from_iter(items.iter().enumerate().map(|(at, item)| (at < count, item.slot)));
                slots.sort_unstable();
                slots
            };
            assert_eq!(halves(&one), halves(&all));
        }
    }
}
