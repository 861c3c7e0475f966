//! From the store's joints to lanes, and back. What only edits change is *bound* once; poses are read at each step.

use std::f64::consts::TAU;
use std::sync::Mutex;

use glam::DVec2;

use super::super::batch::load_all;
use super::form::{ACROSS, ALONG, ANGLE, Axis, Form, LOCK, SPRING};
use super::law::{Constraint, Law};
use super::link::Link;
use super::{Floors, SharedRows};
use crate::pipeline::solver::Gravity;
use crate::simd::{BATCH, Column, Float, Indices, Lanes, Mask, V2, reduce_angle, set_bits, used_bits};
use crate::store::{Flags, Inertia, JointRecord, JointState, Store, Wrap, rotation};

/// Metres from a body's centre beyond which an anchor needs more than `f32`.
const FAR_ANCHOR: f64 = 64.0;

#[derive(Clone, Copy)]
pub(in crate::models::rigid) struct JointSource<'a> {
    pub store: &'a Store,
    pub inertias: &'a [Inertia],
    pub floors: &'a Floors,
    pub wrap: Wrap,
    pub gravity: Gravity<'a>,
    pub h: f32,
    pub dt: f32,
    /// The store's joint states.
    pub states: SharedRows<'a, 4>,
    pub overloaded: &'a Mutex<Vec<u32>>,
    /// Slots or joints have changed since the last step.
    pub rebind: bool,
}

/// Ties a vector of links to the store. Idle lanes repeat the first.
pub(super) struct Binding<F> {
    pub joints: Indices,
    pub roots: [Indices; 2],
    /// From each centre of mass, and the axis, in the bodies' own axes.
    anchors: [V2<F>; 2],
    axis: V2<F>,
    /// Of the joint whose pose the link has.
    angles: [f64; BATCH],
    /// Which of its joint's links it is.
    side: usize,
    /// Lanes whose pose does not follow from the roots' frames: with a compound or a far anchor, or where edges wrap.
    irregular: u32,
    /// Lanes that can break.
    fragile: u32,
}

/// The `N` numbers that `numbers` gives for each lane.
#[inline(always)]
pub(super) fn by_lane<L: Lanes, const N: usize>(l: L, mut numbers: impl FnMut(usize) -> [f32; N]) -> [L::F; N] {
    let mut columns = [Column::default(); N];
    for lane in 0..L::WIDTH {
        columns.iter_mut().zip(numbers(lane)).for_each(|(column, number)| column.0[lane] = number);
    }
    load_all(l, &columns, 0)
}

/// From a body's centre of mass, in its own axes.
pub(super) fn arm(store: &Store, joint: &JointRecord, end: usize) -> DVec2 {
    joint.anchors[end] - store.catalog.bodies[joint.bodies[end]].centre
}

/// Whether the body in a slot is awake and dynamic.
pub(super) fn is_mover(store: &Store, root: usize) -> bool {
    root >= store.layout().base && store.flags(root).has(Flags::DYNAMIC)
}

