//! The soft model: a force between balls, in a drift-kick-drift loop.
//!
//! Contacts are listed once for a step, with a skin, as neighbours are in molecular dynamics, and their geometry is
//! worked out afresh in every substep. If any ball strays from its predicted path by more than the skin, the pass
//! ends early and the pipeline lists contacts again, so none is ever missed.

mod balls;
mod batch;
mod kernel;
mod law;
mod meetings;
mod sieve;
mod walls;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub use law::ForceLaw;
pub(crate) use meetings::Meetings;
pub(crate) use walls::stored_energy;

use super::rows::{Bodies, Schedule};
use super::{ContactModel, Job, Outcomes};
use crate::Settings;
use crate::colouring::Plan;
use crate::lanes::{BATCH, Isa, on_lanes, prefetch};
use crate::narrowphase::Detail;
use crate::profile::zone;
use crate::store::{Outlook, Store};
use crate::tuning::{SOFT_BOX_ROOM, SOFT_SKIN, SOFT_SKIN_PER_SWAY, SOFT_SWAY_MEMORY, SOFT_SWEEP_CORE};
use balls::{Paths, Tile};
use batch::{Source, Terms};
use law::Law;
use walls::Walls;

pub(super) struct Soft {
    regions: Vec<Region>,
    custom: Option<Arc<dyn ForceLaw>>,
}

#[derive(Default)]
struct Region {
    /// For each batch of the meetings.
    terms: Vec<Terms>,
    /// Lent to the region for the length of a pass.
    outcomes: Outcomes,
    walls: Walls,
    paths: Paths,
}

impl Soft {
    pub fn new(custom: Option<Arc<dyn ForceLaw>>) -> Self {
        Self { regions: Vec::new(), custom }
    }
}

impl ContactModel for Soft {
    fn detail(&self) -> Detail {
        Detail::Neighbours
    }

    fn outlook(&self, settings: &Settings) -> Outlook {
        // The last kick of a step looks half a substep into the next.
        let horizon = settings.dt * (1.0 + 0.5 / f64::from(settings.substeps));
        Outlook {
            skin: SOFT_SKIN[1],
            room: SOFT_BOX_ROOM,
            core: SOFT_SWEEP_CORE,
            all_bullets: true,
            ..Outlook::new(settings, horizon)
        }
    }

    fn solve(&mut self, job: Job) -> u32 {
        let (store, isa, pace, wrap, h) = (&*job.store, job.isa, job.pace, job.wrap, job.pace.h);
        let (layout, law) = (store.layout(), Law::new(job.settings, self.custom.as_deref()));
        let (pairs, contacts, plans) = (&*job.pairs, job.contacts, job.plans);
        self.regions.resize_with(plans.len(), Region::default);
        exchange(&mut self.regions, job.outcomes);
        let tile = |number: usize| Tile { store, pace: pace.in_tile(number), first: layout.tile_slots(number).start };
        let prepare = |number: usize, region: &mut Region, bodies: &mut Bodies| {
            region.prepare(
                isa,
                Source {
                    bubbles: bodies.velocity,
                    balls: bodies.travel,
                    first: layout.region_slots(number).start,
                    wrap,
                },
                &plans[number],
            );
            region.walls.prepare(wrap, &pairs[number].pairs, &contacts[number], &plans[number]);
        };

        let bodies = job.rows.bodies(layout);
        let mut schedule = Schedule { crew: job.crew, layout, regions: &mut self.regions, bodies, is_busy: |_| true };

        schedule.tiles(|number, region, bodies| {
            on_lanes!(isa, |l| region.paths.start(l, tile(number), skin(store), bodies));
            prepare(number, region, bodies);
        });
        // The bits of numbers that are not negative are in the same order as the numbers.
        let (sway, mut done) = (AtomicU32::new(0), 0);
        while done < job.substeps && sway.load(Relaxed) <= skin(store).to_bits() {
            // The tiles come last, so that each can drift while it is in the cache.
            let last = done + 1 == job.substeps;
            schedule.borders(|number, region, bodies| {
                if done == 0 {
                    prepare(number, region, bodies);
                }
                region.push(isa, &law, bodies);
                if last {
                    region.report(isa);
                }
            });
            schedule.tiles(|number, region, bodies| {
                let time = (done as f32 + 0.5) * h;
                region.push(isa, &law, bodies);
                region.walls.push(store, &law, tile(number).first, time, bodies.spare);
                if last {
                    return region.finish(isa, tile(number), job.substeps, false, bodies);
                }
                let off_path = on_lanes!(isa, |l| region.paths.drift(l, tile(number), time + h, bodies));
                sway.fetch_max(off_path.to_bits(), Relaxed);
            });
            done += 1;
        }
        if done < job.substeps {
            schedule.borders(|_, region, _| region.report(isa));
            schedule.tiles(|number, region, bodies| region.finish(isa, tile(number), done, true, bodies));
        }
        exchange(&mut self.regions, job.outcomes);
        let sway = if done < job.substeps { SOFT_SKIN[1] } else { f32::from_bits(sway.into_inner()) };
        job.store.sway = sway.max(job.store.sway * SOFT_SWAY_MEMORY);
        done
    }
}

/// Share of its radius by which a ball may leave its path in this pass.
fn skin(store: &Store) -> f32 {
    // Among few balls, the last steps say little of the next hit.
    let wanted = if store.layout().tiles > 1 { store.sway * SOFT_SKIN_PER_SWAY } else { f32::MAX };
    wanted.clamp(SOFT_SKIN[0], SOFT_SKIN[1])
}

/// Lends each region its outcomes, or hands them back.
fn exchange(regions: &mut [Region], outcomes: &mut [Outcomes]) {
    regions.iter_mut().zip(outcomes).for_each(|(region, outcomes)| std::mem::swap(&mut region.outcomes, outcomes));
}

impl Region {
    fn prepare(&mut self, isa: Isa, source: Source, plan: &Plan) {
        zone!("prepare region");
        self.outcomes.reset(plan);
        self.outcomes.meetings.reset(source.first);
        on_lanes!(isa, |l| sieve::sift(l, &plan.neighbours, source, &mut self.outcomes.meetings, &mut self.terms));
    }

    fn push(&mut self, isa: Isa, law: &Law, bodies: &mut Bodies) {
        zone!("push region");
        let meetings = &mut self.outcomes.meetings;
        prefetch(if bodies.spare.len() < 2 * BATCH * meetings.batches.len() { bodies.spare } else { &[] });
        on_lanes!(isa, |l| batch::push(l, *law, meetings, &self.terms, bodies.spare));
    }

    fn finish(&mut self, isa: Isa, tile: Tile, substeps: u32, drifted: bool, bodies: &mut Bodies) {
        self.report(isa);
        on_lanes!(isa, |l| self.paths.finish(l, tile, substeps as f32 * tile.pace.h, drifted, bodies));
    }

    fn report(&mut self, isa: Isa) {
        on_lanes!(isa, |l| self.outcomes.meetings.close(l));
        self.walls.report(&mut self.outcomes);
    }
}
