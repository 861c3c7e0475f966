//! What contacts remember, so that bodies can go to another world under load.

use std::mem::MaybeUninit;

use jostle::{BodyId, WarmStart};

use crate::bodies::JostleBodyId;
use crate::growing;
use crate::pointers::{handles, required};
use crate::status::{JostleStatus, guard};
use crate::world::JostleWorld;

/// The impulses with which the rigid model begins its next step at one contact. It may grow.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct JostleWarmStart {
    /// For another world, put its handles here, in the same order.
    pub bodies: [JostleBodyId; 2],
    pub pieces: [u32; 2],
    pub impulses: [f32; 4],
}

/// Lists what the loaded contacts of `body_count` bodies remember.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_warm_starts(
    world: Option<&JostleWorld>,
    bodies: *const JostleBodyId,
    body_count: usize,
    out: *mut JostleWarmStart,
    size: usize,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let starts =
            required("world", world)?.0.warm_starts(&handles("bodies", bodies, body_count, BodyId::from_bits)?)?;
        let starts = starts.into_iter().map(|WarmStart { bodies, pieces, impulses, .. }| JostleWarmStart {
            bodies: bodies.map(BodyId::to_bits),
            pieces,
            impulses,
        });
        growing::write_list(starts, out, size, capacity, count)
    })
}

/// Wakes `body_count` bodies, and has each of their contacts start the next step from its entry among `count`, or else
/// from nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_set_warm_starts(
    world: Option<&mut JostleWorld>,
    bodies: *const JostleBodyId,
    body_count: usize,
    starts: *const JostleWarmStart,
    size: usize,
    count: usize,
) -> JostleStatus {
    let to_rust = |JostleWarmStart { bodies, pieces, impulses }| {
        let mut start = WarmStart::default();
        (start.bodies, start.pieces, start.impulses) = (bodies.map(BodyId::from_bits), pieces, impulses);
        start
    };
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let starts = Vec::from_iter(growing::read_list("starts", starts, size, count)?.into_iter().map(to_rust));
        Ok(required("world", world)?
            .0
            .set_warm_starts(&handles("bodies", bodies, body_count, BodyId::from_bits)?, &starts)?)
    })
}
