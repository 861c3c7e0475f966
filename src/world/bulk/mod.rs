//! Many bodies in one call, through flat slices.

pub(crate) mod edits;
mod reads;

use bytemuck::Pod;

use super::World;
use crate::{Body, Error};
use crate::{BodyId, JointId};
use edits::{Edit, Force, Impulse, MotorSpeed, Pose, Velocity, about_centres};

/// The numbers of a bulk call: `f32` or `f64`.
pub trait Real: Pod + Send + Sync + Into<f64> + sealed::Sealed {
    /// The nearest value.
    fn from_f64(value: f64) -> Self;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

impl Real for f32 {
    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }
}

impl World {
    /// Adds all of the bodies or, if one is refused, none. The error names its row, as in `bodies[17].shape.radius`.
    ///
    /// The iterator is run once, and no list of definitions is held.
    ///
    /// ```
    /// # use jostle::{Body, Shape, World};
    /// let mut world = World::default();
    /// let ids = world.add_many((0..100).map(|x| Body::dynamic(Shape::circle(0.4)).at([x.into(), 0.0])))?;
    /// let mut poses = vec![[0.0_f32; 3]; world.row_count()];
    /// world.read_poses([0.0, 0.0], &mut poses)?;
    /// assert_eq!(poses[ids[7].index()], [7.0, 0.0, 0.0]);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn add_many(&mut self, bodies: impl IntoIterator<Item: AsRef<Body>>) -> Result<Vec<BodyId>, Error> {
        self.simulation.add_many(bodies.into_iter())
    }

    /// Gives each of `bodies` its row of `[x, y, angle]`. On an error, which names the row, nothing changes.
    pub fn write_poses<T: Real>(&mut self, bodies: &[BodyId], poses: &[[T; 3]]) -> Result<(), Error> {
        self.write_rows::<Pose, _>(bodies, poses)
    }

    /// Gives each of `bodies` its row of `[vx, vy, spin]`. On an error, which names the row, nothing changes.
    pub fn write_velocities<T: Real>(&mut self, bodies: &[BodyId], velocities: &[[T; 3]]) -> Result<(), Error> {
        self.write_rows::<Velocity, _>(bodies, velocities)
    }

    /// Adds its row of `[fx, fy, torque]` to each of `bodies`, for the next step. On an error, which names the row,
    /// nothing changes.
    pub fn apply_forces<T: Real>(&mut self, bodies: &[BodyId], forces: &[[T; 3]]) -> Result<(), Error> {
        self.write_rows::<Force, _>(bodies, forces)
    }

    /// The same for rows of `[fx, fy, x, y]`: a force, and the point in world space at which it acts.
    pub fn apply_forces_at<T: Real>(&mut self, bodies: &[BodyId], forces: &[[T; 4]]) -> Result<(), Error> {
        self.apply_forces(bodies, &self.about_centres(["forces", "force"], bodies, forces)?)
    }

    /// Adds its row of `[px, py, angular]` to the momentum of each of `bodies`. On an error, which names the row, nothing
    /// changes.
    pub fn apply_impulses<T: Real>(&mut self, bodies: &[BodyId], impulses: &[[T; 3]]) -> Result<(), Error> {
        self.write_rows::<Impulse, _>(bodies, impulses)
    }

    /// The same for rows of `[px, py, x, y]`: an impulse, and the point in world space at which it acts.
    pub fn apply_impulses_at<T: Real>(&mut self, bodies: &[BodyId], impulses: &[[T; 4]]) -> Result<(), Error> {
        self.apply_impulses(bodies, &self.about_centres(["impulses", "impulse"], bodies, impulses)?)
    }

    /// Sets the speed of the motor of each of `joints`. On an error, which names the row, nothing changes.
    pub fn set_motor_speeds<T: Real>(&mut self, joints: &[JointId], speeds: &[T]) -> Result<(), Error> {
        self.write_rows::<MotorSpeed, T>(joints, speeds)
    }

    /// `places` are those of all the rows, and of one.
    fn about_centres<T: Real>(
        &self,
        places: [&str; 2],
        ids: &[BodyId],
        rows: &[[T; 4]],
    ) -> Result<Vec<[f64; 3]>, Error> {
        check_rows(places[0], rows.len(), ids.len())?;
        let mut pushes = vec![[0.0; 3]; rows.len()];
        about_centres(self, places[1], ids, rows, &mut pushes).map_err(|error| error.within(places[0]))?;
        Ok(pushes)
    }

    fn write_rows<E: Edit<R>, R: Copy>(&mut self, ids: &[E::Id], rows: &[R]) -> Result<(), Error> {
        check_rows(E::PLACE, rows.len(), ids.len())?;
        E::check_all(self, ids, rows)
            .and_then(|()| E::apply_all(self, ids, rows))
            .map_err(|error| error.within(E::PLACE))
    }
}

pub(crate) fn check_rows(place: &str, found: usize, wanted: usize) -> Result<(), Error> {
    if found == wanted { Ok(()) } else { Err(Error::invalid(place, format!("must have {wanted} rows, not {found}"))) }
}
