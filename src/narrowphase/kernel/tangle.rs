//! Bodies that lie deep in each other, as those do that are made on one spot.
//!
//! The axis of least overlap fails them. Equal boxes all choose the same one and jam in a row, and the pieces of a
//! compound push opposite ways. So they part along the line between their centres of mass, on which all pieces agree.

use super::{Collider, Selection, Side};
use crate::geometry::{Manifold, NO_POINT};
use crate::lanes::{Column, Float, Indices, Lanes, Mask, V2, set_bits};
use crate::narrowphase::Detail;

/// Overlap, as a share of the larger inner radius, from which pieces are tangled...
const DEPTH: f32 = 0.9;
/// ...if their bodies' centres are within this share of the sum of those radii: for lone pieces, and with a compound.
const NEARNESS: [f32; 2] = [0.25, 2.5];
/// Slops of overlap below which no pair is looked at. Circles with one centre always have more.
pub(super) const SUSPECT_SLOPS: f32 = 16.0;

impl Collider<'_> {
    /// Gives a normal to circles with one centre, and a better one to pairs that are tangled.
    #[inline(always)]
    pub(super) fn untangle<L: Lanes>(
        &mut self,
        l: L,
        selection: &Selection,
        [a, b]: [&Side<L::F>; 2],
        apart: V2<L::F>,
        manifold: &mut Manifold<L::F>,
    ) {
        let (parts, slop) = (&self.stage.store.catalog.part, a.slop.least(b.slop));
        let cores = [l.gather(parts, 0, &selection.slots[0], 0)[1], l.gather(parts, 0, &selection.slots[1], 0)[1]];
        let (centres, compound) = (apart - b.arm + a.arm, (a.arm.dot(a.arm) + b.arm.dot(b.arm)).positive());
        let free = !(selection.immovable[0] | selection.immovable[1] | selection.special);
        let tangled = l.mask(if self.stage.detail == Detail::Manifold { free } else { 0 })
            & (-manifold.gap).above(slop * SUSPECT_SLOPS)
            & is_tangled(manifold.gap, cores, centres, compound);
        let replaced = tangled | !manifold.normal.dot(manifold.normal).positive();
        if replaced.bits() & selection.used == 0 {
            return;
        }
        let (distance, any) = (centres.length(), any_direction(l, [a.head, b.head]));
        let normal = V2::pick(distance.above(slop * 0.01), centres * distance.inverse(), any);
        manifold.normal = V2::pick(replaced, normal.unrotate(a.turn), manifold.normal);
        manifold.points[0] = V2::pick(tangled, (centres * l.splat(-0.5) - b.arm).unrotate(a.turn), manifold.points[0]);
        manifold.gaps[0] = L::F::pick(tangled, manifold.gap, manifold.gaps[0]);
        manifold.gaps[1] = L::F::pick(tangled, l.splat(NO_POINT), manifold.gaps[1]);
        // Impulses that a jam builds up would become speed when it breaks.
        for lane in set_bits(tangled.bits() & selection.loaded & selection.used) {
            self.pairs[selection.pairs[lane] as usize].impulses = [0.0; 4];
        }
    }
}

/// Which pairs are tangled. `apart` joins the centres of mass.
#[inline(always)]
fn is_tangled<F: Float>(gap: F, cores: [F; 2], apart: V2<F>, compound: F::Mask) -> F::Mask {
    let nearness = F::pick(compound, gap.all(NEARNESS[1]), gap.all(NEARNESS[0]));
    (-gap).above(cores[0].most(cores[1]) * DEPTH) & apart.length().below((cores[0] + cores[1]) * nearness)
}

/// A direction for bodies with one centre to part in: another for each two heads, and the same on every run.
#[inline(always)]
pub(crate) fn any_direction<L: Lanes>(l: L, heads: [L::F; 2]) -> V2<L::F> {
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
