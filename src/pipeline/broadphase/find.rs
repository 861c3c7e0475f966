//! The search for new pairs: each tile's tree descends against itself, its neighbours and the static tree.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::Vec2;

use super::affinity::Affinities;
use super::descent::{Descent, StaticCache};
use super::pairs::NewPair;
use super::tree::TileTree;
use super::{Entry, Statics, Tree};
use crate::geometry::{Aabb, Flight, Node};
use crate::simd::{BATCH, Lanes, prefetch, set_bits};
use crate::store::{Era, Image, Store, Wrap};

/// Pairs that a tile may find between two looks at the world's total.
const TALLY_PERIOD: usize = 1 << 14;

/// A tree of no more static colliders than this, or no more tilted ones, is quicker to ask than to remember.
const FEW_STATICS: [usize; 2] = [256, 16];
const EVERY: u32 = (1 << BATCH) - 1;

/// What one tile found.
#[derive(Clone, Default)]
pub(super) struct Found {
    pub here: Vec<NewPair>,
    /// With the region that each belongs to.
    pub elsewhere: Vec<(u32, NewPair)>,
    /// Pairs of leaves that were looked into.
    pub visits: u64,
    /// Overlapping slots, not yet filtered.
    candidates: Vec<[u32; 2]>,
    tallied: usize,
    /// By leaf; empty while the static tree is small.
    static_cache: Vec<StaticCache>,
}

impl Found {
    pub fn prefetch(&self) {
        prefetch(&self.static_cache);
    }

    pub fn prefetch_statics(&self) {
        self.static_cache.iter().for_each(StaticCache::prefetch);
    }

    /// Call when the static tree is no longer the one that was asked.
    pub fn forget(&mut self) {
        self.static_cache.iter_mut().for_each(StaticCache::forget);
    }
}

pub(super) struct Finder<'a> {
    pub store: &'a Store,
    pub tree: &'a Tree,
    pub statics: &'a Statics,
    /// The boxes of those that no search has seen yet, unless it is to look at everything.
    pub new_statics: &'a [Aabb],
    pub affinities: &'a Affinities,
    pub wrap: Wrap,
    /// Look at colliders that have not moved, too.
    pub everything: bool,
    /// So few colliders have moved that each looks around for itself, and leaves do not meet as wholes.
    pub few: bool,
    /// Pairs in the world so far. The search gives up beyond `limit`.
    pub total: &'a AtomicUsize,
    pub limit: usize,
}

/// One of two leaves that are tested against each other.
#[derive(Clone, Copy)]
struct Leaf<'a> {
    first: usize,
    fat: &'a Node,
    previous: &'a Node,
    bounds: Aabb,
    moved: u32,
    /// If any of its colliders drifts, or did.
    drifting: Option<(&'a TileTree, usize)>,
}

impl Leaf<'_> {
    #[inline(always)]
    fn flight(&self) -> Flight<f32> {
        self.drifting.map_or_else(|| Flight::at_rest(self.bounds), |(tile, leaf)| tile.flights[leaf])
    }
}

