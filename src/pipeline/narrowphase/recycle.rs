//! Contact recycling, an idea from Box2D: a region whose bodies are all still keeps its contacts and their colours.
//!
//! ```text
//! s += n · (Δx_b - Δx_a) + Δθ_b (r_b × n) - Δθ_a (r_a × n)        as within a step
//! ```
//!
//! Its bodies cannot cross the contacts' margin before all are made anew, so none is missed. An edit restarts a body's
//! time at rest, which ends the recycling around it.

use std::ops::Range;

use bytemuck::Zeroable;

use super::{Contact, ContactList};
use crate::pipeline::Deepest;
use crate::pipeline::broadphase::PairList;
use crate::profile::zone;
use crate::simd::{BATCH, Row, prefetch};
use crate::store::{Layout, Store};
use crate::tasks::{Scheduler, each};

/// Steps for which a body must have been still: the one that made the contacts, and the one before.
const STILL_STEPS: f32 = 1.5;

/// The revisions of the layout, the static bodies and a region's pairs.
pub(super) type Stamp = [u64; 3];

#[derive(Default)]
pub(crate) struct Recycler {
    /// By tile: the last step's displacements if all its bodies were still, or else none.
    displacements: Vec<Vec<Row>>,
    static_edits: u64,
}

/// The contacts that the next step may recycle, by region. Those of a region that has none are empty.
#[derive(Clone, Default)]
pub(crate) struct Recyclable(pub Vec<Vec<Contact>>);

/// Where the contacts of a list come from.
#[derive(Clone, Copy, Default)]
pub(crate) enum Source {
    #[default]
    Kernel,
    /// The last step, whose colours still hold.
    Recycled(Deepest),
    /// A snapshot. They are as the bodies lie, and have no colours.
    Restored,
}

/// Whether all dynamic bodies with their root in `slots` are. The other slots' timers mean nothing.
fn is_still(store: &Store, slots: Range<usize>, dt: f32) -> bool {
    slots.step_by(BATCH).all(|first| {
        let times = &store.still[first / BATCH].0;
        let is_long = |time: f32| time >= STILL_STEPS * dt;
        times.iter().fold(true, |all, &time| all & is_long(time))
            || times.iter().zip(&store.motion[first..]).all(|(&time, motion)| is_long(time) || motion[3] == 0.0)
    })
}

/// Whether a region was still in the last step, and so may be still for long enough after this one.
pub(super) fn is_settling(store: &Store, region: usize, dt: f32) -> bool {
    is_still(store, store.layout().region_slots(region), dt * (1.0 - 1.0 / STILL_STEPS))
}

fn tiles_of(layout: Layout, region: usize) -> Range<usize> {
    let slots = layout.region_slots(region);
    layout.tile_of(slots.start)..layout.tile_of(slots.end - 1) + 1
}

impl Recycler {
    pub fn prefetch(&self) {
        prefetch(&self.displacements);
    }

    /// A static body has changed, which its pairs need not show.
    pub fn note_static_edit(&mut self) {
        self.static_edits += 1;
    }

    pub(super) fn stamp(&self, store: &Store, list: &PairList) -> Stamp {
        [store.revision.layout, self.static_edits, list.changes]
    }

    /// Keeps the displacements of the tiles that are still. Without any, nothing is recycled in the next step.
    pub fn record(&mut self, scheduler: &Scheduler, store: &Store, displacement: Option<&[Row]>, dt: f32) {
        let layout = store.layout();
        self.displacements.resize_with(layout.tiles, Vec::new);
        self.displacements.iter_mut().for_each(Vec::clear);
        // One leaf of each tile shows a lively world, and spares it the phase.
        let may_be_still =
            || layout.slots().step_by(layout.tile_len.max(1)).any(|slot| is_still(store, slot..slot + BATCH, dt));
        let Some(displacement) = displacement.filter(|_| may_be_still()) else { return };
        scheduler.run(zone!("keep displacements"), each(&mut self.displacements), |tile, kept| {
            if is_still(store, layout.tile_slots(tile), dt) {
                kept.extend_from_slice(&displacement[tile * layout.tile_len..][..layout.tile_len]);
            }
        });
    }

