//! Where steps run: on which threads, and in which instructions.

use std::ffi::c_void;

use jostle::VectorWidth;

use crate::pointers::{choice, required};
use crate::status::{JostleStatus, Outcome, guard};
use crate::world::JostleWorld;
use crate::worlds::JostleWorlds;

/// Work for one of the host's threads.
pub struct JostleJob(Box<dyn FnOnce() + Send>);

/// Queues a job for another thread, which is to call jostle_job_run() on it once. It is called from within the calls on
/// a world, on their threads, and must not call that world.
pub type JostleSpawn = Option<unsafe extern "C" fn(context: *mut c_void, job: *mut JostleJob)>;

fn spawner(
    spawn: JostleSpawn,
    context: *mut c_void,
) -> Outcome<impl Fn(Box<dyn FnOnce() + Send>) + Send + Sync + use<>> {
    let (spawn, context) = (required("spawn", spawn)?, context.expose_provenance());
    // SAFETY: the header has the host keep both valid for as long as the world uses them, on any thread that calls it.
    Ok(move |job| unsafe {
        spawn(std::ptr::with_exposed_provenance_mut(context), Box::into_raw(Box::new(JostleJob(job))))
    })
}

/// Steps on the host's own job system, on up to `count` threads with the caller's. `context` is passed to `spawn`, and
/// both must last until the world is freed or given other threads. A step never waits for a job to start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_lend_threads(
    world: Option<&mut JostleWorld>,
    count: usize,
    spawn: JostleSpawn,
    context: *mut c_void,
) -> JostleStatus {
    guard(|| Ok(required("world", world)?.0.lend_threads(count, spawner(spawn, context)?)?))
}

/// The same for a set of worlds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_lend_threads(
    worlds: Option<&mut JostleWorlds>,
    count: usize,
    spawn: JostleSpawn,
    context: *mut c_void,
) -> JostleStatus {
    guard(|| Ok(required("worlds", worlds)?.0.lend_threads(count, spawner(spawn, context)?)?))
}

/// Helps with a step for as long as it has work, and frees the job. It may come late, or after the world is gone.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_job_run(job: Option<Box<JostleJob>>) -> JostleStatus {
    guard(|| required("job", job).map(|job| job.0()))
}

/// How many threads a step may use. 0 for a null world.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_threads(world: Option<&JostleWorld>) -> usize {
    world.map_or(0, |world| world.0.threads())
}

/// One lane, on any CPU.
pub const JOSTLE_SCALAR: u32 = 0;
/// Four lanes on x86-64.
pub const JOSTLE_SSE2: u32 = 1;
/// Eight lanes on x86-64.
pub const JOSTLE_AVX2: u32 = 2;
/// Sixteen lanes on x86-64.
pub const JOSTLE_AVX512: u32 = 3;
/// Four lanes on 64-bit Arm.
pub const JOSTLE_NEON: u32 = 4;

const WIDTHS: [VectorWidth; 5] =
    [VectorWidth::Scalar, VectorWidth::Sse2, VectorWidth::Avx2, VectorWidth::Avx512, VectorWidth::Neon];

/// The instruction set in use, such as JOSTLE_AVX2. JOSTLE_SCALAR for a null world.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_vector_width(world: Option<&JostleWorld>) -> u32 {
    world.and_then(|world| WIDTHS.iter().position(|&width| width == world.0.vector_width())).unwrap_or_default() as u32
}

/// Chooses another, if the CPU has it. That changes the speed and nothing else.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_set_vector_width(world: Option<&mut JostleWorld>, width: u32) -> JostleStatus {
    guard(|| Ok(required("world", world)?.0.set_vector_width(choice("width", width, &WIDTHS)?)?))
}
