//! The arcade model: contacts change position and linear velocity only, once each, and remember nothing.
//!
//! With normal `n` from A to B, separation `s`, inverse masses `wa` and `wb`, and `v = vb - va = vn n + vt t`:
//!
//! ```text
//! shift = max(0, -s) n                  half to each body, or all of it if one is immovable
//! P     = -((1 + restitution) vn n + f vt t) / (wa + wb)      if vn ≤ 0 and s ≤ -vn h
//! f     = friction, or STATIC_FRICTION while |vt| < static_friction_speed
//! ```
//!
//! Each substep is a whole pass of the pipeline, so its planes are always new. A response takes effect at the touch:
//! the body gets its new velocity at once, and a *lag* of `-Δv s / |vn|` that makes up for the time before the touch.
//! There is nothing to prepare, so the kernel reads the contacts as the narrowphase left them.
//!
//! Contacts come in no order, so each body's *first hit* on something immovable is found beforehand. If that adds `Δv`
//! at the time `t`, a later hit counts only if it still comes about: `s ≤ -vn h - Δv·n (h - t)`.

use glam::Vec2;

use crate::Settings;
use crate::pipeline::Margins;
use crate::pipeline::broadphase::Pair;
use crate::pipeline::colouring::{Batch, Plan};
use crate::pipeline::narrowphase::{Contact, Request, surface_speeds};
use crate::pipeline::solver::rows::{Bodies, Schedule, each_vector};
use crate::pipeline::solver::{ContactModel, Outcomes, SolverJob, StepContext, Totals};
use crate::profile::zone;
use crate::simd::{BATCH, Column, Float, Isa, Lanes, Mask, Row, V2, prefetch, used_bits, with_simd};
use crate::store::{Flags, Store};
use crate::tasks::{Scheduler, chunks};

/// The share of its sliding that a sticking contact removes.
const STATIC_FRICTION: f32 = 1.01;

pub(super) struct Arcade;

impl ContactModel for Arcade {
    fn request(&self, margins: &Margins) -> Request {
        Request::speculative(margins, false)
    }

    fn margins(&self, settings: &Settings) -> Margins {
        Margins { all_bullets: true, ..Margins::new(settings, settings.dt / f64::from(settings.substeps)) }
    }

    fn begin(&mut self, scheduler: &Scheduler, isa: Isa, store: &mut Store, context: &StepContext) {
        let (layout, catalog) = (store.layout(), &*store.catalog);
        scheduler.run(
            zone!("accelerate"),
            chunks(&mut store.motion[layout.slots()], layout.tile_len),
            |tile, motion| {
                with_simd!(isa, |l| context.in_tile(tile).integrate_velocities(
                    l,
                    catalog,
                    layout.tile_slots(tile).start,
                    motion
                ));
            },
        );
    }

    fn solve(&mut self, job: SolverJob) -> u32 {
        let (layout, h, motion) = (job.store.layout(), job.context.h, &job.store.motion[..]);
        let (isa, contacts, plans, sticking) =
            (job.isa, job.contacts, job.plans, job.settings.static_friction_speed as f32);
        let respond = |region: usize, outcomes: &mut Outcomes, bodies: &mut Bodies| {
            let first = layout.region_slots(region).start;
            let (store, pairs) = (&*job.store, &job.pairs[region].pairs);
            Responder { store, pairs, contacts: contacts[region].records(), motion, first, h, sticking }.run(
                isa,
                &plans[region],
                outcomes,
                bodies,
            );
        };
        let mut schedule = Schedule {
            turns: job.turns,
            adds: false,
            scheduler: job.scheduler,
            layout,
            regions: job.outcomes,
            bodies: job.rows.bodies(layout),
            is_busy: |_| true,
        };
        schedule.tiles(zone!("start tiles"), |tile, _, bodies| {
            bodies.velocity.copy_from_slice(&motion[layout.tile_slots(tile)]);
            bodies.spare.fill([0.0; 4]);
            find_first_hits(contacts[tile].records(), motion, layout.tile_slots(tile).start, h, bodies.displacement);
        });
        // The tiles come last because they hold the walls, which must have the last word.
        schedule.borders(zone!("respond borders"), respond);
        schedule.tiles(zone!("respond tiles"), |tile, outcomes, bodies| {
            respond(tile, outcomes, bodies);
            for ((displacement, &[vx, vy, spin, _]), &[x, y, lag_x, lag_y]) in
                bodies.displacement.iter_mut().zip(&*bodies.velocity).zip(&*bodies.spare)
            {
                *displacement = [x + lag_x + vx * h, y + lag_y + vy * h, spin * h, 0.0];
            }
        });
        1
    }
}

