//! Cases in which an engine can become suddenly slow, each beside the easy case that it should stay close to.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::{Duration, Instant};

use criterion::Criterion;
use jostle::{Body, BodyKind, Scene, Settings, Shape};

use crate::replay::{Replay, SPAN, bench_steps, builtin, group, sized, step};

fn sleepless() -> Scene {
    Scene::new(Settings::default().sleep(false))
}

/// 1,000 balls roll over ground that is one slab, or 200,000 tiles.
pub fn floor(criterion: &mut Criterion) {
    const DEPTH: usize = 50;
    let (balls, mut group) = (sized(1_000), group(criterion, "floor"));
    let length = 4 * balls;
    for (name, [across, down]) in [("slab", [1, 1]), ("tiles", [length, DEPTH])] {
        bench_steps(&mut group, name, || {
            let mut scene = sleepless();
            let [width, height] = [(length / across) as f64, (DEPTH / down) as f64];
            for tile in 0..across * down {
                let [column, row] = [tile % across, tile / across].map(|index| index as f64 + 0.5);
                scene.add(Body::fixed(Shape::rect(width, height)).at([column * width, -row * height]));
            }
            for ball in 0..balls {
                scene.add(Body::dynamic(Shape::circle(0.4)).at([1.0 + 3.7 * ball as f64, 0.4]).velocity([3.0, 0.0]));
            }
            Replay::new(scene)
        });
    }
}

/// 5,000 balls rest on one plank. If it is dynamic, all their contacts share a body and cannot be given colours.
pub fn plank(criterion: &mut Criterion) {
    let (balls, mut group) = (sized(5_000), group(criterion, "plank"));
    let length = balls as f64 / 4.0;
    for (name, kind) in [("static", BodyKind::Static), ("dynamic", BodyKind::Dynamic)] {
        bench_steps(&mut group, name, || {
            let mut scene = sleepless();
            scene.add(Body::fixed(Shape::rect(length + 2.0, 1.0)).at([length / 2.0, -1.5]));
            scene.add(Body::new(kind, Shape::rect(length, 1.0)).at([length / 2.0, -0.5]));
            for ball in 0..balls {
                scene.add(Body::dynamic(Shape::circle(0.1)).at([(ball as f64 + 0.5) / 4.0, 0.1]));
            }
            let replay = Replay::new(scene);
            assert!(replay.world.contacts().count() >= balls, "every ball touches the plank");
            replay
        });
    }
}

/// Before each step, one in a hundred of 100,000 bodies is removed and another is added far away. All of it is timed.
pub fn churn(criterion: &mut Criterion) {
    const EVERY: usize = 100;
    let (mut group, mut made) = (group(criterion, "churn"), None);
    let scene = || builtin("gas", 100_000);
    bench_steps(&mut group, "none", || Replay::new(scene()));
    group.bench_function("one_percent", |bencher| {
        let (replay, movers) = made.get_or_insert_with(|| {
            let replay = Replay::new(scene());
            let mut movers: Vec<_> = replay.ids.iter().copied().zip(scene().bodies()).collect();
            movers.retain(|(_, body)| body.kind == BodyKind::Dynamic);
            (replay, movers)
        });
        bencher.iter_custom(|rounds| {
            replay.play(rounds, SPAN, |world, number| {
                let start = Instant::now();
                for index in (number as usize..movers.len()).step_by(EVERY) {
                    world.remove(movers[index].0).expect("no body has two turns in a stretch");
                    world.add(&movers[(index + movers.len() / 2) % movers.len()].1).expect("the body is valid");
                }
                step(world);
                start.elapsed()
            })
        });
    });
}

/// A step of a pile of 10,000 bodies, a snapshot after it, and a rewind over it.
pub fn rewind(criterion: &mut Criterion) {
    let (mut group, mut made) = (group(criterion, "rewind"), None);
    let make = || Replay::new(builtin("pile", 10_000));
    for (part, name) in ["step", "snapshot", "restore"].into_iter().enumerate() {
        group.bench_function(name, |bencher| {
            let Replay { world, start, .. } = made.get_or_insert_with(make);
            let mut spare = world.snapshot();
            let mut round = || {
                let began = Instant::now();
                step(world);
                let stepped = Instant::now();
                world.snapshot_into(&mut spare);
                let saved = Instant::now();
                world.restore(start);
                [stepped - began, saved - stepped, saved.elapsed()]
            };
            bencher.iter_custom(|rounds| (0..rounds).map(|_| round()[part]).sum::<Duration>());
        });
    }
}

/// A bed of 100,000 balls, listed row by row or in random order.
pub fn order(criterion: &mut Criterion) {
    let mut group = group(criterion, "order");
    let scene = || builtin("balls", 100_000);
    bench_steps(&mut group, "rows", || Replay::new(scene()));
    bench_steps(&mut group, "random", || Replay::new(shuffled(&scene())));
}

fn shuffled(scene: &Scene) -> Scene {
    let mut bodies: Vec<_> = scene.bodies().enumerate().collect();
    bodies.sort_by_cached_key(|(index, _)| BuildHasherDefault::<DefaultHasher>::default().hash_one(index));
    let mut shuffled = Scene::new(scene.settings().clone());
    for (_, body) in bodies {
        shuffled.add(body);
    }
    shuffled
}
