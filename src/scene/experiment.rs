//! The fills, sources, sinks and drives of a scene.

use super::{Scene, body_id};
use crate::{BodyId, Drive, Error, Fill, Source, World};

/// Each with its line.
#[derive(Clone, Debug, Default)]
pub(super) struct Experiment {
    pub fills: Vec<(Fill, Option<usize>)>,
    pub sources: Vec<(Source, Option<usize>)>,
    pub sinks: Vec<([[f64; 2]; 2], Option<usize>)>,
    pub drives: Vec<((usize, Drive), Option<usize>)>,
}

pub(super) fn items<T>(list: &[(T, Option<usize>)]) -> impl ExactSizeIterator<Item = &T> {
    list.iter().map(|(item, _)| item)
}

impl PartialEq for Experiment {
    fn eq(&self, other: &Self) -> bool {
        items(&self.fills).eq(items(&other.fills))
            && items(&self.sources).eq(items(&other.sources))
            && items(&self.sinks).eq(items(&other.sinks))
            && items(&self.drives).eq(items(&other.drives))
    }
}

impl Experiment {
    /// Appends the bodies of the fills to `ids`. They come after the drives, which may move the walls.
    pub fn add_to(self, world: &mut World, ids: &mut Vec<BodyId>) -> Result<(), Error> {
        fn each<T>(
            key: &str,
            list: Vec<(T, Option<usize>)>,
            mut add: impl FnMut(T) -> Result<(), Error>,
        ) -> Result<(), Error> {
            list.into_iter().enumerate().try_for_each(|(index, (item, line))| {
                add(item).map_err(|error| error.within(format_args!("{key}[{index}]")).at_line(line))
            })
        }
        let mut driven = std::collections::BTreeSet::new();
        each("drives", self.drives, |(body, drive)| match driven.insert(body) {
            true => world.set_drive(body_id(ids, "body", body)?, Some(drive)),
            false => Err(Error::invalid("body", format!("body {body} has a drive already"))),
        })?;
        each("fills", self.fills, |fill| world.fill(&fill).map(|new| ids.extend(new)))?;
        each("sources", self.sources, |source| world.add_source(source.fill, source.rate))?;
        each("sinks", self.sinks, |region| world.add_sink(region))
    }
}

impl Scene {
    /// Appends a [fill](World::fill). Its bodies come after all of the scene's own. It is checked when the scene is built, as
    /// the next three are.
    pub fn fill(&mut self, fill: Fill) {
        self.experiment.fills.push((fill, None));
    }

    /// Appends a [source](World::add_source).
    pub fn add_source(&mut self, fill: Fill, rate: f64) {
        self.experiment.sources.push((Source::new(fill, rate), None));
    }

    /// Appends a [sink](World::add_sink).
    pub fn add_sink(&mut self, region: [[f64; 2]; 2]) {
        self.experiment.sinks.push((region, None));
    }

    /// [Drives](World::set_drive) the body with this index.
    pub fn add_drive(&mut self, body: usize, drive: Drive) {
        self.experiment.drives.push(((body, drive), None));
    }

    /// Copies of its fills, sources, sinks and drives.
    #[allow(clippy::type_complexity)]
    pub(crate) fn experiment(&self) -> (Vec<Fill>, Vec<Source>, Vec<[[f64; 2]; 2]>, Vec<(usize, Drive)>) {
        fn copy<T: Clone>(list: &[(T, Option<usize>)]) -> Vec<T> {
            items(list).cloned().collect()
        }
        let Experiment { fills, sources, sinks, drives } = &self.experiment;
        (copy(fills), copy(sources), copy(sinks), copy(drives))
    }
}
