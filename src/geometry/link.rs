//! Links of a chain that bend only gently from their neighbours.
//!
//! A fast body in a hollow heads straight for the end of some link ahead, which the links between will turn it away
//! from. To meet that end would be a bump on a smooth surface, so the body meets the link's face instead.

use super::{Manifold, Meeting};
use crate::lanes::{Float, V2};

/// Times the motion within which a hit on a link's end is foreseen. The solver looks a little past a step.
const FORESIGHT: f32 = 1.5;
/// Slops by which a shape may lie behind the line of a link that it has not reached.
const DEPTH: f32 = 4.0;
/// The sine of the angle within which a normal counts as the face's: across a gap, and in overlap, where the join's
/// own bend must stay.
const ON_FACE: [f32; 2] = [0.02, 0.3];

/// The normal of the link's face from A towards B, or zero where neither shape is such a link.
#[inline(always)]
pub(super) fn facing<F: Float>(meeting: &Meeting<F>, link: V2<F>) -> V2<F> {
    link.negated_if(link.dot(meeting.position).negative())
}

/// Where `found` is a hit on a link's end, by a shape that is about clear of its `face`. The cores are
/// `gap` apart along that.
#[inline(always)]
pub(super) fn is_bump<F: Float>(meeting: &Meeting<F>, found: &Manifold<F>, face: V2<F>, gap: F) -> F::Mask {
    let closing = -found.normal.dot(meeting.motion);
    let hits = found.gap.below(closing * FORESIGHT) & closing.above(-face.dot(meeting.motion));
    let allowed = F::pick(found.gap.positive(), gap.all(ON_FACE[0]), gap.all(ON_FACE[1]));
    hits & face.cross(found.normal).magnitude().above(allowed) & is_clear(meeting, gap)
}

/// Where a shape sticks through the chain at a join, and the two links would only push it at each other.
#[inline(always)]
pub(super) fn is_skewered<F: Float>(meeting: &Meeting<F>, found: &Manifold<F>, face: V2<F>, gap: F) -> F::Mask {
    found.gap.negative() & face.cross(found.normal).magnitude().above(gap.all(ON_FACE[1])) & !is_clear(meeting, gap)
}

#[inline(always)]
fn is_clear<F: Float>(meeting: &Meeting<F>, gap: F) -> F::Mask {
    (gap - (meeting.radius_a + meeting.radius_b) + meeting.slop * DEPTH).positive()
}

/// Puts the contact with the face in place of a bump. It pushes no overlap out: the link under the shape does that.
#[inline(always)]
pub(super) fn smooth<F: Float>(found: &mut Manifold<F>, bump: F::Mask, mut on_face: Manifold<F>) {
    on_face.gap = on_face.gap.most(found.gap.least(found.gap.all(0.0)));
    on_face.gaps = [on_face.gaps[0].at_least_zero(), on_face.gaps[1].at_least_zero()];
    found.replace(bump, &on_face);
    found.grazing = found.grazing & !bump;
}