/// Gives each body of a tile a row: its first hit's `Δv`, the time that is left after it, and its contact's number.
fn find_first_hits(contacts: &[Contact], motion: &[Row], first: usize, h: f32, hits: &mut [Row]) {
    hits.fill([0.0; 4]);
    for (number, contact) in contacts.iter().enumerate().skip(1).filter(|(_, contact)| !contact.kind().is_free()) {
        let (wall, body) = (motion[contact.a as usize], motion[contact.b as usize]);
        let closing =
            (Vec2::from_slice(&wall) - Vec2::from_slice(&body)).dot(contact.normal) + wall[2] * contact.arms[0];
        // What a body rests on turns it away from nothing.
        if closing * h > contact.slop {
            let (hit, left) = (&mut hits[contact.b as usize - first], h - contact.separation.at_least_zero() / closing);
            if left > hit[2] {
                let change = contact.normal * (closing * (1.0 + contact.restitution));
                *hit = [change.x, change.y, left, number as f32];
            }
        }
    }
}

struct Responder<'a> {
    store: &'a Store,
    pairs: &'a [Pair],
    contacts: &'a [Contact],
    motion: &'a [Row],
    first: usize,
    h: f32,
    sticking: f32,
}

/// One body in each lane. The spare row holds its shift and its lag.
#[derive(Clone, Copy)]
struct ArcadeBody<F> {
    velocity: V2<F>,
    spin: F,
    inverse_mass: F,
    shift: V2<F>,
    lag: V2<F>,
}

impl<F: Float> ArcadeBody<F> {
    #[inline(always)]
    fn new([vx, vy, spin, inverse_mass]: [F; 4], [x, y, lag_x, lag_y]: [F; 4]) -> Self {
        Self { velocity: V2::new(vx, vy), spin, inverse_mass, shift: V2::new(x, y), lag: V2::new(lag_x, lag_y) }
    }
}

