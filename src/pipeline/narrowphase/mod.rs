//! The narrowphase: from each region's pairs to its contacts, a vector of pairs at a time.
//!
//! Contacts are *speculative*: a pair that is apart but will touch within the step is a contact too, and the solver
//! lets it close the separation and no more. Where such a pair also moves sideways, the kernel runs again at the moment
//! of touch, so the normal is the one at impact and a near miss is a miss.

mod buried;
mod contact;
mod kernel;
mod recycle;

pub(crate) use contact::{Contact, ContactList, Kind};
pub(crate) use kernel::any_direction;
pub(crate) use recycle::{Recyclable, Recycler, Source};

use std::ops::Range;

use crate::Settings;
use crate::pipeline::Margins;
use crate::pipeline::broadphase::{CLASSES, Pair, PairList, Statics, Tree};
use crate::profile::zone;
use crate::simd::{Column, Isa, Row, prefetch, with_simd};
use crate::store::{Store, Wrap};
use crate::tasks::{Scheduler, each};
use crate::tuning::CONTACT_MARGIN;
use kernel::Kernel;

/// What a contact model wants to know of the pairs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    /// Up to two points, which follow the bodies' spin and keep their impulses. Otherwise a contact is one plane.
    pub manifolds: bool,
    /// Whether a still region may keep its contacts from step to step.
    pub recycles: bool,
    /// Whether a pair is looked at as it will be at the moment of impact, and dropped if it only grazes.
    pub at_impact: bool,
    /// The model reads the pairs of the earlier classes by itself.
    pub first_class: usize,
    /// A pair that is not closing is a contact within a margin: this share of its radii...
    pub margin_radii: f32,
    /// ...and so many slops...
    pub margin_slops: f32,
    /// ...and this distance.
    pub margin: f32,
}

impl Request {
    /// For a model that is given every contact, with a margin for what gravity can add meanwhile.
    pub fn speculative(margins: &Margins, manifolds: bool) -> Self {
        let margin = margins.gravity.length() * margins.horizon * margins.horizon;
        Self {
            manifolds,
            recycles: false,
            at_impact: true,
            first_class: 0,
            margin_radii: 0.0,
            margin_slops: CONTACT_MARGIN,
            margin,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Narrowphase<'a> {
    pub settings: &'a Settings,
    pub store: &'a Store,
    pub statics: &'a Statics,
    pub tree: &'a Tree,
    pub margins: Margins,
    pub request: Request,
    pub wrap: Wrap,
    pub recycler: &'a Recycler,
    /// If the store is that of a [bundle](super::bundle).
    pub homes: Option<&'a Homes<'a>>,
}

/// Where the colliders of a bundle come from.
pub(crate) struct Homes<'a> {
    pub stages: &'a [Narrowphase<'a>],
    /// By slot: the number of its world, and its slot there.
    pub slots: &'a [[u32; 2]],
    /// By slot: its world's [`Request::margin`], last in the row. Empty if all have the same.
    pub margins: &'a [Row],
}

impl Narrowphase<'_> {
    pub fn run(&self, scheduler: &Scheduler, isa: Isa, lists: &mut [PairList], contacts: &mut [ContactList]) {
        scheduler.run(zone!("collide"), (each(lists), each(contacts)), |region, (list, contacts)| {
            let Some(is_settling) = self.begin(region, list, contacts) else { return };
            let (slots, classes) =
                (self.store.layout().region_slots(region), std::array::from_fn(|class| list.class(class)));
            // Pairs are in no order, so the CPU cannot guess which colliders come next.
            if 2 * (list.pairs.len() - list.class(self.request.first_class).start) > slots.len() {
                prefetch(&self.store.frame[slots.clone()]);
                prefetch(&self.store.catalog.shape_data[slots.clone()]);
                prefetch(&self.store.motion[slots]);
            }
            let can_wait = self.collide(isa, &mut list.pairs, classes, contacts, is_settling.into());
            self.finish(region, list, contacts, can_wait != 0);
        });
    }

    /// Recycles a region's contacts. Or else empties its list, and says whether the new ones may be recycled in turn.
    pub fn begin(&self, region: usize, list: &PairList, contacts: &mut ContactList) -> Option<bool> {
        if self.recycler.recycle(self.store, region, list, contacts, self.margins.horizon) {
            return None;
        }
        contacts.clear();
        Some(self.request.recycles && recycle::is_settling(self.store, region, self.margins.horizon))
    }

    /// Lists the contacts of some pairs. `settling` has a bit for each world, and those are returned whose pairs can all go
    /// unseen for a while.
    pub fn collide(
        &self,
        isa: Isa,
        pairs: &mut [Pair],
        mut classes: [Range<usize>; CLASSES.len()],
        out: &mut ContactList,
        settling: u32,
    ) -> u32 {
        // The first two classes share a kernel.
        classes[1].start = classes[self.request.first_class].start;
        let mut kernel = Kernel { stage: self, pairs, out, recyclable: settling };
        macro_rules! each_class {
            ($($class:literal)*) => {$(
                if !classes[$class].is_empty() {
                    with_simd!(isa, |l| kernel.run::<_, $class>(l, classes[$class].clone()));
                }
            )*};
        }
        each_class!(1 2 3 4 5);
        kernel.recyclable
    }

    /// Closes a region's list.
    pub fn finish(&self, region: usize, list: &PairList, contacts: &mut ContactList, can_wait: bool) {
        let recyclable = can_wait && contacts.end > 1 && contacts.sunk.is_empty();
        contacts.stamp = recyclable.then(|| self.recycler.stamp(self.store, list));
        contacts.seal(self.store, self.store.layout().region_slots(region).start, &list.pairs);
        if !self.settings.pair_materials.is_empty() {
            self.apply_pair_materials(&list.pairs, &mut contacts.records[1..contacts.end]);
        }
    }

    /// The stage of the world that a collider is in, and its slot there.
    #[inline(always)]
    fn home(&self, slot: u32) -> (&Narrowphase<'_>, usize) {
        let Some(homes) = self.homes else { return (self, slot as usize) };
        let [world, slot] = homes.slots[slot as usize];
        (&homes.stages[world as usize], slot as usize)
    }

    fn apply_pair_materials(&self, pairs: &[Pair], contacts: &mut [Contact]) {
        for contact in contacts {
            let pair = &pairs[contact.pair()];
            if let Some(own) = self.settings.find_pair_material(self.store.catalog.material_ids([pair.a, pair.b])) {
                contact.friction = own.friction.map_or(contact.friction, |friction| friction as f32);
                contact.restitution = own.restitution.map_or(contact.restitution, |restitution| restitution as f32);
            }
        }
    }
}

/// For the pair in each lane: the speed at which its surfaces slide past each other while its bodies rest.
pub(crate) fn surface_speeds<'a>(store: &Store, pairs: impl Iterator<Item = &'a Pair>) -> Column {
    let mut speeds = Column::default();
    speeds.0.iter_mut().zip(pairs).for_each(|(speed, pair)| *speed = store.catalog.surface_speed([pair.a, pair.b]));
    speeds
}
