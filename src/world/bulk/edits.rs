//! The kinds of row that can be written in bulk. Each is checked apart from being applied, so that a call can refuse
//! all of its rows or none.

use std::collections::HashMap;

use super::Real;
use crate::def::check;
use crate::limits::{MAX_COORDINATE, MAX_FORCE};
use crate::store::JointTraits;
use crate::{BodyId, BodyKind, Error, JointId, Part, PartId, Shape, World};

/// A change to one body or joint, described by a row of type `R`.
pub(crate) trait Edit<R: Copy> {
    type Id: Copy + Sync;
    /// The name of the argument that holds the rows.
    const PLACE: &'static str;

    /// Refuses all that [`Edit::apply`] would, and changes nothing.
    fn check(world: &mut World, id: Self::Id, row: R) -> Result<(), Error>;

    /// The row has passed [`Edit::check`].
    fn apply(world: &mut World, id: Self::Id, row: R) -> Result<(), Error>;

    fn check_all(world: &mut World, ids: &[Self::Id], rows: &[R]) -> Result<(), Error> {
        each_row(ids.iter().zip(rows), |(&id, &row)| Self::check(world, id, row))
    }

    fn apply_all(world: &mut World, ids: &[Self::Id], rows: &[R]) -> Result<(), Error> {
        each_row(ids.iter().zip(rows), |(&id, &row)| Self::apply(world, id, row))
    }
}

/// Stops at the first error, and puts the number of its row before its place.
pub(crate) fn each_row<T>(
    rows: impl IntoIterator<Item = T>,
    mut work: impl FnMut(T) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut rows = rows.into_iter().enumerate();
    rows.try_for_each(|(number, row)| work(row).map_err(|error| error.within(format_args!("[{number}]"))))
}

/// A vector, and its angular counterpart.
fn split<T: Real>([x, y, angular]: [T; 3]) -> ([f64; 2], f64) {
    ([x.into(), y.into()], angular.into())
}

pub(crate) struct Pose;

impl<T: Real> Edit<[T; 3]> for Pose {
    type Id = BodyId;
    const PLACE: &'static str = "poses";

    fn check(world: &mut World, id: BodyId, row: [T; 3]) -> Result<(), Error> {
        let (position, angle) = split(row);
        world.resolve(id)?;
        check::position("position", position)?;
        check::angle("angle", angle)
    }

    fn apply(world: &mut World, id: BodyId, row: [T; 3]) -> Result<(), Error> {
        let (position, angle) = split(row);
        world.body_mut(id)?.set_pose(position, angle)
    }
}

pub(crate) struct Velocity;

impl<T: Real> Edit<[T; 3]> for Velocity {
    type Id = BodyId;
    const PLACE: &'static str = "velocities";

    fn check(world: &mut World, id: BodyId, row: [T; 3]) -> Result<(), Error> {
        let ((velocity, spin), body) = (split(row), world.resolve(id)?);
        check::velocity("velocity", velocity)?;
        check::spin("spin", spin)?;
        let may_be_static = !world.store().layout().slots().contains(&world.store().root_of(body));
        if may_be_static && world.store().kind(body) == BodyKind::Static && (velocity, spin) != ([0.0; 2], 0.0) {
            return Err(Error::invalid("velocity", "a static body cannot move; make it kinematic"));
        }
        Ok(())
    }

    fn apply(world: &mut World, id: BodyId, row: [T; 3]) -> Result<(), Error> {
        let (velocity, spin) = split(row);
        world.body_mut(id)?.set_velocity(velocity, spin)
    }

    fn apply_all(world: &mut World, ids: &[BodyId], rows: &[[T; 3]]) -> Result<(), Error> {
        let rows = ids.iter().zip(rows).map(|(id, row)| (id.0.index, row.map(|part| part.into() as f32)));
        world.simulation.set_velocities(rows);
        Ok(())
    }
}

/// A pose and then a velocity.
pub(crate) struct State;

impl<T: Real> Edit<[T; 6]> for State {
    type Id = BodyId;
    const PLACE: &'static str = "states";

    fn check(world: &mut World, id: BodyId, [x, y, angle, velocity @ ..]: [T; 6]) -> Result<(), Error> {
        Pose::check(world, id, [x, y, angle])?;
        Velocity::check(world, id, velocity)
    }

    fn apply(world: &mut World, id: BodyId, [x, y, angle, velocity @ ..]: [T; 6]) -> Result<(), Error> {
        Pose::apply(world, id, [x, y, angle])?;
        Velocity::apply(world, id, velocity)
    }
}

pub(crate) struct Force;

impl<T: Real> Edit<[T; 3]> for Force {
    type Id = BodyId;
    const PLACE: &'static str = "forces";

    fn check(world: &mut World, id: BodyId, row: [T; 3]) -> Result<(), Error> {
        let (force, torque) = split(row);
        world.resolve(id)?;
        check::vector("force", force, MAX_FORCE)?;
        check::within("torque", torque, -MAX_FORCE..=MAX_FORCE)
    }

    fn apply(world: &mut World, id: BodyId, row: [T; 3]) -> Result<(), Error> {
        world.simulation.apply_force(id.0.index, row.map(Into::into));
        Ok(())
    }
}

/// Vectors at points, as those vectors at the centres of mass and their moments.
pub(crate) fn about_centres<T: Real>(
    world: &World,
    place: &str,
    ids: &[BodyId],
    rows: &[[T; 4]],
    pushes: &mut [[f64; 3]],
) -> Result<(), Error> {
    each_row(ids.iter().zip(rows).zip(pushes), |((&id, row), push)| {
        let [push_x, push_y, x, y] = row.map(Into::into);
        *push = [push_x, push_y, world.moment(world.resolve(id)?, place, [push_x, push_y], [x, y])?];
        Ok(())
    })
}

