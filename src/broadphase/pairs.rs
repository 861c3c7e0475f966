//! Pairs of pieces, and each region's list of them.

use bytemuck::{Pod, Zeroable};

use crate::geometry::Family;
use crate::lanes::Row;
use crate::store::{Flags, Image, Layout, Sorter, Store, Wrap};

/// The families of the two pieces of each class. A class has a kernel of its own.
pub(crate) const CLASSES: [[Family; 2]; 5] = [
    [Family::Ball, Family::Ball],
    [Family::Slab, Family::Ball],
    [Family::Slab, Family::Slab],
    [Family::Hull, Family::Ball],
    [Family::Hull, Family::Hull],
];

/// Two pieces whose boxes overlap, and what their contact remembers. 32 bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Pair {
    /// The piece of the higher family, or else the larger one.
    pub a: u32,
    pub b: u32,
    /// The class, the flags below, and the image in which the pieces meet.
    pub tag: u32,
    /// Only meaningful on the way to a list.
    pub region: u32,
    /// Of the last substep: along the normal at each point, along the surface, and against rolling.
    pub impulses: Row,
}

/// A pair that has no history yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Link {
    a: u32,
    b: u32,
    tag: u32,
}

impl From<Link> for Pair {
    fn from(Link { a, b, tag }: Link) -> Self {
        Self { a, b, tag, ..Zeroable::zeroed() }
    }
}

impl Link {
    /// The pair of `shifted`, seen in `image`, and `other`.
    #[inline(always)]
    pub fn new(store: &Store, shifted: usize, image: Image, other: usize) -> Self {
        let rank = |slot: usize| {
            let part = &store.catalog.part[slot];
            (part.flags.family() as u64) << 60 | u64::from(part.reach.to_bits()) << 28 | slot as u64
        };
        let shift_a = rank(shifted) > rank(other);
        let (a, b) = if shift_a { (shifted, other) } else { (other, shifted) };
        let (flags_a, flags_b) = (store.flags(a), store.flags(b));
        let class = 2 * flags_a.family() as u32 - u32::from(flags_a.family() != Family::Ball)
            + u32::from(flags_b.family() != Family::Ball);
        let bit = |bit: u32, on: bool| bit * u32::from(on);
        let tag = class
            | bit(Pair::A_IMMOVABLE, !flags_a.has(Flags::DYNAMIC))
            | bit(Pair::B_IMMOVABLE, !flags_b.has(Flags::DYNAMIC))
            | bit(Pair::SENSOR, (flags_a | flags_b).has(Flags::SENSOR))
            | bit(Pair::ONE_WAY, (flags_a | flags_b).has(Flags::ONE_WAY))
            | bit(Pair::SHIFT_A, shift_a && image != Image::ZERO)
            | (image.x as u32 & 3) << 28
            | (image.y as u32) << 30;
        Self { a: a as u32, b: b as u32, tag }
    }

