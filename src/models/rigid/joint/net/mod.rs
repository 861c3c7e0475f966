//! Joints that are too closely knit to factor: coloured and iterated in each region, like its contacts.

mod hidden;
mod kernel;
mod vector;

use std::ops::Range;

use super::super::SolverConstants;
use super::bind::{Binding, JointSource};
use super::form::Form;
use crate::pipeline::colouring::Plan;
use crate::pipeline::narrowphase::Kind;
use crate::pipeline::solver::Erased;
use crate::pipeline::solver::rows::Bodies;
use crate::simd::{Indices, Isa, Lanes, with_simd};
use vector::Vector;

/// The rows of a joint's stored state that a net changes.
const STATE_ROWS: usize = 3;

/// A joint, and the slots of its moving bodies: the same one twice if there is only one.
#[derive(Clone, Copy)]
pub(super) struct Knot {
    pub joint: u32,
    pub form: Form,
    pub roots: [u32; 2],
}

/// One region's joints.
#[derive(Default)]
pub(in crate::models::rigid) struct Net {
    /// Sorted by form.
    pub(super) knots: Vec<Knot>,
    /// Whether the runs are those of the knots.
    is_coloured: bool,
    plan: Plan,
    runs: Vec<Run>,
}

/// Joints of one form, in vectors of one width.
struct Run {
    form: Form,
    isa: Isa,
    /// The joints of each vector, and how many they are.
    members: Vec<(Indices, usize)>,
    /// [`Vectors`].
    vectors: Erased,
}

struct Vectors<F> {
    joints: Vec<Vector<F>>,
    bindings: Vec<Binding<F>>,
}

impl<F> Default for Vectors<F> {
    fn default() -> Self {
        Self { joints: Vec::new(), bindings: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::models::rigid) enum NetPass {
    WarmStart,
    Solve,
    Relax,
    Separate,
}

impl Net {
    pub fn is_empty(&self) -> bool {
        self.knots.is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.knots.clear();
        self.is_coloured = false;
    }

    fn colour(&mut self, isa: Isa, span: usize) {
        let (plan, mut used) = (&mut self.plan, 0);
        for knots in self.knots.chunk_by(|one, two| one.form == two.form) {
            plan.build(span, knots.iter().map(|knot| (knot.roots[0], knot.roots[1], Kind(0))));
            for batches in plan.batches.chunk_by(|one, two| one.scalar == two.scalar) {
                let isa = if batches[0].scalar { Isa::Scalar } else { isa };
                let vectors = batches.iter().flat_map(|it| it.members[..it.len.into()].chunks(isa.width().lanes()));
                let members = vectors.map(|members| {
                    let joint = |lane: usize| knots[*members.get(lane).unwrap_or(&members[0]) as usize - 1].joint;
                    (std::array::from_fn(joint), members.len())
                });
                if used == self.runs.len() {
                    self.runs.push(Run { form: knots[0].form, isa, members: Vec::new(), vectors: Erased::default() });
                }
                let run = &mut self.runs[used];
                (run.form, run.isa, used) = (knots[0].form, isa, used + 1);
                run.members.clear();
                run.members.extend(members);
            }
        }
        self.runs.truncate(used);
        self.is_coloured = true;
    }

    pub fn prepare(&mut self, isa: Isa, source: &JointSource, slots: Range<usize>) {
        if !self.is_coloured {
            self.colour(isa, slots.len());
        }
        for run in &mut self.runs {
            with_simd!(run.isa, |l| run.prepare(l, source, slots.start));
        }
    }

    pub fn walk(&mut self, pass: NetPass, constants: &SolverConstants, bodies: &mut Bodies) {
        for run in &mut self.runs {
            // With the form a constant, all that a plain hinge lacks is compiled away.
            match (run.form, pass) {
                (Form::HINGE, NetPass::Solve) => {
                    with_simd!(run.isa, |l| run.walk(l, Form::HINGE, NetPass::Solve, constants, bodies));
                }
                (Form::HINGE, NetPass::Relax) => {
                    with_simd!(run.isa, |l| run.walk(l, Form::HINGE, NetPass::Relax, constants, bodies));
                }
                (form, pass) => with_simd!(run.isa, |l| run.walk(l, form, pass, constants, bodies)),
            }
        }
    }

    pub fn write_back(&mut self, source: &JointSource) {
        for run in &mut self.runs {
            with_simd!(run.isa, |l| run.write_back(l, source));
        }
    }
}

impl Run {
    #[inline(always)]
    fn prepare<L: Lanes>(&mut self, l: L, source: &JointSource, first: usize) {
        let Vectors::<L::F> { joints, bindings } = self.vectors.get();
        if source.rebind {
            joints.clear();
            bindings.clear();
            for &(members, len) in &self.members {
                let binding = source.bind(l, members, 0);
                joints.push(Vector::bind(l, source, &binding, self.form, len, first));
                bindings.push(binding);
            }
        }
        for (vector, binding) in joints.iter_mut().zip(&*bindings) {
            vector.begin_step(l, source, binding, self.form);
        }
    }

    #[inline(always)]
    fn walk<L: Lanes>(&mut self, l: L, form: Form, pass: NetPass, constants: &SolverConstants, bodies: &mut Bodies) {
        let Vectors::<L::F> { joints, .. } = self.vectors.get();
        for number in 0..joints.len() {
            if let Some(later) = joints.get(number + 2).filter(|_| pass != NetPass::Separate) {
                later.prefetch();
            }
            match pass {
                NetPass::Separate => joints[number].separate(l, form, constants, bodies),
                _ => joints[number].solve(l, form, pass, constants, bodies),
            }
        }
    }

    #[inline(always)]
    fn write_back<L: Lanes>(&mut self, l: L, source: &JointSource) {
        let Vectors::<L::F> { joints, bindings } = self.vectors.get();
        for ((vector, binding), &(_, len)) in joints.iter().zip(&*bindings).zip(&self.members) {
            source.write_back::<L, STATE_ROWS>(l, binding, len, vector.constraint.state);
        }
    }
}
