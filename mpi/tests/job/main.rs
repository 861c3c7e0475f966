//! Real jobs, started with Open MPI's `mpirun`, or with the command in `JOSTLE_MPIRUN`.

mod checkpoint;
mod conservation;
mod experiments;
mod failures;
mod files;
mod halo;
mod launch;
mod library;
mod physics;
mod scenes;
