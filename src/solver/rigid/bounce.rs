//! Restitution.
//!
//! A hit is resolved in the substep in which it happens, as a collision of its two bodies alone, so it can never add
//! energy and a row of balls hands a blow along. The bodies get their new velocities at once, and are shifted so that
//! the substep ends where the true path, with its corner, would.

use super::Tempo;
use super::batch::{BOUNCY, UNCONSTRAINED};
use super::passes::{Part, Pass};
use crate::lanes::{Float, Lanes, Mask};
use crate::solver::rows::Bodies;

pub(super) struct Bounce<'a> {
    pub tempo: &'a Tempo,
    pub any_hit: bool,
}

impl Pass for Bounce<'_> {
    fn wants(&self, uses: u8) -> bool {
        uses & BOUNCY != 0
    }

    #[inline(always)]
    fn run<L: Lanes, const P: usize, const C: usize, const FREE: bool>(
        &mut self,
        l: L,
        part: Part<P, C>,
        bodies: &mut Bodies,
    ) {
        let (Part { batch, extra, totals, at, .. }, h) = (part, self.tempo.h);
        let (mut ends, mut travel) =
            (batch.gather::<L, FREE>(l, bodies.velocity, at), batch.gather::<L, FREE>(l, bodies.travel, at));
        let (normal, arms) = (l.load2(&batch.normal, at), batch.load_arms(l, at));
        let (mut closing, mut gaps, mut hits) = ([l.zero(); P], [l.zero(); P], [l.mask(0); P]);
        for point in 0..P {
            closing[point] = -ends.parting(normal, arms[point], 1.0);
            gaps[point] = (l.load(&batch.first_gap[point], at)
                + travel.parting(normal, arms[point], self.tempo.elapsed))
            .at_least_zero();
            let loaded = l.load(&batch.impulse[point], at).positive();
            let slowest = L::F::pick(loaded, l.load(&extra.bounce_speed[1], at), l.load(&extra.bounce_speed[0], at));
            hits[point] = closing[point].above(slowest) & gaps[point].below(closing[point] * h);
        }
        if !(hits[0] | hits[P - 1]).any() {
            return;
        }
        self.any_hit = true;

        let (restitution, pull) = (l.load(&extra.restitution, at), l.load(&extra.pull, at));
        let (mut wanted, mut delay) = ([l.splat(UNCONSTRAINED); P], l.splat(h));
        for point in 0..P {
            let (gain, lag) = rebound(closing[point], gaps[point], pull, restitution, h);
            wanted[point] = L::F::pick(hits[point], gain, wanted[point]);
            delay = L::F::pick(hits[point], lag.least(delay), delay);
        }
        let impulses = batch.settle(l, at, [l.zero(); P], wanted);
        let (before, mut load) = (ends, l.zero());
        ends.push(normal, arms, impulses);
        for point in 0..P {
            l.accumulate(&mut totals[2 * point], at, impulses[point]);
            load = load + impulses[point];
        }
        let slip = batch.rub(l, at, &mut ends, l.zero(), load);
        l.accumulate(&mut totals[1], at, slip);

        // The spare row gets the change too, or the next substep would repeat it. Lanes without a hit keep their
        // bits, because whether they run at all depends on the width.
        let (mut free, hit) = (batch.gather::<L, FREE>(l, bodies.spare, at), hits[0] | hits[P - 1]);
        for (old, new, free, travel) in
            [(before.a, &mut ends.a, &mut free.a, &mut travel.a), (before.b, &mut ends.b, &mut free.b, &mut travel.b)]
        {
            let (linear, angular) = (new.linear - old.linear, new.angular - old.angular);
            new.set_where(!hit, old.linear, old.angular);
            free.set_where(hit, free.linear + linear, free.angular + angular);
            travel.set_where(hit, travel.linear - linear * delay, travel.angular - angular * delay);
        }
        batch.scatter(l, bodies.velocity, at, &ends);
        batch.scatter(l, bodies.spare, at, &free);
        batch.scatter(l, bodies.travel, at, &travel);
    }
}

/// The parting speed that a hit adds, and for how much of the substep the old speed still applies.
///
/// A substep's velocity is that of its middle. This follows the parabola from the substep's start to the touch and on
/// to its end, so a perfectly elastic ball returns to its height however the touch falls within the substep.
#[inline(always)]
fn rebound<F: Float>(closing: F, gap: F, pull: F, restitution: F, h: f32) -> (F, F) {
    let start = (closing - pull * (0.5 * h)).at_least_zero();
    let impact = (start * start + pull * gap * 2.0).at_least_zero().root();
    let left = (-(gap * 2.0 * (start + impact).inverse()) + h).at_least_zero();
    let leaving = restitution * impact;
    let parting = (leaving + pull * (-left + 0.5 * h)).at_least_zero();
    let end_gap = ((leaving - pull * left * 0.5) * left).at_least_zero();
    let gain = closing + parting;
    (gain, ((gap + parting * h - end_gap) * gain.inverse()).between(gap.all(-h), gap.all(h)))
}
