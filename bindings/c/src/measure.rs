//! Figures of a whole world.

use std::mem::MaybeUninit;

use jostle::Energy;

use crate::growing;
use crate::pointers::{copy_list, required};
use crate::status::{JostleStatus, guard};
use crate::world::JostleWorld;

/// Steps taken so far. 0 for a null world.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_step_count(world: Option<&JostleWorld>) -> u64 {
    world.map_or(0, |world| world.0.step_count())
}

/// How many bodies there are. 0 for a null world.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_body_count(world: Option<&JostleWorld>) -> usize {
    world.map_or(0, |world| world.0.body_count())
}

/// The speed of the fastest centre of mass.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_top_speed(
    world: Option<&JostleWorld>,
    out: Option<&mut MaybeUninit<f64>>,
) -> JostleStatus {
    guard(|| {
        required("out", out)?.write(required("world", world)?.0.top_speed());
        Ok(())
    })
}

/// The energy of a world's dynamic bodies. It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleEnergy {
    /// Of travel and spin.
    pub kinetic: f64,
    /// In gravity, counted from the origin.
    pub potential: f64,
    /// In the contacts of the soft model, or along the normals of those of grains.
    pub stored: f64,
}

/// Works out the energy now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_energy(
    world: Option<&JostleWorld>,
    out: *mut JostleEnergy,
    size: usize,
) -> JostleStatus {
    guard(|| {
        let Energy { kinetic, potential, stored, .. } = required("world", world)?.0.energy();
        // SAFETY: the header's contract.
        unsafe { growing::write(JostleEnergy { kinetic, potential, stored }, out, size) }
    })
}

/// Lists each body's stress, in the rows of jostle_world_read_poses(). `capacity` and `count` are in rows of three
/// numbers: xx, yy and xy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_stresses(
    world: Option<&JostleWorld>,
    out: *mut f64,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe { copy_list(required("world", world)?.0.stresses().into_iter(), out.cast(), capacity, count) })
}

/// Lists the nodes of the R-tree over the awake bodies, parents before their children, as an aid to debugging. `capacity`
/// and `count` are in rows of five numbers: the depth, and the x and y of the lower and of the upper corner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_tree_boxes(
    world: Option<&JostleWorld>,
    out: *mut f64,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    guard(|| {
        let rows = required("world", world)?
            .0
            .tree_boxes()
            .map(|(depth, [low, high])| [depth as f64, low[0], low[1], high[0], high[1]]);
        // SAFETY: the header's contract.
        unsafe { copy_list(rows, out.cast(), capacity, count) }
    })
}
