//! The impact stage: hits that are too fast for the soft solver, with any restitution.
//!
//! It runs in each substep, after the soft solver, which has left those hits alone, and before the bodies move. Its
//! impulses never enter the warm start. It works through lists, so it costs nothing where nothing hits.
//!
//! - A *round* takes each body's earliest hits. They are measured from the same velocities and solved together, so a
//!   box that lands across two others goes straight up. What they set closing is left to the next round, so a row of
//!   balls hands a hit along.
//! - A *wave* is one Gauss-Seidel iteration over the contacts of the bodies that the last wave changed. Contacts that
//!   cannot bounce join in as *supports*, so a ball bounces off a crate on the floor as it does off the floor.
//! - Joints answer a bounce between two waves, so a pendulum or a door bounces with the mass that it has on its hinge.
//!
//! All regions share each round and each wave, and tell each other of the bodies that they have changed. So borders
//! change the order of the contacts within a wave, and nothing else.

mod graph;
mod kernel;
mod list;
mod mail;
mod turn;

pub(super) use list::WorkList;

use super::SolverConstants;
use super::constants::{MAX_JOINT_WAVES, MAX_ROUNDS, MAX_WAVES};
use super::joint::{GroupPass, Groups, JointSource};
use super::region::RigidRegion;
use crate::pipeline::solver::rows::{Bodies, Schedule};
use crate::profile::zone;
use crate::simd::Isa;
use crate::store::Collider;
use crate::tasks::{Scheduler, Zeros, chunks, each, only};
use list::{BodyState, Phase, SLIGHT, Task};
use mail::{Mail, Work};
use turn::Agenda;

/// Fewer items than this, beyond those of the busiest region, are not worth another thread.
const MIN_PARALLEL: usize = 16;

/// The stage's scratch that no region owns.
#[derive(Default)]
pub(super) struct Impacts {
    /// A [`BodyState`] for each slot of the tiles.
    states: Zeros,
    mail: Mail,
    /// The regions of a phase.
    busy: Vec<u32>,
    /// The slots of the jointed bodies that have bounced in this round.
    struck: Vec<u32>,
    agenda: Agenda,
    /// Counts phases and rounds, so that what older ones left in the states need not be cleared.
    stamp: u32,
}

impl Impacts {
    pub fn begin_step(&mut self) {
        self.mail.forget_routes();
    }

    /// Resolves the hits that the soft solver has listed.
    pub fn solve(
        &mut self,
        schedule: &mut Schedule<RigidRegion>,
        isa: Isa,
        constants: &SolverConstants,
        groups: &mut Groups,
        joints: &JointSource,
    ) {
        let (SolverConstants { h, elapsed, .. }, colliders) =
            (*constants, &joints.store.catalog.collider[schedule.layout.base..]);
        if !schedule.turns.cut.any(schedule.regions.iter().any(|region| !region.impacts.suspects.is_empty())) {
            return;
        }
        if self.stamp > u32::MAX / 2 {
            (self.stamp, self.states) = Default::default();
            schedule.regions.iter_mut().for_each(|region| region.impacts.begin_step());
        }
        self.mail.open(schedule);
        let first_round = self.next_stamp();
        for round in 0..=MAX_ROUNDS {
            let waits = round == MAX_ROUNDS;
            let mut phase =
                Phase { isa, h, elapsed, first_round, round: self.next_stamp(), stamp: 0, relaxation: 1.0, waits };
            self.run(schedule, (colliders, &groups.seats), phase, Work::Suspects, |task| task.find_hits());
            if !self.run(schedule, (colliders, &groups.seats), phase, Work::Hits, |task| task.start_hits()) {
                return;
            }
            let waves = MAX_WAVES[usize::from(round > 0)];
            self.struck.clear();
            for wave in 1..=waves {
                if self.strike(schedule, groups, wave <= MAX_JOINT_WAVES && !waits) {
                    groups.run(schedule.scheduler, GroupPass::Bounce, joints, constants, &mut schedule.bodies);
                }
                // Successive over-relaxation (Young, 1950), the more the longer it takes to converge. To end on an
                // overshoot would make energy.
                phase.relaxation = if wave + 1 < waves { 2.0 - 4.0 / wave.max(4) as f32 } else { 1.0 };
                if wave == waves
                    || !self.run(schedule, (colliders, &groups.seats), phase, Work::Changed, |task| task.wave())
                {
                    break;
                }
            }
            self.run(schedule, (colliders, &groups.seats), phase, Work::Joined, |task| task.finish_round());
        }
        schedule.regions.iter_mut().for_each(|region| region.impacts.abandon());
        self.mail.news.clear();
    }

