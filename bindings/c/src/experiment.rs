//! Fills, sources, sinks and drives.

use std::mem::MaybeUninit;

use jostle::{BodyId, Drive, Fill, Sink, Source};

use crate::bodies::JostleBodyId;
use crate::body_definition::{JostleBody, JostleBodyOptions};
use crate::growing;
use crate::pointers::{array, choice, copy_list, required};
use crate::status::{JostleStatus, Outcome, guard};
use crate::world::{JostleWorld, unless_zero};

/// Copies of a body, of assorted sizes, in a region. Start from all zeros. It may grow.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct JostleFill {
    /// What is copied. Its position is left at the origin.
    pub body: *const JostleBody,
    /// The rest of its definition, or null, and the sizeof of that.
    pub options: *const JostleBodyOptions,
    pub options_size: usize,
    /// The least x and y of an upright box, and then the greatest.
    pub region: [f64; 4],
    /// Each copy is scaled by a factor from the first to the second. Two zeros stand for ones.
    pub scale: [f64; 2],
    pub seed: u64,
    /// How many in all, or 0 for no limit.
    pub count: u64,
    /// The room that each is given, as a diameter, or 0 for that of the largest.
    pub spacing: f64,
}

fn corners([x, y, max_x, max_y]: [f64; 4]) -> [[f64; 2]; 2] {
    [[x, y], [max_x, max_y]]
}

/// # Safety
/// The header's contract.
unsafe fn read_fill(fill: *const JostleFill, size: usize) -> Outcome<Fill> {
    // SAFETY: the caller's promise is passed on.
    let (given, body) = unsafe {
        let given = growing::read_list("fill", fill, size, 1)?[0];
        let options = growing::read("options", given.options, given.options_size)?;
        (given, array("body", given.body, 1)?[0].to_rust(options).map_err(|error| error.within("body"))?)
    };
    let mut fill =
        Fill::new(body, corners(given.region)).scale(unless_zero(given.scale).unwrap_or([1.0; 2])).seed(given.seed);
    (fill.count, fill.spacing) =
        ((given.count != 0).then_some(given.count), (given.spacing != 0.0).then_some(given.spacing));
    Ok(fill)
}

/// Fills a region, on a lattice from the bottom up, and lists the new bodies. It leaves out the places that are taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_fill(
    world: Option<&mut JostleWorld>,
    fill: *const JostleFill,
    size: usize,
    out: *mut JostleBodyId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        // A bad list is refused before anything is added.
        let count = required("count", count)?;
        copy_list(std::iter::empty(), out, capacity, Some(count))?;
        let ids = required("world", world)?.0.fill(&read_fill(fill, size)?)?;
        copy_list(ids.into_iter().map(BodyId::to_bits), out, capacity, Some(count))
    })
}

/// Pours `rate` bodies a second from now on, each at a random place in the region that is free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_add_source(
    world: Option<&mut JostleWorld>,
    fill: *const JostleFill,
    size: usize,
    rate: f64,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| Ok(required("world", world)?.0.add_source(unsafe { read_fill(fill, size) }?, rate)?))
}

/// Removes, as each step begins, the dynamic bodies whose centres lie in a box: four numbers, as in a JostleFill.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_add_sink(world: Option<&mut JostleWorld>, region: *const f64) -> JostleStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let region = unsafe { array("region", region, 4) }?.as_chunks().0[0];
        Ok(required("world", world)?.0.add_sink(corners(region))?)
    })
}

/// Removes the source with this index. The later ones move up.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_remove_source(world: Option<&mut JostleWorld>, index: usize) -> JostleStatus {
    guard(|| Ok(required("world", world)?.0.remove_source(index)?))
}

/// Removes the sink with this index. The later ones move up.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_remove_sink(world: Option<&mut JostleWorld>, index: usize) -> JostleStatus {
    guard(|| Ok(required("world", world)?.0.remove_sink(index)?))
}

/// A source, and how many bodies it has poured. It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleSource {
    pub region: [f64; 4],
    pub rate: f64,
    pub poured: u64,
}

/// A sink, and the number and the mass of the bodies that it has removed. It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleSink {
    pub region: [f64; 4],
    pub removed: u64,
    pub mass: f64,
}

