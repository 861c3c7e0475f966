//! What `jostle-mpi` needs of the engine: a world that is one rank's share of a larger one, and the files of a job.
//!
//! This is no part of the public interface, and may change in any release.

#[cfg(feature = "scene")]
pub mod checkpoint;
#[cfg(feature = "scene")]
mod globals;
#[cfg(feature = "scene")]
pub mod packet;
#[cfg(feature = "scene")]
pub mod whole;

use glam::DVec2;

#[cfg(feature = "scene")]
pub use globals::Globals;

use super::World;
pub use super::experiment::Flow;
pub use super::export::{Format, Section, Share};
use crate::geometry::Probe;
use crate::pipeline::State;
pub use crate::pipeline::cut::{Cut, Link, Peers};
use crate::profile::Stopwatch;
use crate::store::Flags;
use crate::{Body, BodyId, BodyKind, BodyRef, Error, Fill, Step};

/// No two ranks write into one page of a file, for an NFS client sends whole pages, with what it believes the rest to be.
pub const PAGE_BYTES: u64 = 64 << 10;

/// Gives an empty world a region for its [`Cut`].
pub fn make_share(world: &mut World) {
    world.simulation.state.store.edit().has_cut = true;
}

/// Whether contacts move it.
pub fn is_free(body: BodyRef) -> bool {
    body.kind() == BodyKind::Dynamic && body.is_enabled()
}

/// Adds a copy of another rank's body.
pub fn add_ghost(world: &mut World, body: &Body) -> Result<BodyId, Error> {
    let id = world.add(body)?;
    let store = &mut world.simulation.state.store;
    let root = store.root_of(id.0.index);
    if store.flags(root).has(Flags::DYNAMIC) {
        // Pending colliders follow each other.
        for slot in root..store.catalog.used {
            let collider = &mut store.edit().collider[slot];
            collider.flags = collider.flags | Flags::GHOST;
        }
    }
    Ok(id)
}

/// Visits the body of each collider whose box meets this one, whatever its filter, and in no fixed order. With
/// `static_only`, it may pass over others.
pub fn search(world: &World, corners: [[f64; 2]; 2], static_only: bool, mut visit: impl FnMut(BodyId)) {
    let State { store, broadphase, .. } = world.state();
    let [low, high] = corners.map(|corner| DVec2::from(corner).clamp(-FAR, FAR) - store.box_origin());
    let (mut probe, mut visit) = (Probe::between(low, high), |slot, _: &mut Probe| visit(store.body_at(slot)));
    if !static_only {
        return world.state().search(probe, visit);
    }
    broadphase.statics.search(&mut probe, &mut visit);
    store.pending().filter(|&slot| store.flags(slot).has(Flags::STATIC)).for_each(|slot| visit(slot, &mut probe));
}

/// Beyond all bodies.
const FAR: DVec2 = DVec2::splat(1e3 * crate::limits::MAX_COORDINATE);

/// Adds this rank's share of a fill. `is_near` says whether a disc may touch one of its bodies. Collective.
pub fn fill(world: &mut World, fill: &Fill, cut: Cut, is_near: &dyn Fn([f64; 2], f64) -> bool) -> Result<Flow, Error> {
    world.fill_share(fill, cut, is_near)
}

/// Some places of a fill, so that the plane can be cut before it is made. Those of all ranks are about all.
pub fn sample_sites(world: &World, fill: &Fill, peers: &dyn Peers) -> Result<Vec<[f64; 2]>, Error> {
    world.sample_sites(fill, peers.place())
}

/// Refuses a step that is too long for this rank's bodies.
pub fn check_step(world: &mut World) -> Result<(), Error> {
    world.simulation.prepare_and_check()
}

/// Drives, drains and pours ahead of the next step. Collective.
pub fn begin_step(world: &mut World, cut: Cut) -> Result<Flow, Error> {
    world.begin_experiment(cut)
}

/// Collective.
pub fn step(world: &mut World, cut: Cut) -> Result<Step, Error> {
    world.step_from(Stopwatch::start(), cut)
}
