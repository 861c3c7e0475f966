//! What `docs/guarantees.md` promises, as far as the public API shows it.

mod bundles;
mod conservation;
mod distances;
mod extremes;
mod files;
mod formats;
mod kit;
mod pools;
mod rebuilt;
mod rollback;
mod same_bits;
