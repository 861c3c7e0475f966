//! Rays, alone and in batches.

use glam::DVec2;

use super::Query;
use super::{CastHit, Path, QueryFilter, best_of_each_body};
use crate::def::check;
use crate::geometry::{RayHit, cast_ray};
use crate::profile::zone;
use crate::tasks::{Pool, chunks};
use crate::{Error, PartId};

/// Enough rays to be worth handing to another thread.
const RAYS_PER_TASK: usize = 256;

/// A straight line from `origin` to `origin + travel`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: [f64; 2],
    /// Its direction times its length.
    #[doc(alias = "displacement", alias = "translation")]
    pub travel: [f64; 2],
    /// What it can hit.
    pub filter: QueryFilter,
}

impl Ray {
    /// A ray with the default filter.
    pub fn new(origin: [f64; 2], travel: [f64; 2]) -> Self {
        Self { origin, travel, filter: QueryFilter::default() }
    }

    setters! { filter: QueryFilter }
}

impl Query<'_> {
    pub fn cast_ray(&self, ray: &Ray) -> Result<Option<CastHit>, Error> {
        self.check_ray(ray)?;
        Ok(self.trace(ray))
    }

    pub fn cast_ray_all(&self, ray: &Ray) -> Result<Vec<CastHit>, Error> {
        self.check_ray(ray)?;
        let (origin, travel) = (DVec2::from(ray.origin), DVec2::from(ray.travel));
        let (mut hits, mut around) = (Vec::new(), Vec::new());
        self.search(Path::of_point(origin, travel), &ray.filter, |slot, shift, _| {
            match cast_ray(&self.state.store.placed(slot), origin - shift, travel) {
                RayHit::Enters(fraction, normal) if fraction <= 1.0 => hits.push(self.hit(ray, slot, fraction, normal)),
                RayHit::Inside => around.push(self.owner(slot)),
                _ => {}
            }
        });
        around.sort_unstable();
        hits.retain(|hit| around.binary_search(&hit.body).is_err());
        best_of_each_body(&mut hits, |hit| hit.body, CastHit::rank);
        Ok(hits)
    }

    pub fn cast_rays(&self, rays: &[Ray], hits: &mut [Option<CastHit>], pool: &Pool) -> Result<(), Error> {
        if rays.len() != hits.len() {
            return Err(Error::invalid("hits", format!("has room for {} rays, not {}", hits.len(), rays.len())));
        }
        let scheduler = pool.scheduler(rays.len().div_ceil(RAYS_PER_TASK));
        for (row, ray) in rays.iter().enumerate() {
            self.check_ray(ray).map_err(|error| error.within(format_args!("rays[{row}]")))?;
        }
        scheduler.run(zone!("cast rays"), chunks(hits, RAYS_PER_TASK), |task, hits| {
            hits.iter_mut().zip(&rays[task * RAYS_PER_TASK..]).for_each(|(hit, ray)| *hit = self.trace(ray));
        });
        Ok(())
    }

    fn check_ray(&self, ray: &Ray) -> Result<(), Error> {
        check::position("origin", ray.origin)?;
        self.check_travel("travel", ray.travel)?;
        self.check_filter(&ray.filter)
    }

    #[inline]
    fn hit(&self, ray: &Ray, slot: usize, fraction: f64, normal: DVec2) -> CastHit {
        let point = DVec2::from(ray.origin) + DVec2::from(ray.travel) * fraction;
        let PartId { body, part } = self.part(slot);
        CastHit { body, part, point: point.into(), normal: normal.into(), fraction }
    }

    fn trace(&self, ray: &Ray) -> Option<CastHit> {
        let (origin, travel) = (DVec2::from(ray.origin), DVec2::from(ray.travel));
        // Bodies of several colliders that hold the origin. Their seams are no surfaces, so finding one means starting
        // again.
        let mut around = Vec::new();
        loop {
            let (mut best, count) = (None, around.len());
            self.search(Path::of_point(origin, travel), &ray.filter, |slot, shift, probe| {
                match cast_ray(&self.state.store.placed(slot), origin - shift, travel) {
                    RayHit::Enters(fraction, normal) if fraction <= 1.0 => {
                        let hit = self.hit(ray, slot, fraction, normal);
                        if !around.contains(&hit.body) {
                            hit.compete(&mut best, probe);
                        }
                    }
                    RayHit::Inside
                        if self.wrap.is_on()
                            || self.state.store.colliders(self.state.store.root(slot)).nth(1).is_some() =>
                    {
                        around.extend((count == 0).then(|| self.owner(slot)));
                    }
                    _ => {}
                }
            });
            if best.is_none_or(|hit: CastHit| !around.contains(&hit.body)) {
                return best;
            }
        }
    }
}
