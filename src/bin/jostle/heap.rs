//! The process's allocator. That is the program's to choose, so the library leaves it alone.

/// Has glibc give large lists pages of their own, which go back to the system when the list outgrows them.
///
/// Left alone, it keeps them for later. All regions' lists grow together and so cannot use each other's, and a heap
/// that forms ends with a tenth more memory.
pub fn return_outgrown_lists() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this sets a number in the allocator, under its lock. If it fails, nothing changes.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 10);
    }
}