pub(crate) struct Impulse;

impl<T: Real> Edit<[T; 3]> for Impulse {
    type Id = BodyId;
    const PLACE: &'static str = "impulses";

    fn check(world: &mut World, id: BodyId, row: [T; 3]) -> Result<(), Error> {
        let (body, (impulse, angular)) = (world.resolve(id)?, split(row));
        world.after_impulse(body, world.store().motion[world.store().root_of(body)], impulse, angular).map(drop)
    }

    fn apply(world: &mut World, id: BodyId, row: [T; 3]) -> Result<(), Error> {
        let (impulse, angular) = split(row);
        world.body_mut(id)?.apply_impulse(impulse, angular)
    }

    /// A body may be named twice, and its impulses then add up.
    fn check_all(world: &mut World, ids: &[BodyId], rows: &[[T; 3]]) -> Result<(), Error> {
        let mut motions = HashMap::with_capacity(ids.len());
        each_row(ids.iter().zip(rows), |(&id, &row)| {
            let (body, (impulse, angular)) = (world.resolve(id)?, split(row));
            let motion = motions.entry(body).or_insert_with(|| world.store().motion[world.store().root_of(body)]);
            world.after_impulse(body, *motion, impulse, angular).map(|after| motion[..3].copy_from_slice(&after))
        })
    }
}

pub(crate) struct Mass;

impl<T: Real> Edit<T> for Mass {
    type Id = BodyId;
    const PLACE: &'static str = "masses";

    fn check(world: &mut World, id: BodyId, mass: T) -> Result<(), Error> {
        world.body_trial(id)?.set_mass(mass.into())
    }

    fn apply(world: &mut World, id: BodyId, mass: T) -> Result<(), Error> {
        world.body_mut(id)?.set_mass(mass.into())
    }
}

pub(crate) struct Friction;

impl<T: Real> Edit<T> for Friction {
    type Id = BodyId;
    const PLACE: &'static str = "frictions";

    fn check(world: &mut World, id: BodyId, friction: T) -> Result<(), Error> {
        world.body_trial(id)?.set_friction(friction.into())
    }

    fn apply(world: &mut World, id: BodyId, friction: T) -> Result<(), Error> {
        world.body_mut(id)?.set_friction(friction.into())
    }
}

/// A new shape for a body's first part.
pub(crate) struct Chain;

impl Chain {
    fn part<T: Real>(points: &[[T; 2]]) -> Part {
        Part::new(Shape::chain(points.iter().map(|point| point.map(Into::into)), false))
    }
}

impl<T: Real> Edit<&[[T; 2]]> for Chain {
    type Id = BodyId;
    const PLACE: &'static str = "points";

    fn check(world: &mut World, id: BodyId, points: &[[T; 2]]) -> Result<(), Error> {
        world.replace_part(PartId::new(id, 0), Self::part(points), true)
    }

    fn apply(world: &mut World, id: BodyId, points: &[[T; 2]]) -> Result<(), Error> {
        world.set_part(id, 0, Self::part(points))
    }
}

pub(crate) struct Gravity;

impl<T: Real> Edit<[T; 2]> for Gravity {
    type Id = ();
    const PLACE: &'static str = "gravities";

    fn check(world: &mut World, (): (), gravity: [T; 2]) -> Result<(), Error> {
        world.settings().clone().gravity(gravity.map(Into::into)).validate()
    }

    fn apply(world: &mut World, (): (), gravity: [T; 2]) -> Result<(), Error> {
        world.set_settings(world.settings().clone().gravity(gravity.map(Into::into)))
    }
}

pub(crate) struct MotorSpeed;

impl<T: Real> Edit<T> for MotorSpeed {
    type Id = JointId;
    const PLACE: &'static str = "speeds";

    fn check(world: &mut World, id: JointId, speed: T) -> Result<(), Error> {
        world.joint_mut(id)?.needs("motor", JointTraits::MOTOR)?;
        check::spin("", speed.into())
    }

    fn apply(world: &mut World, id: JointId, speed: T) -> Result<(), Error> {
        world.joint_mut(id)?.set_motor_speed(speed.into())
    }
}

pub(crate) struct MotorMaxForce;

impl<T: Real> Edit<T> for MotorMaxForce {
    type Id = JointId;
    const PLACE: &'static str = "forces";

    fn check(world: &mut World, id: JointId, force: T) -> Result<(), Error> {
        world.joint_mut(id)?.needs("motor", JointTraits::MOTOR)?;
        check::within("", force.into(), 0.0..=MAX_FORCE)
    }

    fn apply(world: &mut World, id: JointId, force: T) -> Result<(), Error> {
        world.joint_mut(id).map(|mut joint| joint.change(|record| record.motor[1] = force.into() as f32))
    }
}

pub(crate) struct SpringTarget;

impl<T: Real> Edit<T> for SpringTarget {
    type Id = JointId;
    const PLACE: &'static str = "targets";

    fn check(world: &mut World, id: JointId, target: T) -> Result<(), Error> {
        let joint = world.joint_mut(id)?;
        joint.needs("spring", JointTraits::SPRING)?;
        if joint.record().traits.has(JointTraits::TETHER | JointTraits::TARGET) {
            return Err(Error::unsupported("spring.target", "the spring of a distance or target joint has none"));
        }
        check::within("", target.into(), -MAX_COORDINATE..=MAX_COORDINATE)
    }

    fn apply(world: &mut World, id: JointId, target: T) -> Result<(), Error> {
        world.joint_mut(id).map(|mut joint| joint.change(|record| record.rest = target.into() as f32))
    }
}
