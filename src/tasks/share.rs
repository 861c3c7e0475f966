//! Mutable data cut into disjoint items, one for each task of a phase.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::AtomicU32;

/// Work that is shared out among tasks. Tuples zip.
pub(crate) trait Share: Sync {
    type Item;

    fn tasks(&self) -> usize;

    /// # Safety
    /// `task` is below [`Share::tasks`], and is taken at most once.
    unsafe fn take(&self, task: usize) -> Self::Item;
}

/// Runs all tasks on the calling thread.
#[inline]
pub(super) fn in_order<W: Share>(work: W, backwards: bool, task: impl Fn(usize, W::Item)) {
    let count = work.tasks();
    for number in (0..count).map(|turn| if backwards { count - 1 - turn } else { turn }) {
        // SAFETY: the loop visits each task once, and `work` is owned here.
        task(number, unsafe { work.take(number) });
    }
}

pub(crate) struct Chunks<'a, T> {
    start: *mut T,
    len: usize,
    chunk: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: each thread gets elements of its own, which is sending them.
unsafe impl<T: Send> Sync for Chunks<'_, T> {}

/// `chunk` elements for each task, and what is left for the last.
pub(crate) fn chunks<T: Send>(slice: &mut [T], chunk: usize) -> Chunks<'_, T> {
    Chunks { start: slice.as_mut_ptr(), len: slice.len(), chunk: chunk.max(1), borrow: PhantomData }
}

impl<'a, T: Send> Share for Chunks<'a, T> {
    type Item = &'a mut [T];

    fn tasks(&self) -> usize {
        // A small world would notice the division.
        if self.len <= self.chunk { self.len.min(1) } else { self.len.div_ceil(self.chunk) }
    }

    unsafe fn take(&self, task: usize) -> &'a mut [T] {
        let first = task * self.chunk;
        // SAFETY: the range lies in the borrowed slice, and no other task's range overlaps it.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(first), self.chunk.min(self.len - first)) }
    }
}

pub(crate) struct Each<'a, T>(Chunks<'a, T>);

/// One element for each task.
pub(crate) fn each<T: Send>(slice: &mut [T]) -> Each<'_, T> {
    Each(chunks(slice, 1))
}

impl<'a, T: Send> Share for Each<'a, T> {
    type Item = &'a mut T;

    fn tasks(&self) -> usize {
        self.0.len
    }

    unsafe fn take(&self, task: usize) -> &'a mut T {
        // SAFETY: the caller's promise is passed on.
        unsafe { &mut self.0.take(task)[0] }
    }
}

pub(crate) struct Ranges {
    len: usize,
    chunk: usize,
}

/// The numbers below `len`, `chunk` of them for each task.
pub(crate) fn ranges(len: usize, chunk: usize) -> Ranges {
    Ranges { len, chunk }
}

impl Share for Ranges {
    type Item = Range<usize>;

    fn tasks(&self) -> usize {
        self.len.div_ceil(self.chunk)
    }

    unsafe fn take(&self, task: usize) -> Range<usize> {
        task * self.chunk..self.len.min((task + 1) * self.chunk)
    }
}

pub(crate) struct Only<'a, W>(W, &'a [u32]);

/// The `chosen` tasks of some work, each with its number there. They must be in order.
pub(crate) fn only<W: Share>(work: W, chosen: &[u32]) -> Only<'_, W> {
    assert!(chosen.is_sorted_by(|a, b| a < b) && chosen.last().is_none_or(|&last| (last as usize) < work.tasks()));
    Only(work, chosen)
}

impl<W: Share> Share for Only<'_, W> {
    type Item = (usize, W::Item);

    fn tasks(&self) -> usize {
        self.1.len()
    }

    unsafe fn take(&self, task: usize) -> Self::Item {
        let number = self.1[task] as usize;
        // SAFETY: `only` has checked that the numbers are all different, and among the work's.
        (number, unsafe { self.0.take(number) })
    }
}

pub(crate) struct Chain<A, B>(A, B);

/// A task of the first work of a [`chain`], or of the second.
pub(crate) enum Either<A, B> {
    First(A),
    Second(B),
}

/// The tasks of two works that do not depend on each other, so that no barrier need part them.
pub(crate) fn chain<A: Share, B: Share>(first: A, second: B) -> Chain<A, B> {
    Chain(first, second)
}

impl<A: Share, B: Share> Share for Chain<A, B> {
    type Item = Either<A::Item, B::Item>;

    fn tasks(&self) -> usize {
        self.0.tasks() + self.1.tasks()
    }

    unsafe fn take(&self, task: usize) -> Self::Item {
        // SAFETY: each number stands for one task of one work, and is below that work's count.
        unsafe {
            match task.checked_sub(self.0.tasks()) {
                None => Either::First(self.0.take(task)),
                Some(task) => Either::Second(self.1.take(task)),
            }
        }
    }
}

macro_rules! zip {
    ($($part:ident $field:tt),*) => {
        impl<$($part: Share),*> Share for ($($part,)*) {
            type Item = ($($part::Item,)*);

            fn tasks(&self) -> usize {
                usize::MAX$(.min(self.$field.tasks()))*
            }

            unsafe fn take(&self, task: usize) -> Self::Item {
                // SAFETY: `task` is below every part's count, and each part gives it out once.
                unsafe { ($(self.$field.take(task),)*) }
            }
        }
    };
}

zip!(A 0, B 1);
zip!(A 0, B 1, C 2);
zip!(A 0, B 1, C 2, D 3);

/// A view of `slice` that all tasks may write to.
pub(crate) fn atomic(slice: &mut [u32]) -> &[AtomicU32] {
    const { assert!(align_of::<AtomicU32>() == align_of::<u32>()) };
    // SAFETY: the two types have one layout, and the exclusive borrow rules out any plain access meanwhile.
    unsafe { std::slice::from_raw_parts(slice.as_mut_ptr().cast(), slice.len()) }
}
