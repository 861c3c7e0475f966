//! The CPU's own vectors, through `fearless_simd`.
//!
//! Gathers and scatters check all their indices with one vector comparison and then go unchecked: they are half of
//! the solver's time, and a check for each lane would double their instruction count.
#![allow(unsafe_code)]
#![allow(dead_code, reason = "a build may have no vector kernels")]

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

#[cfg(target_arch = "x86_64")]
use {
    super::Scalar,
    std::arch::{asm, x86_64::__m128},
    std::sync::atomic::AtomicU32,
};

use bytemuck::Pod;
use fearless_simd::{f32x4, f32x8, prelude::*};

use super::{Addresses, BATCH, Column, Float, Indices, Lanes, Mask, Places, Row, V2};

#[derive(Clone, Copy)]
pub(crate) struct Wide<S>(pub S);

#[derive(Clone, Copy)]
pub(crate) struct Floats<S: Simd>(S::f32s);

#[derive(Clone, Copy)]
pub(crate) struct Bools<S: Simd>(S::mask32s);

impl<S: Simd> Wide<S> {
    /// Whether consecutive rows are best moved as whole vectors. AVX2 has no quick shuffle across its halves.
    const WHOLE: bool = Self::WIDTH != 8;

    /// `at`, in a form that lets the compiler drop the bounds checks.
    #[inline(always)]
    fn span(at: usize) -> std::ops::Range<usize> {
        let first = at & (BATCH - Self::WIDTH);
        first..first + Self::WIDTH
    }

    /// The lanes' numbers. It panics unless a whole record of `records` starts at each, and they have the row.
    #[inline(always)]
    fn checked<'a, T, A: Addresses>(self, records: &[T], row: usize, indices: &'a A, at: usize) -> &'a [u32] {
        const { assert!(size_of::<T>().is_multiple_of(size_of::<Row>()) && matches!(A::PER_RECORD, 1 | 2)) };
        let limit = (records.len() * A::PER_RECORD).saturating_sub(A::PER_RECORD - 1).min(u32::MAX as usize) as u32;
        let indices = &indices.numbers()[Self::span(at)];
        assert!(
            row < size_of::<T>() / size_of::<Row>() && S::u32s::from_slice(self.0, indices).simd_lt(limit).all_true(),
            "lane index out of range"
        );
        indices
    }

    /// Which lane's row is in a quarter of a vector, before a transposition. Rows that come from `NEAR` each other stay
    /// in order, so that they load as whole vectors. Others are dealt out so that no shuffle crosses a quarter.
    #[inline(always)]
    fn lane<const NEAR: bool>(vector: usize, quad: usize) -> usize {
        if NEAR { vector * Self::WIDTH / 4 + quad } else { 4 * quad + vector }
    }

    /// Transposes the row that `row` gives for each lane.
    #[inline(always)]
    fn columns_of<const NEAR: bool>(self, row: impl Fn(usize) -> Row) -> [Floats<S>; 4] {
        let mut vectors = [S::f32s::splat(self.0, 0.0); 4];
        for (number, vector) in vectors.iter_mut().enumerate() {
            let mut quads = [f32x4::splat(self.0, 0.0); 4];
            for (quad, value) in quads[..Self::WIDTH / 4].iter_mut().enumerate() {
                *value = f32x4::load_array(self.0, row(Self::lane::<NEAR>(number, quad)));
            }
            let low: f32x8<S> = quads[0].combine(quads[1]);
            *vector = match Self::WIDTH {
                4 => S::f32s::from_slice(self.0, quads[0].as_slice()),
                8 => S::f32s::from_slice(self.0, low.as_slice()),
                _ => S::f32s::from_slice(self.0, low.combine(quads[2].combine(quads[3])).as_slice()),
            };
        }
        let [a, b, c, d] = vectors;
        let [x, y, z, w] = if NEAR {
            let ((xz_low, yw_low), (xz_high, yw_high)) = (a.deinterleave(b), c.deinterleave(d));
            let ((x, z), (y, w)) = (xz_low.deinterleave(xz_high), yw_low.deinterleave(yw_high));
            [x, y, z, w]
        } else {
            self.transpose::<false>(vectors)
        };
        [Floats(x), Floats(y), Floats(z), Floats(w)]
    }

    /// Hands each lane and its row to `put`.
    #[inline(always)]
    fn rows_of<const NEAR: bool>(self, [x, y, z, w]: [Floats<S>; 4], mut put: impl FnMut(usize, Row)) {
        for (number, vector) in self.transpose::<NEAR>([x.0, y.0, z.0, w.0]).iter().enumerate() {
            for quad in 0..Self::WIDTH / 4 {
                let row = f32x4::from_slice(self.0, &vector.as_slice()[4 * quad..4 * quad + 4]);
                put(Self::lane::<NEAR>(number, quad), row.to_array());
            }
        }
    }

    /// From columns to rows. Unless `NEAR`, it works within quarters and is its own inverse.
    #[inline(always)]
    fn transpose<const NEAR: bool>(self, [x, y, z, w]: [S::f32s; 4]) -> [S::f32s; 4] {
        let ((xz_low, xz_high), (yw_low, yw_high)) = (self.zip::<NEAR>(x, z), self.zip::<NEAR>(y, w));
        let ((a, b), (c, d)) = (self.zip::<NEAR>(xz_low, yw_low), self.zip::<NEAR>(xz_high, yw_high));
        [a, b, c, d]
    }

    /// Interleaves two vectors: as wholes if `NEAR`, else each four lanes alone, which x86 does in half the steps.
    #[inline(always)]
    fn zip<const NEAR: bool>(self, a: S::f32s, b: S::f32s) -> (S::f32s, S::f32s) {
        #[cfg(target_arch = "x86_64")]
        if !NEAR && Self::WIDTH > 4 {
            use std::arch::x86_64::*;
            let (mut low, mut high) = (Column::default(), Column::default());
            let (a, b, to_low, to_high) =
                (a.as_slice().as_ptr(), b.as_slice().as_ptr(), low.0.as_mut_ptr(), high.0.as_mut_ptr());
            // SAFETY: `self.0` proves AVX2 at 8 lanes and AVX-512 at 16, and each pointer has that many lanes behind
            // it.
            unsafe {
                if Self::WIDTH == 8 {
                    _mm256_storeu_ps(to_low, _mm256_unpacklo_ps(_mm256_loadu_ps(a), _mm256_loadu_ps(b)));
                    _mm256_storeu_ps(to_high, _mm256_unpackhi_ps(_mm256_loadu_ps(a), _mm256_loadu_ps(b)));
                } else {
                    _mm512_storeu_ps(to_low, _mm512_unpacklo_ps(_mm512_loadu_ps(a), _mm512_loadu_ps(b)));
                    _mm512_storeu_ps(to_high, _mm512_unpackhi_ps(_mm512_loadu_ps(a), _mm512_loadu_ps(b)));
                }
            }
            return (self.load(&low, 0).0, self.load(&high, 0).0);
        }
        const { assert!(NEAR || cfg!(target_arch = "x86_64") || Self::WIDTH == 4) };
        a.interleave(b)
    }
}

