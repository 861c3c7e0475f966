//! A force law of the host's, for the soft model.

use std::ffi::c_void;

use jostle::ForceLaw;

use crate::pointers::required;
use crate::status::{JostleStatus, guard};
use crate::world::JostleWorld;

/// A force or an energy. `reach` is the distance at which two shapes first touch, and `n` is their distance as a share of
/// it. All of a world's threads call it at once.
pub type JostleLaw = Option<unsafe extern "C" fn(context: *mut c_void, n: f64, reach: f64) -> f64>;

struct Callback {
    function: unsafe extern "C" fn(*mut c_void, f64, f64) -> f64,
    context: usize,
}

/// With the energy that is integrated from it.
impl ForceLaw for Callback {
    fn force(&self, n: f64, reach: f64) -> f64 {
        // SAFETY: the header has the host keep both valid for as long as a world uses them, on any thread.
        unsafe { (self.function)(std::ptr::with_exposed_provenance_mut(self.context), n, reach) }
    }
}

struct Law {
    force: Callback,
    energy: Option<Callback>,
}

impl ForceLaw for Law {
    fn force(&self, n: f64, reach: f64) -> f64 {
        self.force.force(n, reach)
    }

    fn energy(&self, n: f64, reach: f64) -> f64 {
        self.energy.as_ref().map_or_else(|| self.force.energy(n, reach), |energy| energy.force(n, reach))
    }
}

/// Replaces the soft model's force law. If `energy` is null, the force is integrated for it. Both get `context`, and all
/// three must last for as long as the world and its copies use them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_set_force_law(
    world: Option<&mut JostleWorld>,
    force: JostleLaw,
    energy: JostleLaw,
    context: *mut c_void,
) -> JostleStatus {
    let callback = |function| Callback { function, context: context.expose_provenance() };
    guard(|| {
        let law = Law { force: callback(required("force", force)?), energy: energy.map(callback) };
        Ok(required("world", world)?.0.set_force_law(law)?)
    })
}
