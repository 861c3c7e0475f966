//! Files of format version 1, which hold the store slot by slot. The state is picked out of them, and the rest dropped.

use bytemuck::Zeroable;
use glam::{DVec2, Vec2};

use super::bodies::{SavedBody, SavedCollider};
use super::notes::SavedDetail;
use super::records::take_arena;
use super::state::{Load, Loaded, SavedContact, adopt_handles, take_end, take_start};
use crate::codec::{Input, damaged, record, take};
use crate::def::Outline;
use crate::pipeline::events::PairSet;
use crate::pipeline::sleep::{Resting, RestingContact};
use crate::store::{Arena, BodyRecord, JointRecord, JointState, JointTraits, NONE, Store, Wrap};
use crate::{BodyId, Error, Model, PartId, Settings};

/// Bits of a slot's flags...
const ONE_WAY: u32 = 1 << 7;
const SENSOR: u32 = 1 << 8;
const BOX: u32 = 1 << 10;
const HULL: u32 = 1 << 11;
/// ...and of a pair's tag, whose top four are the image.
const PASSING: u32 = 1 << 7;
const SHIFT_A: u32 = 1 << 8;

/// Declares a record that only files have.
macro_rules! old_record {
    ($record:ident { $($name:ident: $field:ty),* $(,)? }) => {
        struct $record { $($name: $field),* }
        record!($record { $($name: $field),* });
    };
}

old_record!(Slot {
    flags: u32, body: u32, next: u32, sizes: [f32; 3], rolling_resistance: f32,
    root_slot: u32, half: Vec2, radius: f32, slop: f32, friction: f32, restitution: f32,
    filter: [u64; 2], fat: [Vec2; 2], previous: [Vec2; 2], vertices: Vec<Vec2>, offset: Option<Offset>, root: Option<Root>,
});
old_record!(Offset { position: DVec2, angle: f64, turn: DVec2, one_way: DVec2 });
old_record!(Root { centre: DVec2, angle: f64, velocity: [f32; 3], response: [f32; 5], still: f32 });
old_record!(Joint {
    traits: JointTraits,
    bodies: [u32; 2],
    next: [u32; 2],
    anchors: [DVec2; 2],
    angle: f64,
    axis: Vec2,
    length: f32,
    limits: [f32; 2],
    motor: [f32; 2],
    spring: [f32; 2],
    impulses: [f32; 8],
});
old_record!(Pair { slots: [u32; 2], tag: u32, impulses: [f32; 4] });
old_record!(Island { slots: Vec<u32>, pairs: Vec<Pair>, contacts: Vec<Contact>, touching: u32 });
old_record!(Contact { bodies: [BodyId; 2], point: [f64; 2], normal: DVec2, depth: f64, force: DVec2, colour: u32 });
old_record!(Layout { tiles: [u32; 3], free_inactive: Vec<u32>, seen: u32 });
old_record!(Broadphase {
    regions: Vec<Vec<Pair>>, woken_pairs: Vec<Pair>, new_statics: Vec<u32>, has_stale_pairs: bool, rebuild_cost: [u64; 2],
});

/// A slot's collider in the state.
#[derive(Clone, Copy)]
struct Numbered {
    number: u32,
    /// Its pairs were about to be found anew.
    is_stale: bool,
}

