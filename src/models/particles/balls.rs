//! The balls of one tile, from the start of a pass to its end.
//!
//! Until [`Balls::finish`], a ball's rows hold:
//!
//! | Row | |
//! | --- | --- |
//! | `velocity` | its swept circle, for the filter: centre and radius; and then its spin |
//! | the same, after [`clear_sums`] | the impulse and the angular impulse so far in the substep, and its spin |
//! | `displacement` | from the swept circle's centre to its own, its radius and its inverse mass |
//! | `spare` | its displacement and its velocity |

use glam::Vec2;

use super::constants::MOST_SPARE;
use super::law::Law;
use crate::geometry::Aabb;
use crate::pipeline::room::make_room;
use crate::pipeline::solver::StepContext;
use crate::pipeline::solver::rows::Bodies;
use crate::simd::{BATCH, Column, Float, Lanes, Mask, V2};
use crate::store::Store;
use crate::tuning::SWEEP_THRESHOLD;

/// A tile's place in the store, and what acts on it.
#[derive(Clone, Copy)]
pub(super) struct TileContext<'a> {
    pub store: &'a Store,
    pub context: StepContext<'a>,
    pub first: usize,
}

/// By leaf.
#[derive(Default)]
pub(super) struct Balls {
    paths: Vec<Path>,
    /// From the origin of the boxes.
    starts: Vec<[Column; 2]>,
    /// Only for a law that grips.
    rotors: Vec<Rotor>,
}

/// Where they were foreseen to go.
#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Path {
    velocity: [Column; 2],
    /// One over the square of the radius; zero unless the ball is dynamic.
    scale: Column,
    gravity_scale: Column,
}

#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Rotor {
    inverse_mass: Column,
    inverse_inertia: Column,
    /// Since the pass began.
    turn: Column,
}

/// Call once the pairs are filtered, if the law grips.
pub(super) fn clear_sums(bodies: &mut Bodies) {
    bodies.velocity.iter_mut().for_each(|row| *row = [0.0, 0.0, 0.0, row[3]]);
}

impl Balls {
    /// Fills the rows of the balls, and moves them for half a substep.
    #[inline(always)]
    pub fn start<L: Lanes, K: Law>(&mut self, l: L, tile: TileContext, skin: f32, bodies: &mut Bodies) {
        let TileContext { store, context: StepContext { h, margins, .. }, first } = tile;
        make_room(&mut self.paths, bodies.spare.len() / BATCH);
        make_room(&mut self.starts, bodies.spare.len() / BATCH);
        make_room(&mut self.rotors, if K::GRIPS { bodies.spare.len() / BATCH } else { 0 });
        for at in (0..bodies.spare.len()).step_by(L::WIDTH) {
            let [vx, vy, spin, inverse_mass] = l.load_rows(&store.motion, 0, first + at);
            let [x, y, fine_x, fine_y] = l.load_rows(&store.frame, 0, first + at);
            let [.., radius, _] = l.load_rows(&store.catalog.shape_data, 0, first + at);
            let (coarse, fine, velocity) = (V2::new(x, y), V2::new(fine_x, fine_y), V2::new(vx, vy));
            let halfway = velocity * l.splat(0.5 * margins.horizon);
            let centre = coarse + halfway;
            let offset = (coarse - centre) + fine;
            let swept_radius = radius + radius * skin + halfway.length() + (x.abs() + y.abs()) * Aabb::ROUNDING;
            l.store_rows(bodies.velocity, 0, at, [centre.x, centre.y, swept_radius, spin]);
            l.store_rows(bodies.displacement, 0, at, [offset.x, offset.y, radius, inverse_mass]);
            l.store_rows(bodies.spare, 0, at, [vx * (0.5 * h), vy * (0.5 * h), vx, vy]);
            l.store2(&mut self.starts[at / BATCH], at, store.catalog.box_position(l, coarse, fine));
            let path = &mut self.paths[at / BATCH];
            l.store2(&mut path.velocity, at, velocity);
            l.store(&mut path.scale, at, (radius * radius).inverse().masked(inverse_mass.positive()));
            if K::GRIPS || margins.gravity != Vec2::ZERO {
                let [inverse_inertia, gravity_scale, ..] = l.load_rows(&store.catalog.inertia, 0, first + at);
                l.store(&mut path.gravity_scale, at, gravity_scale);
                if K::GRIPS {
                    let rotor = &mut self.rotors[at / BATCH];
                    l.store(&mut rotor.inverse_mass, at, inverse_mass);
                    l.store(&mut rotor.inverse_inertia, at, inverse_inertia);
                    l.store(&mut rotor.turn, at, l.zero());
                }
            }
        }
    }

