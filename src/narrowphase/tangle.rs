//! Bodies that lie deep in each other, as those do that are made on one spot.
//!
//! The axis of least overlap fails them. Equal boxes all choose the same one and jam in a row, and the pieces of a
//! compound push opposite ways. So they part along the line between their centres of mass, on which all pieces agree.

use crate::lanes::{Column, Float, Indices, Lanes, V2};

/// Overlap, as a share of the larger inner radius, from which pieces are tangled...
const DEPTH: f32 = 0.9;
/// ...if their bodies' centres are within this share of the sum of those radii: for lone pieces, and with a compound.
const NEARNESS: [f32; 2] = [0.25, 2.5];
/// Slops of overlap below which no pair is looked at. Circles with one centre always have more.
pub(super) const SUSPECT_SLOPS: f32 = 16.0;

/// Which pairs are tangled. `apart` joins the centres of mass.
#[inline(always)]
pub(super) fn is_tangled<F: Float>(gap: F, cores: [F; 2], apart: V2<F>, compound: F::Mask) -> F::Mask {
    let nearness = F::pick(compound, gap.all(NEARNESS[1]), gap.all(NEARNESS[0]));
    (-gap).above(cores[0].most(cores[1]) * DEPTH) & apart.length().below((cores[0] + cores[1]) * nearness)
}

/// A direction for bodies with one centre to part in: another for each two heads, and the same on every run.
#[inline(always)]
pub(super) fn any_direction<L: Lanes>(l: L, heads: [L::F; 2]) -> V2<L::F> {
    let (mut slots, mut angles): ([Indices; 2], _) = (Default::default(), Column::default());
    l.store_indices(&mut slots[0], 0, heads[0]);
    l.store_indices(&mut slots[1], 0, heads[1]);
    for (angle, (&a, b)) in angles.0.iter_mut().zip(slots[0].iter().zip(slots[1])) {
        let mixed = (a.min(b).wrapping_mul(0x9E37_79B9) ^ a.max(b)).wrapping_mul(0x85EB_CA6B);
        // Half a turn more if the two come in the other order.
        *angle = (mixed >> 16 ^ u32::from(a > b) << 15) as f32 * (std::f32::consts::TAU / 65_536.0);
    }
    V2::from_angle(l.load(&angles, 0))
}
