//! The definition of a joint.

use super::{Model, check};
use crate::Error;
use crate::limits::*;

/// What a joint holds fixed. Anchors and axes are in world space, at the bodies' poses when they are joined, unless
/// the joint has [`local_anchors`](field@Joint::local_anchors).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum JointKind {
    /// A hinge. Its limits, motor and spring act on the angle.
    Revolute {
        /// The point that the bodies turn about.
        anchor: [f64; 2],
    },
    /// A rod; with limits, a rope that is free between two lengths; with a spring, a spring.
    Distance {
        /// The end on the first body.
        anchor_a: [f64; 2],
        /// The end on the second body.
        anchor_b: [f64; 2],
        /// The length at rest. By default, the distance between the anchors.
        length: Option<f64>,
    },
    /// A slider. Its limits, motor and spring act on the displacement along the axis.
    Prismatic {
        /// A point on the line of displacement.
        anchor: [f64; 2],
        /// The direction of displacement, which turns with the first body.
        axis: [f64; 2],
    },
    /// No relative motion at all. With a spring, it bends at the anchor.
    Weld {
        /// The point at which the bodies are joined.
        anchor: [f64; 2],
    },
    /// A wheel on a suspension. Its spring and limits act along the axis, and its motor turns the wheel.
    Wheel {
        /// The hub.
        anchor: [f64; 2],
        /// The direction of the suspension, which turns with the first body.
        axis: [f64; 2],
    },
    /// Draws a point of the second body towards a target, by the joint's spring.
    #[non_exhaustive]
    Target {
        /// The point of the second body.
        anchor: [f64; 2],
        /// Where it is drawn to. This moves with the first body.
        target: [f64; 2],
        /// The largest force that it pulls with.
        max_force: f64,
    },
    /// Ties two revolute, prismatic or wheel joints together, each by what its motor would drive. See
    /// [`World::couple`](crate::World::couple).
    #[non_exhaustive]
    Gear {
        /// How far the second joint goes for each radian or metre of the first.
        ratio: f64,
    },
}

impl JointKind {
    /// The joint's `type` in a scene file.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Revolute { .. } => "revolute",
            Self::Distance { .. } => "distance",
            Self::Prismatic { .. } => "prismatic",
            Self::Weld { .. } => "weld",
            Self::Wheel { .. } => "wheel",
            Self::Target { .. } => "target",
            Self::Gear { .. } => "gear",
        }
    }

    fn validate(&self) -> Result<(), Error> {
        match *self {
            Self::Revolute { anchor } | Self::Weld { anchor } => check::position("anchor", anchor),
            Self::Prismatic { anchor, axis } | Self::Wheel { anchor, axis } => {
                check::position("anchor", anchor)?;
                check::direction("axis", axis)
            }
            Self::Distance { anchor_a, anchor_b, length } => {
                check::position("anchor_a", anchor_a)?;
                check::position("anchor_b", anchor_b)?;
                length.map_or(Ok(()), |length| check::within("length", length, 0.0..=MAX_COORDINATE))
            }
            Self::Target { anchor, target, max_force } => {
                check::position("anchor", anchor)?;
                check::position("target", target)?;
                check::within("max_force", max_force, 0.0..=MAX_FORCE)
            }
            Self::Gear { ratio } => check::within("ratio", ratio, -MAX_COEFFICIENT..=MAX_COEFFICIENT),
        }
    }
}

/// Drives a joint's second body relative to its first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motor {
    /// The speed to reach, in metres or radians per second.
    pub speed: f64,
    /// The largest force that the motor exerts; on an angle, the largest torque.
    pub max_force: f64,
}

impl Motor {
    /// A motor that works towards `speed` with at most `max_force`.
    pub const fn new(speed: f64, max_force: f64) -> Self {
        Self { speed, max_force }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        check::within("motor.speed", self.speed, -MAX_SPEED..=MAX_SPEED)?;
        check::within("motor.max_force", self.max_force, 0.0..=MAX_FORCE)
    }
}

