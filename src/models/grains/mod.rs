//! The grains model: the discrete element method (Cundall and Strack, 1979), as a law of force for the
//! [particle core](super::particles).

mod kernel;
mod step_limit;

use std::f32::consts::PI;

use bytemuck::Zeroable;

use super::particles::{Law, Meeting, Response};
use crate::geometry::Family;
use crate::simd::{Column, Lanes, prefetch};
use crate::store::{Flags, Store};
use crate::tasks::Scheduler;
use crate::{Error, Settings};

/// A world's springs, in SI units.
#[derive(Clone, Default)]
pub(crate) struct Grains {
    h: f32,
    /// Whether the stiffnesses are to be multiplied by `√(R δ)`.
    is_hertzian: bool,
    normal: f32,
    tangent: f32,
    /// The force of adhesion for each metre of `R`.
    adhesion: f32,
    /// Whether any pair may resist rolling, and whether any may have a surface speed.
    rolls: bool,
    conveys: bool,
}

#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Terms {
    /// From the first's centre to its surface; zero for a wall.
    lever: Column,
    friction: Column,
    /// The dashpot's coefficient times `h`, where `√(R δ)` is one.
    damping: Column,
    /// The reduced radius, `R`.
    radius: Column,
    rolling_resistance: Column,
    surface_speed: Column,
}

/// The damping ratio at which a linear spring returns this share of the speed.
fn damping_ratio(restitution: f32) -> f32 {
    let logarithm = libm::logf(restitution);
    if restitution > 0.0 { -logarithm / (PI * PI + logarithm * logarithm).sqrt() } else { 1.0 }
}

/// A wall is flat unless it is a circle.
fn reduced_radius(store: &Store, [first, ball]: [usize; 2], is_wall: bool) -> f32 {
    let [other, own] = [first, ball].map(|slot| store.catalog.shape_data[slot].radius);
    if is_wall && store.flags(first).family() != Family::Circle { own } else { other * own / (other + own) }
}

impl Law for Grains {
    type Terms = Terms;

    const GRIPS: bool = true;
    const MAX_SKIN: f32 = 0.16;

    fn configure(&mut self, settings: &Settings, store: &Store) {
        let (ratio, seen) = (settings.poisson_ratio, store.catalog.seen);
        let [normal, tangent] = match settings.youngs_modulus {
            // 4/3 E* and 8 G*, for two bodies of one material.
            Some(modulus) => [1.5 * (1.0 - ratio * ratio), 0.5 * (2.0 - ratio) * (1.0 + ratio)].map(|by| modulus / by),
            None => [settings.normal_stiffness, settings.tangent_stiffness.unwrap_or(settings.normal_stiffness / 3.0)],
        };
        *self = Self {
            h: settings.substep(),
            is_hertzian: settings.youngs_modulus.is_some(),
            normal: normal as f32,
            tangent: tangent as f32,
            adhesion: 2.0 * PI * settings.cohesion as f32,
            rolls: seen.has(Flags::ROLLING) || settings.pair_materials.iter().any(|it| it.rolling_resistance.is_some()),
            conveys: seen.has(Flags::CONVEYS),
        };
    }

    fn check_step(&self, scheduler: &Scheduler, settings: &Settings, store: &Store) -> Result<(), Error> {
        step_limit::check(self, scheduler, settings, store)
    }

    fn prepare(&self, settings: &Settings, store: &Store, pairs: impl Iterator<Item = [usize; 2]>, terms: &mut Terms) {
        // For Hertz's law, this factor gives the same restitution at every speed (Antypov and Elliott, 2011).
        let scale = if self.is_hertzian { 5.0_f32.sqrt() } else { 2.0 } * self.normal.sqrt() * self.h;
        let (catalog, mut last) = (&*store.catalog, [f32::NAN; 2]);
        for (lane, slots @ [a, b]) in pairs.enumerate() {
            let (one, two) = (&catalog.shape_data[a], &catalog.shape_data[b]);
            let (mut friction, mut restitution) =
                ((one.friction * two.friction).sqrt(), one.restitution.max(two.restitution));
            let mut rolling = 0.0;
            if self.rolls {
                rolling = catalog.collider[a].rolling_resistance.max(catalog.collider[b].rolling_resistance);
            }
            let ids =
                (!settings.pair_materials.is_empty()).then(|| catalog.material_ids(slots.map(|slot| slot as u32)));
            if let Some(own) = ids.and_then(|ids| settings.find_pair_material(ids)) {
                let or = |own: Option<f64>, mixed: f32| own.map_or(mixed, |own| own as f32);
                [friction, restitution, rolling] =
                    [or(own.friction, friction), or(own.restitution, restitution), or(own.rolling_resistance, rolling)];
            }
            if restitution != last[0] {
                last = [restitution, damping_ratio(restitution)];
            }
            let inverse_masses = [store.motion[one.root as usize][3], store.motion[b][3]];
            let is_wall = inverse_masses[0] == 0.0;
            terms.lever.0[lane] = if is_wall { 0.0 } else { one.radius };
            terms.friction.0[lane] = friction;
            terms.damping.0[lane] = scale * last[1] / (inverse_masses[0] + inverse_masses[1]).sqrt();
            if self.needs_radius() {
                terms.radius.0[lane] = reduced_radius(store, slots, is_wall);
                terms.rolling_resistance.0[lane] = rolling;
            }
            if self.conveys {
                terms.surface_speed.0[lane] = catalog.surface_speed(slots.map(|slot| slot as u32));
            }
        }
    }

    #[inline(always)]
    fn prefetch(terms: &Terms) {
        [&terms.lever, &terms.friction, &terms.damping].map(std::slice::from_ref).into_iter().for_each(prefetch);
    }

    #[inline(always)]
    fn respond<L: Lanes, const ROUND: bool>(
        &self,
        l: L,
        at: usize,
        terms: &Terms,
        meeting: &Meeting<L::F>,
    ) -> Response<L::F> {
        kernel::respond(l, at, self, terms, meeting)
    }

    fn energy(&self, store: &Store, pair: [usize; 2], distance: f64, contact_distance: f64) -> f64 {
        let radius = f64::from(reduced_radius(store, pair, !store.flags(pair[0]).has(Flags::DYNAMIC)));
        let overlap = (contact_distance - distance).max(0.0);
        let share = if self.is_hertzian { 0.4 * (radius * overlap).sqrt() } else { 0.5 };
        (share * f64::from(self.normal) * overlap - f64::from(self.adhesion) * radius) * overlap
    }
}

impl Grains {
    #[inline(always)]
    fn needs_radius(&self) -> bool {
        self.is_hertzian || self.rolls || self.adhesion > 0.0
    }
}
