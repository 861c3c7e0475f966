//! Reading the whole world in order on rank 0, a window at a time.

use std::collections::VecDeque;

use bytemuck::{Pod, Zeroable};
use jostle::distributed::{Peers, packet};

use crate::World;
use crate::ranks::Ranks;

/// Rows in a window: from all ranks together, unless that leaves each fewer than the second number.
const WINDOW_ROWS: [usize; 2] = [1 << 14, 1 << 8];

/// A body's pose and motion.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// The id that it was added under.
    pub id: u64,
    /// Of the origin of its shape.
    pub position: [f64; 2],
    /// Radians, counter-clockwise.
    pub angle: f64,
    /// Of its centre of mass.
    pub velocity: [f64; 2],
    /// Radians per second.
    pub spin: f64,
}

/// A [`jostle::Contact`] between bodies named by their ids.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The lower id.
    pub a: u64,
    /// The other.
    pub b: u64,
    /// Midway between the surfaces.
    pub point: [f64; 2],
    /// A unit vector from `a` to `b`.
    pub normal: [f64; 2],
    /// The overlap at the start of the step.
    pub depth: f64,
    /// The same with its sign: the gap between the surfaces, negative where they overlap.
    pub separation: f64,
    /// Whether it bore a force in the step, or has no gap. The others are only near.
    pub touching: bool,
    /// On `b`, in newtons, as the mean over the step.
    pub force: [f64; 2],
}

/// A [`Contact`] in a message.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ContactRow([u64; 2], [[f64; 2]; 4], u64);

impl World {
    /// The contacts of the last step that this rank reports. Each contact of the world is listed on exactly one rank.
    pub fn contacts(&self) -> impl Iterator<Item = Contact> {
        self.subdomain.world.contacts().map(
            |jostle::Contact { a, b, point, normal, depth, separation, touching, force, .. }| {
                let [a, b] = [a, b].map(|handle| self.subdomain.id(handle));
                let [normal, force] =
                    [normal, force].map(|vector| vector.map(|value| if a < b { value } else { -value }));
                Contact { a: a.min(b), b: a.max(b), point, normal, depth, separation, touching, force }
            },
        )
    }

    /// Calls `visit` on rank 0 with the state of every body, in the order of their ids. Collective.
    pub fn stream_states(&self, mut visit: impl FnMut(State)) {
        let mut members: Vec<_> = self.subdomain.reported().map(|handle| (self.subdomain.id(handle), handle)).collect();
        members.sort_unstable();
        let motions = members.into_iter().map(|(_, handle)| self.subdomain.motion(handle));
        merge(
            &self.ranks,
            motions,
            |motion| motion.id,
            |packet::Motion { id, position, angle, velocity, spin, .. }| {
                visit(State { id, position, angle, velocity: velocity.map(f64::from), spin: spin.into() });
            },
        );
    }

    /// Calls `visit` on rank 0 with every contact of the last step, in the order of `a`. Collective.
    pub fn stream_contacts(&self, mut visit: impl FnMut(Contact)) {
        let row = |Contact { a, b, point, normal, depth, separation, touching, force }| {
            ContactRow([a, b], [point, normal, force, [depth, separation]], touching.into())
        };
        let mut rows: Vec<_> = self.contacts().map(row).collect();
        rows.sort_by_key(|row| row.0);
        merge(
            &self.ranks,
            rows.into_iter(),
            |row| row.0[0],
            |ContactRow([a, b], [point, normal, force, [depth, separation]], touching)| {
                visit(Contact { a, b, point, normal, depth, separation, touching: touching != 0, force });
            },
        );
    }
}

/// Calls `visit` on rank 0 with all ranks' rows in the order of `key`, which each rank's are in. Collective.
pub(crate) fn merge<T: Pod>(
    ranks: &Ranks,
    mut rows: impl Iterator<Item = T>,
    key: impl Fn(&T) -> u64,
    mut visit: impl FnMut(T),
) {
    let (share, mut ahead) = ((WINDOW_ROWS[0] / ranks.count).max(WINDOW_ROWS[1]), VecDeque::new());
    let senders: Vec<_> = (1..ranks.count).filter(|_| ranks.is_root()).collect();
    let earliness = |row: &T| i64::MAX.wrapping_sub_unsigned(key(row));
    loop {
        ahead.extend(rows.by_ref().take(share - ahead.len()));
        // The window ends at the lowest key up to which some rank has looked ahead.
        let mut ends = [i64::from(!ahead.is_empty()), ahead.get(share - 1).map_or(i64::MIN, earliness)];
        ranks.max(&mut ends);
        if ends[0] == 0 {
            return;
        }
        let mut window: Vec<_> = ahead.drain(..ahead.partition_point(|row| earliness(row) >= ends[1])).collect();
        if ranks.is_root() {
            window.extend(ranks.exchange(&[], &senders).iter().flat_map(|bytes| packet::records::<T>(bytes)));
            window.sort_by_key(&key);
            window.into_iter().for_each(&mut visit);
        } else {
            ranks.exchange(&[(0, bytemuck::cast_slice(&window).to_vec())], &[]);
        }
    }
}
