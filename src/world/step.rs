//! One step: the list of stages.

use std::time::Duration;

use super::{BodyId, World};
use crate::colouring::colour;
use crate::crew::Crew;
use crate::narrowphase::Narrowphase;
use crate::profile::{Stopwatch, frame, zone};
use crate::solver::{Job, Outcomes};
use crate::store::{Advance, Flags};
use crate::sweep::{Sweep, sense_crossings};
use crate::{Error, Model};

const STAGES: [&str; 9] =
    ["sort", "broadphase", "narrowphase", "colouring", "solver", "sweep", "events", "advance", "sleep"];

/// Counts and times of one step.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Step {
    /// All bodies.
    pub bodies: usize,
    /// Convex pieces of the bodies that are neither static nor asleep.
    pub awake: usize,
    /// Pairs of pieces near each other, of which one is awake.
    pub pairs: usize,
    /// Pairs of pieces that touch, those asleep included.
    pub contacts: usize,
    /// The most colours that any region needed.
    pub colours: usize,
    /// Bodies that were [set aside](World::set_aside).
    pub set_aside: usize,
    /// Wall time. All times are zero on WebAssembly without an operating system.
    pub time: Duration,
    /// The part of `time` in which there was work for one thread only.
    pub serial_time: Duration,
    stages: [Duration; STAGES.len()],
}

impl Step {
    /// The name and wall time of each stage, in the order in which they run. The names are those of the Tracy zones.
    pub fn stages(&self) -> impl Iterator<Item = (&'static str, Duration)> + use<> {
        STAGES.into_iter().zip(self.stages)
    }
}

pub(super) struct Clock {
    stopwatch: Stopwatch,
    stages: [Duration; STAGES.len()],
}

impl Clock {
    pub fn new(stopwatch: Stopwatch) -> Self {
        Self { stopwatch, stages: Default::default() }
    }
}

/// Runs a stage inside its zone and its timer.
macro_rules! stage {
    ($clock:ident, $name:literal, $work:expr) => {{
        zone!($name);
        let result = $work;
        $clock.stages[STAGES.iter().position(|&name| name == $name).unwrap_or_default()] += $clock.stopwatch.lap();
        result
    }};
}

impl World {
    /// Advances the world by [`Settings::dt`](crate::Settings::dt).
    ///
    /// # Errors
    /// [`ErrorKind::Limit`](crate::ErrorKind::Limit) if so many shapes lie on each other that their pairs would take
    /// all memory. The world stays sound and the step is not counted; remove some bodies and step again.
    /// [`ErrorKind::Invalid`](crate::ErrorKind::Invalid) if it was [loaded](World::load) and still lacks its force law.
    pub fn step(&mut self) -> Result<Step, Error> {
        self.step_with(Stopwatch::start())
    }

    pub(super) fn step_with(&mut self, start: Stopwatch) -> Result<Step, Error> {
        zone!("step");
        if self.awaits_law && self.settings.model == Model::Soft {
            let cause = "the world was saved with a force law of its own; give it to `set_force_law` again";
            return Err(Error::invalid("force_law", cause));
        }
        let crew = self.crew();
        let clock = &mut Clock::new(start);
        self.begin_step();
        let mut due = self.settings.substeps;
        while due > 0 {
            due -= self.pass(&crew, clock, due)?;
        }
        self.steps += 1;
        self.forces.clear();
        if self.settings.events {
            stage!(clock, "events", self.close_events());
        }
        let (mut step, lost) = (self.count(), !self.store.tail().is_empty());
        if !lost {
            stage!(clock, "sleep", self.fall_asleep(&crew));
        }
        frame!("bodies" => step.bodies, "awake" => step.awake, "pairs" => step.pairs, "contacts" => step.contacts, "colours" => step.colours);
        (step.time, step.stages) = (start.elapsed(), clock.stages);
        step.serial_time = step.time.saturating_sub(crew.parallel_time());
        Ok(step)
    }

    /// Runs the pipeline once, and returns how many substeps that covered: all that are `due` in the rigid model, one
    /// in the arcade model, and in the soft model as many as its contacts last for.
    fn pass(&mut self, crew: &Crew, clock: &mut Clock, due: u32) -> Result<u32, Error> {
        self.list_pairs(crew, clock)?;
        stage!(clock, "narrowphase", self.collide(crew));
        stage!(clock, "colouring", self.colour(crew));
        let done = stage!(clock, "solver", self.solve(crew, due));
        stage!(clock, "sweep", self.sweep(crew));
        if self.settings.events {
            stage!(clock, "events", self.note_events());
        }
        stage!(clock, "advance", self.advance(crew));
        stage!(clock, "broadphase", self.broadphase.tree.refit(crew, self.isa, &self.store));
        self.put_lost_aside();
        Ok(done)
    }

