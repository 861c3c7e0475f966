//! Times a scene file on Box2D or Rapier: `peers box2d|rapier SCENE STEPS THREADS WORLDS`.

mod box2d;
#[path = "../../runner/harness.rs"]
mod harness;
mod rapier;
mod scene;

use std::process::ExitCode;
use std::sync::Mutex;

use harness::{Engine, Job, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};
use scene::Scene;
use serde_json::{Value, json};

/// Worlds that a thread takes at a time.
const WORLDS_PER_TASK: usize = 32;

/// One world of another engine.
trait Peer: Sized + Send {
    /// With `alone`, the world has all of `threads`; without, it is one of many and stays on the thread that steps it.
    fn build(scene: &Scene, threads: usize, alone: bool) -> Result<Self>;
    fn version() -> String;
    fn step(&mut self);
    fn stages(&self) -> Vec<(&'static str, f64)>;
    fn positions(&self) -> Vec<[f64; 2]>;
}

/// One world, or many in a parallel loop.
struct Copies<P> {
    worlds: Vec<P>,
    /// A pool for each thread of the loop. In a shared pool Rapier would split every small world's step again.
    pools: Vec<ThreadPool>,
}

impl<P: Peer> Engine for Copies<P> {
    fn load(job: &Job) -> Result<Self> {
        let (scene, alone) = (Scene::load(&job.scene)?, job.worlds == 1);
        Ok(Self {
            worlds: (0..job.worlds).map(|_| P::build(&scene, job.threads, alone)).collect::<Result<_>>()?,
            pools: (0..if alone { 0 } else { job.threads }).map(|_| pool(1)).collect::<Result<_>>()?,
        })
    }

    fn step(&mut self) -> Result<()> {
        if let [world] = &mut self.worlds[..] {
            world.step();
            return Ok(());
        }
        let tasks = Mutex::new(self.worlds.chunks_mut(WORLDS_PER_TASK));
        let next = || tasks.lock().ok()?.next();
        on_each(&self.pools, &|| std::iter::from_fn(next).flatten().for_each(P::step));
        Ok(())
    }

    fn stages(&self) -> Vec<(&'static str, f64)> {
        self.worlds[0].stages()
    }

    fn positions(&self) -> Vec<[f64; 2]> {
        self.worlds[0].positions()
    }

    fn describe(&self) -> Value {
        json!({ "version": P::version() })
    }
}

fn pool(threads: usize) -> Result<ThreadPool> {
    Ok(ThreadPoolBuilder::new().num_threads(threads).stack_size(64 << 20).build()?)
}

/// Runs `work` once in each pool, all at the same time.
fn on_each(pools: &[ThreadPool], work: &(impl Fn() + Sync)) {
    if let [pool, rest @ ..] = pools {
        pool.in_place_scope(|scope| {
            scope.spawn(|_| work());
            on_each(rest, work);
        });
    }
}

fn main() -> ExitCode {
    harness::main(|words| {
        let (engine, words) = words.split_first().ok_or("expected box2d or rapier")?;
        let job = Job::parse(words)?;
        match engine.as_str() {
            "box2d" => harness::measure::<Copies<box2d::Box2d>>(&job),
            // The whole run is inside the pool, so no step pays for entering it.
            "rapier" => pool(job.threads)?.install(|| harness::measure::<Copies<rapier::Rapier>>(&job)),
            other => Err(format!("expected box2d or rapier, not {other:?}").into()),
        }
    })
}
