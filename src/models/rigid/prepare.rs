//! From contacts to batches.
//!
//! ```text
//! sag     = K λ h / φ²                         how far the spring yields to the load; φ is its phase in a substep
//! preload → min(sag, MAX_PRELOAD g h²)         slowly; the solver sees s - preload, so a resting contact has no overlap
//! excess  = max(0, preload - s - sag - slop)           hidden from the solver, and undone by moving the bodies
//! ```
//!
//! A loaded contact of two points keeps its lever arms while its bodies stay near where they were, its *anchor*.
//! Without that, a tower's weight would gain leverage as it leant on its springs, and buckle it. The idea is that of
//! contact recycling in Box2D.

use std::ops::Range;

use bytemuck::Zeroable;

use super::SolverConstants;
use super::batch::{BOUNCY, CONVEYS, ContactBatch, DEEP, Extra, Face, Pushes, ROLLING};
use super::constants::{LOAD_SUBSTEPS, MAX_ANCHOR_SHIFT, MAX_PRELOAD, MAX_PUSH, MIN_HIT, PRELOAD_SUBSTEPS, SOFT_HIT};
use super::joint::Floors;
use crate::Settings;
use crate::pipeline::broadphase::Pair;
use crate::pipeline::colouring;
use crate::pipeline::narrowphase::{Contact, surface_speeds};
use crate::pipeline::solver::Gravity;
use crate::simd::{BATCH, Column, Float, Indices, Lanes, Mask, V2, prefetch, prefetch_at, set_bits, used_bits};
use crate::store::{Flags, Inertia, Store};

/// The least determinant of two points' matrix, as a share of its diagonal's product. They are nearly one point there.
const MIN_DETERMINANT: f32 = 1e-3;

pub(super) struct ContactSource<'a> {
    pub settings: &'a Settings,
    /// Whether any pair of materials has a rolling resistance of its own.
    pub pairs_roll: bool,
    pub gravity: Gravity<'a>,
    pub store: &'a Store,
    pub inertias: &'a [Inertia],
    pub floors: &'a Floors,
    pub contacts: &'a [Contact],
    pub slots: Range<usize>,
    pub constants: &'a SolverConstants,
}

/// What comes of preparing a batch, beside the batch itself.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Notes {
    pub pairs: Indices,
    /// Lanes that touch from the start.
    pub touching: u32,
    /// For the pairs: the anchor, and the preload, which is kept above zero.
    pub memory: [Column; 4],
    pub uses: u8,
    /// These two are filled as far as `uses` says.
    pub extra: Extra,
    pub pushes: Pushes,
}