impl Finder<'_> {
    #[inline(always)]
    pub fn search_tile<L: Lanes>(&self, l: L, number: usize, found: &mut Found) {
        found.here.clear();
        found.elsewhere.clear();
        (found.visits, found.tallied) = (0, 0);
        let (tile, layout) = (&self.tree.tiles[number], self.store.layout());
        if self.few && tile.moves as usize > layout.tile_leaves() / 2 {
            let slots = layout.tile_slots(number);
            prefetch(&self.store.fat[slots.start / BATCH..slots.end / BATCH]);
            prefetch(&self.store.previous[slots.start / BATCH..slots.end / BATCH]);
        }
        for image in self.wrap.forward_images() {
            let bounds = tile.bounds.shifted(self.wrap.box_shift(image));
            for (group, node) in self.tree.top.iter().enumerate() {
                for other in set_bits(node.overlapping(l, bounds)).map(|lane| group * BATCH + lane) {
                    if !self.affinities.tile(number).may_meet(self.affinities.tile(other)) {
                        continue;
                    }
                    let moved = self.everything || tile.any_moved() || self.tree.tiles[other].any_moved();
                    let within_limit = if self.few && image == Image::ZERO {
                        !tile.any_moved() || self.look_around(l, [number, other], found)
                    } else {
                        !moved
                            || (other < number && image == Image::ZERO)
                            || self.meet_tiles(l, [number, other], image, found)
                    };
                    if !within_limit {
                        return;
                    }
                }
            }
        }
        if (self.everything || tile.any_moved() || !self.new_statics.is_empty()) && !self.meet_statics(l, number, found)
        {
            return;
        }
        self.tally(found, 0);
    }

    #[inline(always)]
    fn leaf(&self, tile: usize, leaf: usize) -> Leaf<'_> {
        let (first, tile) = (self.store.layout().tile_slots(tile).start + leaf * BATCH, &self.tree.tiles[tile]);
        let moved = if self.everything { u16::MAX } else { tile.moved[leaf] };
        let (fat, previous) = (&self.store.fat[first / BATCH], &self.store.previous[first / BATCH]);
        Leaf {
            first,
            fat,
            previous,
            bounds: tile.leaf_box(leaf),
            moved: moved.into(),
            drifting: tile.is_drifting(leaf).then_some((tile, leaf)),
        }
    }

    /// Has each moved collider of one tile descend another. A pair of two moved colliders is left to the earlier.
    #[inline(always)]
    fn look_around<L: Lanes>(&self, l: L, [ours, theirs]: [usize; 2], found: &mut Found) -> bool {
        let (tile, other, mut visits) = (&self.tree.tiles[ours], &self.tree.tiles[theirs], 0);
        for branch in set_bits(tile.root.overlapping(l, other.bounds)) {
            let stirred =
                (0..BATCH).fold(0, |bits, lane| bits | u32::from(tile.moved[branch * BATCH + lane] != 0) << lane);
            for number in set_bits(tile.branches[branch].overlapping(l, other.bounds) & stirred) {
                let leaf = self.leaf(ours, branch * BATCH + number);
                let affinity = self.affinities.leaf(ours, branch * BATCH + number);
                for lane in set_bits(leaf.moved) {
                    let aabb = leaf.fat.get(lane);
                    for branch in
                        set_bits(self.affinities.among_branches(theirs, other.root.overlapping(l, aabb), affinity))
                    {
                        let near = other.branches[branch].overlapping(l, aabb);
                        for number in set_bits(self.affinities.among_leaves(theirs, branch, near, affinity)) {
                            let two = self.leaf(theirs, branch * BATCH + number);
                            let open = if leaf.first < two.first { EVERY } else { !two.moved };
                            if leaf.drifting.or(two.drifting).is_some() {
                                self.meet_flying(l, &leaf, 1 << lane, None, &two, open, &mut found.candidates);
                            } else {
                                meet_leaves(l, &leaf, 1 << lane, None, &two, open, &mut found.candidates);
                            }
                            visits += 1;
                        }
                    }
                }
            }
            if !self.accept(ours, Image::ZERO, found) {
                return false;
            }
        }
        found.visits += visits / 2;
        true
    }

    /// Returns false if the world has too many pairs.
    #[inline(always)]
    fn meet_tiles<L: Lanes>(&self, l: L, [ours, theirs]: [usize; 2], image: Image, found: &mut Found) -> bool {
        let (other, shift) = (&self.tree.tiles[theirs], self.wrap.box_shift(image));
        let (in_place, within) = (image == Image::ZERO, ours == theirs && image == Image::ZERO);
        for number in 0..self.store.layout().tile_leaves() {
            let bounds = self.tree.tiles[ours].leaf_box(number).shifted(shift);
            if !bounds.overlaps(other.bounds) {
                continue;
            }
            // Inside a tile, a leaf looks only at itself and at later ones.
            let (leaf, earliest) = (self.leaf(ours, number), if within { number } else { 0 });
            let affinity = self.affinities.leaf(ours, number);
            let branches = other.root.overlapping(l, bounds) & u32::MAX << (earliest / BATCH);
            for branch in set_bits(self.affinities.among_branches(theirs, branches, affinity)) {
                let later = u32::MAX << earliest.saturating_sub(branch * BATCH);
                let near = other.branches[branch].overlapping(l, bounds) & later;
                for lane in set_bits(self.affinities.among_leaves(theirs, branch, near, affinity)) {
                    let neighbour = self.leaf(theirs, branch * BATCH + lane);
                    if leaf.moved | neighbour.moved == 0 {
                        continue;
                    }
                    found.visits += 1;
                    if leaf.drifting.or(neighbour.drifting).is_some() {
                        let shift = (!in_place).then_some(shift);
                        let open = if in_place && leaf.first == neighbour.first { 0 } else { EVERY };
                        self.meet_flying(l, &leaf, EVERY, shift, &neighbour, open, &mut found.candidates);
                    } else if !in_place {
                        meet_leaves(l, &leaf, EVERY, Some(shift), &neighbour, EVERY, &mut found.candidates);
                    } else if leaf.first == neighbour.first {
                        meet_leaves(l, &leaf, leaf.moved, None, &leaf, !leaf.moved, &mut found.candidates);
                    } else {
                        meet_neighbours(l, &leaf, &neighbour, &mut found.candidates);
                    }
                }
            }
            if !self.accept(ours, image, found) {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn meet_statics<L: Lanes>(&self, l: L, tile: usize, found: &mut Found) -> bool {
        let (mut descent, leaves) = (Descent::new(&self.statics.tree), self.store.layout().tile_leaves());
        let are_many = self.statics.tree.size() > FEW_STATICS[0] || self.statics.tilted > FEW_STATICS[1];
        let remember = !self.everything && !self.wrap.is_on() && are_many;
        if remember {
            found.static_cache.resize(leaves, StaticCache::UNKNOWN);
            for &aabb in self.new_statics {
                for cache in &mut found.static_cache {
                    if cache.would_hold(l, aabb) {
                        cache.forget();
                    }
                }
            }
        } else {
            found.forget();
        }
        for image in self.wrap.images() {
            let shift = self.wrap.box_shift(image);
            for number in 0..leaves {
                let mut leaf = self.leaf(tile, number);
                let is_news = self.new_statics.iter().any(|aabb| aabb.shifted(shift).overlaps(leaf.bounds));
                let remember = remember && !is_news;
                leaf.moved |= if is_news { EVERY } else { 0 };
                if remember && leaf.moved != 0 {
                    found.static_cache[number].arrivals(
                        l,
                        self.store,
                        &mut descent,
                        leaf.first,
                        leaf.moved,
                        &mut found.candidates,
                    );
                }
                descent.start(if remember { 0 } else { leaf.moved });
                while let Some((&Entry { data: entry, band, .. }, bits)) = descent.next(l, leaf.fat, leaf.moved, shift)
                {
                    let old = leaf.previous.reaching(l, self.store.previous_aabb(entry as usize).shifted(shift), band);
                    found.candidates.extend(set_bits(bits & !old).map(|lane| [entry, (leaf.first + lane) as u32]));
                }
                // The static tree's shape depends on its history, which must not show.
                found.candidates.sort_unstable();
                if !self.accept(tile, image, found) {
                    return false;
                }
            }
        }
        true
    }

    /// What [`meet_leaves`] does, for leaves of which one drifts.
    #[inline(always)]
    #[allow(clippy::too_many_arguments)]
    fn meet_flying<L: Lanes>(
        &self,
        l: L,
        one: &Leaf,
        chosen: u32,
        shift: Option<Vec2>,
        two: &Leaf,
        open: u32,
        candidates: &mut Vec<[u32; 2]>,
    ) {
        let (same, by) = (one.first == two.first && shift.is_none(), shift.unwrap_or_default());
        if shift.is_none() && !one.flight().meets(&two.flight()) {
            return;
        }
        let ours = self.store.flights(l, Era::Now, one.first, by);
        let chosen = chosen & ours.meeting(l, two.flight());
        if chosen == 0 {
            return;
        }
        let (theirs, mut near) = (self.store.flights(l, Era::Now, two.first, Vec2::ZERO), [0; BATCH]);
        for lane in set_bits(chosen) {
            let open = if same { open | !1 << lane } else { open };
            near[lane] =
                two.fat.overlapping(l, one.fat.get(lane).shifted(by)) & theirs.meeting(l, ours.get(lane)) & open;
        }
        if near == [0; BATCH] {
            return;
        }
        let ours = self.store.flights(l, Era::Previous, one.first, by);
        let theirs = self.store.flights(l, Era::Previous, two.first, Vec2::ZERO);
        for lane in set_bits(chosen).filter(|&lane| near[lane] != 0) {
            let old =
                two.previous.overlapping(l, one.previous.get(lane).shifted(by)) & theirs.meeting(l, ours.get(lane));
            let pair = |other: usize| [(one.first + lane) as u32, (two.first + other) as u32];
            candidates.extend(set_bits(near[lane] & !old).map(pair));
        }
    }

    /// Turns the candidates that may meet into pairs.
    #[inline(always)]
    fn accept(&self, tile: usize, image: Image, found: &mut Found) -> bool {
        for &slot in found.candidates.as_flattened() {
            prefetch(&self.store.catalog.collider[slot as usize..=slot as usize]);
        }
        if self.store.catalog.joints.len() > 0 {
            self.store.catalog.prefetch_joints(found.candidates.as_flattened());
        }
        for [shifted, other] in found.candidates.drain(..).map(|slots| slots.map(|slot| slot as usize)) {
            if self.store.should_collide(shifted, other) {
                let pair = NewPair::new(self.store, shifted, image, other);
                match pair.region(self.store) {
                    region if region == tile => found.here.push(pair),
                    region => found.elsewhere.push((region as u32, pair)),
                }
            }
        }
        self.tally(found, TALLY_PERIOD)
    }

    #[inline(always)]
    fn tally(&self, found: &mut Found, period: usize) -> bool {
        let new = found.here.len() + found.elsewhere.len() - found.tallied;
        if new < period {
            return true;
        }
        found.tallied += new;
        self.total.fetch_add(new, Relaxed) + new <= self.limit
    }
}

/// Goes through as few colliders as will find all: those of one side that are near the other, or the moved ones of
/// both.
#[inline(always)]
fn meet_neighbours<L: Lanes>(l: L, one: &Leaf, two: &Leaf, candidates: &mut Vec<[u32; 2]>) {
    let (near, far) = (one.fat.overlapping(l, two.bounds), two.fat.overlapping(l, one.bounds));
    let ways = [(near, 0), (0, far), (near & one.moved, far & two.moved)];
    let (ours, theirs) =
        ways.into_iter().min_by_key(|(ours, theirs)| ours.count_ones() + theirs.count_ones()).unwrap_or_default();
    meet_leaves(l, one, ours, None, two, EVERY, candidates);
    meet_leaves(l, two, theirs, None, one, !ours, candidates);
}

/// Lists the new overlaps of the `chosen` colliders of `one` with the `open` ones of `two`. Within one leaf, all
/// colliders after a chosen one are open to it too.
#[inline(always)]
fn meet_leaves<L: Lanes>(
    l: L,
    one: &Leaf,
    chosen: u32,
    shift: Option<Vec2>,
    two: &Leaf,
    open: u32,
    candidates: &mut Vec<[u32; 2]>,
) {
    let same = one.first == two.first && shift.is_none();
    for lane in set_bits(chosen) {
        let (mut fat, mut previous) = (one.fat.get(lane), one.previous.get(lane));
        if let Some(shift) = shift {
            (fat, previous) = (fat.shifted(shift), previous.shifted(shift));
        }
        let open = if same { open | !1 << lane } else { open };
        for other in set_bits(two.fat.overlapping(l, fat) & !two.previous.overlapping(l, previous) & open) {
            candidates.push([(one.first + lane) as u32, (two.first + other) as u32]);
        }
    }
}
