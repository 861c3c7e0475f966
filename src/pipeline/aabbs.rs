//! From a body's pose to its colliders' frames and fat AABBs.
//!
//! ```text
//! tight = the shape's box + clearance, swept by (v + g horizon) horizon
//! fat   = tight + margin, swept by that displacement once more
//! ```
//!
//! A fat AABB is renewed only when the tight one leaves it, or when it has become far too large. That of a
//! [fast collider](crate::geometry::Flight) is swept once, and lasts one step. A static collider's needs no margin, so
//! the size of what moves alone decides how near a pair is.

use glam::{DVec2, Vec2};

use crate::Settings;
use crate::geometry::{Aabb, Hulls, Node, RoundedBox, hull_extent};
use crate::simd::{BATCH, Float, Indices, Lanes, Mask, Row, Scalar, V2, reduce_angle, used_bits};
use crate::store::{Catalog, Flags, Frame, Store, Wrap, rotation};
use crate::tuning::{BOX_LOOKAHEAD, BOX_MARGIN, CONTACT_MARGIN, DRIFT_THRESHOLD, GROW_ONLY_MARGINS, SWEEP_RADIUS};

/// How far ahead boxes and contacts must look. The contact model decides.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Margins {
    /// Seconds.
    pub horizon: f32,
    pub gravity: Vec2,
    /// Extra clearance around a collider, as a share of its radius.
    pub skin: f32,
    /// Whether every body is treated as a bullet.
    pub all_bullets: bool,
    /// Share of a collider's inner radius that the sweep keeps out of static shapes.
    pub sweep_share: f32,
    /// Whether it keeps it out of walls that move too.
    pub sweeps_moving: bool,
    /// Room in a new box, as a share of the collider's radius, for a model whose pairs cost less than finding them
    /// does.
    pub room: f32,
    /// Whether a box foresees what gravity adds to a path.
    pub falls: bool,
    /// Extra clearance along x, in metres: half of what the sheared cell above slides by meanwhile.
    pub slide: f32,
    /// A box is renewed early if it has less than this share of a new one's room.
    pub early: f32,
    /// Whether a box that is far too large is renewed. If not, a new box takes in the old one, so that no pair parts.
    pub shrinks: bool,
    /// Whether fast colliders have drifts. A model that keeps its pairs for many steps wants none.
    pub drifts: bool,
}

impl Margins {
    pub fn new(settings: &Settings, horizon: f64) -> Self {
        Self {
            horizon: horizon as f32,
            gravity: DVec2::from(settings.gravity).as_vec2(),
            skin: 0.0,
            all_bullets: false,
            sweep_share: SWEEP_RADIUS,
            sweeps_moving: false,
            room: 0.0,
            falls: true,
            slide: (Wrap::new(settings).slide.abs() * horizon / 2.0) as f32,
            early: 0.0,
            shrinks: true,
            drifts: true,
        }
    }
}

/// How colliders lie and move.
pub(super) struct Kinematics<F> {
    /// From the origin of the boxes.
    pub position: V2<F>,
    pub turn: V2<F>,
    pub velocity: V2<F>,
    pub spin: F,
    pub gravity_scale: F,
}

/// How large colliders are.
pub(super) struct Size<F> {
    half: V2<F>,
    radius: F,
    pub slop: F,
    /// Right only where it matters, which is for a collider that spins.
    pub bounding_radius: F,
    /// Zero for an empty slot, and negative for a collider with an offset. Those keep their boxes. Where all are
    /// bullets, only its sign is right.
    max_lookahead: F,
}

impl<F: Float> Size<F> {
    #[inline(always)]
    pub fn of<L: Lanes<F = F, M = F::Mask>>(l: L, catalog: &Catalog, margins: &Margins, slot: usize, spin: F) -> Self {
        let [half_x, half_y, radius, slop] = l.load_rows(&catalog.shape_data, 0, slot);
        // Large worlds wait for memory, so a whole column is worth leaving unread.
        let [bounding_radius, _, max_lookahead, _] =
            if margins.all_bullets && !catalog.seen.has(Flags::MOVING_OFFSET) && !spin.abs().positive().any() {
                [radius, radius, slop, slop]
            } else {
                l.load_rows(&catalog.collider, 0, slot)
            };
        Self { half: V2::new(half_x, half_y), radius, slop, bounding_radius, max_lookahead }
    }

    #[inline(always)]
    pub fn has_offset(&self) -> F::Mask {
        self.max_lookahead.negative()
    }
}

/// The boxes and the drifts of one leaf.
pub(super) struct LeafBounds<'a> {
    pub fat: &'a mut Node,
    pub drift: &'a mut [Row],
    /// Whether any collider may have a drift: before the update, and after it.
    pub has_drifts: &'a mut bool,
}

