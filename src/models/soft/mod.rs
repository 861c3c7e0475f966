//! The soft model: a force between balls, integrated by position Verlet (leapfrog), which is symplectic. A substep is
//!
//! ```text
//! x += v h/2        v += h F(x) / m        x += v h/2
//! ```
//!
//! Contacts are listed once for a step, with a skin, as in Verlet's neighbour lists, and their geometry is
//! worked out anew in every substep. If any ball leaves its predicted path by more than the skin, the pass ends early
//! and the pipeline lists contacts again, so none is ever missed.

mod active;
mod balls;
mod batch;
mod colours;
mod constants;
mod filter;
mod kernel;
mod law;
mod walls;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use active::ActivePairs;
pub(crate) use colours::PersistentColouring;
pub(crate) use law::CustomLaw;
pub use law::ForceLaw;

use crate::codec::{Field, Input, damaged, take};
use crate::def::{ColliderDef, Outline};
use crate::geometry::Aabb;
use crate::pipeline::colouring::Plan;
use crate::pipeline::narrowphase::Request;
use crate::pipeline::solver::rows::{Bodies, Schedule};
use crate::pipeline::solver::{ContactModel, Outcomes, OwnContacts, SolvedContact, SolverJob};
use crate::pipeline::sort::Sorter;
use crate::pipeline::{Deepest, Margins};
use crate::profile::zone;
use crate::simd::{BATCH, Isa, prefetch, with_simd};
use crate::store::{Store, Wrap};
use crate::tasks::{Scheduler, each};
use crate::{Body, Error, Settings};
use balls::{Predictions, TileContext};
use batch::{PairSource, Terms};
use constants::{BOX_ROOM, DEVIATION_MEMORY, FEW_BALLS, GROW_ONLY_STEPS, SKIN, SKIN_PER_DEVIATION, SWEEP_RADIUS};
use law::Law;
use walls::Walls;

pub(crate) struct Soft {
    regions: Vec<SoftRegion>,
    /// The most that a ball has lately left its predicted path by, as a share of its radius.
    max_deviation: f32,
    custom: Option<Arc<dyn ForceLaw>>,
}

#[derive(Default)]
struct SoftRegion {
    colouring: PersistentColouring,
    active: ActivePairs,
    /// For each batch of the active pairs.
    terms: Vec<Terms>,
    /// Lent to the region for the length of a pass.
    outcomes: Outcomes,
    walls: Walls,
    predictions: Predictions,
}

impl Soft {
    pub fn new(custom: &CustomLaw) -> Self {
        Self { regions: Vec::new(), max_deviation: 0.0, custom: custom.law.clone() }
    }

    /// Share of its radius by which a ball may leave its path in this pass.
    fn skin(&self, store: &Store) -> f32 {
        // Among few balls, the last steps say little of the next hit.
        let wanted = if store.catalog.awake >= FEW_BALLS { self.max_deviation * SKIN_PER_DEVIATION } else { f32::MAX };
        wanted.clamp(SKIN[0], SKIN[1])
    }

    #[cfg(test)]
    pub fn colourings(&self) -> impl Iterator<Item = &PersistentColouring> {
        self.regions.iter().map(|region| &region.colouring)
    }
}

impl ContactModel for Soft {
    fn request(&self, margins: &Margins) -> Request {
        let margin_radii = margins.skin;
        Request {
            manifolds: false,
            recycles: false,
            at_impact: false,
            first_class: 1,
            margin_radii,
            margin_slops: 0.0,
            margin: 0.0,
        }
    }

    fn check_body(&self, body: &Body, colliders: &[ColliderDef]) -> Result<(), Error> {
        match colliders {
            _ if body.centre.is_some() => Err(Error::unsupported("centre", "a soft ball's mass is at its centre")),
            [ColliderDef { outline: Outline::Point, angle: 0.0, .. }] if body.one_way.is_none() => Ok(()),
            _ => Err(Error::unsupported("shape", "a dynamic body of the soft model must be a circle")),
        }
    }

    fn margins_after(&self, margins: Margins, step: u64) -> Margins {
        Margins { grow_only: !step.is_multiple_of(GROW_ONLY_STEPS), ..margins }
    }

    fn margins(&self, settings: &Settings) -> Margins {
        // The last force of a step looks half a substep into the next.
        let horizon = settings.dt * (1.0 + 0.5 / f64::from(settings.substeps));
        Margins {
            skin: SKIN[1],
            room: BOX_ROOM,
            sweep_share: SWEEP_RADIUS,
            all_bullets: true,
            drifts: false,
            ..Margins::new(settings, horizon)
        }
    }

