//! What began and ended in a step, found by comparing sorted lists of pairs of bodies.

use glam::DVec2;

use super::broadphase::{Pair, PairList};
use super::solver::{Results, SolvedContact};
use super::sweep::collider_displacement;
use crate::geometry::cast;
use crate::simd::Row;
use crate::store::{Flags, JointState, NONE, Store};
use crate::{BodyId, JointId, Settings};

/// What happened in the last step. Each list is sorted by its handles, and names a pair of bodies once, however many
/// of their pieces touch. All but [`broken`](Self::broken) are empty unless [`Settings::events`](crate::Settings::events) is on.
///
/// Falling asleep ends nothing. Removing a body does, so [`ended`](Self::ended) and [`left`](Self::left) may hold
/// stale handles.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Events {
    /// Pairs that came into touch, the lower handle first.
    pub began: Vec<[BodyId; 2]>,
    /// Pairs that parted, the lower handle first.
    pub ended: Vec<[BodyId; 2]>,
    /// Impacts at [`Settings::hit_speed`](crate::Settings::hit_speed) or more.
    pub hits: Vec<Hit>,
    /// A sensor, and a body that came to overlap it.
    pub entered: Vec<[BodyId; 2]>,
    /// A sensor, and a body that no longer overlaps it.
    pub left: Vec<[BodyId; 2]>,
    /// Joints that broke, and are gone.
    pub broken: Vec<Break>,
}

/// A joint that bore more than its [`break_force`](field@crate::Joint::break_force) or its
/// [`break_torque`](field@crate::Joint::break_torque).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Break {
    /// Its handle, which is now stale.
    pub joint: JointId,
    /// The bodies that it joined.
    pub bodies: [BodyId; 2],
    /// Its peak force in the step.
    pub force: f64,
    /// Its peak torque.
    pub torque: f64,
}

impl Break {
    pub(super) fn new(store: &Store, joint: u32) -> Self {
        let (catalog, state) = (&*store.catalog, JointState::from_bits(store.joint_states[joint as usize]));
        let (bodies, [force, torque]) = (catalog.joints[joint].bodies, state.peaks.map(f64::from));
        let bodies = bodies.map(|body| BodyId(catalog.bodies.key(body)));
        Self { joint: JointId(catalog.joints.key(joint)), bodies, force, torque }
    }
}

/// An impact.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body with the lower index.
    pub a: BodyId,
    /// The other.
    pub b: BodyId,
    /// Where they met.
    pub point: [f64; 2],
    /// A unit vector from `a` to `b`.
    pub normal: [f64; 2],
    /// At which they were closing along the normal as the step began.
    pub speed: f64,
}

#[derive(Clone, Default)]
pub(crate) struct PairSets {
    pub touching: PairSet,
    pub sensing: PairSet,
    /// A body has woken or gone, so parked pairs need a look.
    pub review: bool,
}

/// The pairs that are in some relation.
#[derive(Clone, Default)]
pub(crate) struct PairSet {
    /// As of the last step, sorted.
    pub before: Vec<[BodyId; 2]>,
    /// Between bodies of which neither is awake.
    pub parked: Vec<[BodyId; 2]>,
    /// Seen so far in this step.
    pub now: Vec<[BodyId; 2]>,
}

impl PairSets {
    /// Ends a step: compares what its passes saw with the step before.
    pub fn close(&mut self, store: &Store, events: &mut Events) {
        let (review, Events { began, ended, hits, entered, left, .. }) = (std::mem::take(&mut self.review), events);
        self.touching.close(store, review, began, ended);
        self.sensing.close(store, review, entered, left);
        hits.sort_by(|one, two| (one.a, one.b).cmp(&(two.a, two.b)).then(two.speed.total_cmp(&one.speed)));
        hits.dedup_by_key(|hit| (hit.a, hit.b));
    }

    /// Copies `other`, keeping this one's allocations.
    pub fn copy_from(&mut self, other: &Self) {
        for (ours, theirs) in [(&mut self.touching, &other.touching), (&mut self.sensing, &other.sensing)] {
            let PairSet { before, parked, now } = theirs;
            ours.before.clone_from(before);
            ours.parked.clone_from(parked);
            ours.now.clone_from(now);
        }
        self.review = other.review;
    }
}

