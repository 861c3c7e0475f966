//! The contacts and events of the last step.

use glam::DVec2;

use super::{BodyRef, World};
use crate::query::Selection;
use crate::store::Flags;
use crate::{BodyId, BodyKind, Contact, Error, Events};

impl World {
    /// What happened in the last step.
    pub fn events(&self) -> &Events {
        &self.simulation.events
    }

    /// The contacts of the last step, and those that sleeping bodies fell asleep with, in an order that is the same on
    /// every run. In the arcade model they are those of the last substep. In the soft model they are those of the
    /// last substeps, if a violent step had to list its contacts anew.
    ///
    /// Points that are only near are listed too. To count contacts, keep those that are
    /// [`touching`](Contact::touching).
    pub fn contacts(&self) -> impl Iterator<Item = Contact> {
        let (results, resting) = (self.simulation.results(), self.state().sleeping.contacts());
        results.touches().flat_map(move |touch| results.points_of(touch)).chain(resting)
    }

    /// Those of the [`contacts`](Self::contacts) that involve any of `bodies`, in the same order. For dynamic bodies
    /// that lie together, it passes by the awake contacts elsewhere in the world without looking at them.
    pub fn contacts_of(&self, bodies: &[BodyId]) -> Result<Vec<Contact>, Error> {
        let chosen = Selection::new(self.state(), bodies)?;
        let results = self.simulation.results();
        let touches = results.touches_in(|region| chosen.reaches(region));
        let touches = touches.filter(|touch| chosen.holds(touch.contact.a) || chosen.holds(touch.contact.b));
        let holds = |id: BodyId| self.resolve(id).is_ok_and(|body| chosen.holds(self.store().root_of(body) as u32));
        let resting = self.state().sleeping.contacts();
        let resting = resting.filter(|contact| holds(contact.a) || holds(contact.b));
        Ok(touches.flat_map(move |touch| results.points_of(touch)).chain(resting).collect())
    }

    /// The mean stress in each dynamic body from its contacts, by [`BodyId::index`], as `[xx, yy, xy]` in newtons per
    /// metre. Compression is negative, so the pressure is `-(xx + yy) / 2`. Other indices hold zeros.
    ///
    /// In a collision each force acts at the body's surface, even if the step began with a gap.
    pub fn stresses(&self) -> Vec<[f64; 3]> {
        let store = self.store();
        let mut stresses = vec![[0.0; 3]; store.catalog.bodies.records.len()];
        let mut add = |body: BodyId, arm: DVec2, force: DVec2| {
            let [xx, yy, xy] = &mut stresses[body.index()];
            (*xx, *yy) = (*xx + arm.x * force.x, *yy + arm.y * force.y);
            *xy += (arm.x * force.y + arm.y * force.x) / 2.0;
        };
        let results = self.simulation.results();
        for (touch, point) in results.touches().flat_map(|touch| touch.points().map(move |point| (touch, point))) {
            let force = results.force(touch, point);
            for (end, (root, force)) in [(touch.contact.a, -force), (touch.contact.b, force)].into_iter().enumerate() {
                if store.flags(root as usize).has(Flags::DYNAMIC) {
                    add(store.body_at(root as usize), results.lever_arm(touch, end, point), force);
                }
            }
        }
        for contact in self.state().sleeping.contacts() {
            for (body, force) in [(contact.a, -DVec2::from(contact.force)), (contact.b, contact.force.into())] {
                let arm = DVec2::from(contact.point) - store.centre(store.root_of(body.0.index));
                add(body, self.simulation.wrap.shortest(arm), force);
            }
        }
        for (body, stress) in (0..).zip(&mut stresses).filter(|(_, stress)| **stress != [0.0; 3]) {
            let area = if store.kind(body) == BodyKind::Dynamic { BodyRef { store, body }.area() } else { 0.0 };
            *stress = stress.map(|sum| if area > 0.0 { sum / area } else { 0.0 });
        }
        stresses
    }
}
