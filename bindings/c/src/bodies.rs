//! Adding, removing and listing bodies, and reading and writing them in bulk.

use std::mem::MaybeUninit;

use jostle::{BodyId, Error, Real, World};

use crate::body_definition::{JostleBody, JostleBodyOptions};
use crate::growing;
use crate::pointers::{array, copy_list, handles, output, required};
use crate::status::{JostleStatus, guard};
use crate::world::JostleWorld;

/// Names a body of one world. 0 names none. The low 32 bits are its row in a bulk read.
pub type JostleBodyId = u64;

/// Adds `count` bodies, or none if one is refused. Their handles go to `ids`, unless that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_add(
    world: Option<&mut JostleWorld>,
    bodies: *const JostleBody,
    count: usize,
    ids: *mut JostleBodyId,
) -> JostleStatus {
    // SAFETY: the header's contract, and the options are null.
    unsafe { jostle_world_add_with(world, bodies, count, std::ptr::null(), 0, ids) }
}

/// The same, with the rest of each body's definition.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_add_with(
    world: Option<&mut JostleWorld>,
    bodies: *const JostleBody,
    count: usize,
    options: *const JostleBodyOptions,
    options_size: usize,
    ids: *mut JostleBodyId,
) -> JostleStatus {
    guard(|| {
        let count_of_ids = if ids.is_null() { 0 } else { count };
        // SAFETY: the header's contract.
        let (bodies, ids) = unsafe { (array("bodies", bodies, count)?, output("ids", ids, count_of_ids)?) };
        let bodies = bodies.iter().enumerate().map(|(row, body)| {
            // SAFETY: the contract covers the pointers in each shape, and those of the options.
            let body =
                unsafe { growing::read_row("options", options, options_size, row).and_then(|rest| body.to_rust(rest)) };
            body.map_err(|error| error.within(format_args!("bodies[{row}]")))
        });
        // Converting twice spares a copy of all the definitions.
        bodies.clone().try_for_each(|body| body.map(drop))?;
        let added = required("world", world)?.0.add_many(bodies.flatten())?;
        ids.iter_mut().zip(added).for_each(|(out, id)| *out = id.to_bits());
        Ok(())
    })
}

/// Removes a body and its joints.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_remove(world: Option<&mut JostleWorld>, body: JostleBodyId) -> JostleStatus {
    guard(|| Ok(required("world", world)?.0.remove(BodyId::from_bits(body))?))
}

/// Lists all bodies, in the order of their rows: up to `capacity` go to `out`, and their whole number to `count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_bodies(
    world: Option<&JostleWorld>,
    out: *mut JostleBodyId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe { copy_list(required("world", world)?.0.bodies().map(BodyId::to_bits), out, capacity, count) })
}

/// Lists the bodies that may have moved in the last step. A renderer need not read the others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_moved_bodies(
    world: Option<&JostleWorld>,
    out: *mut JostleBodyId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        copy_list(required("world", world)?.0.moved_bodies().map(BodyId::to_bits), out, capacity, count)
    })
}

/// Lists the bodies whose motion overflowed in the last step. They are frozen until jostle_body_set_kind().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_set_aside(
    world: Option<&JostleWorld>,
    out: *mut JostleBodyId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    guard(|| {
        let bodies = required("world", world)?.0.set_aside().iter().map(|body| body.to_bits());
        // SAFETY: the header's contract.
        unsafe { copy_list(bodies, out, capacity, count) }
    })
}

/// Indexes the bodies added since the last step, which the next step would otherwise do first.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_prepare(world: Option<&mut JostleWorld>) -> JostleStatus {
    guard(|| required("world", world).map(|world| world.0.prepare()))
}

/// The rows that a bulk read fills. 0 for a null world.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_row_count(world: Option<&JostleWorld>) -> usize {
    world.map_or(0, |world| world.0.row_count())
}

