//! The contacts between jointed bodies and immovable ones.
//!
//! A contact sees only its own body's mass, so a light limb would be driven deep into the ground by a heavy trunk
//! before its spring had built up the load. So each body's two nearest points are also hard *floors* in its group's
//! solve, a little below the surface. They are idle while the contacts cope.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::Vec2;

use super::super::constants::FLOOR_DEPTH;
use crate::pipeline::colouring::Plan;
use crate::pipeline::narrowphase::{Contact, ContactList};
use crate::pipeline::solver::Outcomes;
use crate::profile::zone;
use crate::simd::BATCH;
use crate::store::{Layout, Store};
use crate::tasks::{Scheduler, chunks, each};

/// What a slot holds: no jointed body, one that has no floors, or from this number on, a [`Footing`] of its tile.
const UNJOINTED: u32 = 0;
const NO_FLOORS: u32 = 1;
const FIRST_FOOTING: u32 = 2;

#[derive(Default)]
pub(in crate::models::rigid) struct Floors {
    layout: Layout,
    /// By slot of the tiles. Empty if there are no joints.
    slots: Vec<u32>,
    tiles: Vec<Vec<Footing>>,
}

/// A point of a contact.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    pub normal: Vec2,
    pub lever: f32,
    /// The surface's speed along the normal.
    pub rising: f32,
    /// How far the body may sink from where the step began.
    pub room: f32,
    separation: f32,
    /// The contact's batch, its lane, and the point.
    place: [u32; 3],
}

/// One body's floors, the nearer first.
pub(super) struct Footing {
    slot: usize,
    pub floors: [Floor; 2],
    /// The bits of the impulse that each has given in this step.
    pub impulses: [AtomicU32; 2],
}

impl Floor {
    pub const NONE: Self =
        Self { normal: Vec2::ZERO, lever: 0.0, rising: 0.0, room: 0.0, separation: f32::MAX, place: [0; 3] };

    fn new(store: &Store, contact: &Contact, place: [u32; 3]) -> Self {
        let points = [(contact.arms, contact.separation), (contact.second_arms, contact.second_separation)];
        let (([arm, lever], separation), [x, y, spin, _]) =
            (points[place[2] as usize], store.motion[contact.a as usize]);
        let size = store.catalog.collider[contact.b as usize].inner_radius.max(contact.slop);
        let depth = (size * FLOOR_DEPTH[0]).min(contact.slop * FLOOR_DEPTH[1]);
        let (normal, room) = (contact.normal, (separation + depth).max(0.0));
        Self { normal, lever, rising: normal.dot(Vec2::new(x, y)) + spin * arm, room, separation, place }
    }
}

impl Floors {
    /// Notes the slots of the jointed bodies.
    pub(super) fn reset(&mut self, layout: Layout, jointed: impl Iterator<Item = usize>) {
        self.layout = layout;
        self.slots.clear();
        self.tiles.iter_mut().for_each(Vec::clear);
        self.tiles.resize_with(layout.tiles, Vec::new);
        for slot in jointed {
            self.slots.resize(layout.len(), UNJOINTED);
            self.slots[slot - layout.base] = NO_FLOORS;
        }
    }

    pub fn has_joints(&self) -> bool {
        !self.slots.is_empty()
    }

    #[inline(always)]
    pub fn is_jointed(&self, slot: u32) -> bool {
        self.slots.get((slot as usize).wrapping_sub(self.layout.base)).is_some_and(|&held| held != UNJOINTED)
    }

    /// Picks the floors among a step's contacts. One with an immovable body lies in the tile of the other.
    pub fn find(&mut self, scheduler: &Scheduler, store: &Store, plans: &[Plan], contacts: &[ContactList]) {
        let layout = self.layout;
        scheduler.run(
            zone!("find floors"),
            (each(&mut self.tiles), chunks(&mut self.slots, layout.tile_len)),
            |tile, (footings, slots)| {
                footings.drain(..).for_each(|footing| slots[footing.slot] = NO_FLOORS);
                for (batch, number) in plans[tile].batches.iter().zip(0..).filter(|(batch, _)| !batch.kind.is_free()) {
                    for (&member, lane) in batch.members[..batch.len.into()].iter().zip(0..) {
                        let contact = &contacts[tile].records()[member as usize];
                        let slot = contact.b as usize - layout.tile_slots(tile).start;
                        if slots[slot] == NO_FLOORS {
                            slots[slot] = FIRST_FOOTING + footings.len() as u32;
                            footings.push(Footing { slot, floors: [Floor::NONE; 2], impulses: Default::default() });
                        }
                        let Some(footing) = slots[slot].checked_sub(FIRST_FOOTING) else { continue };
                        for point in 0..1 + u32::from(batch.kind.has_two_points()) {
                            footings[footing as usize].consider(Floor::new(store, contact, [number, lane, point]));
                        }
                    }
                }
            },
        );
    }

    pub(super) fn footing(&self, slot: u32) -> Option<&Footing> {
        let number = self.slots[slot as usize - self.layout.base].checked_sub(FIRST_FOOTING)?;
        Some(&self.tiles[self.layout.tile_of(slot as usize)][number as usize])
    }

    /// Counts what a tile's floors have borne as borne by their contacts.
    pub fn report(&self, tile: usize, outcomes: &mut Outcomes) {
        for footing in &self.tiles[tile] {
            for (floor, impulse) in footing.floors.iter().zip(&footing.impulses) {
                let ([batch, lane, point], impulse) =
                    (floor.place.map(|it| it as usize), f32::from_bits(impulse.load(Relaxed)));
                if impulse > 0.0 {
                    outcomes.impulses[batch][2 * point].0[lane % BATCH] += impulse;
                }
            }
        }
    }
}

impl Footing {
    fn consider(&mut self, floor: Floor) {
        let [first, second] = self.floors;
        if floor.separation < second.separation {
            self.floors = if floor.separation < first.separation { [floor, first] } else { [first, floor] };
        }
    }
}
