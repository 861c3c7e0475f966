//! The engine's records as they are in the state of a file, field by field. Files with these exist, so a change here
//! needs a new version of the format.

use glam::{DVec2, Vec2};

use crate::codec::{Field, Input, damaged, put_list, record, take, take_list};
use crate::def::Outline;
use crate::pipeline::events::{PairSet, Relatives};
use crate::pipeline::sleep::RestingContact;
use crate::store::{Arena, BodyRecord, Flags, JointRecord, JointTraits, Key, NONE};
use crate::{BodyId, Error, Model, PairMaterial, PartId, Settings};

record!(Settings {
    model: Model, gravity: [f64; 2], dt: f64, substeps: u32, sleep: bool, stiffness: f64, exponent: f64,
    contact_damping: f64, static_friction_speed: f64, wrap_x: Option<[f64; 2]>, wrap_y: Option<[f64; 2]>, events: bool,
    hit_speed: f64,
} else Settings::default());
record!(PairMaterial { ids: [u32; 2], friction: Option<f64>, restitution: Option<f64>, rolling_resistance: Option<f64> });

record!(BodyRecord {
    flags: Flags,
    centre: DVec2,
    user_data: u64,
    weight: f64,
    gravity_scale: f32,
    linear_damping: f32,
    angular_damping: f32,
    mass: f32,
    inertia: f32,
    island: u32,
    first_joint: u32,
});
record!(JointRecord {
    traits: JointTraits,
    bodies: [u32; 2],
    next: [u32; 2],
    anchors: [DVec2; 2],
    angle: f64,
    axis: Vec2,
    rest: f32,
    limits: [f32; 2],
    motor: [f32; 2],
    spring: [f32; 2],
    levers: [f32; 2],
    strength: [f32; 2],
    coupled: [u32; 2],
} else JointRecord::blank());

record!(RestingContact {
    bodies: [BodyId; 2],
    parts: [u32; 2],
    point: [f64; 2],
    normal: Vec2,
    force: Vec2,
    separation: f32,
    touching: bool,
    colour: u8,
});

/// The pairs of the last step, without a sleeper and with one, and those that an unfinished step has seen.
pub(super) fn put_pair_set<P: Relatives + Field>(set: &PairSet<P>, bodies: &Arena<BodyRecord>, out: &mut Vec<u8>) {
    let [before, now] = set.lists();
    let sleeps = |id: &BodyId| bodies.holds(id.0) && bodies[id.0.index].island != NONE;
    let (parked, before) = before.into_iter().partition(|pair| pair.bodies().iter().any(sleeps));
    [before, parked, now].iter().for_each(|pairs| pairs.put(out));
}

pub(super) fn take_pair_set<P: Relatives + Field>(input: &mut Input, place: &str) -> Result<PairSet<P>, Error> {
    let mut list = |name| take::<Vec<P>>(input, name).map_err(|error| error.within(place));
    Ok(PairSet::new([list("before")?, list("parked")?].concat(), list("now")?))
}

record!(PartId { body: BodyId, part: u32 });
record!(Key { index: u32, generation: u32 });
record!(BodyId { 0: Key });
record!(Flags { 0: u32 });
record!(JointTraits { 0: u32 });

const MODELS: [Model; 4] = [Model::Rigid, Model::Arcade, Model::Soft, Model::Grains];

impl Field for Model {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(match self {
            Self::Rigid => 0,
            Self::Arcade => 1,
            Self::Soft => 2,
            Self::Grains => 3,
        });
    }

    fn take(input: &mut Input) -> Result<Self, Error> {
        let number = u8::take(input)?;
        MODELS.get(usize::from(number)).copied().ok_or_else(|| damaged(format!("there is no model {number}")))
    }
}

impl Field for Outline {
    fn put(&self, out: &mut Vec<u8>) {
        match self {
            Self::Point => out.push(0),
            Self::Rect(half) => {
                out.push(1);
                half.as_vec2().put(out);
            }
            Self::Hull(vertices) => {
                out.push(2);
                vertices.put(out);
            }
        }
    }

    fn take(input: &mut Input) -> Result<Self, Error> {
        match u8::take(input)? {
            0 => Ok(Self::Point),
            1 => Ok(Self::Rect(Vec2::take(input)?.as_dvec2())),
            2 => Ok(Self::Hull(Field::take(input)?)),
            number => Err(damaged(format!("there is no outline {number}"))),
        }
    }
}

/// Writes each place's generation, with its record if that is live, and then the free list. What a removed record once
/// held never shows.
pub(super) fn put_arena<T>(out: &mut Vec<u8>, arena: &Arena<T>, mut put: impl FnMut(u32, &mut Vec<u8>)) {
    put_list(out, 0..arena.generations.len() as u32, |index, out| {
        arena.generations[index as usize].put(out);
        if arena.is_live(index) {
            put(index, out);
        }
    });
    arena.free.to_vec().put(out);
}

/// The reverse of [`put_arena`]. `record` gets `None` for a place that is not live.
pub(super) fn take_arena<T, S: Field>(
    input: &mut Input,
    name: &str,
    mut record: impl FnMut(Option<S>) -> Result<T, Error>,
) -> Result<Arena<T>, Error> {
    let mut arena = Arena::default();
    arena.records = take_list(input, name, |index, input| {
        arena.generations.push(take(input, "generation")?);
        record(arena.is_live(index as u32).then(|| S::take(input)).transpose()?)
    })?
    .into();
    arena.free = take::<Vec<u32>>(input, "free").map_err(|error| error.within(name))?.into();
    arena.live = arena.keys().count();
    Ok(arena)
}

/// Stops the build unless the flags are consecutive bits from `$first` up.
macro_rules! pin_bits {
    ($first:literal: $($flag:expr),* $(,)?) => {
        const _: () = {
            let mut bit = $first;
            $(
                assert!($flag == 1 << bit, "saved files hold this flag, so it must keep its bit");
                bit += 1;
            )*
            assert!(bit <= u32::BITS);
        };
    };
}

pin_bits! {
    0: Flags::DYNAMIC.0, Flags::KINEMATIC.0, Flags::STATIC.0, Flags::BULLET.0, Flags::FIXED_ROTATION.0,
    Flags::MASS_GIVEN.0, Flags::SET_ASIDE.0, Flags::ONE_WAY.0,
}
pin_bits! { 18: Flags::STAYS_AWAKE.0, Flags::STARTS_ASLEEP.0 }
pin_bits! {
    0: JointTraits::LOCK_ALONG, JointTraits::LOCK_ACROSS, JointTraits::LOCK_ANGLE, JointTraits::SLIDER,
    JointTraits::TETHER, JointTraits::SPRING, JointTraits::LIMITS, JointTraits::MOTOR, JointTraits::TURNING_LIMITS,
    JointTraits::TURNING_MOTOR, JointTraits::COLLIDE, JointTraits::TARGET, JointTraits::GEAR,
}
