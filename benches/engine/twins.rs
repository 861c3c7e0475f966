//! Twin scenes that ask for about the same work, and so should cost about the same.

use std::time::Instant;

use criterion::Criterion;
use glam::{DVec2, dvec2};
use jostle::{Body, BodyKind, Filter, Scene, Settings, Shape, World};

use crate::replay::{Replay, SPAN, bench_steps, builtin, group, sized, step};

const COLUMNS: usize = 200;

fn lattice(count: usize) -> impl Iterator<Item = DVec2> {
    (0..sized(count)).map(|index| dvec2((index % COLUMNS) as f64, (index / COLUMNS) as f64))
}

fn scene(settings: Settings, bodies: impl Iterator<Item = Body>) -> Scene {
    let mut scene = Scene::new(settings.sleep(false));
    bodies.for_each(|body| _ = scene.add(body));
    scene
}

/// Grains on a floor of fixed ones. The step goes with the root of their size, so that all sizes move alike.
fn grains(size: f64) -> Scene {
    let grain = |at: DVec2| {
        let kind = if at.y == 0.0 { BodyKind::Static } else { BodyKind::Dynamic };
        Body::new(kind, Shape::circle(size / 2.0)).at((at * size).into())
    };
    scene(Settings::default().dt(size.sqrt() / 60.0), lattice(20_000).map(grain))
}

/// Weightless balls of 10 cm, `pitch` apart.
fn cloud(pitch: f64, change: impl Fn(Body) -> Body) -> Scene {
    let ball = |at: DVec2| change(Body::dynamic(Shape::circle(0.05)).at((at * pitch).into()));
    scene(Settings::default().gravity([0.0; 2]), lattice(50_000).map(ball))
}

/// Rows of balls on long shelves, turned as a whole with their gravity.
fn shelves(tilt: f64) -> Scene {
    let (turn, length) = (DVec2::from_angle(tilt), COLUMNS as f64);
    let place = |at: DVec2, offset: DVec2| turn.rotate(at * dvec2(1.0, 1.5) + offset).into();
    let shelf = |at| Body::fixed(Shape::rect(length + 1.0, 0.2)).at(place(at, dvec2(length / 2.0, -0.1))).angle(tilt);
    let balls = lattice(50_000).map(|at| Body::dynamic(Shape::circle(0.3)).at(place(at, dvec2(0.0, 0.3))));
    let settings = Settings::default().gravity(turn.rotate(dvec2(0.0, -10.0)).into());
    scene(settings, lattice(50_000).filter(|at| at.x == 0.0).map(shelf).chain(balls))
}

fn pile(events: bool, change: impl Fn(Body) -> Body) -> Scene {
    scene(Settings::default().events(events), builtin("pile", 10_000).bodies().map(change))
}

pub fn scenes(criterion: &mut Criterion) {
    let far = |body: Body| body.clone().at(body.position.map(|at| at + 6.4e6));
    let phantom = |body: Body| body.filter(Filter::new(2, 1));
    let twins: [(&str, &dyn Fn() -> Scene); 13] = [
        ("grains/metre", &|| grains(1.0)),
        ("grains/millimetre", &|| grains(1e-3)),
        ("cloud/usual", &|| cloud(0.12, |body| body)),
        ("cloud/far", &|| cloud(0.12, far)),
        ("cloud/flying", &|| cloud(0.12, |body| body.velocity([40.0, 0.0]))),
        ("phantoms/apart", &|| cloud(0.2, phantom)),
        ("phantoms/on_one_spot", &|| cloud(0.0, phantom)),
        ("shelves/level", &|| shelves(0.0)),
        ("shelves/tilted", &|| shelves(0.6)),
        ("pile/usual", &|| pile(false, |body| body)),
        ("pile/events", &|| pile(true, |body| body)),
        ("pile/damping", &|| pile(false, |body| body.linear_damping(0.01).angular_damping(0.01))),
        ("pile/restitution", &|| pile(false, |body| body.restitution(0.1))),
    ];
    let mut group = group(criterion, "twins");
    for (name, make) in twins {
        bench_steps(&mut group, name, || Replay::new(make()));
    }
}

/// A sparse crowd walks on, and each of it is steered before each step. All of it is timed.
pub fn steering(criterion: &mut Criterion) {
    type Steer = fn(&mut World, &[jostle::BodyId], &[[f32; 3]]) -> Result<(), jostle::Error>;
    let ways: [(&str, Steer); 3] =
        [("none", |_, _, _| Ok(())), ("forces", World::apply_forces), ("velocities", World::write_velocities)];
    let (mut group, mut made) = (group(criterion, "steering"), None);
    for (name, steer) in ways {
        group.bench_function(name, |bencher| {
            let walker = |body: Body| body.velocity([0.5, 0.0]).mass(70.0);
            let replay = made.get_or_insert_with(|| Replay::new(cloud(0.5, walker)));
            let (ids, rows) = (replay.ids.clone(), vec![[0.5, 0.1, 0.0]; replay.ids.len()]);
            bencher.iter_custom(|rounds| {
                replay.play(rounds, SPAN, |world, _| {
                    let start = Instant::now();
                    steer(world, &ids, &rows).expect("the rows are valid");
                    step(world);
                    start.elapsed()
                })
            });
        });
    }
}
