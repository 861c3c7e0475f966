//! Changes between steps. Each ends in [`Simulation::invalidate`], which alone knows what depends on what.

use std::sync::Arc;

use glam::DVec2;

use super::events::Break;
use super::sleep::Waker;
use super::{Simulation, State, seams};
use crate::def::{ColliderDef, Mass, Outline, PartNotes, check, mass_properties};
use crate::geometry::Hulls;
use crate::limits::MAX_COLLIDERS;
use crate::simd::BATCH;
use crate::store::{BodyRecord, Detail, Flags, JointRecord, JointTraits, Key, Resumption, rotation};
use crate::{Body, BodyId, BodyKind, Error, ErrorKind, Joint, Material};

/// Periods that a dynamic body may reach from its centre of mass. Contacts are only sought in the neighbouring cells,
/// and this leaves a quarter of the way there to the other body.
const MAX_WRAPPED_RADIUS: f64 = 0.75;

enum Change<'a> {
    /// An awake body has another pose or velocity.
    Moved(u32),
    /// An awake body may collide with others than before.
    Filtered(u32),
    /// A body has come, or is about to go.
    Placed(u32),
    /// A body is of another material.
    Material(u32),
    /// These slots have been emptied.
    Removed(&'a [usize]),
}

/// A change to a body's definition and its colliders, which can be refused.
pub(crate) trait Redefine: FnOnce(&mut Body, &mut Vec<ColliderDef>) -> Result<(), Error> {}
impl<F: FnOnce(&mut Body, &mut Vec<ColliderDef>) -> Result<(), Error>> Redefine for F {}

/// A body that becomes static stops.
pub(crate) fn into_kind(kind: BodyKind) -> impl Redefine {
    move |body: &mut Body, _: &mut Vec<ColliderDef>| {
        body.kind = kind;
        if kind == BodyKind::Static {
            (body.velocity, body.spin) = ([0.0; 2], 0.0);
        }
        Ok(())
    }
}

impl Simulation {
    /// Brings up to date, or marks as stale, all that is derived from what has changed. The contact model's caches
    /// need no word: they follow the store's [`Revision`](crate::store::Revision).
    fn invalidate(&mut self, change: Change) {
        let State { store, broadphase, pair_sets, .. } = &mut self.state;
        match change {
            Change::Moved(body) => {
                let mut slot = store.root_of(body);
                debug_assert!(slot >= store.layout().base, "an inactive collider must not move");
                while slot != 0 {
                    let before = (store.fat_aabb(slot), store.drift[slot]);
                    self.margins.place(store, slot);
                    if (store.fat_aabb(slot), store.drift[slot]) != before {
                        broadphase.tree.refit_slot(self.isa, store, slot);
                        broadphase.pending_index.invalidate();
                    }
                    slot = store.catalog.collider[slot].next as usize;
                }
            }
            Change::Filtered(body) => {
                store.invalidate_pairs(store.root_of(body));
                store.colliders(store.root_of(body)).for_each(|slot| broadphase.tree.refit_slot(self.isa, store, slot));
                broadphase.has_stale_pairs = true;
            }
            Change::Placed(body) => {
                if !store.is_mobile(body) {
                    seams::note_edit(store, &broadphase.statics, self.wrap, body);
                    self.recycler.note_static_edit();
                }
            }
            Change::Material(body) => {
                if !store.is_mobile(body) {
                    self.recycler.note_static_edit();
                }
            }
            Change::Removed(slots) => {
                slots.iter().for_each(|&slot| broadphase.tree.refit_slot(self.isa, store, slot));
                (broadphase.has_stale_pairs, pair_sets.review) = (true, true);
            }
        }
    }

    pub fn waking(&mut self, work: impl FnOnce(&mut Waker)) {
        let State { settings, store, broadphase, sleeping, pair_sets, .. } = &mut self.state;
        work(&mut Waker { store, sleeping, broadphase, pair_sets, wrap: self.wrap, settings });
    }

