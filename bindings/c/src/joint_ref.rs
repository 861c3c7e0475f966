//! Reading one joint, and those that broke.

use std::mem::MaybeUninit;

use jostle::{BodyId, Break, JointId, JointRef};

use crate::bodies::JostleBodyId;
use crate::growing;
use crate::joint_definition::{JostleJoint, JostleJointOptions, from_rust};
use crate::joints::JostleJointId;
use crate::pointers::required;
use crate::status::{JostleStatus, Outcome, guard};
use crate::world::JostleWorld;

fn find(world: Option<&JostleWorld>, joint: JostleJointId) -> Outcome<JointRef<'_>> {
    Ok(required("world", world)?.0.joint(JointId::from_bits(joint))?)
}

/// A joint as it is now. A gear has the anchors, angle, translation and speeds of its second joint. It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleJointState {
    /// `a` and `b`. For a gear, one of each joint's.
    pub bodies: [JostleBodyId; 2],
    /// The joints of a gear, or zeros.
    pub coupled: [JostleJointId; 2],
    /// The x and y of its anchor on each body.
    pub anchors: [[f64; 2]; 2],
    /// How far `b` has turned relative to `a`.
    pub angle: f64,
    /// How far `b` has slid along the axis, if there is one, or else the distance between the anchors.
    pub translation: f64,
    /// How fast the angle grows.
    pub spin: f64,
    /// How fast the translation of a prismatic, wheel or distance joint grows.
    pub speed: f64,
    /// This and the torque act on `b` at its anchor, and are means over the last step.
    pub force: [f64; 2],
    pub torque: f64,
    /// The greatest sizes of those in any substep.
    pub peak_force: f64,
    pub peak_torque: f64,
}

/// Reads one joint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_joint(
    world: Option<&JostleWorld>,
    joint: JostleJointId,
    out: *mut JostleJointState,
    size: usize,
) -> JostleStatus {
    guard(|| {
        let joint = find(world, joint)?;
        let state = JostleJointState {
            bodies: joint.bodies().map(BodyId::to_bits),
            coupled: joint.coupled().map_or([0; 2], |joints| joints.map(JointId::to_bits)),
            anchors: joint.anchors(),
            angle: joint.angle(),
            translation: joint.translation(),
            spin: joint.spin(),
            speed: joint.speed(),
            force: joint.force(),
            torque: joint.torque(),
            peak_force: joint.peak_force(),
            peak_torque: joint.peak_torque(),
        };
        // SAFETY: the header's contract.
        unsafe { growing::write(state, out, size) }
    })
}

/// Fills in a definition that makes this joint again, however its bodies lie then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_joint_definition(
    world: Option<&JostleWorld>,
    joint: JostleJointId,
    definition: Option<&mut MaybeUninit<JostleJoint>>,
    out: *mut JostleJointOptions,
    size: usize,
) -> JostleStatus {
    guard(|| {
        let (basics, options) = from_rust(&find(world, joint)?.definition())?;
        required("definition", definition)?.write(basics);
        // SAFETY: the header's contract.
        unsafe { growing::write(options, out, size) }
    })
}

/// A joint that bore more than its strength, and is gone. It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleBreak {
    /// Its handle, which is now stale.
    pub joint: JostleJointId,
    pub bodies: [JostleBodyId; 2],
    /// Its peaks in the step.
    pub force: f64,
    pub torque: f64,
}

/// Lists the joints that broke in the last step, whether or not events are on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_broken(
    world: Option<&JostleWorld>,
    out: *mut JostleBreak,
    size: usize,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    guard(|| {
        let broken = required("world", world)?.0.events().broken.iter();
        let broken = broken.map(|&Break { joint, bodies, force, torque, .. }| JostleBreak {
            joint: joint.to_bits(),
            bodies: bodies.map(BodyId::to_bits),
            force,
            torque,
        });
        // SAFETY: the header's contract.
        unsafe { growing::write_list(broken, out, size, capacity, count) }
    })
}
