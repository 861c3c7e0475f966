//! From a body's pose to its pieces' frames and boxes.

use glam::{DVec2, Vec2};

use super::{Catalog, Flags, Frame, Store, rotation};
use crate::Settings;
use crate::geometry::{Aabb, Hulls, Node, Slab, hull_extent};
use crate::lanes::{BATCH, Float, Indices, Lanes, Mask, Row, Scalar, V2, reduce_angle};
use crate::tuning::{BOX_LOOKAHEAD, BOX_MARGIN, CONTACT_MARGIN, HOARD, HOARD_STEPS, SWEEP_CORE};

/// How far ahead boxes and contacts must look. The contact model decides.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outlook {
    /// Seconds.
    pub horizon: f32,
    pub gravity: Vec2,
    /// Extra clearance around a piece, as a share of its radius.
    pub skin: f32,
    /// Whether every body is treated as a bullet.
    pub all_bullets: bool,
    /// Share of a piece's inner radius that the sweep keeps out of static shapes.
    pub core: f32,
    /// Room in a new box, as a share of the piece's radius, for a model whose pairs cost less than finding them does.
    pub room: f32,
    /// Whether boxes should only grow for now, which spares the broadphase its search for pairs that have parted.
    pub hoard: bool,
}

impl Outlook {
    pub fn new(settings: &Settings, horizon: f64) -> Self {
        Self {
            horizon: horizon as f32,
            gravity: DVec2::from(settings.gravity).as_vec2(),
            skin: 0.0,
            all_bullets: false,
            core: SWEEP_CORE,
            room: 0.0,
            hoard: false,
        }
    }

    /// The outlook for the boxes that step number `step` leaves.
    pub fn in_step(self, step: u64) -> Self {
        Self { hoard: self.room > 0.0 && !step.is_multiple_of(HOARD_STEPS), ..self }
    }
}

/// How pieces lie and move.
pub(super) struct Bearing<F> {
    pub position: V2<F>,
    pub turn: V2<F>,
    pub velocity: V2<F>,
    pub spin: F,
    pub gravity_scale: F,
}

/// How large pieces are.
pub(super) struct Size<F> {
    half: V2<F>,
    radius: F,
    pub slop: F,
    /// Right only where it matters, which is for a piece that spins.
    pub reach: F,
    /// Zero for an empty slot, and negative for a carried piece. Those keep their boxes. Where all are
    /// bullets, only its sign is right.
    stride: F,
}

impl<F: Float> Size<F> {
    #[inline(always)]
    pub fn of<L: Lanes<F = F, M = F::Mask>>(l: L, catalog: &Catalog, outlook: &Outlook, slot: usize, spin: F) -> Self {
        let [half_x, half_y, radius, slop] = l.load_rows(&catalog.form, 0, slot);
        // Large worlds wait for memory, so a whole column is worth leaving unread.
        let [reach, _, stride, _] =
            if outlook.all_bullets && !catalog.seen.has(Flags::CARRIED) && !spin.magnitude().positive().any() {
                [radius, radius, slop, slop]
            } else {
                l.load_rows(&catalog.part, 0, slot)
            };
        Self { half: V2::new(half_x, half_y), radius, slop, reach, stride }
    }
}

