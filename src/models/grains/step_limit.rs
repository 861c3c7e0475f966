//! The longest substep that follows a world's springs. With `x = h √(kn / m)` for the lightest grain:
//!
//! ```text
//! x ≤ π / (√2 HIT_SUBSTEPS)              a hit of two such grains is resolved
//! 6 x² + 12 √2 ζ x ≤ STABLE              a close packing of them is stable, with its dashpots
//! h² kt (6 / m + 15 r² / I) ≤ STABLE     and so are their spins
//! ```

use std::f64::consts::{PI, SQRT_2};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{Grains, damping_ratio};
use crate::def::check::show;
use crate::profile::zone;
use crate::store::{Flags, Store};
use crate::tasks::{Scheduler, ranges};
use crate::{Error, Settings};

const HIT_SUBSTEPS: f64 = 8.0;
/// Leapfrog is stable up to 4.
const STABLE: f64 = 3.6;
/// Hertz's contact is taken at this overlap, as a share of the radius, beyond which his theory does not hold.
const DEEPEST: f32 = 0.05;

pub(super) fn check(law: &Grains, scheduler: &Scheduler, settings: &Settings, store: &Store) -> Result<(), Error> {
    let [normal, tangent, loss] = extremes(law, scheduler, store);
    let own = settings.pair_materials.iter().filter_map(|pair| pair.restitution);
    let ratio = f64::from(damping_ratio(own.fold(1.0 - loss, f64::min) as f32));
    let damped = SQRT_2 * ratio;
    let x = (PI / (SQRT_2 * HIT_SUBSTEPS)).min((damped * damped + STABLE / 6.0).sqrt() - damped);
    let longest = (x / normal.sqrt()).min((STABLE / tangent).sqrt());
    let substeps = f64::from(settings.substeps);
    if settings.dt <= longest * substeps {
        return Ok(());
    }
    let (dt, needed) = (rounded_down(longest * substeps), libm::ceil(settings.dt / longest));
    let cause = format!(
        "is too long for the stiffness of these grains; the longest that would do is {} s with {substeps} substeps, and this \
         one needs {needed} substeps",
        show(dt)
    );
    Err(Error::invalid("dt", cause))
}

/// The most that any awake grain has of `kn / m`, of `kt (6 / m + 15 r² / I)`, and of one less its restitution.
fn extremes(law: &Grains, scheduler: &Scheduler, store: &Store) -> [f64; 3] {
    let (layout, catalog, all) = (store.layout(), &*store.catalog, [0; 3].map(AtomicU32::new));
    let is_sensor = |slot: usize| catalog.seen.has(Flags::SENSOR) && store.flags(slot).has(Flags::SENSOR);
    scheduler.run(zone!("check the step"), ranges(layout.len(), layout.tile_len.max(1)), |_, rows| {
        let slots = (layout.base + rows.start..layout.base + rows.end).filter(|&slot| store.motion[slot][3] > 0.0);
        let mut most = [0.0_f32; 3];
        for slot in slots.filter(|&slot| !is_sensor(slot)) {
            let (shape, inverse_mass) = (&catalog.shape_data[slot], store.motion[slot][3]);
            let (patch, slope) = if law.is_hertzian { (shape.radius * DEEPEST.sqrt(), 1.5) } else { (1.0, 1.0) };
            let turning = 6.0 * inverse_mass + 15.0 * shape.radius * shape.radius * catalog.inertia[slot].inverse;
            let own = [slope * patch * inverse_mass, patch * turning, 1.0 - shape.restitution];
            most = std::array::from_fn(|which| if own[which] > most[which] { own[which] } else { most[which] });
        }
        // The bits of numbers that are not negative are in the same order as the numbers.
        all.iter().zip(most).for_each(|(all, most)| _ = all.fetch_max(most.to_bits(), Relaxed));
    });
    let [normal, tangent, loss] = all.map(|bits| f64::from(f32::from_bits(bits.into_inner())));
    [normal * f64::from(law.normal), tangent * f64::from(law.tangent), loss]
}

/// To three digits.
fn rounded_down(value: f64) -> f64 {
    let exponent = libm::floor(libm::log10(value)) - 2.0;
    format!("{}e{exponent}", libm::floor(value / libm::pow(10.0, exponent))).parse().unwrap_or(value)
}
