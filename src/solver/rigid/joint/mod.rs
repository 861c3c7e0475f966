//! Joints: routed to regions, coloured and solved in lanes, like contacts.

mod kernel;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::Zeroable;
use glam::Vec2;

use super::{Softness, Tempo};
use crate::colouring::Plan;
use crate::lanes::{Column, Indices, Isa, on_lanes};
use crate::narrowphase::Kind;
use crate::solver::rows::{Bodies, each_part, make_room};
use crate::store::{Flags, JointRecord, JointTraits, Store, Wrap};

/// The impulses that a joint remembers, in the order in which the store keeps them.
const ALONG: usize = 0;
const ACROSS: usize = 1;
const ANGLE: usize = 2;
const SPRING: usize = 3;
const MOTOR: usize = 4;
const LIMITS: usize = 5;
const IMPULSES: usize = 7;
const TRAITS: usize = 10;

#[derive(Clone, Copy, Zeroable)]
struct Batch {
    /// An immovable body is the region's idle slot.
    bodies: [Indices; 2],
    inverse_inertia: [Column; 2],
    arms: [[Column; 2]; 2],
    apart: [Column; 2],
    axis: [Column; 2],
    angle: Column,
    impulses: [Column; IMPULSES],
    /// What all impulses add up to on the bodies: the linear one on the second, and the torque on each.
    applied: [Column; 4],
    /// For each of the [`JointTraits`], the lanes that have it.
    traits: [u32; TRAITS],
    carried: bool,
    length: Column,
    limits: [Column; 2],
    /// Speed, and the greatest impulse.
    motor: [Column; 2],
    /// Rate and scale.
    spring: [Column; 2],
    /// If `carried`, the velocity and spin of each body that is kinematic.
    carry: [[Column; 3]; 2],
}

#[derive(Default)]
pub(super) struct Joints {
    members: Vec<u32>,
    plan: Plan,
    batches: Vec<Batch>,
}

/// The heads of a joint's awake dynamic bodies; the same one twice if there is only one.
fn movers(store: &Store, joint: &JointRecord) -> Option<[usize; 2]> {
    let moves = |head: usize| (head >= store.layout().base && store.flags(head).has(Flags::DYNAMIC)).then_some(head);
    let heads = joint.bodies.map(|body| store.head_of(body));
    let [a, b] = heads.map(moves);
    (!(store.flags(heads[0]) | store.flags(heads[1])).has(Flags::SET_ASIDE)).then_some([a.or(b)?, b.or(a)?])
}

/// Hands each joint with a moving body to the smallest region that holds them.
pub(super) fn route<'a>(store: &Store, regions: impl Iterator<Item = &'a mut Joints>) {
    if store.catalog.joints.len() == 0 {
        return regions.for_each(|joints| joints.members.clear());
    }
    let mut regions: Vec<_> = regions.map(|joints| &mut joints.members).collect();
    regions.iter_mut().for_each(|members| members.clear());
    for key in store.catalog.joints.keys() {
        if let Some([a, b]) = movers(store, &store.catalog.joints[key.index]) {
            regions[store.layout().region_of(a, b)].push(key.index);
        }
    }
}

impl Joints {
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn colour(&mut self, store: &Store, span: usize) {
        let constraints = self.members.iter().map(|&joint| {
            let [a, b] = movers(store, &store.catalog.joints[joint]).unwrap_or_default();
            (a as u32, b as u32, Kind(0))
        });
        self.plan.build(span, constraints);
    }

    pub fn prepare(&mut self, store: &Store, wrap: Wrap, first: usize, h: f32) {
        make_room(&mut self.batches, self.plan.batches.len());
        for (planned, batch) in self.plan.batches.iter().zip(&mut self.batches) {
            *batch = Batch::zeroed();
            for (lane, &member) in planned.members.iter().enumerate().take(planned.len.into()) {
                batch.fill(lane, store, self.members[member as usize - 1], wrap, first, h);
            }
        }
    }

    pub fn warm_start(&mut self, isa: Isa, bodies: &mut Bodies) {
        on_lanes!(isa, |lanes| for (planned, batch) in self.plan.batches.iter().zip(&mut self.batches) {
            each_part!(lanes, planned.len, planned.serial, |l, at| batch.warm_start(l, at, bodies));
        });
    }

