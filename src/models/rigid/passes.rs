//! The iterations over a batch of contacts: sequential impulses with soft constraints (Catto, "Solver2D", 2024).
//!
//! With separation `s`, normal velocity `vn`, tangent velocity `vt` and `K = J M⁻¹ Jᵀ`:
//!
//! ```text
//! λ' = max(0, λ - K⁻¹ (vn + s / h))             s > 0: a speculative contact may close, and no more
//! λ' = max(0, scale (λ - K⁻¹ (vn + rate s)))    s ≤ 0, in Solve
//! λ' = max(0, λ - K⁻¹ vn)                       s ≤ 0, in Relax
//! τ' = clamp(τ - (vt + bias) / Kt, ±friction Σλ)
//! ```
//!
//! One iteration leaves a little `vt`, by which an arch would creep. So in Solve `bias` takes back the slip of two
//! faces that friction holds. It also has the speed of a conveyor's surface.
//!
//! Both leave a point alone that closes fast enough to be a hit, for the [impact stage](super::impact).

use super::SolverConstants;
use super::batch::{CONVEYS, ContactBatch, DEEP, Extra, Pushes, ROLLING, UNCONSTRAINED, load_all};
use super::constants::{HIT_OVERRUN, LOAD_SUBSTEPS, SLIP_RECOVERY};
use super::contacts::BatchInfo;
use crate::pipeline::solver::Totals;
use crate::pipeline::solver::rows::Bodies;
use crate::simd::{BATCH, Float, Lanes, Mask, set_bits};

/// Some lanes of a batch.
pub(super) struct BatchView<'a, const P: usize, const C: usize> {
    pub batch: &'a mut ContactBatch<P, C>,
    pub extra: &'a mut Extra,
    pub pushes: &'a Pushes,
    pub totals: &'a mut Totals,
    pub info: BatchInfo,
    pub at: usize,
}

impl<const P: usize, const C: usize> BatchView<'_, P, C> {
    #[inline(always)]
    fn surface_speed<L: Lanes>(&self, l: L) -> L::F {
        if self.info.uses & CONVEYS != 0 { l.load(&self.extra.surface_speed, self.at) } else { l.zero() }
    }
}

pub(super) trait Pass {
    /// Whether the pass has anything to do on a batch that uses these.
    fn wants(&self, _uses: u8) -> bool {
        true
    }

    fn after_batch(&mut self, _number: usize, _info: &mut BatchInfo) {}

    fn run<L: Lanes, const P: usize, const C: usize, const FREE: bool>(
        &mut self,
        l: L,
        view: BatchView<P, C>,
        bodies: &mut Bodies,
    );
}

/// Applies the impulses that the last step ended with.
pub(super) struct WarmStart;

impl Pass for WarmStart {
    #[inline(always)]
    fn run<L: Lanes, const P: usize, const C: usize, const FREE: bool>(
        &mut self,
        l: L,
        view: BatchView<P, C>,
        bodies: &mut Bodies,
    ) {
        let BatchView { batch, extra, info, at, .. } = view;
        let (mut ends, normal) = (batch.gather::<L, FREE>(l, bodies.velocity, at), l.load2(&batch.normal, at));
        ends.push(normal, batch.load_arms(l, at), load_all(l, &batch.impulse, at));
        ends.push(normal.perp(), [load_all(l, &batch.tangent_arms, at)], [l.load(&batch.tangent_impulse, at)]);
        if info.uses & ROLLING != 0 {
            ends.twist(l.load(&extra.rolling_impulse, at));
        }
        batch.scatter(l, bodies.velocity, at, &ends);
    }
}

/// Whether a point with this normal velocity and load is a hit once it touches.
#[inline(always)]
fn is_fast<F: Float>(velocity: F, hit_speed: F, mass: F, load: F) -> F::Mask {
    ((velocity + hit_speed) * mass + load * LOAD_SUBSTEPS).negative()
}

