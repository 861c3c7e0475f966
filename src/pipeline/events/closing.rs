//! The end of a step: each shard works out its events, and the lists are put together.

use super::shard::Changes;
use super::{Events, Hit, PairSets};
use crate::profile::zone;
use crate::store::Store;
use crate::tasks::{Inbox, Scheduler, chunks, each};

/// Events that one task copies.
const CHUNK: usize = 2048;

/// One shard's part of a step's events.
#[derive(Default)]
pub(crate) struct Part {
    pub(super) hits: Inbox<Hit>,
    sorted_hits: Vec<Hit>,
    touching: Changes,
    sensing: Changes,
}

/// `parts` has the hits of the step's passes. All of `events` is overwritten, but for the joints that broke.
pub(crate) fn close(
    scheduler: &Scheduler,
    store: &Store,
    sets: &mut PairSets,
    parts: &mut [Part],
    events: &mut Events,
) {
    sets.admit(scheduler, store);
    let work = (each(&mut sets.touching.shards), each(&mut sets.sensing.shards), each(parts));
    scheduler.run(zone!("close events"), work, |_, (touching, sensing, part)| {
        touching.close(store, &mut part.touching);
        sensing.close(store, &mut part.sensing);
        let hits = &mut part.sorted_hits;
        hits.clear();
        std::mem::swap(hits, part.hits.get());
        // They came in any order, so no tie may be left.
        let place = |hit: &Hit| [hit.point, hit.normal].map(|vector| vector.map(f64::to_bits));
        hits.sort_unstable_by(|one, two| {
            let by_bodies = (one.a, one.b).cmp(&(two.a, two.b));
            by_bodies.then_with(|| two.speed.total_cmp(&one.speed).then_with(|| place(one).cmp(&place(two))))
        });
        hits.dedup_by_key(|hit| (hit.a, hit.b));
    });
    for Part { touching, sensing, .. } in &mut *parts {
        sets.touching.park(&std::mem::take(&mut touching.parked));
        sets.sensing.park(&std::mem::take(&mut sensing.parked));
    }
    join(scheduler, parts, |part| &part.touching.began, &mut events.began);
    join(scheduler, parts, |part| &part.touching.ended, &mut events.ended);
    join(scheduler, parts, |part| &part.sensing.began, &mut events.entered);
    join(scheduler, parts, |part| &part.sensing.ended, &mut events.left);
    join(scheduler, parts, |part| &part.sorted_hits, &mut events.hits);
}

/// Puts one list of each part end to end.
fn join<T: Copy + Send + Sync>(scheduler: &Scheduler, parts: &[Part], list: fn(&Part) -> &[T], all: &mut Vec<T>) {
    let Some(&any) = parts.iter().find_map(|part| list(part).first()) else { return all.clear() };
    // Only what is beyond the last step's length is written twice.
    all.resize(parts.iter().map(|part| list(part).len()).sum(), any);
    scheduler.run(zone!("join events"), chunks(all, CHUNK), |chunk, all| {
        let items = parts.iter().flat_map(list).skip(chunk * CHUNK);
        all.iter_mut().zip(items).for_each(|(to, from)| *to = *from);
    });
}
