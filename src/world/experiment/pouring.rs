//! Sources and sinks.

use glam::DVec2;

use super::Flow;
use super::places::Placer;
use crate::def::check_region;
use crate::pipeline::cut::Cut;
use crate::{BodyId, Error, Fill, QueryFilter, Sink, Source, World};

/// Places that a source tries for one body, before it waits for the next step.
const TRIES: u32 = 32;

impl World {
    /// Pours `rate` bodies a second from now on, each at a random place in the region that is free.
    #[doc(alias = "emitter", alias = "pour")]
    pub fn add_source(&mut self, fill: Fill, rate: f64) -> Result<(), Error> {
        let source = Source::new(fill, rate);
        source.validate(self.settings().model)?;
        self.check_fill(&source.fill)?;
        self.experiment().sources.push(source);
        Ok(())
    }

    /// Removes, as each step begins, the dynamic bodies whose centres lie in an upright box, and counts them.
    #[doc(alias = "drain")]
    pub fn add_sink(&mut self, region: [[f64; 2]; 2]) -> Result<(), Error> {
        check_region(region)?;
        self.experiment().sinks.push(Sink { region, removed: 0, mass: 0.0 });
        Ok(())
    }

    /// In the order in which they were added.
    pub fn sources(&self) -> &[Source] {
        &self.state().experiment.sources
    }

    /// In the order in which they were added.
    pub fn sinks(&self) -> &[Sink] {
        &self.state().experiment.sinks
    }

    /// Removes the source with this index. The later ones move up.
    pub fn remove_source(&mut self, index: usize) -> Result<(), Error> {
        remove_at(&mut self.experiment().sources, index)
    }

    /// Removes the sink with this index. The later ones move up.
    pub fn remove_sink(&mut self, index: usize) -> Result<(), Error> {
        remove_at(&mut self.experiment().sinks, index)
    }

    pub(super) fn drain(&mut self, cut: Cut) -> Vec<BodyId> {
        let mut drained = Vec::new();
        for index in 0..self.sinks().len() {
            let ([low, high], wrap) = (self.sinks()[index].region.map(DVec2::from), self.simulation.wrap);
            let near = self.bodies_in_box(low.into(), high.into(), QueryFilter::default().sensors(true));
            let (before, mut mass) = (drained.len(), 0.0);
            for id in near.unwrap_or_default() {
                let Some(body) = self.body(id).ok().filter(|_| self.is_own_dynamic(id)) else { continue };
                if wrap.shortest(DVec2::from(body.centre()) - (low + high) / 2.0).abs().cmple((high - low) / 2.0).all()
                {
                    mass += body.mass();
                    drained.push(id);
                    self.simulation.remove(id.0.index);
                }
            }
            let ([count, mass], sink) =
                (cut.total([(drained.len() - before) as f64, mass]), &mut self.experiment().sinks[index]);
            (sink.removed, sink.mass) = (sink.removed + count as u64, sink.mass + mass);
        }
        drained
    }

    pub(super) fn pour(&mut self, cut: Cut, flow: &mut Flow) -> Result<(), Error> {
        let mut sources = std::mem::take(&mut self.experiment().sources);
        let poured = sources.iter_mut().enumerate().try_for_each(|(index, source)| {
            self.pour_from(source, cut, flow).map_err(|error| error.within(format_args!("sources[{index}]")))
        });
        self.experiment().sources = sources;
        poured
    }

    fn pour_from(&mut self, source: &mut Source, cut: Cut, flow: &mut Flow) -> Result<(), Error> {
        let (placer, mut placements) = (Placer::new(&source.fill), Vec::new());
        let (mut credit, mut failures) = (source.credit + source.rate * self.settings().dt, 0);
        let left = source.fill.count.map_or(u64::MAX, |count| count.saturating_sub(source.poured));
        while credit >= 1.0 && (placements.len() as u64) < left && failures < TRIES {
            // A body keeps its size from try to try, or the small ones would be favoured.
            let new = (placer.anywhere(source.tries), placer.factor(source.poured + placements.len() as u64));
            source.tries += 1;
            let is_taken =
                !placer.is_free(self, new)? || placements.iter().any(|&other| placer.collide(self, new, other));
            if !cut.any(is_taken) {
                placements.push(new);
                (credit, failures) = (credit - 1.0, 0);
            } else {
                failures += 1;
            }
        }
        let own = (flow.count..).zip(placements.iter().copied()).filter(|&(_, new)| placer.is_own(self, cut, new));
        let own = Vec::from_iter(own);
        flow.added.extend(cut.agree(placer.add(self, &own), false)?);
        flow.count += placements.len() as u64;
        // What could not be poured is not made up for later.
        (source.poured, source.credit) = (source.poured + placements.len() as u64, credit.min(1.0));
        Ok(())
    }
}

fn remove_at<T>(items: &mut Vec<T>, index: usize) -> Result<(), Error> {
    if index >= items.len() {
        return Err(Error::invalid("index", format!("is {index}, but there are {}", items.len())));
    }
    items.remove(index);
    Ok(())
}
