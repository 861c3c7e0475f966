//! Making a world from bodies that are spread over the ranks in any way.

use jostle::{Body, BodyKind, ErrorKind, Scene, Settings};
use mpi::traits::Communicator;
use rustc_hash::FxHashMap;

use crate::definition::{Definition, Templates};
use crate::halo::Sizes;
use crate::parcel::{EVERYONE, Motion, Parcel, Start};
use crate::part::{self, Part};
use crate::ranks::Ranks;
use crate::split::Split;
use crate::{Error, World, rows, support};

/// Bodies that a rank sends off in one round, which bounds the memory on the way.
const BATCH_BODIES: usize = 4096;
/// Bodies after which the gauge is emptied.
const GAUGE_BODIES: usize = 256;

struct Waiting {
    motion: Motion,
    centre: [f64; 2],
    radius: f32,
    definition: Definition,
}

#[derive(Default)]
struct Batch {
    bodies: Vec<Waiting>,
    /// Of the contacts that these bodies keep.
    starts: Vec<Start>,
}

/// Collects each rank's share of the bodies, and makes a [`World`] of them.
pub struct Builder {
    pub(crate) ranks: Ranks,
    batches: Vec<Batch>,
    templates: Templates,
    /// Checks and measures each body. It is never stepped.
    gauge: jostle::World,
    refusal: Option<Error>,
}

impl Builder {
    /// A builder without bodies, on a copy of `communicator`. Collective.
    pub fn new(communicator: &impl Communicator) -> Self {
        let (batches, templates, gauge, refusal) = Default::default();
        Self { ranks: Ranks::new(communicator), batches, templates, gauge, refusal }
    }

    /// Adds a body under an id that no other has. Any one rank may add it, wherever it lies.
    ///
    /// If the body is refused, [`build`](Self::build) says so on all ranks.
    pub fn add(&mut self, id: u64, body: Body) {
        let Some(waiting) = self.accept(id, body) else { return };
        match self.batches.last_mut().filter(|batch| batch.bodies.len() < BATCH_BODIES) {
            Some(batch) => batch.bodies.push(waiting),
            None => self.batches.push(Batch { bodies: vec![waiting], starts: Vec::new() }),
        }
    }

    /// Adds a block of a checkpoint.
    pub(crate) fn add_parcel(&mut self, parcel: Parcel) -> Result<(), Error> {
        if parcel.motions.len() != parcel.definitions.len() {
            return Err(Error::damaged("its bodies and their states differ in number"));
        }
        let bodies = parcel.motions.iter().zip(parcel.definitions);
        let bodies = bodies.filter_map(|(motion, body)| self.accept(motion.id, motion.applied_to(body))).collect();
        self.batches.push(Batch { bodies, starts: parcel.starts });
        Ok(())
    }

    /// After one refusal, no more bodies are looked at.
    fn accept(&mut self, id: u64, body: Body) -> Option<Waiting> {
        if self.refusal.is_some() {
            return None;
        }
        self.measure(id, body).map_err(|error| self.refusal = Some(error)).ok()
    }

    fn measure(&mut self, id: u64, body: Body) -> Result<Waiting, Error> {
        support::check_body(id, &body)?;
        if self.gauge.body_count() == GAUGE_BODIES {
            self.gauge = jostle::World::default();
        }
        let handle = self.gauge.add(&body).map_err(Error::of_body(id))?;
        let measured = self.gauge.body(handle)?;
        // The position as it was given, not as it comes back from the centre of mass.
        let motion = Motion { position: body.position, ..Motion::new(id, measured, EVERYONE) };
        let (centre, radius) = (measured.centre(), part::radius(measured));
        Ok(Waiting { motion, centre, radius, definition: self.templates.define(body) })
    }

    /// Splits the plane, and moves each body to the rank that owns its place. Collective, with the same `settings`.
    ///
    /// Bodies never sleep, whatever the settings say. Each rank steps on one thread until [`World::set_threads`].
    pub fn build(self, settings: Settings) -> Result<World, Error> {
        self.build_at(settings, 0)
    }

