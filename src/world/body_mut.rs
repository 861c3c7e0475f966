//! Changing a body of a live world.

use std::f64::consts::TAU;

use glam::DVec2;

use super::World;
use crate::def::{ColliderDef, check};
use crate::limits::{MAX_COEFFICIENT, MAX_FORCE, MAX_MASS, MIN_MASS};
use crate::pipeline::{Redefine, Simulation, into_kind};
use crate::simd::Row;
use crate::store::Flags;
use crate::{Body, BodyKind, Error, Filter, Material};

/// A body of a world, from [`World::body_mut`]. Every change wakes it, and on an error nothing changes.
#[derive(Debug)]
pub struct BodyMut<'a> {
    pub(super) world: &'a mut World,
    pub(super) body: u32,
    /// Changes are checked, and not made.
    pub(super) is_trial: bool,
}

impl BodyMut<'_> {
    fn flags(&self) -> Flags {
        self.world.store().catalog.bodies[self.body].flags
    }

    fn rebuild(&mut self, change: impl FnOnce(&mut Body, &mut Vec<ColliderDef>)) -> Result<(), Error> {
        self.try_rebuild(|body, colliders| {
            change(body, colliders);
            Ok(())
        })
    }

    pub(super) fn try_rebuild(&mut self, change: impl Redefine) -> Result<(), Error> {
        self.reinstall(self.world.store().is_set_aside(self.body), change)
    }

    fn reinstall(&mut self, sets_aside: bool, change: impl Redefine) -> Result<(), Error> {
        if self.is_trial {
            return self.world.simulation.redefine(self.body, &mut Vec::new(), change).map(drop);
        }
        self.world.simulation.reinstall(self.body, sets_aside, change)
    }

    /// Makes a change that has been checked.
    pub(super) fn commit(&mut self, change: impl FnOnce(&mut Simulation, u32)) -> Result<(), Error> {
        if !self.is_trial {
            change(&mut self.world.simulation, self.body);
        }
        Ok(())
    }

    /// Puts the origin of its shape at `position`, without sweeping it there.
    pub fn set_pose(&mut self, position: [f64; 2], angle: f64) -> Result<(), Error> {
        check::position("position", position)?;
        check::angle("angle", angle)?;
        if !self.world.store().is_mobile(self.body) {
            return self.rebuild(|body, _| (body.position, body.angle) = (position, angle));
        }
        self.commit(|simulation, body| simulation.set_pose(body, position, angle))
    }

    /// Sets the velocity of its centre of mass, and its spin. A static body can have neither.
    pub fn set_velocity(&mut self, velocity: [f64; 2], spin: f64) -> Result<(), Error> {
        check::velocity("velocity", velocity)?;
        check::spin("spin", spin)?;
        let row = [velocity[0], velocity[1], spin].map(|speed| speed as f32);
        if self.world.store().is_mobile(self.body) {
            self.commit(|simulation, body| simulation.set_velocity(body, row))
        } else if self.world.store().kind(self.body) != BodyKind::Static {
            self.commit(|simulation, body| simulation.set_later_velocity(body, row))
        } else if (velocity, spin) != ([0.0; 2], 0.0) {
            Err(Error::invalid("velocity", "a static body cannot move; make it kinematic"))
        } else {
            Ok(())
        }
    }

    /// Gives a kinematic body the velocity and the spin that take it to a pose in the next step, pushing and carrying
    /// others on the way. It turns, and crosses wrapped edges, the short way round. It keeps that motion afterwards.
    #[doc(alias = "set_target_transform", alias = "set_next_kinematic_position")]
    pub fn set_target_pose(&mut self, position: [f64; 2], angle: f64) -> Result<(), Error> {
        check::position("position", position)?;
        check::angle("angle", angle)?;
        if self.world.store().kind(self.body) != BodyKind::Kinematic {
            return Err(Error::invalid("kind", "only a kinematic body can be given a target pose"));
        }
        let (store, dt) = (self.world.store(), self.world.settings().dt);
        let way = self.world.simulation.wrap.shortest(DVec2::from(position) - store.origin(self.body));
        let turn = libm::remainder(angle - store.angle[store.root_of(self.body)], TAU);
        self.set_velocity((way / dt).into(), turn / dt)
    }

    /// Makes it dynamic, static or kinematic. A body that becomes static stops.
    pub fn set_kind(&mut self, kind: BodyKind) -> Result<(), Error> {
        self.reinstall(false, into_kind(kind))
    }

    /// Takes it out of the simulation, or puts it back. See [`enabled`](field@Body::enabled).
    #[doc(alias = "disable", alias = "enable")]
    pub fn set_enabled(&mut self, enabled: bool) -> Result<(), Error> {
        if self.world.store().is_enabled(self.body) == enabled {
            return Ok(());
        }
        self.rebuild(|body, _| body.enabled = enabled)
    }

    /// Sets whether it may fall asleep.
    pub fn set_can_sleep(&mut self, can_sleep: bool) -> Result<(), Error> {
        self.rebuild(|body, _| body.can_sleep = can_sleep)
    }

    /// Sets its mass. The inertia follows, unless that was given.
    pub fn set_mass(&mut self, mass: f64) -> Result<(), Error> {
        check::within("mass", mass, MIN_MASS..=MAX_MASS)?;
        self.rebuild(|body, _| body.mass = Some(mass))
    }

    /// Sets its inertia about its centre of mass. With `None` that follows from its shape.
    pub fn set_inertia(&mut self, inertia: Option<f64>) -> Result<(), Error> {
        self.rebalance(|body| body.inertia = inertia)
    }

    /// Sets its centre of mass, in its own frame. With `None` that follows from its shape. The shape stays where it is,
    /// and moves on as it did.
    pub fn set_centre(&mut self, centre: Option<[f64; 2]>) -> Result<(), Error> {
        self.rebalance(|body| body.centre = centre)
    }

    fn rebalance(&mut self, change: impl FnOnce(&mut Body)) -> Result<(), Error> {
        self.try_rebuild(|body, _| {
            change(body);
            body.validate_balance()
        })
    }

    /// Sets the material of all its pieces.
    pub fn set_material(&mut self, material: Material) -> Result<(), Error> {
        self.change_material(|_| material)
    }

    /// Sets the friction of all its pieces. Each keeps the rest of its material.
    ///
    /// ```
    /// # use jostle::{Body, Part, Shape, World};
    /// let parts = [0.25, 0.75].map(|share| Part::new(Shape::circle(1.0)).restitution(share));
    /// let mut world = World::default();
    /// let id = world.add(Body::dynamic(Shape::compound(parts)))?;
    /// world.body_mut(id)?.set_friction(0.5)?;
    /// let materials = world.body(id)?.pieces().map(|piece| piece.material());
    /// assert!(materials.map(|material| [material.friction, material.restitution]).eq([[0.5, 0.25], [0.5, 0.75]]));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn set_friction(&mut self, friction: f64) -> Result<(), Error> {
        self.change_material(|material| material.friction(friction))
    }

    /// Sets the restitution of all its pieces. Each keeps the rest of its material.
    pub fn set_restitution(&mut self, restitution: f64) -> Result<(), Error> {
        self.change_material(|material| material.restitution(restitution))
    }

    /// Sets the rolling resistance of all its pieces. Each keeps the rest of its material.
    pub fn set_rolling_resistance(&mut self, rolling_resistance: f64) -> Result<(), Error> {
        self.change_material(|material| material.rolling_resistance(rolling_resistance))
    }

    /// Sets the surface speed of all its pieces. Each keeps the rest of its material.
    pub fn set_surface_speed(&mut self, surface_speed: f64) -> Result<(), Error> {
        self.change_material(|material| material.surface_speed(surface_speed))
    }

    /// Sets the id of the material of all its pieces. Each keeps the rest of its material.
    pub fn set_material_id(&mut self, id: u32) -> Result<(), Error> {
        self.change_material(|material| material.id(id))
    }

    fn change_material(&mut self, change: impl Fn(Material) -> Material) -> Result<(), Error> {
        // The default suits every model, so this checks just what changes.
        change(Material::default()).validate(self.world.settings().model)?;
        self.commit(|simulation, body| simulation.change_material(body, change))
    }

    /// Sets the filter of all its pieces.
    pub fn set_filter(&mut self, filter: Filter) -> Result<(), Error> {
        self.change_pieces(|collider| collider.filter = filter)
    }

    /// Sets the category of all its pieces. Each keeps its mask.
    pub fn set_category(&mut self, category: u64) -> Result<(), Error> {
        self.change_pieces(|collider| collider.filter.category = category)
    }

    /// Sets the mask of all its pieces. Each keeps its category.
    pub fn set_mask(&mut self, mask: u64) -> Result<(), Error> {
        self.change_pieces(|collider| collider.filter.mask = mask)
    }

    /// Sets the group of all its pieces. Each keeps its category and its mask.
    pub fn set_group(&mut self, group: i32) -> Result<(), Error> {
        self.change_pieces(|collider| collider.filter.group = group)
    }

    /// Makes all its pieces sensors, or solid.
    pub fn set_sensor(&mut self, sensor: bool) -> Result<(), Error> {
        self.change_pieces(|collider| collider.sensor = sensor)
    }

    fn change_pieces(&mut self, change: impl FnMut(&mut ColliderDef)) -> Result<(), Error> {
        self.rebuild(|_, colliders| colliders.iter_mut().for_each(change))
    }

    /// Sets whether it is swept against moving bodies too.
    pub fn set_bullet(&mut self, bullet: bool) -> Result<(), Error> {
        self.rebuild(|body, _| body.bullet = bullet)
    }

    /// Sets whether torques leave it unturned. A dynamic body then stops spinning.
    pub fn set_fixed_rotation(&mut self, fixed_rotation: bool) -> Result<(), Error> {
        self.rebuild(|body, _| body.fixed_rotation = fixed_rotation)
    }

    /// Sets the side from which it is solid, as a direction in its own frame. With `None` it is solid from all.
    pub fn set_one_way(&mut self, one_way: Option<[f64; 2]>) -> Result<(), Error> {
        Body::validate_one_way(one_way, self.world.settings().model)?;
        self.rebuild(|body, _| body.one_way = one_way)
    }

    /// Sets the factor on gravity.
    pub fn set_gravity_scale(&mut self, scale: f64) -> Result<(), Error> {
        check::within("gravity_scale", scale, -MAX_COEFFICIENT..=MAX_COEFFICIENT)?;
        self.rebuild(|body, _| body.gravity_scale = scale)
    }

    /// Sets the rates, per second, at which its velocity and its spin decay.
    pub fn set_damping(&mut self, linear: f64, angular: f64) -> Result<(), Error> {
        check::rate("linear_damping", linear)?;
        check::rate("angular_damping", angular)?;
        self.rebuild(|body, _| (body.linear_damping, body.angular_damping) = (linear, angular))
    }

    /// Sets the number kept with it. This alone does not wake it.
    pub fn set_user_data(&mut self, user_data: u64) {
        let _ = self.commit(|simulation, body| simulation.state.store.edit().bodies[body].user_data = user_data);
    }

    /// Wakes it and its island.
    pub fn wake(&mut self) {
        let root = self.world.store().root_of(self.body);
        let _ = self.commit(|simulation, body| {
            simulation.state.store.cancel_sleep(root);
            simulation.wake(body);
        });
    }

    /// Adds a force through its centre of mass and a torque, for the next step. Only dynamic bodies feel them.
    pub fn apply_force(&mut self, force: [f64; 2], torque: f64) -> Result<(), Error> {
        check::vector("force", force, MAX_FORCE)?;
        check::within("torque", torque, -MAX_FORCE..=MAX_FORCE)?;
        self.commit(|simulation, body| simulation.apply_force(body, [force[0], force[1], torque]))
    }

    /// Adds a force at a point in world space, for the next step.
    pub fn apply_force_at(&mut self, force: [f64; 2], point: [f64; 2]) -> Result<(), Error> {
        let torque = self.world.moment(self.body, "force", force, point)?;
        self.apply_force(force, torque)
    }

    /// Changes its momentum and its angular momentum at once. Only dynamic bodies feel it.
    pub fn apply_impulse(&mut self, impulse: [f64; 2], angular: f64) -> Result<(), Error> {
        let motion = self.world.store().motion[self.world.store().root_of(self.body)];
        let after = self.world.after_impulse(self.body, motion, impulse, angular)?;
        if self.flags().has(Flags::DYNAMIC) {
            self.commit(|simulation, body| simulation.set_velocity(body, after))?;
        }
        Ok(())
    }

    /// Applies an impulse at a point in world space.
    pub fn apply_impulse_at(&mut self, impulse: [f64; 2], point: [f64; 2]) -> Result<(), Error> {
        let angular = self.world.moment(self.body, "impulse", impulse, point)?;
        self.apply_impulse(impulse, angular)
    }
}

