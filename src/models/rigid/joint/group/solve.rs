//! A substep of a group: RATTLE (Andersen, 1983), with the curvature `c` foreseen from the last substep.
//!
//! ```text
//! push      J v + c = 0                 so that the move keeps the joints as they are
//! correct   J Δx = -CORRECTION C        errors are undone by moving the bodies, so they never become speed
//! move      x += h v + Δx               then J is measured anew
//! relax     J v = 0
//! ```
//!
//! A *snap* is an answer that needs more [ballast](super::ballast) than it was found with. It is solved again with
//! that, and like an impact, without `c`.
//!
//! A group is *upset* when a solve changes its velocities by much. One that is not skips the lead, and is corrected
//! only once in a step.

use super::super::super::SolverConstants;
use super::super::super::batch::End;
use super::super::super::constants::{
    CORRECTION, MAX_JOINT_ATTEMPTS, MAX_JOINT_ROUNDS, STRAY_TOLERANCE, TURN_TOLERANCE, YIELDING,
};
use super::super::bind::Binding;
use super::super::form::{ACROSS, ALONG, ANGLE, Axis, SPRING};
use super::super::law::{Hold, Law, Pace, Situation};
use super::super::link::{Jacobian, Link};
use super::ballast::Ballast;
use super::body::Body;
use super::joint::{Joint, strain};
use super::matrix::Matrix;
use super::pattern::Pattern;
use super::stance::Stance;
use crate::simd::{Float, Mask, V2, outline};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// Brings the rows that are held to their speeds, so that the contacts do not see a blow repeated.
    Lead,
    /// `J v = 0` for the locks, between two waves of a bounce.
    Project,
    Push,
    Correct,
    Relax,
}

impl Goal {
    /// Whether its answer is the joints' impulses.
    fn loads(self) -> bool {
        matches!(self, Self::Push | Self::Relax)
    }
}

pub(super) struct Linked<F> {
    pub link: Link<F>,
    pub jacobian: Jacobian<F>,
    /// The lengths of its arms.
    pub reach: [F; 2],
}

pub(super) struct Group<F> {
    /// The lanes in use.
    pub len: usize,
    pub bindings: Vec<Binding<F>>,
    pub laws: Vec<Law<F>>,
    pub bodies: Vec<Body<F>>,
    pub links: Vec<Linked<F>>,
    pub joints: Vec<Joint<F>>,
    /// For the bodies that have a floor in some lane.
    pub stances: Vec<Stance<F>>,
    pub matrix: Matrix<F>,
    /// A bit for each lane that the last push upset.
    pub upset: u32,
    /// The Jacobians, the inertias or the floors have changed since the matrix was factored.
    pub is_stale: bool,
}

impl<F> Default for Group<F> {
    fn default() -> Self {
        let (bindings, laws, bodies, links, joints, stances) = Default::default();
        Self {
            len: 0,
            bindings,
            laws,
            bodies,
            links,
            joints,
            stances,
            matrix: Matrix::default(),
            upset: 0,
            is_stale: true,
        }
    }
}

impl<F: Float> Group<F> {
    /// Renews the Jacobians, and the ballast: for the stored strains, or if the bodies `have_moved`, for the push.
    #[inline(always)]
    pub fn measure(&mut self, pattern: &Pattern, h: f32, have_moved: bool) {
        for body in &mut self.bodies {
            (body.stiffness, body.reach) = (body.share.all(0.0), body.share.all(0.0));
        }
        for (number, (plan, linked)) in pattern.links.iter().zip(&mut self.links).enumerate() {
            let ([a, b], joint) = (plan.bodies, &mut self.joints[plan.node]);
            linked.jacobian = linked.link.jacobian(plan.axis, &self.bodies[a].moved, &self.bodies[b].moved);
            if number == pattern.nodes[plan.node].links.start {
                joint.position = linked.jacobian.position;
            } else {
                joint.position[ALONG] = joint.position[ALONG] + linked.jacobian.position[ALONG];
            }
            if plan.axis.is_geared() {
                continue;
            }
            if have_moved {
                joint.note_strain();
                joint.constraint.switch(!joint.compliance.negative());
            }
            let [load, tension] = joint.constraint.state.strain;
            if plan.axis == Axis::Tether {
                let [a, b] = [a, b]
                    .map(|body| End { inverse_inertia: self.bodies[body].inverse_inertia, ..self.bodies[body].now });
                joint.own_mass = linked.jacobian.response(&a, &b).diagonal[ACROSS].inverse();
                joint.sideways.set(Ballast::needed(joint.sideways_stiffness(tension, h), joint.own_mass));
                if !have_moved {
                    joint.sideways.resume();
                }
            }
            for (end, body) in [a, b].into_iter().enumerate() {
                let ([x, y], body) = (linked.jacobian.levers[end], &mut self.bodies[body]);
                linked.reach[end] = V2::new(x, y).length();
                body.stiffness = body.stiffness + linked.reach[end] * load;
                body.reach = body.reach.max(linked.reach[end]);
            }
        }
        for body in &mut self.bodies[..pattern.moving] {
            body.weigh(h);
            if !have_moved {
                body.ballast.resume();
            }
        }
        self.is_stale = true;
    }

