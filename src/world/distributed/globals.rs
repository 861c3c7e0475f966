//! All of a job's world that is not in its bodies, and is the same on every rank.

use crate::codec::{Field, damaged, take};
use crate::def::check_region;
use crate::{BodyId, Drive, Error, Fill, Scene, Settings, Sink, Source, World, persist};

/// The settings, the clock and the experiment.
#[derive(Clone, Default)]
pub struct Globals {
    /// As they were given.
    pub settings: Settings,
    /// Taken so far.
    pub steps: u64,
    /// No body has had this id, or a higher one.
    pub next_id: u64,
    /// Each after the id of its body.
    pub drives: Vec<(u64, Drive)>,
    /// Still to be made.
    pub fills: Vec<Fill>,
    /// With their counters.
    pub sources: Vec<Source>,
    sinks: Vec<Sink>,
    time: f64,
    shear_offset: f64,
    /// No drive has put its body in place yet.
    is_new: bool,
}

impl Globals {
    /// The indices of its bodies serve as ids.
    pub fn of_scene(scene: &Scene) -> Self {
        let (fills, sources, sinks, drives) = scene.experiment();
        let sinks = sinks.into_iter().map(|region| Sink { region, removed: 0, mass: 0.0 }).collect();
        let drives = drives.into_iter().map(|(body, drive)| (body as u64, drive)).collect();
        Self { settings: scene.settings().clone(), drives, fills, sources, sinks, is_new: true, ..Self::default() }
    }

    /// Of a world that holds all driven bodies.
    pub fn of_world(world: &World, id_of: impl Fn(BodyId) -> u64, next_id: u64) -> Self {
        Self {
            settings: world.settings().clone(),
            steps: world.step_count(),
            next_id,
            drives: world.drives().map(|(body, drive)| (id_of(body), drive.clone())).collect(),
            fills: Vec::new(),
            sources: world.sources().to_vec(),
            sinks: world.sinks().to_vec(),
            time: world.time(),
            shear_offset: world.state().shear_offset,
            is_new: false,
        }
    }

    /// With no bodies, and so no drives.
    pub fn world(&self) -> Result<World, Error> {
        let mut world = World::new(self.settings.clone()).map_err(|error| error.within("world"))?;
        for (index, source) in self.sources.iter().enumerate() {
            let checked = source.validate(self.settings.model).and_then(|()| world.check_fill(&source.fill).map(drop));
            checked.map_err(|error| error.within(format_args!("sources[{index}]")))?;
        }
        for (index, sink) in self.sinks.iter().enumerate() {
            check_region(sink.region).map_err(|error| error.within(format_args!("sinks[{index}]")))?;
        }
        let state = &mut world.simulation.state;
        (state.steps, state.time, state.shear_offset) = (self.steps, self.time, self.shear_offset);
        (state.experiment.sources, state.experiment.sinks) = (self.sources.clone(), self.sinks.clone());
        persist::check_counters(state)?;
        world.simulation.wrap = state.wrap();
        Ok(world)
    }

    /// Gives the drives to those of their bodies that `find` finds. Unless the world `has_all`, some may be missing.
    pub fn drive(&self, world: &mut World, find: impl Fn(u64) -> Option<BodyId>, has_all: bool) -> Result<(), Error> {
        let mut driven = std::collections::BTreeSet::new();
        self.drives.iter().enumerate().try_for_each(|(index, (id, drive))| {
            let given = match find(*id) {
                _ if !driven.insert(id) => Err(Error::invalid("body", format!("body {id} has a drive already"))),
                Some(body) if self.is_new => world.set_drive(body, Some(drive.clone())),
                Some(body) => {
                    world.check_drive(body, Some(drive)).and_then(|()| world.resume_drive(body, Some(drive.clone())))
                }
                None if has_all => Err(Error::invalid("body", format!("there is no body {id}"))),
                None => Ok(()),
            };
            given.map_err(|error| error.within(format_args!("drives[{index}]")))
        })
    }

    /// All but the steps and the fills. The settings come last, as a scene in JSON.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        (self.next_id, [self.time, self.shear_offset]).put(&mut out);
        self.sources.put(&mut out);
        self.sinks.put(&mut out);
        self.drives.put(&mut out);
        out.extend(Scene::new(self.settings.clone()).to_json().bytes());
        out
    }

    /// The reverse of [`Globals::to_bytes`].
    pub fn from_bytes(mut bytes: &[u8], steps: u64) -> Result<Self, Error> {
        let input = &mut bytes;
        let (next_id, [time, shear_offset]) = take(input, "time")?;
        let (sources, sinks, drives) = (take(input, "sources")?, take(input, "sinks")?, take(input, "drives")?);
        Ok(Self { next_id, time, shear_offset, sources, sinks, drives, ..Self::from_version_1(input, steps)? })
    }

    /// That had only the settings.
    pub(super) fn from_version_1(bytes: &[u8], steps: u64) -> Result<Self, Error> {
        let settings = Scene::from_json(bytes).map_err(|error| damaged(error.to_string()))?.settings().clone();
        Ok(Self { steps, time: steps as f64 * settings.dt, settings, ..Self::default() })
    }
}
