//! Benchmark results as an SVG chart: a bar for each run, divided into its stages.
//!
//! Bars show the time per body, so that runs of very different sizes share one scale.

use std::time::Duration;

use super::Measurement;
use crate::chart::{COLOURS, axis, key, label, open, rectangle};
use jostle::command::statistics::counted;

const WIDTH: f64 = 880.0;
const LEFT: f64 = 220.0;
const BAR_SPAN: f64 = 510.0;
const TOP: f64 = 48.0;
const ROW: f64 = 30.0;
const LEGEND_COLUMNS: usize = 5;

pub fn svg(results: &[Measurement]) -> String {
    let Some(first) = results.first() else { return String::new() };
    let longest = results.iter().map(|result| ns_per_body(result, result.stats.time)).fold(1e-3, f64::max);
    let scale = BAR_SPAN / longest;
    let bottom = TOP + ROW * results.len() as f64;
    let height = bottom + 70.0 + 20.0 * first.stats.stages.len().div_ceil(LEGEND_COLUMNS) as f64;
    let mut svg = open(WIDTH, height);
    let title = format!("{}: {} model, {}", first.scene, first.model, first.width);
    svg += &label([LEFT, 28.0], "font-size='16' font-weight='bold'", &title);
    svg += &label([LEFT + BAR_SPAN / 2.0, bottom + 40.0], "text-anchor='middle'", "nanoseconds per body and step");
    svg += &axis([LEFT, TOP, bottom], longest, scale);
    for (row, result) in results.iter().enumerate() {
        svg += &bar(result, scale, TOP + ROW * row as f64);
    }
    for (index, ((name, _), colour)) in first.stats.stages.iter().zip(COLOURS.iter().cycle()).enumerate() {
        let (row, column) = (index / LEGEND_COLUMNS, index % LEGEND_COLUMNS);
        let (x, y) = (LEFT + 125.0 * column as f64, bottom + 70.0 + 20.0 * row as f64);
        svg += &key([x, y], colour, name);
    }
    svg + "</svg>\n"
}

fn ns_per_body(result: &Measurement, time: Duration) -> f64 {
    time.as_nanos() as f64 / result.stats.steps as f64 / result.bodies.max(1) as f64
}

fn bar(result: &Measurement, scale: f64, top: f64) -> String {
    let name =
        format!("{}, {}", counted(result.bodies, "body", "bodies"), counted(result.threads, "thread", "threads"));
    let length = scale * ns_per_body(result, result.stats.time);
    let mut svg = label([LEFT - 10.0, top + 20.0], "text-anchor='end'", &name);
    svg += &rectangle([LEFT, top + 5.0, length, 20.0], "#bbbbbb");
    let mut x = LEFT;
    for (&(_, time), colour) in result.stats.stages.iter().zip(COLOURS.iter().cycle()) {
        let width = scale * ns_per_body(result, time);
        svg += &rectangle([x, top + 5.0, width, 20.0], colour);
        x += width;
    }
    svg + &label([LEFT + BAR_SPAN + 14.0, top + 20.0], "", &format!("{:.3} ms a step", result.stats.ms_per_step()))
}
