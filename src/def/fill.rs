//! Bodies that come by the thousand, and go again: fills, sources and sinks.

use super::{Body, Model, Shape, check};
use crate::Error;
use crate::limits::{MAX_COEFFICIENT, MAX_COORDINATE, MAX_RATE};

/// Copies of a body, of assorted sizes, in a region.
///
/// ```
/// # use jostle::{Body, Fill, Shape, World};
/// let sand = Fill::new(Body::dynamic(Shape::circle(0.5)), [[0.0, 0.0], [20.0, 10.0]]).scale([0.8, 1.0]).count(150);
/// assert_eq!(World::default().fill(&sand)?.len(), 150);
/// # Ok::<(), jostle::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fill {
    /// What is copied. Its position is left at the origin.
    pub body: Body,
    /// The lower and the upper corner of an upright box.
    pub region: [[f64; 2]; 2],
    /// Each copy's shape is scaled by a factor drawn evenly from `[low, high]`. Default `[1, 1]`.
    pub scale: [f64; 2],
    /// Chooses the sizes and the places. Default 0.
    pub seed: u64,
    /// How many in all. By default, as many as fit, or for a source, no end of them.
    pub count: Option<u64>,
    /// The room that each is given, as the diameter of a circle. By default the largest just fits; with less, they overlap.
    pub spacing: Option<f64>,
}

impl Fill {
    /// As many as fit, all of one size.
    pub fn new(body: Body, region: [[f64; 2]; 2]) -> Self {
        Self { body, region, scale: [1.0; 2], seed: 0, count: None, spacing: None }
    }

    setters! { scale: [f64; 2], seed: u64, count: u64, spacing: f64 }

    pub(crate) fn validate(&self, model: Model) -> Result<(), Error> {
        self.body.validate(model).map_err(|error| error.within("body"))?;
        if self.body.position != [0.0; 2] {
            return Err(Error::invalid("body.position", "is chosen within the region, so leave it out"));
        }
        check_region(self.region)?;
        check::interval("scale", self.scale, 0.0..=MAX_COEFFICIENT)?;
        check::positive("scale", self.scale[0])?;
        self.spacing.map_or(Ok(()), |spacing| check::size("spacing", spacing))
    }

    /// A copy at the origin.
    pub(crate) fn scaled(&self, factor: f64) -> Body {
        let mut body = self.body.clone();
        body.shape.scale(factor);
        body.centre = body.centre.map(|centre| centre.map(|along| along * factor));
        body
    }
}

/// Pours bodies into a region, each at a free place. See [`World::add_source`](crate::World::add_source).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Source {
    /// What it pours, and where.
    pub fill: Fill,
    /// Bodies a second. It pours fewer while its region is choked.
    pub rate: f64,
    /// How many it has poured.
    pub poured: u64,
    /// What is due of the next.
    pub(crate) credit: f64,
    /// Places that it has tried.
    pub(crate) tries: u64,
}

impl Source {
    pub(crate) fn new(fill: Fill, rate: f64) -> Self {
        Self { fill, rate, poured: 0, credit: 0.0, tries: 0 }
    }

    pub(crate) fn validate(&self, model: Model) -> Result<(), Error> {
        self.fill.validate(model)?;
        check::within("rate", self.rate, 0.0..=MAX_RATE)
    }
}

/// Removes the dynamic bodies whose centres come into a region. See [`World::add_sink`](crate::World::add_sink).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sink {
    /// The lower and the upper corner of an upright box.
    pub region: [[f64; 2]; 2],
    /// How many it has removed.
    pub removed: u64,
    /// Their mass.
    pub mass: f64,
}

pub(crate) fn check_region([low, high]: [[f64; 2]; 2]) -> Result<(), Error> {
    (0..2).try_for_each(|axis| check::interval("region", [low[axis], high[axis]], -MAX_COORDINATE..=MAX_COORDINATE))
}

impl Shape {
    fn scale(&mut self, factor: f64) {
        let scale = |lengths: &mut [f64]| lengths.iter_mut().for_each(|length| *length *= factor);
        match self {
            Self::Circle { radius } => *radius *= factor,
            Self::Rect { width: one, height: two } | Self::Capsule { length: one, radius: two } => {
                (*one, *two) = (*one * factor, *two * factor)
            }
            Self::Polygon { vertices: points } | Self::Chain { points, .. } => scale(points.as_flattened_mut()),
            Self::Segment { a, b } => [a, b].into_iter().for_each(|end| scale(end)),
            Self::Compound { parts } => parts.iter_mut().for_each(|part| {
                scale(&mut part.position);
                part.shape.scale(factor);
            }),
        }
    }

    /// The radius of a circle about its origin that holds it.
    pub(crate) fn reach(&self) -> f64 {
        let length = |[x, y]: [f64; 2]| (x * x + y * y).sqrt();
        match self {
            Self::Circle { radius } => *radius,
            Self::Rect { width, height } => length([*width, *height]) / 2.0,
            Self::Capsule { length, radius } => length / 2.0 + radius,
            Self::Polygon { vertices: points } | Self::Chain { points, .. } => {
                points.iter().copied().map(length).fold(0.0, f64::max)
            }
            Self::Segment { a, b } => length(*a).max(length(*b)),
            Self::Compound { parts } => {
                parts.iter().map(|part| length(part.position) + part.shape.reach()).fold(0.0, f64::max)
            }
        }
    }
}
