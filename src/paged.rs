//! An array that snapshots share, page by page.
//!
//! A step reads plain memory. Beside it, the array keeps the pages that it was last saved to or restored from, and notes
//! which it has written since. The pages hang in a tree whose unchanged branches are shared (path copying: Driscoll,
//! Sarnak, Sleator and Tarjan, 1989). So saving and restoring cost what has changed. An array that was never saved has
//! no pages.

use std::ops::{Bound, Deref, Index, IndexMut, Range, RangeBounds, RangeFrom, RangeFull};
use std::slice::SliceIndex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

const PAGE_BYTES: usize = 2048;
/// A branch has two to this power children...
const FAN_BITS: usize = 3;
/// ...and so many levels of them hold the largest world.
const LEVELS: usize = 8;

/// Which of two sides is the snapshot.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Way {
    Save,
    Restore,
}

/// It has no `DerefMut`, so that no write goes unnoted. The one in a snapshot is only ever restored from.
pub(crate) struct Paged<T> {
    /// In a snapshot, only those beyond the pages.
    items: Vec<T>,
    image: OnceLock<Box<Mutex<Image<T>>>>,
    /// The image has no item from here on, so a write there need not fetch it.
    imaged: AtomicUsize,
}

/// The first items of an array, as they once were.
#[derive(Clone)]
struct Image<T> {
    tree: Tree<T>,
    /// The pages that count. The tree may still hold later ones.
    pages: usize,
    /// Those written since, and the same by page.
    written: Vec<usize>,
    is_written: Vec<bool>,
}

#[derive(Clone)]
enum Tree<T> {
    Empty,
    Page(Arc<[T]>),
    Branch(Arc<[Tree<T>; 1 << FAN_BITS]>),
}

impl<T: Clone> Tree<T> {
    fn child(page: usize, level: usize) -> usize {
        (page >> (FAN_BITS * (level - 1))) % (1 << FAN_BITS)
    }

    fn get(&self, page: usize, level: usize) -> &[T] {
        match self {
            Self::Empty => &[],
            Self::Page(items) => items,
            Self::Branch(children) => children[Self::child(page, level)].get(page, level - 1),
        }
    }

    fn set(&mut self, page: usize, level: usize, items: &[T]) {
        match self {
            _ if level == 0 => *self = Self::Page(items.into()),
            Self::Branch(children) => Arc::make_mut(children)[Self::child(page, level)].set(page, level - 1, items),
            _ => {
                *self = Self::Branch(Arc::new([const { Self::Empty }; _]));
                self.set(page, level, items);
            }
        }
    }

    /// Lists the pages that two trees both have, and do not share. `path` leads to them.
    fn compare(&self, other: &Self, path: usize, differing: &mut Vec<usize>) {
        match (self, other) {
            (Self::Page(ours), Self::Page(theirs)) if !Arc::ptr_eq(ours, theirs) => differing.push(path),
            (Self::Branch(ours), Self::Branch(theirs)) if !Arc::ptr_eq(ours, theirs) => {
                for (child, (ours, theirs)) in ours.iter().zip(theirs.iter()).enumerate() {
                    ours.compare(theirs, path << FAN_BITS | child, differing);
                }
            }
            _ => {}
        }
    }
}

impl<T> Image<T> {
    fn new() -> Self {
        Self { tree: Tree::Empty, pages: 0, written: Vec::new(), is_written: Vec::new() }
    }

    fn note(&mut self, pages: Range<usize>) {
        for page in pages.start..pages.end.min(self.pages) {
            if !std::mem::replace(&mut self.is_written[page], true) {
                self.written.push(page);
            }
        }
    }

    /// Becomes a true image of so many pages.
    fn renew(&mut self, tree: Tree<T>, pages: usize) {
        self.written.drain(..).for_each(|page| self.is_written[page] = false);
        (self.tree, self.pages) = (tree, pages);
    }
}

impl<T> Paged<T> {
    /// Items in a page.
    const PAGE: usize = PAGE_BYTES.div_ceil(size_of::<T>()).next_power_of_two();

