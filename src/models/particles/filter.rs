//! The neighbour-list filter: from all pairs of free balls to the active ones, which can touch in this pass.
//!
//! Each ball stays within a swept circle, of centre `x + v t/2` and radius `r + skin + |v| t/2`. A pair is active if
//! its two circles overlap. The pairs keep their order, so they come out coloured.

use bytemuck::Zeroable;

use super::active::Label;
use super::batch::{Batches, PairSource};
use super::colours::{Colour, Images, PairPlaces, PersistentColouring};
use super::law::Law;
use crate::pipeline::colouring::MIN_MEMBERS;
use crate::simd::{BATCH, Float, Indices, Lanes, Mask, Places, Row, V2, prefetch, prefetch_at, set_bits};

/// Batches that are filtered before those that have filled are prepared.
const RUN: usize = 16;
/// How many batches ahead the pairs are fetched.
const AHEAD: usize = 2;

/// Kept pairs that are not in a batch yet.
#[derive(Clone, Copy, Zeroable)]
struct Waiting {
    balls: [[Places; RUN + 2]; 2],
    /// These two are only filled for a colour that has any.
    numbers: [Indices; RUN + 2],
    images: [Images; RUN + 2],
    len: usize,
}

/// Fills `out`. Each loop inside is short, so that the CPU can overlap its rounds.
#[inline(always)]
pub(super) fn filter_pairs<L: Lanes, K: Law>(
    l: L,
    law: &K,
    all: &PersistentColouring,
    source: &PairSource,
    out: &mut Batches<K>,
) {
    let (mut waiting, mut verdicts) = (Waiting::zeroed(), [0; RUN]);
    let mut upcoming = all.colours().flat_map(|(_, colour, _)| colour.pairs.chunks(RUN));
    prefetch(upcoming.next().unwrap_or_default());
    for (number, colour, shared) in all.colours() {
        for first in (0..colour.pairs.len()).step_by(RUN) {
            let end = colour.pairs.len().min(first + RUN);
            prefetch(upcoming.next().unwrap_or_default());
            for (verdict, balls) in verdicts.iter_mut().zip(&colour.pairs[first..end]) {
                *verdict = near(l, balls, source.swept_circles);
            }
            for (batch, near) in (first..end).zip(verdicts) {
                waiting.keep::<L, K>(l, colour, batch, near);
            }
            let ready = if end == colour.pairs.len() { waiting.len.div_ceil(BATCH) } else { waiting.len / BATCH };
            let prefetch_pairs =
                |numbers: &Indices| numbers.iter().for_each(|&it| prefetch_at(source.pairs, it as usize));
            waiting.numbers.iter().take(if K::GRIPS { AHEAD } else { 0 }).for_each(prefetch_pairs);
            for batch in 0..ready {
                waiting.numbers[..ready]
                    .get(batch + AHEAD)
                    .filter(|_| K::GRIPS)
                    .inspect(|numbers| prefetch_pairs(numbers));
                let (balls, images, len) = waiting.batch(colour, batch);
                let scalar = shared || len < MIN_MEMBERS as usize;
                let label = Label { images, touching: 0, len: len as u8, colour: number, scalar };
                out.push(l, law, source, balls, &waiting.numbers[batch], label);
            }
            waiting.drop_batches(ready);
        }
    }
}

/// A bit for each pair whose swept circles overlap.
#[inline(always)]
fn near<L: Lanes>(l: L, balls: &PairPlaces, swept_circles: &[Row]) -> u32 {
    let mut near = 0;
    for at in l.vectors(BATCH) {
        let [ax, ay, a_radius, _] = l.gather(swept_circles, 0, &balls[0], at);
        let [bx, by, b_radius, _] = l.gather(swept_circles, 0, &balls[1], at);
        let (apart, contact_distance) = (V2::new(bx - ax, by - ay), a_radius + b_radius);
        near |= apart.dot(apart).at_most(contact_distance * contact_distance).bits() << at;
    }
    near
}

impl Waiting {
    #[inline(always)]
    fn keep<L: Lanes, K: Law>(&mut self, l: L, colour: &Colour, batch: usize, mut near: u32) {
        near &= (1 << (colour.len - batch * BATCH).min(BATCH)) - 1;
        if !colour.images.is_empty() {
            near = self.keep_images(colour.images.get(batch).copied().unwrap_or_default(), near);
        }
        let mut len = self.len;
        for at in l.vectors(BATCH) {
            let chosen = near >> at & ((1 << L::WIDTH) - 1);
            for (kept, places) in self.balls.iter_mut().zip(&colour.pairs[batch]) {
                l.pack(&mut bytemuck::cast_slice_mut(kept)[len..], &places.0, at, chosen);
            }
            if K::GRIPS {
                l.pack(&mut self.numbers.as_flattened_mut()[len..], &colour.numbers[batch], at, chosen);
            }
            len += chosen.count_ones() as usize;
        }
        self.len = len;
    }

    /// The few pairs across an edge are all kept. Returns `near` with those.
    fn keep_images(&mut self, images: Images, near: u32) -> u32 {
        let near = (0..BATCH).fold(near, |near, lane| near | u32::from(images[lane] != [0; 2]) << lane);
        let room = &mut self.images.as_flattened_mut()[self.len..];
        room.iter_mut().zip(set_bits(near)).for_each(|(kept, lane)| *kept = images[lane]);
        near
    }

    /// A batch, and how many pairs it has.
    #[inline(always)]
    fn batch(&self, colour: &Colour, batch: usize) -> (PairPlaces, Images, usize) {
        let (mut balls, len) = ([self.balls[0][batch], self.balls[1][batch]], (self.len - batch * BATCH).min(BATCH));
        let mut images = if colour.images.is_empty() { Images::default() } else { self.images[batch] };
        if len < BATCH {
            balls.iter_mut().for_each(|places| places.0[len..].fill(0));
            images[len..].fill([0; 2]);
        }
        (balls, images, len)
    }

    #[inline(always)]
    fn drop_batches(&mut self, count: usize) {
        self.balls.iter_mut().for_each(|places| places[0] = places[count]);
        (self.numbers[0], self.images[0]) = (self.numbers[count], self.images[count]);
        self.len = self.len.saturating_sub(count * BATCH);
    }
}
