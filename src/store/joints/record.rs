//! What the store keeps of a joint.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

use crate::{Motor, Spring};

/// Every kind of joint is a choice of what to do along an axis, across it, and about the anchor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct JointTraits(pub u32);

impl JointTraits {
    pub const LOCK_ALONG: u32 = 1;
    pub const LOCK_ACROSS: u32 = 1 << 1;
    pub const LOCK_ANGLE: u32 = 1 << 2;
    /// The axis turns with the first body.
    pub const SLIDER: u32 = 1 << 3;
    /// The axis runs from one anchor to the other.
    pub const TETHER: u32 = 1 << 4;
    /// Along the axis of a slider or a tether, between the anchors of a target joint, and otherwise on the angle.
    pub const SPRING: u32 = 1 << 5;
    pub const LIMITS: u32 = 1 << 6;
    pub const MOTOR: u32 = 1 << 7;
    /// The limits are on the angle, not along the axis.
    pub const TURNING_LIMITS: u32 = 1 << 8;
    pub const TURNING_MOTOR: u32 = 1 << 9;
    pub const COLLIDE: u32 = 1 << 10;
    pub const TARGET: u32 = 1 << 11;
    pub const GEAR: u32 = 1 << 12;

    const PIN: u32 = Self::LOCK_ALONG | Self::LOCK_ACROSS;
    /// The traits that each kind has with no options.
    pub const REVOLUTE: u32 = Self::PIN | Self::TURNING_LIMITS | Self::TURNING_MOTOR;
    pub const DISTANCE: u32 = Self::TETHER | Self::LOCK_ALONG;
    pub const PRISMATIC: u32 = Self::SLIDER | Self::LOCK_ACROSS | Self::LOCK_ANGLE;
    pub const WELD: u32 = Self::PIN | Self::LOCK_ANGLE;
    pub const WHEEL: u32 = Self::SLIDER | Self::LOCK_ACROSS | Self::TURNING_MOTOR;

    pub fn has(self, bits: u32) -> bool {
        self.0 & bits != 0
    }

    /// The traits of its kind, without the options.
    pub fn kind(self) -> u32 {
        match self.0 & !(Self::SPRING | Self::LIMITS | Self::MOTOR | Self::COLLIDE) {
            Self::TETHER => Self::DISTANCE,
            Self::PIN => Self::WELD,
            kind => kind,
        }
    }

    /// Whether it can have a motor, and so be coupled by a gear.
    pub fn is_drivable(self) -> bool {
        self.has(Self::TURNING_MOTOR | Self::SLIDER)
    }

    pub(super) fn set(&mut self, bits: u32, on: bool) {
        self.0 = if on { self.0 | bits } else { self.0 & !bits };
        // An option takes the place of a lock.
        let (lock, options) = match self.kind() {
            Self::DISTANCE => (Self::LOCK_ALONG, Self::LIMITS | Self::SPRING),
            Self::WELD => (Self::LOCK_ANGLE, Self::SPRING),
            _ => return,
        };
        self.0 = if self.has(options) { self.0 & !lock } else { self.0 | lock };
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct JointRecord {
    /// From the origin of each body's shape.
    pub anchors: [DVec2; 2],
    /// The second body's angle less the first's, where the joint's is 0. For a gear, the position that it holds.
    pub angle: f64,
    /// In the first body's axes.
    pub axis: Vec2,
    /// The length of a tether at rest, the target of another joint's spring, or the ratio of a gear.
    pub rest: f32,
    pub limits: [f32; 2],
    /// Speed and greatest force. A target joint has the force alone.
    pub motor: [f32; 2],
    /// Hertz and damping ratio.
    pub spring: [f32; 2],
    /// Each body's lever on the axis when they were joined. A spring's stiffness follows from these, not from the pose.
    pub levers: [f32; 2],
    /// The force and the torque that break it, or `f32::MAX`.
    pub strength: [f32; 2],
    pub traits: JointTraits,
    /// For a gear, one of each joint's.
    pub bodies: [u32; 2],
    /// The joints of a gear.
    pub coupled: [u32; 2],
    /// The next joint of each body, and the one before.
    pub next: [u32; 2],
    pub previous: [u32; 2],
    /// How many gears couple it.
    pub gears: u64,
}

impl JointRecord {
    pub fn set_limits(&mut self, limits: Option<[f64; 2]>) {
        self.limits = limits.unwrap_or_default().map(|limit| limit as f32);
        self.traits.set(JointTraits::LIMITS, limits.is_some());
    }

    pub fn set_motor(&mut self, motor: Option<Motor>) {
        self.motor = motor.map_or([0.0; 2], |motor| [motor.speed as f32, motor.max_force as f32]);
        self.traits.set(JointTraits::MOTOR, motor.is_some());
    }

    pub fn set_spring(&mut self, spring: Option<Spring>) {
        self.spring = spring.map_or([0.0; 2], |spring| [spring.hertz as f32, spring.damping as f32]);
        if !self.traits.has(JointTraits::TETHER | JointTraits::GEAR) {
            self.rest = spring.map_or(0.0, |spring| spring.target as f32);
        }
        self.traits.set(JointTraits::SPRING, spring.is_some());
    }

    pub fn set_strength(&mut self, force_and_torque: [Option<f64>; 2]) {
        self.strength = force_and_torque.map(|most| most.map_or(f32::MAX, |most| most as f32));
    }

    /// Which of its ends `body` is at.
    pub fn end(&self, body: u32) -> usize {
        usize::from(self.bodies[1] == body)
    }
}

/// What a step leaves of a joint. The solver has the same in lanes.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct JointState<F = f32> {
    /// Of the last substep: along the axis, across it, and about the anchor.
    pub impulses: [F; 3],
    /// The mean force and torque on the second body.
    pub load: [F; 3],
    /// The greatest force and torque of any substep.
    pub peaks: [F; 2],
    /// What the limits and the motor do in the first row, and in the last.
    pub modes: [F; 2],
    /// In a group, the size and the tension of the impulse that ballast is added for. In a net, the linear and the
    /// angular error that its spring has.
    pub strain: [F; 2],
    /// The rest is for groups alone: the slow part of each body's spin, and of a tether's sideways speed, each
    /// times the root of its ballast.
    pub trends: [F; 3],
    /// 1 if the last substep upset its group.
    pub upset: F,
}

/// A [`JointState`] as it is stored: the bits of its numbers in order.
pub(crate) type JointBits = [u32; 16];

impl<F: Copy> JointState<F> {
    #[inline(always)]
    pub fn from_array([a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, upset]: [F; 16]) -> Self {
        Self {
            impulses: [a, b, c],
            load: [d, e, f],
            peaks: [g, h],
            modes: [i, j],
            strain: [k, l],
            trends: [m, n, o],
            upset,
        }
    }

    #[inline(always)]
    pub fn to_array(self) -> [F; 16] {
        let Self {
            impulses: [a, b, c],
            load: [d, e, f],
            peaks: [g, h],
            modes: [i, j],
            strain: [k, l],
            trends: [m, n, o],
            upset,
        } = self;
        [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, upset]
    }
}

impl JointState {
    pub fn from_bits(bits: JointBits) -> Self {
        Self::from_array(bits.map(f32::from_bits))
    }

    pub fn to_bits(self) -> JointBits {
        self.to_array().map(f32::to_bits)
    }
}
