//! One step: the list of stages.

use super::advance::Advance;
use super::broadphase::PairList;
use super::colouring::colour;
use super::cut::{Cut, Turns};
use super::events::{self, Recorder};
use super::narrowphase::{ContactList, Narrowphase};
use super::sleep::{Sleepers, Transfer, keep_one_share};
use super::solver::{Results, SolverJob, StepContext};
use super::sort::Sort;
use super::sweep::Sweep;
use super::{Clock, Margins, Overlap, Simulation, State, Step, seams};
use crate::Error;
use crate::profile::{Recording, Stopwatch, frame, zone};
use crate::store::Flags;
use crate::tasks::{Scheduler, each};
use crate::tuning::{RECYCLE_PERIOD, SLEEP_FEW, SLEEP_PERIOD};

/// Runs a stage inside its zone and its timer.
macro_rules! stage {
    ($clock:ident, $name:literal, $work:expr) => {{
        let result = zone!($name).around(|| $work);
        $clock.lap($name);
        result
    }};
}

impl Simulation {
    pub fn step(&mut self, start: Stopwatch, cut: Cut) -> Result<Step, Error> {
        let recording = self.timeline.take().map(|old| Recording::new(old, start, self.max_threads()));
        let scheduler = self.scheduler().recording(recording);
        let step = zone!("step").around(|| self.run_stages(&scheduler, start, cut));
        self.timeline = scheduler.into_timeline();
        step
    }

    fn run_stages(&mut self, scheduler: &Scheduler, start: Stopwatch, cut: Cut) -> Result<Step, Error> {
        let clock = &mut Clock::new(scheduler, start);
        self.begin_step();
        let (mut due, mut deepest) = (self.state.settings.substeps, Overlap::default());
        while due > 0 {
            let begun = self.begin_pass(scheduler, clock);
            if cut.is_alone() { begun } else { stage!(clock, "solver", cut.agree(begun, !self.set_aside.is_empty())) }?;
            stage!(clock, "narrowphase", self.collide(scheduler));
            stage!(clock, "colouring", self.colour(scheduler));
            // The model may cover only some of the substeps with these contacts.
            let turns = &Turns::new(cut, &self.state.store, &self.state.broadphase.lists);
            due -= stage!(clock, "solver", self.solve(scheduler, due, turns));
            deepest = self.results().deepest().max(deepest);
            self.end_pass(scheduler, clock, turns);
        }
        self.end_step(scheduler, clock);
        let mut step = stage!(clock, "solver", self.count(scheduler, deepest.max(self.state.sleeping.deepest())));
        stage!(clock, "sleep", self.sleep(scheduler));
        frame!("bodies" => step.bodies, "awake" => step.awake, "pairs" => step.pairs, "contacts" => step.contacts, "colours" => step.colours);
        (step.time, step.stages) = (start.elapsed(), clock.stages);
        step.serial_time = step.time.saturating_sub(scheduler.shared_time());
        Ok(step)
    }

    pub(super) fn begin_step(&mut self) {
        self.events.broken.clear();
        self.set_aside.clear();
        self.fell_asleep.clear();
        self.quarantine_forced();
    }

    /// An error ends the step.
    pub(super) fn begin_pass(&mut self, scheduler: &Scheduler, clock: &mut Clock) -> Result<(), Error> {
        self.find_pairs(scheduler, clock)
            .and_then(|()| self.check_step(scheduler))
            .inspect_err(|_| self.drop_events())?;
        if self.state.store.catalog.seen.has(Flags::STARTS_ASLEEP) {
            stage!(clock, "sleep", self.start_asleep(scheduler));
        }
        stage!(clock, "narrowphase", self.deal_forces(scheduler));
        Ok(())
    }

    pub(super) fn end_pass(&mut self, scheduler: &Scheduler, clock: &mut Clock, turns: &Turns) {
        let margins = self.model.margins_after(self.margins, self.state.steps);
        if margins.is_some() {
            stage!(clock, "sweep", self.sweep(scheduler));
        }
        if self.state.store.layout().has_cut {
            let store = &self.state.store;
            stage!(clock, "solver", turns.share(store, &mut self.scratch.rows.bodies(store.layout())));
        }
        if self.state.settings.events {
            stage!(clock, "events", self.record_events(scheduler));
        }
        self.shear();
        stage!(clock, "advance", self.advance(scheduler, margins));
        if margins.is_some() || self.state.broadphase.has_stale_pairs {
            stage!(clock, "broadphase", self.state.broadphase.tree.refit(scheduler, self.isa, &self.state.store));
        }
        if margins.is_none() {
            // The model has vouched for their boxes without knowing where they went.
            turns.cut.borrowed.iter().flat_map(|link| &link.bodies).for_each(|id| self.note_move(id.0.index));
        }
        self.forget_sheared_pairs();
        self.quarantine_escaped();
        self.break_joints();
    }

