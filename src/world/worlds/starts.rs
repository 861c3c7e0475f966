//! Going back: some worlds to their starts, or all to a snapshot.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::Arc;

use super::enlist;
use super::share::{choose, share_out};
use crate::world::bulk::check_rows;
use crate::{Error, Snapshot, World, Worlds};

/// A [`Snapshot`] of each world of a set, and its start.
#[derive(Clone)]
pub struct WorldsSnapshot {
    worlds: Vec<Snapshot>,
    starts: Vec<Arc<Snapshot>>,
}

impl Worlds {
    /// Brings the worlds with these indices back to their start.
    pub fn reset(&mut self, worlds: &[usize]) -> Result<(), Error> {
        share_out(&self.pool, &mut choose(&mut self.worlds, worlds)?, 1, |rank, world| {
            world[0].restore(&self.starts[worlds[rank]]);
            Ok(())
        })
    }

    /// Resets the worlds with these indices to new starts, one each, which later resets go back to as well.
    pub fn reset_to(&mut self, worlds: &[usize], starts: &[&World]) -> Result<(), Error> {
        choose(&mut self.worlds, worlds)?;
        check_rows("starts", starts.len(), worlds.len())?;
        // Worlds with the same start share its memory.
        let mut known = HashMap::new();
        for (&index, &start) in worlds.iter().zip(starts) {
            self.starts[index] = Arc::clone(match known.entry(std::ptr::from_ref(start)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(Arc::new(enlist(start.clone())?.snapshot())),
            });
        }
        self.reset(worlds)
    }

    /// The state of all the worlds now, and their starts.
    pub fn snapshot(&self) -> WorldsSnapshot {
        let mut snapshot = WorldsSnapshot { worlds: Vec::new(), starts: Vec::new() };
        self.snapshot_into(&mut snapshot);
        snapshot
    }

    /// The same, into the memory of an older snapshot.
    pub fn snapshot_into(&self, snapshot: &mut WorldsSnapshot) {
        snapshot.starts.clone_from(&self.starts);
        snapshot.worlds.resize_with(self.worlds.len(), Snapshot::empty);
        let _ = share_out(&self.pool, &mut snapshot.worlds, 1, |index, saved| {
            self.worlds[index].snapshot_into(&mut saved[0]);
            Ok(())
        });
    }

    /// Goes back, or forward, to a snapshot of this set or of another, and to its number of worlds. See [`World::restore`].
    pub fn restore(&mut self, snapshot: &WorldsSnapshot) {
        self.starts.clone_from(&snapshot.starts);
        if self.worlds.len() != snapshot.worlds.len() {
            self.worlds.resize(snapshot.worlds.len(), self.worlds[0].clone());
        }
        let _ = share_out(&self.pool, &mut self.worlds, 1, |index, world| {
            world[0].restore(&snapshot.worlds[index]);
            Ok(())
        });
    }
}

impl fmt::Debug for WorldsSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldsSnapshot").field("count", &self.worlds.len()).finish_non_exhaustive()
    }
}