    pub fn wake(&mut self, body: u32) {
        self.waking(|waker| waker.wake(body));
    }

    pub fn change_material(&mut self, body: u32, change: impl Fn(Material) -> Material) {
        self.wake(body);
        let store = &mut self.state.store;
        let mut slot = store.root_of(body);
        while slot != 0 {
            store.set_material(slot, change(store.material(slot)));
            slot = store.catalog.collider[slot].next as usize;
        }
        self.invalidate(Change::Material(body));
    }

    /// Gives the colliders of one part a material and notes. The notes alone wake nothing.
    pub fn resurface(&mut self, body: u32, slots: &[usize], material: Material, notes: Option<Arc<PartNotes>>) {
        let (old, store) = (self.state.store.material(slots[0]), &mut self.state.store);
        for &slot in slots {
            let detail = Detail { notes: notes.clone(), ..store.catalog.detail(slot).clone() };
            store.edit().set_detail(slot, detail);
            store.set_material(slot, material);
        }
        if store.material(slots[0]) != old {
            self.wake(body);
            self.invalidate(Change::Material(body));
        }
    }

    pub fn add(&mut self, body: &Body) -> Result<BodyId, Error> {
        let id = self.enter(body)?;
        self.announce(id.0.index);
        Ok(id)
    }

    /// Refuses a body as [`Simulation::add`] would, and adds none.
    pub fn check_body(&self, body: &Body) -> Result<(), Error> {
        let mut colliders = Vec::new();
        body.validate(self.state.settings.model)?;
        body.colliders(&mut colliders)?;
        self.check_fit(body, &colliders).map(drop)
    }

    /// Adds all of the bodies or, if one is refused, none.
    pub fn add_many(&mut self, bodies: impl Iterator<Item: AsRef<Body>>) -> Result<Vec<BodyId>, Error> {
        let catalog = &self.state.store.catalog;
        let (used, seen, unmarked) = (catalog.used, catalog.seen, catalog.covers.new_bodies.len());
        let mut ids = Vec::with_capacity(bodies.size_hint().0.min(MAX_COLLIDERS));
        let entered = bodies.enumerate().try_for_each(|(row, body)| {
            let id = self.enter(body.as_ref()).map_err(|error| error.within(format_args!("bodies[{row}]")));
            id.map(|id| ids.push(id))
        });
        if let Err(error) = entered {
            let store = &mut self.state.store;
            for body in ids.iter().rev().map(|id| id.0.index) {
                store.uninstall(body);
                store.edit().drop_notes(body);
                store.edit().bodies.take_back(body);
            }
            store.resize(used);
            let catalog = store.edit();
            (catalog.used, catalog.seen) = (used, seen);
            catalog.root_of.resize(catalog.bodies.records.len(), 0);
            catalog.covers.new_bodies.truncate(unmarked);
            return Err(error);
        }
        ids.iter().for_each(|id| self.announce(id.0.index));
        Ok(ids)
    }

    /// Puts a new body into the pending slots. Until it is [announced](Self::announce), nothing else knows of it.
    fn enter(&mut self, body: &Body) -> Result<BodyId, Error> {
        body.validate(self.state.settings.model)?;
        self.with_colliders(|simulation, colliders| {
            body.colliders(colliders)?;
            let mass = simulation.check_fit(body, colliders)?;
            let key = simulation.state.store.edit().bodies.insert(BodyRecord::new(body, &mass));
            simulation.install(key.index, body, colliders);
            Ok(BodyId(key))
        })
    }

    pub fn remove(&mut self, body: u32) {
        while let Some(joint) = { self.state.store.catalog.joints_of(body).next() } {
            self.remove_joint(joint);
        }
        while let Some(&other) = self.state.store.catalog.notes(body).ignored.last() {
            self.state.store.edit().set_ignored([body, other], false);
            self.invalidate(Change::Placed(other));
        }
        self.detach(body);
        self.state.forces.cancel(body);
        self.state.store.edit().drop_notes(body);
        self.state.store.edit().bodies.remove(body);
    }

