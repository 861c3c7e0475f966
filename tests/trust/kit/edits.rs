//! One random call of those that change a world.
#![allow(clippy::unit_arg, reason = "calls that cannot fail stand in a table with those that can")]

use jostle::{BodyId, BodyKind, Error, ErrorKind, Filter, Joint, Material, Model, Motor, Part, Spring, World};

use super::dice::Dice;
use super::stage::{Stage, shape};

const KINDS: [BodyKind; 5] =
    [BodyKind::Dynamic, BodyKind::Dynamic, BodyKind::Dynamic, BodyKind::Static, BodyKind::Kinematic];

/// Makes an edit and says what it was. Some edits do not suit the body or the model, and are refused.
pub fn edit(stage: Stage, world: &mut World, dice: &mut Dice) -> &'static str {
    let body = dice.pick(world.bodies()).unwrap_or_default();
    let (name, result) = match dice.below(56) {
        0..6 => ("add", add(stage, world, 1, dice)),
        6 => ("add several", add(stage, world, stage.bodies / 12, dice)),
        7..13 => ("remove", world.remove(body)),
        13..18 => ("join", join(world, body, dice)),
        18..21 => ("change a joint", change_joint(world, dice)),
        21 => ("prepare", Ok(world.prepare())),
        22 if dice.one_in(6) => {
            let fewest = if stage.model == Model::Grains { 8 } else { 1 };
            let settings = world.settings().clone().substeps(fewest + dice.below(3) as u32).events(!dice.one_in(4));
            let is_sheared = stage.model == Model::Grains && stage.wrapped && dice.one_in(2);
            let settings = settings.shear_rate(if is_sheared { 0.02 } else { 0.0 });
            ("change the settings", world.set_settings(settings))
        }
        23 | 24 => ("change dt", world.set_settings(world.settings().clone().dt(dice.between(0.01, 0.02)))),
        25 | 26 => {
            let other = dice.pick(world.bodies().filter(|other| other.index().abs_diff(body.index()) < 3));
            ("ignore", world.set_ignored(body, other.unwrap_or_default(), !dice.one_in(3)))
        }
        27..32 => ("change a part", change_part(world, body, dice)),
        _ => change_body(stage, world, body, dice),
    };
    if let Err(error) = result {
        let expected = matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Unsupported | ErrorKind::StaleHandle);
        assert!(expected, "{name}: {error}");
    }
    name
}

fn add(stage: Stage, world: &mut World, count: usize, dice: &mut Dice) -> Result<(), Error> {
    (0..count).try_for_each(|_| {
        let mut body = stage.body(KINDS[dice.below(KINDS.len())], dice).at(stage.place(dice)).angle(dice.signed(4.0));
        if body.kind != BodyKind::Static && dice.one_in(3) {
            body = body.velocity(dice.vector(3.0)).spin(dice.signed(2.0));
        }
        world.add(body).map(drop)
    })
}

/// Joins a body to one that was added about when it was, and so is likely to be near.
pub fn join(world: &mut World, a: BodyId, dice: &mut Dice) -> Result<(), Error> {
    let b = dice.pick(world.bodies().filter(|b| b.index().abs_diff(a.index()) == 1)).unwrap_or_default();
    let (from, to) = (world.body(a)?.centre(), world.body(b)?.centre());
    let joint = match dice.below(9) {
        0 => Joint::revolute(to).limits([-0.5, 0.5]),
        1 => Joint::revolute(from).motor(Motor::new(1.0, 5.0)),
        2 => Joint::distance(from, to),
        3 => Joint::distance(from, to).spring(Spring::new(2.0, 0.7)),
        4 => Joint::prismatic(to, [1.0, dice.signed(1.0)]).limits([-0.3, 0.3]),
        5 => Joint::weld(to),
        6 => Joint::target(to, Spring::new(3.0, 0.7), 20.0),
        7 => Joint::revolute(to).spring(Spring::new(5.0, 1.0).target(0.5)).break_force(10.0),
        _ => Joint::wheel(to, [0.0, 1.0], Spring::new(4.0, 0.7)),
    };
    let earlier = world.body(a)?.joints().next();
    let new = world.join(a, b, joint.collide(dice.one_in(3)))?;
    // Only some kinds can be geared.
    let geared = earlier.and_then(|earlier| world.couple(earlier, new, Joint::gear(dice.signed(2.0))).err());
    geared.filter(|error| error.kind() != ErrorKind::Invalid).map_or(Ok(()), Err)
}

