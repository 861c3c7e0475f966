//! Contacts whose normal a neighbour of the immovable collider hides.
//!
//! Such a contact is made anew on an open face, as if the surface were of one piece. That plane counts only where the
//! surface is: under the visitor, in a hollow ahead of it, or where it touches. Otherwise the contact is a neighbour's
//! to make.

use glam::Vec2;

use super::{Kernel, PairLanes, Side};
use crate::geometry::{Corners, Facing, Manifold, NO_POINT, ShapePair, Visitor};
use crate::pipeline::broadphase::Pair;
use crate::simd::{Column, Float, Lanes, Mask, V2, set_bits};
use crate::tuning::CONTACT_MARGIN;

/// Lanes, by what the marks make of their normals.
#[derive(Default)]
pub(super) struct Verdicts {
    pub hidden: u32,
    /// Those of them that have another normal.
    turned: u32,
    /// Those whose face lies ahead in a hollow, hidden or not.
    hollow: u32,
    /// Those whose visitor has its centre in the ground, and how far it is from being clear.
    buried: u32,
    depths: Column,
    /// The other normals, from `a` to `b`, in the world's axes.
    normals: [Column; 2],
}

impl Kernel<'_> {
    /// Those of the `chosen` lanes whose immovable collider has marks.
    #[inline(always)]
    pub(super) fn marked(&self, lanes: &PairLanes, chosen: u32) -> u32 {
        let (catalog, [of_a, of_b]) = (&*self.stage.store.catalog, lanes.immovable);
        if (catalog.covers.is_empty() && self.stage.homes.is_none()) || !self.stage.request.at_impact {
            return 0;
        }
        let has_marks = |lane: usize| catalog.cover[lanes.slots[(of_b >> lane & 1) as usize][lane] as usize] != 0;
        set_bits(chosen & lanes.used & (of_a | of_b)).fold(0, |bits, lane| bits | u32::from(has_marks(lane)) << lane)
    }

    /// `apart` is the way from `a` to `b`.
    #[inline(always)]
    pub(super) fn judge<L: Lanes>(
        &self,
        l: L,
        lanes: &PairLanes,
        marked: u32,
        [normal, apart]: [V2<L::F>; 2],
        [separation, slop]: [L::F; 2],
    ) -> Verdicts {
        let mut seen = [[Column::default(); 2]; 3];
        l.store2(&mut seen[0], 0, normal);
        l.store2(&mut seen[1], 0, apart);
        l.store2(&mut seen[2], 0, V2::new(separation, slop));
        self.read_marks(lanes, marked, &seen)
    }

    #[inline(never)]
    fn read_marks(&self, lanes: &PairLanes, marked: u32, seen: &[[Column; 2]; 3]) -> Verdicts {
        let mut verdicts = Verdicts::default();
        for lane in set_bits(marked) {
            let end = (lanes.immovable[1] >> lane & 1) as usize;
            let [(stage, ground), (_, mover)] = [end, 1 - end].map(|end| self.stage.home(lanes.slots[end][lane]));
            let store = stage.store;
            let is_sensor =
                lanes.special >> lane & 1 != 0 && self.pairs[lanes.pairs[lane] as usize].tag & Pair::SENSOR != 0;
            let Some(marks) = store.catalog.marks(ground).filter(|_| !is_sensor) else { continue };
            let [normal, apart, Vec2 { x: separation, y: slop }] =
                seen.each_ref().map(|[x, y]| Vec2::new(x.0[lane], y.0[lane]));
            let (shape, sign) = (store.placed(ground), if end == 0 { 1.0 } else { -1.0 });
            let local = |vector: Vec2| Vec2::new(shape.turn.dot(vector), shape.turn.perp_dot(vector)) * sign;
            let reach = |direction| store.placed(mover).reach(direction);
            let visitor = Visitor {
                centre: local(apart),
                reach: |direction| reach(shape.turn.rotate(direction)),
                margin: CONTACT_MARGIN * slop,
            };
            let (bit, mut normal) = (1 << lane, local(normal));
            let (facing, hollow) = visitor.facing(&shape, marks, normal);
            verdicts.hollow |= u32::from(hollow) << lane;
            match facing {
                Facing::Open => continue,
                Facing::Turned(turned) => {
                    (normal, verdicts.turned) = (shape.turn.rotate(turned), verdicts.turned | bit)
                }
                Facing::Hidden => {
                    let centre = shape.position + (apart * sign).as_dvec2();
                    if separation < 0.0 && lanes.special & bit == 0 && store.is_buried(mover, centre, ground) {
                        let (way, length) = stage.way_out(mover, centre, ground);
                        verdicts.depths.0[lane] = length + reach(-way) + store.catalog.shape_data[mover].radius;
                        (normal, verdicts.buried) = (way, verdicts.buried | bit);
                    }
                }
            }
            verdicts.hidden |= bit;
            [verdicts.normals[0].0[lane], verdicts.normals[1].0[lane]] = (normal * sign).into();
        }
        verdicts
    }

    /// Gives hidden lanes the contact that the surface has, and returns those that have one. Only the pairs that are
    /// looked at as they are `now` can be stuck.
    #[inline(always)]
    pub(super) fn resurface<L: Lanes, const CLASS: usize>(
        &self,
        l: L,
        lanes: &PairLanes,
        (verdicts, now): (&Verdicts, u32),
        (sides, shapes): ([&Side<L::F>; 2], &ShapePair<L::F>),
        corners: &[Corners<L::F>; 2],
        manifold: &mut Manifold<L::F>,
    ) -> u32 {
        // A body skims the piece ahead in a hollow only if nothing turns it.
        manifold.grazing = manifold.grazing & !l.mask(verdicts.hollow & !verdicts.hidden);
        if verdicts.turned | verdicts.buried == 0 {
            return 0;
        }
        let normal = l.load2(&verdicts.normals, 0).unrotate(sides[0].turn);
        let (mut on_face, beside) = self.manifold_along::<L, CLASS>(sides, shapes, corners, normal);
        let overlapping = manifold.separation.negative();
        // A body that follows a hollow heads for the end of a piece ahead, which those between will turn it away from.
        let heads_on = (normal - manifold.normal).dot(shapes.motion).positive().bits() & verdicts.hollow;
        let on_surface = (!beside | manifold.separation.at_most(shapes.slop)).bits() | heads_on | lanes.loaded;
        let clear = on_face.separation.above(shapes.slop * -CONTACT_MARGIN).bits();
        let stuck = overlapping.bits() & now & !lanes.special;
        let (turned, buried) = (verdicts.turned & on_surface & (clear | stuck), verdicts.buried & stuck);

        // Overlap with a plane alone is not pushed out: the piece under the body does that.
        let floor = l.splat(f32::MIN).masked(overlapping);
        on_face.separation = on_face.separation.max(floor);
        on_face.separations = [on_face.separations[0].max(floor), on_face.separations[1].max(floor)];
        manifold.replace(l.mask(turned | buried), &on_face);
        manifold.grazing = manifold.grazing & !l.mask(turned | buried);
        if buried != 0 {
            let (depth, centre) =
                (l.load(&verdicts.depths, 0), -shapes.position * l.splat(1.0).masked(l.mask(lanes.immovable[1])));
            let lifted = Manifold {
                separation: -depth,
                points: [centre; 2],
                separations: [-depth, l.splat(NO_POINT)],
                ..on_face
            };
            manifold.replace(l.mask(buried), &lifted);
        }
        turned | buried
    }
}
