//! One substep of a region's pairs of balls.

use bytemuck::Zeroable;

use super::batch::Batches;
use super::law::{Law, Meeting};
use crate::pipeline::solver::rows::Bodies;
use crate::simd::{BATCH, Column, Float, Lanes, Mask, Scalar, V2, prefetch, prefetch_at};

/// Batches that are worked on together.
const RUN: usize = 8;

pub(super) struct Substep<'a, K> {
    pub law: &'a K,
    /// Seconds from the start of the pass to the middle of the substep.
    pub time: f32,
    /// The speed at which the cell above slides.
    pub slide: f32,
}

/// A batch in the present substep.
#[derive(Clone, Copy, Zeroable)]
struct Now {
    /// From the first centre to the second; once the force is known, the impulse on the second.
    apart: [Column; 2],
    velocities: [[Column; 2]; 2],
}

/// For a law that grips: each ball's impulse and angular impulse so far in the substep, and its spin.
type Sums = [[Column; 4]; 2];

impl<K: Law> Batches<K> {
    /// Batches of one colour share no ball, so a few at a time are fetched, then solved, then put back. One loop that did
    /// all three would be so long that the CPU could not start a vector while the last waits for its square root.
    #[inline(always)]
    pub fn run<L: Lanes>(&mut self, l: L, substep: &Substep<K>, bodies: &mut Bodies) {
        let (mut work, mut sums, mut first) = ([Now::zeroed(); RUN], [Sums::zeroed(); RUN], 0);
        while let Some(&label) = self.active.labels.get(first) {
            if label.scalar {
                self.run_scalar(first, substep, bodies);
                first += 1;
                continue;
            }
            let alike = self.active.labels[first..].iter().take(RUN);
            let len = alike.take_while(|other| other.colour == label.colour && !other.scalar).count();
            for turn in 0..len {
                for at in l.vectors(BATCH) {
                    self.fetch(l, first + turn, at, bodies, &mut work[turn], &mut sums[turn]);
                }
            }
            for turn in 0..len {
                self.prefetch(first + len + turn);
                for at in l.vectors(BATCH) {
                    self.respond(l, first + turn, at, substep, bodies, &mut work[turn], &mut sums[turn]);
                }
            }
            for turn in 0..len {
                for at in l.vectors(BATCH) {
                    self.put(l, first + turn, at, bodies, &work[turn], &sums[turn]);
                }
            }
            first += len;
        }
    }

    #[inline(never)]
    fn run_scalar(&mut self, batch: usize, substep: &Substep<K>, bodies: &mut Bodies) {
        let (mut now, mut sums) = (Now::zeroed(), Sums::zeroed());
        for at in 0..self.active.labels[batch].len.into() {
            self.fetch(Scalar, batch, at, bodies, &mut now, &mut sums);
            self.respond(Scalar, batch, at, substep, bodies, &mut now, &mut sums);
            self.put(Scalar, batch, at, bodies, &now, &sums);
        }
    }

    #[inline(always)]
    fn prefetch(&self, batch: usize) {
        prefetch_at(&self.active.batches, batch);
        self.prefetch_grip(batch);
        if let Some(terms) = self.terms.get(batch) {
            prefetch(&terms.apart);
            prefetch(std::slice::from_ref(&terms.contact_distance));
            prefetch(if K::GRIPS { &[] } else { &terms.inverse_mass[..] });
        }
    }

    #[inline(always)]
    fn fetch<L: Lanes>(&self, l: L, batch: usize, at: usize, bodies: &Bodies, now: &mut Now, sums: &mut Sums) {
        let balls = &self.active.batches[batch].balls;
        let [ax, ay, avx, avy] = l.gather(bodies.spare, 0, &balls[0], at);
        l.store2(&mut now.velocities[0], at, V2::new(avx, avy));
        let [bx, by, bvx, bvy] = l.gather(bodies.spare, 0, &balls[1], at);
        l.store2(&mut now.velocities[1], at, V2::new(bvx, bvy));
        l.store2(&mut now.apart, at, l.load2(&self.terms[batch].apart, at) + V2::new(bx - ax, by - ay));
        for (sums, places) in sums.iter_mut().zip(balls).filter(|_| K::GRIPS) {
            for (column, value) in sums.iter_mut().zip(l.gather(bodies.velocity, 0, places, at)) {
                l.store(column, at, value);
            }
        }
    }

