//! What only some bodies and colliders have, in the state of a file.

use glam::DVec2;

use crate::codec::{Field, Input, damaged, record, take};
use crate::def::{GivenShape, PartNotes};
use crate::store::{BodyNotes, Resumption};
use crate::{BodyKind, Error, Shape};

#[derive(Default, PartialEq)]
pub(super) struct SavedDetail {
    pub part: u32,
    pub group: i32,
    pub surface_speed: f32,
    pub material_id: u32,
    /// With the first collider of a part.
    pub notes: Option<PartNotes>,
}
record!(SavedDetail { part: u32, group: i32, surface_speed: f32, material_id: u32, notes: Option<PartNotes> });

record!(PartNotes { user_data: u64, density: Option<f64>, source: Option<GivenShape> });
record!(BodyNotes {
    centre: Option<DVec2>, inertia: Option<f64>, next_part: u32, resumes: Option<Resumption>, ignored: Vec<u32>,
});
record!(Resumption { kind: BodyKind, velocity: [f32; 3] });

impl Field for BodyKind {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(match self {
            Self::Dynamic => 0,
            Self::Kinematic => 1,
            Self::Static => 2,
        });
    }

    fn take(input: &mut Input) -> Result<Self, Error> {
        let (kinds, number) = ([Self::Dynamic, Self::Kinematic, Self::Static], u8::take(input)?);
        kinds.get(usize::from(number)).copied().ok_or_else(|| damaged(format!("there is no kind {number}")))
    }
}

/// Only shapes that are made of points need one.
impl Field for GivenShape {
    fn put(&self, out: &mut Vec<u8>) {
        let (number, points): (u8, _) = match &self.shape {
            Shape::Polygon { vertices } => (0, vertices.clone()),
            Shape::Segment { a, b } => (1, vec![*a, *b]),
            Shape::Chain { points, closed } => (2 + u8::from(*closed), points.clone()),
            other => unreachable!("a {} is told by its collider", other.name()),
        };
        number.put(out);
        points.put(out);
        self.position.put(out);
        self.angle.put(out);
    }

    fn take(input: &mut Input) -> Result<Self, Error> {
        let (number, points): (u8, Vec<[f64; 2]>) = (take(input, "type")?, take(input, "points")?);
        let shape = match (number, &points[..]) {
            (0, _) => Shape::Polygon { vertices: points },
            (1, &[a, b]) => Shape::Segment { a, b },
            (2 | 3, _) => Shape::Chain { points, closed: number == 3 },
            _ => return Err(damaged(format!("there is no shape {number} of {} points", points.len()))),
        };
        Ok(Self { shape, position: take(input, "position")?, angle: take(input, "angle")? })
    }
}
