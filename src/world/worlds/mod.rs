//! Thousands of small worlds, driven as one.

mod reads;
mod share;
mod starts;
mod stepping;
mod writes;

use std::fmt;
use std::sync::Arc;

pub use starts::WorldsSnapshot;

use crate::limits::MAX_WORLDS;
use crate::tasks::Pool;
use crate::{Error, ErrorKind, Snapshot, Threads, World};

/// Independent worlds that one call steps across the cores, each world on one thread.
///
/// Small worlds of the rigid model share the vector lanes. Each still gets the bits that it would get alone.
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
    /// What a reset takes each back to.
    starts: Vec<Arc<Snapshot>>,
    pool: Pool,
    memories: stepping::Memories,
}

impl Worlds {
    /// Takes over some worlds, which may differ. A reset brings each back to how it is now.
    pub fn new(worlds: impl IntoIterator<Item = World>) -> Result<Self, Error> {
        let worlds: Vec<_> = worlds.into_iter().map(enlist).collect::<Result<_, _>>()?;
        check_count("worlds", worlds.len())?;
        let starts = worlds.iter().map(|world| Arc::new(world.snapshot())).collect();
        Ok(Self::with_starts(worlds, starts))
    }

    /// Makes `count` copies of a world. Its handles are valid in all of them.
    pub fn repeat(template: &World, count: usize) -> Result<Self, Error> {
        check_count("count", count)?;
        let first = enlist(template.clone())?;
        let start = Arc::new(first.snapshot());
        Ok(Self::with_starts(vec![first; count], vec![start; count]))
    }

    fn with_starts(worlds: Vec<World>, starts: Vec<Arc<Snapshot>>) -> Self {
        Self { worlds, starts, pool: Pool::default(), memories: Default::default() }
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
    Ok(world)
}

fn check_count(place: &str, count: usize) -> Result<(), Error> {
    if (1..=MAX_WORLDS).contains(&count) {
        return Ok(());
    }
    let kind = if count == 0 { ErrorKind::Invalid } else { ErrorKind::Limit };
    Err(Error::new(kind, place, format!("there must be from 1 to {MAX_WORLDS} worlds, not {count}")))
}
