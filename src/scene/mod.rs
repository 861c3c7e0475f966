//! Scenes: a world's definitions in one value, read from a file, written to one, or built in.

mod builtin;
mod experiment;
mod json;
mod list;
mod of_world;
mod read;
mod write;

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

pub use builtin::BuiltinScene;
use list::{BodyList, drain_shrinking};

use crate::limits::MAX_TOKEN_BYTES;
use crate::{Body, BodyId, Error, ErrorKind, Joint, JointId, JointKind, Settings, Threads, World};

/// The newest version of the scene format, which is the one written.
const VERSION: u64 = 1;

/// Up to here a double holds every whole number, and so jq and JavaScript leave it as it is.
const MAX_EXACT_INTEGER: u64 = 1 << f64::MANTISSA_DIGITS;

/// All that it takes to make a world: settings, bodies, joints and an experiment. `docs/scene-format.md` describes its file form.
///
/// ```
/// # use jostle::Scene;
/// let text = r#"{ "bodies": [{ "shape": { "type": "circle", "radius": 0.5 }, "position": [0, 5] }] }"#;
/// let (mut world, ids) = Scene::from_json(text)?.build()?;
/// world.step()?;
/// assert!(world.body(ids[0])?.position()[1] < 5.0);
/// # Ok::<(), jostle::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Scene {
    settings: Settings,
    bodies: BodyList,
    joints: Vec<JointEntry>,
    /// The indices of two bodies, and their line.
    ignored: Vec<([usize; 2], Option<usize>)>,
    experiment: experiment::Experiment,
    warnings: Vec<Error>,
}

/// A joint and the indices of its bodies, or of a gear's joints.
#[derive(Clone, Debug)]
struct JointEntry {
    a: usize,
    b: usize,
    joint: Joint,
    line: Option<usize>,
}

