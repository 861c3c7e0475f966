//! The particle core: balls with a [`Law`] of force between them, integrated by position Verlet (leapfrog), which is
//! symplectic. A substep is
//!
//! ```text
//! x += v h/2        v += h F(x, v) / m        x += v h/2
//! ```
//!
//! There are two neighbour lists (Verlet, 1967), one inside the other:
//!
//! - The broadphase's pairs last until some ball is about to leave its box. Until then the boxes, the sweep and the
//!   broadphase are skipped. Then boxes grow, which only adds pairs, until all are renewed together.
//! - Each pass [filters](filter) those to the *active* pairs, which can touch if every ball stays within a *skin* of its
//!   predicted path. If one leaves that, the pass ends early and another begins, so no contact is ever missed.

mod active;
mod balls;
mod batch;
mod colours;
mod constants;
mod filter;
mod law;
mod near;
mod push;
mod region;
mod walls;

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

#[cfg(test)]
pub(crate) use colours::PersistentColouring;
pub(crate) use law::{Law, MIN_DISTANCE, Meeting, Response};

use crate::codec::{Field, Input, damaged, take};
use crate::def::{ColliderDef, Outline};
use crate::geometry::Aabb;
use crate::pipeline::narrowphase::Request;
use crate::pipeline::solver::rows::{Bodies, Schedule};
use crate::pipeline::solver::{ContactModel, OwnContacts, SolvedContact, SolverJob};
use crate::pipeline::sort::Sorter;
use crate::pipeline::{Deepest, Margins};
use crate::profile::zone;
use crate::simd::with_simd;
use crate::store::{Flags, Store, Wrap};
use crate::tasks::{Scheduler, each};
use crate::{Body, Error, Settings};
use balls::{TileContext, clear_sums};
use constants::{
    BOX_ROOM, DEVIATION_MEMORY, EARLY_RENEWAL, FEW_BALLS, MIN_SKIN, RENEWAL_PERIOD, SKIN_PER_DEVIATION, SWEEP_RADIUS,
};
use push::Substep;
use region::{Region, RegionSource};

pub(crate) struct Particles<K: Law> {
    pub law: K,
    regions: Vec<Region<K>>,
    /// The most that a ball has lately left its predicted path by, as a share of its radius.
    max_deviation: f32,
    /// What the last pass leaves the boxes to do.
    upkeep: Upkeep,
}

#[derive(Clone, Copy)]
enum Upkeep {
    Nothing,
    /// No ball needs a new box, but walls may.
    Walls,
    Renewal,
}

impl<K: Law> Particles<K> {
    pub fn new(law: K) -> Self {
        Self { law, regions: Vec::new(), max_deviation: 0.0, upkeep: Upkeep::Renewal }
    }

    /// Share of its radius by which a ball may leave its path in this pass.
    fn skin(&self, store: &Store) -> f32 {
        // Among few balls, the last steps say little of the next hit.
        let wanted = if store.catalog.awake >= FEW_BALLS { self.max_deviation * SKIN_PER_DEVIATION } else { f32::MAX };
        wanted.clamp(MIN_SKIN, K::MAX_SKIN)
    }

    /// Lends each region its pairs and its outcomes, or hands them back.
    fn exchange(&mut self, job: &mut SolverJob) {
        for ((region, list), outcomes) in self.regions.iter_mut().zip(&mut *job.pairs).zip(&mut *job.outcomes) {
            std::mem::swap(&mut region.list, list);
            std::mem::swap(&mut region.outcomes, outcomes);
        }
    }

    #[cfg(test)]
    pub fn colourings(&self) -> impl Iterator<Item = &PersistentColouring> {
        self.regions.iter().map(|region| &region.colouring)
    }
}

impl<K: Law> ContactModel for Particles<K> {
    fn request(&self, margins: &Margins) -> Request {
        let margin_radii = margins.skin;
        Request {
            manifolds: false,
            recycles: false,
            at_impact: false,
            first_class: 1,
            margin_radii,
            margin_slops: 0.0,
            margin: 2.0 * margins.slide,
        }
    }