    /// Ends a substep, and moves on to the middle of the next, at `time`. Returns the most that a ball is off its path by
    /// then, as a share of its radius.
    #[inline(always)]
    pub fn integrate<L: Lanes, K: Law>(&mut self, l: L, tile: TileContext, time: f32, bodies: &mut Bodies) -> f32 {
        let mut max = l.zero();
        for at in (0..bodies.spare.len()).step_by(L::WIDTH) {
            let ([displacement, velocity], path) = (self.kick::<L, K>(l, &tile, at, bodies), &self.paths[at / BATCH]);
            let displacement = displacement + velocity * l.splat(tile.context.h);
            let off_path = displacement - l.load2(&path.velocity, at) * l.splat(time);
            max = (off_path.dot(off_path) * l.load(&path.scale, at)).max(max);
            l.store_rows(bodies.spare, 0, at, [displacement.x, displacement.y, velocity.x, velocity.y]);
        }
        let mut lanes = Column::default();
        l.store(&mut lanes, 0, max);
        lanes.fold(Float::max).sqrt()
    }

    /// Ends the pass, and puts the result where the pipeline expects it. The balls are in the middle of the last
    /// substep, or of the one after it if they have `advanced`. Returns whether one could leave its box in the next pass,
    /// has one that is far too large, or has gone far enough to need a sweep.
    #[inline(always)]
    pub fn finish<L: Lanes, K: Law>(
        &mut self,
        l: L,
        tile: TileContext,
        (elapsed, advanced): (f32, bool),
        bodies: &mut Bodies,
    ) -> bool {
        let (StepContext { h, margins, .. }, mut escaping) = (tile.context, 0);
        for at in (0..bodies.spare.len()).step_by(L::WIDTH) {
            let [displacement, velocity] =
                if advanced { motion(l, at, bodies) } else { self.kick::<L, K>(l, &tile, at, bodies) };
            let ([.., spin], [.., radius, inverse_mass]) =
                (l.load_rows(bodies.velocity, 0, at), l.load_rows(bodies.displacement, 0, at));
            let displacement = displacement + velocity * l.splat(if advanced { -0.5 * h } else { 0.5 * h });
            let turn = if K::GRIPS { l.load(&self.rotors[at / BATCH].turn, at) } else { spin * elapsed };
            l.store_rows(bodies.velocity, 0, at, [velocity.x, velocity.y, spin, inverse_mass]);
            l.store_rows(bodies.displacement, 0, at, [displacement.x, displacement.y, turn, inverse_mass]);

            let (fat, from) =
                (&tile.store.fat[(tile.first + at) / BATCH], l.load2(&self.starts[at / BATCH], at) + displacement);
            let to = from + velocity * l.splat(margins.horizon);
            let clearance = V2::both(radius * (1.0 + margins.skin)) + from.abs() * l.splat(Aabb::ROUNDING);
            let [below, above] = [from.min(to) - l.load2(&fat.min, at), l.load2(&fat.max, at) - from.max(to)];
            let (room, spare) =
                (below.min(above) - clearance, below + above - clearance - clearance - (to - from).abs());
            let is_inside = (room.x - margins.slide).min(room.y).positive();
            let is_snug = (spare.x - 2.0 * margins.slide).max(spare.y).below(radius * MOST_SPARE);
            let is_slow = displacement.dot(displacement).below(radius * radius * (SWEEP_THRESHOLD * SWEEP_THRESHOLD));
            escaping |= (!(is_inside & is_snug & is_slow) & inverse_mass.positive()).bits();
        }
        escaping != 0
    }

    /// Adds a substep of all that has not been added yet. Returns the displacement and the new velocity.
    #[inline(always)]
    fn kick<L: Lanes, K: Law>(&mut self, l: L, tile: &TileContext, at: usize, bodies: &mut Bodies) -> [V2<L::F>; 2] {
        let (TileContext { store, context, first }, [displacement, mut velocity]) = (tile, motion(l, at, bodies));
        let is_plain = context.is_plain(&store.catalog);
        if is_plain && context.margins.gravity != Vec2::ZERO {
            let scale = l.load(&self.paths[at / BATCH].gravity_scale, at);
            velocity = velocity + l.splat2(context.margins.gravity * context.h) * scale;
        }
        if is_plain && !K::GRIPS {
            return [displacement, velocity];
        }
        let [mut x, mut y, mut torque, old_spin] = l.load_rows(bodies.velocity, 0, at);
        let mut spin = old_spin;
        if K::GRIPS {
            let rotor = &self.rotors[at / BATCH];
            velocity = velocity + V2::new(x, y) * l.load(&rotor.inverse_mass, at);
            spin = spin + torque * l.load(&rotor.inverse_inertia, at);
            [x, y, torque] = [l.zero(); 3];
        }
        if !is_plain {
            let old = [velocity.x, velocity.y, spin, l.load_rows(bodies.displacement, 0, at)[3]];
            [velocity.x, velocity.y, spin, _] = context.integrate(l, &store.catalog, first + at, old);
        }
        if K::GRIPS {
            l.accumulate(&mut self.rotors[at / BATCH].turn, at, (old_spin + spin) * (0.5 * context.h));
        }
        l.store_rows(bodies.velocity, 0, at, [x, y, torque, spin]);
        [displacement, velocity]
    }
}

/// Displacement and velocity.
#[inline(always)]
fn motion<L: Lanes>(l: L, at: usize, bodies: &Bodies) -> [V2<L::F>; 2] {
    let [x, y, vx, vy] = l.load_rows(bodies.spare, 0, at);
    [V2::new(x, y), V2::new(vx, vy)]
}
