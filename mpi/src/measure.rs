//! Figures of the whole world.

use jostle::distributed::packet::Motion;
use jostle::{BodyKind, Energy};

use crate::{Error, World};

/// Counts over all ranks. Those that add up do so from when the world was built or loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The size of the communicator.
    pub ranks: u64,
    /// All bodies.
    pub bodies: u64,
    /// Convex pieces of the bodies that are not static.
    pub awake: u64,
    /// Pairs of pieces that touched in the last step.
    pub contacts: u64,
    /// The bodies of the rank that owns most.
    pub most_owned: u64,
    /// Copies of bodies on ranks that do not own them.
    pub ghosts: u64,
    /// Messages between neighbours.
    pub messages: u64,
    /// The length of those.
    pub bytes: u64,
    /// Times that a body changed owner.
    pub handovers: u64,
    /// Times that the plane was cut again.
    pub recuts: u64,
}

impl World {
    /// Counts what there is, and what has been sent. Collective.
    pub fn census(&self) -> Census {
        let moving = self.bodies().filter(|(_, body)| body.kind() != BodyKind::Static);
        let awake = moving.map(|(_, body)| body.pieces().count()).sum();
        let counts = [self.bodies().count(), awake, self.touching_pairs(), self.halo.ghosts.len()];
        let (mut counts, [messages, bytes]) = (counts.map(|count| count as u64), self.traffic);
        let (mut sent, mut most_owned) =
            ([messages, bytes, self.halo.handovers], [self.subdomain.residents().count() as i64]);
        self.ranks.sum(&mut counts);
        self.ranks.sum(&mut sent);
        self.ranks.max(&mut most_owned);
        let ([bodies, awake, contacts, ghosts], [messages, bytes, handovers], [most_owned]) =
            (counts, sent, most_owned.map(i64::cast_unsigned));
        let (ranks, recuts) = (self.ranks.count as u64, self.recuts);
        Census { ranks, bodies, awake, contacts, most_owned, ghosts, messages, bytes, handovers, recuts }
    }

    /// The last step's [`max_overlap`](jostle::Step::max_overlap) on any rank, and its
    /// [share](jostle::Step::max_overlap_share). Collective.
    pub fn max_overlap(&self) -> [f64; 2] {
        self.ranks.gather(self.max_overlap).into_iter().fold([0.0; 2], |max, next| if next > max { next } else { max })
    }

    /// The two points of one pair follow each other, and agree in all of this.
    fn touching_pairs(&self) -> usize {
        let (pairs, mut last) =
            (self.subdomain.world.contacts().map(|point| (point.a, point.b, point.normal, point.colour)), None);
        pairs.filter(|&pair| last.replace(pair) != Some(pair)).count()
    }

    /// A hash of every body's id, pose and motion, whichever rank has it. Collective.
    ///
    /// It is not [`jostle::World::hash`], which only one rank with all the bodies could work out.
    pub fn hash(&self) -> u64 {
        let own =
            self.subdomain.reported().map(|handle| hash(self.subdomain.motion(handle))).fold(0, u64::wrapping_add);
        self.ranks.gather(own).into_iter().fold(0, u64::wrapping_add)
    }

    /// The energy now. Collective.
    pub fn energy(&self) -> Result<Energy, Error> {
        Ok(self.share().energy())
    }
}

fn hash(Motion { id, position: [x, y], angle, velocity: [vx, vy], spin, .. }: Motion) -> u64 {
    // Adding zero makes the two zeros one.
    let words = [x, y, angle, vx.into(), vy.into(), spin.into()].map(|value| (value + 0.0).to_bits());
    std::iter::once(id).chain(words).fold(1, |hash, word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}
