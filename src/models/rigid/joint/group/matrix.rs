//! A group's `K = J M⁻¹ Jᵀ` in blocks of 3 x 3, and its sparse `L D Lᵀ` factor. See [`Block`] for the equations.

use super::super::super::constants::TREE_COMPLIANCE;
use super::super::block::{Block, Equations, Symmetric, UPPER};
use super::pattern::{Pattern, Target};
use crate::simd::{Float, Mask, Prefetcher};

/// From the rows of a later joint to those of an earlier one.
pub(super) type Coupled<F> = [[F; 3]; 3];

/// One joint's share of a solve.
#[derive(Clone, Copy)]
pub(super) struct Unknowns<F> {
    pub equations: Equations<F>,
    /// The answer: the changes of the impulses.
    pub changes: [F; 3],
    /// The speeds that the rows aim at, and after the solve those that they get.
    pub speeds: [F; 3],
}

pub(super) struct Matrix<F> {
    /// The diagonal of `K` in each joint, whatever its floors.
    pub responses: Vec<[F; 3]>,
    pub unknowns: Vec<Unknowns<F>>,
    /// `K` once it is assembled, and then its factor.
    pub pivots: Vec<Block<F>>,
    pub blocks: Vec<Coupled<F>>,
    /// The compliances that the factor has.
    factored: Vec<[F; 3]>,
    /// The next batch. A pass would otherwise spend a third of its time waiting for memory.
    pub ahead: Prefetcher,
}

impl<F> Default for Matrix<F> {
    fn default() -> Self {
        let (responses, unknowns, pivots, blocks, factored) = Default::default();
        Self { responses, unknowns, pivots, blocks, factored, ahead: Prefetcher::default() }
    }
}

impl<F: Float> Matrix<F> {
    #[inline(always)]
    pub fn make_room(&mut self, pattern: &Pattern, zero: F) {
        if (self.pivots.len(), self.blocks.len()) == (pattern.pivots.len(), pattern.later.len()) {
            return;
        }
        let (zeros, joints) = ([zero; 3], pattern.pivots.len());
        let equations = Equations { compliance: zeros, wanted: zeros, known: zeros };
        self.unknowns.resize(joints, Unknowns { equations, changes: zeros, speeds: zeros });
        self.pivots.resize(joints, Block { left: Symmetric { diagonal: zeros, upper: zeros }, gains: zeros });
        self.blocks.resize(pattern.later.len(), [zeros; 3]);
        self.responses.resize(joints, zeros);
        self.factored.resize(joints, zeros);
    }

    /// Before it is factored, maps each entry of a part of `K`, by its row and column.
    #[inline(always)]
    pub fn update(&mut self, target: Target, new: impl Fn(F, usize, usize) -> F) {
        match target {
            Target::Diagonal(node) => {
                let Symmetric { diagonal, upper } = &mut self.pivots[node as usize].left;
                for (entry, [row, column]) in UPPER.into_iter().enumerate() {
                    (diagonal[entry], upper[entry]) =
                        (new(diagonal[entry], entry, entry), new(upper[entry], row, column));
                }
            }
            Target::Block(block) => {
                for (row, entries) in self.blocks[block as usize].iter_mut().enumerate() {
                    *entries = [new(entries[0], row, 0), new(entries[1], row, 1), new(entries[2], row, 2)];
                }
            }
        }
    }

    /// Asks of each splice that it holds.
    #[inline(always)]
    pub fn pose_splices(&mut self, pattern: &Pattern) {
        for (unknowns, [x, y, angle]) in self.unknowns.iter_mut().zip(&self.responses).skip(pattern.joints()) {
            let (compliance, zeros) =
                ([*x * TREE_COMPLIANCE, *y * TREE_COMPLIANCE, *angle * TREE_COMPLIANCE], [x.all(0.0); 3]);
            (unknowns.equations, unknowns.speeds) = (Equations { compliance, wanted: zeros, known: zeros }, zeros);
        }
    }

