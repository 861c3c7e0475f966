//! An allocator that counts for each thread, and refuses to hold more than 2 GB for one.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

const CAP: isize = 2_000_000_000;

#[derive(Clone, Copy)]
pub struct Reading {
    pub allocations: u64,
    /// Bytes.
    pub held: isize,
    pub peak: isize,
}

thread_local!(static READING: Cell<Reading> = const { Cell::new(Reading { allocations: 0, held: 0, peak: 0 }) });

pub fn reading() -> Reading {
    READING.get()
}

struct Meter;

#[global_allocator]
static METER: Meter = Meter;

// SAFETY: the system's allocator does all the work, or the request is refused. The counters never allocate.
unsafe impl GlobalAlloc for Meter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let before = reading();
        let held = before.held.saturating_add_unsigned(layout.size());
        if held > CAP {
            return std::ptr::null_mut();
        }
        READING.set(Reading { allocations: before.allocations + 1, held, peak: before.peak.max(held) });
        // SAFETY: the caller's promise is passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        READING.set(Reading { held: reading().held.saturating_sub_unsigned(layout.size()), ..reading() });
        // SAFETY: the caller's promise is passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}
