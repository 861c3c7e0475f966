//! Scratch memory that no single thread has to fill.

use bytemuck::Pod;

/// Plain zeros come from the system untouched. So they take no memory until they are used, and the tasks that use them
/// share the page faults.
#[derive(Clone, Default)]
pub(crate) struct Zeros(Vec<u32>);

impl Zeros {
    /// The same items as before, or all zeros if there were too few.
    #[inline]
    pub fn get<T: Pod>(&mut self, len: usize) -> &mut [T] {
        // One more, to align them.
        let words = (len + 1) * size_of::<T>() / size_of::<u32>();
        if self.0.len() < words {
            self.0 = Vec::new();
            self.0 = vec![0; words + words / 8];
        }
        &mut bytemuck::pod_align_to_mut(&mut self.0).1[..len]
    }
}
