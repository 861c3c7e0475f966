//! Which rank owns which cell of the plane: recursive coordinate bisection.
//!
//! A run of ranks is halved, and so is its rectangle, across the axis on which fewer bodies lie near the cut. Cuts
//! follow from counts of bodies and never from timings, so that every run makes the same ones.

use std::ops::Range;

use crate::halo::Sizes;
use crate::ranks::Ranks;
use crate::rect::Rect;

type Point = [f64; 2];

/// A cut is narrowed down `ROUNDS` times, each time to one of so many bins.
const BINS: usize = 128;
const ROUNDS: usize = 5;
/// Typical radii within which a body is near a cut.
const NEAR: f64 = 6.0;
/// Turning a cut moves half of the bodies, so the other axis must be this many times as good, and some bodies more.
const HYSTERESIS: [u64; 2] = [2, 16];

#[derive(Clone, Copy, Default)]
struct Cut {
    axis: usize,
    at: f64,
}

pub(crate) struct Decomposition {
    /// By the last rank of the lower half.
    cuts: Vec<Cut>,
    /// By rank.
    pub cells: Vec<Rect>,
}

/// A run of ranks that is still to be cut, with this rank's share of the points in its rectangle.
struct Run<'a> {
    ranks: Range<usize>,
    cell: Rect,
    points: &'a mut [Point],
}

fn middle(ranks: &Range<usize>) -> usize {
    ranks.start.midpoint(ranks.end)
}

impl Decomposition {
    /// Gives each rank as many of all ranks' `points` as the next. Collective.
    pub fn new(ranks: &Ranks, points: &mut [Point], sizes: &Sizes, before: Option<&Self>) -> Self {
        let mut decomposition =
            Self { cuts: vec![Cut::default(); ranks.count - 1], cells: vec![Rect::PLANE; ranks.count] };
        let mut level = vec![Run { ranks: 0..ranks.count, cell: Rect::PLANE, points }];
        loop {
            level.iter().for_each(|run| decomposition.cells[run.ranks.start] = run.cell);
            level.retain(|run| run.ranks.len() > 1);
            if level.is_empty() {
                return decomposition;
            }
            let [across_x, across_y] = [0, 1].map(|axis| candidates(ranks, &level, axis, NEAR * sizes.typical));
            for ((run, x), y) in std::mem::take(&mut level).into_iter().zip(across_x).zip(across_y) {
                let number = middle(&run.ranks) - 1;
                decomposition.cuts[number] = choose([x, y], before.map(|before| before.cuts[number].axis));
                level.extend(run.halves(decomposition.cuts[number]));
            }
        }
    }

    pub fn owner(&self, point: Point) -> usize {
        let mut ranks = 0..self.cells.len();
        while ranks.len() > 1 {
            let middle = middle(&ranks);
            let Cut { axis, at } = self.cuts[middle - 1];
            ranks = if point[axis] < at { ranks.start..middle } else { middle..ranks.end };
        }
        ranks.start
    }
}

impl Run<'_> {
    fn halves(self, Cut { axis, at }: Cut) -> [Self; 2] {
        let mut below = 0;
        for index in 0..self.points.len() {
            if self.points[index][axis] < at {
                self.points.swap(below, index);
                below += 1;
            }
        }
        let (middle, (lower, upper)) = (middle(&self.ranks), self.points.split_at_mut(below));
        let [low, high] = self.cell.halves(axis, at);
        [
            Self { ranks: self.ranks.start..middle, cell: low, points: lower },
            Self { ranks: middle..self.ranks.end, cell: high, points: upper },
        ]
    }

    fn along(&self, axis: usize) -> impl Iterator<Item = f64> {
        self.points.iter().map(move |point| point[axis])
    }

    /// The bin of `span` that holds the cut. The first and the last count take in all that lies outside.
    fn narrow(&self, [low, high]: [f64; 2], counts: &[u64]) -> [f64; 2] {
        let lower_ranks = middle(&self.ranks) - self.ranks.start;
        let wanted = counts.iter().sum::<u64>() * lower_ranks as u64 / self.ranks.len() as u64;
        let mut passed = 0;
        let bin = counts.iter().position(|count| {
            passed += count;
            passed > wanted
        });
        [0, 1].map(|edge| low + (high - low) * (bin.unwrap_or(0) + edge) as f64 / BINS as f64)
    }
}

/// Each run's cut across one axis, and the number of points near it.
fn candidates(ranks: &Ranks, level: &[Run], axis: usize, halo: f64) -> Vec<(Cut, u64)> {
    let mut spans = spans(ranks, level, axis);
    for _ in 0..ROUNDS {
        let mut counts = vec![[0; BINS]; level.len()];
        for ((run, &[low, high]), counts) in level.iter().zip(&spans).zip(&mut counts) {
            let scale = BINS as f64 / (high - low);
            run.along(axis).for_each(|at| counts[(((at - low) * scale) as usize).min(BINS - 1)] += 1);
        }
        ranks.sum(counts.as_flattened_mut());
        level.iter().zip(&mut spans).zip(&counts).for_each(|((run, span), counts)| *span = run.narrow(*span, counts));
    }
    let cut = |(run, [low, _]): (&Run, [f64; 2])| Cut { axis, at: low.clamp(run.cell.min[axis], run.cell.max[axis]) };
    let cuts: Vec<_> = level.iter().zip(spans).map(cut).collect();
    let count_near = |(run, cut): (&Run, &Cut)| run.along(axis).filter(|at| (at - cut.at).abs() <= halo).count() as u64;
    let mut near_counts: Vec<_> = level.iter().zip(&cuts).map(count_near).collect();
    ranks.sum(&mut near_counts);
    cuts.into_iter().zip(near_counts).collect()
}

/// The lowest and the highest of each run's points.
fn spans(ranks: &Ranks, level: &[Run], axis: usize) -> Vec<[f64; 2]> {
    let extremes = |run: &Run| run.along(axis).fold([f64::MIN; 2], |[low, high], at| [low.max(-at), high.max(at)]);
    let mut extremes: Vec<_> = level.iter().map(extremes).collect();
    ranks.max(extremes.as_flattened_mut());
    extremes.into_iter().map(|[low, high]| if -low <= high { [-low, high] } else { [0.0; 2] }).collect()
}

fn choose(candidates: [(Cut, u64); 2], axis_before: Option<usize>) -> Cut {
    let (axis, [factor, extra]) = axis_before.map_or((0, [1, 0]), |axis| (axis, HYSTERESIS));
    let [(kept, near_kept), (turned, near_turned)] = [candidates[axis], candidates[1 - axis]];
    if factor * near_turned + extra < near_kept { turned } else { kept }
}