impl PairSet {
    fn close(&mut self, store: &Store, review: bool, began: &mut Vec<[BodyId; 2]>, ended: &mut Vec<[BodyId; 2]>) {
        let inactive = |pair: &[BodyId; 2]| {
            let asleep = |id: &BodyId| store.catalog.bodies[id.0.index].island != NONE;
            pair.iter().all(|id| store.catalog.bodies.holds(id.0) && store.root_of(id.0.index) < store.layout().base)
                && pair.iter().any(asleep)
        };
        if review {
            self.before.extend(self.parked.extract_if(.., |pair| !inactive(pair)));
            self.before.sort_unstable();
        }
        self.now.sort_unstable();
        self.now.dedup();
        began.extend(difference(&self.now, &self.before));
        for pair in difference(&self.before, &self.now) {
            if inactive(&pair) { self.parked.push(pair) } else { ended.push(pair) }
        }
        std::mem::swap(&mut self.before, &mut self.now);
        self.now.clear();
    }
}

/// What is in `all` and not in `some`. Both are sorted.
fn difference<'a, T: Ord + Copy>(all: &'a [T], mut some: &'a [T]) -> impl Iterator<Item = T> {
    all.iter().copied().filter(move |item| {
        while some.first().is_some_and(|first| first < item) {
            some = &some[1..];
        }
        some.first() != Some(item)
    })
}

impl Events {
    pub(crate) fn clear(&mut self) {
        let Self { began, ended, hits, entered, left, broken } = self;
        broken.clear();
        [began, ended, entered, left].into_iter().for_each(Vec::clear);
        hits.clear();
    }
}

/// Notes what one pass saw. The store still has the poses and velocities that the pass began with.
pub(crate) struct Recorder<'a> {
    pub results: Results<'a>,
    pub pairs: &'a [PairList],
    /// A row for each slot of the tiles.
    pub displacement: &'a [Row],
    pub settings: &'a Settings,
    pub slow_impacts: bool,
}

impl Recorder<'_> {
    pub fn run(&self, sets: &mut PairSets, events: &mut Events) {
        let store = self.results.store;
        for touch in self.results.touches() {
            let [a, b] = [touch.contact.a, touch.contact.b].map(|slot| store.body_at(slot as usize));
            let pair = [a.min(b), a.max(b)];
            sets.touching.now.push(pair);
            events.hits.extend(self.hit_of(touch, pair, a < b, &sets.touching.before));
        }
        for (contacts, list) in self.results.solved.contacts.iter().zip(self.pairs) {
            let pair = |&index: &u32| &list.pairs[index as usize];
            let crossing = contacts.nearing.iter().map(pair).filter(|pair| self.crosses(pair));
            sets.sensing.now.extend(contacts.sensed.iter().map(pair).chain(crossing).map(|pair| {
                let mut slots = [pair.a as usize, pair.b as usize];
                slots.sort_by_key(|&slot| !store.flags(slot).has(Flags::SENSOR));
                slots.map(|slot| store.body_at(slot))
            }));
        }
    }

    /// Whether a pair meets somewhere along its displacement, so that nothing jumps a thin sensor.
    fn crosses(&self, pair: &Pair) -> bool {
        let (store, [a, b]) = (self.results.store, [pair.a as usize, pair.b as usize]);
        let mut moving = store.placed(b);
        moving.position += self.results.wrap.shift(pair.image_of_b());
        let [of_a, of_b] = [a, b].map(|slot| collider_displacement(store, self.displacement, slot));
        (of_b - of_a).is_finite() && cast(&store.placed(a), &moving, (of_b - of_a).as_dvec2(), 1.0).is_some()
    }

    /// The impact that a touch is, if it is one. `in_order` says whether the contact's `a` is the first of `pair`.
    fn hit_of(&self, touch: SolvedContact, pair: [BodyId; 2], in_order: bool, before: &[[BodyId; 2]]) -> Option<Hit> {
        let (contact, point) = (touch.contact, usize::from(touch.impulses[1] > touch.impulses[0]));
        let ends = [(contact.a as usize, contact.arm(0, point)), (contact.b as usize, contact.arm(1, point))];
        let [of_a, of_b] = ends.map(|(root, arm)| self.results.store.velocity_at(root, arm).as_dvec2());
        let (normal, separation) =
            (contact.normal.as_dvec2(), f64::from([contact.separation, contact.second_separation][point]).max(0.0));
        let speed = (of_a - of_b).dot(normal);
        if speed < self.settings.hit_speed || touch.impulses[point] <= 0.0 {
            return None;
        }
        // Only an impact's first step is the hit. A slow one goes on closing for many, and one that began
        // as its step ended was left just the speed to close its separation in one substep.
        let goes_on =
            self.slow_impacts || (speed * f64::from(self.settings.substep()) - separation).abs() < 0.05 * separation;
        if goes_on && before.binary_search(&pair).is_ok() {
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
        Some(Hit { a: pair[0], b: pair[1], point: place.into(), normal: normal.into(), speed })
    }
}
