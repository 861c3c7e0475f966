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
}

impl Model {
    pub(crate) const ALL: [Self; 3] = [Self::Rigid, Self::Arcade, Self::Soft];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Rigid => "rigid",
            Self::Arcade => "arcade",
            Self::Soft => "soft",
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

    /// Reads `rigid`, `arcade` or `soft`, in any letter case.
    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|model| model.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::invalid("model", format!("must be rigid, arcade or soft, not {name:?}")))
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
        hit_speed: f64,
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
        Ok(())
    }
}
