//! Soft balls against immovable shapes, whose nearest point is found anew in every substep.

use glam::{DVec2, Vec2};

use super::kernel::{CirclePair, MIN_DISTANCE, Response};
use super::law::{ForceLaw, Law};
use crate::Settings;
use crate::geometry::{Aabb, Family, Placed, nearest};
use crate::pipeline::broadphase::Pair;
use crate::pipeline::colouring::Plan;
use crate::pipeline::narrowphase::ContactList;
use crate::pipeline::solver::Outcomes;
use crate::simd::{Row, Scalar, V2};
use crate::store::{Flags, Store, Wrap};

/// A tile's contacts with immovable colliders, sorted by ball.
#[derive(Default)]
pub(super) struct Walls {
    walls: Vec<WallContact>,
    near: Vec<Near<'static>>,
}

struct WallContact {
    ball: u32,
    wall: u32,
    /// From the wall's image to the wall.
    shift: DVec2,
    /// The batch and the lane that it reports to.
    place: [u32; 2],
    total: f32,
}

/// How one collider lies to a ball.
#[derive(Clone, Copy)]
struct Near<'a> {
    body: u32,
    /// Without its corners, where it is kept from one substep to the next.
    shape: Placed<'a>,
    /// Towards the ball.
    normal: Vec2,
    /// The `d` and `c` of the force law.
    distance: f32,
    contact_distance: f32,
    surface: DVec2,
}

impl Near<'static> {
    fn new(store: &Store, slot: usize, shape: Placed, ball: &Placed) -> Self {
        let near = nearest(&shape, ball);
        let contact_distance = ball.radius + if shape.family == Family::Circle { shape.radius } else { 0.0 };
        Self {
            body: store.catalog.collider[slot].body,
            shape: Placed { hulls: &[], ..shape },
            normal: near.normal,
            distance: (near.separation + contact_distance).max(MIN_DISTANCE * contact_distance),
            contact_distance,
            surface: ball.position - (near.normal * (near.separation + ball.radius)).as_dvec2(),
        }
    }
}

/// Whether collider `index` only repeats a nearer collider of its body, as at the join of two links of a chain.
fn is_echo(store: &Store, colliders: &[Near], index: usize, tolerance: f32) -> bool {
    let collider = &colliders[index];
    colliders.iter().enumerate().any(|(number, other)| {
        let shape = Placed { hulls: &store.catalog.hulls.rows, ..other.shape };
        other.body == collider.body
            && (other.distance - other.contact_distance, number)
                < (collider.distance - collider.contact_distance, index)
            && nearest(&shape, &Placed::circle(collider.surface, 0.0)).separation < tolerance
    })
}

impl Walls {
    pub fn prepare(&mut self, wrap: Wrap, pairs: &[Pair], contacts: &ContactList, plan: &Plan) {
        self.walls.clear();
        for (number, batch) in (0..).zip(&plan.batches) {
            for (lane, &member) in (0..).zip(&batch.members[..batch.len.into()]) {
                let pair = &pairs[contacts.records()[member as usize].pair()];
                let shift = wrap.shift(pair.image_of_b());
                let (ball, wall, shift) =
                    if pair.tag & Pair::A_IMMOVABLE != 0 { (pair.b, pair.a, shift) } else { (pair.a, pair.b, -shift) };
                self.walls.push(WallContact { ball, wall, shift, place: [number, lane], total: 0.0 });
            }
        }
        self.walls.sort_unstable_by_key(|contact| (contact.ball, contact.place));
    }