impl JointSource<'_> {
    /// The joint whose pose a link has.
    fn linked(&self, joint: u32, side: usize) -> &JointRecord {
        &self.store.catalog.joints[self.store.catalog.joint_links(joint).nth(side).unwrap_or(joint)]
    }

    #[inline(always)]
    pub(super) fn bind<L: Lanes>(&self, l: L, joints: Indices, side: usize) -> Binding<L::F> {
        let (store, mut roots, mut angles, mut irregular, mut fragile) = (self.store, [[0; BATCH]; 2], [0.0; _], 0, 0);
        let [ax, ay, bx, by, x, y] = by_lane(l, |lane| {
            let joint = self.linked(joints[lane], side);
            let [a, b] = [0, 1].map(|end| {
                let (root, anchor) = (store.root_of(joint.bodies[end]), arm(self.store, joint, end));
                let far = anchor.abs().max_element() > FAR_ANCHOR || self.wrap.is_on();
                irregular |= u32::from(far || store.flags(root).has(Flags::HAS_OFFSET)) << lane;
                roots[end][lane] = root as u32;
                anchor.as_vec2()
            });
            angles[lane] = joint.angle;
            fragile |= u32::from(store.catalog.joints[joints[lane]].strength != [f32::MAX; 2]) << lane;
            [a.x, a.y, b.x, b.y, joint.axis.x, joint.axis.y]
        });
        let anchors = [V2::new(ax, ay), V2::new(bx, by)];
        Binding { joints, roots, anchors, axis: V2::new(x, y), angles, side, irregular, fragile }
    }

    /// The links as their bodies lie now.
    #[inline(always)]
    pub(super) fn link<L: Lanes>(&self, l: L, binding: &Binding<L::F>, form: Form, kind: Axis) -> Link<L::F> {
        let (store, Binding { joints, roots, side, .. }, zero) = (self.store, binding, l.zero());
        let (mut places, mut turns) = ([[zero; 4]; 2], [V2::both(zero); 2]);
        for end in 0..2 {
            let [cos, sin, ..] = l.gather(&store.frame, 1, &roots[end], 0);
            (places[end], turns[end]) = (l.gather(&store.frame, 0, &roots[end], 0), V2::new(cos, sin));
        }
        let ([a, b], arms) = (places, [binding.anchors[0].rotate(turns[0]), binding.anchors[1].rotate(turns[1])]);
        let (coarse, fine) = (V2::new(b[0] - a[0], b[1] - a[1]), V2::new(b[2] - a[2], b[3] - a[3]));
        let (apart, axis) = ((coarse + (arms[1] - arms[0])) + fine, binding.axis.rotate(turns[0]));
        let mut link = Link { arms, apart, angle: zero, axis, ratio: zero };
        if binding.irregular != 0 {
            let [ax, ay, bx, by, x, y, axis_x, axis_y] = by_lane(l, |lane| self.exact_pose(joints[lane], *side));
            let exact = l.mask(binding.irregular);
            link.arms = [V2::select(exact, V2::new(ax, ay), arms[0]), V2::select(exact, V2::new(bx, by), arms[1])];
            link.apart = V2::select(exact, V2::new(x, y), apart);
            link.axis = V2::select(exact, V2::new(axis_x, axis_y), axis);
        }
        if kind.is_geared() {
            [link.angle, link.ratio] = by_lane(l, |lane| self.gearing(joints[lane], form, *side));
        } else if form.rows[ANGLE] != 0 {
            [link.angle] = by_lane(l, |lane| {
                let angle =
                    store.angle[roots[1][lane] as usize] - store.angle[roots[0][lane] as usize] - binding.angles[lane];
                // A lock does not count whole turns, which setting a pose may add.
                [if form.has(ANGLE, LOCK) { reduce_angle(angle) } else { angle as f32 }]
            });
        }
        link
    }

    fn exact_pose(&self, joint: u32, side: usize) -> [f32; 8] {
        let pose = self.store.joint_pose(self.linked(joint, side), self.wrap);
        bytemuck::cast([pose.arms[0], pose.arms[1], pose.apart, pose.axis].map(|vector| vector.to_array()))
    }

    /// A gear link's [`Link::angle`] and [`Link::ratio`]. The angles grow without bound, so they are summed in `f64`,
    /// into the first link.
    fn gearing(&self, joint: u32, form: Form, side: usize) -> [f32; 2] {
        let gear = &self.store.catalog.joints[joint];
        if side == 1 {
            return [0.0, -gear.rest];
        }
        let turning = form.axes().zip([1.0, -f64::from(gear.rest)]).enumerate().filter(|it| it.1.0 == Axis::Pinion);
        let angles =
            turning.map(|(side, (_, by))| by * self.store.joint_pose(self.linked(joint, side), self.wrap).angle);
        [(angles.sum::<f64>() - gear.angle) as f32, 1.0]
    }

    /// The joints' settings. Their springs swing by at most `cycles` in a substep.
    #[inline(always)]
    pub(super) fn law<L: Lanes>(&self, l: L, joints: &Indices, form: Form, cycles: [f32; BATCH]) -> Law<L::F> {
        let [rest, low, high, speed, most, stiffness, damping] =
            by_lane(l, |lane| self.settings(joints[lane], form, cycles[lane]));
        Law { rest, limits: [low, high], speed, most, stiffness, damping }
    }

    /// The joints with their stored states.
    #[inline(always)]
    pub(super) fn constraint<L: Lanes>(&self, l: L, joints: &Indices, law: Law<L::F>) -> Constraint<L::F> {
        let mut numbers = [l.zero(); 16];
        for (row, numbers) in numbers.as_chunks_mut().0.iter_mut().enumerate() {
            *numbers = self.states.gather(l, row, joints);
        }
        let state = JointState::from_array(numbers);
        Constraint { state, next_modes: state.modes, pull: [l.zero(); 3], give: [l.zero(); 3], law }
    }

    fn settings(&self, joint: u32, form: Form, cycles: f32) -> [f32; 7] {
        let (joint, h) = (&self.store.catalog.joints[joint], self.h);
        let phase = TAU * f64::from((joint.spring[0] * h).min(cycles));
        let mass = if form.has_any(SPRING) { self.sprung_mass(joint, form) } else { 0.0 };
        let spring = [phase * phase / f64::from(h), 2.0 * f64::from(joint.spring[1]) * phase];
        let ([stiffness, damping], [low, high]) = (spring.map(|each| (each * mass) as f32), joint.limits);
        [joint.rest, low, high, joint.motor[0], joint.motor[1] * h, stiffness, damping]
    }

    /// The mass or inertia that swings at a spring's frequency: that of the two bodies alone, as they were joined. If
    /// it followed their pose, the spring would pump energy.
    fn sprung_mass(&self, joint: &JointRecord, form: Form) -> f64 {
        let roots = joint.bodies.map(|body| self.store.root_of(body));
        let linear: f64 = roots.iter().map(|&root| f64::from(self.store.motion[root][3])).sum();
        let [a, b] = roots.map(|root| f64::from(self.store.catalog.inertia[root].inverse));
        let [on_a, on_b] = joint.levers.map(f64::from);
        let response = if form.has(ANGLE, SPRING) {
            // The Schur complement of the pin, in a form that has no difference.
            let (ra, rb) = (arm(self.store, joint, 0), rotation(joint.angle).rotate(arm(self.store, joint, 1)));
            let turning = a * ra.length_squared() + b * rb.length_squared();
            let pin = linear * (linear + turning) + a * b * ra.perp_dot(rb) * ra.perp_dot(rb);
            linear * (linear * (a + b) + a * b * (ra - rb).length_squared()) / pin
        } else if form.has(ACROSS, SPRING) {
            linear
        } else if form.has(ANGLE, LOCK) && form.has(ALONG, SPRING) && a + b > 0.0 {
            linear + a * b / (a + b) * (on_a - on_b) * (on_a - on_b)
        } else {
            linear + a * on_a * on_a + b * on_b * on_b
        };
        if response > 0.0 { 1.0 / response } else { 0.0 }
    }

    /// Stores the first `ROWS` of the states of `len` lanes, and lists the joints that break.
    #[inline(always)]
    pub(super) fn write_back<L: Lanes, const ROWS: usize>(
        &self,
        l: L,
        binding: &Binding<L::F>,
        len: usize,
        mut state: JointState<L::F>,
    ) {
        let most = l.splat(f32::MAX);
        for load in &mut state.load {
            *load = (*load * (1.0 / self.dt)).clamp(-most, most);
        }
        for peak in &mut state.peaks {
            *peak = (*peak * (1.0 / self.h)).min(most);
        }

        let mut numbers = state.to_array();
        for number in &mut numbers {
            // A load can overflow and still leave its bodies in range.
            number.set_where(!number.abs().at_most(most), l.zero());
        }
        for (row, &numbers) in numbers.as_chunks().0[..ROWS].iter().enumerate() {
            self.states.scatter(l, row, &binding.joints, used_bits::<L>(len, 0), numbers);
        }
        if binding.fragile != 0 {
            let [force, torque] = by_lane(l, |lane| self.store.catalog.joints[binding.joints[lane]].strength);
            let broken = (state.peaks[0].above(force) | state.peaks[1].above(torque)).bits();
            for lane in set_bits(broken).take_while(|&lane| lane < len) {
                self.overloaded.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).push(binding.joints[lane]);
            }
        }
    }
}
