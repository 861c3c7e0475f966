//! The halo: copies of other ranks' bodies around a rank's own.
//!
//! These *ghosts* are bodies of the rank's world. It holds the dynamic ones of later ranks, whose contacts with its own it
//! solves in its [turn](Cut), and the static and kinematic ones of any. Each step moves a ghost as it moves the body itself, so
//! the halo is only *renewed* when something may have come too near unseen.

mod ghosts;
mod handover;
mod sizes;

use std::time::{Duration, Instant};

use jostle::BodyId;
use jostle::distributed::packet::WarmStartRecord;
use jostle::distributed::{self, Cut, Link};

pub(crate) use sizes::Sizes;

use crate::Error;
use crate::decomposition::Decomposition;
use crate::ranks::Ranks;
use crate::rect::Rect;
use crate::subdomain::{Subdomain, in_order};

pub(crate) struct Halo {
    pub sizes: Sizes,
    /// In order.
    pub ghosts: Vec<BodyId>,
    /// How often the rank has given a body away.
    pub handovers: u64,
    /// By rank: the bodies that it was last told of, in order.
    sent: Vec<Vec<BodyId>>,
    lent: Vec<Link>,
    borrowed: Vec<Link>,
    /// The farthest that any body goes in the coming step, and has gone since the renewal.
    displacement: f64,
    travel: f64,
}

impl Halo {
    pub fn new(ranks: &Ranks, sizes: Sizes) -> Self {
        let (ghosts, handovers, lent, borrowed, displacement, travel) = Default::default();
        Self { sizes, ghosts, handovers, sent: vec![Vec::new(); ranks.count], lent, borrowed, displacement, travel }
    }

    pub fn cut<'a>(&'a self, ranks: &'a Ranks, decomposition: &Decomposition, ids: &'a [u64]) -> Cut<'a> {
        Cut {
            peers: ranks,
            cell: decomposition.cells[ranks.own].corners(),
            lent: &self.lent,
            borrowed: &self.borrowed,
            ids,
        }
    }

    /// The way that a body may go before its ghosts are looked at again. Half is kept for what cannot be foreseen.
    fn skin(&self) -> f64 {
        self.sizes.typical
    }

    /// Call before each step. Returns whether the halo will last through it. Collective.
    pub fn lasts(&mut self, ranks: &Ranks, subdomain: &Subdomain) -> bool {
        if ranks.count == 1 {
            return true;
        }
        let mut displacement = [subdomain.world.top_speed() * subdomain.world.settings().dt + fall(subdomain)];
        ranks.max(&mut displacement);
        (self.travel, self.displacement) = (self.travel + self.displacement.max(displacement[0]), displacement[0]);
        self.travel + self.displacement <= self.skin() / 2.0
    }

    /// Hands bodies to the ranks whose cells they have entered, and brings all ghosts up to date. Collective.
    ///
    /// `starts` are those that the rank's own bodies have come with. Returns the time that the engine took to list new pairs.
    pub fn renew(
        &mut self,
        ranks: &Ranks,
        subdomain: &mut Subdomain,
        decomposition: &Decomposition,
        mut starts: Vec<WarmStartRecord>,
    ) -> Result<Duration, Error> {
        let cell = decomposition.cells[ranks.own].clipped(subdomain.world.settings());
        let mut outer = self.near_sides(subdomain, cell);
        let handed_over = self.hand_over(ranks, subdomain, decomposition, &mut outer, &mut starts);
        // Every rank has to take part, whatever has failed.
        let exchanged = self.exchange_ghosts(ranks, subdomain, cell, &outer, &mut starts);
        let began = Instant::now();
        let started = handed_over.and(exchanged).and_then(|()| subdomain.set_starts(&starts));
        let elapsed = began.elapsed();
        self.travel = 0.0;
        ranks.agree(started).map(|()| elapsed)
    }

    /// Static ghosts otherwise stay, since each that comes may cost the world a sort.
    pub fn forget_old_cells(&mut self) {
        self.sent.iter_mut().for_each(Vec::clear);
    }

    /// From a body's box to the far side of its bounds, at most.
    fn search_margin(&self, subdomain: &Subdomain) -> f64 {
        2.0 * subdomain.largest + self.displacement
    }

    /// At least those of the rank's residents whose bounds are not within `cell`, in order.
    fn near_sides(&self, subdomain: &Subdomain, cell: Rect) -> Vec<BodyId> {
        let mut found = Vec::new();
        for beyond in cell.outskirts(self.search_margin(subdomain)) {
            distributed::search(&subdomain.world, beyond.corners(), false, |handle| found.push(handle));
        }
        in_order(found.into_iter().filter(|&handle| subdomain.owns(handle) && !subdomain[handle].is_pinned))
    }
}

/// What gravity adds to a displacement in one step, at most.
fn fall(subdomain: &Subdomain) -> f64 {
    let jostle::Settings { gravity: [x, y], dt, .. } = subdomain.world.settings();
    (x * x + y * y).sqrt() * dt * dt
}
