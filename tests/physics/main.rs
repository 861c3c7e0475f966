//! The physics, against closed forms, conservation laws and brute force. No expected value is an engine's output.

#[macro_use]
mod kit;

mod arcade;
mod bounces;
mod brute;
mod character;
mod cliffs;
mod contacts;
mod editing;
mod events;
mod experiments;
mod filters;
mod forces;
mod grains;
mod granular_laws;
mod impacts;
mod joint_controls;
mod joints;
mod machines;
mod overlaps;
mod parts;
mod passivity;
mod queries;
mod recycling;
mod resting;
mod scales;
mod seams;
mod sleep;
mod soft;
mod surfaces;
mod sweeps;
mod switches;
mod tiny_tiles;
mod wrapping;
