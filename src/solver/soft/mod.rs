//! The soft model: a force between balls, in a drift-kick-drift loop.
//!
//! Contacts are listed once for a step, with a skin, as neighbours are in molecular dynamics, and their geometry is
//! worked out afresh in every substep. If any ball strays from its predicted path by more than the skin, the pass
//! ends early and the pipeline lists contacts again, so none is ever missed.

mod kernel;
mod law;
mod walls;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::Zeroable;

pub use law::ForceLaw;
pub(crate) use walls::stored_energy;

use super::rows::{Bodies, Schedule, each_part, make_room};
use super::{ContactModel, Job, Outcomes, Pace};
use crate::Settings;
use crate::colouring::Plan;
use crate::crew::each;
use crate::lanes::{BATCH, Column, Float, Indices, Isa, Lanes, Mask, Row, V2, on_lanes, prefetch};
use crate::narrowphase::{Contact, Detail};
use crate::profile::zone;
use crate::store::{Outlook, Store};
use crate::tuning::SOFT_SKIN;
use kernel::{Ball, Touch};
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
}

/// Sixteen pairs of balls: 36 bytes each.
#[derive(Clone, Copy, Zeroable)]
struct Batch {
    bodies: [Indices; 2],
    /// From the first centre to the second, when the pass began.
    apart: [Column; 2],
    reach: Column,
    inverse_mass: [Column; 2],
    mass: Column,
    total: Column,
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
        Outlook { skin: SOFT_SKIN, all_bullets: true, ..Outlook::new(settings, horizon) }
    }

    fn solve(&mut self, job: Job) -> u32 {
        let (store, isa, pace, wrap, h) = (&*job.store, job.isa, job.pace, job.wrap, job.pace.h);
        let (layout, law) = (store.layout(), Law::new(job.settings, self.custom.as_deref()));
        let (pairs, contacts, plans) = (&*job.pairs, job.contacts, job.plans);
        self.regions.resize_with(plans.len(), Region::default);
        let prepare = |number: usize, region: &mut Region| {
            zone!("prepare region");
            let (first, contacts) = (layout.region_slots(number).start, contacts[number].records());
            region.prepare(isa, store, first, contacts, &plans[number]);
            region.walls.prepare(wrap, &pairs[number].pairs, contacts, &plans[number]);
        };
        job.crew.run(each(&mut self.regions[layout.tiles..]), |border, region| prepare(layout.tiles + border, region));

        let bodies = job.rows.bodies(layout);
        let mut schedule =
            Schedule { crew: job.crew, layout, regions: &mut self.regions, bodies, is_busy: |region| region.len > 0 };
        let (strayed, mut done) = (AtomicBool::new(false), 0);
        while done < job.substeps && !strayed.load(Relaxed) {
            let time = (done as f32 + 0.5) * h;
            schedule.tiles(|tile, region, bodies| {
                let first = layout.tile_slots(tile).start;
                if done == 0 {
                    on_lanes!(isa, |l| start(l, store, first, h, bodies));
                    prepare(tile, region);
                }
                region.push(isa, &law, &plans[tile], bodies);
                region.walls.push(store, &law, first, time, bodies.spare);
            });
            schedule.borders(|number, region, bodies| region.push(isa, &law, &plans[number], bodies));
            done += 1;
            schedule.tiles(|tile, _, bodies| {
                zone!("drift tile");
                let first = layout.tile_slots(tile).start;
                if on_lanes!(isa, |l| drift(l, store, &pace, first, time + h, bodies)) {
                    strayed.store(true, Relaxed);
                }
                if done == job.substeps {
                    on_lanes!(isa, |l| finish(l, h, done as f32 * h, bodies));
                }
            });
        }
        if done < job.substeps {
            schedule.tiles(|_, _, bodies| on_lanes!(isa, |l| finish(l, h, done as f32 * h, bodies)));
        }
        job.crew.run((each(&mut self.regions), each(job.outcomes)), |number, (region, outcomes)| {
            region.report(isa, &plans[number], outcomes)
        });
        done
    }
}

impl Region {
    fn prepare(&mut self, isa: Isa, store: &Store, first: usize, contacts: &[Contact], plan: &Plan) {
        self.len = plan.batches.partition_point(|planned| planned.kind.is_free());
        make_room(&mut self.batches, self.len);
        prefetch(contacts);
        on_lanes!(isa, |l| for (number, planned) in plan.batches[..self.len].iter().enumerate() {
            prefetch(self.batches.get(number + 2..number + 3).unwrap_or_default());
            let batch = &mut self.batches[number];
            for at in l.parts(planned.len.into()) {
                let [nx, ny, ..] = l.gather(contacts, 0, &planned.members, at);
                let [.., gap, arm_a] = l.gather(contacts, 1, &planned.members, at);
                let [a, b, ..] = l.gather(contacts, 3, &planned.members, at);
                let distance = arm_a - l.gather(contacts, 2, &planned.members, at)[3];
                let reach = distance - gap;
                for (end, slots) in [a, b].into_iter().enumerate() {
                    l.store_indices(&mut batch.bodies[end], at, slots);
                    let [.., inverse_mass] = l.gather(&store.motion, 0, &batch.bodies[end], at);
                    l.store(&mut batch.inverse_mass[end], at, inverse_mass);
                    l.store_masked(&mut batch.bodies[end], at, slots, u32::MAX, first as u32);
                }
                l.store2(&mut batch.apart, at, V2::new(nx, ny) * distance.most(reach * kernel::LEAST_DISTANCE));
                l.store(&mut batch.reach, at, reach);
                l.store(
                    &mut batch.mass,
                    at,
                    (l.load(&batch.inverse_mass[0], at) + l.load(&batch.inverse_mass[1], at)).inverse(),
                );
            }
            batch.total = Column::default();
        });
    }

