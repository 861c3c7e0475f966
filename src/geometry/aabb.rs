//! Axis-aligned boxes, alone and sixteen to an R-tree node.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

use super::Band;
use crate::simd::{BATCH, Column, Float, Lanes, Mask, V2};

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Aabb {
    pub min: Vec2,
    pub max: Vec2,
}

impl Aabb {
    /// Overlaps nothing.
    pub const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };
    /// Share of a coordinate by which a box is widened to cover rounding.
    pub const ROUNDING: f32 = 2.0 * f32::EPSILON;

    /// A box that holds all within `margin` of both points, whatever the rounding.
    pub fn around(a: DVec2, b: DVec2, margin: f32) -> Self {
        Self { min: a.min(b).as_vec2(), max: a.max(b).as_vec2() }.grown(margin)
    }

    pub fn grown(self, margin: f32) -> Self {
        let margin = self.min.abs().max(self.max.abs()) * Self::ROUNDING + margin;
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    #[inline(always)]
    pub fn overlaps(self, other: Self) -> bool {
        (self.min.x <= other.max.x)
            & (other.min.x <= self.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.y <= self.max.y)
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        let min = V2::from(self.min).min(other.min.into());
        Self { min: min.into(), max: V2::from(self.max).max(other.max.into()).into() }
    }

    #[inline(always)]
    pub fn shifted(self, by: Vec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    pub fn half_perimeter(self) -> f32 {
        (self.max - self.min).element_sum()
    }

    pub fn envelope(self) -> rstar::AABB<[f32; 2]> {
        rstar::AABB::from_corners(self.min.into(), self.max.into())
    }
}

impl From<rstar::AABB<[f32; 2]>> for Aabb {
    #[inline(always)]
    fn from(envelope: rstar::AABB<[f32; 2]>) -> Self {
        Self { min: envelope.lower().into(), max: envelope.upper().into() }
    }
}

/// Sixteen boxes, laid out so that one is tested against all at once.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    pub min: [Column; 2],
    pub max: [Column; 2],
}

impl Node {
    pub const EMPTY: Self =
        Self { min: [Column([f32::INFINITY; BATCH]); 2], max: [Column([f32::NEG_INFINITY; BATCH]); 2] };

    /// The box in lane `index`, modulo the node's size.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Aabb {
        let lane = index % BATCH;
        Aabb {
            min: Vec2::new(self.min[0].0[lane], self.min[1].0[lane]),
            max: Vec2::new(self.max[0].0[lane], self.max[1].0[lane]),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, aabb: Aabb) {
        let lane = index % BATCH;
        [self.min[0].0[lane], self.min[1].0[lane]] = aabb.min.into();
        [self.max[0].0[lane], self.max[1].0[lane]] = aabb.max.into();
    }

    /// A bit for each box that overlaps `aabb`.
    #[inline(always)]
    pub fn overlapping<L: Lanes>(&self, l: L, aabb: Aabb) -> u32 {
        let (min, max) = (l.splat2(aabb.min), l.splat2(aabb.max));
        let mut bits = 0;
        for at in l.vectors(BATCH) {
            let (low, high) = (l.load2(&self.min, at).max(min), l.load2(&self.max, at).min(max));
            bits |= (low.x.at_most(high.x) & low.y.at_most(high.y)).bits() << at;
        }
        bits
    }

    /// A bit for each box that overlaps both `aabb` and its `band`.
    #[inline(always)]
    pub fn reaching<L: Lanes>(&self, l: L, aabb: Aabb, band: Band) -> u32 {
        let overlapping = self.overlapping(l, aabb);
        if overlapping == 0 || !band.is_some() {
            return overlapping;
        }
        let (strip, mut bits) = (band.strip(aabb), 0);
        for at in l.vectors(BATCH) {
            bits |= strip.meets(l.load2(&self.min, at), l.load2(&self.max, at), 0.0).bits() << at;
        }
        bits & overlapping
    }

