//! The last guard against tunnelling.
//!
//! Speculative contacts stop what was foreseen at the start of a step. A body that the solver sent another way, or
//! that is being squeezed through a wall, is caught here: if the core of one of its pieces would enter a static
//! shape, its travel is cut short. It keeps its velocity, which the contact deals with in the next step.

use glam::{DVec2, Vec2};

use crate::broadphase::{Broadphase, PairList};
use crate::crew::{Crew, each};
use crate::geometry::{Aabb, Placed, Probe, cast, nearest};
use crate::lanes::{BATCH, Column, Float, Isa, Lanes, Mask, Row, V2, on_lanes, set_bits};
use crate::narrowphase::ContactList;
use crate::profile::zone;
use crate::store::{Flags, Store, Wrap};
use crate::tuning::{ONE_WAY_COSINE, SWEEP_THRESHOLD};

/// A head, and the travel that it is allowed.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    head: usize,
    travel: [f32; 3],
}

pub(crate) struct Sweep<'a> {
    pub store: &'a Store,
    pub broadphase: &'a Broadphase,
    pub contacts: &'a [ContactList],
    pub wrap: Wrap,
    /// Share of a piece's inner radius that is its core.
    pub core: f32,
}

impl Sweep<'_> {
    /// Shortens `travel`, which has a row for each slot of the tiles. `stops` is scratch.
    pub fn run(&self, crew: &Crew, isa: Isa, travel: &mut [Row], stops: &mut Vec<Vec<Stop>>) {
        let layout = self.store.layout();
        if self.broadphase.dormant.statics.size() == 0 && !self.store.catalog.seen.has(Flags::BULLET) {
            return;
        }
        stops.resize_with(layout.tiles, Vec::new);
        crew.run(each(stops), |tile, stops| {
            zone!("sweep tile");
            stops.clear();
            on_lanes!(isa, |l| for leaf in 0..layout.tile_leaves() {
                for slot in self.suspects(l, travel, tile, leaf) {
                    stops.extend(self.sweep(travel, slot));
                }
            });
            stops.extend(self.contacts[tile].sunk.iter().filter_map(|&slot| self.sweep(travel, slot as usize)));
        });
        // Of a compound's stops, the shortest counts.
        for stop in stops.iter().flatten() {
            let (row, [x, y, turn]) = (&mut travel[stop.head - layout.base], stop.travel);
            if x * x + y * y + turn * turn < row[0] * row[0] + row[1] * row[1] + row[2] * row[2] {
                row[..3].copy_from_slice(&stop.travel);
            }
        }
    }

    /// The pieces of a leaf that move far for their size, and may have something in their way.
    #[inline(always)]
    fn suspects<L: Lanes>(
        &self,
        l: L,
        travel: &[Row],
        tile: usize,
        leaf: usize,
    ) -> impl Iterator<Item = usize> + use<L> {
        let (layout, catalog) = (self.store.layout(), &*self.store.catalog);
        let first = layout.tile_slots(tile).start + leaf * BATCH;
        let (mut fast, mut mounted, mut distances) = (0, 0, Column::default());
        for at in l.parts(BATCH) {
            let [x, y, ..] = l.load_rows(travel, 0, first - layout.base + at);
            let [_, core, stride, _] = l.load_rows(&catalog.part, 0, first + at);
            let distance = V2::new(x, y).length();
            fast |= distance.above(core * SWEEP_THRESHOLD).bits() << at;
            mounted |= stride.negative().bits() << at;
            l.store(&mut distances, at, distance);
        }
        if fast != 0 && !catalog.seen.has(Flags::BULLET) && !self.wrap.is_on() {
            let farthest = distances.0.into_iter().fold(0.0, |most, distance| distance.most(most));
            let around = self.broadphase.tree.tiles[tile].leaf_box(leaf).grown(farthest);
            if !self.broadphase.dormant.any_static_in(around) {
                fast = 0;
            }
        }
        for lane in set_bits(mounted) {
            let far = piece_travel(self.store, travel, first + lane).length()
                > catalog.part[first + lane].core * SWEEP_THRESHOLD;
            fast = fast & !(1 << lane) | u32::from(far) << lane;
        }
        set_bits(fast).map(move |lane| first + lane)
    }

    #[inline(never)]
    fn sweep(&self, travel: &[Row], slot: usize) -> Option<Stop> {
        let (store, flags, path) = (self.store, self.store.flags(slot), piece_travel(self.store, travel, slot));
        if !flags.has(Flags::DYNAMIC) || flags.has(Flags::SENSOR) || !path.is_finite() {
            return None;
        }
        let mut share = 1.0_f64;
        for image in self.wrap.images() {
            let mut shape = store.placed(slot);
            shape.position += self.wrap.shift(image);
            let around = Aabb::around(shape.position, shape.position, store.catalog.part[slot].core * self.core);
            let mut visit = |other: usize, _: &mut Probe| {
                if store.may_meet(slot, other) && !store.flags(other).has(Flags::SENSOR) {
                    let relative = (path - piece_travel(store, travel, other)).as_dvec2();
                    share = share.min(self.free_share(slot, &shape, other, relative).unwrap_or(1.0));
                }
            };
            self.broadphase.dormant.search_statics(&mut Probe::new(around, path), &mut visit);
            if flags.has(Flags::BULLET) {
                self.broadphase.dormant.search_sleepers(&mut Probe::new(around, path), &mut visit);
                self.broadphase.tree.search(store, &mut Probe::new(around, path), &mut visit);
            }
        }
        let head = store.head(slot);
        let [x, y, turn, _] = travel[head - store.layout().base];
        (share < 1.0).then(|| Stop { head, travel: [x, y, turn].map(|part| part * share as f32) })
    }

    /// The share of `path` that a piece may go, if all of it would take its core into `other`.
    fn free_share(&self, slot: usize, shape: &Placed, other: usize, path: DVec2) -> Option<f64> {
        let (obstacle, core) = (self.store.placed(other), self.store.catalog.part[slot].core * self.core);
        let clearance = nearest(&obstacle, &Placed::ball(shape.position, 0.0)).gap;
        if clearance <= 0.0 || (core == 0.0 && clearance < self.store.catalog.form[slot].slop) {
            return None;
        }
        // A core that is partly in already may still slide, but not sink by more than a little.
        let (share, hit) = cast(&obstacle, &Placed::ball(shape.position, core.min(0.9 * clearance)), path, 1.0)?;
        let open = |slot: usize, outward: Vec2| {
            self.store.solid_side(slot).is_some_and(|side| side.dot(outward) < ONE_WAY_COSINE)
        };
        if open(other, hit.normal) || open(slot, -hit.normal) {
            return None;
        }
        let whole = cast(&obstacle, shape, path, share).map(|(share, _)| share);
        let passing = whole == Some(0.0) && (self.store.flags(slot) | self.store.flags(other)).has(Flags::ONE_WAY);
        // It stops a hair short, because a contact with a gap is rigid and one without gives way.
        let hair = f64::from(self.store.catalog.form[slot].slop) / (4.0 * path.length());
        (!passing).then(|| whole.filter(|&share| share > 0.0).map_or(share, |share| (share - hair).max(share / 2.0)))
    }
}

fn piece_travel(store: &Store, travel: &[Row], slot: usize) -> Vec2 {
    let Some(row) = store.head(slot).checked_sub(store.layout().base) else { return Vec2::ZERO };
    let ([x, y, turn, _], arm) = (travel[row], store.frame[slot].arm);
    Vec2::new(x, y) + if arm == Vec2::ZERO { arm } else { Vec2::from(V2::from_angle(turn)).rotate(arm) - arm }
}

/// Counts as sensed the pairs that meet somewhere along their final `travel`, so that nothing jumps a thin sensor.
pub(crate) fn sense_crossings(store: &Store, wrap: Wrap, travel: &[Row], list: &PairList, contacts: &mut ContactList) {
    contacts.sensed.extend(contacts.nearing.iter().filter(|&&pair| {
        let pair = &list.pairs[pair as usize];
        let ([a, b], mut moving) = ([pair.a as usize, pair.b as usize], store.placed(pair.b as usize));
        moving.position += wrap.shift(pair.image_of_b());
        let path = piece_travel(store, travel, b) - piece_travel(store, travel, a);
        path.is_finite() && cast(&store.placed(a), &moving, path.as_dvec2(), 1.0).is_some()
    }));
}
