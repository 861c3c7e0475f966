//! The limits on pairs, which keep a mistake from taking all memory, and why a world has met one.

use super::Broadphase;
use crate::error::{Error, ErrorKind};
use crate::geometry::{Aabb, Probe, nearest};
use crate::store::{Era, Flags, Store};

/// A world whose shapes overlap may have this many pairs, and so many more for each awake collider...
const ALLOWANCE: usize = 2_000_000;
const PER_COLLIDER: usize = 32;
/// ...and any other this many times as many.
const LENIENCE: usize = 16;
/// Colliders that are looked at to find the cause.
const SAMPLES: usize = 256;

/// Why boxes overlap.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    Overlap,
    Speed,
    Distance,
    Shape,
}

/// The pairs that any world may have.
pub(super) fn usual_limit(store: &Store) -> usize {
    ALLOWANCE + PER_COLLIDER * store.catalog.awake
}

impl Cause {
    /// Of a world with more than [`usual_limit`] pairs. It is judged from the state alone, so all runs agree.
    #[cold]
    pub fn find(store: &Store, broadphase: &Broadphase) -> Self {
        let (limit, stride) = (usual_limit(store), (store.layout().len() / SAMPLES) | 1);
        let mut pairs = [Self::Overlap, Self::Speed, Self::Distance, Self::Shape].map(|cause| (cause, 0));
        // Each pair is seen from both sides, so overlap is the cause once it explains a quarter of the limit.
        let is_heap = |pairs: &[(Self, usize)]| 2 * pairs[0].1 > limit;
        for slot in store.layout().slots().step_by(stride).filter(|&slot| store.flags(slot).has(Flags::LIVE)) {
            let mut visit = |other: usize, _: &mut Probe| {
                if store.should_collide(slot, other) && store.are_near(Era::Now, other, glam::Vec2::ZERO, slot) {
                    pairs[Self::of_pair(store, [slot, other]) as usize].1 += stride;
                }
            };
            let mut probe = Probe::at_rest(store.fat_aabb(slot));
            broadphase.tree.search(store, &mut probe, &mut visit);
            broadphase.statics.search(&mut probe, &mut visit);
            if is_heap(&pairs) || pairs.iter().any(|&(_, count)| count > 2 * LENIENCE * limit) {
                break;
            }
        }
        let likeliest = pairs.into_iter().max_by_key(|&(_, count)| count).map_or(Self::Shape, |(cause, _)| cause);
        if is_heap(&pairs) { Self::Overlap } else { likeliest }
    }

    fn of_pair(store: &Store, slots: [usize; 2]) -> Self {
        let radius = |slot: usize| store.catalog.collider[slot].bounding_radius;
        let is_blurred = |slot: usize| store.box_position(slot).abs().max_element() * Aabb::ROUNDING > radius(slot);
        let is_swept = |slot: usize| store.fat_aabb(slot).half_perimeter() > 6.0 * radius(slot);
        if nearest(&store.placed(slots[0]), &store.placed(slots[1])).separation < 0.0 {
            Self::Overlap
        } else if slots.into_iter().any(is_blurred) {
            Self::Distance
        } else if slots.into_iter().any(is_swept) {
            Self::Speed
        } else {
            Self::Shape
        }
    }

    pub fn limit(self, store: &Store) -> usize {
        usual_limit(store).saturating_mul(if self == Self::Overlap { 1 } else { LENIENCE })
    }

    pub fn error(self, store: &Store) -> Error {
        let reason = match self {
            Self::Overlap => "they overlap; are many bodies on one spot?",
            Self::Speed => "they move past each other by many times their size in a step; shorten `dt`",
            Self::Distance => {
                "they are too far from the rest of the world for their size; give them a world of their own"
            }
            Self::Shape => "the upright boxes around long, tilted, moving shapes overlap; make those of shorter parts",
        };
        let cause = format!("more than {} pairs of shapes lie near each other, because {reason}", self.limit(store));
        Error::new(ErrorKind::Limit, "step", cause)
    }
}
