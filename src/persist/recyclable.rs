//! The contacts that the next step may recycle, among the caches of a file.

use glam::Vec2;

use crate::Error;
use crate::codec::{Field, Input, damaged, put_list, record, take_list};
use crate::limits::MAX_COEFFICIENT;
use crate::pipeline::Simulation;
use crate::pipeline::broadphase::{Pair, PairList};
use crate::pipeline::narrowphase::{Contact, Kind, Recyclable};
use crate::store::Store;
use crate::validate::bounded;

struct CachedContact {
    /// In its region's list. The bodies follow from it.
    pair: u32,
    normal: Vec2,
    /// Friction and restitution.
    material: [f32; 2],
    slop: f32,
    tangent_arms: [f32; 2],
    /// Each body's arm, and the separation.
    first: [f32; 3],
    second: Option<[f32; 3]>,
}
record!(CachedContact {
    pair: u32,
    normal: Vec2,
    material: [f32; 2],
    slop: f32,
    tangent_arms: [f32; 2],
    first: [f32; 3],
    second: Option<[f32; 3]>,
});

impl CachedContact {
    fn new(contact: &Contact) -> Self {
        let point = |[a, b]: [f32; 2], separation| [a, b, separation];
        Self {
            pair: contact.pair() as u32,
            normal: contact.normal,
            material: [contact.friction, contact.restitution],
            slop: contact.slop,
            tangent_arms: [contact.tangent_arm_a, contact.tangent_arm_b],
            first: point(contact.arms, contact.separation),
            second: contact.kind().has_two_points().then(|| point(contact.second_arms, contact.second_separation)),
        }
    }

    fn is_sound(&self) -> bool {
        let lengths = self.first.iter().chain(self.second.iter().flatten()).chain(&self.tangent_arms);
        let is_coefficient = |number: &f32| (0.0..=2.0 * MAX_COEFFICIENT as f32).contains(number);
        bounded(lengths.copied(), f32::MAX.into())
            && self.material.iter().all(is_coefficient)
            && (self.slop > 0.0 && self.slop.is_finite())
            && self.normal.length_squared() < 2.0
    }

    fn contact(&self, store: &Store, pair: &Pair) -> Contact {
        let Self { normal, material: [friction, restitution], slop, tangent_arms, first, .. } = *self;
        let [a, b] = if pair.tag & Pair::B_IMMOVABLE == 0 { [pair.a, pair.b] } else { [pair.b, pair.a] };
        let kind = Kind::new(self.second.is_some(), pair.tag & (Pair::A_IMMOVABLE | Pair::B_IMMOVABLE) == 0);
        let second = self.second.unwrap_or_default();
        Contact {
            normal,
            friction,
            restitution,
            arms: [first[0], first[1]],
            separation: first[2],
            tangent_arm_a: tangent_arms[0],
            second_arms: [second[0], second[1]],
            second_separation: second[2],
            tangent_arm_b: tangent_arms[1],
            a: store.root(a as usize) as u32,
            b: store.root(b as usize) as u32,
            tag: self.pair | kind.tag(),
            slop,
        }
    }
}

/// A list with a stale pair is about to change, and then recycles nothing.
fn is_current(store: &Store, list: &PairList) -> bool {
    !list.pairs.iter().any(|pair| pair.is_stale(store))
}

pub(super) fn put(simulation: &Simulation, out: &mut Vec<u8>) {
    let (state, mut recyclable) = (&simulation.state, Recyclable::default());
    simulation.save_recyclable(&mut recyclable);
    put_list(out, recyclable.0.iter().zip(&state.broadphase.lists), |(contacts, list), out| {
        let contacts = if contacts.is_empty() || is_current(&state.store, list) { &contacts[..] } else { &[] };
        put_list(out, contacts.iter(), |contact, out| CachedContact::new(contact).put(out));
    });
}

/// The state has passed its validation.
pub(super) fn take(simulation: &mut Simulation, input: &mut Input) -> Result<(), Error> {
    let (store, lists) = (&simulation.state.store, &simulation.state.broadphase.lists);
    let regions = take_list(input, "recyclable", |region, input| {
        // Most regions have no contacts here.
        let mut unused = None;
        let solid_pairs = || -> Vec<_> {
            let pairs = lists.get(region).filter(|list| is_current(store, list)).map_or(&[][..], |list| &list.pairs);
            pairs.iter().map(|pair| (pair.tag & Pair::SENSOR == 0).then_some(pair)).collect()
        };
        take_list(input, "contacts", |_, input| {
            let cached = CachedContact::take(input)?;
            match unused.get_or_insert_with(solid_pairs).get_mut(cached.pair as usize).and_then(Option::take) {
                Some(pair) if cached.is_sound() => Ok(cached.contact(store, pair)),
                Some(_) => Err(damaged("a number is out of range")),
                None => Err(damaged("it has no pair of its own")),
            }
        })
    })?;
    if regions.len() != lists.len() {
        return Err(damaged("there must be a list for each region").within("recyclable"));
    }
    simulation.restore_recyclable(&Recyclable(regions));
    Ok(())
}
