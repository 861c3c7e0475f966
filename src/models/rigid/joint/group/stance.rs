//! A body on its two [floors](super::super::floors): rows of their own, which are eliminated before any joint's.
//!
//! With `G` their Jacobian, a floor that is held takes `W Gᵀ (G W Gᵀ)⁻¹ G W` off the body's inverse mass `W`.

use super::super::super::batch::End;
use super::super::super::constants::CLOSING_COMPLIANCE;
use super::super::block::{Block, Symmetric};
use super::super::link::Moved;
use super::body::Velocity;
use crate::simd::{Float, Mask, V2};

#[derive(Clone, Copy)]
pub(super) struct Foot<F> {
    pub normal: V2<F>,
    pub lever: F,
    pub rising: F,
    pub room: F,
    /// The least that the body's speed along the normal may be.
    least: F,
    /// 1 if it is held at that, else 0.
    held: F,
    /// In this substep before the present solve, the change in that solve, and the sum over the step.
    impulse: F,
    change: F,
    pub total: F,
}

pub(super) struct Stance<F> {
    pub body: usize,
    pub feet: [Foot<F>; 2],
    /// The body as a solve finds it.
    pub unsupported: End<F>,
}

/// What a held floor takes off the inverse mass: `gain` times the square of a motion.
pub(super) struct Brace<F> {
    pub motion: End<F>,
    pub gain: F,
}

impl<F: Float> Foot<F> {
    #[inline(always)]
    pub fn new([x, y, lever, rising, room]: [F; 5]) -> Self {
        let zero = x.all(0.0);
        Self {
            normal: V2::new(x, y),
            lever,
            rising,
            room,
            least: zero,
            held: zero,
            impulse: zero,
            change: zero,
            total: zero,
        }
    }

    #[inline(always)]
    fn speed(&self, linear: V2<F>, angular: F) -> F {
        linear.dot(self.normal) + angular * self.lever
    }

    /// The body's motion from a unit impulse.
    #[inline(always)]
    fn kick(&self, body: &End<F>) -> End<F> {
        End { linear: self.normal * body.inverse_mass, angular: self.lever * body.inverse_inertia, ..*body }
    }
}

impl<F: Float> Stance<F> {
    /// Sets the least speeds for a body that has `moved` in `elapsed` seconds.
    #[inline(always)]
    pub fn measure(&mut self, moved: &Moved<F>, elapsed: f32, inverse_h: f32) {
        for foot in &mut self.feet {
            let room = foot.room + foot.speed(moved.linear, moved.angular) - foot.rising * elapsed;
            foot.least = foot.rising - room.at_least_zero() * inverse_h;
        }
    }

    /// The lanes in which a floor acts.
    #[inline(always)]
    pub fn acts(&self) -> F::Mask {
        let [first, second] = &self.feet;
        (first.held + second.held + first.impulse + second.impulse).positive()
    }

    #[inline(always)]
    fn eliminate(&self, body: &End<F>) -> Block<F> {
        let ([first, second], zero) = (&self.feet, body.angular.all(0.0));
        let kicks = [first.kick(body), second.kick(body)];
        let own = [first.speed(kicks[0].linear, kicks[0].angular), second.speed(kicks[1].linear, kicks[1].angular)];
        let mut compliance = [zero.all(f32::INFINITY); 3];
        for (number, foot) in self.feet.iter().enumerate() {
            compliance[number] = F::select(foot.held.positive(), own[number] * CLOSING_COMPLIANCE, compliance[number]);
        }
        let upper = [first.speed(kicks[1].linear, kicks[1].angular), zero, zero];
        Block::eliminate(&Symmetric { diagonal: [own[0], own[1], zero], upper }, compliance, false)
    }

    #[inline(always)]
    pub fn braces(&self, body: &End<F>) -> [Brace<F>; 2] {
        let (block, first, mut second) = (self.eliminate(body), self.feet[0].kick(body), self.feet[1].kick(body));
        let factor = block.left.upper[0] * block.gains[0];
        (second.linear, second.angular) =
            (second.linear - first.linear * factor, second.angular - first.angular * factor);
        [Brace { motion: first, gain: block.gains[0] }, Brace { motion: second, gain: block.gains[1] }]
    }

    /// Gives the body the impulses of its floors.
    #[inline(always)]
    pub fn support(&mut self, body: &mut End<F>) {
        let (acts, zeros) = (self.acts(), [body.angular.all(0.0); 3]);
        (self.feet[0].change, self.feet[1].change) = (zeros[0], zeros[0]);
        if !acts.any() {
            return;
        }
        let (block, mut wanted, mut known, mut held) = (self.eliminate(body), zeros, zeros, *body);
        for (number, foot) in self.feet.iter().enumerate() {
            wanted[number] = foot.least - foot.speed(body.linear, body.angular);
            known[number] = -foot.impulse.masked(!foot.held.positive());
        }
        let mut changes = block.forward(&mut wanted, known, false);
        block.backward(&mut changes, wanted, zeros, false);
        for (foot, change) in self.feet.iter_mut().zip(changes) {
            held.push(foot.normal * change, foot.lever * change);
            foot.change = change.masked(acts);
        }
        body.linear.x.set_where(acts, held.linear.x);
        body.linear.y.set_where(acts, held.linear.y);
        body.angular.set_where(acts, held.angular);
    }

    /// Among the `open` lanes, lets go of the floors that pull, and if it `grips`, holds those that the body would sink through.
    /// Returns the lanes in which any changed.
    #[inline(always)]
    pub fn switch(&mut self, body: &End<F>, open: F::Mask, grips: bool) -> F::Mask {
        let mut changed = open & !open;
        for foot in &mut self.feet {
            let (held, sinks) = (foot.held.positive(), foot.speed(body.linear, body.angular).below(foot.least));
            let pulls = held & (foot.impulse + foot.change).negative();
            let flips = open & if grips { pulls | (!held & sinks) } else { pulls };
            (foot.held, changed) = (F::select(flips, -foot.held + 1.0, foot.held), changed | flips);
        }
        changed
    }

    /// For a correction: a floor that is held keeps the body where the contacts have `shifted` it.
    #[inline(always)]
    pub fn pin(&mut self, shifted: Velocity<F>) {
        for foot in &mut self.feet {
            foot.least = foot.speed(shifted.linear, shifted.angular);
        }
    }

    #[inline(always)]
    pub fn accept(&mut self) {
        for foot in &mut self.feet {
            foot.impulse = (foot.impulse + foot.change).at_least_zero().masked(foot.held.positive());
        }
    }

    /// Lets go, so that the contacts see the next hit at its full speed.
    #[inline(always)]
    pub fn end_substep(&mut self) {
        for foot in &mut self.feet {
            (foot.total, foot.impulse, foot.held) = (foot.total + foot.impulse, foot.held.all(0.0), foot.held.all(0.0));
        }
    }
}

impl<F: Float> Brace<F> {
    /// An entry of `K` less its share, if the entry's rows get the speeds `one` and `two` from its motion.
    #[inline(always)]
    pub fn stiffen(&self, entry: F, one: F, two: F) -> F {
        entry - (one * self.gain * two).masked(self.gain.positive())
    }

    #[inline(always)]
    pub fn acts(&self) -> bool {
        self.gain.positive().any()
    }
}
