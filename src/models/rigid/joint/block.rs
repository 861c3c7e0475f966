//! Gaussian elimination of one joint's three rows.
//!
//! With `K = J M⁻¹ Jᵀ`, the change `x` of the impulses satisfies, in each row,
//!
//! ```text
//! (K x - wanted) + compliance (x - known) = 0
//! ```
//!
//! A row that is held has next to no compliance. One that is free has an infinite one, so that `x = known`, and a
//! spring lies between. So a limit that engages changes a pivot, and never the shape of the system.

use crate::simd::Float;

/// A symmetric 3 x 3 matrix.
#[derive(Clone, Copy)]
pub(super) struct Symmetric<F> {
    pub diagonal: [F; 3],
    /// The entries at [`UPPER`].
    pub upper: [F; 3],
}

/// The row and column of each entry above the diagonal.
pub(super) const UPPER: [[usize; 2]; 3] = [[0, 1], [0, 2], [1, 2]];

impl<F: Float> Symmetric<F> {
    #[inline(always)]
    pub fn times(&self, [x, y, z]: [F; 3]) -> [F; 3] {
        let Self { diagonal: [xx, yy, zz], upper: [xy, xz, yz] } = *self;
        [xx * x + xy * y + xz * z, xy * x + yy * y + yz * z, xz * x + yz * y + zz * z]
    }
}

/// What a joint's rows ask of a solve.
#[derive(Clone, Copy)]
pub(super) struct Equations<F> {
    pub compliance: [F; 3],
    pub wanted: [F; 3],
    pub known: [F; 3],
}

/// The upper triangle that elimination leaves.
#[derive(Clone, Copy)]
pub(super) struct Block<F> {
    pub left: Symmetric<F>,
    /// One over each pivot and its compliance.
    pub gains: [F; 3],
}

impl<F: Float> Block<F> {
    /// Unless the joint `turns`, nothing acts in its last row.
    #[inline(always)]
    pub fn eliminate(matrix: &Symmetric<F>, compliance: [F; 3], turns: bool) -> Self {
        let (Symmetric { diagonal: [d0, d1, d2], upper: [u01, u02, u12] }, zero) = (*matrix, compliance[0].all(0.0));
        // Rounding can take a pivot below zero.
        let d0 = d0.at_least_zero();
        let g0 = (d0 + compliance[0]).inverse();
        let (d1, u12) = ((d1 - u01 * g0 * u01).at_least_zero(), u12 - u01 * g0 * u02);
        let g1 = (d1 + compliance[1]).inverse();
        let d2 = (d2 - u02 * g0 * u02 - u12 * g1 * u12).at_least_zero();
        let g2 = if turns { (d2 + compliance[2]).inverse() } else { zero };
        Self { left: Symmetric { diagonal: [d0, d1, d2], upper: [u01, u02, u12] }, gains: [g0, g1, g2] }
    }

    /// Does the same to the rows of a block that couples this joint to another.
    #[inline(always)]
    pub fn eliminate_in(&self, rows: &mut [[F; 3]; 3]) {
        for (entry, [from, to]) in UPPER.into_iter().enumerate() {
            let factor = self.left.upper[entry] * self.gains[from];
            let (above, row) = (rows[from], rows[to]);
            rows[to] = [row[0] - factor * above[0], row[1] - factor * above[1], row[2] - factor * above[2]];
        }
    }

    /// Forward substitution, on `wanted` in place. Returns the changes if no later row had any.
    #[inline(always)]
    pub fn forward(&self, wanted: &mut [F; 3], known: [F; 3], turns: bool) -> [F; 3] {
        let (Symmetric { diagonal, upper }, mut x) = (self.left, known);
        x[0] = known[0] + self.gains[0] * (wanted[0] - diagonal[0] * known[0]);
        wanted[1] = wanted[1] - upper[0] * x[0];
        x[1] = known[1] + self.gains[1] * (wanted[1] - diagonal[1] * known[1]);
        if turns {
            wanted[2] = wanted[2] - upper[1] * x[0] - upper[2] * x[1];
            x[2] = known[2] + self.gains[2] * (wanted[2] - diagonal[2] * known[2]);
        }
        x
    }

    /// Back substitution, on `x` in place. `later` is what the changes of later joints add to each row. Returns by how
    /// much each row's speed ends above the wanted one.
    #[inline(always)]
    pub fn backward(&self, x: &mut [F; 3], wanted: [F; 3], mut later: [F; 3], turns: bool) -> [F; 3] {
        let Symmetric { diagonal, upper } = self.left;
        if turns {
            x[2] = x[2] - self.gains[2] * later[2];
            (later[0], later[1]) = (later[0] + upper[1] * x[2], later[1] + upper[2] * x[2]);
        }
        x[1] = x[1] - self.gains[1] * later[1];
        later[0] = later[0] + upper[0] * x[1];
        x[0] = x[0] - self.gains[0] * later[0];
        for row in 0..3 {
            later[row] = later[row] + diagonal[row] * x[row] - wanted[row];
        }
        later
    }
}
