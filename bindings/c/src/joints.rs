//! Joints.

use std::mem::MaybeUninit;

use jostle::{BodyId, Joint, JointId, JointKind, Motor, Spring};

use crate::bodies::JostleBodyId;
use crate::pointers::{array, choice, copy_list, handles, required};
use crate::status::{JostleStatus, Outcome, guard};
use crate::world::JostleWorld;

/// Names a joint of one world. 0 names none.
pub type JostleJointId = u64;

/// A hinge at `anchor`.
pub const JOSTLE_REVOLUTE: u32 = 0;
/// A rod, rope or spring from `anchor` to `anchor_b`.
pub const JOSTLE_DISTANCE: u32 = 1;
/// A slider through `anchor` along `axis`.
pub const JOSTLE_PRISMATIC: u32 = 2;
/// A rigid bond at `anchor`.
pub const JOSTLE_WELD: u32 = 3;
/// A wheel with its hub at `anchor`, on a spring along `axis`.
pub const JOSTLE_WHEEL: u32 = 4;

/// The definition of a joint, in world space. Start from all zeros. A field with a `has_` flag counts only if that is set.
#[repr(C)]
pub struct JostleJoint {
    pub kind: u32,
    pub has_length: bool,
    pub has_limits: bool,
    pub has_motor: bool,
    pub has_spring: bool,
    /// Whether the two bodies still collide with each other.
    pub collide: bool,
    pub anchor: [f64; 2],
    pub anchor_b: [f64; 2],
    pub axis: [f64; 2],
    /// A distance joint's length at rest. Without one, it keeps the distance between its anchors.
    pub length: f64,
    pub limits: [f64; 2],
    pub motor_speed: f64,
    pub motor_max_force: f64,
    pub spring_hertz: f64,
    pub spring_damping: f64,
}

impl JostleJoint {
    fn to_rust(&self) -> Outcome<Joint> {
        let Self { anchor, anchor_b, axis, .. } = *self;
        let kinds = [
            JointKind::Revolute { anchor },
            JointKind::Distance { anchor_a: anchor, anchor_b, length: self.has_length.then_some(self.length) },
            JointKind::Prismatic { anchor, axis },
            JointKind::Weld { anchor },
            JointKind::Wheel { anchor, axis },
        ];
        let mut joint = Joint::new(choice("kind", self.kind, &kinds)?).collide(self.collide);
        joint.limits = self.has_limits.then_some(self.limits);
        joint.motor = self.has_motor.then_some(Motor::new(self.motor_speed, self.motor_max_force));
        joint.spring = self.has_spring.then_some(Spring::new(self.spring_hertz, self.spring_damping));
        Ok(joint)
    }
}

/// Joins two bodies as they lie now. The handle goes to `id`, unless that is null.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_join(
    world: Option<&mut JostleWorld>,
    a: JostleBodyId,
    b: JostleBodyId,
    joint: Option<&JostleJoint>,
    id: Option<&mut MaybeUninit<JostleJointId>>,
) -> JostleStatus {
    guard(|| {
        let joint = required("joint", joint)?.to_rust()?;
        let joined = required("world", world)?.0.join(BodyId::from_bits(a), BodyId::from_bits(b), joint)?;
        if let Some(id) = id {
            id.write(joined.to_bits());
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
