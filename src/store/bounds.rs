//! All that the broadphase knows of where colliders are, and its rule for which of them are near each other.

use glam::{DVec2, Vec2};

use super::{Catalog, Flags, Store};
use crate::geometry::{Aabb, Band, Flight, Flights};
use crate::simd::{BATCH, Lanes, V2};

/// Which of a collider's two boxes, and of its two drifts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Era {
    Now,
    Previous,
}

impl Era {
    #[inline(always)]
    pub fn drift<F: Copy>(self, [x, y, previous_x, previous_y]: [F; 4]) -> V2<F> {
        if self == Self::Now { V2 { x, y } } else { V2 { x: previous_x, y: previous_y } }
    }
}

impl Catalog {
    /// A frame's origin, as boxes measure it.
    #[inline(always)]
    pub fn box_position<L: Lanes>(&self, l: L, coarse: V2<L::F>, fine: V2<L::F>) -> V2<L::F> {
        (coarse - l.splat2(self.box_origin)) + fine
    }
}

impl Store {
    /// The point of the world from which boxes are measured.
    #[inline(always)]
    pub fn box_origin(&self) -> DVec2 {
        self.catalog.box_origin.as_dvec2()
    }

    /// A box that holds all within `margin` of a point of the world.
    pub fn box_around(&self, point: DVec2, margin: f32) -> Aabb {
        Aabb::around(point - self.box_origin(), point - self.box_origin(), margin)
    }

    #[inline(always)]
    pub fn box_position(&self, slot: usize) -> Vec2 {
        let frame = &self.frame[slot];
        self.catalog.box_position(crate::simd::Scalar, frame.coarse.into(), frame.fine.into()).into()
    }

    /// Only a static collider can have one.
    #[inline(always)]
    pub fn band(&self, slot: usize) -> Band {
        let collider = &self.catalog.collider[slot];
        let may_have = collider.flags.has(Flags::STATIC)
            && collider.bounding_radius > 2.0 * collider.inner_radius
            && (collider.flags.has(Flags::HULL) || self.frame[slot].turn.element_product() != 0.0);
        if may_have { Band::of(&self.placed(slot)) } else { Band::NONE }
    }

    /// Whether two colliders are near enough to be a pair, when the first is moved by `shift`. If one is static, that
    /// is the first.
    #[inline(always)]
    pub fn are_near(&self, era: Era, shifted: usize, shift: Vec2, other: usize) -> bool {
        let aabb = |slot: usize| if era == Era::Now { self.fat_aabb(slot) } else { self.previous_aabb(slot) };
        let (one, two) = (aabb(shifted).shifted(shift), aabb(other));
        if !one.overlaps(two) {
            return false;
        }
        if self.flags(shifted).has(Flags::STATIC) {
            let band = self.band(shifted);
            return !band.is_some() || band.strip(one).meets::<f32>(two.min.into(), two.max.into(), 0.0);
        }
        let flight = |slot: usize, aabb: Aabb| {
            let max_lookahead = self.catalog.collider[slot].max_lookahead;
            Flight::new(aabb.min.into(), aabb.max.into(), era.drift(self.drift[slot]), max_lookahead)
        };
        !self.has_drifts || flight(shifted, one).meets(&flight(other, two))
    }

    /// The flights of the leaf at slot `first`, moved by `shift`.
    #[inline(always)]
    pub fn flights<L: Lanes>(&self, l: L, era: Era, first: usize, shift: Vec2) -> Flights {
        let boxes = &if era == Era::Now { &self.fat } else { &self.previous }[first / BATCH];
        let (mut flights, shift): (Flights, _) = (bytemuck::Zeroable::zeroed(), l.splat2(shift));
        for at in l.vectors(BATCH) {
            let (min, max) = (l.load2(&boxes.min, at) + shift, l.load2(&boxes.max, at) + shift);
            let drift = era.drift(l.load_rows(&self.drift, 0, first + at));
            flights.store(l, at, Flight::new(min, max, drift, l.load_rows(&self.catalog.collider, 0, first + at)[2]));
        }
        flights
    }
}
