//! Observing many worlds.

use jostle::{BodyId, Error, JointId, PartId, Worlds};

use crate::bodies::JostleBodyId;
use crate::joints::JostleJointId;
use crate::parts::JostlePartId;
use crate::pointers::{array, handles, output, required};
use crate::queries::JostleCastHit;
use crate::results::{JostleRay, JostleRayHit, cast};
use crate::status::{JostleStatus, Outcome, guard};
use crate::worlds::{JostleWorlds, rows};

/// Has `read` fill in a row for each of the handles in each world.
///
/// # Safety
/// As for [`output`].
unsafe fn read<I, R: Copy>(
    worlds: Option<&JostleWorlds>,
    ids: Outcome<Vec<I>>,
    (place, out): (&str, *mut R),
    read: impl FnOnce(&Worlds, &[I], &mut [R]) -> Result<(), Error>,
) -> Outcome {
    let (worlds, ids) = (&required("worlds", worlds)?.0, ids?);
    // SAFETY: the caller's promise is passed on.
    Ok(read(worlds, &ids, unsafe { output(place, out, rows(worlds, ids.len())) }?)?)
}

/// Fills in a row of x, y, angle, vx, vy and spin for each body in each world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_read_states(
    worlds: Option<&JostleWorlds>,
    bodies: *const JostleBodyId,
    count: usize,
    states: *mut f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        read(
            worlds,
            handles("bodies", bodies, count, BodyId::from_bits),
            ("states", states.cast()),
            Worlds::read_states::<f64>,
        )
    })
}

/// Fills in a row of angle, spin, translation, speed, fx, fy and torque for each joint in each world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_read_joint_states(
    worlds: Option<&JostleWorlds>,
    joints: *const JostleJointId,
    count: usize,
    states: *mut f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        read(
            worlds,
            handles("joints", joints, count, JointId::from_bits),
            ("states", states.cast()),
            Worlds::read_joint_states::<f64>,
        )
    })
}

/// Fills in whether each body is asleep in each world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_read_asleep(
    worlds: Option<&JostleWorlds>,
    bodies: *const JostleBodyId,
    count: usize,
    asleep: *mut bool,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        read(worlds, handles("bodies", bodies, count, BodyId::from_bits), ("asleep", asleep), Worlds::read_asleep)
    })
}

/// Fills in a row of points, load, fx and fy for each body in each world: at how many points it touches something, the sum
/// of their normal forces, and their whole force on it. If it has only sensors, `points` counts the pieces that they sense.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_read_touches(
    worlds: Option<&JostleWorlds>,
    bodies: *const JostleBodyId,
    count: usize,
    touches: *mut f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        read(
            worlds,
            handles("bodies", bodies, count, BodyId::from_bits),
            ("touches", touches.cast()),
            Worlds::read_touches::<f64>,
        )
    })
}

/// The same for each part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_read_part_touches(
    worlds: Option<&JostleWorlds>,
    parts: *const JostlePartId,
    count: usize,
    touches: *mut f64,
) -> JostleStatus {
    let to_rust =
        |parts: &[JostlePartId]| parts.iter().map(|id| PartId::new(BodyId::from_bits(id.body), id.part)).collect();
    // SAFETY: the header's contract.
    guard(|| unsafe {
        read(
            worlds,
            array("parts", parts, count).map(to_rust),
            ("touches", touches.cast()),
            Worlds::read_part_touches::<f64>,
        )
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

/// The same with other rays in each world: `rays` has `count` for each. With a `body` of 0, they are in the world's frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_cast_rays_each(
    worlds: Option<&JostleWorlds>,
    body: JostleBodyId,
    rays: *const JostleRay,
    count: usize,
    hits: *mut JostleCastHit,
    size: usize,
) -> JostleStatus {
    guard(|| {
        let (worlds, body) = (&required("worlds", worlds)?.0, (body != 0).then(|| BodyId::from_bits(body)));
        // SAFETY: the header's contract.
        unsafe {
            cast(rays, rows(worlds, count), 1, (hits, size), |rays, hits| worlds.cast_rays_each(body, rays, hits))
        }
    })
}
