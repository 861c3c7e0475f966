//! The body store: one array for each property, indexed by *slot*.
//!
//! A slot holds one convex piece. A body's first piece is its *head* and carries its motion; the other pieces of a
//! compound follow their head. A handle names a body, never a slot, so slots can be sorted in space. See [`Layout`]
//! for their order.

mod advance;
mod arena;
mod enclose;
mod install;
mod joints;
mod layout;
mod records;
mod sort;
mod wrap;

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{DVec2, Vec2};

pub(crate) use advance::{Advance, Strays};
pub(crate) use arena::{Arena, Key, NONE};
pub(crate) use enclose::Outlook;
pub(crate) use joints::{JointPose, JointRecord, JointTraits};
pub(crate) use layout::{Layout, MOST_BRANCHES};
pub(crate) use records::{BodyRecord, Flags, Form, Frame, Inertia, Mount, Part};
pub(crate) use sort::Sorter;
pub(crate) use wrap::{Image, Wrap};

use crate::geometry::{Aabb, Hulls, Node, Placed};
use crate::lanes::{BATCH, Column, Row, prefetch};

/// What a step changes, and the [`Catalog`] of what it does not.
#[derive(Clone, Default)]
pub(crate) struct Store {
    /// A head's centre of mass. `f64`, because `f32` has steps of 8 mm at 100 km.
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    pub angle: Vec<f64>,
    /// A head's velocity, spin and inverse mass.
    pub motion: Vec<Row>,
    pub frame: Vec<Frame>,
    /// Seconds for which a head has been still.
    pub still: Vec<Column>,
    /// Boxes that hold each piece through the coming step. They are the leaves of the R-tree.
    pub fat: Vec<Node>,
    /// The boxes for which pairs were last found: a pair is listed exactly if these overlap.
    pub known: Vec<Node>,
    /// Each joint's impulses, as bits, by joint index.
    pub joint_impulses: Vec<[u32; 8]>,
    /// The most that a soft ball has lately left its foreseen path by, as a share of its radius.
    pub sway: f32,
    pub catalog: Arc<Catalog>,
}

/// What only edits and sorting change. Snapshots share it until then.
#[derive(Clone, Default)]
pub(crate) struct Catalog {
    pub form: Vec<Form>,
    pub inertia: Vec<Inertia>,
    pub part: Vec<Part>,
    /// Category and mask.
    pub filter: Vec<[u64; 2]>,
    pub mounts: Arena<Mount>,
    pub hulls: Hulls,
    pub bodies: Arena<BodyRecord>,
    /// Each body's head, by body index.
    pub head_of: Vec<u32>,
    pub joints: Arena<JointRecord>,
    pub layout: Layout,
    /// One past the last slot of the tail.
    pub used: usize,
    pub free_dormant: Vec<u32>,
    /// Pieces that are not dormant, those in the tail included.
    pub awake: usize,
    /// Every flag that any piece has had, which lets a step skip whole passes.
    pub seen: Flags,
}

