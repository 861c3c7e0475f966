//! Reading one body, in a time that does not depend on the size of the world.

use std::mem::MaybeUninit;

use jostle::{BodyId, BodyRef, Filter, JointId, Material};

use crate::bodies::JostleBodyId;
use crate::body_definition::constant_of;
use crate::growing;
use crate::joints::JostleJointId;
use crate::pointers::{copy_list, required};
use crate::status::{JostleStatus, Outcome, guard};
use crate::world::JostleWorld;

pub(crate) fn find(world: Option<&JostleWorld>, body: JostleBodyId) -> Outcome<BodyRef<'_>> {
    Ok(required("world", world)?.0.body(BodyId::from_bits(body))?)
}

/// A body as it is now. It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleBodyState {
    /// Of the origin of its shape.
    pub position: [f64; 2],
    pub angle: f64,
    /// Of its centre of mass.
    pub velocity: [f64; 2],
    pub spin: f64,
    /// Its centre of mass.
    pub centre: [f64; 2],
    /// This and the inertia are zero unless it is dynamic.
    pub mass: f64,
    pub inertia: f64,
    pub user_data: u64,
    /// JOSTLE_DYNAMIC, JOSTLE_STATIC or JOSTLE_KINEMATIC.
    pub kind: u32,
    pub is_asleep: bool,
    /// Whether its motion has overflowed, so that it was frozen.
    pub is_set_aside: bool,
    pub is_enabled: bool,
}

/// Reads one body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_body(
    world: Option<&JostleWorld>,
    body: JostleBodyId,
    out: *mut JostleBodyState,
    size: usize,
) -> JostleStatus {
    guard(|| {
        let body = find(world, body)?;
        let state = JostleBodyState {
            position: body.position(),
            angle: body.angle(),
            velocity: body.velocity(),
            spin: body.spin(),
            centre: body.centre(),
            mass: body.mass(),
            inertia: body.inertia(),
            user_data: body.user_data(),
            kind: constant_of(body.kind()),
            is_asleep: body.is_asleep(),
            is_set_aside: body.is_set_aside(),
            is_enabled: body.is_enabled(),
        };
        // SAFETY: the header's contract.
        unsafe { growing::write(state, out, size) }
    })
}

/// Works out a body's area. Sensors count only if it has no other parts.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_area(
    world: Option<&JostleWorld>,
    body: JostleBodyId,
    out: Option<&mut MaybeUninit<f64>>,
) -> JostleStatus {
    guard(|| {
        required("out", out)?.write(find(world, body)?.area());
        Ok(())
    })
}

/// Lists a body's joints, the newest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_body_joints(
    world: Option<&JostleWorld>,
    body: JostleBodyId,
    out: *mut JostleJointId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe { copy_list(find(world, body)?.joints().map(JointId::to_bits), out, capacity, count) })
}

/// One convex piece of a body: all that lies within `radius` of a point, a segment or a polygon. It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleConvex {
    /// How many of jostle_body_vertices() are its own: one for a circle, two for a capsule or a segment.
    pub vertex_count: usize,
    pub radius: f64,
    pub friction: f64,
    pub restitution: f64,
    pub rolling_resistance: f64,
    pub category: u64,
    pub mask: u64,
    pub surface_speed: f64,
    pub material_id: u32,
    pub group: i32,
    /// The number of the part that it is a piece of.
    pub part: u32,
    pub is_sensor: bool,
}

/// Lists a body's convex pieces, in the order of its shape. With their vertices, this is what to draw.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_body_pieces(
    world: Option<&JostleWorld>,
    body: JostleBodyId,
    out: *mut JostleConvex,
    size: usize,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    guard(|| {
        let pieces = find(world, body)?.pieces().map(|piece| {
            let Material { friction, restitution, rolling_resistance, surface_speed, id: material_id, .. } =
                piece.material();
            let Filter { category, mask, group, .. } = piece.filter();
            let (vertex_count, radius, is_sensor) = (piece.vertices().len(), piece.radius(), piece.is_sensor());
            JostleConvex {
                vertex_count,
                radius,
                friction,
                restitution,
                rolling_resistance,
                category,
                mask,
                surface_speed,
                material_id,
                group,
                part: piece.part(),
                is_sensor,
            }
        });
        // SAFETY: the header's contract.
        unsafe { growing::write_list(pieces, out, size, capacity, count) }
    })
}

/// Lists the vertices of each of a body's pieces in turn, in world space and counter-clockwise. `capacity` and `count`
/// are in vertices, each of which is an x and a y.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_body_vertices(
    world: Option<&JostleWorld>,
    body: JostleBodyId,
    out: *mut f64,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    guard(|| {
        let vertices = find(world, body)?.pieces().flat_map(|piece| piece.vertices());
        // SAFETY: the header's contract.
        unsafe { copy_list(vertices, out.cast(), capacity, count) }
    })
}
