//! The marks of the immovable colliders that have a neighbour. They are derived, and no file holds them.

use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::{Arena, Catalog, Flags, Store};
use crate::geometry::{Mark, seam_gap};
use crate::paged::Way;

#[derive(Clone, Default)]
pub(crate) struct Covers {
    marks: Arena<Arc<[Mark]>>,
    /// Immovable bodies that are yet to be marked...
    pub new_bodies: Vec<u32>,
    /// ...and the slots of static colliders whose neighbours have changed.
    pub stale_slots: Vec<u32>,
}

impl Covers {
    pub fn is_empty(&self) -> bool {
        self.marks.len() == 0
    }

    pub fn copy_from(&mut self, Self { marks, new_bodies, stale_slots }: &Self, way: Way) {
        self.marks.copy_from(marks, way);
        self.new_bodies.clone_from(new_bodies);
        self.stale_slots.clone_from(stale_slots);
    }
}

impl Catalog {
    /// One for each face, or `None` if nothing is covered.
    #[inline(always)]
    pub fn marks(&self, slot: usize) -> Option<&[Mark]> {
        self.cover[slot].checked_sub(1).map(|index| &*self.covers.marks[index])
    }

    pub fn set_marks(&mut self, slot: usize, marks: Option<Box<[Mark]>>) {
        if self.marks(slot) == marks.as_deref() {
            return;
        }
        let arena = &mut self.covers.marks;
        if let Some(index) = self.cover[slot].checked_sub(1) {
            arena[index] = Arc::default();
            arena.remove(index);
        }
        self.cover[slot] = marks.map_or(0, |marks| arena.insert(marks.into()).index + 1);
    }
}

impl Store {
    /// Whether a collider is part of a solid of several.
    pub fn is_ground(&self, slot: usize) -> bool {
        self.catalog.cover[slot] != 0
            && !self.flags(slot).has(Flags::ONE_WAY)
            && self.catalog.collider[slot].inner_radius > 0.0
    }

    /// Whether the centre of the collider in `slot`, which is at `centre`, lies in `ground`.
    pub fn is_buried(&self, slot: usize, centre: DVec2, ground: usize) -> bool {
        self.is_ground(ground) && {
            let [ours, theirs] = [slot, ground].map(|slot| self.catalog.collider[slot].bounding_radius);
            let shape = self.placed(ground);
            shape.exit(centre - shape.position, Vec2::ZERO, seam_gap(ours, theirs)).is_some()
        }
    }
}