    fn check_body(&self, body: &Body, colliders: &[ColliderDef]) -> Result<(), Error> {
        match colliders {
            _ if body.centre.is_some() => {
                Err(Error::unsupported("centre", "in this model a ball's mass is at its centre"))
            }
            [ColliderDef { outline: Outline::Point, angle: 0.0, .. }] if body.one_way.is_none() => Ok(()),
            _ => Err(Error::unsupported("shape", "a dynamic body of this model must be a circle")),
        }
    }

    fn check_step(&mut self, scheduler: &Scheduler, settings: &Settings, store: &Store) -> Result<(), Error> {
        self.law.configure(settings, store);
        self.law.check_step(scheduler, settings, store)
    }

    fn margins_after(&self, margins: Margins, step: u64) -> Option<Margins> {
        match self.upkeep {
            Upkeep::Nothing => None,
            Upkeep::Renewal if step.is_multiple_of(RENEWAL_PERIOD) => {
                Some(Margins { early: EARLY_RENEWAL, shrinks: true, ..margins })
            }
            Upkeep::Walls | Upkeep::Renewal => Some(margins),
        }
    }

    fn margins(&self, settings: &Settings) -> Margins {
        // The last force of a step looks half a substep into the next.
        let horizon = settings.dt * (1.0 + 0.5 / f64::from(settings.substeps));
        Margins {
            skin: K::MAX_SKIN,
            room: BOX_ROOM,
            falls: false,
            shrinks: false,
            sweep_share: SWEEP_RADIUS,
            all_bullets: true,
            drifts: false,
            ..Margins::new(settings, horizon)
        }
    }

    fn solve(&mut self, mut job: SolverJob) -> u32 {
        self.law.configure(job.settings, job.store);
        self.regions.resize_with(job.plans.len(), Region::default);
        self.exchange(&mut job);
        let SolverJob { scheduler, isa, settings, context, wrap, substeps, contacts, plans, turns, .. } = job;
        let (store, law, h, skin) = (&*job.store, &self.law, context.h, turns.cut.max(self.skin(job.store).to_bits()));
        let skin = f32::from_bits(skin);
        let (layout, source) = (store.layout(), RegionSource { isa, law, settings, store, wrap, contacts, plans });
        let tile =
            |tile: usize| TileContext { store, context: context.in_tile(tile), first: layout.tile_slots(tile).start };

        let bodies = job.rows.bodies(layout);
        let mut schedule = Schedule {
            scheduler,
            layout,
            regions: &mut self.regions,
            bodies,
            turns,
            adds: K::GRIPS,
            is_busy: Region::is_busy,
        };
        schedule.tiles(zone!("prepare tiles"), |number, region, bodies| {
            with_simd!(isa, |l| region.balls.start::<_, K>(l, tile(number), skin, bodies));
            region.prepare(&source, number, bodies.velocity, bodies.displacement);
        });
        let Bodies { velocity, displacement, .. } = &schedule.bodies;
        scheduler.run(zone!("prepare borders"), each(&mut schedule.regions[layout.tiles..]), |border, region| {
            let slots = layout.region_slots(layout.tiles + border);
            let rows = slots.start - layout.base..slots.end - layout.base;
            region.prepare(&source, layout.tiles + border, &velocity[rows.clone()], &displacement[rows]);
        });
        if K::GRIPS {
            schedule.tiles(zone!("clear sums"), |_, _, bodies| clear_sums(bodies));
        }

        // The bits of numbers that are not negative are in the same order as the numbers.
        let (max_deviation, escapes, mut done) = (AtomicU32::new(0), AtomicBool::new(false), 0);
        let finish = |number: usize, region: &mut Region<K>, bodies: &mut Bodies, done: u32| {
            region.report();
            let end = (done as f32 * h, done < substeps);
            let leaves = with_simd!(isa, |l| region.balls.finish::<_, K>(l, tile(number), end, bodies));
            escapes.fetch_or(leaves || !contacts[number].sunk.is_empty(), Relaxed);
        };
        while done < substeps && (done == 0 || turns.cut.max(max_deviation.load(Relaxed)) <= skin.to_bits()) {
            let (substep, last) =
                (&Substep { law, time: (done as f32 + 0.5) * h, slide: wrap.slide as f32 }, done + 1 == substeps);
            schedule.borders(zone!("push borders"), |_, region, bodies| {
                region.push(isa, substep, bodies);
                if last {
                    region.report();
                }
            });
            // The tiles come last, so that each can move while it is in the cache.
            schedule.tiles(zone!("push tiles"), |number, region, bodies| {
                region.push(isa, substep, bodies);
                region.walls.push(store, substep, tile(number).first, bodies);
                if last {
                    return finish(number, region, bodies, substeps);
                }
                let off_path =
                    with_simd!(isa, |l| region.balls.integrate::<_, K>(l, tile(number), substep.time + h, bodies));
                max_deviation.fetch_max(off_path.to_bits(), Relaxed);
            });
            done += 1;
        }
        if done < substeps {
            schedule.borders(zone!("report borders"), |_, region, _| region.report());
            schedule.tiles(zone!("finish tiles"), |number, region, bodies| finish(number, region, bodies, done));
        }

        self.upkeep = match (escapes.into_inner(), store.catalog.seen.has(Flags::KINEMATIC)) {
            (true, _) => Upkeep::Renewal,
            (_, true) => Upkeep::Walls,
            _ => Upkeep::Nothing,
        };
        let max_deviation = if done < substeps { K::MAX_SKIN } else { f32::from_bits(max_deviation.into_inner()) };
        self.max_deviation = max_deviation.max(self.max_deviation * DEVIATION_MEMORY);
        self.exchange(&mut job);
        done
    }

