//! What `docs/guarantees.md` promises, as far as the public API shows it.

mod conservation;
mod distances;
mod extremes;
mod files;
mod kit;
mod pools;
mod same_bits;
mod version_1;
