//! A phase of the impact stage at the [cut](crate::pipeline::cut) between ranks. A body takes along what this substep has done
//! to it, and whether its contacts are due for a look.

use bytemuck::{Pod, Zeroable};

use super::Impacts;
use super::list::{BodyState, Phase, SLIGHT};
use super::mail::Work;
use crate::models::rigid::region::RigidRegion;
use crate::pipeline::cut::Cargo;
use crate::pipeline::solver::rows::{Bodies, Schedule};
use crate::simd::Row;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    rows: [Row; 3],
    state: [u32; 8],
    /// Whether it has changed, and whether slightly.
    news: [u8; 4],
}

struct Luggage<'a, 'b> {
    bodies: &'a mut Bodies<'b>,
    states: &'a mut [BodyState],
    /// The stamps of the ages that a state can have. Each rank counts its own.
    ages: [u32; 4],
    /// Entries for changed bodies: to send, sorted; and those that came.
    told: &'a [u32],
    heard: Vec<u32>,
}

impl Cargo for Luggage<'_, '_> {
    type Record = Record;

    fn read(&self, row: usize) -> Record {
        let mut state = self.states[row];
        state.stamp = self.ages[1..].iter().filter(|&&age| state.stamp >= age).count() as u32;
        let [much, slightly] = [0, SLIGHT].map(|mark| u8::from(self.told.binary_search(&(row as u32 | mark)).is_ok()));
        Record { rows: self.bodies.read(row), state: bytemuck::cast(state), news: [much, slightly, 0, 0] }
    }

    fn write(&mut self, row: usize, Record { rows, state, news }: Record) {
        self.bodies.write(row, rows);
        self.states[row] = bytemuck::cast(state);
        self.states[row].stamp = self.ages[self.states[row].stamp as usize];
        self.heard
            .extend([0, SLIGHT].into_iter().zip(news).filter(|&(_, is)| is != 0).map(|(mark, _)| row as u32 | mark));
    }
}

impl Impacts {
    /// Waits for this rank's turn.
    pub(super) fn begin_turn(&mut self, schedule: &mut Schedule<RigidRegion>, phase: Phase, work: Work) {
        let (turns, mut news) = (schedule.turns, Vec::new());
        if work.reads_inbox() {
            std::mem::swap(&mut news, &mut self.mail.news);
        }
        for entry in self.carry(schedule, phase, &mut news, |luggage| turns.lend(luggage)) {
            self.mail.tell_all(schedule, entry);
        }
        for entry in self.carry(schedule, phase, &mut [], |luggage| turns.borrow(luggage)) {
            self.mail.put(schedule, schedule.regions.len() - 1, entry);
        }
    }

    pub(super) fn end_turn(&mut self, schedule: &mut Schedule<RigidRegion>, phase: Phase) {
        let (turns, mut changed) = (schedule.turns, schedule.regions[schedule.regions.len() - 1].impacts.inbox.clone());
        self.carry(schedule, phase, &mut changed, |luggage| turns.give_back(luggage));
        self.mail.news.append(&mut changed);
    }

    fn carry(
        &mut self,
        schedule: &mut Schedule<RigidRegion>,
        Phase { first_round, round, .. }: Phase,
        told: &mut [u32],
        travel: impl FnOnce(&mut Luggage),
    ) -> Vec<u32> {
        told.sort_unstable();
        let (states, ages) = (self.states.get(schedule.layout.len()), [0, first_round + 1, round, round + 1]);
        let mut luggage = Luggage { bodies: &mut schedule.bodies, states, ages, told, heard: Vec::new() };
        travel(&mut luggage);
        luggage.heard
    }
}
