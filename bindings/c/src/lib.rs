//! The C interface of jostle. `include/jostle.h` is generated from it.
//!
//! A pointer to one value arrives as an `Option` of a reference, and an array as a raw pointer and a length. Every
//! function that can fail does its work inside [`status::guard`].
// The one contract of all unsafe functions is stated once, at the top of the header.
#![allow(clippy::missing_safety_doc)]

pub mod bodies;
pub mod body_definition;
pub mod body_mut;
pub mod body_ref;
pub mod contacts;
pub mod experiment;
pub mod force_law;
pub mod grains;
mod growing;
pub mod joint_definition;
pub mod joint_mut;
pub mod joint_ref;
pub mod joints;
pub mod measure;
pub mod overlaps;
pub mod pairs;
pub mod parts;
mod pointers;
pub mod queries;
pub mod results;
pub mod shapes;
pub mod slide;
pub mod status;
pub mod threads;
pub mod warm_start;
pub mod world;
pub mod worlds;
mod worlds_reads;
mod worlds_writes;
