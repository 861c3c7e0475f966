//! The narrowphase's output.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::kernel::Groups;
use super::recycle::{Source, Stamp};
use crate::pipeline::broadphase::Pair;
use crate::pipeline::room::is_wasteful;
use crate::store::{Flags, Store};

/// 64 bytes, read as four rows. The bodies are roots; if one cannot move, it is `a`.
///
/// A contact keeps lever arms and no points: with the normal fixed for a step, its separation is linear in how the
/// bodies move.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Contact {
    /// From `a` to `b`.
    pub normal: Vec2,
    pub friction: f32,
    pub restitution: f32,
    /// Each body's arm to the first point, crossed with the normal.
    pub arms: [f32; 2],
    pub separation: f32,
    /// `a`'s arm crossed with the tangent, which is the normal's left. Both points share it.
    pub tangent_arm_a: f32,
    pub second_arms: [f32; 2],
    pub second_separation: f32,
    pub tangent_arm_b: f32,
    pub a: u32,
    pub b: u32,
    /// The index of the pair, under the [`Kind`].
    pub tag: u32,
    pub slop: f32,
}

/// Contacts of one kind share batches and a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kind(pub u8);

impl Kind {
    pub const COUNT: usize = 4;
    /// One point, between two moving bodies.
    pub const FREE_POINT: Self = Self(1);
    const SHIFT: u32 = 30;

    #[inline(always)]
    pub fn new(has_two_points: bool, is_free: bool) -> Self {
        Self(u8::from(!has_two_points) | u8::from(!is_free) << 1)
    }

    /// Its bits in a contact's tag.
    #[inline(always)]
    pub fn tag(self) -> u32 {
        u32::from(self.0) << Self::SHIFT
    }

    #[inline(always)]
    pub fn has_two_points(self) -> bool {
        self.0 & 1 == 0
    }

    /// Whether both bodies can move. The others come later in a pass, and so have the last word.
    #[inline(always)]
    pub fn is_free(self) -> bool {
        self.0 & 2 == 0
    }
}

impl Contact {
    /// The bits of the tag that hold the pair.
    pub const PAIR: u32 = (1 << Kind::SHIFT) - 1;

    #[inline(always)]
    pub fn kind(&self) -> Kind {
        Kind((self.tag >> Kind::SHIFT) as u8)
    }

    #[inline(always)]
    pub fn pair(&self) -> usize {
        (self.tag & Self::PAIR) as usize
    }

    /// The same contact between other slots, and of another pair.
    #[inline(always)]
    pub fn renumbered(self, [a, b]: [u32; 2], pair: u32) -> Self {
        Self { a, b, tag: self.tag & !Self::PAIR | pair, ..self }
    }

    /// From a body's centre of mass to a point: `end` 0 is `a`.
    pub fn arm(&self, end: usize, point: usize) -> Vec2 {
        self.normal * [self.tangent_arm_a, self.tangent_arm_b][end]
            - self.normal.perp() * [self.arms, self.second_arms][point][end]
    }
}

/// One region's contacts. They are numbered from 1; 0 is inert, for idle lanes.
#[derive(Clone, Default)]
pub(crate) struct ContactList {
    /// The first is inert, and those from `end` on are room to write in.
    pub(super) records: Vec<Contact>,
    pub(super) end: usize,
    /// By contact: the colliders of `a` and `b`, since the pairs move once a step is over. Empty if the roots will do to
    /// tell the parts.
    colliders: Vec<[u32; 2]>,
    /// Pairs in which a sensor overlaps the other collider.
    pub sensed: Vec<u32>,
    /// Pairs in which a sensor and the other collider may cross within this pass.
    pub nearing: Vec<u32>,
    /// Colliders that are sunk deep into something immovable, or far heavier.
    pub sunk: Vec<u32>,
    /// Pairs to look at again, and after how long: for this round and the next.
    pub(super) again: [(Vec<u32>, Vec<f32>); 2],
    pub(super) groups: Groups,
    /// What they were made for, if they may be recycled.
    pub(super) stamp: Option<Stamp>,
    pub source: Source,
}

impl ContactList {
    pub fn clear(&mut self) {
        (self.end, self.stamp, self.source) = (1, None, Source::Kernel);
        self.colliders.clear();
        self.sensed.clear();
        self.nearing.clear();
        self.sunk.clear();
    }

    #[inline]
    pub fn push(&mut self, contact: Contact) {
        if self.records.len() <= self.end {
            self.records.resize(self.end + 1, contact);
        }
        self.records[self.end] = contact;
        self.end += 1;
    }

    /// Makes record 0 inert again; lanes with nothing to say have written over it.
    pub fn seal(&mut self, store: &Store, idle_slot: usize, pairs: &[Pair]) {
        debug_assert!(self.end >= 1, "a list is cleared before it is filled");
        if is_wasteful::<Contact>(self.records.len(), self.end) {
            self.records = self.records[..self.end].to_vec();
        }
        let inert = Contact { a: idle_slot as u32, b: idle_slot as u32, ..Zeroable::zeroed() };
        match self.records.first_mut() {
            Some(first) => *first = inert,
            None => self.records.push(inert),
        }
        if store.catalog.seen.has(Flags::PARTS) {
            self.colliders.push([inert.a, inert.b]);
            self.colliders.extend(self.records[1..self.end].iter().map(|contact| {
                let Pair { a, b, tag, .. } = pairs[contact.pair()];
                if tag & Pair::B_IMMOVABLE == 0 { [a, b] } else { [b, a] }
            }));
        }
    }

    /// A collider of the part of `a` that a contact is on, and one of the part of `b`.
    #[inline(always)]
    pub fn colliders(&self, number: usize) -> [u32; 2] {
        self.colliders.get(number).copied().unwrap_or_else(|| [self.records[number].a, self.records[number].b])
    }

    /// The inert record, then the contacts.
    pub fn records(&self) -> &[Contact] {
        &self.records[..self.end]
    }

    /// Each contact's moving bodies and its kind, in order. With only one, that is named twice.
    pub fn constraints(&self) -> impl Iterator<Item = (u32, u32, Kind)> {
        self.records()[1..]
            .iter()
            .map(|contact| (if contact.kind().is_free() { contact.a } else { contact.b }, contact.b, contact.kind()))
    }

    /// Follows a sort of the store.
    pub fn renumber(&mut self, target: impl Fn(u32) -> u32) {
        for contact in &mut self.records[1..self.end] {
            (contact.a, contact.b) = (target(contact.a), target(contact.b));
        }
        self.colliders.as_flattened_mut().iter_mut().for_each(|slot| *slot = target(*slot));
    }
}
