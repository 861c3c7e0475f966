//! What acts in a joint's rows: the impulse `λ` in a substep, as a function of the row's speed `u` at its end.
//!
//! ```text
//! lock      u = 0
//! spring    λ = pull - give u          pull = -h k (C - rest),  give = h c
//! motor     λ = ±most  while u is short of its speed or past it, and anything between at that speed
//! limits    (low - C) / h ≤ u ≤ (high - C) / h, with whatever impulse that takes
//! ```
//!
//! Their sum falls as `u` grows, in five straight pieces, the *modes*. A solve assumes a mode for each row, and is
//! repeated while any answer lies off its piece: block pivoting, as in Júdice and Pires (1994).

use super::block::Equations;
use super::form::{ACROSS, ALONG, ANGLE, Axis, DAMPER, Form, LIMITS, LOCK, MOTOR, SPRING, each_row};
use super::link::Jacobian;
use crate::simd::{Float, V2};
use crate::store::JointState;

/// The modes, in order of speed: at the low stop, the motor pushing forwards with all it has, the motor at its speed,
/// pushing backwards, and at the high stop.
const LOW: f32 = -2.0;
const FORWARDS: f32 = -1.0;
const AT_SPEED: f32 = 0.0;
const BACKWARDS: f32 = 1.0;
const HIGH: f32 = 2.0;

/// The least share of a spring that is taken implicitly.
const MIN_IMPLICIT: f32 = 1e-3;

/// A joint's settings, for a substep of `h` seconds.
#[derive(Clone, Copy)]
pub(super) struct Law<F> {
    /// The length of a rod, or the position at which a spring is at rest.
    pub rest: F,
    pub limits: [F; 2],
    /// The motor's speed, and its greatest impulse or that of a capped spring.
    pub speed: F,
    pub most: F,
    /// `h k` and `h c`.
    pub stiffness: F,
    pub damping: F,
}

/// A joint in a solve.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Constraint<F> {
    pub state: JointState<F>,
    /// The modes that the last answer called for.
    pub next_modes: [F; 2],
    pub pull: [F; 3],
    pub give: [F; 3],
    pub law: Law<F>,
}

/// How fast a solve lets a gap close, and how fast it undoes an error, in shares a second. With no `gap`, the modes are
/// not trusted, and a motor that is off its speed coasts.
#[derive(Clone, Copy)]
pub(super) struct Pace<F> {
    pub gap: F,
    pub error: F,
}

/// The speeds at which a row's modes change, and its motor's greatest impulse.
#[derive(Clone, Copy)]
struct Corners<F> {
    low: F,
    speed: F,
    high: F,
    most: F,
}

impl<F: Float> Corners<F> {
    /// Whether a mode holds the row, and at what speed. A motor with no force holds nothing.
    #[inline(always)]
    fn held(&self, mode: F) -> (F::Mask, F) {
        let (is_low, is_high) = (mode.below(mode.all(FORWARDS)), mode.above(mode.all(BACKWARDS)));
        let at_speed = !mode.abs().positive() & self.most.positive();
        (is_low | is_high | at_speed, F::select(is_low, self.low, F::select(is_high, self.high, self.speed)))
    }
}

impl<F: Float> Constraint<F> {
    /// How far a row is from where its lock or its spring would have it.
    #[inline(always)]
    fn stretch(&self, form: Form, row: usize, position: &[F; 3]) -> F {
        let has_rest = form.has(row, SPRING) || (row == ALONG && form.axis == Axis::Tether);
        if has_rest { position[row] - self.law.rest } else { position[row] }
    }

    /// How far a row is from its lock, or beyond its limits.
    #[inline(always)]
    pub fn error(&self, form: Form, row: usize, position: &[F; 3]) -> F {
        if form.has(row, LOCK) {
            self.stretch(form, row, position)
        } else if form.has(row, LIMITS) {
            position[row] - position[row].clamp(self.law.limits[0], self.law.limits[1])
        } else {
            position[row].all(0.0)
        }
    }

    #[inline(always)]
    pub fn errors(&self, form: Form, position: &[F; 3]) -> [F; 3] {
        [self.error(form, ALONG, position), self.error(form, ACROSS, position), self.error(form, ANGLE, position)]
    }

    /// Sets the springs for a substep. `response` is the diagonal of `K`.
    ///
    /// A spring that is explicit keeps its energy, but only while the substep is short for it. So it is made implicit,
    /// which damps it, in the measure that `h² k K` nears 1.
    #[inline(always)]
    pub fn load_springs(&mut self, form: Form, position: &[F; 3], speeds: &[F; 3], response: &[F; 3], h: f32) {
        each_row!(|row| {
            if form.has(row, SPRING) {
                let implicit = self.law.stiffness * h;
                let share = (implicit * response[row]).clamp(implicit.all(MIN_IMPLICIT), implicit.all(1.0));
                self.pull[row] = -self.law.stiffness * self.stretch(form, row, position);
                self.give[row] = self.law.damping.max(implicit * share);
            }
        });
        if form.capped {
            // Weakened as a whole, so that it still pulls towards its target.
            let wanted =
                V2::new(self.pull[0] - self.give[0] * speeds[0], self.pull[1] - self.give[1] * speeds[1]).length();
            let share = F::select(wanted.above(self.law.most), self.law.most / wanted, wanted.all(1.0));
            for row in [ALONG, ACROSS] {
                (self.pull[row], self.give[row]) = (self.pull[row] * share, self.give[row] * share);
            }
        }
    }