    #[inline(always)]
    #[allow(clippy::too_many_arguments)]
    fn respond<L: Lanes>(
        &mut self,
        l: L,
        batch: usize,
        at: usize,
        &Substep { law, time, slide }: &Substep<K>,
        bodies: &mut Bodies,
        now: &mut Now,
        sums: &mut Sums,
    ) {
        let (terms, label, active) =
            (&self.terms[batch], &mut self.active.labels[batch], &mut self.active.batches[batch]);
        let mut meeting = Meeting {
            apart: l.load2(&now.apart, at),
            velocity: l.load2(&now.velocities[1], at) - l.load2(&now.velocities[0], at),
            contact_distance: l.load(&terms.contact_distance, at),
            mass: (l.load(&terms.inverse_mass[0], at) + l.load(&terms.inverse_mass[1], at)).inverse(),
            spins: [l.zero(); 2],
            memory: [l.zero(); 2],
        };
        if slide != 0.0 && label.images != [[0; 2]; BATCH] {
            let slide = l.load(&Column(label.images.map(|[_, above]| f32::from(above))), at) * slide;
            (meeting.apart.x, meeting.velocity.x) = (meeting.apart.x + slide * time, meeting.velocity.x + slide);
        }
        if K::GRIPS {
            let V2 { x: tangent, y: rolling } = l.load2(&self.grips[batch].memory, at);
            (meeting.spins, meeting.memory) = ([l.load(&sums[0][3], at), l.load(&sums[1][3], at)], [tangent, rolling]);
        }

        let response = law.respond::<L, true>(l, at, &self.own_terms[batch], &meeting);
        l.accumulate(&mut active.total, at, response.impulse);
        label.touching |= (response.touching.bits() << at) as u16;
        if K::GRIPS {
            l.store2(&mut self.grips[batch].memory, at, V2::new(response.memory[0], response.memory[1]));
            l.accumulate(&mut self.active.tangents[batch], at, response.memory[0]);
            l.accumulate(&mut sums[0][2], at, response.torques[0]);
            l.accumulate(&mut sums[1][2], at, response.torques[1]);
            return l.store2(&mut now.apart, at, response.whole_impulse());
        }
        l.store2(&mut now.apart, at, response.normal * response.impulse);
        if let Some(wait) = response.wait {
            for (end, lag) in [wait, -wait].into_iter().enumerate() {
                let [x, y, vx, vy] = l.gather(bodies.spare, 0, &active.balls[end], at);
                let lag = response.normal * (response.impulse * l.load(&terms.inverse_mass[end], at) * lag);
                l.scatter(bodies.spare, 0, &active.balls[end], at, [x + lag.x, y + lag.y, vx, vy]);
            }
        }
    }

    #[inline(always)]
    fn put<L: Lanes>(&self, l: L, batch: usize, at: usize, bodies: &mut Bodies, now: &Now, sums: &Sums) {
        let (impulse, balls) = (l.load2(&now.apart, at), &self.active.batches[batch].balls);
        for (end, impulse) in [-impulse, impulse].into_iter().enumerate() {
            if K::GRIPS {
                let [x, y, torque, spin] = &sums[end];
                let row = [l.load(x, at) + impulse.x, l.load(y, at) + impulse.y, l.load(torque, at), l.load(spin, at)];
                l.scatter(bodies.velocity, 0, &balls[end], at, row);
            } else {
                let gain = impulse * l.load(&self.terms[batch].inverse_mass[end], at);
                l.scatter_half(bodies.spare, &balls[end], at, l.load2(&now.velocities[end], at) + gain);
            }
        }
    }
}
