//! What acts on the bodies from outside, and the integration of their velocities (semi-implicit Euler):
//!
//! ```text
//! v' = (v + h (gravity_scale g + F / m)) / (1 + h linear_damping)
//! ω' = (ω + h τ / I) / (1 + h angular_damping)
//! ```

use glam::Vec2;

use crate::pipeline::Margins;
use crate::simd::{Indices, Lanes, Row, V2};
use crate::store::{Catalog, Flags, Forces};

/// What holds for all bodies throughout a step.
#[derive(Clone, Copy)]
pub(crate) struct StepContext<'a> {
    /// Seconds in a substep.
    pub h: f32,
    pub margins: Margins,
    /// The caller's force and torque, by slot of the tiles. Empty if there are none.
    forces: &'a [Row],
    /// By tile: whether any of its bodies has one.
    forced_tiles: &'a [bool],
    /// In a [bundle](crate::pipeline::bundle), the worlds' own, in the order of their slots. Otherwise empty.
    pub worlds: &'a [(StepContext<'a>, &'a Catalog)],
    pub gravity: Gravity<'a>,
}

/// Gravity and its length.
#[derive(Clone, Copy)]
pub(crate) struct Gravity<'a> {
    everywhere: Row,
    /// Empty, but for a bundle whose worlds differ in it.
    pub by_slot: &'a [Row],
}

impl Gravity<'_> {
    pub fn row(gravity: Vec2) -> Row {
        [gravity.x, gravity.y, gravity.length(), 0.0]
    }

    #[inline(always)]
    pub fn at<L: Lanes>(&self, l: L, slots: &Indices) -> (V2<L::F>, L::F) {
        if self.by_slot.is_empty() {
            let [x, y, length, _] = self.everywhere;
            return (V2::new(l.splat(x), l.splat(y)), l.splat(length));
        }
        let [x, y, length, _] = l.gather(self.by_slot, 0, slots, 0);
        (V2::new(x, y), length)
    }
}

impl<'a> StepContext<'a> {
    pub fn new(h: f32, margins: Margins, forces: &'a Forces) -> Self {
        let rows: &[Row] = if forces.pushed.is_empty() { &[] } else { &forces.by_slot };
        let gravity = Gravity { everywhere: Gravity::row(margins.gravity), by_slot: &[] };
        Self { h, margins, forces: rows, forced_tiles: &forces.tiles, worlds: &[], gravity }
    }
}

impl StepContext<'_> {
    /// Whether gravity is all that acts on the bodies from outside.
    pub(crate) fn is_plain(&self, catalog: &Catalog) -> bool {
        self.forces.is_empty() && !catalog.seen.has(Flags::DAMPED)
    }

    /// What holds in one tile. Only a tile with forces has its rows of them filled.
    pub(crate) fn in_tile(&self, tile: usize) -> Self {
        if self.forced_tiles.get(tile) == Some(&true) { *self } else { Self { forces: &[], ..*self } }
    }

    /// The motion of the bodies from `slot` on, after a substep of gravity, forces and damping.
    #[inline(always)]
    pub(crate) fn integrate<L: Lanes>(&self, l: L, catalog: &Catalog, slot: usize, motion: [L::F; 4]) -> [L::F; 4] {
        let [inverse_inertia, gravity_scale, linear_damping, angular_damping] = l.load_rows(&catalog.inertia, 0, slot);
        let [vx, vy, mut spin, inverse_mass] = motion;
        let mut velocity = V2::new(vx, vy) + l.splat2(self.margins.gravity * self.h) * gravity_scale;
        if !self.forces.is_empty() {
            let [fx, fy, torque, _] = l.load_rows(self.forces, 0, slot - catalog.layout.base);
            velocity = velocity + V2::new(fx, fy) * inverse_mass * l.splat(self.h);
            spin = spin + torque * inverse_inertia * self.h;
        }
        if catalog.seen.has(Flags::DAMPED) {
            velocity = velocity * (l.splat(1.0) / (linear_damping * self.h + 1.0));
            spin = spin * (l.splat(1.0) / (angular_damping * self.h + 1.0));
        }
        [velocity.x, velocity.y, spin, inverse_mass]
    }

    /// Integrates the velocities of the bodies from slot `first` on.
    #[inline(always)]
    pub(crate) fn integrate_velocities<L: Lanes>(&self, l: L, catalog: &Catalog, first: usize, motion: &mut [Row]) {
        let mut start = 0;
        for number in 0..self.worlds.len().max(1) {
            let (context, catalog, first, len) = match self.worlds.get(number) {
                Some((context, catalog)) => (context, *catalog, catalog.layout.base, catalog.layout.len()),
                None => (self, catalog, first, motion.len()),
            };
            if !context.is_plain(catalog) || context.margins.gravity != Vec2::ZERO {
                for at in (0..len).step_by(L::WIDTH) {
                    let new = context.integrate(l, catalog, first + at, l.load_rows(motion, 0, start + at));
                    l.store_rows(motion, 0, start + at, new);
                }
            }
            start += len;
        }
    }
}
