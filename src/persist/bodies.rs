//! A body in the state of a file: its definition, its pose and its motion, with no slots.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::DVec2;

use super::notes::SavedDetail;
use crate::codec::{damaged, record};
use crate::def::{ColliderDef, Outline};
use crate::geometry::Hulls;
use crate::limits::MAX_HULL_VERTICES;
use crate::simd::BATCH;
use crate::store::{BodyNotes, BodyRecord, Flags, Store, Wrap};
use crate::{Body, Error, Filter, Material, Shape};

pub(super) struct SavedBody {
    /// Its `island` counts the saved islands from 0.
    pub record: BodyRecord,
    /// The centre of mass, in the world.
    pub centre: DVec2,
    pub angle: f64,
    /// With the spin.
    pub velocity: [f32; 3],
    pub still: f32,
    pub one_way: Option<DVec2>,
    pub notes: Option<BodyNotes>,
    pub colliders: Vec<SavedCollider>,
}
record!(SavedBody {
    record: BodyRecord, centre: DVec2, angle: f64, velocity: [f32; 3], still: f32, one_way: Option<DVec2>,
    notes: Option<BodyNotes>, colliders: Vec<SavedCollider>,
});

pub(super) struct SavedCollider {
    pub outline: Outline,
    pub radius: f32,
    /// Its position and angle in the body's frame, unless it lies at the centre of mass and is not turned.
    pub offset: Option<[f64; 3]>,
    /// Friction, restitution and rolling resistance.
    pub material: [f32; 3],
    /// Category and mask, unless they are the default.
    pub filter: Option<[u64; 2]>,
    pub sensor: bool,
    pub detail: Option<SavedDetail>,
}
record!(SavedCollider {
    outline: Outline, radius: f32, offset: Option<[f64; 3]>, material: [f32; 3], filter: Option<[u64; 2]>, sensor: bool,
    detail: Option<SavedDetail>,
});

/// The filter of a collider that is saved without one.
const NO_FILTER: [u64; 2] = [1, u64::MAX];

/// The slots of all colliders, body by body. A file numbers them in this order.
pub(super) fn slots_in_order(store: &Store) -> impl Iterator<Item = usize> {
    store.catalog.bodies.keys().flat_map(|key| store.colliders(store.root_of(key.index)))
}

/// The reverse: each slot's number.
pub(super) fn numbers_by_slot(store: &Store) -> Vec<u32> {
    let mut numbers = vec![0; store.catalog.used];
    (0..).zip(slots_in_order(store)).for_each(|(number, slot)| numbers[slot] = number);
    numbers
}

impl SavedBody {
    /// `scratch` may hold anything, before and after.
    pub fn of(store: &Store, body: u32, island: u32, scratch: &mut Vec<ColliderDef>) -> Self {
        let (root, definition) = (store.root_of(body), store.describe(body, scratch));
        let [vx, vy, spin, _] = store.motion[root];
        let record = BodyRecord { island, ..store.catalog.bodies[body] };
        let mut part = None;
        let saved = |collider: ColliderDef| {
            let is_first = part.replace(collider.part) != part;
            SavedCollider::of(collider, record.centre, is_first)
        };
        Self {
            record,
            centre: store.centre(root),
            angle: store.angle[root],
            velocity: [vx, vy, spin],
            still: store.still[root / BATCH].0[root % BATCH],
            one_way: definition.one_way.map(DVec2::from),
            notes: store.catalog.notes.get(body as usize).and_then(Option::as_deref).cloned(),
            colliders: scratch.drain(..).map(saved).collect(),
        }
    }

