//! Between a batch of groups and the rest of the solver: the store, and the bodies' rows.

use std::sync::atomic::Ordering::Relaxed;

use super::super::super::SolverConstants;
use super::super::super::batch::End;
use super::super::super::constants::{CLOSING_COMPLIANCE, GROUP_SPRING_CYCLES, TURN_TOLERANCE};
use super::super::bind::{JointSource, by_lane};
use super::super::floors::Floor;
use super::super::link::{Jacobian, Moved};
use super::super::shared::SharedRows;
use super::ballast::Ballast;
use super::body::{Body, Velocity};
use super::joint::Joint;
use super::matrix::Matrix;
use super::pattern::Pattern;
use super::solve::{Group, Linked};
use super::stance::{Foot, Stance};
use crate::simd::{Float, Indices, Lanes, Mask, V2};

impl<F: Float> Group<F> {
    #[inline(always)]
    pub fn bind<L: Lanes<F = F>>(&mut self, l: L, pattern: &Pattern, source: &JointSource, joints: &[u32]) {
        self.len = joints.len() / pattern.joints();
        self.bindings.clear();
        for node in &pattern.nodes {
            let joint = |lane: usize| *joints.get(lane * pattern.joints() + node.edge).unwrap_or(&joints[node.edge]);
            for side in 0..node.links.len() {
                self.bindings.push(source.bind(l, std::array::from_fn(joint), side));
            }
        }
        self.laws.clear();
        for node in &pattern.nodes {
            self.laws.push(source.law(l, &self.bindings[node.links.start].joints, node.form, [GROUP_SPRING_CYCLES; _]));
        }
    }

    /// Takes all from the store anew, so that it makes no difference when a group was bound.
    #[inline(always)]
    pub fn begin_step<L: Lanes<F = F>>(&mut self, l: L, pattern: &Pattern, source: &JointSource) {
        let (store, zero) = (source.store, l.zero());
        let still = Moved { linear: V2::both(zero), angular: zero, turn: V2::new(l.splat(1.0), zero) };
        self.bodies.clear();
        for &[link, end] in &pattern.bodies {
            let roots = &self.bindings[link].roots[end];
            let [x, y, angular, inverse_mass] = l.gather(&store.motion, 0, roots, 0);
            let [inverse_inertia, ..] = l.gather(source.inertias, 0, roots, 0);
            self.bodies.push(Body::new(
                *roots,
                End { linear: V2::new(x, y), angular, inverse_mass, inverse_inertia },
                still,
            ));
        }
        self.stances.clear();
        for body in 0..pattern.moving {
            let roots = &self.bodies[body].roots[..L::WIDTH];
            if roots.iter().any(|&root| source.floors.footing(root).is_some()) {
                let floor = |lane: usize, foot: usize| {
                    let footing = source.floors.footing(roots[lane]);
                    let Floor { normal, lever, rising, room, .. } = footing.map_or(Floor::NONE, |it| it.floors[foot]);
                    [normal.x, normal.y, lever, rising, room]
                };
                let feet = [Foot::new(by_lane(l, |lane| floor(lane, 0))), Foot::new(by_lane(l, |lane| floor(lane, 1)))];
                let mut stance = Stance { body, feet, unsupported: self.bodies[body].now };
                stance.measure(&still, 0.0, 1.0 / source.h);
                self.stances.push(stance);
            }
        }
        self.links.clear();
        self.upset = 0;
        self.joints.clear();
        for (node, &law) in pattern.nodes.iter().zip(&self.laws) {
            let mut compliance = l.splat(node.compliance);
            for (plan, binding) in pattern.links[node.links.clone()].iter().zip(&self.bindings[node.links.clone()]) {
                let link = source.link(l, binding, node.form, plan.axis);
                self.links.push(Linked { link, jacobian: Jacobian::weld(zero), reach: [zero; 2] });
                // A body that cannot turn is as good as joined to the ground in its angle, which may close a loop.
                for body in plan.bodies.into_iter().filter(|&body| body < pattern.moving) {
                    let turns = self.bodies[body].inverse_inertia.positive();
                    compliance = F::select(turns, compliance, l.splat(CLOSING_COMPLIANCE));
                }
            }
            let mut constraint = source.constraint(l, &self.bindings[node.links.start].joints, law);
            (constraint.state.load, constraint.state.peaks) = ([zero; 3], [zero; 2]);
            self.upset |= constraint.state.upset.positive().bits();
            self.joints.push(Joint::new(constraint, compliance));
        }
        for (body, &[link, end]) in self.bodies.iter_mut().zip(&pattern.bodies) {
            body.ballast = Ballast::new(self.joints[pattern.links[link].node].constraint.state.trends[end]);
        }
    }

