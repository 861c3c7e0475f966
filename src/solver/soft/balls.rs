//! The balls of one tile, from the start of a pass to its end.
//!
//! Until [`Paths::finish`], a ball's rows hold:
//!
//! | Row | |
//! | --- | --- |
//! | `velocity` | its bubble, for the sieve: centre and radius; and then its spin |
//! | `travel` | from the bubble's centre to its own, its radius and its inverse mass |
//! | `spare` | its travel and its velocity |

use glam::Vec2;

use crate::geometry::Aabb;
use crate::lanes::{BATCH, Column, Float, Lanes, V2};
use crate::solver::Pace;
use crate::solver::rows::{Bodies, make_room};
use crate::store::Store;

/// A tile's place in the store, and what acts on it.
#[derive(Clone, Copy)]
pub(super) struct Tile<'a> {
    pub store: &'a Store,
    pub pace: Pace<'a>,
    pub first: usize,
}

/// Where the balls of a tile were foreseen to go.
#[derive(Default)]
pub(super) struct Paths(Vec<Path>);

#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Path {
    velocity: [Column; 2],
    /// One over the square of the radius; zero unless the ball is dynamic.
    scale: Column,
    gravity_scale: Column,
}

impl Paths {
    /// Fills the rows of the balls, and drifts them for half a substep.
    #[inline(always)]
    pub fn start<L: Lanes>(&mut self, l: L, tile: Tile, skin: f32, bodies: &mut Bodies) {
        let Tile { store, pace: Pace { h, outlook, .. }, first } = tile;
        make_room(&mut self.0, bodies.spare.len() / BATCH);
        for at in (0..bodies.spare.len()).step_by(L::WIDTH) {
            let [vx, vy, spin, inverse_mass] = l.load_rows(&store.motion, 0, first + at);
            let [x, y, fine_x, fine_y] = l.load_rows(&store.frame, 0, first + at);
            let [.., radius, _] = l.load_rows(&store.catalog.form, 0, first + at);
            let (coarse, velocity, skin) = (V2::new(x, y), V2::new(vx, vy), radius * skin);
            let halfway = velocity * l.splat(0.5 * outlook.horizon);
            let centre = coarse + halfway;
            let offset = (coarse - centre) + V2::new(fine_x, fine_y);
            let bubble = radius + skin + halfway.length() + (x.magnitude() + y.magnitude()) * Aabb::ROUNDING;
            l.store_rows(bodies.velocity, 0, at, [centre.x, centre.y, bubble, spin]);
            l.store_rows(bodies.travel, 0, at, [offset.x, offset.y, radius, inverse_mass]);
            l.store_rows(bodies.spare, 0, at, [vx * (0.5 * h), vy * (0.5 * h), vx, vy]);
            let path = &mut self.0[at / BATCH];
            l.store2(&mut path.velocity, at, velocity);
            l.store(&mut path.scale, at, (radius * radius).inverse().only(inverse_mass.positive()));
            if outlook.gravity != Vec2::ZERO {
                l.store(&mut path.gravity_scale, at, l.load_rows(&store.catalog.inertia, 0, first + at)[1]);
            }
        }
    }

    /// Adds what acts from outside, and drifts to the middle of the next substep, at `time`. Returns the most
    /// that a ball is off its path by then, as a share of its radius.
    #[inline(always)]
    pub fn drift<L: Lanes>(&self, l: L, tile: Tile, time: f32, bodies: &mut Bodies) -> f32 {
        let (gain, mut most) = (kick(tile, bodies), l.zero());
        for at in (0..bodies.spare.len()).step_by(L::WIDTH) {
            let ([travel, velocity], path) = (self.kicked(l, gain, at, bodies), &self.0[at / BATCH]);
            let travel = travel + velocity * l.splat(tile.pace.h);
            let off_path = travel - l.load2(&path.velocity, at) * l.splat(time);
            most = (off_path.dot(off_path) * l.load(&path.scale, at)).most(most);
            l.store_rows(bodies.spare, 0, at, [travel.x, travel.y, velocity.x, velocity.y]);
        }
        let mut lanes = Column::default();
        l.store(&mut lanes, 0, most);
        lanes.fold(f32::most).sqrt()
    }

    /// Ends the pass, and puts the result where the pipeline expects it. The balls are in the middle of the last
    /// substep, or of the one after it if they have `drifted`.
    #[inline(always)]
    pub fn finish<L: Lanes>(&self, l: L, tile: Tile, elapsed: f32, drifted: bool, bodies: &mut Bodies) {
        let (gain, rest) = if drifted { (Vec2::ZERO, -0.5) } else { (kick(tile, bodies), 0.5) };
        for at in (0..bodies.spare.len()).step_by(L::WIDTH) {
            let [travel, velocity] = self.kicked(l, gain, at, bodies);
            let ([.., spin], [.., inverse_mass]) =
                (l.load_rows(bodies.velocity, 0, at), l.load_rows(bodies.travel, 0, at));
            let travel = travel + velocity * l.splat(rest * tile.pace.h);
            l.store_rows(bodies.velocity, 0, at, [velocity.x, velocity.y, spin, inverse_mass]);
            l.store_rows(bodies.travel, 0, at, [travel.x, travel.y, spin * elapsed, inverse_mass]);
        }
    }

    /// Travel and velocity, with gravity's `gain`.
    #[inline(always)]
    fn kicked<L: Lanes>(&self, l: L, gain: Vec2, at: usize, bodies: &Bodies) -> [V2<L::F>; 2] {
        let [x, y, vx, vy] = l.load_rows(bodies.spare, 0, at);
        let mut velocity = V2::new(vx, vy);
        if gain != Vec2::ZERO {
            velocity = velocity + l.splat2(gain) * l.load(&self.0[at / BATCH].gravity_scale, at);
        }
        [V2::new(x, y), velocity]
    }
}

/// Applies a substep of forces and damping, if there are any. Returns the velocity that gravity has still to add.
fn kick(Tile { store, pace, first }: Tile, bodies: &mut Bodies) -> Vec2 {
    if pace.is_plain(&store.catalog) {
        return pace.outlook.gravity * pace.h;
    }
    let rows = bodies.spare.iter_mut().zip(&mut *bodies.velocity).zip(&*bodies.travel);
    for (slot, (([.., vx, vy], [.., spin]), &[.., inverse_mass])) in (first..).zip(rows) {
        [*vx, *vy, *spin, _] = pace.kick(&store.catalog, slot, [*vx, *vy, *spin, inverse_mass]);
    }
    Vec2::ZERO
}
