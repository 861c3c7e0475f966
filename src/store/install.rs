//! From a body's definition to its slots, and back.

use glam::{DVec2, Vec2};

use super::{BodyRecord, Flags, Form, Inertia, Mount, NONE, Outlook, Part, Store, Wrap, rotation};
use crate::def::{Mass, Outline, Piece};
use crate::geometry::{Family, Hulls};
use crate::tuning::*;
use crate::{Body, BodyKind, Filter, Material, Shape};

impl BodyRecord {
    pub fn new(body: &Body, mass: &Mass) -> Self {
        let kind = match body.kind {
            BodyKind::Dynamic => Flags::DYNAMIC,
            BodyKind::Kinematic => Flags::KINEMATIC,
            BodyKind::Static => Flags::STATIC,
        };
        Self {
            centre: mass.centre,
            user_data: body.user_data,
            weight: body.mass.unwrap_or(body.density),
            gravity_scale: body.gravity_scale as f32,
            linear_damping: body.linear_damping as f32,
            angular_damping: body.angular_damping as f32,
            mass: mass.mass as f32,
            inertia: mass.inertia as f32,
            flags: kind
                | Flags::BULLET.when(body.bullet)
                | Flags::FIXED_ROTATION.when(body.fixed_rotation)
                | Flags::MASS_GIVEN.when(body.mass.is_some())
                | Flags::ONE_WAY.when(body.one_way.is_some()),
            island: NONE,
            first_joint: NONE,
        }
    }
}

impl Store {
    /// Puts the pieces of the body whose record is at `index` into the tail.
    pub fn install(&mut self, index: u32, body: &Body, pieces: &[Piece], outlook: &Outlook, wrap: Wrap) {
        let (record, head) = (self.catalog.bodies[index], self.catalog.used);
        for (number, piece) in pieces.iter().enumerate() {
            let slot = self.push_slot();
            let next = if number + 1 < pieces.len() { slot as u32 + 1 } else { 0 };
            let mounted =
                pieces.len() > 1 || piece.position != record.centre || piece.angle != 0.0 || body.one_way.is_some();
            let catalog = self.edit();
            let (form, mut part) = shape_records(piece, record.flags, &mut catalog.hulls);
            (part.body, part.next) = (index, next);
            part.flags = part.flags | Flags::FILTERED.when(piece.filter != Filter::default());
            if mounted {
                let one_way = DVec2::from(body.one_way.unwrap_or_default()).normalize_or_zero();
                let mount =
                    Mount { position: piece.position, angle: piece.angle, turn: rotation(piece.angle), one_way };
                (part.mount, part.stride) = (catalog.mounts.insert(mount).index, -part.stride);
                part.flags = part.flags | Flags::MOUNTED | Flags::CARRIED.when(body.kind != BodyKind::Static);
            }
            catalog.seen =
                catalog.seen | part.flags | Flags::DAMPED.when(body.linear_damping + body.angular_damping > 0.0);
            (catalog.form[slot], catalog.part[slot]) = (Form { head: head as u32, ..form }, part);
            catalog.filter[slot] = [piece.filter.category, piece.filter.mask];
            catalog.awake += 1;
        }

        let catalog = self.edit();
        catalog.head_of.resize(catalog.bodies.records.len(), 0);
        catalog.head_of[index as usize] = head as u32;
        catalog.seen = catalog.seen | Flags::OFF_CENTRE.when(record.centre != DVec2::ZERO);
        let mut inverse_mass = 0.0;
        if body.kind == BodyKind::Dynamic {
            let BodyRecord { gravity_scale, linear_damping, angular_damping, .. } = record;
            let inverse = if body.fixed_rotation { 0.0 } else { 1.0 / record.inertia };
            catalog.inertia[head] = Inertia { inverse, gravity_scale, linear_damping, angular_damping };
            inverse_mass = 1.0 / record.mass;
        }
        let spin = if body.fixed_rotation && body.kind == BodyKind::Dynamic { 0.0 } else { body.spin };
        self.motion[head] = [body.velocity[0] as f32, body.velocity[1] as f32, spin as f32, inverse_mass];
        self.set_pose(index, body.position.into(), body.angle, wrap);
        (head..head + pieces.len()).for_each(|slot| self.place(slot, outlook));
    }

    /// Sets a head's pose from that of the body's shape. Its pieces still have to be placed.
    pub fn set_pose(&mut self, body: u32, origin: DVec2, angle: f64, wrap: Wrap) {
        let (head, record) = (self.head_of(body), &self.catalog.bodies[body]);
        let mut centre = origin;
        if record.centre != DVec2::ZERO {
            centre += rotation(angle).rotate(record.centre);
        }
        if wrap.is_on() && !record.flags.has(Flags::STATIC) {
            centre = wrap.inside(centre);
        }
        (self.x[head], self.y[head], self.angle[head]) = (centre.x, centre.y, angle);
    }

