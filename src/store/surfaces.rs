//! What a collider is made of, which part it is, and whom it meets.

use super::{Catalog, Detail, Flags, NONE, PartId, Store};
use crate::{Filter, Material};

impl Catalog {
    /// Of a live collider.
    #[inline(always)]
    pub fn detail(&self, slot: usize) -> &Detail {
        static PLAIN: Detail = Detail::PLAIN;
        self.details.records.get(self.collider[slot].detail as usize).unwrap_or(&PLAIN)
    }

    /// Gives a collider a record only if it needs one.
    pub fn set_detail(&mut self, slot: usize, detail: Detail) {
        self.seen = self.seen | Flags::PARTS.when(detail.part != 0) | Flags::CONVEYS.when(detail.surface_speed != 0.0);
        match self.collider[slot].detail {
            NONE if detail == Detail::PLAIN && !self.collider[slot].flags.has(Flags::HAS_OFFSET) => {}
            NONE => self.collider[slot].detail = self.details.insert(detail).index,
            index => self.details[index] = detail,
        }
    }

    /// The speed at which two colliders' surfaces slide past each other while their bodies rest.
    #[inline(always)]
    pub fn surface_speed(&self, slots: [u32; 2]) -> f32 {
        self.detail(slots[0] as usize).surface_speed + self.detail(slots[1] as usize).surface_speed
    }

    pub fn material_ids(&self, slots: [u32; 2]) -> [u32; 2] {
        slots.map(|slot| self.detail(slot as usize).material_id)
    }
}

impl Store {
    /// The number of the part that a live collider is of.
    #[inline]
    pub fn part_number(&self, slot: usize) -> u32 {
        if self.catalog.seen.has(Flags::PARTS) { self.catalog.detail(slot).part } else { 0 }
    }

    pub fn part_at(&self, slot: usize) -> PartId {
        PartId { body: self.body_at(slot), part: self.part_number(slot) }
    }

    /// The slots of one part of a body.
    pub fn pieces_of(&self, body: u32, part: u32) -> impl Iterator<Item = usize> {
        let first = self.colliders(self.root_of(body)).find(|&slot| self.part_number(slot) == part);
        first.into_iter().flat_map(|first| self.pieces_from(first))
    }

    /// The same for the part whose first collider this is.
    pub fn pieces_from(&self, first: usize) -> impl Iterator<Item = usize> {
        let part = self.part_number(first);
        self.colliders(first).take_while(move |&slot| self.part_number(slot) == part)
    }

    pub fn material(&self, slot: usize) -> Material {
        let (shape_data, detail) = (&self.catalog.shape_data[slot], self.catalog.detail(slot));
        Material {
            friction: shape_data.friction.into(),
            restitution: shape_data.restitution.into(),
            rolling_resistance: self.catalog.collider[slot].rolling_resistance.into(),
            surface_speed: detail.surface_speed.into(),
            id: detail.material_id,
        }
    }

    pub fn set_material(&mut self, slot: usize, material: Material) {
        let catalog = self.edit();
        catalog.seen = catalog.seen | Flags::ROLLING.when(material.rolling_resistance > 0.0);
        let shape_data = &mut catalog.shape_data[slot];
        (shape_data.friction, shape_data.restitution) = (material.friction as f32, material.restitution as f32);
        catalog.collider[slot].rolling_resistance = material.rolling_resistance as f32;
        let (surface_speed, material_id) = (material.surface_speed as f32, material.id);
        catalog.set_detail(slot, Detail { surface_speed, material_id, ..catalog.detail(slot).clone() });
    }

    #[inline(always)]
    pub fn filter(&self, slot: usize) -> Filter {
        let [category, mask] = self.catalog.filter[slot];
        let group = if self.flags(slot).has(Flags::GROUPED) { self.catalog.detail(slot).group } else { 0 };
        Filter { category, mask, group }
    }

    /// Whether two colliders can touch or sense each other.
    #[inline(always)]
    pub fn should_collide(&self, a: usize, b: usize) -> bool {
        let catalog = &*self.catalog;
        let (one, two) = (&catalog.collider[a], &catalog.collider[b]);
        let (either, both) = (one.flags | two.flags, one.flags & two.flags);
        one.body != two.body
            && (!either.has(Flags::FILTERED) || self.filter(a).meets(self.filter(b)))
            && either.has(Flags::DYNAMIC | Flags::SENSOR) & !either.has(Flags::SET_ASIDE) & !both.has(Flags::SENSOR)
            && (!either.has(Flags::GHOST) || both.has(Flags::DYNAMIC) & !both.has(Flags::GHOST))
            && !(catalog.joints.len() > 0 && catalog.kept_apart(one.body, two.body))
            && !catalog.ignores(one.body, two.body)
    }
}
