//! What only some bodies have, kept apart so that the others do not pay for it.

use std::sync::Arc;

use glam::DVec2;

use super::{Catalog, Flags, Store};
use crate::BodyKind;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BodyNotes {
    /// These two as they were given, whatever the body's kind is now.
    pub centre: Option<DVec2>,
    pub inertia: Option<f64>,
    /// No lower number is given to a new part. Zero until a part is removed.
    pub next_part: u32,
    /// A body that is not enabled is stored as one that is set aside. This is what it will be again.
    pub resumes: Option<Resumption>,
    /// The bodies that it does not collide with, sorted. Each of them lists this one too.
    pub ignored: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Resumption {
    pub kind: BodyKind,
    /// With the spin.
    pub velocity: [f32; 3],
}

static NO_NOTES: BodyNotes =
    BodyNotes { centre: None, inertia: None, next_part: 0, resumes: None, ignored: Vec::new() };

impl BodyNotes {
    pub fn none() -> Self {
        NO_NOTES.clone()
    }
}

impl Catalog {
    #[inline]
    pub fn notes(&self, body: u32) -> &BodyNotes {
        self.notes.get(body as usize).and_then(Option::as_deref).unwrap_or(&NO_NOTES)
    }

    pub fn change_notes(&mut self, body: u32, change: impl FnOnce(&mut BodyNotes)) {
        let body = body as usize;
        let mut notes =
            self.notes.get_mut(body).and_then(Option::take).map_or_else(BodyNotes::none, Arc::unwrap_or_clone);
        change(&mut notes);
        if notes != NO_NOTES {
            self.seen = self.seen | Flags::IGNORES.when(!notes.ignored.is_empty());
            self.notes.resize(self.notes.len().max(body + 1), None);
            self.notes[body] = Some(Arc::new(notes));
        }
    }

    #[inline]
    pub fn ignores(&self, a: u32, b: u32) -> bool {
        self.seen.has(Flags::IGNORES) && self.notes(a).ignored.binary_search(&b).is_ok()
    }

    pub fn set_ignored(&mut self, [a, b]: [u32; 2], is_ignored: bool) {
        for (own, other) in [(a, b), (b, a)] {
            self.change_notes(own, |notes| match notes.ignored.binary_search(&other) {
                Err(place) if is_ignored => notes.ignored.insert(place, other),
                Ok(place) if !is_ignored => _ = notes.ignored.remove(place),
                _ => {}
            });
        }
    }

    /// The body is about to go, and ignores no other.
    pub fn drop_notes(&mut self, body: u32) {
        self.change_notes(body, |notes| *notes = BodyNotes::none());
    }
}

impl Store {
    /// Its kind, whether it is enabled or not.
    pub fn kind(&self, body: u32) -> BodyKind {
        self.catalog.notes(body).resumes.map_or(self.catalog.bodies[body].flags.kind(), |resumes| resumes.kind)
    }

    #[inline]
    pub fn is_enabled(&self, body: u32) -> bool {
        self.catalog.notes(body).resumes.is_none()
    }

    /// Whether it has left the limits.
    pub fn is_set_aside(&self, body: u32) -> bool {
        self.catalog.bodies[body].flags.has(Flags::SET_ASIDE) && self.is_enabled(body)
    }
}
