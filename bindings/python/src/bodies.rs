//! Bodies as keyword arguments, and back.

use std::collections::HashSet;

use jostle::{Body, BodyId, BodyKind, BodyRef, Real};
use pyo3::prelude::*;

use crate::error::{OrRaise, invalid};
use crate::input::{Array, Handle, Number, Object, broadcast, narrowed};
use crate::options::{Keywords, Options, word};
use crate::output::{dictionary, record};
use crate::parts;
use crate::shape::Shape;

const KINDS: [(&str, BodyKind); 3] =
    [("dynamic", BodyKind::Dynamic), ("static", BodyKind::Static), ("kinematic", BodyKind::Kinematic)];

pub fn kind(place: &str, value: &Object<'_>) -> PyResult<BodyKind> {
    let name = word(place, value)?;
    let found = KINDS.iter().find(|(known, _)| *known == name).map(|&(_, kind)| kind);
    found.ok_or_else(|| invalid(place, format_args!("must be dynamic, static or kinematic, not {name:?}")))
}

/// Sets one field of the body in a row.
type Column = Box<dyn Fn(&mut Body, usize) + Send + Sync>;

/// The definitions of some bodies, of which each field has one value for all or one for each.
pub struct Definitions {
    /// How many bodies, or `None` for a single one whose fields are no arrays.
    count: Option<usize>,
    kind: BodyKind,
    shapes: Vec<Py<Shape>>,
    columns: Vec<Column>,
}

impl Definitions {
    pub fn one(shape: Py<Shape>, fields: Option<&Keywords<'_>>) -> PyResult<Body> {
        let mut one = Self { count: None, kind: BodyKind::Dynamic, shapes: vec![shape], columns: Vec::new() };
        Options::read(fields, |options| {
            one.column(options, "position", |body, position| body.position = position)?;
            one.read(options)
        })?;
        Ok(one.body(0))
    }

    pub fn many(shapes: &Object<'_>, positions: Vec<[f64; 2]>, fields: Option<&Keywords<'_>>) -> PyResult<Self> {
        let count = positions.len();
        let shapes = match shapes.cast::<Shape>() {
            Ok(shape) => vec![shape.clone().unbind()],
            Err(_) => (shapes.extract::<Vec<Py<Shape>>>().ok().filter(|shapes| shapes.len() == count))
                .ok_or_else(|| invalid("shape", format_args!("must be a Shape, or a sequence of {count} of them")))?,
        };
        Self::placed(shapes, positions, fields)
    }

    pub fn circles(radius: &Object<'_>, positions: Vec<[f64; 2]>, fields: Option<&Keywords<'_>>) -> PyResult<Self> {
        let radii = Array::<f64>::new("radius", radius, &[&[], &[positions.len()]])?.flat().to_vec();
        let unit = Py::new(radius.py(), Shape(jostle::Shape::circle(1.0)))?;
        let mut circles = Self::placed(vec![unit], positions, fields)?;
        circles.columns.push(Box::new(move |body, row| body.shape = jostle::Shape::circle(*broadcast(&radii, row))));
        Ok(circles)
    }

    fn placed(shapes: Vec<Py<Shape>>, positions: Vec<[f64; 2]>, fields: Option<&Keywords<'_>>) -> PyResult<Self> {
        let count = positions.len();
        let place: Column = Box::new(move |body, row| body.position = positions[row]);
        let mut many = Self { count: Some(count), kind: BodyKind::Dynamic, shapes, columns: vec![place] };
        Options::read(fields, |options| many.read(options))?;
        Ok(many)
    }

    pub fn bodies(&self) -> impl Iterator<Item = Body> {
        (0..self.count.unwrap_or(1)).map(|row| self.body(row))
    }

    fn body(&self, row: usize) -> Body {
        let mut body = Body::new(self.kind, broadcast(&self.shapes, row).get().0.clone());
        self.columns.iter().for_each(|column| column(&mut body, row));
        body
    }

    fn read(&mut self, options: &mut Options<'_, '_>) -> PyResult<()> {
        self.kind = options.get("kind", kind)?.unwrap_or_default();
        self.column(options, "angle", |body, [angle]| body.angle = angle)?;
        self.column(options, "velocity", |body, velocity| body.velocity = velocity)?;
        self.column(options, "spin", |body, [spin]| body.spin = spin)?;
        self.column(options, "density", |body, [density]| body.density = density)?;
        self.column(options, "mass", |body, [mass]| body.mass = Some(mass))?;
        self.column(options, "friction", |body, [friction]| body.material.friction = friction)?;
        self.column(options, "restitution", |body, [share]| body.material.restitution = share)?;
        self.column(options, "rolling_resistance", |body, [share]| body.material.rolling_resistance = share)?;
        self.column(options, "category", |body, [bits]: [i64; 1]| body.filter.category = bits.cast_unsigned())?;
        self.column(options, "mask", |body, [bits]: [i64; 1]| body.filter.mask = bits.cast_unsigned())?;
        self.column(options, "fixed_rotation", |body, [is_fixed]| body.fixed_rotation = is_fixed)?;
        self.column(options, "gravity_scale", |body, [scale]| body.gravity_scale = scale)?;
        self.column(options, "linear_damping", |body, [rate]| body.linear_damping = rate)?;
        self.column(options, "angular_damping", |body, [rate]| body.angular_damping = rate)?;
        self.column(options, "bullet", |body, [is_bullet]| body.bullet = is_bullet)?;
        self.column(options, "sensor", |body, [is_sensor]| body.sensor = is_sensor)?;
        self.column(options, "one_way", |body, side| body.one_way = Some(side))?;
        self.column(options, "surface_speed", |body, [speed]| body.material.surface_speed = speed)?;
        self.narrow_column(options, "material_id", |body, id| body.material.id = id)?;
        self.narrow_column(options, "group", |body, group| body.filter.group = group)?;
        self.column(options, "centre", |body, centre| body.centre = Some(centre))?;
        self.column(options, "inertia", |body, [inertia]| body.inertia = Some(inertia))?;
        self.column(options, "enabled", |body, [is_enabled]| body.enabled = is_enabled)?;
        self.column(options, "can_sleep", |body, [can_sleep]| body.can_sleep = can_sleep)?;
        self.column(options, "asleep", |body, [is_asleep]| body.asleep = is_asleep)?;
        self.column(options, "user_data", |body, [bits]: [i64; 1]| body.user_data = bits.cast_unsigned())
    }

