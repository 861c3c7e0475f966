//! The definition of a body.

use super::{Filter, Material, Model, Shape, check};
use crate::Error;
use crate::limits::*;

const DEFAULT_DENSITY: f64 = 1.0;

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BodyKind {
    /// Gravity, forces and contacts.
    #[default]
    Dynamic,
    /// Nothing.
    Static,
    /// Its own velocity, which no contact changes.
    Kinematic,
}

/// The definition of a body: a shape, a starting state and a material.
///
/// ```
/// # use jostle::{Body, Shape};
/// let ball = Body::dynamic(Shape::circle(0.5)).at([0.0, 5.0]).restitution(0.8);
/// assert_eq!(ball.material.restitution, 0.8);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// What moves the body.
    pub kind: BodyKind,
    /// The shape, in the body's frame.
    pub shape: Shape,
    /// Where the shape's origin is.
    pub position: [f64; 2],
    /// The turn about the shape's origin, in radians, counter-clockwise.
    pub angle: f64,
    /// The velocity of the centre of mass.
    pub velocity: [f64; 2],
    /// Radians per second, counter-clockwise.
    pub spin: f64,
    /// Kilograms per square metre. Default 1. On a static or kinematic body, 0 stands for the default.
    pub density: f64,
    /// The mass in kilograms, which overrides the density.
    /// On a static or kinematic body, 0 stands for none.
    pub mass: Option<f64>,
    /// The centre of mass, in the body's frame. By default it follows from the shape.
    #[doc(alias = "center_of_mass")]
    pub centre: Option<[f64; 2]>,
    /// About the centre of mass, in kilogram square metres. By default it is the shape's, about the shape's own centre.
    pub inertia: Option<f64>,
    /// The surface, unless a part of a compound has its own.
    pub material: Material,
    /// What the body collides with, unless a part of a compound says otherwise.
    pub filter: Filter,
    /// Whether torques leave the body unturned.
    pub fixed_rotation: bool,
    /// Multiplies gravity for this body. Default 1.
    pub gravity_scale: f64,
    /// The rate, per second, at which velocity decays.
    pub linear_damping: f64,
    /// The rate, per second, at which spin decays.
    pub angular_damping: f64,
    /// Whether the body is also swept against moving bodies. Every body is swept against static ones.
    pub bullet: bool,
    /// Whether the body only reports overlaps and exerts no force.
    pub sensor: bool,
    /// The side from which the body is solid, as a direction in its own frame: `[0, 1]` makes a platform that others
    /// can jump up through.
    pub one_way: Option<[f64; 2]>,
    /// Whether it takes part. One that does not keeps its pose and its velocity for later, and its joints are idle.
    /// Default true.
    pub enabled: bool,
    /// Whether it may fall asleep. One that may not keeps its island awake. Default true.
    pub can_sleep: bool,
    /// Whether it starts asleep. It does not if it moves, or if a body that is awake lies near it or is joined to it.
    pub asleep: bool,
    /// A number of the caller's, kept with the body.
    pub user_data: u64,
}

impl Body {
    /// A body of the given kind, at rest at the origin.
    pub fn new(kind: BodyKind, shape: Shape) -> Self {
        Self {
            kind,
            shape,
            position: [0.0; 2],
            angle: 0.0,
            velocity: [0.0; 2],
            spin: 0.0,
            density: DEFAULT_DENSITY,
            mass: None,
            centre: None,
            inertia: None,
            material: Material::default(),
            filter: Filter::default(),
            fixed_rotation: false,
            gravity_scale: 1.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            bullet: false,
            sensor: false,
            one_way: None,
            enabled: true,
            can_sleep: true,
            asleep: false,
            user_data: 0,
        }
    }

    /// A body that gravity, forces and contacts move.
    pub fn dynamic(shape: Shape) -> Self {
        Self::new(BodyKind::Dynamic, shape)
    }

    /// A body that never moves.
    #[doc(alias = "static")]
    pub fn fixed(shape: Shape) -> Self {
        Self::new(BodyKind::Static, shape)
    }

    /// A body that keeps its velocity, whatever it meets.
    pub fn kinematic(shape: Shape) -> Self {
        Self::new(BodyKind::Kinematic, shape)
    }

    /// Sets [`position`](field@Self::position).
    #[must_use]
    pub fn at(self, position: [f64; 2]) -> Self {
        Self { position, ..self }
    }

    /// Sets the material's [`friction`](field@Material::friction).
    #[must_use]
    pub fn friction(self, friction: f64) -> Self {
        Self { material: self.material.friction(friction), ..self }
    }

    /// Sets the material's [`restitution`](field@Material::restitution).
    #[must_use]
    pub fn restitution(self, restitution: f64) -> Self {
        Self { material: self.material.restitution(restitution), ..self }
    }

