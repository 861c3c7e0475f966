//! The end of a step: the solver's result goes into the store.

use glam::{DVec2, Vec2};

use super::enclose::{Bearing, Carrier, Size, enclose, place};
use super::{Catalog, Flags, Frame, Outlook, Store, Wrap};
use crate::crew::{Crew, chunks, each};
use crate::geometry::{Aabb, Node};
use crate::lanes::{BATCH, Column, Float, Isa, Lanes, Mask, Row, V2, on_lanes, prefetch, reduce_angle, set_bits};
use crate::limits::{MAX_COORDINATE, MAX_SPEED, MAX_SPIN};
use crate::profile::zone;
use crate::tuning::SLEEP_SPEED;

/// How far past the limits on input a body may get before it is set aside.
const TOLERANCE: f32 = 4.0;
/// Up to so many corners of polygons need no fetching ahead.
const CACHED_CORNERS: usize = 1 << 16;

pub(crate) struct Advance<'a> {
    /// The solver's rows, one for each slot of the tiles.
    pub velocity: &'a [Row],
    pub travel: &'a [Row],
    /// Seconds that have passed.
    pub elapsed: f32,
    pub outlook: Outlook,
    pub wrap: Wrap,
    /// Whether to time how long bodies have been still.
    pub sleep: bool,
}

/// The heads of one tile that need more attention.
#[derive(Clone, Default)]
pub(crate) struct Strays {
    /// Crossed an edge that wraps.
    pub wrapped: Vec<u32>,
    /// Got a speed or a place beyond all limits, and stayed where they were.
    pub lost: Vec<u32>,
}

struct Tile<'a> {
    first: usize,
    pose: [&'a mut [f64]; 3],
    motion: &'a mut [Row],
    frame: &'a mut [Frame],
    still: &'a mut [Column],
    fat: &'a mut [Node],
    strays: &'a mut Strays,
}

impl Store {
    /// Moves all awake bodies, and returns whether any crossed an edge that wraps.
    pub fn advance(&mut self, crew: &Crew, isa: Isa, advance: &Advance, strays: &mut Vec<Strays>) -> bool {
        let (layout, catalog) = (self.layout(), &*self.catalog);
        let (slots, len, leaves) = (layout.slots(), layout.tile_len, layout.tile_leaves());
        strays.resize_with(layout.tiles, Strays::default);
        let pose = (
            chunks(&mut self.x[slots.clone()], len),
            chunks(&mut self.y[slots.clone()], len),
            chunks(&mut self.angle[slots.clone()], len),
        );
        let rows = (chunks(&mut self.motion[slots.clone()], len), chunks(&mut self.frame[slots], len));
        let batches =
            (chunks(&mut self.still[layout.leaves()], leaves), chunks(&mut self.fat[layout.leaves()], leaves));
        crew.turn().run(
            (pose, rows, batches, each(strays)),
            |number, (pose, (motion, frame), (still, fat), strays)| {
                zone!("advance tile");
                strays.wrapped.clear();
                strays.lost.clear();
                let mut tile = Tile { first: number * len, pose: pose.into(), motion, frame, still, fat, strays };
                on_lanes!(isa, |l| for leaf in 0..leaves {
                    tile.advance_leaf(l, catalog, advance, leaf);
                });
            },
        );
        if catalog.seen.has(Flags::CARRIED) {
            self.place_mounted(crew, &advance.outlook);
        }
        for &head in strays.iter().flat_map(|strays| &strays.wrapped) {
            self.forget_pairs(head as usize);
        }
        strays.iter().any(|strays| !strays.wrapped.is_empty())
    }

    /// Has the next broadphase drop a body's pairs and find them anew.
    pub fn forget_pairs(&mut self, head: usize) {
        let mut slot = head;
        while slot != 0 {
            self.known[slot / BATCH].set(slot, Aabb::EMPTY);
            slot = self.catalog.part[slot].next as usize;
        }
    }

    fn place_mounted(&mut self, crew: &Crew, outlook: &Outlook) {
        let (layout, Self { x, y, angle, motion, frame, fat, catalog, .. }) = (self.layout(), self);
        let work = (
            chunks(&mut frame[layout.slots()], layout.tile_len),
            chunks(&mut fat[layout.leaves()], layout.tile_leaves()),
        );
        crew.run(work, |tile, (frames, fat)| {
            for (local, slot) in layout.tile_slots(tile).enumerate() {
                if catalog.part[slot].flags.has(Flags::MOUNTED) {
                    let head = catalog.form[slot].head as usize;
                    let carrier =
                        Carrier { centre: DVec2::new(x[head], y[head]), angle: angle[head], motion: motion[head] };
                    place(catalog, outlook, slot, carrier, &mut frames[local], &mut fat[local / BATCH]);
                }
            }
        });
    }
}

