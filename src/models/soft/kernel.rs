//! One substep of one soft contact. With distance `d`, contact distance `c`, reduced mass `m` and closing speed `u`:
//!
//! ```text
//! F = min(stiffness ((d/c)^-exponent - 1), m (c - d) STIFFEST / h²)      while d < c
//! P = max(0, F h + m u (1 - exp(-contact_damping h)))                    the impulse, along the line of centres
//! ```
//!
//! A hit too hard for the substep, `u h > HARD_HIT d`, is an elastic reflection at the time of impact: `P = 2 m u`.

use super::{HARD_HIT, Soft};
use crate::models::particles::{Meeting, Response};
use crate::simd::{Float, Lanes, Mask, V2};

#[inline(always)]
pub(super) fn respond<L: Lanes, const ROUND: bool>(l: L, law: &Soft, meeting: &Meeting<L::F>) -> Response<L::F> {
    let &Meeting { apart, velocity, contact_distance, mass, .. } = meeting;
    let distance = apart.length();
    let (inverse, overlap) = (distance.inverse(), contact_distance - distance);
    let normal = apart * inverse;
    let closing = -velocity.dot(normal);

    // The cap depends on distance alone, so the force stays conservative.
    let cap = mass * overlap * law.stiffest;
    let force = law.force(l, contact_distance * inverse, contact_distance, overlap.positive()).min(cap);
    let impulse = (force * law.h + mass * closing * law.damping).at_least_zero().masked(overlap.positive());

    let hard = (closing * law.h).above((distance.min(contact_distance) * HARD_HIT).max(-overlap));
    if !hard.any() {
        return Response::central(normal, impulse, None);
    }
    let (wait, hits) = if ROUND { time_to_touch(meeting, law.h) } else { ((-overlap).at_least_zero() / closing, hard) };
    let (hard, then) = (hard & hits, apart + velocity * wait);
    let normal = if ROUND { V2::select(hard, then * then.length().inverse(), normal) } else { normal };
    let reflection = (-velocity.dot(normal) * mass * 2.0).at_least_zero();
    Response::central(normal, L::F::select(hard, reflection, impulse), Some(wait.masked(hard)))
}

/// When two closing balls first touch, and whether that is within `h`.
#[inline(always)]
fn time_to_touch<F: Float>(&Meeting { apart, velocity, contact_distance, .. }: &Meeting<F>, h: f32) -> (F, F::Mask) {
    let (outside, approach) = (apart.dot(apart) - contact_distance * contact_distance, -apart.dot(velocity));
    let miss = apart.cross(velocity);
    let discriminant = velocity.dot(velocity) * contact_distance * contact_distance - miss * miss;
    let wait = outside.at_least_zero() * (approach + discriminant.at_least_zero().sqrt()).inverse();
    (wait, discriminant.positive() & wait.at_most(wait.all(h)))
}