    fn next_stamp(&mut self) -> u32 {
        self.stamp += 2;
        self.stamp
    }

    /// Runs `task` on each region that has `work`, and returns whether any has. The tiles come last because they hold the
    /// walls, which must have the last word.
    fn run(
        &mut self,
        schedule: &mut Schedule<RigidRegion>,
        tables: (&[Collider], &[u32]),
        phase: Phase,
        work: Work,
        task: impl Fn(&mut Task) + Sync,
    ) -> bool {
        if !self.agree_on_work(schedule, work) {
            return false;
        }
        let layout = schedule.layout;
        for level in (1..layout.levels()).chain([0]) {
            if !layout.is_cut(level) {
                self.run_level(schedule, tables, phase, (work, level), &task);
            } else if self.begin_turn(schedule, phase) {
                self.run_level(schedule, tables, phase, (work, level), &task);
                self.end_turn(schedule, phase);
            }
        }
        true
    }

    fn run_level(
        &mut self,
        schedule: &mut Schedule<RigidRegion>,
        (colliders, seats): (&[Collider], &[u32]),
        mut phase: Phase,
        (work, level): (Work, usize),
        task: &(impl Fn(&mut Task) + Sync),
    ) {
        let layout = schedule.layout;
        self.mail.find(layout.level(level), work, &mut self.busy);
        if self.busy.is_empty() {
            return;
        }
        phase.stamp = self.next_stamp();
        let (Mail { routes, flags, .. }, span, alone) = (&mut self.mail, layout.span(level), Scheduler::default());
        let Bodies { velocity, displacement, spare } = &mut schedule.bodies;
        let rows = (chunks(velocity, span), chunks(displacement, span), chunks(spare, span));
        let (regions, flags) = (&mut schedule.regions[layout.level(level)], &mut flags[layout.level(level)]);
        let items = self.busy.iter().map(|&region| regions[region as usize].impacts.items(work));
        let scheduler = if is_worth_sharing(items) { schedule.scheduler } else { &alone };
        let all = (each(regions), each(flags), rows, chunks(self.states.get::<BodyState>(layout.len()), span));
        scheduler.run(zone!("impacts"), only(all, &self.busy), |_, (number, (region, flags, rows, states))| {
            let (first, RigidRegion { contacts, impacts: list, .. }) = (number * span, region);
            let (bodies, levels) = (rows.into(), &routes[first..][..span]);
            let (colliders, seats) = (&colliders[first..], seats.get(first..).unwrap_or_default());
            task(&mut Task { colliders, phase, contacts, list, bodies, states, levels, level, seats });
            *flags = mail::address(list, layout, routes, level, first as u32);
        });
        self.mail.deliver(schedule, level, &self.busy);
    }

    /// If joints `answer`, marks the groups that the last wave has struck, and returns whether there are any. All that
    /// they have bounced off in this round is then to be solved again.
    fn strike(&mut self, schedule: &mut Schedule<RigidRegion>, groups: &mut Groups, answer: bool) -> bool {
        let known = self.struck.len();
        self.struck.extend(self.mail.struck.drain(..).filter(|_| answer));
        if self.struck.len() == known {
            return false;
        }
        self.struck[known..].iter().for_each(|&body| groups.strike(body as usize));
        self.struck.sort_unstable();
        self.struck.dedup();
        let answered = self.struck.iter().filter(|&&body| groups.is_struck(body as usize));
        answered.for_each(|&body| self.mail.tell_all(schedule, body | SLIGHT));
        true
    }
}

fn is_worth_sharing(mut items: impl Iterator<Item = usize>) -> bool {
    let (mut sum, mut most) = (0, 0);
    items.any(|items| {
        (sum, most) = (sum + items, most.max(items));
        sum - most >= MIN_PARALLEL
    })
}
