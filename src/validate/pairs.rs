//! Each listed pair is a real one, in the right list, once. That none is missing takes brute force to tell.

use super::islands::island_of;
use super::slots::live_slots;
use super::{Verdict, Visited, ensure};
use crate::geometry::Family;
use crate::pipeline::State;
use crate::pipeline::broadphase::{Broadphase, CLASSES, Pair};
use crate::pipeline::sleep::SleepingSet;
use crate::store::{Era, Flags, Image, Store, Wrap};

/// Two slots, the lower first, and the image in which it sees the other.
pub(super) type PairKey = (u32, u32, [i32; 2]);

pub(super) fn pair_key(a: u32, b: u32, image_of_b: Image) -> PairKey {
    if a < b { (a, b, image_of_b.into()) } else { (b, a, (-image_of_b).into()) }
}

pub(super) fn validate(store: &Store, broadphase: &Broadphase, sleeping: &SleepingSet, wrap: Wrap) -> Verdict {
    statics(store, &broadphase.new_statics)?;
    let (layout, mut keys) = (store.layout(), Vec::new());
    let slots = |pair: &Pair| [pair.a as usize, pair.b as usize];
    let is_wall = |slot: usize| slot < layout.base && store.flags(slot).has(Flags::STATIC);
    let mut check = |pair: &Pair, at_home: &dyn Fn(usize) -> bool| {
        let [a, b] = slots(pair);
        let placed = (at_home(a) && (at_home(b) || is_wall(b))) || (is_wall(a) && at_home(b));
        ensure!(placed, "the pair of slots {a} and {b} is in the wrong list");
        keys.push(pair_key(pair.a, pair.b, pair.image_of_b()));
        one(store, pair, wrap).map_err(|error| error.within(format_args!("the pair of slots {a} and {b}")))
    };

    ensure!(broadphase.lists.len() == layout.regions(), "lists of pairs and regions differ in number");
    for (region, list) in broadphase.lists.iter().enumerate() {
        ensure!(list.inbox.is_empty(), "region {region} has pairs in its inbox");
        for pair in &list.pairs {
            ensure!(slots(pair).iter().all(|&slot| slot < layout.end()), "a pair of region {region} is out of range");
            if pair.is_stale(store) {
                ensure!(
                    broadphase.has_stale_pairs && pair.class() < CLASSES.len(),
                    "a dead pair of region {region} stays"
                );
                // Its colliders may be gone, but the update still goes by its tag to tell where their boxes are.
                let mut marks = slots(pair).into_iter().zip([Pair::A_IMMOVABLE, Pair::B_IMMOVABLE]);
                let fits = marks.all(|(slot, immovable)| slot >= layout.base || pair.tag & immovable != 0);
                ensure!(fits, "a dead pair of region {region} has a tag that does not fit");
                continue;
            }
            check(pair, &|slot| slot >= layout.base)?;
            ensure!(region_of(store, slots(pair)) == region, "region {region} has a pair of another");
        }
    }
    for pair in &broadphase.woken_pairs {
        let (pending, [a, b]) = (store.pending(), slots(pair));
        ensure!(pending.contains(&a.max(b)), "a woken pair has no collider that is pending");
        if !pair.is_stale(store) {
            check(pair, &|slot| pending.contains(&slot))?;
        }
        ensure!(!layout.slots().contains(&a.min(b)), "a woken pair has a collider in a tile");
    }
    for (index, island) in (0..).zip(sleeping.islands.records.iter()) {
        for pair in &island.pairs {
            let inactive = slots(pair).iter().all(|&slot| slot < layout.base);
            ensure!(inactive && !pair.is_stale(store), "island {index} has a dead pair");
            check(pair, &|slot| island_of(store, slot) == index)?;
        }
    }
    keys.sort_unstable();
    ensure!(keys.windows(2).all(|two| two[0] != two[1]), "a pair is listed twice");
    Ok(())
}

pub(super) fn nearness(State { store, broadphase, sleeping, .. }: &State, wrap: Wrap) -> Verdict {
    let asleep = sleeping.islands.records.iter().flat_map(|island| &island.pairs);
    for pair in broadphase.lists.iter().flat_map(|list| &list.pairs).chain(&broadphase.woken_pairs).chain(asleep) {
        let is_sound = pair.is_stale(store) || pair.is_near(store, wrap, Era::Previous);
        ensure!(is_sound, "the pair of slots {} and {}: their boxes are apart", pair.a, pair.b);
    }
    Ok(())
}

/// A static collider has its own box for its previous one, unless no search has seen that box yet.
fn statics(store: &Store, new_statics: &[u32]) -> Verdict {
    let base = store.layout().base;
    let mut unseen = Visited::new(base);
    for slot in new_statics.iter().map(|&slot| slot as usize) {
        let is_new = slot < base && (store.flags(slot).has(Flags::STATIC) || store.previous_aabb(slot).is_empty());
        ensure!(is_new, "slot {slot} is not a new static collider");
        unseen.visit(slot);
    }
    for slot in live_slots(store).filter(|&slot| store.flags(slot).has(Flags::STATIC)) {
        let is_new = slot >= base || !unseen.visit(slot);
        let previous = store.previous_aabb(slot);
        let sound = if is_new { slot < base || previous.is_empty() } else { previous == store.fat_aabb(slot) };
        ensure!(sound, "static slot {slot} has another previous box");
    }
    Ok(())
}

fn one(store: &Store, pair: &Pair, wrap: Wrap) -> Verdict {
    let (a, b, image) = (pair.a as usize, pair.b as usize, pair.image_of_b());
    let [of_a, of_b] = [a, b].map(|slot| store.flags(slot));
    let either = of_a | of_b;
    ensure!(store.root(a) != store.root(b), "both are of one body");
    ensure!(either.has(Flags::DYNAMIC | Flags::SENSOR) && !either.has(Flags::SET_ASIDE), "they cannot meet");
    let class = match [of_a.family(), of_b.family()] {
        [high, low] if high < low => None,
        [Family::Circle, _] => Some(usize::from(!(of_a & of_b).has(Flags::DYNAMIC) || either.has(Flags::SENSOR))),
        // A rectangle meets a polygon as a polygon.
        [high, low] => CLASSES.iter().position(|&[one, two]| one == high && two >= low),
    };
    let marks = [
        (Pair::A_IMMOVABLE, !of_a.has(Flags::DYNAMIC)),
        (Pair::B_IMMOVABLE, !of_b.has(Flags::DYNAMIC)),
        (Pair::SENSOR, either.has(Flags::SENSOR)),
        (Pair::ONE_WAY, either.has(Flags::ONE_WAY)),
    ];
    let marked = marks.into_iter().all(|(bit, on)| (pair.tag & bit != 0) == on);
    ensure!(class == Some(pair.class()) && marked, "its tag does not fit them");
    ensure!(wrap.images().any(|previous| previous == image), "it crosses an edge that does not wrap");
    ensure!(pair.impulses.iter().chain(&pair.memory).all(|number| number.is_finite()), "its load is not finite");
    Ok(())
}

/// The smallest region that holds the dynamic roots; without any, the tile of the later root.
fn region_of(store: &Store, slots: [usize; 2]) -> usize {
    let roots = slots.map(|slot| store.root(slot));
    let [a, b] = roots.map(|root| store.flags(root).has(Flags::DYNAMIC).then_some(root));
    let last = roots[0].max(roots[1]);
    store.layout().region_of(a.or(b).unwrap_or(last), b.or(a).unwrap_or(last))
}
