//! Bodies as keyword arguments, and back.

use std::collections::HashSet;

use jostle::{Body, BodyId, BodyKind, BodyRef, Filter};
use pyo3::prelude::*;

use crate::error::{OrRaise, invalid};
use crate::input::{Array, Handle, Number, Object, broadcast, pair, scalar};
use crate::options::{Keywords, Options, word};
use crate::output::{record, table};
use crate::shape::Shape;

const KINDS: [(&str, BodyKind); 3] =
    [("dynamic", BodyKind::Dynamic), ("static", BodyKind::Static), ("kinematic", BodyKind::Kinematic)];

fn kind(place: &str, value: &Object<'_>) -> PyResult<BodyKind> {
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

    pub fn bodies(&self) -> impl Iterator<Item = Body> + Clone {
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
        self.column(options, "user_data", |body, [bits]: [i64; 1]| body.user_data = bits.cast_unsigned())
    }

    /// Reads a field of `N` numbers, if it is given.
    fn column<T: Number + 'static, const N: usize>(
        &mut self,
        options: &mut Options<'_, '_>,
        key: &'static str,
        set: fn(&mut Body, [T; N]),
    ) -> PyResult<()> {
        let for_all: &[usize] = if N == 1 { &[] } else { &[N] };
        let rows = options.get(key, |key, value| {
            let array = match self.count {
                Some(count) => Array::new(key, value, &[for_all, &[&[count], for_all].concat()]),
                None => Array::new(key, value, &[for_all]),
            };
            Ok(array?.rows().to_vec())
        })?;
        if let Some(rows) = rows {
            self.columns.push(Box::new(move |body, row| set(body, *broadcast(&rows, row))));
        }
        Ok(())
    }
}

pub fn describe<'py>(py: Python<'py>, body: BodyRef<'_>) -> PyResult<Object<'py>> {
    let pieces =
        body.pieces().map(|piece| record!(py, vertices = table(py, piece.vertices())?, radius = piece.radius()));
    record!(
        py,
        handle = body.id().to_int(),
        row = body.id().index(),
        kind = KINDS.iter().find(|(_, kind)| *kind == body.kind()).map(|(name, _)| name),
        position = body.position(),
        centre = body.centre(),
        angle = body.angle(),
        velocity = body.velocity(),
        spin = body.spin(),
        mass = body.mass(),
        inertia = body.inertia(),
        asleep = body.is_asleep(),
        set_aside = body.is_set_aside(),
        user_data = body.user_data(),
        joints = body.joints().map(Handle::to_int).collect::<Vec<_>>(),
        pieces = pieces.collect::<PyResult<Vec<_>>>()?,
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

/// Makes one change, so that a refusal leaves the body as it was.
pub fn edit(world: &mut jostle::World, id: BodyId, property: &str, value: &Object<'_>) -> PyResult<()> {
    let (mut body, number) = (world.body_mut(id).or_raise()?, || scalar::<f64>(property, value));
    let bits = || scalar(property, value).map(i64::cast_unsigned);
    match property {
        "kind" => body.set_kind(kind(property, value)?),
        "mass" => body.set_mass(number()?),
        "friction" => body.set_friction(number()?),
        "restitution" => body.set_restitution(number()?),
        "rolling_resistance" => body.set_rolling_resistance(number()?),
        "gravity_scale" => body.set_gravity_scale(number()?),
        "sensor" => body.set_sensor(scalar(property, value)?),
        "bullet" => body.set_bullet(scalar(property, value)?),
        "fixed_rotation" => body.set_fixed_rotation(scalar(property, value)?),
        "one_way" => body.set_one_way((!value.is_none()).then(|| pair(property, value)).transpose()?),
        "damping" => pair(property, value).map(|[linear, angular]| body.set_damping(linear, angular))?,
        "category" => body.set_category(bits()?),
        "mask" => body.set_mask(bits()?),
        "filter" => {
            let [category, mask] = pair(property, value)?.map(i64::cast_unsigned);
            body.set_filter(Filter::new(category, mask))
        }
        "user_data" => return bits().map(|bits| body.set_user_data(bits)),
        _ => return Err(invalid("property", format_args!("a body has no {property:?} that can change"))),
    }
    .or_raise()
}
