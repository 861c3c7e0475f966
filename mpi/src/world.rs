//! The world that all ranks share, and its step.

use std::time::{Duration, Instant};

use jostle::distributed::packet::WarmStartRecord;
use jostle::distributed::{self, Share};
use jostle::{BodyRef, ErrorKind, Fill, Settings, Sink, Source, Threads, VectorWidth};

use crate::Error;
use crate::decomposition::Decomposition;
use crate::halo::{Halo, Sizes};
use crate::ranks::Ranks;
use crate::rect::Rect;
use crate::subdomain::Subdomain;

/// Steps between two looks at the balance.
const REVIEW_PERIOD: u64 = 16;
/// The plane is cut again when a rank owns this many times the mean, and so many bodies more.
const IMBALANCE: (f64, f64) = (1.05, 8.0);

/// One world, of which each rank holds a subdomain. A [`Builder`](crate::Builder) makes it, or [`World::load`].
///
/// The same bodies, added on the same ranks in the same order, give the same results, bit for bit, on any number of
/// threads. Another number of ranks solves the contacts in another order, and so gives other bits.
pub struct World {
    pub(crate) ranks: Ranks,
    pub(crate) subdomain: Subdomain,
    pub(crate) halo: Halo,
    pub(crate) recuts: u64,
    steps: u64,
    /// The messages and the bytes that this rank has sent in all steps.
    pub(crate) traffic: [u64; 2],
    /// Of this rank's last step: in metres, and as a share.
    pub(crate) max_overlap: [f64; 2],
    decomposition: Decomposition,
    failure: Option<Error>,
}

/// The times of one step on this rank.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Step {
    /// The step of this rank's subdomain. Its counts include ghosts.
    pub local: jostle::Step,
    /// Pouring and draining, moving the cuts, and renewing the halo.
    pub exchange: Duration,
    /// Messages within the step, and waiting for slower ranks.
    pub wait: Duration,
    early_broadphase: Duration,
    /// The share of `wait` that is within the engine's step.
    solver_wait: Duration,
}

impl Step {
    /// The name and wall time of each of the engine's stages, and then of `exchange` and `wait`.
    pub fn stages(&self) -> impl Iterator<Item = (&'static str, Duration)> + use<> {
        let (early, waited) = (self.early_broadphase, self.solver_wait);
        let engine = self.local.stages().map(move |(name, time)| match name {
            "broadphase" => (name, time + early),
            "solver" => (name, time.saturating_sub(waited)),
            _ => (name, time),
        });
        engine.chain([("exchange", self.exchange), ("wait", self.wait)])
    }
}

impl World {
    pub(crate) fn new(ranks: Ranks, subdomain: Subdomain, decomposition: Decomposition, sizes: Sizes) -> Self {
        let (halo, (recuts, traffic, max_overlap, failure)) = (Halo::new(&ranks, sizes), Default::default());
        Self {
            ranks,
            steps: subdomain.world.step_count(),
            subdomain,
            halo,
            recuts,
            traffic,
            max_overlap,
            decomposition,
            failure,
        }
    }

    /// Adds each rank's share of a fill. Collective.
    pub(crate) fn fill(&mut self, fill: &Fill) -> Result<(), Error> {
        let subdomain = &mut self.subdomain;
        let own = subdomain.members().filter(|member| member.owner == subdomain.rank);
        let bounds = own.map(|member| subdomain.bounds(member.handle)).fold(Rect::EMPTY, Rect::union);
        let images = Vec::from_iter(bounds.images(subdomain.world.settings()));
        let is_near =
            |place, radius| images.iter().any(|image| image.separation(&Rect::swept(place, radius, [0.0; 2])) <= 0.0);
        let cut = self.halo.cut(&self.ranks, &self.decomposition, &subdomain.ids);
        let flow = self.ranks.settle(distributed::fill(&mut subdomain.world, fill, cut, &is_near))?;
        self.ranks.agree(subdomain.follow(flow))
    }

    /// Makes the first halo, once all bodies are there. Collective.
    pub(crate) fn start(&mut self, starts: Vec<WarmStartRecord>) -> Result<(), Error> {
        self.halo.lasts(&self.ranks, &self.subdomain);
        self.halo.renew(&self.ranks, &mut self.subdomain, &self.decomposition, starts)?;
        self.halo.handovers = 0;
        self.ranks
            .agree(distributed::check_step(&mut self.subdomain.world).map_err(|error| Error::within("world", &error)))
    }

    /// Advances the world by one `dt`. Collective.
    ///
    /// # Errors
    /// Those of [`jostle::World::step`], and [`ErrorKind::Limit`] if a body's motion overflows. The ranks no longer
    /// agree after that, so later steps and saves fail too.
    pub fn step(&mut self) -> Result<Step, Error> {
        self.check_sound()?;
        let (began, before, mut step) = (Instant::now(), self.ranks.spent(), Step::default());
        let stepped = self.begin_step().and_then(|early_broadphase| {
            (step.exchange, step.early_broadphase) =
                (began.elapsed().saturating_sub(early_broadphase), early_broadphase);
            self.step_subdomain(&mut step)
        });
        stepped.inspect_err(|error| self.failure = Some(error.clone()))?;
        self.traffic = [0, 1].map(|sum| self.traffic[sum] + self.ranks.spent()[sum] - before[sum]);
        self.max_overlap = [step.local.max_overlap, step.local.max_overlap_share];
        step.wait =
            began.elapsed().saturating_sub(step.exchange + step.early_broadphase + step.local.time) + step.solver_wait;
        Ok(step)
    }

