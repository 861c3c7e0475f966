//! A run in one process.

use std::fmt::Display;
use std::path::Path;
use std::time::{Duration, Instant};

use jostle::World;

use crate::failure::Failure;
use crate::progress::Progress;
use crate::run::{Arguments, Subject, TakeRow, Team, Totals};
use crate::source::{self, Source};
use crate::tally::Tally;

pub struct Alone;

impl Team for Alone {
    fn leads(&self) -> bool {
        true
    }

    fn agree<T>(&self, own: Result<T, Failure>) -> Result<T, Failure> {
        own
    }

    fn any(&self, own: bool) -> bool {
        own
    }
}

impl Subject for World {
    type Team = Alone;

    fn start(_: &Alone, source: &Source, arguments: &Arguments) -> Result<(Self, Duration), Failure> {
        let scene = source.load(arguments.bodies)?;
        let began = Instant::now();
        let (world, _) = source.build(scene, arguments.threads)?;
        Ok((with_width(world, arguments)?, began.elapsed()))
    }

    fn resume(_: &Alone, path: &Path, arguments: &Arguments) -> Result<Self, Failure> {
        let mut world = World::load(path).map_err(|error| Failure::refused(path.display(), &error))?;
        world.set_threads(source::pool(arguments.threads)).map_err(|error| Failure::refused("--threads", &error))?;
        with_width(world, arguments)
    }

    fn step_count(&self) -> u64 {
        self.step_count()
    }

    fn step(&mut self, tally: &mut Tally, progress: &mut Progress) -> Result<(), Failure> {
        tally.step(self, progress)
    }

    fn save(&self, path: &Path) -> Result<(), impl Display> {
        self.save(path)
    }

    fn state_rows(&self, take: TakeRow) {
        for body in self.bodies().flat_map(|id| self.body(id)) {
            let ([x, y], [vx, vy]) = (body.position(), body.velocity());
            take(&[body.id().index() as u64], &[x, y, body.angle(), vx, vy, body.spin()]);
        }
    }

    fn contact_rows(&self, take: TakeRow) {
        for contact in self.contacts() {
            let ([x, y], [nx, ny], [fx, fy]) = (contact.point, contact.normal, contact.force);
            take(&[contact.a, contact.b].map(|id| id.index() as u64), &[x, y, nx, ny, contact.depth, fx, fy]);
        }
    }

    fn totals(&self, tally: &Tally) -> Result<Totals, Failure> {
        Ok(Totals {
            bodies: self.body_count() as u64,
            steps: self.step_count(),
            dt: self.settings().dt,
            threads: self.threads(),
            width: self.vector_width(),
            awake: tally.awake as u64,
            contacts: tally.contacts as u64,
            energy: self.energy(),
            hash: self.hash(),
            more: None,
        })
    }
}

fn with_width(mut world: World, arguments: &Arguments) -> Result<World, Failure> {
    if let Some(width) = arguments.width {
        world.set_vector_width(width).map_err(|error| Failure::refused("--width", &error))?;
    }
    Ok(world)
}
