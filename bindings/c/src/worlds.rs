//! Many worlds, driven as one: making, stepping and resetting them.

use std::mem::MaybeUninit;

use jostle::{World, Worlds, WorldsSnapshot};

use crate::pointers::{array, create, required};
use crate::status::{Failure, JostleStatus, Outcome, guard};
use crate::world::{JostleWorld, threads};

/// Independent worlds that one call steps across the cores. A call takes `count` handles that are valid in every
/// world, and an array with a row for each of them in each world, world after world. A refused write changes nothing.
pub struct JostleWorlds(pub(crate) Worlds);

/// A snapshot of each world of a set, and its start.
pub struct JostleWorldsSnapshot(WorldsSnapshot);

/// Rows in an array that has `count` for each world.
pub(crate) fn rows(worlds: &Worlds, count: usize) -> usize {
    worlds.as_slice().len().saturating_mul(count)
}

/// # Safety
/// As for [`array`], and likewise for each of the pointers.
unsafe fn list<'a>(place: &str, start: *const *const JostleWorld, count: usize) -> Outcome<Vec<&'a World>> {
    // SAFETY: the caller's promise is passed on.
    unsafe { array(place, start, count)?.iter().map(|world| Ok(&required(place, world.as_ref())?.0)).collect() }
}

/// Makes `count` copies of a world. Its handles are valid in all of them.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_worlds_repeat(
    world: Option<&JostleWorld>,
    count: usize,
    out: Option<&mut MaybeUninit<*mut JostleWorlds>>,
) -> JostleStatus {
    guard(|| create(out, || Ok(JostleWorlds(Worlds::repeat(&required("world", world)?.0, count)?))))
}

/// Makes a set of copies of `count` worlds, which may differ.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_new(
    worlds: *const *const JostleWorld,
    count: usize,
    out: Option<&mut MaybeUninit<*mut JostleWorlds>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    let given = || unsafe { list("worlds", worlds, count) };
    guard(|| create(out, || Ok(JostleWorlds(Worlds::new(given()?.into_iter().cloned())?))))
}

/// How many worlds there are. 0 for null.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_worlds_count(worlds: Option<&JostleWorlds>) -> usize {
    worlds.map_or(0, |worlds| rows(&worlds.0, 1))
}

fn missing(index: usize) -> Failure {
    Failure::invalid("index", format!("there is no world {index}"))
}

/// Makes a copy of one of the worlds.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_worlds_get(
    worlds: Option<&JostleWorlds>,
    index: usize,
    out: Option<&mut MaybeUninit<*mut JostleWorld>>,
) -> JostleStatus {
    let find = || required("worlds", worlds)?.0.as_slice().get(index).ok_or_else(|| missing(index));
    guard(|| create(out, || Ok(JostleWorld::new(find()?.clone()))))
}

/// Puts one of the worlds into the state of another world, until its next reset. jostle_worlds_reset_to() is for good.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_worlds_set(
    worlds: Option<&mut JostleWorlds>,
    index: usize,
    world: Option<&JostleWorld>,
) -> JostleStatus {
    guard(|| {
        let ours = required("worlds", worlds)?.0.as_mut_slice().get_mut(index).ok_or_else(|| missing(index))?;
        ours.restore(&required("world", world)?.0.snapshot());
        Ok(())
    })
}

/// Frees all the worlds. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_worlds_free(worlds: Option<Box<JostleWorlds>>) {
    drop(worlds);
}

/// Shares the worlds out among `count` threads. 0, the default, is a shared pool of all cores.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_worlds_set_threads(worlds: Option<&mut JostleWorlds>, count: usize) -> JostleStatus {
    guard(|| Ok(required("worlds", worlds)?.0.set_threads(threads(count))?))
}

/// Steps every world once.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_worlds_step(worlds: Option<&mut JostleWorlds>) -> JostleStatus {
    guard(|| Ok(required("worlds", worlds)?.0.step()?))
}

/// The same, so many times, and quicker than as many calls. Forces act in the first step alone.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_worlds_step_many(worlds: Option<&mut JostleWorlds>, steps: usize) -> JostleStatus {
    guard(|| Ok(required("worlds", worlds)?.0.step_many(steps)?))
}

/// Brings the `count` worlds with these indices back to their start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_reset(
    worlds: Option<&mut JostleWorlds>,
    indices: *const usize,
    count: usize,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| Ok(required("worlds", worlds)?.0.reset(unsafe { array("indices", indices, count) }?)?))
}

/// Resets them to copies of `starts`, one each, which later resets go back to as well.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_reset_to(
    worlds: Option<&mut JostleWorlds>,
    indices: *const usize,
    count: usize,
    starts: *const *const JostleWorld,
) -> JostleStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let (indices, starts) = unsafe { (array("indices", indices, count)?, list("starts", starts, count)?) };
        Ok(required("worlds", worlds)?.0.reset_to(indices, &starts)?)
    })
}

/// Makes a snapshot of all the worlds as they are.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_worlds_snapshot(
    worlds: Option<&JostleWorlds>,
    out: Option<&mut MaybeUninit<*mut JostleWorldsSnapshot>>,
) -> JostleStatus {
    guard(|| create(out, || Ok(JostleWorldsSnapshot(required("worlds", worlds)?.0.snapshot()))))
}

/// Takes one into the memory of an older one.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_worlds_snapshot_into(
    worlds: Option<&JostleWorlds>,
    snapshot: Option<&mut JostleWorldsSnapshot>,
) -> JostleStatus {
    guard(|| {
        required("worlds", worlds)?.0.snapshot_into(&mut required("snapshot", snapshot)?.0);
        Ok(())
    })
}

/// Goes back to a snapshot, and to its number of worlds.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_worlds_restore(
    worlds: Option<&mut JostleWorlds>,
    snapshot: Option<&JostleWorldsSnapshot>,
) -> JostleStatus {
    guard(|| {
        required("worlds", worlds)?.0.restore(&required("snapshot", snapshot)?.0);
        Ok(())
    })
}

/// Frees a snapshot. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_worlds_snapshot_free(snapshot: Option<Box<JostleWorldsSnapshot>>) {
    drop(snapshot);
}