    pub(super) fn end_step(&mut self, scheduler: &Scheduler, clock: &mut Clock) {
        (self.state.steps, self.state.time) = (self.state.steps + 1, self.state.time + self.state.settings.dt);
        self.state.follow_pace();
        self.state.forces.clear();
        if self.state.settings.events {
            stage!(clock, "events", self.close_events(scheduler));
        } else {
            self.drop_events();
        }
    }

    fn drop_events(&mut self) {
        self.events.clear_pairs();
        self.scratch.event_shares.clear();
    }

    /// The stages that come before the narrowphase.
    pub fn find_pairs(&mut self, scheduler: &Scheduler, clock: &mut Clock) -> Result<(), Error> {
        (self.solved.elapsed, self.solved.restored) = (0.0, None);
        stage!(clock, "sort", self.sort_pending(scheduler));
        stage!(clock, "sort", self.sort(scheduler));
        stage!(clock, "sleep", self.wake_disturbed(scheduler));
        stage!(clock, "broadphase", self.update_pairs(scheduler))
    }

    fn update_pairs(&mut self, scheduler: &Scheduler) -> Result<(), Error> {
        let State { store, broadphase, .. } = &mut self.state;
        scheduler.weigh(broadphase.lists.iter().map(|list| list.pairs.len()), store.layout().tiles);
        let rows = self.scratch.rows.bodies(store.layout()).spare;
        broadphase.update(scheduler, self.isa, store, self.wrap, rows)
    }

    pub fn check_step(&mut self, scheduler: &Scheduler) -> Result<(), Error> {
        self.model.check_step(scheduler, &self.state.settings, &self.state.store)
    }

    /// Runs the sort stage ahead of the next step.
    pub fn prepare(&mut self) {
        if !self.state.store.pending().is_empty() {
            self.sort_pending(&self.scheduler());
        }
    }

    /// The same for a new world, whose step is refused if it is too long for its bodies.
    pub fn prepare_and_check(&mut self) -> Result<(), Error> {
        self.prepare();
        self.check_step(&self.scheduler())
    }

    fn sort_pending(&mut self, scheduler: &Scheduler) {
        if !self.state.store.pending().is_empty() {
            self.solved.elapsed = 0.0;
            self.sort(scheduler);
        }
    }

    fn sort(&mut self, scheduler: &Scheduler) {
        self.follow_bodies();
        self.sorting().run(scheduler);
        seams::update(scheduler, &mut self.state.store, &self.state.broadphase.statics, self.wrap);
    }

