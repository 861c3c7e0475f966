//! Which contacts take part in a round, as hits or as supports, and what each aims for.

use super::{BodyState, Phase, Task, add};
use crate::models::rigid::batch::UNCONSTRAINED;
use crate::models::rigid::constants::{AT_ONCE, ELASTIC_TOLERANCE, HIT_OVERRUN, LOSSY_TOLERANCE, SOFT_HIT};
use crate::models::rigid::contacts::with_batch;
use crate::models::rigid::impact::graph::Node;
use crate::models::rigid::impact::kernel::{Impact, Jacobian, Response, rebound, support_target};
use crate::simd::{BATCH, Float};
use crate::store::NONE;

impl Task<'_> {
    #[inline(always)]
    pub(super) fn consider_hit(&mut self, contact: usize) {
        let (Phase { h, elapsed, waits, .. }, Node { jacobian, hit_speed, restitution, .. }) =
            (self.phase, self.list.graph.nodes[contact]);
        let velocities = jacobian.along_normal(|body| self.bodies.velocity[body], 1.0);
        if !(velocities[0] < -hit_speed || velocities[1] < -hit_speed) {
            return;
        }
        let (separations, now) = (jacobian.separations(self.bodies.displacement, elapsed), self.time_of(&jacobian));
        let times = [0, 1].map(|point| {
            let closing = -velocities[point];
            let hits = closing > hit_speed && separations[point] < closing * (h * HIT_OVERRUN);
            if hits { Float::max(separations[point] / closing, now) } else { f32::MAX }
        });
        let time = Float::min(times[0], times[1]);
        if time == f32::MAX {
            // It is a hit of a later substep, whatever it was earlier in this one.
            return self.contacts.record_impact(contact, None);
        }
        if waits && self.pause(&jacobian, -Float::min(velocities[0], velocities[1]) * (h - time)) {
            return self.contacts.record_impact(contact, None);
        }
        let extra = self.contacts.bouncy(self.contacts.infos[contact / BATCH]).filter(|_| !waits);
        let (restitution, pull) = extra.map_or((0.0, 0.0), |extra| (restitution, extra.pull.0[contact % BATCH]));
        let (mut target, mut lag, mut speed) = ([UNCONSTRAINED; 2], h, 0.0);
        for (point, target) in target.iter_mut().enumerate() {
            if times[point] <= time + AT_ONCE * h {
                let closing = -velocities[point];
                let (parting, own_lag) = rebound(closing, closing * times[point], pull, restitution, h);
                (*target, lag, speed) = (parting, Float::min(lag, own_lag), Float::max(speed, closing));
            } else if restitution == 0.0 {
                *target = support_target(separations[point], velocities[point], time, h);
            }
        }

        let most = self.greatest_tolerance(jacobian.bodies);
        let tolerance =
            tolerances(speed, restitution, self.inverse_masses(jacobian.bodies)).map(|own| Float::min(own, most));
        let impact = self.impact(contact, jacobian, target, lag, tolerance);
        let window = AT_ONCE * h * Float::min(most / speed, 1.0);
        self.list.hits.push((Impact { bounces: restitution > 0.0, ..impact }, time - window));

        // A body that this hit hardly deflects need not hold its other hits back.
        for (body, deflected) in jacobian.bodies.into_iter().zip(self.deflected(jacobian.bodies)) {
            if deflected {
                let state = self.state(body);
                self.states[body as usize] = BodyState { earliest: Float::min(state.earliest, time), ..state };
            }
        }
    }

    /// Holds a body that carries a blow back by `overrun`, if the body that it hits has had no part in the impacts yet.
    /// Moving that one would disturb all that lies beyond it, before the blow gets there.
    fn pause(&mut self, jacobian: &Jacobian, overrun: f32) -> bool {
        let [a, b] = jacobian.bodies.map(|body| self.state(body).time > 0.0);
        let pauses = a != b && jacobian.bodies[0] != NONE;
        if pauses {
            let shift = [jacobian.normal.x, jacobian.normal.y, 0.0];
            let factors = if a { [-overrun, 0.0] } else { [0.0, overrun] };
            add(self.bodies.displacement, jacobian.bodies, [shift; 2], factors);
        }
        pauses
    }

    #[inline(always)]
    pub(super) fn consider_support(&mut self, contact: usize) {
        let (Phase { h, elapsed, .. }, jacobian) = (self.phase, self.list.graph.nodes[contact].jacobian);
        let (a, b) = (self.state(jacobian.bodies[0]), self.state(jacobian.bodies[1]));
        let velocities = jacobian.along_normal(|body| self.bodies.velocity[body], 1.0);
        let tolerance = Float::min(Float::min(a.tolerance, b.tolerance), self.greatest_tolerance(jacobian.bodies));
        if !Float::min(velocities[0], velocities[1]).below(-tolerance) {
            return;
        }
        let change = |body: usize| {
            let [x, y, spin] = if body as u32 == jacobian.bodies[0] { a.change } else { b.change };
            [x, y, spin, 0.0]
        };
        let (changes, time) = (jacobian.along_normal(change, 0.0), Float::max(a.time, b.time));
        let separations = jacobian.separations(self.bodies.displacement, elapsed);
        let target = |point: usize| support_target(separations[point], velocities[point] - changes[point], time, h);
        let target = [target(0), target(1)];
        if target[0] - velocities[0] > tolerance || target[1] - velocities[1] > tolerance {
            self.join(self.impact(contact, jacobian, target, time, [tolerance; 3]));
        }
    }

    #[inline(always)]
    fn impact(&self, contact: usize, jacobian: Jacobian, target: [f32; 2], time: f32, tolerance: [f32; 3]) -> Impact {
        let (contacts, info) = (&*self.contacts, self.contacts.infos[contact / BATCH]);
        let surface_speed = contacts.surface_speed(info, contact % BATCH);
        let response: Response = with_batch!(&contacts, info, |batch| batch.response(contact % BATCH, surface_speed));
        Impact {
            contact: contact as u32,
            jacobian,
            response,
            target,
            impulses: [0.0; 3],
            bounces: false,
            time,
            tolerance,
        }
    }

    /// The soft solver can be left no more than it copes with, or a thin body would pass through its neighbour.
    #[inline(always)]
    fn greatest_tolerance(&self, bodies: [u32; 2]) -> f32 {
        let size = |body: u32| self.colliders.get(body as usize).map_or(f32::MAX, |collider| collider.inner_radius);
        Float::min(size(bodies[0]), size(bodies[1])) * (SOFT_HIT / self.phase.h)
    }

    /// No hit can come before the last impulse on either body.
    fn time_of(&self, jacobian: &Jacobian) -> f32 {
        Float::max(self.state(jacobian.bodies[0]).time, self.state(jacobian.bodies[1]).time)
    }
}

/// By how much a hit at `speed` may miss its target by being too slow, and too fast; and its supports theirs.
///
/// What an elastic hit misses shows in the energy. What a lossy one misses is left to the soft solver, which takes it
/// well between like masses.
#[inline(always)]
fn tolerances(speed: f32, restitution: f32, [a, b]: [f32; 2]) -> [f32; 3] {
    let (loss, likeness) = ((1.0 - restitution) * (1.0 - restitution), Float::min(a, b) / Float::max(a, b));
    let (too_fast, too_slow) = (LOSSY_TOLERANCE[0] * loss, Float::max(LOSSY_TOLERANCE[1], likeness * loss) * loss);
    // Hits on what cannot move are few, and quick to agree.
    let shares = if a == 0.0 { [0.0, 0.0, too_slow] } else { [too_slow, too_fast, too_slow] };
    shares.map(|share| speed * (ELASTIC_TOLERANCE + share))
}
