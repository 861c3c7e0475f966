//! A run in one process.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jostle::World;
use jostle::distributed::Share;

use jostle::command::failure::Failure;
use jostle::command::input::{self, SceneInput};
use jostle::command::progress::Progress;
use jostle::command::run::{Arguments, ProcessGroup, Runnable, TakeRow, Totals};
use jostle::command::statistics::Statistics;

pub struct OneProcess;

impl ProcessGroup for OneProcess {
    fn is_root(&self) -> bool {
        true
    }

    fn agree<T>(&self, own: Result<T, Failure>) -> Result<T, Failure> {
        own
    }

    fn any(&self, own: bool) -> bool {
        own
    }

    fn announce(&self, own: Option<(PathBuf, u64)>) -> Option<(PathBuf, u64)> {
        own
    }
}

pub struct LocalWorld(World);

impl Runnable for LocalWorld {
    type Group = OneProcess;

    const SURVIVES_FAILED_STEP: bool = true;

    fn start(_: &OneProcess, input: &SceneInput, arguments: &Arguments) -> Result<(Self, Duration), Failure> {
        let scene = input.load(arguments.bodies)?;
        let began = Instant::now();
        let (world, _) = input.build(scene, arguments.threads)?;
        Ok((with_width(world, arguments)?, began.elapsed()))
    }

    fn resume(_: &OneProcess, path: &Path, arguments: &Arguments) -> Result<Self, Failure> {
        let mut world = World::load(path).map_err(|error| Failure::refused(path.display(), &error))?;
        world.set_threads(input::pool(arguments.threads)).map_err(|error| Failure::refused("--threads", &error))?;
        with_width(world, arguments)
    }

    fn share(&self) -> Share<'_> {
        Share::whole(&self.0)
    }

    fn step_count(&self) -> u64 {
        self.0.step_count()
    }

    fn step(&mut self, stats: &mut Statistics, progress: &mut Progress) -> Result<(), Failure> {
        stats.step(&mut self.0, progress)
    }

    fn save(&self, path: &Path) -> Result<(), impl Display> {
        self.0.save(path)
    }

    fn state_rows(&self, take: TakeRow) {
        for body in self.0.bodies().flat_map(|id| self.0.body(id)) {
            let ([x, y], [vx, vy]) = (body.position(), body.velocity());
            take(&[body.id().index() as u64], &[x, y, body.angle(), vx, vy, body.spin()]);
        }
    }

    fn contact_rows(&self, only_touching: bool, take: TakeRow) {
        for contact in self.0.contacts().filter(|contact| contact.touching || !only_touching) {
            let ([x, y], [nx, ny], [fx, fy]) = (contact.point, contact.normal, contact.force);
            take(&[contact.a, contact.b].map(|id| id.index() as u64), &[x, y, nx, ny, contact.depth, fx, fy]);
        }
    }

    fn totals(&self, stats: &Statistics) -> Result<Totals, Failure> {
        Ok(Totals {
            bodies: self.0.body_count() as u64,
            steps: self.0.step_count(),
            dt: self.0.settings().dt,
            threads: self.0.threads(),
            width: self.0.vector_width(),
            awake: stats.awake as u64,
            contacts: stats.contacts as u64,
            max_overlap: stats.max_overlap,
            energy: self.0.energy(),
            hash: self.0.hash(),
            more: None,
        })
    }
}

fn with_width(mut world: World, arguments: &Arguments) -> Result<LocalWorld, Failure> {
    if let Some(width) = arguments.width {
        world.set_vector_width(width).map_err(|error| Failure::refused("--width", &error))?;
    }
    Ok(LocalWorld(world))
}
