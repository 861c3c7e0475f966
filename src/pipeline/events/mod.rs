//! What began and ended in a step. The [`recorder`] looks up the pairs of bodies that each pass saw in the
//! [`pair_set`]s of the step before, and [`closing`] reports what has changed.

mod closing;
mod pair_set;
mod recorder;
mod shard;

pub(crate) use closing::{Share, close};
pub(crate) use pair_set::{PairSet, PairSets};
pub(crate) use recorder::Recorder;

use crate::store::{JointState, Store};
use crate::{BodyId, JointId, PartId};

pub(crate) use shard::Relatives;

type BodyPair = [BodyId; 2];
type PartPair = [PartId; 2];

/// What happened in the last step. Each list is sorted by its handles, and names a pair once, however many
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
    /// A sensor's part, and a part of another body that came to overlap it.
    pub parts_entered: Vec<[PartId; 2]>,
    /// A sensor's part, and a part that no longer overlaps it. Either may have been removed.
    pub parts_left: Vec<[PartId; 2]>,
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
    /// The numbers of the [parts](crate::World::part) of `a` and of `b` that met.
    pub parts: [u32; 2],
    /// Where they met.
    pub point: [f64; 2],
    /// A unit vector from `a` to `b`.
    pub normal: [f64; 2],
    /// At which they were closing along the normal as the step began.
    pub speed: f64,
}

impl Events {
    /// Copies `other`, keeping this one's allocations.
    pub(crate) fn copy_from(
        &mut self,
        Self { began, ended, hits, entered, left, parts_entered, parts_left, broken }: &Self,
    ) {
        self.began.clone_from(began);
        self.ended.clone_from(ended);
        self.hits.clone_from(hits);
        self.entered.clone_from(entered);
        self.left.clone_from(left);
        self.parts_entered.clone_from(parts_entered);
        self.parts_left.clone_from(parts_left);
        self.broken.clone_from(broken);
    }

    pub(crate) fn clear_pairs(&mut self) {
        let Self { began, ended, hits, entered, left, parts_entered, parts_left, broken: _ } = self;
        [began, ended, entered, left].into_iter().for_each(Vec::clear);
        [parts_entered, parts_left].into_iter().for_each(Vec::clear);
        hits.clear();
    }
}
