//! What a surface is made of, and which others it meets.

use super::{Model, check};
use crate::Error;
use crate::limits::MAX_COEFFICIENT;

/// How a surface grips and bounces.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The Coulomb coefficient; in the arcade model, the share of the sliding speed that one response removes.
    /// A pair uses the geometric mean. Default 0.6.
    pub friction: f64,
    /// The share of the speed of approach that a bounce returns, from 0 to 1. A pair uses the larger. Default 0.
    pub restitution: f64,
    /// Rigid model: rolling is resisted by a torque of this coefficient × radius × normal force. Default 0.
    pub rolling_resistance: f64,
}

impl Default for Material {
    fn default() -> Self {
        Self { friction: 0.6, restitution: 0.0, rolling_resistance: 0.0 }
    }
}

impl Material {
    setters! { friction: f64, restitution: f64, rolling_resistance: f64 }

    pub(crate) fn validate(&self, model: Model) -> Result<(), Error> {
        check::within("friction", self.friction, 0.0..=MAX_COEFFICIENT)?;
        check::within("restitution", self.restitution, 0.0..=1.0)?;
        check::within("rolling_resistance", self.rolling_resistance, 0.0..=MAX_COEFFICIENT)?;
        if model == Model::Arcade && self.friction > 1.0 {
            let cause = format!("is a share in the arcade model, from 0 to 1, not {}", check::show(self.friction));
            return Err(Error::unsupported("friction", cause));
        }
        if model != Model::Rigid && self.rolling_resistance != 0.0 {
            let cause = format!("the {model} model has no rolling resistance; use the rigid model");
            return Err(Error::unsupported("rolling_resistance", cause));
        }
        Ok(())
    }
}

/// Two shapes collide when each one's mask has a bit of the other's category.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "CollisionGroups", alias = "CollisionLayers")]
pub struct Filter {
    /// The groups that this shape belongs to. Default 1.
    pub category: u64,
    /// The groups that this shape collides with. Default all.
    pub mask: u64,
}

impl Default for Filter {
    fn default() -> Self {
        Self::new(1, u64::MAX)
    }
}

impl Filter {
    /// A member of the groups in `category` that collides with those in `mask`.
    pub const fn new(category: u64, mask: u64) -> Self {
        Self { category, mask }
    }

    setters! { category: u64, mask: u64 }
}
