//! What holds for a whole world.

use std::fmt;
use std::str::FromStr;

use super::{PairMaterial, check};
use crate::Error;
use crate::limits::*;

/// What a contact does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Model {
    /// Rigid-body dynamics, with rotation, Coulomb friction, restitution and joints.
    #[default]
    Rigid,
    /// The cheap response of 2D games: contacts change position and linear velocity, never spin.
    Arcade,
    /// Balls that give way and push back by a force law.
    Soft,
    /// Discs with springs of a given stiffness, and friction: the discrete element method.
    #[doc(alias = "DEM")]
    Grains,
}

impl Model {
    pub(crate) const ALL: [Self; 4] = [Self::Rigid, Self::Arcade, Self::Soft, Self::Grains];

    /// Whether its dynamic bodies are balls that push with a force.
    pub(crate) fn has_particles(self) -> bool {
        matches!(self, Self::Soft | Self::Grains)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Rigid => "rigid",
            Self::Arcade => "arcade",
            Self::Soft => "soft",
            Self::Grains => "grains",
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Model {
    type Err = Error;

    /// Reads `rigid`, `arcade`, `soft` or `grains`, in any letter case.
    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|model| model.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::invalid("model", format!("must be rigid, arcade, soft or grains, not {name:?}")))
    }
}

/// The definition of a world. Units are SI, and y points up.
///
/// ```
/// # use jostle::{Model, Settings};
/// let cloud = Settings::default().model(Model::Soft).gravity([0.0, 0.0]).wrap_x([-50.0, 50.0]);
/// assert_eq!(cloud.substeps, 4);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The acceleration of free fall. Default `[0, -10]`.
    pub gravity: [f64; 2],
    /// Seconds in a step. Default 1/60.
    pub dt: f64,
    /// Solver passes in a step. Default 4.
    pub substeps: u32,
    /// What a contact does. Default rigid.
    pub model: Model,
    /// Whether resting bodies stop costing time. Default true.
    pub sleep: bool,
    /// Soft model: the scale of the force law, in newtons. Default 0.125.
    pub stiffness: f64,
    /// Soft model: the exponent of the force law. Default 5.
    pub exponent: f64,
    /// Soft model: the rate, per second, at which a touching pair's speed along the normal decays. Default 0.
    pub contact_damping: f64,
    /// Grains: the spring along the normal, in newtons a metre. Default 1000.
    pub normal_stiffness: f64,
    /// Grains: the spring along the surface. By default a third of that, at which discs slip as fast as they bounce.
    pub tangent_stiffness: Option<f64>,
    /// Grains: in pascals. With it, Hertz and Mindlin's law for spheres takes the place of those two springs.
    pub youngs_modulus: Option<f64>,
    /// Grains: for that law. Default 0.3.
    pub poisson_ratio: f64,
    /// Grains: the work of adhesion, in joules a square metre. A contact holds `2π × cohesion × reduced radius`. Default 0.
    pub cohesion: f64,
    /// Soft model and grains: shears a cell that wraps both ways, so that `vx` grows with `y` at this rate per second.
    /// Nothing sleeps meanwhile. Default 0.
    #[doc(alias = "lees_edwards")]
    pub shear_rate: f64,
    /// Arcade model: a contact that slides slower than this sticks. Default 0.01.
    pub static_friction_speed: f64,
    /// Makes the world periodic in x, between `[low, high]`.
    pub wrap_x: Option<[f64; 2]>,
    /// Makes the world periodic in y, between `[low, high]`.
    pub wrap_y: Option<[f64; 2]>,
    /// Whether steps record events. Default false.
    pub events: bool,
    /// The least speed of approach that makes a hit event. Default 1.
    pub hit_speed: f64,
    /// Sorted by their ids, the lower of which comes first.
    pub(crate) pair_materials: Vec<PairMaterial>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: [0.0, -10.0],
            dt: 1.0 / 60.0,
            substeps: 4,
            model: Model::Rigid,
            sleep: true,
            stiffness: 0.125,
            exponent: 5.0,
            contact_damping: 0.0,
            normal_stiffness: 1e3,
            tangent_stiffness: None,
            youngs_modulus: None,
            poisson_ratio: 0.3,
            cohesion: 0.0,
            shear_rate: 0.0,
            static_friction_speed: 0.01,
            wrap_x: None,
            wrap_y: None,
            events: false,
            hit_speed: 1.0,
            pair_materials: Vec::new(),
        }
    }
}

impl Settings {
    setters! {
        gravity: [f64; 2], dt: f64, substeps: u32, model: Model, sleep: bool, stiffness: f64, exponent: f64,
        contact_damping: f64, static_friction_speed: f64, wrap_x: [f64; 2], wrap_y: [f64; 2], events: bool,
        hit_speed: f64, normal_stiffness: f64, tangent_stiffness: f64, youngs_modulus: f64, poisson_ratio: f64,
        cohesion: f64, shear_rate: f64,
    }

