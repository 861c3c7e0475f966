//! Graph colouring: from a region's constraints to batches in which no two lanes share a moving body.
//!
//! Each region is coloured alone and greedily, so all are coloured in parallel. A body with more constraints than
//! there are colours, such as a plank under sand, leaves the rest to *scalar* batches, which run lane by lane.

use crate::pipeline::Deepest;
use crate::pipeline::narrowphase::{ContactList, Kind, Source};
use crate::profile::zone;
use crate::simd::{BATCH, Indices, prefetch};
use crate::store::Layout;
use crate::tasks::{Scheduler, each};

/// Colours for each kind of constraint. The bucket after them takes what is left.
pub(crate) const COLOURS: usize = 16;
const BUCKETS: usize = Kind::COUNT * (COLOURS + 1);
/// A colour with fewer members is quicker lane by lane.
pub(crate) const MIN_MEMBERS: u32 = 3;
/// Bodies this many slots apart share a record of their colours. That can cost a colour, but never correctness.
const TABLE: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Batch {
    /// The constraint in each lane. Idle lanes hold 0.
    pub members: Indices,
    pub len: u8,
    pub kind: Kind,
    /// Lanes may share bodies.
    pub scalar: bool,
    /// Among those of its kind.
    pub colour: u8,
}

/// One region's batches, in the order in which they run.
#[derive(Clone, Default)]
pub(crate) struct Plan {
    pub batches: Vec<Batch>,
    pub colours: usize,
    /// Constraints for which no colour was left.
    pub overflow: usize,
    /// Among the region's contacts.
    pub deepest: Deepest,
    /// For each body and kind, a bit for each colour that it has.
    taken: Vec<[u16; Kind::COUNT]>,
    /// Each constraint's bucket, and its rank there if that is a colour, which has at most [`TABLE`] members.
    ranks: Vec<[u16; 2]>,
}

impl Plan {
    /// Colours the constraints, which are numbered from 1. Each names two slots; an immovable body is left out by
    /// naming the other one twice.
    pub fn build(&mut self, span: usize, constraints: impl Iterator<Item = (u32, u32, Kind)>) {
        self.batches.clear();
        (self.colours, self.overflow) = (0, 0);
        if constraints.size_hint().1 == Some(0) {
            return;
        }
        self.taken.clear();
        self.taken.resize(table_len(span), [0; _]);
        let (taken, mut counts) = (&mut self.taken[..], [0_u32; BUCKETS]);
        let wrap = taken.len() - 1;
        self.ranks.clear();
        self.ranks.extend(constraints.map(|(a, b, kind)| {
            let (a, b, kind) = (a as usize & wrap, b as usize & wrap, usize::from(kind.0) % Kind::COUNT);
            let (colour, bit) = claim((taken[a][kind] | taken[b][kind]).into());
            taken[a][kind] |= bit as u16;
            taken[b][kind] |= bit as u16;
            let bucket = kind * (COLOURS + 1) + colour;
            debug_assert!(colour == COLOURS || counts[bucket] as usize <= TABLE, "a rank must fit in 16 bits");
            let rank = counts[bucket];
            counts[bucket] = rank + 1;
            [bucket as u16, rank as u16]
        }));

        // The place of each bucket's first member, counted in lanes.
        let mut next = [0; BUCKETS];
        for kind in 0..Kind::COUNT {
            let (first, mut leftover) = (kind * (COLOURS + 1), 0);
            // A colour is only used once all before it are.
            let buckets = first..first + counts[first..=first + COLOURS].iter().take_while(|&&count| count > 0).count();
            let is_scalar = |bucket: usize| counts[bucket] < MIN_MEMBERS || bucket == first + COLOURS;
            for bucket in buckets.clone().filter(|&bucket| !is_scalar(bucket)) {
                next[bucket] = self.batches.len() * BATCH;
                self.open(counts[bucket] as usize, Kind(kind as u8), bucket - first);
                self.colours += 1;
            }
            for bucket in buckets.filter(|&bucket| is_scalar(bucket)) {
                next[bucket] = self.batches.len() * BATCH + leftover;
                leftover += counts[bucket] as usize;
            }
            self.open(leftover, Kind(kind as u8), COLOURS);
            self.colours += usize::from(leftover > 0);
            self.overflow += counts[first + COLOURS] as usize;
        }
        let batches = &mut self.batches[..];
        for (constraint, rank) in (1..).zip(&self.ranks) {
            let [bucket, rank] = rank.map(usize::from);
            let mut place = next[bucket] + rank;
            if self.overflow > 0 && bucket % (COLOURS + 1) == COLOURS {
                place = next[bucket];
                next[bucket] += 1;
            }
            batches[place / BATCH].members[place % BATCH] = constraint;
        }
    }

    pub fn prefetch(&self) {
        prefetch(&self.batches);
        prefetch(&self.taken);
        prefetch(&self.ranks);
    }

    /// Appends batches for the members of a colour.
    pub fn open(&mut self, members: usize, kind: Kind, colour: usize) {
        let batch = |first: usize| Batch {
            members: [0; _],
            len: (members - first).min(BATCH) as u8,
            kind,
            scalar: colour == COLOURS,
            colour: colour as u8,
        };
        self.batches.extend((0..members).step_by(BATCH).map(batch));
    }
}

/// How many records of colours a region of `span` slots has: a power of two.
pub(crate) fn table_len(span: usize) -> usize {
    span.next_power_of_two().min(TABLE)
}

/// The lowest colour that is not `taken`, and its bit.
#[inline(always)]
pub(crate) fn claim(taken: u32) -> (usize, u32) {
    (taken.trailing_ones() as usize, !taken & taken.wrapping_add(1))
}

pub(crate) fn colour(scheduler: &Scheduler, layout: Layout, contacts: &[ContactList], plans: &mut Vec<Plan>) {
    plans.resize_with(contacts.len(), Plan::default);
    scheduler.run(zone!("colour"), each(plans), |region, plan| {
        if let Source::Recycled(deepest) = contacts[region].source {
            plan.deepest = deepest;
            return;
        }
        let (contacts, mut deepest) = (&contacts[region], Deepest::default());
        let constraints = contacts.constraints().zip(&contacts.records()[1..]).map(|(constraint, contact)| {
            deepest.consider(contact);
            constraint
        });
        plan.build(layout.region_slots(region).len(), constraints);
        plan.deepest = deepest;
    });
}
