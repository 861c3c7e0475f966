//! One contact in an impact: Newton's law of restitution, as a complementarity problem.
//!
//! With the normal velocity `u` at the start of the round, the separation `s` and the time of impact `t = s / -u`:
//!
//! ```text
//! u' ≥ -e u                             a hit
//! u' ≥ -max(|u|, (s + u t) / (h - t))   a support: it may close what is open, or as fast as it was moving
//! λ ≥ 0, and λ = 0 where u' is greater
//! Δx = -Δv t                            so the substep ends where the true path, with its corner, would
//! ```
//!
//! An impulse does the work `λ (u + u') / 2`, which none of these lets be positive.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use crate::models::rigid::batch::{BlockMass, ContactBatch, End, Ends, UNCONSTRAINED, friction_impulse};
use crate::simd::{Float, Row, Scalar, V2};
use crate::store::NONE;

/// Where a contact acts. An immovable first body is [`NONE`], and a missing second point is far away.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Jacobian {
    pub normal: Vec2,
    /// By point, then by body.
    arms: [[f32; 2]; 2],
    first_separation: [f32; 2],
    pub bodies: [u32; 2],
}

/// How it responds.
#[derive(Clone, Copy)]
pub(super) struct Response {
    pub inverse_inertia: [f32; 2],
    mass: BlockMass<f32, 2>,
    tangent_arms: [f32; 2],
    tangent_mass: f32,
    friction: f32,
    surface_speed: f32,
}

/// A contact that takes part in a round.
#[derive(Clone, Copy)]
pub(super) struct Impact {
    pub contact: u32,
    pub jacobian: Jacobian,
    pub response: Response,
    /// The least normal velocity that each point is to end with.
    pub target: [f32; 2],
    /// At each point, and along the tangent.
    pub impulses: [f32; 3],
    pub bounces: bool,
    /// For how long into the substep the old velocities hold.
    pub time: f32,
    /// The errors of velocity that are left alone: too little and too much here, and at its supports.
    pub tolerance: [f32; 3],
}

impl<const P: usize, const C: usize> ContactBatch<P, C> {
    #[inline(always)]
    pub(super) fn response(&self, lane: usize, surface_speed: f32) -> Response {
        let BlockMass { mass, coupling } = self.mass(Scalar, lane);
        let (mass, coupling) = if P == 2 { ([mass[0], mass[P - 1]], coupling) } else { ([mass[0], 0.0], [0.0; 3]) };
        Response {
            inverse_inertia: self.inverse_inertia.each_ref().map(|column| column.0[lane]),
            mass: BlockMass { mass, coupling },
            tangent_arms: self.tangent_arms.each_ref().map(|column| column.0[lane]),
            tangent_mass: self.tangent_mass.0[lane],
            friction: self.friction.0[lane],
            surface_speed,
        }
    }
}

impl Jacobian {
    /// The first body's arms hold the speed of its surface if it is immovable, so it then turns by `time`.
    #[inline(always)]
    fn ends(&self, row: impl Fn(usize) -> Row, time: f32, inverse_inertia: [f32; 2]) -> Ends<f32, true> {
        let end = |end: usize| {
            let body = self.bodies[end];
            let [x, y, angular, inverse_mass] = if body == NONE { [0.0, 0.0, time, 0.0] } else { row(body as usize) };
            let inverse_inertia = if body == NONE { 0.0 } else { inverse_inertia[end] };
            End { linear: V2::new(x, y), angular, inverse_mass, inverse_inertia }
        };
        Ends { a: end(0), b: end(1) }
    }

    /// What the bodies' rows add along the normal at each point. `time` is 1 for velocities.
    #[inline(always)]
    pub fn along_normal(&self, row: impl Fn(usize) -> Row, time: f32) -> [f32; 2] {
        let ends = self.ends(row, time, [0.0; 2]);
        let along = |arms| ends.relative_velocity(self.normal.into(), arms, time);
        [along(self.arms[0]), along(self.arms[1])]
    }

    #[inline(always)]
    pub fn separations(&self, displacement: &[Row], elapsed: f32) -> [f32; 2] {
        let moved = self.along_normal(|body| displacement[body], elapsed);
        [self.first_separation[0] + moved[0], self.first_separation[1] + moved[1]]
    }
}

