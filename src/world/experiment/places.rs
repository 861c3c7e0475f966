//! Sizes and places for the copies of a fill. Each is a hash of the seed and a counter, so none depends on another.

use glam::DVec2;

use crate::limits::MAX_COLLIDERS;
use crate::{Body, BodyId, Error, ErrorKind, Fill, QueryFilter, World};

/// By default the room of a copy is wider than the largest by this factor, so that it touches no wall at the region's edge.
const CLEARANCE: f64 = 1.001;

/// A place, and the factor on the shape.
pub(super) type Placement = (DVec2, f64);

/// A fill that has been checked against its world.
pub(super) struct Placer<'a> {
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
    fn sites(&self) -> impl Iterator<Item = Placement> {
        let pitch = DVec2::new(self.spacing, self.spacing * 3.0_f64.sqrt() / 2.0);
        let count = |length: f64, pitch: f64| libm::floor(length / pitch + 1.0 + 1e-9) as u64;
        let rows = (0..count(self.size.y, pitch.y)).flat_map(move |row| {
            let indent = (row % 2) as f64 / 2.0;
            (0..count(self.size.x - indent * pitch.x, pitch.x))
                .map(move |column| DVec2::new(column as f64 + indent, row as f64))
        });
        rows.zip(0..).map(move |(site, number)| {
            let factor = self.factor(number);
            let slack = (self.spacing / 2.0 - self.reach * factor).max(0.0) * std::f64::consts::SQRT_2;
            (self.low + site * pitch + (self.point(number) - 0.5) * slack, factor)
        })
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

    /// In a cell that shears, they move with the flow.
    pub fn add(&self, world: &mut World, placements: &[Placement]) -> Result<Vec<BodyId>, Error> {
        let (rate, wrap) = (world.settings().shear_rate, world.simulation.wrap);
        world.add_many(placements.iter().map(|&(place, factor)| {
            let mut body = self.fill.scaled(factor).at(place.into());
            body.velocity[0] += rate * (place.y - wrap.low.y - wrap.period.y / 2.0);
            body
        }))
    }
}

impl World {
    /// Fills a region with copies of a body, on a lattice from the bottom up, and returns their handles. It leaves out the
    /// places that are taken.
    ///
    /// # Errors
    /// If its [`count`](field@Fill::count) does not fit, none is added.
    pub fn fill(&mut self, fill: &Fill) -> Result<Vec<BodyId>, Error> {
        let (placer, mut placements) = (self.check_fill(fill)?, Vec::new());
        let sites = (placer.size / placer.spacing + 1.0).element_product();
        if sites.min(fill.count.map_or(f64::INFINITY, |count| count as f64)) > MAX_COLLIDERS as f64 {
            let cause = format!("would hold about {sites:.1e} bodies, and a world holds at most {MAX_COLLIDERS}");
            return Err(Error::new(ErrorKind::Limit, "region", cause));
        }
        for site in placer.sites().take(2 * MAX_COLLIDERS) {
            if fill.count == Some(placements.len() as u64) {
                break;
            }
            placements.extend(placer.is_free(self, site)?.then_some(site));
        }
        if let Some(count) = fill.count.filter(|&count| count > placements.len() as u64) {
            return Err(Error::invalid(
                "count",
                format!("is {count}, but the region has room for {}", placements.len()),
            ));
        }
        placer.add(self, &placements)
    }

    pub(super) fn check_fill<'a>(&self, fill: &'a Fill) -> Result<Placer<'a>, Error> {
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
