//! What lies near a point: the closest body, or all within a range of each of many points.

use std::fmt;

use glam::DVec2;

use super::{Path, Query, QueryFilter, best_of_each_body};
use crate::def::check;
use crate::geometry::{Placed, nearest};
use crate::limits::MAX_COORDINATE;
use crate::profile::zone;
use crate::tasks::{Pool, each};
use crate::{BodyId, Error, PartId};

/// Enough points to be worth handing to another thread.
const POINTS_PER_TASK: usize = 128;
/// A search looks this much beyond a distance, for its rounding.
const SLACK: f64 = 1.0 + 8.0 * f32::EPSILON as f64;

/// A body near a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbour {
    /// The body.
    pub body: BodyId,
    /// The number of its closest [part](crate::World::part).
    pub part: u32,
    /// Its closest point. Across a wrapped edge this is on the near side, outside the cell.
    pub point: [f64; 2],
    /// How far away that is: zero from inside the body.
    pub distance: f64,
}

impl Neighbour {
    /// Ties go by handle, then by geometry.
    fn rank(&self) -> (f64, BodyId, [f64; 2], u32) {
        (self.distance, self.body, self.point, self.part)
    }
}

/// The answers of [`World::find_neighbours`](crate::World::find_neighbours). Keep it, and the next call reuses its memory.
#[derive(Clone, Default)]
pub struct Neighbours {
    /// One for each task.
    blocks: Vec<Block>,
}

#[derive(Clone, Default)]
struct Block {
    /// Point by point.
    found: Vec<Neighbour>,
    /// Where each point's begin, and then their end.
    starts: Vec<usize>,
}

impl Neighbours {
    /// Those of the point in this row, the nearest first. A row beyond the last has none.
    pub fn of(&self, row: usize) -> &[Neighbour] {
        self.blocks.get(row / POINTS_PER_TASK).and_then(|block| block.rows().nth(row % POINTS_PER_TASK)).unwrap_or(&[])
    }

    /// Those of each point in turn.
    pub fn iter(&self) -> impl Iterator<Item = &[Neighbour]> {
        self.blocks.iter().flat_map(Block::rows)
    }
}

impl fmt::Debug for Neighbours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl Block {
    fn rows(&self) -> impl Iterator<Item = &[Neighbour]> {
        self.starts.windows(2).map(|ends| &self.found[ends[0]..ends[1]])
    }
}

impl Query<'_> {
    pub fn closest_point(&self, point: [f64; 2], range: f64, filter: QueryFilter) -> Result<Option<Neighbour>, Error> {
        check::position("point", point)?;
        self.check_range(range, &filter)?;
        let (point, mut best) = (DVec2::from(point), None::<Neighbour>);
        self.search(self.around(point, range), &filter, |slot, shift, probe| {
            let found = self.neighbour(point, slot, shift);
            if found.distance <= range && best.is_none_or(|best| found.rank() < best.rank()) {
                best = Some(found);
            }
            if let Some(best) = best {
                *probe = self.around(point, best.distance).probe(shift + self.state.store.box_origin());
            }
        });
        Ok(best)
    }

    pub fn find_neighbours(
        &self,
        points: &[[f64; 2]],
        range: f64,
        filter: QueryFilter,
        Neighbours { blocks }: &mut Neighbours,
        pool: &Pool,
    ) -> Result<(), Error> {
        self.check_range(range, &filter)?;
        for (row, &point) in points.iter().enumerate() {
            check::position("", point).map_err(|error| error.within(format_args!("points[{row}]")))?;
        }
        blocks.resize_with(points.len().div_ceil(POINTS_PER_TASK), Block::default);
        pool.scheduler(blocks.len()).run(zone!("find neighbours"), each(blocks), |task, Block { found, starts }| {
            let mut near = Vec::new();
            found.clear();
            starts.clear();
            starts.push(0);
            for &point in points[task * POINTS_PER_TASK..].iter().take(POINTS_PER_TASK) {
                self.search(self.around(point.into(), range), &filter, |slot, shift, _| {
                    near.extend(Some(self.neighbour(point.into(), slot, shift)).filter(|one| one.distance <= range));
                });
                best_of_each_body(&mut near, |one| one.body, Neighbour::rank);
                found.append(&mut near);
                starts.push(found.len());
            }
        });
        Ok(())
    }

    fn check_range(&self, range: f64, filter: &QueryFilter) -> Result<(), Error> {
        if range != f64::INFINITY {
            check::within("range", range, 0.0..=MAX_COORDINATE)?;
        }
        self.check_filter(filter)
    }

    /// The box that holds all within `range`. Along a wrapped axis, a body's nearest image is within half a period.
    fn around(&self, point: DVec2, range: f64) -> Path {
        let farthest = self.wrap.period.map(|period| if period > 0.0 { period / 2.0 } else { 4.0 * MAX_COORDINATE });
        let reach = farthest.min(DVec2::splat(range)) * SLACK;
        Path { min: point - reach, max: point + reach, travel: DVec2::ZERO }
    }

    fn neighbour(&self, point: DVec2, slot: usize, shift: DVec2) -> Neighbour {
        let near = nearest(&self.state.store.placed(slot), &Placed::circle(point - shift, 0.0));
        let distance = if near.separation > 0.0 { near.separation.into() } else { 0.0 };
        let PartId { body, part } = self.part(slot);
        Neighbour { body, part, point: (point - near.normal.as_dvec2() * distance).into(), distance }
    }
}
