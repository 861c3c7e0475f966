//! Boxes in flight. The swept boxes of bodies that fly together overlap, though the bodies never come near. So a fast
//! collider keeps its displacement, or *drift*, beside its box, and two can meet only if on each axis
//!
//! ```text
//! gap at the start + min(0, relative drift) ≤ 0
//! ```
//!
//! Without drifts that is the plain test for overlap.

use bytemuck::Zeroable;

use super::Node;
use crate::simd::{BATCH, Column, Float, Lanes, Mask, V2};

/// A box as a step starts, and the least and the greatest drift of what is in it.
#[derive(Clone, Copy)]
pub(crate) struct Flight<F> {
    min: V2<F>,
    max: V2<F>,
    drifts: [V2<F>; 2],
}

impl<F: Float> Flight<F> {
    /// From a box that has been swept along `drift`, for at most `max_lookahead` on each axis.
    #[inline(always)]
    pub fn new(min: V2<F>, max: V2<F>, drift: V2<F>, max_lookahead: F) -> Self {
        let (limit, zero) = (V2::both(max_lookahead.abs()), V2::both(drift.x.all(0.0)));
        Self { min: min - drift.max(-limit).min(zero), max: max - drift.min(limit).max(zero), drifts: [drift; 2] }
    }

    #[inline(always)]
    pub fn meets(&self, other: &Self) -> F::Mask {
        let zero = self.min.x.all(0.0);
        let ahead = (other.min - self.max) + (other.drifts[0] - self.drifts[1]).min(V2::both(zero));
        let behind = (self.min - other.max) + (self.drifts[0] - other.drifts[1]).min(V2::both(zero));
        let gap = ahead.max(behind);
        gap.x.max(gap.y).at_most(zero)
    }
}

impl Flight<f32> {
    pub fn at_rest(aabb: super::Aabb) -> Self {
        Self::new(aabb.min.into(), aabb.max.into(), V2::both(0.0), 0.0)
    }
}

/// The flights of a node's sixteen boxes.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Flights {
    start: Node,
    drift: [Column; 2],
}

impl Flights {
    #[inline(always)]
    pub fn store<L: Lanes>(&mut self, l: L, at: usize, flight: Flight<L::F>) {
        l.store2(&mut self.start.min, at, flight.min);
        l.store2(&mut self.start.max, at, flight.max);
        l.store2(&mut self.drift, at, flight.drifts[0]);
    }

    #[inline(always)]
    fn load<L: Lanes>(&self, l: L, at: usize) -> Flight<L::F> {
        Flight {
            min: l.load2(&self.start.min, at),
            max: l.load2(&self.start.max, at),
            drifts: [l.load2(&self.drift, at); 2],
        }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Flight<f32> {
        self.load(crate::simd::Scalar, lane)
    }

    /// A bit for each that meets `other`.
    #[inline(always)]
    pub fn meeting<L: Lanes>(&self, l: L, other: Flight<f32>) -> u32 {
        let drifts = [l.splat2(other.drifts[0].into()), l.splat2(other.drifts[1].into())];
        let (other, mut bits) =
            (Flight { min: l.splat2(other.min.into()), max: l.splat2(other.max.into()), drifts }, 0);
        for at in l.vectors(BATCH) {
            bits |= self.load(l, at).meets(&other).bits() << at;
        }
        bits
    }

    /// One flight that meets all that any of these does.
    #[inline(always)]
    pub fn bounds<L: Lanes>(&self, l: L) -> Flight<f32> {
        let mut drifts = Node::EMPTY;
        for at in l.vectors(BATCH) {
            let (flight, far) = (self.load(l, at), V2::both(l.splat(f32::MAX)));
            let is_empty = flight.min.x.above(l.splat(f32::MAX));
            l.store2(&mut drifts.min, at, V2::select(is_empty, far, flight.drifts[0]));
            l.store2(&mut drifts.max, at, V2::select(is_empty, -far, flight.drifts[0]));
        }
        let (start, drifts) = (self.start.bounds(), drifts.bounds());
        Flight { min: start.min.into(), max: start.max.into(), drifts: [drifts.min.into(), drifts.max.into()] }
    }
}
