//! Figures of a whole world.

use glam::DVec2;

use super::World;
use crate::geometry::Probe;
use crate::simd::Float;

/// The energy of a world's dynamic bodies, in joules.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Energy {
    /// Of travel and spin.
    pub kinetic: f64,
    /// In gravity, counted from the origin.
    pub potential: f64,
    /// In the contacts of the soft model; zero in the others.
    pub stored: f64,
}

impl Energy {
    /// The sum of all three.
    pub fn total(self) -> f64 {
        self.kinetic + self.potential + self.stored
    }
}

impl World {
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
        for key in store.catalog.bodies.keys() {
            let (record, root) = (&store.catalog.bodies[key.index], store.root_of(key.index));
            let ([vx, vy, spin, _], mass) = (store.motion[root].map(f64::from), f64::from(record.mass));
            energy.kinetic += (mass * (vx * vx + vy * vy) + f64::from(record.inertia) * spin * spin) / 2.0;
            energy.potential -=
                mass * f64::from(record.gravity_scale) * store.centre(root).dot(DVec2::from(self.settings().gravity));
        }
        let search =
            |aabb, slots: &mut Vec<usize>| self.state().search(Probe::at_rest(aabb), |slot, _| slots.push(slot));
        energy.stored = self.simulation.model.stored_energy(store, self.settings(), &search);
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
