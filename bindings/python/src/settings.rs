//! A world's settings as keyword arguments, and back.

use jostle::{Settings, Threads};
use pyo3::prelude::*;

use crate::error::{OrRaise, invalid};
use crate::input::{Object, count, pair, scalar};
use crate::options::{Keywords, Options, word};
use crate::output::record;

/// `settings`, with the changes that are given.
pub fn changed(mut settings: Settings, changes: Option<&Keywords<'_>>) -> PyResult<Settings> {
    Options::read(changes, |options| {
        settings.gravity = options.get("gravity", pair)?.unwrap_or(settings.gravity);
        options.set("dt", &mut settings.dt)?;
        if let Some(substeps) = options.get("substeps", scalar::<i64>)? {
            let out_of_range = |_| invalid("substeps", format_args!("cannot be {substeps}"));
            settings.substeps = substeps.try_into().map_err(out_of_range)?;
        }
        if let Some(model) = options.get("model", word)? {
            settings.model = model.parse().or_raise()?;
        }
        options.set("sleep", &mut settings.sleep)?;
        options.set("stiffness", &mut settings.stiffness)?;
        options.set("exponent", &mut settings.exponent)?;
        options.set("contact_damping", &mut settings.contact_damping)?;
        options.set("static_friction_speed", &mut settings.static_friction_speed)?;
        settings.wrap_x = options.get("wrap_x", pair)?.or(settings.wrap_x);
        settings.wrap_y = options.get("wrap_y", pair)?.or(settings.wrap_y);
        options.set("events", &mut settings.events)?;
        options.set("hit_speed", &mut settings.hit_speed)?;
        Ok(settings)
    })
}

pub fn describe<'py>(py: Python<'py>, settings: &Settings) -> PyResult<Object<'py>> {
    record!(
        py,
        gravity = settings.gravity,
        dt = settings.dt,
        substeps = settings.substeps,
        model = settings.model.to_string(),
        sleep = settings.sleep,
        stiffness = settings.stiffness,
        exponent = settings.exponent,
        contact_damping = settings.contact_damping,
        static_friction_speed = settings.static_friction_speed,
        wrap_x = settings.wrap_x,
        wrap_y = settings.wrap_y,
        events = settings.events,
        hit_speed = settings.hit_speed,
    )
}

pub fn threads(number: Option<i64>) -> PyResult<Threads> {
    number.map_or(Ok(Threads::Shared), |number| count("threads", number).map(Threads::Own))
}