    #[inline(always)]
    fn corners(&self, form: Form, row: usize, position: F, pace: Pace<F>) -> Corners<F> {
        let (mut low, mut high) = (position.all(f32::MIN), position.all(f32::MAX));
        if form.has(row, LIMITS) {
            let (to_low, to_high) = (self.law.limits[0] - position, self.law.limits[1] - position);
            low = F::select(to_low.negative(), to_low * pace.gap, to_low * pace.error);
            high = F::select(to_high.positive(), to_high * pace.gap, to_high * pace.error);
        }
        let most = if form.has(row, MOTOR) { self.law.most } else { position.all(0.0) };
        Corners { low, speed: self.law.speed.clamp(low, high), high, most }
    }

    /// What the rows ask for in their present modes, if they have the `speeds` with the present impulses. A held row
    /// gets the compliance `held`, which yields to the share `yielding` of its present impulse too. Also returns the
    /// speed that each row aims at.
    #[inline(always)]
    pub fn equations(&self, at: &Situation<F>, held: [F; 3], yielding: f32) -> (Equations<F>, [F; 3]) {
        let (Situation { form, position, speeds, pace }, zero) = (*at, held[0].all(0.0));
        let (mut compliance, mut aims, mut known) = ([zero.all(f32::INFINITY); 3], [zero; 3], [zero; 3]);
        each_row!(|row| {
            let impulse = self.state.impulses[row];
            if form.has(row, LOCK) {
                (compliance[row], known[row]) = (held[row], impulse * -yielding);
                aims[row] = self.stretch(form, row, position) * -pace.error;
            } else if form.has(row, SPRING | DAMPER) {
                (compliance[row], known[row]) = (zero.all(1.0) / self.give[row], self.pull[row] - impulse);
            } else if form.has(row, LIMITS | MOTOR) {
                known[row] = -impulse;
            }
            if row != ACROSS && form.has(row, LIMITS | MOTOR) {
                let (corners, mode) = (self.corners(form, row, position[row], pace), self.state.modes[row / 2]);
                let (is_held, speed) = corners.held(mode);
                compliance[row] = F::select(is_held, held[row], compliance[row]);
                known[row] = F::select(is_held, zero, known[row] - mode * corners.most.masked(pace.gap.positive()));
                aims[row] = speed.masked(is_held);
            }
        });
        let wanted = [aims[0] - speeds[0], aims[1] - speeds[1], aims[2] - speeds[2]];
        (Equations { compliance, wanted, known }, aims)
    }

    /// The same for a solve that leaves the joint's impulses alone, and only holds some of its rows.
    #[inline(always)]
    pub fn holding(&self, at: &Situation<F>, held: [F; 3], hold: Hold) -> Equations<F> {
        let (Situation { form, position, speeds, pace }, zero) = (*at, held[0].all(0.0));
        let (mut compliance, mut wanted) = ([zero.all(f32::INFINITY); 3], [-speeds[0], -speeds[1], -speeds[2]]);
        each_row!(|row| {
            if form.has(row, LOCK) {
                compliance[row] = held[row];
            } else if form.has(row, DAMPER) && hold != Hold::Locks {
                compliance[row] = zero.all(1.0) / self.give[row];
            } else if row != ACROSS && form.has(row, LIMITS | MOTOR) && hold != Hold::Locks {
                let (mut is_held, speed) = self.corners(form, row, position[row], pace).held(self.state.modes[row / 2]);
                if hold == Hold::Speeds {
                    // A stop may have been left behind by a teleport, and must not draw the row back to it.
                    wanted[row] = wanted[row] + speed.masked(is_held & !self.state.modes[row / 2].abs().positive());
                } else {
                    is_held = is_held | self.error(form, row, position).abs().positive();
                }
                compliance[row] = F::select(is_held, held[row], compliance[row]);
            }
        });
        Equations { compliance, wanted, known: [zero; 3] }
    }

    /// Checks an answer: the `changes` of the impulses, and the speeds that they lead to. Notes the mode that each row
    /// calls for, and returns the lanes that must be solved again. Those are not the ones that have only the angle's
    /// speed wrong, and by less than `tolerance`, if that has the `response` to an impulse.
    #[inline(always)]
    pub fn check(
        &mut self,
        at: &Situation<F>,
        changes: &[F; 3],
        speeds: &[F; 3],
        response: F,
        tolerance: f32,
    ) -> F::Mask {
        let mut again = response.all(0.0).positive();
        if at.form.has(ALONG, LIMITS | MOTOR) {
            again = self.check_row(at, ALONG, changes[ALONG], speeds[ALONG], response.all(1.0)).positive();
        }
        if at.form.has(ANGLE, LIMITS | MOTOR) {
            again = again
                | self.check_row(at, ANGLE, changes[ANGLE], speeds[ANGLE], response).above(response.all(tolerance));
        }
        again
    }

