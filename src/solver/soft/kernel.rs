//! One substep of one soft contact.

use super::law::Law;
use crate::lanes::{Float, Lanes, Mask, V2};
use crate::tuning::SOFT_HARD_HIT;

/// Centres count as at least this share of their reach apart, which gives them a direction.
pub(super) const LEAST_DISTANCE: f32 = 1e-4;

pub(super) struct Touch<F> {
    /// From the first centre, or the nearest point of a wall, to the second centre.
    pub apart: V2<F>,
    /// Of the second, as the first sees it.
    pub velocity: V2<F>,
    /// The distance at which they first touch.
    pub reach: F,
    /// The reduced mass.
    pub mass: F,
}

/// What a contact does to the second ball. The first gets the opposite.
pub(super) struct Kick<F> {
    pub normal: V2<F>,
    pub impulse: F,
    /// Seconds for which the old velocities still hold. There is none unless some lane has a hard hit.
    pub wait: Option<F>,
}

impl<F: Float> Touch<F> {
    /// `ROUND` says that the first is a ball and not a flat wall.
    #[inline(always)]
    pub fn kick<L: Lanes<F = F, M = F::Mask>, const ROUND: bool>(&self, l: L, law: &Law) -> Kick<F> {
        let distance = self.apart.length();
        let (inverse, overlap) = (distance.inverse(), self.reach - distance);
        let normal = self.apart * inverse;
        let closing = -self.velocity.dot(normal);

        // The cap depends on distance alone, so the force stays conservative.
        let cap = self.mass * overlap * law.stiffest;
        let force = law.force(l, self.reach * inverse, self.reach, overlap.positive()).least(cap);
        let impulse = (force * law.h + self.mass * closing * law.damping).at_least_zero().only(overlap.positive());

        let hard = (closing * law.h).above((distance.least(self.reach) * SOFT_HARD_HIT).most(-overlap));
        if !hard.any() {
            return Kick { normal, impulse, wait: None };
        }
        let (wait, hits) = if ROUND { self.time_to_touch(law.h) } else { ((-overlap).at_least_zero() / closing, hard) };
        let (hard, then) = (hard & hits, self.apart + self.velocity * wait);
        let normal = if ROUND { V2::pick(hard, then * then.length().inverse(), normal) } else { normal };
        let reflection = (-self.velocity.dot(normal) * self.mass * 2.0).at_least_zero();
        Kick { normal, impulse: F::pick(hard, reflection, impulse), wait: Some(wait.only(hard)) }
    }

    /// When two closing balls first touch, and whether that is within `h`.
    #[inline(always)]
    fn time_to_touch(&self, h: f32) -> (F, F::Mask) {
        let velocity = self.velocity;
        let (outside, approach) = (self.apart.dot(self.apart) - self.reach * self.reach, -self.apart.dot(velocity));
        let miss = self.apart.cross(velocity);
        let discriminant = velocity.dot(velocity) * self.reach * self.reach - miss * miss;
        let wait = outside.at_least_zero() * (approach + discriminant.at_least_zero().root()).inverse();
        (wait, discriminant.positive() & wait.at_most(wait.all(h)))
    }
}
