//! Acting on many worlds, and varying them.

use std::borrow::BorrowMut;

use super::share::{choose, share_out};
use crate::tasks::Pool;
use crate::world::bulk::check_rows;
use crate::world::bulk::edits::{
    Chain, Edit, Force, Friction, Gravity, Impulse, Mass, MotorMaxForce, MotorSpeed, SpringTarget, State, about_centres,
};
use crate::{BodyId, Error, JointId, Real, World, Worlds};

impl Worlds {
    /// Adds a row of `[fx, fy, torque]` to each of `bodies` in each world, for the next step.
    pub fn apply_forces<T: Real>(&mut self, bodies: &[BodyId], forces: &[[T; 3]]) -> Result<(), Error> {
        write::<Force, _>(&self.pool, &mut self.worlds, bodies, forces)
    }

    /// The same for rows of `[fx, fy, x, y]`: a force, and the point in world space at which it acts.
    pub fn apply_forces_at<T: Real>(&mut self, bodies: &[BodyId], forces: &[[T; 4]]) -> Result<(), Error> {
        self.apply_forces(bodies, &self.about_centres(["forces", "force"], bodies, forces)?)
    }

    /// Adds a row of `[px, py, angular]` to the momentum of each of `bodies` in each world.
    pub fn apply_impulses<T: Real>(&mut self, bodies: &[BodyId], impulses: &[[T; 3]]) -> Result<(), Error> {
        write::<Impulse, _>(&self.pool, &mut self.worlds, bodies, impulses)
    }

    /// The same for rows of `[px, py, x, y]`: an impulse, and the point in world space at which it acts.
    pub fn apply_impulses_at<T: Real>(&mut self, bodies: &[BodyId], impulses: &[[T; 4]]) -> Result<(), Error> {
        self.apply_impulses(bodies, &self.about_centres(["impulses", "impulse"], bodies, impulses)?)
    }

    /// Sets the speed of the motor of each of `joints` in each world.
    pub fn set_motor_speeds<T: Real>(&mut self, joints: &[JointId], speeds: &[T]) -> Result<(), Error> {
        write::<MotorSpeed, T>(&self.pool, &mut self.worlds, joints, speeds)
    }

    /// Sets the greatest force or torque of the motor of each of `joints` in each world.
    pub fn set_motor_max_forces<T: Real>(&mut self, joints: &[JointId], forces: &[T]) -> Result<(), Error> {
        write::<MotorMaxForce, T>(&self.pool, &mut self.worlds, joints, forces)
    }

    /// Sets the angle or the travel that the [spring](crate::Spring::target) of each of `joints` pulls to, in each world.
    #[doc(alias = "servo")]
    pub fn set_spring_targets<T: Real>(&mut self, joints: &[JointId], targets: &[T]) -> Result<(), Error> {
        write::<SpringTarget, T>(&self.pool, &mut self.worlds, joints, targets)
    }

    /// Gives each of `bodies` a row of `[x, y, angle, vx, vy, spin]`, in the worlds with these indices and in their
    /// order. Use it and the four calls that follow after a reset, to start each episode differently.
    pub fn write_states<T: Real>(
        &mut self,
        worlds: &[usize],
        bodies: &[BodyId],
        states: &[[T; 6]],
    ) -> Result<(), Error> {
        write::<State, _>(&self.pool, &mut choose(&mut self.worlds, worlds)?, bodies, states)
    }

    /// [Sets the mass](crate::BodyMut::set_mass) of each of `bodies`, in the worlds with these indices.
    pub fn set_masses<T: Real>(&mut self, worlds: &[usize], bodies: &[BodyId], masses: &[T]) -> Result<(), Error> {
        write::<Mass, T>(&self.pool, &mut choose(&mut self.worlds, worlds)?, bodies, masses)
    }

    /// [Sets the friction](crate::BodyMut::set_friction) of each of `bodies`, in the worlds with these indices.
    pub fn set_frictions<T: Real>(
        &mut self,
        worlds: &[usize],
        bodies: &[BodyId],
        frictions: &[T],
    ) -> Result<(), Error> {
        write::<Friction, T>(&self.pool, &mut choose(&mut self.worlds, worlds)?, bodies, frictions)
    }

    /// Sets the gravity of each of the worlds with these indices.
    pub fn set_gravities<T: Real>(&mut self, worlds: &[usize], gravities: &[[T; 2]]) -> Result<(), Error> {
        write::<Gravity, _>(&self.pool, &mut choose(&mut self.worlds, worlds)?, &[()], gravities)
    }

    /// Makes part 0 of `body` an open chain, in each of the worlds with these indices. Each gets an equal share of
    /// `points`, which are in the body's frame.
    #[doc(alias = "terrain")]
    pub fn set_chains<T: Real>(&mut self, worlds: &[usize], body: BodyId, points: &[[T; 2]]) -> Result<(), Error> {
        let each = (points.len() / worlds.len().max(1)).max(2);
        check_rows("points", points.len(), each * worlds.len())?;
        let chains = Vec::from_iter(points.chunks(each));
        write::<Chain, _>(&self.pool, &mut choose(&mut self.worlds, worlds)?, &[body], &chains)
    }

    /// `places` are those of all the rows, and of one.
    fn about_centres<T: Real>(
        &self,
        places: [&str; 2],
        bodies: &[BodyId],
        rows: &[[T; 4]],
    ) -> Result<Vec<[f64; 3]>, Error> {
        let mut pushes = vec![[0.0; 3]; rows.len()];
        self.read(places[0], bodies.len(), &mut pushes, |index, world, pushes| {
            about_centres(world, places[1], bodies, &rows[index * bodies.len()..], pushes)
        })?;
        Ok(pushes)
    }
}

/// `rows` holds a run for each of `worlds`.
fn write<E: Edit<R>, R: Copy + Sync>(
    pool: &Pool,
    worlds: &mut [impl BorrowMut<World> + Send],
    ids: &[E::Id],
    rows: &[R],
) -> Result<(), Error> {
    check_rows(E::PLACE, rows.len(), worlds.len().saturating_mul(ids.len()))?;
    for pass in [E::check_all, E::apply_all] {
        share_out(pool, worlds, 1, |rank, world| {
            let done = pass(world[0].borrow_mut(), ids, &rows[rank * ids.len()..][..ids.len()]);
            done.map_err(|error| error.within(format_args!("{}[{rank}]", E::PLACE)))
        })?;
    }
    Ok(())
}
