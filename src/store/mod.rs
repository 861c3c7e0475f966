//! The body store: one array for each property, indexed by *slot*.
//!
//! A slot holds one convex collider. A body's first collider is its *root collider*, or *root*, and carries its motion;
//! the other colliders of a compound follow their root. A handle names a body, never a slot, so slots can be sorted in
//! space. See [`Layout`] for their order.

mod arena;
mod bounds;
mod covers;
mod forces;
mod ids;
mod install;
mod joints;
mod layout;
mod notes;
mod records;
mod surfaces;
mod wrap;

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{DVec2, Vec2};

pub(crate) use arena::{Arena, Key, NONE};
pub(crate) use bounds::Era;
use covers::Covers;
pub(crate) use forces::Forces;
pub use ids::{BodyId, JointId, PartId};
pub(crate) use joints::{JointBits, JointPose, JointRecord, JointState, JointTraits};
pub(crate) use layout::{LEAF_FILL, Layout, MAX_BRANCHES};
pub(crate) use notes::{BodyNotes, Resumption};
pub(crate) use records::{BodyRecord, Collider, Detail, Flags, Frame, Inertia, ShapeData};
pub(crate) use wrap::{Image, Wrap};

use crate::geometry::{Aabb, Hulls, Node, Placed};
use crate::paged::{Paged, Way};
use crate::simd::{BATCH, Column, Row, prefetch, prefetch_at};
use crate::{Error, ErrorKind};

/// What a step changes, and the [`Catalog`] of what it does not.
#[derive(Clone, Default)]
pub(crate) struct Store {
    /// A root's centre of mass. `f64`, because `f32` has steps of 8 mm at 100 km.
    pub x: Paged<f64>,
    pub y: Paged<f64>,
    pub angle: Paged<f64>,
    /// A root's velocity, spin and inverse mass.
    pub motion: Paged<Row>,
    pub frame: Paged<Frame>,
    /// Seconds for which a root has been still.
    pub still: Paged<Column>,
    /// Boxes that hold each collider through the coming step. They are the leaves of the R-tree.
    pub fat: Paged<Node>,
    /// The boxes for which pairs were last found: a pair is listed exactly if these [are near](Self::are_near).
    pub previous: Paged<Node>,
    /// The displacement of a [fast collider](crate::geometry::Flight), or zero: with its box, and with its previous one.
    pub drift: Paged<Row>,
    /// False only if no awake collider has any, which lets a step leave them unread.
    pub has_drifts: bool,
    /// By joint index.
    pub joint_states: Vec<JointBits>,
    pub revision: Revision,
    pub catalog: Arc<Catalog>,
}

/// Counts the changes to one store. Whatever is derived from its slots keeps the count that it saw, and so knows
/// when it is out of date.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Revision {
    /// Some slot has been filled, emptied or moved, or a joint has come, gone or changed its kind.
    pub structure: u64,
    /// All slots may have moved.
    pub layout: u64,
    /// A joint has other settings.
    pub joints: u64,
}

/// What only edits and sorting change. Copies of a world share it until then.
#[derive(Clone, Default)]
pub(crate) struct Catalog {
    pub shape_data: Paged<ShapeData>,
    pub inertia: Paged<Inertia>,
    pub collider: Paged<Collider>,
    /// Category and mask.
    pub filter: Paged<[u64; 2]>,
    /// One more than the index of a collider's marks in `covers`, or zero.
    pub cover: Paged<u32>,
    pub covers: Covers,
    pub details: Arena<Detail>,
    pub hulls: Hulls,
    pub bodies: Arena<BodyRecord>,
    /// By body index, up to the last body that has had any.
    pub notes: Paged<Option<Arc<BodyNotes>>>,
    /// Each body's root, by body index.
    pub root_of: Paged<u32>,
    pub joints: Arena<JointRecord>,
    pub layout: Layout,
    /// The point of the world from which boxes are measured.
    pub box_origin: Vec2,
    /// The greatest inverse mass and inverse inertia that any body has had.
    pub lightest: [f32; 2],
    /// One past the last slot of the pending slots.
    pub used: usize,
    pub free_inactive: Paged<u32>,
    /// Colliders that are not inactive, those in the pending slots included.
    pub awake: usize,
    /// Every flag that any collider has had, which lets a step skip whole passes.
    pub seen: Flags,
    /// Sorts make a [`Layout::tiny`].
    pub tiny_tiles: bool,
    /// The world is one rank's share of a larger one. A file does not keep that.
    pub has_cut: bool,
}

