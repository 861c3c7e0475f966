//! Sizes and places for the copies of a fill. Each is a hash of the seed and a counter, so none depends on another.

use glam::DVec2;

use super::Flow;
use crate::limits::MAX_COLLIDERS;
use crate::pipeline::cut::Cut;
use crate::{Body, BodyId, Error, ErrorKind, Fill, QueryFilter, World};

/// By default the room of a copy is wider than the largest by this factor, so that it touches no wall at the region's edge.
const CLEARANCE: f64 = 1.001;

/// Ranks tell each other which sites are taken, so many at a time.
const SITES_AT_ONCE: usize = 1 << 14;

/// A place, and the factor on the shape.
pub(super) type Placement = (DVec2, f64);

/// A fill that has been checked against its world.
pub(in crate::world) struct Placer<'a> {
    fill: &'a Fill,
    /// Of the shape before it is scaled.
    reach: f64,
    spacing: f64,
    /// The box that a centre may lie in: its lower corner, and its size.
    low: DVec2,
    size: DVec2,
}

impl<'a> Placer<'a> {
    pub fn new(fill: &'a Fill) -> Self {
        let ([low, high], reach) = (fill.region.map(DVec2::from), fill.body.shape.reach());
        let spacing = fill.spacing.unwrap_or(2.0 * reach * fill.scale[1] * CLEARANCE);
        Self { fill, reach, spacing, low: low + spacing / 2.0, size: high - low - spacing }
    }

