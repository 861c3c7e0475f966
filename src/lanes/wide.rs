//! The CPU's own vectors, through `fearless_simd`.
//!
//! Gathers and scatters check all their indices with one vector comparison and then go unchecked: they are half of
//! the solver's time, and a check for each lane would double their instruction count.
#![allow(unsafe_code)]

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use bytemuck::Pod;
use fearless_simd::{f32x4, f32x8, prelude::*};

use super::{BATCH, Column, Float, Indices, Lanes, Mask, Row};

#[derive(Clone, Copy)]
pub(crate) struct Wide<S>(pub S);

#[derive(Clone, Copy)]
pub(crate) struct Floats<S: Simd>(S::f32s);

#[derive(Clone, Copy)]
pub(crate) struct Bools<S: Simd>(S::mask32s);

impl<S: Simd> Wide<S> {
    /// `at`, in a form that lets the compiler drop the bounds checks.
    #[inline(always)]
    fn span(at: usize) -> std::ops::Range<usize> {
        let first = at & (BATCH - Self::WIDTH);
        first..first + Self::WIDTH
    }

    /// This part's indices, once it is certain that each names a record which has the row.
    #[inline(always)]
    fn checked<T>(self, len: usize, row: usize, indices: &Indices, at: usize) -> &[u32] {
        let indices = &indices[Self::span(at)];
        let limit = u32::try_from(len).unwrap_or(u32::MAX);
        assert!((row + 1) * size_of::<Row>() <= size_of::<T>());
        assert!(S::u32s::from_slice(self.0, indices).simd_lt(limit).all_true(), "lane index out of range");
        indices
    }

    /// One vector from the consecutive rows that start at lane `first`.
    ///
    /// # Safety
    /// `indices` and `row` have passed [`Wide::checked`] for `records`.
    #[inline(always)]
    unsafe fn join<T: Pod>(self, records: &[T], row: usize, indices: &[u32], first: usize) -> S::f32s {
        let mut quads = [f32x4::splat(self.0, 0.0); 4];
        for quad in 0..Self::WIDTH / 4 {
            // SAFETY: the record exists and is long enough, by the caller's promise; `T` is plain data.
            let value =
                unsafe { records.as_ptr().add(indices[first + quad] as usize).cast::<Row>().add(row).read_unaligned() };
            quads[quad] = f32x4::load_array(self.0, value);
        }
        let low: f32x8<S> = quads[0].combine(quads[1]);
        match Self::WIDTH {
            4 => S::f32s::from_slice(self.0, quads[0].as_slice()),
            8 => S::f32s::from_slice(self.0, low.as_slice()),
            _ => S::f32s::from_slice(self.0, low.combine(quads[2].combine(quads[3])).as_slice()),
        }
    }

    /// The reverse of [`Wide::join`].
    ///
    /// # Safety
    /// `indices` and `row` have passed [`Wide::checked`] for `records`.
    #[inline(always)]
    unsafe fn split<T: Pod>(self, records: &mut [T], row: usize, indices: &[u32], first: usize, value: S::f32s) {
        for quad in 0..Self::WIDTH / 4 {
            let value = f32x4::from_slice(self.0, &value.as_slice()[4 * quad..4 * quad + 4]).to_array();
            // SAFETY: the record exists and is long enough, by the caller's promise; any bits are a valid `T`.
            unsafe {
                records.as_mut_ptr().add(indices[first + quad] as usize).cast::<Row>().add(row).write_unaligned(value)
            };
        }
    }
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
    fn gather<T: Pod>(self, records: &[T], row: usize, indices: &Indices, at: usize) -> [Floats<S>; 4] {
        let indices = self.checked::<T>(records.len(), row, indices, at);
        let quarter = Self::WIDTH / 4;
        // SAFETY: checked just above.
        let [a, b, c, d] = unsafe {
            [
                self.join(records, row, indices, 0),
                self.join(records, row, indices, quarter),
                self.join(records, row, indices, 2 * quarter),
                self.join(records, row, indices, 3 * quarter),
            ]
        };
        let ((xz_low, yw_low), (xz_high, yw_high)) = (a.deinterleave(b), c.deinterleave(d));
        let ((x, z), (y, w)) = (xz_low.deinterleave(xz_high), yw_low.deinterleave(yw_high));
        [Floats(x), Floats(y), Floats(z), Floats(w)]
    }

    #[inline(always)]
    fn scatter<T: Pod>(self, records: &mut [T], row: usize, indices: &Indices, at: usize, value: [Floats<S>; 4]) {
        let indices = self.checked::<T>(records.len(), row, indices, at);
        let [x, y, z, w] = value;
        let ((xz_low, xz_high), (yw_low, yw_high)) = (x.0.interleave(z.0), y.0.interleave(w.0));
        let ((a, b), (c, d)) = (xz_low.interleave(yw_low), xz_high.interleave(yw_high));
        let quarter = Self::WIDTH / 4;
        // SAFETY: checked just above.
        unsafe {
            self.split(records, row, indices, 0, a);
            self.split(records, row, indices, quarter, b);
            self.split(records, row, indices, 2 * quarter, c);
            self.split(records, row, indices, 3 * quarter, d);
        }
    }
}

/// x86's own minimum and maximum already are a comparison and a pick. Other CPUs' differ on zeros and NaN.
const NATIVE_EXTREMES: bool = cfg!(target_arch = "x86_64");

impl<S: Simd> Float for Floats<S> {
    type Mask = Bools<S>;

    #[inline(always)]
    fn all(self, value: f32) -> Self {
        Self(S::f32s::splat(self.0.token(), value))
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn root(self) -> Self {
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
    fn pick(mask: Bools<S>, yes: Self, no: Self) -> Self {
        Self(mask.0.select(yes.0, no.0))
    }

    #[inline(always)]
    fn least(self, other: Self) -> Self {
        if NATIVE_EXTREMES { Self(self.0.min(other.0)) } else { Self::pick(self.below(other), self, other) }
    }

    #[inline(always)]
    fn most(self, other: Self) -> Self {
        if NATIVE_EXTREMES { Self(self.0.max(other.0)) } else { Self::pick(self.above(other), self, other) }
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
