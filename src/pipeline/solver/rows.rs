//! The solver's working copy of the awake bodies, and how it is shared out among regions.

use crate::pipeline::cut::Turns;
use crate::profile::Zone;
use crate::simd::{BATCH, Column, Row};
use crate::store::Layout;
use crate::tasks::{Either, Scheduler, Zeros, chain, chunks, each};

/// Three rows for each slot of the tiles. Before the solver, they are scratch for the sort and the broadphase.
#[derive(Clone, Default)]
pub(crate) struct Rows(Zeros);

/// The rows of one region, or of all.
pub(crate) struct Bodies<'a> {
    /// Velocity, spin and inverse mass.
    pub velocity: &'a mut [Row],
    /// Movement and turn since the pass began, and inverse mass.
    pub displacement: &'a mut [Row],
    /// For the model's own use.
    pub spare: &'a mut [Row],
}

impl Rows {
    /// What they held is lost if they must grow.
    pub fn columns(&mut self, len: usize) -> &mut [Column] {
        self.0.get(len)
    }

    pub fn bodies(&mut self, layout: Layout) -> Bodies<'_> {
        let len = layout.len();
        let (velocity, rest) = bytemuck::cast_slice_mut(self.columns(3 * 4 * len / BATCH)).split_at_mut(len);
        let (displacement, rest) = rest.split_at_mut(len);
        Bodies { velocity, displacement, spare: &mut rest[..len] }
    }
}

/// Runs phases in which each region works on its own bodies.
pub(crate) struct Schedule<'a, R> {
    pub scheduler: &'a Scheduler,
    pub layout: Layout,
    pub regions: &'a mut [R],
    pub bodies: Bodies<'a>,
    pub turns: &'a Turns<'a>,
    /// Whether the borders only add to sums, so that no rank need wait for another's turn.
    pub adds: bool,
    /// Whether a region has any constraints.
    pub is_busy: fn(&R) -> bool,
}

impl<R: Send> Schedule<'_, R> {
    pub fn tiles(&mut self, zone: Zone, task: impl Fn(usize, &mut R, &mut Bodies) + Sync) {
        self.scheduler.reverse();
        self.level(zone, 0, &task);
    }

    /// One phase for the bodies of each tile, and for what each region above them does without its bodies.
    pub fn tiles_beside_borders(
        &mut self,
        zone: Zone,
        tile: impl Fn(usize, &mut Bodies) + Sync,
        border: impl Fn(usize, &mut R) + Sync,
    ) {
        let (span, Bodies { velocity, displacement, spare }) = (self.layout.tile_len, &mut self.bodies);
        let tiles = (chunks(velocity, span), chunks(displacement, span), chunks(spare, span));
        let work = chain(tiles, each(&mut self.regions[self.layout.tiles..]));
        self.scheduler.reverse().run(zone, work, |number, item| match item {
            Either::First(rows) => tile(number, &mut rows.into()),
            Either::Second(region) => border(number, region),
        });
    }

    /// The regions above the tiles, one level after another.
    pub fn borders(&mut self, zone: Zone, task: impl Fn(usize, &mut R, &mut Bodies) + Sync) {
        for level in 1..self.layout.levels() {
            let is_cut = self.layout.is_cut(level);
            if is_cut && self.adds {
                self.turns.copy_out(&mut self.bodies);
            } else if is_cut {
                self.turns.lend(&mut self.bodies, |_| true);
                self.turns.borrow(&mut self.bodies);
            }
            if self.regions[self.layout.level(level)].iter().any(self.is_busy) {
                self.level(zone, level, &task);
            }
            if is_cut && self.adds {
                self.turns.add_up(&mut self.bodies);
            } else if is_cut {
                self.turns.give_back(&mut self.bodies);
            }
        }
    }

    fn level(&mut self, zone: Zone, level: usize, task: &(impl Fn(usize, &mut R, &mut Bodies) + Sync)) {
        let (regions, span, Bodies { velocity, displacement, spare }) =
            (self.layout.level(level), self.layout.span(level), &mut self.bodies);
        let work = (
            each(&mut self.regions[regions.clone()]),
            chunks(velocity, span),
            chunks(displacement, span),
            chunks(spare, span),
        );
        self.scheduler.run(zone, work, |number, (region, velocity, displacement, spare)| {
            task(regions.start + number, region, &mut Bodies { velocity, displacement, spare });
        });
    }
}

/// Runs `$body` for each part of a batch: at the vector width, or lane by lane if the batch is scalar.
macro_rules! each_vector {
    ($lanes:expr, $len:expr, $scalar:expr, |$l:ident, $at:ident| $body:expr) => {
        if $scalar {
            let $l = $crate::simd::Scalar;
            for $at in 0..usize::from($len) {
                $body;
            }
        } else {
            let $l = $lanes;
            for $at in $crate::simd::Lanes::vectors($l, usize::from($len)) {
                $body;
            }
        }
    };
}
pub(crate) use each_vector;

impl<'a> From<(&'a mut [Row], &'a mut [Row], &'a mut [Row])> for Bodies<'a> {
    fn from((velocity, displacement, spare): (&'a mut [Row], &'a mut [Row], &'a mut [Row])) -> Self {
        Self { velocity, displacement, spare }
    }
}
