//! The arcade model: contacts change position and linear velocity only, once each, and remember nothing.
//!
//! Each substep is a whole pass of the pipeline, so its planes are always fresh. A response takes effect at the touch:
//! the body gets its new velocity at once, and a *lag* that makes up for the time before the touch. There is nothing
//! to prepare, so the kernel reads the contacts as the narrowphase left them.

use super::rows::{Bodies, Schedule, each_part};
use super::{ContactModel, Job, Outcomes, Pace, Totals};
use crate::Settings;
use crate::colouring::{Batch, Plan};
use crate::crew::{Crew, chunks};
use crate::lanes::{BATCH, Float, Isa, Lanes, Mask, Row, V2, on_lanes, prefetch, used_bits};
use crate::narrowphase::{Contact, Detail};
use crate::profile::zone;
use crate::store::{Outlook, Store};

/// The share of its slip that a sticking contact removes.
const STATIC_FRICTION: f32 = 1.01;

#[derive(Default)]
pub(super) struct Arcade {}

impl ContactModel for Arcade {
    fn detail(&self) -> Detail {
        Detail::Plane
    }

    fn outlook(&self, settings: &Settings) -> Outlook {
        Outlook { all_bullets: true, ..Outlook::new(settings, settings.dt / f64::from(settings.substeps)) }
    }

    fn begin(&mut self, crew: &Crew, isa: Isa, store: &mut Store, pace: &Pace) {
        let (layout, catalog) = (store.layout(), &*store.catalog);
        crew.run(chunks(&mut store.motion[layout.slots()], layout.tile_len), |tile, motion| {
            on_lanes!(isa, |l| pace.in_tile(tile).kick_all(l, catalog, layout.tile_slots(tile).start, motion));
        });
    }

    fn solve(&mut self, job: Job) -> u32 {
        let (layout, h, motion) = (job.store.layout(), job.pace.h, &job.store.motion[..]);
        let (isa, contacts, plans, sticking) =
            (job.isa, job.contacts, job.plans, job.settings.static_friction_speed as f32);
        let respond = |region: usize, outcomes: &mut Outcomes, bodies: &mut Bodies| {
            zone!("respond region");
            let first = layout.region_slots(region).start;
            Responder { contacts: contacts[region].records(), motion, first, h, sticking }.run(
                isa,
                &plans[region],
                outcomes,
                bodies,
            );
        };
        let mut schedule = Schedule {
            crew: job.crew,
            layout,
            regions: job.outcomes,
            bodies: job.rows.bodies(layout),
            is_busy: |_| true,
        };
        schedule.tiles(|tile, _, bodies| {
            bodies.velocity.copy_from_slice(&motion[layout.tile_slots(tile)]);
            bodies.spare.fill([0.0; 4]);
        });
        // The tiles come last because they hold the walls, which must have the last word.
        schedule.borders(respond);
        schedule.tiles(|tile, outcomes, bodies| {
            respond(tile, outcomes, bodies);
            for ((travel, &[vx, vy, spin, _]), &[x, y, lag_x, lag_y]) in
                bodies.travel.iter_mut().zip(&*bodies.velocity).zip(&*bodies.spare)
            {
                *travel = [x + lag_x + vx * h, y + lag_y + vy * h, spin * h, 0.0];
            }
        });
        1
    }
}

struct Responder<'a> {
    contacts: &'a [Contact],
    motion: &'a [Row],
    first: usize,
    h: f32,
    sticking: f32,
}

/// One body in each lane. The spare row holds its separation and its lag.
#[derive(Clone, Copy)]
struct End<F> {
    velocity: V2<F>,
    spin: F,
    inverse_mass: F,
    separation: V2<F>,
    lag: V2<F>,
}

impl<F: Float> End<F> {
    #[inline(always)]
    fn new([vx, vy, spin, inverse_mass]: [F; 4], [x, y, lag_x, lag_y]: [F; 4]) -> Self {
        Self { velocity: V2::new(vx, vy), spin, inverse_mass, separation: V2::new(x, y), lag: V2::new(lag_x, lag_y) }
    }
}