    fn solve(&mut self, job: SolverJob) -> u32 {
        let (store, isa, context, wrap, h) = (&*job.store, job.isa, job.context, job.wrap, job.context.h);
        let (layout, law) = (store.layout(), Law::new(job.settings, self.custom.as_deref()));
        let (pairs, contacts, plans) = (&*job.pairs, job.contacts, job.plans);
        let skin = self.skin(store);
        self.regions.resize_with(plans.len(), SoftRegion::default);
        exchange(&mut self.regions, job.outcomes);
        let tile = |number: usize| TileContext {
            store,
            context: context.in_tile(number),
            first: layout.tile_slots(number).start,
        };
        let prepare = |number: usize, region: &mut SoftRegion, bodies: &mut Bodies| {
            region.colouring.follow(&pairs[number], store.revision, layout.region_slots(number));
            region.prepare(
                isa,
                PairSource {
                    swept_circles: bodies.velocity,
                    balls: bodies.displacement,
                    first: layout.region_slots(number).start,
                    wrap,
                },
                &plans[number],
            );
            region.walls.prepare(wrap, &pairs[number].pairs, &contacts[number], &plans[number]);
        };

        let bodies = job.rows.bodies(layout);
        let mut schedule =
            Schedule { scheduler: job.scheduler, layout, regions: &mut self.regions, bodies, is_busy: |_| true };

        schedule.tiles(zone!("prepare tiles"), |number, region, bodies| {
            with_simd!(isa, |l| region.predictions.start(l, tile(number), skin, bodies));
            prepare(number, region, bodies);
        });
        // The bits of numbers that are not negative are in the same order as the numbers.
        let (max_deviation, mut done) = (AtomicU32::new(0), 0);
        while done < job.substeps && max_deviation.load(Relaxed) <= skin.to_bits() {
            // The tiles come last, so that each can move while it is in the cache.
            let last = done + 1 == job.substeps;
            schedule.borders(zone!("push borders"), |number, region, bodies| {
                if done == 0 {
                    prepare(number, region, bodies);
                }
                region.push(isa, &law, bodies);
                if last {
                    region.report(isa);
                }
            });
            schedule.tiles(zone!("push tiles"), |number, region, bodies| {
                let time = (done as f32 + 0.5) * h;
                region.push(isa, &law, bodies);
                region.walls.push(store, &law, tile(number).first, time, bodies.spare);
                if last {
                    return region.finish(isa, tile(number), job.substeps, false, bodies);
                }
                let off_path =
                    with_simd!(isa, |l| region.predictions.integrate_positions(l, tile(number), time + h, bodies));
                max_deviation.fetch_max(off_path.to_bits(), Relaxed);
            });
            done += 1;
        }
        if done < job.substeps {
            schedule.borders(zone!("report borders"), |_, region, _| region.report(isa));
            schedule.tiles(zone!("finish tiles"), |number, region, bodies| {
                region.finish(isa, tile(number), done, true, bodies)
            });
        }
        exchange(&mut self.regions, job.outcomes);
        let max_deviation = if done < job.substeps { SKIN[1] } else { f32::from_bits(max_deviation.into_inner()) };
        self.max_deviation = max_deviation.max(self.max_deviation * DEVIATION_MEMORY);
        done
    }

    fn own_contacts(&self) -> Option<&dyn OwnContacts> {
        Some(self)
    }

    fn follow_sort(&mut self, scheduler: &Scheduler, sorter: &Sorter) {
        scheduler.run(zone!("renumber contacts"), each(&mut self.regions), |_, region| {
            region.active.renumber(|slot| sorter.target(slot))
        });
    }

    fn has_slow_impacts(&self) -> bool {
        true
    }

    fn stored_energy(&self, store: &Store, settings: &Settings, search: &dyn Fn(Aabb, &mut Vec<usize>)) -> f64 {
        walls::stored_energy(store, settings, self.custom.as_deref(), search)
    }

    fn release_memory(&mut self) {
        for region in &mut self.regions {
            *region = SoftRegion { active: std::mem::take(&mut region.active), ..SoftRegion::default() };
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

#[cfg(test)]
pub(crate) fn of(model: &dyn ContactModel) -> Option<&Soft> {
    (model as &dyn std::any::Any).downcast_ref()
}

impl OwnContacts for Soft {
    fn batches(&self, region: usize) -> usize {
        self.regions[region].active.labels.len()
    }

    fn touching(&self, region: usize, batch: usize) -> u32 {
        self.regions[region].active.labels[batch].touching.into()
    }

    fn contact(&self, store: &Store, wrap: Wrap, region: usize, batch: usize, lane: usize) -> SolvedContact {
        self.regions[region].active.contact(store, wrap, batch, lane)
    }

    fn counts(&self, region: usize) -> [usize; 2] {
        [self.regions[region].active.touching(), self.regions[region].active.colours()]
    }

    fn deepest(&self, region: usize) -> Deepest {
        self.regions[region].active.deepest
    }
}

/// Lends each region its outcomes, or hands them back.
fn exchange(regions: &mut [SoftRegion], outcomes: &mut [Outcomes]) {
    regions.iter_mut().zip(outcomes).for_each(|(region, outcomes)| std::mem::swap(&mut region.outcomes, outcomes));
}

impl SoftRegion {
    fn prepare(&mut self, isa: Isa, source: PairSource, plan: &Plan) {
        self.outcomes.reset(plan);
        self.active.reset(source.first);
        with_simd!(isa, |l| filter::filter_pairs(l, &self.colouring, source, &mut self.active, &mut self.terms));
    }

    fn push(&mut self, isa: Isa, law: &Law, bodies: &mut Bodies) {
        let active = &mut self.active;
        prefetch(if bodies.spare.len() < 2 * BATCH * active.batches.len() { bodies.spare } else { &[] });
        with_simd!(isa, |l| batch::push(l, *law, active, &self.terms, bodies.spare));
    }

    fn finish(&mut self, isa: Isa, tile: TileContext, substeps: u32, advanced: bool, bodies: &mut Bodies) {
        self.report(isa);
        with_simd!(isa, |l| self.predictions.finish(l, tile, substeps as f32 * tile.context.h, advanced, bodies));
    }

    fn report(&mut self, isa: Isa) {
        with_simd!(isa, |l| self.active.close(l));
        self.walls.report(&mut self.outcomes);
    }
}
