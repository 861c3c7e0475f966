//! Adding, finding and removing joints.

use super::{JointMut, JointRef, World};
use crate::{BodyId, Error, ErrorKind, Joint, JointId, JointKind};

impl World {
    /// Joins two bodies as they lie now. Limits and motors measure `b` relative to `a`, from this pose.
    pub fn join(&mut self, a: BodyId, b: BodyId, joint: impl AsRef<Joint>) -> Result<JointId, Error> {
        let joint = joint.as_ref();
        joint.validate(self.settings().model)?;
        if matches!(joint.kind, JointKind::Gear { .. }) {
            return Err(Error::invalid("type", "a gear ties two joints, not two bodies; use `couple`"));
        }
        let bodies = self.resolve_pair(a, b, "a body cannot be joined to itself")?;
        Ok(JointId(self.simulation.join(bodies, joint)))
    }

    /// Ties two revolute, prismatic or wheel joints together with a [gear](Joint::gear), from where they are now. The gear
    /// is a joint too, and goes when either of them does.
    ///
    /// ```
    /// # use jostle::{Body, Joint, Motor, Shape, World};
    /// let mut world = World::default();
    /// let frame = world.add(Body::fixed(Shape::circle(0.1)).at([0.0, -5.0]))?;
    /// let [small, large] = [[0.0, 0.0], [3.0, 0.0]].map(|at| world.add(Body::dynamic(Shape::circle(1.0)).at(at)));
    /// let drive = world.join(frame, small?, Joint::revolute([0.0, 0.0]).motor(Motor::new(2.0, 1e4)))?;
    /// let output = world.join(frame, large?, Joint::revolute([3.0, 0.0]))?;
    /// world.couple(drive, output, Joint::gear(-0.5))?;
    /// world.step()?;
    /// assert!((world.joint(output)?.spin() + 1.0).abs() < 1e-3);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn couple(&mut self, a: JointId, b: JointId, gear: impl AsRef<Joint>) -> Result<JointId, Error> {
        let gear = gear.as_ref();
        gear.validate(self.settings().model)?;
        if !matches!(gear.kind, JointKind::Gear { .. }) {
            return Err(Error::invalid("type", "only a gear ties two joints; use `join`"));
        }
        let resolve = |place: &str, id| {
            let joint = self.resolve_joint(id).map_err(|error| error.within(place))?;
            let is_drivable = self.store().catalog.joints[joint].traits.is_drivable();
            let refused = || Error::invalid(place, "a gear ties only revolute, prismatic and wheel joints");
            is_drivable.then_some(joint).ok_or_else(refused)
        };
        let joints = [resolve("a", a)?, resolve("b", b)?];
        if a == b {
            return Err(Error::invalid("b", "a joint cannot be coupled to itself"));
        }
        Ok(JointId(self.simulation.join(joints, gear)))
    }

    /// Removes a joint and any gears that couple it, and wakes its bodies.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), Error> {
        self.simulation.remove_joint(self.resolve_joint(id)?);
        Ok(())
    }

    /// A joint, for reading.
    pub fn joint(&self, id: JointId) -> Result<JointRef<'_>, Error> {
        Ok(self.joint_at(self.resolve_joint(id)?))
    }

    pub(super) fn joint_at(&self, joint: u32) -> JointRef<'_> {
        JointRef { world: self, joint }
    }

    /// A joint, for changing.
    pub fn joint_mut(&mut self, id: JointId) -> Result<JointMut<'_>, Error> {
        Ok(JointMut { joint: self.resolve_joint(id)?, world: self })
    }

    /// All joints, in the order of their indices.
    pub fn joints(&self) -> impl Iterator<Item = JointId> {
        self.store().catalog.joints.keys().map(JointId)
    }

    fn resolve_joint(&self, id: JointId) -> Result<u32, Error> {
        let stale = || {
            Error::new(
                ErrorKind::StaleHandle,
                "joint",
                format!("joint {} was removed, or is not of this world", id.index()),
            )
        };
        self.store().catalog.joints.holds(id.0).then_some(id.0.index).ok_or_else(stale)
    }
}
