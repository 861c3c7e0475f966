//! The definition of a joint, in C's terms and in Rust's.

use jostle::{Joint, JointKind, Motor, Spring};

use crate::pointers::choice;
use crate::status::{Failure, JostleStatus, Outcome};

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
/// Draws the second body's point at `anchor` towards `anchor_b`, by its spring.
/// It pulls with at most its options' `max_force`.
pub const JOSTLE_TARGET: u32 = 5;
/// Ties two joints together by its options' `ratio`. See jostle_world_couple().
pub const JOSTLE_GEAR: u32 = 6;

/// The definition of a joint, in world space. Start from all zeros. A field with a `has_` flag counts only if that is set.
#[repr(C)]
#[derive(Default)]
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

/// The rest of a joint's definition, by the same rules. Null stands for all zeros. It may grow.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct JostleJointOptions {
    pub has_local_anchors: bool,
    pub has_reference_angle: bool,
    pub has_break_force: bool,
    pub has_break_torque: bool,
    /// The anchor on each body, in that body's own frame. The axis is then in the first body's frame.
    pub local_anchors: [[f64; 2]; 2],
    /// The second body's angle less the first's, at which the joint's angle is 0. Without one, that at joining.
    pub reference_angle: f64,
    /// It breaks after a step in which its peak force or torque is greater than these.
    pub break_force: f64,
    pub break_torque: f64,
    /// The angle or travel at which its spring is at rest.
    pub spring_target: f64,
    /// The largest force that a JOSTLE_TARGET joint pulls with.
    pub max_force: f64,
    /// How far a JOSTLE_GEAR's second joint goes for each radian or metre of the first.
    pub ratio: f64,
}

pub(crate) fn to_rust(basics: &JostleJoint, options: JostleJointOptions) -> Outcome<Joint> {
    let JostleJoint { anchor, anchor_b, axis, .. } = *basics;
    let spring = Spring::new(basics.spring_hertz, basics.spring_damping).target(options.spring_target);
    let kinds = [
        JointKind::Revolute { anchor },
        JointKind::Distance { anchor_a: anchor, anchor_b, length: basics.has_length.then_some(basics.length) },
        JointKind::Prismatic { anchor, axis },
        JointKind::Weld { anchor },
        JointKind::Wheel { anchor, axis },
        Joint::target_at(anchor, anchor_b, spring, options.max_force).kind,
        Joint::gear(options.ratio).kind,
    ];
    let mut joint = Joint::new(choice("kind", basics.kind, &kinds)?).collide(basics.collide);
    joint.limits = basics.has_limits.then_some(basics.limits);
    joint.motor = basics.has_motor.then_some(Motor::new(basics.motor_speed, basics.motor_max_force));
    joint.spring = basics.has_spring.then_some(spring);
    joint.local_anchors = options.has_local_anchors.then_some(options.local_anchors);
    joint.reference_angle = options.has_reference_angle.then_some(options.reference_angle);
    joint.break_force = options.has_break_force.then_some(options.break_force);
    joint.break_torque = options.has_break_torque.then_some(options.break_torque);
    Ok(joint)
}

pub(crate) fn from_rust(joint: &Joint) -> Outcome<(JostleJoint, JostleJointOptions)> {
    let (mut basics, mut options) = <(JostleJoint, JostleJointOptions)>::default();
    (basics.kind, basics.anchor) = match joint.kind {
        JointKind::Revolute { anchor } => (JOSTLE_REVOLUTE, anchor),
        JointKind::Weld { anchor } => (JOSTLE_WELD, anchor),
        JointKind::Distance { anchor_a, anchor_b, length } => {
            (basics.anchor_b, (basics.has_length, basics.length)) = (anchor_b, flagged(length));
            (JOSTLE_DISTANCE, anchor_a)
        }
        JointKind::Prismatic { anchor, axis } => {
            basics.axis = axis;
            (JOSTLE_PRISMATIC, anchor)
        }
        JointKind::Wheel { anchor, axis } => {
            basics.axis = axis;
            (JOSTLE_WHEEL, anchor)
        }
        JointKind::Target { anchor, target, max_force, .. } => {
            (basics.anchor_b, options.max_force) = (target, max_force);
            (JOSTLE_TARGET, anchor)
        }
        JointKind::Gear { ratio, .. } => {
            options.ratio = ratio;
            (JOSTLE_GEAR, [0.0; 2])
        }
        _ => return Err(Failure::new(JostleStatus::JostleUnsupported, "kind", "has no constant in C")),
    };
    basics.collide = joint.collide;
    (basics.has_limits, basics.limits) = flagged(joint.limits);
    (basics.has_motor, [basics.motor_speed, basics.motor_max_force]) =
        flagged(joint.motor.map(|motor| [motor.speed, motor.max_force]));
    (basics.has_spring, [basics.spring_hertz, basics.spring_damping, options.spring_target]) =
        flagged(joint.spring.map(|spring| [spring.hertz, spring.damping, spring.target]));
    (options.has_local_anchors, options.local_anchors) = flagged(joint.local_anchors);
    (options.has_reference_angle, options.reference_angle) = flagged(joint.reference_angle);
    (options.has_break_force, options.break_force) = flagged(joint.break_force);
    (options.has_break_torque, options.break_torque) = flagged(joint.break_torque);
    Ok((basics, options))
}

fn flagged<T: Default>(value: Option<T>) -> (bool, T) {
    (value.is_some(), value.unwrap_or_default())
}