/// Renews the boxes of the colliders from `slot` on, where they are too small or far too large.
#[inline(always)]
pub(super) fn update_aabbs<L: Lanes>(
    l: L,
    catalog: &Catalog,
    margins: &Margins,
    slot: usize,
    kinematics: &Kinematics<L::F>,
    size: &Size<L::F>,
    LeafBounds { fat, drift, has_drifts }: LeafBounds,
) {
    let &Size { half, radius, slop, bounding_radius, max_lookahead } = size;
    let mut high = RoundedBox(half).extent(kinematics.turn);
    let mut low = -high;
    if catalog.seen.has(Flags::HULL) {
        let (mut keys, mut hulls): (Indices, u32) = ([0; BATCH], 0);
        for (lane, shape_data) in catalog.shape_data[slot..slot + L::WIDTH].iter().enumerate() {
            keys[lane] = if shape_data.hull > Hulls::SQUARE { shape_data.hull } else { 0 };
            hulls |= u32::from(shape_data.hull > Hulls::SQUARE) << lane;
        }
        let [hull_low, hull_high] = hull_extent(l, &catalog.hulls.rows, &keys, kinematics.turn);
        (low, high) = (V2::select(l.mask(hulls), hull_low, low), V2::select(l.mask(hulls), hull_high, high));
    }

    let horizon = l.splat(margins.horizon);
    let chosen = max_lookahead.positive();
    let max_lookahead = V2::both(if margins.all_bullets { l.splat(f32::MAX) } else { max_lookahead.abs() });
    let gravity = if margins.falls { margins.gravity } else { Vec2::ZERO };
    let velocity = kinematics.velocity + l.splat2(gravity) * (kinematics.gravity_scale * horizon);
    let displacement = (velocity * horizon).min(max_lookahead).max(-max_lookahead);
    let (back, forth) = (displacement.min(V2::both(l.zero())), displacement.max(V2::both(l.zero())));
    let swing = (kinematics.spin.abs() * horizon).min(l.splat(1.0)) * (bounding_radius - radius);
    let clearance = radius * (1.0 + margins.skin) + slop * (CONTACT_MARGIN / 2.0) + swing;
    let clearance = V2::new(clearance + margins.slide, clearance) + kinematics.position.abs() * l.splat(Aabb::ROUNDING);
    let (speed, size) = (kinematics.velocity.abs(), (high - low) + clearance + clearance);
    let is_fast = (speed.x.max(speed.y) * horizon).above(size.x.max(size.y) * DRIFT_THRESHOLD) & chosen;
    let (low, high) =
        (kinematics.position + (low - clearance + back), kinematics.position + (high + clearance + forth));

    let at = slot % BATCH;
    let (old_low, old_high) = (l.load2(&fat.min, at), l.load2(&fat.max, at));
    let (margin, mut lookahead) = (V2::both(slop * BOX_MARGIN + radius * margins.room), l.splat(BOX_LOOKAHEAD));
    let outside = (old_low - low).max(high - old_high);
    let mut renew = outside.x.max(outside.y).above(margin.x * -margins.early);
    if margins.drifts && (*has_drifts || is_fast.any()) {
        let [x, y, previous_x, previous_y] = l.load_rows(drift, 0, at);
        let new = V2::select(is_fast, velocity * horizon, V2::new(x.masked(!chosen), y.masked(!chosen)));
        l.store_rows(drift, 0, at, [new.x, new.y, previous_x, previous_y]);
        (renew, lookahead) = (renew | is_fast | (x.abs() + y.abs()).positive(), lookahead.masked(!is_fast));
        *has_drifts = true;
    }
    let (mut new_low, mut new_high) = (low - margin + back * lookahead, high + margin + forth * lookahead);
    if margins.shrinks {
        let waste = (old_high - old_low) - (new_high - new_low);
        renew = renew | waste.x.max(waste.y).above(slop * (2.0 * BOX_MARGIN) + radius * margins.room);
    } else {
        let (all_low, all_high) = (old_low.min(new_low), old_high.max(new_high));
        let waste = (all_high - all_low) - (new_high - new_low);
        let modest = waste.x.max(waste.y).below(margin.x * GROW_ONLY_MARGINS);
        (new_low, new_high) = (V2::select(modest, all_low, new_low), V2::select(modest, all_high, new_high));
    }
    l.store2(&mut fat.min, at, V2::select(renew & chosen, new_low, old_low));
    l.store2(&mut fat.max, at, V2::select(renew & chosen, new_high, old_high));
}

