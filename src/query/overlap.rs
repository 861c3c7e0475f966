//! What lies at a point, in a box or under a shape.

use glam::{DVec2, Vec2};

use super::Query;
use super::query_shape::Candidate;
use super::{Path, QueryFilter};
use crate::def::check;
use crate::geometry::{Family, Hulls, Placed, nearest};
use crate::store::Flags;
use crate::tuning::SLOP_PER_RADIUS;
use crate::{Error, PartId, Shape};

impl Query<'_> {
    pub fn parts_at(&self, point: [f64; 2], filter: QueryFilter) -> Result<Vec<PartId>, Error> {
        check::position("point", point)?;
        self.check_filter(&filter)?;
        let (point, mut found) = (DVec2::from(point), Vec::new());
        self.search(Path::of_point(point, DVec2::ZERO), &filter, |slot, shift, _| {
            if touch(&self.state.store.placed(slot), &Placed::circle(point - shift, 0.0)) {
                found.push(self.part(slot));
            }
        });
        Ok(each_once(found))
    }

    pub fn parts_in_box(&self, min: [f64; 2], max: [f64; 2], filter: QueryFilter) -> Result<Vec<PartId>, Error> {
        check::position("min", min)?;
        check::position("max", max)?;
        self.check_filter(&filter)?;
        let (min, max, period) = (DVec2::from(min), DVec2::from(max), self.wrap.period);
        if min.cmpgt(max).any() {
            return Err(Error::invalid("max", format!("must not be below min, but is {max} against {min}")));
        }
        let max = DVec2::select(period.cmpgt(DVec2::ZERO), max.min(min + period), max);
        let mut found = Vec::new();
        self.search(Path { min, max, travel: DVec2::ZERO }, &filter, |slot, shift, _| {
            // Only the part of the box near the collider is tested, so that a vast box costs no precision.
            let (store, radius) = (&self.state.store, self.state.store.catalog.collider[slot].bounding_radius);
            let around = store.fat_aabb(slot).grown(radius * SLOP_PER_RADIUS);
            let [near, far] = [around.min, around.max].map(|corner| corner.as_dvec2() + store.box_origin());
            let (low, high) = ((min - shift).max(near), (max - shift).min(far));
            let collider = self.state.store.placed(slot);
            let (half, position) = (((high - low) / 2.0).as_vec2(), (low + high) / 2.0);
            let part = Placed {
                family: Family::RoundedBox,
                half,
                radius: 0.0,
                hull: Hulls::SQUARE,
                position,
                turn: Vec2::X,
                ..collider
            };
            if low.cmple(high).all() && touch(&collider, &part) {
                found.push(self.part(slot));
            }
        });
        Ok(each_once(found))
    }

    pub fn parts_overlapping(
        &self,
        shape: &Shape,
        position: [f64; 2],
        angle: f64,
        filter: QueryFilter,
    ) -> Result<Vec<PartId>, Error> {
        let (query_shape, mut found) = (self.query_shape(shape, position, angle, &filter)?, Vec::new());
        self.candidates(
            &query_shape,
            position.into(),
            DVec2::ZERO,
            0.0,
            &filter,
            |Candidate { own, other, slot }, _| {
                if touch(&other, &own) {
                    found.push(self.part(slot));
                }
            },
        );
        Ok(each_once(found))
    }

    /// How many colliders lie in a sensor and pass its filter.
    pub fn sensed_by(&self, sensor: usize) -> usize {
        let (store, mut count) = (&self.state.store, 0);
        let (own, bounds) = (store.placed(sensor), store.fat_aabb(sensor));
        let [min, max] = [bounds.min, bounds.max].map(|corner| corner.as_dvec2() + store.box_origin());
        let senses = |slot| store.flags(slot).has(Flags::LIVE) && store.should_collide(sensor, slot);
        self.search_among(Path { min, max, travel: DVec2::ZERO }, senses, |slot, shift, _| {
            count += usize::from(touch(&store.placed(slot), &Placed { position: own.position - shift, ..own }));
        });
        count
    }
}

fn touch(a: &Placed, b: &Placed) -> bool {
    nearest(a, b).separation <= 0.0
}

fn each_once(mut parts: Vec<PartId>) -> Vec<PartId> {
    parts.sort_unstable();
    parts.dedup();
    parts
}
