//! Scene files, built-in scenes and the `jostle` command, as a user meets them.
#![cfg(feature = "cli")]

mod bench;
mod builtin;
mod checkpoint;
mod endings;
mod experiments;
mod output;
mod profile;
mod reader;
mod run;
mod sandbox;
mod schema;

/// A scene that uses each key of the format.
const EVERY_KEY: &str = include_str!("every_key.json");
