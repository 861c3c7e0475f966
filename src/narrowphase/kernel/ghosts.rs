//! Pairs that may exert no force: sensors and one-way pieces.

use glam::Vec2;

use super::{Collider, Selection};
use crate::broadphase::Pair;
use crate::lanes::{Column, Float, Lanes, Mask, V2, set_bits};
use crate::tuning::ONE_WAY_COSINE;

impl Collider<'_> {
    /// Handles sensors and one-way pieces, and returns the lanes that exert no force.
    #[inline(always)]
    pub(super) fn sense_and_pass<L: Lanes>(
        &mut self,
        l: L,
        selection: &Selection,
        normal: V2<L::F>,
        [gap, approach]: [L::F; 2],
        ahead: L::F,
    ) -> u32 {
        let (mut normals, overlapping, now) = ([Column::default(); 2], gap.negative().bits(), !ahead.positive().bits());
        l.store2(&mut normals, 0, normal);
        let (mut ghosts, nearing) = (0, gap.below(approach).bits() & !overlapping);
        for lane in set_bits(selection.special) {
            let (pair, overlaps) = (&mut self.pairs[selection.pairs[lane] as usize], overlapping >> lane & 1 != 0);
            if pair.tag & Pair::SENSOR != 0 {
                self.out.sensed.extend(overlaps.then_some(selection.pairs[lane]));
                self.out.nearing.extend((nearing >> lane & 1 != 0).then_some(selection.pairs[lane]));
                ghosts |= 1 << lane;
                continue;
            }
            let normal = Vec2::new(normals[0].0[lane], normals[1].0[lane]);
            let solid = |slot: u32, outward: Vec2| {
                self.stage.store.solid_side(slot as usize).is_none_or(|side| side.dot(outward) >= ONE_WAY_COSINE)
            };
            // What entered from an open side passes on until it is clear.
            let passing =
                !(solid(pair.a, normal) && solid(pair.b, -normal)) || (pair.tag & Pair::PASSING != 0 && overlaps);
            if now >> lane & 1 != 0 {
                pair.tag = pair.tag & !Pair::PASSING | if passing { Pair::PASSING } else { 0 };
            }
            ghosts |= u32::from(passing) << lane;
        }
        ghosts
    }
}
