//! Boxes, convex shapes and the separating axis test. Nothing here knows of worlds.

mod aabb;
mod axes;
mod band;
mod cast;
mod convex;
mod cover;
mod flight;
mod manifold;
mod ray;

pub(crate) use aabb::{Aabb, Node, Probe};
pub(crate) use band::Band;
pub(crate) use cast::{Placed, cast, nearest};
pub(crate) use convex::{Corners, Family, Hulls, RoundedBox, hull_extent};
pub(crate) use cover::{Facing, Mark, Marker, Visitor, seam_gap};
pub(crate) use flight::{Flight, Flights};
pub(crate) use manifold::{
    Manifold, NO_POINT, ShapePair, circle_along, collide_circles, collide_polygon_and_circle, collide_polygons,
    polygons_along,
};
pub(crate) use ray::{RayHit, cast_ray};
