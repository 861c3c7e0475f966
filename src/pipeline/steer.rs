//! New velocities for many bodies at once. Their boxes follow in lanes, with the result of one edit after another.

use super::aabbs::{Kinematics, LeafBounds, Size, update_aabbs};
use super::{Margins, Simulation, State};
use crate::simd::Row;
use crate::simd::{BATCH, Column, Float, Lanes, V2, with_simd};
use crate::store::{Catalog, Flags, Frame, Store};
use crate::tasks::{chunks, each};

impl Simulation {
    /// Static bodies are passed over.
    pub fn set_velocities(&mut self, rows: impl ExactSizeIterator<Item = (u32, [f32; 3])>) {
        let layout = self.state.store.layout();
        // A pass over all leaves pays once there is about a row for every fourth.
        let slots = if 4 * rows.len() > layout.leaves().len() { layout.len() } else { 0 };
        let mut steered = std::mem::take(&mut self.scratch.steered);
        steered.clear();
        steered.resize(slots / BATCH, 0);
        let has_offsets = self.state.store.catalog.seen.has(Flags::MOVING_OFFSET);
        for (body, row) in rows {
            let store = &mut self.state.store;
            let root = store.root_of(body);
            let (local, collider) = (root.wrapping_sub(layout.base), || &store.catalog.collider[root]);
            if local < slots && !(has_offsets && (collider().next != 0 || collider().flags.has(Flags::HAS_OFFSET))) {
                store.set_motion(body, root, row);
                steered[local / BATCH] |= 1 << (local % BATCH);
            } else if store.is_mobile(body) {
                self.set_velocity(body, row);
            }
        }
        if slots > 0 {
            self.follow_velocities(&steered);
        }
        self.scratch.steered = steered;
    }

    /// `steered` has a bit for each slot of the tiles.
    fn follow_velocities(&mut self, steered: &[u16]) {
        let (scheduler, isa, margins) = (self.scheduler(), self.isa, &self.margins);
        let (State { store, broadphase, .. }, drifting) = (&mut self.state, &mut self.scratch.drifting);
        let (layout, Store { motion, frame, still, fat, drift, has_drifts, catalog, .. }) =
            (store.layout(), &mut *store);
        drifting.clear();
        drifting.resize(layout.tiles, *has_drifts);
        let work = (
            chunks(&mut still[layout.leaves()], layout.tile_leaves()),
            chunks(&mut fat[layout.leaves()], layout.tile_leaves()),
            chunks(&mut drift[layout.slots()], layout.tile_len),
            each(drifting),
        );
        scheduler.run(work, |tile, (still, fat, drift, has_drifts)| {
            let leaves = Leaves { catalog, margins, motion, frame };
            with_simd!(isa, |l| for (leaf, first) in layout.tile_slots(tile).step_by(BATCH).enumerate() {
                let bounds = LeafBounds { fat: &mut fat[leaf], drift: &mut drift[leaf * BATCH..], has_drifts };
                leaves.follow(l, first, steered[(first - layout.base) / BATCH], &mut still[leaf], bounds);
            });
        });
        *has_drifts |= drifting.contains(&true);
        broadphase.tree.refit(&scheduler, isa, store);
    }
}

struct Leaves<'a> {
    catalog: &'a Catalog,
    margins: &'a Margins,
    motion: &'a [Row],
    frame: &'a [Frame],
}

impl Leaves<'_> {
    #[inline(always)]
    fn follow<L: Lanes>(&self, l: L, first: usize, steered: u16, still: &mut Column, bounds: LeafBounds) {
        let (&Self { catalog, margins, motion, frame }, LeafBounds { fat, drift, has_drifts }) = (self, bounds);
        for at in l.vectors(if steered == 0 { 0 } else { BATCH }) {
            let (slot, lanes) = (first + at, l.mask(u32::from(steered) >> at));
            let [vx, vy, spin, _] = l.load_rows(motion, 0, slot);
            let ([x, y, fine_x, fine_y], [cos, sin, ..]) = (l.load_rows(frame, 0, slot), l.load_rows(frame, 1, slot));
            let kinematics = Kinematics {
                position: catalog.box_position(l, V2::new(x, y), V2::new(fine_x, fine_y)),
                turn: V2::new(cos, sin),
                velocity: V2::new(vx, vy),
                spin,
                gravity_scale: l.load_rows(&catalog.inertia, 0, slot)[1],
            };
            let size = Size::of(l, catalog, margins, slot, spin).only(lanes);
            update_aabbs(l, catalog, margins, slot, &kinematics, &size, LeafBounds { fat, drift, has_drifts });
            l.store(still, at, l.load(still, at).masked(!lanes));
        }
    }
}
