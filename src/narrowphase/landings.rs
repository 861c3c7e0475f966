//! Bodies that land on several immovable pieces at once, as on a floor of tiles.
//!
//! Each pair is looked at as if it were alone, so a body that dives at one tile also finds the side of the next, which
//! it can never reach. And one sweep of the solver would give most of a shared blow to whichever contact came first.
//! Either would send the body off askew.

use arrayvec::ArrayVec;
use glam::Vec2;

use super::{Contact, Detail, Narrowphase};
use crate::broadphase::Pair;
use crate::geometry::{Family, Placed};
use crate::store::Flags;
use crate::tuning::SMOOTH_COSINE;

/// Above zero, and too small to see.
const LEAST_RESTITUTION: f32 = 1e-12;
/// Marks a contact that is to go. Slot 0 is always empty.
const NOBODY: u32 = 0;
/// The sine of the angle within which two normals are one.
const PARALLEL: f32 = 0.005;
/// A piece may topple if it stands this many times as high as it is thick.
const SLENDER: f32 = 2.5;
/// So many of a body's earliest landings may hide others.
const SHIELDS: usize = 4;

/// A contact with an immovable piece, on which its body is closing.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    pub record: u32,
    /// Seconds until the touch.
    pub time: f32,
    pub closing: f32,
}

/// One region's contacts.
pub(super) struct Ground<'a> {
    pub stage: &'a Narrowphase<'a>,
    pub pairs: &'a [Pair],
    pub records: &'a mut [Contact],
}

impl Ground<'_> {
    /// Readies the contacts of each body that has several `landings`. Returns how many records are left.
    pub fn share(&mut self, landings: &mut [Landing]) -> usize {
        landings.sort_unstable_by(|x, y| {
            (self.contact(x).b.cmp(&self.contact(y).b)).then(x.time.total_cmp(&y.time)).then(x.record.cmp(&y.record))
        });
        let (mut rest, mut any_hidden) = (&*landings, false);
        while let Some(first) = rest.first() {
            let len = rest.iter().take_while(|landing| self.contact(landing).b == self.contact(first).b).count();
            if len > 1 {
                any_hidden |= self.share_among(&rest[..len]);
            }
            rest = &rest[len..];
        }
        if any_hidden { close_ranks(self.records) } else { self.records.len() }
    }

    /// For one body, earliest first. Returns whether any contact is to go.
    fn share_among(&mut self, landings: &[Landing]) -> bool {
        let (mut shields, mut any_hidden) = (ArrayVec::<&Landing, SHIELDS>::new(), false);
        for landing in landings {
            if shields.iter().any(|shield| self.hides(shield, landing)) {
                (self.records[landing.record as usize].b, any_hidden) = (NOBODY, true);
                continue;
            }
            // A pair forgives a little overlap, so a side that is passed over can seem to come first.
            shields.retain(|shield| {
                let hidden = landing.time >= 0.0 && self.hides(landing, shield);
                if hidden {
                    (self.records[shield.record as usize].b, any_hidden) = (NOBODY, true);
                }
                !hidden
            });
            shields.extend((!shields.is_full()).then_some(landing));
        }
        self.solve_together(landings, self.contact(shields[0]).normal);
        // Contacts that are nearly alike are slow to agree, so the one that is due the blow should come first.
        let first = landings.iter().fold(u32::MAX, |first, landing| first.min(landing.record));
        self.records.swap(first as usize, shields[0].record as usize);
        any_hidden
    }

    /// Hits that bounce at all are swept until they agree. This has those on one flat floor do so.
    fn solve_together(&mut self, landings: &[Landing], up: Vec2) {
        let on_floor = |contact: &Contact| contact.b != NOBODY && contact.normal.distance(up) < PARALLEL;
        if landings.iter().filter(|landing| on_floor(self.contact(landing))).count() < 2 {
            return;
        }
        for landing in landings {
            let contact = &mut self.records[landing.record as usize];
            if on_floor(contact) {
                contact.restitution = contact.restitution.max(LEAST_RESTITUTION);
            }
        }
    }

    /// Whether all of the piece that `other` meets lies behind the plane of `shield`, which holds throughout the pass.
    fn hides(&self, shield: &Landing, other: &Landing) -> bool {
        let (store, ours, theirs) = (self.stage.store, self.contact(shield), self.contact(other));
        let ([near, mover], [far, same]) = (self.ends(ours), self.ends(theirs));
        let as_one = ours.a == theirs.a || (store.flags(near) & store.flags(far)).has(Flags::STATIC);
        // A contact that faces much the same way may hold up another part of the body.
        let alike = ours.normal.dot(theirs.normal) >= SMOOTH_COSINE as f32;

        if mover != same || !as_one || (alike && !is_on_a_curve(&store.placed(mover), theirs.normal, ours.normal)) {
            return false;
        }
        if self.may_topple(ours, mover) {
            return false;
        }
        let height = |contact: &Contact, slot: usize| {
            let pair = &self.pairs[contact.pair()];
            let shift = self.stage.wrap.shift(pair.image_of_b()) * if slot == pair.b as usize { 1.0 } else { -1.0 };
            store.placed(slot).support(ours.normal) + shift.dot(ours.normal.as_dvec2())
        };
        // A piece that stands a little proud may be the other side of a groove, which is met at the same time.
        let sunk = if alike { shield.closing * (other.time - shield.time) } else { f32::MAX };
        (height(theirs, far) - height(ours, near)) as f32 <= ours.slop.min(sunk / 2.0)
    }

    /// A plane holds only the points that were found. A rod that lands on its tip brings down others.
    fn may_topple(&self, contact: &Contact, mover: usize) -> bool {
        let (store, piece) = (self.stage.store, self.stage.store.placed(mover));
        let height = (piece.support(contact.normal) + piece.support(-contact.normal)) as f32;
        let turns = self.stage.detail == Detail::Manifold && store.catalog.inertia[contact.b as usize].inverse > 0.0;
        turns && height > 2.0 * SLENDER * store.catalog.part[mover].core
    }

    fn contact(&self, landing: &Landing) -> &Contact {
        &self.records[landing.record as usize]
    }

    /// The immovable piece of a contact, and the moving one.
    fn ends(&self, contact: &Contact) -> [usize; 2] {
        let pair = &self.pairs[contact.pair()];
        if pair.tag & Pair::A_IMMOVABLE != 0 { [pair.a, pair.b] } else { [pair.b, pair.a] }.map(|slot| slot as usize)
    }
}

/// Whether `normal` meets a ball, or the round corner of a slab where `beside` does not.
fn is_on_a_curve(piece: &Placed, normal: Vec2, beside: Vec2) -> bool {
    let off_face = normal.dot(piece.turn).abs().min(normal.perp_dot(piece.turn).abs());
    match piece.family {
        Family::Ball => true,
        Family::Slab => piece.radius > 0.0 && off_face.min(normal.perp_dot(beside).abs()) > PARALLEL,
        Family::Hull => false,
    }
}

/// Takes out the contacts that are to go. The first record is none, and stays.
fn close_ranks(records: &mut [Contact]) -> usize {
    let mut len = 1;
    for record in 1..records.len() {
        records[len] = records[record];
        len += usize::from(records[len].b != NOBODY);
    }
    len
}
