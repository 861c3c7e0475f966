//! One kernel for every class of pair and every width.
//!
//! A point with separation `s` and closing speed `u` is kept if `s < margin + max(u, 0) horizon`: a speculative
//! contact, as in Firth, "Speculative Contacts" (2011). If the pair also slides, it is looked at again at the time `s /
//! u`.

mod emit;
mod seams;
mod sensors;
mod sift;
mod tangle;

use std::ops::Range;

use glam::Vec2;
pub(super) use sift::Groups;
use tangle::SUSPECT_SLOPS;
pub(crate) use tangle::any_direction;

use super::{ContactList, Narrowphase, surface_speeds};
use crate::geometry::{
    Corners, Family, Manifold, RoundedBox, ShapePair, circle_along, collide_circles, collide_polygon_and_circle,
    collide_polygons, polygons_along,
};
use crate::pipeline::broadphase::{CLASSES, Pair};
use crate::simd::{BATCH, Column, Float, Indices, Lanes, Mask, V2, prefetch, set_bits, used_bits};
use crate::store::{Flags, Wrap};
use crate::tuning::{RECYCLE_PERIOD, SLEEP_SPEED, SLOP_PER_RADIUS};

/// Share of a step beyond its end for which an impact is looked at closely: the solver brakes a substep early.
const OVERRUN: f32 = 0.5;
/// Times that a pair may be moved ahead towards its impact.
const ROUNDS: usize = 6;

pub(super) struct Kernel<'a> {
    pub stage: &'a Narrowphase<'a>,
    pub pairs: &'a mut [Pair],
    pub out: &'a mut ContactList,
    /// A bit for each world in which no pair so far needs a look in every step.
    pub recyclable: u32,
}

/// The pairs in the lanes.
struct PairLanes {
    pairs: Indices,
    slots: [Indices; 2],
    used: u32,
    loaded: u32,
    immovable: [u32; 2],
    special: u32,
}

/// One collider of each pair.
#[derive(Clone, Copy)]
struct Side<F> {
    coarse: V2<F>,
    fine: V2<F>,
    turn: V2<F>,
    arm: V2<F>,
    half: V2<F>,
    radius: F,
    slop: F,
    friction: F,
    restitution: F,
    /// The bits of indices.
    root: F,
    hull: F,
    /// At the collider's origin.
    velocity: V2<F>,
    spin: F,
    /// Its world's [`Request::margin`](super::Request::margin).
    margin: F,
}

/// A manifold in the world's axes, with arms from each collider's origin.
struct WorldManifold<F> {
    normal: V2<F>,
    /// By point, then by collider.
    arms: [[V2<F>; 2]; 2],
    separations: [F; 2],
    slop: F,
    /// The speed at which the origins close along the normal.
    closing: F,
    /// By point, the lanes in which it may touch.
    kept: [u32; 2],
}

