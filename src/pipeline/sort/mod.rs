//! The sort stage: pending colliders get their places, and the store is sorted in space once disorder has cost enough.

mod halving;
mod sorter;

use std::sync::Arc;

pub(crate) use sorter::Sorter;

use super::broadphase::Broadphase;
use super::solver::Rows;
use crate::simd::{BATCH, Isa, with_simd};
use crate::store::{Flags, Store, moved_to};
use crate::tasks::Scheduler;

/// More pending colliders than one for so many slots of the tiles call for a sort, not for vacant slots.
const MAX_PENDING_SHARE: usize = 24;

pub(crate) struct Sort<'a> {
    pub isa: Isa,
    pub store: &'a mut Store,
    pub broadphase: &'a mut Broadphase,
    pub sorter: &'a mut Sorter,
    /// These two are scratch.
    pub moves: &'a mut Vec<[u32; 2]>,
    pub rows: &'a mut Rows,
}

impl Sort<'_> {
    pub fn run(&mut self, scheduler: &Scheduler) {
        if self.store.pending().is_empty() {
            if self.broadphase.needs_rebuild(self.store) {
                self.sort(scheduler, 0);
            }
            return;
        }
        let mut statics = self.place_statics();
        if self.broadphase.needs_rebuild(self.store) || !self.fill_vacancies(scheduler) {
            self.sort(scheduler, 0);
            statics.iter_mut().for_each(|slot| *slot = self.sorter.target(*slot));
        }
        if !statics.is_empty() {
            Arc::make_mut(&mut self.broadphase.statics).add(self.store, &statics);
            self.broadphase.new_statics.append(&mut statics);
        }
    }

    /// Moves pending static colliders into free inactive slots, if there are enough, and returns where they are now.
    /// A sort would give them new slots, and those of removed ones would never be used again.
    fn place_statics(&mut self) -> Vec<u32> {
        let store = &mut *self.store;
        let statics: Vec<_> =
            store.pending().filter(|&slot| store.flags(slot).has(Flags::STATIC)).map(|slot| slot as u32).collect();
        let Some(left) = store.catalog.free_inactive.len().checked_sub(statics.len()).filter(|_| !statics.is_empty())
        else {
            return statics;
        };
        let homes: Vec<_> = store.edit().free_inactive.drain_from(left).rev().collect();
        store.relocate(&statics.into_iter().zip(&homes).map(|(from, &to)| [from, to]).collect::<Vec<_>>());
        homes
    }

    /// Sorts the store, leaving at least `spare` free inactive slots.
    pub fn sort(&mut self, scheduler: &Scheduler, spare: usize) {
        self.sorter.sort(scheduler, self.store, spare, self.rows);
        self.broadphase.follow_sort(scheduler, self.isa, self.store, |slot| self.sorter.target(slot));
    }

    /// Moves the pending colliders into empty slots nearby, if there are enough.
    fn fill_vacancies(&mut self, scheduler: &Scheduler) -> bool {
        let (store, moves) = (&mut *self.store, &mut *self.moves);
        let any_static = || store.pending().any(|slot| store.flags(slot).has(Flags::STATIC));
        // Tiny tiles are mostly vacant, and newcomers would gather in one.
        let room = if store.catalog.tiny_tiles { 0 } else { 1 + store.layout().len() / MAX_PENDING_SHARE };
        if store.pending().len() > room || any_static() {
            return false;
        }
        if store.pending().any(|slot| !store.previous_aabb(slot).is_empty()) {
            self.broadphase.purge(scheduler, store);
        }
        // A woken body may have been removed since, and its slot is about to go with the pending slots.
        self.broadphase.woken_pairs.retain(|pair| !pair.is_stale(store));
        moves.clear();
        for slot in store.pending() {
            if !store.flags(slot).has(Flags::LIVE) {
                continue;
            }
            let vacancy = with_simd!(self.isa, |l| self.broadphase.tree.vacancy(l, store, store.box_position(slot)));
            let Some(vacancy) = vacancy else { return false };
            // The box reserves the slot. Should a sort follow after all, it ignores slots that are not live.
            let aabb = store.fat_aabb(slot);
            store.fat[vacancy / BATCH].set(vacancy, aabb);
            moves.push([slot as u32, vacancy as u32]);
        }
        store.relocate(moves);
        store.drop_pending();
        self.broadphase.relist_woken(store, |slot| moved_to(moves, slot));
        self.broadphase.tree.refit(scheduler, self.isa, store);
        true
    }
}
