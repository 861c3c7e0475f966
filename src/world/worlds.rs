//! Thousands of small worlds, driven as one.

use std::fmt;

use glam::DVec2;

use super::bulk::check_rows;
use super::bulk::edits::{Edit, Force, MotorSpeed, State, each_row};
use crate::def::check;
use crate::limits::MAX_WORLDS;
use crate::profile::zone;
use crate::store::rotation;
use crate::tasks::{Pool, chunks, each};
use crate::{
    BodyId, CastHit, Error, ErrorKind, JointId, QueryFilter, Ray, Real, Snapshot, Threads, VectorWidth, World,
};

/// Tasks for each thread, so that uneven worlds still share out evenly.
const TASKS_PER_THREAD: usize = 32;
/// So few bodies leave most of sixteen lanes idle, and eight are quicker.
const FEW_BODIES: usize = 48;

/// Independent worlds that one call steps across the cores, each world on one thread.
///
/// A call takes the handles of some bodies or joints, which must be valid in every world, and one flat slice with a row
/// for each of them in each world, world after world. An error names the world and the row, as in `forces[9][1]`. A
/// refused write changes nothing.
///
/// ```
/// # use jostle::{Body, Shape, World, Worlds};
/// let mut template = World::default();
/// let ball = template.add(Body::dynamic(Shape::circle(0.5)).mass(1.0))?;
/// let mut worlds = Worlds::repeat(&template, 2)?;
/// worlds.apply_forces(&[ball], &[[0.0, 0.0, 0.0], [0.0, 20.0, 0.0]])?;
/// worlds.step()?;
/// let mut states = [[0.0_f32; 6]; 2];
/// worlds.read_states(&[ball], &mut states)?;
/// assert!(states[0][1] < 0.0 && states[1][1] > 0.0);
/// worlds.reset(&[1])?;
/// # Ok::<(), jostle::Error>(())
/// ```
#[derive(Clone)]
pub struct Worlds {
    worlds: Vec<World>,
    /// What a reset goes back to: one for all, or one each.
    starts: Vec<Snapshot>,
    pool: Pool,
}

impl Worlds {
    /// Takes over some worlds, which may differ. A reset brings each back to how it is now.
    pub fn new(worlds: impl IntoIterator<Item = World>) -> Result<Self, Error> {
        let worlds: Vec<_> = worlds.into_iter().map(enlist).collect::<Result<_, _>>()?;
        check_count("worlds", worlds.len())?;
        Ok(Self { starts: worlds.iter().map(World::snapshot).collect(), worlds, pool: Pool::default() })
    }

    /// Makes `count` copies of a world. Its handles are valid in all of them.
    pub fn repeat(template: &World, count: usize) -> Result<Self, Error> {
        check_count("count", count)?;
        let first = enlist(template.clone())?;
        Ok(Self { starts: vec![first.snapshot()], worlds: vec![first; count], pool: Pool::default() })
    }

    /// Chooses the threads that the worlds are shared out among.
    pub fn set_threads(&mut self, threads: Threads) -> Result<(), Error> {
        self.pool = Pool::new(threads)?;
        Ok(())
    }

    /// Shares them out among the host's own threads, as [`World::lend_threads`] does a step.
    pub fn lend_threads(
        &mut self,
        threads: usize,
        spawn: impl Fn(Box<dyn FnOnce() + Send>) + Send + Sync + 'static,
    ) -> Result<(), Error> {
        self.pool = Pool::lent(threads, spawn)?;
        Ok(())
    }

    /// The worlds, in order. There is at least one.
    pub fn as_slice(&self) -> &[World] {
        &self.worlds
    }

    /// The worlds, for changes that no call here makes. A reset undoes them.
    pub fn as_mut_slice(&mut self) -> &mut [World] {
        &mut self.worlds
    }

    /// Steps every world once. If some fail, the rest are still stepped, and the error is that of the first.
    pub fn step(&mut self) -> Result<(), Error> {
        share_stretches(&self.pool, &mut self.worlds, 1, |first, worlds, error| {
            World::step_each(worlds, |index, cause| {
                error.get_or_insert_with(|| cause.within(format_args!("worlds[{}]", first + index)));
            });
        })
    }

