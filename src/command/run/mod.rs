//! `jostle run`: simulates a scene and writes what became of it.
//!
//! `jostle-mpi run` is the same code, with a [`Runnable`] of its own.

mod checkpoint;
mod csv;
mod frames;
mod particles;
mod report;
mod results;
mod runnable;
mod tables;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::VectorWidth;

use crate::command::failure::{Failure, tell};
use crate::command::input::{SceneInput, count};
use crate::command::interrupt::Interrupt;
use crate::command::output;
use crate::command::progress::Progress;
use crate::command::statistics::Statistics;
pub use report::Totals;
use results::{Results, Stop};
pub use runnable::{ProcessGroup, Runnable, TakeRow};

const EXAMPLES: &str = "\
Examples:
  jostle run pile --steps 200
  jostle run my.json --steps 600 --state path.csv --every 10
  jostle run my.json --steps 600 --contacts forces.csv --json
  jostle run my.json --steps 600 --dump my.dump --series my.csv --every 10
  jostle run my.json --steps 1e6 --checkpoint my.save
  jostle run --resume my.save --steps 1e6 --checkpoint my.save";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true, group = clap::ArgGroup::new("tables").multiple(true))]
pub struct Arguments {
    /// A scene file, `-` for standard input, or the name of a built-in scene
    #[arg(required_unless_present = "resume")]
    scene: Option<PathBuf>,
    /// The step to stop after, counted from the start of the scene
    #[arg(long, value_name = "N", value_parser = count::<u64>(0))]
    steps: u64,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "T", value_parser = count::<usize>(1))]
    pub threads: Option<usize>,
    /// About how many moving bodies a built-in scene has
    #[arg(long, value_name = "N", value_parser = count::<usize>(1))]
    pub bodies: Option<usize>,
    /// The vector instructions to use [default: the widest that the CPU has]
    #[arg(long, value_name = "W")]
    pub width: Option<VectorWidth>,
    /// Write each body's pose and velocity after the last step
    #[arg(long, value_name = "OUT.csv", group = "tables")]
    state: Option<PathBuf>,
    /// Write each contact's point, normal, depth and force after the last step
    #[arg(long, value_name = "OUT.csv", group = "tables")]
    contacts: Option<PathBuf>,
    /// Leave out the contacts that are only near, with a gap and no force
    #[arg(long, requires = "contacts")]
    touching: bool,
    /// Write the dynamic bodies as a LAMMPS dump, for OVITO
    #[arg(long, value_name = "OUT.dump", group = "tables")]
    dump: Option<PathBuf>,
    /// Write them as VTK, for ParaView. With --every, each step has a file, such as OUT_100.vtk
    #[arg(long, value_name = "OUT.vtk", group = "tables")]
    vtk: Option<PathBuf>,
    /// Write a row with their count, energy, mean stress and contacts
    #[arg(long, value_name = "OUT.csv", group = "tables")]
    series: Option<PathBuf>,
    /// Also write all those at step 0 and after every K-th step
    #[arg(long, value_name = "K", requires = "tables", value_parser = count::<u64>(1))]
    every: Option<u64>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// Save the world here at intervals, and however the run ends
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Save after every K-th step [default: once a minute]
    #[arg(long, value_name = "K", requires = "checkpoint", value_parser = count::<u64>(1))]
    checkpoint_every: Option<u64>,
    /// Go on from a checkpoint, which takes the place of the scene
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
}

impl Arguments {
    /// Each option that names a file of results, and that file.
    fn tables(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let Self { state, contacts, dump, vtk, series, .. } = self;
        let all =
            [("--state", state), ("--contacts", contacts), ("--dump", dump), ("--vtk", vtk), ("--series", series)];
        all.into_iter().filter_map(|(option, path)| Some((option, path.as_deref()?)))
    }
}

pub fn main<S: Runnable>(arguments: &Arguments, group: &S::Group) -> Result<(), Failure> {
    let (mut world, build_time) = open::<S>(arguments, group)?;
    let mut results = group.agree(Results::create(arguments, group.is_root()))?;
    let interrupt = group.agree(Interrupt::catch())?;
    let stats = match simulate(&mut world, group, arguments.steps, &interrupt, &mut results) {
        Ok(stats) => stats,
        Err(stop) => return Err(results.salvage(stop, &world, group)),
    };
    results.finish(&world, group)?;
    let totals = world.totals(&stats)?;
    group.agree(if group.is_root() { print_report(arguments, totals, &stats, build_time) } else { Ok(()) })
}

fn open<S: Runnable>(arguments: &Arguments, group: &S::Group) -> Result<(S, Duration), Failure> {
    let input = group.agree(arguments.scene.as_deref().map(SceneInput::find).transpose())?;
    group.agree(if group.is_root() { check_paths(arguments, input.as_ref()) } else { Ok(()) })?;
    let Some(path) = &arguments.resume else {
        let input = input.ok_or_else(|| Failure::bad_input("name a scene, or a checkpoint with --resume"))?;
        return S::start(group, &input, arguments);
    };
    let began = Instant::now();
    let world = S::resume(group, path, arguments)?;
    let (name, done) = (path.display(), world.step_count());
    if done > arguments.steps {
        return Err(Failure::bad_input(format!("--steps counts from the start, and {name} is at step {done} already")));
    }
    if let Some(scene) = arguments.scene.as_ref().filter(|_| group.is_root()) {
        tell(format_args!("note: going on from step {done} of {name}; {} is not read", scene.display()));
    }
    Ok((world, began.elapsed()))
}

fn print_report(
    arguments: &Arguments,
    totals: Totals,
    stats: &Statistics,
    build_time: Duration,
) -> Result<(), Failure> {
    if arguments.json {
        return output::print(&report::json(totals, stats, build_time));
    }
    let summary = report::summary(&totals, stats, build_time);
    if arguments.tables().any(|(_, path)| output::is_standard_output(path)) {
        tell(summary.trim_end());
        return Ok(());
    }
    output::print(&summary)
}

fn check_paths(arguments: &Arguments, input: Option<&SceneInput>) -> Result<(), Failure> {
    let results =
        Vec::from_iter(arguments.json.then_some(("--json", Path::new("-"))).into_iter().chain(arguments.tables()));
    let checkpoint = arguments.checkpoint.as_deref().map(|path| ("--checkpoint", path));
    let all = Vec::from_iter(checkpoint.into_iter().chain(results.iter().copied()));
    output::check_distinct(input.and_then(SceneInput::path).as_slice(), &all)?;
    // A checkpoint may replace the one it was resumed from; nothing else may.
    output::check_distinct(arguments.resume.as_deref().as_slice(), &results)
}

fn simulate(
    world: &mut impl Runnable,
    group: &impl ProcessGroup,
    last_step: u64,
    interrupt: &Interrupt,
    results: &mut Results,
) -> Result<Statistics, Stop> {
    let mut progress = Progress::new("step", last_step - world.step_count());
    let mut stats = Statistics::default();
    while world.step_count() < last_step {
        results.tables.record_if_due(world, group).map_err(Stop::TableFailed)?;
        if group.any(interrupt.requested()) {
            return Err(Stop::Interrupted);
        }
        world.step(&mut stats, &mut progress).map_err(Stop::StepFailed)?;
        if let Some(checkpoint) = results.checkpoint.as_mut().filter(|_| world.step_count() < last_step) {
            checkpoint.save_if_due(world, group).map_err(Stop::CheckpointFailed)?;
        }
    }
    Ok(stats)
}
