//! What moves a body by itself.

use super::{BodyKind, Model, check};
use crate::Error;
use crate::limits::{MAX_ANGLE, MAX_COORDINATE, MAX_FORCE, MAX_MASS, MAX_RATE, MIN_MASS};

/// Acts on a body in every step. See [`World::set_drive`](crate::World::set_drive).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Drive {
    /// Shakes a kinematic body. Its pose is a constant plus the amplitudes times `sin(phase + 2π frequency t)`.
    #[non_exhaustive]
    Oscillation {
        /// Of x, y and the angle.
        amplitude: [f64; 3],
        /// In hertz.
        frequency: f64,
        /// In radians, now.
        phase: f64,
    },
    /// Takes a kinematic body through a table of poses, evenly from each to the next. It rests before and after them.
    #[non_exhaustive]
    Path {
        /// Rows of a time, x, y and the angle. The times must rise.
        poses: Vec<[f64; 4]>,
        /// Whether it starts again from the first when it comes to the last, which should then be the same pose.
        repeat: bool,
        /// Where in the table it is now.
        time: f64,
    },
    /// A constant load on a dynamic body. Like gravity, it lets the body sleep.
    #[non_exhaustive]
    Force {
        /// Through its centre of mass.
        force: [f64; 2],
        /// In newton metres.
        torque: f64,
    },
    /// Makes a piston of a kinematic body, for the models whose dynamic bodies are all balls. Along the force it moves until
    /// its contacts bear that; across it, it keeps its velocity.
    #[non_exhaustive]
    Press {
        /// In newtons.
        force: [f64; 2],
        /// In kilograms. It has no weight.
        mass: f64,
    },
}

impl Drive {
    /// An [`Oscillation`](Self::Oscillation).
    pub fn oscillation(amplitude: [f64; 3], frequency: f64, phase: f64) -> Self {
        Self::Oscillation { amplitude, frequency, phase }
    }

    /// A [`Path`](Self::Path), at its time 0.
    pub fn path(poses: impl IntoIterator<Item = [f64; 4]>, repeat: bool) -> Self {
        Self::Path { poses: poses.into_iter().collect(), repeat, time: 0.0 }
    }

    /// A [`Force`](Self::Force).
    pub fn force(force: [f64; 2], torque: f64) -> Self {
        Self::Force { force, torque }
    }

    /// A [`Press`](Self::Press).
    pub fn press(force: [f64; 2], mass: f64) -> Self {
        Self::Press { force, mass }
    }

    /// The kind of body that it moves.
    pub(crate) fn kind(&self) -> BodyKind {
        if matches!(self, Self::Force { .. }) { BodyKind::Dynamic } else { BodyKind::Kinematic }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let large = |place: &str, value: f64| check::within(place, value, -MAX_COORDINATE..=MAX_COORDINATE);
        match self {
            Self::Oscillation { amplitude, frequency, phase } => {
                amplitude.iter().try_for_each(|&amplitude| large("amplitude", amplitude))?;
                check::within("frequency", *frequency, 0.0..=MAX_RATE)?;
                check::within("phase", *phase, -MAX_ANGLE..=MAX_ANGLE)
            }
            Self::Path { poses, .. } if poses.is_empty() => Err(Error::invalid("poses", "needs at least one row")),
            Self::Path { poses, time, .. } => {
                for (row, pose) in poses.iter().enumerate() {
                    let place = format!("poses[{row}]");
                    pose.iter().try_for_each(|&number| large(&place, number))?;
                    if row > 0 && pose[0] <= poses[row - 1][0] {
                        return Err(Error::invalid(place, "its time must be later than the one before"));
                    }
                }
                large("time", *time)
            }
            Self::Force { force, torque } => {
                check::vector("force", *force, MAX_FORCE)?;
                check::within("torque", *torque, -MAX_FORCE..=MAX_FORCE)
            }
            Self::Press { force, mass } => {
                check::vector("force", *force, MAX_FORCE)?;
                if glam::DVec2::from(*force).try_normalize().is_none() {
                    return Err(Error::invalid("force", "gives the direction, so it cannot be zero"));
                }
                check::within("mass", *mass, MIN_MASS..=MAX_MASS)
            }
        }
    }

    pub(crate) fn check_body(&self, kind: BodyKind, model: Model) -> Result<(), Error> {
        match self {
            Self::Press { .. } if !model.has_particles() => Err(Error::unsupported(
                "type",
                format!("in the {model} model, make the lid dynamic and give it a force"),
            )),
            _ if kind == self.kind() => Ok(()),
            Self::Force { .. } => Err(Error::invalid("body", "a force needs a dynamic body")),
            _ => Err(Error::invalid("body", "this drive needs a kinematic body")),
        }
    }
}