    /// The body is not static.
    pub fn set_pose(&mut self, body: u32, position: [f64; 2], angle: f64) {
        self.wake(body);
        self.state.store.set_pose(body, position.into(), angle, self.wrap);
        self.invalidate(Change::Moved(body));
    }

    /// The body is not static.
    pub fn set_velocity(&mut self, body: u32, velocity_and_spin: [f32; 3]) {
        self.wake(body);
        let root = self.state.store.root_of(body);
        self.state.store.set_motion(body, root, velocity_and_spin);
        self.invalidate(Change::Moved(body));
    }

    pub(super) fn note_move(&mut self, body: u32) {
        self.invalidate(Change::Moved(body));
    }

    /// Sets the velocity that a body will have once it is enabled, if it is not.
    pub fn set_later_velocity(&mut self, body: u32, velocity: [f32; 3]) {
        if let Some(resumes) = self.state.store.catalog.notes(body).resumes {
            let resumes = Some(Resumption { velocity, ..resumes });
            self.state.store.edit().change_notes(body, |notes| notes.resumes = resumes);
        }
    }

    /// Keeps two bodies from colliding, or lets them again.
    pub fn set_ignored(&mut self, bodies: [u32; 2], is_ignored: bool) {
        if self.state.store.catalog.ignores(bodies[0], bodies[1]) == is_ignored {
            return;
        }
        self.state.store.edit().set_ignored(bodies, is_ignored);
        for body in bodies {
            if self.state.store.is_mobile(body) {
                self.wake(body);
            }
            // A static body that is ignored no longer covers its neighbours' faces.
            self.invalidate(Change::Placed(body));
        }
        if let Some(body) = bodies.into_iter().rfind(|&body| self.state.store.is_mobile(body)) {
            self.invalidate(Change::Filtered(body));
        }
    }

    /// Only a dynamic body feels it.
    #[inline]
    pub fn apply_force(&mut self, body: u32, push: [f64; 3]) {
        let (store, root) = (&self.state.store, self.state.store.root_of(body));
        if store.motion[root][3] > 0.0 && push != [0.0; 3] {
            if root < store.layout().base {
                self.wake(body);
            } else {
                self.state.store.still[root / BATCH].0[root % BATCH] = 0.0;
            }
            self.state.forces.add(body, push.map(|part| part as f32));
        }
    }

    /// As [`Simulation::reinstall`]. A body that was set aside stays so.
    pub fn rebuild(&mut self, body: u32, change: impl Redefine) -> Result<(), Error> {
        self.reinstall(body, self.state.store.is_set_aside(body), change)
    }

    /// What a change would make of a body, with its `colliders`.
    pub fn redefine(
        &self,
        body: u32,
        colliders: &mut Vec<ColliderDef>,
        change: impl Redefine,
    ) -> Result<(Body, BodyRecord), Error> {
        let mut definition = self.state.store.describe(body, colliders);
        change(&mut definition, colliders)?;
        let old = self.state.store.catalog.bodies[body];
        let mut record = BodyRecord::new(&definition, &self.check_fit(&definition, colliders)?);
        record.first_joint = old.first_joint;
        if (old.flags & record.flags).has(Flags::DYNAMIC) && record.centre != old.centre {
            // Every point of the body moves on as it did.
            let shift = rotation(definition.angle).rotate(record.centre - old.centre);
            definition.velocity = (DVec2::from(definition.velocity) + shift.perp() * definition.spin).into();
            check::velocity("velocity", definition.velocity)?;
        }
        Ok((definition, record))
    }

