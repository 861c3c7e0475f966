//! A leaf of the packed tree against an rstar tree.

use glam::Vec2;
use rstar::{ParentNode, RTree, RTreeNode, RTreeObject};

use super::Entry;
use crate::geometry::{Aabb, Band, Node};
use crate::simd::{BATCH, Lanes, prefetch, set_bits};
use crate::store::{Flags, Store};

/// A walk down an rstar tree that tests each of its boxes against a whole leaf of ours.
pub(crate) struct Descent<'a> {
    root: &'a ParentNode<Entry>,
    /// The children still to visit at each depth. A node has at least two, so no tree is deeper.
    path: [&'a [RTreeNode<Entry>]; 32],
    depth: usize,
}

impl<'a> Descent<'a> {
    #[inline(always)]
    pub fn new(tree: &'a RTree<Entry>) -> Self {
        Self { root: tree.root(), path: [&[]; _], depth: 0 }
    }

    #[inline(always)]
    pub fn start(&mut self, chosen: u32) {
        (self.path[0], self.depth) = (self.root.children(), usize::from(chosen != 0));
    }

    /// The next entry that overlaps any of the `chosen` boxes of `leaf`, and which.
    #[inline(always)]
    pub fn next<L: Lanes>(&mut self, l: L, leaf: &Node, chosen: u32, shift: Vec2) -> Option<(&'a Entry, u32)> {
        while self.depth > 0 {
            let Some(node) = self.path[self.depth - 1].split_off_first() else {
                self.depth -= 1;
                continue;
            };
            let band = if let RTreeNode::Leaf(entry) = node { entry.band } else { Band::NONE };
            let bits = leaf.reaching(l, Aabb::from(node.envelope()).shifted(shift), band) & chosen;
            match node {
                _ if bits == 0 => {}
                RTreeNode::Leaf(entry) => return Some((entry, bits)),
                RTreeNode::Parent(parent) => {
                    self.path[self.depth] = parent.children();
                    self.depth += 1;
                }
            }
        }
        None
    }
}

/// The static colliders around each collider of a leaf, so that a collider which moves on seldom has to ask a large
/// tree. It changes no result.
#[derive(Clone)]
pub(super) struct StaticCache {
    /// What was asked for each collider.
    asked: Node,
    /// The answers: each with a bit for each collider that it is near.
    statics: Vec<(Entry, u32)>,
}

/// A collider's static neighbours are fetched for this many more moves like its box's last...
const FORESIGHT: f32 = 32.0;
/// ...but for no more than this many times its size...
const FARTHEST: f32 = 6.0;
/// ...and for this share of its size on all sides.
const AROUND: f32 = 0.25;

impl StaticCache {
    pub const UNKNOWN: Self = Self { asked: Node::EMPTY, statics: Vec::new() };

    pub fn prefetch(&self) {
        prefetch(&self.statics);
    }

    pub fn forget(&mut self) {
        self.asked = Node::EMPTY;
        self.statics.clear();
    }

    /// Whether a new static collider with this box would have been among the answers.
    #[inline(always)]
    pub fn would_hold<L: Lanes>(&self, l: L, aabb: Aabb) -> bool {
        self.asked.overlapping(l, aabb) != 0
    }

    /// Lists the static colliders that the `moved` colliders of the leaf at slot `first` have come to overlap.
    #[inline(always)]
    pub fn arrivals<L: Lanes>(
        &mut self,
        l: L,
        store: &Store,
        descent: &mut Descent,
        first: usize,
        moved: u32,
        candidates: &mut Vec<[u32; 2]>,
    ) {
        let (fat, previous, mut outside) = (&store.fat[first / BATCH], &store.previous[first / BATCH], 0);
        for lane in set_bits(moved) {
            let (aabb, asked) = (fat.get(lane), self.asked.get(lane));
            if asked.union(aabb) != asked {
                let (size, before) = ((aabb.max - aabb.min).max_element(), previous.get(lane));
                let step = if before.is_empty() { Vec2::ZERO } else { aabb.min - before.min };
                let ahead = (step * FORESIGHT).clamp_length_max(FARTHEST * size);
                self.asked.set(lane, aabb.union(aabb.shifted(ahead)).grown(AROUND * size));
                outside |= 1 << lane;
            }
        }
        if outside != 0 {
            self.statics.retain_mut(|(.., near)| {
                *near &= !outside;
                *near != 0
            });
            descent.start(outside);
            while let Some((entry, near)) = descent.next(l, &self.asked, outside, Vec2::ZERO) {
                self.statics.push((*entry, near));
            }
        }
        for &(entry @ Entry { band, data: slot, .. }, near) in &self.statics {
            let aabb = entry.envelope().into();
            let new = fat.reaching(l, aabb, band) & !previous.reaching(l, aabb, band) & near;
            // The collider may have been removed since, and its slot given to a sleeper, or to a static one elsewhere.
            if new != 0 && store.flags(slot as usize).has(Flags::STATIC) && store.fat_aabb(slot as usize) == aabb {
                candidates.extend(set_bits(new).map(|lane| [slot, (first + lane) as u32]));
            }
        }
    }
}
