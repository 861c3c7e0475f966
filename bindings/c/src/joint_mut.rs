//! Changing one joint.

use jostle::{Error, JointId, JointMut, Motor, Spring};

use crate::joints::JostleJointId;
use crate::pointers::required;
use crate::status::{JostleStatus, guard};
use crate::world::JostleWorld;

fn edit(
    world: Option<&mut JostleWorld>,
    joint: JostleJointId,
    change: impl FnOnce(&mut JointMut) -> Result<(), Error>,
) -> JostleStatus {
    guard(|| Ok(change(&mut required("world", world)?.0.joint_mut(JointId::from_bits(joint))?)?))
}

/// Sets the motor of a revolute, prismatic or wheel joint, or removes it unless `on`.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_joint_set_motor(
    world: Option<&mut JostleWorld>,
    joint: JostleJointId,
    on: bool,
    speed: f64,
    max_force: f64,
) -> JostleStatus {
    edit(world, joint, |joint| joint.set_motor(on.then_some(Motor::new(speed, max_force))))
}

/// Sets the speed of the motor that it has, and keeps its greatest force.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_joint_set_motor_speed(
    world: Option<&mut JostleWorld>,
    joint: JostleJointId,
    speed: f64,
) -> JostleStatus {
    edit(world, joint, |joint| joint.set_motor_speed(speed))
}

/// Sets the limits of a revolute, distance, prismatic or wheel joint, or removes them unless `on`.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_joint_set_limits(
    world: Option<&mut JostleWorld>,
    joint: JostleJointId,
    on: bool,
    low: f64,
    high: f64,
) -> JostleStatus {
    edit(world, joint, |joint| joint.set_limits(on.then_some([low, high])))
}

/// Sets the spring of any joint but a gear, or removes it unless `on`. It is at rest at the angle or travel `target`.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_joint_set_spring(
    world: Option<&mut JostleWorld>,
    joint: JostleJointId,
    on: bool,
    hertz: f64,
    damping: f64,
    target: f64,
) -> JostleStatus {
    edit(world, joint, |joint| joint.set_spring(on.then_some(Spring::new(hertz, damping).target(target))))
}

/// Moves the target of a JOSTLE_TARGET joint to a point of the world.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_joint_set_target(
    world: Option<&mut JostleWorld>,
    joint: JostleJointId,
    x: f64,
    y: f64,
) -> JostleStatus {
    edit(world, joint, |joint| joint.set_target([x, y]))
}

/// Sets the force and the torque that break it. INFINITY stands for none.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_joint_set_break(
    world: Option<&mut JostleWorld>,
    joint: JostleJointId,
    force: f64,
    torque: f64,
) -> JostleStatus {
    edit(world, joint, |joint| {
        let [force, torque] = [force, torque].map(|most| (most != f64::INFINITY).then_some(most));
        joint.set_break(force, torque)
    })
}