    /// How far `point` is outside each box, along the axis on which that is most. It is finite even for an empty box.
    #[inline(always)]
    pub fn distances<L: Lanes>(&self, l: L, point: Vec2) -> Column {
        let (point, mut distances) = (l.splat2(point), Column::default());
        for at in l.vectors(BATCH) {
            let outside = (l.load2(&self.min, at) - point).max(point - l.load2(&self.max, at));
            l.store(&mut distances, at, outside.x.max(outside.y).min(l.splat(f32::MAX)));
        }
        distances
    }

    /// A bit for each box that is not the same in `other`.
    #[inline(always)]
    pub fn differing<L: Lanes>(&self, l: L, other: &Self) -> u32 {
        let mut bits = 0;
        for (ours, theirs) in self.min.iter().chain(&self.max).zip(other.min.iter().chain(&other.max)) {
            for at in l.vectors(BATCH) {
                let (ours, theirs) = (l.load(ours, at), l.load(theirs, at));
                bits |= (ours.below(theirs) | ours.above(theirs)).bits() << at;
            }
        }
        bits
    }

    /// Whether some box does not hold the one in `other`.
    #[inline(always)]
    pub fn leaves_out<L: Lanes>(&self, l: L, other: &Self) -> bool {
        let mut any = false;
        for at in l.vectors(BATCH) {
            let (low, high) = (l.load2(&self.min, at), l.load2(&self.max, at));
            let (other_low, other_high) = (l.load2(&other.min, at), l.load2(&other.max, at));
            any |= (other_low.x.below(low.x)
                | other_low.y.below(low.y)
                | other_high.x.above(high.x)
                | other_high.y.above(high.y))
            .any();
        }
        any
    }

    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        let min = Vec2::new(self.min[0].fold(Float::min), self.min[1].fold(Float::min));
        Aabb { min, max: Vec2::new(self.max[0].fold(Float::max), self.max[1].fold(Float::max)) }
    }
}

/// A box that travels in a straight line: what a query looks for in an R-tree.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    start: Aabb,
    displacement: Vec2,
    /// Its reciprocal, kept finite.
    inverse_displacement: Vec2,
    /// The share of the displacement that is still of interest.
    pub limit: f32,
}

impl Probe {
    pub fn new(start: Aabb, displacement: Vec2) -> Self {
        let inverse_displacement = displacement.map(|along| if along.abs() > 1e-25 { 1.0 / along } else { 1e25 });
        let start = start.grown(displacement.abs().max_element() * Aabb::ROUNDING);
        Self { start, displacement, inverse_displacement, limit: 1.0 }
    }

    pub fn at_rest(aabb: Aabb) -> Self {
        Self::new(aabb, Vec2::ZERO)
    }

    /// A box at rest whose corners each allow for their own rounding, so that a far one does not blur a near one.
    pub fn between(min: DVec2, max: DVec2) -> Self {
        let [low, high] = [min, max].map(|corner| Self::at_rest(Aabb::around(corner, corner, 0.0)));
        Self { start: low.start.union(high.start), ..low }
    }

    /// The share of the displacement after which the probe enters `aabb`, if it does.
    #[inline(always)]
    pub fn entry(&self, aabb: Aabb) -> Option<f32> {
        let (near, far) = (
            (aabb.min - self.start.max) * self.inverse_displacement,
            (aabb.max - self.start.min) * self.inverse_displacement,
        );
        let (first, last) = (V2::from(near).min(far.into()), V2::from(near).max(far.into()));
        let enter = Float::max(first.x, first.y).at_least_zero();
        let leave = Float::min(Float::min(last.x, last.y), self.limit);
        ((enter <= leave) & !aabb.is_empty()).then_some(enter)
    }

    /// Whether the probe reaches into the `band` of `aabb`.
    #[inline(always)]
    pub fn crosses(&self, aabb: Aabb, band: Band) -> bool {
        !band.is_some() || {
            let strip = band.strip(aabb);
            let travel = strip.normal.dot(self.displacement) * self.limit;
            strip.meets::<f32>(self.start.min.into(), self.start.max.into(), travel)
        }
    }

    /// A bit for each box of `node` that the probe meets.
    #[inline(always)]
    pub fn meets(&self, node: &Node) -> u32 {
        (0..BATCH).fold(0, |bits, lane| bits | u32::from(self.entry(node.get(lane)).is_some()) << lane)
    }
}
