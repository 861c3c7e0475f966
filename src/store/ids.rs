//! Handles.

use crate::store::Key;

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        ///
        /// Once that is removed the handle is stale: using it is an error, even when another has taken its index.
        /// The default handle is always stale.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(pub(crate) Key);

        impl $name {
            /// A small number, for indexing arrays of your own. Indices count up from 0, and those of removed ones
            /// are used again.
            pub fn index(self) -> usize {
                self.0.index as usize
            }

            /// The handle as a number, with the index in its low half. It is 0 only for the default handle.
            pub fn to_bits(self) -> u64 {
                u64::from(self.0.generation) << 32 | u64::from(self.0.index)
            }

            /// The reverse of [`Self::to_bits`].
            pub fn from_bits(bits: u64) -> Self {
                Self(Key { index: bits as u32, generation: (bits >> 32) as u32 })
            }
        }
    };
}

handle! {
    /// Names a body of one world.
    BodyId
}

handle! {
    /// Names a joint of one world.
    JointId
}

/// Names a [part](crate::World::part) of a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct PartId {
    /// The body.
    pub body: BodyId,
    /// The part's number within it.
    pub part: u32,
}

impl PartId {
    /// That part of that body.
    pub const fn new(body: BodyId, part: u32) -> Self {
        Self { body, part }
    }
}
