//! The files of results of a run.

use std::io::Write;

use super::csv::Kind;
use super::frames::Frames;
use super::{Arguments, ProcessGroup, Runnable, particles};
use crate::command::failure::{Failure, tell};
use crate::command::output::{Output, PARTIAL};
use crate::distributed::Format;

struct Table {
    kind: Kind,
    /// Only the root process has the file.
    output: Option<Output>,
    has_header: bool,
    /// The last step whose rows are complete.
    recorded: Option<u64>,
    has_failed: bool,
}

pub struct Tables {
    tables: Vec<Table>,
    frames: Option<Frames>,
    every: Option<u64>,
}

impl Tables {
    pub fn create(arguments: &Arguments, is_root: bool) -> Result<Self, Failure> {
        let (mut tables, contacts) = (Vec::new(), Kind::Contacts { only_touching: arguments.touching });
        let (vtk, frames) = if arguments.every.is_some() { (&None, &arguments.vtk) } else { (&arguments.vtk, &None) };
        let particles = [
            (&arguments.series, Kind::Series),
            (&arguments.dump, Kind::Particles(Format::Dump)),
            (vtk, Kind::Particles(Format::Vtk)),
        ];
        for (path, kind) in
            [(&arguments.state, Kind::State), (&arguments.contacts, contacts)].into_iter().chain(particles)
        {
            let Some(path) = path else { continue };
            let mut output = is_root.then(|| Output::create(path).map(Output::visible)).transpose()?;
            // Only a write shows whether a stream takes any.
            let stream = output.as_mut().filter(|output| output.is_stream());
            let has_header = stream.map(|stream| stream.write(|out| kind.write_header(out))).transpose()?.is_some();
            tables.push(Table { kind, output, has_header, recorded: None, has_failed: false });
        }
        Ok(Self {
            tables,
            frames: frames.as_deref().map(|path| Frames::new(path, is_root)).transpose()?,
            every: arguments.every,
        })
    }

    pub fn record_if_due(&mut self, world: &impl Runnable, group: &impl ProcessGroup) -> Result<(), Failure> {
        if self.is_due(world) { self.record(world, group) } else { Ok(()) }
    }

    pub fn record(&mut self, world: &impl Runnable, group: &impl ProcessGroup) -> Result<(), Failure> {
        self.record_where(world, group, |_| true)
    }

    /// Writes the rows of a run that stops here. With `--every` they keep to its steps, so a resumed run's follow on.
    pub fn record_early(
        &mut self,
        world: &impl Runnable,
        group: &impl ProcessGroup,
        with_contacts: bool,
    ) -> Result<(), Failure> {
        let due = self.every.is_none() || self.is_due(world);
        self.record_where(world, group, |kind| due && (with_contacts || kind == Kind::State))
    }

    fn is_due(&self, world: &impl Runnable) -> bool {
        self.every.is_some_and(|every| world.step_count().is_multiple_of(every))
    }

    /// One table's failure does not keep the rows from the others.
    fn record_where(
        &mut self,
        world: &impl Runnable,
        group: &impl ProcessGroup,
        wanted: impl Fn(Kind) -> bool,
    ) -> Result<(), Failure> {
        let pending = |table: &&mut Table| !table.has_failed && table.recorded != Some(world.step_count());
        let tables = self.tables.iter_mut().filter(pending).filter(|table| wanted(table.kind));
        let frames = self
            .frames
            .iter_mut()
            .filter(|_| wanted(Kind::Particles(Format::Vtk)))
            .map(|frames| frames.record(world, group));
        tables.map(|table| table.record(world, group)).chain(frames).fold(Ok(()), both)
    }

    /// Gives their names to the files that have the rows of `last_step`, and keeps the rest.
    pub fn finish(self, last_step: u64) -> Result<(), Failure> {
        let finish = |table: Table| {
            if table.recorded == Some(last_step) {
                return table.output.map_or(Ok(()), Output::finish);
            }
            table.keep();
            Ok(())
        };
        self.tables.into_iter().map(finish).fold(Ok(()), both)
    }

    /// Keeps the rows of a run that stopped early, under names that cannot be taken for those of a whole run.
    pub fn keep(self) {
        self.tables.into_iter().for_each(Table::keep);
    }
}

fn both(first: Result<(), Failure>, second: Result<(), Failure>) -> Result<(), Failure> {
    match (first, second) {
        (Err(first), Err(second)) => Err(first.and(second.message)),
        (first, second) => first.and(second),
    }
}

impl Table {
    fn record(&mut self, world: &impl Runnable, group: &impl ProcessGroup) -> Result<(), Failure> {
        let written = match self.kind {
            Kind::Particles(format) => particles::write(world, group, format, self.output.as_mut()),
            _ => group.agree(self.write_rows(world)),
        };
        match written {
            Ok(()) => self.recorded = Some(world.step_count()),
            Err(_) => self.has_failed = true,
        }
        written
    }

    fn write_rows(&mut self, world: &impl Runnable) -> Result<(), Failure> {
        let (kind, needs_header) = (self.kind, !std::mem::replace(&mut self.has_header, true));
        let mut taken = false;
        let written = self.output.as_mut().map_or(Ok(()), |output| {
            let write = |out: &mut dyn Write| {
                if needs_header {
                    kind.write_header(out)?;
                }
                taken = true;
                kind.write_rows(world, out)
            };
            // If this fails too, the rows are still worth keeping.
            output.write(write).inspect_err(|_| _ = output.cut_back())
        });
        if !taken {
            // The other processes hand in their rows whether or not there is a file for them.
            kind.rows(world, &mut |_, _| {});
        }
        written
    }

    fn keep(self) {
        let suffix = self.recorded.map_or(PARTIAL.into(), |step| format!(".until-{step}"));
        if let Some(path) = self.output.and_then(|output| output.keep_as(&suffix)) {
            tell(format_args!("note: the rows so far are in {}", path.display()));
        }
    }
}
