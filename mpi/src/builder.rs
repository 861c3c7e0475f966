//! Making a world from bodies that are spread over the ranks in any way.

use jostle::distributed::packet::{self, Motion, Packet, WarmStartRecord};
use jostle::distributed::{self, Globals};
use jostle::{Body, ErrorKind, Fill, Scene, Settings};
use mpi::traits::Communicator;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::decomposition::Decomposition;
use crate::halo::Sizes;
use crate::ranks::Ranks;
use crate::subdomain::{self, ALL_RANKS, PINNED, Subdomain};
use crate::{Error, World, rows, support};

/// Bodies that a rank sends off in one round, which bounds the memory on the way.
pub(crate) const ROUND_BODIES: usize = 4096;
/// Bodies after which the scratch world is emptied.
const SCRATCH_BODIES: usize = 256;
/// In the choice of a typical size, a source counts as so many bodies on each rank.
const SOURCE_BODIES: u64 = 1000;

struct Waiting {
    motion: Motion,
    centre: [f64; 2],
    radius: f32,
    is_free: bool,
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
    globals: Globals,
    /// Checks and measures each body. It is never stepped.
    scratch: jostle::World,
    refusal: Option<Error>,
}

impl Builder {
    /// A builder without bodies, on a copy of `communicator`. Collective.
    pub fn new(communicator: &impl Communicator) -> Self {
        let (rounds, globals, scratch, refusal) = Default::default();
        Self { ranks: Ranks::new(communicator), rounds, globals, scratch, refusal }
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

    /// Takes the fills, sources, sinks and drives of a scene, in place of any before. All ranks must give the same.
    ///
    /// A drive names its body by id. The bodies of fills and sources get the ids that follow the highest, and no id comes twice.
    pub fn set_experiment(&mut self, scene: &Scene) {
        self.globals = Globals::of_scene(scene);
    }

    /// Adds a block of a checkpoint.
    pub(crate) fn add_packet(&mut self, packet: Packet) {
        self.rounds.push(Round { starts: packet.starts, ..Round::default() });
        for (motion, body) in packet.motions.iter().zip(packet.definitions) {
            self.accept(motion.id, motion.applied_to(body));
        }
    }

    /// Adds a body to the last round. After one refusal, no more bodies are looked at.
    fn accept(&mut self, id: u64, body: Body) {
        if self.refusal.is_some() {
            return;
        }
        let measured =
            self.measure(id, &body, &format_args!("bodies[{id}]")).map_err(|error| self.refusal = Some(error));
        if let (Ok(waiting), Some(round)) = (measured, self.rounds.last_mut()) {
            round.bodies.push(waiting);
            round.definitions.add(packet::at_rest(body));
        }
    }

    fn measure(&mut self, id: u64, body: &Body, place: &dyn std::fmt::Display) -> Result<Waiting, Error> {
        support::check_body(place, body)?;
        if self.scratch.body_count() == SCRATCH_BODIES {
            self.scratch = jostle::World::default();
        }
        let handle = self.scratch.add(body).map_err(|error| Error::within(place, &error))?;
        let measured = self.scratch.body(handle)?;
        // The position as it was given, not as it comes back from the centre of mass.
        let motion = Motion { position: body.position, ..Motion::new(id, measured, ALL_RANKS) };
        let (centre, radius) = (measured.centre(), subdomain::bounding_radius(measured));
        Ok(Waiting { motion, centre, radius, is_free: distributed::is_free(measured) })
    }

    /// Splits the plane, and moves each body to the rank that owns its place. Collective, with the same `settings`.
    ///
    /// Bodies never sleep, whatever the settings say. Each rank steps on one thread until [`World::set_threads`].
    pub fn build(mut self, settings: Settings) -> Result<World, Error> {
        let mut globals = std::mem::take(&mut self.globals);
        globals.settings = settings;
        self.build_from(globals)
    }

    pub(crate) fn build_from(mut self, mut globals: Globals) -> Result<World, Error> {
        let after_highest = self.waiting().map(|body| body.motion.id.saturating_add(1)).max().unwrap_or_default();
        globals.next_id = self.ranks.gather(after_highest).into_iter().fold(globals.next_id, u64::max);
        globals.settings.sleep = false;
        let empty = self.empty_subdomain(&globals);
        let mut subdomain = self.ranks.agree(empty)?;
        self.check_ids()?;

        let (mut points, mut later) = (Vec::new(), Vec::new());
        let foreseen = self.foresee(&globals, &subdomain, &mut points, &mut later);
        self.ranks.agree(foreseen)?;
        let sizes = Sizes::new(&self.ranks, self.waiting().map(|body| (body.is_free, body.radius, 1)).chain(later));
        let driven = FxHashSet::from_iter(globals.drives.iter().map(|&(id, _)| id));
        let is_resident =
            |body: &Waiting| !sizes.is_wide(body.is_free, body.radius) && !driven.contains(&body.motion.id);
        points.extend(self.waiting().filter(|body| is_resident(body)).map(|body| body.centre));
        let decomposition = Decomposition::new(&self.ranks, &mut points, &sizes, None);
        drop(points);

        let (mut round_count, mut starts) = ([self.rounds.len() as i64], Vec::new());
        self.ranks.max(&mut round_count);
        self.rounds.resize_with(round_count[0] as usize, Round::default);
        for round in self.rounds {
            let packets = self.ranks.deliver(round.sort(&self.ranks, &decomposition, is_resident));
            self.ranks
                .agree(packets.into_iter().try_for_each(|(_, packet)| unpack(packet?, &mut subdomain, &mut starts)))?;
        }
        let handles = FxHashMap::from_iter(driven.iter().filter_map(|&id| Some((id, subdomain.handle(id)?))));
        let has_all = self.ranks.own == self.ranks.last();
        self.ranks.settle(globals.drive(&mut subdomain.world, |id| handles.get(&id).copied(), has_all))?;

        let mut world = World::new(self.ranks, subdomain, decomposition, sizes);
        for (index, fill) in globals.fills.iter().enumerate() {
            world.fill(fill).map_err(|error| error.inside(format_args!("fills[{index}]")))?;
        }
        world.start(starts).map(|()| world)
    }

    fn empty_subdomain(&mut self, globals: &Globals) -> Result<Subdomain, Error> {
        let own = [globals.to_bytes(), format!("{:?}", globals.fills).into_bytes()].concat();
        if self.ranks.broadcast(0, own.clone()) != own {
            let message =
                format!("world: rank {} has other settings than rank 0, or another experiment", self.ranks.own);
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        support::check_settings(&globals.settings)?;
        self.refusal.take().map_or_else(|| Subdomain::new(globals, &self.ranks), Err)
    }

    /// Lists a share of the `points` that the fills will take, and the `sizes` of all bodies that are still to come.
    fn foresee(
        &mut self,
        globals: &Globals,
        subdomain: &Subdomain,
        points: &mut Vec<[f64; 2]>,
        sizes: &mut Vec<(bool, f32, u64)>,
    ) -> Result<(), Error> {
        let mut note = |builder: &mut Self, fill: &Fill, place: String, count: u64| {
            let body = builder.measure(0, &fill.body, &format_args!("{place}.body"))?;
            sizes.push((body.is_free, body.radius * fill.scale[1] as f32, count));
            Ok::<_, Error>(())
        };
        for (index, fill) in globals.fills.iter().enumerate() {
            let (place, sites) =
                (format!("fills[{index}]"), distributed::sample_sites(&subdomain.world, fill, &self.ranks));
            let sites = sites.map_err(|error| Error::within(&place, &error))?;
            note(self, fill, place, sites.len() as u64)?;
            points.extend(sites);
        }
        let mut sources = globals.sources.iter().enumerate();
        sources.try_for_each(|(index, source)| note(self, &source.fill, format!("sources[{index}]"), SOURCE_BODIES))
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
    fn sort(self, ranks: &Ranks, decomposition: &Decomposition, is_resident: impl Fn(&Waiting) -> bool) -> Vec<Packet> {
        let (mut packets, last) = (Vec::from_iter((0..ranks.count).map(|_| Packet::default())), ranks.last());
        let mut owners = FxHashMap::default();
        for (body, definition) in self.bodies.into_iter().zip(self.definitions.bodies()) {
            let home = decomposition.owner(body.centre);
            let (owner, holders) = match (is_resident(&body), body.is_free) {
                (true, _) => (home as u32, home..home + 1),
                (_, true) => (PINNED, last..last + 1),
                _ => (ALL_RANKS, 0..ranks.count),
            };
            owners.extend((!self.starts.is_empty()).then_some((body.motion.id, holders.start)));
            for packet in &mut packets[holders] {
                packet.motions.push(Motion { owner, ..body.motion });
                packet.definitions.push(definition.clone());
            }
        }
        for start in self.starts {
            owners.get(&start.keeper).into_iter().for_each(|&rank| packets[rank].starts.push(start));
        }
        packets
    }
}

fn unpack(packet: Packet, subdomain: &mut Subdomain, starts: &mut Vec<WarmStartRecord>) -> Result<(), Error> {
    starts.extend(packet.starts);
    packet.motions.iter().zip(packet.definitions).try_for_each(|(motion, body)| subdomain.add(motion, body))
}