    #[inline(always)]
    fn support(&mut self) {
        for stance in &mut self.stances {
            stance.support(&mut self.bodies[stance.body].now);
        }
    }

    /// Applies to the bodies the joints' impulses, or else the changes that a solve has found.
    #[inline(always)]
    fn apply(&mut self, pattern: &Pattern, changes: bool) {
        for (plan, linked) in pattern.links.iter().zip(&self.links) {
            let impulses = if changes {
                self.matrix.unknowns[plan.node].changes
            } else {
                self.joints[plan.node].constraint.state.impulses
            };
            let wrench = linked.jacobian.wrench(impulses);
            for end in 0..2 {
                if plan.bodies[end] < pattern.moving {
                    wrench.push(end, &mut self.bodies[plan.bodies[end]].now);
                }
            }
        }
    }

    #[inline(always)]
    pub fn warm_start(&mut self, pattern: &Pattern) {
        for body in &mut self.bodies[..pattern.moving] {
            body.rewind(Goal::Lead);
        }
        self.apply(pattern, false);
    }

    /// Finds the bodies' velocities and the rows' speeds that a solve starts from.
    #[inline(always)]
    fn rewind(&mut self, pattern: &Pattern, goal: Goal, inverse_h: f32) {
        for body in &mut self.bodies[..pattern.moving] {
            body.rewind(goal);
        }
        if matches!(goal, Goal::Lead | Goal::Push) {
            self.apply(pattern, false);
        }
        for stance in &mut self.stances {
            if goal == Goal::Correct {
                stance.pin(self.bodies[stance.body].shifted);
            }
            stance.unsupported = self.bodies[stance.body].now;
        }
        self.support();
        let zero = self.bodies[0].share.all(0.0);
        let at_rest = End { linear: V2::both(zero), angular: zero, inverse_mass: zero, inverse_inertia: zero };
        for (node, joint) in pattern.nodes.iter().zip(&mut self.joints) {
            joint.speeds = match goal {
                Goal::Push => [joint.curvature[0], joint.curvature[1], zero],
                Goal::Correct => {
                    let ([along, across, angle], rate) = (joint.errors(node.form), CORRECTION * inverse_h);
                    [along * rate, across * rate, angle * rate]
                }
                Goal::Lead | Goal::Project | Goal::Relax => [zero; 3],
            };
            for link in node.links.clone() {
                let [a, b] = pattern.links[link].bodies;
                let [a, b] = [a, b].map(|body| {
                    if goal == Goal::Correct && body >= pattern.moving { &at_rest } else { &self.bodies[body].now }
                });
                let speeds = self.links[link].jacobian.speeds(a, b);
                joint.speeds = [joint.speeds[0] + speeds[0], joint.speeds[1] + speeds[1], joint.speeds[2] + speeds[2]];
            }
        }
        for stance in &self.stances {
            self.bodies[stance.body].now = stance.unsupported;
        }
    }

