//! A file for each step that is recorded, since VTK has no place for a second.

use std::path::{Path, PathBuf};

use super::Runnable;
use super::csv::Kind;
use crate::command::failure::Failure;
use crate::command::output::{self, Output};

pub struct Frames {
    /// The number of the step goes before its extension.
    pattern: PathBuf,
    recorded: Option<u64>,
}

impl Frames {
    /// Makes sure that they can be written.
    pub fn new(pattern: &Path) -> Result<Self, Failure> {
        if output::is_stream(pattern) {
            return Err(Failure::bad_input("--vtk with --every writes many files, so it cannot take a stream"));
        }
        Output::create(pattern).map(|_| Self { pattern: pattern.into(), recorded: None })
    }

    pub fn record(&mut self, world: &impl Runnable) -> Result<(), Failure> {
        let step = world.step_count();
        if self.recorded.replace(step) == Some(step) {
            return Ok(());
        }
        let mut name = self.pattern.file_stem().unwrap_or_default().to_owned();
        name.push(format!("_{step}."));
        name.push(self.pattern.extension().unwrap_or("vtk".as_ref()));
        let mut output = Output::create(&self.pattern.with_file_name(name))?;
        output.write(|out| Kind::Vtk.write_rows(world, out))?;
        output.finish()
    }
}
