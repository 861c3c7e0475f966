//! The pairs of free balls that were near in a pass, and what each did.

use bytemuck::Zeroable;
use glam::Vec2;

use super::colours::{Images, PairPlaces};
use crate::pipeline::Deepest;
use crate::pipeline::narrowphase::{Contact, Kind};
use crate::pipeline::solver::SolvedContact;
use crate::simd::{BATCH, Column, prefetch_at};
use crate::store::{Image, Store, Wrap};

#[derive(Clone, Default)]
pub(crate) struct ActivePairs {
    /// The slot that the balls are counted from.
    first: usize,
    pub(super) batches: Vec<ActiveBatch>,
    pub(super) labels: Vec<Label>,
    /// By batch: the impulses so far along the tangent. Empty without friction.
    pub(super) tangents: Vec<Column>,
    pub(super) deepest: Deepest,
}

#[derive(Clone, Copy)]
pub(super) struct ActiveBatch {
    pub balls: PairPlaces,
    /// The impulses so far.
    pub total: Column,
}

#[derive(Clone, Copy)]
pub(super) struct Label {
    pub images: Images,
    /// A bit for each lane that touched.
    pub touching: u16,
    pub len: u8,
    pub colour: u8,
    /// It runs lane by lane.
    pub scalar: bool,
}

impl ActivePairs {
    pub(super) fn reset(&mut self, first: usize) {
        (self.first, self.deepest) = (first, Deepest::default());
        self.batches.clear();
        self.labels.clear();
        self.tangents.clear();
    }

    /// Returns the new batch's number.
    #[inline(always)]
    pub(super) fn push(&mut self, balls: PairPlaces, label: Label) -> usize {
        prefetch_at(self.batches.spare_capacity_mut(), 2);
        self.batches.push(ActiveBatch { balls, total: Column::default() });
        self.labels.push(label);
        self.labels.len() - 1
    }

    pub fn touching(&self) -> usize {
        self.labels.iter().map(|label| label.touching.count_ones() as usize).sum()
    }

    pub fn colours(&self) -> usize {
        self.labels.chunk_by(|a, b| a.colour == b.colour).count()
    }

    /// A pair that touched, as the balls lie now.
    pub fn contact(&self, store: &Store, wrap: Wrap, batch: usize, lane: usize) -> SolvedContact {
        let tangent = self.tangents.get(batch).map_or(0.0, |totals| totals.0[lane]);
        let (batch, label) = (&self.batches[batch], &self.labels[batch]);
        let slots = batch.balls.each_ref().map(|places| self.first + places.get(lane));
        let contact = contact(store, wrap, slots, label.images[lane].map(i32::from).into());
        SolvedContact {
            contact,
            colliders: [contact.a, contact.b],
            impulses: [batch.total.0[lane], 0.0, tangent],
            colour: label.colour.into(),
        }
    }

    /// Follows a sort of the store.
    pub fn renumber(&mut self, target: impl Fn(u32) -> u32) {
        for places in self.batches.iter_mut().flat_map(|batch| &mut batch.balls) {
            (0..BATCH).for_each(|lane| places.set(lane, target((self.first + places.get(lane)) as u32) as usize));
        }
        self.first = 0;
    }
}

fn contact(store: &Store, wrap: Wrap, slots: [usize; 2], image: Image) -> Contact {
    let [a, b] = slots.map(|slot| &store.catalog.shape_data[slot]);
    let (contact_distance, direct) = (a.radius + b.radius, store.centre(slots[1]) - store.centre(slots[0]));
    // Either may have crossed an edge since.
    let apart = Some(direct + wrap.shift(image)).filter(|apart| apart.length() < 1.5 * f64::from(contact_distance));
    let apart = apart.unwrap_or_else(|| wrap.shortest(direct)).as_vec2();
    let separation = apart.length() - contact_distance;
    Contact {
        normal: apart.normalize_or(Vec2::X),
        separation,
        tangent_arm_a: a.radius + separation / 2.0,
        tangent_arm_b: -(b.radius + separation / 2.0),
        a: slots[0] as u32,
        b: slots[1] as u32,
        tag: Kind::FREE_POINT.tag(),
        slop: a.slop.min(b.slop),
        ..Zeroable::zeroed()
    }
}
