//! Vector lanes: kernels are written once against [`Lanes`] and run at any width.
//!
//! Every operation here is exact IEEE arithmetic on each lane alone, so a lane's result does not depend on the
//! width or the CPU. There is no fused multiply-add and no approximate reciprocal.
//!
//! A kernel must be `#[inline(always)]` all the way down and must not put vector arithmetic in closures: only code
//! inlined into [`with_simd!`] is compiled for the chosen instruction set.

mod planar;
mod prefetcher;
mod scalar;
mod wide;
mod width;

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Range, Sub};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};

pub(crate) use planar::{V2, reduce_angle};
pub(crate) use prefetcher::Prefetcher;
pub(crate) use scalar::Scalar;
#[allow(unused_imports, reason = "a build may have no vector kernels")]
pub(crate) use wide::Wide;
use wide::prefetch_line;

pub use width::VectorWidth;
pub(crate) use width::{Isa, outline, with_simd};

/// Lanes in a batch. The layout of the data is the same on every CPU; narrower ones take a batch in parts.
pub(crate) const BATCH: usize = 16;

/// Four numbers that are loaded and stored together.
pub(crate) type Row = [f32; 4];

/// One value for each lane of a batch, on a cache line of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Column(pub [f32; BATCH]);

impl Column {
    /// Folds by halves, a shape that the compiler turns into vector code.
    #[inline(always)]
    pub fn fold(&self, combine: impl Fn(f32, f32) -> f32) -> f32 {
        let eight: [f32; 8] = std::array::from_fn(|lane| combine(self.0[lane], self.0[lane + 8]));
        let four: [f32; 4] = std::array::from_fn(|lane| combine(eight[lane], eight[lane + 4]));
        combine(combine(four[0], four[2]), combine(four[1], four[3]))
    }
}

/// One array index for each lane of a batch.
pub(crate) type Indices = [u32; BATCH];

/// Indices for gathers that are repeated. They count halves of records, because x86 scales an index by 8 bytes at most
/// and a row has 16.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Places(pub Indices);

impl Places {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> usize {
        self.0[lane] as usize / Self::PER_RECORD
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, index: usize) {
        // The place of an immovable body has wrapped round, and is never used.
        self.0[lane] = index.wrapping_mul(Self::PER_RECORD) as u32;
    }
}

/// What names a record for each lane.
pub(crate) trait Addresses {
    /// How far the number goes up from one record to the next: 1 or 2.
    const PER_RECORD: usize;

    fn numbers(&self) -> &Indices;
}

impl Addresses for Indices {
    const PER_RECORD: usize = 1;

    #[inline(always)]
    fn numbers(&self) -> &Indices {
        self
    }
}

impl Addresses for Places {
    const PER_RECORD: usize = 2;

    #[inline(always)]
    fn numbers(&self) -> &Indices {
        &self.0
    }
}

/// A width, and the proof that this CPU has it.
///
/// `at` is the first lane of the batch that a call works on, a multiple of the width.
pub(crate) trait Lanes: Copy {
    const WIDTH: usize;
    type F: Float<Mask = Self::M>;
    type M: Mask;

    fn splat(self, value: f32) -> Self::F;
    /// Lane `i` is set where bit `i` is.
    fn mask(self, bits: u32) -> Self::M;
    fn load(self, column: &Column, at: usize) -> Self::F;
    fn store(self, column: &mut Column, at: usize, value: Self::F);
    /// Row number `row` of the record that each lane indexes, transposed.
    fn gather<T: Pod, A: Addresses>(self, records: &[T], row: usize, indices: &A, at: usize) -> [Self::F; 4];
    /// The reverse of [`Lanes::gather`]. Where lanes share an index, any of them may win.
    fn scatter<T: Pod, A: Addresses>(self, records: &mut [T], row: usize, indices: &A, at: usize, value: [Self::F; 4]);

    /// The row that `row` gives for each lane, transposed.
    fn gather_with(self, row: impl Fn(usize) -> Row) -> [Self::F; 4];
    /// Hands each lane and its row to `put`.
    fn scatter_with(self, value: [Self::F; 4], put: impl FnMut(usize, Row));

    /// Reads a row that other threads may write, each number at once.
    #[inline(always)]
    fn load_shared(self, row: &[AtomicU32; 4]) -> Row {
        row.each_ref().map(|number| f32::from_bits(number.load(Relaxed)))
    }

    #[inline(always)]
    fn store_shared(self, row: &[AtomicU32; 4], value: Row) {
        row.iter().zip(value).for_each(|(stored, number)| stored.store(number.to_bits(), Relaxed));
    }

    /// Like [`Lanes::scatter`], to the second half of each row alone.
    fn scatter_half(self, rows: &mut [Row], indices: &Places, at: usize, value: V2<Self::F>);

    /// Row number `row` of the records from `first` on, transposed.
    fn load_rows<T: Pod>(self, records: &[T], row: usize, first: usize) -> [Self::F; 4];
    fn store_rows<T: Pod>(self, records: &mut [T], row: usize, first: usize, value: [Self::F; 4]);
    /// For lanes that hold the bits of integers: stores those under `mask`, less `base`.
    fn store_masked(self, indices: &mut Indices, at: usize, bits: Self::F, mask: u32, base: u32);
    /// For lanes that hold the bits of indices: stores them, less `base`.
    fn store_places(self, places: &mut Places, at: usize, bits: Self::F, base: u32);
    /// Puts the numbers of the `chosen` lanes at the front of `out`. It may write over a whole width there.
    fn pack(self, out: &mut [u32], numbers: &Indices, at: usize, chosen: u32);
    /// For lanes that hold the bits of integers: which have any of `flags`.
    fn having(self, bits: Self::F, flags: u32) -> Self::M;

