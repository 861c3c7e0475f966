//! Worlds made of values at the very limits. They need not behave, but they stay finite and can be saved and loaded.

use jostle::{Body, BodyKind, Filter, Joint, Model, Motor, Part, Settings, Shape, Spring, Threads, World};

use crate::kit::MODELS;
use crate::kit::dice::Dice;

/// The ordinary value half of the time, and otherwise one of the ends.
fn value(dice: &mut Dice, ordinary: f64, [low, high]: [f64; 2]) -> f64 {
    [ordinary, ordinary, low, high][dice.below(4)]
}

fn vector(dice: &mut Dice, limit: f64) -> [f64; 2] {
    dice.vector(1.0).map(|ordinary| if dice.one_in(2) { ordinary } else { value(dice, ordinary, [-limit, limit]) })
}

fn shape(dice: &mut Dice) -> Shape {
    let [long, short] = [1.0, 0.5].map(|ordinary| value(dice, ordinary, [1e-5, 1e6]));
    match dice.below(7) {
        0 => Shape::rect(long, short),
        1 => Shape::capsule(long, short),
        2 => Shape::polygon([[0.0, 0.0], [long, 0.0], [0.0, short]]),
        3 => Shape::segment([0.0, 0.0], [long, short]),
        4 => Shape::compound([Part::new(Shape::circle(short)).at(vector(dice, 1e6)), Part::new(Shape::circle(long))]),
        _ => Shape::circle(long),
    }
}

fn body(dice: &mut Dice) -> Body {
    let kind = [BodyKind::Static, BodyKind::Kinematic].get(dice.below(6)).copied().unwrap_or_default();
    let body = Body::new(kind, shape(dice))
        .at(vector(dice, 1e9))
        .angle(value(dice, 0.3, [-1e9, 1e9]))
        .mass(value(dice, 1.0, [1e-15, 1e18]))
        .friction(value(dice, 0.5, [0.0, 1.0]))
        .restitution(value(dice, 0.5, [0.0, 1.0]))
        .gravity_scale(value(dice, 1.0, [-1e6, 1e6]))
        .linear_damping(value(dice, 0.0, [1.0, 1e9]))
        .bullet(dice.one_in(4));
    if kind == BodyKind::Static { body } else { body.velocity(vector(dice, 1e6)).spin(vector(dice, 1e6)[0]) }
}

fn joint(dice: &mut Dice) -> Joint {
    let (anchor, motor) = (vector(dice, 1e9), Motor::new(vector(dice, 1e6)[0], value(dice, 1.0, [0.0, 1e30])));
    let spring = Spring::new(value(dice, 1.0, [0.0, 1e9]), value(dice, 1.0, [0.0, 1e6]));
    match dice.below(4) {
        0 => Joint::revolute(anchor).motor(motor),
        1 => Joint::distance(anchor, vector(dice, 1e9)).spring(spring),
        2 => Joint::wheel(anchor, [0.0, 1.0], spring).limits([-1e9, 0.0]),
        _ => Joint::weld(anchor),
    }
}

fn world(model: Model, dice: &mut Dice) -> World {
    let mut settings = Settings::default().model(model).events(true).gravity(vector(dice, 1e9));
    (settings.dt, settings.stiffness) = (value(dice, 0.02, [1e-9, 100.0]), value(dice, 10.0, [1e-30, 1e30]));
    settings.normal_stiffness = settings.stiffness;
    settings.wrap_x = dice.one_in(3).then(|| [0.0, value(dice, 5.0, [1e-5, 1e9])]);
    let mut world = World::new(settings).unwrap();
    world.set_threads(Threads::One).unwrap();
    // Some of these do not suit the model or each other, and are refused.
    let ids: Vec<_> = (0..12).filter_map(|_| world.add(body(dice)).ok()).collect();
    for pair in ids.chunks_exact(2).take(dice.below(3)) {
        drop(world.join(pair[0], pair[1], joint(dice)));
    }
    world
}

#[test]
fn worlds_at_the_limits_stay_finite_and_load() {
    let mut set_aside = 0;
    for (model, seed) in MODELS.into_iter().flat_map(|model| (0..500).map(move |seed| (model, seed))) {
        let mut world = world(model, &mut Dice(seed));
        for step in 0..10 {
            // Loading validates every number.
            let loaded = World::from_bytes(&world.to_bytes());
            loaded.unwrap_or_else(|error| panic!("{model}, seed {seed}, step {step}: {error}"));
            world.bodies_at([0.0, 0.0], Default::default()).unwrap();
            match world.step() {
                Err(error) if model == Model::Grains && error.place() == "dt" => break,
                step => set_aside += step.unwrap().set_aside,
            }
        }
    }
    assert!(set_aside > 100, "only {set_aside} bodies overflowed");
}

#[test]
fn a_joint_that_overflows_leaves_other_joints_alone() {
    let swing = |seed: Option<u64>| {
        let mut world = World::default();
        let ground = world.add(Body::fixed(Shape::circle(0.1)).at([0.0, 50.0])).unwrap();
        let bob = world.add(Body::dynamic(Shape::circle(0.2)).at([1.0, 50.0])).unwrap();
        world.join(ground, bob, Joint::revolute([0.0, 50.0])).unwrap();
        if let Some(dice) = &mut seed.map(Dice) {
            let wild = world.add(body(dice).filter(Filter::new(0, 0))).ok()?;
            world.join(ground, wild, joint(dice)).ok()?;
        }
        let set_aside: usize = (0..10).map(|_| world.step().unwrap().set_aside).sum();
        Some((set_aside, world.body(bob).unwrap().position()))
    };
    let (_, alone) = swing(None).unwrap();
    let swings: Vec<_> = (0..2000).filter_map(|seed| swing(Some(seed))).collect();
    let overflowed = swings.iter().filter(|&&(set_aside, _)| set_aside > 0).count();
    assert!(overflowed > 10, "only {overflowed} joints overflowed");
    assert_eq!(swings.iter().find(|(_, at)| (at[0] - alone[0]).hypot(at[1] - alone[1]) > 1e-5), None);
}
