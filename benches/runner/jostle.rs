//! jostle's side of the comparison in `benches/peers`.
//!
//! It is built here, not there, so that it gets a plain release build and none of the peers' tuning for the CPU.
//! `BENCH_WIDTH` may name a vector width to use in place of the widest.

mod harness;

use std::process::ExitCode;
use std::time::Duration;

use harness::{Engine, Job, Result};
use jostle::{Scene, Step, Threads, World, Worlds};
use serde_json::{Value, json};

struct Single {
    world: World,
    last: Step,
    time: Duration,
    serial_time: Duration,
}

fn load(job: &Job, threads: Threads) -> Result<World> {
    let (mut world, _) = Scene::load(&job.scene)?.build_on(threads)?;
    if let Ok(width) = std::env::var("BENCH_WIDTH") {
        world.set_vector_width(width.parse()?)?;
    }
    Ok(world)
}

impl Engine for Single {
    fn load(job: &Job) -> Result<Self> {
        let world = load(job, Threads::Own(job.threads))?;
        Ok(Self { world, last: Step::default(), time: Duration::ZERO, serial_time: Duration::ZERO })
    }

    fn step(&mut self) -> Result<()> {
        self.last = self.world.step()?;
        self.time += self.last.time;
        self.serial_time += self.last.serial_time;
        Ok(())
    }

    fn stages(&self) -> Vec<(&'static str, f64)> {
        self.last.stages().map(|(name, time)| (name, time.as_secs_f64() * 1e3)).collect()
    }

    fn positions(&self) -> Vec<[f64; 2]> {
        positions(&self.world)
    }

    fn describe(&self) -> Value {
        let mut facts = describe(&self.world);
        facts["serial_share"] = json!(self.serial_time.div_duration_f64(self.time));
        facts
    }
}

impl Engine for Worlds {
    fn load(job: &Job) -> Result<Self> {
        let mut worlds = Worlds::repeat(&load(job, Threads::One)?, job.worlds)?;
        worlds.set_threads(Threads::Own(job.threads))?;
        Ok(worlds)
    }

    fn step(&mut self) -> Result<()> {
        Ok(Worlds::step(self)?)
    }

    fn stages(&self) -> Vec<(&'static str, f64)> {
        Vec::new()
    }

    fn positions(&self) -> Vec<[f64; 2]> {
        positions(&self.as_slice()[0])
    }

    fn describe(&self) -> Value {
        describe(&self.as_slice()[0])
    }
}

fn positions(world: &World) -> Vec<[f64; 2]> {
    world.bodies().flat_map(|id| world.body(id)).map(|body| body.position()).collect()
}

fn describe(world: &World) -> Value {
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "vector_width": world.vector_width().to_string(),
        "model": world.settings().model.to_string(),
        "hash": format!("{:016x}", world.hash()),
    })
}

fn main() -> ExitCode {
    harness::main(|words| {
        let job = Job::parse(words)?;
        if job.worlds == 1 { harness::measure::<Single>(&job) } else { harness::measure::<Worlds>(&job) }
    })
}
