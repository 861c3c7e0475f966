//! Structs that may gain fields at their end. Each comes with the size that its caller was compiled with, and no byte
//! beyond that is touched. A new field must lie past the old size, not in its padding.

use std::mem::MaybeUninit;

use crate::pointers::{array, output, required};
use crate::status::{Failure, JostleStatus, Outcome};

/// Every such struct's size is a multiple of this.
const GRAIN: usize = 4;

fn check_size<T>(place: &str, size: usize) -> Outcome {
    if size == 0 || !size.is_multiple_of(GRAIN) {
        return Err(Failure::invalid(place, format!("cannot have a size of {size}; give its sizeof")));
    }
    if size > size_of::<T>() {
        let cause = format!("has {size} bytes, and this library knows of {}; is its header newer?", size_of::<T>());
        return Err(Failure::new(JostleStatus::JostleUnsupported, place, cause));
    }
    Ok(())
}

/// The caller's struct, with defaults for the fields that it lacks. Null lacks them all.
///
/// # Safety
/// `start` is null, or the first `size` bytes of a valid `T`.
pub(crate) unsafe fn read<T: Copy + Default>(place: &str, start: *const T, size: usize) -> Outcome<T> {
    let mut value = T::default();
    if !start.is_null() {
        check_size::<T>(place, size)?;
        // SAFETY: the caller vouches for the bytes, and they fit. Each field is then wholly the caller's or the default,
        // or else a number, of which any bits are valid.
        unsafe {
            let bytes = array(place, start.cast::<MaybeUninit<u8>>(), size)?;
            (&raw mut value).cast::<MaybeUninit<u8>>().copy_from_nonoverlapping(bytes.as_ptr(), size);
        }
    }
    Ok(value)
}

/// The same for one of an array of structs of `size` bytes.
///
/// # Safety
/// `start` is null, or an array that has this `row`.
pub(crate) unsafe fn read_row<T: Copy + Default>(place: &str, start: *const T, size: usize, row: usize) -> Outcome<T> {
    let start = if start.is_null() { start } else { start.wrapping_byte_add(row.wrapping_mul(size)) };
    // SAFETY: the caller's promise is passed on.
    unsafe { read(place, start, size) }
}

/// All of such an array, which cannot be null unless it is empty.
///
/// # Safety
/// `start` is null, or an array of `count`.
pub(crate) unsafe fn read_list<T: Copy + Default>(
    place: &str,
    start: *const T,
    size: usize,
    count: usize,
) -> Outcome<Vec<T>> {
    required(place, (count == 0 || !start.is_null()).then_some(()))?;
    // SAFETY: the caller's promise is passed on.
    (0..count).map(|row| unsafe { read_row(place, start, size, row) }).collect()
}

/// Gives the caller as much of `value` as its struct has.
///
/// # Safety
/// `out` is null, or valid for writing `size` bytes.
pub(crate) unsafe fn write<T: Copy>(value: T, out: *mut T, size: usize) -> Outcome {
    // SAFETY: the caller's promise is passed on.
    unsafe { write_list([value].into_iter(), out, size, 1, Some(&mut MaybeUninit::uninit())) }
}

/// As [`copy_list`](crate::pointers::copy_list), for elements of `size` bytes.
///
/// # Safety
/// `out` is null, or valid for writing `capacity` times `size` bytes.
pub(crate) unsafe fn write_list<T: Copy>(
    mut list: impl Iterator<Item = T>,
    out: *mut T,
    size: usize,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Outcome {
    check_size::<T>("out", size)?;
    // SAFETY: the caller's promise is passed on.
    let room = unsafe { output("out", out.cast::<MaybeUninit<u8>>(), capacity.saturating_mul(size)) }?;
    let count = required("count", count)?;
    let copy = |(place, item): (&mut [MaybeUninit<u8>], T)| {
        // SAFETY: `item` has at least `size` bytes, and padding may be read as `MaybeUninit`.
        place.copy_from_slice(unsafe { std::slice::from_raw_parts((&raw const item).cast(), size) });
    };
    let copied = room.chunks_exact_mut(size).zip(&mut list).map(copy).count();
    count.write(copied + list.count());
    Ok(())
}
