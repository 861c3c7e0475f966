//! What a world reports: contacts, events and ray hits.

use std::mem::MaybeUninit;

use jostle::{BodyId, CastHit, Contact, Error, Ray};

use crate::bodies::JostleBodyId;
use crate::growing;
use crate::pointers::{array, choice, copy_list, output, required};
use crate::queries::{JostleCastHit, JostleQueryFilter};
use crate::status::{JostleStatus, Outcome, guard};
use crate::world::JostleWorld;

/// A point at which two bodies touch, or nearly do.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleContact {
    pub a: JostleBodyId,
    pub b: JostleBodyId,
    pub point: [f64; 2],
    /// A unit vector from `a` to `b`.
    pub normal: [f64; 2],
    pub depth: f64,
    /// On `b`, as the mean over the step.
    pub force: [f64; 2],
}

/// Lists the last step's contacts: up to `capacity` go to `out`, and their whole number to `count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_contacts(
    world: Option<&JostleWorld>,
    out: *mut JostleContact,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    guard(|| {
        let contacts =
            required("world", world)?.0.contacts().map(|Contact { a, b, point, normal, depth, force, .. }| {
                JostleContact { a: a.to_bits(), b: b.to_bits(), point, normal, depth, force }
            });
        // SAFETY: the header's contract.
        unsafe { copy_list(contacts, out, capacity, count) }
    })
}

/// Two bodies came into touch.
pub const JOSTLE_BEGAN: u32 = 0;
/// Two bodies parted.
pub const JOSTLE_ENDED: u32 = 1;
/// Body `b` came to overlap sensor `a`.
pub const JOSTLE_ENTERED: u32 = 2;
/// Body `b` no longer overlaps sensor `a`.
pub const JOSTLE_LEFT: u32 = 3;
/// Two bodies met at the world's `hit_speed` or more.
pub const JOSTLE_HIT: u32 = 4;

/// Something that happened to two bodies. The fields after them are zero but for JOSTLE_HIT.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct JostleEvent {
    pub a: JostleBodyId,
    pub b: JostleBodyId,
    pub point: [f64; 2],
    pub normal: [f64; 2],
    pub speed: f64,
}

/// Lists the last step's events of one kind, such as JOSTLE_BEGAN, if the world's `events` setting is on: up to
/// `capacity` go to `out`, and their whole number to `count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_events(
    world: Option<&JostleWorld>,
    kind: u32,
    out: *mut JostleEvent,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    guard(|| {
        let events = required("world", world)?.0.events();
        let pairs: &[[BodyId; 2]] =
            choice("kind", kind, &[&events.began[..], &events.ended, &events.entered, &events.left, &[]])?;
        let pair = |[a, b]: [BodyId; 2]| JostleEvent { a: a.to_bits(), b: b.to_bits(), ..JostleEvent::default() };
        let hits = if kind == JOSTLE_HIT { &events.hits[..] } else { &[] };
        let hits = hits.iter().map(|hit| JostleEvent {
            point: hit.point,
            normal: hit.normal,
            speed: hit.speed,
            ..pair([hit.a, hit.b])
        });
        // SAFETY: the header's contract.
        unsafe { copy_list(pairs.iter().copied().map(pair).chain(hits), out, capacity, count) }
    })
}

/// A line from `origin` to `origin + travel`. With the other fields zero, it hits all solid bodies.
#[repr(C)]
pub struct JostleRay {
    pub origin: [f64; 2],
    pub travel: [f64; 2],
    /// It passes shapes whose categories are all among these.
    pub ignored_categories: u64,
    /// It passes this body.
    pub ignored_body: JostleBodyId,
    /// Whether it hits sensors too.
    pub sensors: bool,
}

impl JostleRay {
    fn to_rust(&self) -> Ray {
        let Self { origin, travel, ignored_categories, ignored_body, sensors } = *self;
        let filter = JostleQueryFilter { ignored_categories, ignored_masks: 0, ignored_body, sensors };
        Ray::new(origin, travel).filter(filter.to_rust())
    }
}

/// The first thing in a ray's way. A miss has `body` 0 and `fraction` 1.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleRayHit {
    pub body: JostleBodyId,
    pub point: [f64; 2],
    pub normal: [f64; 2],
    /// The share of the travel before the hit.
    pub fraction: f64,
}

/// Has `cast` find the hits of `count` rays in each of `worlds` worlds, and writes `size` bytes of each.
pub(crate) unsafe fn cast(
    rays: *const JostleRay,
    count: usize,
    worlds: usize,
    (hits, size): (*mut JostleCastHit, usize),
    cast: impl FnOnce(&[Ray], &mut [Option<CastHit>]) -> Result<(), Error>,
) -> Outcome {
    let all = count.saturating_mul(worlds);
    // SAFETY: the header's contract. The hits are only checked here, before any memory is taken for them.
    let (rays, _) =
        unsafe { (array("rays", rays, count)?, output("hits", hits.cast::<u32>(), all.saturating_mul(size / 4))?) };
    let mut found = vec![None; all];
    cast(&rays.iter().map(JostleRay::to_rust).collect::<Vec<_>>(), &mut found)?;
    // SAFETY: the header's contract.
    unsafe {
        growing::write_list(
            found.into_iter().map(JostleCastHit::new),
            hits,
            size,
            all,
            Some(&mut MaybeUninit::uninit()),
        )
    }
}

// A JostleRayHit is the start of a JostleCastHit.
const _: () = assert!(size_of::<JostleRayHit>() == std::mem::offset_of!(JostleCastHit, part));

/// Casts `count` rays on the world's threads, and fills in as many hits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_cast_rays(
    world: Option<&JostleWorld>,
    rays: *const JostleRay,
    count: usize,
    hits: *mut JostleRayHit,
) -> JostleStatus {
    // SAFETY: the header's contract.
    unsafe { jostle_world_cast_rays_sized(world, rays, count, hits.cast(), size_of::<JostleRayHit>()) }
}

/// The same, with hits that tell the part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_cast_rays_sized(
    world: Option<&JostleWorld>,
    rays: *const JostleRay,
    count: usize,
    hits: *mut JostleCastHit,
    size: usize,
) -> JostleStatus {
    guard(|| {
        let world = &required("world", world)?.0;
        // SAFETY: the header's contract.
        unsafe { cast(rays, count, 1, (hits, size), |rays, hits| world.cast_rays(rays, hits)) }
    })
}