    /// Each attempt and each round starts from the same velocities, so a lane that has its answer gets it again while
    /// others go on.
    #[inline(always)]
    pub fn solve(&mut self, pattern: &Pattern, goal: Goal, mut open: F::Mask, constants: &SolverConstants) {
        let (h, inverse_h) = (constants.h, self.bodies[0].share.all(constants.inverse_h));
        let mut pace = Pace { gap: inverse_h, error: inverse_h.all(0.0) };
        for attempt in 1..=MAX_JOINT_ATTEMPTS {
            self.rewind(pattern, goal, constants.inverse_h);
            pace.gap = F::select(open, inverse_h, pace.gap);
            for round in 1..=MAX_JOINT_ROUNDS {
                let mut assembled = false;
                // The equations need the responses, and may then call for another factor.
                for posed in [false, true] {
                    if !assembled && if posed { !self.matrix.is_factored() } else { self.is_stale } {
                        outline!(inverse_h, self.assemble(pattern));
                        (assembled, self.is_stale) = (true, false);
                    }
                    if !posed {
                        self.pose_equations(pattern, goal, pace, attempt == 1 && round == 1, h);
                    }
                }
                if assembled {
                    outline!(inverse_h, self.matrix.factor(pattern));
                }
                self.matrix.solve(pattern);
                if !goal.loads() {
                    break;
                }
                let unsettled = self.check(pattern, pace, open, round < MAX_JOINT_ROUNDS, TURN_TOLERANCE / h) & open;
                if !unsettled.any() || round == MAX_JOINT_ROUNDS {
                    break;
                }
                for joint in &mut self.joints {
                    joint.constraint.switch(unsettled);
                }
                // The last answer must stand. Whatever the modes, stops that hold still and motors that coast do no work.
                if round + 1 == MAX_JOINT_ROUNDS {
                    pace.gap = pace.gap.masked(!unsettled);
                }
            }
            self.apply(pattern, true);
            self.support();
            if attempt == MAX_JOINT_ATTEMPTS || matches!(goal, Goal::Lead | Goal::Project) {
                break;
            }
            let mut again = if goal == Goal::Relax { open & !open } else { self.catch_snaps(pattern, goal, open, h) };
            for stance in if goal.loads() { &mut self.stances[..] } else { &mut [] } {
                let flipped = stance.switch(&self.bodies[stance.body].now, open, goal == Goal::Push);
                (again, self.is_stale) = (again | flipped, self.is_stale || flipped.any());
            }
            open = again;
            if !open.any() {
                break;
            }
        }
        if goal.loads() {
            self.accept(pattern);
        }
    }

    #[inline(always)]
    fn accept(&mut self, pattern: &Pattern) {
        for stance in &mut self.stances {
            stance.accept();
        }
        for ((node, joint), found) in pattern.nodes.iter().zip(&mut self.joints).zip(&self.matrix.unknowns) {
            joint.constraint.accept(node.form, &found.changes, &found.speeds);
            joint.sideways.speed = found.speeds[ACROSS];
        }
    }

    /// In some lanes, finds the curvatures for the velocities that the next push will start from.
    #[inline(always)]
    pub fn foresee(&mut self, pattern: &Pattern, lanes: F::Mask, h: f32) {
        for (node, joint) in pattern.nodes.iter().zip(&mut self.joints) {
            let ([a, b], jacobian) = (pattern.links[node.links.start].bodies, &self.links[node.links.start].jacobian);
            let mut kept = joint.own_mass;
            if node.form.axis == Axis::Tether {
                let speed = jacobian.speeds(&self.bodies[a].now, &self.bodies[b].now)[ACROSS];
                kept = Ballast { speed, ..joint.sideways }.slowed(joint.own_mass);
            }
            let [along, across] = jacobian.curvature(&self.bodies[a].slowed(), &self.bodies[b].slowed(), kept, h);
            joint.curvature[0].set_where(lanes, along);
            joint.curvature[1].set_where(lanes, across);
        }
    }

    /// The lanes with an error that is too great to leave for the next step.
    #[inline(always)]
    pub fn strays(&self, pattern: &Pattern) -> u32 {
        let mut strays = self.bodies[0].share.negative();
        for (node, joint) in pattern.nodes.iter().zip(&self.joints) {
            let ([along, across, angle], [a, b]) = (joint.errors(node.form), self.links[node.links.start].reach);
            strays = strays
                | (along.abs() + across.abs()).above((a + b) * STRAY_TOLERANCE)
                | angle.abs().above(a.all(TURN_TOLERANCE));
        }
        strays.bits()
    }

    #[inline(always)]
    fn pose_equations(&mut self, pattern: &Pattern, goal: Goal, pace: Pace<F>, is_first: bool, h: f32) {
        self.matrix.pose_splices(pattern);
        let rows = self.matrix.responses.iter().zip(&mut self.matrix.unknowns);
        for ((node, joint), (response, unknowns)) in pattern.nodes.iter().zip(&mut self.joints).zip(rows) {
            if is_first && goal == Goal::Push && node.form.has_any(SPRING) {
                joint.constraint.load_springs(node.form, &joint.position, &joint.speeds, response, h);
            }
            if is_first && node.form.axis == Axis::Tether {
                joint.damp_sideways(joint.sideways.inertia, goal);
            }
            let at = Situation { form: node.form, position: &joint.position, speeds: &joint.speeds, pace };
            let held = [response[0] * joint.compliance, response[1] * joint.compliance, response[2] * joint.compliance];
            if goal.loads() {
                let yielding = if goal == Goal::Push { YIELDING } else { 0.0 };
                (unknowns.equations, unknowns.speeds) = joint.constraint.equations(&at, held, yielding);
            } else {
                let hold = match goal {
                    Goal::Project => Hold::Locks,
                    Goal::Lead => Hold::Speeds,
                    _ => Hold::Places,
                };
                unknowns.equations = joint.constraint.holding(&at, held, hold);
            }
        }
    }

