//! `jostle run`: simulates a scene and writes what became of it.

mod report;
mod tables;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jostle::{VectorWidth, World};

use crate::failure::{Failure, tell};
use crate::interrupt::Interrupt;
use crate::output;
use crate::progress::Progress;
use crate::source::{Source, count};
use crate::tally::Tally;
use tables::Tables;

const EXAMPLES: &str = "\
Examples:
  jostle run pile --steps 200
  jostle run my.json --steps 600 --state path.csv --every 10
  jostle run my.json --steps 600 --contacts forces.csv --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true, group = clap::ArgGroup::new("tables").multiple(true))]
pub struct Arguments {
    /// A scene file, `-` for standard input, or the name of a built-in scene
    scene: PathBuf,
    /// The step to stop after, counted from the start of the scene
    #[arg(long, value_name = "N", value_parser = count::<u64>(0))]
    steps: u64,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "T", value_parser = count::<usize>(1))]
    threads: Option<usize>,
    /// About how many moving bodies a built-in scene has
    #[arg(long, value_name = "N", value_parser = count::<usize>(1))]
    bodies: Option<usize>,
    /// The vector instructions to use [default: the widest that the CPU has]
    #[arg(long, value_name = "W")]
    width: Option<VectorWidth>,
    /// Write each body's pose and velocity after the last step
    #[arg(long, value_name = "OUT.csv", group = "tables")]
    state: Option<PathBuf>,
    /// Write each contact's point, normal, depth and force after the last step
    #[arg(long, value_name = "OUT.csv", group = "tables")]
    contacts: Option<PathBuf>,
    /// Also write those rows at step 0 and after every K-th step
    #[arg(long, value_name = "K", requires = "tables", value_parser = count::<u64>(1))]
    every: Option<u64>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(arguments: &Arguments) -> Result<(), Failure> {
    let source = Source::find(&arguments.scene)?;
    check_paths(arguments, Some(&source))?;
    let (mut world, build_time) = start(&source, arguments)?;
    if let Some(width) = arguments.width {
        world.set_vector_width(width).map_err(|error| Failure::refused("--width", &error))?;
    }
    let mut tables = Tables::create(arguments)?;
    let tally = match simulate(&mut world, arguments.steps, &mut tables) {
        Ok(tally) => tally,
        Err(failure) => {
            tables.abandon();
            return Err(failure);
        }
    };
    tables.finish()?;
    if arguments.json {
        return output::print(&report::json(&world, &tally, build_time));
    }
    let summary = report::summary(&world, &tally, build_time);
    if [&arguments.state, &arguments.contacts].into_iter().flatten().any(|path| output::is_standard_output(path)) {
        tell(summary.trim_end());
        return Ok(());
    }
    output::print(&summary)
}

fn check_paths(arguments: &Arguments, source: Option<&Source>) -> Result<(), Failure> {
    let outputs = [
        ("--json", arguments.json.then_some(Path::new("-"))),
        ("--state", arguments.state.as_deref()),
        ("--contacts", arguments.contacts.as_deref()),
    ];
    let given = |outputs: &[(_, Option<_>)]| -> Vec<_> {
        outputs.iter().filter_map(|&(option, path)| Some((option, path?))).collect()
    };
    output::check_distinct(source.and_then(Source::path).as_slice(), &given(&outputs))
}

fn start(source: &Source, arguments: &Arguments) -> Result<(World, Duration), Failure> {
    let scene = source.load(arguments.bodies)?;
    let began = Instant::now();
    let (world, _) = source.build(scene, arguments.threads)?;
    Ok((world, began.elapsed()))
}

fn simulate(world: &mut World, last_step: u64, tables: &mut Tables) -> Result<Tally, Failure> {
    let interrupt = Interrupt::catch()?;
    let mut progress = Progress::new("step", last_step - world.step_count());
    let mut tally = Tally::default();
    while world.step_count() < last_step {
        tables.record_if_due(world)?;
        if interrupt.requested() {
            return Err(Failure::other(format!("interrupted after step {}", world.step_count())));
        }
        tally.step(world, &mut progress)?;
    }
    tables.record(world).map(|()| tally)
}
