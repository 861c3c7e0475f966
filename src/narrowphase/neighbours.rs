//! Pairs of free balls, for a model that works out their geometry itself in every substep.
//!
//! Such a contact is its pair and no more, a quarter of a [`Contact`]. It is listed if the balls' *bubbles* overlap:
//! circles that each stays in throughout the pass.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

use super::{Contact, ContactList, Kind};
use crate::broadphase::Pair;
use crate::lanes::{BATCH, Float, Lanes, Mask, Row, Scalar, V2, prefetch};
use crate::store::{Store, Wrap};

/// The first row of a [`Pair`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Neighbours {
    pub a: u32,
    pub b: u32,
    pub tag: u32,
    unused: u32,
}

impl Neighbours {
    pub const KIND: Kind = Kind(1);

    /// From `b` to the image in which `a` sees it.
    pub fn shift(self, wrap: Wrap) -> DVec2 {
        wrap.shift(Pair { tag: self.tag, ..Zeroable::zeroed() }.image_of_b())
    }

    /// The whole contact, as the balls lie now.
    pub fn contact(self, store: &Store, wrap: Wrap) -> Contact {
        let [a, b] = [self.a, self.b].map(|slot| &store.catalog.form[slot as usize]);
        let (reach, direct) = (a.radius + b.radius, store.centre(self.b as usize) - store.centre(self.a as usize));
        // Either may have crossed an edge since.
        let apart = Some(direct + self.shift(wrap)).filter(|apart| apart.length() < 1.5 * f64::from(reach));
        let apart = apart.unwrap_or_else(|| wrap.shortest(direct)).as_vec2();
        let gap = apart.length() - reach;
        Contact {
            normal: apart.normalize_or(Vec2::X),
            gap,
            slip_arm_a: a.radius + gap / 2.0,
            slip_arm_b: -(b.radius + gap / 2.0),
            a: self.a,
            b: self.b,
            tag: u32::from(Self::KIND.0) << Kind::SHIFT,
            slop: a.slop.min(b.slop),
            ..Zeroable::zeroed()
        }
    }
}

/// Pairs that are judged before any is listed, so that the listing has one loop whose end cannot be foreseen.
const RUN: usize = u64::BITS as usize;

pub(super) struct Sieve<'a> {
    pub pairs: &'a [Pair],
    /// For each of the region's slots, from `first` on: the centre and the radius of its bubble.
    pub bubbles: &'a [Row],
    pub first: u32,
}

impl Sieve<'_> {
    /// Lists the neighbours among pairs of balls, and leaves those with a sensor or an immovable ball to the kernel.
    #[inline(always)]
    pub fn run<L: Lanes>(&self, l: L, balls: Range<usize>, out: &mut ContactList) {
        out.neighbours.resize(out.neighbours.len().max(1), Zeroable::zeroed());
        (out.neighbours[0], out.neighbours_end) =
            (Neighbours { a: self.first, b: self.first, ..Zeroable::zeroed() }, 1);
        for (first, pairs) in balls.clone().step_by(RUN).zip(self.pairs[balls].chunks(RUN)) {
            let (whole, mut verdicts) = (pairs.len() - pairs.len() % L::WIDTH, [0; 2]);
            for at in (0..whole).step_by(L::WIDTH) {
                prefetch(self.pairs.get(first + RUN + at..first + RUN + at + L::WIDTH).unwrap_or_default());
                self.sift(l, pairs, at, &mut verdicts);
            }
            for at in whole..pairs.len() {
                self.sift(Scalar, pairs, at, &mut verdicts);
            }
            let [mut kept, others] = verdicts;
            out.neighbours.resize(out.neighbours.len().max(out.neighbours_end + RUN), Zeroable::zeroed());
            let room = &mut out.neighbours[out.neighbours_end..][..kept.count_ones() as usize];
            for place in room.iter_mut() {
                *place = bytemuck::cast_ref::<_, [Neighbours; 2]>(&pairs[kept.trailing_zeros() as usize])[0];
                kept &= kept - 1;
            }
            out.neighbours_end += room.len();
            if others != 0 {
                let (due, times) = &mut out.again[0];
                due.extend((0..pairs.len()).filter(|at| others >> at & 1 != 0).map(|at| (first + at) as u32));
                times.resize(due.len(), 0.0);
            }
        }
    }

    /// Sets a bit for each pair from `at` on: in the first verdict for neighbours, in the second for the kernel's.
    #[inline(always)]
    fn sift<L: Lanes>(&self, l: L, pairs: &[Pair], at: usize, verdicts: &mut [u64; 2]) {
        let ([a, b, tag, _], mut slots) = (l.load_rows(pairs, 0, at), [[0; BATCH]; 2]);
        let other = l.having(tag, Pair::A_IMMOVABLE | Pair::B_IMMOVABLE | Pair::SENSOR);
        for (slots, bits) in slots.iter_mut().zip([a, b]) {
            l.store_masked(
                slots,
                0,
                L::F::pick(other, l.splat(f32::from_bits(self.first)), bits),
                u32::MAX,
                self.first,
            );
        }
        let [ax, ay, a_radius, _] = l.gather(self.bubbles, 0, &slots[0], 0);
        let [bx, by, b_radius, _] = l.gather(self.bubbles, 0, &slots[1], 0);
        let (apart, reach) = (V2::new(bx - ax, by - ay), a_radius + b_radius);
        let near = apart.dot(apart).at_most(reach * reach) | l.having(tag, Pair::IMAGE);
        verdicts[0] |= u64::from((near & !other).bits()) << at;
        verdicts[1] |= u64::from(other.bits()) << at;
    }
}
