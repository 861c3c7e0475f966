//! The advance stage: the solver's result goes into the store.
//!
//! ```text
//! x += Δx      θ += Δθ      in f64; the frames and fat AABBs follow
//! still = still + dt  if  max(|v| + |ω| r, |Δx| / 2dt) ≤ SLEEP_SPEED slop,  else 0
//! ```

use glam::{DVec2, Vec2};

use super::Margins;
use super::aabbs::{Follower, Kinematics, LeafBounds, Size, offset_frame, update_aabbs};
use crate::geometry::Node;
use crate::limits::{MAX_COORDINATE, MAX_SPEED, MAX_SPIN};
use crate::profile::zone;
use crate::simd::{BATCH, Column, Float, Isa, Lanes, Mask, Row, V2, prefetch, reduce_angle, set_bits, with_simd};
use crate::store::{Catalog, Flags, Frame, Store, Wrap, rotation};
use crate::tasks::{Scheduler, chunks, each};
use crate::tuning::SLEEP_SPEED;

/// How far past the limits on input a body may get before it is set aside.
const TOLERANCE: f32 = 4.0;
/// Up to so many corners of polygons need no fetching ahead.
const CACHED_CORNERS: usize = 1 << 12;

pub(crate) struct Advance<'a> {
    /// The solver's rows, one for each slot of the tiles.
    pub velocity: &'a [Row],
    pub displacement: &'a [Row],
    /// Seconds that have passed.
    pub elapsed: f32,
    pub margins: Margins,
    /// Whether all boxes are known to last, but for those that cross an edge.
    pub keeps_boxes: bool,
    pub wrap: Wrap,
    /// Whether to time how long bodies have been still.
    pub times_rest: bool,
}

/// The roots of one tile that need more attention.
#[derive(Clone, Default)]
pub(crate) struct Exceptions {
    /// Crossed an edge that wraps.
    pub wrapped: Vec<u32>,
    /// Got a speed or a place beyond all limits, and stayed where they were.
    pub quarantined: Vec<u32>,
    has_drifts: bool,
}

struct TileColumns<'a> {
    first: usize,
    pose: [&'a mut [f64]; 3],
    motion: &'a mut [Row],
    frame: &'a mut [Frame],
    still: &'a mut [Column],
    fat: &'a mut [Node],
    drift: &'a mut [Row],
    exceptions: &'a mut Exceptions,
}

impl Advance<'_> {
    /// Moves all awake bodies, and returns whether any crossed an edge that wraps.
    pub fn run(&self, store: &mut Store, scheduler: &Scheduler, isa: Isa, exceptions: &mut Vec<Exceptions>) -> bool {
        let (layout, catalog) = (store.layout(), &*store.catalog);
        let (slots, len, leaves) = (layout.slots(), layout.tile_len, layout.tile_leaves());
        exceptions.resize_with(layout.tiles, Exceptions::default);
        let pose = (
            chunks(&mut store.x[slots.clone()], len),
            chunks(&mut store.y[slots.clone()], len),
            chunks(&mut store.angle[slots.clone()], len),
        );
        let rows = (
            chunks(&mut store.motion[slots.clone()], len),
            chunks(&mut store.frame[slots.clone()], len),
            chunks(&mut store.drift[slots], len),
        );
        let batches =
            (chunks(&mut store.still[layout.leaves()], leaves), chunks(&mut store.fat[layout.leaves()], leaves));
        scheduler.reverse().run(
            zone!("advance tiles"),
            (pose, rows, batches, each(exceptions)),
            |number, (pose, (motion, frame, drift), (still, fat), exceptions)| {
                exceptions.wrapped.clear();
                exceptions.quarantined.clear();
                exceptions.has_drifts = store.has_drifts;
                let mut tile = TileColumns {
                    first: number * len,
                    pose: pose.into(),
                    motion,
                    frame,
                    still,
                    fat,
                    drift,
                    exceptions,
                };
                with_simd!(isa, |l| for leaf in 0..leaves {
                    tile.advance_leaf(l, catalog, self, leaf);
                });
            },
        );
        if catalog.seen.has(Flags::MOVING_OFFSET) {
            self.place_offset_colliders(store, scheduler, isa, exceptions);
        }
        store.has_drifts |= exceptions.iter().any(|exceptions| exceptions.has_drifts);
        for &root in exceptions.iter().flat_map(|exceptions| &exceptions.wrapped) {
            store.invalidate_pairs(root as usize);
        }
        exceptions.iter().any(|exceptions| !exceptions.wrapped.is_empty())
    }

    fn place_offset_colliders(
        &self,
        store: &mut Store,
        scheduler: &Scheduler,
        isa: Isa,
        exceptions: &mut [Exceptions],
    ) {
        let (layout, Store { x, y, angle, motion, frame, fat, drift, catalog, .. }) = (store.layout(), store);
        let work = (
            chunks(&mut frame[layout.slots()], layout.tile_len),
            chunks(&mut fat[layout.leaves()], layout.tile_leaves()),
            chunks(&mut drift[layout.slots()], layout.tile_len),
            each(exceptions),
        );
        scheduler.run(zone!("place parts"), work, |tile, (frames, fat, drift, Exceptions { has_drifts, .. })| {
            let (follower, mut last) = (Follower { catalog, margins: &self.margins, motion }, (0, DVec2::X));
            with_simd!(isa, |l| for (leaf, first) in layout.tile_slots(tile).step_by(BATCH).enumerate() {
                let (frames, mut chosen) = (&mut frames[leaf * BATCH..][..BATCH], 0);
                for (slot, frame) in (first..).zip(&mut *frames) {
                    if catalog.collider[slot].flags.has(Flags::HAS_OFFSET) {
                        // A body's colliders often follow each other.
                        let root = catalog.shape_data[slot].root as usize;
                        last = if root == last.0 { last } else { (root, rotation(angle[root])) };
                        *frame = offset_frame(catalog, slot, DVec2::new(x[root], y[root]), last.1);
                        chosen |= 1 << (slot - first);
                    }
                }
                let bounds = LeafBounds { fat: &mut fat[leaf], drift: &mut drift[leaf * BATCH..], has_drifts };
                follower.follow(l, first, chosen, frames, bounds);
            });
        });
    }
}

