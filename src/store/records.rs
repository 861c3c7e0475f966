//! The records in the store's columns. Kernels read the hot ones as rows of four numbers, so the order of fields
//! matters. All zeros is an empty slot.

use std::ops::{BitAnd, BitOr};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

use crate::BodyKind;
use crate::def::PartNotes;
use crate::geometry::Family;

/// Where a collider is. 32 bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Frame {
    /// The collider's origin is `coarse + fine`. Differences of these keep 48 bits without leaving `f32` lanes.
    pub coarse: Vec2,
    pub fine: Vec2,
    pub turn: Vec2,
    /// From the body's centre of mass to the collider's origin.
    pub arm: Vec2,
}

/// What the narrowphase needs of a collider's shape and material. 32 bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub(crate) struct ShapeData {
    pub half: Vec2,
    pub radius: f32,
    pub slop: f32,
    pub friction: f32,
    pub restitution: f32,
    pub root: u32,
    pub hull: u32,
}

/// How a root responds to forces; all zeros unless it is dynamic. 16 bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Inertia {
    pub inverse: f32,
    pub gravity_scale: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
}

/// A collider's size, and its place in its body. 32 bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Collider {
    /// Radii about the collider's origin: of a circle around it, and of one inside it.
    pub bounding_radius: f32,
    pub inner_radius: f32,
    /// The longest displacement that its box covers. Negative for a collider with an offset.
    pub max_lookahead: f32,
    pub rolling_resistance: f32,
    pub body: u32,
    /// The slot of the body's next collider, or zero.
    pub next: u32,
    /// The index of its [`Detail`], if it has one.
    pub detail: u32,
    pub flags: Flags,
}

/// What most colliders do without. 80 bytes.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct Detail {
    /// With an offset: its pose in the body's axes, from the origin of the body's shape.
    pub position: DVec2,
    pub turn: DVec2,
    pub angle: f64,
    pub one_way: DVec2,
    pub part: u32,
    pub group: i32,
    pub surface_speed: f32,
    pub material_id: u32,
    pub notes: Option<Arc<PartNotes>>,
}

impl Detail {
    pub const PLAIN: Self = Self {
        position: DVec2::ZERO,
        turn: DVec2::X,
        angle: 0.0,
        one_way: DVec2::ZERO,
        part: 0,
        group: 0,
        surface_speed: 0.0,
        material_id: 0,
        notes: None,
    };
}

/// What no step needs of a body. 64 bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BodyRecord {
    /// The centre of mass, in the shape's frame.
    pub centre: DVec2,
    pub user_data: u64,
    /// The mass with [`Flags::MASS_GIVEN`], else the density.
    pub weight: f64,
    /// As defined, whatever the body's kind is now.
    pub gravity_scale: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
    pub mass: f32,
    pub inertia: f32,
    pub flags: Flags,
    /// The island that it sleeps in, if any.
    pub island: u32,
    pub first_joint: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Flags(pub u32);

impl Flags {
    pub const DYNAMIC: Self = Self(1);
    pub const KINEMATIC: Self = Self(1 << 1);
    pub const STATIC: Self = Self(1 << 2);
    pub const BULLET: Self = Self(1 << 3);
    pub const FIXED_ROTATION: Self = Self(1 << 4);
    pub const MASS_GIVEN: Self = Self(1 << 5);
    pub const SET_ASIDE: Self = Self(1 << 6);
    pub const ONE_WAY: Self = Self(1 << 7);
    pub const STAYS_AWAKE: Self = Self(1 << 18);
    /// It is to fall asleep as the next step begins.
    pub const STARTS_ASLEEP: Self = Self(1 << 19);
    /// All of the above, which a body hands to its colliders.
    pub const OF_BODY: Self = Self(0xff | 3 << 18);
    // The rest belong to colliders alone.
    pub const SENSOR: Self = Self(1 << 8);
    pub const HAS_OFFSET: Self = Self(1 << 9);
    pub const BOX: Self = Self(1 << 10);
    pub const HULL: Self = Self(1 << 11);
    pub const ROLLING: Self = Self(1 << 12);
    pub const DAMPED: Self = Self(1 << 13);
    /// With an offset, and able to move.
    pub const MOVING_OFFSET: Self = Self(1 << 14);
    /// Its filter is not the default, which meets all others like it.
    pub const FILTERED: Self = Self(1 << 16);
    pub const GROUPED: Self = Self(1 << 17);
    /// A copy of another rank's dynamic body.
    pub const GHOST: Self = Self(1 << 27);
    /// Only in `Catalog::seen`: some body's centre of mass is not at its origin.
    pub const OFF_CENTRE: Self = Self(1 << 23);
    /// Likewise: some part is not number 0, some surface has a speed, and some body ignores another.
    pub const PARTS: Self = Self(1 << 24);
    pub const CONVEYS: Self = Self(1 << 25);
    pub const IGNORES: Self = Self(1 << 26);
    /// A slot is live if it has one of these.
    pub const LIVE: Self = Self(0b111);

    /// Whether any of `flags` is set.
    #[inline(always)]
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    pub fn without(self, flags: Self) -> Self {
        Self(self.0 & !flags.0)
    }

    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self(0) }
    }

    #[inline(always)]
    pub fn family(self) -> Family {
        match (self.has(Self::HULL), self.has(Self::BOX)) {
            (true, _) => Family::Hull,
            (_, true) => Family::RoundedBox,
            _ => Family::Circle,
        }
    }

    pub fn kind(self) -> BodyKind {
        match (self.has(Self::DYNAMIC), self.has(Self::KINEMATIC)) {
            (true, _) => BodyKind::Dynamic,
            (_, true) => BodyKind::Kinematic,
            _ => BodyKind::Static,
        }
    }
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Flags {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
