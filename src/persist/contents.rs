//! The two parts of a file, and the choice between reading its caches and rebuilding them.
//!
//! ```text
//! | length of the state: u64 | state | version of the caches: u32 | caches |
//! ```

use std::sync::Arc;

use super::rebuild::rebuild;
use super::{caches, state, version_1};
use crate::Error;
use crate::codec::{Field, Input, damaged, take};
use crate::pipeline::Simulation;

pub(super) fn put(simulation: &Simulation, has_law: bool, out: &mut Vec<u8>) {
    let start = out.len() + size_of::<u64>();
    out.resize(start, 0);
    state::put(&simulation.state, simulation.wrap, has_law, out);
    let length = (out.len() - start) as u64;
    out[start - size_of::<u64>()..start].copy_from_slice(&length.to_le_bytes());
    caches::VERSION.put(out);
    caches::put(simulation, out);
}

/// Also returns whether the world had a force law of its own.
pub(super) fn take_all(version: u32, mut input: Input) -> Result<(Simulation, bool), Error> {
    if version == 1 {
        let loaded = whole(input, version_1::take_state)?;
        let has_law = loaded.has_law;
        return Ok((mended(rebuild(loaded)?), has_law));
    }
    let length: u64 = take(&mut input, "state")?;
    let part = usize::try_from(length).ok().and_then(|length| input.split_off(..length));
    let loaded = whole(part.ok_or_else(|| damaged("the data ends within it").within("state"))?, |input| {
        state::take_state(version, input)
    })?;
    let has_law = loaded.has_law;
    let simulation = match take(&mut input, "caches")? {
        caches::VERSION => whole(input, |input| caches::take_caches(loaded, input))?,
        _ => rebuild(loaded)?,
    };
    Ok((mended(simulation), has_law))
}

fn mended(mut simulation: Simulation) -> Simulation {
    Arc::make_mut(&mut simulation.state.sleeping).drop_unpaired_contacts(&simulation.state.store);
    simulation
}

/// Reads a part, of which nothing may be left over.
fn whole<T>(mut part: Input, read: impl FnOnce(&mut Input) -> Result<T, Error>) -> Result<T, Error> {
    let value = read(&mut part)?;
    if part.is_empty() { Ok(value) } else { Err(damaged(format!("{} bytes follow the last section", part.len()))) }
}
