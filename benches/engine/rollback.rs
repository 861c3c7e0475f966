//! A game's frame with rollback, over few and over many bodies that do not move.

use std::time::Instant;

use criterion::Criterion;
use jostle::{Body, BodyId, BodyKind, Settings, Shape, Snapshot, Threads, World};

use crate::replay::{group, sized, step};

const RING: usize = 8;
const RUNNERS: usize = 100;

/// A square of tiles under some balls that never rest.
struct Level {
    world: World,
    tiles: Vec<BodyId>,
    ring: Vec<Snapshot>,
    /// The tile that was dug last.
    hole: Option<(usize, Body)>,
    frames: usize,
}

impl Level {
    /// Dynamic tiles lie apart, asleep.
    fn new(kind: BodyKind, tiles: usize) -> Self {
        let mut world = World::new(Settings::default().events(true)).expect("the settings are valid");
        world.set_threads(Threads::One).expect("that needs no pool");
        let (side, size) = (tiles.isqrt(), if kind == BodyKind::Static { 1.0 } else { 0.5 });
        let place = |cell: usize| [(cell % side) as f64, -1.5 - (cell / side) as f64];
        let tile = |cell: usize| Body::new(kind, Shape::rect(size, size)).at(place(cell)).asleep(true);
        let tiles = world.add_many((0..tiles).map(tile)).expect("the tiles are valid");
        let runner = |x: usize| Body::dynamic(Shape::circle(0.4)).at([x as f64, 1.4]).can_sleep(false);
        let floor = Body::fixed(Shape::rect(2.0 * RUNNERS as f64, 1.0)).at([0.0, 0.5]);
        world.add_many((0..RUNNERS).map(runner).chain([floor])).expect("the runners are valid");
        step(&mut world);
        Self { ring: vec![world.snapshot(); RING], world, tiles, hole: None, frames: 0 }
    }

    /// Digs a tile somewhere or fills it in again, steps, and takes a snapshot.
    fn frame(&mut self) {
        self.frames += 1;
        match self.hole.take() {
            Some((cell, tile)) => self.tiles[cell] = self.world.add(tile).expect("it was there before"),
            None => {
                let cell = self.frames * 7919 % self.tiles.len();
                self.hole = Some((cell, self.world.body(self.tiles[cell]).expect("it is there").definition()));
                self.world.remove(self.tiles[cell]).expect("it is there");
            }
        }
        step(&mut self.world);
        self.world.snapshot_into(&mut self.ring[self.frames % RING]);
    }

    /// Undoes the last frame and does it again.
    fn rewind(&mut self) {
        [RING - 1, RING].into_iter().for_each(|back| self.world.restore(&self.ring[(self.frames + back) % RING]));
    }
}

pub fn frames(criterion: &mut Criterion) {
    let mut group = group(criterion, "rollback");
    for (name, kind) in [("tiles", BodyKind::Static), ("sleepers", BodyKind::Dynamic)] {
        for tiles in [10_000, 1_000_000].map(sized) {
            let mut made = None;
            group.bench_function(format!("frame/{name}/{tiles}"), |bencher| {
                let level = made.get_or_insert_with(|| Level::new(kind, tiles));
                bencher.iter(|| level.frame());
            });
            group.bench_function(format!("restore/{name}/{tiles}"), |bencher| {
                let level = made.get_or_insert_with(|| Level::new(kind, tiles));
                let mut round = || {
                    level.frame();
                    let began = Instant::now();
                    level.rewind();
                    began.elapsed() / 2
                };
                bencher.iter_custom(|rounds| (0..rounds).map(|_| round()).sum());
            });
        }
    }
}