impl Kernel<'_> {
    /// Looks at the pairs of a class.
    #[inline(always)]
    pub fn run<L: Lanes, const CLASS: usize>(&mut self, l: L, class: Range<usize>) {
        let mut corners = [Corners::new(), Corners::new()];
        let [mut due, mut later] = std::mem::take(&mut self.out.again);
        let sifted = CLASSES[CLASS][1] == Family::Hull;
        if sifted {
            self.sift::<L, CLASS>(l, class.clone(), &mut due.0);
            due.1.resize(due.0.len(), 0.0);
        }
        for round in 0..=ROUNDS {
            let whole = round == 0 && !sifted;
            let count = if whole { class.len() } else { due.0.len() };
            later.0.clear();
            later.1.clear();
            for first in (0..count).step_by(L::WIDTH) {
                let mut ahead = Column::default();
                let lanes = if whole {
                    self.consecutive(l, &class, first)
                } else {
                    // Idle lanes look at the first pair.
                    let (mut pairs, len) = ([due.0[first]; BATCH], (count - first).min(L::WIDTH));
                    pairs[..len].copy_from_slice(&due.0[first..][..len]);
                    ahead.0[..len].copy_from_slice(&due.1[first..][..len]);
                    self.select(l, pairs, None, used_bits::<L>(count, first))
                };
                self.prefetch::<L>(class.start + first);
                let later = (round < ROUNDS && self.stage.request.at_impact).then_some(&mut later);
                self.collide::<L, CLASS>(l, &lanes, l.load(&ahead, 0), &mut corners, later);
            }
            if later.0.is_empty() {
                break;
            }
            std::mem::swap(&mut due, &mut later);
        }
        due.0.clear();
        due.1.clear();
        self.out.again = [due, later];
    }

    /// Fetches the pairs that come a little after `next`, and the records that their contacts will go to.
    #[inline(always)]
    fn prefetch<L: Lanes>(&self, next: usize) {
        let (pairs, records) = (next + 2 * BATCH, self.out.end + 2 * BATCH);
        prefetch(self.pairs.get(pairs..pairs + L::WIDTH).unwrap_or_default());
        prefetch(self.out.records.get(records..records + L::WIDTH).unwrap_or_default());
    }

    /// The pairs of a class from its `first` on. Idle lanes look at its last.
    #[inline(always)]
    fn consecutive<L: Lanes>(&self, l: L, class: &Range<usize>, first: usize) -> PairLanes {
        let (next, last) = (class.start + first, class.end as u32 - 1);
        let pairs = std::array::from_fn(|lane| ((next + lane) as u32).min(last));
        self.select(l, pairs, (next + L::WIDTH <= class.end).then_some(next), used_bits::<L>(class.len(), first))
    }

    /// `run` is the first of the pairs, if they are consecutive.
    #[inline(always)]
    fn select<L: Lanes>(&self, l: L, pairs: Indices, run: Option<usize>, used: u32) -> PairLanes {
        let mut slots = [[0; BATCH]; 2];
        let [a, b, tag, _] = match run {
            Some(first) => l.load_rows(self.pairs, 0, first),
            None => l.gather(self.pairs, 0, &pairs, 0),
        };
        // Only manifolds carry impulses from step to step.
        let [first_load, second_load, ..] = match run {
            _ if !self.stage.request.manifolds => [l.zero(); 4],
            Some(first) => l.load_rows(self.pairs, 1, first),
            None => l.gather(self.pairs, 1, &pairs, 0),
        };
        l.store_indices(&mut slots[0], 0, a);
        l.store_indices(&mut slots[1], 0, b);
        PairLanes {
            pairs,
            slots,
            used,
            loaded: (first_load + second_load).positive().bits() & used,
            immovable: [l.having(tag, Pair::A_IMMOVABLE).bits(), l.having(tag, Pair::B_IMMOVABLE).bits()],
            special: l.having(tag, Pair::SENSOR | Pair::ONE_WAY).bits() & used,
        }
    }

    #[inline(always)]
    fn side<L: Lanes, const CLASS: usize>(&self, l: L, lanes: &PairLanes, end: usize) -> Side<L::F> {
        let (store, slots) = (self.stage.store, &lanes.slots[end]);
        let [x, y, fine_x, fine_y] = l.gather(&store.frame, 0, slots, 0);
        let [half_x, half_y, radius, slop] = l.gather(&store.catalog.shape_data, 0, slots, 0);
        let has_offset = store.catalog.seen.has(Flags::HAS_OFFSET);
        let [friction, restitution, root, hull] = l.gather(&store.catalog.shape_data, 1, slots, 0);
        let (mut turn, mut arm, mut roots) = (l.splat2(Vec2::X), l.splat2(Vec2::ZERO), *slots);
        if has_offset || CLASSES[CLASS][end] != Family::Circle {
            let [cos, sin, arm_x, arm_y] = l.gather(&store.frame, 1, slots, 0);
            arm = V2::new(arm_x, arm_y);
            if CLASSES[CLASS][end] != Family::Circle {
                turn = V2::new(cos, sin);
            }
        }
        if has_offset {
            l.store_indices(&mut roots, 0, root);
        }
        let [vx, vy, mut spin, _] = l.gather(&store.motion, 0, &roots, 0);
        if !self.stage.request.manifolds {
            spin = spin.masked(l.mask(lanes.immovable[end]));
        }
        let (coarse, fine, half) = (V2::new(x, y), V2::new(fine_x, fine_y), V2::new(half_x, half_y));
        let velocity = V2::new(vx, vy) + arm.perp() * spin;
        let margin = match self.stage.homes {
            Some(homes) if !homes.margins.is_empty() => l.gather(homes.margins, 0, slots, 0)[3],
            _ => l.splat(self.stage.request.margin),
        };
        Side { coarse, fine, turn, arm, half, radius, slop, friction, restitution, root, hull, velocity, spin, margin }
    }

    /// From the origin of each `a` to that of its `b`.
    #[inline(always)]
    fn apart<L: Lanes>(&self, l: L, lanes: &PairLanes, a: &Side<L::F>, b: &Side<L::F>) -> V2<L::F> {
        let (mut coarse, mut fine) = (b.coarse - a.coarse, b.fine - a.fine);
        if self.stage.wrap.is_on() {
            let shift = |lane: usize| self.stage.wrap.shift(self.pairs[lanes.pairs[lane] as usize].image_of_b());
            let shifts = Wrap::split_shifts(set_bits(lanes.used).map(|lane| (lane, shift(lane))));
            (coarse, fine) = (coarse + l.load2(&shifts[0], 0), fine + l.load2(&shifts[1], 0));
        }
        coarse + fine
    }

    /// Looks at the pairs as they will be `ahead` seconds from now.
    #[inline(always)]
    fn collide<L: Lanes, const CLASS: usize>(
        &mut self,
        l: L,
        lanes: &PairLanes,
        ahead: L::F,
        corners: &mut [Corners<L::F>; 2],
        later: Option<&mut (Vec<u32>, Vec<f32>)>,
    ) {
        let Narrowphase { margins, request, .. } = *self.stage;
        let (a, b) = (self.side::<L, CLASS>(l, lanes, 0), self.side::<L, CLASS>(l, lanes, 1));
        let (velocity, remaining) = (b.velocity - a.velocity, (l.splat(margins.horizon) - ahead).at_least_zero());
        let apart = self.apart(l, lanes, &a, &b) + velocity * ahead;
        let slop = a.slop.min(b.slop);
        // The sift has asked of the pairs that it saw.
        if CLASSES[CLASS][1] != Family::Hull {
            self.note_restless(l, lanes, [&a, &b]);
        }
        let turned = CLASSES[CLASS][0] != Family::Circle;
        let shapes = ShapePair {
            position: if turned { apart.unrotate(a.turn) } else { apart },
            turn: b.turn.unrotate(a.turn),
            motion: velocity.unrotate(a.turn) * remaining,
            swing: self.swing::<L, CLASS>(l, lanes, [&a, &b]) * remaining,
            radius_a: a.radius,
            radius_b: b.radius,
            slop,
        };
        let mut manifold = self.manifold::<L, CLASS>(l, [&a, &b], &shapes, corners);
        if (-manifold.separation).above(slop * SUSPECT_SLOPS).bits() & lanes.used != 0 {
            self.untangle(l, lanes, [&a, &b], apart, &mut manifold);
        }
        let mut world = self.speculate::<L, CLASS>([&a, &b], apart, remaining, &manifold);
        let (marked, mut hidden) = (if turned { self.marked(lanes, world.kept[0] | world.kept[1]) } else { 0 }, 0);
        if marked != 0 {
            let verdicts = self.judge(l, lanes, marked, [world.normal, apart], [manifold.separation, slop]);
            let now = !ahead.positive().bits();
            let renewed =
                self.resurface::<L, CLASS>(l, lanes, (&verdicts, now), ([&a, &b], &shapes), corners, &mut manifold);
            if renewed != 0 {
                world = self.speculate::<L, CLASS>([&a, &b], apart, remaining, &manifold);
            }
            hidden = verdicts.hidden & !renewed;
        }
        let WorldManifold { normal, closing, kept, .. } = world;
        let mut touching = (kept[0] | kept[1]) & lanes.used & !(ahead.positive() & !closing.positive()).bits();
        if request.at_impact {
            touching &= lanes.loaded | !manifold.grazing.bits();
        }
        if lanes.special != 0 {
            touching &= !self.sensors_and_one_way(l, lanes, normal, [manifold.separation, closing * remaining], ahead);
        }
        if let Some(later) = later {
            let hits = manifold.separation.above(slop)
                & manifold.separation.below(closing * (remaining + margins.horizon * OVERRUN));
            // Friction would act on a lever that reaches out into the gap.
            let sliding = velocity.cross(normal).abs() + self.slip(l, lanes, [&a, &b]);
            let askew = (sliding * manifold.separation).above(slop * closing);
            // A hidden contact may yet touch at the surface, where its neighbour only grazes.
            let postponed = touching & !lanes.loaded & hits.bits() & (askew.bits() | hidden);
            if postponed != 0 {
                let mut times = Column::default();
                l.store(&mut times, 0, ahead + manifold.separation / closing);
                later.0.extend(set_bits(postponed).map(|lane| lanes.pairs[lane]));
                later.1.extend(set_bits(postponed).map(|lane| times.0[lane]));
                touching &= !postponed;
            }
        }
        touching &= !hidden;
        for lane in set_bits(lanes.loaded & !touching) {
            self.pairs[lanes.pairs[lane] as usize].impulses = [0.0; 4];
        }
        if touching == 0 {
            return;
        }

        let mut two_points = kept[0] & kept[1];
        let mut second = l.mask(!kept[0]);
        if !request.manifolds {
            (two_points, second) = (0, world.separations[1].below(world.separations[0]));
            world.separations = [manifold.separation; 2];
        }
        if CLASSES[CLASS][1] != Family::Circle {
            world.separations[0] = L::F::select(second, world.separations[1], world.separations[0]);
            world.arms[0] = [
                V2::select(second, world.arms[1][0], world.arms[0][0]),
                V2::select(second, world.arms[1][1], world.arms[0][1]),
            ];
        }
        world.separations = [world.separations[0] + closing * ahead, world.separations[1] + closing * ahead];
        self.note_sunk(l, lanes, touching & (-manifold.separation).above(slop).bits(), manifold.separation);
        self.emit(l, lanes, [touching, two_points], [&a, &b], &world);
    }

    /// How fast round or conveying surfaces can slide past each other while their colliders keep their places.
    #[inline(always)]
    fn slip<L: Lanes>(&self, l: L, lanes: &PairLanes, [a, b]: [&Side<L::F>; 2]) -> L::F {
        let (store, rolling) = (self.stage.store, (a.spin * a.radius + b.spin * b.radius).abs());
        if !store.catalog.seen.has(Flags::CONVEYS) {
            return rolling;
        }
        let pairs = lanes.pairs[..L::WIDTH].iter().map(|&pair| &self.pairs[pair as usize]);
        rolling + l.load(&surface_speeds(store, pairs), 0).abs()
    }

    /// The separation within which a pair is a contact even when it is not closing.
    #[inline(always)]
    fn margin<F: Float>(&self, a: &Side<F>, b: &Side<F>) -> F {
        let request = &self.stage.request;
        (a.radius + b.radius) * request.margin_radii + a.slop.min(b.slop) * request.margin_slops + a.margin
    }

    /// A pair cannot go unseen while its region is still if it is special, if a kinematic body from elsewhere may move it, or
    /// if its larger body can creep across the margin of its smaller.
    #[inline(always)]
    fn note_restless<L: Lanes>(&mut self, l: L, lanes: &PairLanes, [a, b]: [&Side<L::F>; 2]) {
        if self.recyclable == 0 {
            return;
        }
        let base = self.stage.store.layout().base;
        let kinematic = |end: usize| {
            set_bits(lanes.immovable[end])
                .fold(0, |bits, lane| bits | u32::from(lanes.slots[end][lane] as usize >= base) << lane)
        };
        // A body that counts as still may turn slowly, and its outer parts then move faster.
        let (of_a, of_b) = (a.slop + a.arm.length() * SLOP_PER_RADIUS, b.slop + b.arm.length() * SLOP_PER_RADIUS);
        let slops = of_a.masked(l.mask(!lanes.immovable[0])) + of_b.masked(l.mask(!lanes.immovable[1]));
        let creep = slops * (SLEEP_SPEED[0] * self.stage.margins.horizon * RECYCLE_PERIOD as f32);
        for lane in
            set_bits((lanes.special | creep.above(self.margin(a, b)).bits() | kinematic(0) | kinematic(1)) & lanes.used)
        {
            self.recyclable &=
                !(1 << self.stage.homes.map_or(0, |homes| homes.slots[lanes.slots[0][lane] as usize][0]));
        }
    }

    /// Turns a manifold into the world's axes, and finds the points that may touch in the `remaining` seconds.
    #[inline(always)]
    fn speculate<L: Lanes, const CLASS: usize>(
        &self,
        [a, b]: [&Side<L::F>; 2],
        apart: V2<L::F>,
        remaining: L::F,
        manifold: &Manifold<L::F>,
    ) -> WorldManifold<L::F> {
        let (margin, turned, slop) = (self.margin(a, b), CLASSES[CLASS][0] != Family::Circle, a.slop.min(b.slop));
        let normal = if turned { manifold.normal.rotate(a.turn) } else { manifold.normal };
        let (closing, separations) = (-(b.velocity - a.velocity).dot(normal), manifold.separations);
        let mut world = WorldManifold { normal, arms: [[apart; 2]; 2], separations, slop, closing, kept: [0; 2] };
        for point in 0..if CLASSES[CLASS][1] == Family::Circle { 1 } else { 2 } {
            let from_b = if turned { manifold.points[point].rotate(a.turn) } else { manifold.points[point] };
            world.arms[point] = [from_b + apart, from_b];
            let speed = closing + a.spin * (from_b + apart).cross(normal) - b.spin * from_b.cross(normal);
            world.kept[point] = world.separations[point].below(margin + speed.at_least_zero() * remaining).bits();
        }
        world
    }

    #[inline(always)]
    fn manifold<L: Lanes, const CLASS: usize>(
        &self,
        l: L,
        sides: [&Side<L::F>; 2],
        shapes: &ShapePair<L::F>,
        corners: &mut [Corners<L::F>; 2],
    ) -> Manifold<L::F> {
        if CLASSES[CLASS][0] != Family::Hull {
            return match CLASSES[CLASS] {
                [Family::Circle, _] => collide_circles(shapes),
                [_, Family::Circle] => collide_polygon_and_circle(&RoundedBox(sides[0].half), shapes),
                _ => collide_polygons(&RoundedBox(sides[0].half), &RoundedBox(sides[1].half), shapes),
            };
        }
        for end in 0..if CLASSES[CLASS][1] == Family::Circle { 1 } else { 2 } {
            let mut keys = [0; BATCH];
            l.store_indices(&mut keys, 0, sides[end].hull);
            corners[end].load(l, &self.stage.store.catalog.hulls.rows, &keys, sides[end].half);
        }
        match CLASSES[CLASS][1] {
            Family::Circle => collide_polygon_and_circle(&corners[0], shapes),
            _ => collide_polygons(&corners[0], &corners[1], shapes),
        }
    }

    /// The manifold along a given normal, and where the shapes lie side by side. `corners` are loaded already.
    #[inline(always)]
    fn manifold_along<L: Lanes, const CLASS: usize>(
        &self,
        sides: [&Side<L::F>; 2],
        shapes: &ShapePair<L::F>,
        corners: &[Corners<L::F>; 2],
        normal: V2<L::F>,
    ) -> (Manifold<L::F>, L::M) {
        match CLASSES[CLASS] {
            [Family::Hull, Family::Circle] => circle_along(&corners[0], shapes, normal),
            [Family::Hull, _] => polygons_along(&corners[0], &corners[1], shapes, normal),
            [_, Family::Circle] => circle_along(&RoundedBox(sides[0].half), shapes, normal),
            _ => polygons_along(&RoundedBox(sides[0].half), &RoundedBox(sides[1].half), shapes, normal),
        }
    }

    /// The speed that spin gives the corners of both colliders, at most.
    #[inline(always)]
    fn swing<L: Lanes, const CLASS: usize>(&self, l: L, lanes: &PairLanes, sides: [&Side<L::F>; 2]) -> L::F {
        let mut swing = l.zero();
        for (end, side) in sides.into_iter().enumerate() {
            let bounding_radius = match CLASSES[CLASS][end] {
                Family::Circle => continue,
                Family::RoundedBox => side.half.x + side.half.y,
                Family::Hull => l.gather(&self.stage.store.catalog.collider, 0, &lanes.slots[end], 0)[0],
            };
            swing = swing + side.spin.abs() * bounding_radius;
        }
        swing
    }
}