/// A spring, given by how it swings, so that it suits bodies of any mass.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spring {
    /// Swings per second without damping. At 0 the spring exerts no force.
    pub hertz: f64,
    /// The damping ratio: 0 swings for ever, and 1 just fails to overshoot.
    pub damping: f64,
    /// The angle or travel at which it is at rest, measured as the joint's limits are. Default 0. Distance and target
    /// joints have none.
    pub target: f64,
}

impl Spring {
    /// A spring of that frequency and damping ratio.
    pub const fn new(hertz: f64, damping: f64) -> Self {
        Self { hertz, damping, target: 0.0 }
    }

    setters! { target: f64 }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        check::rate("spring.hertz", self.hertz)?;
        check::within("spring.damping", self.damping, 0.0..=MAX_COEFFICIENT)?;
        check::within("spring.target", self.target, -MAX_COORDINATE..=MAX_COORDINATE)
    }
}

/// The definition of a joint, without the two bodies that it joins. Only the rigid model has joints.
///
/// ```
/// # use jostle::{Joint, Motor};
/// let elbow = Joint::revolute([0.0, 1.0]).limits([-1.0, 1.0]).motor(Motor::new(2.0, 50.0));
/// assert!(!elbow.collide);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "Constraint")]
pub struct Joint {
    /// What the joint holds fixed.
    pub kind: JointKind,
    /// `[low, high]`, measured from the pose at joining; for a distance joint, two lengths. Welds, target joints and
    /// gears have none.
    pub limits: Option<[f64; 2]>,
    /// For revolute, prismatic and wheel joints.
    pub motor: Option<Motor>,
    /// For all but gears, and required by wheel and target joints.
    pub spring: Option<Spring>,
    /// Whether the two bodies still collide with each other. Default false.
    pub collide: bool,
    /// The anchor on each body, in that body's own frame. They take the place of the kind's anchors and target, and its
    /// axis is then in the first body's frame.
    pub local_anchors: Option<[[f64; 2]; 2]>,
    /// The second body's angle less the first's, at which the joint's angle is 0. By default, that at joining.
    pub reference_angle: Option<f64>,
    /// The joint breaks after a step in which its [peak force](crate::JointRef::peak_force) is greater than this.
    pub break_force: Option<f64>,
    /// Likewise for its [peak torque](crate::JointRef::peak_torque).
    pub break_torque: Option<f64>,
}

impl Joint {
    /// A joint of the given kind with no limits, motor or spring.
    pub fn new(kind: JointKind) -> Self {
        Self {
            kind,
            limits: None,
            motor: None,
            spring: None,
            collide: false,
            local_anchors: None,
            reference_angle: None,
            break_force: None,
            break_torque: None,
        }
    }

    /// A hinge at `anchor`.
    #[doc(alias = "hinge", alias = "pivot")]
    pub fn revolute(anchor: [f64; 2]) -> Self {
        Self::new(JointKind::Revolute { anchor })
    }

    /// A rod that keeps two points as far apart as they are now.
    #[doc(alias = "rope", alias = "rod")]
    pub fn distance(anchor_a: [f64; 2], anchor_b: [f64; 2]) -> Self {
        Self::new(JointKind::Distance { anchor_a, anchor_b, length: None })
    }

    /// A rod that holds two points `length` apart.
    pub fn distance_of(anchor_a: [f64; 2], anchor_b: [f64; 2], length: f64) -> Self {
        Self::new(JointKind::Distance { anchor_a, anchor_b, length: Some(length) })
    }

    /// A slider through `anchor` along `axis`.
    #[doc(alias = "slider")]
    pub fn prismatic(anchor: [f64; 2], axis: [f64; 2]) -> Self {
        Self::new(JointKind::Prismatic { anchor, axis })
    }

