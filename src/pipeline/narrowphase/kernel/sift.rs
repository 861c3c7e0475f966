//! A cheap first look at pairs of polygons, whose separating axis test is by far the dearest.
//!
//! ```text
//! dropped if |apart + velocity t| > Ra + Rb + margin for all t of the pass        R: the bounding radius
//! ```
//!
//! A vector takes as long as its lane with the most corners, so the rest are grouped by how many they have.

use std::ops::Range;

use super::{Kernel, OVERRUN};
use crate::geometry::Hulls;
use crate::simd::{BATCH, Float, Lanes, Mask, set_bits, used_bits};

/// Groups for each of a pair's polygons: up to 4 corners, 6, 8, and more.
const SIZES: usize = 4;

/// Scratch: pairs by the sizes of both polygons.
pub(in crate::pipeline::narrowphase) type Groups = [Vec<u32>; SIZES * SIZES];

impl Kernel<'_> {
    /// Appends to `due` the pairs of a class that may touch.
    #[inline(always)]
    pub(super) fn sift<L: Lanes, const CLASS: usize>(&mut self, l: L, class: Range<usize>, due: &mut Vec<u32>) {
        let (colliders, horizon) = (&self.stage.store.catalog.collider, self.stage.margins.horizon);
        for first in (0..class.len()).step_by(L::WIDTH) {
            let lanes = self.consecutive(l, &class, first);
            let (a, b) = (self.side::<L, CLASS>(l, &lanes, 0), self.side::<L, CLASS>(l, &lanes, 1));
            let (apart, velocity) = (self.apart(l, &lanes, &a, &b), b.velocity - a.velocity);
            self.note_restless(l, &lanes, [&a, &b]);
            let time = -apart.dot(velocity) * velocity.dot(velocity).inverse();
            let nearest = apart + velocity * time.clamp(l.zero(), l.splat(horizon * (1.0 + OVERRUN)));
            let radii = l.gather(colliders, 0, &lanes.slots[0], 0)[0] + l.gather(colliders, 0, &lanes.slots[1], 0)[0];
            let reach = radii + self.margin(&a, &b);
            // These remember something of the last pass, which a look may have to clear.
            let kept = nearest.dot(nearest).at_most(reach * reach).bits() | lanes.loaded | lanes.special;
            let mut keys = [[0; BATCH]; 2];
            l.store_indices(&mut keys[0], 0, a.hull);
            l.store_indices(&mut keys[1], 0, b.hull);
            let size = |key: u32| (Hulls::span(key).len().saturating_sub(3) / 2).min(SIZES - 1);
            for lane in set_bits(kept & used_bits::<L>(class.len(), first)) {
                self.out.groups[SIZES * size(keys[0][lane]) + size(keys[1][lane])].push(lanes.pairs[lane]);
            }
        }
        self.out.groups.iter_mut().for_each(|group| due.append(group));
    }
}
