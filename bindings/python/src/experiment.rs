//! Fills and drives as keyword arguments, and back.

use jostle::{BodyId, Drive, Fill, Source};
use pyo3::prelude::*;

use crate::bodies::Definitions;
use crate::error::invalid;
use crate::input::{ANY, Array, Handle, Object, narrow, pair, scalar};
use crate::options::{Keywords, Options};
use crate::output::{record, table};
use crate::shape::Shape;

pub fn region(value: &Object<'_>) -> PyResult<[[f64; 2]; 2]> {
    Ok(Array::new("region", value, &[&[2, 2]])?.rows().as_chunks().0[0])
}

/// The keys that are not the fill's own are its body's.
pub fn fill(shape: Py<Shape>, corners: &Object<'_>, fields: Option<&Keywords<'_>>) -> PyResult<Fill> {
    let own = pyo3::types::PyDict::new(corners.py());
    for (fields, key) in fields.into_iter().flat_map(|it| ["scale", "seed", "count", "spacing"].map(|key| (it, key))) {
        if let Some(value) = fields.get_item(key)? {
            own.set_item(key, value)?;
            fields.del_item(key)?;
        }
    }
    let mut fill = Fill::new(Definitions::one(shape, fields)?, region(corners)?);
    Options::read(Some(&own), |options| {
        fill.scale = options.get("scale", pair)?.unwrap_or(fill.scale);
        fill.seed = options.bits("seed")?.unwrap_or_default();
        (fill.count, fill.spacing) = (options.get("count", narrow)?, options.get("spacing", scalar)?);
        Ok(fill)
    })
}

pub fn describe_source<'py>(py: Python<'py>, source: &Source) -> PyResult<Object<'py>> {
    record!(py, region = source.fill.region, rate = source.rate, poured = source.poured)
}

pub fn drive(kind: Option<&str>, fields: Option<&Keywords<'_>>) -> PyResult<Option<Drive>> {
    let missing = |key| invalid(key, "is missing");
    Options::read(fields, |options| {
        Ok(Some(match kind {
            None => return Ok(None),
            Some("oscillation") => {
                let amplitude =
                    options.get("amplitude", |key, value| Ok(Array::new(key, value, &[&[3]])?.rows()[0]))?;
                let frequency = options.get("frequency", scalar)?.ok_or_else(|| missing("frequency"))?;
                let phase = options.get("phase", scalar)?.unwrap_or_default();
                Drive::oscillation(amplitude.ok_or_else(|| missing("amplitude"))?, frequency, phase)
            }
            Some("path") => {
                let poses =
                    options.get("poses", |key, value| Ok(Array::new(key, value, &[&[ANY, 4]])?.rows().to_vec()))?;
                Drive::path(poses.ok_or_else(|| missing("poses"))?, options.get("repeat", scalar)?.unwrap_or_default())
            }
            Some("force") => Drive::force(
                options.get("force", pair)?.unwrap_or_default(),
                options.get("torque", scalar)?.unwrap_or_default(),
            ),
            Some("press") => Drive::press(
                options.needed_pair("force")?,
                options.get("mass", scalar)?.ok_or_else(|| missing("mass"))?,
            ),
            Some(other) => {
                return Err(invalid("kind", format_args!("must be oscillation, path, force or press, not {other:?}")));
            }
        }))
    })
}

pub fn describe_drive<'py>(py: Python<'py>, id: BodyId, drive: &Drive) -> PyResult<Object<'py>> {
    let body = id.to_int();
    match *drive {
        Drive::Oscillation { amplitude, frequency, phase, .. } => {
            record!(py, body = body, kind = "oscillation", amplitude = amplitude, frequency = frequency, phase = phase)
        }
        Drive::Path { ref poses, repeat, time, .. } => {
            record!(
                py,
                body = body,
                kind = "path",
                poses = table(py, poses.iter().copied())?,
                repeat = repeat,
                time = time
            )
        }
        Drive::Force { force, torque, .. } => record!(py, body = body, kind = "force", force = force, torque = torque),
        Drive::Press { force, mass, .. } => record!(py, body = body, kind = "press", force = force, mass = mass),
        _ => record!(py, body = body),
    }
}
