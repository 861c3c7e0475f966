//! Every body's pose or velocity, in the order of their indices.
//!
//! Slots are in another order, so each row is a miss in the cache unless it was asked for ahead of time.

use glam::DVec2;

use super::{Real, check_rows};
use crate::def::check;
use crate::profile::zone;
use crate::simd::{prefetch, prefetch_at, set_bits};
use crate::store::Flags;
use crate::tasks::chunks;
use crate::{Error, World};

/// Rows that one task reads.
const TASK_ROWS: usize = 8192;
/// Rows that are read together.
const BLOCK: usize = u32::BITS as usize;

impl World {
    /// The rows that a bulk read fills: one past the highest [index](crate::BodyId::index) that a body has had.
    pub fn row_count(&self) -> usize {
        self.store().catalog.bodies.records.len()
    }

    /// Fills in `[x, y, angle]` of every body, at its [index](crate::BodyId::index), on the world's threads.
    ///
    /// `origin` is subtracted before rounding, so that `f32` stays exact near a camera that is far out. `poses` has
    /// [`row_count`](Self::row_count) rows, and those of removed bodies become NaN.
    pub fn read_poses<T: Real>(&self, origin: [f64; 2], poses: &mut [[T; 3]]) -> Result<(), Error> {
        check::position("origin", origin)?;
        let (store, origin) = (self.store(), DVec2::from(origin));
        let (x, y, angle) = (&store.x[..], &store.y[..], &store.angle[..]);
        let fetch = move |root: usize| [x, y, angle].into_iter().for_each(|column| prefetch_at(column, root));
        self.read_rows("poses", poses, fetch, move |first, roots, rows| {
            for (row, root) in rows.iter_mut().zip(roots.iter().map(|&root| root as usize)) {
                *row = [x[root] - origin.x, y[root] - origin.y, angle[root]].map(T::from_f64);
            }
            // Most worlds need not look at the body records, which are five times the size of the output.
            if store.catalog.seen.has(Flags::OFF_CENTRE) {
                let records = &store.catalog.bodies.records[first..];
                prefetch(records.get(BLOCK..2 * BLOCK).unwrap_or_default());
                let shifted = (0..)
                    .zip(&records[..rows.len()])
                    .map(|(row, record)| u32::from(record.centre != DVec2::ZERO) << row);
                for row in set_bits(shifted.sum()) {
                    let position = store.origin_at((first + row) as u32, roots[row] as usize) - origin;
                    rows[row][..2].copy_from_slice(&position.to_array().map(T::from_f64));
                }
            }
        })
    }

    /// Fills in `[vx, vy, spin]` of every body, in the rows of [`read_poses`](Self::read_poses).
    pub fn read_velocities<T: Real>(&self, velocities: &mut [[T; 3]]) -> Result<(), Error> {
        let motion = &self.store().motion[..];
        self.read_rows(
            "velocities",
            velocities,
            |root| prefetch_at(motion, root),
            |_, roots, rows| {
                for (row, &root) in rows.iter_mut().zip(roots) {
                    *row = [0, 1, 2].map(|axis| T::from_f64(motion[root as usize][axis].into()));
                }
            },
        )
    }

    /// `fill` gets a block of rows, with the index of the first and their roots. `fetch` gets each root some time
    /// before. The root of a removed body is slot 0, which is empty.
    fn read_rows<T: Real>(
        &self,
        place: &str,
        rows: &mut [[T; 3]],
        fetch: impl Fn(usize) + Sync,
        fill: impl Fn(usize, &[u32], &mut [[T; 3]]) + Sync,
    ) -> Result<(), Error> {
        check_rows(place, rows.len(), self.row_count())?;
        let catalog = &*self.store().catalog;
        let scheduler = self.simulation.pool.scheduler(rows.len() / TASK_ROWS);
        scheduler.run(zone!("read rows"), chunks(rows, TASK_ROWS), |task, rows| {
            for (first, rows) in (task * TASK_ROWS..).step_by(BLOCK).zip(rows.chunks_mut(BLOCK)) {
                let ahead = catalog.root_of.get(first + BLOCK..).unwrap_or_default();
                ahead.iter().take(BLOCK).for_each(|&root| fetch(root as usize));
                let (mut roots, mut removed) = ([0; BLOCK], 0);
                let bodies = catalog.root_of[first..].iter().zip(&catalog.bodies.generations[first..][..rows.len()]);
                for (row, (out, (&root, &generation))) in roots.iter_mut().zip(bodies).enumerate() {
                    *out = root * (generation % 2);
                    removed |= (!generation % 2) << row;
                }
                fill(first, &roots, rows);
                set_bits(removed).for_each(|row| rows[row] = [T::from_f64(f64::NAN); 3]);
            }
        });
        Ok(())
    }
}