    /// A rigid bond at `anchor`.
    pub fn weld(anchor: [f64; 2]) -> Self {
        Self::new(JointKind::Weld { anchor })
    }

    /// A wheel with its hub at `anchor`, sprung along `axis`.
    pub fn wheel(anchor: [f64; 2], axis: [f64; 2], spring: Spring) -> Self {
        Self::new(JointKind::Wheel { anchor, axis }).spring(spring)
    }

    /// Draws the second body's point at `anchor` towards a target, which starts there, with at most `max_force`. Move
    /// the target with [`set_target`](crate::JointMut::set_target).
    #[doc(alias = "mouse", alias = "drag")]
    pub fn target(anchor: [f64; 2], spring: Spring, max_force: f64) -> Self {
        Self::target_at(anchor, anchor, spring, max_force)
    }

    /// The same with the target somewhere else from the start.
    pub fn target_at(anchor: [f64; 2], target: [f64; 2], spring: Spring, max_force: f64) -> Self {
        Self::new(JointKind::Target { anchor, target, max_force }).spring(spring)
    }

    /// A gear, for [`World::couple`](crate::World::couple): the second joint goes `ratio` times as far as the first.
    #[doc(alias = "coupling", alias = "rack", alias = "mimic")]
    pub fn gear(ratio: f64) -> Self {
        Self::new(JointKind::Gear { ratio })
    }

    setters! {
        limits: [f64; 2], motor: Motor, spring: Spring, collide: bool, local_anchors: [[f64; 2]; 2],
        reference_angle: f64, break_force: f64, break_torque: f64,
    }

    pub(crate) fn validate(&self, model: Model) -> Result<(), Error> {
        if model != Model::Rigid {
            return Err(Error::unsupported("", format!("the {model} model has no joints; use the rigid model")));
        }
        self.kind.validate()?;
        self.validate_options()?;
        if let Some(limits) = self.limits {
            let fewest = if matches!(self.kind, JointKind::Distance { .. }) { 0.0 } else { -MAX_COORDINATE };
            check::interval("limits", limits, fewest..=MAX_COORDINATE)?;
        }
        self.local_anchors.into_iter().flatten().try_for_each(|anchor| check::position("local_anchors", anchor))?;
        self.reference_angle.map_or(Ok(()), |angle| check::angle("reference_angle", angle))?;
        for (place, most) in [("break_force", self.break_force), ("break_torque", self.break_torque)] {
            most.map_or(Ok(()), |most| check::within(place, most, 0.0..=MAX_FORCE))?;
        }
        self.motor.as_ref().map_or(Ok(()), Motor::validate)?;
        self.spring.as_ref().map_or(Ok(()), Spring::validate)
    }

    pub(crate) fn validate_options(&self) -> Result<(), Error> {
        use JointKind::*;
        let lacks = |option| Err(Error::invalid(option, format!("a {} joint has no {option}", self.kind.name())));
        match self.kind {
            Weld { .. } | Target { .. } | Gear { .. } if self.limits.is_some() => lacks("limits"),
            Weld { .. } | Distance { .. } | Target { .. } | Gear { .. } if self.motor.is_some() => lacks("motor"),
            Gear { .. } if self.spring.is_some() => lacks("spring"),
            Gear { .. } if self.local_anchors.is_some() => lacks("local_anchors"),
            Gear { .. } if self.reference_angle.is_some() => lacks("reference_angle"),
            Distance { .. } | Target { .. } if self.spring.is_some_and(|spring| spring.target != 0.0) => {
                lacks("spring.target")
            }
            Wheel { .. } | Target { .. } if self.spring.is_none() => {
                Err(Error::invalid("spring", format!("a {} joint needs a spring", self.kind.name())))
            }
            _ => Ok(()),
        }
    }
}

impl AsRef<Joint> for Joint {
    fn as_ref(&self) -> &Joint {
        self
    }
}
