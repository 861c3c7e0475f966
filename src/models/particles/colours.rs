//! A persistent colouring of the pairs of free balls, which need no contacts.
//!
//! Greedy colouring never goes back on a choice, so pairs that join the end of a list leave the others their colours.
//! The result follows from the list alone, and a snapshot need not hold it.

use bytemuck::Zeroable;

use crate::pipeline::broadphase::PairList;
use crate::pipeline::colouring::{claim, table_len};
use crate::simd::{BATCH, Indices, Places};
use crate::store::Revision;

/// Pairs outnumber contacts, so they get more colours. The one after these takes what is left.
const COLOURS: usize = u32::BITS as usize;

/// The two balls of sixteen pairs, counted from their region's first slot. Idle lanes hold that slot.
pub(crate) type PairPlaces = [Places; 2];

/// For each of sixteen pairs, the image in which the first ball sees the second.
pub(crate) type Images = [[i8; 2]; BATCH];

/// One region's pairs of free balls.
#[derive(Clone, Default)]
pub(crate) struct PersistentColouring {
    colours: Vec<Colour>,
    /// For each body, a bit for each colour that it has.
    taken: Vec<u32>,
    /// How many of the list's pairs have a colour.
    len: usize,
    /// The revisions of the list and of the store's layout for which they were coloured.
    seen: [u64; 2],
}

#[derive(Clone, Default)]
pub(crate) struct Colour {
    pub pairs: Vec<PairPlaces>,
    /// Where each pair is in its list, if that was asked for.
    pub numbers: Vec<Indices>,
    /// As far as the last pair that meets across an edge.
    pub images: Vec<Images>,
    pub len: usize,
}

impl PersistentColouring {
    /// The colours in use, each with its number and whether its pairs may share balls.
    pub fn colours(&self) -> impl Iterator<Item = (u8, &Colour, bool)> {
        let used = (0..).zip(&self.colours).take_while(|(_, colour)| colour.len > 0);
        used.map(|(number, colour)| (number, colour, usize::from(number) == COLOURS))
    }

    /// Colours the pairs that are new in the list of the region with `slots`, or all if any other has changed.
    pub fn follow(&mut self, list: &PairList, store: Revision, slots: std::ops::Range<usize>, numbered: bool) {
        let now = [list.revision, store.layout];
        if std::mem::replace(&mut self.seen, now) != now || self.len == 0 {
            self.clear(slots.len());
        }
        let (pairs, taken) = (&list.pairs[list.class(0)], &mut self.taken[..]);
        debug_assert!(self.len <= pairs.len(), "a list that loses a pair has a new revision");
        let wrap = taken.len() - 1;
        for (pair, place) in pairs[self.len..].iter().zip(self.len as u32..) {
            let [a, b] = [pair.a, pair.b].map(|slot| slot as usize - slots.start);
            let (number, bit) = claim(taken[a & wrap] | taken[b & wrap]);
            taken[a & wrap] |= bit;
            taken[b & wrap] |= bit;
            if number >= self.colours.len() {
                self.colours.resize_with(number + 1, Colour::default);
            }
            let colour = &mut self.colours[number];
            colour.push([a, b]);
            if numbered {
                colour.number_last(place);
            }
            if pair.is_across_an_edge() {
                colour.mark_last(pair.image_of_b().to_array().map(|along| along as i8));
            }
        }
        self.len = pairs.len();
    }

    fn clear(&mut self, span: usize) {
        for colour in &mut self.colours {
            colour.pairs.clear();
            colour.numbers.clear();
            colour.images.clear();
            colour.len = 0;
        }
        self.taken.clear();
        self.taken.resize(table_len(span), 0);
        self.len = 0;
    }
}

impl Colour {
    #[inline(always)]
    fn push(&mut self, balls: [usize; 2]) {
        if self.len.is_multiple_of(BATCH) {
            self.pairs.push(Zeroable::zeroed());
        }
        for (places, ball) in self.pairs[self.len / BATCH].iter_mut().zip(balls) {
            places.set(self.len % BATCH, ball);
        }
        self.len += 1;
    }

    #[inline(always)]
    fn number_last(&mut self, number: u32) {
        self.numbers.resize(self.pairs.len(), [0; BATCH]);
        self.numbers[(self.len - 1) / BATCH][(self.len - 1) % BATCH] = number;
    }

    fn mark_last(&mut self, image: [i8; 2]) {
        self.images.resize(self.pairs.len(), Images::default());
        self.images[(self.len - 1) / BATCH][(self.len - 1) % BATCH] = image;
    }
}
