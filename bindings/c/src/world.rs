//! Making, stepping, saving and rewinding a world.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use jostle::{Model, Scene, Settings, Snapshot, Step, Threads, World};

use crate::pointers::{array, choice, copy_list, create, required, text};
use crate::status::{JostleStatus, Outcome, guard};

/// Bodies and joints, and all that is needed to move them.
pub struct JostleWorld(pub(crate) World, Step);

impl JostleWorld {
    pub(crate) fn new(world: World) -> Self {
        Self(world, Step::default())
    }

    fn step(&mut self) -> Outcome<Step> {
        self.1 = self.0.step()?;
        Ok(self.1)
    }
}

/// All that bears on a world's next step.
pub struct JostleSnapshot(Snapshot);

/// The model of rigid bodies, with rotation, friction and joints.
pub const JOSTLE_RIGID: u32 = 0;
/// The model of 2D games, whose contacts never change spin.
pub const JOSTLE_ARCADE: u32 = 1;
/// The model of balls that give way and push back.
pub const JOSTLE_SOFT: u32 = 2;
/// The model of discs with springs and friction. Its settings are in JostleSettingsOptions.
pub const JOSTLE_GRAINS: u32 = 3;

/// The definition of a world. Start from jostle_settings_default(). The fields are those of the scene format.
#[repr(C)]
pub struct JostleSettings {
    pub gravity: [f64; 2],
    pub dt: f64,
    pub substeps: u32,
    /// JOSTLE_RIGID, JOSTLE_ARCADE, JOSTLE_SOFT or JOSTLE_GRAINS.
    pub model: u32,
    pub stiffness: f64,
    pub exponent: f64,
    pub contact_damping: f64,
    pub static_friction_speed: f64,
    /// The low and high edge of a periodic world, or two zeros.
    pub wrap_x: [f64; 2],
    pub wrap_y: [f64; 2],
    pub hit_speed: f64,
    pub sleep: bool,
    pub events: bool,
}

const MODELS: [Model; 4] = [Model::Rigid, Model::Arcade, Model::Soft, Model::Grains];

impl JostleSettings {
    fn new(settings: &Settings) -> Self {
        Self {
            gravity: settings.gravity,
            dt: settings.dt,
            substeps: settings.substeps,
            model: MODELS.iter().take_while(|&&model| model != settings.model).count() as u32,
            stiffness: settings.stiffness,
            exponent: settings.exponent,
            contact_damping: settings.contact_damping,
            static_friction_speed: settings.static_friction_speed,
            wrap_x: settings.wrap_x.unwrap_or_default(),
            wrap_y: settings.wrap_y.unwrap_or_default(),
            hit_speed: settings.hit_speed,
            sleep: settings.sleep,
            events: settings.events,
        }
    }

    /// What it does not have comes from `rest`.
    fn to_rust(&self, rest: Settings) -> Outcome<Settings> {
        let mut settings = rest
            .gravity(self.gravity)
            .dt(self.dt)
            .substeps(self.substeps)
            .model(choice("model", self.model, &MODELS)?)
            .stiffness(self.stiffness)
            .exponent(self.exponent)
            .contact_damping(self.contact_damping)
            .static_friction_speed(self.static_friction_speed)
            .hit_speed(self.hit_speed)
            .sleep(self.sleep)
            .events(self.events);
        [settings.wrap_x, settings.wrap_y] = [self.wrap_x, self.wrap_y].map(unless_zero);
        Ok(settings)
    }
}

pub(crate) fn unless_zero(pair: [f64; 2]) -> Option<[f64; 2]> {
    (pair != [0.0; 2]).then_some(pair)
}

pub(crate) fn threads(count: usize) -> Threads {
    if count == 0 { Threads::Shared } else { Threads::Own(count) }
}

/// The rigid model, with gravity (0, -10) and 60 steps a second.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_settings_default() -> JostleSettings {
    JostleSettings::new(&Settings::default())
}

/// The library's version, such as "0.1.0". Never null, and valid for ever.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Makes an empty world. Null settings are the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_new(
    settings: Option<&JostleSettings>,
    out: Option<&mut MaybeUninit<*mut JostleWorld>>,
) -> JostleStatus {
    let settings =
        || settings.map_or_else(|| Ok(Settings::default()), |settings| settings.to_rust(Settings::default()));
    guard(|| create(out, || Ok(JostleWorld::new(World::new(settings()?)?))))
}

/// Makes a world from the text of a scene file. Its bodies have the rows of their order there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_from_json(
    json: *const c_char,
    out: Option<&mut MaybeUninit<*mut JostleWorld>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| create(out, || Ok(JostleWorld::new(Scene::from_json(unsafe { text("json", json) }?)?.build()?.0))))
}

/// Makes the world of a built-in scene, such as "pile", with about so many moving bodies. 0 is the scene's own number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_builtin(
    name: *const c_char,
    bodies: usize,
    out: Option<&mut MaybeUninit<*mut JostleWorld>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    let name = || unsafe { text("name", name) };
    guard(|| create(out, || Ok(JostleWorld::new(Scene::builtin(name()?, (bodies > 0).then_some(bodies))?.build()?.0))))
}

/// Lists the text of a scene file that holds the world as it is now, and the zero that ends it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_to_json(
    world: Option<&JostleWorld>,
    out: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        copy_list(required("world", world)?.0.to_scene().to_json().bytes().chain([0]), out.cast(), capacity, count)
    })
}

/// Reads a file that jostle_world_save() wrote.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_load(
    path: *const c_char,
    out: Option<&mut MaybeUninit<*mut JostleWorld>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| create(out, || Ok(JostleWorld::new(World::load(unsafe { text("path", path) }?)?))))
}

