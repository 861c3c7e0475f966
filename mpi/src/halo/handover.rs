//! Giving bodies to the ranks whose cells they have entered. Each takes along what all its contacts remember, wherever those
//! were solved.

use jostle::BodyId;
use jostle::distributed::Peers;
use jostle::distributed::packet::{self, Packet, WarmStartRecord};
use rustc_hash::FxHashMap;

use super::Halo;
use crate::Error;
use crate::decomposition::Decomposition;
use crate::ranks::Ranks;
use crate::rect::Rect;
use crate::subdomain::{Subdomain, in_order};

/// Share of the skin by which a centre must have left its cell, so that one that rests on a cut keeps its owner.
const HYSTERESIS: f64 = 0.25;

impl Halo {
    /// `outer` has all bodies that may have left. Those that come are added to it, and their warm starts to `starts`.
    pub(super) fn hand_over(
        &mut self,
        ranks: &Ranks,
        subdomain: &mut Subdomain,
        decomposition: &Decomposition,
        outer: &mut Vec<BodyId>,
        starts: &mut Vec<WarmStartRecord>,
    ) -> Result<(), Error> {
        let (cell, centre) = (decomposition.cells[ranks.own], |handle| subdomain.body(handle).centre());
        let has_left =
            |&handle: &BodyId| cell.separation(&Rect::swept(centre(handle), 0.0, [0.0; 2])) > HYSTERESIS * self.skin();
        let leaving = Vec::from_iter(outer.iter().copied().filter(has_left));
        let mut count = [leaving.len() as u64];
        ranks.sum(&mut count);
        if count == [0] {
            return Ok(());
        }
        let homes = Vec::from_iter(leaving.iter().map(|&handle| decomposition.owner(centre(handle))));
        let mut packets = Vec::from_iter((0..ranks.count).map(|_| Packet::default()));
        let home_of = FxHashMap::from_iter(leaving.iter().map(|&handle| subdomain.id(handle)).zip(&homes));
        for &start in self.recall_starts(ranks, subdomain).iter().chain(&subdomain.starts(&leaving)).chain(&*starts) {
            home_of.get(&start.keeper).into_iter().for_each(|&&home| packets[home].starts.push(start));
        }
        self.handovers += leaving.len() as u64;
        let given = leaving.into_iter().zip(&homes).try_for_each(|(handle, &home)| {
            subdomain.set_owner(handle, home as u32);
            subdomain.pack(handle, &mut packets[home]);
            // A wall stays as a ghost, with its contacts. A free body's now belong to other regions, or to other ranks.
            self.ghosts.push(handle);
            if subdomain.is_free(handle) { subdomain.remove(handle) } else { Ok(()) }
        });
        let taken =
            ranks.deliver(packets).into_iter().try_for_each(|(_, packet)| take(subdomain, packet?, outer, starts));
        outer.retain(|&handle| subdomain.owns(handle));
        given.and(taken)
    }

    /// Sends the warm starts of the ghosts to their owners, and returns those that come.
    fn recall_starts(&self, ranks: &Ranks, subdomain: &Subdomain) -> Vec<WarmStartRecord> {
        let starts = subdomain.starts(&in_order(self.borrowed.iter().flat_map(|link| link.bodies.iter().copied())));
        let owner =
            |start: &WarmStartRecord| subdomain.handle(start.keeper).map(|handle| subdomain[handle].owner as usize);
        let message = |rank| {
            let own = Vec::from_iter(starts.iter().copied().filter(|start| owner(start) == Some(rank)));
            (rank, bytemuck::cast_slice(&own).to_vec())
        };
        let outgoing = Vec::from_iter(self.borrowed.iter().map(|link| message(link.rank)));
        let incoming = ranks.exchange(&outgoing, &Vec::from_iter(self.lent.iter().map(|link| link.rank)));
        incoming.iter().flat_map(|bytes| packet::records(bytes)).collect()
    }
}

fn take(
    subdomain: &mut Subdomain,
    packet: Packet,
    outer: &mut Vec<BodyId>,
    starts: &mut Vec<WarmStartRecord>,
) -> Result<(), Error> {
    starts.extend(packet.starts);
    for (motion, body) in packet.motions.iter().zip(packet.definitions) {
        match subdomain.handle(motion.id) {
            Some(wall) if !subdomain.is_free(wall) => subdomain.set_owner(wall, motion.owner),
            ghost => {
                ghost.map_or(Ok(()), |ghost| subdomain.remove(ghost))?;
                subdomain.add(motion, body)?;
            }
        }
        outer.extend(subdomain.handle(motion.id));
    }
    Ok(())
}
