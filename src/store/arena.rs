//! Records under generational keys.

use std::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};

use crate::paged::{Paged, Way};

/// An index that names nothing.
pub(crate) const NONE: u32 = u32::MAX;

/// Names one record, and no later one in the same place. All zeros never names any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Key {
    pub index: u32,
    pub generation: u32,
}

#[derive(Clone)]
pub(crate) struct Arena<T> {
    pub records: Paged<T>,
    /// Odd where the record is live.
    pub generations: Paged<u32>,
    pub free: Paged<u32>,
    pub live: usize,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { records: Paged::default(), generations: Paged::default(), free: Paged::default(), live: 0 }
    }
}

impl<T> Arena<T> {
    pub fn len(&self) -> usize {
        self.live
    }

    pub fn insert(&mut self, record: T) -> Key {
        self.live += 1;
        let Some(index) = self.free.pop() else {
            self.records.push(record);
            self.generations.push(1);
            return self.key(self.records.len() as u32 - 1);
        };
        self[index] = record;
        self.generations[index as usize] += 1;
        self.key(index)
    }

    pub fn remove(&mut self, index: u32) {
        debug_assert!(self.is_live(index));
        self.live -= 1;
        let generation = &mut self.generations[index as usize];
        *generation = generation.wrapping_add(1);
        // A place whose generations have run out is never used again.
        if *generation != 0 {
            self.free.push(index);
        }
    }

    /// Undoes the last [`Arena::insert`] that is not undone yet, so that its key is given out again.
    pub fn take_back(&mut self, index: u32) {
        self.live -= 1;
        self.generations[index as usize] -= 1;
        if self.generations[index as usize] == 0 {
            self.records.pop();
            self.generations.pop();
        } else {
            self.free.push(index);
        }
    }

    /// Keys that were given out may be given again.
    pub fn clear(&mut self) {
        self.records.truncate(0);
        self.generations.truncate(0);
        self.free.truncate(0);
        self.live = 0;
    }

    pub fn key(&self, index: u32) -> Key {
        Key { index, generation: self.generations[index as usize] }
    }

    pub fn holds(&self, key: Key) -> bool {
        key.generation % 2 == 1 && self.generations.get(key.index as usize) == Some(&key.generation)
    }

    pub fn is_live(&self, index: u32) -> bool {
        self.generations.get(index as usize).is_some_and(|generation| generation % 2 == 1)
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        (0..)
            .zip(self.generations.iter())
            .filter(|(_, generation)| *generation % 2 == 1)
            .map(|(index, &generation)| Key { index, generation })
    }
}

impl<T: Clone> Arena<T> {
    pub fn copy_from(&mut self, other: &Self, way: Way) {
        self.records.copy_from(&other.records, way);
        self.generations.copy_from(&other.generations, way);
        self.free.copy_from(&other.free, way);
        self.live = other.live;
    }
}

impl<T> Index<u32> for Arena<T> {
    type Output = T;

    fn index(&self, index: u32) -> &T {
        &self.records[index as usize]
    }
}

impl<T> IndexMut<u32> for Arena<T> {
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.records[index as usize]
    }
}
