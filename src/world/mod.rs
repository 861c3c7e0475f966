//! The world: all that users see. It checks their input, and calls down.

mod bodies;
mod body_mut;
mod body_ref;
mod bulk;
mod contacts;
pub mod distributed;
mod experiment;
mod export;
mod joint_mut;
mod joint_ref;
mod joints;
mod measure;
mod parts;
mod queries;
mod snapshot;
mod warm_start;
mod worlds;

use std::fmt;
use std::sync::Arc;

pub use body_mut::BodyMut;
pub use body_ref::{BodyRef, Convex};
pub use bulk::Real;
pub use joint_mut::JointMut;
pub use joint_ref::JointRef;
pub use measure::{Energy, Summary};
pub use parts::PartRef;
pub use snapshot::Snapshot;
pub use warm_start::WarmStart;
pub use worlds::{Worlds, WorldsSnapshot};

use crate::models::{self, soft::CustomLaw};
use crate::pipeline::cut::Cut;
use crate::pipeline::{Simulation, State};
use crate::profile::Stopwatch;
use crate::simd::Isa;
use crate::store::Store;
use crate::tasks::Pool;
use crate::{BodyId, Error, ForceLaw, Model, PairMaterial, Settings, Step, Threads, VectorWidth};

/// Bodies and joints, and all that is needed to move them.
///
/// Worlds share nothing, print nothing, and can be sent between threads. The same calls in the same order give the same
/// results, bit for bit, on any number of threads and any CPU.
pub struct World {
    pub(crate) simulation: Simulation,
    /// It outlasts a restore to another model.
    law: CustomLaw,
}

