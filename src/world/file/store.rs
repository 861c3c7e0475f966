//! The store in a file: bodies, joints, and what each slot holds.
//!
//! Empty slots and removed records take a few bytes and hold nothing, so what they once held never shows.

use bytemuck::Zeroable;
use glam::{DVec2, Vec2};

use super::codec::{Field, Input, damaged, put_list, record, take, take_list};
use crate::Error;
use crate::geometry::{Aabb, Hulls};
use crate::lanes::BATCH;
use crate::limits::MAX_HULL_VERTICES;
use crate::store::{Arena, Flags, Form, Inertia, JointRecord, Layout, Mount, Part, Store};

struct SavedPiece {
    part: Part,
    form: Form,
    filter: [u64; 2],
    fat: Aabb,
    known: Aabb,
    /// Empty unless it is a polygon.
    vertices: Vec<Vec2>,
    mount: Option<Mount>,
    head: Option<SavedHead>,
}
record!(SavedPiece {
    part: Part, form: Form, filter: [u64; 2], fat: Aabb, known: Aabb, vertices: Vec<Vec2>, mount: Option<Mount>,
    head: Option<SavedHead>,
});

struct SavedHead {
    centre: DVec2,
    angle: f64,
    motion: [f32; 4],
    inertia: Inertia,
    still: f32,
}
record!(SavedHead { centre: DVec2, angle: f64, motion: [f32; 4], inertia: Inertia, still: f32 });

struct SavedJoint {
    record: JointRecord,
    impulses: [f32; 8],
}
record!(SavedJoint { record: JointRecord, impulses: [f32; 8] });

pub(super) fn put_store(store: &Store, out: &mut Vec<u8>) {
    let (catalog, layout) = (&*store.catalog, store.layout());
    put_arena(out, &catalog.bodies, |index| catalog.bodies[index]);
    put_arena(out, &catalog.joints, |index| SavedJoint {
        record: catalog.joints[index],
        impulses: store.joint_impulses[index as usize].map(f32::from_bits),
    });
    [layout.base, layout.tiles, layout.tile_len].map(|count| count as u32).put(out);
    catalog.free_dormant.put(out);
    catalog.seen.put(out);
    put_list(out, 0..catalog.used, |slot, out| piece_in(store, slot).put(out));
}

/// The store still needs an audit, and then its frames.
pub(super) fn take_store(input: &mut Input) -> Result<Store, Error> {
    let mut store = Store::default();
    let bodies = take_arena(input, "bodies", |body| body.unwrap_or_else(Zeroable::zeroed))?;
    let joints = take_arena(input, "joints", |joint: Option<SavedJoint>| {
        store.joint_impulses.push(joint.as_ref().map_or([0; _], |joint| joint.impulses.map(f32::to_bits)));
        joint.map_or_else(Zeroable::zeroed, |joint| joint.record)
    })?;
    let catalog = store.edit();
    catalog.head_of = vec![0; bodies.records.len()];
    (catalog.bodies, catalog.joints) = (bodies, joints);
    let [base, tiles, tile_len] = take::<[u32; 3]>(input, "layout")?.map(|count| count as usize);
    catalog.layout = Layout { base, tiles, tile_len };
    catalog.free_dormant = take(input, "free_dormant")?;
    catalog.seen = take(input, "seen")?;
    take_list(input, "slots", |_, input| {
        let slot = store.push_slot();
        <Option<_> as Field>::take(input)?.map_or(Ok(()), |piece| fill(&mut store, slot, piece))
    })?;
    Ok(store)
}

fn piece_in(store: &Store, slot: usize) -> Option<SavedPiece> {
    let catalog = &*store.catalog;
    let (part, form) = (catalog.part[slot], catalog.form[slot]);
    let corners = if part.flags.has(Flags::HULL) { catalog.hulls.get(form.hull) } else { &[] };
    part.flags.has(Flags::LIVE).then(|| SavedPiece {
        part,
        form,
        filter: catalog.filter[slot],
        fat: store.fat_box(slot),
        known: store.known_box(slot),
        vertices: corners.iter().map(|&[x, y, ..]| Vec2::new(x, y)).collect(),
        mount: part.flags.has(Flags::MOUNTED).then(|| catalog.mounts[part.mount]),
        head: (store.head(slot) == slot).then(|| SavedHead {
            centre: store.centre(slot),
            angle: store.angle[slot],
            motion: store.motion[slot],
            inertia: catalog.inertia[slot],
            still: store.still[slot / BATCH].0[slot % BATCH],
        }),
    })
}

fn fill(store: &mut Store, slot: usize, piece: SavedPiece) -> Result<(), Error> {
    let SavedPiece { mut part, mut form, filter, fat, known, vertices, mount, head } = piece;
    let corners = if part.flags.has(Flags::HULL) { 3..=MAX_HULL_VERTICES } else { 0..=0 };
    if !corners.contains(&vertices.len()) || store.catalog.hulls.rows.len() + vertices.len() > Hulls::CAPACITY {
        return Err(damaged(format!("it cannot have {} vertices", vertices.len())));
    }
    let is_head = form.head as usize == slot;
    if !part.flags.has(Flags::LIVE) || mount.is_some() != part.flags.has(Flags::MOUNTED) || head.is_some() != is_head {
        return Err(damaged("its flags and its contents disagree"));
    }
    store.fat[slot / BATCH].set(slot, fat);
    store.known[slot / BATCH].set(slot, known);
    if let Some(head) = &head {
        (store.x[slot], store.y[slot], store.angle[slot]) = (head.centre.x, head.centre.y, head.angle);
        (store.motion[slot], store.still[slot / BATCH].0[slot % BATCH]) = (head.motion, head.still);
    }
    let catalog = store.edit();
    form.hull = if vertices.is_empty() { Hulls::SQUARE } else { catalog.hulls.insert(&vertices) };
    if let Some(mount) = mount {
        part.mount = catalog.mounts.insert(mount).index;
    }
    if let (Some(head), Some(head_of)) = (head, catalog.head_of.get_mut(part.body as usize)) {
        (catalog.inertia[slot], *head_of) = (head.inertia, slot as u32);
    }
    (catalog.part[slot], catalog.form[slot], catalog.filter[slot]) = (part, form, filter);
    catalog.awake += usize::from(slot >= catalog.layout.base);
    Ok(())
}

/// Writes each place's generation, with its record if that is live, and then the free list.
pub(super) fn put_arena<T, S: Field>(out: &mut Vec<u8>, arena: &Arena<T>, saved: impl Fn(u32) -> S) {
    put_list(out, 0..arena.generations.len() as u32, |index, out| {
        arena.generations[index as usize].put(out);
        if arena.is_live(index) {
            saved(index).put(out);
        }
    });
    arena.free.put(out);
}

/// The reverse of [`put_arena`]. `record` gets `None` for a place that is not live.
pub(super) fn take_arena<T, S: Field>(
    input: &mut Input,
    name: &str,
    mut record: impl FnMut(Option<S>) -> T,
) -> Result<Arena<T>, Error> {
    let mut arena = Arena::default();
    arena.records = take_list(input, name, |index, input| {
        arena.generations.push(take(input, "generation")?);
        Ok(record(arena.is_live(index as u32).then(|| S::take(input)).transpose()?))
    })?;
    arena.free = take(input, "free").map_err(|error| error.within(name))?;
    arena.live = arena.keys().count();
    Ok(arena)
}
