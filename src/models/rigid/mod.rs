//! The rigid model: soft constraints with substeps (Catto, "Solver2D", 2024).
//!
//! Each substep accelerates the bodies, applies last substep's impulses again, *solves* with a spring that pushes
//! overlap out, resolves [impacts](impact), moves the bodies, and *relaxes* without the spring so that its push does
//! not stay as speed.
//!
//! - Lever arms are fixed for a step, so applying the impulses again just repeats each body's change of velocity in
//!   the substep before. Only the first substep needs a pass over the contacts for it.
//! - Solving and relaxing take the regions in the same order, tiles first. If one reversed it, a heavy body on a light
//!   one would shake for ever wherever a border parted them.

mod batch;
mod constants;
mod contacts;
mod impact;
mod joint;
mod passes;
mod prepare;
mod region;

use std::f32::consts::TAU;
use std::sync::Mutex;

use crate::Settings;
use crate::pipeline::Margins;
use crate::pipeline::narrowphase::Request;
use crate::pipeline::solver::rows::{Bodies, Schedule};
use crate::pipeline::solver::{ContactModel, SolverJob, StepContext};
use crate::profile::zone;
use crate::simd::{BATCH, Column, Lanes, with_simd};
use crate::store::{Catalog, Inertia, Store};
use crate::tasks::{FEW_WORDS, chunks};
use constants::{CONTACT_CYCLES, CONTACT_DAMPING, JOINT_CYCLES, JOINT_DAMPING};
use joint::{GroupPass, JointSource, Routing, SharedRows};
use prepare::ContactSource;
use region::RigidRegion;

/// What a solve works in.
#[derive(Default)]
struct Workspace {
    regions: Vec<RigidRegion>,
    impacts: impact::Impacts,
    inertias: Vec<Inertia>,
}

#[derive(Default)]
pub(super) struct Rigid {
    joints: Routing,
}

/// A constraint as a stiff, damped spring, solved implicitly.
#[derive(Clone, Copy)]
struct Softness {
    /// Share of the error that is undone each second.
    rate: f32,
    /// Share of the rigid impulse that is applied.
    scale: f32,
    /// The error at which the spring holds a load that would change the speed by 1 m/s in a substep.
    sag: f32,
}

impl Softness {
    /// `cycles` is the natural frequency times the substep.
    fn new(cycles: f32, damping: f32, h: f32) -> Self {
        let phase = TAU * cycles;
        let stiffness = phase * (2.0 * damping + phase);
        Self {
            rate: phase / (2.0 * damping + phase) / h,
            scale: stiffness / (1.0 + stiffness),
            sag: h / (phase * phase),
        }
    }
}

/// The constants of a step's passes.
#[derive(Clone, Copy)]
struct SolverConstants {
    h: f32,
    dt: f32,
    inverse_h: f32,
    inverse_dt: f32,
    /// Seconds since the step began, for which kinematic bodies have moved.
    elapsed: f32,
    /// This step's length as a share of the one that the springs suit.
    pace: f32,
    /// Between moving bodies, and with an immovable one.
    contact: [Softness; 2],
    joint: Softness,
}

impl ContactModel for Rigid {
    fn request(&self, margins: &Margins) -> Request {
        Request { recycles: true, ..Request::speculative(margins, true) }
    }

    fn margins(&self, settings: &Settings) -> Margins {
        Margins { sweeps_moving: true, ..Margins::new(settings, settings.dt) }
    }

    fn for_bundles(&self) -> Option<fn() -> Box<dyn ContactModel>> {
        Some(|| Box::<Self>::default())
    }

    fn release_memory(&mut self) {
        *self = Self::default();
    }