/// Lets separations close and no more, pushes on overlap with a spring, and applies friction.
pub(super) struct Solve<'a> {
    pub constants: &'a SolverConstants,
    /// The contacts that are left to the impact stage, and those of the present batch.
    pub hits: &'a mut Vec<u32>,
    pub lanes: u32,
}

impl Pass for Solve<'_> {
    #[inline(always)]
    fn after_batch(&mut self, number: usize, info: &mut BatchInfo) {
        info.resolved = 0;
        if self.lanes != 0 {
            self.hits.extend(set_bits(std::mem::take(&mut self.lanes)).map(|lane| (number * BATCH + lane) as u32));
        }
    }

    #[inline(always)]
    fn run<L: Lanes, const P: usize, const C: usize, const FREE: bool>(
        &mut self,
        l: L,
        view: BatchView<P, C>,
        bodies: &mut Bodies,
    ) {
        let surface_speed = view.surface_speed(l);
        let (BatchView { batch, at, .. }, spring, h) =
            (view, self.constants.contact[usize::from(!FREE)], self.constants.h);
        let (mut ends, normal) = (batch.gather::<L, FREE>(l, bodies.velocity, at), l.load2(&batch.normal, at));
        let (arms, old, separations) =
            (batch.load_arms(l, at), load_all(l, &batch.impulse, at), load_all(l, &batch.separation, at));
        let (mass, hit_speed, mut wanted) = (batch.mass(l, at), l.load(&batch.hit_speed, at), separations);
        let rate = if FREE { l.splat(spring.rate) } else { l.load(&batch.inverse_inertia[0], at) };
        for point in 0..P {
            let (separation, velocity) = (separations[point], ends.relative_velocity(normal, arms[point], 1.0));
            let allowed = separation * L::F::select(separation.positive(), l.splat(self.constants.inverse_h), rate);
            let hit = is_fast(velocity, hit_speed, mass.mass[point], old[point])
                & separation.below(velocity * (-h * HIT_OVERRUN));
            wanted[point] = L::F::select(hit, l.splat(UNCONSTRAINED), -(velocity + allowed));
            self.lanes |= hit.bits() << at;
        }
        let (mut change, mut load) = (mass.solve_soft(spring.scale, separations, old, wanted), l.zero());
        for point in 0..P {
            l.store(&mut batch.impulse[point], at, change[point]);
            (load, change[point]) = (load + change[point], change[point] - old[point]);
        }
        ends.push(normal, arms, change);
        let rate = SLIP_RECOVERY * self.constants.inverse_dt;
        let bias =
            if let [face] = &batch.face[..] { l.load(&face.slip, at) * rate + surface_speed } else { surface_speed };
        let tangent_impulse = batch.solve_friction(l, at, &mut ends, l.load(&batch.tangent_impulse, at), load, bias);
        l.store(&mut batch.tangent_impulse, at, tangent_impulse);
        batch.scatter(l, bodies.velocity, at, &ends);
    }
}

/// Measures the separations after a move, and does the same without the spring, to take its push out of the velocities.
pub(super) struct Relax<'a>(pub &'a SolverConstants);