pub(super) fn take_state(input: &mut Input) -> Result<Loaded, Error> {
    let (mut state, has_law) = take_start(input)?;
    let bodies = take_arena(input, "bodies", Ok::<Option<BodyRecord>, _>)?;
    let joints = take_arena(input, "joints", Ok::<Option<Joint>, _>)?;
    take::<Layout>(input, "layout")?;
    let mut slots: Vec<Option<Slot>> = take(input, "slots")?;
    if state.settings.model == Model::Soft {
        take::<f32>(input, "max_deviation")?;
    }
    let broadphase: Broadphase = take(input, "broadphase")?;
    let islands = take_arena(input, "islands", Ok::<Option<Island>, _>)?;

    let mut roots = vec![0; bodies.records.len()];
    for (slot, saved) in slots.iter().enumerate() {
        let root =
            saved.as_ref().filter(|saved| saved.root.is_some()).and_then(|saved| roots.get_mut(saved.body as usize));
        root.into_iter().for_each(|root| *root = slot);
    }
    let indices: Vec<_> = islands.keys().map(|key| key.index).collect();
    let (mut numbered, mut scratch) = (vec![None; slots.len()], Vec::new());
    for (index, (record, root)) in bodies.records.iter().zip(roots).enumerate() {
        let body = record.map(|mut record| {
            if record.island != NONE {
                record.island = indices.binary_search(&record.island).unwrap_or(indices.len()) as u32;
            }
            gather(record, root, &mut slots, state.store.pending().len() as u32, &mut numbered)
        });
        let installed = body.transpose().and_then(|body| SavedBody::install(body, &mut state.store, &mut scratch));
        installed.map_err(|error| error.within(format_args!("bodies[{index}]")))?;
    }
    if slots.iter().any(Option::is_some) {
        return Err(damaged("some collider belongs to no body"));
    }
    adopt_handles(&mut state.store, bodies);
    install_joints(&mut state.store, &state.settings, joints)?;
    take_end(&mut state, input)?;
    // Which parts overlapped is not known. For a body that has only one, this is right.
    let [before, now] = state
        .pair_sets
        .sensing
        .lists()
        .map(|pairs| Vec::from_iter(pairs.into_iter().map(|pair| pair.map(|body| PartId::new(body, 0)))));
    state.pair_sets.sensing_parts = PairSet::new(before, now);

    let wraps = state.settings.wrap_x.or(state.settings.wrap_y).is_some();
    let islands = islands.records.iter().flatten();
    let pairs = broadphase.regions.iter().flatten().chain(&broadphase.woken_pairs);
    let pairs = pairs.chain(islands.clone().flat_map(|island| &island.pairs));
    let contacts = pairs.filter_map(|pair| pair.contact(&numbered, wraps)).collect();
    Loaded { state, has_law, islands: islands.map(Island::resting).collect(), contacts }.checked()
}

fn install_joints(store: &mut Store, settings: &Settings, joints: Arena<Option<Joint>>) -> Result<(), Error> {
    let Arena { records: old, generations, free, live } = joints;
    let mut records = Vec::new();
    for (index, joint) in old.into_vec().into_iter().enumerate() {
        if joint.as_ref().is_some_and(|joint| !joint.bodies.iter().all(|&body| store.catalog.bodies.is_live(body))) {
            return Err(damaged("it does not join two bodies").within(format_args!("joints[{index}]")));
        }
        let (record, state) =
            joint.map_or((Zeroable::zeroed(), JointState::default()), |it| it.migrate(store, settings));
        records.push(record);
        store.joint_states.push(state.to_bits());
    }
    store.edit().joints = Arena { records: records.into(), generations, free, live };
    store.edit().derive_joint_links();
    Ok(())
}

impl Joint {
    /// These files know the last substep alone, which stands in for the step, and a spring takes its stiffness from the
    /// pose that they hold.
    fn migrate(self, store: &Store, settings: &Settings) -> (JointRecord, JointState) {
        let Self { traits, bodies, next, anchors, angle, axis, length: rest, limits, motor, spring, impulses } = self;
        let record = JointRecord {
            traits,
            bodies,
            next,
            anchors,
            angle,
            axis,
            rest,
            limits,
            motor,
            spring,
            ..JointRecord::blank()
        };
        let [along, across, about, spring, motor, low, high, _] = impulses;
        let mut sums = [along + spring, about];
        sums[usize::from(traits.has(JointTraits::TURNING_MOTOR))] += motor;
        sums[usize::from(traits.has(JointTraits::TURNING_LIMITS))] += low - high;
        let pose = store.exact_joint_pose(&record, Wrap::new(settings));
        let axis = if traits.has(JointTraits::SLIDER | JointTraits::TETHER) { pose.axis } else { Vec2::X };
        let (force, torque) =
            (Vec2::new(sums[0], across).rotate(axis) / settings.substep(), sums[1] / settings.substep());
        let (impulses, load, peaks) =
            ([sums[0], across, sums[1]], [force.x, force.y, torque], [force.length(), torque.abs()]);
        (JointRecord { levers: pose.levers(), ..record }, JointState { impulses, load, peaks, ..JointState::default() })
    }
}

