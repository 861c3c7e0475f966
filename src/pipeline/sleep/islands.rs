//! The search for islands that can sleep.
//!
//! An island is a set of bodies linked by pairs or joints. Pairs, not contacts: then nothing awake ever lies near
//! something asleep, and a sleeper is woken before it is touched and not after. The sets come from a lock-free
//! union-find in which the lower root always wins, so the result does not depend on which thread came first.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed};

use crate::pipeline::broadphase::{Broadphase, Pair};
use crate::profile::zone;
use crate::simd::BATCH;
use crate::store::{Flags, Forces, JointRecord, Store, Wrap};
use crate::tasks::{Scheduler, atomic, chunks, each, ranges};
use crate::tuning::{SLEEP_FEW, SLEEP_SHARE, SLEEP_TIME, STALL_SHARE};

/// The root of all that must stay awake. It is the first tile's idle slot, and the lowest there is.
const RESTLESS: u32 = 0;
/// Joints for one task.
const CHUNK: usize = 4096;

/// Which bodies are ready to sleep.
#[derive(Clone, Copy)]
pub(crate) enum Sleepers<'a> {
    /// Those that have been still for long enough.
    Rested,
    /// Those that were added asleep, and have not been pushed since.
    New(&'a Forces),
}

impl Sleepers<'_> {
    /// The seconds for which a live root counts as having been still.
    #[inline(always)]
    fn time(self, store: &Store, root: usize) -> f32 {
        match self {
            Self::Rested if store.catalog.seen.has(Flags::STAYS_AWAKE) && store.flags(root).has(Flags::STAYS_AWAKE) => {
                0.0
            }
            Self::Rested => store.still[root / BATCH].0[root % BATCH],
            Self::New(forces) => {
                let is_pushed = || {
                    forces.rows.get(store.catalog.collider[root].body as usize).is_some_and(|row| row[..3] != [0.0; 3])
                };
                if store.starts_asleep(root) && !is_pushed() { SLEEP_TIME } else { 0.0 }
            }
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct IslandFinder {
    /// By slot of the tiles.
    parents: Vec<u32>,
    /// For each tile, the root and the slot of each collider that can sleep.
    found: Vec<Vec<[u32; 2]>>,
    /// How many colliders the last search found at least halfway to sleep.
    pub drowsy: usize,
}

fn find_set(parents: &[AtomicU32], mut node: u32) -> u32 {
    loop {
        let parent = parents[node as usize].load(Relaxed);
        let grandparent = parents[parent as usize].load(Relaxed);
        if parent == grandparent {
            return parent;
        }
        debug_assert!(grandparent < parent, "the lower root wins");
        // Any ancestor is a right parent, so a race here loses only a shortcut.
        parents[node as usize].store(grandparent, Relaxed);
        node = grandparent;
    }
}

fn unite(parents: &[AtomicU32], mut a: u32, mut b: u32) {
    loop {
        (a, b) = (find_set(parents, a), find_set(parents, b));
        if a == b || parents[a.max(b) as usize].compare_exchange(a.max(b), a.min(b), Relaxed, Relaxed).is_ok() {
            return;
        }
    }
}

/// Whether a joint's motor moves its bodies, however slowly. They then must not sleep.
fn is_driving(store: &Store, joint: &JointRecord, wrap: Wrap) -> bool {
    let [speed, max_force] = joint.motor;
    speed != 0.0 && max_force > 0.0 && store.driven_speed(joint, wrap).abs() > speed.abs() * STALL_SHARE
}

/// The same for a pair in which a surface carries a body along.
fn is_conveying(store: &Store, pair: &Pair) -> bool {
    let speed = store.catalog.surface_speed([pair.a, pair.b]).abs();
    let moves = |slot: u32| {
        let [vx, vy, ..] = store.motion[store.root(slot as usize)];
        vx.abs() + vy.abs() > speed * STALL_SHARE
    };
    speed > 0.0 && pair.impulses != [0.0; 4] && (moves(pair.a) || moves(pair.b))
}

impl IslandFinder {
    /// The colliders that can sleep, each after its island's root, sorted.
    pub fn find(
        &mut self,
        scheduler: &Scheduler,
        store: &Store,
        broadphase: &mut Broadphase,
        wrap: Wrap,
        sleepers: Sleepers,
    ) -> Vec<[u32; 2]> {
        let (layout, any_still, drowsy) = (store.layout(), AtomicBool::new(false), AtomicUsize::new(0));
        self.parents.resize(layout.len(), 0);
        scheduler.run(zone!("seed islands"), chunks(&mut self.parents, layout.tile_len), |tile, parents| {
            let (moved, mut any, mut halfway) = (&broadphase.tree.tiles[tile].moved, false, 0);
            for ((local, slot), parent) in layout.tile_slots(tile).enumerate().zip(parents) {
                let root = store.root(slot);
                let time = if root == 0 { 0.0 } else { sleepers.time(store, root) };
                let still = time >= SLEEP_TIME;
                halfway += usize::from(time >= SLEEP_TIME / 2.0);
                let settled = moved[local / BATCH] >> (local % BATCH) & 1 == 0;
                *parent = if still && settled { (slot - layout.base) as u32 } else { RESTLESS };
                any |= still;
            }
            any_still.fetch_or(any, Relaxed);
            drowsy.fetch_add(halfway, Relaxed);
        });
        self.drowsy = drowsy.into_inner();
        if !any_still.into_inner() {
            return Vec::new();
        }

        let parents = atomic(&mut self.parents);
        let link = |a: usize, b: usize| {
            if a.min(b) >= layout.base {
                unite(parents, (a - layout.base) as u32, (b - layout.base) as u32);
            }
        };
        scheduler.run(zone!("link pairs"), each(&mut broadphase.lists), |region, list| {
            list.pairs.iter().for_each(|pair| link(pair.a as usize, pair.b as usize));
            if store.catalog.seen.has(Flags::CONVEYS) {
                let conveying = list.pairs.iter().filter(|pair| !pair.is_stale(store) && is_conveying(store, pair));
                conveying.for_each(|pair| link(pair.a.max(pair.b) as usize, layout.base));
            }
            if region < layout.tiles && store.catalog.seen.has(Flags::MOVING_OFFSET) {
                layout.tile_slots(region).for_each(|slot| link(slot, store.root(slot)));
            }
        });
        let joints = &store.catalog.joints;
        scheduler.run(zone!("link joints"), ranges(joints.records.len(), CHUNK), |_, chunk| {
            for joint in chunk.map(|joint| joint as u32).filter(|&joint| joints.is_live(joint)) {
                let roots = || store.catalog.joint_bodies(joint).map(|body| store.root_of(body));
                let last = roots().max().unwrap_or_default();
                roots().for_each(|root| link(root, last));
                if last >= layout.base && is_driving(store, &joints[joint], wrap) {
                    link(last, layout.base);
                }
            }
        });

        self.found.resize_with(layout.tiles, Vec::new);
        scheduler.run(zone!("list islands"), each(&mut self.found), |tile, found| {
            found.clear();
            let rooted =
                layout.tile_slots(tile).map(|slot| [find_set(parents, (slot - layout.base) as u32), slot as u32]);
            found.extend(rooted.filter(|&[find_set, _]| find_set != RESTLESS));
        });
        let mut colliders = self.found.concat();
        colliders.sort_unstable();
        colliders
    }
}

/// Cuts what [`IslandFinder::find`] listed down to the whole islands that one step takes. Returns whether any are left.
pub(crate) fn keep_one_share(colliders: &mut Vec<[u32; 2]>, awake: usize) -> bool {
    let found = colliders.len();
    if let Some(&[last, _]) = colliders.get(SLEEP_FEW.max(awake / SLEEP_SHARE)) {
        colliders.truncate(colliders.partition_point(|&[island, _]| island <= last));
    }
    colliders.len() < found
}
