//! Steering a character along floors, slopes and walls.

use jostle::{BodyId, Slid, Slide};

use crate::bodies::JostleBodyId;
use crate::growing;
use crate::queries::{JostleQueryFilter, ask};
use crate::shapes::{JostleShape, shape_of};
use crate::status::{JostleStatus, guard};
use crate::world::JostleWorld;

/// How a character is steered. Start from jostle_slide_default(); null stands for that. It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleSlide {
    pub up: [f64; 2],
    /// The steepest slope that is a floor.
    pub steepest_floor: f64,
    /// The clearance that the character keeps.
    pub skin: f64,
    /// How far it is pulled down to stay on a floor.
    pub snap: f64,
    /// That of its shape.
    pub angle: f64,
}

impl Default for JostleSlide {
    fn default() -> Self {
        let Slide { up, steepest_floor, skin, snap, angle, .. } = Slide::default();
        Self { up, steepest_floor, skin, snap, angle }
    }
}

/// Fills in the defaults: y is up, and floors are no steeper than 50 degrees.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_slide_default(out: *mut JostleSlide, size: usize) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe { growing::write(JostleSlide::default(), out, size) })
}

/// Where a character got to, and what it met on the way. It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleSlid {
    pub position: [f64; 2],
    /// The body that it stands on, or 0.
    pub floor: JostleBodyId,
    /// The number of the part of it that it stands on.
    pub floor_part: u32,
    pub on_floor: bool,
    pub on_wall: bool,
    pub on_ceiling: bool,
}

/// Moves a shape from a point by as much of `dx` and `dy` as it can, sliding along what is in the way. The world is not
/// changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_move_and_slide(
    world: Option<&JostleWorld>,
    shape: Option<&JostleShape>,
    x: f64,
    y: f64,
    dx: f64,
    dy: f64,
    slide: *const JostleSlide,
    slide_size: usize,
    filter: *const JostleQueryFilter,
    filter_size: usize,
    out: *mut JostleSlid,
    size: usize,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let (shape, filter) = (shape_of(shape)?, (filter, filter_size));
        let JostleSlide { up, steepest_floor, skin, snap, angle } = growing::read("slide", slide, slide_size)?;
        let slide = Slide::default().up(up).steepest_floor(steepest_floor).skin(skin).snap(snap).angle(angle);
        let Slid { position, floor, floor_part, on_floor, on_wall, on_ceiling, .. } =
            ask(world, filter, |world, filter| world.move_and_slide(&shape, [x, y], [dx, dy], &slide.filter(filter)))?;
        let floor = floor.map_or(0, BodyId::to_bits);
        growing::write(JostleSlid { position, floor, floor_part, on_floor, on_wall, on_ceiling }, out, size)
    })
}
