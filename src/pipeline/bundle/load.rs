//! From the worlds' stores to the merged one.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Zeroable;

use super::{Merged, SMALL, Share};
use crate::geometry::Hulls;
use crate::pipeline::Simulation;
use crate::pipeline::broadphase::{CLASSES, Pair};
use crate::pipeline::solver::Gravity;
use crate::simd::{BATCH, Row};
use crate::store::{BodyRecord, Catalog, Detail, Flags, Frame, JointBits, JointRecord, Layout, NONE, Store};

/// Inactive colliders of one world that are looked at before another is copied.
const RECENT: usize = 8;

/// Copies one world.
struct Loader<'a> {
    world: &'a Simulation,
    number: u32,
    /// Where its tile goes, and its first inactive collider.
    first: usize,
    first_inactive: usize,
    pose: [&'a mut [f64]; 3],
    motion: &'a mut [Row],
    frame: &'a mut [Frame],
    /// Its `used` counts the inactive slots.
    catalog: &'a mut Catalog,
    homes: &'a mut [[u32; 2]],
    gravities: &'a mut [Row],
}

impl Merged {
    /// Copies the awake colliders, the pairs and the joints. Returns where each class of pairs is, but for those of the worlds
    /// that have a bit in `recycled`. Only the solver needs theirs, so they come last.
    pub(super) fn load(&mut self, worlds: &[&mut Simulation], recycled: u32) -> [Range<usize>; CLASSES.len()] {
        self.make_room(worlds);
        let lists = || worlds.iter().map(|world| &world.state.broadphase.lists[0]);
        let mut end = 0;
        let classes = std::array::from_fn(|class| {
            let (start, due) = (end, lists().enumerate().filter(|(number, _)| recycled >> number & 1 == 0));
            end += due.map(|(_, list)| list.class(class).len()).sum::<usize>();
            start..end
        });
        let (mut next, pairs) = (classes.clone().map(|class| class.start), &mut self.pairs[0].pairs);
        pairs.resize(lists().map(|list| list.pairs.len()).sum(), Pair::zeroed());
        self.pair_places.clear();
        self.shares.clear();

        let Store { x, y, angle, motion, frame, joint_states, catalog, .. } = &mut self.store;
        let catalog = Arc::make_mut(catalog);
        let (mut first, homes, gravities) = (catalog.layout.base, &mut self.homes, &mut self.gravities);
        for (number, (world, list)) in (0..).zip(worlds.iter().zip(lists())) {
            let (joint, pair_place, layout) = (joint_states.len(), self.pair_places.len(), world.state.store.layout());
            self.shares.push(Share { slot: first, joint, pair_place, seat: 0 });
            let (pose, motion, frame) = ([&mut x[..], &mut y[..], &mut angle[..]], &mut motion[..], &mut frame[..]);
            let first_inactive = catalog.used;
            let mut loader =
                Loader { world, number, first, first_inactive, pose, motion, frame, catalog, homes, gravities };
            loader.copy_slots(layout.base, first, layout.len());
            loader.copy_joints(joint_states);
            for (pair, index) in list.pairs.iter().zip(0..) {
                let place = if recycled >> number & 1 == 0 { &mut next[pair.class()] } else { &mut end };
                pairs[*place] = Pair { a: loader.adopt(pair.a), b: loader.adopt(pair.b), region: index, ..*pair };
                self.pair_places.push(*place as u32);
                *place += 1;
            }
            first += layout.len();
        }
        classes
    }

    /// Lays out the store, and empties its lists.
    fn make_room(&mut self, worlds: &[&mut Simulation]) {
        let states = || worlds.iter().map(|world| &world.state);
        let ends = states().map(|state| state.broadphase.pairs() + 2 * state.store.catalog.joints.len());
        let base = (1 + ends.sum::<usize>()).next_multiple_of(BATCH);
        let layout =
            Layout { base, tiles: 1, tile_len: states().map(|state| state.store.layout().len()).sum(), has_cut: false };
        if self.homes.len() < layout.end() {
            self.store.resize(layout.end());
            self.homes.resize(layout.end(), [0; 2]);
        }
        self.gravities.clear();
        if worlds.iter().any(|world| world.margins.gravity != worlds[0].margins.gravity) {
            self.gravities.resize(layout.end(), [0.0; 4]);
        }
        self.store.count_new_layout();
        self.store.joint_states.clear();
        let catalog = self.store.edit();
        (catalog.layout, catalog.used) = (layout, 1);
        catalog.seen =
            states().fold(Flags::default(), |seen, state| seen | state.store.catalog.seen).without(Flags::PARTS);
        catalog.hulls.rows.truncate(Hulls::span(Hulls::SQUARE).end);
        catalog.root_of.truncate(0);
        catalog.details.clear();
        catalog.bodies.clear();
        catalog.joints.clear();
    }
}

