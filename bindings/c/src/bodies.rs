//! Adding, removing and listing bodies, and reading and writing them in bulk.

use std::mem::MaybeUninit;

use jostle::{Body, BodyId, BodyKind, Error, Real, Shape, World};

use crate::pointers::{array, choice, copy_list, handles, output, required};
use crate::shapes::{JostleShape, shape_of};
use crate::status::{JostleStatus, Outcome, guard};
use crate::world::{JostleWorld, unless_zero};

/// Names a body of one world. 0 names none. The low 32 bits are its row in a bulk read.
pub type JostleBodyId = u64;

/// A body that gravity, forces and contacts move.
pub const JOSTLE_DYNAMIC: u32 = 0;
/// A body that never moves.
pub const JOSTLE_STATIC: u32 = 1;
/// A body that keeps its velocity, whatever it meets.
pub const JOSTLE_KINEMATIC: u32 = 2;

pub(crate) const KINDS: [BodyKind; 3] = [BodyKind::Dynamic, BodyKind::Static, BodyKind::Kinematic];

/// The definition of a body. Start from jostle_body_default(). The fields are those of the scene format.
#[repr(C)]
pub struct JostleBody {
    pub shape: JostleShape,
    pub position: [f64; 2],
    pub angle: f64,
    pub velocity: [f64; 2],
    pub spin: f64,
    pub density: f64,
    /// Overrides the density, unless it is 0.
    pub mass: f64,
    pub friction: f64,
    pub restitution: f64,
    pub rolling_resistance: f64,
    pub gravity_scale: f64,
    pub linear_damping: f64,
    pub angular_damping: f64,
    /// The side from which it is solid, or two zeros for all sides.
    pub one_way: [f64; 2],
    pub category: u64,
    pub mask: u64,
    /// JOSTLE_DYNAMIC, JOSTLE_STATIC or JOSTLE_KINEMATIC.
    pub kind: u32,
    pub fixed_rotation: bool,
    pub bullet: bool,
    pub sensor: bool,
}

impl JostleBody {
    /// # Safety
    /// As for [`JostleShape::to_rust`].
    unsafe fn to_rust(&self) -> Outcome<Body> {
        let kind = choice("kind", self.kind, &KINDS)?;
        // SAFETY: the caller's promise is passed on.
        let shape = unsafe { shape_of(Some(&self.shape)) }?;
        let mut body = Body::new(kind, shape)
            .at(self.position)
            .angle(self.angle)
            .velocity(self.velocity)
            .spin(self.spin)
            .density(self.density)
            .friction(self.friction)
            .restitution(self.restitution)
            .rolling_resistance(self.rolling_resistance)
            .gravity_scale(self.gravity_scale)
            .linear_damping(self.linear_damping)
            .angular_damping(self.angular_damping)
            .category(self.category)
            .mask(self.mask)
            .fixed_rotation(self.fixed_rotation)
            .bullet(self.bullet)
            .sensor(self.sensor);
        (body.mass, body.one_way) = ((self.mass != 0.0).then_some(self.mass), unless_zero(self.one_way));
        Ok(body)
    }
}

/// A dynamic body at rest at the origin, whose shape is all zeros.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_default() -> JostleBody {
    let Body { density, material, filter, gravity_scale, .. } = Body::dynamic(Shape::circle(1.0));
    JostleBody {
        density,
        friction: material.friction,
        gravity_scale,
        category: filter.category,
        mask: filter.mask,
        // SAFETY: zero is a value of every field: they are numbers, booleans and raw pointers.
        ..unsafe { std::mem::zeroed() }
    }
}

/// Adds `count` bodies, or none if one is refused. Their handles go to `ids`, unless that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_add(
    world: Option<&mut JostleWorld>,
    bodies: *const JostleBody,
    count: usize,
    ids: *mut JostleBodyId,
) -> JostleStatus {
    guard(|| {
        let count_of_ids = if ids.is_null() { 0 } else { count };
        // SAFETY: the header's contract.
        let (bodies, ids) = unsafe { (array("bodies", bodies, count)?, output("ids", ids, count_of_ids)?) };
        let bodies = bodies.iter().enumerate().map(|(row, body)| {
            // SAFETY: the contract covers the pointers in each shape.
            unsafe { body.to_rust() }.map_err(|error| error.within(format_args!("bodies[{row}]")))
        });
        // Converting again in each pass spares a copy of all the definitions.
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

unsafe fn write(
    world: Option<&mut JostleWorld>,
    bodies: *const JostleBodyId,
    (place, rows): (&str, *const f64),
    count: usize,
    write: impl FnOnce(&mut World, &[BodyId], &[[f64; 3]]) -> Result<(), Error>,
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
