//! One substep of one contact of grains. With overlap `δ > 0`, normal `n`, tangent `t`, the second's velocity `v` as the first
//! sees it, and reduced radius `R`:
//!
//! ```text
//! P  = kn δ - c v·n                         the push; the normal force is P - 2π cohesion R
//! Ft = Ft - h kt (v·t - ωa ra - ωb rb)      within ± friction |P|
//! M  = M - h kt R² (ωb - ωa)                within ± rolling_resistance R |P|, and damped (Ai and others, 2011)
//! ```
//!
//! With Hertz and Mindlin's law, `kn` and `kt` go with `√(R δ)` and `c` with its root. While the pair parts, `Ft` then shrinks
//! with `kt`, or the spring would give back more than it took (Thornton, Cummins and Cleary, 2013).

use super::{Grains, Terms};
use crate::models::particles::{Meeting, Response};
use crate::simd::{Float, Lanes};

/// The dashpot against rolling, as a share of `c R²`.
const ROLLING_DAMPING: f32 = 0.25;

/// All forces are kept as their impulses in a substep.
#[inline(always)]
pub(super) fn respond<L: Lanes>(
    l: L,
    at: usize,
    law: &Grains,
    terms: &Terms,
    meeting: &Meeting<L::F>,
) -> Response<L::F> {
    let &Meeting { apart, velocity, contact_distance, spins, memory: [mut tangent, mut rolling], .. } = meeting;
    let distance = apart.length();
    let (normal, overlap) = (apart * distance.inverse(), contact_distance - distance);
    let (touching, parting) = (overlap.positive(), velocity.dot(normal));
    let radius = if law.needs_radius() { l.load(&terms.radius, at) } else { l.zero() };

    let (mut spring, mut shear_spring) = (l.splat(law.normal * law.h), l.splat(law.tangent * law.h * law.h));
    let mut damping = l.load(&terms.damping, at);
    if law.is_hertzian {
        let overlap = overlap.at_least_zero();
        let (patch, last_patch) =
            ((radius * overlap).sqrt(), (radius * (overlap + parting.at_least_zero() * law.h)).sqrt());
        (spring, shear_spring, damping) = (spring * patch, shear_spring * patch, damping * patch.sqrt());
        let kept = L::F::select(patch.below(last_patch), patch * last_patch.inverse(), l.splat(1.0));
        (tangent, rolling) = (tangent * kept, rolling * kept);
    }
    let push = spring * overlap - damping * parting;

    let lever = l.load(&terms.lever, at);
    let levers = [lever, contact_distance - lever];
    let mut slip = normal.cross(velocity) - spins[0] * levers[0] - spins[1] * levers[1];
    if law.conveys {
        slip = slip + l.load(&terms.surface_speed, at);
    }
    let limit = l.load(&terms.friction, at) * push.abs();
    tangent = (tangent - shear_spring * slip).clamp(-limit, limit).masked(touching);
    let mut torques = [-(tangent * levers[0]), -(tangent * levers[1])];

    if law.rolls {
        let (roll, limit) =
            ((spins[1] - spins[0]) * radius * radius, l.load(&terms.rolling_resistance, at) * radius * push.abs());
        rolling = (rolling - shear_spring * roll).clamp(-limit, limit).masked(touching);
        let torque = (rolling - damping * roll * ROLLING_DAMPING).clamp(-limit, limit).masked(touching);
        torques = [torques[0] - torque, torques[1] + torque];
    } else {
        rolling = l.zero();
    }
    let impulse = (push - radius * (law.adhesion * law.h)).masked(touching);
    Response { normal, impulse, touching, wait: None, memory: [tangent, rolling], torques }
}