    /// Returns by how much the row's speed may be off for being in the wrong mode.
    #[inline(always)]
    fn check_row(&mut self, at: &Situation<F>, row: usize, change: F, u: F, response: F) -> F {
        let (corners, mode) = (self.corners(at.form, row, at.position[row], at.pace), self.state.modes[row / 2]);
        let ((is_held, aim), Corners { low, speed, high, most }, zero) = (corners.held(mode), corners, u.all(0.0));
        let mut effort = self.state.impulses[row] + change;
        if at.form.has(row, SPRING) {
            effort = effort - (self.pull[row] - self.give[row] * aim);
        }
        // The efforts that go with the speed at which it is held.
        let least = F::select(high.at_most(aim), zero.all(f32::MIN), F::select(aim.below(speed), most, -most));
        let greatest = F::select(aim.at_most(low), zero.all(f32::MAX), F::select(aim.above(speed), -most, most));
        let (too_little, too_much) = (effort.below(least), effort.above(greatest));
        let faster = F::select(aim.below(speed), zero.all(FORWARDS), zero.all(BACKWARDS));
        let slower = F::select(aim.above(speed), zero.all(BACKWARDS), zero.all(FORWARDS));
        let stays = F::select(effort.above(most), zero.all(LOW), zero.all(HIGH).masked(effort.below(-most)));
        let stays = F::select((aim - speed).abs().positive(), mode, stays);
        let from_held = F::select(too_little, faster, F::select(too_much, slower, stays));
        let held_error = (effort - effort.clamp(least, greatest)).abs() * response;

        let (overrun, beyond) = ((speed - u) * mode, (u - u.clamp(low, high)).abs());
        let stopped = F::select(u.below(low), zero.all(LOW), F::select(u.above(high), zero.all(HIGH), mode));
        let crossed = overrun.positive() & most.positive();
        let from_free = F::select(crossed, zero.all(AT_SPEED), stopped);
        let free_error = overrun.min(most * response * 2.0).max(beyond);

        self.next_modes[row / 2] = F::select(is_held, from_held, from_free);
        F::select(is_held, held_error, free_error)
    }

    /// Takes the noted modes in some lanes.
    #[inline(always)]
    pub fn switch(&mut self, lanes: F::Mask) {
        for (mode, next) in self.state.modes.iter_mut().zip(self.next_modes) {
            mode.set_where(lanes, next);
        }
    }

    /// In those of the `open` lanes in which an answer takes a capped spring beyond its cap, fixes its impulse there.
    #[inline(always)]
    pub fn cap(&mut self, changes: &[F; 3], open: F::Mask) -> F::Mask {
        let impulse =
            V2::new(self.state.impulses[ALONG] + changes[ALONG], self.state.impulses[ACROSS] + changes[ACROSS]);
        let size = impulse.length();
        let over = size.above(self.law.most) & self.give[ALONG].positive() & open;
        for (row, impulse) in [(ALONG, impulse.x), (ACROSS, impulse.y)] {
            self.pull[row] = F::select(over, impulse * (self.law.most / size), self.pull[row]);
            self.give[row] = self.give[row].masked(!over);
        }
        over
    }

    /// Takes an answer. The springs then keep their impulses: to solve them again after the move would damp them.
    #[inline(always)]
    pub fn accept(&mut self, form: Form, changes: &[F; 3], speeds: &[F; 3]) {
        each_row!(|row| {
            if form.has(row, LOCK | SPRING | LIMITS | MOTOR | DAMPER) {
                self.state.impulses[row] = self.state.impulses[row] + changes[row];
            }
            if form.has(row, SPRING | DAMPER) {
                self.pull[row] = self.pull[row] - self.give[row] * speeds[row];
                self.give[row] = speeds[row].all(0.0);
            }
        });
    }

    /// Adds a substep's impulses to the step's load and peaks, which are impulses too until the step is over.
    #[inline(always)]
    pub fn tally(&mut self, form: Form, jacobian: &Jacobian<F>) {
        let JointState { impulses, load, peaks, .. } = &mut self.state;
        let linear = jacobian.wrench(*impulses).linear;
        (load[0], load[1], peaks[0]) = (load[0] + linear.x, load[1] + linear.y, peaks[0].max(linear.length()));
        if form.rows[ANGLE] != 0 || form.axis == Axis::Pinion {
            let about = impulses[if form.axis == Axis::Pinion { ALONG } else { ANGLE }];
            (load[2], peaks[1]) = (load[2] + about, peaks[1].max(about.abs()));
        }
    }
}

/// Where a joint is and how it moves, before a solve.
#[derive(Clone, Copy)]
pub(super) struct Situation<'a, F> {
    pub form: Form,
    pub position: &'a [F; 3],
    pub speeds: &'a [F; 3],
    pub pace: Pace<F>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hold {
    Locks,
    /// Those too that their modes hold: at the motor's speed, or still at a stop.
    Speeds,
    /// For a move: those too that are beyond a limit, and all in place.
    Places,
}
