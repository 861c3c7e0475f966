//! Putting islands to sleep.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Island, Resting, RestingContact, set_island};
use crate::pipeline::State;
use crate::pipeline::broadphase::{Pair, PairList};
use crate::pipeline::solver::Results;
use crate::profile::zone;
use crate::simd::Isa;
use crate::store::{Layout, NONE, Store};
use crate::tasks::{Scheduler, chunks, each};

/// The move of some islands from the tiles to inactive slots.
pub(crate) struct Transfer {
    layout: Layout,
    /// By slot of the tiles: the number of its island among the new ones, and its inactive slot.
    targets: Vec<[u32; 2]>,
    /// Each island's inactive slots.
    slots: Vec<Vec<u32>>,
    /// By region: whether any of the islands may have a pair there.
    concerned: Vec<bool>,
}

impl Transfer {
    /// Reserves slots for `colliders`, which are as [`IslandFinder::find`](super::IslandFinder::find) lists them.
    pub fn new(store: &mut Store, colliders: &[[u32; 2]]) -> Self {
        let (layout, free) = (store.layout(), &mut store.edit().free_inactive);
        debug_assert!(colliders.is_sorted() && colliders.len() <= free.len());
        let (mut targets, mut slots) = (vec![[NONE; 2]; layout.len()], Vec::new());
        let mut concerned: Vec<_> = (0..layout.regions()).map(|region| region >= layout.tiles).collect();
        for (number, island) in (0..).zip(colliders.chunk_by(|a, b| a[0] == b[0])) {
            let inactive: Vec<u32> = free.drain_from(free.len() - island.len()).rev().collect();
            for (&[_, slot], &to) in island.iter().zip(&inactive) {
                targets[slot as usize - layout.base] = [number, to];
                concerned[layout.tile_of(slot as usize)] = true;
            }
            slots.push(inactive);
        }
        Self { layout, targets, slots, concerned }
    }

    fn target(&self, slot: u32) -> Option<[u32; 2]> {
        let target = self.targets[(slot as usize).checked_sub(self.layout.base)?];
        (target[0] != NONE).then_some(target)
    }

    /// The contacts of each island.
    pub fn contacts(&self, scheduler: &Scheduler, results: Results) -> Vec<Resting> {
        let mut pieces = vec![Vec::new(); results.regions()];
        scheduler.run(zone!("keep contacts"), each(&mut pieces), |region, pieces| {
            if self.concerned.get(region) == Some(&false) {
                return;
            }
            let touches =
                results.touches_of(region).filter_map(|touch| Some((self.target(touch.contact.b)?[0], touch)));
            *pieces = by_island(touches, |touches| {
                let mut points = Vec::with_capacity(touches.iter().map(|touch| touch.points().count()).sum());
                touches.iter().for_each(|&&touch| points.extend(results.points_of(touch).map(RestingContact::new)));
                Resting { points, pairs: touches.len() }
            });
        });
        let mut islands = vec![Resting::default(); self.slots.len()];
        pieces.iter().flatten().for_each(|(island, piece)| islands[*island].pairs += piece.pairs);
        let points = pieces.into_iter().flatten().map(|(island, piece)| (island, piece.points));
        islands.iter_mut().zip(join(points, self.slots.len())).for_each(|(island, points)| island.points = points);
        islands
    }

    pub fn finish(self, scheduler: &Scheduler, isa: Isa, contacts: Vec<Resting>, state: &mut State) {
        let State { settings, store, broadphase, sleeping, .. } = state;
        let sleeping = Arc::make_mut(sleeping);
        let pairs = self.take_pairs(scheduler, &mut broadphase.lists);
        let slots = self.layout.slots().map(|slot| slot as u32);
        store.relocate(&slots.filter_map(|slot| Some([slot, self.target(slot)?[1]])).collect::<Vec<_>>());
        broadphase.tree.refit(scheduler, isa, store);

        let parts = self.slots.into_iter().zip(pairs).zip(contacts);
        let mut islands = Vec::from_iter(parts.map(|((slots, pairs), contacts)| Island {
            slots,
            pairs,
            contacts,
            substep: settings.substep(),
            ..Island::default()
        }));
        let per_task = islands.len().div_ceil(self.layout.tiles);
        scheduler.run(zone!("index islands"), chunks(&mut islands, per_task), |_, islands| {
            islands.iter_mut().for_each(|island| island.index(store));
        });
        for index in sleeping.add(islands.into_iter()) {
            let slots = &sleeping.islands[index].slots;
            set_island(store, slots, index);
            slots.iter().for_each(|&slot| store.motion[slot as usize][..3].fill(0.0));
        }
    }

    /// Takes the pairs of each island out of the lists, and gives them their inactive slots.
    fn take_pairs(&self, scheduler: &Scheduler, lists: &mut [PairList]) -> Vec<Vec<Pair>> {
        let mut pieces = vec![Vec::new(); lists.len()];
        scheduler.run(zone!("take pairs"), (each(lists), each(&mut pieces)), |_, (list, pieces)| {
            let taken = list.pairs.extract_if(.., |pair| self.target(pair.a.max(pair.b)).is_some()).map(|pair| {
                let [a, b] = [pair.a, pair.b].map(|slot| self.target(slot).unwrap_or([NONE, slot]));
                (a[0].min(b[0]), Pair { a: a[1], b: b[1], ..pair })
            });
            *pieces = by_island(taken, |pairs| Vec::from_iter(pairs.iter().map(|&&pair| pair)));
            // A list that stays as it was may go on recycling its contacts.
            if !pieces.is_empty() {
                list.regroup();
            }
        });
        join(pieces.into_iter().flatten(), self.slots.len())
    }
}

/// Makes a piece of each island's items, which keep their order.
fn by_island<T, P>(items: impl Iterator<Item = (u32, T)>, piece: impl Fn(&[&T]) -> P) -> Vec<(usize, P)> {
    let (items, mut islands) = (Vec::from_iter(items), BTreeMap::<u32, Vec<&T>>::new());
    for run in items.chunk_by(|one, two| one.0 == two.0) {
        islands.entry(run[0].0).or_default().extend(run.iter().map(|(_, item)| item));
    }
    islands.into_iter().map(|(island, items)| (island as usize, piece(&items))).collect()
}

/// Puts each island's pieces end to end. Most have only one, which is not copied.
fn join<T>(pieces: impl Iterator<Item = (usize, Vec<T>)>, islands: usize) -> Vec<Vec<T>> {
    let mut joined = Vec::from_iter((0..islands).map(|_| Vec::new()));
    for (island, mut piece) in pieces {
        if joined[island].is_empty() { joined[island] = piece } else { joined[island].append(&mut piece) }
    }
    joined.iter_mut().for_each(Vec::shrink_to_fit);
    joined
}