    #[inline(always)]
    fn zero(self) -> Self::F {
        self.splat(0.0)
    }

    #[inline(always)]
    fn splat2(self, value: glam::Vec2) -> V2<Self::F> {
        V2::new(self.splat(value.x), self.splat(value.y))
    }

    #[inline(always)]
    fn load2(self, columns: &[Column; 2], at: usize) -> V2<Self::F> {
        V2::new(self.load(&columns[0], at), self.load(&columns[1], at))
    }

    #[inline(always)]
    fn store2(self, columns: &mut [Column; 2], at: usize, value: V2<Self::F>) {
        self.store(&mut columns[0], at, value.x);
        self.store(&mut columns[1], at, value.y);
    }

    /// Adds to a column.
    #[inline(always)]
    fn accumulate(self, column: &mut Column, at: usize, value: Self::F) {
        self.store(column, at, self.load(column, at) + value);
    }

    /// Stores lanes that hold the bits of integers.
    #[inline(always)]
    fn store_indices(self, indices: &mut Indices, at: usize, bits: Self::F) {
        self.store_masked(indices, at, bits, u32::MAX, 0);
    }

    /// The values of `at` that cover the first `len` lanes of a batch.
    #[inline(always)]
    fn vectors(self, len: usize) -> std::iter::StepBy<Range<usize>> {
        (0..len.min(BATCH)).step_by(Self::WIDTH)
    }
}

/// One `f32` in each lane.
pub(crate) trait Float:
    Copy
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    type Mask: Mask;

    /// `value` in every lane; `self` only supplies the width.
    fn all(self, value: f32) -> Self;
    /// Runs `body` as a function of its own, with this one's instruction set. See [`outline`].
    fn outlined<R>(self, body: impl FnOnce() -> R) -> R;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn below(self, other: Self) -> Self::Mask;
    fn at_most(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// `self` if it is below `other`, else `other`: unlike `f32::min`, the same for zeros and NaN on every CPU.
    /// On a plain `f32`, call it as `Float::min(a, b)`, or the inherent method is chosen. Likewise `max` and `clamp`.
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;

    #[inline(always)]
    fn above(self, other: Self) -> Self::Mask {
        other.below(self)
    }

    #[inline(always)]
    fn positive(self) -> Self::Mask {
        self.all(0.0).below(self)
    }

    #[inline(always)]
    fn negative(self) -> Self::Mask {
        self.below(self.all(0.0))
    }

    #[inline(always)]
    fn at_least_zero(self) -> Self {
        self.max(self.all(0.0))
    }

    #[inline(always)]
    fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }

    /// Takes `value` within `mask`. Without the fence that becomes a masked store, which AMD's CPUs run as microcode.
    #[inline(always)]
    fn set_where(&mut self, mask: Self::Mask, value: Self) {
        let old = *self;
        std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
        *self = Self::select(mask, value, old);
    }

    /// Zero outside `mask`.
    #[inline(always)]
    fn masked(self, mask: Self::Mask) -> Self {
        Self::select(mask, self, self.all(0.0))
    }

    #[inline(always)]
    fn negated_if(self, mask: Self::Mask) -> Self {
        Self::select(mask, -self, self)
    }

    /// The reciprocal of what is positive, and zero otherwise.
    #[inline(always)]
    fn inverse(self) -> Self {
        (self.all(1.0) / self).masked(self.above(self.all(f32::MIN_POSITIVE)))
    }

    /// The nearest whole number, for magnitudes under 2²².
    #[inline(always)]
    fn nearest(self) -> Self {
        const SHIFT: f32 = 12_582_912.0;
        (self + SHIFT) - SHIFT
    }
}

/// One truth value in each lane.
pub(crate) trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// Bit `i` is lane `i`.
    fn bits(self) -> u32;

    #[inline(always)]
    fn any(self) -> bool {
        self.bits() != 0
    }
}

/// Asks the CPU to bring `items` into its cache.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T]) {
    let first = items.as_ptr().cast::<u8>();
    let lead = if align_of::<T>() < 64 && !items.is_empty() { first.addr() % 64 } else { 0 };
    for offset in (0..lead + size_of_val(items)).step_by(64) {
        prefetch_line(first.wrapping_sub(lead).wrapping_add(offset));
    }
}

/// Like [`prefetch`], for one item. An `index` out of range does no harm.
#[inline(always)]
pub(crate) fn prefetch_at<T>(items: &[T], index: usize) {
    let first = items.as_ptr().wrapping_add(index).cast::<u8>();
    (0..size_of::<T>()).step_by(64).for_each(|offset| prefetch_line(first.wrapping_add(offset)));
    if !size_of::<T>().is_power_of_two() {
        prefetch_line(first.wrapping_add(size_of::<T>() - 1));
    }
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// A mask of the lanes that are in use, for the part of a batch of `len` that starts at `at`.
#[inline(always)]
pub(crate) fn used_bits<L: Lanes>(len: usize, at: usize) -> u32 {
    (1 << (len - at).min(L::WIDTH)) - 1
}
