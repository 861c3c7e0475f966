//! Questions about what is where.

use std::mem::MaybeUninit;

use jostle::{BodyId, CastHit, Error, Neighbour, Neighbours, QueryFilter, Ray, World};

use crate::bodies::JostleBodyId;
use crate::growing;
use crate::pointers::{array, output, required};
use crate::shapes::{JostleShape, shape_of};
use crate::status::{JostleStatus, Outcome, guard};
use crate::world::JostleWorld;

/// Which shapes a query sees. Null, or all zeros, sees all solid ones. It may grow.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct JostleQueryFilter {
    /// It passes shapes whose categories are all among these.
    pub ignored_categories: u64,
    /// It passes shapes whose masks have no bit but these.
    pub ignored_masks: u64,
    /// It passes this body.
    pub ignored_body: JostleBodyId,
    /// Whether it sees sensors too.
    pub sensors: bool,
}

impl JostleQueryFilter {
    pub(crate) fn to_rust(self) -> QueryFilter {
        let mut filter =
            QueryFilter::default().mask(!self.ignored_categories).category(!self.ignored_masks).sensors(self.sensors);
        filter.ignore = (self.ignored_body != 0).then(|| BodyId::from_bits(self.ignored_body));
        filter
    }
}

/// Puts a question to the world with the caller's filter.
///
/// # Safety
/// As for [`growing::read`].
pub(crate) unsafe fn ask<T>(
    world: Option<&JostleWorld>,
    (filter, size): (*const JostleQueryFilter, usize),
    question: impl FnOnce(&World, QueryFilter) -> Result<T, Error>,
) -> Outcome<T> {
    // SAFETY: the caller's promise is passed on.
    let filter = unsafe { growing::read("filter", filter, size) }?.to_rust();
    Ok(question(&required("world", world)?.0, filter)?)
}

/// A body near a point. It may grow.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct JostleNeighbour {
    pub body: JostleBodyId,
    /// Its closest point.
    pub point: [f64; 2],
    /// How far away that is: zero from inside the body.
    pub distance: f64,
    /// The number of its closest part.
    pub part: u32,
}

impl JostleNeighbour {
    fn new(Neighbour { body, point, distance, part, .. }: Neighbour) -> Self {
        Self { body: body.to_bits(), point, distance, part }
    }
}

/// Finds the body that is closest to a point. If none is within `range`, which may be INFINITY, `body` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_closest_point(
    world: Option<&JostleWorld>,
    x: f64,
    y: f64,
    range: f64,
    filter: *const JostleQueryFilter,
    filter_size: usize,
    out: *mut JostleNeighbour,
    size: usize,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let found = ask(world, (filter, filter_size), |world, filter| world.closest_point([x, y], range, filter))?;
        growing::write(found.map(JostleNeighbour::new).unwrap_or_default(), out, size)
    })
}

/// Lists the bodies within `range` of each of `rows` points, point by point and the nearest first, on the world's
/// threads. Those of point `i` are from `starts[i]` up to `starts[i + 1]`, and `starts[rows]` is their whole number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_find_neighbours(
    world: Option<&JostleWorld>,
    points: *const f64,
    rows: usize,
    range: f64,
    filter: *const JostleQueryFilter,
    filter_size: usize,
    out: *mut JostleNeighbour,
    size: usize,
    capacity: usize,
    starts: *mut usize,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let (points, mut found) = (array("points", points.cast(), rows)?, Neighbours::default());
        let starts = output("starts", starts, rows + 1)?;
        ask(world, (filter, filter_size), |world, filter| world.find_neighbours(points, range, filter, &mut found))?;
        starts[0] = 0;
        found.iter().enumerate().for_each(|(row, near)| starts[row + 1] = starts[row] + near.len());
        let all = found.iter().flatten().copied().map(JostleNeighbour::new);
        growing::write_list(all, out, size, capacity, Some(&mut MaybeUninit::uninit()))
    })
}

/// Something in the way of a ray or a moving shape. A miss has `body` 0 and `fraction` 1. It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleCastHit {
    pub body: JostleBodyId,
    pub point: [f64; 2],
    /// Out of the body.
    pub normal: [f64; 2],
    /// The share of the travel before the hit.
    pub fraction: f64,
    /// The number of the part that was hit.
    pub part: u32,
}

impl JostleCastHit {
    pub(crate) fn new(hit: Option<CastHit>) -> Self {
        let miss = Self { body: 0, point: [0.0; 2], normal: [0.0; 2], fraction: 1.0, part: 0 };
        hit.map_or(miss, |hit| Self {
            body: hit.body.to_bits(),
            point: hit.point,
            normal: hit.normal,
            fraction: hit.fraction,
            part: hit.part,
        })
    }
}

/// Finds the first body that a ray enters on its way from a point by `dx` and `dy`. It does not see one that it starts in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_cast_ray(
    world: Option<&JostleWorld>,
    x: f64,
    y: f64,
    dx: f64,
    dy: f64,
    filter: *const JostleQueryFilter,
    filter_size: usize,
    out: *mut JostleCastHit,
    size: usize,
) -> JostleStatus {
    let ray = Ray::new([x, y], [dx, dy]);
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let hit = ask(world, (filter, filter_size), |world, filter| world.cast_ray(&ray.filter(filter)))?;
        growing::write(JostleCastHit::new(hit), out, size)
    })
}

/// Lists every body that such a ray enters, each where it first does, the nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_cast_ray_all(
    world: Option<&JostleWorld>,
    x: f64,
    y: f64,
    dx: f64,
    dy: f64,
    filter: *const JostleQueryFilter,
    filter_size: usize,
    out: *mut JostleCastHit,
    size: usize,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    let ray = Ray::new([x, y], [dx, dy]);
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let hits = ask(world, (filter, filter_size), |world, filter| world.cast_ray_all(&ray.filter(filter)))?;
        growing::write_list(hits.into_iter().map(Some).map(JostleCastHit::new), out, size, capacity, count)
    })
}

/// Finds the first body that a shape would touch if it moved from a pose by `dx` and `dy`, without turning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_cast_shape(
    world: Option<&JostleWorld>,
    shape: Option<&JostleShape>,
    x: f64,
    y: f64,
    angle: f64,
    dx: f64,
    dy: f64,
    filter: *const JostleQueryFilter,
    filter_size: usize,
    out: *mut JostleCastHit,
    size: usize,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let (shape, filter) = (shape_of(shape)?, (filter, filter_size));
        let hit = ask(world, filter, |world, filter| world.cast_shape(&shape, [x, y], angle, [dx, dy], filter))?;
        growing::write(JostleCastHit::new(hit), out, size)
    })
}
