//! A force law of the caller's own.

use std::any::Any;
use std::sync::Arc;

use super::Soft;
use crate::models::particles::Particles;
use crate::pipeline::solver::ContactModel;
use crate::simd::{Column, Float, set_bits};

/// A force law for the soft model, in place of `stiffness (n^-exponent - 1)`.
///
/// `reach` is the distance at which two shapes first touch, and `n` is their distance as a share of it, from 0 to 1.
/// All of a world's threads call the law. Results stay the same on every thread count as long as it is a pure function,
/// and on every CPU if it also avoids the standard library's `powf`, `exp` and trigonometry.
///
/// ```
/// use jostle::{ForceLaw, Model, Settings, World};
///
/// struct Hooke(f64);
///
/// impl ForceLaw for Hooke {
///     fn force(&self, n: f64, reach: f64) -> f64 {
///         self.0 * (1.0 - n) * reach
///     }
/// }
///
/// let mut world = World::new(Settings::default().model(Model::Soft))?;
/// world.set_force_law(Hooke(500.0))?;
/// # Ok::<(), jostle::Error>(())
/// ```
pub trait ForceLaw: Send + Sync + 'static {
    /// The force in newtons that pushes the shapes apart. A negative force, or NaN, counts as zero.
    fn force(&self, n: f64, reach: f64) -> f64;

    /// The energy in joules that the contact stores. By default the force is integrated numerically.
    fn energy(&self, n: f64, reach: f64) -> f64 {
        const STRIPS: u32 = 64;
        let width = (1.0 - n) / f64::from(STRIPS);
        let simpson = |strip: u32| {
            let force = |share: f64| self.force(n + (f64::from(strip) + share) * width, reach).max(0.0);
            force(0.0) + 4.0 * force(0.5) + force(1.0)
        };
        (0..STRIPS).map(simpson).sum::<f64>() * width * reach / 6.0
    }
}

/// The caller's law, if there is one.
#[derive(Clone, Default)]
pub(crate) struct CustomLaw {
    pub law: Option<Arc<dyn ForceLaw>>,
    /// The world was saved with one, which has not been set again.
    pub is_awaited: bool,
}

impl CustomLaw {
    /// Any other model than the soft one ignores it.
    pub fn hand_to(&self, model: &mut dyn ContactModel) {
        if let Some(soft) = (model as &mut dyn Any).downcast_mut::<Particles<Soft>>() {
            soft.law.custom.clone_from(&self.law);
        }
    }
}

/// A caller's forces in the `touching` lanes.
#[cold]
#[inline(never)]
pub(super) fn ask(law: &dyn ForceLaw, [n, contact_distance]: &[Column; 2], touching: u32) -> Column {
    let mut forces = Column::default();
    for lane in set_bits(touching) {
        forces.0[lane] = (law.force(n.0[lane].into(), contact_distance.0[lane].into()) as f32).at_least_zero();
    }
    forces
}