/// Reads an index from memory. Left alone, the compiler picks it out of the vector that was just checked, which is
/// slower.
#[inline(always)]
fn fetch(index: &u32) -> usize {
    // SAFETY: a reference is valid for reads.
    unsafe { std::ptr::read_volatile(index) as usize }
}

#[inline(always)]
fn row_of<T: Pod>(record: &T, row: usize) -> Row {
    bytemuck::cast_slice(std::slice::from_ref(record))[row]
}

#[inline(always)]
fn set_row<T: Pod>(record: &mut T, row: usize, value: Row) {
    bytemuck::cast_slice_mut(std::slice::from_mut(record))[row] = value;
}

/// Asks the CPU to bring the line at `address` into its cache, for data that is read in an order it cannot foresee.
#[inline(always)]
pub(super) fn prefetch_line(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 CPU has the instruction, and it is a hint that cannot fault.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) };
    }
    let _ = address;
}

impl<S: Simd> Lanes for Wide<S> {
    const WIDTH: usize = <S::f32s as SimdBase<S>>::LEN;
    type F = Floats<S>;
    type M = Bools<S>;

    #[inline(always)]
    fn splat(self, value: f32) -> Floats<S> {
        Floats(S::f32s::splat(self.0, value))
    }

    #[inline(always)]
    fn mask(self, bits: u32) -> Bools<S> {
        Bools(S::mask32s::from_bitmask(self.0, bits.into()))
    }

    #[inline(always)]
    fn load(self, column: &Column, at: usize) -> Floats<S> {
        Floats(S::f32s::from_slice(self.0, &column.0[Self::span(at)]))
    }

