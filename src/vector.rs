//! Between jostle's `[f64; 2]` and the vectors of glam, or of any library whose vectors convert to arrays.

use crate::Real;

/// A vector of `f32` or `f64` on its way in, of any version of glam.
///
/// ```
/// use jostle::{Body, FromXy, Shape, ToXy, World};
/// use glam::{DVec2, Vec2};
///
/// let mut world = World::default();
/// let ball = world.add(Body::dynamic(Shape::circle(0.5)).at(Vec2::Y.to_xy()).velocity(DVec2::X.to_xy()))?;
/// assert_eq!(Vec2::from_xy(world.body(ball)?.position()), Vec2::Y);
/// assert_eq!(DVec2::from_xy(world.body(ball)?.velocity()), DVec2::X);
/// # Ok::<(), jostle::Error>(())
/// ```
pub trait ToXy<T: Real>: Into<[T; 2]> {
    /// The same vector, as jostle takes it.
    fn to_xy(self) -> [f64; 2] {
        self.into().map(Into::into)
    }
}

/// A vector on its way out. See [`ToXy`].
pub trait FromXy<T: Real>: From<[T; 2]> {
    /// The nearest vector to one that jostle gave.
    fn from_xy(xy: [f64; 2]) -> Self {
        xy.map(T::from_f64).into()
    }
}

impl<T: Real, V: Into<[T; 2]>> ToXy<T> for V {}
impl<T: Real, V: From<[T; 2]>> FromXy<T> for V {}
