//! Making a world from bodies that are spread over the ranks in any way.

use jostle::{Body, BodyKind, ErrorKind, Scene, Settings};
use mpi::traits::Communicator;
use rustc_hash::FxHashMap;

use crate::decomposition::Decomposition;
use crate::halo::Sizes;
use crate::packet::{ALL_RANKS, Motion, Packet, WarmStartRecord};
use crate::ranks::Ranks;
use crate::subdomain::{self, Subdomain};
use crate::{Error, World, rows, support};

/// Bodies that a rank sends off in one round, which bounds the memory on the way.
const ROUND_BODIES: usize = 4096;
/// Bodies after which the scratch world is emptied.
const SCRATCH_BODIES: usize = 256;

struct Waiting {
    motion: Motion,
    centre: [f64; 2],
    radius: f32,
    kind: BodyKind,
}

#[derive(Default)]
struct Round {
    bodies: Vec<Waiting>,
    /// Of the same bodies. A scene holds them in half the room.
    definitions: Scene,
    /// Of the contacts that these bodies keep.
    starts: Vec<WarmStartRecord>,
}

/// Collects each rank's share of the bodies, and makes a [`World`] of them.
pub struct Builder {
    pub(crate) ranks: Ranks,
    rounds: Vec<Round>,
    /// Checks and measures each body. It is never stepped.
    scratch: jostle::World,
    refusal: Option<Error>,
}

impl Builder {
    /// A builder without bodies, on a copy of `communicator`. Collective.
    pub fn new(communicator: &impl Communicator) -> Self {
        let (rounds, scratch, refusal) = Default::default();
        Self { ranks: Ranks::new(communicator), rounds, scratch, refusal }
    }

    /// Adds a body under an id that no other has. Any one rank may add it, wherever it lies.
    ///
    /// If the body is refused, [`build`](Self::build) says so on all ranks.
    pub fn add(&mut self, id: u64, body: Body) {
        if self.rounds.last().is_none_or(|round| round.bodies.len() >= ROUND_BODIES) {
            self.rounds.push(Round::default());
        }
        self.accept(id, body);
    }

    /// Adds a block of a checkpoint.
    pub(crate) fn add_packet(&mut self, packet: Packet) -> Result<(), Error> {
        if packet.motions.len() != packet.definitions.len() {
            return Err(Error::damaged("its bodies and their states differ in number"));
        }
        self.rounds.push(Round { starts: packet.starts, ..Round::default() });
        for (motion, body) in packet.motions.iter().zip(packet.definitions) {
            self.accept(motion.id, motion.applied_to(body));
        }
        Ok(())
    }

    /// Adds a body to the last round. After one refusal, no more bodies are looked at.
    fn accept(&mut self, id: u64, body: Body) {
        if self.refusal.is_some() {
            return;
        }
        let measured = self.measure(id, &body).map_err(|error| self.refusal = Some(error));
        if let (Ok(waiting), Some(round)) = (measured, self.rounds.last_mut()) {
            round.bodies.push(waiting);
            round.definitions.add(subdomain::at_rest(body));
        }
    }

    fn measure(&mut self, id: u64, body: &Body) -> Result<Waiting, Error> {
        support::check_body(id, body)?;
        if self.scratch.body_count() == SCRATCH_BODIES {
            self.scratch = jostle::World::default();
        }
        let handle = self.scratch.add(body).map_err(Error::of_body(id))?;
        let measured = self.scratch.body(handle)?;
        // The position as it was given, not as it comes back from the centre of mass.
        let motion = Motion { position: body.position, ..Motion::new(id, measured, ALL_RANKS) };
        let (centre, radius) = (measured.centre(), subdomain::bounding_radius(measured));
        Ok(Waiting { motion, centre, radius, kind: body.kind })
    }

    /// Splits the plane, and moves each body to the rank that owns its place. Collective, with the same `settings`.
    ///
    /// Bodies never sleep, whatever the settings say. Each rank steps on one thread until [`World::set_threads`].
    pub fn build(self, settings: Settings) -> Result<World, Error> {
        self.build_at(settings, 0)
    }