impl ContactSource<'_> {
    /// Asks for the region's bodies, if most of them have contacts.
    pub fn prefetch_bodies(&self, plan: &colouring::Plan) {
        if plan.batches.len() * BATCH > self.slots.len() {
            prefetch(&self.store.motion[self.slots.clone()]);
            prefetch(&self.inertias[self.slots.clone()]);
            prefetch(&self.store.catalog.collider[self.slots.clone()]);
        }
    }

    /// Asks for what the `coming` batches will gather: the contacts of one, and the pairs that those of another name.
    #[inline(always)]
    pub fn prefetch(&self, coming: &[colouring::Batch], pairs: &[Pair]) {
        if let [next, _, later, ..] = coming {
            later.members.iter().for_each(|&member| prefetch_at(self.contacts, member as usize));
            next.members.iter().for_each(|&member| prefetch_at(pairs, self.contacts[member as usize].pair()));
        }
    }

    #[inline(always)]
    pub fn prepare<L: Lanes, const P: usize, const C: usize, const FREE: bool>(
        &self,
        l: L,
        planned: &colouring::Batch,
        pairs: &[Pair],
        batch: &mut ContactBatch<P, C>,
        notes: &mut Notes,
    ) {
        (notes.touching, notes.uses) = (0, 0);
        for at in l.vectors(planned.len.into()) {
            notes.uses |= self.prepare_vector::<L, P, C, FREE>(l, planned, pairs, at, batch, notes);
        }
        let (seen, origins) = (self.store.catalog.seen, &notes.pairs[..planned.len.into()]);
        if seen.has(Flags::ROLLING) || self.pairs_roll {
            notes.uses |= self.prepare_rolling(pairs, origins, &mut notes.extra);
        }
        if seen.has(Flags::CONVEYS) {
            notes.extra.surface_speed = surface_speeds(self.store, origins.iter().map(|&pair| &pairs[pair as usize]));
            notes.uses |= if notes.extra.surface_speed == Column::default() { 0 } else { CONVEYS };
        }
    }

    #[inline(always)]
    fn prepare_vector<L: Lanes, const P: usize, const C: usize, const FREE: bool>(
        &self,
        l: L,
        planned: &colouring::Batch,
        pairs: &[Pair],
        at: usize,
        batch: &mut ContactBatch<P, C>,
        notes: &mut Notes,
    ) -> u8 {
        let (members, used) = (&planned.members, used_bits::<L>(planned.len.into(), at));
        let [nx, ny, friction, restitution] = l.gather(self.contacts, 0, members, at);
        let points = [l.gather(self.contacts, 1, members, at), l.gather(self.contacts, 2, members, at)];
        let [a, b, tag, slop] = l.gather(self.contacts, 3, members, at);
        let mut roots = [[0; BATCH]; 2];
        for (end, slots) in [a, b].into_iter().enumerate() {
            l.store_indices(&mut roots[end], 0, slots);
            l.store_places(&mut batch.bodies[end], at, slots, self.slots.start as u32);
        }
        l.store_masked(&mut notes.pairs, at, tag, Contact::PAIR, 0);

        let [vx, vy, spin_a, inverse_mass_a] = l.gather(&self.store.motion, 0, &roots[0], 0);
        let [_, _, spin_b, inverse_mass_b] = l.gather(&self.store.motion, 0, &roots[1], 0);
        let inverse_mass = inverse_mass_a + inverse_mass_b;
        let [inverse_a, weight_a, ..] = l.gather(self.inertias, 0, &roots[0], 0);
        let [inverse_b, weight_b, ..] = l.gather(self.inertias, 0, &roots[1], 0);
        let (normal, surface, inverse) = (V2::new(nx, ny), V2::new(vx, vy), [inverse_a, inverse_b]);
        l.store2(&mut batch.normal, at, normal);

        let size_b = l.gather(&self.store.catalog.collider, 0, &roots[1], 0)[1];
        let size = if FREE { l.gather(&self.store.catalog.collider, 0, &roots[0], 0)[1].min(size_b) } else { size_b };
        // A segment has no inner radius.
        let size = size.max(slop);

        let [first, second, tangent_impulse, _] = l.gather(pairs, Pair::IMPULSES, &notes.pairs, at);
        let [anchor_x, anchor_y, preload, slip] = l.gather(pairs, Pair::MEMORY, &notes.pairs, at);
        let (live, tangent_arms) = (l.mask(used), [points[0][3], points[1][3]]);
        let tangent_arm_a = if FREE { tangent_arms[0] } else { surface.dot(normal.perp()) + spin_a * tangent_arms[0] };
        l.store2(&mut batch.tangent_arms, at, V2::new(tangent_arm_a, tangent_arms[1]));
        l.store(&mut batch.tangent_mass, at, response(inverse_mass, inverse, tangent_arms, tangent_arms).inverse());
        l.store(&mut batch.friction, at, friction);
        l.store(&mut batch.tangent_impulse, at, tangent_impulse.masked(live));

        let load = (first + second).masked(live);
        let (mut arms, mut anchor) = ([[points[0][0], points[0][1]], [points[1][0], points[1][1]]], V2::both(l.zero()));
        if P == 2 {
            let size = size.masked(load.positive());
            anchor = hold_arms::<_, FREE>(normal, tangent_arms, &mut arms, V2::new(anchor_x, anchor_y), size);
        }
        let mut impulses = [load, l.zero()];
        let own =
            [response(inverse_mass, inverse, arms[0], arms[0]), response(inverse_mass, inverse, arms[1], arms[1])];
        let coupling = response(inverse_mass, inverse, arms[0], arms[1]);
        let mut strains = [own[0] * load; 2];
        if let [Face { coupling: [stored, of_own, of_other], slip: stored_slip }] = &mut batch.face[..] {
            l.store(stored_slip, at, slip.clamp(-slop, slop).masked(load.positive()));
            // Points come in order along the surface. A load that was on one alone goes to the deeper, unless they
            // lie level: it would then jump from end to end, and rock the body.
            let level = (points[0][2] - points[1][2]).abs().below(slop);
            let (stays, deeper) = ((first.min(second).positive() | level) & live, points[0][2].at_most(points[1][2]));
            impulses =
                [L::F::select(stays, first, load.masked(deeper)), L::F::select(stays, second, load.masked(!deeper))];
            strains = [own[0] * impulses[0] + coupling * impulses[1], own[1] * impulses[1] + coupling * impulses[0]];
            // Scaled to a unit diagonal first: the plain determinant leaves `f32` for very light or heavy bodies.
            let (mass, ratio) = (own[0].inverse(), coupling * own[1].inverse());
            let gain = mass / (-(coupling * mass * ratio) + 1.0).max(l.splat(MIN_DETERMINANT));
            l.store(stored, at, coupling);
            l.store(of_own, at, gain);
            l.store(of_other, at, gain * ratio);
        }

        let SolverConstants { h, dt, inverse_h, inverse_dt, pace, .. } = *self.constants;
        let (gravity, g) = self.gravity.at(l, &roots[1]);
        let (spring, mut uses) = (self.constants.contact[usize::from(!FREE)], 0);
        let weight = weight_a.abs().max(weight_b.abs());
        // What gravity adds to a speed in a substep.
        let (fall, strain) = (weight * (g * h), (strains[0] + strains[1]) * 0.5);
        let mut most = fall * (Float::min(MAX_PRELOAD * h, dt * dt * inverse_h) / (pace * pace));
        let (mut rate, mut sag) = (l.splat(spring.rate), l.splat(spring.sag));
        if self.floors.has_joints() {
            let jointed = |lanes: u32| {
                let is_jointed = |lane: usize| roots.iter().any(|roots| self.floors.is_jointed(roots[lane]));
                l.mask(set_bits(lanes).fold(0, |lanes, lane| lanes | u32::from(is_jointed(lane)) << lane))
            };
            if !FREE {
                // The contact cannot see the mass that joints put behind a body. Its impulse then lags so far that the
                // stiffer spring would make energy.
                let (lanes, free) = (jointed(used), self.constants.contact[0].sag);
                (rate, sag) =
                    (L::F::select(lanes, rate * (spring.sag / free), rate), L::F::select(lanes, l.splat(free), sag));
            }
            let room = strain * (sag * 2.0);
            most = L::F::select(jointed(room.above(most).bits()), room, most);
        }
        l.store2(&mut batch.inverse_inertia, at, V2::new(if FREE { inverse_a } else { rate }, inverse_b));
        // A load that comes with no memory, from a warm start or an old file, gets the preload that it balances with.
        let balance = |point: usize| points[point][2] + strains[point] * sag;
        let preload = L::F::select(preload.positive(), preload, balance(0).min(balance(P - 1)).clamp(l.zero(), most));
        let (wanted, share) = ((strain * sag).min(most), Float::min(dt * inverse_h * (1.0 / PRELOAD_SUBSTEPS), 0.25));
        let preload = (preload + (wanted - preload) * share).min(most).masked(load.positive());
        for (column, value) in notes.memory.iter_mut().zip([anchor.x, anchor.y, preload.max(size * f32::EPSILON)]) {
            l.store(column, at, value);
        }
        // A step's contacts are straight, so bodies that turn together sink into each other by up to this much.
        let turn = spin_a.abs().max(spin_b.abs()) * dt;
        let (mut overlap, curve) = (l.zero(), turn * turn * tangent_arms[0].abs().max(tangent_arms[1].abs()));
        for point in 0..P {
            let ([arm_a, arm_b], separation) = (arms[point], points[point][2]);
            let allowed = (strains[point] * sag - preload).at_least_zero() + slop;
            let excess = (-separation - allowed).at_least_zero();
            overlap = overlap.max(preload - (separation + excess));
            let arm_a = if FREE { arm_a } else { surface.dot(normal) + spin_a * arm_a };
            l.store2(&mut batch.arms[point], at, V2::new(arm_a, arm_b));
            l.store(&mut batch.separation[point], at, separation + excess - preload);
            l.store(&mut batch.first_separation[point], at, separation + excess - preload);
            l.store(&mut batch.mass[point], at, own[point].inverse());
            l.store(&mut batch.impulse[point], at, impulses[point]);

            l.store(&mut notes.pushes[point], at, excess.min((size + excess) * MAX_PUSH + curve));
            uses |= if excess.positive().any() { DEEP } else { 0 };
            notes.touching |= (separation.at_most(slop).bits() & used) << at;
        }

        // A hit is more than gravity makes in two steps, and too much for the soft solver; or else its rebound is more
        // than gravity takes in one. Across gravity that is nothing, unless most of the hit is lost anyway.
        let (slowest, falling) = (size * (MIN_HIT * inverse_dt), -normal.dot(gravity));
        let mut hit_speed = fall * (2.0 * dt * inverse_h) + slowest;
        if FREE {
            let ratio = inverse_mass_a.min(inverse_mass_b) * inverse_mass_a.max(inverse_mass_b).inverse();
            hit_speed = hit_speed.max(size * ratio * (SOFT_HIT * inverse_h));
        }
        let rests = (strain * LOAD_SUBSTEPS).above(fall) & fall.positive();
        let restitution = restitution.masked(!rests);
        let bouncy = restitution.positive();
        if bouncy.any() {
            let loss = (restitution - 1.0) * (restitution - 1.0);
            let bounce_speed = ((falling.abs() + loss * g) * weight * dt + slowest) / restitution;
            hit_speed = L::F::select(bouncy, bounce_speed.min(hit_speed), hit_speed);
            uses |= BOUNCY;
        }
        // The spring's push is in the velocities when hits are found, and to bounce off it would make energy.
        l.store(&mut batch.hit_speed, at, hit_speed + overlap * (rate * 2.0));
        l.store(&mut notes.extra.restitution, at, restitution);
        l.store(&mut notes.extra.pull, at, (falling * (weight_b - weight_a)).masked(bouncy));
        l.store(&mut notes.extra.surface_spin, at, spin_a);
        uses
    }

    /// A pair resists with its larger coefficient, times the bounding radius of its smaller moving collider.
    fn prepare_rolling(&self, pairs: &[Pair], origins: &[u32], extra: &mut Extra) -> u8 {
        (extra.rolling, extra.rolling_impulse) = Default::default();
        for (lane, pair) in origins.iter().map(|&pair| &pairs[pair as usize]).enumerate() {
            let colliders = [pair.a, pair.b].map(|slot| &self.store.catalog.collider[slot as usize]);
            let bounding_radius = colliders
                .map(|collider| if collider.flags.has(Flags::DYNAMIC) { collider.bounding_radius } else { f32::MAX });
            let ids = self.pairs_roll.then(|| self.store.catalog.material_ids([pair.a, pair.b]));
            let own = ids.and_then(|ids| self.settings.find_pair_material(ids)?.rolling_resistance);
            let larger = Float::max(colliders[0].rolling_resistance, colliders[1].rolling_resistance);
            extra.rolling.0[lane] =
                own.map_or(larger, |own| own as f32) * Float::min(bounding_radius[0], bounding_radius[1]);
            extra.rolling_impulse.0[lane] = if extra.rolling.0[lane] > 0.0 { pair.impulses[3] } else { 0.0 };
        }
        if extra.rolling == Default::default() { 0 } else { ROLLING }
    }
}

