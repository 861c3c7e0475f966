//! Scenes that need no file. They use a seeded generator and `libm`, so they are the same on every platform.

mod kit;
mod loose;
mod machines;
mod structures;

use super::{BodyList, Scene};
use crate::limits::MAX_BUILTIN_BODIES;
use crate::{Body, Error, ErrorKind, Settings};
use kit::Draft;

/// An entry in the list of built-in scenes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BuiltinScene {
    /// The name that [`Scene::builtin`] takes.
    pub name: &'static str,
    /// What the scene holds and what it puts under load, in one line.
    pub description: &'static str,
    /// The default number of moving bodies.
    pub bodies: usize,
    /// Enough steps to see the scene play out at its default size.
    pub steps: u64,
    lay_out: fn(&mut Draft, usize),
}

const fn entry(
    name: &'static str,
    bodies: usize,
    steps: u64,
    lay_out: fn(&mut Draft, usize),
    description: &'static str,
) -> BuiltinScene {
    BuiltinScene { name, description, bodies, steps, lay_out }
}

const BUILTINS: &[BuiltinScene] = &[
    entry("pyramid", 5_000, 400, structures::pyramid, "one tall stack of boxes: the solver on a deep island"),
    entry("pyramids", 20_000, 200, structures::pyramids, "shelves of small stacks: the solver on many islands"),
    entry("tumbler", 2_000, 600, structures::tumbler, "boxes in a turning drum: contacts that come and go"),
    entry("smash", 10_000, 300, structures::smash, "a heavy ram hits a wall of bricks: a burst of new pairs"),
    entry("pile", 20_000, 200, loose::pile, "all convex shapes fall into a bin: the narrowphase"),
    entry("balls", 50_000, 100, loose::balls, "a packed bed of balls: throughput on cheap pairs"),
    entry("gas", 100_000, 60, loose::gas, "elastic bodies fly about without gravity: the broadphase"),
    entry("mixed_sizes", 20_000, 200, loose::mixed_sizes, "boulders among gravel: sizes that span 100 to 1"),
    entry("sleepers", 100_000, 600, structures::sleepers, "stacks fall asleep while a few drums turn: sleep"),
    entry("joint_grid", 10_000, 300, structures::joint_grid, "a hanging net of hinged strands: joints"),
    entry("arcade", 20_000, 200, loose::arcade, "loose polygons bounce round a box: the arcade model"),
    entry("soft", 100_000, 100, loose::soft, "a dense cloud of balls in a box: the soft model"),
    entry("ragdolls", 10_000, 240, machines::ragdolls, "dolls fall into a heap: limits and brakes among contacts"),
    entry("machines", 4_000, 300, machines::machines, "engines, gears, servos and loaded cranes: stiff joints"),
    entry("bouncy", 12_000, 200, loose::bouncy, "a pile of bodies that bounce: restitution in a crowd"),
    entry("mixer", 6_000, 400, loose::mixer, "a fast paddle stirs a round vat: impacts, and a chain for a wall"),
    entry("clusters", 6_000, 240, loose::clusters, "tees, hooks and peanuts fall into a bin: concave compounds"),
];

impl Scene {
    /// Lists the built-in scenes.
    pub fn builtins() -> &'static [BuiltinScene] {
        BUILTINS
    }

    /// Makes a built-in scene with about `bodies` moving bodies, or with its default number. Walls come on top.
    ///
    /// ```
    /// let (mut world, _) = jostle::Scene::builtin("pile", Some(500))?.build()?;
    /// world.step()?;
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn builtin(name: &str, bodies: Option<usize>) -> Result<Self, Error> {
        let (builtin, count) = find(name, bodies)?;
        let mut bodies = BodyList::default();
        // With a margin for walls, and for layouts that round the number up.
        bodies.reserve(count + count / 64).map_err(|error| error.within("bodies"))?;
        let rest = builtin.generate(count, &mut |body| bodies.push(body, None));
        Ok(Self { bodies, ..rest })
    }

    /// Like [`builtin`](Self::builtin), but hands each body to `take`, in order, and returns the scene without them.
    pub fn stream_builtin(name: &str, bodies: Option<usize>, mut take: impl FnMut(Body)) -> Result<Self, Error> {
        let (builtin, count) = find(name, bodies)?;
        Ok(builtin.generate(count, &mut take))
    }
}

impl BuiltinScene {
    fn generate(&self, count: usize, take: &mut dyn FnMut(Body)) -> Scene {
        let mut draft = Draft { settings: Settings::default().sleep(false), joints: Vec::new(), added: 0, take };
        (self.lay_out)(&mut draft, count);
        Scene { joints: draft.joints, ..Scene::new(draft.settings) }
    }
}

/// A built-in scene, and the number of bodies to make it with.
fn find(name: &str, bodies: Option<usize>) -> Result<(&'static BuiltinScene, usize), Error> {
    let Some(builtin) = BUILTINS.iter().find(|builtin| builtin.name.eq_ignore_ascii_case(name)) else {
        let names = BUILTINS.iter().map(|builtin| builtin.name).collect::<Vec<_>>().join(", ");
        return Err(Error::invalid("name", format!("there is no built-in scene {name:?}; there are {names}")));
    };
    let bodies = bodies.unwrap_or(builtin.bodies);
    if !(1..=MAX_BUILTIN_BODIES).contains(&bodies) {
        let kind = if bodies == 0 { ErrorKind::Invalid } else { ErrorKind::Limit };
        return Err(Error::new(kind, "bodies", format!("must be from 1 to {MAX_BUILTIN_BODIES}, not {bodies}")));
    }
    Ok((builtin, bodies))
}
