//! Bodies that lie deep in each other, as those do that are made on one spot.
//!
//! The axis of least overlap fails them. Equal boxes all choose the same one and jam in a row, and the colliders of a
//! compound push opposite ways. So they part along the line between their centres of mass, on which all colliders
//! agree.

use super::{Kernel, PairLanes, Side};
use crate::geometry::{Manifold, NO_POINT};
use crate::simd::{Column, Float, Indices, Lanes, Mask, V2, set_bits};

/// Overlap, as a share of the larger inner radius, from which colliders are tangled...
const DEPTH: f32 = 0.9;
/// ...if their bodies' centres are within this share of the sum of those radii: for lone colliders, and with a
/// compound.
const NEARNESS: [f32; 2] = [0.25, 2.5];
/// Slops of overlap below which no pair is looked at. Circles with one centre always have more.
pub(super) const SUSPECT_SLOPS: f32 = 16.0;

impl Kernel<'_> {
    /// Gives a normal to circles with one centre, and a better one to pairs that are tangled.
    #[inline(always)]
    pub(super) fn untangle<L: Lanes>(
        &mut self,
        l: L,
        lanes: &PairLanes,
        [a, b]: [&Side<L::F>; 2],
        apart: V2<L::F>,
        manifold: &mut Manifold<L::F>,
    ) {
        let (colliders, slop) = (&self.stage.store.catalog.collider, a.slop.min(b.slop));
        let inner_radii =
            [l.gather(colliders, 0, &lanes.slots[0], 0)[1], l.gather(colliders, 0, &lanes.slots[1], 0)[1]];
        let (centres, compound) = (apart - b.arm + a.arm, (a.arm.dot(a.arm) + b.arm.dot(b.arm)).positive());
        let free = !(lanes.immovable[0] | lanes.immovable[1] | lanes.special);
        let tangled = l.mask(if self.stage.request.manifolds { free } else { 0 })
            & (-manifold.separation).above(slop * SUSPECT_SLOPS)
            & is_tangled(manifold.separation, inner_radii, centres, compound);
        let replaced = tangled | !manifold.normal.dot(manifold.normal).positive();
        if replaced.bits() & lanes.used == 0 {
            return;
        }
        let roots = lanes.slots.map(|slots| {
            Column(
                slots
                    .map(|slot| self.stage.home(slot))
                    .map(|(stage, slot)| f32::from_bits(stage.store.root(slot) as u32)),
            )
        });
        let (distance, any) = (centres.length(), any_direction(l, [l.load(&roots[0], 0), l.load(&roots[1], 0)]));
        let normal = V2::select(distance.above(slop * 0.01), centres * distance.inverse(), any);
        manifold.normal = V2::select(replaced, normal.unrotate(a.turn), manifold.normal);
        manifold.points[0] =
            V2::select(tangled, (centres * l.splat(-0.5) - b.arm).unrotate(a.turn), manifold.points[0]);
        manifold.separations[0] = L::F::select(tangled, manifold.separation, manifold.separations[0]);
        manifold.separations[1] = L::F::select(tangled, l.splat(NO_POINT), manifold.separations[1]);
        // Impulses that a jam builds up would become speed when it breaks.
        for lane in set_bits(tangled.bits() & lanes.loaded & lanes.used) {
            self.pairs[lanes.pairs[lane] as usize].impulses = [0.0; 4];
        }
    }
}

/// Which pairs are tangled. `apart` joins the centres of mass.
#[inline(always)]
fn is_tangled<F: Float>(separation: F, inner_radii: [F; 2], apart: V2<F>, compound: F::Mask) -> F::Mask {
    let nearness = F::select(compound, separation.all(NEARNESS[1]), separation.all(NEARNESS[0]));
    (-separation).above(inner_radii[0].max(inner_radii[1]) * DEPTH)
        & apart.length().below((inner_radii[0] + inner_radii[1]) * nearness)
}

/// A direction for bodies with one centre to part in: another for each two roots, and the same on every run.
#[inline(always)]
pub(crate) fn any_direction<L: Lanes>(l: L, roots: [L::F; 2]) -> V2<L::F> {
    let (mut slots, mut angles): ([Indices; 2], _) = (Default::default(), Column::default());
    l.store_indices(&mut slots[0], 0, roots[0]);
    l.store_indices(&mut slots[1], 0, roots[1]);
    for (angle, (&a, b)) in angles.0.iter_mut().zip(slots[0].iter().zip(slots[1])) {
        let mixed = (a.min(b).wrapping_mul(0x9E37_79B9) ^ a.max(b)).wrapping_mul(0x85EB_CA6B);
        // Half a turn more if the two come in the other order.
        *angle = (mixed >> 16 ^ u32::from(a > b) << 15) as f32 * (std::f32::consts::TAU / 65_536.0);
    }
    V2::from_angle(l.load(&angles, 0))
}
