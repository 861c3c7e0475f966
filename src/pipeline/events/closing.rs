//! The end of a step: each shard works out its events, and the lists are put together.

use super::shard::Changes;
use super::{BodyPair, Events, Hit, PairSets, PartPair};
use crate::profile::zone;
use crate::store::Store;
use crate::tasks::{Inbox, Scheduler, chunks, each};

/// Events that one task copies.
const CHUNK: usize = 2048;

/// One shard's share of a step's events.
#[derive(Default)]
pub(crate) struct Share {
    pub(super) hits: Inbox<Hit>,
    sorted_hits: Vec<Hit>,
    touching: Changes<BodyPair>,
    sensing: Changes<BodyPair>,
    sensing_parts: Changes<PartPair>,
}

/// `shares` has the hits of the step's passes. All of `events` is overwritten, but for the joints that broke.
pub(crate) fn close(
    scheduler: &Scheduler,
    store: &Store,
    sets: &mut PairSets,
    shares: &mut [Share],
    events: &mut Events,
) {
    sets.admit(scheduler, store);
    let work = (
        each(&mut sets.touching.shards),
        each(&mut sets.sensing.shards),
        each(&mut sets.sensing_parts.shards),
        each(shares),
    );
    scheduler.run(zone!("close events"), work, |_, (touching, sensing, sensing_parts, share)| {
        touching.close(store, &mut share.touching);
        sensing.close(store, &mut share.sensing);
        sensing_parts.close(store, &mut share.sensing_parts);
        let hits = &mut share.sorted_hits;
        hits.clear();
        std::mem::swap(hits, share.hits.get());
        // They came in any order, so no tie may be left.
        let place = |hit: &Hit| ([hit.point, hit.normal].map(|vector| vector.map(f64::to_bits)), hit.parts);
        hits.sort_unstable_by(|one, two| {
            let by_bodies = (one.a, one.b).cmp(&(two.a, two.b));
            by_bodies.then_with(|| two.speed.total_cmp(&one.speed).then_with(|| place(one).cmp(&place(two))))
        });
        hits.dedup_by_key(|hit| (hit.a, hit.b));
    });
    for Share { touching, sensing, sensing_parts, .. } in &mut *shares {
        sets.touching.park(&std::mem::take(&mut touching.parked));
        sets.sensing.park(&std::mem::take(&mut sensing.parked));
        sets.sensing_parts.park(&std::mem::take(&mut sensing_parts.parked));
    }
    join(scheduler, shares, |share| &share.touching.began, &mut events.began);
    join(scheduler, shares, |share| &share.touching.ended, &mut events.ended);
    join(scheduler, shares, |share| &share.sensing.began, &mut events.entered);
    join(scheduler, shares, |share| &share.sensing.ended, &mut events.left);
    join(scheduler, shares, |share| &share.sensing_parts.began, &mut events.parts_entered);
    join(scheduler, shares, |share| &share.sensing_parts.ended, &mut events.parts_left);
    join(scheduler, shares, |share| &share.sorted_hits, &mut events.hits);
}

/// Puts one list of each share end to end.
fn join<T: Copy + Send + Sync>(scheduler: &Scheduler, shares: &[Share], list: fn(&Share) -> &[T], all: &mut Vec<T>) {
    let Some(&any) = shares.iter().find_map(|share| list(share).first()) else { return all.clear() };
    // Only what is beyond the last step's length is written twice.
    all.resize(shares.iter().map(|share| list(share).len()).sum(), any);
    scheduler.run(zone!("join events"), chunks(all, CHUNK), |chunk, all| {
        let items = shares.iter().flat_map(list).skip(chunk * CHUNK);
        all.iter_mut().zip(items).for_each(|(to, from)| *to = *from);
    });
}
