//! The way out for a collider whose centre lies in ground of several pieces.
//!
//! No piece knows where the surface is, so rays are followed through all of them. The shortest of eight wins, and the
//! one against gravity has a head start. Moving along a way only makes it shorter, so a body keeps to it.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{DVec2, Vec2};

use super::Narrowphase;
use crate::geometry::{Probe, seam_gap};
use crate::store::Flags;
use crate::tuning::UPWARD_BIAS;

impl Narrowphase<'_> {
    /// The direction in which the `centre` of the collider in `slot` is to leave `ground` and its neighbours, and how
    /// far it has to go.
    #[cold]
    pub(super) fn way_out(&self, slot: usize, centre: DVec2, ground: usize) -> (Vec2, f32) {
        let up = (-self.margins.gravity).try_normalize();
        // A kinematic wall may have run into the body, and must not lift it out of the drum that it was in.
        let bias = if up.is_some() && self.store.flags(ground).has(Flags::STATIC) { UPWARD_BIAS } else { 1.0 };
        let (mut direction, mut best) = (up.unwrap_or(Vec2::Y), (f64::INFINITY, Vec2::Y, 0.0));
        for way in 0..8 {
            let (weight, mut length, mut last) = (if way == 0 { 1.0 } else { bias }, 0.0, ground);
            while length * weight < best.0 {
                match self.exit([slot, last], centre, direction, length) {
                    Some((further, piece)) => (length, last) = (length + further, piece),
                    None => best = (length * weight, direction, length as f32),
                }
            }
            direction = direction.rotate(Vec2::splat(FRAC_1_SQRT_2));
        }
        (best.1, best.2)
    }

    /// How much further a ray that has come `length` has to go to leave the pieces that it is in, if it is in any,
    /// and the piece that it leaves last. It may be in a seam of the `last` one that it left.
    fn exit(&self, [slot, last]: [usize; 2], start: DVec2, direction: Vec2, length: f64) -> Option<(f64, usize)> {
        let (store, gone, mut longest) = (self.store, direction.as_dvec2() * length, None::<(f64, usize)>);
        let radius = store.catalog.collider[last].bounding_radius;
        let gap = seam_gap(radius, radius);
        for start in self.wrap.images().map(|image| start + self.wrap.shift(image)) {
            let mut visit = |piece: usize, _: &mut Probe| {
                if store.is_ground(piece) && store.should_collide(slot, piece) {
                    let (shape, radius) = (store.placed(piece), store.catalog.collider[piece].bounding_radius);
                    let exit = shape.exit(start - shape.position + gone, direction, seam_gap(radius, radius));
                    let exit = exit.map(|further| (further, piece));
                    longest = if exit > longest { exit } else { longest };
                }
            };
            let mut probe = Probe::at_rest(store.box_around(start + gone, gap));
            self.statics.search(&mut probe, &mut visit);
            self.tree.search(store, &mut probe, &mut visit);
        }
        longest
    }
}
