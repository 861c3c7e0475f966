//! What regions tell each other between two phases of the impact stage, and which of them have work.
//!
//! This runs on one thread, hundreds of times in a step. So tasks address their own letters, and no idle region is
//! looked at.

use std::ops::Range;

use super::list::{SLIGHT, WorkList};
use crate::models::rigid::region::RigidRegion;
use crate::pipeline::solver::rows::Schedule;
use crate::profile::zone;
use crate::simd::set_bits;
use crate::store::Layout;
use crate::tasks::{chunks, each};

/// What a phase works through. Each is a bit of a region's flags.
#[derive(Clone, Copy)]
pub(super) enum Work {
    /// The changed bodies too.
    Suspects = 1,
    Hits = 2,
    Changed = 4,
    Joined = 8,
}

impl Work {
    pub fn reads_inbox(self) -> bool {
        matches!(self, Self::Suspects | Self::Changed)
    }
}

/// The flag of a region with letters, or with jointed bodies that have bounced.
const SENDS: u8 = 16;

#[derive(Default)]
pub(super) struct Mail {
    /// By slot of the tiles: a bit for each level in which the body has contacts.
    pub routes: Vec<u16>,
    has_routes: bool,
    /// By region.
    pub flags: Vec<u8>,
    /// The slots of the jointed bodies that have bounced in this wave.
    pub struck: Vec<u32>,
    /// The entries that other ranks may have to hear of.
    pub news: Vec<u32>,
}

impl Mail {
    pub fn forget_routes(&mut self) {
        self.has_routes = false;
    }

    /// Begins a substep.
    pub fn open(&mut self, schedule: &mut Schedule<RigidRegion>) {
        self.flags.clear();
        self.flags.extend(schedule.regions.iter().map(|region| u8::from(!region.impacts.suspects.is_empty())));
        if std::mem::replace(&mut self.has_routes, true) {
            return;
        }
        let layout = schedule.layout;
        self.routes.resize(layout.len(), 0);
        for level in 0..layout.levels() {
            let work = (each(&mut schedule.regions[layout.level(level)]), chunks(&mut self.routes, layout.span(level)));
            schedule.scheduler.run(zone!("route impacts"), work, |_, (region, routes)| match level {
                0 => routes.fill(1),
                _ => region.contacts.each_body(|_, _, body| routes[body] |= 1 << level),
            });
        }
        schedule
            .turns
            .lent
            .iter()
            .flat_map(|link| &link.bodies)
            .for_each(|&row| self.routes[row] |= 1 << (layout.levels() - 1));
    }

    pub fn has(&self, work: Work) -> bool {
        self.flags.iter().fold(0, |all, flags| all | flags) & work as u8 != 0
    }

    /// Lists those of some regions that have `work`, counted from the first.
    pub fn find(&self, regions: Range<usize>, work: Work, busy: &mut Vec<u32>) {
        busy.clear();
        for (flags, first) in self.flags[regions].chunks(32).zip((0..).step_by(32)) {
            let bits =
                flags.iter().zip(0..).fold(0, |bits, (flags, at)| bits | u32::from(flags & work as u8 != 0) << at);
            busy.extend(set_bits(bits).map(|at| first + at as u32));
        }
    }

    /// Hands on what the `busy` regions of a level have to send.
    pub fn deliver(&mut self, schedule: &mut Schedule<RigidRegion>, level: usize, busy: &[u32]) {
        let first = schedule.layout.level(level).start;
        for region in busy.iter().map(|&number| first + number as usize) {
            if self.flags[region] & SENDS != 0 {
                let mut letters = std::mem::take(&mut schedule.regions[region].impacts.letters);
                letters.drain(..).for_each(|letter| self.post(schedule, letter));
                schedule.regions[region].impacts.letters = letters;
                self.struck.append(&mut schedule.regions[region].impacts.struck);
            }
        }
    }

    /// Lists a slot of the tiles as changed, wherever it has contacts.
    pub fn tell_all(&mut self, schedule: &mut Schedule<RigidRegion>, entry: u32) {
        for letter in letters(schedule.layout, entry, self.routes[(entry & !SLIGHT) as usize]) {
            self.post(schedule, letter);
        }
    }

    fn post(&mut self, schedule: &mut Schedule<RigidRegion>, [region, entry]: [u32; 2]) {
        self.put(schedule, region as usize, entry);
        if schedule.layout.has_cut && region as usize + 1 == self.flags.len() {
            self.news.push(entry);
        }
    }

    pub fn put(&mut self, schedule: &mut Schedule<RigidRegion>, region: usize, entry: u32) {
        schedule.regions[region].impacts.inbox.push(entry);
        self.flags[region] |= Work::Suspects as u8 | Work::Changed as u8;
    }
}

/// Ends the task of a region that begins at slot `first` of the tiles, and returns its flags.
pub(super) fn address(list: &mut WorkList, layout: Layout, routes: &[u16], level: usize, first: u32) -> u8 {
    for entry in list.outbox.drain(..).rev().map(|entry| entry + first) {
        list.letters.extend(letters(layout, entry, routes[(entry & !SLIGHT) as usize] & !(1 << level)));
    }
    list.struck.iter_mut().for_each(|body| *body += first);
    let sends = if list.letters.is_empty() && list.struck.is_empty() { 0 } else { SENDS };
    let kinds = [Work::Suspects, Work::Hits, Work::Changed, Work::Joined];
    kinds.into_iter().filter(|&work| list.items(work) > 0).fold(sends, |flags, work| flags | work as u8)
}

/// For a slot of the tiles: its region in each of the `levels`, and its entry there.
fn letters(layout: Layout, entry: u32, levels: u16) -> impl Iterator<Item = [u32; 2]> {
    set_bits(levels.into()).map(move |level| {
        let (body, span) = (entry & !SLIGHT, layout.span(level) as u32);
        [layout.level(level).start as u32 + body / span, (body % span) | (entry & SLIGHT)]
    })
}
