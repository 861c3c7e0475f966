//! From the caller's pointers to Rust's references.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use crate::status::{Failure, Outcome};

pub(crate) fn required<T>(place: &str, pointer: Option<T>) -> Outcome<T> {
    pointer.ok_or_else(|| Failure::invalid(place, "must not be null"))
}

fn check_array<T>(place: &str, start: *const T, count: usize) -> Outcome {
    required(place, (!start.is_null()).then_some(()))?;
    if !start.is_aligned() {
        return Err(Failure::invalid(place, format!("must be aligned to {} bytes", align_of::<T>())));
    }
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure::invalid(place, format!("cannot have {count} elements")));
    }
    Ok(())
}

/// # Safety
/// `start` is null, or valid for reading `count` elements until the C function returns.
pub(crate) unsafe fn array<'a, T>(place: &str, start: *const T, count: usize) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(place, start, count)?;
    // SAFETY: the caller vouches for the memory, and the rest was just checked.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}

/// # Safety
/// `start` is null, or valid for writing `count` elements that nothing else uses until the C function returns. They
/// may be uninitialised, so the slice is only to be written to, and `T` has no destructor.
pub(crate) unsafe fn output<'a, T: Copy>(place: &str, start: *mut T, count: usize) -> Outcome<&'a mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(place, start, count)?;
    // SAFETY: the caller vouches for the memory, and the rest was just checked.
    Ok(unsafe { std::slice::from_raw_parts_mut(start, count) })
}

/// Reads an array of handles.
///
/// # Safety
/// As for [`array`].
pub(crate) unsafe fn handles<T>(place: &str, start: *const u64, count: usize, of: fn(u64) -> T) -> Outcome<Vec<T>> {
    // SAFETY: the caller's promise is passed on.
    Ok(unsafe { array(place, start, count) }?.iter().copied().map(of).collect())
}

/// # Safety
/// `start` is null, or a string that ends in a zero and lasts until the C function returns.
pub(crate) unsafe fn text<'a>(place: &str, start: *const c_char) -> Outcome<&'a str> {
    check_array(place, start, 1)?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    unsafe { CStr::from_ptr(start) }.to_str().map_err(|_| Failure::invalid(place, "must be UTF-8"))
}

/// Gives the caller a new object, or null if making it fails.
pub(crate) fn create<T>(out: Option<&mut MaybeUninit<*mut T>>, make: impl FnOnce() -> Outcome<T>) -> Outcome {
    let out = required("out", out)?.write(std::ptr::null_mut());
    *out = Box::into_raw(Box::new(make()?));
    Ok(())
}

/// Copies as much of a list as there is room for, and reports its whole length.
///
/// # Safety
/// As for [`output`].
pub(crate) unsafe fn copy_list<T: Copy>(
    mut list: impl Iterator<Item = T>,
    start: *mut T,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Outcome {
    // SAFETY: the caller's promise is passed on.
    let (room, count) = (unsafe { output("out", start, capacity) }?, required("count", count)?);
    let copied = room.iter_mut().zip(&mut list).map(|(place, item)| *place = item).count();
    count.write(copied + list.count());
    Ok(())
}

/// The option that a constant stands for.
pub(crate) fn choice<T: Copy>(place: &str, code: u32, options: &[T]) -> Outcome<T> {
    let unknown = || Failure::invalid(place, format!("must be one of its {} constants, not {code}", options.len()));
    options.get(code as usize).copied().ok_or_else(unknown)
}
