//! Short calls on many threads leave nothing behind, in a forked child too. `.ci/slow soak` runs the long version.
#![cfg(unix)]

use std::collections::HashSet;
use std::sync::{Arc, Barrier, Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use jostle::{Body, BodyId, ForceLaw, Model, Ray, Settings, Shape, Threads, World, Worlds};

use crate::meter::{held_by_all, reading};
use crate::process::{forked, isolated};

/// Room for rayon's queues, which grow by blocks, and for the working memory of threads that join in late. A leak of one byte
/// in each call of the soak is far more.
const SLACK_BYTES: isize = 100_000;

fn small_worlds(threads: Threads) -> (Worlds, BodyId) {
    let mut template = World::default();
    let ball = template.add(Body::dynamic(Shape::circle(0.5))).unwrap();
    let mut worlds = Worlds::repeat(&template, 8).unwrap();
    worlds.set_threads(threads).unwrap();
    (worlds, ball)
}

/// Four calls, as an agent that is being trained makes them.
fn episode((worlds, ball): &mut (Worlds, BodyId)) {
    worlds.apply_forces(&[*ball], &[[1.0; 3]; 8]).unwrap();
    worlds.step().unwrap();
    worlds.read_states(&[*ball], &mut [[0.0_f32; 6]; 8]).unwrap();
    worlds.reset(&[0, 1, 2, 3, 4, 5, 6, 7]).unwrap();
}

/// By how much `held` grows at most, over `count` calls of `work` that come after a few.
fn growth(held: fn() -> isize, count: usize, mut work: impl FnMut()) -> isize {
    (0..count.div_ceil(10)).for_each(|_| work());
    let before = held();
    (0..count).fold(0, |most, _| {
        work();
        most.max(held() - before)
    })
}

fn soak(calls: usize) {
    for threads in [Threads::Shared, Threads::Own(3)] {
        let mut worlds = small_worlds(threads);
        let check = |worlds: &mut _, process| {
            let grown = growth(held_by_all, calls / 4, || episode(worlds));
            println!("{calls} calls on {threads:?} in the {process}: {grown} bytes more");
            assert!(grown < SLACK_BYTES, "{grown} bytes on {threads:?} in the {process}");
        };
        check(&mut worlds, "parent");
        forked(|| check(&mut worlds, "child"));
    }
}

#[test]
fn short_calls_leave_nothing_behind() {
    isolated("threads::short_calls_leave_nothing_behind", || soak(2000));
}

#[test]
#[ignore = "takes minutes"]
fn a_soak_of_a_million_calls_leaves_nothing_behind() {
    isolated("threads::a_soak_of_a_million_calls_leaves_nothing_behind", || soak(1_000_000));
}

/// No helper ever starts, so each that is called stays on this thread's meter.
#[test]
fn no_kind_of_call_piles_up_helpers_in_a_pool_that_is_busy() {
    let with_balls = |count: u32| {
        let (mut world, ball) = (World::default(), Body::dynamic(Shape::circle(0.4)));
        (0..count).for_each(|n| _ = world.add(ball.clone().at([n % 128, n / 128].map(f64::from))).unwrap());
        world.step().unwrap();
        world
    };
    let measure = || {
        let (mut worlds, large, medium) = (small_worlds(Threads::Shared), with_balls(17_000), with_balls(1700));
        let (mut poses, rays) = (vec![[0.0_f32; 3]; large.row_count()], [Ray::new([0.0, -9.0], [1.0, 0.0]); 1024]);
        let held = || reading().held;
        [
            growth(held, 20, || episode(&mut worlds)),
            growth(held, 20, || large.read_poses([0.0; 2], &mut poses).unwrap()),
            // Each has work for another number of threads.
            growth(held, 20, || {
                [512, 1024].into_iter().for_each(|n| large.cast_rays(&rays[..n], &mut vec![None; n]).unwrap())
            }),
            growth(held, 20, || _ = medium.clone().step().unwrap()),
        ]
    };
    let (pool, done) = (rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap(), Barrier::new(4));
    let grown = pool.broadcast(|thread| {
        done.wait();
        let grown = (thread.index() == 0).then(|| std::panic::catch_unwind(measure).ok());
        done.wait();
        grown.flatten()
    });
    assert_eq!(grown[0], Some([0; 4]));
}

#[derive(Default)]
struct Rendezvous {
    arrived: Mutex<HashSet<ThreadId>>,
    changed: Condvar,
}

/// Holds each thread until so many have called it.
struct Law(Arc<Rendezvous>, usize);

impl ForceLaw for Law {
    fn force(&self, _: f64, _: f64) -> f64 {
        let mut arrived = self.0.arrived.lock().unwrap();
        if arrived.insert(thread::current().id()) {
            self.0.changed.notify_all();
            // The limit turns a wait for threads that do not exist into a failure.
            drop(self.0.changed.wait_timeout_while(arrived, Duration::from_secs(120), |all| all.len() < self.1));
        }
        0.0
    }
}

#[test]
fn a_forked_child_gets_its_threads_and_so_does_its_own_child() {
    isolated("threads::a_forked_child_gets_its_threads_and_so_does_its_own_child", || {
        for (threads, count) in [(Threads::Shared, 4), (Threads::Own(3), 3)] {
            let (mut template, rendezvous) =
                (World::new(Settings::default().model(Model::Soft)).unwrap(), Arc::default());
            template.set_force_law(Law(Arc::clone(&rendezvous), count)).unwrap();
            [0.0, 0.9]
                .into_iter()
                .for_each(|x| _ = template.add(Body::dynamic(Shape::circle(0.5)).at([x, 0.0])).unwrap());
            let mut worlds = Worlds::repeat(&template, 8).unwrap();
            worlds.set_threads(threads).unwrap();
            let check = |worlds: &mut Worlds| {
                rendezvous.arrived.lock().unwrap().clear();
                worlds.step().unwrap();
                assert_eq!(rendezvous.arrived.lock().unwrap().len(), count, "{threads:?}");
            };
            check(&mut worlds);
            forked(move || {
                check(&mut worlds);
                forked(move || check(&mut worlds));
            });
        }
    });
}

#[test]
fn a_world_steps_after_the_program_has_failed_to_start_the_global_pool() {
    isolated("threads::a_world_steps_after_the_program_has_failed_to_start_the_global_pool", || {
        let refuse = |_| Err(std::io::ErrorKind::WouldBlock.into());
        assert!(rayon::ThreadPoolBuilder::new().spawn_handler(refuse).build_global().is_err());
        episode(&mut small_worlds(Threads::Shared));
        assert_eq!(World::default().threads(), 4);
    });
}