    /// Changes what a body's pairs or mass depend on, by taking it out and putting it back under the same handle.
    pub fn reinstall(&mut self, body: u32, sets_aside: bool, change: impl Redefine) -> Result<(), Error> {
        self.with_colliders(|simulation, colliders| {
            let (definition, mut record) = simulation.redefine(body, colliders, change)?;
            record.flags = record.flags | Flags::SET_ASIDE.when(sets_aside);
            simulation.detach(body);
            let State { store, forces, .. } = &mut simulation.state;
            store.edit().bodies[body] = record;
            if record.flags.has(Flags::SET_ASIDE) {
                forces.cancel(body);
                store.catalog.joints_of(body).for_each(|joint| store.joint_states[joint as usize] = [0; _]);
            }
            simulation.install(body, &definition, colliders);
            simulation.announce(body);
            Ok(())
        })
    }

    /// Freezes a body that has left all limits.
    pub(super) fn quarantine(&mut self, body: u32) {
        if self.reinstall(body, true, into_kind(BodyKind::Static)).is_ok() {
            self.set_aside.push(BodyId(self.state.store.catalog.bodies.key(body)));
        }
    }

    fn install(&mut self, body: u32, definition: &Body, colliders: &[ColliderDef]) {
        let store = &mut self.state.store;
        store.install(body, definition, colliders, self.wrap);
        let root = store.root_of(body);
        (root..root + colliders.len()).for_each(|slot| self.margins.place(store, slot));
    }

    /// Tells what lies around a body that has been installed.
    fn announce(&mut self, body: u32) {
        if !self.state.store.catalog.bodies[body].flags.has(Flags::DYNAMIC | Flags::KINEMATIC | Flags::SET_ASIDE) {
            self.invalidate(Change::Placed(body));
            self.waking(|waker| waker.wake_around(body));
        }
    }

    /// Takes a body's colliders out of the store and every index.
    fn detach(&mut self, body: u32) {
        self.state.store.prefetch_slot(self.state.store.root_of(body));
        self.wake(body);
        let State { store, broadphase, .. } = &mut self.state;
        let slots: Vec<usize> = store.colliders(store.root_of(body)).collect();
        for &slot in slots.iter().filter(|&&slot| slot < store.layout().base) {
            Arc::make_mut(&mut broadphase.statics).remove(store, slot);
        }
        self.invalidate(Change::Placed(body));
        self.state.store.uninstall(body);
        self.invalidate(Change::Removed(&slots));
    }

    /// `ends` are bodies, or for a gear, joints.
    pub fn join(&mut self, ends: [u32; 2], joint: &Joint) -> Key {
        let record = self.state.store.define_joint(ends, joint, self.wrap);
        let key = self.state.store.join(record);
        self.wake_joined(key.index);
        self.refilter(record);
        key
    }

    /// Removes the gears that couple it, too.
    pub fn remove_joint(&mut self, joint: u32) {
        while let Some(gear) = self.state.store.catalog.gear_of(joint) {
            self.remove_joint(gear);
        }
        let record = self.state.store.catalog.joints[joint];
        self.wake_joined(joint);
        self.state.store.unjoin(joint);
        self.refilter(record);
    }

    pub fn set_joint(&mut self, joint: u32, record: JointRecord) {
        self.state.store.set_joint(joint, record);
        self.wake_joined(joint);
    }

    /// Removes the joints that the solver found overloaded, and reports them.
    pub(super) fn break_joints(&mut self) {
        let mut overloaded = std::mem::take(&mut self.solved.overloaded);
        overloaded.sort_unstable();
        let catalog = &self.state.store.catalog;
        self.events.broken.extend(overloaded.iter().map(|&joint| Break::new(&self.state.store, joint)));
        let keys: Vec<_> = overloaded.iter().map(|&joint| catalog.joints.key(joint)).collect();
        for key in keys {
            // A gear goes with either of its joints.
            if self.state.store.catalog.joints.holds(key) {
                self.remove_joint(key.index);
            }
        }
    }

