//! Notes the touches, hits and sensor overlaps of one pass.

use arrayvec::ArrayVec;
use glam::DVec2;

use super::shard::key;
use super::{BodyPair, Hit, PairSet, PairSets, Share};
use crate::geometry::cast;
use crate::pipeline::broadphase::{Pair, PairList};
use crate::pipeline::solver::{Results, SolvedContact};
use crate::pipeline::sweep::collider_displacement;
use crate::profile::zone;
use crate::simd::Row;
use crate::store::Flags;
use crate::tasks::{Scheduler, each};
use crate::{BodyId, Settings};

const LOOKAHEAD: usize = 64;

/// The store still has the poses and velocities that the pass began with.
pub(crate) struct Recorder<'a> {
    pub results: Results<'a>,
    pub pairs: &'a [PairList],
    /// A row for each slot of the tiles.
    pub displacement: &'a [Row],
    pub settings: &'a Settings,
    pub slow_impacts: bool,
}

impl Recorder<'_> {
    /// `hints` are by region and pair of colliders: where its bodies were last found. Most pairs keep their number from
    /// step to step.
    pub fn run(&self, scheduler: &Scheduler, hints: &mut Vec<Vec<u32>>, sets: &mut PairSets, shares: &mut Vec<Share>) {
        sets.admit(scheduler, self.results.store);
        hints.resize_with(self.pairs.len(), Vec::new);
        shares.resize_with(sets.touching.shards.len(), Share::default);
        scheduler.run(zone!("record events"), each(hints), |region, hints| {
            self.note_touches(region, &sets.touching, hints, shares);
            self.note_sensors(region, sets);
        });
    }

    fn note_touches(&self, region: usize, set: &PairSet<BodyPair>, hints: &mut Vec<u32>, shares: &[Share]) {
        let (catalog, last) = (&*self.results.store.catalog, self.pairs[region].pairs.len());
        hints.resize(last + 1, 0);
        let pair = |bodies: [u32; 2]| bodies.map(|body| BodyId(catalog.bodies.key(body)));
        let note = |bodies: [u32; 2], hint: &mut u32| {
            let shard = &set.shards[set.shard_of(bodies[0])];
            let touched = shard.tick(key(bodies), hint);
            if !touched {
                shard.fresh.lock().push(pair(bodies));
            }
            touched
        };
        // A touch waits here while its entry is fetched.
        let mut waiting = ArrayVec::<([u32; 2], usize), LOOKAHEAD>::new();
        self.results.all_touches_of(region).for_each(|touch| {
            let [a, b] = [touch.contact.a, touch.contact.b].map(|slot| catalog.collider[slot as usize].body);
            let (bodies, number, speed) =
                ([a.min(b), a.max(b)], touch.contact.pair().min(last), self.closing_speed(touch));
            let shard = set.shard_of(bodies[0]);
            if speed >= self.settings.hit_speed {
                let hit = self.hit_of(touch, speed, pair(bodies), a < b, note(bodies, &mut hints[number]));
                return hit.into_iter().for_each(|hit| shares[shard].hits.lock().push(hit));
            }
            set.shards[shard].prefetch(hints[number]);
            waiting.push((bodies, number));
            if waiting.is_full() {
                waiting.drain(..).for_each(|(bodies, number)| _ = note(bodies, &mut hints[number]));
            }
        });
        waiting.into_iter().for_each(|(bodies, number)| _ = note(bodies, &mut hints[number]));
    }

    fn note_sensors(&self, region: usize, sets: &PairSets) {
        let (store, contacts) = (self.results.store, &self.results.solved.contacts[region]);
        let pair = |&index: &u32| &self.pairs[region].pairs[index as usize];
        let crossing = contacts.nearing.iter().map(pair).filter(|pair| self.crosses(pair));
        for pair in contacts.sensed.iter().map(pair).chain(crossing) {
            let mut slots = [pair.a as usize, pair.b as usize];
            slots.sort_by_key(|&slot| !store.flags(slot).has(Flags::SENSOR));
            let parts = slots.map(|slot| store.part_at(slot));
            sets.sensing.see(parts.map(|part| part.body));
            sets.sensing_parts.see(parts);
        }
    }

    /// `n · (v_a - v_b) + ω_a (r_a × n) - ω_b (r_b × n)`, at the point with the greater load.
    #[inline(always)]
    fn closing_speed(&self, SolvedContact { contact, impulses, .. }: SolvedContact) -> f64 {
        let [a, b] = [contact.a, contact.b].map(|root| self.results.store.motion[root as usize]);
        let arms = if impulses[1] > impulses[0] { contact.second_arms } else { contact.arms };
        let terms =
            [contact.normal.x * (a[0] - b[0]), contact.normal.y * (a[1] - b[1]), a[2] * arms[0], -b[2] * arms[1]];
        terms.iter().sum::<f32>().into()
    }

    /// Whether a pair meets somewhere along its displacement, so that nothing jumps a thin sensor.
    fn crosses(&self, pair: &Pair) -> bool {
        let (store, [a, b]) = (self.results.store, [pair.a as usize, pair.b as usize]);
        let mut moving = store.placed(b);
        moving.position += self.results.wrap.shift(pair.image_of_b());
        let [of_a, of_b] = [a, b].map(|slot| collider_displacement(store, self.displacement, slot));
        (of_b - of_a).is_finite() && cast(&store.placed(a), &moving, (of_b - of_a).as_dvec2(), 1.0).is_some()
    }

    /// The impact that a touch is, if it is one. `in_order` says whether the contact's `a` is the first of `pair`, and
    /// `touched` whether the pair touched in the last step.
    fn hit_of(
        &self,
        touch: SolvedContact,
        speed: f64,
        pair: [BodyId; 2],
        in_order: bool,
        touched: bool,
    ) -> Option<Hit> {
        let (contact, point) = (touch.contact, usize::from(touch.impulses[1] > touch.impulses[0]));
        let ends = [(contact.a as usize, contact.arm(0, point)), (contact.b as usize, contact.arm(1, point))];
        let of_a = self.results.store.velocity_at(ends[0].0, ends[0].1).as_dvec2();
        let (normal, separation) =
            (contact.normal.as_dvec2(), f64::from([contact.separation, contact.second_separation][point]).max(0.0));
        if touch.impulses[point] <= 0.0 {
            return None;
        }
        // Only an impact's first step is the hit. A slow one goes on closing for many, and one that began
        // as its step ended was left just the speed to close its separation in one substep.
        let goes_on =
            self.slow_impacts || (speed * f64::from(self.settings.substep()) - separation).abs() < 0.05 * separation;
        if goes_on && touched {
            return None;
        }
        let (sum, count) = self
            .results
            .points_of(touch)
            .fold((DVec2::ZERO, 0.0), |(sum, count), at| (sum + DVec2::from(at.point), count + 1.0));
        let mut place = sum / count;
        if separation > 0.0 && speed > 0.0 {
            // They are still apart: go to the surface of `a`, and on with it until they meet.
            let [on_a, on_b] = ends.map(|(root, arm)| self.results.store.centre(root) + arm.as_dvec2());
            let apart = self.results.wrap.shortest(on_b - on_a);
            place += of_a * (separation / speed).min(self.settings.dt)
                - apart
                - normal * (separation - apart.dot(normal)) / 2.0;
        }
        let normal = if in_order { normal } else { -normal };
        let parts = self.results.parts(touch, in_order);
        Some(Hit { a: pair[0], b: pair[1], parts, point: place.into(), normal: normal.into(), speed })
    }
}
