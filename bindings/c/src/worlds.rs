//! Many worlds, driven as one.

use std::mem::MaybeUninit;

use jostle::{BodyId, JointId, Worlds};

use crate::bodies::JostleBodyId;
use crate::joints::JostleJointId;
use crate::pointers::{array, create, handles, output, required};
use crate::queries::JostleCastHit;
use crate::results::{JostleRay, JostleRayHit, cast};
use crate::status::{Failure, JostleStatus, guard};
use crate::world::{JostleWorld, threads};

/// Independent worlds that one call steps across the cores. A call takes `count` handles that are valid in every
/// world, and an array with a row for each of them in each world, world after world. A refused write changes nothing.
pub struct JostleWorlds(pub(crate) Worlds);

/// Rows in an array that has `count` for each world.
fn rows(worlds: &Worlds, count: usize) -> usize {
    worlds.as_slice().len().saturating_mul(count)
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
    let copy = |&world: &*const JostleWorld| Ok(required("worlds", unsafe { world.as_ref() })?.0.clone());
    // SAFETY: likewise.
    let copies = || unsafe { array("worlds", worlds, count) }?.iter().map(copy).collect::<Result<Vec<_>, Failure>>();
    guard(|| create(out, || Ok(JostleWorlds(Worlds::new(copies()?)?))))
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

/// Puts one of the worlds into the state of another world, until its next reset.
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

/// Adds a row of fx, fy and torque to each body in each world, for the next step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_apply_forces(
    worlds: Option<&mut JostleWorlds>,
    bodies: *const JostleBodyId,
    count: usize,
    forces: *const f64,
) -> JostleStatus {
    guard(|| {
        let worlds = &mut required("worlds", worlds)?.0;
        // SAFETY: the header's contract.
        let forces = unsafe { array("forces", forces.cast::<[f64; 3]>(), rows(worlds, count)) }?;
        // SAFETY: likewise.
        Ok(worlds.apply_forces(&unsafe { handles("bodies", bodies, count, BodyId::from_bits) }?, forces)?)
    })
}

/// Sets the speed of each joint's motor in each world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_set_motor_speeds(
    worlds: Option<&mut JostleWorlds>,
    joints: *const JostleJointId,
    count: usize,
    speeds: *const f64,
) -> JostleStatus {
    guard(|| {
        let worlds = &mut required("worlds", worlds)?.0;
        // SAFETY: the header's contract.
        let speeds = unsafe { array("speeds", speeds, rows(worlds, count)) }?;
        // SAFETY: likewise.
        Ok(worlds.set_motor_speeds(&unsafe { handles("joints", joints, count, JointId::from_bits) }?, speeds)?)
    })
}

/// Fills in a row of x, y, angle, vx, vy and spin for each body in each world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_read_states(
    worlds: Option<&JostleWorlds>,
    bodies: *const JostleBodyId,
    count: usize,
    states: *mut f64,
) -> JostleStatus {
    guard(|| {
        let worlds = &required("worlds", worlds)?.0;
        // SAFETY: the header's contract.
        let states = unsafe { output("states", states.cast::<[f64; 6]>(), rows(worlds, count)) }?;
        // SAFETY: likewise.
        Ok(worlds.read_states(&unsafe { handles("bodies", bodies, count, BodyId::from_bits) }?, states)?)
    })
}

/// Writes such rows, to the `index_count` worlds with these indices only, and in their order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_write_states(
    worlds: Option<&mut JostleWorlds>,
    indices: *const usize,
    index_count: usize,
    bodies: *const JostleBodyId,
    count: usize,
    states: *const f64,
) -> JostleStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let (indices, bodies, states) = unsafe {
            (
                array("indices", indices, index_count)?,
                handles("bodies", bodies, count, BodyId::from_bits)?,
                array("states", states.cast::<[f64; 6]>(), index_count.saturating_mul(count))?,
            )
        };
        Ok(required("worlds", worlds)?.0.write_states(indices, &bodies, states)?)
    })
}

/// Casts `count` rays, given in the frame of `body`, in each world. They pass that body unless they name another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_cast_rays(
    worlds: Option<&JostleWorlds>,
    body: JostleBodyId,
    rays: *const JostleRay,
    count: usize,
    hits: *mut JostleRayHit,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe { jostle_worlds_cast_rays_sized(worlds, body, rays, count, hits.cast(), size_of::<JostleRayHit>()) }
}

/// The same, with hits that tell the part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_cast_rays_sized(
    worlds: Option<&JostleWorlds>,
    body: JostleBodyId,
    rays: *const JostleRay,
    count: usize,
    hits: *mut JostleCastHit,
    size: usize,
) -> JostleStatus {
    guard(|| {
        let (worlds, body) = (&required("worlds", worlds)?.0, BodyId::from_bits(body));
        // SAFETY: the header's contract.
        unsafe { cast(rays, count, rows(worlds, 1), (hits, size), |rays, hits| worlds.cast_rays(body, rays, hits)) }
    })
}