    pub(crate) fn check_sound(&self) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Runs the experiment, and brings the halo up to date, and now and then the decomposition.
    fn begin_step(&mut self) -> Result<Duration, Error> {
        let turnover =
            |world: &Self| (world.subdomain.next_id, world.sinks().iter().map(|sink| sink.removed).sum::<u64>());
        let (before, subdomain) = (turnover(self), &mut self.subdomain);
        let cut = self.halo.cut(&self.ranks, &self.decomposition, &subdomain.ids);
        let flow = self.ranks.settle(distributed::begin_step(&mut subdomain.world, cut))?;
        // This fails alike on all.
        subdomain.follow(flow)?;
        let lasts = self.halo.lasts(&self.ranks, &self.subdomain) && turnover(self) == before;
        let is_recut = self.step_count().is_multiple_of(REVIEW_PERIOD) && self.balance();
        if (lasts && !is_recut) || self.ranks.count == 1 {
            return Ok(Duration::ZERO);
        }
        self.halo.renew(&self.ranks, &mut self.subdomain, &self.decomposition, Vec::new())
    }

    /// Cuts the plane again if a rank has too many bodies, and returns whether it did.
    fn balance(&mut self) -> bool {
        let counts = self.ranks.gather(self.subdomain.residents().count() as f64);
        let most = IMBALANCE.0 * counts.iter().sum::<f64>() / counts.len() as f64 + IMBALANCE.1;
        if counts.iter().all(|&count| count <= most) {
            return false;
        }
        let mut centres = Vec::from_iter(self.subdomain.residents().map(|handle| self.subdomain.body(handle).centre()));
        self.decomposition = Decomposition::new(&self.ranks, &mut centres, &self.halo.sizes, Some(&self.decomposition));
        self.halo.forget_old_cells();
        self.recuts += 1;
        true
    }

    fn step_subdomain(&mut self, step: &mut Step) -> Result<(), Error> {
        let (subdomain, waited) = (&mut self.subdomain, self.ranks.spent()[2]);
        let cut = self.halo.cut(&self.ranks, &self.decomposition, &subdomain.ids);
        let local = distributed::step(&mut subdomain.world, cut);
        step.solver_wait = Duration::from_nanos(self.ranks.spent()[2] - waited);
        let overflowed = subdomain.world.set_aside().iter().map(|&handle| subdomain.id(handle)).min();
        self.ranks.agree(overflowed.map_or(Ok(()), |id| {
            Err(Error::new(ErrorKind::Limit, format_args!("bodies[{id}]: its speed or place has left all limits")))
        }))?;
        step.local = self.ranks.settle(local)?;
        self.steps += 1;
        Ok(())
    }

    /// Steps taken since the start of the scene.
    pub fn step_count(&self) -> u64 {
        self.steps
    }

    /// The sources, with what they have poured on all ranks.
    pub fn sources(&self) -> &[Source] {
        self.subdomain.world.sources()
    }

    /// The sinks, with what they have removed on all ranks.
    pub fn sinks(&self) -> &[Sink] {
        self.subdomain.world.sinks()
    }

    /// For the command.
    #[doc(hidden)]
    pub fn share(&self) -> Share<'_> {
        Share {
            world: &self.subdomain.world,
            cut: self.halo.cut(&self.ranks, &self.decomposition, &self.subdomain.ids),
        }
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        self.subdomain.world.settings()
    }

    /// This rank's bodies with their ids, in no order. Each body of the world is listed on exactly one rank.
    pub fn bodies(&self) -> impl Iterator<Item = (u64, BodyRef<'_>)> {
        self.subdomain.reported().map(|handle| (self.subdomain.id(handle), self.subdomain.body(handle)))
    }

    /// By rank, the lower left and upper right corners of its cell of the plane. Outer sides are at infinity.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = [[f64; 2]; 2]> {
        self.decomposition.cells.iter().map(|cell| cell.corners())
    }

    /// Chooses where this rank's steps run. Collective, but the ranks need not choose alike.
    pub fn set_threads(&mut self, threads: Threads) -> Result<(), Error> {
        self.ranks.agree(self.subdomain.world.set_threads(threads).map_err(Error::from))
    }

    /// How many threads this rank may use.
    pub fn threads(&self) -> usize {
        self.subdomain.world.threads()
    }

    /// Chooses this rank's instruction set. Collective, but the ranks need not choose alike.
    pub fn set_vector_width(&mut self, width: VectorWidth) -> Result<(), Error> {
        self.ranks.agree(self.subdomain.world.set_vector_width(width).map_err(Error::from))
    }

    /// The instruction set in use on this rank.
    pub fn vector_width(&self) -> VectorWidth {
        self.subdomain.world.vector_width()
    }
}
