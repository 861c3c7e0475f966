//! `jostle render` and `jostle view`. `docs/pictures.md` is their manual.
//!
//! Both read the world through the library's public API, between steps, so neither costs a step anything.

mod canvas;
mod framing;
pub mod render;
mod shading;
mod simulation;
mod squash;
mod theme;
pub mod view;

use glam::DVec2;
use jostle::{BodyRef, World};

/// Every body, in the order of its index.
fn bodies(world: &World) -> impl Iterator<Item = BodyRef<'_>> {
    world.bodies().filter_map(|id| world.body(id).ok()).filter(|body| body.is_enabled())
}

/// The periods of the wrapped axes; zero along one that does not wrap.
fn periods(world: &World) -> DVec2 {
    let settings = world.settings();
    [settings.wrap_x, settings.wrap_y].map(|wrap| wrap.map_or(0.0, |[low, high]| high - low)).into()
}

/// The shortest way between two points, which may lead across a wrapped edge.
fn way(world: &World, from: DVec2, to: DVec2) -> DVec2 {
    let (apart, periods) = (to - from, periods(world));
    apart - DVec2::select(periods.cmpgt(DVec2::ZERO), (apart / periods).round() * periods, DVec2::ZERO)
}

/// The value that a `share` of the values lie below; zero if there are none.
fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f64 * share).round() as usize, f64::total_cmp).1
}