    pub fn sorting(&mut self) -> Sort<'_> {
        let (State { store, broadphase, .. }, scratch) = (&mut self.state, &mut self.scratch);
        let (sorter, moves, rows) = (&mut scratch.sorter, &mut scratch.moves, &mut scratch.rows);
        Sort { isa: self.isa, store, broadphase, sorter, moves, rows }
    }

    fn wake_disturbed(&mut self, scheduler: &Scheduler) {
        let (isa, mut found) = (self.isa, std::mem::take(&mut self.scratch.disturbed));
        self.waking(|waker| waker.wake_disturbed(scheduler, isa, &mut found));
        self.scratch.disturbed = found;
        if !self.state.store.pending().is_empty() {
            self.sorting().run(scheduler);
        }
    }

    fn deal_forces(&mut self, scheduler: &Scheduler) {
        let State { settings, store, forces, .. } = &mut self.state;
        forces.deal_out(scheduler, store);
        self.model.begin(scheduler, self.isa, store, &StepContext::new(settings.substep(), self.margins, forces));
    }

    pub(super) fn collide(&mut self, scheduler: &Scheduler) {
        let (isa, (narrowphase, lists, contacts)) = (self.isa, self.narrowphase());
        narrowphase.run(scheduler, isa, lists, contacts);
    }

    /// The stage, its input and its output.
    pub(super) fn narrowphase(&mut self) -> (Narrowphase<'_>, &mut [PairList], &mut [ContactList]) {
        let (State { settings, store, broadphase, .. }, margins, wrap) = (&mut self.state, self.margins, self.wrap);
        let (statics, tree, request) = (&*broadphase.statics, &broadphase.tree, self.model.request(&margins));
        self.solved.contacts.resize_with(broadphase.lists.len(), ContactList::default);
        let stage = Narrowphase {
            settings,
            store,
            statics,
            tree,
            margins,
            request,
            wrap,
            recycler: &self.recycler,
            homes: None,
        };
        (stage, &mut broadphase.lists, &mut self.solved.contacts)
    }

    pub(super) fn colour(&mut self, scheduler: &Scheduler) {
        colour(scheduler, self.state.store.layout(), &self.solved.contacts, &mut self.solved.plans);
    }

    pub(super) fn solve(&mut self, scheduler: &Scheduler, substeps: u32, turns: &Turns) -> u32 {
        let pace = self.state.pace();
        let (State { settings, store, forces, broadphase, .. }, solved) = (&mut self.state, &mut self.solved);
        solved.outcomes.resize_with(solved.plans.len(), Default::default);
        let done = self.model.solve(SolverJob {
            scheduler,
            isa: self.isa,
            settings,
            context: StepContext::new(settings.substep(), self.margins, forces),
            wrap: self.wrap,
            turns,
            substeps,
            pace,
            store,
            pairs: &mut broadphase.lists,
            contacts: &solved.contacts,
            plans: &solved.plans,
            rows: &mut self.scratch.rows,
            scratch: &mut self.scratch.model,
            outcomes: &mut solved.outcomes,
            overloaded: &mut solved.overloaded,
        });
        solved.elapsed = done as f32 * settings.substep();
        done
    }

    fn sweep(&mut self, scheduler: &Scheduler) {
        let (State { store, broadphase, sleeping, .. }, share) = (&self.state, self.margins.sweep_share);
        let (contacts, horizon) = (&self.solved.contacts, self.margins.sweeps_moving.then_some(self.margins.horizon));
        let sweep = Sweep { store, broadphase, sleeping, contacts, wrap: self.wrap, share, horizon };
        sweep.run(scheduler, self.isa, self.scratch.rows.bodies(store.layout()).displacement, &mut self.scratch.stops);
    }

    fn record_events(&mut self, scheduler: &Scheduler) {
        let State { settings, store, broadphase, pair_sets, .. } = &mut self.state;
        let recorder = Recorder {
            results: Results { store, wrap: self.wrap, solved: &self.solved, own: self.model.own_contacts() },
            pairs: &broadphase.lists,
            displacement: self.scratch.rows.bodies(store.layout()).displacement,
            settings,
            slow_impacts: self.model.has_slow_impacts(),
        };
        recorder.run(scheduler, &mut self.scratch.hints, pair_sets, &mut self.scratch.event_shares);
    }

    fn close_events(&mut self, scheduler: &Scheduler) {
        let State { store, pair_sets, .. } = &mut self.state;
        events::close(scheduler, store, pair_sets, &mut self.scratch.event_shares, &mut self.events);
    }

    fn advance(&mut self, scheduler: &Scheduler, margins: Option<Margins>) {
        let State { settings, steps, store, broadphase, .. } = &mut self.state;
        let rows = self.scratch.rows.bodies(store.layout());
        let recycles = self.model.request(&self.margins).recycles;
        let advance = Advance {
            velocity: rows.velocity,
            displacement: rows.displacement,
            elapsed: self.solved.elapsed,
            margins: margins.unwrap_or(self.margins),
            keeps_boxes: margins.is_none(),
            times_rest: settings.sleeps() || recycles,
            wrap: self.wrap,
        };
        broadphase.has_stale_pairs |= advance.run(store, scheduler, self.isa, &mut self.scratch.exceptions);
        let is_due = (*steps + 1).is_multiple_of(RECYCLE_PERIOD);
        self.recycler.record(
            scheduler,
            store,
            (recycles && !is_due).then_some(rows.displacement),
            self.margins.horizon,
        );
    }

    /// Puts to sleep the islands that have been still for long enough.
    pub(super) fn sleep(&mut self, scheduler: &Scheduler) {
        // A body that has just been quarantined has no place yet, and a sort for sleep would not index it.
        if !self.state.store.pending().is_empty() {
            return;
        }
        let is_due = std::mem::take(&mut self.state.sleep_is_due) || self.state.steps.is_multiple_of(SLEEP_PERIOD);
        if !(self.state.settings.sleeps() && is_due) {
            return;
        }
        let mut colliders = self.scratch.islands.find(
            scheduler,
            &self.state.store,
            &mut self.state.broadphase,
            self.wrap,
            Sleepers::Rested,
        );
        if colliders.is_empty() {
            return;
        }
        // A sort is work enough for one step.
        if self.make_room_to_sleep(scheduler, &mut colliders) && colliders.len() > SLEEP_FEW {
            self.state.sleep_is_due = true;
            return;
        }
        if 2 * colliders.len() > self.state.store.catalog.awake {
            // The islands can use the memory of the batches that they no longer need.
            self.model.release_memory();
            self.scratch.model = Default::default();
        }
        self.state.sleep_is_due = keep_one_share(&mut colliders, self.state.store.catalog.awake);
        let store = &self.state.store;
        let roots = colliders.iter().map(|&[_, slot]| slot as usize).filter(|&slot| store.root(slot) == slot);
        self.fell_asleep.extend(roots.map(|root| store.body_at(root)));
        self.move_into_sleep(scheduler, &colliders);
    }

    fn move_into_sleep(&mut self, scheduler: &Scheduler, colliders: &[[u32; 2]]) {
        let transfer = Transfer::new(&mut self.state.store, colliders);
        let contacts = transfer.contacts(scheduler, self.results());
        transfer.finish(scheduler, self.isa, contacts, &mut self.state);
    }

    /// Puts to sleep the islands whose bodies were all added asleep. The others stay awake.
    fn start_asleep(&mut self, scheduler: &Scheduler) {
        let State { settings, store, forces, broadphase, .. } = &mut self.state;
        let mut colliders = self.scratch.islands.find(scheduler, store, broadphase, self.wrap, Sleepers::New(forces));
        store.layout().slots().for_each(|slot| store.cancel_sleep(slot));
        let catalog = store.edit();
        catalog.seen = catalog.seen.without(Flags::STARTS_ASLEEP);
        if settings.sleeps() && !colliders.is_empty() {
            self.make_room_to_sleep(scheduler, &mut colliders);
            self.move_into_sleep(scheduler, &colliders);
        }
    }

    /// Sorts, and says so, unless there are inactive slots for `colliders`. That makes room for those that will soon join
    /// them too.
    fn make_room_to_sleep(&mut self, scheduler: &Scheduler, colliders: &mut [[u32; 2]]) -> bool {
        if self.state.store.catalog.free_inactive.len() >= colliders.len() {
            return false;
        }
        let drowsy = self.scratch.islands.drowsy;
        self.sorting().sort(scheduler, drowsy);
        let sorter = &self.scratch.sorter;
        colliders.iter_mut().for_each(|[_, slot]| *slot = sorter.target(*slot));
        colliders.sort_unstable();
        if self.results().regions() > 0 {
            scheduler.run(zone!("renumber contacts"), each(&mut self.solved.contacts), |_, contacts| {
                contacts.renumber(|slot| sorter.target(slot))
            });
            self.model.follow_sort(scheduler, sorter);
        }
        true
    }

    /// Sets aside each body that its force would take past all limits, before it can pass that on.
    fn quarantine_forced(&mut self) {
        if !self.state.forces.may_overflow(&self.state.store, self.state.settings.dt) {
            return;
        }
        for number in 0..self.state.forces.pushed.len() {
            let State { settings, store, forces, .. } = &self.state;
            if forces.overflows(store, forces.pushed[number], settings.dt) {
                self.quarantine(forces.pushed[number]);
            }
        }
    }

    /// Sets aside each body that the solver took past all limits.
    fn quarantine_escaped(&mut self) {
        let store = &self.state.store;
        let slots = self.scratch.exceptions.iter().flat_map(|tile| &tile.quarantined).map(|&slot| slot as usize);
        let live = slots.filter(|&slot| store.flags(slot).has(Flags::LIVE));
        let mut bodies: Vec<_> = live.map(|slot| store.catalog.collider[slot].body).collect();
        bodies.sort_unstable();
        bodies.dedup();
        bodies.into_iter().for_each(|body| self.quarantine(body));
        self.set_aside.sort_unstable();
    }

    fn count(&self, scheduler: &Scheduler, deepest: Overlap) -> Step {
        let (State { store, broadphase, sleeping, .. }, [touching, colours]) =
            (&self.state, self.results().counts(scheduler));
        Step {
            bodies: store.catalog.bodies.len(),
            awake: store.catalog.awake,
            pairs: broadphase.pairs(),
            contacts: touching + sleeping.touching,
            max_overlap: deepest.depth(),
            max_overlap_share: deepest.share(store),
            colours,
            set_aside: self.set_aside.len(),
            ..Step::default()
        }
    }
}
