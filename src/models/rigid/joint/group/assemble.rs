//! From a group's Jacobians and inertias to its matrix.

use super::super::super::batch::End;
use super::super::block::Symmetric;
use super::super::form::ALONG;
use super::super::link::Jacobian;
use super::pattern::{Coupling, Pattern, Target};
use super::solve::{Group, Linked};
use super::stance::Brace;
use crate::simd::{Float, Mask};

impl<F: Float> Group<F> {
    #[inline(always)]
    pub fn assemble(&mut self, pattern: &Pattern) {
        let Self { bodies, links, matrix, .. } = self;
        let zero = bodies[0].share.all(0.0);
        for block in &mut matrix.blocks {
            *block = [[zero; 3]; 3];
        }
        for ((node, pivot), own) in pattern.nodes.iter().zip(&mut matrix.pivots).zip(&mut matrix.responses) {
            for link in node.links.clone() {
                let [a, b] = pattern.links[link].bodies;
                let response = links[link].jacobian.response(&bodies[a].now, &bodies[b].now);
                if link == node.links.start {
                    pivot.left = response;
                } else {
                    pivot.left.diagonal[ALONG] = pivot.left.diagonal[ALONG] + response.diagonal[ALONG];
                }
            }
            *own = pivot.left.diagonal;
            matrix.ahead.step();
        }
        for splice in &mut matrix.pivots[pattern.joints()..] {
            splice.left = Symmetric { diagonal: [zero; 3], upper: [zero; 3] };
        }
        let splice = Jacobian::weld(zero);
        for coupling in &pattern.couplings {
            let ([first, second], body) = (jacobians(coupling, links, &splice), bodies[coupling.body as usize].now);
            let (inverse_mass, inverse_inertia) =
                (body.inverse_mass * coupling.weight, body.inverse_inertia * coupling.weight);
            let added =
                first.coupling(second, coupling.ends.map(usize::from), &End { inverse_mass, inverse_inertia, ..body });
            matrix.ahead.step();
            matrix.update(
                coupling.target,
                #[inline(always)]
                |entry, row, column| entry + added[row][column],
            );
        }
        for (own, splice) in matrix.responses.iter_mut().zip(&matrix.pivots).skip(pattern.joints()) {
            *own = splice.left.diagonal;
        }
        self.brace(pattern);
    }

    /// Takes out of the matrix the motions that floors prevent.
    #[inline(always)]
    fn brace(&mut self, pattern: &Pattern) {
        let Self { bodies, links, matrix, stances, .. } = self;
        for stance in stances {
            if !stance.acts().any() {
                continue;
            }
            for brace in stance.braces(&bodies[stance.body].now) {
                if !brace.acts() {
                    continue;
                }
                for (link, end) in pattern.links_of(stance.body) {
                    let speeds = links[link].jacobian.speeds_from(end, &brace.motion);
                    let own = Target::Diagonal(pattern.links[link].node as u32);
                    matrix.update(
                        own,
                        #[inline(always)]
                        |entry, row, column| brace.stiffen(entry, speeds[row], speeds[column]),
                    );
                }
                let splice = Jacobian::weld(brace.gain.all(0.0));
                for coupling in pattern.couplings_of(stance.body) {
                    let ([first, second], ends) = (jacobians(coupling, links, &splice), coupling.ends.map(usize::from));
                    let (one, two) =
                        (first.speeds_from(ends[0], &brace.motion), second.speeds_from(ends[1], &brace.motion));
                    let brace = Brace { gain: brace.gain * coupling.weight, ..brace };
                    matrix.update(
                        coupling.target,
                        #[inline(always)]
                        |entry, row, column| brace.stiffen(entry, one[row], two[column]),
                    );
                }
            }
        }
    }
}

#[inline(always)]
fn jacobians<'a, F>(coupling: &Coupling, links: &'a [Linked<F>], splice: &'a Jacobian<F>) -> [&'a Jacobian<F>; 2] {
    let of = |link: u32| links.get(link as usize).map_or(splice, |linked| &linked.jacobian);
    [of(coupling.links[0]), of(coupling.links[1])]
}
