//! One substep of one soft contact.

use super::law::Law;
use crate::lanes::{Float, Lanes, Mask, V2};
use crate::tuning::{SOFT_HARD_HIT, SOFT_STIFFEST};

/// Centres count as at least this share of their reach apart, which gives them a direction.
pub(super) const LEAST_DISTANCE: f32 = 1e-4;

#[derive(Clone, Copy)]
pub(super) struct Ball<F> {
    pub travel: V2<F>,
    pub velocity: V2<F>,
    pub inverse_mass: F,
}

impl<F: Float> Ball<F> {
    #[inline(always)]
    pub fn new([x, y, vx, vy]: [F; 4], inverse_mass: F) -> Self {
        Self { travel: V2::new(x, y), velocity: V2::new(vx, vy), inverse_mass }
    }

    #[inline(always)]
    pub fn row(&self) -> [F; 4] {
        [self.travel.x, self.travel.y, self.velocity.x, self.velocity.y]
    }
}

pub(super) struct Touch<F> {
    /// From the first centre, or the nearest point of a wall, to the second centre.
    pub apart: V2<F>,
    /// The distance at which they first touch.
    pub reach: F,
    /// The reduced mass.
    pub mass: F,
}

impl<F: Float> Touch<F> {
    /// Kicks both and returns the impulse. `ROUND` says that the first is a ball and not a flat wall.
    #[inline(always)]
    pub fn push<L: Lanes<F = F, M = F::Mask>, const ROUND: bool>(
        &self,
        l: L,
        law: &Law,
        a: &mut Ball<F>,
        b: &mut Ball<F>,
    ) -> F {
        let (distance, velocity, h) = (self.apart.length(), b.velocity - a.velocity, law.h);
        let (inverse, overlap) = (distance.inverse(), self.reach - distance);
        let mut normal = self.apart * inverse;
        let closing = -velocity.dot(normal);

        // The cap depends on distance alone, so the force stays conservative.
        let cap = self.mass * overlap * (SOFT_STIFFEST / (h * h));
        let force = law.force(l, self.reach * inverse, self.reach, overlap.positive()).least(cap);
        let mut impulse = (force * h + self.mass * closing * law.damping).at_least_zero().only(overlap.positive());

        let stride = closing * h;
        let hard = stride.above(distance.least(self.reach) * SOFT_HARD_HIT) & stride.above(-overlap);
        if hard.any() {
            let (wait, hits) =
                if ROUND { self.time_to_touch(velocity, h) } else { ((-overlap).at_least_zero() / closing, hard) };
            let hard = hard & hits;
            if ROUND {
                let then = self.apart + velocity * wait;
                normal = V2::pick(hard, then * then.length().inverse(), normal);
            }
            impulse = F::pick(hard, (-velocity.dot(normal) * self.mass * 2.0).at_least_zero(), impulse);
            // The old velocities still hold until the touch.
            let lag = normal * (impulse * wait);
            a.travel = V2::pick(hard, a.travel + lag * a.inverse_mass, a.travel);
            b.travel = V2::pick(hard, b.travel - lag * b.inverse_mass, b.travel);
        }
        a.velocity = a.velocity - normal * (impulse * a.inverse_mass);
        b.velocity = b.velocity + normal * (impulse * b.inverse_mass);
        impulse
    }

    /// When two closing balls first touch, and whether that is within `h`.
    #[inline(always)]
    fn time_to_touch(&self, velocity: V2<F>, h: f32) -> (F, F::Mask) {
        let (outside, approach) = (self.apart.dot(self.apart) - self.reach * self.reach, -self.apart.dot(velocity));
        let miss = self.apart.cross(velocity);
        let discriminant = velocity.dot(velocity) * self.reach * self.reach - miss * miss;
        let wait = outside.at_least_zero() * (approach + discriminant.at_least_zero().root()).inverse();
        (wait, discriminant.positive() & wait.at_most(wait.all(h)))
    }
}