    /// The lanes whose answer is too far off to keep. Springs are capped if it `can_repeat`.
    #[inline(always)]
    fn check(&mut self, pattern: &Pattern, pace: Pace<F>, open: F::Mask, can_repeat: bool, tolerance: f32) -> F::Mask {
        let (mut again, answers) = (open & !open, self.matrix.unknowns.iter().zip(&self.matrix.responses));
        for ((node, joint), (found, response)) in pattern.nodes.iter().zip(&mut self.joints).zip(answers) {
            let at = Situation { form: node.form, position: &joint.position, speeds: &joint.speeds, pace };
            again = again | joint.constraint.check(&at, &found.changes, &found.speeds, response[ANGLE], tolerance);
            if node.form.capped && can_repeat {
                again = again | joint.constraint.cap(&found.changes, open);
            }
        }
        again
    }

    /// Among the `open` lanes, finds those whose new impulses are too stiff for their inertias, and raises these.
    #[inline(always)]
    fn catch_snaps(&mut self, pattern: &Pattern, goal: Goal, open: F::Mask, h: f32) -> F::Mask {
        let (zero, mut snapped) = (self.bodies[0].share.all(0.0), self.bodies[0].share.negative());
        for body in &mut self.bodies {
            body.stiffness = zero;
        }
        for (plan, linked) in pattern.links.iter().zip(&self.links) {
            let (joint, [along, across, _]) = (&mut self.joints[plan.node], self.matrix.unknowns[plan.node].changes);
            let old = if goal == Goal::Push { joint.constraint.state.impulses } else { [zero; 3] };
            let [load, tension] = strain(old[ALONG] + along, old[ACROSS] + across);
            for (body, reach) in plan.bodies.into_iter().zip(linked.reach) {
                self.bodies[body].stiffness = self.bodies[body].stiffness + reach * load;
            }
            if plan.axis == Axis::Tether {
                let (stiffness, give) = (joint.sideways_stiffness(tension, h), joint.constraint.give[ACROSS]);
                let snaps = stiffness.above(joint.own_mass + give) & open;
                let give = F::select(snaps, Ballast::needed(stiffness, joint.own_mass), give);
                if goal == Goal::Push {
                    joint.sideways.set(give);
                }
                joint.damp_sideways(give, goal);
                snapped = snapped | snaps;
            }
        }
        for body in &mut self.bodies[..pattern.moving] {
            let snaps = (body.stiffness * body.now.inverse_inertia * h).above(zero.all(1.0)) & open;
            if snaps.any() {
                body.stiffen(snaps, h, goal == Goal::Push);
                (snapped, self.is_stale) = (snapped | snaps, true);
            }
        }
        if snapped.any() {
            for Joint { curvature: [along, across], .. } in &mut self.joints {
                along.set_where(snapped, zero);
                across.set_where(snapped, zero);
            }
        }
        snapped
    }

    /// The share of a correction that turns no body too far for its Jacobians to hold.
    #[inline(always)]
    pub fn trusted_share(&self, pattern: &Pattern, h: f32) -> F {
        let mut fastest = self.bodies[0].share.all(CORRECTION / h);
        for body in &self.bodies[..pattern.moving] {
            fastest = fastest.max(body.now.angular.abs());
        }
        fastest.all(CORRECTION / h) / fastest
    }

    #[inline(always)]
    pub fn end_substep(&mut self, pattern: &Pattern) {
        for body in &mut self.bodies[..pattern.moving] {
            body.ballast.follow();
        }
        for stance in &mut self.stances {
            self.is_stale |= stance.acts().any();
            stance.end_substep();
        }
        for (node, joint) in pattern.nodes.iter().zip(&mut self.joints) {
            joint.constraint.tally(node.form, &self.links[node.links.start].jacobian);
            joint.end_substep();
        }
    }
}
