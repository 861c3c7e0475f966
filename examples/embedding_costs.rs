//! Times what an embedding program does every frame, and prints the median in milliseconds.
//!
//! ```sh
//! cargo run --release --example embedding_costs -- read balls 1000000
//! cargo run --release --example embedding_costs -- rewind pile 10000
//! cargo run --release --example embedding_costs -- worlds tests/embed/mixer.json 4096
//! ```
//! `bindings/python/bench/costs.py` does `read` and `worlds` from Python.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Instant;

use jostle::{Ray, Scene, Worlds};

const RAYS: u32 = 8;

/// The times of each part of a frame.
#[derive(Default)]
struct Times(BTreeMap<&'static str, Vec<f64>>);

impl Times {
    fn of<T>(&mut self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let (start, result) = (Instant::now(), work());
        self.0.entry(name).or_default().push(start.elapsed().as_secs_f64() * 1e3);
        result
    }
}

/// Steps a built-in scene, and reads all its poses after each step.
fn read(name: &str, bodies: usize, times: &mut Times) -> Result<(), jostle::Error> {
    let (mut world, _) = Scene::builtin(name, Some(bodies))?.build()?;
    let mut poses = vec![[0.0_f32; 3]; world.row_count()];
    for _ in 0..30 {
        times.of("step", || world.step())?;
        times.of("read", || world.read_poses([0.0; 2], &mut poses))?;
    }
    Ok(())
}

/// Lets a built-in scene settle, and then takes each step twice, with a rewind between.
fn rewind(name: &str, bodies: usize, times: &mut Times) -> Result<(), jostle::Error> {
    let (mut world, _) = Scene::builtin(name, Some(bodies))?.build()?;
    (0..200).try_for_each(|_| world.step().map(drop))?;
    let mut snapshot = world.snapshot();
    for _ in 0..30 {
        times.of("snapshot", || world.snapshot_into(&mut snapshot));
        times.of("step", || world.step())?;
        times.of("restore", || world.restore(&snapshot));
        times.of("step again", || world.step())?;
    }
    Ok(())
}

/// Acts on, steps and observes copies of a scene whose joints all have motors.
fn worlds(path: &str, count: usize, times: &mut Times) -> Result<(), jostle::Error> {
    let (mut template, bodies) = Scene::load(path)?.build()?;
    (0..120).try_for_each(|_| template.step().map(drop))?;
    let (mut worlds, joints) = (Worlds::repeat(&template, count)?, template.joints().collect::<Vec<_>>());
    let rays: Vec<_> = (0..RAYS).map(|ray| Ray::new([0.0; 2], [f64::from(ray) - 3.5, 4.0])).collect();
    let (mut states, mut hits) = (vec![[0.0_f32; 6]; count * bodies.len()], vec![None; count * rays.len()]);
    for frame in 0..30 {
        let speeds: Vec<_> = (0..count * joints.len()).map(|row| ((row + frame) % 7) as f32 / 3.0).collect();
        times.of("act", || worlds.set_motor_speeds(&joints, &speeds))?;
        times.of("step", || worlds.step())?;
        times.of("read", || worlds.read_states(&bodies, &mut states))?;
        times.of("rays", || worlds.cast_rays(bodies[bodies.len() / 2], &rays, &mut hits))?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let (arguments, mut times) = (std::env::args().skip(1).collect::<Vec<_>>(), Times::default());
    match &arguments[..] {
        [job, name, bodies] if job == "read" => read(name, bodies.parse()?, &mut times)?,
        [job, name, bodies] if job == "rewind" => rewind(name, bodies.parse()?, &mut times)?,
        [job, path, count] if job == "worlds" => worlds(path, count.parse()?, &mut times)?,
        _ => return Err("usage: embedding_costs read NAME BODIES | rewind NAME BODIES | worlds FILE COUNT".into()),
    }
    for (name, mut times) in times.0 {
        times.sort_by(f64::total_cmp);
        println!("{name} {:.3}", times[times.len() / 2]);
    }
    Ok(())
}
