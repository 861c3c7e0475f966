//! Joints as the store keeps them: in their bodies' own axes, and on a list for each body.

mod define;
mod record;

use glam::{DVec2, Vec2};
pub(crate) use record::{JointBits, JointRecord, JointState, JointTraits};

use super::{Catalog, Flags, Key, NONE, Store, Wrap, rotation};
use crate::simd::{prefetch, prefetch_at};

impl Catalog {
    pub fn joints_of(&self, body: u32) -> impl Iterator<Item = u32> {
        let link = |joint: u32| (joint != NONE).then_some(joint);
        std::iter::successors(link(self.bodies[body].first_joint), move |&joint| {
            let record = &self.joints[joint];
            link(record.next[record.end(body)])
        })
    }

    /// Asks for what [`Catalog::kept_apart`] reads first for the bodies of some colliders, one link of the chain at a time.
    pub fn prefetch_joints(&self, slots: &[u32]) {
        let bodies = || slots.iter().map(|&slot| self.collider[slot as usize].body);
        bodies().for_each(|body| prefetch_at(&self.bodies.records, body as usize));
        for joint in bodies().map(|body| self.bodies[body].first_joint).filter(|&joint| joint != NONE) {
            prefetch(&self.joints[joint].next);
        }
    }

    /// Whether a joint keeps two bodies from colliding.
    #[inline]
    pub(super) fn kept_apart(&self, a: u32, b: u32) -> bool {
        if self.bodies[a].first_joint == NONE {
            return false;
        }
        // Such a joint is on both lists, so the shorter one bounds the search.
        self.joints_of(a).zip(self.joints_of(b)).flat_map(<[u32; 2]>::from).any(|joint| {
            let record = &self.joints[joint];
            (record.bodies == [a, b] || record.bodies == [b, a]) && !record.traits.has(JointTraits::COLLIDE)
        })
    }

    /// The joints on whose bodies a joint acts: itself, or the two that a gear couples, the second first.
    pub fn joint_links(&self, joint: u32) -> impl Iterator<Item = u32> + use<> {
        let record = &self.joints[joint];
        let links =
            if record.traits.has(JointTraits::GEAR) { [record.coupled[1], record.coupled[0]] } else { [joint, NONE] };
        links.into_iter().filter(|&link| link != NONE)
    }

    /// The bodies that a joint acts on. A gear may name one twice.
    pub fn joint_bodies(&self, joint: u32) -> impl Iterator<Item = u32> {
        self.joint_links(joint).flat_map(|link| self.joints[link].bodies)
    }

    /// One of the gears that couple a joint.
    pub fn gear_of(&self, joint: u32) -> Option<u32> {
        let bodies = (self.joints[joint].gears > 0).then_some(self.joints[joint].bodies)?;
        let couples = |gear: &u32| *gear != joint && self.joint_links(*gear).any(|link| link == joint);
        bodies.into_iter().rev().flat_map(|body| self.joints_of(body)).find(couples)
    }

    /// Fills in `previous` and `gears`, which a file leaves out. It ignores links that lead nowhere.
    pub fn derive_joint_links(&mut self) {
        for key in self.joints.keys().collect::<Vec<_>>() {
            let record = self.joints[key.index];
            for (body, next) in record.bodies.into_iter().zip(record.next) {
                if let Some(next) = self.joints.records.get_mut(next as usize) {
                    next.previous[next.end(body)] = key.index;
                }
            }
            for coupled in record.coupled {
                self.joints.records.get_mut(coupled as usize).into_iter().for_each(|coupled| coupled.gears += 1);
            }
        }
    }
}

impl Store {
    /// Puts a joint at the head of its bodies' lists.
    pub fn join(&mut self, record: JointRecord) -> Key {
        let catalog = self.edit();
        let next = record.bodies.map(|body| catalog.bodies[body].first_joint);
        let key = catalog.joints.insert(JointRecord { next, previous: [NONE; 2], ..record });
        for (body, next) in record.bodies.into_iter().zip(next) {
            catalog.bodies[body].first_joint = key.index;
            if next != NONE {
                let next = &mut catalog.joints[next];
                next.previous[next.end(body)] = key.index;
            }
        }
        record.coupled.into_iter().filter(|&joint| joint != NONE).for_each(|joint| catalog.joints[joint].gears += 1);
        let count = catalog.joints.records.len();
        self.revision.structure += 1;
        self.joint_states.resize(count, [0; _]);
        self.joint_states[key.index as usize] = [0; _];
        key
    }

