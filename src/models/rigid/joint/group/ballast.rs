//! Inertia that is added where a load is too stiff for the substep.
//!
//! Impulses `λ` at arms `r` resist a body's turning like a spring of `k = Σ |r| |λ|`, and a tether of length `L` resists
//! sideways motion with `k = λ / L`: geometric stiffness (Andrews, Teichmann and Kry, 2017). That is unstable once `h k`
//! exceeds the inertia, so *ballast* brings the inertia up to `2 h k`.
//!
//! Each substep begins with the ballast at the slow *trend* of the speed. So it damps what shakes, and leaves a steady
//! spin alone. It is added at rest, so it brings no energy.

use super::super::super::constants::TREND_SHARE;
use crate::simd::Float;

#[derive(Clone, Copy)]
pub(super) struct Ballast<F> {
    pub inertia: F,
    /// As the last solve left it.
    pub speed: F,
    pub trend: F,
}

impl<F: Float> Ballast<F> {
    /// From what was [`stored`](Self::stored). It must be [`set`](Self::set), and then [resumed](Self::resume).
    #[inline(always)]
    pub fn new(stored: F) -> Self {
        Self { inertia: stored.all(f32::MAX), speed: stored, trend: stored }
    }

    /// What lasts between steps is its energy, since an edit may change the inertia that it needs.
    #[inline(always)]
    pub fn stored(&self) -> F {
        self.trend * self.inertia.sqrt()
    }

    #[inline(always)]
    pub fn resume(&mut self) {
        self.trend = self.trend * self.inertia.sqrt().inverse();
        self.speed = self.trend;
    }

    /// What brings `own` up to the stiffness `h k`.
    #[inline(always)]
    pub fn needed(stiffness: F, own: F) -> F {
        (stiffness * 2.0 - own).at_least_zero()
    }

    #[inline(always)]
    pub fn set(&mut self, inertia: F) {
        let kept = F::select(inertia.above(self.inertia), self.inertia / inertia, inertia.all(1.0));
        *self = Self { inertia, speed: self.speed * kept, trend: self.trend * kept };
    }

    /// The speed once the ballast, which starts at the trend, has met an inertia of `own`.
    #[inline(always)]
    pub fn slowed(&self, own: F) -> F {
        self.speed + (self.trend - self.speed) * self.inertia * (self.inertia + own).inverse()
    }

    /// Takes the trend a little nearer to the speed, and never beyond it or against it.
    #[inline(always)]
    pub fn follow(&mut self) {
        let Self { speed, trend, .. } = *self;
        self.trend = (trend + (speed - trend) * TREND_SHARE).clamp(speed.min(speed.all(0.0)), speed.at_least_zero());
    }
}