    /// Brings the worlds with these indices back to their start.
    pub fn reset(&mut self, worlds: &[usize]) -> Result<(), Error> {
        let (chosen, starts) = (self.ranks(worlds)?, &self.starts);
        share_out(&self.pool, &mut self.worlds, 1, |index, world| {
            if chosen[index].is_some() {
                world[0].restore(&starts[index % starts.len()]);
            }
            Ok(())
        })
    }

    /// Adds a row of `[fx, fy, torque]` to each of `bodies` in each world, for the next step.
    pub fn apply_forces<T: Real>(&mut self, bodies: &[BodyId], forces: &[[T; 3]]) -> Result<(), Error> {
        self.write::<Force, _>(self.worlds.len(), Some, bodies, forces)
    }

    /// Sets the speed of the motor of each of `joints` in each world.
    pub fn set_motor_speeds<T: Real>(&mut self, joints: &[JointId], speeds: &[T]) -> Result<(), Error> {
        self.write::<MotorSpeed, T>(self.worlds.len(), Some, joints, speeds)
    }

    /// Gives each of `bodies` a row of `[x, y, angle, vx, vy, spin]`, in the worlds with these indices and in their
    /// order. Use it after a reset, to start each episode differently.
    pub fn write_states<T: Real>(
        &mut self,
        worlds: &[usize],
        bodies: &[BodyId],
        states: &[[T; 6]],
    ) -> Result<(), Error> {
        let ranks = self.ranks(worlds)?;
        self.write::<State, _>(worlds.len(), |index| ranks[index], bodies, states)
    }

    /// Fills in `[x, y, angle, vx, vy, spin]` for each of `bodies` in each world.
    pub fn read_states<T: Real>(&self, bodies: &[BodyId], states: &mut [[T; 6]]) -> Result<(), Error> {
        self.read("states", bodies.len(), states, |world, states| {
            each_row(bodies.iter().zip(states), |(&id, state)| {
                let body = world.body(id)?;
                let ([x, y], [vx, vy]) = (body.position(), body.velocity());
                *state = [x, y, body.angle(), vx, vy, body.spin()].map(T::from_f64);
                Ok(())
            })
        })
    }

    /// Casts rays that are fixed to a body, as a lidar's are, and fills in a hit for each ray in each world.
    ///
    /// The rays are in the body's frame and the hits in the world's. A ray ignores the body, unless its filter names
    /// another.
    pub fn cast_rays(&self, body: BodyId, rays: &[Ray], hits: &mut [Option<CastHit>]) -> Result<(), Error> {
        let finite = |ray: &Ray| check::position("origin", ray.origin).and(check::position("travel", ray.travel));
        each_row(rays, finite).map_err(|error| error.within("rays"))?;
        self.read("hits", rays.len(), hits, |world, hits| {
            let carrier = world.body(body)?;
            let (position, turn) = (DVec2::from(carrier.position()), rotation(carrier.angle()));
            each_row(rays.iter().zip(hits), |(ray, hit)| {
                let (origin, travel) = (position + turn.rotate(ray.origin.into()), turn.rotate(ray.travel.into()));
                let filter = QueryFilter { ignore: ray.filter.ignore.or(Some(body)), ..ray.filter };
                *hit = world.cast_ray(&Ray { origin: origin.into(), travel: travel.into(), filter })?;
                Ok(())
            })
        })
    }

    /// For each world, where `worlds` names it.
    fn ranks(&self, worlds: &[usize]) -> Result<Vec<Option<usize>>, Error> {
        let (count, mut ranks) = (self.worlds.len(), vec![None; self.worlds.len()]);
        let ranked = each_row(worlds.iter().enumerate(), |(rank, &index)| match ranks.get_mut(index) {
            None => Err(Error::invalid("", format!("there is no world {index}: there are {count}, counted from 0"))),
            Some(Some(_)) => Err(Error::invalid("", format!("names world {index} a second time"))),
            Some(vacant) => {
                *vacant = Some(rank);
                Ok(())
            }
        });
        ranked.map(|()| ranks).map_err(|error| error.within("worlds"))
    }

