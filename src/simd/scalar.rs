//! A width of one, for constraints that share a body and for single queries.

use bytemuck::Pod;

use super::{Addresses, BATCH, Column, Float, Indices, Lanes, Mask, Places, Row, V2};

#[derive(Clone, Copy)]
pub(crate) struct Scalar;

impl Lanes for Scalar {
    const WIDTH: usize = 1;
    type F = f32;
    type M = bool;

    #[inline(always)]
    fn splat(self, value: f32) -> f32 {
        value
    }

    #[inline(always)]
    fn mask(self, bits: u32) -> bool {
        bits & 1 != 0
    }

    #[inline(always)]
    fn load(self, column: &Column, at: usize) -> f32 {
        column.0[at % BATCH]
    }

    #[inline(always)]
    fn store(self, column: &mut Column, at: usize, value: f32) {
        column.0[at % BATCH] = value;
    }

    #[inline(always)]
    fn gather<T: Pod, A: Addresses>(self, records: &[T], row: usize, indices: &A, at: usize) -> Row {
        self.load_rows(records, row, indices.numbers()[at % BATCH] as usize / A::PER_RECORD)
    }

    #[inline(always)]
    fn scatter<T: Pod, A: Addresses>(self, records: &mut [T], row: usize, indices: &A, at: usize, value: Row) {
        self.store_rows(records, row, indices.numbers()[at % BATCH] as usize / A::PER_RECORD, value);
    }

    #[inline(always)]
    fn gather_with(self, row: impl Fn(usize) -> Row) -> Row {
        row(0)
    }

    #[inline(always)]
    fn scatter_with(self, value: Row, mut put: impl FnMut(usize, Row)) {
        put(0, value);
    }

    #[inline(always)]
    fn scatter_half(self, rows: &mut [Row], indices: &Places, at: usize, value: V2<f32>) {
        rows[indices.get(at % BATCH)][2..].copy_from_slice(&[value.x, value.y]);
    }

    #[inline(always)]
    fn load_rows<T: Pod>(self, records: &[T], row: usize, first: usize) -> Row {
        bytemuck::cast_slice(std::slice::from_ref(&records[first]))[row]
    }

    #[inline(always)]
    fn store_rows<T: Pod>(self, records: &mut [T], row: usize, first: usize, value: Row) {
        bytemuck::cast_slice_mut(std::slice::from_mut(&mut records[first]))[row] = value;
    }

    #[inline(always)]
    fn store_masked(self, indices: &mut Indices, at: usize, bits: f32, mask: u32, base: u32) {
        indices[at % BATCH] = (bits.to_bits() & mask).wrapping_sub(base);
    }

    #[inline(always)]
    fn store_places(self, places: &mut Places, at: usize, bits: f32, base: u32) {
        places.set(at % BATCH, bits.to_bits().wrapping_sub(base) as usize);
    }

    #[inline(always)]
    fn pack(self, out: &mut [u32], numbers: &Indices, at: usize, _: u32) {
        out[0] = numbers[at % BATCH];
    }

    #[inline(always)]
    fn having(self, bits: f32, flags: u32) -> bool {
        bits.to_bits() & flags != 0
    }
}

impl Float for f32 {
    type Mask = bool;

    #[inline(always)]
    fn all(self, value: f32) -> f32 {
        value
    }

    #[inline(never)]
    fn outlined<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }

    #[inline(always)]
    fn abs(self) -> f32 {
        self.abs()
    }

    #[inline(always)]
    fn sqrt(self) -> f32 {
        self.sqrt()
    }

    #[inline(always)]
    fn below(self, other: f32) -> bool {
        self < other
    }

    #[inline(always)]
    fn at_most(self, other: f32) -> bool {
        self <= other
    }

    #[inline(always)]
    fn select(mask: bool, yes: f32, no: f32) -> f32 {
        std::hint::select_unpredictable(mask, yes, no)
    }

    #[inline(always)]
    fn min(self, other: f32) -> f32 {
        if self < other { self } else { other }
    }

    #[inline(always)]
    fn max(self, other: f32) -> f32 {
        if self > other { self } else { other }
    }
}

impl Mask for bool {
    #[inline(always)]
    fn bits(self) -> u32 {
        self.into()
    }
}
