//! Soft balls against immovable shapes, whose nearest point is found anew in every substep.

use glam::{DVec2, Vec2};

use super::kernel::{Kick, LEAST_DISTANCE, Touch};
use super::law::{ForceLaw, Law};
use crate::Settings;
use crate::broadphase::Pair;
use crate::colouring::Plan;
use crate::geometry::{Aabb, Family, Placed, nearest};
use crate::lanes::{Row, Scalar, V2};
use crate::narrowphase::ContactList;
use crate::solver::Outcomes;
use crate::store::{Flags, Store, Wrap};

/// A tile's contacts with immovable pieces, sorted by ball.
#[derive(Default)]
pub(super) struct Walls {
    links: Vec<Link>,
    near: Vec<Near<'static>>,
}

struct Link {
    ball: u32,
    wall: u32,
    /// From the wall's image to the wall.
    shift: DVec2,
    /// The batch and the lane that it reports to.
    seat: [u32; 2],
    total: f32,
}

/// How one piece lies to a ball.
#[derive(Clone, Copy)]
struct Near<'a> {
    body: u32,
    /// Without its corners, where it is kept from one substep to the next.
    shape: Placed<'a>,
    /// Towards the ball.
    normal: Vec2,
    /// The `d` and `c` of the force law.
    distance: f32,
    reach: f32,
    surface: DVec2,
}

impl Near<'static> {
    fn new(store: &Store, slot: usize, shape: Placed, ball: &Placed) -> Self {
        let near = nearest(&shape, ball);
        let reach = ball.radius + if shape.family == Family::Ball { shape.radius } else { 0.0 };
        Self {
            body: store.catalog.part[slot].body,
            shape: Placed { hulls: &[], ..shape },
            normal: near.normal,
            distance: (near.gap + reach).max(LEAST_DISTANCE * reach),
            reach,
            surface: ball.position - (near.normal * (near.gap + ball.radius)).as_dvec2(),
        }
    }
}

/// Whether piece `index` only repeats a nearer piece of its body, as at the join of two links of a chain.
fn is_echo(store: &Store, pieces: &[Near], index: usize, tolerance: f32) -> bool {
    let piece = &pieces[index];
    pieces.iter().enumerate().any(|(number, other)| {
        let shape = Placed { hulls: &store.catalog.hulls.rows, ..other.shape };
        other.body == piece.body
            && (other.distance - other.reach, number) < (piece.distance - piece.reach, index)
            && nearest(&shape, &Placed::ball(piece.surface, 0.0)).gap < tolerance
    })
}

impl Walls {
    pub fn prepare(&mut self, wrap: Wrap, pairs: &[Pair], contacts: &ContactList, plan: &Plan) {
        self.links.clear();
        for (number, batch) in (0..).zip(&plan.batches) {
            for (lane, &member) in (0..).zip(&batch.members[..batch.len.into()]) {
                let pair = &pairs[contacts.records()[member as usize].pair()];
                let shift = wrap.shift(pair.image_of_b());
                let (ball, wall, shift) =
                    if pair.tag & Pair::A_IMMOVABLE != 0 { (pair.b, pair.a, shift) } else { (pair.a, pair.b, -shift) };
                self.links.push(Link { ball, wall, shift, seat: [number, lane], total: 0.0 });
            }
        }
        self.links.sort_unstable_by_key(|link| (link.ball, link.seat));
    }

    /// Kicks the balls at `time` into the pass.
    pub fn push(&mut self, store: &Store, law: &Law, first: usize, time: f32, rows: &mut [Row]) {
        for links in self.links.chunk_by_mut(|a, b| a.ball == b.ball) {
            let slot = links[0].ball as usize;
            let ([mut travel, mut own], inverse_mass): ([Vec2; 2], _) =
                (bytemuck::cast(rows[slot - first]), store.motion[slot][3]);
            let form = &store.catalog.form[slot];
            let shape = Placed::ball(store.centre(slot) + travel.as_dvec2(), form.radius);
            self.near.clear();
            self.near.extend(
                links.iter().map(|link| Near::new(store, link.wall as usize, moved(store, link, time), &shape)),
            );
            for (index, (link, near)) in links.iter_mut().zip(&self.near).enumerate() {
                if is_echo(store, &self.near, index, 0.1 * form.slop) {
                    continue;
                }
                let head = store.head(link.wall as usize);
                let velocity = store.velocity_at(head, (near.surface + link.shift - store.centre(head)).as_vec2());
                let touch = Touch {
                    apart: (near.normal * near.distance).into(),
                    velocity: (own - velocity).into(),
                    reach: near.reach,
                    mass: 1.0 / inverse_mass,
                };
                let Kick { normal, impulse, wait } = match near.shape.family {
                    Family::Ball => touch.kick::<_, true>(Scalar, law),
                    _ => touch.kick::<_, false>(Scalar, law),
                };
                let gain = Vec2::from(normal) * (impulse * inverse_mass);
                (own, travel) = (own + gain, travel - gain * wait.unwrap_or_default());
                link.total += impulse;
            }
            rows[slot - first] = bytemuck::cast([travel, own]);
        }
    }

    pub fn report(&self, outcomes: &mut Outcomes) {
        for &Link { seat: [batch, lane], total, .. } in &self.links {
            let [normal, slip, _] = &mut outcomes.impulses[batch as usize];
            (normal.0[lane as usize], slip.0[lane as usize]) = (total, 0.0);
            outcomes.touching[batch as usize] |= u32::from(total > 0.0) << lane;
        }
    }
}

/// A wall as its ball sees it, `time` into the pass.
fn moved<'a>(store: &'a Store, link: &Link, time: f32) -> Placed<'a> {
    let (mut shape, arm) = (store.placed(link.wall as usize), store.frame[link.wall as usize].arm);
    let [vx, vy, spin, _] = store.motion[store.head(link.wall as usize)];
    let turn = Vec2::from(V2::from_angle(spin * time));
    shape.position += (Vec2::new(vx, vy) * time + turn.rotate(arm) - arm).as_dvec2() - link.shift;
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
        .map(|key| store.head_of(key.index))
        .filter(|&slot| store.flags(slot).has(Flags::DYNAMIC))
    {
        for image in wrap.images() {
            let ball = Placed::ball(store.centre(slot) + wrap.shift(image), store.catalog.form[slot].radius);
            slots.clear();
            search(ball.bounds(), &mut slots);
            slots.retain(|&other| {
                store.may_meet(slot, other) && !(store.flags(slot) | store.flags(other)).has(Flags::SENSOR)
            });
            slots.sort_unstable();
            near.clear();
            near.extend(slots.iter().map(|&other| Near::new(store, other, store.placed(other), &ball)));
            for (index, (piece, &other)) in near.iter().zip(&slots).enumerate() {
                // Two balls each count their contact.
                let share = if store.flags(other).has(Flags::DYNAMIC) { 0.5 } else { 1.0 };
                if !is_echo(store, &near, index, 0.1 * store.catalog.form[slot].slop) {
                    sum += share * law.energy(piece.distance.into(), piece.reach.into());
                }
            }
        }
    }
    sum
}