    /// Whether the factor has the present compliances.
    #[inline(always)]
    pub fn is_factored(&self) -> bool {
        let mut any = differs(self.responses[0][0].all(0.0), self.responses[0][0].all(0.0));
        for (old, unknowns) in self.factored.iter().zip(&self.unknowns) {
            let new = &unknowns.equations.compliance;
            any = any | differs(old[0], new[0]) | differs(old[1], new[1]) | differs(old[2], new[2]);
        }
        !any.any()
    }

    /// Factors `K` in place.
    #[inline(always)]
    pub fn factor(&mut self, pattern: &Pattern) {
        let (pivots, upper, mut fills) = (&mut self.pivots[..], &mut self.blocks[..], pattern.fills.iter());
        for node in &pattern.pivots {
            let number = node.node;
            self.factored[number] = self.unknowns[number].equations.compliance;
            let pivot = Block::eliminate(&pivots[number].left, self.factored[number], node.turns);
            pivots[number] = pivot;
            self.ahead.step();
            let (own, later) = upper[node.blocks.start..].split_at_mut(node.blocks.len());
            for block in &mut *own {
                pivot.eliminate_in(block);
            }
            for (first, block) in own.iter().enumerate() {
                self.ahead.step();
                let mut scaled = *block;
                for (row, gain) in scaled.iter_mut().zip(pivot.gains) {
                    *row = [row[0] * gain, row[1] * gain, row[2] * gain];
                }
                let target = &mut pivots[pattern.later[node.blocks.start + first] as usize].left;
                for (entry, [row, column]) in UPPER.into_iter().enumerate() {
                    target.diagonal[entry] = target.diagonal[entry] - product(&scaled, entry, block, entry);
                    target.upper[entry] = target.upper[entry] - product(&scaled, row, block, column);
                }
                for (other, &fill) in own[first + 1..].iter().zip(&mut fills) {
                    for (row, target) in later[fill as usize - node.blocks.end].iter_mut().enumerate() {
                        for (column, target) in target.iter_mut().enumerate() {
                            *target = *target - product(&scaled, row, other, column);
                        }
                    }
                }
            }
        }
    }

    /// Solves the equations in the unknowns.
    #[inline(always)]
    pub fn solve(&mut self, pattern: &Pattern) {
        let unknowns = &mut self.unknowns[..];
        for node in &pattern.pivots {
            let (number, pivot) = (node.node, &self.pivots[node.node]);
            let Equations { wanted, known, .. } = &mut unknowns[number].equations;
            let x = pivot.forward(wanted, *known, node.turns);
            unknowns[number].changes = x;
            self.ahead.step();
            for (block, &later) in self.blocks[node.blocks.clone()].iter().zip(&pattern.later[node.blocks.clone()]) {
                for (row, wanted) in unknowns[later as usize].equations.wanted.iter_mut().enumerate() {
                    *wanted = *wanted - (block[0][row] * x[0] + block[1][row] * x[1] + block[2][row] * x[2]);
                }
            }
        }
        for node in pattern.pivots.iter().rev() {
            let (number, pivot) = (node.node, &self.pivots[node.node]);
            self.ahead.step();
            let mut sums = [pivot.gains[0].all(0.0); 3];
            for (block, &later) in self.blocks[node.blocks.clone()].iter().zip(&pattern.later[node.blocks.clone()]) {
                let x = unknowns[later as usize].changes;
                for (sum, row) in sums.iter_mut().zip(block) {
                    *sum = *sum + (row[0] * x[0] + row[1] * x[1] + row[2] * x[2]);
                }
            }
            let Unknowns { equations, changes, speeds } = &mut unknowns[number];
            let excess = pivot.backward(changes, equations.wanted, sums, node.turns);
            for (speed, excess) in speeds.iter_mut().zip(excess) {
                *speed = *speed + excess;
            }
        }
    }
}

/// One entry of `leftᵀ right`.
#[inline(always)]
fn product<F: Float>(left: &Coupled<F>, row: usize, right: &Coupled<F>, column: usize) -> F {
    left[0][row] * right[0][column] + left[1][row] * right[1][column] + left[2][row] * right[2][column]
}

#[inline(always)]
fn differs<F: Float>(a: F, b: F) -> F::Mask {
    !(a.at_most(b) & b.at_most(a))
}
