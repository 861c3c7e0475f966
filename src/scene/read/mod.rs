//! The scene format's keys, read into definitions.

mod body;
mod experiment;
mod joint;

use std::io::Read;

use super::json::{Parser, Seen, utf8};
use super::{Scene, VERSION, list};
use crate::{Body, Error, Model, PairMaterial, Settings};

const SCENE_KEYS: &[&str] =
    &["version", "world", "bodies", "joints", "ignored", "fills", "sources", "sinks", "drives", "$schema"];
const WORLD_KEYS: &[&str] = &[
    "gravity",
    "dt",
    "substeps",
    "model",
    "sleep",
    "stiffness",
    "exponent",
    "contact_damping",
    "static_friction_speed",
    "wrap_x",
    "wrap_y",
    "events",
    "hit_speed",
    "pair_materials",
    "normal_stiffness",
    "tangent_stiffness",
    "youngs_modulus",
    "poisson_ratio",
    "cohesion",
    "shear_rate",
];
const PAIR_MATERIAL_KEYS: &[&str] = &["a", "b", "friction", "restitution", "rolling_resistance"];
/// In the order of `Model::ALL`.
const MODELS: &[&str] = &["rigid", "arcade", "soft", "grains"];

/// Each definition is checked as soon as it is read, while the lines of its keys are known. Until `world` has been
/// read that is against the default model, which takes the most; building the scene checks the rest.
/// The bodies go to `take`, each with its line, and not into the scene.
pub(super) fn scene(
    source: &mut dyn Read,
    take: &mut dyn FnMut(Body, usize) -> Result<(), Error>,
) -> Result<Scene, Error> {
    let mut text = utf8(source)?;
    let mut json = Parser::new(&mut text);
    if json.at_end()? {
        return Err(Error::invalid("", "the scene is empty; it needs at least { \"bodies\": [] }"));
    }
    let first_line = json.line();
    let mut scene = Scene::default();
    let seen = json.object(SCENE_KEYS, |json, key| match key {
        "version" => json.located(version).map(drop),
        "world" => json.located(settings).map(|(settings, _)| scene.settings = settings),
        "bodies" => json.list(|json| {
            let (body, line) = json.located(|json| body::body(json, scene.settings.model))?;
            take(body, line)
        }),
        "joints" => json.list(|json| {
            list::reserve(&mut scene.joints, 1)?;
            let (entry, line) = json.located(|json| joint::joint(json, scene.settings.model))?;
            scene.joints.push(super::JointEntry { line: Some(line), ..entry });
            Ok(())
        }),
        "ignored" => json.list(|json| {
            list::reserve(&mut scene.ignored, 1)?;
            json.located(ignored).map(|(pair, line)| scene.ignored.push((pair, Some(line))))
        }),
        "fills" => experiment::list(json, &mut scene.experiment.fills, |json| {
            experiment::source(json, scene.settings.model, false).map(|source| source.fill)
        }),
        "sources" => experiment::list(json, &mut scene.experiment.sources, |json| {
            experiment::source(json, scene.settings.model, true)
        }),
        "sinks" => experiment::list(json, &mut scene.experiment.sinks, experiment::sink),
        "drives" => experiment::list(json, &mut scene.experiment.drives, experiment::drive),
        _ => json.skip_string(),
    })?;
    json.end()?;
    require(seen, &["bodies"]).map_err(|error| error.at_line(Some(first_line)))?;
    Ok(Scene { warnings: json.warnings, ..scene })
}

fn version(json: &mut Parser) -> Result<(), Error> {
    match json.whole()? {
        0 => Err(Error::invalid("", "versions start at 1")),
        1..=VERSION => Ok(()),
        newer => {
            let cause =
                format!("the scene is of version {newer}, but this jostle reads up to {VERSION}; upgrade jostle");
            Err(Error::unsupported("", cause))
        }
    }
}