    /// From 0 up to 1. The mixing is that of SplitMix64 (Steele, Lea and Flood, 2014).
    fn random(&self, counter: u64, stream: u64) -> f64 {
        let mix = |bits: u64| {
            let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            bits ^ bits >> 31
        };
        let step = counter.wrapping_mul(3).wrapping_add(stream + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mix(mix(self.fill.seed).wrapping_add(step)) >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn factor(&self, number: u64) -> f64 {
        let [low, high] = self.fill.scale;
        low + (high - low) * self.random(number, 0)
    }

    /// In the unit square.
    fn point(&self, number: u64) -> DVec2 {
        DVec2::new(self.random(number, 1), self.random(number, 2))
    }

    pub fn anywhere(&self, number: u64) -> DVec2 {
        self.low + self.size * self.point(number)
    }

    /// Of a triangular lattice, row by row from the bottom. Each is off its site by as much as its room allows.
    fn sites(&self, ranks: usize) -> Result<impl Iterator<Item = Placement>, Error> {
        let (sites, most) = ((self.size / self.spacing + 1.0).element_product(), MAX_COLLIDERS.saturating_mul(ranks));
        if sites.min(self.fill.count.map_or(f64::INFINITY, |count| count as f64)) > most as f64 {
            let cause = format!("would hold about {sites:.1e} bodies, and a world holds at most {most}");
            return Err(Error::new(ErrorKind::Limit, "region", cause));
        }
        let pitch = DVec2::new(self.spacing, self.spacing * 3.0_f64.sqrt() / 2.0);
        let count = |length: f64, pitch: f64| libm::floor(length / pitch + 1.0 + 1e-9) as u64;
        let rows = (0..count(self.size.y, pitch.y)).flat_map(move |row| {
            let indent = (row % 2) as f64 / 2.0;
            (0..count(self.size.x - indent * pitch.x, pitch.x))
                .map(move |column| DVec2::new(column as f64 + indent, row as f64))
        });
        Ok(rows.zip(0..2 * most as u64).map(move |(site, number)| {
            let factor = self.factor(number);
            let slack = (self.spacing / 2.0 - self.reach * factor).max(0.0) * std::f64::consts::SQRT_2;
            (self.low + site * pitch + (self.point(number) - 0.5) * slack, factor)
        }))
    }

    /// Whether the circles about two copies overlap.
    pub fn collide(&self, world: &World, (one, factor): Placement, (two, other): Placement) -> bool {
        world.simulation.wrap.shortest(one - two).length() < self.reach * (factor + other)
    }

    /// Whether a copy would touch nothing that the world holds.
    pub fn is_free(&self, world: &World, (place, factor): Placement) -> Result<bool, Error> {
        let Body { shape, angle, filter, .. } = self.fill.scaled(factor);
        let filter = QueryFilter::default().category(filter.category).mask(filter.mask);
        Ok(world.bodies_overlapping(&shape, place.into(), angle, filter)?.is_empty())
    }

    pub fn is_own(&self, world: &World, cut: Cut, (place, _): Placement) -> bool {
        cut.holds(world.simulation.wrap.inside(place).into())
    }

    /// Each keeps its number. In a cell that shears, they move with the flow.
    pub fn add(&self, world: &mut World, placements: &[(u64, Placement)]) -> Result<Vec<(u64, BodyId)>, Error> {
        let (rate, wrap) = (world.settings().shear_rate, world.simulation.wrap);
        let ids = world.add_many(placements.iter().map(|&(_, (place, factor))| {
            let mut body = self.fill.scaled(factor).at(place.into());
            body.velocity[0] += rate * (place.y - wrap.low.y - wrap.period.y / 2.0);
            body
        }))?;
        Ok(placements.iter().map(|&(number, _)| number).zip(ids).collect())
    }
}

impl World {
    /// Fills a region with copies of a body, on a lattice from the bottom up, and returns their handles. It leaves out the
    /// places that are taken.
    ///
    /// # Errors
    /// If its [`count`](field@Fill::count) does not fit, none is added.
    pub fn fill(&mut self, fill: &Fill) -> Result<Vec<BodyId>, Error> {
        Ok(self.fill_share(fill, Cut::ALONE, &|_, _| true)?.added.into_iter().map(|(_, id)| id).collect())
    }

    /// Adds the copies that lie in this rank's cell. Of the others' sites, it looks only at those whose disc `is_near` its
    /// bodies.
    pub(in crate::world) fn fill_share(
        &mut self,
        fill: &Fill,
        cut: Cut,
        is_near: &dyn Fn([f64; 2], f64) -> bool,
    ) -> Result<Flow, Error> {
        let (placer, wanted) = (self.check_fill(fill)?, fill.count.unwrap_or(u64::MAX));
        let (mut sites, mut own, mut count) = (placer.sites(cut.peers.place()[1])?.peekable(), Vec::new(), 0);
        while count < wanted && sites.peek().is_some() {
            let some = Vec::from_iter(sites.by_ref().take((wanted - count).clamp(64, SITES_AT_ONCE as u64) as usize));
            let (mut taken, mut looked) = (vec![0; some.len().div_ceil(64)], Ok(()));
            for (number, &site) in some.iter().enumerate() {
                if placer.is_own(self, cut, site) || is_near(site.0.into(), placer.reach * site.1) {
                    let is_free = placer.is_free(self, site).unwrap_or_else(|error| {
                        looked = Err(error);
                        false
                    });
                    taken[number / 64] |= u64::from(!is_free) << (number % 64);
                }
            }
            cut.agree(looked, false)?;
            cut.peers.union(&mut taken);
            let free = some.into_iter().enumerate().filter(|(number, _)| taken[number / 64] >> (number % 64) & 1 == 0);
            for (number, (_, site)) in (count..wanted).zip(free) {
                own.extend(placer.is_own(self, cut, site).then_some((number, site)));
                count += 1;
            }
        }
        if fill.count.is_some() && count < wanted {
            return Err(Error::invalid("count", format!("is {wanted}, but the region has room for {count}")));
        }
        Ok(Flow { drained: Vec::new(), added: cut.agree(placer.add(self, &own), false)?, count })
    }

    /// A rank's share of the places of a fill, from all over it and as if none were taken.
    pub(in crate::world) fn sample_sites(
        &self,
        fill: &Fill,
        [rank, ranks]: [usize; 2],
    ) -> Result<Vec<[f64; 2]>, Error> {
        let placer = self.check_fill(fill)?;
        let sites = placer.sites(ranks)?.zip(0..fill.count.unwrap_or(u64::MAX)).skip(rank).step_by(ranks);
        Ok(sites.map(|((place, _), _)| self.simulation.wrap.inside(place).into()).collect())
    }

    pub(in crate::world) fn check_fill<'a>(&self, fill: &'a Fill) -> Result<Placer<'a>, Error> {
        fill.validate(self.settings().model)?;
        let placer = Placer::new(fill);
        for factor in fill.scale {
            self.simulation.check_body(&fill.scaled(factor)).map_err(|error| error.within("body"))?;
        }
        if placer.size.min_element() < 0.0 {
            let cause = format!("has no room for a body that takes {} m", crate::def::check::show(placer.spacing));
            return Err(Error::invalid("region", cause));
        }
        Ok(placer)
    }
}
