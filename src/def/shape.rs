//! Shapes as users describe them.

use super::{Filter, Material, Model, check};
use crate::limits::*;
use crate::{Error, ErrorKind};

/// A shape in its own frame. Lengths are in metres.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "Collider")]
pub enum Shape {
    /// A disc about the origin.
    Circle {
        /// The radius.
        radius: f64,
    },
    /// A box centred on the origin.
    Rect {
        /// The full extent along x.
        width: f64,
        /// The full extent along y.
        height: f64,
    },
    /// A filled outline, convex or concave, that neither crosses nor touches itself.
    Polygon {
        /// The corners, in either winding. Repeated and collinear points are dropped.
        vertices: Vec<[f64; 2]>,
    },
    /// Two discs on the x axis, either side of the origin, and all that lies between them.
    Capsule {
        /// The distance between the two centres.
        length: f64,
        /// The radius of the discs.
        radius: f64,
    },
    /// A line without thickness, solid from both sides.
    Segment {
        /// One end.
        a: [f64; 2],
        /// The other end.
        b: [f64; 2],
    },
    /// A line through many points, solid from both sides, with no bumps at its joins.
    Chain {
        /// The points, in order. Repeated points are dropped.
        points: Vec<[f64; 2]>,
        /// Whether the last point is linked to the first.
        closed: bool,
    },
    /// Several shapes that move as one.
    Compound {
        /// The shapes and their places. Where they overlap, the mass counts twice.
        parts: Vec<Part>,
    },
}

impl Shape {
    /// A disc about the origin.
    #[doc(alias = "ball")]
    pub fn circle(radius: f64) -> Self {
        Self::Circle { radius }
    }

    /// A box of these full extents, centred on the origin.
    #[doc(alias = "box", alias = "cuboid")]
    pub fn rect(width: f64, height: f64) -> Self {
        Self::Rect { width, height }
    }

    /// A filled outline in either winding. A concave one is split into convex parts.
    pub fn polygon(vertices: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self::Polygon { vertices: vertices.into_iter().collect() }
    }

    /// A capsule along x, with `length` between the centres of its ends.
    pub fn capsule(length: f64, radius: f64) -> Self {
        Self::Capsule { length, radius }
    }

    /// A line from `a` to `b`.
    pub fn segment(a: [f64; 2], b: [f64; 2]) -> Self {
        Self::Segment { a, b }
    }

    /// A line through `points`, and back to the first if `closed`.
    #[doc(alias = "polyline")]
    pub fn chain(points: impl IntoIterator<Item = [f64; 2]>, closed: bool) -> Self {
        Self::Chain { points: points.into_iter().collect(), closed }
    }

    /// Several shapes that move as one.
    pub fn compound(parts: impl IntoIterator<Item = Part>) -> Self {
        Self::Compound { parts: parts.into_iter().collect() }
    }

    /// The shape's `type` in a scene file.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Circle { .. } => "circle",
            Self::Rect { .. } => "box",
            Self::Polygon { .. } => "polygon",
            Self::Capsule { .. } => "capsule",
            Self::Segment { .. } => "segment",
            Self::Chain { .. } => "chain",
            Self::Compound { .. } => "compound",
        }
    }

    pub(crate) fn validate(&self, model: Model) -> Result<(), Error> {
        self.validate_nested(model, 0)
    }

    fn validate_nested(&self, model: Model, depth: usize) -> Result<(), Error> {
        match self {
            Self::Circle { radius } => check::size("radius", *radius),
            Self::Rect { width, height } => check::size("width", *width).and_then(|()| check::size("height", *height)),
            Self::Polygon { vertices } => validate_points("vertices", vertices, 3, MAX_POLYGON_VERTICES),
            Self::Capsule { length, radius } => {
                check::within("length", *length, 0.0..=MAX_SIZE)?;
                check::size("radius", *radius)
            }
            Self::Segment { a, b } => check::vector("a", *a, MAX_SIZE).and_then(|()| check::vector("b", *b, MAX_SIZE)),
            Self::Chain { points, closed } => {
                validate_points("points", points, if *closed { 3 } else { 2 }, MAX_CHAIN_POINTS)
            }
            Self::Compound { parts } if parts.is_empty() => Err(Error::invalid("parts", "needs at least one part")),
            Self::Compound { .. } if depth == MAX_NESTING => Err(nested_too_deeply().within("parts")),
            Self::Compound { parts } => parts.iter().enumerate().try_for_each(|(index, part)| {
                part.validate(model, depth + 1).map_err(|error| error.within(format_args!("parts[{index}]")))
            }),
        }
    }
}

