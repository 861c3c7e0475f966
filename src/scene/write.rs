//! Writes a scene as JSON, leaving out the keys that have their default value.
//!
//! `serde_json` would change every host program: once it is linked, its `PartialEq<Value>` for numbers leaves the
//! compiler unable to infer the type in a line such as this.
//!
//! ```
//! assert_eq!(jostle::Scene::default().bodies().map(|body| body.user_data).collect::<Vec<_>>(), []);
//! ```

use std::fmt::Write;

use super::experiment::{Experiment, items};
use super::{JointEntry, MAX_EXACT_INTEGER, Scene, VERSION};
use crate::{Body, BodyKind, Drive, Fill, JointKind, Motor, PairMaterial, Part, Settings, Shape, Spring};

/// Hands the text to `emit` a line at a time.
pub(super) fn scene<E>(scene: &Scene, emit: &mut dyn FnMut(&str) -> Result<(), E>) -> Result<(), E> {
    let mut opening = format!("{{\n\"version\":{VERSION},\n\"world\":");
    scene.settings.write(&mut opening);
    emit(&opening)?;
    lines("bodies", scene.bodies(), emit)?;
    if !scene.joints.is_empty() {
        lines("joints", scene.joints.iter().cloned(), emit)?;
    }
    if !scene.ignored.is_empty() {
        lines("ignored", scene.ignored().map(Ignored), emit)?;
    }
    let Experiment { fills, sources, sinks, drives } = &scene.experiment;
    if !fills.is_empty() {
        lines("fills", items(fills).map(|fill| Supply(fill, None)), emit)?;
    }
    if !sources.is_empty() {
        lines("sources", items(sources).map(|source| Supply(&source.fill, Some(source.rate))), emit)?;
    }
    if !sinks.is_empty() {
        lines("sinks", items(sinks).map(Drain), emit)?;
    }
    if !drives.is_empty() {
        lines("drives", items(drives).cloned(), emit)?;
    }
    emit("\n}\n")
}

fn lines<E>(
    key: &str,
    items: impl Iterator<Item = impl Json>,
    emit: &mut dyn FnMut(&str) -> Result<(), E>,
) -> Result<(), E> {
    emit(&format!(",\n\"{key}\":["))?;
    let mut line = String::new();
    for (index, item) in items.enumerate() {
        line.clear();
        line.push_str(if index == 0 { "\n" } else { ",\n" });
        item.write(&mut line);
        emit(&line)?;
    }
    emit("\n]")
}

trait Json {
    fn write(&self, out: &mut String);
}

/// A value that may be left out. Numbers compare by their bits, so that -0 survives.
trait Omissible: Json + PartialEq {
    fn same(&self, other: &Self) -> bool {
        self == other
    }
}

impl Omissible for bool {}
impl Omissible for u64 {}
impl Omissible for i32 {}
impl Omissible for f64 {
    fn same(&self, other: &Self) -> bool {
        self.to_bits() == other.to_bits()
    }
}
impl Omissible for [f64; 2] {
    fn same(&self, other: &Self) -> bool {
        self.map(f64::to_bits) == other.map(f64::to_bits)
    }
}

struct Object<'a>(&'a mut String);

fn object(out: &mut String, keys: impl FnOnce(&mut Object)) {
    out.push('{');
    keys(&mut Object(out));
    out.push('}');
}

impl Object<'_> {
    fn key(&mut self, key: &str, value: &(impl Json + ?Sized)) -> &mut Self {
        let comma = if self.0.ends_with('{') { "" } else { "," };
        self.0.extend([comma, "\"", key, "\":"]);
        value.write(self.0);
        self
    }

    fn unless<T: Omissible>(&mut self, key: &str, value: T, default: T) -> &mut Self {
        if value.same(&default) { self } else { self.key(key, &value) }
    }

    fn optional(&mut self, key: &str, value: Option<impl Json>) -> &mut Self {
        if let Some(value) = value { self.key(key, &value) } else { self }
    }
}

impl Json for f64 {
    fn write(&self, out: &mut String) {
        let mut buffer = zmij::Buffer::new();
        let text = buffer.format(*self);
        out.push_str(text.strip_suffix(".0").unwrap_or(text));
    }
}

/// Only categories, masks and user data are ever large enough to need a string.
impl Json for u64 {
    fn write(&self, out: &mut String) {
        let _ = if *self <= MAX_EXACT_INTEGER { write!(out, "{self}") } else { write!(out, "\"{self:#x}\"") };
    }
}

impl Json for i32 {
    fn write(&self, out: &mut String) {
        let _ = write!(out, "{self}");
    }
}

impl Json for bool {
    fn write(&self, out: &mut String) {
        out.push_str(if *self { "true" } else { "false" });
    }
}

