//! What a surface is made of, and which others it meets.

use super::{Model, check};
use crate::Error;
use crate::limits::{MAX_COEFFICIENT, MAX_SPEED};

/// How a surface grips and bounces.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The Coulomb coefficient; in the arcade model, the share of the sliding speed that one response removes.
    /// A pair uses the geometric mean. Default 0.6.
    pub friction: f64,
    /// The share of the speed of approach that a bounce returns, from 0 to 1. A pair uses the larger. Default 0.
    pub restitution: f64,
    /// Rigid model and grains: rolling is resisted by a torque of this coefficient × radius × normal force. Default 0.
    pub rolling_resistance: f64,
    /// The speed at which the surface slides clockwise round its shape, so that the top of a belt runs along x. Friction
    /// carries others along. Default 0.
    #[doc(alias = "tangent_speed", alias = "conveyor")]
    pub surface_speed: f64,
    /// Names the material in a [`PairMaterial`]. Default 0.
    pub id: u32,
}

impl Default for Material {
    fn default() -> Self {
        Self { friction: 0.6, restitution: 0.0, rolling_resistance: 0.0, surface_speed: 0.0, id: 0 }
    }
}

impl Material {
    setters! { friction: f64, restitution: f64, rolling_resistance: f64, surface_speed: f64, id: u32 }

    pub(crate) fn validate(&self, model: Model) -> Result<(), Error> {
        check::within("friction", self.friction, 0.0..=MAX_COEFFICIENT)?;
        check::within("restitution", self.restitution, 0.0..=1.0)?;
        check::within("rolling_resistance", self.rolling_resistance, 0.0..=MAX_COEFFICIENT)?;
        check::within("surface_speed", self.surface_speed, -MAX_SPEED..=MAX_SPEED)?;
        if model == Model::Soft && self.surface_speed != 0.0 {
            return Err(Error::unsupported("surface_speed", "the soft model has no friction to carry others with"));
        }
        if model == Model::Arcade && self.friction > 1.0 {
            let cause = format!("is a share in the arcade model, from 0 to 1, not {}", check::show(self.friction));
            return Err(Error::unsupported("friction", cause));
        }
        if matches!(model, Model::Arcade | Model::Soft) && self.rolling_resistance != 0.0 {
            let cause = format!("the {model} model has no rolling resistance; use the rigid or the grains model");
            return Err(Error::unsupported("rolling_resistance", cause));
        }
        Ok(())
    }
}

/// How two materials grip and bounce on each other. What is left at `None` follows from their own values.
///
/// ```
/// # use jostle::{Body, PairMaterial, Settings, Shape};
/// let felt = Body::fixed(Shape::rect(10.0, 1.0)).material_id(1);
/// let nothing_bounces_on_felt = Settings::default().pair_material(PairMaterial::new(0, 1).restitution(0.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PairMaterial {
    /// The [`id`](field@Material::id) of each, in either order.
    pub ids: [u32; 2],
    /// In place of the geometric mean.
    pub friction: Option<f64>,
    /// In place of the larger.
    pub restitution: Option<f64>,
    /// Likewise.
    pub rolling_resistance: Option<f64>,
}

impl PairMaterial {
    /// For the materials with these ids, which may be the same. It changes nothing yet.
    pub const fn new(a: u32, b: u32) -> Self {
        Self { ids: [a, b], friction: None, restitution: None, rolling_resistance: None }
    }

    setters! { friction: f64, restitution: f64, rolling_resistance: f64 }

    pub(crate) fn validate(&self, model: Model) -> Result<(), Error> {
        if model == Model::Soft {
            return Err(Error::unsupported("", "the soft model has one force law for all pairs"));
        }
        let [friction, restitution, rolling_resistance] =
            [self.friction, self.restitution, self.rolling_resistance].map(Option::unwrap_or_default);
        Material { friction, restitution, rolling_resistance, ..Material::default() }.validate(model)
    }
}

/// Two shapes collide when each one's mask has a bit of the other's category, unless they share a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "CollisionGroups", alias = "CollisionLayers")]
pub struct Filter {
    /// The categories that this shape belongs to. Default 1.
    pub category: u64,
    /// The categories that this shape collides with. Default all.
    pub mask: u64,
    /// Shapes of the same negative group never collide, and those of the same positive one always do. Default 0: none.
    #[doc(alias = "group_index")]
    pub group: i32,
}

impl Default for Filter {
    fn default() -> Self {
        Self::new(1, u64::MAX)
    }
}

impl Filter {
    /// A member of the categories in `category` that collides with those in `mask`.
    pub const fn new(category: u64, mask: u64) -> Self {
        Self { category, mask, group: 0 }
    }

    setters! { category: u64, mask: u64, group: i32 }

    #[inline(always)]
    pub(crate) fn meets(self, other: Self) -> bool {
        if self.group != 0 && self.group == other.group {
            return self.group > 0;
        }
        (self.category & other.mask != 0) & (other.category & self.mask != 0)
    }

    /// Whether it meets every filter that `other` does.
    pub(crate) fn includes(self, other: Self) -> bool {
        let groups = self.group == other.group || (self.group >= 0 && other.group <= 0);
        groups && other.category & !self.category == 0 && other.mask & !self.mask == 0
    }
}