    fn push(&mut self, isa: Isa, law: &Law, plan: &Plan, bodies: &mut Bodies) {
        zone!("push region");
        prefetch(if bodies.spare.len() < BATCH * self.len { bodies.spare } else { &[] });
        on_lanes!(isa, |lanes| for (number, planned) in plan.batches[..self.len].iter().enumerate() {
            prefetch(self.batches.get(number + 2..number + 3).unwrap_or_default());
            let batch = &mut self.batches[number];
            each_part!(lanes, planned.len, planned.serial, |l, at| batch.push(l, at, law, bodies.spare));
        });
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

impl Batch {
    #[inline(always)]
    fn push<L: Lanes>(&mut self, l: L, at: usize, law: &Law, rows: &mut [Row]) {
        let mut a = Ball::new(l.gather(rows, 0, &self.bodies[0], at), l.load(&self.inverse_mass[0], at));
        let mut b = Ball::new(l.gather(rows, 0, &self.bodies[1], at), l.load(&self.inverse_mass[1], at));
        let apart = l.load2(&self.apart, at) + (b.travel - a.travel);
        let touch = Touch { apart, reach: l.load(&self.reach, at), mass: l.load(&self.mass, at) };
        l.accumulate(&mut self.total, at, touch.push::<L, true>(l, law, &mut a, &mut b));
        l.scatter(rows, 0, &self.bodies[0], at, a.row());
        l.scatter(rows, 0, &self.bodies[1], at, b.row());
    }
}

/// Drifts a tile for half a substep. Until [`finish`], the spare row holds travel and velocity, and the travel row holds
/// the first velocity, the square of the skin and the gravity scale.
#[inline(always)]
fn start<L: Lanes>(l: L, store: &Store, first: usize, h: f32, bodies: &mut Bodies) {
    bodies.velocity.copy_from_slice(&store.motion[first..first + bodies.velocity.len()]);
    for at in (0..bodies.spare.len()).step_by(L::WIDTH) {
        let [vx, vy, ..] = l.load_rows(bodies.velocity, 0, at);
        let skin = l.load_rows(&store.catalog.form, 0, first + at)[2] * SOFT_SKIN;
        let [_, gravity_scale, ..] = l.load_rows(&store.catalog.inertia, 0, first + at);
        l.store_rows(bodies.spare, 0, at, [vx * (0.5 * h), vy * (0.5 * h), vx, vy]);
        l.store_rows(bodies.travel, 0, at, [vx, vy, skin * skin, gravity_scale]);
    }
}

/// Adds what acts from outside, and drifts to the middle of the next substep, at `time`. Returns whether a ball strayed.
#[inline(always)]
fn drift<L: Lanes>(l: L, store: &Store, pace: &Pace, first: usize, time: f32, bodies: &mut Bodies) -> bool {
    let (plain, mut strayed) = (pace.is_plain(&store.catalog), 0);
    if !plain {
        for (slot, (state, motion)) in (first..).zip(bodies.spare.iter_mut().zip(&mut *bodies.velocity)) {
            *motion = pace.kick(&store.catalog, slot, [state[2], state[3], motion[2], motion[3]]);
            [state[2], state[3]] = [motion[0], motion[1]];
        }
    }
    let gain = l.splat2(if plain { pace.gravity * pace.h } else { glam::Vec2::ZERO });
    for at in (0..bodies.spare.len()).step_by(L::WIDTH) {
        let (mut ball, [vx, vy, skin_squared, gravity_scale]) =
            (Ball::new(l.load_rows(bodies.spare, 0, at), l.zero()), l.load_rows(bodies.travel, 0, at));
        ball.velocity = ball.velocity + gain * gravity_scale;
        ball.travel = ball.travel + ball.velocity * l.splat(pace.h);
        let off_path = ball.travel - V2::new(vx, vy) * l.splat(time);
        strayed |= (off_path.dot(off_path).above(skin_squared) & skin_squared.positive()).bits();
        l.store_rows(bodies.spare, 0, at, ball.row());
    }
    strayed != 0
}

/// Goes back half a substep, to the end of the last, and puts the result where the pipeline expects it.
#[inline(always)]
fn finish<L: Lanes>(l: L, h: f32, elapsed: f32, bodies: &mut Bodies) {
    for at in (0..bodies.spare.len()).step_by(L::WIDTH) {
        let ([x, y, vx, vy], [.., spin, inverse_mass]) =
            (l.load_rows(bodies.spare, 0, at), l.load_rows(bodies.velocity, 0, at));
        l.store_rows(bodies.velocity, 0, at, [vx, vy, spin, inverse_mass]);
        l.store_rows(bodies.travel, 0, at, [x - vx * (0.5 * h), y - vy * (0.5 * h), spin * elapsed, inverse_mass]);
    }
}
