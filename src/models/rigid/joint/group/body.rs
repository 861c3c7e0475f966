//! A body in a group.

use super::super::super::batch::End;
use super::super::super::constants::MIN_GYRATION;
use super::super::link::Moved;
use super::ballast::Ballast;
use super::solve::Goal;
use crate::simd::{Float, Indices, V2};

#[derive(Clone, Copy)]
pub(super) struct Velocity<F> {
    pub linear: V2<F>,
    pub angular: F,
}

pub(super) struct Body<F> {
    /// Its slot.
    pub roots: Indices,
    /// As a solve leaves it, with the inertia `I*` that includes the ballast.
    pub now: End<F>,
    pub inverse_inertia: F,
    /// `I / I*`.
    pub share: F,
    /// Its row, as the contacts have left it.
    pub given: Velocity<F>,
    /// What the joints have added to that in this substep, or in the last, which the next repeats.
    applied: Velocity<F>,
    /// Its inertia is a multiple of the body's own.
    pub ballast: Ballast<F>,
    /// When it was last measured, and how far impacts have shifted it since, over `h`.
    pub moved: Moved<F>,
    pub shifted: Velocity<F>,
    /// `k`, and its longest arm.
    pub stiffness: F,
    pub reach: F,
}

impl<F: Float> Body<F> {
    #[inline(always)]
    pub fn new(roots: Indices, now: End<F>, moved: Moved<F>) -> Self {
        let (End { linear, angular, inverse_inertia, .. }, zero) = (now, now.angular.all(0.0));
        let (given, none) = (Velocity { linear, angular }, Velocity { linear: V2::both(zero), angular: zero });
        let (share, ballast) = (zero.all(1.0), Ballast::new(zero));
        Self {
            roots,
            now,
            inverse_inertia,
            share,
            given,
            applied: none,
            ballast,
            moved,
            shifted: none,
            stiffness: zero,
            reach: zero,
        }
    }

    /// Sets the ballast for its stiffness.
    #[inline(always)]
    pub fn weigh(&mut self, h: f32) {
        let (gyration, one) = (self.reach * MIN_GYRATION, self.share.all(1.0));
        let least = gyration * gyration * 0.5 / self.now.inverse_mass;
        self.ballast.set(Ballast::needed((self.stiffness * h).max(least) * self.inverse_inertia, one));
        self.set_share(one / (self.ballast.inertia + 1.0));
    }

    /// In the lanes that `snap`, raises `I*` for its stiffness: for the rest of the substep if that `lasts`.
    #[inline(always)]
    pub fn stiffen(&mut self, snap: F::Mask, h: f32, lasts: bool) {
        let (one, stiffness) = (self.share.all(1.0), self.stiffness * h * self.inverse_inertia);
        let needed = Ballast::needed(stiffness, one);
        if lasts {
            self.ballast.set(F::select(snap, needed, self.ballast.inertia));
        }
        self.set_share(F::select(snap, one / (needed + 1.0), self.share));
    }

    #[inline(always)]
    fn set_share(&mut self, share: F) {
        (self.share, self.now.inverse_inertia) = (share, self.inverse_inertia * share);
    }

    /// Sets the velocity that a solve starts from. For a push that is without the joints' impulses.
    #[inline(always)]
    pub fn rewind(&mut self, goal: Goal) {
        let Velocity { linear, angular } = self.given;
        let (linear, angular, steady) = match goal {
            Goal::Lead | Goal::Push => {
                (linear - self.applied.linear, angular - self.applied.angular, self.ballast.trend)
            }
            Goal::Correct => (self.shifted.linear, self.shifted.angular, angular.all(0.0)),
            Goal::Project | Goal::Relax => (linear, angular, self.ballast.speed),
        };
        (self.now.linear, self.now.angular) = (linear, angular + (angular - steady) * (self.share - 1.0));
    }

    /// Its velocity once the ballast has slowed it.
    #[inline(always)]
    pub fn slowed(&self) -> End<F> {
        End { angular: self.now.angular + (self.now.angular - self.ballast.trend) * (self.share - 1.0), ..self.now }
    }

    /// The lanes in which a solve has changed its velocity by more than `speed`, or by `spin` times its size.
    #[inline(always)]
    pub fn is_upset(&self, speed: F, spin: f32) -> F::Mask {
        let (linear, angular) =
            (self.now.linear - self.given.linear, (self.now.angular - self.given.angular) * self.reach);
        let least = (self.reach * spin).min(speed);
        (linear.dot(linear) + angular * angular).above(least * least)
    }

    /// Notes that in some lanes the row is getting the velocity of a solve.
    #[inline(always)]
    pub fn commit(&mut self, lanes: F::Mask) {
        let Self { now, given, applied, .. } = self;
        let axes = [
            (now.linear.x, &mut given.linear.x, &mut applied.linear.x),
            (now.linear.y, &mut given.linear.y, &mut applied.linear.y),
            (now.angular, &mut given.angular, &mut applied.angular),
        ];
        for (now, given, applied) in axes {
            applied.set_where(lanes, *applied + (now - *given));
            given.set_where(lanes, now);
        }
        self.ballast.speed.set_where(lanes, now.angular);
    }
}