impl TileColumns<'_> {
    #[inline(always)]
    fn advance_leaf<L: Lanes>(&mut self, l: L, catalog: &Catalog, advance: &Advance, leaf: usize) {
        let (local, row) = (leaf * BATCH, self.first + leaf * BATCH);
        let slot = catalog.layout.base + row;
        if catalog.hulls.rows.len() > CACHED_CORNERS {
            // Polygons stay in the order in which they were made.
            let next = catalog.shape_data.get(slot + BATCH..slot + 2 * BATCH).unwrap_or_default();
            next.iter().for_each(|shape_data| prefetch(catalog.hulls.get(shape_data.hull)));
        }
        let (mut step, mut velocity, mut turning) = ([Column::default(); 3], [Column::default(); 3], false);
        for at in l.vectors(BATCH) {
            let [vx, vy, spin, _] = l.load_rows(advance.velocity, 0, row + at);
            let [dx, dy, turned, _] = l.load_rows(advance.displacement, 0, row + at);
            let [x, y, ..] = l.load_rows(self.frame, 0, local + at);
            // Written so that NaN fails.
            let sound = (vx.abs() + vy.abs()).below(l.splat(TOLERANCE * MAX_SPEED as f32))
                & (spin.abs() + turned.abs() * 0.0).below(l.splat(TOLERANCE * MAX_SPIN as f32))
                & ((x + dx).abs() + (y + dy).abs()).below(l.splat(TOLERANCE * MAX_COORDINATE as f32));
            if (!sound).any() {
                self.exceptions.quarantined.extend(set_bits((!sound).bits()).map(|lane| (slot + at + lane) as u32));
            }
            turning |= turned.abs().positive().any();
            for (axis, (displacement, speed)) in [(dx, vx), (dy, vy), (turned, spin)].into_iter().enumerate() {
                l.store(&mut step[axis], at, displacement.masked(sound));
                l.store(&mut velocity[axis], at, speed.masked(sound));
            }
        }
        for (column, step) in self.pose.iter_mut().zip(&step).take(2 + usize::from(turning)) {
            for (value, step) in column[local..local + BATCH].iter_mut().zip(step.0) {
                *value += f64::from(step);
            }
        }
        let wrapped = self.exceptions.wrapped.len();
        if advance.wrap.is_on() {
            self.wrap(catalog, advance.wrap, local, slot, &mut velocity[0]);
        }
        let keeps_boxes = advance.keeps_boxes && self.exceptions.wrapped.len() == wrapped;
        let ([coarse_x, fine_x], [coarse_y, fine_y]) = (split(&self.pose[0][local..]), split(&self.pose[1][local..]));
        let mut angle = Column::default();
        if turning {
            for (reduced, &angle) in angle.0.iter_mut().zip(&self.pose[2][local..local + BATCH]) {
                *reduced = reduce_angle(angle);
            }
        }

        for at in l.vectors(BATCH) {
            let [.., inverse_mass] = l.load_rows(self.motion, 0, local + at);
            let coarse = V2::new(l.load(&coarse_x, at), l.load(&coarse_y, at));
            let fine = V2::new(l.load(&fine_x, at), l.load(&fine_y, at));
            let kinematics = Kinematics {
                position: catalog.box_position(l, coarse, fine),
                turn: if turning {
                    V2::from_angle(l.load(&angle, at))
                } else {
                    let [cos, sin, ..] = l.load_rows(self.frame, 1, local + at);
                    V2::new(cos, sin)
                },
                velocity: V2::new(l.load(&velocity[0], at), l.load(&velocity[1], at)),
                spin: l.load(&velocity[2], at),
                gravity_scale: if advance.margins.gravity == Vec2::ZERO {
                    l.zero()
                } else {
                    l.load_rows(&catalog.inertia, 0, slot + at)[1]
                },
            };
            let Kinematics { turn, velocity, spin, gravity_scale, .. } = kinematics;
            l.store_rows(self.motion, 0, local + at, [velocity.x, velocity.y, spin, inverse_mass]);
            l.store_rows(self.frame, 0, local + at, [coarse.x, coarse.y, fine.x, fine.y]);
            if turning {
                l.store_rows(self.frame, 1, local + at, [turn.x, turn.y, l.zero(), l.zero()]);
            }
            if keeps_boxes && !advance.times_rest {
                continue;
            }
            let size = Size::of(l, catalog, &advance.margins, slot + at, spin);
            let (fat, drift, has_drifts) =
                (&mut self.fat[leaf], &mut self.drift[local..], &mut self.exceptions.has_drifts);
            if !keeps_boxes {
                let bounds = LeafBounds { fat, drift, has_drifts };
                update_aabbs(l, catalog, &advance.margins, slot + at, &kinematics, &size, bounds);
            }
            if !advance.times_rest {
                continue;
            }

            let weighty = (gravity_scale.abs() * advance.margins.gravity.length_squared()).positive();
            let calm = size.slop * L::F::select(weighty, l.splat(SLEEP_SPEED[0]), l.splat(SLEEP_SPEED[1]));
            let creep = V2::new(l.load(&step[0], at), l.load(&step[1], at)).length() * (0.5 / advance.elapsed);
            let mut reach = size.bounding_radius;
            if catalog.seen.has(Flags::MOVING_OFFSET) {
                // The root may be a small part of its body. This is the half length of a rod with the same inertia.
                let whole = (inverse_mass * l.load_rows(&catalog.inertia, 0, slot + at)[0].inverse() * 3.0).sqrt();
                reach = reach.max(whole.masked(size.has_offset()));
            }
            let speed = (velocity.length() + spin.abs() * reach).max(creep);
            let still = l.load(&self.still[leaf], at) + advance.elapsed;
            l.store(&mut self.still[leaf], at, still.masked(speed.at_most(calm.masked(inverse_mass.positive()))));
        }
    }

    fn wrap(&mut self, catalog: &Catalog, wrap: Wrap, local: usize, slot: usize, vx: &mut Column) {
        for (local, slot) in (local..local + BATCH).zip(slot..) {
            let centre = DVec2::new(self.pose[0][local], self.pose[1][local]);
            let within = centre - wrap.low;
            let outside = (within.cmplt(DVec2::ZERO) | within.cmpge(wrap.period)) & wrap.period.cmpgt(DVec2::ZERO);
            if outside.any() && catalog.shape_data[slot].root as usize == slot {
                [self.pose[0][local], self.pose[1][local]] = wrap.inside(centre).into();
                vx.0[local % BATCH] -= (wrap.slide * wrap.rows_above(within.y)) as f32;
                self.exceptions.wrapped.push(slot as u32);
            }
        }
    }
}

/// A batch of coordinates as the nearest `f32` and what that leaves.
#[inline(always)]
fn split(values: &[f64]) -> [Column; 2] {
    let [mut coarse, mut fine] = [Column::default(); 2];
    for (lane, &value) in values[..BATCH].iter().enumerate() {
        coarse.0[lane] = value as f32;
        fine.0[lane] = (value - f64::from(value as f32)) as f32;
    }
    [coarse, fine]
}
