//! A fast, deterministic 2D collision solver for thousands to millions of bodies.
//!
//! ```
//! use jostle::{Body, Shape, World};
//!
//! let mut world = World::default(); // gravity (0, -10), 60 steps a second, every core
//! world.add(Body::fixed(Shape::rect(100.0, 2.0)).at([0.0, -1.0]))?;
//! let ball = world.add(Body::dynamic(Shape::circle(0.5)).at([0.0, 5.0]))?;
//! for _ in 0..120 {
//!     world.step()?;
//! }
//! let [_, height] = world.body(ball)?.position();
//! assert!((height - 0.5).abs() < 0.01);
//! # Ok::<(), jostle::Error>(())
//! ```
//!
//! Describe things with [`Settings`], [`Body`], [`Shape`] and [`Joint`]; a [`World`] owns them and gives out handles.
//! Units are SI and radians, with y up. Bad input is an [`Error`] that names the place and the cause, never a panic.
#![deny(missing_docs, unsafe_code)]

// Lets unit tests share code with the integration tests.
#[cfg(test)]
extern crate self as jostle;

mod codec;
mod tasks;
#[macro_use]
mod def;
mod error;
mod geometry;
mod limits;
mod models;
mod paged;
mod persist;
mod pipeline;
mod profile;
mod query;
mod simd;
mod store;
mod tuning;
mod validate;
mod vector;
mod world;

pub use def::{
    Body, BodyKind, Drive, Fill, Filter, Joint, JointKind, Material, Model, Motor, PairMaterial, Part, Settings, Shape,
    Sink, Source, Spring,
};
pub use error::{Error, ErrorKind};
pub use models::soft::ForceLaw;
pub use pipeline::Step;
pub use pipeline::events::{Break, Events, Hit};
pub use pipeline::solver::Contact;
pub use query::{CastHit, Neighbour, Neighbours, QueryFilter, Ray, Slid, Slide};
pub use simd::VectorWidth;
pub use store::{BodyId, JointId, PartId};
pub use tasks::Threads;
pub use vector::{FromXy, ToXy};
pub use world::{
    BodyMut, BodyRef, Convex, Energy, JointMut, JointRef, PartRef, Real, Snapshot, Summary, WarmStart, World, Worlds,
    WorldsSnapshot,
};

#[cfg(feature = "scene")]
mod scene;
#[cfg(feature = "scene")]
pub use scene::{BuiltinScene, Scene};

// For jostle-mpi.
#[doc(hidden)]
pub use {persist::disk::Draft, world::distributed};

#[cfg(feature = "_command")]
#[doc(hidden)]
pub mod command;

/// Runs the README's program as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
