//! Reads bodies and their shapes.

use super::{Variant, missing, require};
use crate::def::{nested_too_deeply, too_many_colliders};
use crate::limits::{MAX_BODY_COLLIDERS, MAX_CHAIN_POINTS, MAX_NESTING, MAX_POLYGON_VERTICES};
use crate::scene::json::Parser;
use crate::{Body, BodyKind, Error, ErrorKind, Model, Part, Shape};

// The commonest keys come first, since they are searched in order.
const BODY_KEYS: &[&str] = &[
    "shape",
    "position",
    "angle",
    "velocity",
    "type",
    "friction",
    "restitution",
    "density",
    "mass",
    "spin",
    "category",
    "mask",
    "rolling_resistance",
    "fixed_rotation",
    "gravity_scale",
    "linear_damping",
    "angular_damping",
    "bullet",
    "sensor",
    "one_way",
    "user_data",
    "surface_speed",
    "material_id",
    "group",
    "centre",
    "inertia",
    "enabled",
    "can_sleep",
    "asleep",
];
const PART_KEYS: &[&str] = &[
    "shape",
    "position",
    "angle",
    "friction",
    "restitution",
    "rolling_resistance",
    "category",
    "mask",
    "sensor",
    "surface_speed",
    "material_id",
    "group",
    "density",
    "user_data",
];
const SHAPE_KEYS: &[&str] =
    &["type", "radius", "width", "height", "vertices", "length", "a", "b", "points", "closed", "parts"];
const KIND_NAMES: &[&str] = &["dynamic", "static", "kinematic"];
const KINDS: [BodyKind; 3] = [BodyKind::Dynamic, BodyKind::Static, BodyKind::Kinematic];
const SHAPES: &[&str] = &["circle", "box", "polygon", "capsule", "segment", "chain", "compound"];

pub(super) fn body(json: &mut Parser, model: Model) -> Result<Body, Error> {
    let mut body = Body::dynamic(Shape::circle(0.0));
    let seen = json.object(BODY_KEYS, |json, key| {
        match key {
            "shape" => body.shape = shape(json, 0)?,
            "position" => body.position = json.pair()?,
            "angle" => body.angle = json.number()?,
            "velocity" => body.velocity = json.pair()?,
            "type" => body.kind = KINDS[json.name(KIND_NAMES)?],
            "friction" => body.material.friction = json.number()?,
            "restitution" => body.material.restitution = json.number()?,
            "density" => body.density = json.number()?,
            "mass" => body.mass = json.optional(Parser::number)?,
            "spin" => body.spin = json.number()?,
            "category" => body.filter.category = json.bits()?,
            "mask" => body.filter.mask = json.bits()?,
            "rolling_resistance" => body.material.rolling_resistance = json.number()?,
            "fixed_rotation" => body.fixed_rotation = json.boolean()?,
            "gravity_scale" => body.gravity_scale = json.number()?,
            "linear_damping" => body.linear_damping = json.number()?,
            "angular_damping" => body.angular_damping = json.number()?,
            "bullet" => body.bullet = json.boolean()?,
            "sensor" => body.sensor = json.boolean()?,
            "one_way" => body.one_way = json.optional(Parser::pair)?,
            "user_data" => body.user_data = json.bits()?,
            "surface_speed" => body.material.surface_speed = json.number()?,
            "material_id" => body.material.id = json.whole()?,
            "group" => body.filter.group = json.signed()?,
            "centre" => body.centre = json.optional(Parser::pair)?,
            "inertia" => body.inertia = json.optional(Parser::number)?,
            "enabled" => body.enabled = json.boolean()?,
            "can_sleep" => body.can_sleep = json.boolean()?,
            "asleep" => body.asleep = json.boolean()?,
            _ => unreachable!("{key} is listed but not read"),
        }
        Ok(())
    })?;
    require(seen, &["shape"])?;
    body.validate(model).map(|()| body)
}

/// The values of every type of shape, since `type` may come after them.
#[derive(Default)]
struct ShapeValues {
    kind: Option<&'static str>,
    radius: f64,
    width: f64,
    height: f64,
    length: f64,
    a: [f64; 2],
    b: [f64; 2],
    points: Vec<[f64; 2]>,
    closed: bool,
    parts: Vec<Part>,
}

