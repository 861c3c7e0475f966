//! A world lives among its owner's threads.

use std::sync::{Barrier, mpsc};
use std::time::Duration;

use jostle::{Model, Snapshot, Threads, World};
use rayon::prelude::*;

use crate::kit::dice::Dice;
use crate::kit::stage::Stage;

fn run(threads: Threads) -> u64 {
    run_after(|world| world.set_threads(threads).unwrap())
}

fn run_after(choose: impl FnOnce(&mut World)) -> u64 {
    let mut world = Stage { model: Model::Rigid, wrapped: false, bodies: 1700 }.build(&mut Dice(1));
    choose(&mut world);
    for _ in 0..20 {
        world.step().unwrap();
    }
    world.hash()
}

/// Turns a deadlock into a failure.
fn in_pool<T: Send + 'static>(threads: usize, work: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, receiver) = mpsc::channel();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.spawn(move || sender.send(work()).unwrap());
    receiver.recv_timeout(Duration::from_secs(1800)).expect("the pool is stuck")
}

#[test]
fn steps_while_every_other_thread_of_the_pool_is_blocked() {
    let hashes = in_pool(4, || {
        let done = Barrier::new(4);
        rayon::broadcast(|thread| {
            let hash = (thread.index() == 0).then(|| run(Threads::Shared));
            done.wait();
            hash
        })
    });
    assert_eq!(hashes[0], Some(run(Threads::One)));
}

#[test]
fn more_worlds_than_threads_step_in_one_pool() {
    let choices = [Threads::Shared, Threads::Shared, Threads::Own(2)];
    let hashes: Vec<_> = in_pool(3, move || (0..7).into_par_iter().map(|world| run(choices[world % 3])).collect());
    assert_eq!(hashes, [run(Threads::One); 7]);
}

#[test]
fn lent_threads_may_run_their_jobs_at_once_or_after_the_world_is_gone() {
    let expected = run(Threads::One);
    assert_eq!(run_after(|world| world.lend_threads(3, |job| drop(std::thread::spawn(job))).unwrap()), expected);
    assert_eq!(run_after(|world| world.lend_threads(2, |job| job()).unwrap()), expected);
    let (sender, jobs) = mpsc::channel();
    assert_eq!(run_after(|world| world.lend_threads(3, move |job| sender.send(job).unwrap()).unwrap()), expected);
    // A job that has not started is not asked for again.
    assert_eq!(jobs.iter().map(|job| job()).count(), 2);
    assert!(World::default().lend_threads(0, drop).is_err_and(|error| error.to_string().starts_with("threads: ")));
}

#[test]
fn a_world_and_its_snapshot_move_between_threads() {
    let mut world = crate::kit::files::sample(Model::Rigid, 0);
    let snapshot: Snapshot = world.snapshot();
    let mut moved = world.clone();
    let elsewhere = std::thread::spawn(move || {
        moved.restore(&snapshot);
        moved.step().unwrap();
        moved
    });
    world.step().unwrap();
    assert_eq!(elsewhere.join().unwrap().hash(), world.hash());
}
