//! The first part of a file: what lasts. It names bodies and colliders, never slots, and every later version reads it.

use bytemuck::Zeroable;

use super::bodies::{SavedBody, numbers_by_slot};
use super::experiment;
use super::records::{put_arena, put_pair_set, take_arena, take_pair_set};
use crate::codec::{Field, Input, damaged, put_list, record, take, take_list};
use crate::pipeline::State;
use crate::pipeline::broadphase::Pair;
use crate::pipeline::sleep::{Resting, RestingContact};
use crate::store::{Arena, JointRecord, NONE, Store, Wrap};
use crate::{Error, Settings};

/// The state as it has been read, and not yet validated. All bodies are in the pending slots, in order.
pub(super) struct Loaded {
    pub state: State,
    pub has_law: bool,
    /// The bodies' records count these from 0.
    pub islands: Vec<Resting>,
    pub contacts: Vec<SavedContact>,
}

/// What a pair of colliders remembers.
#[derive(Clone, Copy)]
pub(super) struct SavedContact {
    /// By their numbers. The load is for this order.
    pub colliders: [u32; 2],
    /// The image in which the first sees the second, as periods plus one. None if either has just crossed an edge.
    pub image: Option<[u8; 2]>,
    /// On its way through a one-way collider.
    pub passing: bool,
    pub load: Load,
}
record!(SavedContact { colliders: [u32; 2], image: Option<[u8; 2]>, passing: bool, load: Load });

/// The rows of a [`Pair`].
#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    pub impulses: [f32; 4],
    pub memory: [f32; 4],
}
record!(Load { impulses: [f32; 4], memory: [f32; 4] });

impl Load {
    pub fn of(pair: &Pair) -> Self {
        Self { impulses: pair.impulses, memory: pair.memory }
    }

    pub fn apply_to(self, pair: &mut Pair) {
        (pair.impulses, pair.memory) = (self.impulses, self.memory);
    }

    fn numbers(self) -> impl Iterator<Item = f32> {
        self.impulses.into_iter().chain(self.memory)
    }

    /// To the bit.
    pub fn is_zero(self) -> bool {
        self.numbers().all(|number| number.to_bits() == 0)
    }

    pub fn is_finite(self) -> bool {
        self.numbers().all(f32::is_finite)
    }
}

pub(super) fn saved_image(pair: &Pair) -> [u8; 2] {
    pair.image_of_b().to_array().map(|periods| (periods + 1) as u8)
}

struct SavedJoint {
    record: JointRecord,
    state: [f32; 16],
}
record!(SavedJoint { record: JointRecord, state: [f32; 16] });

struct SavedForce {
    body: u32,
    push: [f32; 3],
}
record!(SavedForce { body: u32, push: [f32; 3] });

/// Whether a pair has an entry among the state's contacts.
pub(super) fn is_lasting(store: &Store, wrap: Wrap, pair: &Pair) -> bool {
    let load = Load::of(pair);
    // A stale pair hands its load on only across an edge.
    let goes_on = || wrap.is_on() && load.is_finite() && pair.is_live(store);
    (!load.is_zero() || pair.tag & Pair::PASSING != 0) && (!pair.is_stale(store) || goes_on())
}

pub(super) fn put(state: &State, wrap: Wrap, has_law: bool, out: &mut Vec<u8>) {
    let State { settings, steps, store, forces, pair_sets, sleeping, .. } = state;
    settings.put(out);
    steps.put(out);
    has_law.put(out);
    settings.pair_materials.put(out);

    let (catalog, mut scratch) = (&*store.catalog, Vec::new());
    let islands: Vec<_> = sleeping.islands.keys().map(|key| key.index).collect();
    put_arena(out, &catalog.bodies, |body, out| {
        let island = islands.binary_search(&catalog.bodies[body].island).map_or(NONE, |number| number as u32);
        SavedBody::of(store, body, island, &mut scratch).put(out);
    });
    put_arena(out, &catalog.joints, |joint, out| {
        let state = store.joint_states[joint as usize].map(f32::from_bits);
        SavedJoint { record: catalog.joints[joint], state }.put(out);
    });
    put_list(out, islands.iter(), |&index, out| {
        let Resting { points, pairs } = &sleeping.islands[index].contacts;
        points.put(out);
        (*pairs as u32).put(out);
    });
    put_contacts(state, wrap, out);
    put_list(out, forces.pushed.iter(), |&body, out| {
        let [fx, fy, torque, _] = forces.rows[body as usize];
        SavedForce { body, push: [fx, fy, torque] }.put(out);
    });
    [&pair_sets.touching, &pair_sets.sensing].into_iter().for_each(|set| put_pair_set(set, &catalog.bodies, out));
    pair_sets.review.put(out);
    put_pair_set(&pair_sets.sensing_parts, &catalog.bodies, out);
    experiment::put(state, out);
}

