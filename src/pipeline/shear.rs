//! A periodic cell that shears: the cell above slides along x, and the one below the other way (Lees and Edwards, 1972).

use glam::Vec2;
use rstar::RTreeObject;

use super::{Simulation, State};
use crate::geometry::{Aabb, Probe};
use crate::simd::BATCH;

impl Simulation {
    /// Slides the neighbouring cells on, by the pass that has been solved.
    pub(super) fn shear(&mut self) {
        if self.wrap.slide != 0.0 {
            // This is for the boxes that the pairs were listed by.
            self.forget_sheared_pairs();
            let offset = self.wrap.offset + self.wrap.slide * f64::from(self.solved.elapsed);
            self.state.shear_offset = libm::remainder(offset, self.wrap.period.x);
            self.wrap = self.state.wrap();
        }
    }

    /// Has the pairs found anew of all that could reach across the sliding edge. They keep their slip.
    pub(super) fn forget_sheared_pairs(&mut self) {
        let State { store, broadphase, .. } = &mut self.state;
        if self.wrap.slide == 0.0 || broadphase.tree.tiles.is_empty() {
            return;
        }
        let statics = broadphase.statics.tree.root().children().iter().map(|node| Aabb::from(node.envelope()));
        let all = broadphase.tree.tiles.iter().map(|tile| tile.bounds).chain(statics).fold(Aabb::EMPTY, Aabb::union);
        let all = all.grown(all.min.abs().max(all.max.abs()).max_element() * Aabb::ROUNDING);
        let (period, mut slots) = (Vec2::Y * self.wrap.period.y as f32, Vec::new());
        for image in [all.shifted(period), all.shifted(-period)].into_iter().filter(|_| !all.is_empty()) {
            broadphase.tree.search(store, &mut Probe::at_rest(image), &mut |slot, _| slots.push(slot));
        }
        for slot in slots {
            store.previous[slot / BATCH].set(slot, Aabb::EMPTY);
            broadphase.tree.refit_slot(self.isa, store, slot);
            broadphase.has_stale_pairs = true;
        }
    }
}
