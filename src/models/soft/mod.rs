//! The soft model: a law of force for the [particle core](super::particles) that depends on distance alone.

mod custom;
mod kernel;

use std::sync::Arc;

pub(crate) use custom::CustomLaw;
pub use custom::ForceLaw;

use super::particles::{Law, MIN_DISTANCE, Meeting, Response};
use crate::Settings;
use crate::simd::{Column, Float, Lanes, Mask, V2};
use crate::store::Store;
use custom::ask;

/// A hit that closes more than this share of the distance in one substep is reflected, not integrated.
const HARD_HIT: f32 = 0.15;
/// The force is capped at a spring whose squared angular frequency is this, per substep.
const STIFFEST: f32 = 0.5;
/// Binary places to which an exponent is honoured.
const FRACTION_BITS: u32 = 20;

/// A world's law, and the other constants of its contacts.
#[derive(Clone, Default)]
pub(crate) struct Soft {
    h: f32,
    /// The share of a touching pair's closing speed that one substep removes.
    damping: f32,
    /// The squared angular frequency at which the force is capped.
    stiffest: f32,
    stiffness: f64,
    exponent: f64,
    /// The exponent's whole part after its first bit, from the top bit down, and then a one that marks its end.
    whole: u32,
    /// The exponent's binary fraction, from the top bit down.
    fraction: u32,
    custom: Option<Arc<dyn ForceLaw>>,
}

impl Law for Soft {
    type Terms = ();

    const GRIPS: bool = false;
    const MAX_SKIN: f32 = 0.08;

    fn configure(&mut self, settings: &Settings, _: &Store) {
        let (h, &Settings { stiffness, exponent, contact_damping, .. }) =
            (settings.dt / f64::from(settings.substeps), settings);
        let fixed_point = libm::round(exponent * f64::from(1 << FRACTION_BITS)) as u32;
        let (whole, fraction) = (fixed_point >> FRACTION_BITS, fixed_point << (32 - FRACTION_BITS));
        *self = Self {
            h: h as f32,
            damping: -libm::expm1(-contact_damping * h) as f32,
            stiffest: STIFFEST / (h * h) as f32,
            stiffness,
            exponent,
            whole: (whole << 1 | 1) << whole.max(1).leading_zeros(),
            fraction,
            custom: self.custom.take(),
        };
    }

    #[inline(always)]
    fn respond<L: Lanes, const ROUND: bool>(&self, l: L, _: usize, _: &(), meeting: &Meeting<L::F>) -> Response<L::F> {
        kernel::respond::<L, ROUND>(l, self, meeting)
    }

    fn energy(&self, _: &Store, _: [usize; 2], distance: f64, contact_distance: f64) -> f64 {
        let (n, lowered) = ((distance / contact_distance).max(MIN_DISTANCE.into()), self.exponent - 1.0);
        match &self.custom {
            _ if n >= 1.0 => 0.0,
            Some(custom) => custom.energy(n, contact_distance),
            None if lowered == 0.0 => self.stiffness * contact_distance * (-libm::log(n) - (1.0 - n)),
            None => self.stiffness * contact_distance * (libm::expm1(-lowered * libm::log(n)) / lowered - (1.0 - n)),
        }
    }
}

impl Soft {
    pub fn new(custom: &CustomLaw) -> Self {
        Self { custom: custom.law.clone(), ..Self::default() }
    }

    /// The force in the `touching` lanes, where `squeeze` is `1 / n`.
    #[inline(always)]
    fn force<L: Lanes>(&self, l: L, squeeze: L::F, contact_distance: L::F, touching: L::M) -> L::F {
        if let Some(custom) = self.custom.as_deref() {
            let mut inputs = [Column::default(); 2];
            l.store2(&mut inputs, 0, V2::new(squeeze.inverse(), contact_distance));
            return l.load(&ask(custom, &inputs, touching.bits()), 0);
        }
        // Squares for the whole part and square roots for the fraction: exact operations, unlike `powf`.
        let (mut power, mut whole) = (squeeze, self.whole);
        while whole << 1 != 0 {
            power = if whole >> 31 != 0 { power * power * squeeze } else { power * power };
            whole <<= 1;
        }
        let (mut repeated_sqrt, mut fraction) = (squeeze, self.fraction);
        while fraction != 0 {
            repeated_sqrt = repeated_sqrt.sqrt();
            power = if fraction >> 31 != 0 { power * repeated_sqrt } else { power };
            fraction <<= 1;
        }
        (power - 1.0) * self.stiffness as f32
    }
}
