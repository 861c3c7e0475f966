//! The rstar trees, which hold what does not move: static colliders, and sleeping islands.

use std::ops::{ControlFlow, Range};

use rstar::{AABB, ParentNode, RTree, RTreeNode, RTreeObject};

use crate::geometry::{Aabb, Band, Probe};
use crate::simd::BATCH;
use crate::store::{Flags, Store};

/// A box, and the slot or island that it stands for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Entry {
    envelope: AABB<[f32; 2]>,
    pub band: Band,
    pub data: u32,
}

impl RTreeObject for Entry {
    type Envelope = AABB<[f32; 2]>;

    #[inline(always)]
    fn envelope(&self) -> Self::Envelope {
        self.envelope
    }
}

pub(crate) fn entry(aabb: Aabb, data: u32) -> Entry {
    Entry { envelope: aabb.envelope(), band: Band::NONE, data }
}

fn static_entry(store: &Store, slot: u32) -> Entry {
    Entry { band: store.band(slot as usize), ..entry(store.fat_aabb(slot as usize), slot) }
}

/// Adds entries to a tree, by packing it anew where that is quicker.
pub(crate) fn extend(tree: &mut RTree<Entry>, mut entries: Vec<Entry>) {
    if entries.len() > 16 + tree.size() / 4 {
        entries.extend(tree.iter().copied());
        *tree = RTree::bulk_load(entries);
    } else {
        entries.into_iter().for_each(|entry| tree.insert(entry));
    }
}

/// Calls `visit` with the data of each entry that the probe meets.
pub(crate) fn search(node: &ParentNode<Entry>, probe: &mut Probe, visit: &mut impl FnMut(usize, &mut Probe)) {
    for child in node.children() {
        match child {
            _ if probe.entry(child.envelope().into()).is_none() => {}
            RTreeNode::Leaf(entry) if !probe.crosses(entry.envelope.into(), entry.band) => {}
            RTreeNode::Leaf(entry) => visit(entry.data as usize, probe),
            RTreeNode::Parent(parent) => search(parent, probe, visit),
        }
    }
}

/// The static colliders, by slot.
#[derive(Clone, Default)]
pub(crate) struct Statics {
    pub tree: RTree<Entry>,
    /// How many have a band.
    pub tilted: usize,
}

impl Statics {
    pub fn add(&mut self, store: &Store, slots: &[u32]) {
        self.insert(slots.iter().map(|&slot| static_entry(store, slot)).collect());
    }

    pub fn remove(&mut self, store: &Store, slot: usize) {
        self.take_out(&static_entry(store, slot as u32));
    }

    /// What the tree is to hold of some runs of leaves, in the order of the slots.
    pub fn entries(store: &Store, leaves: &[Range<usize>]) -> Vec<Entry> {
        let inactive = store.layout().base / BATCH;
        let slots = leaves.iter().flat_map(|run| run.start * BATCH..run.end.min(inactive) * BATCH);
        slots
            .filter(|&slot| store.flags(slot).has(Flags::STATIC))
            .map(|slot| static_entry(store, slot as u32))
            .collect()
    }

    /// Replaces one list of [`Statics::entries`] with another.
    pub fn mend(&mut self, old: &[Entry], new: &[Entry]) {
        let only_in = |one: &[Entry], other: &[Entry]| {
            let is_shared = |entry: &Entry| {
                other.binary_search_by_key(&entry.data, |it| it.data).is_ok_and(|at| other[at] == *entry)
            };
            Vec::from_iter(one.iter().copied().filter(|entry| !is_shared(entry)))
        };
        let gone = only_in(old, new);
        if gone.len() == self.tree.size() {
            *self = Self::default();
        } else {
            gone.iter().for_each(|entry| self.take_out(entry));
        }
        self.insert(only_in(new, old));
    }

    fn insert(&mut self, entries: Vec<Entry>) {
        self.tilted += entries.iter().filter(|entry| entry.band.is_some()).count();
        extend(&mut self.tree, entries);
    }

    fn take_out(&mut self, entry: &Entry) {
        self.tilted -= usize::from(self.tree.remove(entry).is_some_and(|entry| entry.band.is_some()));
    }

    pub fn any_in(&self, aabb: Aabb) -> bool {
        let is_in =
            |entry: &Entry| !entry.band.is_some() || Probe::at_rest(aabb).crosses(entry.envelope.into(), entry.band);
        let look = |entry| if is_in(entry) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        self.tree.locate_in_envelope_intersecting_int(aabb.envelope(), look).is_break()
    }

    pub fn search(&self, probe: &mut Probe, visit: &mut impl FnMut(usize, &mut Probe)) {
        search(self.tree.root(), probe, visit);
    }
}
