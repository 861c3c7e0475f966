//! The sweep stage: continuous collision detection, the last guard against tunnelling.
//!
//! Speculative contacts stop what was foreseen at the start of a step. A body that the solver sent another way, or
//! that is being squeezed through a wall, is caught here: if a small circle at the centre of one of its colliders would
//! enter a static shape, its displacement is cut short. It keeps its velocity, which the contact deals with in the next
//! step.
//!
//! A wall that moves is swept in its own frame, and takes the body along. Such a wall is any collider that is kinematic
//! or far heavier than the body.

use glam::{DVec2, Vec2};

use crate::geometry::{Placed, Probe, cast, nearest};
use crate::pipeline::aabbs::roots;
use crate::pipeline::broadphase::Broadphase;
use crate::pipeline::narrowphase::ContactList;
use crate::pipeline::sleep::SleepingSet;
use crate::profile::zone;
use crate::simd::{BATCH, Column, Float, Isa, Lanes, Mask, Row, V2, set_bits, with_simd};
use crate::store::{Flags, Store, Wrap};
use crate::tasks::{Scheduler, each};
use crate::tuning::{ONE_WAY_COSINE, SWEEP_THRESHOLD, WALL_MASSES};

/// A root, and the displacement that it is allowed.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    root: usize,
    /// The collider, if a wall has taken it along.
    carried: Option<usize>,
    /// Of its path.
    share: f32,
    displacement: [f32; 3],
}

pub(crate) struct Sweep<'a> {
    pub store: &'a Store,
    pub broadphase: &'a Broadphase,
    pub sleeping: &'a SleepingSet,
    pub contacts: &'a [ContactList],
    pub wrap: Wrap,
    /// Share of a collider's inner radius that is kept out of static shapes.
    pub share: f32,
    /// The seconds that the contacts foresaw, if walls that move are to be swept.
    pub horizon: Option<f32>,
}

