//! The band between two parallel lines that holds a long, tilted shape. Most of such a shape's box is empty.

use glam::Vec2;

use super::{Aabb, Family, Placed};
use crate::simd::{Float, V2};

/// It is measured from the shape's box, so it holds wherever that is put, and has the same margin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Band {
    normal: Vec2,
    /// From the middle of the box to the middle of the band.
    offset: f32,
    /// Half its width, less half the box's.
    excess: f32,
}

/// A band in its place.
#[derive(Clone, Copy)]
pub(crate) struct Strip {
    pub normal: Vec2,
    low: f32,
    high: f32,
}

impl Band {
    /// For a shape that its box fits well enough.
    pub const NONE: Self = Self { normal: Vec2::ZERO, offset: 0.0, excess: 0.0 };

    /// The band along a shape's longest side, if it is under half as wide as the box.
    pub fn of(shape: &Placed) -> Self {
        let side = if shape.family == Family::Hull {
            let corners = &shape.hulls[super::Hulls::span(shape.hull)];
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            let length =
                |(from, to): &(&[f32; 4], &[f32; 4])| Vec2::new(to[0] - from[0], to[1] - from[1]).length_squared();
            sides
                .max_by(|a, b| length(a).total_cmp(&length(b)))
                .map_or(Vec2::Y, |(from, _)| Vec2::new(from[2], from[3]))
        } else if shape.half.x < shape.half.y {
            Vec2::X
        } else {
            Vec2::Y
        };
        let normal = shape.turn.rotate(side);
        let measure = |axis: Vec2| {
            let [back, forth] = [-axis, axis].map(|direction| shape.reach(direction));
            [(forth - back) / 2.0, (forth + back) / 2.0 + shape.radius]
        };
        let [[x, half_x], [y, half_y], [middle, half]] = [Vec2::X, Vec2::Y, normal].map(measure);
        if 2.0 * half >= Float::min(half_x, half_y) {
            return Self::NONE;
        }
        Self { normal, offset: middle - normal.dot(Vec2::new(x, y)), excess: half - half_x }
    }

    #[inline(always)]
    pub fn is_some(self) -> bool {
        self.normal != Vec2::ZERO
    }

    /// Where it lies if the shape's box is `aabb`.
    #[inline(always)]
    pub fn strip(self, aabb: Aabb) -> Strip {
        let rounding = (aabb.min.abs() + aabb.max.abs()).element_sum() * Aabb::ROUNDING;
        let middle = self.normal.dot(aabb.min + aabb.max) / 2.0 + self.offset;
        let half = (aabb.max.x - aabb.min.x) / 2.0 + self.excess + rounding;
        Strip { normal: self.normal, low: middle - half, high: middle + half }
    }
}

impl Strip {
    /// Which of the boxes from `min` to `max` reach into it, as they move by `travel` along its normal.
    #[inline(always)]
    pub fn meets<F: Float>(self, min: V2<F>, max: V2<F>, travel: f32) -> F::Mask {
        let (one, two) = (
            V2::new(min.x * self.normal.x, min.y * self.normal.y),
            V2::new(max.x * self.normal.x, max.y * self.normal.y),
        );
        let (low, high) = (one.min(two), one.max(two));
        (low.x + low.y).at_most(low.x.all(self.high - Float::min(travel, 0.0)))
            & low.x.all(self.low - Float::max(travel, 0.0)).at_most(high.x + high.y)
    }
}
