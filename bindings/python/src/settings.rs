//! A world's settings as keyword arguments, and back.

use jostle::{PairMaterial, Settings, Threads};
use pyo3::prelude::*;

use crate::error::{OrRaise, invalid};
use crate::input::{Object, count, narrow, pair, scalar};
use crate::options::{Keywords, Options, word};
use crate::output::{dictionary, record};

/// `settings`, with the changes that are given.
pub fn changed(mut settings: Settings, changes: Option<&Keywords<'_>>) -> PyResult<Settings> {
    Options::read(changes, |options| {
        settings.gravity = options.get("gravity", pair)?.unwrap_or(settings.gravity);
        options.set("dt", &mut settings.dt)?;
        settings.substeps = options.get("substeps", narrow)?.unwrap_or(settings.substeps);
        if let Some(model) = options.get("model", word)? {
            settings.model = model.parse().or_raise()?;
        }
        options.set("sleep", &mut settings.sleep)?;
        options.set("stiffness", &mut settings.stiffness)?;
        options.set("exponent", &mut settings.exponent)?;
        options.set("contact_damping", &mut settings.contact_damping)?;
        options.set("normal_stiffness", &mut settings.normal_stiffness)?;
        for (key, field) in
            [("tangent_stiffness", &mut settings.tangent_stiffness), ("youngs_modulus", &mut settings.youngs_modulus)]
        {
            if let Some(value) = options.given(key)? {
                *field = (!value.is_none()).then(|| scalar(key, &value)).transpose()?;
            }
        }
        options.set("poisson_ratio", &mut settings.poisson_ratio)?;
        options.set("cohesion", &mut settings.cohesion)?;
        options.set("shear_rate", &mut settings.shear_rate)?;
        options.set("static_friction_speed", &mut settings.static_friction_speed)?;
        settings.wrap_x = options.get("wrap_x", pair)?.or(settings.wrap_x);
        settings.wrap_y = options.get("wrap_y", pair)?.or(settings.wrap_y);
        options.set("events", &mut settings.events)?;
        options.set("hit_speed", &mut settings.hit_speed)?;
        let Some(pairs) = options.get("pair_materials", pair_materials)? else { return Ok(settings) };
        let cleared =
            Vec::from_iter(settings.pair_materials().iter().map(|old| PairMaterial::new(old.ids[0], old.ids[1])));
        Ok(cleared.into_iter().chain(pairs).fold(settings, Settings::pair_material))
    })
}

fn pair_materials(place: &str, value: &Object<'_>) -> PyResult<Vec<PairMaterial>> {
    let rules: Vec<Keywords<'_>> = value.extract().map_err(|_| invalid(place, "must be a list of dicts"))?;
    let read = |options: &mut Options<'_, '_>| {
        let [a, b] = ["a", "b"].map(|key| options.get(key, narrow)?.ok_or_else(|| invalid(key, "is missing")));
        pair_material([a?, b?], options)
    };
    rules.iter().map(|rule| Options::read(Some(rule), read)).collect()
}

pub fn pair_material([a, b]: [u32; 2], options: &mut Options<'_, '_>) -> PyResult<PairMaterial> {
    let mut pair = PairMaterial::new(a, b);
    pair.friction = options.get("friction", scalar)?;
    pair.restitution = options.get("restitution", scalar)?;
    pair.rolling_resistance = options.get("rolling_resistance", scalar)?;
    Ok(pair)
}

pub fn describe<'py>(py: Python<'py>, settings: &Settings) -> PyResult<Object<'py>> {
    let rules = settings.pair_materials().iter().map(
        |&PairMaterial { ids: [a, b], friction, restitution, rolling_resistance, .. }| {
            Ok(dictionary!(
                py,
                a = a,
                b = b,
                friction = friction,
                restitution = restitution,
                rolling_resistance = rolling_resistance
            ))
        },
    );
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
        normal_stiffness = settings.normal_stiffness,
        tangent_stiffness = settings.tangent_stiffness,
        youngs_modulus = settings.youngs_modulus,
        poisson_ratio = settings.poisson_ratio,
        cohesion = settings.cohesion,
        shear_rate = settings.shear_rate,
        static_friction_speed = settings.static_friction_speed,
        wrap_x = settings.wrap_x,
        wrap_y = settings.wrap_y,
        events = settings.events,
        hit_speed = settings.hit_speed,
        pair_materials = rules.collect::<PyResult<Vec<_>>>()?,
    )
}

pub fn threads(number: Option<i64>) -> PyResult<Threads> {
    number.map_or(Ok(Threads::Shared), |number| count("threads", number).map(Threads::Own))
}
