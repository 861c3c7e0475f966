//! A file for each step that is recorded, since VTK has no place for a second.

use std::path::{Path, PathBuf};

use super::{ProcessGroup, Runnable, particles};
use crate::command::failure::Failure;
use crate::command::output::{self, Output};
use crate::distributed::Format;

pub struct Frames {
    /// The number of the step goes before its extension.
    pattern: PathBuf,
    recorded: Option<u64>,
}

impl Frames {
    /// Makes sure that they can be written.
    pub fn new(pattern: &Path, is_root: bool) -> Result<Self, Failure> {
        if output::is_stream(pattern) {
            return Err(Failure::bad_input("--vtk with --every writes many files, so it cannot take a stream"));
        }
        is_root.then(|| Output::create(pattern)).transpose().map(|_| Self { pattern: pattern.into(), recorded: None })
    }

    pub fn record(&mut self, world: &impl Runnable, group: &impl ProcessGroup) -> Result<(), Failure> {
        let step = world.step_count();
        if self.recorded.replace(step) == Some(step) {
            return Ok(());
        }
        let mut name = self.pattern.file_stem().unwrap_or_default().to_owned();
        name.push(format!("_{step}."));
        name.push(self.pattern.extension().unwrap_or("vtk".as_ref()));
        let create = || Output::create(&self.pattern.with_file_name(name));
        let mut output = group.agree(group.is_root().then(create).transpose())?;
        particles::write(world, group, Format::Vtk, output.as_mut())?;
        group.agree(output.map_or(Ok(()), Output::finish))
    }
}
