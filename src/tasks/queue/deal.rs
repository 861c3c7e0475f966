//! Which tasks each worker starts with.
//!
//! A run of neighbouring tiles is best for the caches, and stealing evens out long runs. Where each worker has only a
//! few, a heavy one that is begun late holds all up. Then they are dealt round by weight, the heaviest first (Graham, 1969).

use std::cmp::Reverse;
use std::ops::Range;

/// Beyond so many tasks for each worker, they stay in order.
const FEW: usize = 4;
/// They do too unless the heaviest run weighs more than the mean by this factor.
const UNEVEN: f64 = 1.25;
/// Weights count in such parts of the greatest, so that a tile seldom changes hands.
const GRADES: usize = 16;

/// The task at each place of the queues. It holds each number below its length once.
#[derive(Default)]
pub(crate) struct Deal(Vec<u32>);

impl Deal {
    /// Empty unless it pays.
    pub fn new(weights: impl ExactSizeIterator<Item = usize>, workers: usize) -> Self {
        let tasks = weights.len();
        if workers == 1 || tasks <= workers || tasks > FEW * workers {
            return Self::default();
        }
        let weights = Vec::from_iter(weights);
        let runs = (0..workers).map(|worker| weights[share_of(worker, workers, tasks)].iter().sum::<usize>());
        if (runs.clone().max().unwrap_or_default() * workers) as f64 <= runs.sum::<usize>() as f64 * UNEVEN {
            return Self::default();
        }
        let grade = weights.iter().max().unwrap_or(&0) / GRADES + 1;
        let mut ranked: Vec<_> = weights.iter().map(|weight| Reverse(weight / grade)).zip(0..).collect();
        ranked.sort_unstable();
        // Back and forth, so that the worker with the heaviest of one round gets the lightest of the next.
        let places = (0..tasks.div_ceil(workers)).flat_map(|round| {
            let worker = move |turn: usize| if round % 2 == 0 { turn } else { workers - 1 - turn };
            (0..workers).filter_map(move |turn| share_of(worker(turn), workers, tasks).nth(round))
        });
        let mut order = vec![0; tasks];
        places.enumerate().for_each(|(rank, place)| order[place] = ranked[rank].1);
        Self(order)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn task(&self, place: usize) -> usize {
        self.0[place] as usize
    }
}

/// The places that a worker's queue starts with.
pub(super) fn share_of(worker: usize, workers: usize, tasks: usize) -> Range<usize> {
    let first = |worker: usize| (worker as u64 * tasks as u64).div_ceil(workers as u64) as usize;
    first(worker)..first(worker + 1)
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::Deal;

    #[test]
    fn each_task_is_dealt_once_and_the_heavy_ones_first() {
        assert_eq!(Deal::new([10, 20, 30, 40, 50, 60].into_iter(), 2).0, [5, 2, 1, 4, 3, 0]);
        assert_eq!(Deal::new([10, 60, 20, 50, 30, 20].into_iter(), 2).len(), 0);
        for (workers, tasks) in
            (2..20).flat_map(|workers| (workers + 1..=4 * workers).map(move |tasks| (workers, tasks)))
        {
            let mut order = Deal::new((0..tasks).map(|task| if task == 0 { 9999 } else { task * 37 % 101 }), workers).0;
            order.sort_unstable();
            assert!(order.into_iter().eq(0..tasks as u32));
        }
    }
}
