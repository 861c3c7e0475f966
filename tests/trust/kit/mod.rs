//! Seeded worlds and edits. They use the public API and exact arithmetic alone, so they are the same on every CPU.
#![allow(dead_code, reason = "several programs share this, and each uses a part")]

pub mod chaos;
pub mod dice;
pub mod edits;
pub mod files;
pub mod stage;

use jostle::Model;

pub const MODELS: [Model; 4] = [Model::Rigid, Model::Arcade, Model::Soft, Model::Grains];
