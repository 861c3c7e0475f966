//! Adding, finding and removing bodies.

use super::{BodyMut, BodyRef, World};
use crate::store::Flags;
use crate::{Body, BodyId, Error};

impl World {
    /// Adds a body, at any time. On an error the world is unchanged.
    pub fn add(&mut self, body: impl AsRef<Body>) -> Result<BodyId, Error> {
        self.simulation.add(body.as_ref())
    }

    /// Indexes the bodies added since the last step, which the next step would otherwise do first.
    ///
    /// Call it at the end of a large load to have that cost there. Results are the same with it as without, as long as
    /// nothing is changed between it and the step.
    pub fn prepare(&mut self) {
        self.simulation.prepare();
    }

    /// Removes a body and its joints, and wakes what rested on it.
    pub fn remove(&mut self, id: BodyId) -> Result<(), Error> {
        self.simulation.remove(self.resolve(id)?);
        Ok(())
    }

    /// Keeps two bodies from colliding and from sensing each other, whatever their filters say, or lets them again.
    #[doc(alias = "filter_joint", alias = "ignore_collision")]
    pub fn set_ignored(&mut self, a: BodyId, b: BodyId, ignored: bool) -> Result<(), Error> {
        let bodies = self.resolve_pair(a, b, "a body never collides with itself")?;
        self.simulation.set_ignored(bodies, ignored);
        Ok(())
    }

    /// The indices of two live bodies. `same` is the reason why they must differ.
    pub(super) fn resolve_pair(&self, a: BodyId, b: BodyId, same: &str) -> Result<[u32; 2], Error> {
        let bodies =
            [self.resolve(a).map_err(|error| error.within("a"))?, self.resolve(b).map_err(|error| error.within("b"))?];
        if a == b { Err(Error::invalid("b", same)) } else { Ok(bodies) }
    }

    /// A body, for reading.
    pub fn body(&self, id: BodyId) -> Result<BodyRef<'_>, Error> {
        Ok(BodyRef { store: self.store(), body: self.resolve(id)? })
    }

    /// A body, for changing.
    pub fn body_mut(&mut self, id: BodyId) -> Result<BodyMut<'_>, Error> {
        Ok(BodyMut { body: self.resolve(id)?, world: self, is_trial: false })
    }

    /// For jostle's own bindings: refuses a change as [`World::body_mut`] would, and makes none.
    #[doc(hidden)]
    pub fn body_trial(&mut self, id: BodyId) -> Result<BodyMut<'_>, Error> {
        Ok(BodyMut { is_trial: true, ..self.body_mut(id)? })
    }

    /// All bodies, in the order of their indices.
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.store().catalog.bodies.keys().map(BodyId)
    }

    /// The bodies that may have moved in the last step: those that are awake, and those that fell asleep or were set
    /// aside in it. A renderer need not read the others. The order is the same on every run.
    #[doc(alias = "body_events", alias = "active_bodies")]
    pub fn moved_bodies(&self) -> impl Iterator<Item = BodyId> {
        let (store, base) = (self.store(), self.store().layout().base);
        let moves = move |slot: usize| store.root(slot) == slot && !store.flags(slot).has(Flags::STATIC);
        let awake = (base..store.catalog.used).filter(move |&slot| moves(slot)).map(|root| store.body_at(root));
        let stopped = self.simulation.fell_asleep.iter().chain(self.set_aside()).copied();
        let is_unlisted = move |root: usize| root < base || !moves(root);
        awake.chain(stopped.filter(move |&id| store.resolve(id).is_ok_and(|body| is_unlisted(store.root_of(body)))))
    }

    /// How many bodies there are.
    pub fn body_count(&self) -> usize {
        self.store().catalog.bodies.len()
    }

    /// The bodies that the last step set aside, in order.
    ///
    /// A body whose speed or place leaves all limits, through a force that overflows for instance, is frozen as a
    /// static body that touches nothing, so that the others can go on. [`BodyMut::set_kind`] brings it back.
    #[doc(alias = "quarantined")]
    pub fn set_aside(&self) -> &[BodyId] {
        &self.simulation.set_aside
    }
}