impl Impact {
    /// One iteration. Returns the change of each body's velocity, unless the error is within the tolerance.
    ///
    /// Friction takes part only where nothing bounces. Together with restitution it can make energy.
    #[inline(always)]
    pub fn solve(&mut self, velocity: &[Row], relaxation: f32) -> Option<[[f32; 3]; 2]> {
        let (normal, arms, response) = (V2::from(self.jacobian.normal), self.jacobian.arms, &self.response);
        let before = self.jacobian.ends(|body| velocity[body], 1.0, response.inverse_inertia);
        let old = [self.impulses[0], self.impulses[1]];
        let wanted = |point: usize| self.target[point] - before.relative_velocity(normal, arms[point], 1.0);
        let wanted = [wanted(0), wanted(1)];
        let is_off = |point: usize| {
            (wanted[point] > if old[point] > 0.0 { self.tolerance[0] } else { self.tolerance[1] })
                | ((old[point] > 0.0) & (-wanted[point] > self.tolerance[1]))
        };
        if !(is_off(0) | is_off(1)) {
            return None;
        }
        let (new, mut change) =
            (response.mass.solve(old, [wanted[0] * relaxation, wanted[1] * relaxation]), before.at_rest());
        change.push(normal, arms, [new[0] - old[0], new[1] - old[1]]);
        self.impulses[..2].copy_from_slice(&new);
        if !self.bounces {
            self.solve_friction(&before, &mut change);
        }
        Some(change.rows())
    }

    /// The friction of a hit that has bounced, which can only take energy now.
    pub fn add_friction(&mut self, velocity: &[Row]) -> [[f32; 3]; 2] {
        let before = self.jacobian.ends(|body| velocity[body], 1.0, self.response.inverse_inertia);
        let mut change = before.at_rest();
        self.solve_friction(&before, &mut change);
        change.rows()
    }

    #[inline(always)]
    fn solve_friction(&mut self, before: &Ends<f32, true>, change: &mut Ends<f32, true>) {
        let (Response { tangent_arms, tangent_mass, friction, surface_speed, .. }, [first, second, old]) =
            (self.response, self.impulses);
        let tangent = V2::from(self.jacobian.normal).perp();
        let speed =
            before.relative_velocity(tangent, tangent_arms, 1.0) + change.relative_velocity(tangent, tangent_arms, 1.0);
        self.impulses[2] = friction_impulse(old, tangent_mass, speed + surface_speed, friction * (first + second));
        change.push(tangent, [tangent_arms], [self.impulses[2] - old]);
    }

    /// What all its impulses add to each body's velocity.
    #[inline(always)]
    pub fn total_change(&self, velocity: &[Row]) -> [[f32; 3]; 2] {
        let (normal, arms, [first, second, tangent]) =
            (V2::from(self.jacobian.normal), self.jacobian.arms, self.impulses);
        let mut change = self.jacobian.ends(|body| velocity[body], 1.0, self.response.inverse_inertia).at_rest();
        change.push(normal, arms, [first, second]);
        change.push(normal.perp(), [self.response.tangent_arms], [tangent]);
        change.rows()
    }
}

impl Ends<f32, true> {
    #[inline(always)]
    fn at_rest(&self) -> Self {
        let stop = |end| End { linear: V2::both(0.0), angular: 0.0, ..end };
        Self { a: stop(self.a), b: stop(self.b) }
    }

    #[inline(always)]
    fn rows(&self) -> [[f32; 3]; 2] {
        let row = |end: End<f32>| [end.linear.x, end.linear.y, end.angular];
        [row(self.a), row(self.b)]
    }
}

/// The least normal velocity of a support that had `velocity` when the round began, for an impulse at `time`.
#[inline(always)]
pub(super) fn support_target(separation: f32, velocity: f32, time: f32, h: f32) -> f32 {
    let open = (separation + velocity * time).at_least_zero() * (h - time).inverse();
    Float::max(-Float::max(open, velocity.abs()), UNCONSTRAINED)
}

/// The speed at which a hit parts, and for how much of the substep the old speed still applies.
///
/// A substep's velocity is that of its middle. This follows the parabola from the substep's start to the touch and on
/// to its end, so a perfectly elastic ball returns to its height however the touch falls within the substep. `pull` is
/// the acceleration with which gravity closes the separation.
pub(super) fn rebound(closing: f32, separation: f32, pull: f32, restitution: f32, h: f32) -> (f32, f32) {
    let start = (closing - pull * (0.5 * h)).at_least_zero();
    let impact = (start * start + pull * separation * 2.0).at_least_zero().sqrt();
    let left = (h - separation * 2.0 * (start + impact).inverse()).at_least_zero();
    let leaving = restitution * impact;
    let parting = (leaving + pull * (0.5 * h - left)).at_least_zero();
    let end_separation = ((leaving - pull * left * 0.5) * left).at_least_zero();
    (parting, Float::clamp((separation + parting * h - end_separation) * (closing + parting).inverse(), -h, h))
}
