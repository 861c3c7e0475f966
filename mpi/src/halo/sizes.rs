//! What follows from the sizes of the bodies.

use crate::ranks::Ranks;

/// A body is *wide* if it is this many times as large as the median dynamic one...
const WIDE: f32 = 8.0;
/// ...and among so many of the largest: of the static and kinematic ones, and of the dynamic ones.
const MOST_WIDE: [u64; 2] = [4096, 256];
/// Radii are counted by the bits above these, which makes eight bins from one size to its double.
const BIN_BITS: u32 = 20;
const BINS: usize = 1 << (31 - BIN_BITS);

#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    /// The radius of the median dynamic body.
    pub typical: f64,
    /// The least radius of a wide body, by whether it is free.
    wide: [f32; 2],
}

impl Sizes {
    /// From this rank's bodies: whether they are free, their radius, and how many are like that. Collective.
    pub fn new(ranks: &Ranks, bodies: impl Iterator<Item = (bool, f32, u64)>) -> Self {
        let mut counts = [[0; BINS]; 2];
        bodies.for_each(|(is_free, radius, count)| {
            counts[usize::from(is_free)][(radius.to_bits() >> BIN_BITS) as usize % BINS] += count
        });
        ranks.sum(counts.as_flattened_mut());
        // A radius that at most `count` bodies have or exceed.
        let beyond = |counts: &[u64; BINS], count: u64| {
            let mut passed = 0;
            let bin = counts.iter().rposition(|more| {
                passed += more;
                passed > count
            });
            f32::from_bits(bin.map_or(0, |bin| bin as u32 + 1) << BIN_BITS)
        };
        let typical = beyond(&counts[1], counts[1].iter().sum::<u64>() / 2);
        Self {
            typical: typical.into(),
            wide: [0, 1].map(|kind| beyond(&counts[kind], MOST_WIDE[kind]).max(WIDE * typical)),
        }
    }

    /// Such a body, a floor or a lid, would make its owner the neighbour of all.
    pub fn is_wide(&self, is_free: bool, radius: f32) -> bool {
        radius >= self.wide[usize::from(is_free)]
    }
}
