//! The memory of a region's lists. A sort can give a crowded region's number to a sparse one, so they must shrink too.

/// A list may always keep so many bytes more than it needs.
const SPARE_BYTES: usize = 16 << 10;

pub(crate) fn is_wasteful<T>(held: usize, needed: usize) -> bool {
    held > needed + needed / 4 + SPARE_BYTES / size_of::<T>()
}

/// Makes `items` at least `len` long. What they hold is about to be overwritten.
#[inline]
pub(crate) fn make_room<T: Clone + bytemuck::Zeroable>(items: &mut Vec<T>, len: usize) {
    if is_wasteful::<T>(items.len(), len) {
        *items = Vec::new();
    }
    if items.len() < len {
        items.resize(len, T::zeroed());
    }
}

/// Gives back what a list no longer needs, if that is much.
pub(crate) fn trim<T>(items: &mut Vec<T>) {
    if is_wasteful::<T>(items.capacity(), items.len() + items.len() / 4) {
        items.shrink_to_fit();
    }
}
