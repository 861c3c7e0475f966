//! Real jobs, started with Open MPI's `mpirun`.

mod checkpoint;
mod failures;
mod launch;
mod library;
mod physics;
mod scenes;
