//! A 2D collision solver for thousands to millions of bodies.

mod def;
mod error;
mod limits;

pub use def::{Body, BodyKind, Filter, Joint, JointKind, Material, Model, Motor, Part, Settings, Shape, Spring};
pub use error::{Error, ErrorKind};
