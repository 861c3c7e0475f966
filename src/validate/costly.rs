//! The validators that only tests can afford: the indices against ones built anew, and the pairs against other
//! searches.

use std::collections::BTreeSet;

use rstar::{RTree, RTreeObject};

use super::pairs::{PairKey, pair_key};
use super::slots::live_slots;
use super::{Verdict, Visited, ensure};
use crate::geometry::Node;
use crate::models::particles::{Particles, PersistentColouring};
use crate::models::soft::Soft;
use crate::pipeline::Simulation;
use crate::pipeline::broadphase::{CLASSES, Entry, Pair, Tree, entry};
use crate::simd::BATCH;
use crate::store::{Era, Flags, Image};
use crate::tasks::Scheduler;

impl Simulation {
    /// Every validator but the quadratic one.
    pub(super) fn validate(&self) -> Verdict {
        super::state(&self.state)?;
        super::aabbs(&self.state, self.wrap)?;
        self.validate_tiles()?;
        self.validate_inactive()?;
        let boxes = self.searched_slots().map(|slot| entry(self.state.store.previous_aabb(slot), slot as u32));
        let tree = RTree::bulk_load(boxes.collect());
        self.validate_pairs_among(|slot, image| {
            let around = self.state.store.previous_aabb(slot).shifted(-self.wrap.box_shift(image)).grown(1e-3);
            tree.locate_in_envelope_intersecting(around.envelope()).map(|entry| entry.data as usize).collect()
        })
    }

    pub(super) fn validate_pairs_by_brute_force(&self) -> Verdict {
        let all: Vec<_> = self.searched_slots().collect();
        self.validate_pairs_among(|_, _| all.clone())
    }

    fn searched_slots(&self) -> impl Iterator<Item = usize> {
        live_slots(&self.state.store).filter(|&slot| !self.state.store.previous_aabb(slot).is_empty())
    }

    /// A pair is listed exactly if its colliders may meet and their previous boxes are near.
    fn validate_pairs_among(&self, candidates: impl Fn(usize, Image) -> Vec<usize>) -> Verdict {
        let (store, broadphase) = (&self.state.store, &self.state.broadphase);
        let asleep = self.state.sleeping.islands.records.iter().flat_map(|island| &island.pairs);
        let pairs = broadphase.lists.iter().flat_map(|list| &list.pairs).chain(&broadphase.woken_pairs).chain(asleep);
        let mut listed: BTreeSet<PairKey> = pairs
            .filter(|pair| !pair.is_stale(store))
            .map(|pair| pair_key(pair.a, pair.b, pair.image_of_b()))
            .collect();
        for (a, image) in self.searched_slots().flat_map(|a| self.wrap.images().map(move |image| (a, image))) {
            for b in candidates(a, image).into_iter().filter(|&b| a < b) {
                // Across an edge, rounding can make it matter which of the two is shifted.
                let shift = self.wrap.box_shift(image);
                let mut ways = [(b, shift, a), (a, -shift, b)];
                // A static collider is always the one.
                if let Some(&way) = ways.iter().find(|way| store.flags(way.0).has(Flags::STATIC)) {
                    ways = [way; 2];
                }
                let overlaps = ways.map(|(shifted, shift, other)| store.are_near(Era::Previous, shifted, shift, other));
                if overlaps != [false; 2]
                    && store.should_collide(a, b)
                    && !(store.flags(a) & store.flags(b)).has(Flags::STATIC)
                {
                    let found = listed.remove(&pair_key(a as u32, b as u32, image));
                    ensure!(found || overlaps != [true; 2], "slots {a} and {b} meet in image {image}, but are no pair");
                }
            }
        }
        ensure!(listed.is_empty(), "these pairs should not be listed: {listed:?}");
        Ok(())
    }

    fn validate_tiles(&self) -> Verdict {
        let (kept, layout, mut built) = (&self.state.broadphase.tree, self.state.store.layout(), Tree::default());
        built.reset(layout);
        built.refit(&Scheduler::default(), self.isa, &self.state.store);
        let same =
            |one: &[Node], two: &[Node]| bytemuck::cast_slice::<_, f32>(one) == bytemuck::cast_slice::<_, f32>(two);
        ensure!(kept.tiles.len() == layout.tiles && same(&kept.top, &built.top), "the top of the tree is stale");
        for (tile, (kept, built)) in kept.tiles.iter().zip(&built.tiles).enumerate() {
            let boxes = same(&kept.branches, &built.branches) && same(&[kept.root], &[built.root]);
            let marks = (kept.moved, kept.moves, kept.bounds) == (built.moved, built.moves, built.bounds);
            ensure!(boxes && marks, "the tree of tile {tile} is stale");
        }
        for (region, list) in self.state.broadphase.lists.iter().enumerate() {
            let classes = (0..CLASSES.len()).flat_map(|class| list.class(class).map(move |_| class));
            ensure!(classes.eq(list.pairs.iter().map(Pair::class)), "the classes of region {region} are stale");
        }
        Ok(())
    }

