//! The parts of a live body.

use std::fmt;
use std::sync::Arc;

use super::{BodyMut, Convex, World};
use crate::def::{ColliderDef, area, leading};
use crate::store::Store;
use crate::{BodyId, Error, ErrorKind, Part, PartId};

/// A part of a body, from [`World::part`].
#[doc(alias = "Fixture", alias = "Collider")]
#[derive(Clone, Copy)]
pub struct PartRef<'a> {
    pub(super) store: &'a Store,
    /// The slot of its first piece.
    pub(super) first: usize,
}

impl<'a> PartRef<'a> {
    /// Its body and its number.
    pub fn id(self) -> PartId {
        self.store.part_at(self.first)
    }

    /// The number kept with it.
    pub fn user_data(self) -> u64 {
        self.store.catalog.detail(self.first).notes.as_ref().map_or(0, |notes| notes.user_data)
    }

    /// Its shape and its place in the body's frame, with every other field given but a density that it inherits.
    pub fn definition(self) -> Part {
        self.store.describe_collider(self.first).whole_part()
    }

    /// Its convex pieces where they are now.
    pub fn pieces(self) -> impl Iterator<Item = Convex<'a>> {
        self.store.pieces_from(self.first).map(move |slot| Convex { store: self.store, slot })
    }

    /// Square metres.
    pub fn area(self) -> f64 {
        area(&Vec::from_iter(self.pieces().map(|piece| self.store.describe_collider(piece.slot))))
    }
}

impl fmt::Debug for PartRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PartRef").field("id", &self.id()).finish_non_exhaustive()
    }
}

impl World {
    /// A part of a body, for reading.
    ///
    /// A body's parts are the shapes of its compound, numbered from 0 in their order; any other shape is part 0. A part
    /// keeps its number for life, and no later part of that body gets it.
    pub fn part(&self, body: BodyId, part: u32) -> Result<PartRef<'_>, Error> {
        let stale = || Error::new(ErrorKind::StaleHandle, "part", format!("body {} has no part {part}", body.index()));
        let first = self.store().pieces_of(self.resolve(body)?, part).next().ok_or_else(stale)?;
        Ok(PartRef { store: self.store(), first })
    }

    /// Adds a part to a body, and returns its number. The shapes of a compound get that and the following ones.
    ///
    /// What `part` leaves at `None` is as in the body's [definition](crate::BodyRef::definition). The body's mass follows,
    /// and its other parts stay where they are and move as they did.
    ///
    /// ```
    /// # use jostle::{Body, Part, Shape, World};
    /// let mut world = World::default();
    /// let player = world.add(Body::dynamic(Shape::rect(1.0, 2.0)))?;
    /// let foot = world.add_part(player, Part::new(Shape::circle(0.3)).at([0.0, -1.0]).sensor(true).user_data(7))?;
    /// assert_eq!((foot, world.part(player, foot)?.user_data()), (1, 7));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn add_part(&mut self, body: BodyId, part: Part) -> Result<u32, Error> {
        let (body, model, mut first) = (self.resolve(body)?, self.settings().model, 0);
        let unused = self.store().catalog.notes(body).next_part;
        self.simulation.rebuild(body, |_, colliders| {
            first = colliders.last().map_or(0, |last| last.part + 1).max(unused);
            let like = ColliderDef { part: first, notes: None, ..leading(colliders).clone() };
            part.append_colliders(model, &like, colliders)
        })?;
        Ok(first)
    }

    /// Replaces a part with one shape, which keeps its number. What `new` leaves at `None` stays as it is.
    ///
    /// A change to the material or the user data alone is made in place. Any other costs as much as adding the body again.
    pub fn set_part(&mut self, body: BodyId, part: u32, new: Part) -> Result<(), Error> {
        self.replace_part(PartId::new(body, part), new, false)
    }

    /// A trial only checks the change.
    pub(super) fn replace_part(
        &mut self,
        PartId { body, part }: PartId,
        new: Part,
        is_trial: bool,
    ) -> Result<(), Error> {
        let slots = Vec::from_iter(self.part(body, part)?.pieces().map(|piece| piece.slot));
        let (old, mut pieces) =
            (Vec::from_iter(slots.iter().map(|&slot| self.store().describe_collider(slot))), Vec::new());
        new.append_colliders(self.settings().model, &old[0], &mut pieces)?;
        if pieces.iter().any(|piece| piece.part != part) {
            return Err(Error::invalid("shape", "a part is one shape, not a compound of several; use `add_part`"));
        }
        let mut edit = BodyMut { world: self, body: body.0.index, is_trial };
        if old.len() == pieces.len() && old.iter().zip(&pieces).all(|(old, new)| old.is_solved_like(new)) {
            let (material, notes) = (pieces[0].material, pieces[0].notes.as_ref().map(Arc::clone));
            return edit.commit(|simulation, body| simulation.resurface(body, &slots, material, notes));
        }
        edit.try_rebuild(|_, colliders| {
            let first = colliders.partition_point(|collider| collider.part < part);
            colliders.splice(first..first + old.len(), pieces);
            Ok(())
        })
    }

    /// Removes a part, as [`add_part`](Self::add_part) adds one. The last can go only with its body.
    pub fn remove_part(&mut self, body: BodyId, part: u32) -> Result<(), Error> {
        self.part(body, part)?;
        self.simulation.rebuild(body.0.index, |_, colliders| {
            colliders.retain(|collider| collider.part != part);
            let refused = || Error::invalid("part", "is the body's last; remove the body");
            (!colliders.is_empty()).then_some(()).ok_or_else(refused)
        })?;
        let catalog = self.simulation.state.store.edit();
        catalog.change_notes(body.0.index, |notes| notes.next_part = notes.next_part.max(part + 1));
        Ok(())
    }
}