    #[inline(always)]
    fn store(self, column: &mut Column, at: usize, value: Floats<S>) {
        value.0.store_slice(&mut column.0[Self::span(at)]);
    }

    #[inline(always)]
    fn gather<T: Pod, A: Addresses>(self, records: &[T], row: usize, indices: &A, at: usize) -> [Floats<S>; 4] {
        let (indices, start) = (self.checked(records, row, indices, at), records.as_ptr());
        // SAFETY: the records hold all of a `T` from each number on, which has the row, and `T` is plain data.
        self.columns_of::<false>(|lane| unsafe {
            start
                .byte_add(fetch(&indices[lane]) * (size_of::<T>() / A::PER_RECORD))
                .cast::<Row>()
                .add(row)
                .read_unaligned()
        })
    }

    #[inline(always)]
    fn scatter<T: Pod, A: Addresses>(
        self,
        records: &mut [T],
        row: usize,
        indices: &A,
        at: usize,
        value: [Floats<S>; 4],
    ) {
        let (indices, start) = (self.checked(records, row, indices, at), records.as_mut_ptr());
        // SAFETY: the records hold all of a `T` from each number on, which has the row, and any bits are a valid `T`.
        self.rows_of::<false>(value, |lane, value| unsafe {
            start
                .byte_add(fetch(&indices[lane]) * (size_of::<T>() / A::PER_RECORD))
                .cast::<Row>()
                .add(row)
                .write_unaligned(value)
        });
    }

    #[inline(always)]
    fn gather_with(self, row: impl Fn(usize) -> Row) -> [Floats<S>; 4] {
        self.columns_of::<false>(row)
    }

    #[inline(always)]
    fn scatter_with(self, value: [Floats<S>; 4], put: impl FnMut(usize, Row)) {
        self.rows_of::<false>(value, put);
    }

    /// The compiler never merges atomic accesses, and one for each number is a twentieth of a step of ragdolls.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn load_shared(self, row: &[AtomicU32; 4]) -> Row {
        if Self::WIDTH == 4 {
            return Scalar.load_shared(row);
        }
        let value: __m128;
        // SAFETY: `self.0` proves AVX. The reference covers all 16 bytes, and x86 reads each aligned number at once, so
        // this is four relaxed loads.
        unsafe {
            asm!("vmovups {}, [{}]", out(xmm_reg) value, in(reg) row, options(nostack, preserves_flags, readonly))
        };
        bytemuck::cast(value)
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn store_shared(self, row: &[AtomicU32; 4], value: Row) {
        if Self::WIDTH == 4 {
            return Scalar.store_shared(row, value);
        }
        let value: __m128 = bytemuck::cast(value);
        // SAFETY: likewise four relaxed stores, which atomics allow through a shared reference.
        unsafe { asm!("vmovups [{}], {}", in(reg) row, in(xmm_reg) value, options(nostack, preserves_flags)) };
    }

    #[inline(always)]
    fn scatter_half(self, rows: &mut [Row], indices: &Places, at: usize, value: V2<Floats<S>>) {
        let (indices, start) = (self.checked(rows, 0, indices, at), rows.as_mut_ptr());
        let (low, high) = self.zip::<false>(value.x.0, value.y.0);
        for (lane, index) in indices.iter().enumerate() {
            let (pairs, place) = (if lane & 2 == 0 { &low } else { &high }, lane / 4 * 4 + lane % 2 * 2);
            let half: f64 = bytemuck::cast([pairs.as_slice()[place], pairs.as_slice()[place + 1]]);
            // SAFETY: the number counts such halves, and the rows hold two from it on.
            unsafe { start.cast::<f64>().add(fetch(index) + 1).write_unaligned(half) };
        }
    }

    #[inline(always)]
    fn load_rows<T: Pod>(self, records: &[T], row: usize, first: usize) -> [Floats<S>; 4] {
        let records = &records[first..][..Self::WIDTH];
        let row = |lane: usize| row_of(&records[lane], row);
        if Self::WHOLE { self.columns_of::<true>(row) } else { self.columns_of::<false>(row) }
    }

    #[inline(always)]
    fn store_rows<T: Pod>(self, records: &mut [T], row: usize, first: usize, value: [Floats<S>; 4]) {
        let records = &mut records[first..][..Self::WIDTH];
        let put = |lane: usize, value: Row| set_row(&mut records[lane], row, value);
        if Self::WHOLE { self.rows_of::<true>(value, put) } else { self.rows_of::<false>(value, put) }
    }