    /// A joint has come or gone, and with it the reason for its bodies not to collide.
    fn refilter(&mut self, joint: JointRecord) {
        let mobile = joint.bodies.into_iter().rfind(|&body| self.state.store.is_mobile(body));
        if let Some(body) = mobile.filter(|_| !joint.traits.has(JointTraits::COLLIDE)) {
            self.invalidate(Change::Filtered(body));
        }
    }

    fn wake_joined(&mut self, joint: u32) {
        for link in self.state.store.catalog.joint_links(joint) {
            for body in self.state.store.catalog.joints[link].bodies {
                if self.state.store.is_mobile(body) {
                    self.wake(body);
                }
            }
        }
    }

    fn with_colliders<T>(&mut self, work: impl FnOnce(&mut Self, &mut Vec<ColliderDef>) -> T) -> T {
        let mut colliders = std::mem::take(&mut self.scratch.colliders);
        let result = work(self, &mut colliders);
        self.scratch.colliders = colliders;
        result
    }

    /// Checks that there is room for so many more colliders and polygon vertices.
    fn check_room(&self, colliders: usize, vertices: usize) -> Result<(), Error> {
        let catalog = &self.state.store.catalog;
        let held = catalog.awake + catalog.layout.base - catalog.free_inactive.len();
        if held + colliders > MAX_COLLIDERS || catalog.hulls.rows.len() + vertices > Hulls::CAPACITY {
            let cause =
                format!("a world holds at most {MAX_COLLIDERS} convex pieces and {} polygon vertices", Hulls::CAPACITY);
            return Err(Error::new(ErrorKind::Limit, "shape", cause));
        }
        Ok(())
    }

    /// Checks what a definition alone cannot know, and weighs the body.
    fn check_fit(&self, body: &Body, colliders: &[ColliderDef]) -> Result<Mass, Error> {
        let mass = mass_properties(body, colliders)?;
        self.check_room(colliders.len(), hull_vertices(colliders))?;
        if body.kind != BodyKind::Dynamic {
            return Ok(mass);
        }
        self.model.check_body(body, colliders)?;
        let shortest =
            self.wrap.period.to_array().into_iter().filter(|&period| period > 0.0).fold(f64::INFINITY, f64::min);
        if self.wrap.is_on() && !fits_period(colliders, mass.centre, shortest) {
            return Err(Error::invalid("shape", format!("is wider than the {shortest} m after which the world wraps")));
        }
        Ok(mass)
    }
}

fn hull_vertices(colliders: &[ColliderDef]) -> usize {
    colliders
        .iter()
        .map(|collider| if let Outline::Hull(vertices) = &collider.outline { vertices.len() } else { 0 })
        .sum()
}

/// Whether a body is at most `period` wide and high in its own axes, and not far off its centre of mass.
fn fits_period(colliders: &[ColliderDef], centre: DVec2, period: f64) -> bool {
    let (mut low, mut high, mut bounding_radius) = (DVec2::INFINITY, DVec2::NEG_INFINITY, 0.0_f64);
    for collider in colliders {
        let turn = rotation(collider.angle);
        let mut include = |corner: DVec2| {
            let at = collider.position + turn.rotate(corner) - centre;
            (low, high) = (low.min(at - collider.radius), high.max(at + collider.radius));
            bounding_radius = bounding_radius.max(at.length() + collider.radius);
        };
        match &collider.outline {
            Outline::Point => include(DVec2::ZERO),
            &Outline::Rect(half) => {
                [half, -half, half.with_x(-half.x), half.with_y(-half.y)].into_iter().for_each(include)
            }
            Outline::Hull(vertices) => vertices.iter().for_each(|vertex| include(vertex.as_dvec2())),
        }
    }
    // A polygon's vertices have been rounded to `f32`.
    (high - low).max_element() <= period * (1.0 + 1e-6) && bounding_radius <= period * MAX_WRAPPED_RADIUS
}
