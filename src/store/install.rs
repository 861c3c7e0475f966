//! From a body's definition to its slots, and back.

use glam::{DVec2, Vec2};

use super::{BodyRecord, Collider, Detail, Flags, Inertia, NONE, Resumption, ShapeData, Store, Wrap, rotation};
use crate::def::{ColliderDef, Mass, Outline};
use crate::geometry::{Family, Hulls};
use crate::tuning::*;
use crate::{Body, BodyKind, Filter, Material, Shape};

impl BodyRecord {
    pub fn new(body: &Body, mass: &Mass) -> Self {
        let mass = if body.enabled { *mass } else { Mass::default() };
        let kind = match body.effective_kind() {
            BodyKind::Dynamic => Flags::DYNAMIC,
            BodyKind::Kinematic => Flags::KINEMATIC,
            BodyKind::Static => Flags::STATIC,
        };
        Self {
            centre: mass.centre,
            user_data: body.user_data,
            weight: body.effective_mass().unwrap_or(body.effective_density()),
            gravity_scale: body.gravity_scale as f32,
            linear_damping: body.linear_damping as f32,
            angular_damping: body.angular_damping as f32,
            mass: mass.mass as f32,
            inertia: mass.inertia as f32,
            flags: kind
                | Flags::BULLET.when(body.bullet)
                | Flags::FIXED_ROTATION.when(body.fixed_rotation)
                | Flags::MASS_GIVEN.when(body.effective_mass().is_some())
                | Flags::ONE_WAY.when(body.one_way.is_some())
                | Flags::SET_ASIDE.when(!body.enabled)
                | Flags::STAYS_AWAKE.when(!body.can_sleep)
                | Flags::STARTS_ASLEEP.when(body.asleep && body.can_sleep && kind != Flags::STATIC),
            island: NONE,
            first_joint: NONE,
        }
    }
}

impl Store {
    /// Puts the colliders of the body whose record is at `index` into the pending slots. They have no frames or boxes
    /// yet.
    pub fn install(&mut self, index: u32, body: &Body, colliders: &[ColliderDef], wrap: Wrap) {
        let (record, root, kind) = (self.catalog.bodies[index], self.catalog.used, body.effective_kind());
        for (number, def) in colliders.iter().enumerate() {
            let (slot, catalog) = (self.push_slot(), self.edit());
            let (shape_data, mut collider) = shape_records(def, record.flags, &mut catalog.hulls);
            (collider.body, collider.next) = (index, if number + 1 < colliders.len() { slot as u32 + 1 } else { 0 });
            let mut detail = Detail {
                part: def.part,
                group: def.filter.group,
                surface_speed: def.material.surface_speed as f32,
                material_id: def.material.id,
                notes: def.notes.clone(),
                ..Detail::PLAIN
            };
            if colliders.len() > 1 || def.position != record.centre || def.angle != 0.0 || body.one_way.is_some() {
                (detail.position, detail.angle, detail.turn) = (def.position, def.angle, rotation(def.angle));
                detail.one_way = DVec2::from(body.one_way.unwrap_or_default()).normalize_or_zero();
                collider.max_lookahead = -collider.max_lookahead;
                collider.flags =
                    collider.flags | Flags::HAS_OFFSET | Flags::MOVING_OFFSET.when(kind != BodyKind::Static);
            }
            catalog.seen =
                catalog.seen | collider.flags | Flags::DAMPED.when(body.linear_damping + body.angular_damping > 0.0);
            (catalog.shape_data[slot], catalog.collider[slot]) =
                (ShapeData { root: root as u32, ..shape_data }, collider);
            catalog.set_detail(slot, detail);
            catalog.filter[slot] = [def.filter.category, def.filter.mask];
            catalog.awake += 1;
        }

        let spin = if body.fixed_rotation && body.kind == BodyKind::Dynamic { 0.0 } else { body.spin };
        let velocity = [body.velocity[0], body.velocity[1], spin].map(|speed| speed as f32);
        let catalog = self.edit();
        catalog.change_notes(index, |notes| {
            (notes.centre, notes.inertia) = (body.centre.map(DVec2::from), body.inertia);
            notes.resumes = (!body.enabled).then_some(Resumption { kind: body.kind, velocity });
        });
        catalog.root_of.resize(catalog.bodies.records.len(), 0);
        catalog.root_of[index as usize] = root as u32;
        catalog.seen = catalog.seen | Flags::OFF_CENTRE.when(record.centre != DVec2::ZERO);
        catalog.covers.new_bodies.extend((kind != BodyKind::Dynamic).then_some(index));
        let mut inverse_mass = 0.0;
        if kind == BodyKind::Dynamic {
            let BodyRecord { gravity_scale, linear_damping, angular_damping, .. } = record;
            let inverse = if body.fixed_rotation { 0.0 } else { 1.0 / record.inertia };
            catalog.inertia[root] = Inertia { inverse, gravity_scale, linear_damping, angular_damping };
            inverse_mass = 1.0 / record.mass;
            catalog.lightest = [catalog.lightest[0].max(inverse_mass), catalog.lightest[1].max(inverse)];
        }
        let [vx, vy, spin] = if body.enabled { velocity } else { [0.0; 3] };
        self.motion[root] = [vx, vy, spin, inverse_mass];
        self.set_pose(index, body.position.into(), body.angle, wrap);
    }