    /// Whether a region's contacts can be brought up to date.
    fn can_follow(&self, store: &Store, region: usize, list: &PairList, contacts: &ContactList) -> bool {
        let has_rows = || self.displacements[tiles_of(store.layout(), region)].iter().all(|rows| !rows.is_empty());
        contacts.stamp == Some(self.stamp(store, list)) && (matches!(contacts.source, Source::Restored) || has_rows())
    }

    /// Brings a region's contacts up to date, if it can keep them.
    pub(super) fn recycle(
        &self,
        store: &Store,
        region: usize,
        list: &PairList,
        contacts: &mut ContactList,
        dt: f32,
    ) -> bool {
        if !(self.can_follow(store, region, list, contacts) && is_still(store, store.layout().region_slots(region), dt))
        {
            return false;
        }
        contacts.source = match contacts.source {
            Source::Restored => Source::Kernel,
            _ => Source::Recycled(self.follow(store.layout(), region, &mut contacts.records[1..contacts.end])),
        };
        true
    }

    fn follow(&self, layout: Layout, region: usize, contacts: &mut [Contact]) -> Deepest {
        let first = layout.region_slots(region).start;
        match &self.displacements[tiles_of(layout, region)] {
            [rows] => follow(contacts, |slot| rows[slot - first]),
            tiles => follow(contacts, |slot| tiles[(slot - first) / layout.tile_len][(slot - first) % layout.tile_len]),
        }
    }

    /// Copies the contacts that the next step may recycle, as they will be then.
    pub fn save(&self, store: &Store, lists: &[PairList], contacts: &[ContactList], saved: &mut Recyclable) {
        saved.0.resize_with(lists.len(), Vec::new);
        saved.0.iter_mut().for_each(Vec::clear);
        for (region, ((list, contacts), saved)) in lists.iter().zip(contacts).zip(&mut saved.0).enumerate() {
            if self.can_follow(store, region, list, contacts) {
                saved.extend_from_slice(&contacts.records()[1..]);
                if !matches!(contacts.source, Source::Restored) {
                    self.follow(store.layout(), region, saved);
                }
            }
        }
    }

    /// The reverse of [`Recycler::save`].
    pub fn restore(&self, store: &Store, lists: &[PairList], contacts: &mut Vec<ContactList>, saved: &Recyclable) {
        contacts.resize_with(lists.len(), ContactList::default);
        for (region, ((list, contacts), saved)) in lists.iter().zip(contacts).zip(&saved.0).enumerate() {
            contacts.clear();
            if !saved.is_empty() {
                contacts.records.clear();
                contacts.records.push(Contact::zeroed());
                contacts.records.extend_from_slice(saved);
                contacts.end = contacts.records.len();
                contacts.seal(store, store.layout().region_slots(region).start, &list.pairs);
                (contacts.stamp, contacts.source) = (Some(self.stamp(store, list)), Source::Restored);
            }
        }
    }
}

#[inline(always)]
fn follow(contacts: &mut [Contact], displacement: impl Fn(usize) -> Row) -> Deepest {
    let mut deepest = Deepest::default();
    for contact in contacts {
        let [ax, ay, turn_a, _] = if contact.kind().is_free() { displacement(contact.a as usize) } else { [0.0; 4] };
        let [bx, by, turn_b, _] = displacement(contact.b as usize);
        let along = contact.normal.x * (bx - ax) + contact.normal.y * (by - ay);
        contact.separation += along + (turn_b * contact.arms[1] - turn_a * contact.arms[0]);
        contact.second_separation += along + (turn_b * contact.second_arms[1] - turn_a * contact.second_arms[0]);
        deepest.consider(contact);
    }
    deepest
}