    /// Sets how two materials meet, in place of any earlier rule for them. One that gives no value removes that.
    #[must_use]
    pub fn pair_material(mut self, mut pair: PairMaterial) -> Self {
        pair.ids.sort_unstable();
        let first = self.pair_materials.partition_point(|known| known.ids < pair.ids);
        let end = first + usize::from(self.find_pair_material(pair.ids).is_some());
        self.pair_materials.splice(first..end, (pair != PairMaterial::new(pair.ids[0], pair.ids[1])).then_some(pair));
        self
    }

    /// All those rules, in the order of their ids.
    pub fn pair_materials(&self) -> &[PairMaterial] {
        &self.pair_materials
    }

    #[inline]
    pub(crate) fn find_pair_material(&self, [a, b]: [u32; 2]) -> Option<&PairMaterial> {
        let place = self.pair_materials.binary_search_by_key(&[a.min(b), a.max(b)], |pair| pair.ids);
        place.ok().map(|place| &self.pair_materials[place])
    }

    /// Seconds in a substep.
    pub(crate) fn substep(&self) -> f32 {
        (self.dt / f64::from(self.substeps)) as f32
    }

    /// Under shear even a body at rest has neighbours that move.
    pub(crate) fn sleeps(&self) -> bool {
        self.sleep && self.shear_rate == 0.0
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        check::vector("gravity", self.gravity, MAX_ACCELERATION)?;
        check::within("dt", self.dt, MIN_DT..=MAX_DT)?;
        check::within("substeps", self.substeps.into(), 1.0..=MAX_SUBSTEPS.into())?;
        check::positive("stiffness", self.stiffness)?;
        check::within("stiffness", self.stiffness, 0.0..=MAX_FORCE)?;
        check::within("exponent", self.exponent, MIN_EXPONENT..=MAX_EXPONENT)?;
        check::rate("contact_damping", self.contact_damping)?;
        check::within("static_friction_speed", self.static_friction_speed, 0.0..=MAX_SPEED)?;
        check::within("hit_speed", self.hit_speed, 0.0..=MAX_SPEED)?;
        for pair @ &PairMaterial { ids: [a, b], .. } in &self.pair_materials {
            pair.validate(self.model).map_err(|error| error.within(format_args!("pair_materials[{a}, {b}]")))?;
        }
        for (place, wrap) in [("wrap_x", self.wrap_x), ("wrap_y", self.wrap_y)] {
            let Some([low, high]) = wrap else { continue };
            check::interval(place, [low, high], -MAX_COORDINATE..=MAX_COORDINATE)?;
            if high - low < MIN_SIZE {
                return Err(Error::invalid(place, format!("the edges must be at least {MIN_SIZE:e} apart")));
            }
        }
        self.validate_grains()
    }

    fn validate_grains(&self) -> Result<(), Error> {
        for (place, value) in
            [("normal_stiffness", Some(self.normal_stiffness)), ("youngs_modulus", self.youngs_modulus)]
        {
            value.map_or(Ok(()), |value| {
                check::positive(place, value).and(check::within(place, value, 0.0..=MAX_FORCE))
            })?;
        }
        check::within("tangent_stiffness", self.tangent_stiffness.unwrap_or_default(), 0.0..=MAX_FORCE)?;
        let has_springs = self.normal_stiffness != Self::default().normal_stiffness || self.tangent_stiffness.is_some();
        if self.model == Model::Grains && self.youngs_modulus.is_some() && has_springs {
            return Err(Error::invalid("youngs_modulus", "takes the place of the two stiffnesses, so leave those out"));
        }
        check::within("poisson_ratio", self.poisson_ratio, 0.0..=0.5)?;
        check::within("cohesion", self.cohesion, 0.0..=MAX_FORCE)?;
        check::within("shear_rate", self.shear_rate, -MAX_RATE..=MAX_RATE)?;
        match (self.wrap_x, self.wrap_y) {
            _ if self.shear_rate == 0.0 => Ok(()),
            _ if !self.model.has_particles() => {
                Err(Error::unsupported("shear_rate", "only a cell of the soft or the grains model can shear"))
            }
            (Some(_), Some([low, high])) if self.shear_rate.abs() * (high - low) <= MAX_SPEED => Ok(()),
            (Some(_), Some(_)) => {
                Err(Error::invalid("shear_rate", format!("would slide the cell at over {MAX_SPEED:e} m/s")))
            }
            _ => Err(Error::invalid("shear_rate", "needs both `wrap_x` and `wrap_y`")),
        }
    }
}
