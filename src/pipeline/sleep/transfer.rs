//! Putting islands to sleep.

use super::{Island, Resting, RestingContact, SleepingSet, set_island};
use crate::pipeline::broadphase::{Broadphase, Pair, PairList};
use crate::pipeline::solver::Results;
use crate::profile::zone;
use crate::simd::Isa;
use crate::store::{Layout, NONE, Store};
use crate::tasks::{Scheduler, each};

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
            let inactive: Vec<u32> = free.drain(free.len() - island.len()..).rev().collect();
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
    pub fn contacts(&self, results: Results) -> Vec<Resting> {
        let touches = || {
            let touches = results.touches_in(|region| self.concerned.get(region) != Some(&false));
            touches.filter_map(|touch| Some((self.target(touch.contact.b)?[0] as usize, touch)))
        };
        let mut room = vec![0; self.slots.len()];
        touches().for_each(|(island, touch)| room[island] += 1 + usize::from(touch.contact.kind().has_two_points()));
        let mut resting: Vec<_> =
            room.into_iter().map(|room| Resting { points: Vec::with_capacity(room), pairs: 0 }).collect();
        for (island, touch) in touches() {
            resting[island].points.extend(results.points_of(touch).map(RestingContact::new));
            resting[island].pairs += 1;
        }
        resting
    }

    pub fn finish(
        self,
        scheduler: &Scheduler,
        isa: Isa,
        contacts: Vec<Resting>,
        store: &mut Store,
        broadphase: &mut Broadphase,
        sleeping: &mut SleepingSet,
    ) {
        let pairs = self.take_pairs(scheduler, &mut broadphase.lists);
        let slots = self.layout.slots().map(|slot| slot as u32);
        store.relocate(&slots.filter_map(|slot| Some([slot, self.target(slot)?[1]])).collect::<Vec<_>>());
        broadphase.tree.refit(scheduler, isa, store);

        let islands = self.slots.into_iter().zip(pairs).zip(contacts);
        for index in sleeping.add(islands.map(|((slots, pairs), contacts)| Island::new(store, slots, pairs, contacts)))
        {
            let slots = &sleeping.islands[index].slots;
            set_island(store, slots, index);
            slots.iter().for_each(|&slot| store.motion[slot as usize][..3].fill(0.0));
        }
    }

    /// Takes the pairs of each island out of the lists, and gives them their inactive slots.
    fn take_pairs(&self, scheduler: &Scheduler, lists: &mut [PairList]) -> Vec<Vec<Pair>> {
        scheduler.run(zone!("take pairs"), each(lists), |_, list| {
            list.inbox.extend(list.pairs.extract_if(.., |pair| self.target(pair.a.max(pair.b)).is_some()));
            // A list that stays as it was may go on recycling its contacts.
            if !list.inbox.is_empty() {
                list.regroup();
            }
        });
        let mut pairs = vec![Vec::new(); self.slots.len()];
        for pair in lists.iter_mut().flat_map(|list| std::mem::take(&mut list.inbox)) {
            let [a, b] = [pair.a, pair.b].map(|slot| self.target(slot).unwrap_or([NONE, slot]));
            pairs[a[0].min(b[0]) as usize].push(Pair { a: a[1], b: b[1], ..pair });
        }
        pairs
    }
}
