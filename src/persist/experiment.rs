//! The last section of the state, from version 3 on: the settings of grains, the time, and the experiment.

use crate::codec::{Field, Input, damaged, put_list, record, take, take_list};
use crate::def::check_region;
use crate::limits::MAX_NESTING;
use crate::pipeline::{Experiment, State};
use crate::validate::MAX_COUNTED;
use crate::{Body, BodyId, BodyKind, Drive, Error, Fill, Filter, Material, Part, Settings, Shape, Sink, Source};

struct Grains {
    stiffness: (f64, Option<f64>),
    hertz: (Option<f64>, f64),
    cohesion: f64,
    shear_rate: f64,
}
record!(Grains { stiffness: (f64, Option<f64>), hertz: (Option<f64>, f64), cohesion: f64, shear_rate: f64 });

record!(Experiment { sources: Vec<Source>, sinks: Vec<Sink>, drives: Vec<(BodyId, Drive)>, has_acted: bool });
record!(Source { fill: Fill, rate: f64, poured: u64, credit: f64, tries: u64 });
record!(Sink { region: [[f64; 2]; 2], removed: u64, mass: f64 });
record!(Fill { body: Body, region: [[f64; 2]; 2], scale: [f64; 2], seed: u64, count: Option<u64>, spacing: Option<f64> });
record!(Body {
    kind: BodyKind, shape: Shape, position: [f64; 2], angle: f64, velocity: [f64; 2], spin: f64, density: f64,
    mass: Option<f64>, centre: Option<[f64; 2]>, inertia: Option<f64>, material: Material, filter: Filter,
    fixed_rotation: bool, gravity_scale: f64, linear_damping: f64, angular_damping: f64, bullet: bool, sensor: bool,
    one_way: Option<[f64; 2]>, enabled: bool, can_sleep: bool, asleep: bool, user_data: u64,
});
record!(Material { friction: f64, restitution: f64, rolling_resistance: f64, surface_speed: f64, id: u32 });
record!(Filter { category: u64, mask: u64, group: i32 });
// Its shape follows it.
record!(Part {
    position: [f64; 2], angle: f64, friction: Option<f64>, restitution: Option<f64>, rolling_resistance: Option<f64>,
    surface_speed: Option<f64>, material_id: Option<u32>, group: Option<i32>, category: Option<u64>, mask: Option<u64>,
    sensor: Option<bool>, density: Option<f64>, user_data: Option<u64>,
} else Part::new(Shape::circle(0.0)));

pub(super) fn put(State { settings, time, shear_offset, experiment, .. }: &State, out: &mut Vec<u8>) {
    let &Settings { normal_stiffness, tangent_stiffness, youngs_modulus, poisson_ratio, cohesion, shear_rate, .. } =
        settings;
    Grains {
        stiffness: (normal_stiffness, tangent_stiffness),
        hertz: (youngs_modulus, poisson_ratio),
        cohesion,
        shear_rate,
    }
    .put(out);
    [*time, *shear_offset].put(out);
    experiment.put(out);
}

/// The caller checks the settings.
pub(super) fn take_into(state: &mut State, input: &mut Input) -> Result<(), Error> {
    let (Grains { stiffness, hertz, cohesion, shear_rate }, settings) = (take(input, "settings")?, &mut state.settings);
    (settings.normal_stiffness, settings.tangent_stiffness) = stiffness;
    (settings.youngs_modulus, settings.poisson_ratio) = hertz;
    (settings.cohesion, settings.shear_rate) = (cohesion, shear_rate);
    [state.time, state.shear_offset] = take(input, "time")?;
    state.experiment = take(input, "experiment")?;
    check(state)
}