    /// Sets a root's pose from that of the body's shape. Its colliders still have to be placed.
    pub fn set_pose(&mut self, body: u32, origin: DVec2, angle: f64, wrap: Wrap) {
        let (root, record) = (self.root_of(body), &self.catalog.bodies[body]);
        let mut centre = origin;
        if record.centre != DVec2::ZERO {
            centre += rotation(angle).rotate(record.centre);
        }
        if wrap.is_on() && !record.flags.has(Flags::STATIC) {
            centre = wrap.inside(centre);
        }
        (self.x[root], self.y[root], self.angle[root]) = (centre.x, centre.y, angle);
    }

    /// Empties a body's slots, and leaves its record.
    pub fn uninstall(&mut self, body: u32) {
        let mut slot = self.root_of(body);
        while slot != 0 {
            let catalog = self.edit();
            let collider = catalog.collider[slot];
            catalog.set_marks(slot, None);
            catalog.hulls.remove(catalog.shape_data[slot].hull);
            if collider.detail != NONE {
                catalog.details[collider.detail] = Detail::PLAIN;
                catalog.details.remove(collider.detail);
            }
            self.clear_slots([slot]);
            slot = collider.next as usize;
        }
    }

    /// A definition that would install the body as it is now. Its shape is in `colliders`, not in the definition.
    pub fn describe(&self, body: u32, colliders: &mut Vec<ColliderDef>) -> Body {
        let (root, record) = (self.root_of(body), &self.catalog.bodies[body]);
        colliders.clear();
        colliders.extend(self.colliders(root).map(|slot| self.describe_collider(slot)));
        let (notes, [velocity @ .., _]) = (self.catalog.notes(body), self.motion[root]);
        let [vx, vy, spin] = notes.resumes.map_or(velocity, |resumes| resumes.velocity).map(f64::from);
        let mut described = Body::dynamic(Shape::circle(1.0)).at(self.origin(body).into());
        (described.kind, described.angle) = (self.kind(body), self.angle[root]);
        (described.centre, described.inertia) = (notes.centre.map(Into::into), notes.inertia);
        (described.velocity, described.spin) = ([vx, vy], spin);
        if record.flags.has(Flags::MASS_GIVEN) {
            described.mass = Some(record.weight);
        } else {
            described.density = record.weight;
        }
        described.gravity_scale = record.gravity_scale.into();
        (described.linear_damping, described.angular_damping) =
            (record.linear_damping.into(), record.angular_damping.into());
        described.fixed_rotation = record.flags.has(Flags::FIXED_ROTATION);
        (described.bullet, described.user_data) = (record.flags.has(Flags::BULLET), record.user_data);
        described.one_way = record.flags.has(Flags::ONE_WAY).then(|| self.catalog.detail(root).one_way.into());
        (described.enabled, described.can_sleep) = (notes.resumes.is_none(), !record.flags.has(Flags::STAYS_AWAKE));
        described.asleep = record.flags.has(Flags::STARTS_ASLEEP);
        described
    }

