//! Acting on many worlds, and varying them.

use jostle::{BodyId, Error, JointId, Worlds};

use crate::bodies::JostleBodyId;
use crate::joints::JostleJointId;
use crate::pointers::{array, handles, required};
use crate::status::{JostleStatus, guard};
use crate::worlds::{JostleWorlds, rows};

/// Calls `act` with `count` handles, and a row of `f64` for each of them in each world.
///
/// # Safety
/// As for [`array`].
unsafe fn act<I, R>(
    worlds: Option<&mut JostleWorlds>,
    (id_place, ids, count, of): (&str, *const u64, usize, fn(u64) -> I),
    (place, values): (&str, *const f64),
    act: impl FnOnce(&mut Worlds, &[I], &[R]) -> Result<(), Error>,
) -> JostleStatus {
    guard(|| {
        let worlds = &mut required("worlds", worlds)?.0;
        // SAFETY: the caller's promise is passed on.
        let (values, ids) =
            unsafe { (array(place, values.cast(), rows(worlds, count))?, handles(id_place, ids, count, of)?) };
        Ok(act(worlds, &ids, values)?)
    })
}

/// The same for bodies, in the worlds with some indices.
///
/// # Safety
/// As for [`array`].
unsafe fn vary<R>(
    worlds: Option<&mut JostleWorlds>,
    (indices, index_count): (*const usize, usize),
    (bodies, count): (*const JostleBodyId, usize),
    (place, values): (&str, *const f64),
    vary: impl FnOnce(&mut Worlds, &[usize], &[BodyId], &[R]) -> Result<(), Error>,
) -> JostleStatus {
    guard(|| {
        // SAFETY: the caller's promise is passed on.
        let (indices, bodies, values) = unsafe {
            (
                array("indices", indices, index_count)?,
                handles("bodies", bodies, count, BodyId::from_bits)?,
                array(place, values.cast(), index_count.saturating_mul(count))?,
            )
        };
        Ok(vary(&mut required("worlds", worlds)?.0, indices, &bodies, values)?)
    })
}

/// Adds a row of fx, fy and torque to each body in each world, for the next step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_apply_forces(
    worlds: Option<&mut JostleWorlds>,
    bodies: *const JostleBodyId,
    count: usize,
    forces: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe {
        act(worlds, ("bodies", bodies, count, BodyId::from_bits), ("forces", forces), Worlds::apply_forces::<f64>)
    }
}

/// The same for rows of fx, fy, x and y: a force, and the point in world space at which it acts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_apply_forces_at(
    worlds: Option<&mut JostleWorlds>,
    bodies: *const JostleBodyId,
    count: usize,
    forces: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe {
        act(worlds, ("bodies", bodies, count, BodyId::from_bits), ("forces", forces), Worlds::apply_forces_at::<f64>)
    }
}

/// Adds a row of px, py and angular to the momentum of each body in each world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_apply_impulses(
    worlds: Option<&mut JostleWorlds>,
    bodies: *const JostleBodyId,
    count: usize,
    impulses: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe {
        act(worlds, ("bodies", bodies, count, BodyId::from_bits), ("impulses", impulses), Worlds::apply_impulses::<f64>)
    }
}

/// The same for rows of px, py, x and y: an impulse, and the point in world space at which it acts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_apply_impulses_at(
    worlds: Option<&mut JostleWorlds>,
    bodies: *const JostleBodyId,
    count: usize,
    impulses: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe {
        act(
            worlds,
            ("bodies", bodies, count, BodyId::from_bits),
            ("impulses", impulses),
            Worlds::apply_impulses_at::<f64>,
        )
    }
}

/// Sets the speed of each joint's motor in each world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_set_motor_speeds(
    worlds: Option<&mut JostleWorlds>,
    joints: *const JostleJointId,
    count: usize,
    speeds: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe {
        act(worlds, ("joints", joints, count, JointId::from_bits), ("speeds", speeds), Worlds::set_motor_speeds::<f64>)
    }
}

/// Sets the greatest force or torque of each joint's motor in each world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_set_motor_max_forces(
    worlds: Option<&mut JostleWorlds>,
    joints: *const JostleJointId,
    count: usize,
    forces: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe {
        act(
            worlds,
            ("joints", joints, count, JointId::from_bits),
            ("forces", forces),
            Worlds::set_motor_max_forces::<f64>,
        )
    }
}

/// Sets the angle or the travel that each joint's spring pulls to, in each world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_set_spring_targets(
    worlds: Option<&mut JostleWorlds>,
    joints: *const JostleJointId,
    count: usize,
    targets: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe {
        act(
            worlds,
            ("joints", joints, count, JointId::from_bits),
            ("targets", targets),
            Worlds::set_spring_targets::<f64>,
        )
    }
}

/// Gives each body a row of x, y, angle, vx, vy and spin, in the `index_count` worlds with these indices only, and in
/// their order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_write_states(
    worlds: Option<&mut JostleWorlds>,
    indices: *const usize,
    index_count: usize,
    bodies: *const JostleBodyId,
    count: usize,
    states: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe { vary(worlds, (indices, index_count), (bodies, count), ("states", states), Worlds::write_states::<f64>) }
}

/// Sets each body's mass, in the worlds with these indices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_set_masses(
    worlds: Option<&mut JostleWorlds>,
    indices: *const usize,
    index_count: usize,
    bodies: *const JostleBodyId,
    count: usize,
    masses: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe { vary(worlds, (indices, index_count), (bodies, count), ("masses", masses), Worlds::set_masses::<f64>) }
}

/// Sets each body's friction, in the worlds with these indices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_set_frictions(
    worlds: Option<&mut JostleWorlds>,
    indices: *const usize,
    index_count: usize,
    bodies: *const JostleBodyId,
    count: usize,
    frictions: *const f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe {
        vary(worlds, (indices, index_count), (bodies, count), ("frictions", frictions), Worlds::set_frictions::<f64>)
    }
}

/// Gives each of the worlds with these indices a row of x and y as its gravity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_set_gravities(
    worlds: Option<&mut JostleWorlds>,
    indices: *const usize,
    index_count: usize,
    gravities: *const f64,
) -> JostleStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let (indices, gravities) =
            unsafe { (array("indices", indices, index_count)?, array("gravities", gravities.cast(), index_count)?) };
        Ok(required("worlds", worlds)?.0.set_gravities::<f64>(indices, gravities)?)
    })
}

/// Makes part 0 of `body` an open chain, in each of the worlds with these indices. Each gets `count` rows of x and y, in
/// the body's frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_worlds_set_chains(
    worlds: Option<&mut JostleWorlds>,
    indices: *const usize,
    index_count: usize,
    body: JostleBodyId,
    points: *const f64,
    count: usize,
) -> JostleStatus {
    guard(|| {
        let all = index_count.saturating_mul(count);
        // SAFETY: the header's contract.
        let (indices, points) =
            unsafe { (array("indices", indices, index_count)?, array("points", points.cast(), all)?) };
        Ok(required("worlds", worlds)?.0.set_chains::<f64>(indices, BodyId::from_bits(body), points)?)
    })
}