impl Responder<'_> {
    fn run(&self, isa: Isa, plan: &Plan, outcomes: &mut Outcomes, bodies: &mut Bodies) {
        outcomes.reset(plan);
        prefetch(self.contacts);
        on_lanes!(isa, |lanes| for ((batch, totals), touching) in
            plan.batches.iter().zip(&mut outcomes.impulses).zip(&mut outcomes.touching)
        {
            each_part!(lanes, batch.len, batch.serial, |l, at| *touching |=
                self.respond(l, batch, at, totals, bodies) << at);
        });
    }

    /// Returns the lanes that touch.
    #[inline(always)]
    fn respond<L: Lanes>(&self, l: L, batch: &Batch, at: usize, totals: &mut Totals, bodies: &mut Bodies) -> u32 {
        let [nx, ny, friction, restitution] = l.gather(self.contacts, 0, &batch.members, at);
        let [arm, _, gap, slip_arm] = l.gather(self.contacts, 1, &batch.members, at);
        let [slot_a, slot_b, _, slop] = l.gather(self.contacts, 3, &batch.members, at);
        let (normal, free, mut slots) = (V2::new(nx, ny), batch.kind.is_free(), [[0; BATCH]; 2]);
        l.store_masked(&mut slots[0], at, slot_a, u32::MAX, if free { self.first as u32 } else { 0 });
        l.store_masked(&mut slots[1], at, slot_b, u32::MAX, self.first as u32);
        let mut a = if free {
            End::new(l.gather(bodies.velocity, 0, &slots[0], at), l.gather(bodies.spare, 0, &slots[0], at))
        } else {
            let wall = End::new(l.gather(self.motion, 0, &slots[0], at), [l.zero(); 4]);
            End { velocity: wall.velocity + (normal * arm + normal.perp() * slip_arm) * wall.spin, ..wall }
        };

        let mut b = End::new(l.gather(bodies.velocity, 0, &slots[1], at), l.gather(bodies.spare, 0, &slots[1], at));

        let gap = gap + (b.separation - a.separation).dot(normal);
        let push = normal * ((-gap).at_least_zero() * if free { 0.5 } else { 1.0 });
        (a.separation, b.separation) = (a.separation - push, b.separation + push);

        let velocity = b.velocity - a.velocity;
        let (closing, slip) = (-velocity.dot(normal), normal.cross(velocity));
        let room = gap.at_least_zero() + (b.lag - a.lag).dot(normal);
        let hit = !closing.negative() & room.at_most(closing * self.h);
        let friction = L::F::pick(slip.magnitude().below(l.splat(self.sticking)), l.splat(STATIC_FRICTION), friction);
        let mass = (a.inverse_mass + b.inverse_mass).inverse().only(hit);
        let (along, across) = (closing * (restitution + 1.0) * mass, -(slip * friction * mass));
        let (impulse, wait) = (normal * along + normal.perp() * across, room.at_least_zero() * closing.inverse());
        let wait = wait.only(hit);
        for (end, slots, impulse) in
            [(&mut a, &slots[0], -impulse), (&mut b, &slots[1], impulse)].into_iter().skip(usize::from(!free))
        {
            let change = impulse * end.inverse_mass;
            let (velocity, lag) = (end.velocity + change, end.lag - change * wait);
            l.scatter(bodies.velocity, 0, slots, at, [velocity.x, velocity.y, end.spin, end.inverse_mass]);
            l.scatter(bodies.spare, 0, slots, at, [end.separation.x, end.separation.y, lag.x, lag.y]);
        }
        l.store(&mut totals[0], at, along);
        l.store(&mut totals[1], at, across);
        (hit | gap.at_most(slop)).bits() & used_bits::<L>(batch.len.into(), at)
    }
}
