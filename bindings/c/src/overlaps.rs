//! What lies at a point, in a box or under a shape: by body, or part by part.

use std::mem::MaybeUninit;

use jostle::BodyId;

use crate::bodies::JostleBodyId;
use crate::parts::JostlePartId;
use crate::pointers::copy_list;
use crate::queries::{JostleQueryFilter, ask};
use crate::shapes::{JostleShape, shape_of};
use crate::status::{JostleStatus, guard};
use crate::world::JostleWorld;

/// Lists the bodies whose shapes hold a point, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_bodies_at(
    world: Option<&JostleWorld>,
    x: f64,
    y: f64,
    filter: *const JostleQueryFilter,
    filter_size: usize,
    out: *mut JostleBodyId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let found = ask(world, (filter, filter_size), |world, filter| world.bodies_at([x, y], filter))?;
        copy_list(found.into_iter().map(BodyId::to_bits), out, capacity, count)
    })
}

/// Lists the bodies whose shapes reach into an upright box, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_bodies_in_box(
    world: Option<&JostleWorld>,
    min_x: f64,
    min_y: f64,
    max_x: f64,
    max_y: f64,
    filter: *const JostleQueryFilter,
    filter_size: usize,
    out: *mut JostleBodyId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    let (min, max) = ([min_x, min_y], [max_x, max_y]);
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let found = ask(world, (filter, filter_size), |world, filter| world.bodies_in_box(min, max, filter))?;
        copy_list(found.into_iter().map(BodyId::to_bits), out, capacity, count)
    })
}

/// Lists the bodies that a shape would overlap or touch at a pose, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_bodies_overlapping(
    world: Option<&JostleWorld>,
    shape: Option<&JostleShape>,
    x: f64,
    y: f64,
    angle: f64,
    filter: *const JostleQueryFilter,
    filter_size: usize,
    out: *mut JostleBodyId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let (shape, filter) = (shape_of(shape)?, (filter, filter_size));
        let found = ask(world, filter, |world, filter| world.bodies_overlapping(&shape, [x, y], angle, filter))?;
        copy_list(found.into_iter().map(BodyId::to_bits), out, capacity, count)
    })
}

/// Lists the parts whose shapes hold a point, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_parts_at(
    world: Option<&JostleWorld>,
    x: f64,
    y: f64,
    filter: *const JostleQueryFilter,
    filter_size: usize,
    out: *mut JostlePartId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let found = ask(world, (filter, filter_size), |world, filter| world.parts_at([x, y], filter))?;
        copy_list(found.into_iter().map(JostlePartId::new), out, capacity, count)
    })
}

/// Lists the parts whose shapes reach into an upright box, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_parts_in_box(
    world: Option<&JostleWorld>,
    min_x: f64,
    min_y: f64,
    max_x: f64,
    max_y: f64,
    filter: *const JostleQueryFilter,
    filter_size: usize,
    out: *mut JostlePartId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    let (min, max) = ([min_x, min_y], [max_x, max_y]);
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let found = ask(world, (filter, filter_size), |world, filter| world.parts_in_box(min, max, filter))?;
        copy_list(found.into_iter().map(JostlePartId::new), out, capacity, count)
    })
}

/// Lists the parts that a shape would overlap or touch at a pose, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_parts_overlapping(
    world: Option<&JostleWorld>,
    shape: Option<&JostleShape>,
    x: f64,
    y: f64,
    angle: f64,
    filter: *const JostleQueryFilter,
    filter_size: usize,
    out: *mut JostlePartId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let (shape, filter) = (shape_of(shape)?, (filter, filter_size));
        let found = ask(world, filter, |world, filter| world.parts_overlapping(&shape, [x, y], angle, filter))?;
        copy_list(found.into_iter().map(JostlePartId::new), out, capacity, count)
    })
}