unsafe fn read_poses<T: Real>(
    world: Option<&JostleWorld>,
    origin: [f64; 2],
    poses: *mut T,
    rows: usize,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| {
        Ok(required("world", world)?.0.read_poses(origin, unsafe { output("poses", poses.cast::<[T; 3]>(), rows) }?)?)
    })
}

unsafe fn read_velocities<T: Real>(world: Option<&JostleWorld>, velocities: *mut T, rows: usize) -> JostleStatus {
    // SAFETY: the header's contract.
    let velocities = || unsafe { output("velocities", velocities.cast::<[T; 3]>(), rows) };
    guard(|| Ok(required("world", world)?.0.read_velocities(velocities()?)?))
}

/// Fills in x, y and angle for each of jostle_world_row_count() rows. Rows of removed bodies become NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_read_poses(
    world: Option<&JostleWorld>,
    poses: *mut f64,
    rows: usize,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe { read_poses(world, [0.0; 2], poses, rows) }
}

/// The same in floats, for a GPU buffer. The origin is subtracted before rounding.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_read_poses_f32(
    world: Option<&JostleWorld>,
    origin_x: f64,
    origin_y: f64,
    poses: *mut f32,
    rows: usize,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe { read_poses(world, [origin_x, origin_y], poses, rows) }
}

/// Fills in vx, vy and spin, in the rows of jostle_world_read_poses().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_read_velocities(
    world: Option<&JostleWorld>,
    velocities: *mut f64,
    rows: usize,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe { read_velocities(world, velocities, rows) }
}

/// The same in floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_read_velocities_f32(
    world: Option<&JostleWorld>,
    velocities: *mut f32,
    rows: usize,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe { read_velocities(world, velocities, rows) }
}

unsafe fn write<const N: usize>(
    world: Option<&mut JostleWorld>,
    bodies: *const JostleBodyId,
    (place, rows): (&str, *const f64),
    count: usize,
    write: impl FnOnce(&mut World, &[BodyId], &[[f64; N]]) -> Result<(), Error>,
) -> JostleStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let (ids, rows) =
            unsafe { (handles("bodies", bodies, count, BodyId::from_bits)?, array(place, rows.cast(), count)?) };
        Ok(write(&mut required("world", world)?.0, &ids, rows)?)
    })
}

/// Gives each of `count` bodies its x, y and angle. On an error nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_write_poses(
    world: Option<&mut JostleWorld>,
    bodies: *const JostleBodyId,
    count: usize,
    poses: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe { write(world, bodies, ("poses", poses), count, World::write_poses) }
}

/// Gives each of `count` bodies its vx, vy and spin. On an error nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_write_velocities(
    world: Option<&mut JostleWorld>,
    bodies: *const JostleBodyId,
    count: usize,
    velocities: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe { write(world, bodies, ("velocities", velocities), count, World::write_velocities) }
}

/// Adds its fx, fy and torque to each of `count` bodies, for the next step. On an error nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_apply_forces(
    world: Option<&mut JostleWorld>,
    bodies: *const JostleBodyId,
    count: usize,
    forces: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe { write(world, bodies, ("forces", forces), count, World::apply_forces) }
}

/// The same for rows of fx, fy, and the x and y of the point in world space at which the force acts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_apply_forces_at(
    world: Option<&mut JostleWorld>,
    bodies: *const JostleBodyId,
    count: usize,
    forces: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe { write(world, bodies, ("forces", forces), count, World::apply_forces_at) }
}

/// Adds its px, py and angular impulse to the momentum of each of `count` bodies. On an error nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_apply_impulses(
    world: Option<&mut JostleWorld>,
    bodies: *const JostleBodyId,
    count: usize,
    impulses: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe { write(world, bodies, ("impulses", impulses), count, World::apply_impulses) }
}

/// The same for rows of px, py, and the x and y of the point in world space at which the impulse acts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_apply_impulses_at(
    world: Option<&mut JostleWorld>,
    bodies: *const JostleBodyId,
    count: usize,
    impulses: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe { write(world, bodies, ("impulses", impulses), count, World::apply_impulses_at) }
}