impl Sweep<'_> {
    /// Shortens `displacement`, which has a row for each slot of the tiles. `stops` is scratch.
    pub fn run(&self, scheduler: &Scheduler, isa: Isa, displacement: &mut [Row], stops: &mut Vec<Vec<Stop>>) {
        let layout = self.store.layout();
        let has_statics = self.broadphase.statics.tree.size() > 0 || self.store.catalog.seen.has(Flags::BULLET);
        if !has_statics && self.horizon.is_none() {
            return;
        }
        stops.resize_with(layout.tiles, Vec::new);
        scheduler.run(zone!("sweep tiles"), each(stops), |tile, stops| {
            stops.clear();
            with_simd!(isa, |l| for leaf in 0..layout.tile_leaves() {
                let first = layout.tile_slots(tile).start + leaf * BATCH;
                let [fast, deflected] = self.suspects(l, displacement, tile, leaf);
                stops.extend(set_bits(fast).filter_map(|lane| self.sweep(displacement, first + lane)));
                stops.extend(set_bits(deflected).filter_map(|lane| self.sweep_moving(displacement, first + lane)));
            });
            // The borders' lists are dealt out among the tiles.
            let lists = self.contacts.iter().skip(tile).step_by(layout.tiles);
            for slot in lists.flat_map(|list| &list.sunk).map(|&slot| slot as usize) {
                stops.extend(self.sweep(displacement, slot));
                stops.extend(self.horizon.and_then(|_| self.sweep_moving(displacement, slot)));
            }
        });
        let Some((all, others)) = stops.split_first_mut() else { return };
        others.iter_mut().for_each(|stops| all.append(stops));
        // Of a body's stops the first counts, so it is written last.
        all.sort_unstable_by(|a, b| b.share.total_cmp(&a.share));
        let apply = |displacement: &mut [Row], stop: &Stop| {
            displacement[stop.root - layout.base][..3].copy_from_slice(&stop.displacement);
        };
        all.iter().for_each(|stop| apply(displacement, stop));
        // Static shapes have the last word.
        for slot in all.iter().filter_map(|stop| stop.carried) {
            self.sweep(displacement, slot).inspect(|stop| apply(displacement, stop));
        }
    }

    /// The lanes of a leaf that move far for their size, and may have a static shape in their way; and those that
    /// leave the path that their contacts were found for.
    #[inline(always)]
    fn suspects<L: Lanes>(&self, l: L, displacement: &[Row], tile: usize, leaf: usize) -> [u32; 2] {
        let (layout, catalog) = (self.store.layout(), &*self.store.catalog);
        let first = layout.tile_slots(tile).start + leaf * BATCH;
        let (mut fast, mut deflected, mut distances) = (0, 0, Column::default());
        for at in l.vectors(BATCH) {
            let [path, velocity] = self.paths(l, displacement, first + at);
            let clear = l.load_rows(&catalog.collider, 0, first + at)[1] * SWEEP_THRESHOLD;
            fast |= path.length().above(clear).bits() << at;
            l.store(&mut distances, at, path.length());
            if let Some(horizon) = self.horizon {
                let off = path - velocity * l.splat(horizon);
                deflected |= off.dot(off).above(clear * clear).bits() << at;
            }
        }
        if fast != 0 && !catalog.seen.has(Flags::BULLET) && !self.wrap.is_on() {
            let farthest = distances.0.into_iter().fold(0.0, |max, distance| Float::max(distance, max));
            let around = self.broadphase.tree.tiles[tile].leaf_box(leaf).grown(farthest);
            if !self.broadphase.statics.any_in(around) {
                fast = 0;
            }
        }
        [fast, deflected]
    }

    /// The displacements of the colliders from `slot` on, and the velocities that they began with.
    #[inline(always)]
    fn paths<L: Lanes>(&self, l: L, displacement: &[Row], slot: usize) -> [V2<L::F>; 2] {
        let (store, base) = (self.store, self.store.layout().base);
        if !store.catalog.seen.has(Flags::MOVING_OFFSET) {
            let ([x, y, ..], [vx, vy, ..]) =
                (l.load_rows(displacement, 0, slot - base), l.load_rows(&store.motion, 0, slot));
            return [V2::new(x, y), V2::new(vx, vy)];
        }
        let (roots, [.., arm_x, arm_y]) = (roots(l, &store.catalog, slot), l.load_rows(&store.frame, 1, slot));
        let [x, y, turn, _] = l.gather(displacement, 0, &roots.map(|root| root.wrapping_sub(base as u32)), 0);
        let ([vx, vy, spin, _], arm) = (l.gather(&store.motion, 0, &roots, 0), V2::new(arm_x, arm_y));
        [V2::new(x, y) + (arm.rotate(V2::from_angle(turn)) - arm), V2::new(vx, vy) + arm.perp() * spin]
    }

    #[inline(never)]
    fn sweep(&self, displacement: &[Row], slot: usize) -> Option<Stop> {
        let (store, flags, path) =
            (self.store, self.store.flags(slot), collider_displacement(self.store, displacement, slot));
        if !flags.has(Flags::DYNAMIC) || flags.has(Flags::SENSOR) || !path.is_finite() {
            return None;
        }
        let (mut share, mut buried) = (1.0_f64, false);
        for image in self.wrap.images() {
            let mut shape = store.placed(slot);
            shape.position += self.wrap.shift(image);
            let around = store.box_around(shape.position, store.catalog.collider[slot].inner_radius * self.share);
            let mut visit = |other: usize, _: &mut Probe| {
                if store.should_collide(slot, other) && !store.flags(other).has(Flags::SENSOR) {
                    buried |= store.is_buried(slot, shape.position, other);
                    let relative = (path - collider_displacement(store, displacement, other)).as_dvec2();
                    share = share.min(self.free_share(slot, &shape, other, relative).unwrap_or(1.0));
                }
            };
            self.broadphase.statics.search(&mut Probe::new(around, path), &mut visit);
            if flags.has(Flags::BULLET) {
                self.sleeping.search(&mut Probe::new(around, path), &mut visit);
                self.broadphase.tree.search(store, &mut Probe::new(around, path), &mut visit);
            }
        }
        let root = store.root(slot);
        let [x, y, turn, _] = displacement[root - store.layout().base];
        // A body that was made in the ground has to pass through other pieces of it on its way out.
        (share < 1.0 && !buried).then(|| Stop {
            root,
            carried: None,
            share: share as f32,
            displacement: [x, y, turn].map(|collider| collider * share as f32),
        })
    }

    #[inline(never)]
    fn sweep_moving(&self, displacement: &[Row], slot: usize) -> Option<Stop> {
        let (store, flags, path) =
            (self.store, self.store.flags(slot), collider_displacement(self.store, displacement, slot));
        if !flags.has(Flags::DYNAMIC) || flags.has(Flags::SENSOR) || !path.is_finite() {
            return None;
        }
        let (root, mut first) = (store.root(slot), None::<Stop>);
        let [x, y, turn, inverse_mass] = displacement[root - store.layout().base];
        for image in self.wrap.images() {
            let mut shape = store.placed(slot);
            shape.position += self.wrap.shift(image);
            let around = store.box_around(shape.position, store.catalog.collider[slot].inner_radius * self.share);
            self.broadphase.tree.search(store, &mut Probe::new(around, path), &mut |other, _| {
                let wall = store.root(other);
                let Some(row) = wall.checked_sub(store.layout().base) else { return };
                let [wall_x, wall_y, wall_turn, wall_inverse_mass] = displacement[row];
                if wall_inverse_mass * WALL_MASSES > inverse_mass
                    || !store.should_collide(slot, other)
                    || store.flags(other).has(Flags::SENSOR)
                {
                    return;
                }
                let (arm, rotation) = ((shape.position - store.centre(wall)).as_vec2(), V2::from_angle(wall_turn));
                let relative = V2::from(arm + path - Vec2::new(wall_x, wall_y)).unrotate(rotation);
                let relative = Vec2::from(relative) - arm;
                let Some(share) = self.free_share(slot, &shape, other, relative.as_dvec2()) else { return };
                let (share, back) = (share as f32, Vec2::from(rotation).rotate(relative) * (1.0 - share as f32));
                if first.is_none_or(|first| share < first.share) {
                    first =
                        Some(Stop { root, carried: Some(slot), share, displacement: [x - back.x, y - back.y, turn] });
                }
            });
        }
        first
    }

    /// The share of `path` that a collider may go, if all of it would take its centre circle into `other`.
    fn free_share(&self, slot: usize, shape: &Placed, other: usize, path: DVec2) -> Option<f64> {
        let (obstacle, radius) =
            (self.store.placed(other), self.store.catalog.collider[slot].inner_radius * self.share);
        let clearance = nearest(&obstacle, &Placed::circle(shape.position, 0.0)).separation;
        if clearance <= 0.0 || (radius == 0.0 && clearance < self.store.catalog.shape_data[slot].slop) {
            return None;
        }
        // A circle that is partly in already may still slide, but not sink by more than a little.
        let (share, hit) = cast(&obstacle, &Placed::circle(shape.position, radius.min(0.9 * clearance)), path, 1.0)?;
        let open = |slot: usize, outward: Vec2| {
            self.store.solid_side(slot).is_some_and(|side| side.dot(outward) < ONE_WAY_COSINE)
        };
        if open(other, hit.normal) || open(slot, -hit.normal) {
            return None;
        }
        let whole = cast(&obstacle, shape, path, share).map(|(share, _)| share);
        let passing = whole == Some(0.0) && (self.store.flags(slot) | self.store.flags(other)).has(Flags::ONE_WAY);
        // It stops a hair short, because a contact with a separation is rigid and one without gives way.
        let hair = f64::from(self.store.catalog.shape_data[slot].slop) / (4.0 * path.length());
        (!passing).then(|| whole.filter(|&share| share > 0.0).map_or(share, |share| (share - hair).max(share / 2.0)))
    }
}

pub(super) fn collider_displacement(store: &Store, displacement: &[Row], slot: usize) -> Vec2 {
    let Some(row) = store.root(slot).checked_sub(store.layout().base) else { return Vec2::ZERO };
    let ([x, y, turn, _], arm) = (displacement[row], store.frame[slot].arm);
    Vec2::new(x, y) + if arm == Vec2::ZERO { arm } else { Vec2::from(V2::from_angle(turn)).rotate(arm) - arm }
}