    /// The stages that come before the narrowphase.
    pub(super) fn list_pairs(&mut self, crew: &Crew, clock: &mut Clock) -> Result<(), Error> {
        self.last.elapsed = 0.0;
        stage!(clock, "sort", self.admit(crew));
        stage!(clock, "sleep", self.wake_disturbed(crew));
        stage!(clock, "broadphase", self.broadphase.update(crew, self.isa, &mut self.store, self.wrap))
    }

    fn begin_step(&mut self) {
        self.clear_events();
        self.last.set_aside.clear();
        self.screen_forces();
    }

    /// Seconds in a substep.
    pub(super) fn substep(&self) -> f32 {
        (self.settings.dt / f64::from(self.settings.substeps)) as f32
    }

    fn collide(&mut self, crew: &Crew) {
        self.forces.find_tiles(&self.store);
        let pace = self.forces.pace(self.substep(), self.outlook);
        self.model.begin(crew, self.isa, &mut self.store, &pace);
        let narrowphase =
            Narrowphase { store: &self.store, outlook: self.outlook, detail: self.model.detail(), wrap: self.wrap };
        narrowphase.run(crew, self.isa, &mut self.broadphase.lists, &mut self.last.contacts);
    }

    fn colour(&mut self, crew: &Crew) {
        let (layout, detail) = (self.store.layout(), self.model.detail());
        colour(crew, layout, detail, &mut self.broadphase.lists, &self.last.contacts, &mut self.last.plans);
    }

    fn solve(&mut self, crew: &Crew, substeps: u32) -> u32 {
        let pace = self.forces.pace(self.substep(), self.outlook);
        self.last.outcomes.resize_with(self.last.plans.len(), Default::default);
        let done = self.model.solve(Job {
            crew,
            isa: self.isa,
            settings: &self.settings,
            pace,
            wrap: self.wrap,
            substeps,
            store: &mut self.store,
            pairs: &mut self.broadphase.lists,
            contacts: &self.last.contacts,
            plans: &self.last.plans,
            rows: &mut self.scratch.rows,
            batches: &mut self.scratch.batches,
            outcomes: &mut self.last.outcomes,
        });
        self.last.elapsed = done as f32 * pace.h;
        done
    }

    fn sweep(&mut self, crew: &Crew) {
        let sweep = Sweep {
            store: &self.store,
            broadphase: &self.broadphase,
            contacts: &self.last.contacts,
            wrap: self.wrap,
            core: self.outlook.core,
        };
        let travel = self.scratch.rows.bodies(self.store.layout()).travel;
        sweep.run(crew, self.isa, travel, &mut self.scratch.stops);
        if self.settings.events {
            for (list, contacts) in self.broadphase.lists.iter().zip(&mut self.last.contacts) {
                sense_crossings(&self.store, self.wrap, travel, list, contacts);
            }
        }
    }

    fn advance(&mut self, crew: &Crew) {
        let rows = self.scratch.rows.bodies(self.store.layout());
        let advance = Advance {
            velocity: rows.velocity,
            travel: rows.travel,
            elapsed: self.last.elapsed,
            outlook: self.outlook.in_step(self.steps),
            sleep: self.settings.sleep,
            wrap: self.wrap,
        };
        self.broadphase.forgotten |= self.store.advance(crew, self.isa, &advance, &mut self.scratch.strays);
    }

    fn put_lost_aside(&mut self) {
        let slots = self.scratch.strays.iter().flat_map(|strays| &strays.lost).map(|&slot| slot as usize);
        let mut lost: Vec<_> = slots
            .filter(|&slot| self.store.flags(slot).has(Flags::LIVE))
            .map(|slot| BodyId(self.store.body_at(slot)))
            .collect();
        lost.sort_unstable();
        lost.dedup();
        lost.into_iter().for_each(|id| self.put_aside(id));
        self.last.set_aside.sort_unstable();
    }

    fn count(&self) -> Step {
        let regions = self.last.plans.iter().zip(&self.last.outcomes);
        Step {
            bodies: self.body_count(),
            awake: self.store.catalog.awake,
            pairs: self.broadphase.pairs(),
            contacts: self.last.outcomes.iter().map(Outcomes::touches).sum::<usize>() + self.resting.pairs,
            colours: regions
                .map(|(plan, outcomes)| plan.colours + outcomes.meetings.colours())
                .max()
                .unwrap_or_default(),
            set_aside: self.last.set_aside.len(),
            ..Step::default()
        }
    }
}
