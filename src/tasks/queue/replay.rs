//! The queue's rules, played out on tasks whose times are known.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Order, rounds_of, share_of};

/// When the last of so many `workers` would finish, if claiming a task took no time.
pub(crate) fn makespan(seconds: &[f64], workers: usize, order: Order) -> f64 {
    let (deal, backwards) = order.of(seconds.len());
    let mut queues: Vec<_> = (0..workers).map(|worker| share_of(worker, workers, seconds.len())).collect();
    // The bits of numbers that are not negative are in the same order as the numbers.
    let mut idle: BinaryHeap<_> = (0..workers).map(|worker| Reverse((0_u64, worker))).collect();
    let mut end = 0.0_f64;
    while let Some(Reverse((since, worker))) = idle.pop() {
        let claim = |queue: usize| {
            if (queue == worker) != backwards { queues[queue].next() } else { queues[queue].next_back() }
        };
        let Some(place) = rounds_of(worker, workers).find_map(claim) else { break };
        let done = f64::from_bits(since) + seconds[deal.map_or(place, |deal| deal.task(place))];
        idle.push(Reverse((done.to_bits(), worker)));
        end = end.max(done);
    }
    end
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::super::{Deal, Order};

    fn makespan(seconds: &[f64], workers: usize, backwards: bool) -> f64 {
        super::makespan(seconds, workers, Order { deals: &[], backwards })
    }

    #[test]
    fn a_deal_begins_the_heavy_tasks_first() {
        let (weights, seconds) = ([1, 1, 1, 1, 1, 5], [1.0, 1.0, 1.0, 1.0, 1.0, 5.0]);
        let order = Order { deals: &[Deal::new(weights.into_iter(), 2)], backwards: false };
        assert_eq!([makespan(&seconds, 2, false), super::makespan(&seconds, 2, order)], [7.0, 5.0]);
    }

    #[test]
    fn workers_take_their_own_share_and_then_steal() {
        assert_eq!(makespan(&[1.0; 8], 1, false), 8.0);
        assert_eq!(makespan(&[1.0; 8], 3, false), 3.0);
        assert_eq!(makespan(&[1.0, 5.0], 64, false), 5.0);
        // The second worker takes over the first's 4 at the time 2; backwards, its 3.
        assert_eq!(makespan(&[3.0, 4.0, 1.0, 1.0], 2, false), 6.0);
        assert_eq!(makespan(&[3.0, 4.0, 1.0, 1.0], 2, true), 5.0);
    }
}