/// Takes a body's colliders out of the slots, and numbers them from `first`.
fn gather(
    record: BodyRecord,
    root: usize,
    slots: &mut [Option<Slot>],
    first: u32,
    numbered: &mut [Option<Numbered>],
) -> Result<SavedBody, Error> {
    let head = slots.get_mut(root).and_then(Option::as_mut);
    let one_way =
        head.as_ref().filter(|head| head.flags & ONE_WAY != 0).and_then(|head| Some(head.offset.as_ref()?.one_way));
    let Root { centre, angle, velocity, still, .. } =
        head.and_then(|head| head.root.take()).ok_or_else(|| damaged("it has no root"))?;
    let (mut colliders, mut next) = (Vec::new(), root);
    while colliders.is_empty() || next != 0 {
        let taken = slots.get_mut(next).and_then(Option::take);
        let slot = taken.ok_or_else(|| damaged(format!("slot {next} is not a collider of its own")))?;
        let is_stale = slot.previous[0].x > slot.previous[1].x;
        numbered[next] = Some(Numbered { number: first + colliders.len() as u32, is_stale });
        next = slot.next as usize;
        colliders.push(slot.collider(colliders.len() as u32));
    }
    Ok(SavedBody { record, centre, angle, velocity, still, one_way, notes: None, colliders })
}

impl Slot {
    /// These files do not say which colliders were one shape, so each is a part.
    fn collider(self, part: u32) -> SavedCollider {
        SavedCollider {
            outline: match (self.flags & HULL != 0, self.flags & BOX != 0) {
                (true, _) => Outline::Hull(self.vertices),
                (_, true) => Outline::Rect(self.half.as_dvec2()),
                _ => Outline::Point,
            },
            radius: self.radius,
            offset: self.offset.map(|Offset { position, angle, .. }| [position.x, position.y, angle]),
            material: [self.friction, self.restitution, self.rolling_resistance],
            filter: Some(self.filter),
            sensor: self.flags & SENSOR != 0,
            detail: Some(SavedDetail { part, ..SavedDetail::default() }),
        }
    }
}

impl Pair {
    fn contact(&self, numbered: &[Option<Numbered>], wraps: bool) -> Option<SavedContact> {
        let [a, b] = self.slots.map(|slot| numbered.get(slot as usize).copied().flatten());
        let (a, b, load) = (a?, b?, Load { impulses: self.impulses, ..Load::default() });
        let (is_stale, passing) = (a.is_stale || b.is_stale, self.tag & PASSING != 0);
        let sign = if self.tag & SHIFT_A != 0 { -1 } else { 1 };
        let image = [self.tag << 2, self.tag].map(|bits| (sign * (bits as i32 >> 30) + 1) as u8);
        let lasts = (passing || !load.is_zero()) && (!is_stale || (wraps && load.is_finite()));
        lasts.then_some(SavedContact {
            colliders: [a.number, b.number],
            image: (!is_stale).then_some(image),
            passing,
            load,
        })
    }
}

impl Island {
    /// These files do not say how wide a gap was, nor which parts met.
    fn resting(&self) -> Resting {
        let point = |&Contact { bodies, point, normal, depth, force, colour }| RestingContact {
            bodies,
            parts: [0; 2],
            point,
            normal: normal.as_vec2(),
            force: force.as_vec2(),
            separation: 0.0 - depth as f32,
            touching: depth > 0.0 || force != DVec2::ZERO,
            colour: colour as u8,
        };
        Resting { points: self.contacts.iter().map(point).collect(), pairs: self.touching as usize }
    }
}
