//! Turns any shape into the convex colliders that the engine collides.

use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::shape::too_many_colliders;
use super::{Body, Filter, Material, Model, Part, Shape, outline};
use crate::limits::{MAX_BODY_COLLIDERS, MIN_SIZE};
use crate::{Error, ErrorKind};

/// The convex core of a collider, about the collider's own centroid.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outline {
    Point,
    /// Half extents. The second is 0 for capsules, segments and the links of a chain.
    Rect(DVec2),
    /// Strictly convex and counter-clockwise, with 3 to `MAX_HULL_VERTICES` vertices.
    Hull(Vec<Vec2>),
}

/// All points within `radius` of a convex outline. Its sizes are rounded as the store keeps them, so that a body which is
/// read back and made again has the same mass.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ColliderDef {
    pub outline: Outline,
    pub radius: f64,
    /// The origin of the collider's frame in the body's frame.
    pub position: DVec2,
    /// The turn of the collider's frame in the body's frame.
    pub angle: f64,
    pub material: Material,
    pub filter: Filter,
    pub sensor: bool,
    /// The number of its part. Along a body's colliders it never falls.
    pub part: u32,
    pub notes: Option<Arc<PartNotes>>,
}

/// What no step needs of a part. All its colliders share it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PartNotes {
    pub user_data: u64,
    pub density: Option<f64>,
    /// Unless its one collider tells.
    pub source: Option<GivenShape>,
}

/// A part's shape as it was given, and where that lies in the body's frame.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GivenShape {
    pub shape: Shape,
    pub position: DVec2,
    pub angle: f64,
}

impl ColliderDef {
    /// Its part's own, if that has one.
    pub fn density(&self) -> Option<f64> {
        self.notes.as_ref()?.density
    }

    /// Whether two have the same pairs and the same mass.
    pub fn is_solved_like(&self, other: &Self) -> bool {
        let key = |it: &Self| (it.radius, it.position, it.angle, it.filter, it.sensor, it.density());
        self.outline == other.outline && key(self) == key(other)
    }
}

impl Body {
    /// Replaces the contents of `out` with the body's colliders. The body must have passed `validate`.
    pub(crate) fn colliders(&self, out: &mut Vec<ColliderDef>) -> Result<(), Error> {
        out.clear();
        let mut outermost = Inherited::outermost(self.material, self.filter, self.sensor);
        // A body that is given a mass forgets its density, which its parts are still weighed against.
        outermost.density = (self.mass.is_some() && self.shape.has_densities()).then(|| self.effective_density());
        outermost.split(&self.shape, &mut 0, out).map_err(|error| error.within("shape"))
    }
}

impl Part {
    /// Validates the part, and appends its colliders. They inherit from `like`, and are numbered from its number on.
    pub(crate) fn append_colliders(
        &self,
        model: Model,
        like: &ColliderDef,
        out: &mut Vec<ColliderDef>,
    ) -> Result<(), Error> {
        self.validate(model, 1)?;
        let user_data = like.notes.as_ref().map_or(0, |notes| notes.user_data);
        let around = Inherited::outermost(like.material, like.filter, like.sensor);
        let within = Inherited { density: like.density(), user_data, ..around }.enter(self);
        within.split(&self.shape, &mut { like.part }, out).map_err(|error| error.within("shape"))
    }
}

impl Shape {
    fn has_densities(&self) -> bool {
        let Self::Compound { parts } = self else { return false };
        parts.iter().any(|part| part.density.is_some() || part.shape.has_densities())
    }

    /// Validates the shape, and replaces the contents of `out` with its colliders.
    pub(crate) fn colliders(&self, out: &mut Vec<ColliderDef>) -> Result<(), Error> {
        out.clear();
        let outermost = Inherited::outermost(Material::default(), Filter::default(), false);
        self.validate(Model::Rigid)
            .and_then(|()| outermost.split(self, &mut 0, out))
            .map_err(|error| error.within("shape"))
    }
}

/// What a shape inherits from the body and the parts around it.
struct Inherited {
    position: DVec2,
    angle: f64,
    /// The cosine and sine of `angle`.
    rotation: DVec2,
    material: Material,
    filter: Filter,
    sensor: bool,
    density: Option<f64>,
    user_data: u64,
}

impl Inherited {
    fn outermost(material: Material, filter: Filter, sensor: bool) -> Self {
        Self {
            position: DVec2::ZERO,
            angle: 0.0,
            rotation: DVec2::X,
            material,
            filter,
            sensor,
            density: None,
            user_data: 0,
        }
    }

