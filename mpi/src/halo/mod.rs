//! The halo: copies of other ranks' bodies, several layers deep, around a rank's own.
//!
//! These *ghosts* are ordinary bodies of the rank's world. Those at the outer edge go wrong during a step, but the
//! step ends before that reaches the rank's own bodies, and then every ghost is put right by its owner. A body that
//! crosses a border was a ghost on the other side already, so changing owner is one field of the same message.

mod pack;
mod sizes;
mod survey;
mod unpack;

use std::time::Duration;

use jostle::BodyId;
use rustc_hash::FxHashMap;

pub(crate) use sizes::Sizes;
pub(crate) use survey::Reach;

use crate::Error;
use crate::parcel::{Parcel, Start};
use crate::part::Part;
use crate::ranks::Ranks;
use crate::split::Split;

/// Bodies that have just been loaded have no forces for the halo's edge, so their first halo is this much deeper.
const FIRST_DEPTH: f64 = 3.0;

/// Why the halo is renewed.
pub(crate) enum Occasion {
    /// Ghosts that have drifted off stay, since removing any costs the world a pass over its pairs.
    Step,
    /// They go.
    Review,
    /// The cells have changed, so any body may have to move.
    Recut,
    /// The world is new. These are the warm starts that the rank's own bodies keep.
    Start(Vec<Start>),
}

/// What this rank has sent to its neighbours.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traffic {
    pub messages: u64,
    pub bytes: u64,
    /// Bodies that changed owner.
    pub handovers: u64,
}

pub(crate) struct Halo {
    pub sizes: Sizes,
    pub ghosts: Vec<BodyId>,
    /// How many bodies the rank owns.
    pub owned: usize,
    pub traffic: Traffic,
    /// By neighbour: the bodies that it was last told of, in order.
    told: FxHashMap<usize, Vec<BodyId>>,
    /// The longest travel of any body in the coming step.
    travel: f64,
    /// This is the deep halo of a new world, whose outer ghosts need not linger.
    is_first: bool,
}

impl Halo {
    pub fn new(part: &Part, sizes: Sizes) -> Self {
        let (ghosts, traffic, told, travel) = Default::default();
        let owned = part.members().filter(|member| member.owner == part.rank).count();
        Self { sizes, ghosts, owned, traffic, told, travel, is_first: false }
    }

    /// How far this rank's bodies reach.
    pub fn survey(&mut self, part: &Part, split: &Split, occasion: &Occasion) -> Result<Reach, Error> {
        if split.cells.len() > 1 {
            self.travel = part.world.top_speed() * part.world.settings().dt;
        }
        Ok(Reach::of(part, split, self.candidates(part, split, occasion, 0.0)?.into_iter()))
    }

    /// At least those of the rank's bodies that come within `width` of another cell, in order.
    fn candidates(&self, part: &Part, split: &Split, occasion: &Occasion, width: f64) -> Result<Vec<BodyId>, Error> {
        if matches!(occasion, Occasion::Recut) {
            return Ok(part.members().map(|member| member.handle).filter(|&handle| part.owns(handle)).collect());
        }
        survey::near_borders(part, split, width + self.travel)
    }

    /// Trades one message with each neighbour, whatever fails. `reach` is the largest of all ranks.
    ///
    /// Returns the time that the engine took to list the new pairs.
    pub fn renew(
        &mut self,
        ranks: &Ranks,
        part: &mut Part,
        split: &Split,
        reach: Reach,
        occasion: Occasion,
    ) -> Result<Duration, Error> {
        let loaded = matches!(&occasion, Occasion::Start(_));
        let width = reach.past_home + self.sizes.depth * if loaded { FIRST_DEPTH } else { 1.0 };
        let neighbours = split.neighbours(ranks.own, width + reach.past_owner);
        let mut packed = self.pack(part, split, &neighbours, width, occasion);
        let mut parcels = packed.as_mut().map(|packed| std::mem::take(&mut packed.parcels)).unwrap_or_default();
        parcels.resize_with(neighbours.len(), Parcel::default);
        let outgoing: Vec<_> = neighbours.iter().copied().zip(parcels.into_iter().map(Parcel::into_bytes)).collect();
        self.traffic.messages += outgoing.len() as u64;
        self.traffic.bytes += outgoing.iter().map(|(_, bytes)| bytes.len() as u64).sum::<u64>();
        let incoming = ranks.trade(&outgoing, &neighbours);
        self.unpack(part, packed?.kept, &incoming)
    }

    /// The rank's own bodies that are ghosts elsewhere, in order.
    pub fn shown(&self, part: &Part) -> Vec<BodyId> {
        pack::in_order(self.told.values().flatten().copied().filter(|&handle| part.owns(handle)))
    }
}