    fn image(&self) -> Option<MutexGuard<'_, Image<T>>> {
        self.image.get().map(|image| image.lock().unwrap_or_else(PoisonError::into_inner))
    }

    #[inline(always)]
    fn image_mut(&mut self) -> Option<&mut Image<T>> {
        self.image.get_mut().map(|image| image.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    #[inline(always)]
    fn note(&mut self, items: Range<usize>) {
        if items.start < *self.imaged.get_mut()
            && let Some(image) = self.image_mut()
        {
            image.note(items.start / Self::PAGE..items.end.div_ceil(Self::PAGE));
        }
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        (index < self.len()).then(|| &mut self[index])
    }

    /// All of it, for a caller that writes only to `indices`.
    pub fn scatter(&mut self, indices: impl Iterator<Item = usize>) -> &mut [T] {
        if self.image.get().is_some() {
            indices.for_each(|index| self.note(index..index + 1));
        }
        &mut self.items
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    pub fn pop(&mut self) -> Option<T> {
        self.forget_from(self.len().saturating_sub(1));
        self.items.pop()
    }

    pub fn drain_from(&mut self, first: usize) -> impl DoubleEndedIterator<Item = T> {
        self.forget_from(first);
        self.items.drain(first..)
    }

    pub fn truncate(&mut self, len: usize) {
        self.forget_from(len);
        self.items.truncate(len);
    }

    fn forget_from(&mut self, first: usize) {
        if let Some(image) = self.image_mut() {
            image.pages = image.pages.min(first / Self::PAGE);
        }
    }

    pub fn into_vec(self) -> Vec<T> {
        self.items
    }
}

impl<T: Clone> Paged<T> {
    #[inline]
    pub fn resize(&mut self, len: usize, item: T) {
        self.forget_from(len);
        self.items.resize(len, item);
    }

    /// Copies `other`, keeping this one's allocation.
    pub fn copy_from(&mut self, other: &Self, way: Way) {
        self.copy_lasting(other, way, other.len());
    }

    /// The same for an array of which only the first `lasting` items are worth sharing.
    pub fn copy_lasting(&mut self, other: &Self, way: Way, lasting: usize) {
        match way {
            Way::Save => other.save(self, lasting / Self::PAGE),
            Way::Restore => self.restore(other),
        }
    }

    fn save(&self, saved: &mut Self, pages: usize) {
        let mut tree = Tree::Empty;
        if pages > 0 {
            self.image.get_or_init(|| Box::new(Mutex::new(Image::new())));
        }
        if let Some(image) = self.image().as_deref_mut() {
            std::mem::swap(&mut tree, &mut image.tree);
            let written = image.written.iter().copied().filter(|&page| page < pages.min(image.pages));
            for page in written.chain(image.pages..pages) {
                tree.set(page, LEVELS, &self.items[page * Self::PAGE..][..Self::PAGE]);
            }
            image.renew(tree.clone(), pages);
            self.imaged.store(pages * Self::PAGE, Relaxed);
            image.is_written.resize(pages, false);
        }
        saved.adopt(tree, pages);
        saved.items.clear();
        saved.items.extend_from_slice(&self.items[pages * Self::PAGE..]);
    }

    fn restore(&mut self, saved: &Self) {
        let ((differing, common), (tree, pages)) = (self.compare(saved), saved.tree());
        for page in differing {
            self.items[page * Self::PAGE..][..Self::PAGE].clone_from_slice(tree.get(page, LEVELS));
        }
        self.items.truncate(common * Self::PAGE);
        (common..pages).for_each(|page| self.items.extend_from_slice(tree.get(page, LEVELS)));
        self.items.extend_from_slice(&saved.items);
        self.adopt(tree, pages);
        self.image_mut().into_iter().for_each(|image| image.is_written.resize(pages, false));
    }

    /// The items that restoring `saved` may change, in order. The last run is open at its end.
    pub fn changes(&self, saved: &Self) -> Vec<Range<usize>> {
        let (differing, common) = self.compare(saved);
        let runs = differing.into_iter().map(|page| page * Self::PAGE..(page + 1) * Self::PAGE);
        runs.chain(std::iter::once(common * Self::PAGE..usize::MAX)).collect()
    }

    /// How many pages both have, after those of them that may differ.
    fn compare(&self, saved: &Self) -> (Vec<usize>, usize) {
        let (tree, pages) = saved.tree();
        let Some(image) = self.image() else { return (Vec::new(), 0) };
        let (mut differing, common) = (image.written.clone(), pages.min(image.pages));
        image.tree.compare(&tree, 0, &mut differing);
        differing.retain(|&page| page < common);
        differing.sort_unstable();
        differing.dedup();
        (differing, common)
    }

    fn tree(&self) -> (Tree<T>, usize) {
        self.image().map_or((Tree::Empty, 0), |image| (image.tree.clone(), image.pages))
    }

    fn adopt(&mut self, tree: Tree<T>, pages: usize) {
        if pages > 0 {
            self.image.get_or_init(|| Box::new(Mutex::new(Image::new())));
        }
        if let Some(image) = self.image_mut() {
            image.renew(tree, pages);
        }
        self.imaged = (pages * Self::PAGE).into();
    }
}

impl<T: Clone> Clone for Paged<T> {
    fn clone(&self) -> Self {
        let image = self.image().map_or_else(OnceLock::new, |image| Box::new(Mutex::new(image.clone())).into());
        Self { items: self.items.clone(), image, imaged: self.imaged.load(Relaxed).into() }
    }
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Paged<T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, image: OnceLock::new(), imaged: 0.into() }
    }
}