    pub fn describe_collider(&self, slot: usize) -> ColliderDef {
        let catalog = &*self.catalog;
        let (shape_data, collider, detail) = (&catalog.shape_data[slot], &catalog.collider[slot], catalog.detail(slot));
        ColliderDef {
            outline: match collider.flags.family() {
                Family::Circle => Outline::Point,
                Family::RoundedBox => Outline::Rect(shape_data.half.as_dvec2()),
                Family::Hull => Outline::Hull(
                    catalog.hulls.get(shape_data.hull).iter().map(|row| Vec2::new(row[0], row[1])).collect(),
                ),
            },
            radius: shape_data.radius.into(),
            position: if collider.flags.has(Flags::HAS_OFFSET) {
                detail.position
            } else {
                catalog.bodies[collider.body].centre
            },
            angle: detail.angle,
            material: self.material(slot),
            filter: self.filter(slot),
            part: detail.part,
            notes: detail.notes.clone(),
            sensor: collider.flags.has(Flags::SENSOR),
        }
    }
}

/// The records of a collider, without its links to its body.
fn shape_records(def: &ColliderDef, body: Flags, hulls: &mut Hulls) -> (ShapeData, Collider) {
    let (family, half, hull, bounding_radius, inner_radius) = match &def.outline {
        Outline::Point => (Flags::default(), Vec2::ZERO, Hulls::SQUARE, 0.0, 0.0),
        Outline::Rect(half) => {
            (Flags::BOX, half.as_vec2(), Hulls::SQUARE, half.length() as f32, half.min_element() as f32)
        }
        Outline::Hull(vertices) => {
            let hull = hulls.insert(vertices);
            let bounding_radius = vertices.iter().map(|vertex| vertex.length()).fold(0.0, f32::max);
            let inner_radius =
                hulls.get(hull).iter().map(|&[x, y, nx, ny]| x * nx + y * ny).fold(bounding_radius, f32::min);
            (Flags::HULL, Vec2::ONE, hull, bounding_radius, inner_radius)
        }
    };
    let radius = def.radius as f32;
    let (bounding_radius, inner_radius) = (bounding_radius + radius, inner_radius + radius);
    let slop = if body.has(Flags::DYNAMIC) {
        let thin = if inner_radius > 0.0 { inner_radius * SLOP_PER_INNER_RADIUS } else { MAX_SLOP };
        (bounding_radius * SLOP_PER_RADIUS).min(thin).min(MAX_SLOP).max(bounding_radius * MIN_SLOP_PER_RADIUS)
    } else if body.has(Flags::KINEMATIC) {
        (bounding_radius * SLOP_PER_RADIUS).min(MAX_SLOP)
    } else {
        MAX_SLOP
    };
    let Material { friction, restitution, rolling_resistance, .. } = def.material;
    let shape_data =
        ShapeData { half, radius, slop, friction: friction as f32, restitution: restitution as f32, root: 0, hull };
    let collider = Collider {
        bounding_radius,
        inner_radius,
        max_lookahead: if body.has(Flags::BULLET | Flags::KINEMATIC) {
            f32::MAX
        } else {
            bounding_radius * MAX_LOOKAHEAD
        },
        rolling_resistance: rolling_resistance as f32,
        body: NONE,
        next: 0,
        detail: NONE,
        flags: body
            | family
            | Flags::SENSOR.when(def.sensor)
            | Flags::ROLLING.when(rolling_resistance > 0.0)
            | Flags::FILTERED.when(def.filter != Filter::default())
            | Flags::GROUPED.when(def.filter.group != 0),
    };
    (shape_data, collider)
}
