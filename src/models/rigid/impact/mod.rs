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

pub(super) use list::WorkList;

use super::SolverConstants;
use super::constants::{MAX_JOINT_WAVES, MAX_ROUNDS, MAX_WAVES};
use super::joint::{GroupPass, Groups, JointSource};
use super::region::RigidRegion;
use crate::pipeline::solver::rows::{Bodies, Schedule};
use crate::profile::zone;
use crate::simd::{Isa, set_bits};
use crate::store::Collider;
use crate::tasks::{Scheduler, chunks, each};
use list::{BodyState, Phase, SLIGHT, Task};

/// Fewer items than this are not worth waking another thread for.
const MIN_PARALLEL: usize = 48;

/// The stage's scratch that no region owns.
#[derive(Default)]
pub(super) struct Impacts {
    /// A [`BodyState`] for each slot of the tiles. Plain zeros take no memory until a hit comes near.
    states: Vec<u32>,
    /// By slot of the tiles: a bit for each level in which the body has contacts. Empty until a step needs it.
    levels: Vec<u16>,
    /// The slots of the jointed bodies that have bounced in this round.
    struck: Vec<usize>,
    /// Counts phases and rounds, so that what older ones left in the states need not be cleared.
    stamp: u32,
}

impl Impacts {
    pub fn begin_step(&mut self) {
        self.levels.clear();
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
        let has_work = |schedule: &Schedule<RigidRegion>, work: fn(&WorkList) -> usize| {
            schedule.regions.iter().any(|region| work(&region.impacts) > 0)
        };
        if !has_work(schedule, WorkList::suspects) {
            return;
        }
        self.prepare(schedule);
        let first_round = self.next_stamp();
        for round in 0..=MAX_ROUNDS {
            let waits = round == MAX_ROUNDS;
            let mut phase =
                Phase { isa, h, elapsed, first_round, round: self.next_stamp(), stamp: 0, relaxation: 1.0, waits };
            self.run(schedule, (colliders, &groups.seats), phase, WorkList::suspects, |task| task.find_hits());
            if !has_work(schedule, WorkList::hits) {
                return;
            }
            self.run(schedule, (colliders, &groups.seats), phase, WorkList::hits, |task| task.start_hits());
            let waves = MAX_WAVES[usize::from(round > 0)];
            self.struck.clear();
            for wave in 1..=waves {
                if self.strike(schedule, groups, wave <= MAX_JOINT_WAVES && !waits) {
                    groups.run(schedule.scheduler, GroupPass::Bounce, joints, constants, &mut schedule.bodies);
                }
                if wave == waves || !has_work(schedule, WorkList::changed) {
                    break;
                }

                // Successive over-relaxation (Young, 1950), the more the longer it takes to converge. To end on an
                // overshoot would make energy.
                phase.relaxation = if wave + 1 < waves { 2.0 - 4.0 / wave.max(4) as f32 } else { 1.0 };
                self.run(schedule, (colliders, &groups.seats), phase, WorkList::changed, |task| task.wave());
            }
            self.run(schedule, (colliders, &groups.seats), phase, WorkList::joined, |task| task.finish_round());
        }
        schedule.regions.iter_mut().for_each(|region| region.impacts.abandon());
    }

    fn prepare(&mut self, schedule: &mut Schedule<RigidRegion>) {
        let layout = schedule.layout;
        if self.stamp > u32::MAX / 2 {
            self.stamp = 0;
            self.states.clear();
            schedule.regions.iter_mut().for_each(|region| region.impacts.begin_step());
        }
        // One more, to align them.
        let words = (layout.len() + 1) * size_of::<BodyState>() / size_of::<u32>();
        if self.states.len() < words {
            self.states = vec![0; words + words / 8];
        }
        if !self.levels.is_empty() {
            return;
        }
        self.levels.resize(layout.len(), 1);
        for level in 1..layout.levels() {
            let regions = schedule.regions[layout.level(level)].iter();
            for (region, levels) in regions.zip(self.levels.chunks_mut(layout.span(level))) {
                region.contacts.each_body(|_, _, body| levels[body] |= 1 << level);
            }
        }
    }