    #[inline(always)]
    fn store_masked(self, indices: &mut Indices, at: usize, bits: Floats<S>, mask: u32, base: u32) {
        ((bits.0.to_bits() & mask) - base).store_slice(&mut indices[Self::span(at)]);
    }

    #[inline(always)]
    fn store_places(self, places: &mut Places, at: usize, bits: Floats<S>, base: u32) {
        let indices = bits.0.to_bits() - base;
        (indices + indices).store_slice(&mut places.0[Self::span(at)]);
    }

    #[inline(always)]
    fn pack(self, out: &mut [u32], numbers: &Indices, at: usize, chosen: u32) {
        let numbers = S::u32s::from_slice(self.0, &numbers[Self::span(at)]);
        numbers.compress(self.mask(chosen).0).store_slice(&mut out[..Self::WIDTH]);
    }

    #[inline(always)]
    fn having(self, bits: Floats<S>, flags: u32) -> Bools<S> {
        Bools((bits.0.to_bits() & flags).simd_ne(0))
    }
}

/// x86's own minimum and maximum already are a comparison and a select. Other CPUs' differ on zeros and NaN.
/// `fearless_simd` does not promise to use them, so a test checks that it does.
const NATIVE_EXTREMES: bool = cfg!(target_arch = "x86_64");

impl<S: Simd> Float for Floats<S> {
    type Mask = Bools<S>;

    #[inline(always)]
    fn all(self, value: f32) -> Self {
        Self(S::f32s::splat(self.0.token(), value))
    }

    #[inline(never)]
    fn outlined<R>(self, body: impl FnOnce() -> R) -> R {
        self.0.token().vectorize(body)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn below(self, other: Self) -> Bools<S> {
        Bools(self.0.simd_lt(other.0))
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> Bools<S> {
        Bools(self.0.simd_le(other.0))
    }

    #[inline(always)]
    fn select(mask: Bools<S>, yes: Self, no: Self) -> Self {
        Self(mask.0.select(yes.0, no.0))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        if NATIVE_EXTREMES { Self(self.0.min(other.0)) } else { Self::select(self.below(other), self, other) }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if NATIVE_EXTREMES { Self(self.0.max(other.0)) } else { Self::select(self.above(other), self, other) }
    }
}

impl<S: Simd> Mask for Bools<S> {
    #[inline(always)]
    fn bits(self) -> u32 {
        self.0.to_bitmask() as u32
    }
}

macro_rules! forward {
    ($wrapper:ident: $($name:ident $method:ident),* ; $unary:ident $unary_method:ident) => {
        $(impl<S: Simd> $name for $wrapper<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        })*
        impl<S: Simd> $unary for $wrapper<S> {
            type Output = Self;
            #[inline(always)]
            fn $unary_method(self) -> Self {
                Self(self.0.$unary_method())
            }
        }
    };
    (constants: $($name:ident $method:ident),*) => {
        $(impl<S: Simd> $name<f32> for Floats<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(self.all(other))
            }
        })*
    };
}

forward!(Floats: Add add, Sub sub, Mul mul, Div div; Neg neg);
forward!(Bools: BitAnd bitand, BitOr bitor; Not not);
forward!(constants: Add add, Sub sub, Mul mul);

#[cfg(test)]
mod tests {
    use crate::VectorWidth;
    use crate::simd::{BATCH, Column, Float, Isa, Lanes, with_simd};

    #[test]
    fn min_and_max_return_their_second_operand_on_zeros_and_nan() {
        let values = [0.0, -0.0, 1.0, -1.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e-40];
        for (width, a) in VectorWidth::available().flat_map(|width| values.map(|a| (width, a))) {
            let others = std::hint::black_box(Column(std::array::from_fn(|lane| values[lane % values.len()])));
            let (a, mut found) = (std::hint::black_box(a), [Column::default(); 2]);
            with_simd!(Isa::new(width).unwrap(), |l| for at in l.vectors(BATCH) {
                l.store(&mut found[0], at, Float::min(l.splat(a), l.load(&others, at)));
                l.store(&mut found[1], at, Float::max(l.splat(a), l.load(&others, at)));
            });
            for (lane, b) in others.0.into_iter().enumerate() {
                let expected = [if a < b { a } else { b }, if a > b { a } else { b }].map(f32::to_bits);
                assert_eq!(found.map(|column| column.0[lane].to_bits()), expected, "{a} and {b} on {width}");
            }
        }
    }
}
