//! Questions about what is where.

use super::World;
use crate::query::Query;
use crate::{BodyId, CastHit, Error, Neighbour, Neighbours, PartId, QueryFilter, Ray, Shape, Slid, Slide};

impl World {
    /// The bodies whose shapes hold a point, in order.
    pub fn bodies_at(&self, point: [f64; 2], filter: QueryFilter) -> Result<Vec<BodyId>, Error> {
        self.parts_at(point, filter).map(owners)
    }

    /// The bodies whose shapes, not merely their bounding boxes, reach into an upright box, in order.
    pub fn bodies_in_box(&self, min: [f64; 2], max: [f64; 2], filter: QueryFilter) -> Result<Vec<BodyId>, Error> {
        self.parts_in_box(min, max, filter).map(owners)
    }

    /// The bodies that a shape would overlap or touch, in order. The filters of the shape's own parts play no part.
    pub fn bodies_overlapping(
        &self,
        shape: &Shape,
        position: [f64; 2],
        angle: f64,
        filter: QueryFilter,
    ) -> Result<Vec<BodyId>, Error> {
        self.parts_overlapping(shape, position, angle, filter).map(owners)
    }

    /// As [`bodies_at`](Self::bodies_at), part by part.
    pub fn parts_at(&self, point: [f64; 2], filter: QueryFilter) -> Result<Vec<PartId>, Error> {
        self.query().parts_at(point, filter)
    }

    /// As [`bodies_in_box`](Self::bodies_in_box), part by part.
    pub fn parts_in_box(&self, min: [f64; 2], max: [f64; 2], filter: QueryFilter) -> Result<Vec<PartId>, Error> {
        self.query().parts_in_box(min, max, filter)
    }

    /// As [`bodies_overlapping`](Self::bodies_overlapping), part by part.
    pub fn parts_overlapping(
        &self,
        shape: &Shape,
        position: [f64; 2],
        angle: f64,
        filter: QueryFilter,
    ) -> Result<Vec<PartId>, Error> {
        self.query().parts_overlapping(shape, position, angle, filter)
    }

    /// The body that is closest to a point, if any is within `range`, which may be infinite.
    pub fn closest_point(&self, point: [f64; 2], range: f64, filter: QueryFilter) -> Result<Option<Neighbour>, Error> {
        self.query().closest_point(point, range, filter)
    }

    /// Lists the bodies within `range` of each of many points, on the world's threads.
    ///
    /// On an error, which names the first point at fault, `neighbours` is unchanged.
    ///
    /// ```
    /// # use jostle::{Body, Neighbours, QueryFilter, Shape, World};
    /// let (mut world, mut near) = (World::default(), Neighbours::default());
    /// let post = world.add(Body::fixed(Shape::circle(1.0)).at([5.0, 0.0]))?;
    /// world.find_neighbours(&[[0.0, 0.0], [3.0, 0.0]], 2.0, QueryFilter::default(), &mut near)?;
    /// assert!(near.of(0).is_empty());
    /// assert_eq!((near.of(1)[0].body, near.of(1)[0].distance), (post, 1.0));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn find_neighbours(
        &self,
        points: &[[f64; 2]],
        range: f64,
        filter: QueryFilter,
        neighbours: &mut Neighbours,
    ) -> Result<(), Error> {
        self.query().find_neighbours(points, range, filter, neighbours, &self.simulation.pool)
    }

    /// The first body that a ray enters. It does not see a body that it starts inside.
    ///
    /// ```
    /// # use jostle::{Body, Ray, Shape, World};
    /// let mut world = World::default();
    /// let post = world.add(Body::fixed(Shape::circle(1.0)).at([5.0, 0.0]))?;
    /// let hit = world.cast_ray(&Ray::new([0.0, 0.0], [8.0, 0.0]))?.unwrap();
    /// assert_eq!((hit.body, hit.point, hit.fraction), (post, [4.0, 0.0], 0.5));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn cast_ray(&self, ray: &Ray) -> Result<Option<CastHit>, Error> {
        self.query().cast_ray(ray)
    }

    /// Every body that a ray enters, each where it first does, the nearest first.
    pub fn cast_ray_all(&self, ray: &Ray) -> Result<Vec<CastHit>, Error> {
        self.query().cast_ray_all(ray)
    }

    /// Casts many rays on the world's threads, and writes what each one hits to the same place in `hits`.
    ///
    /// On an error, which names the first ray at fault, `hits` is unchanged.
    pub fn cast_rays(&self, rays: &[Ray], hits: &mut [Option<CastHit>]) -> Result<(), Error> {
        self.query().cast_rays(rays, hits, &self.simulation.pool)
    }

    /// The first body that a shape would touch if it moved by `travel` without turning.
    ///
    /// A body that it overlaps from the start is hit at fraction 0, with the normal of the shortest way out.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        position: [f64; 2],
        angle: f64,
        travel: [f64; 2],
        filter: QueryFilter,
    ) -> Result<Option<CastHit>, Error> {
        self.query().cast_shape(shape, position, angle, travel, filter)
    }

    /// Moves a shape by as much of `motion` as it can, sliding along what is in the way. The world is not changed.
    ///
    /// The shape is first pushed out of what it overlaps. It walks up floors without losing speed, does not slip down
    /// them, cannot climb anything steeper, and passes one-way shapes from their open side.
    pub fn move_and_slide(
        &self,
        shape: &Shape,
        position: [f64; 2],
        motion: [f64; 2],
        slide: &Slide,
    ) -> Result<Slid, Error> {
        self.query().move_and_slide(shape, position, motion, slide)
    }

    pub(super) fn query(&self) -> Query<'_> {
        Query { state: self.state(), wrap: self.simulation.wrap }
    }
}

fn owners(mut parts: Vec<PartId>) -> Vec<BodyId> {
    parts.dedup_by_key(|part| part.body);
    parts.into_iter().map(|part| part.body).collect()
}