/// In the order in which the caches list their pairs.
fn put_contacts(State { store, broadphase, sleeping, .. }: &State, wrap: Wrap, out: &mut Vec<u8>) {
    let asleep = sleeping.islands.records.iter().flat_map(|island| &island.pairs);
    let pairs = broadphase.lists.iter().flat_map(|list| &list.pairs).chain(&broadphase.woken_pairs).chain(asleep);
    let lasting: Vec<_> = pairs.filter(|pair| is_lasting(store, wrap, pair)).collect();
    let numbers = numbers_by_slot(store);
    put_list(out, lasting.into_iter(), |pair, out| {
        SavedContact {
            colliders: [pair.a, pair.b].map(|slot| numbers[slot as usize]),
            image: (!pair.is_stale(store)).then(|| saved_image(pair)),
            passing: pair.tag & Pair::PASSING != 0,
            load: Load::of(pair),
        }
        .put(out);
    });
}

pub(super) fn take_state(version: u32, input: &mut Input) -> Result<Loaded, Error> {
    let (mut state, has_law) = take_start(input)?;
    state.settings = take::<Vec<_>>(input, "pair_materials")?.into_iter().fold(state.settings, Settings::pair_material);
    check_settings(&state.settings)?;
    let mut scratch = Vec::new();
    let places = take_arena(input, "bodies", |body| SavedBody::install(body, &mut state.store, &mut scratch))?;
    adopt_handles(&mut state.store, places);
    take_joints(&mut state.store, input)?;
    let islands = take_list(input, "islands", |_, input| {
        let points: Vec<RestingContact> = take(input, "contacts")?;
        Ok(Resting { points, pairs: take::<u32>(input, "touching")? as usize })
    })?;
    let contacts = take(input, "contacts")?;
    take_end(&mut state, input)?;
    state.pair_sets.sensing_parts = take_pair_set(input, "events.sensing_parts")?;
    if version >= 3 {
        experiment::take_into(&mut state, input)?;
        check_settings(&state.settings)?;
    }
    Loaded { state, has_law, islands, contacts }.checked()
}

impl Loaded {
    /// Checks what is no part of a [`State`] yet, and so is beyond the validation.
    pub fn checked(self) -> Result<Self, Error> {
        let (catalog, colliders) = (&self.state.store.catalog, self.state.store.pending().len());
        let is_lost = |island: u32| island != NONE && island as usize >= self.islands.len();
        if let Some(key) = catalog.bodies.keys().find(|key| is_lost(catalog.bodies[key.index].island)) {
            return Err(damaged("it sleeps in no island").within(format_args!("bodies[{}]", key.index)));
        }
        if self.islands.iter().map(|island| island.pairs as u64).sum::<u64>() > i32::MAX as u64 {
            return Err(damaged("they have too many contacts").within("islands"));
        }
        let is_sound = |contact: &SavedContact| {
            contact.colliders.iter().all(|&number| (number as usize) < colliders) && contact.load.is_finite()
        };
        match self.contacts.iter().position(|contact| !is_sound(contact)) {
            Some(row) => Err(damaged("a collider or its load is out of range").within(format_args!("contacts[{row}]"))),
            None => Ok(self),
        }
    }
}

/// The sections before the bodies: a state with none, and whether it had a force law of its own.
pub(super) fn take_start(input: &mut Input) -> Result<(State, bool), Error> {
    let settings: Settings = take(input, "settings")?;
    check_settings(&settings)?;
    let steps: u64 = take(input, "steps")?;
    Ok((State { steps, time: steps as f64 * settings.dt, ..State::new(settings) }, take(input, "force_law")?))
}

fn check_settings(settings: &Settings) -> Result<(), Error> {
    settings.validate().map_err(|error| damaged(error.reason()).within(error.place()).within("settings"))
}

/// Gives the bodies that have been installed the generations and the free list of `places`.
pub(super) fn adopt_handles<T>(store: &mut Store, places: Arena<T>) {
    let bodies = &mut store.edit().bodies;
    (bodies.generations, bodies.free, bodies.live) = (places.generations, places.free, places.live);
}

fn take_joints(store: &mut Store, input: &mut Input) -> Result<(), Error> {
    let joints = take_arena(input, "joints", |joint: Option<SavedJoint>| {
        store.joint_states.push(joint.as_ref().map_or([0; _], |joint| joint.state.map(f32::to_bits)));
        Ok(joint.map_or_else(Zeroable::zeroed, |joint| joint.record))
    })?;
    store.edit().joints = joints;
    store.edit().derive_joint_links();
    Ok(())
}

/// The last two sections that all versions have: forces and events.
pub(super) fn take_end(state: &mut State, input: &mut Input) -> Result<(), Error> {
    take_list(input, "forces", |_, input| {
        let SavedForce { body, push } = Field::take(input)?;
        if body as usize >= state.store.catalog.bodies.records.len() {
            return Err(damaged(format!("there is no body {body}")));
        }
        state.forces.add(body, push);
        Ok(())
    })?;
    state.pair_sets.touching = take_pair_set(input, "events.touching")?;
    state.pair_sets.sensing = take_pair_set(input, "events.sensing")?;
    state.pair_sets.review = take(input, "events.review")?;
    Ok(())
}