fn change_part(world: &mut World, id: BodyId, dice: &mut Dice) -> Result<(), Error> {
    let part = dice.pick(world.body(id)?.parts()).unwrap();
    let (number, old, new) = (part.id().part, part.definition(), Part::new(shape(dice)).at(dice.vector(0.3)));
    match dice.below(5) {
        0 | 1 => world.add_part(id, new.sensor(dice.one_in(3)).density(dice.between(2.0, 6.0))).map(drop),
        2 => world.set_part(id, number, new),
        3 => world.set_part(id, number, old.user_data(dice.bits()).friction(0.5)),
        _ => world.remove_part(id, number),
    }
}

fn change_joint(world: &mut World, dice: &mut Dice) -> Result<(), Error> {
    let id = dice.pick(world.joints()).unwrap_or_default();
    let mut joint = world.joint_mut(id)?;
    match dice.below(5) {
        0 => joint.set_motor(dice.one_in(2).then_some(Motor::new(-1.0, 3.0))),
        1 => joint.set_motor_speed(0.0),
        2 => joint.set_limits(dice.one_in(2).then_some([0.0, 2.0])),
        _ => world.remove_joint(id),
    }
}

fn change_body(stage: Stage, world: &mut World, id: BodyId, dice: &mut Dice) -> (&'static str, Result<(), Error>) {
    let Ok(centre) = world.body(id).map(|body| body.centre()) else { return ("nothing", Ok(())) };
    let mut body = world.body_mut(id).unwrap();
    match dice.below(21) {
        0 => ("teleport", body.set_pose(stage.place(dice), dice.signed(4.0))),
        1 => ("nudge", body.set_pose(centre, 0.0)),
        2 => ("set the velocity", body.set_velocity(dice.vector(20.0), dice.signed(5.0))),
        3 | 4 => ("set the kind", body.set_kind(KINDS[dice.below(KINDS.len())])),
        5 => ("set the mass", body.set_mass(dice.between(0.5, 5.0))),
        6 => ("set the material", body.set_material(Material::default().friction(dice.between(0.2, 1.0)))),
        7 => ("set the filter", body.set_filter(Filter::new(1 + dice.bits() % 3, 1 + dice.bits() % 3))),
        8 => ("set the sensor", body.set_sensor(dice.one_in(2))),
        9 => ("set the gravity scale", body.set_gravity_scale(dice.below(3) as f64)),
        10 => ("set the damping", body.set_damping(dice.between(0.0, 5.0), dice.between(0.0, 5.0))),
        11 => ("set the user data", Ok(body.set_user_data(dice.bits()))),
        12 => ("wake", Ok(body.wake())),
        13 => ("push", body.apply_force_at(dice.vector(50.0), [centre[0] + 0.1, centre[1]])),
        14 => ("apply an impulse", body.apply_impulse(dice.vector(3.0), dice.signed(0.1))),
        15 | 16 => ("turn on or off", body.set_enabled(dice.one_in(2))),
        17 => ("set the group", body.set_group(dice.below(3) as i32 - 1)),
        18 => ("set the surface speed", body.set_surface_speed(dice.signed(1.0))),
        19 => ("let it sleep or not", body.set_can_sleep(!dice.one_in(4))),
        _ => ("overload", body.apply_force([1e30, 0.0], 0.0)),
    }
}