impl Scene {
    /// A scene without bodies.
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Reads a scene from JSON text.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        Self::read_json(text.as_ref()).map_err(|error| match as_path(text.as_ref()) {
            Some(path) => {
                Error::invalid("", format!("expected a scene's text, not a path such as {path:?}; read the file first"))
            }
            None => error,
        })
    }

    /// Reads a scene from a stream of JSON text, of which it holds only a small window at a time.
    pub fn read_json(mut source: impl Read) -> Result<Self, Error> {
        let mut bodies = BodyList::default();
        let rest =
            read::scene(&mut source, &mut |body, line| bodies.reserve(1).map(|()| bodies.push(body, Some(line))))?;
        Ok(Self { bodies, ..rest })
    }

    /// Like [`read_json`](Self::read_json), but hands each body to `take`, in order, and returns the scene without them.
    /// That is how to use part of a scene that is too large to hold.
    ///
    /// ```
    /// let text = jostle::Scene::builtin("gas", Some(100))?.to_json();
    /// let mut highest = f64::MIN;
    /// let rest = jostle::Scene::stream_json(text.as_bytes(), |body| highest = highest.max(body.position[1]))?;
    /// assert!(highest > 20.0 && rest.bodies().len() == 0 && rest.settings().gravity == [0.0; 2]);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn stream_json(mut source: impl Read, mut take: impl FnMut(Body)) -> Result<Self, Error> {
        read::scene(&mut source, &mut |body, _| {
            take(body);
            Ok(())
        })
    }

    /// Reads a scene file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let unreadable = |cause: &str| Error::new(ErrorKind::Io, path.display().to_string(), cause);
        let file = File::open(path).map_err(|error| unreadable(&format!("cannot be read: {error}")))?;
        Self::read_json(file).map_err(|error| match error.kind() {
            ErrorKind::Io => unreadable(error.reason()),
            _ => error,
        })
    }

    /// Writes the scene as JSON, a body to a line. A valid scene reads back exactly.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        write::scene(self, &mut |text| out.write_all(text.as_bytes()))?;
        out.flush()
    }

    /// The text that [`write_json`](Self::write_json) writes.
    pub fn to_json(&self) -> String {
        let mut json = String::new();
        let Ok(()) = write::scene::<std::convert::Infallible>(self, &mut |text| {
            json.push_str(text);
            Ok(())
        });
        json
    }

    /// Appends a body and returns its index. It is checked when the scene is built.
    pub fn add(&mut self, body: Body) -> usize {
        self.bodies.push(body, None);
        self.bodies.len() - 1
    }

    /// Appends a joint between the bodies with indices `a` and `b`, or a gear between the earlier joints with those
    /// indices. It is checked when the scene is built.
    pub fn join(&mut self, a: usize, b: usize, joint: Joint) {
        self.joints.push(JointEntry { a, b, joint, line: None });
    }

    /// Keeps the bodies with these indices from [colliding](World::set_ignored). It is checked when the scene is built.
    pub fn ignore(&mut self, a: usize, b: usize) {
        self.ignored.push(([a, b], None));
    }

    /// The indices of each two such bodies.
    pub fn ignored(&self) -> impl ExactSizeIterator<Item = [usize; 2]> {
        self.ignored.iter().map(|&(pair, _)| pair)
    }

    /// The settings of the world to be.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The settings, to change before building.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }

    /// A copy of each body, in order.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = Body> {
        self.bodies.iter()
    }

    pub(crate) fn body(&self, index: usize) -> Body {
        self.bodies.get(index)
    }

    /// Each joint, after the indices of its two bodies. For a gear they are those of its two joints.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = (usize, usize, &Joint)> {
        self.joints.iter().map(|entry| (entry.a, entry.b, &entry.joint))
    }

    /// What was read as written but is probably a mistake, such as a mask that JavaScript has rounded.
    /// There is at most one for each key of the format.
    ///
    /// ```
    /// let text = r#"{ "bodies": [{ "shape": { "type": "circle", "radius": 1 }, "mask": 1152921504606847000 }] }"#;
    /// assert_eq!(jostle::Scene::from_json(text)?.warnings()[0].place(), "bodies[0].mask");
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    /// Makes the world, and returns it with the handles of the bodies in the scene's order.
    ///
    /// The scene gives up its memory as the world grows, so the two never take their full room together.
    pub fn build(self) -> Result<(World, Vec<BodyId>), Error> {
        self.build_on(Threads::Shared)
    }

    /// Like [`build`](Self::build), for a world that is built and stepped on the given threads.
    pub fn build_on(self, threads: Threads) -> Result<(World, Vec<BodyId>), Error> {
        let mut world = World::new(self.settings).map_err(|error| error.within("world"))?;
        world.set_threads(threads)?;
        let mut ids = Vec::with_capacity(self.bodies.len());
        for (index, (body, line)) in self.bodies.drain().enumerate() {
            let added = world.add(&body);
            ids.push(added.map_err(|error| error.within(format_args!("bodies[{index}]")).at_line(line))?);
        }
        for (index, ([a, b], line)) in self.ignored.into_iter().enumerate() {
            let ignored = body_id(&ids, "a", a).and_then(|a| world.set_ignored(a, body_id(&ids, "b", b)?, true));
            ignored.map_err(|error| error.within(format_args!("ignored[{index}]")).at_line(line))?;
        }
        let mut joints = Vec::new();
        for (index, entry) in drain_shrinking(self.joints).enumerate() {
            let line = entry.line;
            let joined = entry.add_to(&mut world, &ids, &joints);
            joints.push(joined.map_err(|error| error.within(format_args!("joints[{index}]")).at_line(line))?);
        }
        self.experiment.add_to(&mut world, &mut ids)?;
        world.simulation.prepare_and_check().map_err(|error| error.within("world"))?;
        Ok((world, ids))
    }
}

/// The text, if it is more like the name of a file than like JSON.
fn as_path(text: &[u8]) -> Option<&str> {
    let text = str::from_utf8(text).ok().filter(|text| text.len() <= MAX_TOKEN_BYTES)?.trim();
    let is_json_like = text.contains(['{', '[', '"']) || text.contains(char::is_control);
    (text.contains(['.', '/', '\\']) && !is_json_like).then_some(text)
}

/// Scenes are equal if they define the same world, wherever they were read from.
impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        self.settings == other.settings
            && self.bodies().eq(other.bodies())
            && self.joints().eq(other.joints())
            && self.ignored().eq(other.ignored())
            && self.experiment == other.experiment
    }
}

impl JointEntry {
    fn add_to(self, world: &mut World, ids: &[BodyId], joints: &[JointId]) -> Result<JointId, Error> {
        if let JointKind::Gear { .. } = self.joint.kind {
            let id = |place, index: usize| {
                let missing = || format!("there is no joint {index} before this gear, counted from 0");
                joints.get(index).copied().ok_or_else(|| Error::invalid(place, missing()))
            };
            return world.couple(id("a", self.a)?, id("b", self.b)?, self.joint);
        }
        world.join(body_id(ids, "a", self.a)?, body_id(ids, "b", self.b)?, self.joint)
    }
}

fn body_id(ids: &[BodyId], place: &str, index: usize) -> Result<BodyId, Error> {
    let missing = || format!("there is no body {index}: the scene has {}, counted from 0", ids.len());
    ids.get(index).copied().ok_or_else(|| Error::invalid(place, missing()))
}