impl<T> Extend<T> for Paged<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        self.items.extend(items);
    }
}

impl<T> Deref for Paged<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T, I: SliceIndex<[T]>> Index<I> for Paged<T> {
    type Output = I::Output;

    #[inline(always)]
    fn index(&self, index: I) -> &I::Output {
        &self.items[index]
    }
}

impl<T> IndexMut<usize> for Paged<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.note(index..index + 1);
        &mut self.items[index]
    }
}

macro_rules! index_runs {
    ($($run:ty),*) => {$(
        impl<T> IndexMut<$run> for Paged<T> {
            #[inline]
            fn index_mut(&mut self, run: $run) -> &mut [T] {
                let bound = |bound: Bound<&usize>| match bound {
                    Bound::Included(&index) | Bound::Excluded(&index) => Some(index),
                    Bound::Unbounded => None,
                };
                self.note(bound(run.start_bound()).unwrap_or(0)..bound(run.end_bound()).unwrap_or(self.len()));
                &mut self.items[run]
            }
        }
    )*};
}
index_runs!(Range<usize>, RangeFrom<usize>, RangeFull);

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    /// A plain vector gets the same calls.
    #[test]
    fn any_saved_state_comes_back_after_any_writes() {
        let mut seed = 1_u64;
        let mut below = |limit: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) as usize % limit
        };
        let mut arrays: [(Paged<_>, Vec<_>); 2] = Default::default();
        let mut ring: [(Paged<_>, Vec<_>); 4] = Default::default();
        for round in 0..5000 {
            let ((live, plain), (saved, truth)) = (&mut arrays[below(8) / 7], &mut ring[below(4)]);
            let (item, first) = ([round; 64], below(plain.len() + 1));
            let end = (first + below(9)).min(plain.len());
            match below(9) {
                0 => {
                    let len = below(400);
                    live.resize(len, item);
                    plain.resize(len, item);
                }
                1 => assert_eq!(live.pop(), plain.pop()),
                2 => {
                    live.push(item);
                    plain.push(item);
                }
                3 | 4 => {
                    live[first..end].fill(item);
                    plain[first..end].fill(item);
                }
                5 | 6 => {
                    saved.copy_lasting(live, Way::Save, if round % 2 == 0 { first } else { plain.len() });
                    truth.clone_from(plain);
                }
                _ => {
                    let changes = live.changes(saved);
                    let mut differing = (0..400).filter(|&index| plain.get(index) != truth.get(index));
                    assert!(differing.all(|index| changes.iter().any(|run| run.contains(&index))));
                    live.copy_from(saved, Way::Restore);
                    plain.clone_from(truth);
                }
            }
            assert!(live[..] == plain[..], "round {round}");
        }
    }
}
