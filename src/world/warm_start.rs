//! Reading and replacing what contacts remember, so that bodies can go to another world under load.

use super::World;
use super::bulk::edits::each_row;
use crate::BodyId;
use crate::Error;
use crate::def::check;
use crate::limits::MAX_FORCE;
use crate::pipeline::broadphase::Pair;
use crate::pipeline::{Clock, State};
use crate::profile::Stopwatch;
use crate::query::Selection;
use crate::store::{Flags, Store};

/// The impulses with which the rigid or the grains model begins its next step at one contact.
///
/// A heap that is built anew in another world sags and springs back, unless these go with it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WarmStart {
    /// The two bodies. For another world, put its handles here, in the same order.
    pub bodies: [BodyId; 2],
    /// Tells apart each body's convex pieces. It is the same in every world that has the body.
    pub pieces: [u32; 2],
    /// Of one substep: along the normal at each of two points, along the surface, and against rolling.
    pub impulses: [f32; 4],
}

impl WarmStart {
    fn of(store: &Store, pair: &Pair) -> Self {
        let slots = [pair.a, pair.b].map(|slot| slot as usize);
        let (bodies, pieces) = (slots.map(|slot| store.body_at(slot)), slots.map(|slot| mark(store, slot)));
        Self { bodies, pieces, impulses: pair.impulses }
    }

    /// The same for both orders of the bodies.
    fn key(&self) -> [(BodyId, u32); 2] {
        let [a, b] = [0, 1].map(|end| (self.bodies[end], self.pieces[end]));
        [a.min(b), a.max(b)]
    }

    /// The impulses for a pair that has the bodies the other way round.
    fn reversed(&self, pair: &Pair) -> [f32; 4] {
        let [first, second, tangent_speed, rolling] = self.impulses;
        // A contact puts an immovable body first, whatever the order of its pair.
        let one_sided = pair.tag & (Pair::A_IMMOVABLE | Pair::B_IMMOVABLE) != 0;
        [second, first, tangent_speed, if one_sided { rolling } else { -rolling }]
    }

    fn validate(&self, world: &World) -> Result<(), Error> {
        self.bodies.iter().try_for_each(|&id| world.resolve(id).map(drop))?;
        self.impulses.iter().try_for_each(|&impulse| check::within("impulses", impulse.into(), -MAX_FORCE..=MAX_FORCE))
    }
}

/// A hash of a collider's place and size. Counting along its body would take as long as a chain is.
fn mark(store: &Store, slot: usize) -> u32 {
    let collider = &store.catalog.collider[slot];
    if !collider.flags.has(Flags::HAS_OFFSET) {
        return 0;
    }
    let detail = store.catalog.detail(slot);
    let numbers = [detail.position.x, detail.position.y, detail.angle, collider.bounding_radius.into()];
    crc32fast::hash(numbers.map(f64::to_le_bytes).as_flattened())
}

impl World {
    /// What the loaded contacts of those of `bodies` that are awake remember. Only the rigid and the grains model have any.
    pub fn warm_starts(&self, bodies: &[BodyId]) -> Result<Vec<WarmStart>, Error> {
        let chosen = Selection::new(self.state(), bodies)?;
        let lists = self.state().broadphase.lists.iter().enumerate().filter(|&(region, _)| chosen.reaches(region));
        let pairs = lists.flat_map(|(_, list)| &list.pairs).chain(&self.state().broadphase.woken_pairs);
        // The pairs of a body that has crossed a wrapped edge are stale, and hand their loads on.
        let goes_on = |pair: &Pair| self.simulation.wrap.is_on() && pair.is_live(self.store());
        let loaded = pairs.filter(|pair| {
            (chosen.holds(pair.a) || chosen.holds(pair.b))
                && pair.impulses != [0.0; 4]
                && (!pair.is_stale(self.store()) || goes_on(pair))
        });
        Ok(loaded.map(|pair| WarmStart::of(self.store(), pair)).collect())
    }

    /// Wakes `bodies`, and has each of their contacts start the next step from its entry in `starts`, or else from
    /// nothing. Entries for other contacts have no effect.
    ///
    /// Call it once the bodies are in place. It does the next step's search for pairs, and so ends the last step's
    /// [`contacts`](Self::contacts) and can fail as a [`step`](Self::step) can.
    pub fn set_warm_starts(&mut self, bodies: &[BodyId], starts: &[WarmStart]) -> Result<(), Error> {
        for (row, start) in starts.iter().enumerate() {
            start.validate(self).map_err(|error| error.within(format_args!("starts[{row}]")))?;
        }
        each_row(bodies, |&id| self.resolve(id).map(drop)).map_err(|error| error.within("bodies"))?;
        bodies.iter().for_each(|id| self.simulation.wake(id.0.index));
        let scheduler = self.simulation.scheduler();
        self.simulation.find_pairs(&scheduler, &mut Clock::new(&scheduler, Stopwatch::OFF))?;

        let mut starts: Vec<_> = starts.iter().map(|start| (start.key(), start)).collect();
        starts.sort_by_key(|&(key, _)| key);
        let chosen = Selection::new(self.state(), bodies)?;
        let State { store, broadphase, .. } = &mut self.simulation.state;
        let lists = broadphase.lists.iter_mut().enumerate().filter(|&(region, _)| chosen.reaches(region));
        let pairs = lists.flat_map(|(_, list)| &mut list.pairs);
        for pair in pairs.filter(|pair| chosen.holds(pair.a) || chosen.holds(pair.b)) {
            let old = WarmStart::of(store, pair);
            pair.impulses = match starts.binary_search_by_key(&old.key(), |&(key, _)| key).map(|row| starts[row].1) {
                Ok(new) if new.bodies == old.bodies => new.impulses,
                Ok(new) => new.reversed(pair),
                Err(_) => [0.0; 4],
            };
        }
        Ok(())
    }
}
