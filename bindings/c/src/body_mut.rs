//! Changing one body of a live world.

use jostle::{BodyId, BodyMut};

use crate::bodies::JostleBodyId;
use crate::body_definition::KINDS;
use crate::pointers::{choice, required};
use crate::status::{JostleStatus, Outcome, guard};
use crate::world::{JostleWorld, unless_zero};

fn edit(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    change: impl FnOnce(&mut BodyMut) -> Outcome,
) -> JostleStatus {
    guard(|| change(&mut required("world", world)?.0.body_mut(BodyId::from_bits(body))?))
}

/// Puts the origin of its shape at a point, without sweeping it there.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_pose(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    x: f64,
    y: f64,
    angle: f64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_pose([x, y], angle)?))
}

/// Sets the velocity of its centre of mass, and its spin. A static body can have neither.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_velocity(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    vx: f64,
    vy: f64,
    spin: f64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_velocity([vx, vy], spin)?))
}

/// Gives a kinematic body the velocity and the spin that take it to a pose in the next step. It keeps them afterwards.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_target_pose(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    x: f64,
    y: f64,
    angle: f64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_target_pose([x, y], angle)?))
}

/// Makes it JOSTLE_DYNAMIC, JOSTLE_STATIC or JOSTLE_KINEMATIC.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_kind(world: Option<&mut JostleWorld>, body: JostleBodyId, kind: u32) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_kind(choice("kind", kind, &KINDS)?)?))
}

/// Sets its mass. The inertia follows, unless that was given.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_mass(world: Option<&mut JostleWorld>, body: JostleBodyId, mass: f64) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_mass(mass)?))
}

/// Sets its inertia about its centre of mass. With 0 that follows from its shape.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_inertia(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    inertia: f64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_inertia((inertia != 0.0).then_some(inertia))?))
}

/// Sets the x and y of its centre of mass, in its own frame. With null that follows from its shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_body_set_centre(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    centre: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    let centre = unsafe { centre.cast::<[f64; 2]>().as_ref() };
    edit(world, body, |body| Ok(body.set_centre(centre.copied())?))
}

/// Takes it out of the simulation, or puts it back. Meanwhile it keeps its pose and velocity, and its joints are idle.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_enabled(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    enabled: bool,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_enabled(enabled)?))
}

/// Sets whether it may fall asleep.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_can_sleep(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    can_sleep: bool,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_can_sleep(can_sleep)?))
}

/// Sets the friction of all its pieces.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_friction(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    friction: f64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_friction(friction)?))
}

/// Sets the restitution of all its pieces.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_restitution(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    restitution: f64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_restitution(restitution)?))
}

/// Sets the rolling resistance of all its pieces.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_rolling_resistance(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    rolling_resistance: f64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_rolling_resistance(rolling_resistance)?))
}

/// Sets the speed at which the surface of all its pieces slides clockwise.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_surface_speed(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    surface_speed: f64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_surface_speed(surface_speed)?))
}

/// Sets the id of the material of all its pieces.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_material_id(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    material_id: u32,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_material_id(material_id)?))
}

/// Sets the group of all its pieces.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_group(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    group: i32,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_group(group)?))
}

/// Sets the category of all its pieces.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_category(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    category: u64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_category(category)?))
}

/// Sets the mask of all its pieces.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_mask(world: Option<&mut JostleWorld>, body: JostleBodyId, mask: u64) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_mask(mask)?))
}

/// Makes all its pieces sensors, or solid.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_sensor(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    sensor: bool,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_sensor(sensor)?))
}

/// Sets whether it is swept against moving bodies too.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_bullet(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    bullet: bool,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_bullet(bullet)?))
}

/// Sets whether torques leave it unturned. A dynamic body then stops spinning.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_fixed_rotation(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    fixed_rotation: bool,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_fixed_rotation(fixed_rotation)?))
}

/// Sets the side from which it is solid, in its own frame. Two zeros stand for all sides.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_one_way(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    x: f64,
    y: f64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_one_way(unless_zero([x, y]))?))
}

/// Sets the factor on gravity.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_gravity_scale(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    scale: f64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_gravity_scale(scale)?))
}

/// Sets the rates, per second, at which its velocity and its spin decay.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_damping(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    linear: f64,
    angular: f64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.set_damping(linear, angular)?))
}

/// Sets the number kept with it. This alone does not wake it.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_set_user_data(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    user_data: u64,
) -> JostleStatus {
    edit(world, body, |body| {
        body.set_user_data(user_data);
        Ok(())
    })
}

/// Wakes it and its island.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_wake(world: Option<&mut JostleWorld>, body: JostleBodyId) -> JostleStatus {
    edit(world, body, |body| {
        body.wake();
        Ok(())
    })
}

/// Adds a force through its centre of mass and a torque, for the next step.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_apply_force(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    fx: f64,
    fy: f64,
    torque: f64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.apply_force([fx, fy], torque)?))
}

/// Adds a force at a point in world space, for the next step.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_apply_force_at(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    fx: f64,
    fy: f64,
    x: f64,
    y: f64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.apply_force_at([fx, fy], [x, y])?))
}

/// Changes its momentum and its angular momentum at once.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_apply_impulse(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    px: f64,
    py: f64,
    angular: f64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.apply_impulse([px, py], angular)?))
}

/// Applies an impulse at a point in world space.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_apply_impulse_at(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    px: f64,
    py: f64,
    x: f64,
    y: f64,
) -> JostleStatus {
    edit(world, body, |body| Ok(body.apply_impulse_at([px, py], [x, y])?))
}
