//! Adding, listing, driving and removing joints.

use std::mem::MaybeUninit;

use jostle::{BodyId, Error, Joint, JointId, World};

use crate::bodies::JostleBodyId;
use crate::growing;
use crate::joint_definition::{JostleJoint, JostleJointOptions, to_rust};
use crate::pointers::{array, copy_list, handles, required};
use crate::status::{JostleStatus, guard};
use crate::world::JostleWorld;

/// Names a joint of one world. 0 names none.
pub type JostleJointId = u64;

/// Joins two bodies as they lie now. The handle goes to `id`, unless that is null.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_join(
    world: Option<&mut JostleWorld>,
    a: JostleBodyId,
    b: JostleBodyId,
    joint: Option<&JostleJoint>,
    id: Option<&mut MaybeUninit<JostleJointId>>,
) -> JostleStatus {
    // SAFETY: the options are null.
    unsafe { jostle_world_join_with(world, a, b, joint, std::ptr::null(), 0, id) }
}

/// The same, with the rest of a definition.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_join_with(
    world: Option<&mut JostleWorld>,
    a: JostleBodyId,
    b: JostleBodyId,
    joint: Option<&JostleJoint>,
    options: *const JostleJointOptions,
    options_size: usize,
    id: Option<&mut MaybeUninit<JostleJointId>>,
) -> JostleStatus {
    let [a, b] = [a, b].map(BodyId::from_bits);
    // SAFETY: the header's contract.
    unsafe { add(world, joint, (options, options_size), id, |world, joint| world.join(a, b, joint)) }
}

/// Ties two revolute, prismatic or wheel joints together with a JOSTLE_GEAR, from where they are now. The gear is a joint
/// too, and goes when either of them does. Its handle goes to `id`, unless that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_couple(
    world: Option<&mut JostleWorld>,
    a: JostleJointId,
    b: JostleJointId,
    joint: Option<&JostleJoint>,
    options: *const JostleJointOptions,
    options_size: usize,
    id: Option<&mut MaybeUninit<JostleJointId>>,
) -> JostleStatus {
    let [a, b] = [a, b].map(JointId::from_bits);
    // SAFETY: the header's contract.
    unsafe { add(world, joint, (options, options_size), id, |world, gear| world.couple(a, b, gear)) }
}

unsafe fn add(
    world: Option<&mut JostleWorld>,
    joint: Option<&JostleJoint>,
    (options, size): (*const JostleJointOptions, usize),
    id: Option<&mut MaybeUninit<JostleJointId>>,
    add: impl FnOnce(&mut World, Joint) -> Result<JointId, Error>,
) -> JostleStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let joint = to_rust(required("joint", joint)?, unsafe { growing::read("options", options, size) }?)?;
        let added = add(&mut required("world", world)?.0, joint)?;
        if let Some(id) = id {
            id.write(added.to_bits());
        }
        Ok(())
    })
}

/// Removes a joint.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_remove_joint(world: Option<&mut JostleWorld>, joint: JostleJointId) -> JostleStatus {
    guard(|| Ok(required("world", world)?.0.remove_joint(JointId::from_bits(joint))?))
}

/// Lists all joints: up to `capacity` go to `out`, and their whole number to `count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_joints(
    world: Option<&JostleWorld>,
    out: *mut JostleJointId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe { copy_list(required("world", world)?.0.joints().map(JointId::to_bits), out, capacity, count) })
}

/// Sets the speed of the motor of each of `count` joints. On an error nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_set_motor_speeds(
    world: Option<&mut JostleWorld>,
    joints: *const JostleJointId,
    count: usize,
    speeds: *const f64,
) -> JostleStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let (joints, speeds) =
            unsafe { (handles("joints", joints, count, JointId::from_bits)?, array("speeds", speeds, count)?) };
        Ok(required("world", world)?.0.set_motor_speeds(&joints, speeds)?)
    })
}
