//! Definitions: the plain values from which worlds, bodies and joints are made.
//!
//! Fields carry the names and defaults of the scene format. Building a definition never fails; it is checked when a
//! world takes it, and an error's place is the path from the definition to the field at fault.

/// Writes one chainable method for each field, which sets the field of the same name.
macro_rules! setters {
    ($($field:ident: $type:ty),* $(,)?) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}

mod body;
pub(crate) mod check;
mod colliders;
mod definition;
mod drive;
mod fill;
mod joint;
mod mass;
mod material;
mod outline;
mod settings;
mod shape;
#[cfg(test)]
mod tests;
mod triangles;

pub use body::{Body, BodyKind};
pub(crate) use colliders::{ColliderDef, GivenShape, Outline, PartNotes};
pub(crate) use definition::leading;
pub use drive::Drive;
pub(crate) use fill::check_region;
pub use fill::{Fill, Sink, Source};
pub use joint::{Joint, JointKind, Motor, Spring};
pub(crate) use mass::{Mass, area, mass_properties};
pub use material::{Filter, Material, PairMaterial};
pub use settings::{Model, Settings};
pub use shape::{Part, Shape};
#[cfg(feature = "scene")]
pub(crate) use shape::{nested_too_deeply, too_many_colliders};
