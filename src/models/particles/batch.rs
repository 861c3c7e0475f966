//! A region's active pairs in batches of sixteen, and what holds for them throughout a pass.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::DVec2;

use super::active::{ActivePairs, Label};
use super::colours::{Images, PairPlaces};
use super::law::{Law, MIN_DISTANCE};
use crate::Settings;
use crate::pipeline::Deepest;
use crate::pipeline::broadphase::Pair;
use crate::pipeline::narrowphase::any_direction;
use crate::simd::{BATCH, Column, Float, Indices, Lanes, Mask, Row, V2, prefetch, prefetch_at};
use crate::store::{Store, Wrap};

/// How many batches ahead the terms are fetched.
const AHEAD: usize = 6;

/// The lists are by batch, and may be longer than there are batches.
pub(super) struct Batches<K: Law> {
    pub active: ActivePairs,
    pub terms: Vec<Terms>,
    /// These two are only filled for a law that grips.
    pub own_terms: Vec<K::Terms>,
    pub grips: Vec<Grip>,
}

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Terms {
    /// From the first centre to the second, when the pass began.
    pub apart: [Column; 2],
    pub contact_distance: Column,
    pub inverse_mass: [Column; 2],
}

/// What a batch remembers, and the pairs that keep it between passes.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Grip {
    pub memory: [Column; 2],
    numbers: Indices,
}

/// What the batches of a region are made from.
pub(super) struct PairSource<'a> {
    pub settings: &'a Settings,
    pub store: &'a Store,
    pub pairs: &'a [Pair],
    /// Each ball's swept circle, and where it is in that.
    pub swept_circles: &'a [Row],
    pub balls: &'a [Row],
    /// The slot of the first row.
    pub first: usize,
    pub wrap: Wrap,
}

impl<K: Law> Default for Batches<K> {
    fn default() -> Self {
        Self { active: ActivePairs::default(), terms: Vec::new(), own_terms: Vec::new(), grips: Vec::new() }
    }
}

impl<K: Law> Batches<K> {
    /// `numbers` are those of its pairs in their list.
    #[inline(always)]
    pub fn push<L: Lanes>(
        &mut self,
        l: L,
        law: &K,
        source: &PairSource,
        balls: PairPlaces,
        numbers: &Indices,
        label: Label,
    ) {
        let place = self.active.push(balls, label);
        if place == self.terms.len() {
            self.terms.push(Zeroable::zeroed());
            self.own_terms.push(Zeroable::zeroed());
            self.grips.extend(K::GRIPS.then(Grip::zeroed));
        }
        prefetch_at(&self.terms, place + AHEAD);
        self.prefetch_grip(place + AHEAD);
        self.grips.get(place + AHEAD).inspect(|grip| prefetch(&grip.numbers));
        for at in l.vectors(BATCH) {
            self.terms[place].prepare(l, source, &balls, &label.images, at, &mut self.active.deepest);
        }
        if K::GRIPS {
            self.recall(law, source, place, &numbers[..label.len.into()]);
        }
    }

    #[inline(always)]
    pub fn prefetch_grip(&self, batch: usize) {
        if K::GRIPS {
            self.grips.get(batch).inspect(|grip| prefetch(&grip.memory));
            self.own_terms.get(batch).inspect(|terms| K::prefetch(terms));
            prefetch_at(&self.active.tangents, batch);
        }
    }

    #[inline(never)]
    fn recall(&mut self, law: &K, source: &PairSource, place: usize, numbers: &[u32]) {
        let (pairs, grip) = (numbers.iter().map(|&number| &source.pairs[number as usize]), &mut self.grips[place]);
        self.active.tangents.push(Column::default());
        grip.numbers[..numbers.len()].copy_from_slice(numbers);
        for (lane, pair) in pairs.clone().enumerate() {
            [grip.memory[0].0[lane], grip.memory[1].0[lane]] = memory_of(pair);
        }
        let slots = pairs.map(|pair| [pair.a as usize, pair.b as usize]);
        law.prepare(source.settings, source.store, slots, &mut self.own_terms[place]);
    }