    fn next_stamp(&mut self) -> u32 {
        self.stamp += 2;
        self.stamp
    }

    /// Runs `task` on each region that has `work`. The tiles come last because they hold the walls, which must have
    /// the last word.
    fn run(
        &mut self,
        schedule: &mut Schedule<RigidRegion>,
        (colliders, seats): (&[Collider], &[u32]),
        mut phase: Phase,
        work: fn(&WorkList) -> usize,
        task: impl Fn(&mut Task) + Sync,
    ) {
        let (layout, alone) = (schedule.layout, Scheduler::default());
        for level in (1..layout.levels()).chain([0]) {
            let (regions, span) = (&mut schedule.regions[layout.level(level)], layout.span(level));
            let items: usize = regions.iter().map(|region| work(&region.impacts)).sum();
            if items == 0 {
                continue;
            }
            phase.stamp = self.next_stamp();
            let Bodies { velocity, displacement, spare } = &mut schedule.bodies;
            let rows = (chunks(velocity, span), chunks(displacement, span), chunks(spare, span));
            let scheduler = if items < MIN_PARALLEL { &alone } else { schedule.scheduler };
            let states = &mut bytemuck::pod_align_to_mut::<_, BodyState>(&mut self.states).1[..layout.len()];
            scheduler.run(
                zone!("impacts"),
                (each(regions), rows, chunks(states, span)),
                |number, (region, rows, states)| {
                    if work(&region.impacts) > 0 {
                        let (bodies, levels) = (rows.into(), &self.levels[number * span..][..span]);
                        let RigidRegion { contacts, impacts: list, .. } = region;
                        let (colliders, seats) =
                            (&colliders[number * span..], seats.get(number * span..).unwrap_or_default());
                        task(&mut Task { colliders, phase, contacts, list, bodies, states, levels, level, seats });
                    }
                },
            );
            self.post(schedule, level);
        }
    }

    /// Tells the other levels of the bodies that the regions of `level` have changed.
    fn post(&self, schedule: &mut Schedule<RigidRegion>, level: usize) {
        let layout = schedule.layout;
        for (number, region) in layout.level(level).enumerate() {
            while let Some(entry) = schedule.regions[region].impacts.outbox.pop() {
                let body = number * layout.span(level) + (entry & !SLIGHT) as usize;
                self.tell(schedule, body, entry & SLIGHT, !(1 << level));
            }
        }
    }

    /// Lists a body as changed in those of `levels` in which it has contacts.
    fn tell(&self, schedule: &mut Schedule<RigidRegion>, body: usize, mark: u32, levels: u32) {
        for level in set_bits(u32::from(self.levels[body]) & levels) {
            let (span, first) = (schedule.layout.span(level), schedule.layout.level(level).start);
            schedule.regions[first + body / span].impacts.inbox.push((body % span) as u32 | mark);
        }
    }

    /// If joints `answer`, marks the groups that the last wave has struck, and returns whether there are any. All that
    /// they have bounced off in this round is then to be solved again.
    fn strike(&mut self, schedule: &mut Schedule<RigidRegion>, groups: &mut Groups, answer: bool) -> bool {
        let (layout, known) = (schedule.layout, self.struck.len());
        for (number, region) in schedule.regions.iter_mut().enumerate().filter(|_| !groups.is_empty()) {
            let struck = region.impacts.struck.drain(..).filter(|_| answer);
            self.struck.extend(struck.map(|body| layout.region_slots(number).start - layout.base + body as usize));
        }
        if self.struck.len() == known {
            return false;
        }
        self.struck[known..].iter().for_each(|&body| groups.strike(body));
        self.struck.sort_unstable();
        self.struck.dedup();
        self.struck.iter().for_each(|&body| self.tell(schedule, body, SLIGHT, u32::MAX));
        true
    }
}
