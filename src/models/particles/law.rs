//! What the particle core asks of a law of force.

use bytemuck::Zeroable;

use crate::simd::{Float, Lanes, V2};
use crate::store::Store;
use crate::tasks::Scheduler;
use crate::{Error, Settings};

/// Centres count as at least this share of their contact distance apart, which gives them a direction.
pub(crate) const MIN_DISTANCE: f32 = 1e-4;

pub(crate) trait Law: Clone + Send + Sync + 'static {
    /// What holds for a batch of pairs throughout a pass.
    type Terms: Copy + Zeroable + Send + Sync;

    /// Whether it has friction. Contacts then turn the balls and remember their slip, and all of a substep's see the same
    /// velocities. Otherwise each changes the velocities in its turn, which keeps even a reflection elastic in a crowd.
    const GRIPS: bool;

    /// The largest share of its radius by which a ball may leave its predicted path before the pass ends.
    const MAX_SKIN: f32;

    /// Takes on the constants of a pass.
    fn configure(&mut self, settings: &Settings, store: &Store);

    /// Refuses a step that it could not follow.
    fn check_step(&self, _scheduler: &Scheduler, _settings: &Settings, _store: &Store) -> Result<(), Error> {
        Ok(())
    }

    /// Fills a lane for each pair of slots. A wall comes first in its pair.
    fn prepare(&self, _: &Settings, _: &Store, _pairs: impl Iterator<Item = [usize; 2]>, _: &mut Self::Terms) {}

    /// Asks for those of the terms that every substep reads.
    fn prefetch(_terms: &Self::Terms) {}

    /// One substep. `ROUND` says that the first is a ball and not a flat wall.
    fn respond<L: Lanes, const ROUND: bool>(
        &self,
        l: L,
        at: usize,
        terms: &Self::Terms,
        meeting: &Meeting<L::F>,
    ) -> Response<L::F>;

    /// What a contact between two slots stores, with the distances of its [`Meeting`].
    fn energy(&self, store: &Store, pair: [usize; 2], distance: f64, contact_distance: f64) -> f64;
}

/// Two balls, or a wall and a ball, in the middle of a substep.
pub(crate) struct Meeting<F> {
    /// From the first centre, or the nearest point of a wall, to the second centre.
    pub apart: V2<F>,
    /// Of the second, as the first sees it.
    pub velocity: V2<F>,
    /// The distance at which they first touch.
    pub contact_distance: F,
    /// The reduced mass.
    pub mass: F,
    /// These two are zero unless the law grips.
    pub spins: [F; 2],
    pub memory: [F; 2],
}

/// The impulses on the second ball. The first gets the opposite.
pub(crate) struct Response<F: Float> {
    pub normal: V2<F>,
    pub impulse: F,
    pub touching: F::Mask,
    /// Seconds for which the old velocities still hold, if some lane has a hit within the substep.
    pub wait: Option<F>,
    /// The impulse along the normal's left, and that of a spring against rolling. The next substep is given them.
    pub memory: [F; 2],
    /// The angular impulse on each.
    pub torques: [F; 2],
}

impl<F: Float> Response<F> {
    /// Along the normal alone.
    #[inline(always)]
    pub fn central(normal: V2<F>, impulse: F, wait: Option<F>) -> Self {
        let none = [impulse.all(0.0); 2];
        Self { normal, impulse, touching: impulse.positive(), wait, memory: none, torques: none }
    }

    /// With friction.
    #[inline(always)]
    pub fn whole_impulse(&self) -> V2<F> {
        self.normal * self.impulse + self.normal.perp() * self.memory[0]
    }
}