impl Catalog {
    pub fn copy_from(&mut self, other: &Self, way: Way) {
        self.shape_data.copy_from(&other.shape_data, way);
        self.inertia.copy_from(&other.inertia, way);
        self.collider.copy_from(&other.collider, way);
        self.filter.copy_from(&other.filter, way);
        self.cover.copy_from(&other.cover, way);
        self.covers.copy_from(&other.covers, way);
        self.details.copy_from(&other.details, way);
        self.notes.copy_from(&other.notes, way);
        self.hulls.rows.copy_from(&other.hulls.rows, way);
        self.bodies.copy_from(&other.bodies, way);
        self.root_of.copy_from(&other.root_of, way);
        self.joints.copy_from(&other.joints, way);
        self.free_inactive.copy_from(&other.free_inactive, way);
        (self.hulls.free, self.layout, self.box_origin) = (other.hulls.free, other.layout, other.box_origin);
        (self.lightest, self.used, self.awake) = (other.lightest, other.used, other.awake);
        (self.seen, self.tiny_tiles, self.has_cut) = (other.seen, other.tiny_tiles, other.has_cut);
    }
}

/// Runs `$body` with `$column` bound to each plain array that is indexed by slot.
macro_rules! each_column {
    ($store:ident, $catalog:ident, |$column:ident| $body:expr) => {
        $crate::store::each_column!(@ $column, $body, $store.x, $store.y, $store.angle, $store.motion, $store.frame, $store.drift,
            $catalog.shape_data, $catalog.inertia, $catalog.collider, $catalog.filter, $catalog.cover)
    };
    (@ $column:ident, $body:expr, $($field:expr),*) => {{
        $({
            let $column = &mut $field;
            $body;
        })*
    }};
}
pub(crate) use each_column;

impl Store {
    pub fn new() -> Self {
        let mut store = Self::default();
        store.resize(BATCH);
        let catalog = store.edit();
        (catalog.used, catalog.layout.base) = (BATCH, BATCH);
        store
    }

    pub fn edit(&mut self) -> &mut Catalog {
        Arc::make_mut(&mut self.catalog)
    }

    #[inline]
    pub fn layout(&self) -> Layout {
        self.catalog.layout
    }

    /// Slots added or woken since the last step, not yet in their place.
    pub fn pending(&self) -> std::ops::Range<usize> {
        self.layout().end()..self.catalog.used
    }

    /// The static colliders that are not pending.
    pub fn static_slots(&self) -> impl Iterator<Item = u32> {
        (0..self.layout().base as u32).filter(|&slot| self.flags(slot as usize).has(Flags::STATIC))
    }

    /// How many tiles a sort would make now, at most.
    pub fn tiles_wanted(&self) -> usize {
        self.layout_for(0, self.catalog.awake).tiles
    }

    pub fn layout_for(&self, base: usize, colliders: usize) -> Layout {
        let layout = if self.catalog.tiny_tiles { Layout::tiny(base, colliders) } else { Layout::new(base, colliders) };
        Layout { has_cut: self.catalog.has_cut, ..layout }
    }

    /// Whether a sort would give back half of the tiles' slots.
    pub fn is_sparse(&self) -> bool {
        let (awake, layout) = (self.catalog.awake, self.layout());
        if self.catalog.tiny_tiles { self.tiles_wanted() < layout.tiles } else { 2 * awake + BATCH < layout.len() }
    }

    pub fn count_new_layout(&mut self) {
        self.revision.structure += 1;
        self.revision.layout += 1;
    }

