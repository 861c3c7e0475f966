//! *Groups*: the joints that moving bodies connect, solved directly (Baraff, 1996).
//!
//! Groups share no body, so they are solved in parallel, whatever regions they lie in. Those of one topology share a
//! [`Pattern`], and run side by side in the lanes of a vector.

mod assemble;
mod ballast;
mod body;
mod exchange;
mod joint;
mod matrix;
mod pattern;
mod pieces;
mod solve;
mod stance;

use std::sync::Arc;

pub(super) use pattern::{Edge, Pattern};

use super::super::SolverConstants;
use super::bind::is_mover;
use super::{JointSource, SharedRows};
use crate::pipeline::solver::Erased;
use crate::pipeline::solver::rows::Bodies;
use crate::profile::zone;
use crate::simd::{BATCH, Isa, Lanes, Prefetcher, outline, used_bits, with_simd};
use crate::store::{NONE, Store};
use crate::tasks::{Scheduler, chunks, each};
use crate::tuning::TASK_JOINTS;
use matrix::Matrix;
use solve::{Goal, Group};

/// Groups get a task for each tile, or up to so many if the tiles are fewer.
const FEW_TASKS: usize = 16;

#[derive(Default)]
pub(in crate::models::rigid) struct Groups {
    batches: Vec<Batch>,
    /// Gears among joints that are iterated. They share bodies, so they run one after another.
    gears: Vec<Batch>,
    joints: usize,
    /// By task: a [`Matrix`] for each kind of batch, which so stays in the cache.
    scratch: Vec<[Erased; 2]>,
    /// By slot of the tiles: the batch of a body in a group, times [`BATCH`], plus its lane. Otherwise [`NONE`].
    pub seats: Vec<u32>,
}

/// Groups of one topology, one to a lane.
struct Batch {
    pattern: Arc<Pattern>,
    isa: Isa,
    /// Group by group, in the order of the topology.
    joints: Vec<u32>,
    /// It is a gear among the springs of a net, which a correction within a step would wind up.
    is_in_net: bool,
    /// A bit for each lane that needs the next lead or bounce.
    due: u32,
    /// A [`Group`].
    vectors: Erased,
    memory: Prefetcher,
}

/// What the groups do at one point of a substep.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::models::rigid) enum GroupPass {
    /// Before the contacts are solved.
    Lead,
    /// Between two waves of the impact stage, for the groups that were [struck](Groups::strike).
    Bounce,
    /// After them, and before the bodies move.
    Follow,
    /// After the contacts have relaxed.
    Relax,
}

impl Groups {
    pub fn is_empty(&self) -> bool {
        self.joints == 0
    }

    /// Adds groups of one topology, given by their joints, one group after another.
    pub(super) fn add(&mut self, isa: Isa, pattern: &Arc<Pattern>, joints: &[u32]) {
        let lanes = isa.width().lanes();
        for joints in joints.chunks(lanes * pattern.joints()) {
            // Mostly idle vectors would only cost memory.
            if joints.len() > pattern.joints() * (lanes / 8).max(1) {
                self.batches.push(Batch::new(isa, pattern, joints));
            } else {
                self.batches.extend(joints.chunks(pattern.joints()).map(|one| Batch::new(Isa::Scalar, pattern, one)));
            }
        }
        self.joints += joints.len();
    }

    pub(super) fn add_gear(&mut self, pattern: &Arc<Pattern>, joint: u32) {
        self.gears.push(Batch { is_in_net: true, ..Batch::new(Isa::Scalar, pattern, &[joint]) });
        self.joints += 1;
    }

    /// Notes the slots of the bodies.
    pub(super) fn seat(&mut self, store: &Store) {
        let layout = store.layout();
        self.seats.clear();
        for (number, batch) in self.batches.iter().enumerate() {
            self.seats.resize(layout.len(), NONE);
            for (lane, joints) in batch.joints.chunks(batch.pattern.joints()).enumerate() {
                let roots =
                    joints.iter().flat_map(|&joint| store.catalog.joint_bodies(joint)).map(|body| store.root_of(body));
                for root in roots.filter(|&root| is_mover(store, root)) {
                    self.seats[root - layout.base] = (number * BATCH + lane) as u32;
                }
            }
        }
    }

    /// Marks the group of a body for the next [`GroupPass::Bounce`].
    pub fn strike(&mut self, slot: usize) {
        let seat = self.seats[slot] as usize;
        self.batches[seat / BATCH].due |= 1 << (seat % BATCH);
    }

    pub fn is_struck(&self, slot: usize) -> bool {
        let seat = self.seats[slot] as usize;
        self.batches[seat / BATCH].due >> (seat % BATCH) & 1 != 0
    }