/// The normal velocity at one pair of arms from a unit impulse at another.
#[inline(always)]
pub(super) fn response<F: Float>(inverse_mass: F, inverse_inertia: [F; 2], at: [F; 2], from: [F; 2]) -> F {
    inverse_mass + inverse_inertia[0] * at[0] * from[0] + inverse_inertia[1] * at[1] * from[1]
}

/// Shifts `arms` along the surface towards where they were at the `anchor`, which is dragged along beyond a limit.
/// Returns the anchor to keep: the vector between the centres of mass, or with an immovable body that from the first
/// point.
#[inline(always)]
fn hold_arms<F: Float, const FREE: bool>(
    normal: V2<F>,
    tangent_arms: [F; 2],
    arms: &mut [[F; 2]; 2],
    anchor: V2<F>,
    size: F,
) -> V2<F> {
    let (along, across) = if FREE {
        (tangent_arms[0] - tangent_arms[1], arms[0][1] - arms[0][0])
    } else {
        (-tangent_arms[1], arms[0][1])
    };
    let now = V2::new(along, across).rotate(normal);
    // An anchor that is far away is none, or is that of another corner.
    let holds = (anchor - now).dot(anchor - now).below(size * size * 0.25);
    let limit = size * MAX_ANCHOR_SHIFT;
    let held = normal.cross(anchor - now).clamp(-limit, limit).masked(holds);
    let shift = held * if FREE { 0.5 } else { 1.0 };
    for [arm_a, arm_b] in arms {
        (*arm_a, *arm_b) = (if FREE { *arm_a - shift } else { *arm_a }, *arm_b + shift);
    }
    now + normal.perp() * held
}