    /// Copies all of `other` but its catalog, keeping this one's allocations.
    pub fn copy_from(&mut self, other: &Self, way: Way) {
        let Self { x, y, angle, motion, frame, still, fat, previous, drift, .. } = other;
        let inactive = other.layout().base;
        self.count_new_layout();
        self.x.copy_lasting(x, way, inactive);
        self.y.copy_lasting(y, way, inactive);
        self.angle.copy_lasting(angle, way, inactive);
        self.motion.copy_lasting(motion, way, inactive);
        self.frame.copy_lasting(frame, way, inactive);
        self.drift.copy_lasting(drift, way, inactive);
        self.still.copy_lasting(still, way, inactive / BATCH);
        self.fat.copy_lasting(fat, way, inactive / BATCH);
        self.previous.copy_lasting(previous, way, inactive / BATCH);
        self.has_drifts = other.has_drifts;
        self.joint_states.clone_from(&other.joint_states);
    }

    /// Asks for all that a step of a small world reads.
    pub fn prefetch(&self) {
        let (slots, leaves, catalog) = (self.layout().slots(), self.layout().leaves(), &*self.catalog);
        [&self.x, &self.y, &self.angle].into_iter().for_each(|column| prefetch(&column[slots.clone()]));
        prefetch(&self.motion[slots.clone()]);
        prefetch(&self.frame[slots.clone()]);
        prefetch(&self.still[leaves.clone()]);
        prefetch(&self.fat[leaves.clone()]);
        prefetch(&self.previous[leaves]);
        prefetch(&self.joint_states);
        if self.has_drifts {
            prefetch(&self.drift[slots.clone()]);
        }
        if Arc::strong_count(&self.catalog) == 1 {
            prefetch(&catalog.shape_data[slots.clone()]);
            prefetch(&catalog.inertia[slots.clone()]);
            prefetch(&catalog.collider[slots.clone()]);
            prefetch(&catalog.cover[slots]);
            prefetch(&catalog.joints.records);
        }
    }

    /// Asks for what a step reads of an inactive collider.
    #[inline]
    pub fn prefetch_inactive(&self, slot: usize) {
        let catalog = &*self.catalog;
        each_column!(@ column, prefetch_at(column, slot), &self.motion, &self.frame, &catalog.shape_data, &catalog.inertia, &catalog.collider, &catalog.cover);
        [&self.fat, &self.previous].into_iter().for_each(|boxes| prefetch_at(boxes, slot / BATCH));
    }

    /// Makes all columns long enough for `slots`, in whole batches.
    pub fn resize(&mut self, slots: usize) {
        let (catalog, batches) = (Arc::make_mut(&mut self.catalog), slots.div_ceil(BATCH));
        each_column!(self, catalog, |column| column.resize(batches * BATCH, Zeroable::zeroed()));
        self.still.resize(batches, Column::default());
        self.fat.resize(batches, Node::EMPTY);
        self.previous.resize(batches, Node::EMPTY);
    }

    /// Asks for one slot of every column, so that they all arrive at once.
    pub fn prefetch_slot(&self, slot: usize) {
        let catalog = &*self.catalog;
        each_column!(@ column, prefetch(&column[slot..=slot]), &self.x, &self.y, &self.angle, &self.motion, &self.frame, &self.drift, &catalog.shape_data, &catalog.inertia, &catalog.collider, &catalog.filter, &catalog.cover);
        [&self.fat, &self.previous].into_iter().for_each(|boxes| prefetch(&boxes[slot / BATCH..=slot / BATCH]));
        prefetch(&self.still[slot / BATCH..=slot / BATCH]);
    }

    /// An empty slot at the end of the pending slots.
    pub fn push_slot(&mut self) -> usize {
        let slot = self.catalog.used;
        if slot == self.x.len() {
            self.resize(slot + 1);
        }
        self.edit().used += 1;
        self.revision.structure += 1;
        slot
    }

    /// Drops the pending slots, which are empty by now.
    pub fn drop_pending(&mut self) {
        debug_assert!(self.pending().all(|slot| !self.flags(slot).has(Flags::LIVE)));
        let end = self.layout().end();
        self.edit().used = end;
        self.resize(end);
    }