    /// Empties a body's slots, and leaves its record.
    pub fn uninstall(&mut self, body: u32) {
        let mut slot = self.head_of(body);
        while slot != 0 {
            let catalog = self.edit();
            let part = catalog.part[slot];
            catalog.hulls.remove(catalog.form[slot].hull);
            if part.flags.has(Flags::MOUNTED) {
                catalog.mounts.remove(part.mount);
            }
            self.clear_slots([slot]);
            slot = part.next as usize;
        }
    }

    /// A definition that would install the body as it is now. Its shape is in `pieces`, not in the definition.
    pub fn describe(&self, body: u32, pieces: &mut Vec<Piece>) -> Body {
        let (head, record) = (self.head_of(body), &self.catalog.bodies[body]);
        pieces.clear();
        pieces.extend(self.pieces(head).map(|slot| self.describe_piece(slot)));
        let [vx, vy, spin, _] = self.motion[head].map(f64::from);
        let mut described = Body::dynamic(Shape::circle(1.0)).at(self.origin(body).into());
        (described.kind, described.angle) = (record.flags.kind(), self.angle[head]);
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
        described.one_way =
            record.flags.has(Flags::ONE_WAY).then(|| self.catalog.mounts[self.catalog.part[head].mount].one_way.into());
        described
    }

    pub fn material(&self, slot: usize) -> Material {
        let (form, part) = (&self.catalog.form[slot], &self.catalog.part[slot]);
        Material {
            friction: form.friction.into(),
            restitution: form.restitution.into(),
            rolling_resistance: part.rolling_resistance.into(),
        }
    }

    pub fn set_material(&mut self, body: u32, material: Material) {
        let (mut slot, catalog) = (self.head_of(body), self.edit());
        catalog.seen = catalog.seen | Flags::ROLLING.when(material.rolling_resistance > 0.0);
        while slot != 0 {
            let (form, part) = (&mut catalog.form[slot], &mut catalog.part[slot]);
            (form.friction, form.restitution) = (material.friction as f32, material.restitution as f32);
            part.rolling_resistance = material.rolling_resistance as f32;
            slot = part.next as usize;
        }
    }

    fn describe_piece(&self, slot: usize) -> Piece {
        let catalog = &*self.catalog;
        let (form, part, [category, mask]) = (&catalog.form[slot], &catalog.part[slot], catalog.filter[slot]);
        let mount = part.flags.has(Flags::MOUNTED).then(|| &catalog.mounts[part.mount]);
        Piece {
            outline: match part.flags.family() {
                Family::Ball => Outline::Point,
                Family::Slab => Outline::Rect(form.half.as_dvec2()),
                Family::Hull => {
                    Outline::Hull(catalog.hulls.get(form.hull).iter().map(|row| Vec2::new(row[0], row[1])).collect())
                }
            },
            radius: form.radius.into(),
            position: mount.map_or(catalog.bodies[part.body].centre, |mount| mount.position),
            angle: mount.map_or(0.0, |mount| mount.angle),
            material: self.material(slot),
            filter: Filter { category, mask },
            sensor: part.flags.has(Flags::SENSOR),
            smooth: part.flags.has(Flags::SMOOTH),
        }
    }
}

/// The records of a piece, without its links to its body.
fn shape_records(piece: &Piece, body: Flags, hulls: &mut Hulls) -> (Form, Part) {
    let (family, half, hull, reach, core) = match &piece.outline {
        Outline::Point => (Flags::default(), Vec2::ZERO, Hulls::SQUARE, 0.0, 0.0),
        Outline::Rect(half) => {
            (Flags::SLAB, half.as_vec2(), Hulls::SQUARE, half.length() as f32, half.min_element() as f32)
        }
        Outline::Hull(vertices) => {
            let hull = hulls.insert(vertices);
            let reach = vertices.iter().map(|vertex| vertex.length()).fold(0.0, f32::max);
            let core = hulls.get(hull).iter().map(|&[x, y, nx, ny]| x * nx + y * ny).fold(reach, f32::min);
            (Flags::HULL, Vec2::ONE, hull, reach, core)
        }
    };
    let radius = piece.radius as f32;
    let (reach, core) = (reach + radius, core + radius);
    let slop = if body.has(Flags::DYNAMIC) {
        let thin = if core > 0.0 { core * SLOP_PER_CORE } else { MAX_SLOP };
        (reach * SLOP_PER_REACH).min(thin).min(MAX_SLOP).max(reach * LEAST_SLOP_PER_REACH)
    } else {
        MAX_SLOP
    };
    let Material { friction, restitution, rolling_resistance } = piece.material;
    let form = Form { half, radius, slop, friction: friction as f32, restitution: restitution as f32, head: 0, hull };
    let part = Part {
        reach,
        core,
        stride: if body.has(Flags::BULLET | Flags::KINEMATIC) { f32::MAX } else { reach * STRIDE },
        rolling_resistance: rolling_resistance as f32,
        body: NONE,
        next: 0,
        mount: NONE,
        flags: body
            | family
            | Flags::SMOOTH.when(piece.smooth)
            | Flags::SENSOR.when(piece.sensor)
            | Flags::ROLLING.when(rolling_resistance > 0.0),
    };
    (form, part)
}
