//! Keeps the [marks](crate::geometry::Mark) of immovable colliders up to date. It runs after the sort, and only after
//! an edit.
//!
//! A static collider's neighbours are all other static ones, and a kinematic collider's are the rest of its body. Marks
//! depend on those alone, never on the order of edits, so a world that is loaded gets the same.

use rstar::RTree;

use super::broadphase::{Entry, Statics, entry};
use crate::geometry::{Aabb, Family, Marker, Placed, seam_gap};
use crate::profile::zone;
use crate::store::{Flags, Image, Store, Wrap};
use crate::tasks::{Scheduler, chunks};
use crate::tuning::SEAM_ANGLE;

/// A collider with more neighbours is left unmarked, so that a heap on one spot costs no more than linear time.
const MAX_NEIGHBOURS: usize = 1024;
/// Colliders for one task.
const CHUNK: usize = 256;

/// Notes the neighbours of a static body that has come, or is about to go.
pub(super) fn note_edit(store: &mut Store, statics: &Statics, wrap: Wrap, body: u32) {
    let (root, mut stale) = (store.root_of(body), Vec::new());
    for slot in store.colliders(root).filter(|&slot| has_faces(store, slot)) {
        // An overlap across an edge is decided by rounding on one side or the other, so look a little wider.
        let around = bounds(store, slot).grown(wrap.period.max_element() as f32 * Aabb::ROUNDING);
        stale.extend(near(&statics.tree, around, wrap).map(|(other, _)| other as u32));
    }
    store.edit().covers.stale_slots.append(&mut stale);
}

/// Marks what the edits since the last call bear on. No static collider is pending.
pub(super) fn update(scheduler: &Scheduler, store: &mut Store, statics: &Statics, wrap: Wrap) {
    if store.catalog.covers.new_bodies.is_empty() && store.catalog.covers.stale_slots.is_empty() {
        return;
    }
    let covers = &mut store.edit().covers;
    let (mut bodies, mut slots) = (std::mem::take(&mut covers.new_bodies), std::mem::take(&mut covers.stale_slots));
    bodies.sort_unstable();
    bodies.dedup();
    bodies.retain(|&body| store.catalog.bodies.is_live(body));
    // A slot may have gone to a sleeper since.
    slots.retain(|&slot| store.flags(slot as usize).has(Flags::STATIC));
    for root in bodies.into_iter().map(|body| store.root_of(body)).collect::<Vec<_>>() {
        let own = store.colliders(root).map(|slot| slot as u32);
        if store.flags(root).has(Flags::STATIC) {
            slots.extend(own);
        } else if store.flags(root).has(Flags::KINEMATIC) && store.catalog.collider[root].next != 0 {
            let own: Vec<_> = own.collect();
            let boxes = own.iter().map(|&slot| entry(bounds(store, slot as usize), slot));
            mark(scheduler, store, &own, &RTree::bulk_load(boxes.collect()), Wrap::default());
        }
    }
    slots.sort_unstable();
    slots.dedup();
    mark(scheduler, store, &slots, &statics.tree, wrap);
}

fn mark(scheduler: &Scheduler, store: &mut Store, slots: &[u32], tree: &RTree<Entry>, wrap: Wrap) {
    let (mut found, shared) = (vec![None; slots.len()], &*store);
    scheduler.run(zone!("mark seams"), chunks(&mut found, CHUNK), |chunk, found| {
        let (store, mut marker, mut neighbours) = (shared, Marker::default(), Vec::new());
        let slots = slots[chunk * CHUNK..].iter().map(|&slot| slot as usize);
        for (found, slot) in found.iter_mut().zip(slots).filter(|&(_, slot)| has_faces(store, slot)) {
            let shape = placed(store, slot);
            let neighbour = |(other, image): (usize, Image)| {
                let [ours, theirs] = [slot, other].map(|slot| store.catalog.collider[slot].bounding_radius);
                let (mut placed, gap) = (placed(store, other), seam_gap(ours, theirs));
                placed.position -= wrap.shift(image);
                let meets = placed.position.distance(shape.position) <= f64::from(ours + theirs + 2.0 * gap);
                // Outlines stand for surfaces only if they are swollen alike.
                let joins = meets && (placed.radius - shape.radius).abs() <= gap;
                (joins && (other, image) != (slot, Image::ZERO) && can_cover(store, other, slot))
                    .then_some((placed, gap))
            };
            neighbours.clear();
            neighbours.extend(near(tree, bounds(store, slot), wrap).filter_map(neighbour).take(MAX_NEIGHBOURS + 1));
            if neighbours.len() <= MAX_NEIGHBOURS {
                *found = marker.mark(&shape, &neighbours);
            }
        }
    });
    let catalog = store.edit();
    slots.iter().zip(found).for_each(|(&slot, marks)| catalog.set_marks(slot as usize, marks));
}

/// The entries that `aabb` overlaps, each with the image in which it does.
fn near(tree: &RTree<Entry>, aabb: Aabb, wrap: Wrap) -> impl Iterator<Item = (usize, Image)> {
    wrap.images().flat_map(move |image| {
        let found = tree.locate_in_envelope_intersecting(aabb.shifted(wrap.box_shift(image)).envelope());
        found.map(move |entry| (entry.data as usize, image))
    })
}

fn has_faces(store: &Store, slot: usize) -> bool {
    store.flags(slot).family() != Family::Circle && !store.flags(slot).has(Flags::SENSOR | Flags::SET_ASIDE)
}

/// Whether `other` stops all that `slot` would.
fn can_cover(store: &Store, other: usize, slot: usize) -> bool {
    let collider = |slot: usize| &store.catalog.collider[slot];
    let same_side = |side| {
        collider(other).body == collider(slot).body
            || store.solid_side(slot).is_some_and(|ours| ours.distance(side) < SEAM_ANGLE)
    };
    has_faces(store, other)
        && store.filter(other).includes(store.filter(slot))
        && (collider(other).body == collider(slot).body || store.catalog.notes(collider(other).body).ignored.is_empty())
        && store.solid_side(other).is_none_or(same_side)
}

/// A kinematic collider is seen in its body's frame, where it never moves.
fn placed(store: &Store, slot: usize) -> Placed<'_> {
    if store.flags(slot).has(Flags::STATIC) {
        return store.placed(slot);
    }
    let local = store.catalog.detail(slot);
    Placed { position: local.position, turn: local.turn.as_vec2(), ..store.placed(slot) }
}

fn bounds(store: &Store, slot: usize) -> Aabb {
    let radius = store.catalog.collider[slot].bounding_radius;
    let tight = if store.flags(slot).has(Flags::STATIC) { store.fat_aabb(slot) } else { placed(store, slot).bounds() };
    tight.grown(seam_gap(radius, radius))
}
