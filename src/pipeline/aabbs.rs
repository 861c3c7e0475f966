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
use crate::simd::{BATCH, Float, Indices, Lanes, Mask, Row, Scalar, V2, reduce_angle};
use crate::store::{Catalog, Flags, Frame, Store, rotation};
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
    /// Whether boxes should only grow for now, which spares the broadphase its search for pairs that have parted.
    pub grow_only: bool,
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
            grow_only: false,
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

    /// Leaves the boxes of all other lanes alone.
    #[inline(always)]
    pub fn only(self, lanes: F::Mask) -> Self {
        Self { max_lookahead: self.max_lookahead.masked(lanes), ..self }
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
    let velocity = kinematics.velocity + l.splat2(margins.gravity) * (kinematics.gravity_scale * horizon);
    let displacement = (velocity * horizon).min(max_lookahead).max(-max_lookahead);
    let (back, forth) = (displacement.min(V2::both(l.zero())), displacement.max(V2::both(l.zero())));
    let swing = (kinematics.spin.abs() * horizon).min(l.splat(1.0)) * (bounding_radius - radius);
    let clearance = radius * (1.0 + margins.skin) + slop * (CONTACT_MARGIN / 2.0) + swing;
    let clearance = V2::both(clearance) + kinematics.position.abs() * l.splat(Aabb::ROUNDING);
    let (speed, size) = (kinematics.velocity.abs(), (high - low) + clearance + clearance);
    let is_fast = (speed.x.max(speed.y) * horizon).above(size.x.max(size.y) * DRIFT_THRESHOLD) & chosen;
    let (low, high) =
        (kinematics.position + (low - clearance + back), kinematics.position + (high + clearance + forth));

    let at = slot % BATCH;
    let (old_low, old_high) = (l.load2(&fat.min, at), l.load2(&fat.max, at));
    let (margin, mut lookahead) = (V2::both(slop * BOX_MARGIN + radius * margins.room), l.splat(BOX_LOOKAHEAD));
    let outside = (old_low - low).max(high - old_high);
    let mut renew = outside.x.max(outside.y).positive();
    if margins.drifts && (*has_drifts || is_fast.any()) {
        let [x, y, previous_x, previous_y] = l.load_rows(drift, 0, at);
        let new = V2::select(is_fast, velocity * horizon, V2::new(x.masked(!chosen), y.masked(!chosen)));
        l.store_rows(drift, 0, at, [new.x, new.y, previous_x, previous_y]);
        (renew, lookahead) = (renew | is_fast | (x.abs() + y.abs()).positive(), lookahead.masked(!is_fast));
        *has_drifts = true;
    }
    let (mut new_low, mut new_high) = (low - margin + back * lookahead, high + margin + forth * lookahead);
    if margins.grow_only {
        let (all_low, all_high) = (old_low.min(new_low), old_high.max(new_high));
        let waste = (all_high - all_low) - (new_high - new_low);
        let modest = waste.x.max(waste.y).below(margin.x * GROW_ONLY_MARGINS);
        (new_low, new_high) = (V2::select(modest, all_low, new_low), V2::select(modest, all_high, new_high));
    } else {
        let waste = (old_high - old_low) - (new_high - new_low);
        renew = renew | waste.x.max(waste.y).above(slop * (2.0 * BOX_MARGIN));
    }
    l.store2(&mut fat.min, at, V2::select(renew & chosen, new_low, old_low));
    l.store2(&mut fat.max, at, V2::select(renew & chosen, new_high, old_high));
}

/// The state of a collider's root.
#[derive(Clone, Copy)]
pub(super) struct RootState {
    pub centre: DVec2,
    pub angle: f64,
    pub motion: Row,
}

/// Places one collider, with or without an offset from its root.
pub(super) fn place(
    catalog: &Catalog,
    margins: &Margins,
    slot: usize,
    state: RootState,
    frame: &mut Frame,
    bounds: LeafBounds,
) {
    let collider = &catalog.collider[slot];
    let (arm, turn) = if collider.flags.has(Flags::HAS_OFFSET) {
        let (local_transform, turn) = (&catalog.local_transforms[collider.local_transform], rotation(state.angle));
        (
            turn.rotate(local_transform.position - catalog.bodies[collider.body].centre),
            turn.rotate(local_transform.turn).as_vec2(),
        )
    } else {
        (DVec2::ZERO, V2::from_angle(reduce_angle(state.angle)).into())
    };
    let origin = state.centre + arm;
    let coarse = origin.as_vec2();
    *frame = Frame { coarse, fine: (origin - coarse.as_dvec2()).as_vec2(), turn, arm: arm.as_vec2() };

    let [vx, vy, spin, _] = state.motion;
    let kinematics = Kinematics {
        position: catalog.box_position(Scalar, coarse.into(), frame.fine.into()),
        turn: turn.into(),
        velocity: (Vec2::new(vx, vy) + frame.arm.perp() * spin).into(),
        spin,
        gravity_scale: catalog.inertia[catalog.shape_data[slot].root as usize].gravity_scale,
    };
    let size = Size::of(Scalar, catalog, margins, slot, spin);
    let slop = if collider.flags.has(Flags::STATIC) { collider.bounding_radius * f32::EPSILON } else { size.slop };
    let size = Size { max_lookahead: size.max_lookahead.abs(), slop, ..size };
    update_aabbs(Scalar, catalog, margins, slot, &kinematics, &size, bounds);
}

impl Margins {
    /// Brings a collider's frame and box up to date with its root.
    pub fn place(&self, store: &mut Store, slot: usize) {
        let root = store.root(slot);
        let state = RootState { centre: store.centre(root), angle: store.angle[root], motion: store.motion[root] };
        let (fat, drift) = (&mut store.fat[slot / BATCH], &mut store.drift[slot / BATCH * BATCH..]);
        let bounds = LeafBounds { fat, drift, has_drifts: &mut store.has_drifts };
        place(&store.catalog, self, slot, state, &mut store.frame[slot], bounds);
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
