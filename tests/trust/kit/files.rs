//! Small snapshot files, and damage that their checksum does not show.

use jostle::{Model, World};

use super::dice::Dice;
use super::edits::edit;
use super::stage::Stage;

/// Where a file states its length.
const LENGTH: std::ops::Range<usize> = 12..20;

/// A few bodies with a history, one step before a search for sleepers. Some edits have not been stepped.
pub fn sample(model: Model, seed: u64) -> World {
    let (stage, mut dice) = (Stage { model, wrapped: seed % 2 == 1, bodies: 6 }, Dice(seed));
    let mut world = stage.build(&mut dice);
    for step in 0..95 {
        if step < 8 {
            edit(stage, &mut world, &mut dice);
        }
        world.step().unwrap();
    }
    for _ in 0..seed % 4 {
        edit(stage, &mut world, &mut dice);
    }
    world
}

/// The same bytes with a right length and checksum.
pub fn resealed(bytes: &[u8]) -> Vec<u8> {
    let mut sealed = bytes[..bytes.len().saturating_sub(4)].to_vec();
    if let Some(length) = sealed.get_mut(LENGTH) {
        length.copy_from_slice(&(bytes.len() as u64).to_le_bytes());
    }
    sealed.extend(crc32fast::hash(&sealed).to_le_bytes());
    sealed
}