impl World {
    /// An empty world that runs on the caller's rayon pool, at the CPU's widest vectors.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        settings.validate()?;
        Ok(Self::with_valid(settings))
    }

    fn with_valid(settings: Settings) -> Self {
        let (law, model) = (CustomLaw::default(), settings.model);
        Self { simulation: Simulation::new(State::new(settings), models::new(model, &law)), law }
    }

    /// Advances the world by [`Settings::dt`](crate::Settings::dt).
    ///
    /// # Errors
    /// [`ErrorKind::Limit`](crate::ErrorKind::Limit) if so many shapes lie on each other that their pairs would take
    /// all memory. The world stays sound and the step is not counted; remove some bodies and step again.
    /// [`ErrorKind::Invalid`](crate::ErrorKind::Invalid) if it was [loaded](World::load) and still lacks its force law, if
    /// the step is too long for the stiffness of its grains, or if a drive would move a body faster than any may go.
    pub fn step(&mut self) -> Result<Step, Error> {
        self.check_law()?;
        self.step_from(Stopwatch::start(), Cut::ALONE)
    }

    fn step_from(&mut self, start: Stopwatch, cut: Cut) -> Result<Step, Error> {
        self.begin_experiment(cut)?;
        let step = self.simulation.step(start, cut)?;
        self.end_experiment(cut);
        Ok(step)
    }

    fn check_law(&self) -> Result<(), Error> {
        if self.law.is_awaited && self.settings().model == Model::Soft {
            let cause = "the world was saved with a force law of its own; give it to `set_force_law` again";
            return Err(Error::invalid("force_law", cause));
        }
        Ok(())
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.state().settings
    }

    /// Changes the settings. That wakes every body, unless nothing but `dt` differs, so `dt` can follow the frame rate.
    /// The model and the wrapped edges cannot change.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        settings.validate()?;
        let old = self.settings();
        let fixed = [
            ("model", settings.model != old.model),
            ("wrap_x", settings.wrap_x != old.wrap_x),
            ("wrap_y", settings.wrap_y != old.wrap_y),
        ];
        if let Some((key, _)) = fixed.into_iter().find(|&(_, changed)| changed) {
            return Err(Error::unsupported(key, "cannot change once a world is made"));
        }
        self.simulation.set_settings(settings);
        Ok(())
    }

    /// Changes one [pair of materials](Settings::pair_material) in the settings.
    pub fn set_pair_material(&mut self, pair: PairMaterial) -> Result<(), Error> {
        self.set_settings(self.settings().clone().pair_material(pair))
    }

    /// Replaces the soft model's force law. A file does not hold it: after [`World::load`], steps fail until it is set
    /// again, and that call wakes nothing.
    pub fn set_force_law(&mut self, law: impl ForceLaw) -> Result<(), Error> {
        if self.settings().model != Model::Soft {
            return Err(Error::unsupported(
                "force_law",
                format!("the {} model has none; use the soft model", self.settings().model),
            ));
        }
        let was_awaited = self.law.is_awaited;
        self.law = CustomLaw { law: Some(Arc::new(law)), is_awaited: false };
        self.law.hand_to(&mut *self.simulation.model);
        if !was_awaited {
            self.simulation.waking(|waker| waker.wake_all());
        }
        Ok(())
    }

    /// Chooses where steps run.
    pub fn set_threads(&mut self, threads: Threads) -> Result<(), Error> {
        self.simulation.pool = Pool::new(threads)?;
        Ok(())
    }

    /// Steps on the host's own job system, on up to `threads` threads with the calling one, until [`World::set_threads`].
    ///
    /// `spawn` is to queue a job for another thread. A job helps with the step for as long as there is work, and a step
    /// never waits for one to start, so it may run late, or after the world is gone.
    ///
    /// ```
    /// let mut world = jostle::World::default();
    /// world.lend_threads(4, |job| drop(std::thread::spawn(job)))?;
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn lend_threads(
        &mut self,
        threads: usize,
        spawn: impl Fn(Box<dyn FnOnce() + Send>) + Send + Sync + 'static,
    ) -> Result<(), Error> {
        self.simulation.pool = Pool::lent(threads, spawn)?;
        Ok(())
    }

    /// How many threads a step may use. A small world uses fewer.
    pub fn threads(&self) -> usize {
        self.simulation.pool.threads()
    }

    /// The instruction set in use.
    pub fn vector_width(&self) -> VectorWidth {
        self.simulation.isa.width()
    }

    /// Chooses another instruction set. That changes the speed and nothing else.
    pub fn set_vector_width(&mut self, width: VectorWidth) -> Result<(), Error> {
        let lacking = || Error::unsupported("width", format!("this CPU, or this build, does not have {width}"));
        self.simulation.isa = Isa::new(width).ok_or_else(lacking)?;
        Ok(())
    }

    /// For jostle's own tests: from the next sort on, a tile holds only a few colliders, so that every scene lies
    /// across the borders of regions. It is slow, and a file does not keep it.
    #[doc(hidden)]
    pub fn use_tiny_tiles(&mut self) {
        self.simulation.state.store.edit().tiny_tiles = true;
    }

    /// Steps taken so far.
    pub fn step_count(&self) -> u64 {
        self.state().steps
    }

    /// Seconds simulated so far.
    pub fn time(&self) -> f64 {
        self.state().time
    }

    fn state(&self) -> &State {
        &self.simulation.state
    }

    fn store(&self) -> &Store {
        &self.simulation.state.store
    }

    /// The index of a live body.
    #[inline]
    fn resolve(&self, id: BodyId) -> Result<u32, Error> {
        self.store().resolve(id)
    }
}

impl Default for World {
    fn default() -> Self {
        Self::with_valid(Settings::default())
    }
}

/// A copy reads and runs on exactly as the original does.
impl Clone for World {
    fn clone(&self) -> Self {
        Self { simulation: self.simulation.fork(models::new(self.settings().model, &self.law)), law: self.law.clone() }
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("World");
        fields
            .field("settings", self.settings())
            .field("bodies", &self.body_count())
            .field("steps", &self.state().steps)
            .finish_non_exhaustive()
    }
}
