//! Real jobs, started with Open MPI's `mpirun`, or with the command in `JOSTLE_MPIRUN`.

mod checkpoint;
mod failures;
mod launch;
mod library;
mod physics;
mod scenes;
