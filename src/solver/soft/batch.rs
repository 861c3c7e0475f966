//! Sixteen pairs of balls.

use bytemuck::Zeroable;

use super::kernel::{Kick, LEAST_DISTANCE, Touch};
use super::law::Law;
use crate::colouring;
use crate::lanes::{BATCH, Column, Float, Indices, Lanes, Mask, Row, Scalar, V2, prefetch};
use crate::narrowphase::{Neighbours, any_direction};
use crate::solver::rows::Bodies;
use crate::store::Wrap;

/// 32 bytes a pair.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Batch {
    bodies: [Indices; 2],
    /// From the first centre to the second, when the pass began.
    apart: [Column; 2],
    reach: Column,
    inverse_mass: [Column; 2],
    pub total: Column,
}

/// Batches that are worked on together.
const RUN: usize = 8;

/// A batch in the present substep.
#[derive(Clone, Copy, Zeroable)]
struct Now {
    /// From the first centre to the second; once kicked, the impulse on the second.
    apart: [Column; 2],
    velocities: [[Column; 2]; 2],
}

/// What the batches of a region are made from.
pub(super) struct Source<'a> {
    pub neighbours: &'a [Neighbours],
    pub bodies: &'a Bodies<'a>,
    /// The slot of the first row.
    pub first: u32,
    pub wrap: Wrap,
}

impl Batch {
    #[inline(always)]
    pub fn prepare<L: Lanes>(&mut self, l: L, source: &Source, members: &Indices, at: usize) {
        let [a, b, ..] = l.gather(source.neighbours, 0, members, at);
        let (mut centres, mut offsets, mut reach) = ([V2::both(l.zero()); 2], [V2::both(l.zero()); 2], l.zero());
        for (end, slots) in [a, b].into_iter().enumerate() {
            l.store_masked(&mut self.bodies[end], at, slots, u32::MAX, source.first);
            let [x, y, ..] = l.gather(source.bodies.velocity, 0, &self.bodies[end], at);
            let [offset_x, offset_y, radius, inverse_mass] = l.gather(source.bodies.travel, 0, &self.bodies[end], at);
            (centres[end], offsets[end], reach) = (V2::new(x, y), V2::new(offset_x, offset_y), reach + radius);
            l.store(&mut self.inverse_mass[end], at, inverse_mass);
        }
        let (mut coarse, mut fine) = (centres[1] - centres[0], offsets[1] - offsets[0]);
        if source.wrap.is_on() {
            let shift = |lane: usize| source.neighbours[members[lane] as usize].shift(source.wrap);
            let shifts = Wrap::split_shifts((at..at + L::WIDTH).map(|lane| (lane % BATCH, shift(lane))));
            (coarse, fine) = (coarse + l.load2(&shifts[0], at), fine + l.load2(&shifts[1], at));
        }
        let (mut apart, least) = (coarse + fine, reach * LEAST_DISTANCE);
        let coincident = apart.dot(apart).below(least * least);
        if coincident.any() {
            apart = V2::pick(coincident, any_direction(l, [a, b]) * least, apart);
        }
        l.store2(&mut self.apart, at, apart);
        l.store(&mut self.reach, at, reach);
        l.store(&mut self.total, at, l.zero());
    }

    #[inline(always)]
    fn fetch<L: Lanes>(&self, l: L, at: usize, rows: &[Row], now: &mut Now) {
        let [ax, ay, avx, avy] = l.gather(rows, 0, &self.bodies[0], at);
        l.store2(&mut now.velocities[0], at, V2::new(avx, avy));
        let [bx, by, bvx, bvy] = l.gather(rows, 0, &self.bodies[1], at);
        l.store2(&mut now.velocities[1], at, V2::new(bvx, bvy));
        l.store2(&mut now.apart, at, l.load2(&self.apart, at) + V2::new(bx - ax, by - ay));
    }

    #[inline(always)]
    fn kick<L: Lanes>(&mut self, l: L, at: usize, law: &Law, rows: &mut [Row], now: &mut Now) {
        let Kick { normal, impulse, wait } = Touch {
            apart: l.load2(&now.apart, at),
            velocity: l.load2(&now.velocities[1], at) - l.load2(&now.velocities[0], at),
            reach: l.load(&self.reach, at),
            mass: (l.load(&self.inverse_mass[0], at) + l.load(&self.inverse_mass[1], at)).inverse(),
        }
        .kick::<L, true>(l, law);
        l.accumulate(&mut self.total, at, impulse);
        l.store2(&mut now.apart, at, normal * impulse);
        if let Some(wait) = wait {
            for (end, lag) in [wait, -wait].into_iter().enumerate() {
                let [x, y, vx, vy] = l.gather(rows, 0, &self.bodies[end], at);
                let lag = normal * (impulse * l.load(&self.inverse_mass[end], at) * lag);
                l.scatter(rows, 0, &self.bodies[end], at, [x + lag.x, y + lag.y, vx, vy]);
            }
        }
    }

    #[inline(always)]
    fn put<L: Lanes>(&self, l: L, at: usize, rows: &mut [Row], now: &Now) {
        let impulse = l.load2(&now.apart, at);
        let a = l.load2(&now.velocities[0], at) - impulse * l.load(&self.inverse_mass[0], at);
        l.scatter_half(rows, &self.bodies[0], at, a);
        let b = l.load2(&now.velocities[1], at) + impulse * l.load(&self.inverse_mass[1], at);
        l.scatter_half(rows, &self.bodies[1], at, b);
    }
}

/// Runs one substep of the batches that `plan` describes.
///
/// Batches of one colour share no ball, so a few at a time are fetched, then kicked, then put back. One loop that did
/// all three would be so long that the CPU could not start a vector while the last waits for its square root.
#[inline(always)]
pub(super) fn push<L: Lanes>(l: L, law: Law, plan: &[colouring::Batch], mut batches: &mut [Batch], rows: &mut [Row]) {
    let mut work = [Now::zeroed(); RUN];
    for planned in plan.chunk_by(|a, b| a.colour == b.colour).flat_map(|colour| colour.chunks(RUN)) {
        let Some(run) = batches.split_off_mut(..planned.len()) else { return };
        if planned[0].serial {
            for (batch, planned) in run.iter_mut().zip(planned) {
                for at in 0..planned.len.into() {
                    batch.fetch(Scalar, at, rows, &mut work[0]);
                    batch.kick(Scalar, at, &law, rows, &mut work[0]);
                    batch.put(Scalar, at, rows, &work[0]);
                }
            }
            continue;
        }
        for (batch, now) in run.iter().zip(&mut work) {
            for at in l.parts(BATCH) {
                batch.fetch(l, at, rows, now);
            }
        }
        for (number, (batch, now)) in run.iter_mut().zip(&mut work).enumerate() {
            prefetch(batches.get(number..=number).unwrap_or_default());
            for at in l.parts(BATCH) {
                batch.kick(l, at, &law, rows, now);
            }
        }
        for (batch, now) in run.iter().zip(&work) {
            for at in l.parts(BATCH) {
                batch.put(l, at, rows, now);
            }
        }
    }
}