    pub fn run(
        &mut self,
        scheduler: &Scheduler,
        pass: GroupPass,
        source: &JointSource,
        constants: &SolverConstants,
        bodies: &mut Bodies,
    ) {
        if self.is_empty() {
            return;
        }
        let rows = [&mut *bodies.velocity, &mut *bodies.displacement]
            .map(|rows| SharedRows::new(rows, source.store.layout().base));
        let task = |batches: &mut [Batch], scratch: &mut [Erased; 2]| {
            let is_alone = batches.len() == 1;
            let mut due = batches
                .iter_mut()
                .filter(|batch| batch.due != 0 || pass == GroupPass::Follow || pass == GroupPass::Relax)
                .peekable();
            while let Some(batch) = due.next() {
                let next = due.peek().map_or_else(Prefetcher::default, |next| next.memory);
                let scratch = &mut scratch[usize::from(matches!(batch.isa, Isa::Scalar))];
                with_simd!(batch.isa, |l| batch.run(
                    l,
                    pass,
                    source,
                    constants,
                    rows,
                    ((!is_alone).then_some(scratch), next)
                ));
            }
        };
        let tasks = (self.joints / TASK_JOINTS).clamp(1, source.store.layout().tiles.max(FEW_TASKS));
        self.scratch.resize_with(tasks, Default::default);
        let per_task = self.batches.len().div_ceil(tasks);
        let work = (chunks(&mut self.batches, per_task), each(&mut self.scratch));
        scheduler.reverse().run(zone!("solve groups"), work, |_, (batches, scratch)| task(batches, scratch));
        task(&mut self.gears, &mut self.scratch[0]);
    }
}

impl Batch {
    fn new(isa: Isa, pattern: &Arc<Pattern>, joints: &[u32]) -> Self {
        Self {
            pattern: pattern.clone(),
            isa,
            joints: joints.to_vec(),
            is_in_net: false,
            due: u32::MAX,
            vectors: Erased::default(),
            memory: Prefetcher::default(),
        }
    }

    #[inline(always)]
    fn run<L: Lanes>(
        &mut self,
        l: L,
        pass: GroupPass,
        source: &JointSource,
        constants: &SolverConstants,
        [velocity, displacement]: [SharedRows; 2],
        (scratch, next): (Option<&mut Erased>, Prefetcher),
    ) {
        let (group, pattern): (&mut Group<L::F>, _) = (self.vectors.get(), &*self.pattern);
        let (is_first, is_last, h) = (constants.elapsed == 0.0, constants.elapsed == constants.dt, constants.h);
        let (mut goal, mut lanes) = match pass {
            GroupPass::Lead => (Goal::Lead, std::mem::take(&mut self.due)),
            GroupPass::Bounce => (Goal::Project, std::mem::take(&mut self.due)),
            GroupPass::Follow => (Goal::Push, u32::MAX),
            GroupPass::Relax => (Goal::Relax, u32::MAX),
        };
        let mut borrowed = scratch.map(Erased::get::<Matrix<L::F>>);
        group.exchange_matrix(&mut borrowed);
        group.matrix.make_room(pattern, l.zero());
        group.matrix.ahead = next;
        let begins = goal == Goal::Lead && is_first;
        if begins {
            if source.rebind {
                outline!(l.zero(), group.bind(l, pattern, source, &self.joints));
            }
            outline!(l.zero(), group.begin_step(l, pattern, source));
            self.memory = Prefetcher::new(&group.bodies, &group.joints, &group.links);
        } else if goal == Goal::Relax {
            outline!(l.zero(), group.read_displacements(l, pattern, displacement, constants));
        }
        if begins || goal == Goal::Relax {
            outline!(l.zero(), group.measure(pattern, h, !begins));
        }
        group.read_velocities(l, pattern, velocity);
        if begins {
            // The bodies have no last substep to repeat.
            group.warm_start(pattern);
            group.write_velocities(l, pattern, velocity, used_bits::<L>(group.len, 0), (source, constants));
            group.foresee(pattern, l.mask(u32::MAX), h);
            lanes = group.upset;
        }
        // A correction follows a push. The loop keeps one copy of the solve in the machine code.
        loop {
            lanes &= used_bits::<L>(group.len, 0);
            if lanes == 0 {
                break;
            }
            outline!(l.zero(), group.solve(pattern, goal, l.mask(lanes), constants));
            if goal == Goal::Correct {
                group.write_displacements(l, pattern, displacement, lanes, h);
                break;
            }
            let upset = group.write_velocities(l, pattern, velocity, lanes, (source, constants));
            if goal == Goal::Relax {
                group.upset = (group.upset | upset) & lanes;
                self.due = if is_last { u32::MAX } else { group.upset };
                group.end_substep(pattern);
            } else if goal == Goal::Push {
                group.upset = upset;
            }
            let corrects = if self.is_in_net { goal == Goal::Relax && is_last } else { goal == Goal::Push };
            if !corrects {
                break;
            }
            goal = Goal::Correct;
            lanes = if is_first || self.is_in_net { u32::MAX } else { upset | group.strays(pattern) };
            if lanes != 0 {
                group.read_shifts(l, pattern, displacement, constants.inverse_h);
            }
        }
        match pass {
            GroupPass::Relax if is_last => outline!(l.zero(), group.end_step(l, pattern, source)),
            GroupPass::Lead | GroupPass::Relax if lanes != 0 => group.foresee(pattern, l.mask(lanes), h),
            _ => {}
        }
        group.exchange_matrix(&mut borrowed);
    }
}
