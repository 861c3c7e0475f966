//! From a body's colliders back to a definition that makes the same colliders again.

use glam::DVec2;

use super::{Body, ColliderDef, Material, Outline, Part, Shape};

/// The shortest decimal that the engine rounds to the same `f32`: 0.6, not 0.6000000238.
fn as_written(value: f64) -> f64 {
    let rounded = value as f32;
    rounded.to_string().parse().ok().filter(|&short: &f64| short as f32 == rounded).unwrap_or(value)
}

impl ColliderDef {
    /// The whole part that this collider is of, with every field given but a density that it inherits.
    pub fn whole_part(&self) -> Part {
        let notes = self.notes.as_deref();
        let source = notes.and_then(|notes| notes.source.as_ref());
        let (shape, position, angle) =
            source.map_or_else(|| self.own_shape(), |source| (source.shape.clone(), source.position, source.angle));
        let Material { friction, restitution, rolling_resistance, surface_speed, id } = self.material;
        let part = Part::new(shape).at(position.into()).angle(angle).sensor(self.sensor);
        let part = part.friction(as_written(friction)).restitution(as_written(restitution));
        let part = part.rolling_resistance(as_written(rolling_resistance)).surface_speed(as_written(surface_speed));
        let part = part.material_id(id).category(self.filter.category).mask(self.filter.mask).group(self.filter.group);
        Part { density: self.density(), ..part.user_data(notes.map_or(0, |notes| notes.user_data)) }
    }

    fn own_shape(&self) -> (Shape, DVec2, f64) {
        let (radius, mut position) = (as_written(self.radius), self.position);
        let shape = match self.outline {
            Outline::Point => Shape::circle(radius),
            Outline::Rect(half) if half.y > 0.0 => Shape::rect(as_written(2.0 * half.x), as_written(2.0 * half.y)),
            Outline::Rect(half) if radius > 0.0 => Shape::capsule(as_written(2.0 * half.x), radius),
            Outline::Rect(half) => Shape::segment([-half.x, 0.0], [half.x, 0.0]),
            Outline::Hull(ref vertices) => {
                let centroid = if self.angle == 0.0 { std::mem::take(&mut position) } else { DVec2::ZERO };
                Shape::polygon(vertices.iter().map(|vertex| (centroid + vertex.as_dvec2()).into()))
            }
        };
        (shape, position, self.angle)
    }
}

/// The collider whose material and filter stand for its body's: the first that is solid, if any is.
pub(crate) fn leading(colliders: &[ColliderDef]) -> &ColliderDef {
    colliders.iter().find(|collider| !collider.sensor).unwrap_or(&colliders[0])
}

impl Body {
    /// Gives it the shape of these colliders. Their parts keep only what differs from the body.
    pub(crate) fn assemble(mut self, colliders: &[ColliderDef]) -> Self {
        let lead = leading(colliders).whole_part();
        (self.material, self.filter) = (lead.material_over(self.material), lead.filter_over(self.filter));
        self.sensor = lead.sensor == Some(true);
        let parts = colliders.chunk_by(|one, two| one.part == two.part).map(|pieces| {
            let mut part = pieces[0].whole_part();
            macro_rules! inherit {
                ($($field:ident),*) => {$(part.$field.take_if(|own| Some(*own) == lead.$field);)*};
            }
            inherit!(
                friction,
                restitution,
                rolling_resistance,
                surface_speed,
                material_id,
                category,
                mask,
                group,
                sensor
            );
            part.user_data.take_if(|user_data| *user_data == 0);
            part
        });
        let mut parts = Vec::from_iter(parts);
        let is_plain =
            |part: &Part| (part.position, part.angle, part.density, part.user_data) == ([0.0; 2], 0.0, None, None);
        let is_alone = parts.len() == 1;
        self.shape =
            parts.pop_if(|part| is_alone && is_plain(part)).map_or(Shape::Compound { parts }, |part| part.shape);
        for number in [&mut self.spin, &mut self.gravity_scale, &mut self.linear_damping, &mut self.angular_damping] {
            *number = as_written(*number);
        }
        Self { velocity: self.velocity.map(as_written), ..self }
    }
}