    fn validate_inactive(&self) -> Verdict {
        let (store, sleeping) = (&self.state.store, &self.state.sleeping);
        let holds = |trees: Vec<&RTree<Entry>>, expected: Vec<Entry>| {
            let mut found: Vec<_> = trees.into_iter().flatten().map(|entry| (entry.data, entry.envelope())).collect();
            found.sort_by_key(|&(data, _)| data);
            found.into_iter().eq(expected.iter().map(|entry| (entry.data, entry.envelope())))
        };
        let statics = (0..store.layout().base).filter(|&slot| store.flags(slot).has(Flags::STATIC));
        let statics = statics.map(|slot| entry(store.fat_aabb(slot), slot as u32));
        ensure!(
            holds(vec![&self.state.broadphase.statics.tree], statics.collect()),
            "the tree of static colliders is stale"
        );
        let islands = sleeping.islands.keys().map(|key| entry(sleeping.islands[key.index].bounds(), key.index));
        let forest = sleeping.forest.0.iter().map(|(_, tree)| tree).collect();
        ensure!(holds(forest, islands.collect()), "the trees of the islands are stale");
        let touching: usize = sleeping.islands.records.iter().map(|island| island.contacts.pairs).sum();
        ensure!(touching == sleeping.touching, "the count of sleeping contacts is wrong");
        let deepest = sleeping.islands.records.iter().map(|island| island.contacts.deepest()).max();
        ensure!(deepest.unwrap_or_default() == sleeping.deepest(), "the overlaps of the islands are stale");
        Ok(())
    }

    /// In the last pass, each contact was in one lane, and the lanes that ran side by side shared no moving body.
    pub(super) fn validate_batches(&self) -> Verdict {
        for (region, (contacts, plan)) in self.solved.contacts.iter().zip(&self.solved.plans).enumerate() {
            let contacts: Vec<_> = contacts.constraints().collect();
            let (mut solved, mut count) = (Visited::new(contacts.len() + 1), 0);
            for batch in &plan.batches {
                let (members, idle) = batch.members.split_at(batch.len.into());
                ensure!(idle.iter().all(|&member| member == 0), "an idle lane of region {region} has a contact");
                let mut moving = BTreeSet::new();
                for member in members.iter().map(|&member| member as usize) {
                    ensure!(member != 0 && solved.visit(member), "contact {member} of region {region} is solved twice");
                    let (a, b, kind) = contacts[member - 1];
                    let alone = moving.insert(b) && (!kind.is_free() || moving.insert(a));
                    ensure!(alone || batch.scalar, "two lanes of region {region} share a body");
                    ensure!(kind == batch.kind, "contact {member} of region {region} has the wrong kernel");
                }
                count += members.len();
            }
            ensure!(count == contacts.len(), "a contact of region {region} is in no batch");
        }
        (&*self.model as &dyn std::any::Any).downcast_ref::<Particles<Soft>>().map_or(Ok(()), |soft| {
            (0..).zip(soft.colourings()).try_for_each(|(region, colouring)| validate_colours(region, colouring))
        })
    }
}

/// The same for the soft model's persistent colouring.
pub(super) fn validate_colours(region: usize, neighbours: &PersistentColouring) -> Verdict {
    let mut pairs = BTreeSet::new();
    for (number, colour, shared) in neighbours.colours() {
        let mut balls = BTreeSet::new();
        for (batch, lane) in (0..colour.len).map(|pair| (pair / BATCH, pair % BATCH)) {
            let [a, b] = colour.pairs[batch].map(|places| places.get(lane));
            let image = colour.images.get(batch).map_or([0; 2], |images| images[lane]);
            ensure!(pairs.insert((a, b, image)), "balls {a} and {b} of region {region} are coloured twice");
            ensure!(shared || (balls.insert(a) && balls.insert(b)), "colour {number} of region {region} shares a ball");
        }
    }
    Ok(())
}
