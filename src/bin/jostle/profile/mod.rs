//! `jostle profile`: records every task of a run, and projects the run onto more cores.

mod picture;
mod report;
mod stretches;
mod summary;
mod trace;

use std::path::{Path, PathBuf};

use jostle::command::failure::Failure;
use jostle::command::input::{SceneInput, count};
use jostle::command::interrupt::Interrupt;
use jostle::command::output::{self, Output};
use jostle::command::progress::Progress;
use jostle::command::recording::{self, Timeline};
use jostle::command::statistics::{Statistics, counted};
use jostle::{Scene, VectorWidth, World};

use summary::{Projection, Summary};
use trace::Trace;

const EXAMPLES: &str = "\
Examples:
  jostle profile pile
  jostle profile mixer --bodies 2e4 --events --timeline mixer.svg
  jostle profile my.json --steps 20 --trace my.trace.json";

/// The two runs take turns of so many steps, so that a machine whose speed drifts treats them alike.
const TURN: u64 = 20;
/// Beyond this, the projection would take longer than the run.
const MAX_CORES: u64 = 1024;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Arguments {
    /// A built-in scene, a scene file, or `-` for standard input
    scene: PathBuf,
    /// About how many moving bodies a built-in scene has
    #[arg(long, value_name = "N", value_parser = count::<usize>(1))]
    bodies: Option<usize>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "T", value_parser = count::<usize>(1))]
    threads: Option<usize>,
    /// How many steps to record [default: a built-in scene's own number, or 200]
    #[arg(long, value_name = "N", value_parser = count::<u64>(1))]
    steps: Option<u64>,
    /// Turn events on, whatever the scene says
    #[arg(long)]
    events: bool,
    /// The numbers of cores to project onto
    #[arg(long, value_name = "C,...", value_delimiter = ',', default_value = "4,16,64", value_parser = clap::value_parser!(u64).range(1..=MAX_CORES))]
    cores: Vec<u64>,
    /// The vector instructions to use [default: the widest that the CPU has]
    #[arg(long, value_name = "W")]
    width: Option<VectorWidth>,
    /// Draw what each thread did in the last step and in the slowest
    #[arg(long, value_name = "OUT.svg")]
    timeline: Option<PathBuf>,
    /// Write every task of every step, for Perfetto
    #[arg(long, value_name = "OUT.json")]
    trace: Option<PathBuf>,
}

/// A world, and what its steps have shown.
struct Run {
    world: World,
    stats: Statistics,
    summary: Summary,
    /// The steps of its last turn.
    turn: Vec<Timeline>,
}

pub fn main(arguments: &Arguments) -> Result<(), Failure> {
    let input = SceneInput::find(&arguments.scene)?;
    let paths = [("--timeline", arguments.timeline.as_deref()), ("--trace", arguments.trace.as_deref())];
    let named: Vec<(&str, &Path)> = paths.iter().filter_map(|&(flag, path)| Some((flag, path?))).collect();
    output::check_distinct(input.path().as_slice(), &named)?;
    let [picture, trace] = paths.map(|(_, path)| path.map(Output::create).transpose());
    let (picture, trace, interrupt) = (picture?, trace?, Interrupt::catch()?);

    let mut scene = input.load(arguments.bodies)?;
    scene.settings_mut().events |= arguments.events;
    let mut shared = Run::new(&input, scene.clone(), arguments.threads, arguments)?;
    let threads = shared.world.threads();
    let mut alone = Run::new(&input, scene, Some(1), arguments)?;
    let cores = [1, threads].into_iter().chain(arguments.cores.iter().map(|&cores| cores as usize)).collect();
    let mut projection = Projection::new(cores, barrier_cost(&shared.world)?);
    let mut trace = trace.map(|file| Trace::new(file, threads)).transpose()?;

    let steps = arguments.steps.unwrap_or(input.usual_steps());
    let mut progress = Progress::new("step", steps.saturating_mul(2));
    for first in (0..steps).step_by(TURN as usize) {
        for run in [&mut shared, &mut alone] {
            run.take_turn((steps - first).min(TURN) as usize, &mut progress, &interrupt)?;
        }
        for (one, two) in alone.turn.iter().zip(&shared.turn) {
            projection.add(&stretches::least(one, two));
            trace.iter_mut().try_for_each(|trace| trace.add(two))?;
        }
    }
    drop(progress);

    let (bodies, settings) = (counted(shared.world.body_count(), "body", "bodies"), shared.world.settings());
    let title =
        format!("{input}: {bodies}, {} model, events {}", settings.model, ["off", "on"][usize::from(settings.events)]);
    let report = report::text(&title, &alone.summary, &shared.summary, &projection);
    // Standard output may be taken.
    if named.iter().any(|(_, path)| output::is_standard_output(path)) {
        jostle::command::failure::tell(format_args!("{}", report.trim_end()));
    } else {
        output::print(&report)?;
    }
    if let Some(mut file) = picture {
        file.write(|out| out.write_all(picture::svg(&title, &shared.summary).as_bytes()))?;
        file.finish()?;
    }
    trace.map_or(Ok(()), Trace::finish)
}

/// On the run's threads, or on two if it has one.
fn barrier_cost(world: &World) -> Result<f64, Failure> {
    let mut pair = World::default();
    pair.set_threads(jostle::Threads::Own(2)).map_err(|error| Failure::refused("--threads", &error))?;
    Ok(recording::barrier_cost(if world.threads() > 1 { world } else { &pair }))
}

impl Run {
    fn new(input: &SceneInput, scene: Scene, threads: Option<usize>, arguments: &Arguments) -> Result<Self, Failure> {
        let (mut world, _) = input.build(scene, threads)?;
        if let Some(width) = arguments.width {
            world.set_vector_width(width).map_err(|error| Failure::refused("--width", &error))?;
        }
        Ok(Self { summary: Summary::new(world.threads()), world, stats: Statistics::default(), turn: Vec::new() })
    }

    /// The steps follow each other at once, as in a real run, and are read afterwards.
    fn take_turn(&mut self, steps: usize, progress: &mut Progress, interrupt: &Interrupt) -> Result<(), Failure> {
        self.turn.resize_with(steps, Timeline::default);
        for step in &mut self.turn {
            interrupt.check()?;
            recording::record(&mut self.world, step, |world| self.stats.step(world, progress))?;
        }
        self.turn.iter().for_each(|step| self.summary.add(step));
        Ok(())
    }
}