fn flat([[x, y], [max_x, max_y]]: [[f64; 2]; 2]) -> [f64; 4] {
    [x, y, max_x, max_y]
}

/// Lists the sources, in the order in which they were added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_sources(
    world: Option<&JostleWorld>,
    out: *mut JostleSource,
    size: usize,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    let convert = |it: &Source| JostleSource { region: flat(it.fill.region), rate: it.rate, poured: it.poured };
    // SAFETY: the header's contract.
    guard(|| unsafe {
        growing::write_list(required("world", world)?.0.sources().iter().map(convert), out, size, capacity, count)
    })
}

/// Lists the sinks, in the order in which they were added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_sinks(
    world: Option<&JostleWorld>,
    out: *mut JostleSink,
    size: usize,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    let convert = |it: &Sink| JostleSink { region: flat(it.region), removed: it.removed, mass: it.mass };
    // SAFETY: the header's contract.
    guard(|| unsafe {
        growing::write_list(required("world", world)?.0.sinks().iter().map(convert), out, size, capacity, count)
    })
}

/// A drive that shakes a kinematic body.
pub const JOSTLE_OSCILLATION: u32 = 0;
/// A drive that takes a kinematic body through a table of poses.
pub const JOSTLE_PATH: u32 = 1;
/// A constant load on a dynamic body.
pub const JOSTLE_FORCE: u32 = 2;
/// A drive that makes a piston of a kinematic body.
pub const JOSTLE_PRESS: u32 = 3;

/// Acts on a body in every step. Start from all zeros. The fields are those of the scene format. It may grow.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct JostleDrive {
    pub body: JostleBodyId,
    /// JOSTLE_OSCILLATION, JOSTLE_PATH, JOSTLE_FORCE or JOSTLE_PRESS.
    pub kind: u32,
    pub repeat: bool,
    pub amplitude: [f64; 3],
    pub frequency: f64,
    pub phase: f64,
    /// `count` rows of a time, x, y and the angle. In one that is listed, they last until the world changes.
    pub poses: *const f64,
    pub count: usize,
    pub force: [f64; 2],
    pub torque: f64,
    pub mass: f64,
}

/// Has a body driven from now on, in place of any earlier drive, or by none if `drive` is null. Its `body` is not looked at.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_set_drive(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    drive: *const JostleDrive,
    size: usize,
) -> JostleStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let (given, poses) = unsafe {
            let given = growing::read("drive", drive, size)?;
            (given, array("poses", given.poses.cast::<[f64; 4]>(), given.count)?)
        };
        let new = match choice("kind", given.kind, &[JOSTLE_OSCILLATION, JOSTLE_PATH, JOSTLE_FORCE, JOSTLE_PRESS])? {
            JOSTLE_OSCILLATION => Drive::oscillation(given.amplitude, given.frequency, given.phase),
            JOSTLE_PATH => Drive::path(poses.iter().copied(), given.repeat),
            JOSTLE_FORCE => Drive::force(given.force, given.torque),
            _ => Drive::press(given.force, given.mass),
        };
        Ok(required("world", world)?.0.set_drive(BodyId::from_bits(body), (!drive.is_null()).then_some(new))?)
    })
}

/// Lists the drives, in the order of their bodies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_drives(
    world: Option<&JostleWorld>,
    out: *mut JostleDrive,
    size: usize,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    let convert = |(id, drive): (BodyId, &Drive)| {
        let rest = JostleDrive { body: id.to_bits(), ..JostleDrive::default() };
        match *drive {
            Drive::Oscillation { amplitude, frequency, phase, .. } => {
                JostleDrive { amplitude, frequency, phase, ..rest }
            }
            Drive::Path { ref poses, repeat, .. } => {
                JostleDrive { kind: JOSTLE_PATH, poses: poses.as_ptr().cast(), count: poses.len(), repeat, ..rest }
            }
            Drive::Force { force, torque, .. } => JostleDrive { kind: JOSTLE_FORCE, force, torque, ..rest },
            Drive::Press { force, mass, .. } => JostleDrive { kind: JOSTLE_PRESS, force, mass, ..rest },
            _ => JostleDrive { kind: u32::MAX, ..rest },
        }
    };
    // SAFETY: the header's contract.
    guard(|| unsafe {
        growing::write_list(required("world", world)?.0.drives().map(convert), out, size, capacity, count)
    })
}
