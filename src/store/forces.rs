//! Forces that the caller has applied for the next step.

use super::Store;
use crate::limits::{MAX_SPEED, MAX_SPIN};
use crate::profile::zone;
use crate::simd::Row;
use crate::tasks::{Scheduler, chunks};

#[derive(Clone, Default)]
pub(crate) struct Forces {
    /// By body index: force, torque, and 1 if the body is in `pushed`.
    pub rows: Vec<Row>,
    pub pushed: Vec<u32>,
    /// No less than any force or torque in the rows.
    greatest: f32,
    /// For the present pass. By tile: whether it may have a body that is pushed. By slot of those tiles: the rows.
    pub tiles: Vec<bool>,
    pub by_slot: Vec<Row>,
}

impl Forces {
    #[inline]
    pub fn add(&mut self, body: u32, push: [f32; 3]) {
        if self.rows.len() <= body as usize {
            self.rows.resize(body as usize + 1, [0.0; 4]);
        }
        let row = &mut self.rows[body as usize];
        if row[3] == 0.0 {
            self.pushed.push(body);
        }
        *row = [row[0] + push[0], row[1] + push[1], row[2] + push[2], 1.0];
        let size = row[0].abs() + row[1].abs() + row[2].abs();
        self.greatest = self.greatest.max(if size.is_nan() { f32::INFINITY } else { size });
    }

    pub fn cancel(&mut self, body: u32) {
        if let Some(row) = self.rows.get_mut(body as usize) {
            row[..3].fill(0.0);
        }
    }

    pub fn clear(&mut self) {
        self.pushed.drain(..).for_each(|body| self.rows[body as usize] = [0.0; 4]);
        self.greatest = 0.0;
    }

    /// Copies `other`, keeping this one's allocations.
    pub fn copy_from(&mut self, other: &Self) {
        self.clear();
        for &body in &other.pushed {
            let [fx, fy, torque, _] = other.rows[body as usize];
            self.add(body, [fx, fy, torque]);
        }
    }

    /// False only if no force [overflows](Self::overflows).
    pub fn may_overflow(&self, store: &Store, dt: f64) -> bool {
        let ([mass, inertia], impulse) = (store.catalog.lightest.map(f64::from), f64::from(self.greatest) * dt);
        !(2.0 * impulse * mass <= MAX_SPEED && 2.0 * impulse * inertia <= MAX_SPIN)
    }

    /// Whether its force would take a body past all limits within `dt`.
    pub fn overflows(&self, store: &Store, body: u32, dt: f64) -> bool {
        if !store.catalog.bodies.is_live(body) {
            return false;
        }
        let (root, [fx, fy, torque, _]) = (store.root_of(body), self.rows[body as usize].map(f64::from));
        let speed = fx.abs().max(fy.abs()) * f64::from(store.motion[root][3]) * dt;
        let spin = torque.abs() * f64::from(store.catalog.inertia[root].inverse) * dt;
        !(speed <= MAX_SPEED && spin <= MAX_SPIN && (fx + fy).is_finite())
    }

    /// Call once the bodies are in their slots for a pass.
    pub fn deal_out(&mut self, scheduler: &Scheduler, store: &Store) {
        let layout = store.layout();
        self.tiles.clear();
        if self.pushed.is_empty() {
            return;
        }
        let are_many = self.pushed.len() > layout.leaves().len();
        self.tiles.resize(layout.tiles, are_many);
        let live = self.pushed.iter().take_while(|_| !are_many).filter(|&&body| store.catalog.bodies.is_live(body));
        for root in live.map(|&body| store.root_of(body)).filter(|root| layout.slots().contains(root)) {
            self.tiles[layout.tile_of(root)] = true;
        }
        self.by_slot.resize(layout.len(), [0.0; 4]);
        scheduler.run(zone!("deal forces"), chunks(&mut self.by_slot, layout.tile_len), |tile, rows| {
            let colliders = &store.catalog.collider[layout.tile_slots(tile)];
            for (row, collider) in rows.iter_mut().zip(colliders).take_while(|_| self.tiles[tile]) {
                *row = self.rows.get(collider.body as usize).copied().unwrap_or_default();
            }
        });
    }
}