    pub(crate) fn build_at(mut self, settings: Settings, steps: u64) -> Result<World, Error> {
        let empty = self.empty_subdomain(settings);
        let mut subdomain = self.ranks.agree(empty)?;
        self.check_ids()?;
        let dynamic = self.waiting().filter(|body| body.kind == BodyKind::Dynamic);
        let sizes = Sizes::new(&self.ranks, subdomain.world.settings(), dynamic.map(|body| body.radius));
        let owned = self.waiting().filter(|body| !sizes.is_wide(body.radius));
        let decomposition =
            Decomposition::new(&self.ranks, &mut owned.map(|body| body.centre).collect::<Vec<_>>(), sizes.depth, None);

        let (mut round_count, mut starts) = ([self.rounds.len() as i64], Vec::new());
        self.ranks.max(&mut round_count);
        self.rounds.resize_with(round_count[0] as usize, Round::default);
        for round in self.rounds {
            let packets = round.sort(&decomposition, &sizes);
            let delivered = deliver(&self.ranks, packets, &mut subdomain, &mut starts);
            self.ranks.agree(delivered)?;
        }
        World::new(self.ranks, subdomain, decomposition, sizes, starts, steps)
    }

    fn empty_subdomain(&mut self, settings: Settings) -> Result<Subdomain, Error> {
        let text = Scene::new(settings.clone()).to_json().into_bytes();
        if self.ranks.broadcast(text.clone()) != text {
            let message = format!("world: rank {} has other settings than rank 0", self.ranks.own);
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        support::check_settings(&settings)?;
        self.refusal.take().map_or_else(|| Subdomain::new(settings.sleep(false), self.ranks.own), Err)
    }

    fn waiting(&self) -> impl Iterator<Item = &Waiting> {
        self.rounds.iter().flat_map(|round| &round.bodies)
    }

    fn check_ids(&self) -> Result<(), Error> {
        let mut ids: Vec<_> = self.waiting().map(|body| body.motion.id).collect();
        ids.sort_unstable();
        let (mut last, mut repeated) = (None, None);
        rows::merge(
            &self.ranks,
            ids.into_iter(),
            |&id| id,
            |id| {
                repeated = repeated.or(last.replace(id).filter(|&last| last == id));
            },
        );
        self.ranks.agree(repeated.map_or(Ok(()), |id| Err(subdomain::repeated(id))))
    }
}

impl Round {
    /// A packet for each rank.
    fn sort(self, decomposition: &Decomposition, sizes: &Sizes) -> Vec<Packet> {
        let mut packets: Vec<_> = decomposition.cells.iter().map(|_| Packet::default()).collect();
        let mut owners = FxHashMap::default();
        for (Waiting { motion, centre, radius, .. }, definition) in
            self.bodies.into_iter().zip(self.definitions.bodies())
        {
            let rank = decomposition.owner(centre);
            let (owner, holders) = if sizes.is_wide(radius) {
                (ALL_RANKS, &mut packets[..])
            } else {
                (rank as u32, &mut packets[rank..=rank])
            };
            for packet in holders {
                packet.motions.push(Motion { owner, ..motion });
                packet.definitions.push(definition.clone());
            }
            owners.extend((!self.starts.is_empty()).then_some((motion.id, rank)));
        }
        for start in self.starts {
            owners.get(&start.keeper).into_iter().for_each(|&rank| packets[rank].starts.push(start));
        }
        packets
    }
}

/// Sends each rank its packet, and adds the bodies of those that come. Collective.
fn deliver(
    ranks: &Ranks,
    mut packets: Vec<Packet>,
    subdomain: &mut Subdomain,
    starts: &mut Vec<WarmStartRecord>,
) -> Result<(), Error> {
    let own = std::mem::take(&mut packets[ranks.own]);
    let filled = packets.into_iter().enumerate().filter(|(_, packet)| !packet.motions.is_empty());
    let outgoing: Vec<_> = filled.map(|(rank, packet)| (rank, packet.into_bytes())).collect();
    let incoming = ranks.exchange(&outgoing, &ranks.senders(outgoing.iter().map(|&(rank, _)| rank)));
    for packet in std::iter::once(Ok(own)).chain(incoming.iter().map(|bytes| Packet::from_bytes(bytes))) {
        let packet = packet?;
        for (motion, body) in packet.motions.iter().zip(packet.definitions) {
            subdomain.add(motion, body)?;
        }
        starts.extend(packet.starts);
    }
    Ok(())
}