    /// Applies the walls' forces at `time` into the pass.
    pub fn push(&mut self, store: &Store, law: &Law, first: usize, time: f32, rows: &mut [Row]) {
        for walls in self.walls.chunk_by_mut(|a, b| a.ball == b.ball) {
            let slot = walls[0].ball as usize;
            let ([mut displacement, mut own], inverse_mass): ([Vec2; 2], _) =
                (bytemuck::cast(rows[slot - first]), store.motion[slot][3]);
            let shape_data = &store.catalog.shape_data[slot];
            let shape = Placed::circle(store.centre(slot) + displacement.as_dvec2(), shape_data.radius);
            self.near.clear();
            self.near.extend(
                walls
                    .iter()
                    .map(|contact| Near::new(store, contact.wall as usize, moved(store, contact, time), &shape)),
            );
            for (index, (contact, near)) in walls.iter_mut().zip(&self.near).enumerate() {
                if is_echo(store, &self.near, index, 0.1 * shape_data.slop) {
                    continue;
                }
                let root = store.root(contact.wall as usize);
                let velocity = store.velocity_at(root, (near.surface + contact.shift - store.centre(root)).as_vec2());
                let touch = CirclePair {
                    apart: (near.normal * near.distance).into(),
                    velocity: (own - velocity).into(),
                    contact_distance: near.contact_distance,
                    mass: 1.0 / inverse_mass,
                };
                let Response { normal, impulse, wait } = match near.shape.family {
                    Family::Circle => touch.apply_force::<_, true>(Scalar, law),
                    _ => touch.apply_force::<_, false>(Scalar, law),
                };
                let gain = Vec2::from(normal) * (impulse * inverse_mass);
                (own, displacement) = (own + gain, displacement - gain * wait.unwrap_or_default());
                contact.total += impulse;
            }
            rows[slot - first] = bytemuck::cast([displacement, own]);
        }
    }

    pub fn report(&self, outcomes: &mut Outcomes) {
        for &WallContact { place: [batch, lane], total, .. } in &self.walls {
            let [normal, tangent_speed, _] = &mut outcomes.impulses[batch as usize];
            (normal.0[lane as usize], tangent_speed.0[lane as usize]) = (total, 0.0);
            outcomes.touching[batch as usize] |= u32::from(total > 0.0) << lane;
        }
    }
}

/// A wall as its ball sees it, `time` into the pass.
fn moved<'a>(store: &'a Store, contact: &WallContact, time: f32) -> Placed<'a> {
    let (mut shape, arm) = (store.placed(contact.wall as usize), store.frame[contact.wall as usize].arm);
    let [vx, vy, spin, _] = store.motion[store.root(contact.wall as usize)];
    let turn = Vec2::from(V2::from_angle(spin * time));
    shape.position += (Vec2::new(vx, vy) * time + turn.rotate(arm) - arm).as_dvec2() - contact.shift;
    shape.turn = turn.rotate(shape.turn);
    shape
}

/// The energy in all soft contacts as the bodies lie now. `search` lists the slots whose boxes overlap a box.
pub(crate) fn stored_energy(
    store: &Store,
    settings: &Settings,
    custom: Option<&dyn ForceLaw>,
    search: impl Fn(Aabb, &mut Vec<usize>),
) -> f64 {
    let (law, wrap) = (Law::new(settings, custom), Wrap::new(settings));
    let (mut slots, mut near, mut sum) = (Vec::new(), Vec::new(), 0.0);
    for slot in store
        .catalog
        .bodies
        .keys()
        .map(|key| store.root_of(key.index))
        .filter(|&slot| store.flags(slot).has(Flags::DYNAMIC))
    {
        for image in wrap.images() {
            let ball = Placed::circle(store.centre(slot) + wrap.shift(image), store.catalog.shape_data[slot].radius);
            slots.clear();
            search(store.box_around(ball.position, ball.radius), &mut slots);
            slots.retain(|&other| {
                store.should_collide(slot, other) && !(store.flags(slot) | store.flags(other)).has(Flags::SENSOR)
            });
            slots.sort_unstable();
            near.clear();
            near.extend(slots.iter().map(|&other| Near::new(store, other, store.placed(other), &ball)));
            for (index, (collider, &other)) in near.iter().zip(&slots).enumerate() {
                // Two balls each count their contact.
                let share = if store.flags(other).has(Flags::DYNAMIC) { 0.5 } else { 1.0 };
                if !is_echo(store, &near, index, 0.1 * store.catalog.shape_data[slot].slop) {
                    sum += share * law.energy(collider.distance.into(), collider.contact_distance.into());
                }
            }
        }
    }
    sum
}
