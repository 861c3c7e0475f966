//! Sharing a call's worlds out among the threads.

use crate::pipeline::bundle::WORLDS;
use crate::profile::zone;
use crate::tasks::{Pool, chunks, each};
use crate::world::bulk::edits::each_row;
use crate::{Error, World};

/// Tasks for each thread, so that uneven worlds still share out evenly.
const TASKS_PER_THREAD: usize = 32;

/// The worlds with these indices, in their order.
pub(super) fn choose<'a>(all: &'a mut [World], indices: &[usize]) -> Result<Vec<&'a mut World>, Error> {
    let (count, mut left, mut chosen) = (all.len(), Vec::from_iter(all.iter_mut().map(Some)), Vec::new());
    let found = each_row(indices, |&index| {
        let missing = || Error::invalid("", format!("there is no world {index}: there are {count}, counted from 0"));
        let repeated = || Error::invalid("", format!("names world {index} a second time"));
        chosen.push(left.get_mut(index).ok_or_else(missing)?.take().ok_or_else(repeated)?);
        Ok(())
    });
    found.map(|()| chosen).map_err(|error| error.within("worlds"))
}

/// Runs `work` on every run of `width` items, with its number. The error is that of the first run that failed.
pub(super) fn share_out<T: Send>(
    pool: &Pool,
    items: &mut [T],
    width: usize,
    work: impl Fn(usize, &mut [T]) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    share_stretches(pool, items, width, |first, items| {
        (first..).zip(items.chunks_mut(width)).try_for_each(|(number, run)| work(number, run))
    })
}

/// Gives each task the number of its first run, and all its runs.
pub(super) fn share_stretches<T: Send>(
    pool: &Pool,
    items: &mut [T],
    width: usize,
    work: impl Fn(usize, &mut [T]) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    if items.is_empty() {
        return Ok(());
    }
    let runs = items.len() / width;
    // Whole bundles, unless a thread would then go without.
    let most = runs.div_ceil(pool.threads());
    let per_task = most.div_ceil(TASKS_PER_THREAD).next_multiple_of(WORLDS).min(most);
    let mut results = vec![Ok(()); runs.div_ceil(per_task)];
    pool.scheduler(results.len()).run(
        zone!("serve worlds"),
        (chunks(items, per_task * width), each(&mut results)),
        |task, (items, result)| *result = work(task * per_task, items),
    );
    results.into_iter().collect()
}
