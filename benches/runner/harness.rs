//! The one loop that times jostle and its peers alike. `benches/peers/run.py` starts it and reads its report.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Steps `worlds` copies of the scene file `scene`.
pub struct Job {
    pub scene: String,
    pub steps: usize,
    pub threads: usize,
    pub worlds: usize,
}

impl Job {
    pub fn parse(words: &[String]) -> Result<Self> {
        let [scene, steps, threads, worlds] = words else { return Err("expected SCENE STEPS THREADS WORLDS".into()) };
        let count = |name: &str, word: &str| {
            let number = word.parse().ok().filter(|&number: &usize| number > 0);
            number.ok_or_else(|| format!("{name} must be a whole number from 1 up, not {word:?}"))
        };
        Ok(Self {
            scene: scene.clone(),
            steps: count("STEPS", steps)?,
            threads: count("THREADS", threads)?,
            worlds: count("WORLDS", worlds)?,
        })
    }
}

pub trait Engine: Sized {
    fn load(job: &Job) -> Result<Self>;
    fn step(&mut self) -> Result<()>;
    /// Milliseconds in each stage of the last step, by the engine's own timers. Asked only of a single world.
    fn stages(&self) -> Vec<(&'static str, f64)>;
    /// Where the bodies of the first world are.
    fn positions(&self) -> Vec<[f64; 2]>;
    /// An object with the `version`, and whatever else this engine has to tell.
    fn describe(&self) -> Value;
}

/// Prints one line of JSON. Only the calls of `step` are timed, the first included.
pub fn measure<E: Engine>(job: &Job) -> Result<()> {
    let mut engine = E::load(job)?;
    let (steps, mut time, mut stages) = (job.steps as f64, Duration::ZERO, Map::new());
    for _ in 0..job.steps {
        let start = Instant::now();
        engine.step()?;
        time += start.elapsed();
        if job.worlds == 1 {
            for (name, ms) in engine.stages() {
                let before = stages.get(name).and_then(Value::as_f64).unwrap_or_default();
                stages.insert(name.into(), (before + ms / steps).into());
            }
        }
    }
    let peak_mib = peak_mib()?;
    let positions = engine.positions();
    let centroid = [0, 1].map(|axis| positions.iter().map(|at| at[axis]).sum::<f64>() / positions.len() as f64);
    let mut report = engine.describe();
    report["bodies"] = json!(positions.len());
    report["step_ms"] = json!(time.as_secs_f64() * 1e3 / steps);
    report["stages_ms"] = json!(stages);
    report["peak_mib"] = json!(peak_mib);
    report["centroid"] = json!(centroid);
    println!("{report}");
    Ok(())
}

/// The most resident memory that this process has had.
fn peak_mib() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status").map_err(|_| "peak memory is read from Linux's /proc")?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    Ok(kib.ok_or("/proc/self/status has no VmHWM")?.parse::<f64>()? / 1024.0)
}

/// Hands the program's arguments to `run`, and reports its error.
pub fn main(run: impl FnOnce(&[String]) -> Result<()>) -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    match run(&words) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
