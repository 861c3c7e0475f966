//! Rollback in memory, and snapshot files.

use std::fmt;
use std::path::Path;

use super::World;
use crate::models::{self, soft::CustomLaw};
use crate::pipeline::Saved;
use crate::{Error, Model, persist};

/// All that bears on a world's next step. After [`World::restore`] the run is the same, bit for bit.
///
/// It copies what steps change: the awake bodies' poses, velocities, boxes, pairs and contacts. The rest it shares, page
/// by page, with the other snapshots of its world. So after the first, taking or restoring one costs what has changed.
#[derive(Clone)]
pub struct Snapshot(Saved);

impl Snapshot {
    /// Room for one, which must not be restored.
    pub(super) fn empty() -> Self {
        Self(Saved::default())
    }
}

impl World {
    /// The state now.
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::empty();
        self.snapshot_into(&mut snapshot);
        snapshot
    }

    /// The state now, into the memory of an older snapshot. Use this for a ring of them.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        self.simulation.save(&mut snapshot.0);
    }

    /// Goes back, or forward, to a snapshot of this world or of another.
    ///
    /// The threads, the vector width and a force law stay as they are. Handles are valid as they were then, and all that
    /// can be read is what it was, contacts and events too.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        if snapshot.0.model() != self.settings().model {
            self.simulation.model = models::new(snapshot.0.model(), &self.law);
        }
        self.simulation.restore(&snapshot.0);
    }

    /// All that bears on the next step, as the bytes of a snapshot file. They are the same on every CPU and any number
    /// of threads, and later versions of jostle will read them.
    ///
    /// ```
    /// # use jostle::{Body, Shape, World};
    /// let mut world = World::default();
    /// world.add(Body::dynamic(Shape::circle(0.5)))?;
    /// let mut copy = World::from_bytes(&world.to_bytes())?;
    /// world.step()?;
    /// copy.step()?;
    /// assert_eq!(copy.hash(), world.hash());
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn to_bytes(&self) -> Vec<u8> {
        let has_law = self.settings().model == Model::Soft && (self.law.law.is_some() || self.law.is_awaited);
        persist::to_bytes(&self.simulation, has_law)
    }

    /// The reverse of [`World::to_bytes`]. The world runs on as the saved one would have, bit for bit, and handles are
    /// valid as they were then.
    ///
    /// Its threads and vector width are the defaults. If it had a [force law](World::set_force_law) of its own, it
    /// refuses to step until that is set again.
    ///
    /// # Errors
    /// [`ErrorKind::Damaged`](crate::ErrorKind::Damaged), with the cause, if the bytes are cut short, corrupt, or of a
    /// newer format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (simulation, is_awaited) = persist::from_bytes(bytes)?;
        Ok(Self { simulation, law: CustomLaw { law: None, is_awaited } })
    }

    /// Writes [`World::to_bytes`] to a file. If that fails, or the process is killed, an earlier file stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        persist::write(path, &self.to_bytes()).map_err(|error| error.within(path.display()))
    }

    /// Reads a file that [`World::save`] wrote. See [`World::from_bytes`].
    ///
    /// With the `scene` feature, it also reads a checkpoint of `jostle-mpi`. The bodies then come in the order of their ids.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        #[cfg(feature = "scene")]
        if super::distributed::checkpoint::is_checkpoint(path) {
            return super::distributed::whole::load(path).map_err(|error| error.within(path.display()));
        }
        persist::read(path).and_then(|bytes| Self::from_bytes(&bytes)).map_err(|error| error.within(path.display()))
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (bodies, steps) = self.0.counts();
        f.debug_struct("Snapshot").field("bodies", &bodies).field("steps", &steps).finish_non_exhaustive()
    }
}