    /// No gear couples the joint.
    pub fn unjoin(&mut self, joint: u32) {
        let catalog = self.edit();
        let JointRecord { bodies, next, previous, coupled, gears, .. } = catalog.joints[joint];
        debug_assert_eq!(gears, 0);
        for ((body, next), previous) in bodies.into_iter().zip(next).zip(previous) {
            match catalog.joints.records.get_mut(previous as usize) {
                None => catalog.bodies[body].first_joint = next,
                Some(before) => before.next[before.end(body)] = next,
            }
            if let Some(after) = catalog.joints.records.get_mut(next as usize) {
                after.previous[after.end(body)] = previous;
            }
        }
        coupled.into_iter().filter(|&joint| joint != NONE).for_each(|joint| catalog.joints[joint].gears -= 1);
        catalog.joints.remove(joint);
        self.revision.structure += 1;
    }

    /// Replaces a joint's settings. Its state goes if that belongs to other constraints than it has now.
    pub fn set_joint(&mut self, joint: u32, record: JointRecord) {
        if record.traits != self.catalog.joints[joint].traits {
            self.joint_states[joint as usize] = [0; _];
            self.revision.structure += 1;
        }
        self.revision.joints += 1;
        self.edit().joints[joint] = record;
    }

    /// A joint's geometry now.
    #[inline(always)]
    pub fn joint_pose(&self, joint: &JointRecord, wrap: Wrap) -> JointPose {
        let roots = joint.bodies.map(|body| self.root_of(body));
        let turns = roots.map(|root| {
            let has_offset = self.flags(root).has(Flags::HAS_OFFSET);
            if has_offset { rotation(self.angle[root]) } else { self.frame[root].turn.as_dvec2() }
        });
        self.joint_pose_with(joint, turns, wrap)
    }

    /// The same from the bodies' angles, for when they may have no frames.
    pub fn exact_joint_pose(&self, joint: &JointRecord, wrap: Wrap) -> JointPose {
        self.joint_pose_with(joint, joint.bodies.map(|body| rotation(self.angle[self.root_of(body)])), wrap)
    }

    #[inline(always)]
    fn joint_pose_with(&self, joint: &JointRecord, turns: [DVec2; 2], wrap: Wrap) -> JointPose {
        let roots = joint.bodies.map(|body| self.root_of(body));
        let arms =
            [0, 1].map(|end| turns[end].rotate(joint.anchors[end] - self.catalog.bodies[joint.bodies[end]].centre));
        let apart = wrap.shortest(self.centre(roots[1]) - self.centre(roots[0]) + arms[1] - arms[0]).as_vec2();
        let is_tether = joint.traits.has(JointTraits::TETHER);
        JointPose {
            roots,
            arms: arms.map(|arm| arm.as_vec2()),
            apart,
            axis: if is_tether { apart.normalize_or(Vec2::X) } else { turns[0].as_vec2().rotate(joint.axis) },
            angle: self.angle[roots[1]] - self.angle[roots[0]] - joint.angle,
        }
    }

    /// How fast a joint's second body turns relative to its first, and how fast it moves along the axis.
    pub fn joint_speeds(&self, joint: &JointRecord, wrap: Wrap) -> [f32; 2] {
        let pose = self.joint_pose(joint, wrap);
        let ([a, b], levers) = (pose.roots.map(|root| self.motion[root]), pose.levers());
        [b[2] - a[2], Vec2::new(b[0] - a[0], b[1] - a[1]).dot(pose.axis) + b[2] * levers[1] - a[2] * levers[0]]
    }

    /// The speed of what a joint's motor drives.
    pub fn driven_speed(&self, joint: &JointRecord, wrap: Wrap) -> f32 {
        self.joint_speeds(joint, wrap)[usize::from(!joint.traits.has(JointTraits::TURNING_MOTOR))]
    }
}

pub(crate) struct JointPose {
    pub roots: [usize; 2],
    /// From each centre of mass to its anchor.
    pub arms: [Vec2; 2],
    /// From the first anchor to the second.
    pub apart: Vec2,
    pub axis: Vec2,
    pub angle: f64,
}

impl JointPose {
    /// The torque on each body from a unit force along the axis, at the second anchor.
    pub fn levers(&self) -> [f32; 2] {
        [self.arms[0] + self.apart, self.arms[1]].map(|arm| arm.perp_dot(self.axis))
    }
}
