//! The balls of one tile, from the start of a pass to its end.
//!
//! Until [`Predictions::finish`], a ball's rows hold:
//!
//! | Row | |
//! | --- | --- |
//! | `velocity` | its swept circle, for the filter: centre and radius; and then its spin |
//! | `displacement` | from the swept circle's centre to its own, its radius and its inverse mass |
//! | `spare` | its displacement and its velocity |

use glam::Vec2;

use crate::geometry::Aabb;
use crate::pipeline::room::make_room;
use crate::pipeline::solver::StepContext;
use crate::pipeline::solver::rows::Bodies;
use crate::simd::{BATCH, Column, Float, Lanes, V2};
use crate::store::Store;

/// A tile's place in the store, and what acts on it.
#[derive(Clone, Copy)]
pub(super) struct TileContext<'a> {
    pub store: &'a Store,
    pub context: StepContext<'a>,
    pub first: usize,
}

/// Where the balls of a tile were foreseen to go.
#[derive(Default)]
pub(super) struct Predictions(Vec<Prediction>);

#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Prediction {
    velocity: [Column; 2],
    /// One over the square of the radius; zero unless the ball is dynamic.
    scale: Column,
    gravity_scale: Column,
}

impl Predictions {
    /// Fills the rows of the balls, and moves them for half a substep.
    #[inline(always)]
    pub fn start<L: Lanes>(&mut self, l: L, tile: TileContext, skin: f32, bodies: &mut Bodies) {
        let TileContext { store, context: StepContext { h, margins, .. }, first } = tile;
        make_room(&mut self.0, bodies.spare.len() / BATCH);
        for at in (0..bodies.spare.len()).step_by(L::WIDTH) {
            let [vx, vy, spin, inverse_mass] = l.load_rows(&store.motion, 0, first + at);
            let [x, y, fine_x, fine_y] = l.load_rows(&store.frame, 0, first + at);
            let [.., radius, _] = l.load_rows(&store.catalog.shape_data, 0, first + at);
            let (coarse, velocity, skin) = (V2::new(x, y), V2::new(vx, vy), radius * skin);
            let halfway = velocity * l.splat(0.5 * margins.horizon);
            let centre = coarse + halfway;
            let offset = (coarse - centre) + V2::new(fine_x, fine_y);
            let swept_radius = radius + skin + halfway.length() + (x.abs() + y.abs()) * Aabb::ROUNDING;
            l.store_rows(bodies.velocity, 0, at, [centre.x, centre.y, swept_radius, spin]);
            l.store_rows(bodies.displacement, 0, at, [offset.x, offset.y, radius, inverse_mass]);
            l.store_rows(bodies.spare, 0, at, [vx * (0.5 * h), vy * (0.5 * h), vx, vy]);
            let path = &mut self.0[at / BATCH];
            l.store2(&mut path.velocity, at, velocity);
            l.store(&mut path.scale, at, (radius * radius).inverse().masked(inverse_mass.positive()));
            if margins.gravity != Vec2::ZERO {
                l.store(&mut path.gravity_scale, at, l.load_rows(&store.catalog.inertia, 0, first + at)[1]);
            }
        }
    }

    /// Adds what acts from outside, and moves on to the middle of the next substep, at `time`. Returns the most
    /// that a ball is off its path by then, as a share of its radius.
    #[inline(always)]
    pub fn integrate_positions<L: Lanes>(&self, l: L, tile: TileContext, time: f32, bodies: &mut Bodies) -> f32 {
        let (gain, mut max) = (apply_force(tile, bodies), l.zero());
        for at in (0..bodies.spare.len()).step_by(L::WIDTH) {
            let ([displacement, velocity], path) = (self.accelerated(l, gain, at, bodies), &self.0[at / BATCH]);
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
    /// substep, or of the one after it if they have `advanced`.
    #[inline(always)]
    pub fn finish<L: Lanes>(&self, l: L, tile: TileContext, elapsed: f32, advanced: bool, bodies: &mut Bodies) {
        let (gain, rest) = if advanced { (Vec2::ZERO, -0.5) } else { (apply_force(tile, bodies), 0.5) };
        for at in (0..bodies.spare.len()).step_by(L::WIDTH) {
            let [displacement, velocity] = self.accelerated(l, gain, at, bodies);
            let ([.., spin], [.., inverse_mass]) =
                (l.load_rows(bodies.velocity, 0, at), l.load_rows(bodies.displacement, 0, at));
            let displacement = displacement + velocity * l.splat(rest * tile.context.h);
            l.store_rows(bodies.velocity, 0, at, [velocity.x, velocity.y, spin, inverse_mass]);
            l.store_rows(bodies.displacement, 0, at, [displacement.x, displacement.y, spin * elapsed, inverse_mass]);
        }
    }

    /// Displacement and velocity, with gravity's `gain`.
    #[inline(always)]
    fn accelerated<L: Lanes>(&self, l: L, gain: Vec2, at: usize, bodies: &Bodies) -> [V2<L::F>; 2] {
        let [x, y, vx, vy] = l.load_rows(bodies.spare, 0, at);
        let mut velocity = V2::new(vx, vy);
        if gain != Vec2::ZERO {
            velocity = velocity + l.splat2(gain) * l.load(&self.0[at / BATCH].gravity_scale, at);
        }
        [V2::new(x, y), velocity]
    }
}

/// Applies a substep of forces and damping, if there are any. Returns the velocity that gravity has still to add.
fn apply_force(TileContext { store, context, first }: TileContext, bodies: &mut Bodies) -> Vec2 {
    if context.is_plain(&store.catalog) {
        return context.margins.gravity * context.h;
    }
    let rows = bodies.spare.iter_mut().zip(&mut *bodies.velocity).zip(&*bodies.displacement);
    for (slot, (([.., vx, vy], [.., spin]), &[.., inverse_mass])) in (first..).zip(rows) {
        [*vx, *vy, *spin, _] =
            context.integrate(crate::simd::Scalar, &store.catalog, slot, [*vx, *vy, *spin, inverse_mass]);
    }
    Vec2::ZERO
}
