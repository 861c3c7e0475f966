//! Rules for two given bodies, or two given materials.

use std::mem::MaybeUninit;

use jostle::{BodyId, PairMaterial};

use crate::bodies::JostleBodyId;
use crate::body_ref::find;
use crate::growing;
use crate::pointers::{copy_list, required};
use crate::status::{JostleStatus, guard};
use crate::world::JostleWorld;

/// Keeps two bodies from colliding and from sensing each other, whatever their filters say, or lets them again.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_set_ignored(
    world: Option<&mut JostleWorld>,
    a: JostleBodyId,
    b: JostleBodyId,
    ignored: bool,
) -> JostleStatus {
    guard(|| Ok(required("world", world)?.0.set_ignored(BodyId::from_bits(a), BodyId::from_bits(b), ignored)?))
}

/// Lists the bodies that one ignores, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_body_ignored(
    world: Option<&JostleWorld>,
    body: JostleBodyId,
    out: *mut JostleBodyId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe { copy_list(find(world, body)?.ignored().map(BodyId::to_bits), out, capacity, count) })
}

/// How two materials grip and bounce on each other. Start from all zeros. A value whose `has_` flag is not set follows
/// from their own. It may grow.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct JostlePairMaterial {
    /// The `material_id` of each, in either order.
    pub ids: [u32; 2],
    pub friction: f64,
    pub restitution: f64,
    pub rolling_resistance: f64,
    pub has_friction: bool,
    pub has_restitution: bool,
    pub has_rolling_resistance: bool,
}

/// Sets how two materials meet, in place of any earlier rule for them, and wakes every body. A rule with no value is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_set_pair_material(
    world: Option<&mut JostleWorld>,
    pair: *const JostlePairMaterial,
    size: usize,
) -> JostleStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let given = unsafe { growing::read_list("pair", pair, size, 1) }?[0];
        let mut pair = PairMaterial::new(given.ids[0], given.ids[1]);
        pair.friction = given.has_friction.then_some(given.friction);
        pair.restitution = given.has_restitution.then_some(given.restitution);
        pair.rolling_resistance = given.has_rolling_resistance.then_some(given.rolling_resistance);
        Ok(required("world", world)?.0.set_pair_material(pair)?)
    })
}

/// Lists those rules, in the order of their ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_pair_materials(
    world: Option<&JostleWorld>,
    out: *mut JostlePairMaterial,
    size: usize,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    guard(|| {
        let pairs = required("world", world)?.0.settings().pair_materials().iter().map(|pair| JostlePairMaterial {
            ids: pair.ids,
            friction: pair.friction.unwrap_or_default(),
            restitution: pair.restitution.unwrap_or_default(),
            rolling_resistance: pair.rolling_resistance.unwrap_or_default(),
            has_friction: pair.friction.is_some(),
            has_restitution: pair.restitution.is_some(),
            has_rolling_resistance: pair.rolling_resistance.is_some(),
        });
        // SAFETY: the header's contract.
        unsafe { growing::write_list(pairs, out, size, capacity, count) }
    })
}
