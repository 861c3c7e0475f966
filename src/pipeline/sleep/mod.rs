//! Sleep. An island whose bodies have all been still moves to inactive slots and takes its pairs along, so that no
//! stage sees it. It moves back when the box of an awake collider reaches one of its own, before any touch.
//!
//! [`islands`] finds the islands, [`transfer`] puts them to sleep, and [`wake`] brings them back. The advance stage
//! times how long each body has been still, since it has the velocities at hand.

mod forest;
mod islands;
mod resting;
mod transfer;
mod wake;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use forest::Forest;
pub(crate) use islands::{IslandFinder, Sleepers, keep_one_share};
pub(crate) use resting::RestingContact;
pub(crate) use transfer::Transfer;
pub(crate) use wake::Waker;

use super::Overlap;
use super::broadphase::{Affinity, Entry, Pair, entry, rtree};
use crate::Contact;
use crate::geometry::{Aabb, Node, Probe};
use crate::paged::Way;
use crate::simd::{BATCH, set_bits};
use crate::store::{Arena, Store};

/// All sleeping islands.
#[derive(Clone, Default)]
pub(crate) struct SleepingSet {
    pub islands: Arena<Arc<Island>>,
    /// One entry for a whole island, so that waking one is a single removal.
    pub forest: Forest,
    /// Pairs that touch, in all islands.
    pub touching: usize,
    /// The deepest of each island.
    pub overlaps: BTreeSet<Overlap>,
}

/// Bodies that sleep and wake together.
#[derive(Clone, Default)]
pub(crate) struct Island {
    pub slots: Vec<u32>,
    pub pairs: Vec<Pair>,
    pub contacts: Resting,
    /// The seconds for which its pairs' impulses are.
    pub substep: f32,
    affinity: Affinity,
    /// A packed R-tree over `slots`, leaves first.
    levels: Vec<Vec<Node>>,
}

/// The contacts that an island fell asleep with.
#[derive(Clone, Default)]
pub(crate) struct Resting {
    pub points: Vec<RestingContact>,
    /// How many pairs the points belong to.
    pub pairs: usize,
}

impl Resting {
    pub fn deepest(&self) -> Overlap {
        self.points.iter().map(RestingContact::overlap).max().unwrap_or_default()
    }
}

impl SleepingSet {
    pub fn deepest(&self) -> Overlap {
        self.overlaps.last().copied().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.islands.len() == 0
    }

    /// Forgets the contacts whose bodies share no pair, as a file can have them. Removing such a body would not wake the
    /// island, and leave it a stale handle.
    pub fn drop_unpaired_contacts(&mut self, store: &Store) {
        let unordered = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
        for island in &mut self.islands.records[..] {
            let bodies =
                |pair: &Pair| unordered([pair.a, pair.b].map(|slot| store.catalog.collider[slot as usize].body));
            let mut paired: Vec<_> = island.pairs.iter().map(bodies).collect();
            paired.sort_unstable();
            let has_pair =
                |point: &RestingContact| paired.binary_search(&unordered(point.bodies.map(|id| id.0.index))).is_ok();
            if !island.contacts.points.iter().all(has_pair) {
                Arc::make_mut(island).contacts.points.retain(has_pair);
            }
        }
        let live = self.islands.records.iter().filter(|island| !island.slots.is_empty());
        self.overlaps = live.map(|island| island.contacts.deepest()).collect();
    }

    /// A snapshot has the islands alone. A restore indexes those that differ.
    pub fn copy_from(&mut self, other: &Self, way: Way) {
        if way == Way::Save {
            return self.islands.copy_from(&other.islands, way);
        }
        let runs = self.islands.records.changes(&other.islands.records);
        let list = |islands: &Arena<Arc<Island>>| {
            let indices = runs.iter().flat_map(|run| run.start..run.end.min(islands.records.len()));
            let live = indices.map(|index| index as u32).filter(|&index| islands.is_live(index));
            BTreeMap::from_iter(live.map(|index| (index, Arc::clone(&islands[index]))))
        };
        let mut old = list(&self.islands);
        self.islands.copy_from(&other.islands, way);
        let mut new = list(&self.islands);
        old.retain(|index, old| {
            !(new.get(index).is_some_and(|new| Arc::ptr_eq(old, new)) && new.remove(index).is_some())
        });
        old.iter().for_each(|(&index, island)| self.unindex(index, island));
        self.index(&Vec::from_iter(new.into_keys()));
    }

