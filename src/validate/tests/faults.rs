//! The validation notices faults that are planted in a sound world.

use std::sync::Arc;

use glam::Vec2;

use super::kit::dice::Dice;
use super::kit::stage::Stage;
use crate::models::particles::PersistentColouring;
use crate::simd::BATCH;
use crate::store::{Flags, NONE};
use crate::validate::costly::validate_colours;
use crate::{Joint, Model, Motor, World};

/// Some of it sleeps, and two joined bodies are kept awake.
fn sound() -> World {
    let mut world = Stage { model: Model::Rigid, wrapped: false, bodies: 60 }.build(&mut Dice(4));
    let [a, b] = [20, 21].map(|number| world.bodies().nth(number).unwrap());
    world.join(a, b, Joint::revolute(world.body(a).unwrap().centre()).motor(Motor::new(1.0, 0.01))).unwrap();
    for _ in 0..120 {
        world.body_mut(a).unwrap().wake();
        world.step().unwrap();
    }
    world.simulation.validate().unwrap();
    world
}

fn shift_box(world: &mut World) {
    let root = world.simulation.state.store.root_of(20);
    let aabb = world.simulation.state.store.fat_aabb(root).shifted(Vec2::X);
    world.simulation.state.store.fat[root / BATCH].set(root, aabb);
}

fn change_pairs(world: &mut World, change: fn(&mut Vec<crate::pipeline::broadphase::Pair>)) {
    change(&mut world.simulation.state.broadphase.lists[0].pairs);
    world.simulation.state.broadphase.lists[0].regroup();
}

#[test]
fn each_fault_is_named() {
    type Plant = fn(&mut World);
    let faults: [(&str, Plant); 16] = [
        ("past the last slot", |world| world.simulation.state.store.edit().layout.tiles = 64),
        ("is not free", |world| world.simulation.state.store.edit().bodies.free.push(20)),
        ("is not free", |world| world.simulation.state.store.edit().free_inactive.push(0)),
        ("colliders are awake", |world| world.simulation.state.store.edit().awake += 1),
        ("neither used nor free", |world| world.simulation.state.store.edit().hulls.rows.push([0.0; 4])),
        ("of its own", |world| world.simulation.state.store.edit().root_of[20] = 0),
        ("would skip", |world| world.simulation.state.store.edit().seen = Flags::LIVE),
        ("position is out of range", |world| world.simulation.state.store.x[..].fill(f64::NAN)),
        ("form a loop", |world| world.simulation.state.store.edit().joints[0].next[0] = 0),
        ("missing from a body's list", |world| world.simulation.state.store.edit().bodies[20].first_joint = NONE),
        ("sleeping contacts", |world| Arc::make_mut(&mut world.simulation.state.sleeping).touching += 1),
        ("does not hold its collider", shift_box),
        ("listed twice", |world| change_pairs(world, |pairs| pairs.push(pairs[0]))),
        ("are no pair", |world| change_pairs(world, Vec::clear)),
        ("tile 0 is stale", |world| world.simulation.state.broadphase.tree.tiles[0].moves ^= 1),
        ("static colliders is stale", |world| {
            Arc::make_mut(&mut world.simulation.state.broadphase.statics).tree = Default::default()
        }),
    ];
    let sound = sound();
    for (name, plant) in faults {
        let mut world = sound.clone();
        plant(&mut world);
        let verdict = world.simulation.validate();
        assert!(verdict.as_ref().is_err_and(|fault| fault.reason().contains(name)), "{name}: {verdict:?}");
    }
}

#[test]
fn a_contact_that_is_left_out_or_solved_twice_is_noticed() {
    let mut world = sound();
    world.simulation.validate_batches().unwrap();
    let batch = world.simulation.solved.plans[0].batches.pop().unwrap();
    assert!(world.simulation.validate_batches().unwrap_err().reason().contains("in no batch"));
    world.simulation.solved.plans[0].batches.extend([batch; 2]);
    assert!(world.simulation.validate_batches().unwrap_err().reason().contains("twice"));
}

#[test]
fn a_pair_of_balls_that_is_coloured_twice_is_noticed() {
    let mut world = Stage { model: Model::Soft, wrapped: false, bodies: 300 }.build(&mut Dice(4));
    world.step().unwrap();
    world.simulation.validate_batches().unwrap();
    let list = &mut world.simulation.state.broadphase.lists[0];
    list.pairs.push(list.pairs[0]);
    list.regroup();
    let (mut colouring, store) = (PersistentColouring::default(), &world.simulation.state.store);
    colouring.follow(list, store.revision, store.layout().region_slots(0), false);
    assert!(validate_colours(0, &colouring).unwrap_err().reason().contains("coloured twice"));
}

/// Pairs that go stale in a wrapped world hand their loads on.
#[test]
fn an_overflowed_load_is_not_handed_on() {
    let mut world = Stage { model: Model::Rigid, wrapped: true, bodies: 60 }.build(&mut Dice(4));
    for _ in 0..20 {
        world.step().unwrap();
    }
    let pairs = &mut world.simulation.state.broadphase.lists[0].pairs;
    let slot = pairs.iter().find(|pair| pair.impulses[0] > 0.0).map(|pair| pair.a.max(pair.b)).unwrap();
    pairs.iter_mut().filter(|pair| pair.a == slot || pair.b == slot).for_each(|pair| pair.impulses = [f32::NAN; 4]);
    world.simulation.state.store.invalidate_pairs(world.simulation.state.store.root(slot as usize));
    world.simulation.state.broadphase.has_stale_pairs = true;
    world.simulation.state.broadphase.tree.refit(
        &Default::default(),
        world.simulation.isa,
        &world.simulation.state.store,
    );
    world.set_warm_starts(&[], &[]).unwrap();
    let pairs = &world.simulation.state.broadphase.lists[0].pairs;
    assert!(pairs.iter().any(|pair| pair.a == slot || pair.b == slot));
    assert!(pairs.iter().flat_map(|pair| pair.impulses).all(f32::is_finite));
}

#[test]
fn a_saved_contact_with_a_distant_body_leaves_no_stale_handle() {
    let mut world = sound();
    let distant = world.add(crate::Body::fixed(crate::Shape::circle(1.0)).at([500.0, 0.0])).unwrap();
    let islands = &mut Arc::make_mut(&mut world.simulation.state.sleeping).islands.records;
    let island = islands[..].iter_mut().find(|island| !island.contacts.points.is_empty()).unwrap();
    Arc::make_mut(island).contacts.points[0].bodies[0] = distant;
    let mut world = World::from_bytes(&world.to_bytes()).unwrap();
    world.remove(distant).unwrap();
    world.simulation.validate().unwrap();
}
