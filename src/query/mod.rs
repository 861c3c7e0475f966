//! Questions about what is where. Asking never changes a world, and no answer depends on the order of a search.

mod neighbours;
mod overlap;
mod query_shape;
mod rays;
mod selection;
mod slide;

use std::cmp::Ordering;

use glam::DVec2;

pub use neighbours::{Neighbour, Neighbours};
pub use rays::Ray;
pub(crate) use selection::Selection;
pub use slide::{Slid, Slide};

use crate::geometry::{Aabb, Probe};
use crate::pipeline::State;
use crate::store::{Flags, Wrap};
use crate::{BodyId, PartId};
use crate::{Error, ErrorKind};

/// How many times a query may go round a world whose edges wrap.
const MAX_LAPS: f64 = 64.0;

/// Which shapes a query sees. By default: all that are solid and collide with anything at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QueryFilter {
    /// A shape is seen only if its mask has one of these bits. Default all.
    pub category: u64,
    /// A shape is seen only if its category has one of these bits. Default all.
    pub mask: u64,
    /// Whether sensors are seen. Default `false`.
    pub sensors: bool,
    /// A body that is not seen, such as the one that asks.
    pub ignore: Option<BodyId>,
}

impl Default for QueryFilter {
    fn default() -> Self {
        Self { category: u64::MAX, mask: u64::MAX, sensors: false, ignore: None }
    }
}

impl QueryFilter {
    setters! { category: u64, mask: u64, sensors: bool, ignore: BodyId }
}

/// The first thing in the way of a ray or a moving shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CastHit {
    /// The body that was hit.
    pub body: BodyId,
    /// The number of its [part](crate::World::part) that was.
    pub part: u32,
    /// Where it was hit. Past a wrapped edge this is still on the straight path, outside the cell.
    pub point: [f64; 2],
    /// The unit normal of its surface there, pointing out of it.
    pub normal: [f64; 2],
    /// The share of the travel before the hit, from 0 to 1.
    pub fraction: f64,
}

impl CastHit {
    /// Ties go by handle, then by geometry.
    fn rank(&self) -> (f64, BodyId, [f64; 2], [f64; 2], u32) {
        (self.fraction, self.body, self.normal, self.point, self.part)
    }

    /// Becomes `best` if it is earlier, and narrows the search.
    fn compete(self, best: &mut Option<Self>, probe: &mut Probe) {
        if best.is_none_or(|best| self.rank() < best.rank()) {
            *best = Some(self);
            probe.limit = probe.limit.min(self.fraction as f32 + 4.0 * f32::EPSILON);
        }
    }
}

/// Keeps each body's answer of the lowest rank, and sorts those by it.
fn best_of_each_body<T, R: PartialOrd>(found: &mut Vec<T>, body: impl Fn(&T) -> BodyId, rank: impl Fn(&T) -> R) {
    let by_rank = |a: &T, b: &T| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal);
    found.sort_unstable_by(|a, b| body(a).cmp(&body(b)).then_with(|| by_rank(a, b)));
    found.dedup_by_key(|one| body(one));
    found.sort_unstable_by(by_rank);
}

/// A box that travels in a straight line, and holds all that a query can touch.
#[derive(Clone, Copy)]
struct Path {
    min: DVec2,
    max: DVec2,
    travel: DVec2,
}

impl Path {
    fn of_point(point: DVec2, travel: DVec2) -> Self {
        Self { min: point, max: point, travel }
    }

    #[inline(always)]
    fn probe(self, shift: DVec2) -> Probe {
        let (min, max) = (self.min - shift, self.max - shift);
        if self.travel == DVec2::ZERO {
            Probe::between(min, max)
        } else {
            Probe::new(Aabb::around(min, max, 0.0), self.travel.as_vec2())
        }
    }

    /// The corners of the box around the whole of it.
    fn swept(self) -> [DVec2; 2] {
        [self.min + self.travel.min(DVec2::ZERO), self.max + self.travel.max(DVec2::ZERO)]
    }
}

/// What a query reads.
pub(crate) struct Query<'a> {
    pub state: &'a State,
    pub wrap: Wrap,
}

impl Query<'_> {
    fn check_filter(&self, filter: &QueryFilter) -> Result<(), Error> {
        match filter.ignore.map(|id| self.state.store.resolve(id)) {
            Some(Err(error)) => Err(Error::new(error.kind(), "filter.ignore", error.reason())),
            _ => Ok(()),
        }
    }

    /// Bounds the work of a search in a world whose edges wrap.
    fn check_laps(&self, place: &str, span: DVec2) -> Result<(), Error> {
        let period = self.wrap.period;
        if (period.cmpgt(DVec2::ZERO) & span.abs().cmpgt(period * MAX_LAPS)).any() {
            let cause = format!("goes round the wrapped world more than {MAX_LAPS} times");
            return Err(Error::new(ErrorKind::Limit, place, cause));
        }
        Ok(())
    }

    #[inline(always)]
    fn sees(&self, filter: &QueryFilter, slot: usize) -> bool {
        let (collider, [category, mask]) =
            (&self.state.store.catalog.collider[slot], self.state.store.catalog.filter[slot]);
        collider.flags.has(Flags::LIVE)
            && !collider.flags.has(Flags::SET_ASIDE | Flags::SENSOR.when(!filter.sensors))
            && category & filter.mask != 0
            && mask & filter.category != 0
            && filter.ignore.is_none_or(|id| id.0.index != collider.body)
    }

    fn owner(&self, slot: usize) -> BodyId {
        self.state.store.body_at(slot)
    }

    fn part(&self, slot: usize) -> PartId {
        self.state.store.part_at(slot)
    }

    /// Calls `visit` with each collider that may be on the path, and the shift that takes it there across wrapped
    /// edges.
    #[inline(always)]
    fn search(&self, path: Path, filter: &QueryFilter, visit: impl FnMut(usize, DVec2, &mut Probe)) {
        self.search_among(path, |slot| self.sees(filter, slot), visit);
    }

    #[inline(always)]
    fn search_among(&self, path: Path, sees: impl Fn(usize) -> bool, mut visit: impl FnMut(usize, DVec2, &mut Probe)) {
        let ([low, high], wrap) = (path.swept(), self.wrap);
        // A collider may stick out of its cell, so the cells next to the path count too.
        let cells = |axis: usize| {
            let cell = |point: DVec2| libm::floor((point[axis] - wrap.low[axis]) / wrap.period[axis]) as i64;
            if wrap.period[axis] > 0.0 { cell(low).saturating_sub(1)..cell(high).saturating_add(2) } else { 0..1 }
        };
        let mut limit = 1.0;
        for row in cells(1) {
            for column in cells(0) {
                let shift = wrap.period * DVec2::new(column as f64, row as f64);
                let mut probe = path.probe(shift + self.state.store.box_origin());
                probe.limit = limit;
                self.state.search(probe, |slot, probe| {
                    if sees(slot) {
                        visit(slot, shift, probe);
                        limit = probe.limit;
                    }
                });
            }
        }
    }
}