    /// Returns each island's index.
    fn add(&mut self, islands: impl Iterator<Item = Island>) -> Vec<u32> {
        let indices: Vec<_> = islands.map(|island| self.islands.insert(Arc::new(island)).index).collect();
        self.index(&indices);
        indices
    }

    /// Enters islands in the forest, and counts their contacts.
    pub fn index(&mut self, islands: &[u32]) {
        let islands = islands.iter().map(|&index| (index, &self.islands[index]));
        self.forest.extend(islands.clone().map(|(index, island)| (island.affinity, island.entry(index))));
        for (_, island) in islands {
            self.touching += island.contacts.pairs;
            self.overlaps.insert(island.contacts.deepest());
        }
    }

    fn unindex(&mut self, index: u32, island: &Island) {
        self.forest.remove(island.affinity, &island.entry(index));
        self.touching -= island.contacts.pairs;
        self.overlaps.remove(&island.contacts.deepest());
    }

    fn remove(&mut self, index: u32) -> Arc<Island> {
        let island = std::mem::take(&mut self.islands[index]);
        self.islands.remove(index);
        self.unindex(index, &island);
        island
    }

    /// Calls `visit` with each sleeping collider whose box the probe meets.
    pub fn search(&self, probe: &mut Probe, visit: &mut impl FnMut(usize, &mut Probe)) {
        for (_, tree) in &self.forest.0 {
            rtree::search(tree.root(), probe, &mut |island, probe| self.islands[island as u32].search(probe, visit));
        }
    }

    pub fn contacts(&self) -> impl Iterator<Item = Contact> {
        self.islands.records.iter().flat_map(|island| island.contacts.points.iter().map(RestingContact::contact))
    }
}

impl Island {
    /// Call once its colliders are in its slots.
    pub fn index(&mut self, store: &Store) {
        let slots = &self.slots;
        let mut levels = vec![pack(slots.iter().map(|&slot| store.fat_aabb(slot as usize)))];
        while let [.., below] = &levels[..]
            && below.len() > 1
        {
            levels.push(pack(below.iter().map(Node::bounds)));
        }
        let affinities = slots.iter().map(|&slot| Affinity::of(store, slot as usize));
        let affinity = affinities.fold(Affinity::default(), Affinity::union);
        (self.affinity, self.levels) = (affinity, levels);
    }

    fn entry(&self, index: u32) -> Entry {
        entry(self.bounds(), index)
    }

    pub fn bounds(&self) -> Aabb {
        self.levels.last().and_then(|top| top.first()).map_or(Aabb::EMPTY, Node::bounds)
    }

    pub fn search(&self, probe: &mut Probe, visit: &mut impl FnMut(usize, &mut Probe)) {
        self.descend(self.levels.len() - 1, 0, probe, visit);
    }

    fn descend(&self, level: usize, node: usize, probe: &mut Probe, visit: &mut impl FnMut(usize, &mut Probe)) {
        for child in set_bits(probe.meets(&self.levels[level][node])).map(|lane| node * BATCH + lane) {
            match level {
                0 => visit(self.slots[child] as usize, probe),
                _ => self.descend(level - 1, child, probe, visit),
            }
        }
    }
}

fn pack(boxes: impl ExactSizeIterator<Item = Aabb>) -> Vec<Node> {
    let mut nodes = vec![Node::EMPTY; boxes.len().div_ceil(BATCH)];
    boxes.enumerate().for_each(|(index, aabb)| nodes[index / BATCH].set(index, aabb));
    nodes
}

fn set_island(store: &mut Store, slots: &[u32], island: u32) {
    let catalog = store.edit();
    slots.iter().for_each(|&slot| catalog.bodies[catalog.collider[slot as usize].body].island = island);
}
