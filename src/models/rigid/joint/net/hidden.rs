//! Errors that did not come from the bodies' speeds, as after a teleport. A spring would turn them into energy, so they
//! are hidden from it, and undone by moving the bodies, as overlap is.

use super::super::super::SolverConstants;
use super::super::super::batch::End;
use super::super::super::constants::{CORRECTION, NET_PLAY};
use super::super::block::Block;
use super::super::form::{ACROSS, ALONG, Form, each_row};
use super::super::law::{Hold, Pace, Situation};
use super::super::link::Jacobian;
use super::vector::Vector;
use crate::pipeline::solver::rows::Bodies;
use crate::simd::{Float, Lanes, Mask, V2};

impl<F: Float> Vector<F> {
    /// Notes the errors that the spring has as a step ends.
    #[inline(always)]
    pub fn note_strain(&mut self, form: Form, position: &[F; 3]) {
        let [along, across, angle] = self.constraint.errors(form, position);
        self.constraint.state.strain = [V2::new(along, across).length(), angle.abs()];
    }

    /// Hides what the errors have grown by since then. Where that is much, the joint is *torn*: its old load and its
    /// spring mean nothing where the bodies are now, so for this step it only damps.
    #[inline(always)]
    pub fn hide(&mut self, form: Form, jacobian: &Jacobian<F>, [a, b]: &[End<F>; 2], sag: f32) {
        let ([along, across, angle], state) =
            (self.constraint.errors(form, &jacobian.position), &mut self.constraint.state);
        let ([mut linear, mut angular], length) = (state.strain, V2::new(along, across).length());
        let is_new = !(linear + angular).positive();
        if is_new.any() {
            // A load that comes with no memory, from an old file, gets the strain that it balances with.
            let [along, across, angle] = jacobian.response(a, b).times(state.impulses);
            linear = F::select(is_new, V2::new(along, across).length() * sag, linear);
            angular = F::select(is_new, angle.abs() * sag, angular);
        }
        let is_whole = (length - linear).at_most(self.play * (NET_PLAY[1] / NET_PLAY[0]))
            & (angle.abs() - angular).at_most(angle.all(NET_PLAY[1]));
        for impulse in &mut state.impulses {
            *impulse = impulse.masked(is_whole);
        }
        self.firmness = self.full_firmness.masked(is_whole);
        // All or nothing: an error that cannot be undone would else seep into the spring, by the play in each step.
        let (excess, turned) = (length - linear, angle - angle.clamp(-angular, angular));
        let excess = excess.masked(excess.above(self.play.masked(is_whole)));
        let turned = turned.masked(turned.abs().above(angle.all(NET_PLAY[0]).masked(is_whole)));
        self.has_hidden = (excess + turned.abs()).positive().any();
        if self.has_hidden {
            let share = excess * length.inverse();
            self.hidden = [along * share + 0.0, across * share + 0.0, turned];
        }
    }

    /// Undoes part of what is hidden, more by shifting the bodies than by turning them.
    #[inline(always)]
    pub fn separate<L: Lanes<F = F>>(&mut self, l: L, form: Form, constants: &SolverConstants, bodies: &mut Bodies) {
        if !self.has_hidden {
            return;
        }
        let ([stored, mut ends], zeros) = (self.gather(l, bodies.displacement, constants.elapsed), [l.zero(); 3]);
        let (jacobian, mut errors, mut moved) = (self.jacobian(form, &ends), zeros, stored);
        each_row!(|row| {
            let (error, hidden) = (self.constraint.error(form, row, &jacobian.position), self.hidden[row]);
            errors[row] = error.clamp(hidden.min(l.zero()), hidden.at_least_zero());
        });
        let span = V2::new(errors[ALONG], errors[ACROSS]).length();
        for (end, [x, y]) in ends.iter_mut().zip(jacobian.levers) {
            let arm = V2::new(x, y).length();
            end.inverse_inertia =
                end.inverse_inertia.min(end.inverse_mass / (arm * (arm + span) * 2.0 + f32::MIN_POSITIVE));
        }
        let at = Situation {
            form,
            position: &jacobian.position,
            speeds: &errors,
            pace: Pace { gap: l.zero(), error: l.zero() },
        };
        let mut equations = self.constraint.holding(&at, zeros, Hold::Places);
        let block = Block::eliminate(&jacobian.response(&ends[0], &ends[1]), equations.compliance, true);
        let mut changes = block.forward(&mut equations.wanted, zeros, true);
        block.backward(&mut changes, equations.wanted, zeros, true);
        let (wrench, acts) = (jacobian.wrench(changes), is_any(&self.hidden));
        for (end, body) in moved.iter_mut().enumerate() {
            let mut shift = End { linear: V2::both(l.zero()), angular: l.zero(), ..ends[end] };
            wrench.push(end, &mut shift);
            let (acts, most) = (acts & body.inverse_mass.positive(), l.splat(CORRECTION));
            body.linear = V2::select(acts, body.linear + shift.linear, body.linear);
            body.angular = F::select(acts, body.angular + shift.angular.clamp(-most, most), body.angular);
            body.scatter(l, bodies.displacement, &self.bodies[end], 0);
        }
    }
}

#[inline(always)]
fn is_any<F: Float>(numbers: &[F; 3]) -> F::Mask {
    (numbers[0].abs() + numbers[1].abs() + numbers[2].abs()).positive()
}
