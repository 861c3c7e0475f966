//! One iteration of a vector of joints in a net. Locks are soft constraints, as in Catto, "Solver2D" (2024).
//!
//! A joint's three rows are solved together, with its limits, motor and spring. With `Kₗ` the locked part of `K`:
//!
//! ```text
//! J v + rate C + (1 / scale - 1) Kₗ λ = 0        before the move
//! J v = 0                                        after it
//! ```
//!
//! A load too stiff for the substep gets an implicit damper on each body's spin, where a group would add ballast.

use super::super::super::SolverConstants;
use super::super::super::batch::End;
use super::super::block::{Block, Symmetric, UPPER};
use super::super::form::{ACROSS, ALONG, ANGLE, Axis, Form, LIMITS, LOCK, MOTOR, each_row};
use super::super::law::{Pace, Situation};
use super::super::link::{Jacobian, Wrench};
use super::NetPass;
use super::vector::Vector;
use crate::pipeline::solver::rows::Bodies;
use crate::simd::{Float, Lanes, Mask, V2};

/// One joint needs no more solves than this to find its modes.
const MAX_ROUNDS: usize = 5;

impl<F: Float> Vector<F> {
    #[inline(always)]
    pub fn solve<L: Lanes<F = F>>(
        &mut self,
        l: L,
        form: Form,
        pass: NetPass,
        constants: &SolverConstants,
        bodies: &mut Bodies,
    ) {
        let mut jacobian = self.jacobian(form, &self.gather(l, bodies.displacement, constants.elapsed)[1]);
        let ([stored, mut ends], mut pending) = (self.gather(l, bodies.velocity, 1.0), Wrench::zero(l.zero()));
        if pass == NetPass::WarmStart {
            self.hide(form, &jacobian, &ends, constants.joint.sag);
        }
        if pass != NetPass::Relax {
            // The bodies have repeated the last substep's impulses, whose directions have turned since.
            pending = jacobian.wrench(self.constraint.state.impulses).plus(&self.applied.negated());
            pending.push(0, &mut ends[0]);
            pending.push(1, &mut ends[1]);
        }
        if pass != NetPass::WarmStart {
            if self.has_hidden {
                each_row!(|row| { jacobian.position[row] = jacobian.position[row] - self.hidden[row] });
            }
            if pass == NetPass::Solve {
                self.set_dampers(&jacobian, constants.h);
            }
            let undamped = ends;
            if self.has_dampers {
                self.damp(&mut ends);
            }
            let mut wrench = jacobian.wrench(self.iterate(form, pass, &jacobian, &ends, constants));
            if self.has_dampers {
                self.add_damping(ends, undamped, &mut wrench);
            }
            pending = pending.plus(&wrench);
        }
        if pass == NetPass::Relax {
            self.constraint.tally(form, &jacobian);
            if constants.elapsed == constants.dt {
                self.note_strain(form, &jacobian.position);
            }
        }
        self.applied = self.applied.plus(&pending);
        self.scatter(l, stored, &pending, bodies.velocity);
    }

    #[inline(always)]
    fn iterate(
        &mut self,
        form: Form,
        pass: NetPass,
        jacobian: &Jacobian<F>,
        [a, b]: &[End<F>; 2],
        constants: &SolverConstants,
    ) -> [F; 3] {
        let mut seen = [*a, *b];
        if self.has_pieces {
            for (end, &pieces) in seen.iter_mut().zip(&self.pieces) {
                (end.inverse_mass, end.inverse_inertia) = (end.inverse_mass * pieces, end.inverse_inertia * pieces);
            }
        }
        let (mut response, mut speeds, position) =
            (jacobian.response(&seen[0], &seen[1]), jacobian.speeds(a, b), &jacobian.position);
        let mut pace = Pace { gap: a.angular.all(constants.inverse_h), error: a.angular.all(0.0) };
        if pass == NetPass::Solve {
            let (impulses, compliance) = (self.constraint.state.impulses, 1.0 / constants.joint.scale - 1.0);
            pace.error = self.firmness * constants.joint.rate;
            self.constraint.load_springs(form, position, &speeds, &response.diagonal, constants.h);
            if form.axis == Axis::Tether {
                let stiffness = -impulses[ALONG] * position[ALONG].inverse() * constants.h;
                self.constraint.give[ACROSS] =
                    (stiffness * 2.0 - response.diagonal[ACROSS].inverse() * 0.5).at_least_zero();
                self.constraint.pull[ACROSS] = stiffness.all(0.0);
            }
            // A stop that has been passed yields like a lock, by the response that it has with the locks holding.
            let pivot = Block::eliminate(&response, [a.angular.all(0.0); 3], false).left.diagonal[ANGLE];
            for (row, own) in [(ALONG, response.diagonal[ALONG]), (ANGLE, pivot)] {
                if form.has(row, LIMITS) {
                    let added = (own * compliance).masked(self.constraint.error(form, row, position).abs().positive());
                    (response.diagonal[row], speeds[row]) =
                        (response.diagonal[row] + added, speeds[row] + added * impulses[row]);
                }
            }
            soften(form, compliance, &impulses, &mut response, &mut speeds);
        }
        self.find_impulses(&Situation { form, position, speeds: &speeds, pace }, &response)
    }

