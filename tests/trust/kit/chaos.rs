//! Runs in which a difference in one bit soon shows everywhere.

use jostle::{BodyKind, Model, World};

use super::MODELS;
use super::dice::Dice;
use super::edits::{edit, join};
use super::stage::Stage;

/// Enough for eight tiles, and so for eight threads. The first run has twice as many, and two levels of borders.
const BODIES: usize = 2600;
const STEPS: usize = 90;

pub const RUNS: usize = 2 * MODELS.len();

pub fn stage(run: usize) -> Stage {
    Stage { model: MODELS[run / 2], wrapped: run % 2 == 1, bodies: if run == 0 { 2 * BODIES } else { BODIES } }
}

pub fn name(run: usize) -> String {
    format!("{}-{}", stage(run).model, if stage(run).wrapped { "wrapped" } else { "open" })
}

/// Shelves settle and sleep while fast bodies rattle among them and edits go on.
pub fn play(run: usize, configure: impl FnOnce(&mut World)) -> World {
    let (stage, mut dice) = (stage(run), Dice(run as u64));
    let mut world = stage.build(&mut dice);
    configure(&mut world);
    for _ in 0..if stage.model == Model::Rigid { BODIES / 10 } else { 0 } {
        let body = world.bodies().nth(BODIES / 2 + dice.below(BODIES / 2)).unwrap();
        join(&mut world, body, &mut dice).unwrap();
    }
    for _ in 0..BODIES / 4 {
        let ([x, y], body) = (stage.place(&mut dice), stage.body(BodyKind::Dynamic, &mut dice));
        world.add(body.at([x, y / 3.0]).velocity(dice.vector(15.0)).linear_damping(0.0).restitution(0.9)).unwrap();
    }
    for _ in 0..STEPS {
        edit(stage, &mut world, &mut dice);
        world.step().unwrap();
    }
    world
}

/// The world's own hash, and the checksum of its file, which covers pairs, impulses, islands and events too.
pub fn fingerprint(world: &World) -> [u64; 2] {
    [world.hash(), u32::from_le_bytes(*world.to_bytes().last_chunk().unwrap()).into()]
}