pub(crate) fn check(state: &State) -> Result<(), Error> {
    let (Experiment { sources, sinks, drives, .. }, model) = (&state.experiment, state.settings.model);
    let offset = if model.has_particles() { state.wrap().period.x } else { 0.0 };
    let is_sound = state.steps < MAX_COUNTED
        && (0.0..f64::INFINITY).contains(&state.time)
        && state.shear_offset.abs() <= offset
        && sources.iter().all(|it| (0.0..=1.0).contains(&it.credit) && it.poured.max(it.tries) < MAX_COUNTED)
        && sinks.iter().all(|it| it.mass >= 0.0 && it.removed < MAX_COUNTED)
        && drives.is_sorted_by(|one, two| one.0 < two.0);
    if !is_sound {
        return Err(damaged("a counter is out of range").within("experiment"));
    }
    let sources = sources.iter().map(|source| source.validate(model));
    let drives = drives.iter().map(|(_, drive)| drive.validate().and_then(|()| drive.check_body(drive.kind(), model)));
    let all: Result<(), Error> =
        sources.chain(sinks.iter().map(|sink| check_region(sink.region))).chain(drives).collect();
    all.map_err(|error| error.within("experiment"))
}

/// Writes the number of a variant, and its fields.
macro_rules! variant {
    ($out:ident, $number:literal $(, $field:expr)*) => {{
        $out.push($number);
        $($field.put($out);)*
    }};
}

impl Field for Shape {
    fn put(&self, out: &mut Vec<u8>) {
        match self {
            Self::Circle { radius } => variant!(out, 0, radius),
            Self::Rect { width, height } => variant!(out, 1, width, height),
            Self::Polygon { vertices } => variant!(out, 2, vertices),
            Self::Capsule { length, radius } => variant!(out, 3, length, radius),
            Self::Segment { a, b } => variant!(out, 4, a, b),
            Self::Chain { points, closed } => variant!(out, 5, points, closed),
            Self::Compound { parts } => {
                out.push(6);
                put_list(out, parts.iter(), |part, out| {
                    part.put(out);
                    part.shape.put(out);
                });
            }
        }
    }

    fn take(input: &mut Input) -> Result<Self, Error> {
        take_shape(input, 0)
    }
}

fn take_shape(input: &mut Input, depth: usize) -> Result<Shape, Error> {
    Ok(match u8::take(input)? {
        0 => Shape::Circle { radius: Field::take(input)? },
        1 => Shape::Rect { width: Field::take(input)?, height: Field::take(input)? },
        2 => Shape::Polygon { vertices: Field::take(input)? },
        3 => Shape::Capsule { length: Field::take(input)?, radius: Field::take(input)? },
        4 => Shape::Segment { a: Field::take(input)?, b: Field::take(input)? },
        5 => Shape::Chain { points: Field::take(input)?, closed: Field::take(input)? },
        6 if depth < MAX_NESTING => Shape::compound(take_list(input, "parts", |_, input| {
            let part = Part::take(input)?;
            Ok(Part { shape: take_shape(input, depth + 1)?, ..part })
        })?),
        number => return Err(damaged(format!("there is no shape {number} here"))),
    })
}

impl Field for Drive {
    fn put(&self, out: &mut Vec<u8>) {
        match self {
            Self::Oscillation { amplitude, frequency, phase } => variant!(out, 0, amplitude, frequency, phase),
            Self::Path { poses, repeat, time } => variant!(out, 1, poses, repeat, time),
            Self::Force { force, torque } => variant!(out, 2, force, torque),
            Self::Press { force, mass } => variant!(out, 3, force, mass),
        }
    }

    fn take(input: &mut Input) -> Result<Self, Error> {
        Ok(match u8::take(input)? {
            0 => Self::oscillation(Field::take(input)?, Field::take(input)?, Field::take(input)?),
            1 => Self::Path { poses: Field::take(input)?, repeat: Field::take(input)?, time: Field::take(input)? },
            2 => Self::force(Field::take(input)?, Field::take(input)?),
            3 => Self::press(Field::take(input)?, Field::take(input)?),
            number => return Err(damaged(format!("there is no drive {number}"))),
        })
    }
}
