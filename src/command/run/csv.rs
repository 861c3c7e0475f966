//! What each file of results holds for a step, as text.

use std::io::{self, Write};

use super::{Runnable, TakeRow};
use crate::Summary;
use crate::distributed::{Format, Share};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    State,
    Contacts {
        only_touching: bool,
    },
    Series,
    /// These have no rows. See [`particles`](super::particles).
    Particles(Format),
}

impl Kind {
    pub fn write_header(self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(match self {
            Self::State => b"step,id,x,y,angle,vx,vy,spin\n",
            Self::Contacts { .. } => b"step,a,b,x,y,nx,ny,depth,fx,fy\n",
            Self::Series => b"step,count,poured,removed,time,removed_mass,area,kinetic,potential,stored,sxx,syy,sxy,contacts_per_body\n",
            Self::Particles(_) => b"",
        })
    }

    pub fn rows(self, world: &impl Runnable, take: TakeRow) {
        match self {
            Self::State => world.state_rows(take),
            Self::Contacts { only_touching } => world.contact_rows(only_touching, take),
            Self::Series => series_row(world.share(), take),
            Self::Particles(_) => {}
        }
    }

    /// Takes every row even after a write has failed, since other processes may be waiting to hand theirs in.
    pub fn write_rows(self, world: &impl Runnable, out: &mut dyn Write) -> io::Result<()> {
        let (mut rows, mut written) = (Rows { out, step: world.step_count(), line: Vec::new() }, Ok(()));
        self.rows(world, &mut |ids, numbers| {
            if written.is_ok() {
                written = rows.write(ids, numbers);
            }
        });
        written
    }
}

fn series_row(share @ Share { world, .. }: Share, take: TakeRow) {
    let (Summary { count, area, stress: [xx, yy, xy], contacts_per_body }, energy) = (share.summary(), share.energy());
    let (removed, mass) =
        world.sinks().iter().fold((0, 0.0), |(count, mass), sink| (count + sink.removed, mass + sink.mass));
    take(
        &[count as u64, world.sources().iter().map(|source| source.poured).sum(), removed],
        &[world.time(), mass, area, energy.kinetic, energy.potential, energy.stored, xx, yy, xy, contacts_per_body],
    );
}

struct Rows<'a> {
    out: &'a mut dyn Write,
    step: u64,
    line: Vec<u8>,
}

impl Rows<'_> {
    /// Each number gets the fewest digits that read back to the same `f64`.
    fn write(&mut self, ids: &[u64], numbers: &[f64]) -> io::Result<()> {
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
