//! Shapes.

use std::sync::LazyLock;

use jostle::{Body, Part, QueryFilter, Scene};
use pyo3::prelude::*;

use crate::error::{OrRaise, invalid};
use crate::input::{Object, pair, points};
use crate::options::Keywords;
use crate::parts;

/// A shape in its own frame. It never changes, and any number of bodies can share it.
#[pyclass(module = "jostle", frozen, eq)]
#[derive(PartialEq)]
pub struct Shape(pub jostle::Shape);

/// Refuses a bad shape where it is made, not where it is first used. A query checks its shape and changes nothing.
fn checked(shape: jostle::Shape) -> PyResult<Shape> {
    static EMPTY: LazyLock<jostle::World> = LazyLock::new(jostle::World::default);
    EMPTY.bodies_overlapping(&shape, [0.0; 2], 0.0, QueryFilter::default()).or_raise()?;
    Ok(Shape(shape))
}

#[pymethods]
impl Shape {
    /// A disc about the origin.
    #[staticmethod]
    fn circle(radius: f64) -> PyResult<Self> {
        checked(jostle::Shape::circle(radius))
    }

    /// A box of these full extents, centred on the origin.
    #[staticmethod]
    fn rect(width: f64, height: f64) -> PyResult<Self> {
        checked(jostle::Shape::rect(width, height))
    }

    /// A capsule along x, with `length` between the centres of its ends.
    #[staticmethod]
    fn capsule(length: f64, radius: f64) -> PyResult<Self> {
        checked(jostle::Shape::capsule(length, radius))
    }

    /// A filled outline of shape (n, 2), convex or concave, in either winding.
    #[staticmethod]
    fn polygon(vertices: &Object<'_>) -> PyResult<Self> {
        checked(jostle::Shape::polygon(points("vertices", vertices)?))
    }

    /// A line from `a` to `b`.
    #[staticmethod]
    fn segment(a: &Object<'_>, b: &Object<'_>) -> PyResult<Self> {
        checked(jostle::Shape::segment(pair("a", a)?, pair("b", b)?))
    }

    /// A line through points of shape (n, 2), and back to the first if `closed`.
    #[staticmethod]
    #[pyo3(signature = (points, closed = false))]
    fn chain(points: &Object<'_>, closed: bool) -> PyResult<Self> {
        checked(jostle::Shape::chain(self::points("points", points)?, closed))
    }

    /// Several shapes that move as one. `part` gives each its place.
    #[staticmethod]
    fn compound(parts: Vec<PyRef<'_, Self>>) -> PyResult<Self> {
        checked(jostle::Shape::compound(parts.iter().flat_map(|shape| match &shape.0 {
            jostle::Shape::Compound { parts } => parts.clone(),
            plain => vec![Part::new(plain.clone())],
        })))
    }

    /// This shape at a `position` and `angle` within its body. It may have its own `friction`, `restitution`,
    /// `rolling_resistance`, `surface_speed`, `material_id`, `category`, `mask`, `group`, `sensor` and `density`; what is
    /// not given comes from the body. It may have `user_data` too.
    #[pyo3(signature = (**options))]
    fn part(&self, options: Option<&Keywords<'_>>) -> PyResult<Self> {
        checked(jostle::Shape::compound([parts::changed(Part::new(self.0.clone()), options)?]))
    }

    fn __repr__(&self) -> String {
        format!("<jostle.Shape {:?}>", self.0)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, (String,))> {
        let mut scene = Scene::default();
        scene.add(Body::fixed(self.0.clone()));
        Ok((py.get_type::<Self>().getattr("_unpickle")?, (scene.to_json(),)))
    }

    #[staticmethod]
    fn _unpickle(scene: &str) -> PyResult<Self> {
        let body = Scene::from_json(scene).or_raise()?.bodies().next();
        checked(body.ok_or_else(|| invalid("scene", "holds no shape"))?.shape)
    }
}
