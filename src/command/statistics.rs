//! Steps a world and adds up what the steps report.

use std::time::{Duration, Instant};

use crate::World;
use crate::command::failure::Failure;
use crate::command::progress::Progress;

/// Bodies named in one warning.
const NAMED_BODIES: usize = 10;

#[derive(Default)]
pub struct Statistics {
    pub steps: u64,
    /// Wall time inside the steps.
    pub time: Duration,
    pub longest: Duration,
    pub serial_time: Duration,
    pub stages: Vec<(&'static str, Duration)>,
    pub set_aside: usize,
    /// This and the next two are those of the last step.
    pub awake: usize,
    pub contacts: usize,
    /// In metres, and as a share.
    pub max_overlap: [f64; 2],
}

impl Statistics {
    pub fn step(&mut self, world: &mut World, progress: &mut Progress) -> Result<(), Failure> {
        let number = world.step_count() + 1;
        let start = Instant::now();
        let step = world.step().map_err(|error| Failure::other(format!("step {number} failed: {error}")))?;
        self.add(start.elapsed(), step.stages());
        // Here the command is the host.
        #[cfg(feature = "tracy")]
        crate::profile::listener().inspect(|client| client.frame_mark());
        self.serial_time += step.serial_time;
        (self.awake, self.contacts) = (step.awake, step.contacts);
        self.max_overlap = [step.max_overlap, step.max_overlap_share];
        if step.set_aside > 0 {
            self.set_aside += step.set_aside;
            let ids: Vec<_> = world.set_aside().iter().take(NAMED_BODIES).map(|id| id.index().to_string()).collect();
            let more = if step.set_aside > ids.len() {
                format!(" and {} more", step.set_aside - ids.len())
            } else {
                String::new()
            };
            progress
                .warn(format_args!("step {number} set aside bodies whose motion overflowed: {}{more}", ids.join(", ")));
        }
        progress.advance();
        Ok(())
    }

    /// Counts a step that took `time`.
    pub fn add(&mut self, time: Duration, stages: impl Iterator<Item = (&'static str, Duration)>) {
        self.steps += 1;
        self.time += time;
        self.longest = self.longest.max(time);
        for (name, time) in stages {
            match self.stages.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total += time,
                None => self.stages.push((name, time)),
            }
        }
    }

    pub fn ms_per_step(&self) -> f64 {
        ms(self.time) / self.steps.max(1) as f64
    }

    pub fn share(&self, part: Duration) -> f64 {
        part.div_duration_f64(self.time.max(Duration::from_nanos(1)))
    }
}

pub fn ms(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

pub fn hash(world: &World) -> String {
    format!("{:016x}", world.hash())
}

/// `1 body` or `20,000 bodies`.
pub fn counted(count: impl TryInto<u64>, one: &str, many: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {}", indicatif::HumanCount(count), if count == 1 { one } else { many })
}
