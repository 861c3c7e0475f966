//! All that one region has in a pass.

use super::balls::Balls;
use super::batch::{Batches, PairSource};
use super::colours::PersistentColouring;
use super::filter::filter_pairs;
use super::law::Law;
use super::push::Substep;
use super::walls::Walls;
use crate::Settings;
use crate::pipeline::broadphase::PairList;
use crate::pipeline::colouring::Plan;
use crate::pipeline::narrowphase::ContactList;
use crate::pipeline::solver::Outcomes;
use crate::pipeline::solver::rows::Bodies;
use crate::simd::{BATCH, Isa, Row, prefetch, with_simd};
use crate::store::{Store, Wrap};

pub(super) struct Region<K: Law> {
    pub colouring: PersistentColouring,
    pub batches: Batches<K>,
    /// These two are lent to it for the length of a pass.
    pub list: PairList,
    pub outcomes: Outcomes,
    /// Only a tile has these two.
    pub walls: Walls<K>,
    pub balls: Balls,
}

/// What all regions are prepared from. The slices are by region.
pub(super) struct RegionSource<'a, K> {
    pub isa: Isa,
    pub law: &'a K,
    pub settings: &'a Settings,
    pub store: &'a Store,
    pub wrap: Wrap,
    pub contacts: &'a [ContactList],
    pub plans: &'a [Plan],
}

impl<K: Law> Default for Region<K> {
    fn default() -> Self {
        let (colouring, batches, list, outcomes, walls, balls) = Default::default();
        Self { colouring, batches, list, outcomes, walls, balls }
    }
}

impl<K: Law> Region<K> {
    pub fn is_busy(&self) -> bool {
        !self.batches.active.labels.is_empty()
    }

    /// The rows are those of its own slots.
    pub fn prepare(&mut self, source: &RegionSource<K>, number: usize, swept_circles: &[Row], balls: &[Row]) {
        let (&RegionSource { isa, law, settings, store, wrap, .. }, plan) = (source, &source.plans[number]);
        let slots = store.layout().region_slots(number);
        let pairs =
            PairSource { settings, store, pairs: &self.list.pairs, swept_circles, balls, first: slots.start, wrap };
        if K::GRIPS && number < store.layout().tiles {
            // They are read in the order of the colours.
            prefetch(&store.catalog.shape_data[slots.clone()]);
        }
        self.outcomes.reset(plan);
        self.batches.active.reset(slots.start);
        self.colouring.follow(&self.list, store.revision, slots, K::GRIPS);
        with_simd!(isa, |l| filter_pairs(l, law, &self.colouring, &pairs, &mut self.batches));
        self.walls.prepare(law, &pairs, &source.contacts[number], plan);
    }

    pub fn push(&mut self, isa: Isa, substep: &Substep<K>, bodies: &mut Bodies) {
        if bodies.spare.len() < 2 * BATCH * self.batches.active.batches.len() {
            prefetch(bodies.spare);
            prefetch(if K::GRIPS { bodies.velocity } else { &[] });
        }
        with_simd!(isa, |l| self.batches.run(l, substep, bodies));
    }

    pub fn report(&mut self) {
        self.batches.write_back(&mut self.list.pairs);
        self.walls.report(&mut self.outcomes, &mut self.list.pairs);
    }
}