    /// Brings each inertia up to `2 h |r| |λ|`. Half of it is left for the body's other joints.
    #[inline(always)]
    fn set_dampers(&mut self, jacobian: &Jacobian<F>, h: f32) {
        let ([along, across, _], zero) = (self.constraint.state.impulses, self.inverse_inertia[0].all(0.0));
        let mut squares = [zero; 2];
        for (end, square) in squares.iter_mut().enumerate() {
            let ([x, y], scale) = (jacobian.levers[end], self.inverse_inertia[end] * (2.0 * h));
            let (arm, load) = (V2::new(x, y), V2::new(along, across) * scale);
            *square = arm.dot(arm) * load.dot(load);
        }
        self.has_dampers = squares[0].max(squares[1]).above(zero.all(0.25)).any();
        if self.has_dampers {
            for (damper, square) in self.dampers.iter_mut().zip(squares) {
                *damper = [(square.sqrt() - 0.5).masked(square.above(zero.all(0.25))), zero];
            }
        }
    }

    /// Eliminates the dampers: each takes back what it gave, and slows its body's spin and its response.
    #[inline(always)]
    fn damp(&self, ends: &mut [End<F>; 2]) {
        for (end, [damper, given]) in ends.iter_mut().zip(self.dampers) {
            let share = damper.all(1.0) / (damper + 1.0);
            end.angular =
                F::select(damper.positive(), (end.angular - given * end.inverse_inertia) * share, end.angular);
            end.inverse_inertia = end.inverse_inertia * share;
        }
    }

    /// Adds to the joint's `wrench` what the dampers give with it.
    #[inline(always)]
    fn add_damping(&mut self, mut ends: [End<F>; 2], undamped: [End<F>; 2], wrench: &mut Wrench<F>) {
        for (end, [damper, given]) in self.dampers.iter_mut().enumerate() {
            wrench.push(end, &mut ends[end]);
            let new = -(ends[end].angular * *damper) * undamped[end].inverse_inertia.inverse();
            let added = if end == 0 { *given - new } else { new - *given };
            (wrench.torques[end], *given) =
                (F::select(damper.positive(), wrench.torques[end] + added, wrench.torques[end]), new);
        }
    }

    /// Solves the joint alone, and returns the changes of its impulses.
    #[inline(always)]
    fn find_impulses(&mut self, at: &Situation<F>, response: &Symmetric<F>) -> [F; 3] {
        let (form, zeros, mut round) = (at.form, [at.speeds[0].all(0.0); 3], 1);
        let turns = form.rows[ANGLE] != 0;
        loop {
            let (mut equations, mut speeds) = self.constraint.equations(at, zeros, 0.0);
            let block = Block::eliminate(response, equations.compliance, turns);
            let mut changes = block.forward(&mut equations.wanted, equations.known, turns);
            let excess = block.backward(&mut changes, equations.wanted, zeros, turns);
            for row in 0..3 {
                speeds[row] = speeds[row] + excess[row];
            }
            let mut again = self.constraint.check(at, &changes, &speeds, response.diagonal[ANGLE], 0.0);
            if form.capped && round == 1 {
                again = self.constraint.cap(&changes, !again);
            }
            if !(form.capped || form.has_any(LIMITS | MOTOR)) || round == MAX_ROUNDS || !again.any() {
                self.constraint.accept(form, &changes, &speeds);
                return changes;
            }
            self.constraint.switch(again);
            round += 1;
        }
    }
}

/// Lets the locked rows yield by `compliance` times their own response.
#[inline(always)]
fn soften<F: Float>(form: Form, compliance: f32, impulses: &[F; 3], response: &mut Symmetric<F>, speeds: &mut [F; 3]) {
    for (row, entry) in response.diagonal.iter_mut().enumerate() {
        if form.has(row, LOCK) {
            let added = *entry * compliance;
            (*entry, speeds[row]) = (*entry + added, speeds[row] + added * impulses[row]);
        }
    }
    for ([row, column], entry) in UPPER.into_iter().zip(&mut response.upper) {
        if form.has(row, LOCK) && form.has(column, LOCK) {
            let added = *entry * compliance;
            *entry = *entry + added;
            speeds[row] = speeds[row] + added * impulses[column];
            speeds[column] = speeds[column] + added * impulses[row];
        }
    }
}
