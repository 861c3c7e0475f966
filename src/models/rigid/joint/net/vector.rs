//! A vector of joints in a net, and its ties to the bodies.
//!
//! Impulses that are carried from one sweep to the next lag behind the errors, and a spring that lags makes energy. The
//! lag grows with the joints at a body, so those of a *crowded* body get weaker springs. Those of a very crowded one also
//! see only a piece of its mass each (Tonge, Benevolenski and Voroshilov, 2012), or their order would set it whirling.

use super::super::super::batch::End;
use super::super::super::constants::{NET_CROWD, NET_PLAY, NET_SPRING_CYCLES};
use super::super::bind::{Binding, JointSource, by_lane};
use super::super::form::Form;
use super::super::law::Constraint;
use super::super::link::{Jacobian, Link, Moved, Wrench};
use crate::simd::{BATCH, Float, Lanes, Places, Row, V2, prefetch};
use crate::store::Flags;

/// What a plain hinge needs comes first.
#[repr(C)]
pub(super) struct Vector<F> {
    /// An immovable body is the region's idle slot.
    pub bodies: [Places; 2],
    /// Whether any lane has a use for the fields of these names.
    has_kinematic: bool,
    pub has_pieces: bool,
    pub has_hidden: bool,
    pub has_dampers: bool,
    pub inverse_inertia: [F; 2],
    /// The share of its stiffness that the locks' spring has in this step.
    pub firmness: F,
    /// What all its impulses in a substep came to.
    pub applied: Wrench<F>,
    link: Link<F>,
    pub constraint: Constraint<F>,
    /// The firmness of a joint that is not torn.
    pub full_firmness: F,
    /// By how much the error along and across the axis may grow between steps.
    pub play: F,
    pub hidden: [F; 3],
    /// Of each body.
    pub pieces: [F; 2],
    /// On each body: as a multiple of its inertia, and the angular impulse that it has given in this substep.
    pub dampers: [[F; 2]; 2],
    /// The velocity and spin of each body that is kinematic.
    kinematic: [[F; 3]; 2],
}

impl<F: Float> Vector<F> {
    #[inline(always)]
    pub fn bind<L: Lanes<F = F>>(
        l: L,
        source: &JointSource,
        binding: &Binding<F>,
        form: Form,
        len: usize,
        first: usize,
    ) -> Self {
        let (store, mut bodies, mut cycles) = (source.store, [Places([0; BATCH]); 2], [0.0; BATCH]);
        let (mut has_kinematic, mut has_pieces) = (false, false);
        let [inverse_a, inverse_b, pieces_a, pieces_b, firmness, size] = by_lane(l, |lane| {
            let (mut size, mut masses, mut crowded) = (f32::MAX, 0.0, 0.0);
            let [a, b] = [0, 1].map(|end| {
                let root = binding.roots[end][lane] as usize;
                has_kinematic |= store.flags(root).has(Flags::KINEMATIC);
                if lane >= len || !store.flags(root).has(Flags::DYNAMIC) {
                    return [0.0, 1.0];
                }
                bodies[end].set(lane, root - first);
                size = size.min(store.catalog.collider[root].bounding_radius);
                let body = store.catalog.joints[binding.joints[lane]].bodies[end];
                let others = store.catalog.joints_of(body).skip(1).take(NET_CROWD[2]).count() as f32;
                let [crowd, pieces] = [0, 1].map(|kind| (others / NET_CROWD[kind] as f32).max(1.0));
                (masses, crowded) = (masses + store.motion[root][3], crowded + store.motion[root][3] * crowd);
                has_pieces |= pieces > 1.0;
                [source.inertias[root].inverse, pieces]
            });
            // It is the lighter body's crowd that counts.
            let firmness = if crowded > masses { masses / crowded } else { 1.0 };
            cycles[lane] = NET_SPRING_CYCLES * firmness.sqrt();
            [a[0], b[0], a[1], b[1], firmness, size]
        });
        let (zero, law) = (l.zero(), source.law(l, &binding.joints, form, cycles));
        Self {
            bodies,
            has_kinematic,
            has_pieces,
            has_hidden: false,
            has_dampers: false,
            inverse_inertia: [inverse_a, inverse_b],
            firmness,
            applied: Wrench::zero(zero),
            link: Link::zero(zero),
            constraint: source.constraint(l, &binding.joints, law),
            full_firmness: firmness,
            play: size * NET_PLAY[0],
            hidden: [zero; 3],
            pieces: [pieces_a, pieces_b],
            dampers: [[zero; 2]; 2],
            kinematic: [[zero; 3]; 2],
        }
    }

    /// One row of both bodies, and the same with `time` seconds of a kinematic body's velocity.
    #[inline(always)]
    pub fn gather<L: Lanes<F = F>>(&self, l: L, rows: &[Row], time: f32) -> [[End<F>; 2]; 2] {
        let stored = [
            End::gather(l, rows, &self.bodies[0], 0, self.inverse_inertia[0]),
            End::gather(l, rows, &self.bodies[1], 0, self.inverse_inertia[1]),
        ];
        let mut ends = stored;
        if self.has_kinematic {
            for (end, &[x, y, spin]) in ends.iter_mut().zip(&self.kinematic) {
                (end.linear, end.angular) = (end.linear + V2::new(x, y) * l.splat(time), end.angular + spin * time);
            }
        }
        [stored, ends]
    }

    #[inline(always)]
    pub fn begin_step<L: Lanes<F = F>>(&mut self, l: L, source: &JointSource, binding: &Binding<F>, form: Form) {
        (self.link, self.applied) = (source.link(l, binding, form, form.axis), Wrench::zero(l.zero()));
        (self.constraint.state.load, self.constraint.state.peaks) = ([l.zero(); 3], [l.zero(); 2]);
        for end in 0..if self.has_kinematic { 2 } else { 0 } {
            let [x, y, spin, inverse_mass] = l.gather(&source.store.motion, 0, &binding.roots[end], 0);
            let driven = !inverse_mass.positive();
            self.kinematic[end] = [x.masked(driven), y.masked(driven), spin.masked(driven)];
        }
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.bodies);
        prefetch(&self.inverse_inertia);
        prefetch(std::slice::from_ref(&self.firmness));
        prefetch(std::slice::from_ref(&self.applied));
        prefetch(&self.link.arms);
        prefetch(&self.constraint.state.impulses);
    }

    #[inline(always)]
    pub fn jacobian(&self, form: Form, [a, b]: &[End<F>; 2]) -> Jacobian<F> {
        self.link.jacobian(form.axis, &Moved::new(a.linear, a.angular), &Moved::new(b.linear, b.angular))
    }

    #[inline(always)]
    pub fn scatter<L: Lanes<F = F>>(&self, l: L, mut stored: [End<F>; 2], wrench: &Wrench<F>, rows: &mut [Row]) {
        for (end, body) in stored.iter_mut().enumerate() {
            // All immovable ends share one row, which must stay zero even if an impulse has overflowed.
            wrench.masked(body.inverse_mass.positive()).push(end, body);
            body.scatter(l, rows, &self.bodies[end], 0);
        }
    }
}