    #[inline(always)]
    pub fn end_step<L: Lanes<F = F, M = F::Mask>>(&mut self, l: L, pattern: &Pattern, source: &JointSource) {
        for (node, joint) in pattern.nodes.iter().zip(&self.joints) {
            let ([a, b], mut state) = (pattern.links[node.links.start].bodies, joint.constraint.state);
            state.trends = [self.bodies[a].ballast.stored(), self.bodies[b].ballast.stored(), joint.sideways.stored()];
            state.upset = l.splat(1.0).masked(l.mask(self.upset));
            source.write_back::<L, 4>(l, &self.bindings[node.links.start], self.len, state);
        }
        for &Stance { body, feet: [first, second], .. } in &self.stances {
            l.scatter_with([first.total, second.total, l.zero(), l.zero()], |lane, totals| {
                let footing = source.floors.footing(self.bodies[body].roots[lane]).filter(|_| lane < self.len);
                let stored = footing.into_iter().flat_map(|it| &it.impulses);
                stored.zip(totals).for_each(|(stored, total)| stored.store(total.to_bits(), Relaxed));
            });
        }
    }

    /// Borrows a matrix that other batches use too, or hands it back.
    #[inline(always)]
    pub fn exchange_matrix(&mut self, shared: &mut Option<&mut Matrix<F>>) {
        if let Some(shared) = shared {
            std::mem::swap(&mut self.matrix, shared);
            self.is_stale = true;
        }
    }

    #[inline(always)]
    fn read<L: Lanes<F = F>>(&self, l: L, body: usize, rows: SharedRows) -> Velocity<F> {
        let [x, y, angular, _] = rows.gather(l, 0, &self.bodies[body].roots);
        Velocity { linear: V2::new(x, y), angular }
    }

    #[inline(always)]
    fn write<L: Lanes<F = F>>(&self, l: L, roots: &Indices, lanes: u32, rows: SharedRows, row: End<F>) {
        let End { linear, angular, inverse_mass, .. } = row;
        rows.scatter(l, 0, roots, lanes, [linear.x, linear.y, angular, inverse_mass]);
    }

    #[inline(always)]
    pub fn read_velocities<L: Lanes<F = F>>(&mut self, l: L, pattern: &Pattern, rows: SharedRows) {
        for body in 0..pattern.moving {
            self.bodies[body].given = self.read(l, body, rows);
        }
    }

    /// Returns the lanes that this upsets. A contact takes less than gravity gives in two steps for no hit.
    #[inline(always)]
    pub fn write_velocities<L: Lanes<F = F, M = F::Mask>>(
        &mut self,
        l: L,
        pattern: &Pattern,
        rows: SharedRows,
        lanes: u32,
        (source, constants): (&JointSource, &SolverConstants),
    ) -> u32 {
        let (mut upset, fall) = (l.mask(0), source.gravity.at(l, &self.bodies[0].roots).1 * 2.0 * constants.dt);
        for body in 0..pattern.moving {
            upset = upset | self.bodies[body].is_upset(fall, TURN_TOLERANCE * constants.inverse_h);
            self.bodies[body].commit(l.mask(lanes));
            self.write(l, &self.bodies[body].roots, lanes, rows, self.bodies[body].now);
        }
        upset.bits()
    }

    /// After a move.
    #[inline(always)]
    pub fn read_displacements<L: Lanes<F = F>>(
        &mut self,
        l: L,
        pattern: &Pattern,
        rows: SharedRows,
        constants: &SolverConstants,
    ) {
        for body in 0..self.bodies.len() {
            let (given, time) = (self.bodies[body].given, l.splat(constants.elapsed));
            let driven = Velocity { linear: given.linear * time, angular: given.angular * time };
            let Velocity { linear, angular } = if body < pattern.moving { self.read(l, body, rows) } else { driven };
            self.bodies[body].moved = Moved::new(linear, angular);
        }
        for stance in &mut self.stances {
            stance.measure(&self.bodies[stance.body].moved, constants.elapsed, constants.inverse_h);
        }
    }

    /// Before a move, notes how impacts have shifted the bodies.
    #[inline(always)]
    pub fn read_shifts<L: Lanes<F = F>>(&mut self, l: L, pattern: &Pattern, rows: SharedRows, inverse_h: f32) {
        for body in 0..pattern.moving {
            let (Velocity { linear, angular }, Body { moved, shifted, .. }) =
                (self.read(l, body, rows), &mut self.bodies[body]);
            *shifted = Velocity {
                linear: (linear - moved.linear) * l.splat(inverse_h),
                angular: (angular - moved.angular) * inverse_h,
            };
        }
    }

    /// Moves the bodies for `h` seconds at the velocities of a correction.
    #[inline(always)]
    pub fn write_displacements<L: Lanes<F = F>>(
        &mut self,
        l: L,
        pattern: &Pattern,
        rows: SharedRows,
        lanes: u32,
        h: f32,
    ) {
        let time = self.trusted_share(pattern, h) * h;
        for (body, Body { moved, now, .. }) in self.bodies[..pattern.moving].iter().enumerate() {
            let (linear, angular) = (moved.linear + now.linear * time, moved.angular + now.angular * time);
            self.write(l, &self.bodies[body].roots, lanes, rows, End { linear, angular, ..*now });
        }
    }
}
