//! Waking islands.

use std::sync::Arc;

use rstar::RTree;

use super::{SleepingSet, set_island};
use crate::Settings;
use crate::geometry::{Aabb, Probe};
use crate::pipeline::broadphase::{Affinity, Broadphase, Descent, Entry, Pair, Tree};
use crate::pipeline::events::PairSets;
use crate::pipeline::settings::impulse_factor;
use crate::profile::zone;
use crate::simd::{BATCH, Isa, Lanes, set_bits, with_simd};
use crate::store::{NONE, Store, Wrap, moved_to};
use crate::tasks::{Scheduler, each};

/// Moves islands to the pending slots, and hands their pairs back to the broadphase with their impulses.
pub(crate) struct Waker<'a> {
    pub store: &'a mut Store,
    pub sleeping: &'a mut Arc<SleepingSet>,
    pub broadphase: &'a mut Broadphase,
    pub pair_sets: &'a mut PairSets,
    pub wrap: Wrap,
    pub settings: &'a Settings,
}

impl Waker<'_> {
    /// Wakes a body's island, or keeps it from falling asleep. For a static body, wakes all that it bears on.
    pub fn wake(&mut self, body: u32) {
        if !self.store.is_mobile(body) {
            self.wake_around(body);
            let catalog = &self.store.catalog;
            let joined: Vec<_> = catalog.joints_of(body).flat_map(|joint| catalog.joints[joint].bodies).collect();
            return joined.into_iter().for_each(|other| self.wake_island(self.store.catalog.bodies[other].island));
        }
        self.wake_island(self.store.catalog.bodies[body].island);
        let root = self.store.root_of(body);
        self.store.still[root / BATCH].0[root % BATCH] = 0.0;
    }

    /// Wakes the islands whose boxes overlap a body's.
    pub fn wake_around(&mut self, body: u32) {
        if self.sleeping.is_empty() {
            return;
        }
        let (store, catalog, mut islands) = (&*self.store, &*self.store.catalog, Vec::new());
        for slot in store.colliders(store.root_of(body)) {
            for image in self.wrap.images() {
                let mut probe = Probe::at_rest(store.fat_aabb(slot).shifted(self.wrap.box_shift(image)));
                self.sleeping.search(&mut probe, &mut |sleeper, _| {
                    islands.push(catalog.bodies[catalog.collider[sleeper].body].island);
                });
            }
        }
        self.wake_islands(islands);
    }

    pub fn wake_all(&mut self) {
        self.wake_islands(self.sleeping.islands.keys().map(|key| key.index).collect());
    }

    /// Wakes the islands that a moving collider has come near. `found` is scratch.
    pub fn wake_disturbed(&mut self, scheduler: &Scheduler, isa: Isa, found: &mut Vec<Vec<u32>>) {
        if self.sleeping.is_empty() {
            return;
        }
        let (store, tree, sleeping, wrap) = (&*self.store, &self.broadphase.tree, &**self.sleeping, self.wrap);
        found.resize_with(store.layout().tiles, Vec::new);
        scheduler.run(zone!("probe sleepers"), each(found), |tile, islands| {
            islands.clear();
            with_simd!(isa, |l| for part in &sleeping.forest.0 {
                probe_sleepers(l, store, tree, (sleeping, part), wrap, tile, islands);
            });
        });
        self.wake_islands(found.concat());
    }

    /// In order, because a tree's shape depends on its history, which must not show.
    fn wake_islands(&mut self, mut islands: Vec<u32>) {
        islands.sort_unstable();
        islands.dedup();
        islands.into_iter().for_each(|island| self.wake_island(island));
    }

    fn wake_island(&mut self, index: u32) {
        if index == NONE {
            return;
        }
        let island = Arc::make_mut(self.sleeping).remove(index);
        let mut moves: Vec<_> = island.slots.iter().map(|&slot| [slot, self.store.push_slot() as u32]).collect();
        moves.sort_unstable();
        set_island(self.store, &island.slots, NONE);
        self.pair_sets.wake(index);
        self.store.relocate(&moves);
        let factor = impulse_factor(island.substep, self.settings.substep());
        let moved = |pair: &Pair| {
            let mut pair = Pair { a: moved_to(&moves, pair.a), b: moved_to(&moves, pair.b), ..*pair };
            pair.scale_impulses(factor);
            pair
        };
        self.broadphase.woken_pairs.extend(island.pairs.iter().map(moved));
    }
}

/// Lists the islands of one tree with a collider that one of the tile's moved colliders overlaps and may meet.
#[inline(always)]
fn probe_sleepers<L: Lanes>(
    l: L,
    store: &Store,
    tree: &Tree,
    (sleeping, (affinity, sleepers)): (&SleepingSet, &(Affinity, RTree<Entry>)),
    wrap: Wrap,
    tile: usize,
    islands: &mut Vec<u32>,
) {
    let mut descent = Descent::new(sleepers);
    for (first, &moved) in store.layout().tile_slots(tile).step_by(BATCH).zip(&tree.tiles[tile].moved) {
        let moved = affinity.among_slots(store, first, moved.into());
        // An overlap across an edge is decided by rounding on one side or the other, so look a little wider there.
        for shift in wrap.images().map(|image| wrap.box_shift(image)) {
            descent.start(moved);
            while let Some((&Entry { data: island, .. }, bits)) =
                descent.next(l, &store.fat[first / BATCH], moved, shift)
            {
                for slot in set_bits(bits).map(|lane| first + lane) {
                    let mut probe = Probe::at_rest(
                        store.fat_aabb(slot).shifted(-shift).grown(shift.abs().max_element() * Aabb::ROUNDING),
                    );
                    sleeping.islands[island].search(&mut probe, &mut |sleeper, _| {
                        if islands.last() != Some(&island) && store.should_collide(slot, sleeper) {
                            islands.push(island);
                        }
                    });
                }
            }
        }
    }
}