fn shape(json: &mut Parser, depth: usize) -> Result<Shape, Error> {
    let mut values = ShapeValues::default();
    let seen = json.object(SHAPE_KEYS, |json, key| {
        match key {
            "type" => values.kind = Some(SHAPES[json.name(SHAPES)?]),
            "radius" => values.radius = json.number()?,
            "width" => values.width = json.number()?,
            "height" => values.height = json.number()?,
            "length" => values.length = json.number()?,
            "a" => values.a = json.pair()?,
            "b" => values.b = json.pair()?,
            "vertices" => values.points = points(json, MAX_POLYGON_VERTICES)?,
            "points" => values.points = points(json, MAX_CHAIN_POINTS)?,
            "closed" => values.closed = json.boolean()?,
            "parts" => values.parts = parts(json, depth)?,
            _ => unreachable!("{key} is listed but not read"),
        }
        Ok(())
    })?;
    let ShapeValues { kind, radius, width, height, length, a, b, points, closed, parts } = values;
    let (shape, required, optional): (_, &[_], &[_]) = match kind.ok_or_else(|| missing("type"))? {
        "circle" => (Shape::Circle { radius }, &["radius"], &[]),
        "box" => (Shape::Rect { width, height }, &["width", "height"], &[]),
        "polygon" => (Shape::Polygon { vertices: points }, &["vertices"], &[]),
        "capsule" => (Shape::Capsule { length, radius }, &["length", "radius"], &[]),
        "segment" => (Shape::Segment { a, b }, &["a", "b"], &[]),
        "chain" => (Shape::Chain { points, closed }, &["points"], &["closed"]),
        "compound" => (Shape::Compound { parts }, &["parts"], &[]),
        name => unreachable!("{name} is listed but not read"),
    };
    Variant { required, optional }.check(seen, shape.name(), "shape").map(|()| shape)
}

fn points(json: &mut Parser, max: usize) -> Result<Vec<[f64; 2]>, Error> {
    let mut points = Vec::new();
    json.list(|json| {
        if points.len() == max {
            return Err(Error::new(ErrorKind::Limit, "", format!("there may be at most {max} points")));
        }
        json.pair().map(|point| points.push(point))
    })?;
    points.shrink_to_fit();
    Ok(points)
}

fn parts(json: &mut Parser, depth: usize) -> Result<Vec<Part>, Error> {
    if depth == MAX_NESTING {
        return Err(nested_too_deeply());
    }
    let mut parts = Vec::new();
    json.list(|json| {
        if parts.len() == MAX_BODY_COLLIDERS {
            return Err(too_many_colliders());
        }
        part(json, depth + 1).map(|part| parts.push(part))
    })?;
    parts.shrink_to_fit();
    Ok(parts)
}

fn part(json: &mut Parser, depth: usize) -> Result<Part, Error> {
    let mut part = Part::new(Shape::circle(0.0));
    let seen = json.object(PART_KEYS, |json, key| {
        match key {
            "shape" => part.shape = shape(json, depth)?,
            "position" => part.position = json.pair()?,
            "angle" => part.angle = json.number()?,
            "friction" => part.friction = json.optional(Parser::number)?,
            "restitution" => part.restitution = json.optional(Parser::number)?,
            "rolling_resistance" => part.rolling_resistance = json.optional(Parser::number)?,
            "category" => part.category = json.optional(Parser::bits)?,
            "mask" => part.mask = json.optional(Parser::bits)?,
            "sensor" => part.sensor = json.optional(Parser::boolean)?,
            "surface_speed" => part.surface_speed = json.optional(Parser::number)?,
            "material_id" => part.material_id = json.optional(Parser::whole)?,
            "group" => part.group = json.optional(Parser::signed)?,
            "density" => part.density = json.optional(Parser::number)?,
            "user_data" => part.user_data = json.optional(Parser::bits)?,
            _ => unreachable!("{key} is listed but not read"),
        }
        Ok(())
    })?;
    require(seen, &["shape"]).map(|()| part)
}
