//! The geometry of joints. A *link* is a joint's hold on two bodies; a gear has two links, and other joints one.
//!
//! With arms `ra` and `rb` from the centres of mass to the anchors, `d` between the anchors, and `n` the axis or its
//! perpendicular, a row has the position `C` and the Jacobian `J`:
//!
//! ```text
//! C = d · n        J = [-n, -ra × n, n, rb × n]        a slider's ra reaches to the second anchor
//! C = θb - θa      J = [ 0, -1,      0, 1     ]
//! ```

use super::super::batch::End;
use super::block::Symmetric;
use super::form::{ACROSS, ALONG, ANGLE, Axis};
use crate::simd::{Float, V2};

/// A link as a step begins.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Link<F> {
    pub arms: [V2<F>; 2],
    pub apart: V2<F>,
    pub angle: F,
    pub axis: V2<F>,
    /// What a gear multiplies this link's position by.
    pub ratio: F,
}

/// How far a body has moved and turned since then.
#[derive(Clone, Copy)]
pub(super) struct Moved<F> {
    pub linear: V2<F>,
    pub angular: F,
    pub turn: V2<F>,
}

/// A link as its bodies lie now.
#[derive(Clone, Copy)]
pub(super) struct Jacobian<F> {
    pub kind: Axis,
    pub axis: V2<F>,
    /// By body, then by row. The angle's are 1.
    pub levers: [[F; 2]; 2],
    pub position: [F; 3],
}

/// What impulses in a link's rows come to: the linear one on the second body, and the torque on each.
#[derive(Clone, Copy)]
pub(super) struct Wrench<F> {
    pub linear: V2<F>,
    pub torques: [F; 2],
}

impl<F: Float> Moved<F> {
    #[inline(always)]
    pub fn new(linear: V2<F>, angular: F) -> Self {
        Self { linear, angular, turn: V2::from_angle(angular) }
    }
}

impl<F: Float> Link<F> {
    #[inline(always)]
    pub fn zero(zero: F) -> Self {
        Self { arms: [V2::both(zero); 2], apart: V2::both(zero), angle: zero, axis: V2::both(zero), ratio: zero }
    }

    #[inline(always)]
    pub fn jacobian(&self, kind: Axis, a: &Moved<F>, b: &Moved<F>) -> Jacobian<F> {
        let (mut arm_a, arm_b) = (self.arms[0].rotate(a.turn), self.arms[1].rotate(b.turn));
        let apart = self.apart + (b.linear - a.linear) + ((arm_b - self.arms[1]) - (arm_a - self.arms[0]));
        let (turned, zero) = (b.angular - a.angular, apart.x.all(0.0));
        let (angle, mut axis) = (self.angle + turned, V2::new(zero.all(1.0), zero));
        match kind {
            Axis::Fixed => {
                let levers = [[-arm_a.y, arm_a.x], [-arm_b.y, arm_b.x]];
                return Jacobian { kind, axis, levers, position: [apart.x, apart.y, angle] };
            }
            Axis::Pinion => {
                let position = [self.angle + turned * self.ratio, zero, zero];
                return Jacobian { kind, axis: V2::both(zero), levers: [[self.ratio, zero]; 2], position };
            }
            Axis::Slider => (axis, arm_a) = (self.axis.rotate(a.turn), arm_a + apart),
            Axis::Rack => (axis, arm_a) = (self.axis.rotate(a.turn) * self.ratio, arm_a + apart),
            Axis::Tether => {
                let inverse = apart.length().inverse();
                axis = V2::select(inverse.positive(), apart * inverse, axis);
            }
        }
        let along = if kind == Axis::Rack { apart.dot(axis) + self.angle } else { apart.dot(axis) };
        let levers = [[arm_a.cross(axis), arm_a.dot(axis)], [arm_b.cross(axis), arm_b.dot(axis)]];
        Jacobian { kind, axis, levers, position: [along, axis.cross(apart), angle] }
    }
}

impl<F: Float> Jacobian<F> {
    /// Of two bodies that are welded at their common centre of mass.
    #[inline(always)]
    pub fn weld(zero: F) -> Self {
        Self { kind: Axis::Fixed, axis: V2::new(zero.all(1.0), zero), levers: [[zero; 2]; 2], position: [zero; 3] }
    }

    /// `J v`.
    #[inline(always)]
    pub fn speeds(&self, a: &End<F>, b: &End<F>) -> [F; 3] {
        let (relative, [on_a, on_b]) = (b.linear - a.linear, self.levers);
        let relative = if self.kind == Axis::Fixed { relative } else { relative.unrotate(self.axis) };
        [
            relative.x + (b.angular * on_b[ALONG] - a.angular * on_a[ALONG]),
            relative.y + (b.angular * on_b[ACROSS] - a.angular * on_a[ACROSS]),
            b.angular - a.angular,
        ]
    }

    /// The same if only the body at one end moves.
    #[inline(always)]
    pub fn speeds_from(&self, end: usize, body: &End<F>) -> [F; 3] {
        let still = End { linear: V2::both(body.angular.all(0.0)), angular: body.angular.all(0.0), ..*body };
        if end == 0 { self.speeds(body, &still) } else { self.speeds(&still, body) }
    }