/// Renews the boxes of the pieces from `slot` on, where they are too small or far too large.
#[inline(always)]
pub(super) fn enclose<L: Lanes>(
    l: L,
    catalog: &Catalog,
    outlook: &Outlook,
    slot: usize,
    bearing: &Bearing<L::F>,
    size: &Size<L::F>,
    fat: &mut Node,
) {
    let &Size { half, radius, slop, reach, stride } = size;
    let mut high = Slab(half).extent(bearing.turn);
    let mut low = -high;
    if catalog.seen.has(Flags::HULL) {
        let (mut keys, mut hulls): (Indices, u32) = ([0; BATCH], 0);
        for (lane, form) in catalog.form[slot..slot + L::WIDTH].iter().enumerate() {
            keys[lane] = if form.hull > Hulls::SQUARE { form.hull } else { 0 };
            hulls |= u32::from(form.hull > Hulls::SQUARE) << lane;
        }
        let [hull_low, hull_high] = hull_extent(l, &catalog.hulls.rows, &keys, bearing.turn);
        (low, high) = (V2::pick(l.mask(hulls), hull_low, low), V2::pick(l.mask(hulls), hull_high, high));
    }

    let horizon = l.splat(outlook.horizon);
    let chosen = stride.positive();
    let stride = V2::both(if outlook.all_bullets { l.splat(f32::MAX) } else { stride.magnitude() });
    let velocity = bearing.velocity + l.splat2(outlook.gravity) * (bearing.gravity_scale * horizon);
    let travel = (velocity * horizon).least(stride).most(-stride);
    let (back, forth) = (travel.least(V2::both(l.zero())), travel.most(V2::both(l.zero())));
    let swing = (bearing.spin.magnitude() * horizon).least(l.splat(1.0)) * (reach - radius);
    let clearance = radius * (1.0 + outlook.skin) + slop * (CONTACT_MARGIN / 2.0) + swing;
    let clearance = V2::both(clearance) + bearing.position.magnitudes() * l.splat(Aabb::ROUNDING);
    let (low, high) = (bearing.position + (low - clearance + back), bearing.position + (high + clearance + forth));

    let at = slot % BATCH;
    let (old_low, old_high) = (l.load2(&fat.min, at), l.load2(&fat.max, at));
    let (margin, lookahead) = (V2::both(slop * BOX_MARGIN + radius * outlook.room), l.splat(BOX_LOOKAHEAD));
    let (mut new_low, mut new_high) = (low - margin + back * lookahead, high + margin + forth * lookahead);
    let outside = (old_low - low).most(high - old_high);
    let mut renew = outside.x.most(outside.y).positive();
    if outlook.hoard {
        let (all_low, all_high) = (old_low.least(new_low), old_high.most(new_high));
        let waste = (all_high - all_low) - (new_high - new_low);
        let modest = waste.x.most(waste.y).below(margin.x * HOARD);
        (new_low, new_high) = (V2::pick(modest, all_low, new_low), V2::pick(modest, all_high, new_high));
    } else {
        let waste = (old_high - old_low) - (new_high - new_low);
        renew = renew | waste.x.most(waste.y).above(slop * (2.0 * BOX_MARGIN));
    }
    l.store2(&mut fat.min, at, V2::pick(renew & chosen, new_low, old_low));
    l.store2(&mut fat.max, at, V2::pick(renew & chosen, new_high, old_high));
}

/// The state of a piece's head.
#[derive(Clone, Copy)]
pub(super) struct Carrier {
    pub centre: DVec2,
    pub angle: f64,
    pub motion: Row,
}

/// Places one piece, mounted or not.
pub(super) fn place(
    catalog: &Catalog,
    outlook: &Outlook,
    slot: usize,
    carrier: Carrier,
    frame: &mut Frame,
    fat: &mut Node,
) {
    let part = &catalog.part[slot];
    let (arm, turn) = if part.flags.has(Flags::MOUNTED) {
        let (mount, turn) = (&catalog.mounts[part.mount], rotation(carrier.angle));
        (turn.rotate(mount.position - catalog.bodies[part.body].centre), turn.rotate(mount.turn).as_vec2())
    } else {
        (DVec2::ZERO, V2::from_angle(reduce_angle(carrier.angle)).into())
    };
    let origin = carrier.centre + arm;
    let coarse = origin.as_vec2();
    *frame = Frame { coarse, fine: (origin - coarse.as_dvec2()).as_vec2(), turn, arm: arm.as_vec2() };

    let [vx, vy, spin, _] = carrier.motion;
    let bearing = Bearing {
        position: coarse.into(),
        turn: turn.into(),
        velocity: (Vec2::new(vx, vy) + frame.arm.perp() * spin).into(),
        spin,
        gravity_scale: catalog.inertia[catalog.form[slot].head as usize].gravity_scale,
    };
    let size = Size::of(Scalar, catalog, outlook, slot, spin);
    enclose(Scalar, catalog, outlook, slot, &bearing, &Size { stride: size.stride.abs(), ..size }, fat);
}

impl Store {
    /// Brings a piece's frame and box up to date with its head.
    pub fn place(&mut self, slot: usize, outlook: &Outlook) {
        let head = self.head(slot);
        let carrier = Carrier { centre: self.centre(head), angle: self.angle[head], motion: self.motion[head] };
        place(&self.catalog, outlook, slot, carrier, &mut self.frame[slot], &mut self.fat[slot / BATCH]);
    }
}
