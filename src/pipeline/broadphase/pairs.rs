//! A pair of colliders.

use bytemuck::{Pod, Zeroable};

use crate::geometry::Family;
use crate::simd::Row;
use crate::store::{Era, Flags, Image, Store, Wrap};

/// The families of the two colliders of each class. The first is for *free* balls: both solid, and both able to move.
/// It shares its kernel with the second, and each other class has its own.
pub(crate) const CLASSES: [[Family; 2]; 6] = [
    [Family::Circle, Family::Circle],
    [Family::Circle, Family::Circle],
    [Family::RoundedBox, Family::Circle],
    [Family::RoundedBox, Family::RoundedBox],
    [Family::Hull, Family::Circle],
    [Family::Hull, Family::Hull],
];

/// Two colliders whose boxes overlap, and what their contact remembers. 48 bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Pair {
    /// The collider of the higher family, or else the larger one.
    pub a: u32,
    pub b: u32,
    /// The class, the flags below, and the image in which the colliders meet.
    pub tag: u32,
    /// Only meaningful on the way to a list.
    pub region: u32,
    /// Of the last substep: along the normal at each point, along the surface, and against rolling.
    pub impulses: Row,
    /// What else the contact model keeps of a loaded contact. All zeros is nothing.
    pub memory: Row,
}

/// A pair that has no history yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NewPair {
    a: u32,
    b: u32,
    tag: u32,
}

impl From<NewPair> for Pair {
    fn from(NewPair { a, b, tag }: NewPair) -> Self {
        Self { a, b, tag, ..Zeroable::zeroed() }
    }
}

impl NewPair {
    /// The pair of `shifted`, seen in `image`, and `other`.
    #[inline(always)]
    pub fn new(store: &Store, shifted: usize, image: Image, other: usize) -> Self {
        let rank = |slot: usize| {
            let collider = &store.catalog.collider[slot];
            (collider.flags.family() as u64) << 60 | u64::from(collider.bounding_radius.to_bits()) << 28 | slot as u64
        };
        let shift_a = rank(shifted) > rank(other);
        let (a, b) = if shift_a { (shifted, other) } else { (other, shifted) };
        let (flags_a, flags_b) = (store.flags(a), store.flags(b));
        let free = (flags_a & flags_b).has(Flags::DYNAMIC) && !(flags_a | flags_b).has(Flags::SENSOR);
        let class = match flags_a.family() {
            Family::Circle => u32::from(!free),
            family => 2 * family as u32 + u32::from(flags_b.family() != Family::Circle),
        };
        let bit = |bit: u32, on: bool| bit * u32::from(on);
        let tag = class
            | bit(Pair::A_IMMOVABLE, !flags_a.has(Flags::DYNAMIC))
            | bit(Pair::B_IMMOVABLE, !flags_b.has(Flags::DYNAMIC))
            | bit(Pair::SENSOR, (flags_a | flags_b).has(Flags::SENSOR))
            | bit(Pair::ONE_WAY, (flags_a | flags_b).has(Flags::ONE_WAY))
            | bit(Pair::ACROSS_CUT, (flags_a | flags_b).has(Flags::GHOST))
            | bit(Pair::SHIFT_A, shift_a && image != Image::ZERO)
            | (image.x as u32 & 3) << 28
            | (image.y as u32) << 30;
        Self { a: a as u32, b: b as u32, tag }
    }

    /// The smallest region that holds the pair's moving bodies.
    #[inline(always)]
    pub fn region(self, store: &Store) -> usize {
        let (mut a, mut b, layout) = (self.a as usize, self.b as usize, store.layout());
        if layout.has_cut && self.tag & Pair::ACROSS_CUT != 0 {
            return layout.regions() - 1;
        }
        if store.catalog.seen.has(Flags::MOVING_OFFSET) {
            (a, b) = (store.root(a), store.root(b));
        }
        match (self.tag & Pair::A_IMMOVABLE != 0, self.tag & Pair::B_IMMOVABLE != 0) {
            (false, false) => layout.region_of(a, b),
            (false, true) => layout.tile_of(a),
            (true, false) => layout.tile_of(b),
            // A sensor and a kinematic body. One of them is awake, and those come last.
            (true, true) => layout.tile_of(a.max(b)),
        }
    }
}

impl Pair {
    /// The rows that hold these fields.
    pub const IMPULSES: usize = 1;
    pub const MEMORY: usize = 2;

    const CLASS: u32 = 7;
    pub const A_IMMOVABLE: u32 = 1 << 3;
    pub const B_IMMOVABLE: u32 = 1 << 4;
    pub const SENSOR: u32 = 1 << 5;
    pub const ONE_WAY: u32 = 1 << 6;
    /// On its way through a one-way collider.
    pub const PASSING: u32 = 1 << 7;
    /// The image applies to `a`, not `b`. Rounding makes that matter to the test of the boxes.
    pub const SHIFT_A: u32 = 1 << 8;
    const ACROSS_CUT: u32 = 1 << 9;
    pub const IMAGE: u32 = 15 << 28;

    pub fn scale_impulses(&mut self, factor: f32) {
        self.impulses = self.impulses.map(|impulse| impulse * factor);
    }

    pub fn class(&self) -> usize {
        (self.tag & Self::CLASS) as usize
    }

    #[inline(always)]
    pub fn is_across_an_edge(&self) -> bool {
        self.tag & Self::IMAGE != 0
    }

    fn image(&self) -> Image {
        Image::new((self.tag << 2) as i32 >> 30, self.tag as i32 >> 30)
    }

    /// The image in which `a` sees `b`.
    pub fn image_of_b(&self) -> Image {
        if self.tag & Self::SHIFT_A != 0 { -self.image() } else { self.image() }
    }

    #[inline(always)]
    pub fn is_near(&self, store: &Store, wrap: Wrap, era: Era) -> bool {
        let (a, b) = (self.a as usize, self.b as usize);
        let is_a =
            if self.is_across_an_edge() { self.tag & Self::SHIFT_A != 0 } else { store.flags(a).has(Flags::STATIC) };
        let (shifted, other) = if is_a { (a, b) } else { (b, a) };
        store.are_near(era, shifted, wrap.box_shift(self.image()), other)
    }

    #[inline(always)]
    pub fn is_stale(&self, store: &Store) -> bool {
        store.previous_aabb(self.a as usize).is_empty() | store.previous_aabb(self.b as usize).is_empty()
    }

    /// Whether both colliders are still there.
    #[inline(always)]
    pub fn is_live(&self, store: &Store) -> bool {
        [self.a, self.b].iter().all(|&slot| store.flags(slot as usize).has(Flags::LIVE))
    }

    /// Takes on new slots and their region. Returns false if the pair is to be dropped. A stale one stays until the next
    /// update if it `hands_on` a load, as across a wrapped edge.
    #[inline(always)]
    pub(super) fn renumber(&mut self, store: &Store, target: impl Fn(u32) -> u32, hands_on: bool) -> bool {
        (self.a, self.b) = (target(self.a), target(self.b));
        let kept = !self.is_stale(store) || (hands_on && self.impulses != [0.0; 4] && self.is_live(store));
        if kept {
            self.region = NewPair { a: self.a, b: self.b, tag: self.tag }.region(store) as u32;
        }
        kept
    }
}