    /// The smallest region that holds the pair's moving bodies.
    #[inline(always)]
    pub fn region(self, store: &Store) -> usize {
        let (a, b, layout) = (store.head(self.a as usize), store.head(self.b as usize), store.layout());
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
    const CLASS: u32 = 7;
    pub const A_IMMOVABLE: u32 = 1 << 3;
    pub const B_IMMOVABLE: u32 = 1 << 4;
    pub const SENSOR: u32 = 1 << 5;
    pub const ONE_WAY: u32 = 1 << 6;
    /// On its way through a one-way piece.
    pub const PASSING: u32 = 1 << 7;
    /// The image applies to `a`, not `b`. Rounding makes that matter to the test of the boxes.
    pub const SHIFT_A: u32 = 1 << 8;

    pub fn class(&self) -> usize {
        (self.tag & Self::CLASS) as usize
    }

    fn image(&self) -> Image {
        Image::new((self.tag << 2) as i32 >> 30, self.tag as i32 >> 30)
    }

    /// The image in which `a` sees `b`.
    pub fn image_of_b(&self) -> Image {
        if self.tag & Self::SHIFT_A != 0 { -self.image() } else { self.image() }
    }

    #[inline(always)]
    fn boxes_overlap(&self, store: &Store, wrap: Wrap) -> bool {
        let (a, b) = (store.fat_box(self.a as usize), store.fat_box(self.b as usize));
        if self.tag >> 28 == 0 {
            return a.overlaps(b);
        }
        let (shifted, other) = if self.tag & Self::SHIFT_A != 0 { (a, b) } else { (b, a) };
        shifted.shifted(wrap.box_shift(self.image())).overlaps(other)
    }

    #[inline(always)]
    pub fn is_forgotten(&self, store: &Store) -> bool {
        store.known_box(self.a as usize).is_empty() | store.known_box(self.b as usize).is_empty()
    }

    /// Takes on new slots and their region. Returns false if the pair is to be dropped.
    #[inline(always)]
    pub(super) fn renumber(&mut self, store: &Store, target: impl Fn(u32) -> u32) -> bool {
        (self.a, self.b) = (target(self.a), target(self.b));
        let kept = !self.is_forgotten(store);
        if kept {
            self.region = Link { a: self.a, b: self.b, tag: self.tag }.region(store) as u32;
        }
        kept
    }
}

#[derive(Clone, Default)]
pub(crate) struct PairList {
    pub pairs: Vec<Pair>,
    /// Indices into `pairs`.
    pub by_class: [Vec<u32>; CLASSES.len()],
    /// Pairs sent by other regions. During a sort, those that leave.
    pub inbox: Vec<Pair>,
    /// Some awake piece of a pair lies outside the region, as kinematic ones and parts of compounds may.
    pub(super) reaches_out: bool,
    /// Loaded pairs that were dropped in this update, sorted.
    orphans: Vec<Pair>,
}

impl PairList {
    /// Drops the pairs that have parted or were forgotten, and adds those found.
    pub(super) fn update(&mut self, store: &Store, wrap: Wrap, forgotten: bool, found: &[Link]) {
        self.orphans.clear();
        if forgotten && wrap.is_on() {
            self.orphans.extend(self.pairs.iter().filter(|pair| pair.impulses != [0.0; 4] && pair.is_forgotten(store)));
            self.orphans.sort_by_key(|pair| (pair.a.min(pair.b), pair.a.max(pair.b)));
        }
        let mut kept = 0;
        for index in 0..self.pairs.len() {
            let pair = self.pairs[index];
            self.pairs[kept] = pair;
            kept += usize::from(pair.boxes_overlap(store, wrap) & !(forgotten && pair.is_forgotten(store)));
        }
        self.pairs.truncate(kept);
        self.pairs.extend(self.inbox.drain(..).chain(found.iter().map(|&link| link.into())));
        // A body that crosses a wrapped edge finds its pairs anew, and their load should carry over.
        for pair in self.pairs[kept..].iter_mut().take(if self.orphans.is_empty() { 0 } else { usize::MAX }) {
            let key = (pair.a.min(pair.b), pair.a.max(pair.b));
            if let Ok(found) = self.orphans.binary_search_by_key(&key, |pair| (pair.a.min(pair.b), pair.a.max(pair.b)))
            {
                pair.impulses = self.orphans[found].impulses;
            }
        }
    }

    /// Sorts the pairs' indices into classes.
    pub fn index(&mut self, layout: Layout, region: usize) {
        let slots = layout.region_slots(region);
        let outside = |slot: u32| (slot as usize >= layout.base) & !slots.contains(&(slot as usize));
        self.by_class.iter_mut().for_each(Vec::clear);
        self.reaches_out = false;
        for (index, pair) in (0..).zip(&self.pairs) {
            self.by_class[pair.class()].push(index);
            self.reaches_out |= outside(pair.a) | outside(pair.b);
        }
    }

    /// Follows a sort, and leaves the pairs that now belong to other regions in the inbox.
    pub(super) fn renumber(&mut self, store: &Store, sorter: &Sorter, region: usize) {
        self.pairs.retain_mut(|pair| {
            let kept = pair.renumber(store, |slot| sorter.target(slot));
            if kept && pair.region as usize != region {
                self.inbox.push(*pair);
            }
            kept && pair.region as usize == region
        });
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.pairs.clone_from(&other.pairs);
        self.by_class.clone_from(&other.by_class);
        self.reaches_out = other.reaches_out;
    }
}
