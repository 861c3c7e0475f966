//! The solver of a bundle.

use arrayvec::ArrayVec;

use super::{Merged, SMALL, WORLDS};
use crate::pipeline::Simulation;
use crate::pipeline::colouring::{COLOURS, MIN_MEMBERS};
use crate::pipeline::cut::Turns;
use crate::pipeline::narrowphase::Kind;
use crate::pipeline::solver::{SolverJob, StepContext};
use crate::simd::BATCH;
use crate::tasks::Scheduler;

impl Merged {
    /// Returns false, having changed nothing, if the worlds must be solved apart.
    pub(super) fn solve(&mut self, scheduler: &Scheduler, worlds: &[&mut Simulation]) -> bool {
        self.merge_contacts(worlds);
        self.merge_plans();
        let (first, settings) = (&worlds[0], &worlds[0].state.settings);
        let contexts = ArrayVec::<_, WORLDS>::from_iter(worlds.iter().map(|world| {
            let context = StepContext::new(settings.substep(), world.margins, &world.state.forces);
            (context.in_tile(0), &*world.state.store.catalog)
        }));
        let mut context = contexts[0].0;
        (context.worlds, context.gravity.by_slot) = (&contexts, &self.gravities);
        let Some(new_model) = first.model.for_bundles() else { return false };
        let done = self.model.get_or_insert_with(new_model).solve(SolverJob {
            turns: &Turns::ALONE,
            scheduler,
            isa: first.isa,
            settings,
            context,
            wrap: first.wrap,
            substeps: settings.substeps,
            pace: first.state.pace(),
            store: &mut self.store,
            pairs: &mut self.pairs,
            contacts: &self.contacts,
            plans: &self.plan,
            rows: &mut self.rows,
            scratch: &mut self.workspace,
            outcomes: &mut self.outcomes,
            overloaded: &mut self.overloaded,
        });
        done > 0
    }

    /// Lists the contacts in the order in which each world would solve them. That order is cut into *levels*, wherever a
    /// contact has a body that its level has already. So the same level of all worlds can run side by side.
    fn merge_contacts(&mut self, worlds: &[&mut Simulation]) {
        const { assert!(SMALL <= u128::BITS as usize) };
        let [contacts] = &mut self.contacts;
        contacts.clear();
        self.seats.clear();
        self.levels.clear();
        for (share, world) in self.shares.iter_mut().zip(worlds) {
            let (base, records) = (world.state.store.layout().base as u32, world.solved.contacts[0].records());
            let (mut levels, mut taken) = ([0; Kind::COUNT], [0_u128; Kind::COUNT]);
            share.seat = self.seats.len();
            for batch in &world.solved.plans[0].batches {
                let kind = usize::from(batch.kind.0);
                for contact in batch.members[..batch.len.into()].iter().map(|&member| &records[member as usize]) {
                    let bodies =
                        1 << (contact.b - base) | if batch.kind.is_free() { 1 << (contact.a - base) } else { 0 };
                    let is_cut = taken[kind] & bodies != 0;
                    (levels[kind], taken[kind]) =
                        (levels[kind] + usize::from(is_cut), bodies | if is_cut { 0 } else { taken[kind] });
                    if self.levels.len() == levels[kind] {
                        self.levels.push([0; _]);
                    }
                    self.levels[levels[kind]][kind] += 1;
                    self.seats.push(levels[kind] as u32);
                    // Slot 0 is as good as any static body.
                    let slots = [contact.a, contact.b]
                        .map(|slot| slot.checked_sub(base).map_or(0, |row| share.slot as u32 + row));
                    contacts.push(contact.renumbered(slots, self.pair_places[share.pair_place + contact.pair()]));
                }
            }
        }
        contacts.seal(&self.store, self.store.layout().base, &[]);
    }

    /// Makes a colour of each level.
    fn merge_plans(&mut self) {
        let [plan] = &mut self.plan;
        plan.batches.clear();
        for kind in 0..Kind::COUNT {
            for counts in &mut self.levels {
                let count = std::mem::replace(&mut counts[kind], (plan.batches.len() * BATCH) as u32);
                plan.open(count as usize, Kind(kind as u8), if count < MIN_MEMBERS { COLOURS } else { 0 });
            }
        }
        for ((seat, contact), number) in self.seats.iter_mut().zip(&self.contacts[0].records()[1..]).zip(1..) {
            let next = &mut self.levels[*seat as usize][usize::from(contact.kind().0)];
            plan.batches[*next as usize / BATCH].members[*next as usize % BATCH] = number;
            (*seat, *next) = (*next, *next + 1);
        }
    }

    /// Leaves a world as its own solver would have.
    pub(super) fn return_results(&mut self, number: usize, world: &mut Simulation) {
        let (share, store, solved) = (self.shares[number], &mut world.state.store, &mut world.solved);
        let (ours, theirs) = (self.rows.bodies(self.store.layout()), world.scratch.rows.bodies(store.layout()));
        let first = share.slot - self.store.layout().base;
        theirs.velocity.copy_from_slice(&ours.velocity[first..][..store.layout().len()]);
        theirs.displacement.copy_from_slice(&ours.displacement[first..][..store.layout().len()]);

        let joints = share.joint..share.joint + store.joint_states.len();
        store.joint_states.copy_from_slice(&self.store.joint_states[joints.clone()]);
        let overloaded = self.overloaded.iter().filter(|&&joint| joints.contains(&(joint as usize)));
        solved.overloaded = overloaded.map(|joint| joint - share.joint as u32).collect();

        solved.outcomes.resize_with(1, Default::default);
        let (plan, outcomes, mut seats) = (&solved.plans[0], &mut solved.outcomes[0], self.seats[share.seat..].iter());
        outcomes.reset(plan);
        for ((batch, totals), touching) in plan.batches.iter().zip(&mut outcomes.impulses).zip(&mut outcomes.touching) {
            for (lane, &seat) in (0..usize::from(batch.len)).zip(&mut seats) {
                let (batch, at) = (seat as usize / BATCH, seat as usize % BATCH);
                *touching |= (self.outcomes[0].touching[batch] >> at & 1) << lane;
                totals
                    .iter_mut()
                    .zip(&self.outcomes[0].impulses[batch])
                    .for_each(|(total, ours)| total.0[lane] = ours.0[at]);
            }
        }
        solved.elapsed = world.state.settings.substeps as f32 * world.state.settings.substep();
    }
}