    fn own_contacts(&self) -> Option<&dyn OwnContacts> {
        Some(self)
    }

    fn follow_sort(&mut self, scheduler: &Scheduler, sorter: &Sorter) {
        scheduler.run(zone!("renumber contacts"), each(&mut self.regions), |_, region| {
            region.batches.active.renumber(|slot| sorter.target(slot))
        });
    }

    fn has_slow_impacts(&self) -> bool {
        true
    }

    fn stored_energy(
        &self,
        store: &Store,
        settings: &Settings,
        wrap: Wrap,
        search: &dyn Fn(Aabb, &mut Vec<usize>),
    ) -> f64 {
        let mut law = self.law.clone();
        law.configure(settings, store);
        near::stored_energy(&law, store, wrap, search)
    }

    fn release_memory(&mut self) {
        for region in &mut self.regions {
            region.batches.active = std::mem::take(region).batches.active;
        }
    }

    fn put_state(&self, out: &mut Vec<u8>) {
        self.max_deviation.put(out);
    }

    fn take_state(&mut self, input: &mut Input) -> Result<(), Error> {
        self.max_deviation = take(input, "max_deviation")?;
        if (0.0..=1.0).contains(&self.max_deviation) {
            Ok(())
        } else {
            Err(damaged("it is out of range").within("max_deviation"))
        }
    }
}

impl<K: Law> OwnContacts for Particles<K> {
    fn batches(&self, region: usize) -> usize {
        self.regions[region].batches.active.labels.len()
    }

    fn touching(&self, region: usize, batch: usize) -> u32 {
        self.regions[region].batches.active.labels[batch].touching.into()
    }

    fn contact(&self, store: &Store, wrap: Wrap, region: usize, batch: usize, lane: usize) -> SolvedContact {
        self.regions[region].batches.active.contact(store, wrap, batch, lane)
    }

    fn counts(&self, region: usize) -> [usize; 2] {
        [self.regions[region].batches.active.touching(), self.regions[region].batches.active.colours()]
    }

    fn deepest(&self, region: usize) -> Deepest {
        self.regions[region].batches.active.deepest
    }
}
