//! How the colliders around a ball lie to it, and the energy of those contacts.

use glam::{DVec2, Vec2};

use super::law::{Law, MIN_DISTANCE};
use crate::geometry::{Aabb, Family, Placed, nearest};
use crate::store::{Flags, NONE, Store, Wrap};

/// Slops within which a point of one collider's surface lies on another.
const ECHO_SLOPS: f32 = 0.1;

#[derive(Clone, Copy)]
pub(super) struct Near {
    /// Its body. All static ones count as one.
    owner: u32,
    /// Without its corners, so that it can be kept from one substep to the next.
    shape: Placed<'static>,
    /// Towards the ball.
    pub normal: Vec2,
    /// Whether the distances reach to its centre, and not just to its surface.
    pub is_round: bool,
    pub distance: f32,
    pub contact_distance: f32,
    pub surface: DVec2,
}

impl Near {
    pub fn new<K: Law>(store: &Store, slot: usize, shape: Placed, ball: &Placed) -> Self {
        // A grain's overlap is too slight to be added to the radius of a large wall.
        let (near, is_round) = (nearest(&shape, ball), shape.family == Family::Circle && !K::GRIPS);
        let (collider, contact_distance) =
            (&store.catalog.collider[slot], ball.radius + if is_round { shape.radius } else { 0.0 });
        Self {
            owner: if collider.flags.has(Flags::STATIC) { NONE } else { collider.body },
            shape: Placed { hulls: &[], ..shape },
            normal: near.normal,
            is_round,
            distance: (near.separation + contact_distance).max(MIN_DISTANCE * contact_distance),
            contact_distance,
            surface: ball.position - (near.normal * (near.separation + ball.radius)).as_dvec2(),
        }
    }

    fn separation(&self) -> f32 {
        self.distance - self.contact_distance
    }
}

/// The nearer collider that number `index` only repeats, as at the join of two links of a chain.
pub(super) fn echoed(store: &Store, colliders: &[Near], index: usize, ball: usize) -> Option<usize> {
    let (collider, tolerance) = (&colliders[index], ECHO_SLOPS * store.catalog.shape_data[ball].slop);
    colliders.iter().enumerate().position(|(number, other)| {
        let shape = Placed { hulls: &store.catalog.hulls.rows, ..other.shape };
        other.owner == collider.owner
            && (other.separation(), number) < (collider.separation(), index)
            && nearest(&shape, &Placed::circle(collider.surface, 0.0)).separation < tolerance
    })
}

/// The energy in all contacts as the bodies lie now. `search` lists the slots whose boxes overlap a box.
pub(super) fn stored_energy<K: Law>(law: &K, store: &Store, wrap: Wrap, search: &dyn Fn(Aabb, &mut Vec<usize>)) -> f64 {
    let (mut slots, mut near, mut sum) = (Vec::new(), Vec::new(), 0.0);
    let roots = store.catalog.bodies.keys().map(|key| store.root_of(key.index));
    for slot in roots.filter(|&slot| store.flags(slot).has(Flags::DYNAMIC)) {
        for image in wrap.images() {
            let ball = Placed::circle(store.centre(slot) + wrap.shift(image), store.catalog.shape_data[slot].radius);
            slots.clear();
            search(store.box_around(ball.position, ball.radius), &mut slots);
            slots.retain(|&other| {
                store.should_collide(slot, other) && !(store.flags(slot) | store.flags(other)).has(Flags::SENSOR)
            });
            slots.sort_unstable();
            near.clear();
            near.extend(slots.iter().map(|&other| Near::new::<K>(store, other, store.placed(other), &ball)));
            for (index, (collider, &other)) in near.iter().zip(&slots).enumerate() {
                // Two balls each count their contact.
                let share = if store.flags(other).has(Flags::DYNAMIC) { 0.5 } else { 1.0 };
                if echoed(store, &near, index, slot).is_none() {
                    let [distance, reach] = [collider.distance, collider.contact_distance].map(f64::from);
                    sum += share * law.energy(store, [other, slot], distance, reach);
                }
            }
        }
    }
    sum
}