    /// Leaves each pair its memory.
    pub fn write_back(&self, pairs: &mut [Pair]) {
        for (batch, (grip, label)) in self.grips.iter().zip(&self.active.labels).enumerate() {
            prefetch_at(&self.grips, batch + AHEAD);
            let later = self.grips.get(batch + 2).into_iter().flat_map(|later| later.numbers);
            later.for_each(|number| prefetch_at(pairs, number as usize));
            for (lane, &number) in grip.numbers[..label.len.into()].iter().enumerate() {
                remember(&mut pairs[number as usize], [grip.memory[0].0[lane], grip.memory[1].0[lane]]);
            }
        }
    }
}

/// It is kept as a rigid contact's friction is, so it sleeps, is saved and follows `dt` in the same way.
#[inline(always)]
pub(super) fn memory_of(pair: &Pair) -> [f32; 2] {
    [pair.impulses[2], pair.impulses[3]]
}

#[inline(always)]
pub(super) fn remember(pair: &mut Pair, [tangent, rolling]: [f32; 2]) {
    pair.impulses = [0.0, 0.0, tangent, rolling];
}

/// From one swept circle's centre to another's in its image. In `f32`, that would be as coarse as the cell is large.
#[cold]
fn across_edges(source: &PairSource, balls: &PairPlaces, images: &Images, lanes: Range<usize>) -> [Column; 2] {
    let mut apart = [Column::default(); 2];
    for lane in lanes {
        let centre = |[x, y, ..]: Row| DVec2::new(x.into(), y.into());
        let [a, b] = balls.each_ref().map(|places| centre(source.swept_circles[places.get(lane)]));
        let shift = source.wrap.shift(images[lane].map(i32::from).into());
        [apart[0].0[lane], apart[1].0[lane]] = (b - a + shift).as_vec2().into();
    }
    apart
}

impl Terms {
    #[inline(always)]
    fn prepare<L: Lanes>(
        &mut self,
        l: L,
        source: &PairSource,
        balls: &PairPlaces,
        images: &Images,
        at: usize,
        deepest: &mut Deepest,
    ) {
        let (mut centres, mut offsets, mut contact_distance) =
            ([V2::both(l.zero()); 2], [V2::both(l.zero()); 2], l.zero());
        for (end, places) in balls.iter().enumerate() {
            let [x, y, ..] = l.gather(source.swept_circles, 0, places, at);
            let [offset_x, offset_y, radius, inverse_mass] = l.gather(source.balls, 0, places, at);
            (centres[end], offsets[end], contact_distance) =
                (V2::new(x, y), V2::new(offset_x, offset_y), contact_distance + radius);
            l.store(&mut self.inverse_mass[end], at, inverse_mass);
        }
        let mut coarse = centres[1] - centres[0];
        if source.wrap.is_on() && *images != Images::default() {
            coarse = l.load2(&across_edges(source, balls, images, at..at + L::WIDTH), at);
        }
        let (mut apart, min) = (coarse + (offsets[1] - offsets[0]), contact_distance * MIN_DISTANCE);
        let coincident = apart.dot(apart).below(min * min);
        if coincident.any() {
            let slots = balls.map(|places| {
                Column(std::array::from_fn(|lane| f32::from_bits((source.first + places.get(lane)) as u32)))
            });
            apart =
                V2::select(coincident, any_direction(l, [l.load(&slots[0], at), l.load(&slots[1], at)]) * min, apart);
        }
        l.store2(&mut self.apart, at, apart);
        l.store(&mut self.contact_distance, at, contact_distance);
        let within = (contact_distance - l.splat(deepest.depth)).at_least_zero();
        if apart.dot(apart).below(within * within).any() {
            self.note_deepest(source.first, balls, at..at + L::WIDTH, deepest);
        }
    }

    /// Each lane repeats the vector's test against the latest record, so the width does not show.
    #[cold]
    fn note_deepest(&self, first: usize, balls: &PairPlaces, lanes: Range<usize>, deepest: &mut Deepest) {
        for lane in lanes.map(|lane| lane % BATCH) {
            let (apart, contact_distance) =
                (V2::new(self.apart[0].0[lane], self.apart[1].0[lane]), self.contact_distance.0[lane]);
            let (within, depth) =
                ((contact_distance - deepest.depth).at_least_zero(), contact_distance - apart.length());
            if apart.dot(apart) < within * within && depth > deepest.depth {
                *deepest = Deepest { depth, roots: balls.map(|places| (first + places.get(lane)) as u32) };
            }
        }
    }
}