/// Runs `$body` with `$column` bound to each plain array that is indexed by slot.
macro_rules! each_column {
    ($store:ident, $catalog:ident, |$column:ident| $body:expr) => {
        $crate::store::each_column!(@ $column, $body, $store.x, $store.y, $store.angle, $store.motion, $store.frame,
            $catalog.form, $catalog.inertia, $catalog.part, $catalog.filter)
    };
    (@ $column:ident, $body:expr, $($field:expr),*) => {{
        $({
            let $column = &mut $field;
            $body;
        })*
    }};
}
use each_column;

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

    pub fn layout(&self) -> Layout {
        self.catalog.layout
    }

    /// Slots added or woken since the last step, not yet in their place.
    pub fn tail(&self) -> std::ops::Range<usize> {
        self.layout().end()..self.catalog.used
    }

    /// How many tiles a sort would make now, at most.
    pub fn tiles_wanted(&self) -> usize {
        Layout::new(0, self.catalog.awake).tiles
    }

    /// Copies `other`, keeping this one's allocations.
    pub fn copy_from(&mut self, other: &Self) {
        let Self { x, y, angle, motion, frame, still, fat, known, joint_impulses, sway, catalog } = other;
        self.sway = *sway;
        self.x.clone_from(x);
        self.y.clone_from(y);
        self.angle.clone_from(angle);
        self.motion.clone_from(motion);
        self.frame.clone_from(frame);
        self.still.clone_from(still);
        self.fat.clone_from(fat);
        self.known.clone_from(known);
        self.joint_impulses.clone_from(joint_impulses);
        self.catalog.clone_from(catalog);
    }

    /// Asks for all that a step of a small world reads.
    pub fn prefetch(&self) {
        let (slots, leaves, catalog) = (self.layout().slots(), self.layout().leaves(), &*self.catalog);
        [&self.x, &self.y, &self.angle].into_iter().for_each(|column| prefetch(&column[slots.clone()]));
        prefetch(&self.motion);
        prefetch(&self.frame);
        prefetch(&self.still[leaves]);
        prefetch(&self.fat);
        prefetch(&self.known);
        if Arc::strong_count(&self.catalog) == 1 {
            prefetch(&catalog.form);
            prefetch(&catalog.inertia);
            prefetch(&catalog.part);
            prefetch(&catalog.hulls.rows);
        }
    }

    /// Makes all columns long enough for `slots`, in whole batches.
    fn resize(&mut self, slots: usize) {
        let (catalog, batches) = (Arc::make_mut(&mut self.catalog), slots.div_ceil(BATCH));
        each_column!(self, catalog, |column| column.resize(batches * BATCH, Zeroable::zeroed()));
        self.still.resize(batches, Column::default());
        self.fat.resize(batches, Node::EMPTY);
        self.known.resize(batches, Node::EMPTY);
    }

    /// Asks for one slot of every column, so that they all arrive at once.
    pub fn prefetch_slot(&self, slot: usize) {
        let catalog = &*self.catalog;
        each_column!(@ column, prefetch(&column[slot..=slot]), &self.x, &self.y, &self.angle, &self.motion, &self.frame, &catalog.form, &catalog.inertia, &catalog.part, &catalog.filter);
        [&self.fat, &self.known].into_iter().for_each(|boxes| prefetch(&boxes[slot / BATCH..=slot / BATCH]));
        prefetch(&self.still[slot / BATCH..=slot / BATCH]);
    }

    /// An empty slot at the end of the tail.
    pub fn push_slot(&mut self) -> usize {
        let slot = self.catalog.used;
        if slot == self.x.len() {
            self.resize(slot + 1);
        }
        self.edit().used += 1;
        slot
    }

    /// Drops the tail, which is empty by now.
    pub fn drop_tail(&mut self) {
        let end = self.layout().end();
        self.edit().used = end;
        self.resize(end);
    }

    /// Empties slots. With no known box, their pairs go at the next broadphase even if they are filled again.
    fn clear_slots(&mut self, slots: impl IntoIterator<Item = usize>) {
        let catalog = Arc::make_mut(&mut self.catalog);
        for slot in slots {
            each_column!(self, catalog, |column| column[slot] = Zeroable::zeroed());
            self.still[slot / BATCH].0[slot % BATCH] = 0.0;
            self.fat[slot / BATCH].set(slot, Aabb::EMPTY);
            self.known[slot / BATCH].set(slot, Aabb::EMPTY);
            if slot < catalog.layout.base {
                catalog.free_dormant.push(slot as u32);
            } else {
                catalog.awake -= 1;
            }
        }
    }

    /// Moves whole bodies into empty slots. `moves` is sorted by the slot that is left.
    pub fn relocate(&mut self, moves: &[[u32; 2]]) {
        let (catalog, slots) =
            (Arc::make_mut(&mut self.catalog), || moves.iter().map(|slots| slots.map(|slot| slot as usize)));
        // A column at a time, so that many slots are on their way from memory at once.
        each_column!(self, catalog, |column| slots().for_each(|[from, to]| column[to] = column[from]));
        for [from, to] in slots() {
            let (form, part) = (&mut catalog.form[to], &mut catalog.part[to]);
            if form.head as usize == from {
                (form.head, catalog.head_of[part.body as usize]) = (to as u32, to as u32);
            } else {
                form.head = moved_to(moves, form.head);
            }
            if part.next != 0 {
                part.next = moved_to(moves, part.next);
            }
            catalog.awake += usize::from(to >= catalog.layout.base);
            for boxes in [&mut self.fat, &mut self.known] {
                let aabb = boxes[from / BATCH].get(from);
                boxes[to / BATCH].set(to, aabb);
            }
            // An empty slot's timer runs too.
            self.still[to / BATCH].0[to % BATCH] = 0.0;
        }
        self.clear_slots(slots().map(|[from, _]| from));
    }

    #[inline(always)]
    pub fn fat_box(&self, slot: usize) -> Aabb {
        self.fat[slot / BATCH].get(slot)
    }

    #[inline(always)]
    pub fn known_box(&self, slot: usize) -> Aabb {
        self.known[slot / BATCH].get(slot)
    }

    #[inline(always)]
    pub fn flags(&self, slot: usize) -> Flags {
        self.catalog.part[slot].flags
    }

    #[inline(always)]
    pub fn head(&self, slot: usize) -> usize {
        self.catalog.form[slot].head as usize
    }

    pub fn head_of(&self, body: u32) -> usize {
        self.catalog.head_of[body as usize] as usize
    }

    /// The key of the body that a piece belongs to.
    pub fn body_at(&self, slot: usize) -> Key {
        self.catalog.bodies.key(self.catalog.part[slot].body)
    }

    /// The slots of a body's pieces, in the order of its definition.
    pub fn pieces(&self, head: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(head), |&slot| Some(self.catalog.part[slot].next as usize).filter(|&next| next != 0))
    }

    pub fn centre(&self, head: usize) -> DVec2 {
        DVec2::new(self.x[head], self.y[head])
    }

    /// Where the origin of a body's shape is.
    pub fn origin(&self, body: u32) -> DVec2 {
        self.origin_at(body, self.head_of(body))
    }

    pub fn origin_at(&self, body: u32, head: usize) -> DVec2 {
        let centre = self.catalog.bodies[body].centre;
        if centre == DVec2::ZERO {
            self.centre(head)
        } else {
            self.centre(head) - rotation(self.angle[head]).rotate(centre)
        }
    }

    /// The velocity of a head's body at `arm` from its centre of mass.
    pub fn velocity_at(&self, head: usize, arm: Vec2) -> Vec2 {
        let [vx, vy, spin, _] = self.motion[head];
        Vec2::new(vx, vy) + arm.perp() * spin
    }

    pub fn placed(&self, slot: usize) -> Placed<'_> {
        let (form, frame) = (&self.catalog.form[slot], &self.frame[slot]);
        Placed {
            family: self.flags(slot).family(),
            half: form.half,
            radius: form.radius,
            hulls: &self.catalog.hulls.rows,
            hull: form.hull,
            position: frame.coarse.as_dvec2() + frame.fine.as_dvec2(),
            turn: frame.turn,
        }
    }

    /// The side from which a one-way piece is solid.
    pub fn solid_side(&self, slot: usize) -> Option<Vec2> {
        let part = &self.catalog.part[slot];
        part.flags.has(Flags::ONE_WAY).then(|| {
            let mount = &self.catalog.mounts[part.mount];
            self.frame[slot].turn.rotate((mount.turn * DVec2::new(1.0, -1.0)).rotate(mount.one_way).as_vec2())
        })
    }

    /// Whether two pieces can touch or sense each other.
    #[inline(always)]
    pub fn may_meet(&self, a: usize, b: usize) -> bool {
        let catalog = &*self.catalog;
        let (one, two) = (&catalog.part[a], &catalog.part[b]);
        let (either, both) = (one.flags | two.flags, one.flags & two.flags);
        let filters_agree = || {
            let ([category_a, mask_a], [category_b, mask_b]) = (catalog.filter[a], catalog.filter[b]);
            (category_a & mask_b != 0) & (category_b & mask_a != 0)
        };
        one.body != two.body
            && (!either.has(Flags::FILTERED) || filters_agree())
            && either.has(Flags::DYNAMIC | Flags::SENSOR) & !either.has(Flags::SET_ASIDE) & !both.has(Flags::SENSOR)
            && !(catalog.joints.len() > 0 && catalog.kept_apart(one.body, two.body))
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
