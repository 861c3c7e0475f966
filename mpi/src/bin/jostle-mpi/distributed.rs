//! A run of a world that is spread over the ranks.

use std::fmt::Display;
use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use jostle::distributed::Share;
use jostle::{Body, ErrorKind, Scene, Settings};
use jostle_mpi::{Builder, Census, Contact, State, World};
use mpi::traits::Communicator;
use serde_json::json;

use crate::group::MpiGroup;
use jostle::command::failure::Failure;
use jostle::command::input::{self, SceneInput};
use jostle::command::output;
use jostle::command::progress::Progress;
use jostle::command::run::{Arguments, ProcessGroup, Runnable, TakeRow, Totals};
use jostle::command::statistics::{Statistics, counted};

/// Ranks take turns to keep so many of a scene's bodies.
const TURN_BODIES: u64 = 1024;

pub struct DistributedWorld(World);

impl Runnable for DistributedWorld {
    type Group = MpiGroup;

    /// Some ranks have taken the step, and others have not.
    const SURVIVES_FAILED_STEP: bool = false;

    fn start(group: &MpiGroup, input: &SceneInput, arguments: &Arguments) -> Result<(Self, Duration), Failure> {
        let mut builder = Builder::new(&group.0);
        let settings = group.agree(read_share(group, input, arguments.bodies, &mut builder))?;
        let began = Instant::now();
        let world = builder.build(settings).map_err(|error| Failure::bad_input(format!("{input}: {error}")))?;
        Ok((configure(world, arguments)?, began.elapsed()))
    }

    fn resume(group: &MpiGroup, path: &Path, arguments: &Arguments) -> Result<Self, Failure> {
        configure(World::load(&group.0, path).map_err(Failure::bad_input)?, arguments)
    }

    fn share(&self) -> Share<'_> {
        self.0.share()
    }

    fn step_count(&self) -> u64 {
        self.0.step_count()
    }

    fn step(&mut self, stats: &mut Statistics, progress: &mut Progress) -> Result<(), Failure> {
        let (number, began) = (self.0.step_count() + 1, Instant::now());
        let step = self.0.step().map_err(|error| Failure::other(format!("step {number} failed: {error}")))?;
        stats.add(began.elapsed(), step.stages());
        progress.advance();
        Ok(())
    }

    fn save(&self, path: &Path) -> Result<(), impl Display> {
        self.0.save(path)
    }

    fn state_rows(&self, take: TakeRow) {
        self.0.stream_states(|State { id, position: [x, y], angle, velocity: [vx, vy], spin, .. }| {
            take(&[id], &[x, y, angle, vx, vy, spin]);
        });
    }

    fn contact_rows(&self, only_touching: bool, take: TakeRow) {
        self.0.stream_contacts(
            |Contact { a, b, point: [x, y], normal: [nx, ny], depth, touching, force: [fx, fy], .. }| {
                if touching || !only_touching {
                    take(&[a, b], &[x, y, nx, ny, depth, fx, fy]);
                }
            },
        );
    }

    fn totals(&self, stats: &Statistics) -> Result<Totals, Failure> {
        let census = self.0.census();
        Ok(Totals {
            bodies: census.bodies,
            steps: self.0.step_count(),
            dt: self.0.settings().dt,
            threads: self.0.threads(),
            width: self.0.vector_width(),
            awake: if stats.steps > 0 { census.awake } else { 0 },
            contacts: census.contacts,
            max_overlap: self.0.max_overlap(),
            energy: self.0.energy().map_err(Failure::other)?,
            hash: self.0.hash(),
            more: Some(ranks_report(&self.0, census, stats.steps)),
        })
    }
}

/// Goes through the whole scene, and keeps this rank's share of the bodies.
fn read_share(
    group: &MpiGroup,
    input: &SceneInput,
    bodies: Option<usize>,
    builder: &mut Builder,
) -> Result<Settings, Failure> {
    input.check_size(bodies)?;
    let (rank, ranks, mut id) = (group.0.rank() as u64, group.0.size() as u64, 0);
    let take = |body: Body| {
        if id / TURN_BODIES % ranks == rank {
            builder.add(id, body);
        }
        id += 1;
    };
    let refuse = |cause: &str| Failure::bad_input(format!("{input}: {cause}"));
    let rest = match input {
        SceneInput::Builtin(builtin) => Scene::stream_builtin(builtin.name, bodies, take),
        SceneInput::File(path) if !output::is_stream(path) => {
            Scene::stream_json(File::open(path).map_err(|error| refuse(&format!("cannot be read: {error}")))?, take)
        }
        _ => return Err(refuse("every rank reads the scene, so it must be a regular file")),
    };
    let rest = rest.map_err(|error| Failure::refused(input, &error))?;
    if rank == 0 {
        input.tell_warnings(&rest);
    }
    if rest.joints().len() > 0 {
        return Err(refuse("joints: jostle-mpi does not support joints"));
    }
    if rest.ignored().len() > 0 {
        return Err(refuse("ignored: jostle-mpi does not support ignored pairs; give the two a negative `group`"));
    }
    builder.set_experiment(&rest);
    Ok(rest.settings().clone())
}

fn configure(mut world: World, arguments: &Arguments) -> Result<DistributedWorld, Failure> {
    world.set_threads(input::pool(arguments.threads.or(Some(1)))).map_err(|error| match error.kind() {
        ErrorKind::Io => Failure::other(error),
        _ => Failure::bad_input(format!("--threads: {error}")),
    })?;
    if let Some(width) = arguments.width {
        world.set_vector_width(width).map_err(|error| Failure::bad_input(format!("--width: {error}")))?;
    }
    Ok(DistributedWorld(world))
}

fn ranks_report(world: &World, census: Census, steps: u64) -> (&'static str, String, String) {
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
    (
        "mpi",
        value.to_string(),
        format!("spread    over {ranks}, with up to {most_owned} each; {ghosts}, {bytes} a step"),
    )
}
