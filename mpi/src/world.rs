//! The world that all ranks share, and its step.

use std::time::{Duration, Instant};

use jostle::{BodyKind, BodyRef, ErrorKind, Settings, Threads, VectorWidth};

use crate::Error;
use crate::halo::{Halo, Occasion, Reach, Sizes};
use crate::parcel::{self, Motion, Start};
use crate::part::Part;
use crate::ranks::Ranks;
use crate::split::Split;

/// Steps between two looks at the balance.
const REVIEW_PERIOD: u64 = 16;
/// The plane is cut again when a rank owns this many times the mean, and so many bodies more.
const IMBALANCE: (f64, f64) = (1.05, 8.0);

/// One world, of which each rank holds a part. A [`Builder`](crate::Builder) makes it, or [`World::load`].
///
/// The same bodies, added on the same ranks in the same order, give the same results, bit for bit, on any number of
/// threads. Another number of ranks solves the contacts in another order, and so gives other bits.
pub struct World {
    pub(crate) ranks: Ranks,
    pub(crate) part: Part,
    pub(crate) halo: Halo,
    pub(crate) steps: u64,
    pub(crate) recuts: u64,
    split: Split,
    /// Set while the halo is out of date. A step leaves it so, since renewing it ends the engine's list of contacts.
    due: Option<Outlook>,
    failure: Option<Error>,
}

/// The largest of all ranks.
#[derive(Clone, Copy)]
struct Outlook {
    reach: Reach,
    owned: f64,
}

/// The times of one step on this rank.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Step {
    /// The step of this rank's part. Its counts include ghosts.
    pub local: jostle::Step,
    /// Moving the cuts, and trading ghosts with the neighbours.
    pub exchange: Duration,
    /// Waiting for the slowest rank.
    pub wait: Duration,
    early_broadphase: Duration,
}

impl Step {
    /// The name and wall time of each of the engine's stages, and then of `exchange` and `wait`.
    pub fn stages(&self) -> impl Iterator<Item = (&'static str, Duration)> + use<> {
        let early = self.early_broadphase;
        let engine = self.local.stages();
        let engine = engine.map(move |(name, time)| (name, if name == "broadphase" { time + early } else { time }));
        engine.chain([("exchange", self.exchange), ("wait", self.wait)])
    }
}

impl World {
    pub(crate) fn new(
        ranks: Ranks,
        mut part: Part,
        split: Split,
        sizes: Sizes,
        starts: Vec<Start>,
        steps: u64,
    ) -> Result<Self, Error> {
        part.world.prepare();
        let halo = Halo::new(&part, sizes);
        let mut world = Self { ranks, part, halo, steps, recuts: 0, split, due: None, failure: None };
        let renewed = world.survey_and_renew(Occasion::Start(starts));
        world.ranks.agree(renewed)?;
        world.part.world.prepare();
        world.halo.traffic = Default::default();
        Ok(world)
    }

    /// Advances the world by one `dt`. Collective.
    ///
    /// # Errors
    /// Those of [`jostle::World::step`], and [`ErrorKind::Limit`] if a body's motion overflows. The ranks no longer
    /// agree after that, so later steps and saves fail too.
    pub fn step(&mut self) -> Result<Step, Error> {
        self.check_sound()?;
        let (began, mut step) = (Instant::now(), Step::default());
        let stepped = self.refresh().and_then(|early_broadphase| {
            (step.early_broadphase, step.local) = (early_broadphase, self.step_part()?);
            self.halo.survey(&self.part, &self.split, &Occasion::Step)
        });
        let worked = began.elapsed();
        self.due = Some(self.confer(stepped).inspect_err(|error| self.failure = Some(error.clone()))?);
        self.steps += 1;
        step.exchange = worked.saturating_sub(step.local.time + step.early_broadphase);
        step.wait = began.elapsed() - worked;
        Ok(step)
    }

    pub(crate) fn check_sound(&self) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn step_part(&mut self) -> Result<jostle::Step, Error> {
        let step = self.part.world.step()?;
        let overflowed = self.part.world.set_aside().iter().map(|&handle| self.part[handle].id).min();
        overflowed.map_or(Ok(step), |id| {
            Err(Error::new(ErrorKind::Limit, format_args!("bodies[{id}]: its speed or place has left all limits")))
        })
    }