impl Responder<'_> {
    fn run(&self, isa: Isa, plan: &Plan, outcomes: &mut Outcomes, bodies: &mut Bodies) {
        outcomes.reset(plan);
        prefetch(self.contacts);
        with_simd!(isa, |lanes| for ((batch, totals), touching) in
            plan.batches.iter().zip(&mut outcomes.impulses).zip(&mut outcomes.touching)
        {
            let speeds = self.store.catalog.seen.has(Flags::CONVEYS).then(|| {
                let members = batch.members[..batch.len.into()].iter();
                surface_speeds(self.store, members.map(|&member| &self.pairs[self.contacts[member as usize].pair()]))
            });
            each_vector!(lanes, batch.len, batch.scalar, |l, at| *touching |=
                self.respond(l, batch, speeds.as_ref(), at, totals, bodies) << at);
        });
    }

    /// Returns the lanes that touch.
    #[inline(always)]
    fn respond<L: Lanes>(
        &self,
        l: L,
        batch: &Batch,
        surface_speeds: Option<&Column>,
        at: usize,
        totals: &mut Totals,
        bodies: &mut Bodies,
    ) -> u32 {
        let [nx, ny, friction, restitution] = l.gather(self.contacts, 0, &batch.members, at);
        let [arm, _, separation, tangent_arm] = l.gather(self.contacts, 1, &batch.members, at);
        let [slot_a, slot_b, _, slop] = l.gather(self.contacts, 3, &batch.members, at);
        let (normal, free, mut slots) = (V2::new(nx, ny), batch.kind.is_free(), [[0; BATCH]; 2]);
        l.store_masked(&mut slots[0], at, slot_a, u32::MAX, if free { self.first as u32 } else { 0 });
        l.store_masked(&mut slots[1], at, slot_b, u32::MAX, self.first as u32);
        let mut a = if free {
            ArcadeBody::new(l.gather(bodies.velocity, 0, &slots[0], at), l.gather(bodies.spare, 0, &slots[0], at))
        } else {
            let wall = ArcadeBody::new(l.gather(self.motion, 0, &slots[0], at), [l.zero(); 4]);
            ArcadeBody { velocity: wall.velocity + (normal * arm + normal.perp() * tangent_arm) * wall.spin, ..wall }
        };

        let mut b =
            ArcadeBody::new(l.gather(bodies.velocity, 0, &slots[1], at), l.gather(bodies.spare, 0, &slots[1], at));

        let separation = separation + (b.shift - a.shift).dot(normal);
        let push = normal * ((-separation).at_least_zero() * if free { 0.5 } else { 1.0 });
        (a.shift, b.shift) = (a.shift - push, b.shift + push);

        let velocity = b.velocity - a.velocity;
        let (closing, mut tangent_speed) = (-velocity.dot(normal), normal.cross(velocity));
        if let Some(speeds) = surface_speeds {
            tangent_speed = tangent_speed + l.load(speeds, at);
        }
        let room = separation.at_least_zero() + (b.lag - a.lag).dot(normal);
        let mut hit = !closing.negative() & room.at_most(closing * self.h);
        if (hit & room.above(slop)).any() {
            let (mut lost, numbers) = (l.zero(), Column(batch.members.map(|number| number as f32)));
            for (slots, outward) in [(&slots[0], -normal), (&slots[1], normal)].into_iter().skip(usize::from(!free)) {
                let [x, y, left, number] = l.gather(bodies.displacement, 0, slots, at);
                let other = (number - l.load(&numbers, at)).abs().positive() | l.mask(if free { u32::MAX } else { 0 });
                let later = other & room.above(closing * (l.splat(self.h) - left) + slop);
                lost = lost + (V2::new(x, y).dot(outward) * left).masked(later);
            }
            hit = hit & room.at_most(closing * self.h - lost);
        }
        let friction =
            L::F::select(tangent_speed.abs().below(l.splat(self.sticking)), l.splat(STATIC_FRICTION), friction);
        let mass = (a.inverse_mass + b.inverse_mass).inverse().masked(hit);
        let (along, across) = (closing * (restitution + 1.0) * mass, -(tangent_speed * friction * mass));
        let (impulse, wait) = (normal * along + normal.perp() * across, room.at_least_zero() * closing.inverse());
        let wait = wait.masked(hit);
        for (end, slots, impulse) in
            [(&mut a, &slots[0], -impulse), (&mut b, &slots[1], impulse)].into_iter().skip(usize::from(!free))
        {
            let change = impulse * end.inverse_mass;
            let (velocity, lag) = (end.velocity + change, end.lag - change * wait);
            l.scatter(bodies.velocity, 0, slots, at, [velocity.x, velocity.y, end.spin, end.inverse_mass]);
            l.scatter(bodies.spare, 0, slots, at, [end.shift.x, end.shift.y, lag.x, lag.y]);
        }
        l.store(&mut totals[0], at, along);
        l.store(&mut totals[1], at, across);
        (hit | separation.at_most(slop)).bits() & used_bits::<L>(batch.len.into(), at)
    }
}
