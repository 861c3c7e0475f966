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
        let [much, slightly] = marks(self.told, row);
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

/// What a phase has to do at the cut.
#[derive(Default)]
pub(super) struct Agenda {
    /// A bit for each rank that takes a turn, and one more if any has work at all.
    bits: Vec<u64>,
    /// The entries that this rank tells them of, sorted.
    news: Vec<u32>,
}

impl Agenda {
    fn set(&mut self, bit: usize, is_set: bool) {
        self.bits[bit / 64] |= u64::from(is_set) << (bit % 64);
    }

    fn has(&self, bit: usize) -> bool {
        self.bits[bit / 64] >> (bit % 64) & 1 != 0
    }
}

impl Impacts {
    /// Whether any rank has such work. Most phases need few turns, or none.
    pub(super) fn agree_on_work(&mut self, schedule: &Schedule<RigidRegion>, work: Work) -> bool {
        let (Self { mail, agenda, .. }, turns) = (self, schedule.turns);
        if turns.cut.is_alone() {
            return mail.has(work);
        }
        let [rank, ranks] = turns.cut.peers.place();
        agenda.bits.clear();
        agenda.bits.resize(ranks / 64 + 1, 0);
        agenda.news.clear();
        if work.reads_inbox() {
            agenda.news.append(&mut mail.news);
            agenda.news.sort_unstable();
        }
        for link in if agenda.news.is_empty() { &[] } else { &turns.lent[..] } {
            let is_due = link.bodies.iter().any(|&row| marks(&agenda.news, row) != [0; 2]);
            [link.rank, ranks].into_iter().for_each(|bit| agenda.set(bit, is_due));
        }
        agenda.set(rank, mail.flags.last().is_some_and(|flags| flags & work as u8 != 0));
        agenda.set(ranks, mail.has(work));
        turns.cut.peers.union(&mut agenda.bits);
        agenda.has(ranks)
    }

    /// Waits for this rank's turn, and returns whether it takes one.
    pub(super) fn begin_turn(&mut self, schedule: &mut Schedule<RigidRegion>, phase: Phase) -> bool {
        let (turns, agenda) = (schedule.turns, std::mem::take(&mut self.agenda));
        for entry in self.carry(schedule, phase, &agenda.news, |luggage| turns.lend(luggage, |rank| agenda.has(rank))) {
            self.mail.tell_all(schedule, entry);
        }
        let takes_one = agenda.has(turns.cut.peers.place()[0]);
        self.agenda = agenda;
        if takes_one {
            for entry in self.carry(schedule, phase, &[], |luggage| turns.borrow(luggage)) {
                self.mail.put(schedule, schedule.regions.len() - 1, entry);
            }
        }
        takes_one
    }

    pub(super) fn end_turn(&mut self, schedule: &mut Schedule<RigidRegion>, phase: Phase) {
        let (turns, mut changed) = (schedule.turns, schedule.regions[schedule.regions.len() - 1].impacts.inbox.clone());
        changed.sort_unstable();
        self.carry(schedule, phase, &changed, |luggage| turns.give_back(luggage));
        self.mail.news.append(&mut changed);
    }

    fn carry(
        &mut self,
        schedule: &mut Schedule<RigidRegion>,
        Phase { first_round, round, .. }: Phase,
        told: &[u32],
        travel: impl FnOnce(&mut Luggage),
    ) -> Vec<u32> {
        let (states, ages) = (self.states.get(schedule.layout.len()), [0, first_round + 1, round, round + 1]);
        let mut luggage = Luggage { bodies: &mut schedule.bodies, states, ages, told, heard: Vec::new() };
        travel(&mut luggage);
        luggage.heard
    }
}

/// Whether sorted `entries` list a body as changed, and as slightly changed.
fn marks(entries: &[u32], row: usize) -> [u8; 2] {
    [0, SLIGHT].map(|mark| u8::from(entries.binary_search(&(row as u32 | mark)).is_ok()))
}
