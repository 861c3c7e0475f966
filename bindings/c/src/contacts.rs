//! Contacts and events with the parts that they mean.

use std::mem::MaybeUninit;

use jostle::{BodyId, Contact, PartId};

use crate::bodies::JostleBodyId;
use crate::growing;
use crate::parts::JostlePartId;
use crate::pointers::{handles, required};
use crate::results::{JOSTLE_ENTERED, JOSTLE_HIT, JOSTLE_LEFT};
use crate::status::{Failure, JostleStatus, guard};
use crate::world::JostleWorld;

/// All that is known of a point at which two bodies touch, or nearly do. It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleContactPoint {
    pub a: JostlePartId,
    pub b: JostlePartId,
    pub point: [f64; 2],
    /// A unit vector from `a` to `b`.
    pub normal: [f64; 2],
    pub depth: f64,
    /// The gap between the surfaces, negative where they overlap.
    pub separation: f64,
    /// On `b`, as the mean over the step.
    pub force: [f64; 2],
    /// Whether it bore a force in the step, or has no gap.
    pub touching: bool,
}

fn ends(bodies: [BodyId; 2], parts: [u32; 2]) -> [JostlePartId; 2] {
    [0, 1].map(|end| JostlePartId::new(PartId::new(bodies[end], parts[end])))
}

impl JostleContactPoint {
    fn new(Contact { a, b, parts, point, normal, depth, separation, force, touching, .. }: Contact) -> Self {
        let [a, b] = ends([a, b], parts);
        Self { a, b, point, normal, depth, separation, force, touching }
    }
}

/// Lists the contacts of jostle_world_contacts(), with all that is known of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_contact_points(
    world: Option<&JostleWorld>,
    out: *mut JostleContactPoint,
    size: usize,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    guard(|| {
        let contacts = required("world", world)?.0.contacts().map(JostleContactPoint::new);
        // SAFETY: the header's contract.
        unsafe { growing::write_list(contacts, out, size, capacity, count) }
    })
}

/// Lists those that involve any of `body_count` bodies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_contacts_of(
    world: Option<&JostleWorld>,
    bodies: *const JostleBodyId,
    body_count: usize,
    out: *mut JostleContactPoint,
    size: usize,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let contacts =
            required("world", world)?.0.contacts_of(&handles("bodies", bodies, body_count, BodyId::from_bits)?)?;
        growing::write_list(contacts.into_iter().map(JostleContactPoint::new), out, size, capacity, count)
    })
}

/// Something that happened to two parts. The fields after them are zero but for JOSTLE_HIT. It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostlePartEvent {
    pub a: JostlePartId,
    pub b: JostlePartId,
    pub point: [f64; 2],
    pub normal: [f64; 2],
    pub speed: f64,
}

/// Lists the last step's events of the kind JOSTLE_ENTERED, JOSTLE_LEFT or JOSTLE_HIT, with their parts. The first two are
/// for each sensor part `a` and each part `b`, not for each two bodies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_part_events(
    world: Option<&JostleWorld>,
    kind: u32,
    out: *mut JostlePartEvent,
    size: usize,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    guard(|| {
        let events = required("world", world)?.0.events();
        let (pairs, hits): (&[_], &[_]) = match kind {
            JOSTLE_ENTERED => (&events.parts_entered, &[]),
            JOSTLE_LEFT => (&events.parts_left, &[]),
            JOSTLE_HIT => (&[], &events.hits),
            _ => {
                return Err(Failure::invalid(
                    "kind",
                    format!("must be JOSTLE_ENTERED, JOSTLE_LEFT or JOSTLE_HIT, not {kind}"),
                ));
            }
        };
        let pairs = pairs.iter().map(|pair| (pair.map(JostlePartId::new), [0.0; 2], [0.0; 2], 0.0));
        let hits = hits.iter().map(|hit| (ends([hit.a, hit.b], hit.parts), hit.point, hit.normal, hit.speed));
        let all =
            pairs.chain(hits).map(|([a, b], point, normal, speed)| JostlePartEvent { a, b, point, normal, speed });
        // SAFETY: the header's contract.
        unsafe { growing::write_list(all, out, size, capacity, count) }
    })
}