/// The roots of the colliders from `slot` on. An empty slot stands for the first of the tiles, which is empty too.
#[inline(always)]
pub(super) fn roots<L: Lanes>(l: L, catalog: &Catalog, slot: usize) -> Indices {
    let ([_, _, root, _], mut roots) = (l.load_rows(&catalog.shape_data, 1, slot), [0; BATCH]);
    let idle = l.splat(f32::from_bits(catalog.layout.base as u32));
    l.store_indices(&mut roots, 0, L::F::select(l.having(root, u32::MAX), root, idle));
    roots
}

/// Brings boxes up to date with their colliders' frames and their bodies' velocities.
pub(super) struct Follower<'a> {
    pub catalog: &'a Catalog,
    pub margins: &'a Margins,
    pub motion: &'a [Row],
}

impl Follower<'_> {
    /// For the `chosen` lanes of the leaf at slot `first`, which has these `frames`.
    #[inline(always)]
    pub fn follow<L: Lanes>(&self, l: L, first: usize, chosen: u32, frames: &[Frame], bounds: LeafBounds) {
        let (&Self { catalog, margins, motion }, LeafBounds { fat, drift, has_drifts }) = (self, bounds);
        for at in l.vectors(BATCH) {
            if chosen >> at & used_bits::<L>(BATCH, at) == 0 {
                continue;
            }
            let ([x, y, fine_x, fine_y], [cos, sin, arm_x, arm_y]) =
                (l.load_rows(frames, 0, at), l.load_rows(frames, 1, at));
            let (slot, roots) = (first + at, roots(l, catalog, first + at));
            let [vx, vy, spin, _] = l.gather(motion, 0, &roots, 0);
            let kinematics = Kinematics {
                position: catalog.box_position(l, V2::new(x, y), V2::new(fine_x, fine_y)),
                turn: V2::new(cos, sin),
                velocity: V2::new(vx, vy) + V2::new(arm_x, arm_y).perp() * spin,
                spin,
                gravity_scale: l.gather(&catalog.inertia, 0, &roots, 0)[1],
            };
            let mut size = Size::of(l, catalog, margins, slot, spin);
            size.max_lookahead = size.max_lookahead.abs().masked(l.mask(chosen >> at));
            // Static colliders are only ever placed one by one.
            if L::WIDTH == 1 && catalog.collider[slot].flags.has(Flags::STATIC) {
                size.slop = size.bounding_radius * f32::EPSILON;
            }
            update_aabbs(l, catalog, margins, slot, &kinematics, &size, LeafBounds { fat, drift, has_drifts });
        }
    }
}

/// The frame of a collider with an offset, from its body's centre of mass and its rotation.
#[inline(always)]
pub(super) fn offset_frame(catalog: &Catalog, slot: usize, centre: DVec2, turn: DVec2) -> Frame {
    let collider = &catalog.collider[slot];
    let detail = catalog.detail(slot);
    let arm = turn.rotate(detail.position - catalog.bodies[collider.body].centre);
    frame_at(centre + arm, turn.rotate(detail.turn).as_vec2(), arm.as_vec2())
}

#[inline(always)]
fn frame_at(origin: DVec2, turn: Vec2, arm: Vec2) -> Frame {
    let coarse = origin.as_vec2();
    Frame { coarse, fine: (origin - coarse.as_dvec2()).as_vec2(), turn, arm }
}

impl Margins {
    /// Brings a collider's frame and box up to date with its root.
    pub fn place(&self, store: &mut Store, slot: usize) {
        let (root, first) = (store.root(slot), slot / BATCH * BATCH);
        let (centre, angle) = (store.centre(root), store.angle[root]);
        store.frame[slot] = if store.flags(slot).has(Flags::HAS_OFFSET) {
            offset_frame(&store.catalog, slot, centre, rotation(angle))
        } else {
            frame_at(centre, V2::from_angle(reduce_angle(angle)).into(), Vec2::ZERO)
        };
        let (fat, drift) = (&mut store.fat[slot / BATCH], &mut store.drift[first..first + BATCH]);
        let bounds = LeafBounds { fat, drift, has_drifts: &mut store.has_drifts };
        let follower = Follower { catalog: &store.catalog, margins: self, motion: &store.motion };
        follower.follow(Scalar, first, 1 << (slot - first), &store.frame[first..], bounds);
    }

    /// The same for a collider that has no box yet, and is to get one with no margin.
    pub fn place_tightly(&self, store: &mut Store, slot: usize) {
        Self { room: 0.0, ..*self }.place(store, slot);
        let fat = store.fat_aabb(slot);
        let rounding = fat.min.abs().max(fat.max.abs()).max_element() * Aabb::ROUNDING;
        let margin = (store.catalog.shape_data[slot].slop * BOX_MARGIN - rounding).max(0.0);
        store.fat[slot / BATCH].set(slot, fat.grown(-margin));
    }
}
