//! The settings of grains, and what their users write out.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use jostle::{Settings, Summary};

use crate::growing;
use crate::pointers::{copy_list, required};
use crate::status::{JostleStatus, guard};
use crate::world::JostleWorld;

/// The rest of a world's settings. Start from jostle_world_settings_options(). It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleSettingsOptions {
    pub normal_stiffness: f64,
    /// Negative for the default.
    pub tangent_stiffness: f64,
    /// 0 for linear springs.
    pub youngs_modulus: f64,
    pub poisson_ratio: f64,
    pub cohesion: f64,
    pub shear_rate: f64,
}

impl JostleSettingsOptions {
    fn new(settings: &Settings) -> Self {
        let &Settings { normal_stiffness, poisson_ratio, cohesion, shear_rate, .. } = settings;
        let (tangent_stiffness, youngs_modulus) =
            (settings.tangent_stiffness.unwrap_or(-1.0), settings.youngs_modulus.unwrap_or_default());
        Self { normal_stiffness, tangent_stiffness, youngs_modulus, poisson_ratio, cohesion, shear_rate }
    }
}

impl Default for JostleSettingsOptions {
    fn default() -> Self {
        Self::new(&Settings::default())
    }
}

/// Reads the settings that a JostleSettings lacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_settings_options(
    world: Option<&JostleWorld>,
    out: *mut JostleSettingsOptions,
    size: usize,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe { growing::write(JostleSettingsOptions::new(required("world", world)?.0.settings()), out, size) })
}

/// Changes them, which wakes every body. Null stands for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_set_settings_options(
    world: Option<&mut JostleWorld>,
    options: *const JostleSettingsOptions,
    size: usize,
) -> JostleStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let (world, given) = (&mut required("world", world)?.0, unsafe { growing::read("options", options, size) }?);
        let settings =
            world.settings().clone().normal_stiffness(given.normal_stiffness).poisson_ratio(given.poisson_ratio);
        let mut settings = settings.cohesion(given.cohesion).shear_rate(given.shear_rate);
        settings.tangent_stiffness = if given.tangent_stiffness < 0.0 { None } else { Some(given.tangent_stiffness) };
        settings.youngs_modulus = (given.youngs_modulus != 0.0).then_some(given.youngs_modulus);
        Ok(world.set_settings(settings)?)
    })
}

/// Seconds simulated so far. 0 for a null world.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_time(world: Option<&JostleWorld>) -> f64 {
    world.map_or(0.0, |world| world.0.time())
}

/// Figures of all dynamic bodies, with the contacts of the last step. It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleSummary {
    pub count: usize,
    pub area: f64,
    /// The mean of their stresses, weighted by area: xx, yy and xy.
    pub stress: [f64; 3],
    pub contacts_per_body: f64,
}

/// Works those figures out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_summary(
    world: Option<&JostleWorld>,
    out: *mut JostleSummary,
    size: usize,
) -> JostleStatus {
    guard(|| {
        let Summary { count, area, stress, contacts_per_body, .. } = required("world", world)?.0.summary();
        // SAFETY: the header's contract.
        unsafe { growing::write(JostleSummary { count, area, stress, contacts_per_body }, out, size) }
    })
}

/// Lists the text of one frame of a LAMMPS dump of the dynamic bodies, and the zero that ends it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_to_dump(
    world: Option<&JostleWorld>,
    out: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        copy_list(required("world", world)?.0.to_dump().bytes().chain([0]), out.cast(), capacity, count)
    })
}

/// The same for a legacy VTK file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_to_vtk(
    world: Option<&JostleWorld>,
    out: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe { copy_list(required("world", world)?.0.to_vtk().bytes().chain([0]), out.cast(), capacity, count) })
}