    fn enter(&self, part: &Part) -> Self {
        let angle = self.angle + part.angle;
        Self {
            position: self.position + self.rotation.rotate(part.position.into()),
            angle,
            rotation: DVec2::new(libm::cos(angle), libm::sin(angle)),
            material: part.material_over(self.material),
            filter: part.filter_over(self.filter),
            sensor: part.sensor.unwrap_or(self.sensor),
            density: part.density.or(self.density),
            user_data: part.user_data.unwrap_or(self.user_data),
        }
    }

    fn collider(&self, outline: Outline, radius: f64, offset: DVec2, turn: f64) -> ColliderDef {
        let Self { material, filter, sensor, .. } = *self;
        let position = self.position + self.rotation.rotate(offset);
        let outline =
            if let Outline::Rect(half) = outline { Outline::Rect(half.as_vec2().as_dvec2()) } else { outline };
        let (radius, angle) = (f64::from(radius as f32), self.angle + turn);
        ColliderDef { outline, radius, position, angle, material, filter, sensor, part: 0, notes: None }
    }

    fn link(&self, a: DVec2, b: DVec2) -> ColliderDef {
        let along = b - a;
        let outline = Outline::Rect(DVec2::new(along.length() / 2.0, 0.0));
        self.collider(outline, 0.0, (a + b) / 2.0, libm::atan2(along.y, along.x))
    }

    /// `part` is the number that the next part gets.
    fn split(&self, shape: &Shape, part: &mut u32, out: &mut Vec<ColliderDef>) -> Result<(), Error> {
        let first = out.len();
        let centred = |outline, radius| self.collider(outline, radius, DVec2::ZERO, 0.0);
        match *shape {
            Shape::Circle { radius } | Shape::Capsule { length: 0.0, radius } => {
                out.push(centred(Outline::Point, radius));
            }
            Shape::Rect { width, height } => out.push(centred(Outline::Rect(DVec2::new(width, height) / 2.0), 0.0)),
            Shape::Capsule { length, radius } => out.push(centred(Outline::Rect(DVec2::X * (length / 2.0)), radius)),
            Shape::Polygon { ref vertices } => {
                outline::split(vertices, |centroid, hull| {
                    out.push(self.collider(Outline::Hull(hull), 0.0, centroid, 0.0))
                })
                .map_err(|error| error.within("vertices"))?;
            }
            Shape::Segment { a, b } => self.chain(&[a, b], false, out).map_err(|error| error.within("b"))?,
            Shape::Chain { ref points, closed } => self.chain(points, closed, out).map_err(|e| e.within("points"))?,
            Shape::Compound { ref parts } => {
                return parts.iter().enumerate().try_for_each(|(index, inner)| {
                    let result = self.enter(inner).split(&inner.shape, part, out);
                    result.map_err(|error| error.within(format_args!("parts[{index}].shape")))
                });
            }
        }
        let notes = self.notes(shape, &out[first..]);
        out[first..].iter_mut().for_each(|collider| (collider.part, collider.notes) = (*part, notes.clone()));
        let exhausted = || Error::new(ErrorKind::Limit, "", "the body has used up the numbers for its parts");
        *part = part.checked_add(1).ok_or_else(exhausted)?;
        if out.len() > MAX_BODY_COLLIDERS {
            return Err(too_many_colliders());
        }
        Ok(())
    }

    fn notes(&self, shape: &Shape, colliders: &[ColliderDef]) -> Option<Arc<PartNotes>> {
        let Self { position, angle, density, user_data, .. } = *self;
        let is_told = match shape {
            Shape::Polygon { .. } => colliders.len() == 1 && (position, angle) == (DVec2::ZERO, 0.0),
            Shape::Segment { .. } | Shape::Chain { .. } => false,
            _ => true,
        };
        let notes = PartNotes {
            user_data,
            density,
            source: (!is_told).then(|| GivenShape { shape: shape.clone(), position, angle }),
        };
        (notes != PartNotes::default()).then(|| Arc::new(notes))
    }

    fn chain(&self, points: &[[f64; 2]], closed: bool, out: &mut Vec<ColliderDef>) -> Result<(), Error> {
        let before = out.len();
        let mut start = DVec2::from(points[0]);
        for &point in points[1..].iter().chain(closed.then_some(&points[0])) {
            let end = DVec2::from(point);
            if start.distance(end) >= MIN_SIZE {
                out.push(self.link(start, end));
                start = end;
            }
        }
        if out.len() == before {
            return Err(Error::invalid("", format!("the line has no length; it needs at least {MIN_SIZE:e}")));
        }
        Ok(())
    }
}