    fn solve(&mut self, mut job: SolverJob) -> u32 {
        let (layout, isa, context, h) = (job.store.layout(), job.isa, job.context, job.context.h);
        let (settings, pace) = (job.settings, job.pace);
        let mut constants = SolverConstants {
            h,
            dt: h * job.substeps as f32,
            inverse_h: 1.0 / h,
            inverse_dt: 1.0 / (h * job.substeps as f32),
            elapsed: 0.0,
            pace,
            contact: [0, 1].map(|kind| Softness::new(CONTACT_CYCLES[kind] * pace, CONTACT_DAMPING[kind], h)),
            joint: Softness::new(JOINT_CYCLES * pace.min(1.0), JOINT_DAMPING, h),
        };
        let rebind = self.joints.update(job.store, isa, h);
        // A net's order of solving depends on what else its region holds.
        if self.joints.has_nets() && !context.worlds.is_empty() {
            return 0;
        }
        let mut workspace = job.scratch.take::<Workspace>();
        let Workspace { regions, impacts, inertias } = &mut *workspace;
        impacts.begin_step();
        let (mut stored, overloaded) = (std::mem::take(&mut job.store.joint_states), Mutex::default());
        regions.resize_with(job.plans.len(), RigidRegion::default);
        self.exchange(regions, &mut job);
        let inertias = self.joints.inertias(job.store, inertias);
        let Routing { groups, floors, .. } = &mut self.joints;
        // Groups have phases of their own, which part what would be one pass over a tile.
        let (fused, scheduler) = (groups.is_empty(), job.scheduler);
        if !fused {
            floors.find(scheduler, job.store, job.plans, job.contacts);
        }
        let floors = &*floors;
        let (store, plans, contacts, states) = (&*job.store, job.plans, job.contacts, SharedRows::new(&mut stored, 0));
        let joints = JointSource {
            store,
            inertias,
            floors,
            wrap: job.wrap,
            gravity: context.gravity,
            h,
            dt: constants.dt,
            states,
            overloaded: &overloaded,
            rebind,
        };
        let first_constants = constants;
        let pairs_roll = settings.pair_materials.iter().any(|pair| pair.rolling_resistance.is_some());
        let prepare = |number: usize, region: &mut RigidRegion| {
            let slots = layout.region_slots(number);
            let source = ContactSource {
                settings,
                pairs_roll,
                gravity: context.gravity,
                store,
                inertias,
                floors,
                contacts: contacts[number].records(),
                slots: slots.clone(),
                constants: &first_constants,
            };
            region.contacts.prepare(isa, &source, &plans[number], &mut region.pairs);
            region.impacts.begin_step();
            region.joints.prepare(isa, &joints, slots);
        };

        let bodies = job.rows.bodies(layout);
        let mut schedule = Schedule {
            scheduler: job.scheduler,
            layout,
            regions,
            bodies,
            turns: job.turns,
            adds: false,
            is_busy: RigidRegion::is_busy,
        };
        let start_tile = |tile: usize, bodies: &mut Bodies| {
            with_simd!(isa, |l| start(l, &context.in_tile(tile), store, layout.tile_slots(tile).start, bodies))
        };
        schedule.tiles_beside_borders(zone!("start tiles, prepare borders"), start_tile, prepare);
        schedule.borders(zone!("warm start borders"), |_, region, bodies| region.warm_start(isa, &constants, bodies));
        schedule.tiles(zone!("prepare tiles"), |tile, region, bodies| {
            prepare(tile, region);
            region.warm_start(isa, &constants, bodies);
            if fused {
                region.solve(isa, &constants, bodies);
            }
        });
        let finish = |region: &mut RigidRegion, constants: &SolverConstants, bodies: &mut Bodies| {
            region.separate(isa, constants, bodies);
            region.contacts.write_back(isa, &mut region.pairs);
            region.joints.write_back(&joints);
        };
        for substep in 1..=job.substeps {
            if !fused {
                groups.run(scheduler, GroupPass::Lead, &joints, &constants, &mut schedule.bodies);
                schedule.tiles(zone!("solve tiles"), |_, region, bodies| region.solve(isa, &constants, bodies));
            }
            schedule.borders(zone!("solve borders"), |_, region, bodies| region.solve(isa, &constants, bodies));
            impacts.solve(&mut schedule, isa, &constants, groups, &joints);
            groups.run(scheduler, GroupPass::Follow, &joints, &constants, &mut schedule.bodies);
            constants.elapsed = h * substep as f32;
            schedule.tiles(zone!("relax tiles"), |_, region, bodies| {
                with_simd!(isa, |l| integrate_positions(l, h, bodies));
                region.relax(isa, &constants, bodies);
            });
            schedule.borders(zone!("relax borders"), |_, region, bodies| region.relax(isa, &constants, bodies));
            groups.run(scheduler, GroupPass::Relax, &joints, &constants, &mut schedule.bodies);
            schedule.tiles(zone!("integrate tiles"), |tile, region, bodies| {
                if substep == job.substeps {
                    floors.report(tile, &mut region.contacts.outcomes);
                    return finish(region, &constants, bodies);
                }
                let first = layout.tile_slots(tile).start;
                with_simd!(isa, |l| accelerate(l, &context.in_tile(tile), &store.catalog, first, bodies));
                if fused {
                    region.solve(isa, &constants, bodies);
                }
            });
        }
        schedule.borders(zone!("finish borders"), |_, region, bodies| finish(region, &constants, bodies));
        *job.overloaded = overloaded.into_inner().unwrap_or_default();
        job.store.joint_states = stored;
        self.exchange(regions, &mut job);
        job.scratch.put_back(workspace);
        job.substeps
    }
}

