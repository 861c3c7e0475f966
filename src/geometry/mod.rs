//! Boxes, convex shapes and the separating axis test. Nothing here knows of worlds.

mod aabb;
mod axes;
mod cast;
mod convex;
mod link;
mod manifold;
mod ray;

pub(crate) use aabb::{Aabb, Node, Probe};
pub(crate) use cast::{Placed, cast, nearest};
pub(crate) use convex::{Corners, Family, Hulls, Slab, hull_extent};
pub(crate) use manifold::{Manifold, Meeting, NO_POINT, ball_ball, outline_ball, outline_outline};
pub(crate) use ray::{Pierce, pierce};