impl Loader<'_> {
    /// Where a collider of the world is here.
    #[inline(always)]
    fn adopt(&mut self, slot: u32) -> u32 {
        match (slot as usize).checked_sub(self.world.state.store.layout().base) {
            Some(row) => (self.first + row) as u32,
            None => self.adopt_inactive(slot),
        }
    }

    /// It is copied, as a body of its own.
    fn adopt_inactive(&mut self, slot: u32) -> u32 {
        let next = self.catalog.used;
        let mut recent = next.saturating_sub(RECENT).max(self.first_inactive)..next;
        recent.rfind(|&copy| self.homes[copy][1] == slot).unwrap_or_else(|| {
            self.copy_slots(slot as usize, next, 1);
            (self.catalog.shape_data[next].root, self.catalog.used) = (next as u32, next + 1);
            next
        }) as u32
    }

    /// Copies what the narrowphase and the solver read of `len` colliders.
    #[inline(always)]
    fn copy_slots(&mut self, from: usize, to: usize, len: usize) {
        let (source, target, world, catalog) = (from..from + len, to..to + len, self.world, &mut *self.catalog);
        let home = &world.state.store;
        self.frame[target.clone()].copy_from_slice(&home.frame[source.clone()]);
        self.motion[target.clone()].copy_from_slice(&home.motion[source.clone()]);
        catalog.inertia[target.clone()].copy_from_slice(&home.catalog.inertia[source.clone()]);
        catalog.collider[target.clone()].copy_from_slice(&home.catalog.collider[source.clone()]);
        catalog.cover[target.clone()].copy_from_slice(&home.catalog.cover[source.clone()]);
        for (shape_data, own) in
            catalog.shape_data[target.clone()].iter_mut().zip(&home.catalog.shape_data[source.clone()])
        {
            *shape_data = *own;
            shape_data.root = own.root.wrapping_add(to.wrapping_sub(from) as u32);
            if own.hull > Hulls::SQUARE {
                shape_data.hull = catalog.hulls.append(home.catalog.hulls.get(own.hull));
            }
        }
        self.homes[target.clone()].iter_mut().zip(from as u32..).for_each(|(home, slot)| *home = [self.number, slot]);
        if let Some(rows) = self.gravities.get_mut(target.clone()) {
            let [x, y, length, _] = Gravity::row(world.margins.gravity);
            rows.fill([x, y, length, world.model.request(&world.margins).margin]);
        }
        if catalog.seen.has(Flags::CONVEYS) || !world.state.settings.pair_materials.is_empty() {
            for (from, to) in source.zip(target) {
                let &Detail { surface_speed, material_id, .. } = home.catalog.detail(from);
                catalog.collider[to].detail = NONE;
                catalog.set_detail(to, Detail { surface_speed, material_id, ..Detail::PLAIN });
            }
        }
    }

    /// Bodies are numbered as the joints name them, so that like worlds give like lists whatever their slots.
    fn copy_joints(&mut self, states: &mut Vec<JointBits>) {
        let (home, first) = (&self.world.state.store, states.len() as u32);
        if home.joint_states.is_empty() {
            return;
        }
        states.extend_from_slice(&home.joint_states);
        let mut known = [NONE; SMALL];
        for (joint, record) in (0..).zip(home.catalog.joints.records.iter()) {
            let mut copy = JointRecord { coupled: record.coupled.map(|joint| joint.saturating_add(first)), ..*record };
            for body in copy.bodies.iter_mut().filter(|_| home.catalog.joints.is_live(joint)) {
                let mut inactive = NONE;
                let known =
                    known.get_mut(home.root_of(*body).wrapping_sub(home.layout().base)).unwrap_or(&mut inactive);
                if *known == NONE {
                    *known = self.copy_body(*body);
                }
                *body = *known;
            }
            self.catalog.joints.records.push(copy);
            self.catalog.joints.generations.push(home.catalog.joints.generations[joint as usize]);
        }
    }

    fn copy_body(&mut self, body: u32) -> u32 {
        let home = &self.world.state.store;
        let (from, root) = (home.root_of(body), self.adopt(home.root_of(body) as u32));
        self.pose
            .iter_mut()
            .zip([&home.x, &home.y, &home.angle])
            .for_each(|(ours, own)| ours[root as usize] = own[from]);
        self.catalog.root_of.push(root);
        self.catalog.bodies.insert(BodyRecord { first_joint: NONE, ..home.catalog.bodies[body] }).index
    }
}
