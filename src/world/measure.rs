//! Figures of a whole world.

use glam::DVec2;

use super::World;
use crate::geometry::Probe;
use crate::pipeline::cut::Cut;
use crate::simd::Float;
use crate::store::Flags;
use crate::{BodyId, BodyKind, BodyRef};

/// The energy of a world's dynamic bodies, in joules.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Energy {
    /// Of travel and spin.
    pub kinetic: f64,
    /// In gravity, counted from the origin.
    pub potential: f64,
    /// In the contacts of the soft model, or along the normals of those of grains. Zero in the others.
    pub stored: f64,
}

impl Energy {
    /// The sum of all three.
    pub fn total(self) -> f64 {
        self.kinetic + self.potential + self.stored
    }
}

/// What a time series tells of a world's dynamic bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// How many there are.
    pub count: usize,
    /// The sum of their areas.
    pub area: f64,
    /// The mean of their [stresses](World::stresses), weighted by area. Times the share of a cell that they cover, it is the
    /// stress that the contacts carry in the cell.
    pub stress: [f64; 3],
    /// How many contacts each has, on average.
    #[doc(alias = "coordination_number")]
    pub contacts_per_body: f64,
}

impl World {
    /// Figures of all dynamic bodies, with the contacts of the last step.
    pub fn summary(&self) -> Summary {
        self.summary_beside(Cut::ALONE)
    }

    pub(super) fn summary_beside(&self, cut: Cut) -> Summary {
        let (mut stresses, mut summary) = (self.stresses(), Summary::default());
        cut.add_to_owners(&mut stresses);
        for body in self.dynamic_bodies() {
            (summary.count, summary.area) = (summary.count + 1, summary.area + body.area());
            summary.stress.iter_mut().zip(stresses[body.id().index()]).for_each(|(sum, own)| *sum += own * body.area());
        }
        // Balls touch for a part of a step, and only those that touch at one moment count.
        let are_springs = self.settings().model.has_particles();
        let is_dynamic = |&id: &BodyId| self.store().kind(id.0.index) == BodyKind::Dynamic;
        let (mut ends, mut last) = (0, None);
        for contact in self.contacts().filter(|contact| contact.touching && (contact.depth > 0.0 || !are_springs)) {
            // Two points of two faces are one contact.
            if last.replace((contact.a, contact.b, contact.normal)) != Some((contact.a, contact.b, contact.normal)) {
                ends += [contact.a, contact.b].into_iter().filter(is_dynamic).count();
            }
        }
        let [xx, yy, xy] = summary.stress;
        let [count, ends, area, stress @ ..] = cut.total([summary.count as f64, ends as f64, summary.area, xx, yy, xy]);
        let stress = stress.map(|sum| if area > 0.0 { sum / area } else { 0.0 });
        Summary { count: count as usize, area, stress, contacts_per_body: ends / count.max(1.0) }
    }

    /// Whether a live body is dynamic, and no ghost.
    pub(super) fn is_own_dynamic(&self, id: BodyId) -> bool {
        self.store().kind(id.0.index) == BodyKind::Dynamic && !self.is_ghost(id.0.index)
    }

    fn is_ghost(&self, body: u32) -> bool {
        self.store().flags(self.store().root_of(body)).has(Flags::GHOST)
    }

    pub(super) fn dynamic_bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.bodies().filter(|&id| self.is_own_dynamic(id)).flat_map(|id| self.body(id))
    }

    /// The depth and the lower and upper corner of each node of the R-tree over the awake bodies, parents before
    /// their children. Depth 0 is the outermost.
    ///
    /// It is an aid to debugging: the tree's shape may change between versions. Static and sleeping bodies are indexed
    /// apart from it, and a new body may not be in it until the next step.
    pub fn tree_boxes(&self) -> impl Iterator<Item = (usize, [[f64; 2]; 2])> {
        self.state().broadphase.tree.boxes().map(|(depth, aabb)| {
            (depth, [aabb.min, aabb.max].map(|corner| (corner.as_dvec2() + self.store().box_origin()).into()))
        })
    }

    /// The energy now. It is worked out when asked for, and costs a step nothing.
    pub fn energy(&self) -> Energy {
        let (store, mut energy) = (self.store(), Energy::default());
        for key in store.catalog.bodies.keys().filter(|key| !self.is_ghost(key.index)) {
            let (record, root) = (&store.catalog.bodies[key.index], store.root_of(key.index));
            let ([vx, vy, spin, _], mass) = (store.motion[root].map(f64::from), f64::from(record.mass));
            energy.kinetic += (mass * (vx * vx + vy * vy) + f64::from(record.inertia) * spin * spin) / 2.0;
            energy.potential -=
                mass * f64::from(record.gravity_scale) * store.centre(root).dot(DVec2::from(self.settings().gravity));
        }
        let search =
            |aabb, slots: &mut Vec<usize>| self.state().search(Probe::at_rest(aabb), |slot, _| slots.push(slot));
        energy.stored = self.simulation.model.stored_energy(store, self.settings(), self.simulation.wrap, &search);
        energy
    }

    /// The speed of the fastest centre of mass. Times `dt`, it tells whether a step is short enough for the bodies.
    pub fn top_speed(&self) -> f64 {
        // Four maxima side by side, or each comparison would wait for the one before.
        let mut squares = [0.0_f32; 4];
        for motions in self.store().motion[self.store().layout().base..].chunks(squares.len()) {
            for (max, [vx, vy, ..]) in squares.iter_mut().zip(motions) {
                *max = Float::max(*max, vx * vx + vy * vy);
            }
        }
        f64::from(squares.into_iter().fold(0.0, f32::max)).sqrt()
    }

    /// A hash of every body's pose and motion, in the order of their indices. Runs that agree have the same.
    pub fn hash(&self) -> u64 {
        let words = self.store().catalog.bodies.keys().flat_map(|key| {
            let root = self.store().root_of(key.index);
            let [vx, vy, spin, _] = self.store().motion[root].map(f64::from);
            // Adding zero makes the two zeros one.
            [self.store().x[root], self.store().y[root], self.store().angle[root], vx, vy, spin]
                .map(|value| (value + 0.0).to_bits())
        });
        words.fold(0xcbf2_9ce4_8422_2325, |hash, word| {
            let mixed = (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            mixed ^ mixed >> 32
        })
    }
}