    /// Sets the material's [`rolling_resistance`](field@Material::rolling_resistance).
    #[must_use]
    pub fn rolling_resistance(self, rolling_resistance: f64) -> Self {
        Self { material: self.material.rolling_resistance(rolling_resistance), ..self }
    }

    /// Sets the material's [`surface_speed`](field@Material::surface_speed).
    #[must_use]
    pub fn surface_speed(self, surface_speed: f64) -> Self {
        Self { material: self.material.surface_speed(surface_speed), ..self }
    }

    /// Sets the material's [`id`](field@Material::id).
    #[must_use]
    pub fn material_id(self, id: u32) -> Self {
        Self { material: self.material.id(id), ..self }
    }

    /// Sets the filter's [`group`](field@Filter::group).
    #[must_use]
    pub fn group(self, group: i32) -> Self {
        Self { filter: self.filter.group(group), ..self }
    }

    /// Sets the filter's [`category`](field@Filter::category).
    #[must_use]
    pub fn category(self, category: u64) -> Self {
        Self { filter: self.filter.category(category), ..self }
    }

    /// Sets the filter's [`mask`](field@Filter::mask).
    #[must_use]
    pub fn mask(self, mask: u64) -> Self {
        Self { filter: self.filter.mask(mask), ..self }
    }

    setters! {
        angle: f64, velocity: [f64; 2], spin: f64, density: f64, mass: f64, material: Material, filter: Filter,
        fixed_rotation: bool, gravity_scale: f64, linear_damping: f64, angular_damping: f64, bullet: bool, sensor: bool,
        one_way: [f64; 2], user_data: u64, centre: [f64; 2], inertia: f64, enabled: bool, can_sleep: bool, asleep: bool,
    }

    /// What moves it for now.
    pub(crate) fn effective_kind(&self) -> BodyKind {
        if self.enabled { self.kind } else { BodyKind::Static }
    }

    /// Box2D's users give a body that is not dynamic a density of 0. That counts as none given, so that the body has a
    /// mass if it is made dynamic later.
    pub(crate) fn effective_density(&self) -> f64 {
        if self.kind != BodyKind::Dynamic && self.density == 0.0 { DEFAULT_DENSITY } else { self.density }
    }

    /// Likewise for a mass of 0.
    pub(crate) fn effective_mass(&self) -> Option<f64> {
        self.mass.filter(|&mass| self.kind == BodyKind::Dynamic || mass != 0.0)
    }

    /// Checks every number. Faults of geometry, such as a crossed outline, show when the shape is split into colliders.
    pub(crate) fn validate(&self, model: Model) -> Result<(), Error> {
        self.shape.validate(model).map_err(|error| error.within("shape"))?;
        self.material.validate(model)?;
        self.validate_motion()?;
        check::positive("density", self.effective_density())?;
        if let Some(mass) = self.effective_mass() {
            check::within("mass", mass, MIN_MASS..=MAX_MASS)?;
        }
        self.validate_balance()?;
        Self::validate_one_way(self.one_way, model)?;
        if model.has_particles() && self.kind == BodyKind::Dynamic && !matches!(self.shape, Shape::Circle { .. }) {
            let cause = format!("a dynamic body in the {model} model must be a circle, not a {}", self.shape.name());
            return Err(Error::unsupported("shape", cause));
        }
        Ok(())
    }

    pub(crate) fn validate_balance(&self) -> Result<(), Error> {
        self.centre.map_or(Ok(()), |centre| check::vector("centre", centre, MAX_SIZE))?;
        self.inertia.map_or(Ok(()), |inertia| check::within("inertia", inertia, INERTIA))
    }

    pub(crate) fn validate_one_way(one_way: Option<[f64; 2]>, model: Model) -> Result<(), Error> {
        if let Some(direction) = one_way {
            check::direction("one_way", direction)?;
            if model.has_particles() {
                return Err(Error::unsupported("one_way", format!("the {model} model has no one-way bodies")));
            }
        }
        Ok(())
    }

    fn validate_motion(&self) -> Result<(), Error> {
        check::position("position", self.position)?;
        check::angle("angle", self.angle)?;
        check::velocity("velocity", self.velocity)?;
        check::spin("spin", self.spin)?;
        check::within("gravity_scale", self.gravity_scale, -MAX_COEFFICIENT..=MAX_COEFFICIENT)?;
        check::rate("linear_damping", self.linear_damping)?;
        check::rate("angular_damping", self.angular_damping)?;
        if self.kind == BodyKind::Static && (self.velocity != [0.0; 2] || self.spin != 0.0) {
            let place = if self.velocity != [0.0; 2] { "velocity" } else { "spin" };
            return Err(Error::invalid(place, "a static body cannot move; make it kinematic"));
        }
        Ok(())
    }
}

impl AsRef<Body> for Body {
    fn as_ref(&self) -> &Body {
        self
    }
}