/// Only the format's own names are written, and none needs an escape.
impl Json for str {
    fn write(&self, out: &mut String) {
        out.extend(["\"", self, "\""]);
    }
}

impl<T: Json> Json for [T] {
    fn write(&self, out: &mut String) {
        out.push('[');
        for (index, item) in self.iter().enumerate() {
            out.push_str(if index == 0 { "" } else { "," });
            item.write(out);
        }
        out.push(']');
    }
}

impl<T: Json, const N: usize> Json for [T; N] {
    fn write(&self, out: &mut String) {
        self[..].write(out);
    }
}

impl Json for Settings {
    fn write(&self, out: &mut String) {
        let default = Self::default();
        object(out, |keys| {
            keys.key("model", self.model.name())
                .key("gravity", &self.gravity)
                .key("dt", &self.dt)
                .key("substeps", &u64::from(self.substeps))
                .key("sleep", &self.sleep)
                .unless("stiffness", self.stiffness, default.stiffness)
                .unless("exponent", self.exponent, default.exponent)
                .unless("contact_damping", self.contact_damping, default.contact_damping)
                .unless("normal_stiffness", self.normal_stiffness, default.normal_stiffness)
                .optional("tangent_stiffness", self.tangent_stiffness)
                .optional("youngs_modulus", self.youngs_modulus)
                .unless("poisson_ratio", self.poisson_ratio, default.poisson_ratio)
                .unless("cohesion", self.cohesion, default.cohesion)
                .unless("shear_rate", self.shear_rate, default.shear_rate)
                .unless("static_friction_speed", self.static_friction_speed, default.static_friction_speed)
                .optional("wrap_x", self.wrap_x)
                .optional("wrap_y", self.wrap_y)
                .unless("events", self.events, default.events)
                .unless("hit_speed", self.hit_speed, default.hit_speed);
            if !self.pair_materials.is_empty() {
                keys.key("pair_materials", self.pair_materials());
            }
        });
    }
}

impl Json for PairMaterial {
    fn write(&self, out: &mut String) {
        object(out, |keys| {
            keys.key("a", &u64::from(self.ids[0]))
                .key("b", &u64::from(self.ids[1]))
                .optional("friction", self.friction)
                .optional("restitution", self.restitution)
                .optional("rolling_resistance", self.rolling_resistance);
        });
    }
}

struct Ignored([usize; 2]);

impl Json for Ignored {
    fn write(&self, out: &mut String) {
        object(out, |keys| _ = keys.key("a", &(self.0[0] as u64)).key("b", &(self.0[1] as u64)));
    }
}

impl Json for Body {
    fn write(&self, out: &mut String) {
        let default = Self::dynamic(Shape::circle(0.0));
        object(out, |keys| {
            let keys = match self.kind {
                BodyKind::Dynamic => keys,
                BodyKind::Static => keys.key("type", "static"),
                BodyKind::Kinematic => keys.key("type", "kinematic"),
            };
            keys.key("shape", &self.shape)
                .unless("position", self.position, default.position)
                .unless("angle", self.angle, default.angle)
                .unless("velocity", self.velocity, default.velocity)
                .unless("spin", self.spin, default.spin)
                .unless("density", self.density, default.density)
                .optional("mass", self.mass)
                .optional("centre", self.centre)
                .optional("inertia", self.inertia)
                .unless("friction", self.material.friction, default.material.friction)
                .unless("restitution", self.material.restitution, default.material.restitution)
                .unless("rolling_resistance", self.material.rolling_resistance, default.material.rolling_resistance)
                .unless("surface_speed", self.material.surface_speed, default.material.surface_speed)
                .unless("material_id", u64::from(self.material.id), default.material.id.into())
                .unless("group", self.filter.group, default.filter.group)
                .unless("category", self.filter.category, default.filter.category)
                .unless("mask", self.filter.mask, default.filter.mask)
                .unless("fixed_rotation", self.fixed_rotation, default.fixed_rotation)
                .unless("gravity_scale", self.gravity_scale, default.gravity_scale)
                .unless("linear_damping", self.linear_damping, default.linear_damping)
                .unless("angular_damping", self.angular_damping, default.angular_damping)
                .unless("bullet", self.bullet, default.bullet)
                .unless("sensor", self.sensor, default.sensor)
                .optional("one_way", self.one_way)
                .unless("enabled", self.enabled, default.enabled)
                .unless("can_sleep", self.can_sleep, default.can_sleep)
                .unless("asleep", self.asleep, default.asleep)
                .unless("user_data", self.user_data, default.user_data);
        });
    }
}

