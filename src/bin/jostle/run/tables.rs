//! The CSV files of a run: the state of the bodies, and the contacts.

use std::io::{self, Write};

use jostle::World;

use super::Arguments;
use crate::failure::{Failure, tell};
use crate::output::Output;

type WriteRows = fn(&World, &mut Rows) -> io::Result<()>;

pub struct Tables {
    tables: Vec<(Output, WriteRows)>,
    every: Option<u64>,
    /// The last step whose rows are complete, or `None` if there is none or a write has failed since.
    recorded: Option<u64>,
}

impl Tables {
    pub fn create(arguments: &Arguments) -> Result<Self, Failure> {
        let wanted: [(_, _, WriteRows); 2] = [
            (&arguments.state, "step,id,x,y,angle,vx,vy,spin", state_rows),
            (&arguments.contacts, "step,a,b,x,y,nx,ny,depth,fx,fy", contact_rows),
        ];
        let mut tables = Vec::new();
        for (path, header, rows) in wanted {
            let Some(path) = path else { continue };
            let mut output = Output::create(path)?;
            output.write(|out| writeln!(out, "{header}"))?;
            tables.push((output, rows));
        }
        Ok(Self { tables, every: arguments.every, recorded: None })
    }

    pub fn record_if_due(&mut self, world: &World) -> Result<(), Failure> {
        let due = self.every.is_some_and(|every| world.step_count().is_multiple_of(every));
        if due { self.record(world) } else { Ok(()) }
    }

    pub fn record(&mut self, world: &World) -> Result<(), Failure> {
        let step = world.step_count();
        self.recorded = None;
        for (output, write_rows) in &mut self.tables {
            output.write(|out| write_rows(world, &mut Rows { out, step, line: Vec::new() }))?;
        }
        self.recorded = Some(step);
        Ok(())
    }

    pub fn finish(self) -> Result<(), Failure> {
        self.tables.into_iter().try_for_each(|(output, _)| output.finish())
    }

    /// Keeps the rows of a run that stopped early, under names that cannot be taken for those of a whole run.
    pub fn abandon(self) {
        let Some(step) = self.recorded else { return };
        for (output, _) in self.tables {
            if let Ok(Some(path)) = output.finish_aside(&format!(".until-{step}")) {
                tell(format_args!("note: the rows so far are in {}", path.display()));
            }
        }
    }
}

struct Rows<'a> {
    out: &'a mut dyn Write,
    step: u64,
    line: Vec<u8>,
}

impl Rows<'_> {
    /// Each number gets the fewest digits that read back to the same `f64`.
    fn write(&mut self, ids: &[usize], numbers: &[f64]) -> io::Result<()> {
        let (mut integer, mut float) = (itoa::Buffer::new(), zmij::Buffer::new());
        self.line.clear();
        self.line.extend_from_slice(integer.format(self.step).as_bytes());
        for &id in ids {
            self.line.push(b',');
            self.line.extend_from_slice(integer.format(id).as_bytes());
        }
        for &number in numbers {
            self.line.push(b',');
            self.line.extend_from_slice(float.format(number).as_bytes());
        }
        self.line.push(b'\n');
        self.out.write_all(&self.line)
    }
}

fn state_rows(world: &World, rows: &mut Rows) -> io::Result<()> {
    world.bodies().try_for_each(|id| {
        let body = world.body(id).map_err(io::Error::other)?;
        let ([x, y], [vx, vy]) = (body.position(), body.velocity());
        rows.write(&[id.index()], &[x, y, body.angle(), vx, vy, body.spin()])
    })
}

fn contact_rows(world: &World, rows: &mut Rows) -> io::Result<()> {
    world.contacts().try_for_each(|contact| {
        let ([x, y], [nx, ny], [fx, fy]) = (contact.point, contact.normal, contact.force);
        rows.write(&[contact.a.index(), contact.b.index()], &[x, y, nx, ny, contact.depth, fx, fy])
    })
}
