//! New velocities for many bodies at once. Their boxes follow in lanes, with the result of one edit after another.

use super::aabbs::{Follower, LeafBounds};
use super::{Simulation, State};
use crate::profile::zone;
use crate::simd::{BATCH, Float, Lanes, with_simd};
use crate::store::{Flags, Store};
use crate::tasks::{chunks, each};

impl Simulation {
    /// A static body has a row of zeros.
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
            if root.wrapping_sub(layout.base) < slots {
                store.set_motion(body, root, row);
                let mut mark = |slot: usize| steered[(slot - layout.base) / BATCH] |= 1 << (slot % BATCH);
                if has_offsets { store.colliders(root).for_each(mark) } else { mark(root) }
            } else if store.is_mobile(body) {
                self.set_velocity(body, row);
            } else {
                self.set_later_velocity(body, row);
            }
        }
        if slots > 0 {
            self.follow_velocities(|leaf| steered[leaf], true);
        }
        self.scratch.steered = steered;
    }

    /// Gives all awake colliders the boxes that new margins call for.
    pub(super) fn follow_margins(&mut self, restarts_rest: bool) {
        self.follow_velocities(|_| u16::MAX, restarts_rest);
        let State { store, broadphase, .. } = &mut self.state;
        for slot in store.pending() {
            if store.flags(slot).has(Flags::DYNAMIC | Flags::KINEMATIC) {
                self.margins.place(store, slot);
            }
        }
        broadphase.pending_index.invalidate();
    }

    /// `steered` gives a bit for each slot of a leaf of the tiles.
    fn follow_velocities(&mut self, steered: impl Fn(usize) -> u16 + Sync, restarts_rest: bool) {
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
        scheduler.run(zone!("steer"), work, |tile, (still, fat, drift, has_drifts)| {
            let follower = Follower { catalog, margins, motion };
            with_simd!(isa, |l| for (leaf, first) in layout.tile_slots(tile).step_by(BATCH).enumerate() {
                let chosen = u32::from(steered((first - layout.base) / BATCH));
                let bounds = LeafBounds { fat: &mut fat[leaf], drift: &mut drift[leaf * BATCH..], has_drifts };
                follower.follow(l, first, chosen, &frame[first..], bounds);
                for at in l.vectors(if restarts_rest { BATCH } else { 0 }) {
                    let time = l.load(&still[leaf], at).masked(l.mask(!chosen >> at));
                    l.store(&mut still[leaf], at, time);
                }
            });
        });
        *has_drifts |= drifting.contains(&true);
        broadphase.tree.refit(&scheduler, isa, store);
    }
}