/// Writes a file, atomically, from which the run goes on bit for bit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_save(world: Option<&JostleWorld>, path: *const c_char) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| Ok(required("world", world)?.0.save(unsafe { text("path", path) }?)?))
}

/// Makes a world from the bytes of jostle_world_to_bytes(), or of a saved file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_from_bytes(
    bytes: *const u8,
    count: usize,
    out: Option<&mut MaybeUninit<*mut JostleWorld>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| create(out, || Ok(JostleWorld::new(World::from_bytes(unsafe { array("bytes", bytes, count) }?)?))))
}

/// Lists the bytes that jostle_world_save() would write. If `count` comes back above `capacity`, call it with more room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_to_bytes(
    world: Option<&JostleWorld>,
    out: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe { copy_list(required("world", world)?.0.to_bytes().into_iter(), out, capacity, count) })
}

/// Makes a copy that runs on exactly as the original does, with the same handles.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_clone(
    world: Option<&JostleWorld>,
    out: Option<&mut MaybeUninit<*mut JostleWorld>>,
) -> JostleStatus {
    guard(|| create(out, || Ok(JostleWorld::new(required("world", world)?.0.clone()))))
}

/// Reads the settings in force.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_settings(
    world: Option<&JostleWorld>,
    out: Option<&mut MaybeUninit<JostleSettings>>,
) -> JostleStatus {
    guard(|| {
        required("out", out)?.write(JostleSettings::new(required("world", world)?.0.settings()));
        Ok(())
    })
}

/// Changes the settings. That wakes every body, unless nothing but `dt` differs.
/// The model and the wrapped edges cannot change.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_set_settings(
    world: Option<&mut JostleWorld>,
    settings: Option<&JostleSettings>,
) -> JostleStatus {
    guard(|| {
        let world = &mut required("world", world)?.0;
        Ok(world.set_settings(required("settings", settings)?.to_rust(world.settings().clone())?)?)
    })
}

/// Frees a world. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_free(world: Option<Box<JostleWorld>>) {
    drop(world);
}

/// Steps on `count` threads, the caller's included. 0, the default, is a pool of all cores that worlds share.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_set_threads(world: Option<&mut JostleWorld>, count: usize) -> JostleStatus {
    guard(|| Ok(required("world", world)?.0.set_threads(threads(count))?))
}

/// Advances the world by its `dt`.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_step(world: Option<&mut JostleWorld>) -> JostleStatus {
    guard(|| required("world", world)?.step().map(drop))
}

/// What a step tells of itself.
#[repr(C)]
pub struct JostleStepReport {
    pub bodies: usize,
    /// Convex pieces of the bodies that are neither static nor asleep.
    pub awake: usize,
    /// Pairs of pieces that touch or nearly do, those asleep included.
    pub contacts: usize,
    /// Bodies whose motion overflowed.
    pub set_aside: usize,
    /// The deepest overlap, in metres.
    pub max_overlap: f64,
    /// That overlap as a share of the thickness of the thinner dynamic body in it.
    pub max_overlap_share: f64,
}

/// Does what jostle_world_step() does, and reports on the step.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_step_with_report(
    world: Option<&mut JostleWorld>,
    out: Option<&mut MaybeUninit<JostleStepReport>>,
) -> JostleStatus {
    guard(|| {
        let (world, out) = (required("world", world)?, required("out", out)?);
        let Step { bodies, awake, contacts, set_aside, max_overlap, max_overlap_share, .. } = world.step()?;
        out.write(JostleStepReport { bodies, awake, contacts, set_aside, max_overlap, max_overlap_share });
        Ok(())
    })
}

/// The wall time of one stage of a step.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct JostleStageTime {
    /// That of its Tracy zone. It ends in a zero.
    pub name: [c_char; 24],
    pub seconds: f64,
}

/// Lists the stages of the last step, in the order in which they run. Before the first step, all times are zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_stage_times(
    world: Option<&JostleWorld>,
    out: *mut JostleStageTime,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    guard(|| {
        let stages = required("world", world)?.1.stages().map(|(text, time)| {
            let mut name = [0; 24];
            name[..23].iter_mut().zip(text.bytes()).for_each(|(to, byte)| *to = byte as c_char);
            JostleStageTime { name, seconds: time.as_secs_f64() }
        });
        // SAFETY: the header's contract.
        unsafe { copy_list(stages, out, capacity, count) }
    })
}

/// A hash of every body's pose and motion. Runs that agree have the same.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_hash(world: Option<&JostleWorld>, out: Option<&mut MaybeUninit<u64>>) -> JostleStatus {
    guard(|| {
        required("out", out)?.write(required("world", world)?.0.hash());
        Ok(())
    })
}

/// Makes a snapshot of the world as it is.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_snapshot(
    world: Option<&JostleWorld>,
    out: Option<&mut MaybeUninit<*mut JostleSnapshot>>,
) -> JostleStatus {
    guard(|| create(out, || Ok(JostleSnapshot(required("world", world)?.0.snapshot()))))
}

/// Takes a snapshot into the memory of an older one.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_snapshot_into(
    world: Option<&JostleWorld>,
    snapshot: Option<&mut JostleSnapshot>,
) -> JostleStatus {
    guard(|| {
        required("world", world)?.0.snapshot_into(&mut required("snapshot", snapshot)?.0);
        Ok(())
    })
}

/// Goes back to a snapshot, from which the run is the same bit for bit. All that can be read is what it was.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_restore(
    world: Option<&mut JostleWorld>,
    snapshot: Option<&JostleSnapshot>,
) -> JostleStatus {
    guard(|| {
        required("world", world)?.0.restore(&required("snapshot", snapshot)?.0);
        Ok(())
    })
}

/// Frees a snapshot. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_snapshot_free(snapshot: Option<Box<JostleSnapshot>>) {
    drop(snapshot);
}