    /// Has each world fill in `width` rows.
    fn read<R: Send>(
        &self,
        place: &str,
        width: usize,
        rows: &mut [R],
        fill: impl Fn(&World, &mut [R]) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        check_rows(place, rows.len(), self.worlds.len().saturating_mul(width))?;
        share_out(&self.pool, rows, width, |index, rows| {
            fill(&self.worlds[index], rows).map_err(|error| error.within(format_args!("{place}[{index}]")))
        })
    }

    /// `rows` holds a run for each of `count` worlds, and `rank` says which run is a world's.
    fn write<E: Edit<R>, R: Copy + Sync>(
        &mut self,
        count: usize,
        rank: impl Fn(usize) -> Option<usize> + Sync,
        ids: &[E::Id],
        rows: &[R],
    ) -> Result<(), Error> {
        check_rows(E::PLACE, rows.len(), count.saturating_mul(ids.len()))?;
        for checking in [true, false] {
            share_out(&self.pool, &mut self.worlds, 1, |index, world| {
                let Some(rank) = rank(index) else { return Ok(()) };
                let (world, rows) = (&mut world[0], &rows[rank * ids.len()..][..ids.len()]);
                let done = if checking { E::check_all(world, ids, rows) } else { E::apply_all(world, ids, rows) };
                done.map_err(|error| error.within(format_args!("{}[{rank}]", E::PLACE)))
            })?;
        }
        Ok(())
    }
}

impl fmt::Debug for Worlds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Worlds").field("count", &self.worlds.len()).finish_non_exhaustive()
    }
}

/// Readies a world, once, so that no reset has to index its bodies again.
fn enlist(mut world: World) -> Result<World, Error> {
    world.set_threads(Threads::One)?;
    world.prepare();
    let has_avx2 = || VectorWidth::available().any(|width| width == VectorWidth::Avx2);
    if world.vector_width() == VectorWidth::Avx512 && world.body_count() <= FEW_BODIES && has_avx2() {
        world.set_vector_width(VectorWidth::Avx2)?;
    }
    Ok(world)
}

fn check_count(place: &str, count: usize) -> Result<(), Error> {
    if (1..=MAX_WORLDS).contains(&count) {
        return Ok(());
    }
    let kind = if count == 0 { ErrorKind::Invalid } else { ErrorKind::Limit };
    Err(Error::new(kind, place, format!("there must be from 1 to {MAX_WORLDS} worlds, not {count}")))
}

/// Runs `work` on every run of `width` items, with its number. The error is that of the first run that failed.
fn share_out<T: Send>(
    pool: &Pool,
    items: &mut [T],
    width: usize,
    work: impl Fn(usize, &mut [T]) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    share_stretches(pool, items, width, |first, items, first_error| {
        for (number, run) in (first..).zip(items.chunks_mut(width)) {
            if let Err(error) = work(number, run) {
                first_error.get_or_insert(error);
            }
        }
    })
}

/// Gives each task the number of its first run, all its runs, and a place for its first error.
fn share_stretches<T: Send>(
    pool: &Pool,
    items: &mut [T],
    width: usize,
    work: impl Fn(usize, &mut [T], &mut Option<Error>) + Sync,
) -> Result<(), Error> {
    if items.is_empty() {
        return Ok(());
    }
    let runs = items.len() / width;
    let per_task = runs.div_ceil(pool.threads() * TASKS_PER_THREAD);
    let mut errors = vec![None; runs.div_ceil(per_task)];
    pool.scheduler(runs).run(
        zone!("serve worlds"),
        (chunks(items, per_task * width), each(&mut errors)),
        |task, (items, error)| work(task * per_task, items, error),
    );
    errors.into_iter().flatten().next().map_or(Ok(()), Err)
}