    /// With `PUSH`, errors of position are corrected too.
    pub fn solve<const PUSH: bool>(&mut self, isa: Isa, tempo: &Tempo, bodies: &mut Bodies) {
        let softness = if PUSH { tempo.joint } else { Softness::RIGID };
        on_lanes!(isa, |lanes| for (planned, batch) in self.plan.batches.iter().zip(&mut self.batches) {
            each_part!(lanes, planned.len, planned.serial, |l, at| batch
                .solve::<_, PUSH>(l, at, tempo, softness, bodies));
        });
    }

    pub fn write_back(&self, stored: &[AtomicU32]) {
        for (planned, batch) in self.plan.batches.iter().zip(&self.batches) {
            for (lane, &member) in planned.members.iter().enumerate().take(planned.len.into()) {
                let stored = &stored[8 * self.members[member as usize - 1] as usize..];
                stored
                    .iter()
                    .zip(&batch.impulses)
                    .for_each(|(stored, column)| stored.store(column.0[lane].to_bits(), Relaxed));
            }
        }
    }
}

impl Batch {
    #[inline(always)]
    fn fill(&mut self, lane: usize, store: &Store, index: u32, wrap: Wrap, first: usize, h: f32) {
        let set = |columns: &mut [Column], values: &[f32]| {
            columns.iter_mut().zip(values).for_each(|(column, &value)| column.0[lane] = value)
        };
        let joint = &store.catalog.joints[index];
        let pose = store.joint_pose(joint, wrap);
        for (end, head) in pose.heads.into_iter().enumerate() {
            if store.flags(head).has(Flags::DYNAMIC) {
                self.bodies[end][lane] = (head - first) as u32;
                self.inverse_inertia[end].0[lane] = store.catalog.inertia[head].inverse;
            } else if store.flags(head).has(Flags::KINEMATIC) {
                set(&mut self.carry[end], &store.motion[head]);
                self.carried = true;
            }
            set(&mut self.arms[end], pose.arms[end].as_ref());
        }
        set(&mut self.apart, pose.apart.as_ref());
        set(&mut self.axis, pose.axis.as_ref());
        // A lock does not count whole turns, which setting a pose may add.
        let locked = joint.traits.has(JointTraits::LOCK_ANGLE);
        self.angle.0[lane] = if locked { crate::lanes::reduce_angle(pose.angle) } else { pose.angle as f32 };
        set(&mut self.impulses, &store.joint_impulses[index as usize].map(f32::from_bits));
        for (bit, lanes) in self.traits.iter_mut().enumerate() {
            *lanes |= (joint.traits.0 >> bit & 1) << lane;
        }
        if joint.traits.has(JointTraits::TETHER | JointTraits::SPRING | JointTraits::LIMITS | JointTraits::MOTOR) {
            self.length.0[lane] = joint.length;
            set(&mut self.limits, &joint.limits);
            set(&mut self.motor, &[joint.motor[0], joint.motor[1] * h]);
        }
        if joint.spring[0] > 0.0 {
            let spring = Softness::new(joint.spring[0] * h, joint.spring[1], h);
            set(&mut self.spring, &[spring.rate, spring.scale]);
        }
    }
}

/// The force and torque of a joint on its second body, at the anchor, in the last substep.
pub(crate) fn reaction(store: &Store, index: u32, wrap: Wrap, h: f32) -> (Vec2, f32) {
    let (joint, impulses) = (&store.catalog.joints[index], store.joint_impulses[index as usize].map(f32::from_bits));
    let (pose, limit) = (store.joint_pose(joint, wrap), impulses[LIMITS] - impulses[LIMITS + 1]);
    let mut sums = [impulses[ALONG] + impulses[SPRING], impulses[ANGLE]];
    sums[usize::from(joint.traits.has(JointTraits::TURNING_MOTOR))] += impulses[MOTOR];
    sums[usize::from(joint.traits.has(JointTraits::TURNING_LIMITS))] += limit;
    let axis = match joint.traits {
        traits if traits.has(JointTraits::TETHER) => pose.apart.normalize_or(Vec2::X),
        traits if traits.has(JointTraits::SLIDER) => pose.axis,
        _ => Vec2::X,
    };
    ((axis * sums[0] + axis.perp() * impulses[ACROSS]) / h, sums[1] / h)
}
