//! Parts as keyword arguments, and back.

use jostle::{Convex, Part, PartId, PartRef};
use pyo3::prelude::*;

use crate::input::{Handle, Object, narrow, pair, scalar};
use crate::options::{Keywords, Options};
use crate::output::{record, table};
use crate::shape::Shape;

/// `part`, with the fields that are given.
pub fn changed(mut part: Part, fields: Option<&Keywords<'_>>) -> PyResult<Part> {
    Options::read(fields, |options| {
        part.position = options.get("position", pair)?.unwrap_or(part.position);
        options.set("angle", &mut part.angle)?;
        part.friction = options.get("friction", scalar)?.or(part.friction);
        part.restitution = options.get("restitution", scalar)?.or(part.restitution);
        part.rolling_resistance = options.get("rolling_resistance", scalar)?.or(part.rolling_resistance);
        part.surface_speed = options.get("surface_speed", scalar)?.or(part.surface_speed);
        part.material_id = options.get("material_id", narrow)?.or(part.material_id);
        part.category = options.bits("category")?.or(part.category);
        part.mask = options.bits("mask")?.or(part.mask);
        part.group = options.get("group", narrow)?.or(part.group);
        part.sensor = options.get("sensor", scalar)?.or(part.sensor);
        part.density = options.get("density", scalar)?.or(part.density);
        part.user_data = options.bits("user_data")?.or(part.user_data);
        Ok(part)
    })
}

pub fn describe<'py>(py: Python<'py>, part: PartRef<'_>) -> PyResult<Object<'py>> {
    let definition = part.definition();
    record!(
        py,
        body = part.id().body.to_int(),
        part = part.id().part,
        position = definition.position,
        angle = definition.angle,
        friction = definition.friction,
        restitution = definition.restitution,
        rolling_resistance = definition.rolling_resistance,
        surface_speed = definition.surface_speed,
        material_id = definition.material_id,
        category = definition.category,
        mask = definition.mask,
        group = definition.group,
        sensor = definition.sensor,
        density = definition.density,
        user_data = definition.user_data,
        shape = Shape(definition.shape),
        area = part.area(),
        pieces = pieces(py, part.pieces())?,
    )
}

pub fn pieces<'py, 'a>(py: Python<'py>, pieces: impl Iterator<Item = Convex<'a>>) -> PyResult<Vec<Object<'py>>> {
    let describe = |piece: Convex| {
        record!(
            py,
            vertices = table(py, piece.vertices())?,
            radius = piece.radius(),
            part = piece.part(),
            sensor = piece.is_sensor()
        )
    };
    pieces.map(describe).collect()
}

/// A body and the number of its part.
pub fn row(id: PartId) -> [i64; 2] {
    [id.body.to_int(), id.part.into()]
}