    /// `Jᵀ λ`.
    #[inline(always)]
    pub fn wrench(&self, [along, across, about]: [F; 3]) -> Wrench<F> {
        let (linear, [a, b]) = (V2::new(along, across), self.levers);
        Wrench {
            linear: if self.kind == Axis::Fixed { linear } else { linear.rotate(self.axis) },
            torques: [a[ALONG] * along + a[ACROSS] * across + about, b[ALONG] * along + b[ACROSS] * across + about],
        }
    }

    /// `J M⁻¹ Jᵀ`.
    #[inline(always)]
    pub fn response(&self, a: &End<F>, b: &End<F>) -> Symmetric<F> {
        let (mass, [on_a, on_b]) = (a.inverse_mass + b.inverse_mass, self.levers);
        let mass = if self.kind.is_geared() { mass * self.axis.dot(self.axis) } else { mass };
        let spin_a = [on_a[ALONG] * a.inverse_inertia, on_a[ACROSS] * a.inverse_inertia];
        let spin_b = [on_b[ALONG] * b.inverse_inertia, on_b[ACROSS] * b.inverse_inertia];
        Symmetric {
            diagonal: [
                mass + spin_a[ALONG] * on_a[ALONG] + spin_b[ALONG] * on_b[ALONG],
                mass + spin_a[ACROSS] * on_a[ACROSS] + spin_b[ACROSS] * on_b[ACROSS],
                a.inverse_inertia + b.inverse_inertia,
            ],
            upper: [
                spin_a[ALONG] * on_a[ACROSS] + spin_b[ALONG] * on_b[ACROSS],
                spin_a[ALONG] + spin_b[ALONG],
                spin_a[ACROSS] + spin_b[ACROSS],
            ],
        }
    }

    /// The speed in each of its rows from a unit impulse in each of `other`'s, through a body at these `ends` of theirs.
    #[inline(always)]
    pub fn coupling(&self, other: &Self, ends: [usize; 2], body: &End<F>) -> [[F; 3]; 3] {
        let (mass, inertia) = (body.inverse_mass, body.inverse_inertia);
        let (mass, inertia) = if ends[0] == ends[1] { (mass, inertia) } else { (-mass, -inertia) };
        let ([along, across], to) = (self.levers[ends[0]], other.levers[ends[1]]);
        let is_fixed = self.kind == Axis::Fixed && other.kind == Axis::Fixed;
        let turn = if is_fixed { V2::new(mass, mass.all(0.0)) } else { other.axis.unrotate(self.axis) * mass };
        let spins = [along * inertia, across * inertia, inertia];
        [
            [spins[ALONG] * to[ALONG] + turn.x, spins[ALONG] * to[ACROSS] - turn.y, spins[ALONG]],
            [spins[ACROSS] * to[ALONG] + turn.y, spins[ACROSS] * to[ACROSS] + turn.x, spins[ACROSS]],
            [spins[ANGLE] * to[ALONG], spins[ANGLE] * to[ACROSS], spins[ANGLE]],
        ]
    }

    /// `h C̈ / 2`: by how much the mean speed of the first two rows in a substep will exceed `J v`, because the
    /// bodies turn. Beyond a radian a substep the series is no guide. `sideways` is the speed across a tether.
    #[inline(always)]
    pub fn curvature(&self, a: &End<F>, b: &End<F>, sideways: F, h: f32) -> [F; 2] {
        let (fastest, [on_a, on_b]) = (a.angular.all(1.0 / h), self.levers);
        let spins = [a.angular.clamp(-fastest, fastest), b.angular.clamp(-fastest, fastest)];
        let squares = [spins[0] * spins[0] * (0.5 * h), spins[1] * spins[1] * (0.5 * h)];
        let along = squares[0] * on_a[ACROSS] - squares[1] * on_b[ACROSS];
        let across = squares[1] * on_b[ALONG] - squares[0] * on_a[ALONG];
        match self.kind {
            Axis::Fixed => [along, across],
            Axis::Slider => {
                let (speeds, turned) = (self.speeds(a, b), spins[0] * h);
                [along + turned * speeds[ACROSS], across - turned * speeds[ALONG]]
            }
            Axis::Tether => {
                let sideways = sideways.abs();
                [along + sideways * (sideways * self.position[ALONG].inverse()).min(fastest) * (0.5 * h), across]
            }
            Axis::Rack | Axis::Pinion => [fastest.all(0.0); 2],
        }
    }
}

impl<F: Float> Wrench<F> {
    #[inline(always)]
    pub fn zero(zero: F) -> Self {
        Self { linear: V2::both(zero), torques: [zero; 2] }
    }

    #[inline(always)]
    pub fn plus(&self, other: &Self) -> Self {
        let torques = [self.torques[0] + other.torques[0], self.torques[1] + other.torques[1]];
        Self { linear: self.linear + other.linear, torques }
    }

    #[inline(always)]
    pub fn negated(&self) -> Self {
        Self { linear: -self.linear, torques: [-self.torques[0], -self.torques[1]] }
    }

    #[inline(always)]
    pub fn masked(&self, mask: F::Mask) -> Self {
        let linear = V2::new(self.linear.x.masked(mask), self.linear.y.masked(mask));
        Self { linear, torques: [self.torques[0].masked(mask), self.torques[1].masked(mask)] }
    }

    /// Applies it to the body at one end.
    #[inline(always)]
    pub fn push(&self, end: usize, body: &mut End<F>) {
        if end == 0 { body.push(-self.linear, -self.torques[0]) } else { body.push(self.linear, self.torques[1]) }
    }
}
