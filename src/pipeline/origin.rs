//! Where boxes are measured from. They are `f32`, which blurs them by half a metre at map coordinates, so their origin
//! follows the bulk of the world. Poses and contacts do not depend on it.

use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::Vec2;

use super::broadphase::Statics;
use super::{Margins, Simulation, State};
use crate::geometry::Aabb;
use crate::simd::BATCH;
use crate::store::{Flags, Store};
use crate::tuning::SLOP_PER_RADIUS;

/// About so many colliders decide.
const SAMPLES: usize = 16;

/// A point from which a quarter more of all colliders would have sharp boxes, if there is one.
pub(crate) fn better_origin(store: &Store) -> Option<Vec2> {
    let sample_from = |first: usize| {
        let slots = (first..store.catalog.used).step_by(((store.catalog.used - first) / SAMPLES) | 1);
        ArrayVec::<usize, { 2 * SAMPLES }>::from_iter(slots.filter(|&slot| store.flags(slot).has(Flags::LIVE)))
    };
    let sharp = |sample: &[usize], origin: Vec2| {
        let blur = |slot: usize| (store.frame[slot].coarse - origin).abs().max_element() * Aabb::ROUNDING;
        sample
            .iter()
            .filter(|&&slot| blur(slot) <= store.catalog.collider[slot].bounding_radius * SLOP_PER_RADIUS)
            .count()
    };
    // Only awake colliders look for pairs, and those are in the cache.
    let awake = sample_from(store.layout().base);
    if sharp(&awake, store.catalog.box_origin) == awake.len() {
        return None;
    }
    let mut sample = sample_from(0);
    let now = sharp(&sample, store.catalog.box_origin);
    if now == sample.len() {
        return None;
    }
    let median = Vec2::from([0, 1].map(|axis| {
        sample.sort_unstable_by(|&a, &b| store.frame[a].coarse[axis].total_cmp(&store.frame[b].coarse[axis]));
        store.frame[sample[sample.len() / 2]].coarse[axis]
    }));
    (4 * sharp(&sample, median) > 4 * now + sample.len()).then_some(median)
}

/// Leaves the previous boxes as they are: they are only ever compared with each other, so all pairs last.
pub(crate) fn set_origin(store: &mut Store, origin: Vec2, mut place: impl FnMut(&mut Store, usize)) {
    store.edit().box_origin = origin;
    for slot in 0..store.catalog.used {
        if store.flags(slot).has(Flags::LIVE) {
            store.fat[slot / BATCH].set(slot, Aabb::EMPTY);
            place(store, slot);
        }
    }
}

impl Simulation {
    /// Moves the origin if that pays. It wakes every sleeper, whose box could not change otherwise.
    pub(super) fn follow_bodies(&mut self) {
        let Some(origin) = better_origin(&self.state.store) else { return };
        self.waking(|waker| waker.wake_all());
        let (State { store, broadphase, .. }, margins) = (&mut self.state, self.margins);
        set_origin(store, origin, |store, slot| Margins::place(&margins, store, slot));
        broadphase.new_statics = store.static_slots().collect();
        let mut statics = Statics::default();
        statics.add(store, &broadphase.new_statics);
        broadphase.statics = Arc::new(statics);
        broadphase.call_for_sort(store);
    }
}
