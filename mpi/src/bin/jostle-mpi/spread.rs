//! A run of a world that is spread over the ranks.

use std::fmt::Display;
use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use jostle::{Body, ErrorKind, Scene, Settings};
use jostle_mpi::{Builder, Census, Contact, State, World};
use mpi::traits::Communicator;
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::job::Job;
use crate::output;
use crate::progress::Progress;
use crate::run::{Arguments, Subject, TakeRow, Team, Totals};
use crate::source::{self, Source};
use crate::tally::{Tally, counted};

/// Ranks take turns to keep so many of a scene's bodies.
const TURN_BODIES: u64 = 1024;

impl Subject for World {
    type Team = Job;

    fn start(job: &Job, source: &Source, arguments: &Arguments) -> Result<(Self, Duration), Failure> {
        let mut builder = Builder::new(&job.0);
        let settings = job.agree(read_share(job, source, arguments.bodies, &mut builder))?;
        let began = Instant::now();
        let world = builder.build(settings).map_err(|error| Failure::bad_input(format!("{source}: {error}")))?;
        Ok((configure(world, arguments)?, began.elapsed()))
    }

    fn resume(job: &Job, path: &Path, arguments: &Arguments) -> Result<Self, Failure> {
        configure(World::load(&job.0, path).map_err(Failure::bad_input)?, arguments)
    }

    fn step_count(&self) -> u64 {
        self.step_count()
    }

    fn step(&mut self, tally: &mut Tally, progress: &mut Progress) -> Result<(), Failure> {
        let (number, began) = (self.step_count() + 1, Instant::now());
        let step = self.step().map_err(|error| Failure::other(format!("step {number} failed: {error}")))?;
        tally.add(began.elapsed(), step.stages());
        progress.advance();
        Ok(())
    }

    fn save(&self, path: &Path) -> Result<(), impl Display> {
        self.save(path)
    }

    fn state_rows(&self, take: TakeRow) {
        self.stream_states(|State { id, position: [x, y], angle, velocity: [vx, vy], spin, .. }| {
            take(&[id], &[x, y, angle, vx, vy, spin]);
        });
    }

    fn contact_rows(&self, take: TakeRow) {
        self.stream_contacts(|Contact { a, b, point: [x, y], normal: [nx, ny], depth, force: [fx, fy], .. }| {
            take(&[a, b], &[x, y, nx, ny, depth, fx, fy]);
        });
    }

    fn totals(&self, tally: &Tally) -> Result<Totals, Failure> {
        let census = self.census();
        Ok(Totals {
            bodies: census.bodies,
            steps: self.step_count(),
            dt: self.settings().dt,
            threads: self.threads(),
            width: self.vector_width(),
            awake: if tally.steps > 0 { census.awake } else { 0 },
            contacts: census.contacts,
            energy: self.energy().map_err(Failure::other)?,
            hash: self.hash(),
            more: Some(ranks_report(self, census, tally.steps)),
        })
    }
}

/// Goes through the whole scene, and keeps this rank's share of the bodies.
fn read_share(job: &Job, source: &Source, bodies: Option<usize>, builder: &mut Builder) -> Result<Settings, Failure> {
    source.check_size(bodies)?;
    let (rank, ranks, mut id) = (job.0.rank() as u64, job.0.size() as u64, 0);
    let take = |body: Body| {
        if id / TURN_BODIES % ranks == rank {
            builder.add(id, body);
        }
        id += 1;
    };
    let refuse = |cause: &str| Failure::bad_input(format!("{source}: {cause}"));
    let rest = match source {
        Source::Builtin(builtin) => Scene::stream_builtin(builtin.name, bodies, take),
        Source::File(path) if !output::is_stream(path) => {
            Scene::stream_json(File::open(path).map_err(|error| refuse(&format!("cannot be read: {error}")))?, take)
        }
        _ => return Err(refuse("every rank reads the scene, so it must be a regular file")),
    };
    let rest = rest.map_err(|error| Failure::refused(source, &error))?;
    if rest.joints().len() > 0 {
        return Err(refuse("joints: jostle-mpi does not support joints"));
    }
    Ok(rest.settings().clone())
}

fn configure(mut world: World, arguments: &Arguments) -> Result<World, Failure> {
    world.set_threads(source::pool(arguments.threads.or(Some(1)))).map_err(|error| match error.kind() {
        ErrorKind::Io => Failure::other(error),
        _ => Failure::bad_input(format!("--threads: {error}")),
    })?;
    if let Some(width) = arguments.width {
        world.set_vector_width(width).map_err(|error| Failure::bad_input(format!("--width: {error}")))?;
    }
    Ok(world)
}

fn ranks_report(world: &World, census: Census, steps: u64) -> (&'static str, Value, String) {
    let Census { ranks, most_owned, ghosts, messages, bytes, handovers, recuts, .. } = census;
    let value = json!({
        "ranks": ranks,
        "cells": world.cells().collect::<Vec<_>>(),
        "most_owned": most_owned,
        "ghosts": ghosts,
        "messages": messages,
        "bytes": bytes,
        "handovers": handovers,
        "recuts": recuts,
    });
    let (ranks, most_owned) = (counted(ranks, "rank", "ranks"), counted(most_owned, "body", "bodies"));
    let (ghosts, bytes) = (counted(ghosts, "ghost", "ghosts"), counted(bytes / steps.max(1), "byte", "bytes"));
    ("mpi", value, format!("spread    over {ranks}, with up to {most_owned} each; {ghosts}, {bytes} a step"))
}
