//! Rows that all tasks of a phase may read and write, each its own.

use std::sync::atomic::AtomicU32;

use bytemuck::Pod;

use crate::simd::{BATCH, Indices, Lanes, Row};
use crate::tasks::atomic;

#[derive(Clone, Copy)]
pub(in crate::models::rigid) struct SharedRows<'a, const ROWS: usize = 1> {
    records: &'a [[[AtomicU32; 4]; ROWS]],
    /// The index of the first record.
    first: usize,
}

impl<'a, const ROWS: usize> SharedRows<'a, ROWS> {
    pub fn new<T: Pod>(records: &'a mut [T], first: usize) -> Self {
        const { assert!(size_of::<T>() == ROWS * size_of::<Row>()) };
        Self { records: atomic(bytemuck::cast_slice_mut(records)).as_chunks().0.as_chunks().0, first }
    }

    #[inline(always)]
    fn row(&self, index: u32, row: usize) -> &[AtomicU32; 4] {
        &self.records[(index as usize).wrapping_sub(self.first)][row]
    }

    /// Like [`Lanes::gather`].
    #[inline(always)]
    pub(super) fn gather<L: Lanes>(&self, l: L, row: usize, indices: &Indices) -> [L::F; 4] {
        l.gather_with(
            #[inline(always)]
            |lane| l.load_shared(self.row(indices[lane % BATCH], row)),
        )
    }

    /// Like [`Lanes::scatter`], for some `lanes`.
    #[inline(always)]
    pub(super) fn scatter<L: Lanes>(&self, l: L, row: usize, indices: &Indices, lanes: u32, value: [L::F; 4]) {
        l.scatter_with(
            value,
            #[inline(always)]
            |lane, numbers| {
                if lanes >> lane & 1 != 0 {
                    l.store_shared(self.row(indices[lane % BATCH], row), numbers);
                }
            },
        );
    }
}