fn settings(json: &mut Parser) -> Result<Settings, Error> {
    let mut world = Settings::default();
    json.object(WORLD_KEYS, |json, key| {
        match key {
            "gravity" => world.gravity = json.pair()?,
            "dt" => world.dt = json.number()?,
            "substeps" => world.substeps = json.whole()?,
            "model" => world.model = Model::ALL[json.name(MODELS)?],
            "sleep" => world.sleep = json.boolean()?,
            "stiffness" => world.stiffness = json.number()?,
            "exponent" => world.exponent = json.number()?,
            "contact_damping" => world.contact_damping = json.number()?,
            "normal_stiffness" => world.normal_stiffness = json.number()?,
            "tangent_stiffness" => world.tangent_stiffness = json.optional(Parser::number)?,
            "youngs_modulus" => world.youngs_modulus = json.optional(Parser::number)?,
            "poisson_ratio" => world.poisson_ratio = json.number()?,
            "cohesion" => world.cohesion = json.number()?,
            "shear_rate" => world.shear_rate = json.number()?,
            "static_friction_speed" => world.static_friction_speed = json.number()?,
            "wrap_x" => world.wrap_x = json.optional(Parser::pair)?,
            "wrap_y" => world.wrap_y = json.optional(Parser::pair)?,
            "events" => world.events = json.boolean()?,
            "hit_speed" => world.hit_speed = json.number()?,
            "pair_materials" => json.list(|json| {
                let pair = pair_material(json, &world)?;
                world = std::mem::take(&mut world).pair_material(pair);
                Ok(())
            })?,
            _ => unreachable!("{key} is listed but not read"),
        }
        Ok(())
    })?;
    world.validate().map(|()| world)
}

fn pair_material(json: &mut Parser, world: &Settings) -> Result<PairMaterial, Error> {
    let mut pair = PairMaterial::new(0, 0);
    let seen = json.object(PAIR_MATERIAL_KEYS, |json, key| {
        match key {
            "a" => pair.ids[0] = json.whole()?,
            "b" => pair.ids[1] = json.whole()?,
            "friction" => pair.friction = json.optional(Parser::number)?,
            "restitution" => pair.restitution = json.optional(Parser::number)?,
            "rolling_resistance" => pair.rolling_resistance = json.optional(Parser::number)?,
            _ => unreachable!("{key} is listed but not read"),
        }
        Ok(())
    })?;
    require(seen, &["a", "b"])?;
    if world.find_pair_material(pair.ids).is_some() {
        return Err(Error::invalid("", format!("materials {} and {} have a rule already", pair.ids[0], pair.ids[1])));
    }
    pair.validate(world.model).map(|()| pair)
}

fn ignored(json: &mut Parser) -> Result<[usize; 2], Error> {
    let mut pair = [0; 2];
    let seen = json.object(&["a", "b"], |json, key| json.whole().map(|index| pair[usize::from(key == "b")] = index))?;
    require(seen, &["a", "b"]).map(|()| pair)
}

fn missing(key: &str) -> Error {
    Error::invalid(key, "the key is required, but missing")
}

fn require(seen: Seen, keys: &[&str]) -> Result<(), Error> {
    keys.iter().find(|&&key| !seen.keys().any(|given| given == key)).map_or(Ok(()), |key| Err(missing(key)))
}

/// The keys that go with one `type` of shape or joint.
struct Variant<'a> {
    required: &'a [&'a str],
    optional: &'a [&'a str],
}

impl Variant<'_> {
    /// `type` may come last in an object, so the keys of other types can be refused only once it has ended.
    fn check(&self, seen: Seen, name: &str, noun: &str) -> Result<(), Error> {
        let allowed = || self.required.iter().chain(self.optional).copied();
        if let Some(key) = seen.keys().find(|&key| key != "type" && !allowed().any(|known| known == key)) {
            let keys = allowed().collect::<Vec<_>>().join("`, `");
            return Err(Error::invalid(key, format!("a {name} {noun} has no such key; it has `{keys}`")));
        }
        require(seen, self.required)
    }
}
