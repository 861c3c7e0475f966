//! Balls against immovable shapes, whose nearest point is found anew in every substep.

use bytemuck::Zeroable;
use glam::{DVec2, Vec2};

use super::batch::{PairSource, memory_of, remember};
use super::law::{Law, Meeting};
use super::near::{Near, echoed};
use super::push::Substep;
use crate::geometry::Placed;
use crate::pipeline::broadphase::Pair;
use crate::pipeline::colouring::Plan;
use crate::pipeline::narrowphase::ContactList;
use crate::pipeline::solver::Outcomes;
use crate::pipeline::solver::rows::Bodies;
use crate::simd::{BATCH, Scalar, V2};
use crate::store::Store;

/// A tile's contacts with immovable colliders, sorted by ball.
pub(super) struct Walls<K: Law> {
    walls: Vec<WallContact>,
    /// A lane for each.
    terms: Vec<K::Terms>,
    near: Vec<Near>,
}

struct WallContact {
    ball: u32,
    wall: u32,
    pair: usize,
    /// From the wall's image to the wall, and the speed at which that grows.
    shift: DVec2,
    slide: f32,
    /// The batch and the lane that it reports to.
    place: [u32; 2],
    memory: [f32; 2],
    /// The impulses so far, along the normal and the tangent.
    totals: [f32; 2],
    touching: bool,
}

impl<K: Law> Default for Walls<K> {
    fn default() -> Self {
        Self { walls: Vec::new(), terms: Vec::new(), near: Vec::new() }
    }
}

impl<K: Law> Walls<K> {
    pub fn prepare(&mut self, law: &K, source: &PairSource, contacts: &ContactList, plan: &Plan) {
        self.walls.clear();
        for (number, batch) in (0..).zip(&plan.batches) {
            for (lane, &member) in (0..).zip(&batch.members[..batch.len.into()]) {
                let index = contacts.records()[member as usize].pair();
                let pair @ &Pair { a, b, tag, .. } = &source.pairs[index];
                let (ball, wall, image) =
                    if tag & Pair::A_IMMOVABLE != 0 { (b, a, pair.image_of_b()) } else { (a, b, -pair.image_of_b()) };
                self.walls.push(WallContact {
                    ball,
                    wall,
                    pair: index,
                    shift: source.wrap.shift(image),
                    slide: source.wrap.slide as f32 * image.y as f32,
                    place: [number, lane],
                    memory: memory_of(pair),
                    totals: [0.0; 2],
                    touching: false,
                });
            }
        }
        self.walls.sort_unstable_by_key(|contact| (contact.ball, contact.place));
        self.terms.resize(self.walls.len().div_ceil(BATCH), Zeroable::zeroed());
        for (walls, terms) in self.walls.chunks(BATCH).zip(&mut self.terms) {
            let slots = walls.iter().map(|contact| [contact.wall as usize, contact.ball as usize]);
            law.prepare(source.settings, source.store, slots, terms);
        }
    }

    /// `first` is the slot of the first of `bodies`.
    pub fn push(&mut self, store: &Store, &Substep { law, time, .. }: &Substep<K>, first: usize, bodies: &mut Bodies) {
        let mut done = 0;
        for walls in self.walls.chunk_by_mut(|a, b| a.ball == b.ball) {
            let slot = walls[0].ball as usize;
            let ([mut displacement, mut own], sums): ([Vec2; 2], _) =
                (bytemuck::cast(bodies.spare[slot - first]), &mut bodies.velocity[slot - first]);
            let (radius, inverse_mass) = (store.catalog.shape_data[slot].radius, store.motion[slot][3]);
            let shape = Placed::circle(store.centre(slot) + displacement.as_dvec2(), radius);
            let near = |contact: &WallContact| {
                Near::new::<K>(store, contact.wall as usize, moved(store, contact, time), &shape)
            };
            self.near.clear();
            self.near.extend(walls.iter().map(near));
            for (index, near) in self.near.iter().enumerate() {
                // So the slip lasts as the ball rolls on to it.
                if let Some(nearer) = echoed(store, &self.near, index, slot) {
                    walls[index].memory = walls[nearer].memory;
                    continue;
                }
                let (contact, number) = (&mut walls[index], done + index);
                let root = store.root(contact.wall as usize);
                let [vx, vy, spin, _] = store.motion[root];
                let arm = (near.surface + contact.shift - store.centre(root)).as_vec2();
                let velocity = store.velocity_at(root, arm - Vec2::new(vx - contact.slide, vy) * time);
                let meeting = Meeting {
                    apart: (near.normal * near.distance).into(),
                    velocity: (own - velocity + Vec2::X * contact.slide).into(),
                    contact_distance: near.contact_distance,
                    mass: 1.0 / inverse_mass,
                    spins: [spin, sums[3]],
                    memory: contact.memory,
                };
                let (terms, lane) = (&self.terms[number / BATCH], number % BATCH);
                let response = match near.is_round {
                    true => law.respond::<_, true>(Scalar, lane, terms, &meeting),
                    false => law.respond::<_, false>(Scalar, lane, terms, &meeting),
                };
                let impulse = Vec2::from(response.whole_impulse());
                if K::GRIPS {
                    *sums = [sums[0] + impulse.x, sums[1] + impulse.y, sums[2] + response.torques[1], sums[3]];
                } else {
                    let gain = impulse * inverse_mass;
                    (own, displacement) = (own + gain, displacement - gain * response.wait.unwrap_or_default());
                }
                contact.totals = [contact.totals[0] + response.impulse, contact.totals[1] + response.memory[0]];
                (contact.memory, contact.touching) = (response.memory, contact.touching | response.touching);
            }
            bodies.spare[slot - first] = bytemuck::cast([displacement, own]);
            done += walls.len();
        }
    }

    pub fn report(&self, outcomes: &mut Outcomes, pairs: &mut [Pair]) {
        for &WallContact { place: [batch, lane], pair, memory, totals, touching, .. } in &self.walls {
            let [normal, tangent, _] = &mut outcomes.impulses[batch as usize];
            [normal.0[lane as usize], tangent.0[lane as usize]] = totals;
            outcomes.touching[batch as usize] |= u32::from(touching) << lane;
            remember(&mut pairs[pair], memory);
        }
    }
}

/// A wall as its ball sees it, `time` into the pass.
fn moved<'a>(store: &'a Store, contact: &WallContact, time: f32) -> Placed<'a> {
    let (mut shape, arm) = (store.placed(contact.wall as usize), store.frame[contact.wall as usize].arm);
    let [vx, vy, spin, _] = store.motion[store.root(contact.wall as usize)];
    let turn = Vec2::from(V2::from_angle(spin * time));
    shape.position += (Vec2::new(vx - contact.slide, vy) * time + turn.rotate(arm) - arm).as_dvec2() - contact.shift;
    shape.turn = turn.rotate(shape.turn);
    shape
}
