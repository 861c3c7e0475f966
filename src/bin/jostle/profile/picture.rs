//! The last step and the slowest as an SVG timeline: a row for each thread, and a box for each task.

use jostle::Step;
use jostle::command::recording::Timeline;

use super::stretches::{duration, length, stretches};
use super::summary::Summary;
use crate::chart::{self, COLOURS, label, rectangle};
use crate::markup::escape;

const WIDTH: f64 = 1200.0;
const LEFT: f64 = 90.0;
const SPAN: f64 = 1080.0;
/// Above a step's rows, and below them.
const MARGINS: [f64; 2] = [34.0, 30.0];
const ROW: f64 = 26.0;

pub fn svg(title: &str, run: &Summary) -> String {
    let (number, slowest) = &run.slowest;
    let steps = [
        (format!("The last step, number {}", run.steps), &run.last),
        (format!("The slowest, number {number}"), slowest),
    ];
    let panel = MARGINS[0] + ROW * run.busy.len() as f64 + MARGINS[1];
    let bottom = 40.0 + 2.0 * panel + 16.0;
    let mut svg = chart::open(WIDTH, bottom + 40.0) + &label([LEFT, 28.0], "font-size='16' font-weight='bold'", title);
    for (index, (heading, step)) in steps.iter().enumerate() {
        svg += &draw(heading, step, run.busy.len(), 40.0 + panel * index as f64 + MARGINS[0]);
    }
    for (index, (stage, _)) in Step::default().stages().enumerate() {
        svg += &chart::key([LEFT + 120.0 * index as f64, bottom], colour(stage), stage);
    }
    let note = "A box is a task, and names itself under the pointer. A thin one is serial work. Grey is idle.";
    svg + &label([LEFT, bottom + 24.0], "fill='#555555'", note) + "</svg>\n"
}

fn colour(stage: &str) -> &'static str {
    COLOURS[Step::default().stages().position(|(name, _)| name == stage).unwrap_or_default()]
}

fn draw(heading: &str, step: &Timeline, threads: usize, top: f64) -> String {
    let ms = (duration(step) * 1e3).max(1e-6);
    let (scale, bottom) = (SPAN / ms, top + ROW * threads as f64);
    let mut svg = label([LEFT, top - 10.0], "", &format!("{heading}: {ms:.3} ms"));
    svg += &chart::axis([LEFT, top, bottom], ms, scale);
    for thread in 0..threads {
        let y = top + ROW * thread as f64;
        svg += &label([LEFT - 10.0, y + 17.0], "text-anchor='end'", &format!("thread {thread}"));
        svg += &rectangle([LEFT, y + 2.0, SPAN, ROW - 4.0], "#eeeeee");
    }
    for stretch in stretches(step) {
        let inset = if stretch.phase.is_some() { 2.0 } else { 9.0 };
        for task in stretch.work() {
            let (x, y) = (LEFT + task.time.start * 1e3 * scale, top + ROW * task.thread as f64 + inset);
            // A sliver parts two tasks, where there is room.
            let width = length(&task.time) * 1e3 * scale;
            let (width, height, fill) = (width - (width / 8.0).min(0.6), ROW - 2.0 * inset, colour(stretch.name[0]));
            let name = escape(&format!("{}, {:.1} µs", stretch.name.join(": "), length(&task.time) * 1e6));
            svg += &format!(
                "<rect x='{x:.2}' y='{y}' width='{width:.2}' height='{height}' fill='{fill}'><title>{name}</title></rect>\n"
            );
        }
    }
    svg
}