    /// Reads a field of `N` numbers, if it is given.
    fn column<T: Number + 'static, const N: usize>(
        &mut self,
        options: &mut Options<'_, '_>,
        key: &'static str,
        set: fn(&mut Body, [T; N]),
    ) -> PyResult<()> {
        options.get(key, |key, value| Array::for_all_or_each(key, value, self.count)).map(|rows| self.keep(rows, set))
    }

    fn narrow_column<T: TryFrom<i64> + Copy + Send + Sync + 'static>(
        &mut self,
        options: &mut Options<'_, '_>,
        key: &'static str,
        set: fn(&mut Body, T),
    ) -> PyResult<()> {
        options.get(key, |key, value| narrowed(key, value, self.count)).map(|rows| self.keep(rows, set))
    }

    fn keep<T: Copy + Send + Sync + 'static>(&mut self, rows: Option<Vec<T>>, set: fn(&mut Body, T)) {
        if let Some(rows) = rows {
            self.columns.push(Box::new(move |body, row| set(body, *broadcast(&rows, row))));
        }
    }
}

fn name_of(kind: BodyKind) -> Option<&'static str> {
    KINDS.iter().find(|(_, known)| *known == kind).map(|&(name, _)| name)
}

/// The arguments of `World.add`.
pub fn keywords(py: Python<'_>, body: Body) -> PyResult<Keywords<'_>> {
    Ok(dictionary!(
        py,
        shape = Shape(body.shape),
        kind = name_of(body.kind),
        position = body.position,
        angle = body.angle,
        velocity = body.velocity,
        spin = body.spin,
        density = body.density,
        mass = body.mass,
        centre = body.centre,
        inertia = body.inertia,
        friction = body.material.friction,
        restitution = body.material.restitution,
        rolling_resistance = body.material.rolling_resistance,
        surface_speed = body.material.surface_speed,
        material_id = body.material.id,
        category = body.filter.category,
        mask = body.filter.mask,
        group = body.filter.group,
        fixed_rotation = body.fixed_rotation,
        gravity_scale = body.gravity_scale,
        linear_damping = body.linear_damping,
        angular_damping = body.angular_damping,
        bullet = body.bullet,
        sensor = body.sensor,
        one_way = body.one_way,
        enabled = body.enabled,
        can_sleep = body.can_sleep,
        asleep = body.asleep,
        user_data = body.user_data,
    ))
}

/// A number for every body, in its row. Those of removed bodies are NaN.
pub fn read_each(world: &jostle::World, read: impl Fn(BodyRef<'_>) -> f64) -> Vec<f64> {
    let mut rows = vec![f64::NAN; world.row_count()];
    world.bodies().flat_map(|id| world.body(id)).for_each(|body| rows[body.id().index()] = read(body));
    rows
}

/// Fills in a row for each of some bodies.
pub fn read_some<T: Real>(
    world: &jostle::World,
    ids: &[BodyId],
    rows: &mut [[T; 3]],
    read: impl Fn(BodyRef<'_>) -> [f64; 3],
) -> Result<(), jostle::Error> {
    ids.iter().zip(rows).try_for_each(|(&id, row)| world.body(id).map(|body| *row = read(body).map(T::from_f64)))
}

pub fn describe<'py>(py: Python<'py>, body: BodyRef<'_>) -> PyResult<Object<'py>> {
    record!(
        py,
        handle = body.id().to_int(),
        row = body.id().index(),
        kind = name_of(body.kind()),
        position = body.position(),
        centre = body.centre(),
        angle = body.angle(),
        velocity = body.velocity(),
        spin = body.spin(),
        mass = body.mass(),
        inertia = body.inertia(),
        asleep = body.is_asleep(),
        set_aside = body.is_set_aside(),
        enabled = body.is_enabled(),
        area = body.area(),
        parts = body.parts().map(|part| part.id().part).collect::<Vec<_>>(),
        ignored = body.ignored().map(Handle::to_int).collect::<Vec<_>>(),
        user_data = body.user_data(),
        joints = body.joints().map(Handle::to_int).collect::<Vec<_>>(),
        pieces = parts::pieces(py, body.pieces())?,
    )
}

/// Checks that each handle names a body.
pub fn check_live(world: &jostle::World, ids: &[BodyId]) -> PyResult<()> {
    ids.iter()
        .enumerate()
        .try_for_each(|(row, &id)| world.body(id).map(drop).or_raise_at(format_args!("bodies[{row}]")))
}

pub fn remove_many(world: &mut jostle::World, ids: &[BodyId]) -> PyResult<()> {
    check_live(world, ids)?;
    let mut seen = HashSet::with_capacity(ids.len());
    if let Some(row) = ids.iter().position(|id| !seen.insert(id)) {
        return Err(invalid(&format!("bodies[{row}]"), "is listed twice"));
    }
    ids.iter().try_for_each(|&id| world.remove(id)).or_raise()
}