    /// Empties slots. With no previous box, their pairs go at the next broadphase even if they are filled again.
    fn clear_slots(&mut self, slots: impl IntoIterator<Item = usize>) {
        self.revision.structure += 1;
        let catalog = Arc::make_mut(&mut self.catalog);
        for slot in slots {
            each_column!(self, catalog, |column| column[slot] = Zeroable::zeroed());
            self.still[slot / BATCH].0[slot % BATCH] = 0.0;
            self.fat[slot / BATCH].set(slot, Aabb::EMPTY);
            self.previous[slot / BATCH].set(slot, Aabb::EMPTY);
            if slot < catalog.layout.base {
                catalog.free_inactive.push(slot as u32);
            } else {
                catalog.awake -= 1;
            }
        }
    }

    /// Moves whole bodies into empty slots. `moves` is sorted by the slot that is left.
    pub fn relocate(&mut self, moves: &[[u32; 2]]) {
        debug_assert!(moves.is_sorted() && moves.iter().all(|&[_, to]| !self.flags(to as usize).has(Flags::LIVE)));
        let (catalog, slots) =
            (Arc::make_mut(&mut self.catalog), || moves.iter().map(|slots| slots.map(|slot| slot as usize)));
        // A column at a time, so that many slots are on their way from memory at once.
        each_column!(self, catalog, |column| slots().for_each(|[from, to]| column[to] = column[from]));
        for [from, to] in slots() {
            let (shape_data, collider) = (&mut catalog.shape_data[to], &mut catalog.collider[to]);
            if shape_data.root as usize == from {
                (shape_data.root, catalog.root_of[collider.body as usize]) = (to as u32, to as u32);
            } else {
                shape_data.root = moved_to(moves, shape_data.root);
            }
            if collider.next != 0 {
                collider.next = moved_to(moves, collider.next);
            }
            self.has_drifts |= self.drift[to] != [0.0; 4];
            catalog.awake += usize::from(to >= catalog.layout.base);
            for boxes in [&mut self.fat, &mut self.previous] {
                let aabb = boxes[from / BATCH].get(from);
                boxes[to / BATCH].set(to, aabb);
            }
            // An empty slot's timer runs too.
            self.still[to / BATCH].0[to % BATCH] = 0.0;
        }
        self.clear_slots(slots().map(|[from, _]| from));
    }

    #[inline(always)]
    pub fn fat_aabb(&self, slot: usize) -> Aabb {
        self.fat[slot / BATCH].get(slot)
    }

    #[inline(always)]
    pub fn previous_aabb(&self, slot: usize) -> Aabb {
        self.previous[slot / BATCH].get(slot)
    }

    #[inline(always)]
    pub fn flags(&self, slot: usize) -> Flags {
        self.catalog.collider[slot].flags
    }

    #[inline(always)]
    pub fn root(&self, slot: usize) -> usize {
        self.catalog.shape_data[slot].root as usize
    }

    #[inline]
    pub fn root_of(&self, body: u32) -> usize {
        self.catalog.root_of[body as usize] as usize
    }

    /// Has the next broadphase drop a body's pairs and find them anew.
    pub fn invalidate_pairs(&mut self, root: usize) {
        let mut slot = root;
        while slot != 0 {
            self.previous[slot / BATCH].set(slot, Aabb::EMPTY);
            slot = self.catalog.collider[slot].next as usize;
        }
    }

    /// The index of a live body.
    #[inline]
    pub fn resolve(&self, id: BodyId) -> Result<u32, Error> {
        let stale = || {
            Error::new(
                ErrorKind::StaleHandle,
                "body",
                format!("body {} was removed, or is not of this world", id.index()),
            )
        };
        self.catalog.bodies.holds(id.0).then_some(id.0.index).ok_or_else(stale)
    }

    #[inline]
    pub fn is_mobile(&self, body: u32) -> bool {
        !self.catalog.bodies[body].flags.has(Flags::STATIC)
    }

