//! Files whose caches are dropped, as another version of jostle would drop them.

use jostle::{Body, Model, Settings, Shape, Threads, World};

use crate::kit::MODELS;
use crate::kit::files::{inventory, sample, without_caches};
use crate::kit::stage::settings;

fn rebuilt(world: &World) -> World {
    World::from_bytes(&without_caches(&world.to_bytes())).unwrap()
}

/// Ten columns of eight on a floor, the last few across an edge. Rigid boxes are a wall; balls lie in a honeycomb.
fn pile(settings: Settings, shape: &Shape, rise: f64) -> World {
    let mut world = World::new(settings.wrap_x([0.0, 10.0])).unwrap();
    world.set_threads(Threads::One).unwrap();
    world.add(Body::fixed(Shape::rect(10.0, 1.0)).at([5.0, -0.5])).unwrap();
    // Backwards, so that the order of slots is not that of the handles.
    for (column, row) in (0..80).rev().map(|cell| (cell % 10, cell / 10)) {
        let at = [f64::from(column) + 0.5 * f64::from(row % 2) + 0.2, 0.5 + rise * f64::from(row)];
        world.add(Body::dynamic(shape.clone()).at(at).linear_damping(1.0)).unwrap();
    }
    (0..900).for_each(|_| _ = world.step().unwrap());
    world
}

/// The highest speed in the next two seconds, and the furthest that any body gets.
pub fn unrest(world: &mut World) -> [f64; 2] {
    let places = |world: &World| world.bodies().map(|id| world.body(id).unwrap().position()).collect::<Vec<_>>();
    let (start, mut speed) = (places(world), 0.0_f64);
    for _ in 0..120 {
        world.step().unwrap();
        speed = speed.max(world.top_speed());
    }
    let moved = start.into_iter().zip(places(world)).map(|(from, to)| (to[0] - from[0]).hypot(to[1] - from[1]));
    [speed, moved.fold(0.0, f64::max)]
}

pub fn wake_all(world: &mut World) {
    world.set_settings(world.settings().clone().sleep(false)).unwrap();
}

#[test]
fn a_world_opens_whole() {
    for (model, seed) in MODELS.into_iter().flat_map(|model| (0..8).map(move |seed| (model, seed))) {
        let mut world = sample(model, seed);
        let mut copy = rebuilt(&world);
        assert_eq!(inventory(&copy), inventory(&world), "{model} {seed}");
        let newcomer = Body::dynamic(Shape::circle(0.1)).at([1.0, 2.0]).mass(1.0);
        assert_eq!(copy.add(&newcomer), world.add(&newcomer), "{model} {seed}: the next handle");
        world.step().and(copy.step()).unwrap();
        assert_eq!((&copy.events().began, &copy.events().ended), (&world.events().began, &world.events().ended));
    }
}

#[test]
fn a_pile_at_rest_stays_at_rest() {
    let (brick, ball) = (Shape::rect(0.98, 1.0), Shape::circle(0.5));
    let soft = settings(Model::Soft).stiffness(2000.0);
    let piles = [(settings(Model::Rigid), &brick, 1.0), (settings(Model::Rigid), &ball, 0.87), (soft, &ball, 0.87)];
    for ((settings, shape, rise), sleep) in piles.into_iter().flat_map(|pile| [(pile.clone(), false), (pile, true)]) {
        let case = format!("{} {shape:?}, sleep {sleep}", settings.model);
        let mut world = pile(settings.sleep(sleep), shape, rise);
        let mut copy = rebuilt(&world);
        assert_eq!(copy.step().unwrap().awake, if sleep { 0 } else { 80 }, "{case}");
        // A sleeper's loads show once it wakes.
        [&mut world, &mut copy].into_iter().for_each(wake_all);
        let ([speed, moved], [own_speed, own_moved]) = (unrest(&mut copy), unrest(&mut world));
        assert!(speed < own_speed + 1e-3 && moved < own_moved + 1e-4, "{case}: {speed} m/s, {moved} m");
    }
}

#[test]
fn contacts_keep_their_impulses() {
    let world = pile(settings(Model::Rigid).sleep(false), &Shape::rect(0.98, 1.0), 1.0);
    let [saved, loaded] = [&world, &rebuilt(&world)].map(|world| {
        let mut starts = world.warm_starts(&world.bodies().collect::<Vec<_>>()).unwrap();
        starts.sort_by_key(|start| (start.bodies, start.impulses.map(f32::to_bits)));
        starts
    });
    assert!(saved.len() >= 150 && saved == loaded);
}

#[test]
fn a_body_goes_on_through_a_one_way_platform() {
    let mut world = World::new(Settings::default().gravity([0.0, 0.0])).unwrap();
    world.add(Body::fixed(Shape::rect(4.0, 0.2)).one_way([0.0, 1.0])).unwrap();
    let ball = world.add(Body::dynamic(Shape::circle(0.5)).at([0.0, -0.7]).velocity([0.0, 1.0])).unwrap();
    (0..75).for_each(|_| _ = world.step().unwrap());
    world.body_mut(ball).unwrap().set_velocity([0.0, -1.0], 0.0).unwrap();
    let mut copy = rebuilt(&world);
    (0..75).for_each(|_| _ = copy.step().unwrap());
    assert!((copy.body(ball).unwrap().position()[1] + 0.7).abs() < 1e-3);
}

#[test]
fn a_sleeper_sleeps_until_the_step_in_which_a_newcomer_wakes_it() {
    let mut world = pile(settings(Model::Rigid), &Shape::rect(0.98, 1.0), 1.0);
    let newcomer = world.add(Body::dynamic(Shape::circle(0.5)).at([3.0, 8.5])).unwrap();
    let mut copy = rebuilt(&world);
    assert_eq!(inventory(&copy), inventory(&world));
    assert_eq!(copy.step().unwrap().awake, 81);
    assert!(copy.contacts().any(|contact| contact.b == newcomer));
}
