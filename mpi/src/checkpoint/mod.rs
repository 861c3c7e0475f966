//! Checkpoints: one [file](jostle::distributed::checkpoint), which all ranks write and read at once, each its own blocks.

mod load;
mod save;