    /// The one message among all ranks that a step needs.
    fn confer(&self, own: Result<Reach, Error>) -> Result<Outlook, Error> {
        let Reach { past_home, past_owner } = own.clone().unwrap_or_default();
        let mut values = [f64::from(own.is_err()), past_home, past_owner, self.halo.owned as f64];
        self.ranks.max(&mut values);
        let [failed, past_home, past_owner, owned] = values;
        if failed > 0.0 {
            self.ranks.agree(own)?;
        }
        Ok(Outlook { reach: Reach { past_home, past_owner }, owned })
    }

    /// Brings the halo up to date, and now and then the split.
    fn refresh(&mut self) -> Result<Duration, Error> {
        let Some(Outlook { reach, owned }) = self.due else { return Ok(Duration::ZERO) };
        if !self.steps.is_multiple_of(REVIEW_PERIOD) {
            return self.renew(reach, Occasion::Step);
        }
        let aligned = self.align_kinematic();
        let mut total = [self.halo.owned as u64];
        self.ranks.sum(&mut total);
        let balanced = owned <= IMBALANCE.0 * total[0] as f64 / self.ranks.count as f64 + IMBALANCE.1;
        let renewed = if balanced { self.renew(reach, Occasion::Review) } else { self.recut() };
        aligned.and(renewed)
    }

    fn recut(&mut self) -> Result<Duration, Error> {
        let owned = self.part.members().filter(|member| member.owner == self.part.rank);
        let mut centres: Vec<_> = owned.map(|member| self.part.body(member.handle).centre()).collect();
        self.split = Split::new(&self.ranks, &mut centres, self.halo.sizes.depth, Some(&self.split));
        self.recuts += 1;
        self.survey_and_renew(Occasion::Recut)
    }

    fn survey_and_renew(&mut self, occasion: Occasion) -> Result<Duration, Error> {
        let reach = self.halo.survey(&self.part, &self.split, &occasion);
        let outlook = self.confer(reach)?;
        self.renew(outlook.reach, occasion)
    }

    fn renew(&mut self, reach: Reach, occasion: Occasion) -> Result<Duration, Error> {
        self.halo.renew(&self.ranks, &mut self.part, &self.split, reach, occasion)
    }

    /// Every rank moves its own copy of a wide kinematic body, and may round otherwise. Rank 0's is the true one.
    fn align_kinematic(&mut self) -> Result<(), Error> {
        let moving = self.part.everyones.iter().filter(|&&handle| self.part.body(handle).kind() == BodyKind::Kinematic);
        let motions: Vec<_> = moving.map(|&handle| self.part.motion(handle)).collect();
        let leaders = parcel::records::<Motion>(&self.ranks.broadcast(bytemuck::cast_slice(&motions).to_vec()));
        for motion in leaders.iter().filter(|_| !self.ranks.leads()) {
            self.part.handle(motion.id).map_or(Ok(()), |handle| self.part.update(handle, motion))?;
        }
        Ok(())
    }

    /// Steps taken since the start of the scene.
    pub fn step_count(&self) -> u64 {
        self.steps
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        self.part.world.settings()
    }

    /// This rank's bodies with their ids, in no order. Each body of the world is listed on exactly one rank.
    pub fn bodies(&self) -> impl Iterator<Item = (u64, BodyRef<'_>)> {
        self.part.reported().map(|member| (member.id, self.part.body(member.handle)))
    }

    /// By rank, the lower left and upper right corners of its part of the plane. Outer sides are at infinity.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = [[f64; 2]; 2]> {
        self.split.cells.iter().map(|cell| [cell.min, cell.max])
    }

    /// Chooses where this rank's steps run. Collective, but the ranks need not choose alike.
    pub fn set_threads(&mut self, threads: Threads) -> Result<(), Error> {
        self.ranks.agree(self.part.world.set_threads(threads).map_err(Error::from))
    }

    /// How many threads this rank may use.
    pub fn threads(&self) -> usize {
        self.part.world.threads()
    }

    /// Chooses this rank's instruction set. Collective, but the ranks need not choose alike.
    pub fn set_vector_width(&mut self, width: VectorWidth) -> Result<(), Error> {
        self.ranks.agree(self.part.world.set_vector_width(width).map_err(Error::from))
    }

    /// The instruction set in use on this rank.
    pub fn vector_width(&self) -> VectorWidth {
        self.part.world.vector_width()
    }
}
