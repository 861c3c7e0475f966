//! Which of a rank's bodies each other rank needs, and the exchange of those.

use bytemuck::{Pod, Zeroable};
use jostle::distributed::packet::{Packet, WarmStartRecord};
use jostle::distributed::{self, Link};
use jostle::{BodyId, BodyKind, Model};
use rustc_hash::FxHashSet;

use super::{Halo, fall};
use crate::Error;
use crate::ranks::{Ranks, turn_of};
use crate::rect::Rect;
use crate::subdomain::{Subdomain, holds, in_order};

/// Where a rank's free bodies are during the coming step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Territory {
    /// Its cell, and what its residents take up beyond that.
    residents: Rect,
    /// Only the last rank has any, so they meet no ghosts but walls.
    pinned: Rect,
}

impl Halo {
    /// `outer` has all residents that stick out of `cell`. Ghosts bring the `starts` that they keep.
    pub(super) fn exchange_ghosts(
        &mut self,
        ranks: &Ranks,
        subdomain: &mut Subdomain,
        cell: Rect,
        outer: &[BodyId],
        starts: &mut Vec<WarmStartRecord>,
    ) -> Result<(), Error> {
        let roaming = subdomain.roaming();
        let cover = |bodies: &[BodyId], least| {
            bodies.iter().filter(|&&it| subdomain.is_free(it)).map(|&it| subdomain.bounds(it)).fold(least, Rect::union)
        };
        let territories =
            ranks.gather(Territory { residents: cover(outer, cell), pinned: cover(&roaming, Rect::EMPTY) });
        let mut packets = Vec::new();
        self.lent.clear();
        for (rank, territory) in territories.into_iter().enumerate() {
            let needed =
                if rank == ranks.own { Vec::new() } else { self.needed_by(rank, territory, subdomain, &roaming) };
            packets.push(packet(subdomain, &needed, &self.sent[rank], starts));
            self.lent.extend(link(subdomain, rank, &needed));
            self.sent[rank] = needed;
        }
        self.lent.sort_by_key(|link| turn_of(link.rank));
        self.receive(ranks.deliver(packets), subdomain, starts)
    }

    /// In order.
    fn needed_by(&self, rank: usize, territory: Territory, subdomain: &Subdomain, roaming: &[BodyId]) -> Vec<BodyId> {
        let (settings, is_earlier) = (subdomain.world.settings(), turn_of(rank) < turn_of(subdomain.rank as usize));
        // A hit can give a body at rest twice the greatest speed. The rigid model then only keeps it out of walls.
        let gap = 2.0 * (self.skin() + fall(subdomain));
        let to_walls = gap + 4.0 * self.displacement;
        let to_free = if settings.model == Model::Rigid { gap } else { to_walls };

        let stays = |&handle: &BodyId| subdomain.owns(handle) && subdomain.body(handle).kind() == BodyKind::Static;
        let mut needed = Vec::from_iter(self.sent[rank].iter().copied().filter(stays));
        for (region, takes_free) in [(territory.residents, is_earlier), (territory.pinned, false)] {
            for image in region.images(settings) {
                let mut consider = |handle: BodyId, is_free: bool| {
                    let is_near = |reach| subdomain.bounds(handle).separation(&image) <= reach;
                    let is_wanted = subdomain.owns(handle) && subdomain.is_free(handle) == is_free;
                    needed.extend((is_wanted && is_near(if is_free { to_free } else { to_walls })).then_some(handle));
                };
                for (is_free, reach) in [(false, to_walls)].into_iter().chain(takes_free.then_some((true, to_free))) {
                    let around = image.grown(reach + self.search_margin(subdomain));
                    distributed::search(&subdomain.world, around.corners(), !is_free, |handle| {
                        consider(handle, is_free)
                    });
                    roaming.iter().for_each(|&handle| consider(handle, is_free));
                }
            }
        }
        in_order(needed)
    }

    fn receive(
        &mut self,
        incoming: Vec<(usize, Result<Packet, jostle::Error>)>,
        subdomain: &mut Subdomain,
        starts: &mut Vec<WarmStartRecord>,
    ) -> Result<(), Error> {
        let mut ghosts = Vec::new();
        self.borrowed.clear();
        for (rank, packet) in incoming {
            let packet = packet?;
            for (motion, body) in packet.motions.iter().zip(packet.definitions) {
                match subdomain.handle(motion.id) {
                    Some(handle) => subdomain.set_owner(handle, motion.owner),
                    None => subdomain.add(motion, body)?,
                }
            }
            let unknown = |id| Error::damaged(format_args!("bodies[{id}] came without a shape"));
            let listed = packet.ids.iter().map(|&id| subdomain.handle(id).ok_or_else(|| unknown(id)));
            let listed: Vec<_> = listed.collect::<Result<_, _>>()?;
            self.borrowed.extend(link(subdomain, rank, &listed));
            ghosts.extend(listed);
            starts.extend(packet.starts);
        }
        for old in std::mem::replace(&mut self.ghosts, in_order(ghosts)) {
            if !holds(&self.ghosts, old) && subdomain.owner(old).is_some_and(|owner| owner != subdomain.rank) {
                subdomain.remove(old)?;
            }
        }
        Ok(())
    }
}

/// It defines the bodies that are not `known`.
fn packet(subdomain: &Subdomain, bodies: &[BodyId], known: &[BodyId], starts: &[WarmStartRecord]) -> Packet {
    let mut packet = Packet { ids: bodies.iter().map(|&handle| subdomain.id(handle)).collect(), ..Packet::default() };
    bodies.iter().filter(|&&handle| !holds(known, handle)).for_each(|&handle| subdomain.pack(handle, &mut packet));
    let new = FxHashSet::from_iter(packet.motions.iter().map(|motion| motion.id));
    if !new.is_empty() {
        packet.starts.extend(starts.iter().filter(|start| new.contains(&start.keeper)));
    }
    packet
}

fn link(subdomain: &Subdomain, rank: usize, bodies: &[BodyId]) -> Option<Link> {
    let bodies = Vec::from_iter(bodies.iter().copied().filter(|&handle| subdomain.is_free(handle)));
    (!bodies.is_empty()).then_some(Link { rank, bodies })
}
