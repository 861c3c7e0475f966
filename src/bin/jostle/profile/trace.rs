//! A run in the Trace Event Format of Chromium, which Perfetto opens. The steps are laid end to end.

use std::io::{self, Write};
use std::ops::Range;

use jostle::command::failure::Failure;
use jostle::command::output::Output;
use jostle::command::recording::Timeline;

use super::stretches::{duration, stretches};

pub struct Trace {
    file: Output,
    steps: u64,
    /// Seconds before the next step.
    elapsed: f64,
}

impl Trace {
    /// Track 0 has the steps and their stages, and each thread has one after that.
    pub fn new(mut file: Output, threads: usize) -> Result<Self, Failure> {
        let names = std::iter::once("steps".to_owned()).chain((0..threads).map(|thread| format!("thread {thread}")));
        let track = |(track, name)| {
            serde_json::json!({"ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": {"name": name}})
                .to_string()
        };
        let tracks: Vec<_> = names.enumerate().map(track).collect();
        file.write(|out| write!(out, "{{\"traceEvents\":[\n{}", tracks.join(",\n")))?;
        Ok(Self { file, steps: 0, elapsed: 0.0 })
    }

    pub fn add(&mut self, step: &Timeline) -> Result<(), Failure> {
        self.steps += 1;
        let (origin, name) = (self.elapsed, format!("step {}", self.steps));
        self.elapsed += duration(step);
        self.file.write(|out| {
            event(out, ["step", &name], 0, origin, 0.0..duration(step))?;
            let mut start = 0.0;
            for &(stage, end) in &step.stages {
                event(out, ["stage", stage], 0, origin, std::mem::replace(&mut start, end)..end)?;
            }
            let stretches = stretches(step);
            let mut tasks = stretches.iter().flat_map(|stretch| stretch.work().map(|task| (stretch.name, task)));
            tasks.try_for_each(|(name, task)| event(out, name, task.thread + 1, origin, task.time))
        })
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        self.file.write(|out| out.write_all(b"\n]}\n"))?;
        self.file.finish()
    }
}

/// Both ends are rounded to nanoseconds, so that events which meet do not overlap.
fn event(
    out: &mut dyn Write,
    [category, name]: [&str; 2],
    track: usize,
    origin: f64,
    time: Range<f64>,
) -> io::Result<()> {
    let [start, end] = [time.start, time.end].map(|time| ((origin + time) * 1e9).round());
    let (start, length) = (start / 1e3, (end - start) / 1e3);
    write!(
        out,
        ",\n{{\"ph\":\"X\",\"cat\":\"{category}\",\"name\":\"{name}\",\"pid\":1,\"tid\":{track},\"ts\":{start:.3},\"dur\":{length:.3}}}"
    )
}
