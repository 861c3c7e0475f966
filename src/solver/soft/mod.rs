//! The soft model: a force between balls, in a drift-kick-drift loop.
//!
//! Contacts are listed once for a step, with a skin, as neighbours are in molecular dynamics, and their geometry is
//! worked out afresh in every substep. If any ball strays from its predicted path by more than the skin, the pass
//! ends early and the pipeline lists contacts again, so none is ever missed.

mod balls;
mod batch;
mod kernel;
mod law;
mod walls;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub use law::ForceLaw;
pub(crate) use walls::stored_energy;

use super::rows::{Bodies, Rows, Schedule, make_room};
use super::{ContactModel, Job, Outcomes, Pace};
use crate::Settings;
use crate::colouring::Plan;
use crate::crew::{Crew, each};
use crate::lanes::{BATCH, Column, Float, Isa, Lanes, Mask, on_lanes, prefetch};
use crate::narrowphase::Detail;
use crate::profile::zone;
use crate::store::{Outlook, Store};
use crate::tuning::{SOFT_BOX_ROOM, SOFT_SKIN, SOFT_SKIN_PER_SWAY, SOFT_SWAY_MEMORY, SOFT_SWEEP_CORE};
use balls::{Paths, Tile};
use batch::{Batch, Source};
use law::Law;
use walls::Walls;

pub(super) struct Soft {
    regions: Vec<Region>,
    custom: Option<Arc<dyn ForceLaw>>,
}

#[derive(Default)]
struct Region {
    /// For the first batches of the plan, which are those between two balls.
    batches: Vec<Batch>,
    len: usize,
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

    fn begin(&mut self, crew: &Crew, isa: Isa, store: &mut Store, pace: &Pace, rows: &mut Rows) {
        let (layout, store) = (store.layout(), &*store);
        self.regions.resize_with(layout.regions(), Region::default);
        let mut schedule =
            Schedule { crew, layout, regions: &mut self.regions, bodies: rows.bodies(layout), is_busy: |_| false };
        schedule.tiles(|tile, region, bodies| {
            zone!("start tile");
            let tile = Tile { store, pace, first: layout.tile_slots(tile).start };
            on_lanes!(isa, |l| region.paths.start(l, tile, skin(store), bodies));
        });
    }

    fn solve(&mut self, job: Job) -> u32 {
        let (store, isa, pace, wrap, h) = (&*job.store, job.isa, job.pace, job.wrap, job.pace.h);
        let (layout, law) = (store.layout(), Law::new(job.settings, self.custom.as_deref()));
        let (pairs, contacts, plans) = (&*job.pairs, job.contacts, job.plans);
        for (region, plan) in self.regions.iter_mut().zip(plans) {
            region.len = plan.batches.partition_point(|planned| planned.kind.is_free());
            region.walls.clear();
        }
        let tile = |number: usize| Tile { store, pace: &pace, first: layout.tile_slots(number).start };
        let push = |number: usize, region: &mut Region, bodies: &mut Bodies, done: u32| {
            if done == 0 {
                let (neighbours, first) = (contacts[number].neighbours(), layout.region_slots(number).start as u32);
                region.prepare(isa, &Source { neighbours, bodies, first, wrap }, &plans[number]);
                region.walls.prepare(wrap, &pairs[number].pairs, &contacts[number], &plans[number]);
            }
            region.push(isa, &law, &plans[number], bodies);
        };

        let bodies = job.rows.bodies(layout);
        let mut schedule =
            Schedule { crew: job.crew, layout, regions: &mut self.regions, bodies, is_busy: |region| region.len > 0 };
        // The bits of numbers that are not negative are in the same order as the numbers.
        let (sway, mut done) = (AtomicU32::new(0), 0);
        while done < job.substeps && sway.load(Relaxed) <= skin(store).to_bits() {
            // The tiles come last, so that each can drift while it is in the cache.
            schedule.borders(|number, region, bodies| push(number, region, bodies, done));
            schedule.tiles(|number, region, bodies| {
                let time = (done as f32 + 0.5) * h;
                push(number, region, bodies, done);
                region.walls.push(store, &law, tile(number).first, time, bodies.spare);
                if done + 1 == job.substeps {
                    return region.finish(isa, tile(number), job.substeps, false, bodies);
                }
                let off_path = on_lanes!(isa, |l| region.paths.drift(l, tile(number), time + h, bodies));
                sway.fetch_max(off_path.to_bits(), Relaxed);
            });
            done += 1;
        }
        if done < job.substeps {
            schedule.tiles(|number, region, bodies| region.finish(isa, tile(number), done, true, bodies));
        }
        job.crew.run((each(&mut self.regions), each(job.outcomes)), |number, (region, outcomes)| {
            region.report(isa, &plans[number], outcomes)
        });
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

impl Region {
    fn prepare(&mut self, isa: Isa, source: &Source, plan: &Plan) {
        zone!("prepare region");
        make_room(&mut self.batches, self.len);
        prefetch(source.neighbours);
        if source.bodies.travel.len() < 2 * source.neighbours.len() {
            prefetch(source.bodies.velocity);
            prefetch(source.bodies.travel);
        }
        on_lanes!(isa, |l| for (number, planned) in plan.batches[..self.len].iter().enumerate() {
            prefetch(self.batches.get(number + 2..number + 3).unwrap_or_default());
            for at in l.parts(BATCH) {
                self.batches[number].prepare(l, source, &planned.members, at);
            }
        });
    }

    fn push(&mut self, isa: Isa, law: &Law, plan: &Plan, bodies: &mut Bodies) {
        zone!("push region");
        prefetch(if bodies.spare.len() < 2 * BATCH * self.len { bodies.spare } else { &[] });
        on_lanes!(isa, |l| batch::push(l, *law, &plan.batches[..self.len], &mut self.batches, bodies.spare));
    }

    fn finish(&self, isa: Isa, tile: Tile, substeps: u32, drifted: bool, bodies: &mut Bodies) {
        on_lanes!(isa, |l| self.paths.finish(l, tile, substeps as f32 * tile.pace.h, drifted, bodies));
    }

    fn report(&self, isa: Isa, plan: &Plan, outcomes: &mut Outcomes) {
        outcomes.reset(plan);
        on_lanes!(isa, |l| for (number, batch) in self.batches[..self.len].iter().enumerate() {
            outcomes.impulses[number][..2].copy_from_slice(&[batch.total, Column::default()]);
            for at in l.parts(BATCH) {
                outcomes.touching[number] |= l.load(&batch.total, at).positive().bits() << at;
            }
        });
        self.walls.report(outcomes);
    }
}