impl Json for Shape {
    fn write(&self, out: &mut String) {
        object(out, |keys| {
            keys.key("type", self.name());
            match self {
                Self::Circle { radius } => keys.key("radius", radius),
                Self::Rect { width, height } => keys.key("width", width).key("height", height),
                Self::Polygon { vertices } => keys.key("vertices", &vertices[..]),
                Self::Capsule { length, radius } => keys.key("length", length).key("radius", radius),
                Self::Segment { a, b } => keys.key("a", a).key("b", b),
                Self::Chain { points, closed } => keys.key("points", &points[..]).unless("closed", *closed, false),
                Self::Compound { parts } => keys.key("parts", &parts[..]),
            };
        });
    }
}

impl Json for Part {
    fn write(&self, out: &mut String) {
        object(out, |keys| {
            keys.key("shape", &self.shape)
                .unless("position", self.position, [0.0; 2])
                .unless("angle", self.angle, 0.0)
                .optional("friction", self.friction)
                .optional("restitution", self.restitution)
                .optional("rolling_resistance", self.rolling_resistance)
                .optional("category", self.category)
                .optional("mask", self.mask)
                .optional("sensor", self.sensor)
                .optional("surface_speed", self.surface_speed)
                .optional("material_id", self.material_id.map(u64::from))
                .optional("group", self.group)
                .optional("density", self.density)
                .optional("user_data", self.user_data);
        });
    }
}

impl Json for JointEntry {
    fn write(&self, out: &mut String) {
        let joint = &self.joint;
        object(out, |keys| {
            keys.key("type", joint.kind.name()).key("a", &(self.a as u64)).key("b", &(self.b as u64));
            match &joint.kind {
                JointKind::Revolute { anchor } | JointKind::Weld { anchor } => keys.key("anchor", anchor),
                JointKind::Prismatic { anchor, axis } | JointKind::Wheel { anchor, axis } => {
                    keys.key("anchor", anchor).key("axis", axis)
                }
                JointKind::Distance { anchor_a, anchor_b, length } => {
                    keys.key("anchor_a", anchor_a).key("anchor_b", anchor_b).optional("length", *length)
                }
                JointKind::Target { anchor, target, max_force } => {
                    keys.key("anchor", anchor).unless("target", *target, *anchor).key("max_force", max_force)
                }
                JointKind::Gear { ratio } => keys.key("ratio", ratio),
            };
            keys.optional("limits", joint.limits)
                .optional("motor", joint.motor)
                .optional("spring", joint.spring)
                .unless("collide", joint.collide, false)
                .optional("local_anchors", joint.local_anchors)
                .optional("reference_angle", joint.reference_angle)
                .optional("break_force", joint.break_force)
                .optional("break_torque", joint.break_torque);
        });
    }
}

impl Json for Motor {
    fn write(&self, out: &mut String) {
        object(out, |keys| _ = keys.key("speed", &self.speed).key("max_force", &self.max_force));
    }
}

impl Json for Spring {
    fn write(&self, out: &mut String) {
        object(out, |keys| {
            _ = keys.key("hertz", &self.hertz).key("damping", &self.damping).unless("target", self.target, 0.0)
        });
    }
}

/// A fill, or with a rate, a source.
struct Supply<'a>(&'a Fill, Option<f64>);

impl Json for Supply<'_> {
    fn write(&self, out: &mut String) {
        let Self(Fill { body, region, scale, seed, count, spacing }, rate) = *self;
        object(out, |keys| {
            keys.key("region", region)
                .key("body", body)
                .unless("scale", *scale, [1.0; 2])
                .unless("seed", *seed, 0)
                .optional("count", count.map(|count| count.min(MAX_EXACT_INTEGER)))
                .optional("spacing", *spacing)
                .optional("rate", rate);
        });
    }
}

struct Drain<'a>(&'a [[f64; 2]; 2]);

impl Json for Drain<'_> {
    fn write(&self, out: &mut String) {
        object(out, |keys| _ = keys.key("region", self.0));
    }
}

impl Json for (usize, Drive) {
    fn write(&self, out: &mut String) {
        object(out, |keys| {
            keys.key("body", &(self.0 as u64));
            match &self.1 {
                Drive::Oscillation { amplitude, frequency, phase } => keys
                    .key("type", "oscillation")
                    .key("amplitude", amplitude)
                    .key("frequency", frequency)
                    .unless("phase", *phase, 0.0),
                Drive::Path { poses, repeat, time } => keys
                    .key("type", "path")
                    .key("poses", &poses[..])
                    .unless("repeat", *repeat, false)
                    .unless("time", *time, 0.0),
                Drive::Force { force, torque } => {
                    keys.key("type", "force").key("force", force).unless("torque", *torque, 0.0)
                }
                Drive::Press { force, mass } => keys.key("type", "press").key("force", force).key("mass", mass),
            };
        });
    }
}