    /// The body that a collider belongs to.
    pub fn body_at(&self, slot: usize) -> BodyId {
        BodyId(self.catalog.bodies.key(self.catalog.collider[slot].body))
    }

    /// The slots of a body's colliders, in the order of its definition.
    pub fn colliders(&self, root: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(root), |&slot| {
            Some(self.catalog.collider[slot].next as usize).filter(|&next| next != 0)
        })
    }

    pub fn centre(&self, root: usize) -> DVec2 {
        DVec2::new(self.x[root], self.y[root])
    }

    /// Where the origin of a body's shape is.
    pub fn origin(&self, body: u32) -> DVec2 {
        self.origin_at(body, self.root_of(body))
    }

    pub fn origin_at(&self, body: u32, root: usize) -> DVec2 {
        let centre = self.catalog.bodies[body].centre;
        if centre == DVec2::ZERO {
            self.centre(root)
        } else {
            self.centre(root) - rotation(self.angle[root]).rotate(centre)
        }
    }

    /// Sets a body's velocity and its spin, unless its rotation is fixed.
    #[inline]
    pub fn set_motion(&mut self, body: u32, root: usize, [vx, vy, spin]: [f32; 3]) {
        let flags = || self.catalog.bodies[body].flags;
        let is_still = spin == 0.0 || (flags().has(Flags::FIXED_ROTATION) && flags().has(Flags::DYNAMIC));
        self.motion[root][..3].copy_from_slice(&[vx, vy, if is_still { 0.0 } else { spin }]);
    }

    /// The velocity of a root's body at `arm` from its centre of mass.
    pub fn velocity_at(&self, root: usize, arm: Vec2) -> Vec2 {
        let [vx, vy, spin, _] = self.motion[root];
        Vec2::new(vx, vy) + arm.perp() * spin
    }

    pub fn placed(&self, slot: usize) -> Placed<'_> {
        let (shape_data, frame) = (&self.catalog.shape_data[slot], &self.frame[slot]);
        Placed {
            family: self.flags(slot).family(),
            half: shape_data.half,
            radius: shape_data.radius,
            hulls: &self.catalog.hulls.rows,
            hull: shape_data.hull,
            position: frame.coarse.as_dvec2() + frame.fine.as_dvec2(),
            turn: frame.turn,
        }
    }

    /// The side from which a one-way collider is solid.
    pub fn solid_side(&self, slot: usize) -> Option<Vec2> {
        self.flags(slot).has(Flags::ONE_WAY).then(|| {
            let detail = self.catalog.detail(slot);
            self.frame[slot].turn.rotate((detail.turn * DVec2::new(1.0, -1.0)).rotate(detail.one_way).as_vec2())
        })
    }

    /// Whether a body was added asleep, and has neither been stepped nor set moving.
    pub fn starts_asleep(&self, root: usize) -> bool {
        self.flags(root).has(Flags::STARTS_ASLEEP) && self.motion[root][..3] == [0.0; 3]
    }

    /// Takes [`Flags::STARTS_ASLEEP`] from the body of a slot, if that has one.
    pub fn cancel_sleep(&mut self, slot: usize) {
        let (body, mut slot) = (self.catalog.collider[slot].body, self.root(slot));
        if !self.flags(slot).has(Flags::STARTS_ASLEEP) {
            return;
        }
        let catalog = self.edit();
        catalog.bodies[body].flags = catalog.bodies[body].flags.without(Flags::STARTS_ASLEEP);
        while slot != 0 {
            let collider = &mut catalog.collider[slot];
            (collider.flags, slot) = (collider.flags.without(Flags::STARTS_ASLEEP), collider.next as usize);
        }
    }
}

/// Where `slot` goes in a list of moves sorted by the slot that is left.
pub(crate) fn moved_to(moves: &[[u32; 2]], slot: u32) -> u32 {
    moves.binary_search_by_key(&slot, |&[from, _]| from).map_or(slot, |found| moves[found][1])
}

/// Cosine and sine, the same on every CPU.
pub(crate) fn rotation(angle: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(angle);
    DVec2::new(cos, sin)
}