pub(crate) fn nested_too_deeply() -> Error {
    Error::new(ErrorKind::Limit, "", format!("compounds may be nested at most {MAX_NESTING} deep"))
}

pub(crate) fn too_many_colliders() -> Error {
    Error::new(ErrorKind::Limit, "", format!("a body may have at most {MAX_BODY_COLLIDERS} convex pieces"))
}

fn validate_points(place: &str, points: &[[f64; 2]], fewest: usize, max: usize) -> Result<(), Error> {
    let count = points.len();
    if count < fewest {
        return Err(Error::invalid(place, format!("needs at least {fewest} points, but has {count}")));
    }
    if count > max {
        return Err(Error::new(ErrorKind::Limit, place, format!("may have at most {max} points, but has {count}")));
    }
    points.iter().enumerate().try_for_each(|(index, point)| {
        check::vector("", *point, MAX_SIZE).map_err(|error| error.within(format_args!("{place}[{index}]")))
    })
}

/// One shape of a compound. A field left at `None` takes the value of the enclosing part or body.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// The shape, which may itself be a compound.
    pub shape: Shape,
    /// Where the shape's origin is, in the compound's frame.
    pub position: [f64; 2],
    /// The turn about that origin, in radians.
    pub angle: f64,
    /// The part's own [`friction`](field@Material::friction).
    pub friction: Option<f64>,
    /// The part's own [`restitution`](field@Material::restitution).
    pub restitution: Option<f64>,
    /// The part's own [`rolling_resistance`](field@Material::rolling_resistance).
    pub rolling_resistance: Option<f64>,
    /// The part's own [`surface_speed`](field@Material::surface_speed).
    pub surface_speed: Option<f64>,
    /// The [`id`](field@Material::id) of the part's own material.
    pub material_id: Option<u32>,
    /// The part's own [`group`](field@Filter::group).
    pub group: Option<i32>,
    /// The part's own [`category`](field@Filter::category).
    pub category: Option<u64>,
    /// The part's own [`mask`](field@Filter::mask).
    pub mask: Option<u64>,
    /// Whether the part only reports overlaps. Such a part has no mass, unless the body has no other kind.
    pub sensor: Option<bool>,
    /// The part's own density, which may be 0. In a body that is given a mass, the densities only share that out.
    pub density: Option<f64>,
    /// A number of the caller's, kept with the part. It is 0 by default, not the body's.
    pub user_data: Option<u64>,
}

impl Part {
    /// A part at the compound's origin that inherits all it can.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            position: [0.0; 2],
            angle: 0.0,
            friction: None,
            restitution: None,
            rolling_resistance: None,
            category: None,
            mask: None,
            sensor: None,
            surface_speed: None,
            material_id: None,
            group: None,
            density: None,
            user_data: None,
        }
    }

    /// Sets [`position`](field@Self::position).
    #[must_use]
    pub fn at(self, position: [f64; 2]) -> Self {
        Self { position, ..self }
    }

    setters! {
        angle: f64, friction: f64, restitution: f64, rolling_resistance: f64, category: u64, mask: u64, sensor: bool,
        surface_speed: f64, material_id: u32, group: i32, density: f64, user_data: u64,
    }

    pub(super) fn material_over(&self, inherited: Material) -> Material {
        Material {
            friction: self.friction.unwrap_or(inherited.friction),
            restitution: self.restitution.unwrap_or(inherited.restitution),
            rolling_resistance: self.rolling_resistance.unwrap_or(inherited.rolling_resistance),
            surface_speed: self.surface_speed.unwrap_or(inherited.surface_speed),
            id: self.material_id.unwrap_or(inherited.id),
        }
    }

    pub(super) fn filter_over(&self, inherited: Filter) -> Filter {
        Filter::new(self.category.unwrap_or(inherited.category), self.mask.unwrap_or(inherited.mask))
            .group(self.group.unwrap_or(inherited.group))
    }

    pub(super) fn validate(&self, model: Model, depth: usize) -> Result<(), Error> {
        self.shape.validate_nested(model, depth).map_err(|error| error.within("shape"))?;
        check::vector("position", self.position, MAX_SIZE)?;
        check::angle("angle", self.angle)?;
        self.density.filter(|&density| density != 0.0).map_or(Ok(()), |density| check::positive("density", density))?;
        self.material_over(Material::default()).validate(model)
    }
}