    pub(crate) fn build_at(mut self, settings: Settings, steps: u64) -> Result<World, Error> {
        let empty = self.empty_part(settings);
        let mut part = self.ranks.agree(empty)?;
        self.check_ids()?;
        let dynamic = self.waiting().filter(|body| body.definition.kind() == BodyKind::Dynamic);
        let sizes = Sizes::new(&self.ranks, part.world.settings(), dynamic.map(|body| body.radius));
        let owned = self.waiting().filter(|body| !sizes.is_wide(body.radius));
        let split = Split::new(&self.ranks, &mut owned.map(|body| body.centre).collect::<Vec<_>>(), sizes.depth, None);

        let (mut rounds, mut starts) = ([self.batches.len()], Vec::new());
        self.ranks.max(&mut rounds);
        self.batches.resize_with(rounds[0], Batch::default);
        for batch in self.batches {
            let parcels = batch.sort(&split, &sizes);
            let delivered = deliver(&self.ranks, parcels, &mut part, &mut starts);
            self.ranks.agree(delivered)?;
        }
        World::new(self.ranks, part, split, sizes, starts, steps)
    }

    fn empty_part(&mut self, settings: Settings) -> Result<Part, Error> {
        let text = Scene::new(settings.clone()).to_json().into_bytes();
        if self.ranks.broadcast(text.clone()) != text {
            let message = format!("world: rank {} has other settings than rank 0", self.ranks.own);
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        support::check_settings(&settings)?;
        self.refusal.take().map_or_else(|| Part::new(settings.sleep(false), self.ranks.own), Err)
    }

    fn waiting(&self) -> impl Iterator<Item = &Waiting> {
        self.batches.iter().flat_map(|batch| &batch.bodies)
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
        self.ranks.agree(repeated.map_or(Ok(()), |id| Err(part::repeated(id))))
    }
}

impl Batch {
    /// A parcel for each rank.
    fn sort(self, split: &Split, sizes: &Sizes) -> Vec<Parcel> {
        let mut parcels: Vec<_> = split.cells.iter().map(|_| Parcel::default()).collect();
        let mut owners = FxHashMap::default();
        for Waiting { motion, centre, radius, definition } in self.bodies {
            let rank = split.owner(centre);
            let (owner, holders) = if sizes.is_wide(radius) {
                (EVERYONE, &mut parcels[..])
            } else {
                (rank as u32, &mut parcels[rank..=rank])
            };
            for parcel in holders {
                parcel.motions.push(Motion { owner, ..motion });
                parcel.definitions.push(definition.body());
            }
            owners.extend((!self.starts.is_empty()).then_some((motion.id, rank)));
        }
        for start in self.starts {
            owners.get(&start.keeper).into_iter().for_each(|&rank| parcels[rank].starts.push(start));
        }
        parcels
    }
}

/// Sends each rank its parcel, and adds the bodies of those that come. Collective.
fn deliver(ranks: &Ranks, mut parcels: Vec<Parcel>, part: &mut Part, starts: &mut Vec<Start>) -> Result<(), Error> {
    let own = std::mem::take(&mut parcels[ranks.own]);
    let filled = parcels.into_iter().enumerate().filter(|(_, parcel)| !parcel.motions.is_empty());
    let outgoing: Vec<_> = filled.map(|(rank, parcel)| (rank, parcel.into_bytes())).collect();
    let incoming = ranks.trade(&outgoing, &ranks.senders(outgoing.iter().map(|&(rank, _)| rank)));
    for parcel in std::iter::once(Ok(own)).chain(incoming.iter().map(|bytes| Parcel::from_bytes(bytes))) {
        let parcel = parcel?;
        for (motion, body) in parcel.motions.iter().zip(parcel.definitions) {
            part.add(motion, body)?;
        }
        starts.extend(parcel.starts);
    }
    Ok(())
}
