//! What a run prints when it ends.

use std::time::Duration;

use jostle::World;
use serde_json::json;

use crate::tally::{Tally, counted, hash, ms};

pub fn json(world: &World, tally: &Tally, build_time: Duration) -> String {
    let energy = world.energy();
    let report = json!({
        "bodies": world.bodies().count(),
        "steps": world.step_count(),
        "steps_run": tally.steps,
        "threads": world.threads(),
        "vector_width": world.vector_width().to_string(),
        "awake": tally.awake,
        "contacts": tally.contacts,
        "set_aside": tally.set_aside,
        "energy": { "kinetic": energy.kinetic, "potential": energy.potential, "stored": energy.stored },
        "build_ms": ms(build_time),
        "step_ms": ms(tally.time),
        "max_step_ms": ms(tally.longest),
        "stages_ms": tally.stages_ms(),
        "hash": hash(world),
    });
    format!("{report}\n")
}

pub fn summary(world: &World, tally: &Tally, build_time: Duration) -> String {
    let bodies = counted(world.bodies().count(), "body", "bodies");
    let (steps, threads) =
        (counted(world.step_count(), "step", "steps"), counted(world.threads(), "thread", "threads"));
    let simulated = world.step_count() as f64 * world.settings().dt;
    let mut lines = vec![format!("{bodies}, {steps} ({} s simulated), {threads}", rounded(simulated))];
    lines.push(format!("built     in {} ms", rounded(ms(build_time))));
    if tally.steps > 0 {
        let [total, mean, longest] = [tally.time.as_secs_f64(), tally.ms_per_step(), ms(tally.longest)].map(rounded);
        lines.push(format!("stepped   in {total} s: {mean} ms a step, {longest} ms the longest"));
        let (awake, contacts) =
            (counted(tally.awake, "convex piece", "convex pieces"), counted(tally.contacts, "contact", "contacts"));
        lines.push(format!("last step {awake} awake, {contacts}"));
    }
    if tally.set_aside > 0 {
        lines.push(format!("set aside {}", counted(tally.set_aside, "body", "bodies")));
    }
    let energy = world.energy();
    let [kinetic, potential, stored] = [energy.kinetic, energy.potential, energy.stored].map(rounded);
    lines.push(format!("energy    {kinetic} J kinetic, {potential} J potential, {stored} J stored"));
    lines.push(format!("hash      {}\n", hash(world)));
    lines.join("\n")
}

/// About three significant digits.
fn rounded(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size @ 1e-3..1e7 => format!("{value:.*}", (2.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.2e}"),
    }
}
