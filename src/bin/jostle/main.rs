//! The `jostle` command. `docs/command.md` is its manual.

mod bench;
mod chart;
mod heap;
mod local;
mod markup;
mod picture;
mod profile;
mod scene;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use jostle::command::failure::Failure;
use jostle::command::{interrupt, output, run};

const EXAMPLES: &str = "\
Examples:
  jostle scene                                     list the built-in scenes
  jostle view pile -o pile.html                    record one as a page to open in a browser
  jostle render smash --steps 60 -o smash.png      draw one
  jostle run pile --steps 200                      run one and print a summary
  jostle run my.json --steps 600 --state end.csv   run a file and save the final state
  jostle bench gas --threads 1,2,4                 see how the speed scales
  jostle profile pile --timeline pile.svg          see what each thread does

Exit status: 0 done; 2 bad arguments or a bad scene; 1 anything else.";

/// A 2D collision solver for thousands to millions of bodies.
#[derive(Parser)]
#[command(name = "jostle", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate a scene
    Run(run::Arguments),
    /// Draw a scene as a PNG or SVG still, or as an animated GIF
    Render(picture::render::Arguments),
    /// Record a run as a web page that plays it, offline
    View(picture::view::Arguments),
    /// Time a scene, stage by stage
    Bench(bench::Arguments),
    /// Record every task of a run, and project it onto more cores
    Profile(profile::Arguments),
    /// Write a built-in scene as JSON, or list them
    Scene(scene::Arguments),
    /// Print a script that makes a shell complete jostle's arguments
    #[command(after_help = "Example:\n  source <(jostle completions bash)")]
    Completions {
        /// The shell that will read the script
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    heap::return_outgrown_lists();
    interrupt::survive_file_size_limit();
    let result = match Arguments::parse().command {
        Command::Run(arguments) => run::main::<local::LocalWorld>(&arguments, &local::OneProcess),
        Command::Render(arguments) => picture::render::main(&arguments),
        Command::View(arguments) => picture::view::main(&arguments),
        Command::Bench(arguments) => bench::main(&arguments),
        Command::Profile(arguments) => profile::main(&arguments),
        Command::Scene(arguments) => scene::main(&arguments),
        Command::Completions { shell } => completions(shell),
    };
    result.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    // The generator panics if it cannot write, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "jostle", &mut script);
    output::print(&String::from_utf8_lossy(&script))
}
