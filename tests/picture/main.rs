//! `jostle render` and `jostle view`, as a user meets them. `tests/viewer` drives the page in a browser.
#![cfg(feature = "cli")]

mod animation;
mod drawing;
mod input;
mod overlays;
mod replay;
#[allow(dead_code, reason = "the command's own tests use the rest")]
#[path = "../command/sandbox.rs"]
mod sandbox;
mod soft;
mod still;
