//! Changing a joint.

use super::World;
use crate::def::check;
use crate::limits::{MAX_COORDINATE, MAX_FORCE};
use crate::store::{JointRecord, JointTraits};
use crate::{Error, Motor, Spring};

/// A joint of a world, from [`World::joint_mut`]. A change wakes its bodies.
#[derive(Debug)]
pub struct JointMut<'a> {
    pub(super) world: &'a mut World,
    pub(super) joint: u32,
}

impl JointMut<'_> {
    /// Sets or removes the motor of a revolute, prismatic or wheel joint.
    pub fn set_motor(&mut self, motor: Option<Motor>) -> Result<(), Error> {
        if let Some(motor) = &motor {
            self.needs("motor", JointTraits::TURNING_MOTOR | JointTraits::SLIDER)?;
            motor.validate()?;
        }
        if self.record().traits.is_drivable() {
            self.change(|record| record.set_motor(motor));
        }
        Ok(())
    }

    /// Sets the speed of the motor that it has, and keeps its greatest force.
    pub fn set_motor_speed(&mut self, speed: f64) -> Result<(), Error> {
        self.needs("motor", JointTraits::MOTOR)?;
        check::spin("speed", speed)?;
        self.change(|record| record.motor[0] = speed as f32);
        Ok(())
    }

    /// Sets or removes the limits of a revolute, distance, prismatic or wheel joint.
    pub fn set_limits(&mut self, limits: Option<[f64; 2]>) -> Result<(), Error> {
        if let Some(limits) = limits {
            self.needs("limits", JointTraits::TURNING_LIMITS | JointTraits::SLIDER | JointTraits::TETHER)?;
            let is_length = self.record().traits.has(JointTraits::TETHER);
            check::interval("limits", limits, if is_length { 0.0 } else { -MAX_COORDINATE }..=MAX_COORDINATE)?;
        }
        self.change(|record| record.set_limits(limits));
        Ok(())
    }

    /// Sets or removes the spring of any joint but a gear. Wheel and target joints must keep one.
    pub fn set_spring(&mut self, spring: Option<Spring>) -> Result<(), Error> {
        let mut joint = self.world.joint_at(self.joint).definition();
        joint.spring = spring;
        joint.validate_options()?;
        spring.as_ref().map_or(Ok(()), Spring::validate)?;
        self.change(|record| record.set_spring(spring));
        Ok(())
    }

    /// Moves the target of a target joint to a point of the world.
    pub fn set_target(&mut self, target: [f64; 2]) -> Result<(), Error> {
        self.needs("target", JointTraits::TARGET)?;
        check::position("target", target)?;
        let anchor = self.world.store().local_point(self.record().bodies[0], target.into(), self.world.simulation.wrap);
        self.change(|record| record.anchors[0] = anchor);
        Ok(())
    }

    /// Sets or removes the force and the torque that break it.
    pub fn set_break(&mut self, force: Option<f64>, torque: Option<f64>) -> Result<(), Error> {
        for (place, most) in [("break_force", force), ("break_torque", torque)] {
            most.map_or(Ok(()), |most| check::within(place, most, 0.0..=MAX_FORCE))?;
        }
        self.change(|record| record.set_strength([force, torque]));
        Ok(())
    }

    pub(super) fn record(&self) -> &JointRecord {
        &self.world.store().catalog.joints[self.joint]
    }

    pub(super) fn needs(&self, place: &str, traits: u32) -> Result<(), Error> {
        let has = self.record().traits.has(traits);
        if has { Ok(()) } else { Err(Error::unsupported(place, format!("this joint has no {place}"))) }
    }

    pub(super) fn change(&mut self, change: impl FnOnce(&mut JointRecord)) {
        let old = *self.record();
        let mut new = old;
        change(&mut new);
        if bytemuck::bytes_of(&new) != bytemuck::bytes_of(&old) {
            self.world.simulation.set_joint(self.joint, new);
        }
    }
}
