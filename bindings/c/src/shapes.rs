//! Shapes, as one plain struct.

use jostle::{Part, Shape};

use crate::pointers::{array, required};
use crate::status::{Failure, JostleStatus, Outcome};

/// A disc of `radius`.
pub const JOSTLE_CIRCLE: u32 = 0;
/// A box of `width` and `height`.
pub const JOSTLE_RECT: u32 = 1;
/// Two discs of `radius`, `length` apart along x, and all between them.
pub const JOSTLE_CAPSULE: u32 = 2;
/// The filled outline of `count` `points`, convex or concave.
pub const JOSTLE_POLYGON: u32 = 3;
/// A line through `count` `points`, and back to the first if `closed`. Two points make a segment.
pub const JOSTLE_CHAIN: u32 = 4;
/// `count` `parts` that move as one. None of them is a compound.
pub const JOSTLE_COMPOUND: u32 = 5;

/// A shape. Start from all zeros, and set `kind` and the fields that its constant names.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct JostleShape {
    pub kind: u32,
    pub closed: bool,
    pub radius: f64,
    pub width: f64,
    pub height: f64,
    pub length: f64,
    /// The x and y of each point in turn.
    pub points: *const f64,
    pub parts: *const JostleShape,
    pub count: usize,
    /// Where the shape lies in its body or compound.
    pub position: [f64; 2],
    pub angle: f64,
}

/// The `shape` of a body or a query.
///
/// # Safety
/// As for [`JostleShape::to_rust`].
pub(crate) unsafe fn shape_of(shape: Option<&JostleShape>) -> Outcome<Shape> {
    // SAFETY: the caller's promise is passed on.
    unsafe { required("shape", shape)?.to_rust() }.map_err(|error| error.within("shape"))
}

impl JostleShape {
    /// # Safety
    /// The pointers that its kind names are null, or valid for `count` elements.
    pub(crate) unsafe fn to_rust(self) -> Outcome<Shape> {
        // SAFETY: the caller's promise is passed on.
        let part = unsafe { self.part() }?;
        Ok(if part.position == [0.0; 2] && part.angle == 0.0 { part.shape } else { Shape::compound([part]) })
    }

    /// Its points, if it has any, go to `room`, and it points there. If they do not fit, its `points` are null.
    pub(crate) fn from_rust(part: &Part, room: &mut [[f64; 2]]) -> Outcome<Self> {
        let (zeros, ends) =
            (Self::default(), if let Shape::Segment { a, b } = part.shape { [a, b] } else { [[0.0; 2]; 2] });
        let (shape, points): (_, &[_]) = match part.shape {
            Shape::Circle { radius } => (Self { kind: JOSTLE_CIRCLE, radius, ..zeros }, &[]),
            Shape::Rect { width, height } => (Self { kind: JOSTLE_RECT, width, height, ..zeros }, &[]),
            Shape::Capsule { length, radius } => (Self { kind: JOSTLE_CAPSULE, length, radius, ..zeros }, &[]),
            Shape::Polygon { ref vertices } => (Self { kind: JOSTLE_POLYGON, ..zeros }, vertices),
            Shape::Segment { .. } => (Self { kind: JOSTLE_CHAIN, ..zeros }, &ends),
            Shape::Chain { ref points, closed } => (Self { kind: JOSTLE_CHAIN, closed, ..zeros }, points),
            _ => return Err(Failure::new(JostleStatus::JostleUnsupported, "shape", "has no constant in C")),
        };
        let copy = room.get_mut(..points.len()).filter(|copy| !copy.is_empty());
        let copy = copy.map_or(std::ptr::null(), |copy| {
            copy.copy_from_slice(points);
            copy.as_ptr().cast()
        });
        Ok(Self { points: copy, count: points.len(), position: part.position, angle: part.angle, ..shape })
    }

    /// # Safety
    /// As for [`JostleShape::to_rust`].
    pub(crate) unsafe fn part(self) -> Outcome<Part> {
        // SAFETY: as promised to `to_rust`.
        let points = || unsafe { array("points", self.points.cast::<[f64; 2]>(), self.count) };
        let shape = match self.kind {
            JOSTLE_CIRCLE => Shape::circle(self.radius),
            JOSTLE_RECT => Shape::rect(self.width, self.height),
            JOSTLE_CAPSULE => Shape::capsule(self.length, self.radius),
            JOSTLE_POLYGON => Shape::polygon(points()?.to_vec()),
            JOSTLE_CHAIN => Shape::chain(points()?.to_vec(), self.closed),
            // SAFETY: as promised to `to_rust`.
            JOSTLE_COMPOUND => Shape::compound(unsafe { self.parts() }?),
            other => return Err(Failure::invalid("kind", format!("must be a shape's constant, not {other}"))),
        };
        Ok(Part::new(shape).at(self.position).angle(self.angle))
    }

    unsafe fn parts(self) -> Outcome<Vec<Part>> {
        let convert = |part: &Self| match part.kind {
            JOSTLE_COMPOUND => Err(Failure::invalid("kind", "a part cannot be a compound")),
            // SAFETY: the promise to `to_rust` covers the parts.
            _ => unsafe { part.part() },
        };
        // SAFETY: as promised to `to_rust`.
        let parts = unsafe { array("parts", self.parts, self.count) }?.iter().enumerate();
        parts.map(|(row, part)| convert(part).map_err(|error| error.within(format_args!("parts[{row}]")))).collect()
    }
}
