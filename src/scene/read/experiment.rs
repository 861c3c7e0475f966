//! Reads fills, sources, sinks and drives.

use super::{Variant, body::body, missing, require};
use crate::def::check_region;
use crate::scene::json::Parser;
use crate::scene::list::reserve;
use crate::{Body, Drive, Error, Fill, Model, Shape, Source};

/// A fill has all but the last.
const SOURCE_KEYS: &[&str] = &["body", "region", "scale", "seed", "count", "spacing", "rate"];
const DRIVE_KEYS: &[&str] =
    &["body", "type", "amplitude", "frequency", "phase", "poses", "repeat", "time", "force", "torque", "mass"];
const DRIVES: &[&str] = &["oscillation", "path", "force", "press"];

/// Appends each item of a list, with its line.
pub(super) fn list<T>(
    json: &mut Parser,
    items: &mut Vec<(T, Option<usize>)>,
    read: impl Fn(&mut Parser) -> Result<T, Error>,
) -> Result<(), Error> {
    json.list(|json| {
        reserve(items, 1)?;
        json.located(&read).map(|(item, line)| items.push((item, Some(line))))
    })
}

/// A list of exactly `N` items.
fn array<T, const N: usize>(
    json: &mut Parser,
    read: impl Fn(&mut Parser) -> Result<T, Error>,
) -> Result<[T; N], Error> {
    let (mut items, wrong) = (Vec::new(), || Error::invalid("", format!("must be a list of {N} items")));
    json.list(|json| if items.len() < N { read(json).map(|item| items.push(item)) } else { Err(wrong()) })?;
    items.try_into().map_err(|_| wrong())
}

/// Or a fill, unless it `pours`.
pub(super) fn source(json: &mut Parser, model: Model, pours: bool) -> Result<Source, Error> {
    let mut source = Source::new(Fill::new(Body::dynamic(Shape::circle(0.0)), [[0.0; 2]; 2]), 0.0);
    let seen = json.object(&SOURCE_KEYS[..SOURCE_KEYS.len() - usize::from(!pours)], |json, key| {
        match key {
            "body" => source.fill.body = body(json, model)?,
            "region" => source.fill.region = array(json, |json| json.pair())?,
            "scale" => source.fill.scale = json.pair()?,
            "seed" => source.fill.seed = json.bits()?,
            "count" => source.fill.count = json.optional(Parser::whole)?,
            "spacing" => source.fill.spacing = json.optional(Parser::number)?,
            "rate" => source.rate = json.number()?,
            _ => unreachable!("{key} is listed but not read"),
        }
        Ok(())
    })?;
    require(seen, &["body", "region", "rate"][..2 + usize::from(pours)])?;
    source.validate(model).map(|()| source)
}

pub(super) fn sink(json: &mut Parser) -> Result<[[f64; 2]; 2], Error> {
    let mut region = [[0.0; 2]; 2];
    let seen = json.object(&["region"], |json, _| array(json, |json| json.pair()).map(|read| region = read))?;
    require(seen, &["region"]).and(check_region(region)).map(|()| region)
}

/// The values of every type of drive, since `type` may come after them.
#[derive(Default)]
struct DriveValues {
    body: usize,
    kind: Option<&'static str>,
    amplitude: [f64; 3],
    frequency: f64,
    phase: f64,
    poses: Vec<[f64; 4]>,
    repeat: bool,
    time: f64,
    force: [f64; 2],
    torque: f64,
    mass: f64,
}

pub(super) fn drive(json: &mut Parser) -> Result<(usize, Drive), Error> {
    let mut values = DriveValues::default();
    let seen = json.object(DRIVE_KEYS, |json, key| {
        match key {
            "body" => values.body = json.whole::<u32>()? as usize,
            "type" => values.kind = Some(DRIVES[json.name(DRIVES)?]),
            "amplitude" => values.amplitude = array(json, |json| json.number())?,
            "frequency" => values.frequency = json.number()?,
            "phase" => values.phase = json.number()?,
            "poses" => json.list(|json| {
                reserve(&mut values.poses, 1)?;
                array(json, |json| json.number()).map(|pose| values.poses.push(pose))
            })?,
            "repeat" => values.repeat = json.boolean()?,
            "time" => values.time = json.number()?,
            "force" => values.force = json.pair()?,
            "torque" => values.torque = json.number()?,
            "mass" => values.mass = json.number()?,
            _ => unreachable!("{key} is listed but not read"),
        }
        Ok(())
    })?;
    let DriveValues { body, kind, amplitude, frequency, phase, poses, repeat, time, force, torque, mass } = values;
    let name = kind.ok_or_else(|| missing("type"))?;
    let (drive, required, optional): (_, &[_], &[_]) = match name {
        "oscillation" => {
            (Drive::oscillation(amplitude, frequency, phase), &["body", "amplitude", "frequency"], &["phase"])
        }
        "path" => (Drive::Path { poses, repeat, time }, &["body", "poses"], &["repeat", "time"]),
        "force" => (Drive::force(force, torque), &["body"], &["force", "torque"]),
        "press" => (Drive::press(force, mass), &["body", "force", "mass"], &[]),
        name => unreachable!("{name} is listed but not read"),
    };
    Variant { required, optional }.check(seen, name, "drive")?;
    drive.validate().map(|()| (body, drive))
}