impl Pass for Relax<'_> {
    #[inline(always)]
    fn run<L: Lanes, const P: usize, const C: usize, const FREE: bool>(
        &mut self,
        l: L,
        view: BatchView<P, C>,
        bodies: &mut Bodies,
    ) {
        let surface_speed = view.surface_speed(l);
        let BatchView { batch, extra, totals, info, at, .. } = view;
        let (displacement, normal) = (batch.gather::<L, FREE>(l, bodies.displacement, at), l.load2(&batch.normal, at));
        let mut ends = batch.gather::<L, FREE>(l, bodies.velocity, at);
        let (arms, old) = (batch.load_arms(l, at), load_all(l, &batch.impulse, at));
        // What closes again straight after an impact is being pressed, by a joint for instance, and must take a load.
        let (mass, unresolved) = (batch.mass(l, at), l.mask(!u32::from(info.resolved) >> at));
        let mut wanted = old;
        for point in 0..P {
            let separation = l.load(&batch.first_separation[point], at)
                + displacement.relative_velocity(normal, arms[point], self.0.elapsed);
            l.store(&mut batch.separation[point], at, separation);
            let velocity = ends.relative_velocity(normal, arms[point], 1.0);
            let coming = is_fast(velocity, l.load(&batch.hit_speed, at), mass.mass[point], old[point]) & unresolved;
            let allowed = separation.at_least_zero() * self.0.inverse_h;
            wanted[point] = L::F::select(coming, l.splat(UNCONSTRAINED), -(velocity + allowed));
        }
        let (mut change, mut load) = (mass.solve(old, wanted), l.zero());
        for point in 0..P {
            l.store(&mut batch.impulse[point], at, change[point]);
            l.accumulate(&mut totals[2 * point], at, change[point]);
            (load, change[point]) = (load + change[point], change[point] - old[point]);
        }
        ends.push(normal, arms, change);
        let tangent_impulse =
            batch.solve_friction(l, at, &mut ends, l.load(&batch.tangent_impulse, at), load, surface_speed);
        l.store(&mut batch.tangent_impulse, at, tangent_impulse);
        if let ([face], true) = (&mut batch.face[..], self.0.elapsed == self.0.dt) {
            let slid = displacement.relative_velocity(normal.perp(), load_all(l, &batch.tangent_arms, at), self.0.dt)
                + surface_speed * self.0.dt;
            let (slip, holds) =
                (l.load(&face.slip, at) + slid, tangent_impulse.abs().below(l.load(&batch.friction, at) * load));
            l.store(&mut face.slip, at, slip.masked(holds));
        }
        l.accumulate(&mut totals[1], at, tangent_impulse);

        if info.uses & ROLLING != 0 {
            let (spin_a, inverse_a) = if FREE {
                (ends.a.angular, ends.a.inverse_inertia)
            } else {
                (l.load(&extra.surface_spin, at), l.zero())
            };
            let (old, limit) = (l.load(&extra.rolling_impulse, at), l.load(&extra.rolling, at) * load);
            let new =
                (old - (ends.b.angular - spin_a) * (inverse_a + ends.b.inverse_inertia).inverse()).clamp(-limit, limit);
            l.store(&mut extra.rolling_impulse, at, new);
            ends.twist(new - old);
        }
        batch.scatter(l, bodies.velocity, at, &ends);
    }
}

/// Undoes overlap that no load explains, such as that of bodies made on one spot, by moving them and nothing else.
pub(super) struct Separate<'a>(pub &'a SolverConstants);

impl Pass for Separate<'_> {
    fn wants(&self, uses: u8) -> bool {
        uses & DEEP != 0
    }

    #[inline(always)]
    fn run<L: Lanes, const P: usize, const C: usize, const FREE: bool>(
        &mut self,
        l: L,
        view: BatchView<P, C>,
        bodies: &mut Bodies,
    ) {
        let BatchView { batch, pushes, at, .. } = view;
        let (mut displacement, normal) =
            (batch.gather::<L, FREE>(l, bodies.displacement, at), l.load2(&batch.normal, at));
        let (arms, mut wanted) = (batch.load_arms(l, at), [l.zero(); P]);
        for point in 0..P {
            let push = l.load(&pushes[point], at);
            let short = (push - displacement.relative_velocity(normal, arms[point], self.0.elapsed)).min(push);
            wanted[point] = L::F::select(push.positive(), short, l.splat(UNCONSTRAINED));
        }
        displacement.push(normal, arms, batch.mass(l, at).solve([l.zero(); P], wanted));
        batch.scatter(l, bodies.displacement, at, &displacement);
    }
}
