//! Stepping the worlds, of which there are too many for the cache to hold.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::share::share_stretches;
use crate::pipeline::bundle::{Bundle, BundleMemory, WORLDS};
use crate::pipeline::cut::Cut;
use crate::profile::Stopwatch;
use crate::simd::{prefetch, prefetch_at};
use crate::{Error, World, Worlds};

/// A world with more slots than this waits for memory no more than a large one does.
const SMALL: usize = 256;

/// Those that no thread is using.
#[derive(Default)]
pub(super) struct Memories(Mutex<Vec<BundleMemory>>);

impl Memories {
    fn idle(&self) -> MutexGuard<'_, Vec<BundleMemory>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Memories {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Worlds {
    /// Steps every world once. If some fail, the rest are still stepped, and the error is that of the first.
    pub fn step(&mut self) -> Result<(), Error> {
        self.step_many(1)
    }

    /// The same, so many times. It is quicker than as many calls, since a world stays in the cache for all its steps.
    /// Forces act in the first alone.
    pub fn step_many(&mut self, steps: usize) -> Result<(), Error> {
        share_stretches(&self.pool, &mut self.worlds, 1, |first, worlds| {
            let (mut memory, mut failure) = (self.memories.idle().pop().unwrap_or_default(), None);
            let together = if steps > 1 { WORLDS } else { worlds.len() };
            for (first, worlds) in (first..).step_by(together).zip(worlds.chunks_mut(together)) {
                for _ in 0..steps {
                    step_each(worlds, &mut memory, |index, error| {
                        if failure.as_ref().is_none_or(|&(earliest, _)| first + index < earliest) {
                            failure = Some((first + index, error));
                        }
                    });
                }
            }
            self.memories.idle().push(memory);
            failure.map_or(Ok(()), |(index, error)| Err(error.within(format_args!("worlds[{index}]"))))
        })
    }
}

fn step_each(worlds: &mut [World], memory: &mut BundleMemory, mut failed: impl FnMut(usize, Error)) {
    let (count, mut rest, mut bundle) = (worlds.len(), worlds, Bundle::new(memory));
    while let Some(world) = rest.split_off_first_mut() {
        // Each of these holds the addresses of the next.
        prefetch_at(rest, 3);
        rest.get(2).filter(|it| it.is_small()).inspect(|it| it.prefetch_regions());
        rest.get(1).filter(|it| it.is_small()).inspect(|it| it.prefetch());
        rest.first().filter(|it| it.is_small()).inspect(|it| it.state().broadphase.prefetch_inactive(it.store()));
        let stepped = world.check_law().and_then(|()| match world.state().experiment.is_empty() {
            true => bundle.step(&mut world.simulation),
            false => world.step_from(Stopwatch::OFF, Cut::ALONE).map(drop),
        });
        if let Err(error) = stepped {
            failed(count - rest.len() - 1, error);
        }
    }
    bundle.flush();
}

impl World {
    fn is_small(&self) -> bool {
        self.store().layout().len() <= SMALL
    }

    fn prefetch_regions(&self) {
        self.state().broadphase.prefetch_regions();
        prefetch(&self.simulation.solved.contacts);
        prefetch(&self.simulation.solved.plans);
        prefetch(&self.simulation.solved.outcomes);
    }

    /// A step would come upon these arrays one by one, and wait for each.
    fn prefetch(&self) {
        self.state().broadphase.prefetch();
        self.store().prefetch();
        self.simulation.recycler.prefetch();
        let solved = &self.simulation.solved;
        for ((contacts, plan), outcomes) in solved.contacts.iter().zip(&solved.plans).zip(&solved.outcomes) {
            prefetch(contacts.records());
            plan.prefetch();
            prefetch(&outcomes.impulses);
            prefetch(&outcomes.touching);
        }
    }
}