impl Rigid {
    /// Lends each region its pairs, outcomes and joints, or hands them back.
    fn exchange(&mut self, regions: &mut [RigidRegion], job: &mut SolverJob) {
        let lent =
            (chunks(&mut self.joints.nets, FEW_WORDS), chunks(job.pairs, FEW_WORDS), chunks(job.outcomes, FEW_WORDS));
        job.scheduler.run(
            zone!("lend"),
            (chunks(regions, FEW_WORDS), lent),
            |_, (regions, (nets, lists, outcomes))| {
                for (((region, joints), list), outcomes) in regions.iter_mut().zip(nets).zip(lists).zip(outcomes) {
                    std::mem::swap(&mut region.joints, joints);
                    std::mem::swap(&mut region.pairs, &mut list.pairs);
                    std::mem::swap(&mut region.contacts.outcomes, outcomes);
                }
            },
        );
    }
}

/// Fills a tile's rows, and accelerates it for the first substep. The spare row keeps the velocity before contacts.
#[inline(always)]
fn start<L: Lanes>(l: L, context: &StepContext, store: &Store, first: usize, bodies: &mut Bodies) {
    let (catalog, motion) = (&*store.catalog, &store.motion[first..][..bodies.spare.len()]);
    bodies.spare.copy_from_slice(motion);
    context.integrate_velocities(l, catalog, first, bodies.spare);
    bodies.velocity.copy_from_slice(bodies.spare);
    for at in (0..motion.len()).step_by(L::WIDTH) {
        l.store_rows(bodies.displacement, 0, at, [l.zero(), l.zero(), l.zero(), l.load_rows(motion, 0, at)[3]]);
    }
}

/// Accelerates a tile for a later substep, and repeats what its constraints did in the last.
#[inline(always)]
fn accelerate<L: Lanes>(l: L, context: &StepContext, catalog: &Catalog, first: usize, bodies: &mut Bodies) {
    for (velocity, free) in bodies.velocity.as_flattened_mut().iter_mut().zip(bodies.spare.as_flattened_mut()) {
        (*velocity, *free) = (*velocity - *free, *velocity);
    }
    context.integrate_velocities(l, catalog, first, bodies.spare);
    bodies
        .velocity
        .as_flattened_mut()
        .iter_mut()
        .zip(bodies.spare.as_flattened())
        .for_each(|(velocity, free)| *velocity += free);
}

#[inline(always)]
fn integrate_positions<L: Lanes>(l: L, h: f32, bodies: &mut Bodies) {
    // Four bodies to a column. The inverse mass stays.
    let times = Column(std::array::from_fn(|i| if i % 4 == 3 { 0.0 } else { h }));
    let velocity: &[Column] = bytemuck::cast_slice(bodies.velocity);
    for (displacement, velocity) in bytemuck::cast_slice_mut(bodies.displacement).iter_mut().zip(velocity) {
        for at in l.vectors(BATCH) {
            l.accumulate(displacement, at, l.load(velocity, at) * l.load(&times, at));
        }
    }
}
