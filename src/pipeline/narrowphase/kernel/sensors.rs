//! Pairs that may exert no force: sensors and one-way colliders.

use glam::Vec2;

use super::{Kernel, PairLanes};
use crate::pipeline::broadphase::Pair;
use crate::simd::{Column, Float, Lanes, Mask, V2, set_bits};
use crate::tuning::ONE_WAY_COSINE;

impl Kernel<'_> {
    /// Handles sensors and one-way colliders, and returns the lanes that exert no force.
    #[inline(always)]
    pub(super) fn sensors_and_one_way<L: Lanes>(
        &mut self,
        l: L,
        lanes: &PairLanes,
        normal: V2<L::F>,
        [separation, approach]: [L::F; 2],
        ahead: L::F,
    ) -> u32 {
        let (mut normals, overlapping, now) =
            ([Column::default(); 2], separation.negative().bits(), !ahead.positive().bits());
        l.store2(&mut normals, 0, normal);
        let (mut forceless, nearing) = (0, separation.below(approach).bits() & !overlapping);
        for lane in set_bits(lanes.special) {
            let (pair, overlaps) = (&mut self.pairs[lanes.pairs[lane] as usize], overlapping >> lane & 1 != 0);
            if pair.tag & Pair::SENSOR != 0 {
                self.out.sensed.extend(overlaps.then_some(lanes.pairs[lane]));
                self.out.nearing.extend((nearing >> lane & 1 != 0).then_some(lanes.pairs[lane]));
                forceless |= 1 << lane;
                continue;
            }
            let normal = Vec2::new(normals[0].0[lane], normals[1].0[lane]);
            let solid = |slot: u32, outward: Vec2| {
                let (stage, slot) = self.stage.home(slot);
                stage.store.solid_side(slot).is_none_or(|side| side.dot(outward) >= ONE_WAY_COSINE)
            };
            // What entered from an open side passes on until it is clear.
            let passing =
                !(solid(pair.a, normal) && solid(pair.b, -normal)) || (pair.tag & Pair::PASSING != 0 && overlaps);
            if now >> lane & 1 != 0 {
                pair.tag = pair.tag & !Pair::PASSING | if passing { Pair::PASSING } else { 0 };
            }
            forceless |= u32::from(passing) << lane;
        }
        forceless
    }
}