    /// Appends a place to the store's bodies, and puts the body, if there is one, into the pending slots. Its numbers
    /// are yet to be validated, and the store's arena is yet to get its generations.
    pub fn install(body: Option<Self>, store: &mut Store, scratch: &mut Vec<ColliderDef>) -> Result<(), Error> {
        let catalog = store.edit();
        let index = catalog.root_of.len() as u32;
        catalog.root_of.push(0);
        catalog.bodies.records.push(body.as_ref().map_or_else(Zeroable::zeroed, |body| body.record));
        let Some(body) = body else { return Ok(()) };
        body.check(store)?;
        let Self { record, centre, angle, velocity, still, one_way, notes, colliders } = body;
        scratch.clear();
        for saved in colliders {
            let mut collider = saved.definition(record.centre);
            if let Some(earlier) = scratch.last().filter(|earlier| earlier.part == collider.part) {
                collider.notes.clone_from(&earlier.notes);
            }
            scratch.push(collider);
        }

        let mut definition = Body::new(record.flags.kind(), Shape::circle(1.0));
        (definition.linear_damping, definition.angular_damping) =
            (record.linear_damping.into(), record.angular_damping.into());
        (definition.fixed_rotation, definition.one_way) =
            (record.flags.has(Flags::FIXED_ROTATION), one_way.map(Into::into));
        store.install(index, &definition, scratch, Wrap::default());

        notes.into_iter().for_each(|notes| store.edit().change_notes(index, |none| *none = notes));

        // A definition would round these.
        let root = store.root_of(index);
        (store.x[root], store.y[root], store.angle[root]) = (centre.x, centre.y, angle);
        store.motion[root][..3].copy_from_slice(&velocity);
        store.still[root / BATCH].0[root % BATCH] = still;
        if let Some(one_way) = one_way {
            let catalog = store.edit();
            for collider in &catalog.collider[root..catalog.used] {
                catalog.details[collider.detail].one_way = one_way;
            }
        }
        Ok(())
    }

    /// What the store must be able to rely on before the validation can run.
    fn check(&self, store: &Store) -> Result<(), Error> {
        let flags = self.record.flags;
        if !(flags & Flags::LIVE).0.is_power_of_two() || flags & Flags::OF_BODY != flags {
            return Err(damaged("it is of no known kind"));
        }
        if self.colliders.is_empty() {
            return Err(damaged("it has no shape"));
        }
        let mut rows = store.catalog.hulls.rows.len();
        for collider in &self.colliders {
            let Outline::Hull(vertices) = &collider.outline else { continue };
            rows += vertices.len();
            if !(3..=MAX_HULL_VERTICES).contains(&vertices.len()) || rows > Hulls::CAPACITY {
                return Err(damaged(format!("a polygon cannot have {} vertices", vertices.len())));
            }
        }
        Ok(())
    }
}

impl SavedCollider {
    fn of(
        ColliderDef { outline, radius, position, angle, material, filter, sensor, part, notes }: ColliderDef,
        centre: DVec2,
        is_first: bool,
    ) -> Self {
        let (group, surface_speed, material_id) = (filter.group, material.surface_speed as f32, material.id);
        let notes = notes.filter(|_| is_first).map(Arc::unwrap_or_clone);
        let detail = SavedDetail { part, group, surface_speed, material_id, notes };
        let offset = [position.x, position.y, angle];
        Self {
            outline,
            radius: radius as f32,
            offset: (offset.map(f64::to_bits) != [centre.x, centre.y, 0.0].map(f64::to_bits)).then_some(offset),
            material: [material.friction, material.restitution, material.rolling_resistance].map(|value| value as f32),
            filter: Some([filter.category, filter.mask]).filter(|&filter| filter != NO_FILTER),
            sensor,
            detail: Some(detail).filter(|detail| *detail != SavedDetail::default()),
        }
    }

    fn definition(self, centre: DVec2) -> ColliderDef {
        let ([x, y, angle], [category, mask]) =
            (self.offset.unwrap_or([centre.x, centre.y, 0.0]), self.filter.unwrap_or(NO_FILTER));
        let [friction, restitution, rolling_resistance] = self.material.map(f64::from);
        let SavedDetail { part, group, surface_speed, material_id: id, notes } = self.detail.unwrap_or_default();
        ColliderDef {
            part,
            notes: notes.map(Arc::new),
            outline: self.outline,
            radius: self.radius.into(),
            position: DVec2::new(x, y),
            angle,
            material: Material { friction, restitution, rolling_resistance, surface_speed: surface_speed.into(), id },
            filter: Filter { category, mask, group },
            sensor: self.sensor,
        }
    }
}
