//! A shape that belongs to a query and not to the world, and casting one.

use glam::{DVec2, Vec2};

use super::Query;
use super::{CastHit, Path, QueryFilter};
use crate::def::{Outline, check};
use crate::geometry::{Family, Hulls, Placed, Probe, cast};
use crate::store::rotation;
use crate::{Error, PartId, Shape};

/// The convex colliders of a shape, turned, about its origin.
pub(super) struct QueryShape {
    hulls: Hulls,
    colliders: Vec<Placed<'static>>,
}

impl QueryShape {
    pub fn new(shape: &Shape, angle: f64) -> Result<Self, Error> {
        check::angle("angle", angle)?;
        let (mut colliders, mut hulls, turn) = (Vec::new(), Hulls::default(), rotation(angle));
        shape.colliders(&mut colliders)?;
        let colliders = colliders.iter().map(|collider| {
            let (family, half, hull) = match &collider.outline {
                Outline::Point => (Family::Circle, Vec2::ZERO, Hulls::SQUARE),
                Outline::Rect(half) => (Family::RoundedBox, half.as_vec2(), Hulls::SQUARE),
                Outline::Hull(vertices) => (Family::Hull, Vec2::ONE, hulls.insert(vertices)),
            };
            let (position, turn) = (turn.rotate(collider.position), rotation(angle + collider.angle).as_vec2());
            Placed { family, half, radius: collider.radius as f32, hulls: &[], hull, position, turn }
        });
        Ok(Self { colliders: colliders.collect(), hulls })
    }

    fn colliders_at(&self, position: DVec2) -> impl Iterator<Item = Placed<'_>> {
        self.colliders.iter().map(move |collider| Placed {
            hulls: &self.hulls.rows,
            position: position + collider.position,
            ..*collider
        })
    }

    /// The width and height of the box around it.
    pub fn size(&self) -> DVec2 {
        let bounds = self.colliders_at(DVec2::ZERO).map(|collider| collider.bounds()).reduce(|all, one| all.union(one));
        bounds.map_or(DVec2::ZERO, |bounds| (bounds.max - bounds.min).as_dvec2())
    }
}

/// A collider of a query shape, and a collider of the world that it may touch.
pub(super) struct Candidate<'a> {
    pub own: Placed<'a>,
    pub other: Placed<'a>,
    pub slot: usize,
}

impl Query<'_> {
    pub fn cast_shape(
        &self,
        shape: &Shape,
        position: [f64; 2],
        angle: f64,
        travel: [f64; 2],
        filter: QueryFilter,
    ) -> Result<Option<CastHit>, Error> {
        let query_shape = self.query_shape(shape, position, angle, &filter)?;
        self.check_travel("travel", travel)?;
        let (travel, mut best) = (DVec2::from(travel), None::<CastHit>);
        self.candidates(
            &query_shape,
            position.into(),
            travel,
            0.0,
            &filter,
            |Candidate { own, other, slot }, probe| {
                if let Some((fraction, near)) = cast(&other, &own, travel, best.map_or(1.0, |best| best.fraction)) {
                    let (point, normal) = (near.point.into(), near.normal.as_dvec2().into());
                    let PartId { body, part } = self.part(slot);
                    CastHit { body, part, point, normal, fraction }.compete(&mut best, probe);
                }
            },
        );
        Ok(best)
    }

    /// Checks the arguments that all queries with a shape have.
    pub(super) fn query_shape(
        &self,
        shape: &Shape,
        position: [f64; 2],
        angle: f64,
        filter: &QueryFilter,
    ) -> Result<QueryShape, Error> {
        let query_shape = QueryShape::new(shape, angle)?;
        check::position("position", position)?;
        self.check_filter(filter)?;
        if self.wrap.is_on() {
            self.check_laps("shape", query_shape.size())?;
        }
        Ok(query_shape)
    }

    pub(super) fn check_travel(&self, place: &str, travel: [f64; 2]) -> Result<(), Error> {
        check::position(place, travel)?;
        self.check_laps(place, travel.into())
    }

    /// Calls `visit` with each pair of colliders that may come within `margin` while the shape travels.
    pub(super) fn candidates(
        &self,
        query_shape: &QueryShape,
        position: DVec2,
        travel: DVec2,
        margin: f64,
        filter: &QueryFilter,
        mut visit: impl FnMut(Candidate, &mut Probe),
    ) {
        for own in query_shape.colliders_at(position) {
            let bounds = Placed { position: DVec2::ZERO, ..own }.bounds();
            let [min, max] =
                [bounds.min.as_dvec2() - margin, bounds.max.as_dvec2() + margin].map(|to| own.position + to);
            self.search(Path { min, max, travel }, filter, |slot, shift, probe| {
                let mut other = self.state.store.placed(slot);
                other.position += shift;
                visit(Candidate { own, other, slot }, probe);
            });
        }
    }
}
