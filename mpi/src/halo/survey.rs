//! Finding the bodies near a rank's borders, and how far they reach across.

use jostle::{BodyId, QueryFilter};

use crate::Error;
use crate::part::Part;
use crate::rect::Rect;
use crate::split::Split;

/// The engine's limit on a coordinate.
const FARTHEST: f64 = 1e9;

/// One of the rank's own bodies.
pub(super) struct Borderer {
    pub handle: BodyId,
    /// Holds it through the coming step.
    pub bounds: Rect,
    /// The rank whose cell its centre is in.
    pub home: usize,
}

impl Borderer {
    pub fn new(part: &Part, split: &Split, handle: BodyId) -> Self {
        let body = part.body(handle);
        let (centre, travel) = (body.centre(), body.velocity().map(|speed| speed * part.world.settings().dt));
        Self { handle, bounds: Rect::swept(centre, part[handle].radius.into(), travel), home: split.owner(centre) }
    }

    pub fn is_near(&self, split: &Split, rank: usize, width: f64) -> bool {
        self.bounds.gap(&split.cells[rank]) <= width
    }
}

/// How far bodies stick out of cells during the coming step, at most.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reach {
    /// Dynamic ones, out of the cell of their next owner. That rank needs ghosts so far out.
    pub past_home: f64,
    /// Any, out of the cell of their present owner. That rank has news for ranks so far away.
    pub past_owner: f64,
}

impl Reach {
    pub(super) fn of(part: &Part, split: &Split, bodies: impl Iterator<Item = BodyId>) -> Self {
        bodies.fold(Self::default(), |reach, handle| {
            let Borderer { bounds, home, .. } = Borderer::new(part, split, handle);
            let dynamic = part.is_dynamic(handle);
            Self {
                past_home: reach.past_home.max(if dynamic { bounds.overhang(&split.cells[home]) } else { 0.0 }),
                past_owner: reach.past_owner.max(bounds.overhang(&split.cells[part.rank as usize])),
            }
        })
    }
}

/// The rank's own bodies that are outside its cell or within `margin` of that, in order.
///
/// A body whose filter lets it meet nothing is never found, and no other rank needs it.
pub(super) fn near_borders(part: &Part, split: &Split, margin: f64) -> Result<Vec<BodyId>, Error> {
    let mut found = Vec::new();
    for beyond in split.cells[part.rank as usize].outskirts(margin) {
        let [min, max] = [beyond.min, beyond.max].map(|corner| corner.map(|at| at.clamp(-FARTHEST, FARTHEST)));
        found.extend(part.world.bodies_in_box(min, max, QueryFilter::default().sensors(true))?);
    }
    found.retain(|&handle| part.owns(handle));
    found.sort_unstable();
    found.dedup();
    Ok(found)
}