impl Tile<'_> {
    #[inline(always)]
    fn advance_leaf<L: Lanes>(&mut self, l: L, catalog: &Catalog, advance: &Advance, leaf: usize) {
        let (local, row) = (leaf * BATCH, self.first + leaf * BATCH);
        let slot = catalog.layout.base + row;
        if catalog.hulls.rows.len() > CACHED_CORNERS {
            // Polygons stay in the order in which they were made.
            let next = catalog.form.get(slot + BATCH..slot + 2 * BATCH).unwrap_or_default();
            next.iter().for_each(|form| prefetch(catalog.hulls.get(form.hull)));
        }
        let (mut step, mut velocity, mut turning) = ([Column::default(); 3], [Column::default(); 3], false);
        for at in l.parts(BATCH) {
            let [vx, vy, spin, _] = l.load_rows(advance.velocity, 0, row + at);
            let [dx, dy, turned, _] = l.load_rows(advance.travel, 0, row + at);
            let [x, y, ..] = l.load_rows(self.frame, 0, local + at);
            // Written so that NaN fails.
            let sound = (vx.magnitude() + vy.magnitude()).below(l.splat(TOLERANCE * MAX_SPEED as f32))
                & (spin.magnitude() + turned.magnitude() * 0.0).below(l.splat(TOLERANCE * MAX_SPIN as f32))
                & ((x + dx).magnitude() + (y + dy).magnitude()).below(l.splat(TOLERANCE * MAX_COORDINATE as f32));
            if (!sound).any() {
                self.strays.lost.extend(set_bits((!sound).bits()).map(|lane| (slot + at + lane) as u32));
            }
            turning |= turned.magnitude().positive().any();
            for (axis, (travel, speed)) in [(dx, vx), (dy, vy), (turned, spin)].into_iter().enumerate() {
                l.store(&mut step[axis], at, travel.only(sound));
                l.store(&mut velocity[axis], at, speed.only(sound));
            }
        }
        for (column, step) in self.pose.iter_mut().zip(&step).take(2 + usize::from(turning)) {
            for (value, step) in column[local..local + BATCH].iter_mut().zip(step.0) {
                *value += f64::from(step);
            }
        }
        if advance.wrap.is_on() {
            self.wrap(catalog, advance.wrap, local, slot);
        }
        let ([coarse_x, fine_x], [coarse_y, fine_y]) = (split(&self.pose[0][local..]), split(&self.pose[1][local..]));
        let mut angle = Column::default();
        if turning {
            for (reduced, &angle) in angle.0.iter_mut().zip(&self.pose[2][local..local + BATCH]) {
                *reduced = reduce_angle(angle);
            }
        }

        for at in l.parts(BATCH) {
            let [.., inverse_mass] = l.load_rows(self.motion, 0, local + at);
            let bearing = Bearing {
                position: V2::new(l.load(&coarse_x, at), l.load(&coarse_y, at)),
                turn: if turning {
                    V2::from_angle(l.load(&angle, at))
                } else {
                    let [cos, sin, ..] = l.load_rows(self.frame, 1, local + at);
                    V2::new(cos, sin)
                },
                velocity: V2::new(l.load(&velocity[0], at), l.load(&velocity[1], at)),
                spin: l.load(&velocity[2], at),
                gravity_scale: if advance.outlook.gravity == Vec2::ZERO {
                    l.zero()
                } else {
                    l.load_rows(&catalog.inertia, 0, slot + at)[1]
                },
            };
            let Bearing { position, turn, velocity, spin, gravity_scale } = bearing;
            l.store_rows(self.motion, 0, local + at, [velocity.x, velocity.y, spin, inverse_mass]);
            l.store_rows(self.frame, 0, local + at, [position.x, position.y, l.load(&fine_x, at), l.load(&fine_y, at)]);
            if turning {
                l.store_rows(self.frame, 1, local + at, [turn.x, turn.y, l.zero(), l.zero()]);
            }
            let size = Size::of(l, catalog, &advance.outlook, slot + at, spin);
            enclose(l, catalog, &advance.outlook, slot + at, &bearing, &size, &mut self.fat[leaf]);

            if !advance.sleep {
                continue;
            }

            let weighty = (gravity_scale.magnitude() * advance.outlook.gravity.length_squared()).positive();
            let calm = size.slop * L::F::pick(weighty, l.splat(SLEEP_SPEED[0]), l.splat(SLEEP_SPEED[1]));
            let drift = V2::new(l.load(&step[0], at), l.load(&step[1], at)).length() * (0.5 / advance.elapsed);
            let speed = (velocity.length() + spin.magnitude() * size.reach).most(drift);
            let still = l.load(&self.still[leaf], at) + advance.elapsed;
            l.store(&mut self.still[leaf], at, still.only(speed.at_most(calm.only(inverse_mass.positive()))));
        }
    }

    fn wrap(&mut self, catalog: &Catalog, wrap: Wrap, local: usize, slot: usize) {
        for (local, slot) in (local..local + BATCH).zip(slot..) {
            let centre = DVec2::new(self.pose[0][local], self.pose[1][local]);
            let within = centre - wrap.low;
            let outside = (within.cmplt(DVec2::ZERO) | within.cmpge(wrap.period)) & wrap.period.cmpgt(DVec2::ZERO);
            if outside.any() && catalog.form[slot].head as usize == slot {
                [self.pose[0][local], self.pose[1][local]] = wrap.inside(centre).into();
                self.strays.wrapped.push(slot as u32);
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
