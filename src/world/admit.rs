//! Finding places for what is in the tail, and sorting the store when its order has worn out.

use std::sync::Arc;

use super::World;
use crate::crew::Crew;
use crate::lanes::{BATCH, on_lanes};
use crate::store::{Flags, moved_to};

/// A tail that is more than this share of the tiles calls for a sort, not for vacant slots.
const LONGEST_TAIL: usize = 24;

impl World {
    /// Indexes the bodies added since the last step, which the next step would otherwise do first.
    ///
    /// Call it at the end of a large load to have that cost there. Results are the same with it as without, as long as
    /// nothing is changed between it and the step.
    pub fn prepare(&mut self) {
        if !self.store.tail().is_empty() {
            let crew = self.crew();
            self.last.elapsed = 0.0;
            self.admit(&crew);
        }
    }

    pub(super) fn admit(&mut self, crew: &Crew) {
        if self.store.tail().is_empty() {
            if self.broadphase.is_worn(&self.store) {
                self.sort(crew, 0);
            }
            return;
        }
        let mut statics = self.house_statics();
        if self.broadphase.is_worn(&self.store) || !self.fill_vacancies(crew) {
            self.sort(crew, 0);
            statics.iter_mut().for_each(|slot| *slot = self.scratch.sorter.target(*slot));
        }
        if !statics.is_empty() {
            Arc::make_mut(&mut self.broadphase.dormant).add_statics(&self.store, &statics);
            self.broadphase.fresh.append(&mut statics);
        }
        self.newcomers.invalidate();
        self.model.forget_joints();
    }

    /// Moves the tail's static pieces into free dormant slots, if there are enough, and returns where they are now.
    /// A sort would give them new slots, and those of removed ones would never be used again.
    fn house_statics(&mut self) -> Vec<u32> {
        let store = &mut self.store;
        let statics: Vec<_> =
            store.tail().filter(|&slot| store.flags(slot).has(Flags::STATIC)).map(|slot| slot as u32).collect();
        let Some(left) = store.catalog.free_dormant.len().checked_sub(statics.len()).filter(|_| !statics.is_empty())
        else {
            return statics;
        };
        let homes: Vec<_> = store.edit().free_dormant.drain(left..).rev().collect();
        store.relocate(&statics.into_iter().zip(&homes).map(|(from, &to)| [from, to]).collect::<Vec<_>>());
        homes
    }

    /// Sorts the store, leaving at least `spare` free dormant slots.
    pub(super) fn sort(&mut self, crew: &Crew, spare: usize) {
        self.scratch.sorter.sort(crew, &mut self.store, spare, &mut self.scratch.rows.0);
        self.broadphase.follow_sort(crew, self.isa, &self.store, &self.scratch.sorter);
        self.model.forget_joints();
    }

    /// Moves the tail into empty slots nearby, if there are enough.
    fn fill_vacancies(&mut self, crew: &Crew) -> bool {
        let (store, moves) = (&mut self.store, &mut self.scratch.moves);
        let any_static = || store.tail().any(|slot| store.flags(slot).has(Flags::STATIC));
        if store.tail().len() > 1 + store.layout().len() / LONGEST_TAIL || any_static() {
            return false;
        }
        if store.tail().any(|slot| !store.known_box(slot).is_empty()) {
            self.broadphase.purge(crew, store);
        }
        // A woken body may have been removed since, and its slot is about to go with the tail.
        self.broadphase.homeless.retain(|pair| !pair.is_forgotten(store));
        moves.clear();
        for slot in store.tail() {
            if !store.flags(slot).has(Flags::LIVE) {
                continue;
            }
            let vacancy = on_lanes!(self.isa, |l| self.broadphase.tree.vacancy(l, store, store.frame[slot].coarse));
            let Some(vacancy) = vacancy else { return false };
            // The box reserves the slot. Should a sort follow after all, it ignores slots that are not live.
            let aabb = store.fat_box(slot);
            store.fat[vacancy / BATCH].set(vacancy, aabb);
            moves.push([slot as u32, vacancy as u32]);
        }
        store.relocate(moves);
        store.drop_tail();
        self.broadphase.rehome(store, |slot| moved_to(moves, slot));
        self.broadphase.tree.refit(crew, self.isa, store);
        true
    }
}