impl World {
    /// The velocity and the spin that an impulse leaves a body with, from its row of `motion`.
    pub(super) fn after_impulse(
        &self,
        body: u32,
        motion: Row,
        impulse: [f64; 2],
        angular: f64,
    ) -> Result<[f32; 3], Error> {
        check::vector("impulse", impulse, MAX_FORCE)?;
        check::within("angular", angular, -MAX_FORCE..=MAX_FORCE)?;
        let [vx, vy, spin, inverse_mass] = motion.map(f64::from);
        let spin = spin + angular * f64::from(self.store().catalog.inertia[self.store().root_of(body)].inverse);
        let velocity = [vx + impulse[0] * inverse_mass, vy + impulse[1] * inverse_mass];
        check::velocity("impulse.velocity", velocity)?;
        check::spin("impulse.spin", spin)?;
        Ok([velocity[0], velocity[1], spin].map(|speed| speed as f32))
    }

    /// Of a force or an impulse at a point, about a body's centre of mass.
    pub(super) fn moment(&self, body: u32, place: &str, push: [f64; 2], point: [f64; 2]) -> Result<f64, Error> {
        check::vector(place, push, MAX_FORCE)?;
        check::position("point", point)?;
        let centre = self.store().centre(self.store().root_of(body));
        Ok(self.simulation.wrap.shortest(DVec2::from(point) - centre).perp_dot(push.into()))
    }
}
