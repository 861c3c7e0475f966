//! Mass, centre of mass and inertia, from a body's colliders.

use std::f64::consts::PI;

use glam::DVec2;

use super::check::show;
use super::{Body, BodyKind, ColliderDef, Outline};
use crate::Error;
use crate::limits::{MAX_MASS, MIN_MASS};

/// All zeros for a body that is not dynamic.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Mass {
    pub mass: f64,
    /// About the centre. It takes no account of `fixed_rotation`.
    pub inertia: f64,
    /// In the body's frame.
    pub centre: DVec2,
}

pub(crate) fn mass_properties(body: &Body, colliders: &[ColliderDef]) -> Result<Mass, Error> {
    if body.kind != BodyKind::Dynamic {
        return Ok(Mass::default());
    }
    let weighed = weighed(colliders);
    // At the body's density of one.
    let weigh = |as_shape: fn(&ColliderDef) -> Mass| {
        let masses = weighed.clone().map(|collider| {
            let (unit, share) = (as_shape(collider), collider.density().map_or(1.0, |own| own / body.density));
            Mass { mass: unit.mass * share, inertia: unit.inertia * share, ..unit }
        });
        masses.fold(Mass::default(), combine)
    };
    let mut unit = weigh(as_plate);
    if unit.mass == 0.0 && weighed.clone().any(|collider| collider.density() != Some(0.0)) {
        if body.mass.is_none() {
            return Err(Error::invalid("shape", "has no area, so a dynamic body made of it needs a `mass`"));
        }
        unit = weigh(as_rod);
    }
    if !unit.mass.is_normal() || !unit.inertia.is_normal() {
        return Err(Error::invalid("density", "the parts' densities leave a dynamic body no mass that can be held"));
    }
    let mass = body.mass.unwrap_or(body.density * unit.mass);
    if !(MIN_MASS..=MAX_MASS).contains(&mass) {
        let cause = format!("gives a mass of {} kg, which must be from {MIN_MASS:e} to {MAX_MASS:e}", show(mass));
        return Err(Error::invalid("density", cause));
    }
    let inertia = body.inertia.unwrap_or(unit.inertia * (mass / unit.mass));
    Ok(Mass { mass, inertia, centre: body.centre.map_or(unit.centre, DVec2::from) })
}

/// Sensors count only where there is nothing else.
fn weighed(colliders: &[ColliderDef]) -> impl Iterator<Item = &ColliderDef> + Clone {
    let all_sensors = colliders.iter().all(|collider| collider.sensor);
    colliders.iter().filter(move |collider| all_sensors || !collider.sensor)
}

/// Of the colliders that are weighed.
pub(crate) fn area(colliders: &[ColliderDef]) -> f64 {
    weighed(colliders).map(|collider| as_plate(collider).mass).sum()
}

/// Two masses as one, by the parallel-axis theorem.
fn combine(a: Mass, b: Mass) -> Mass {
    if a.mass == 0.0 {
        return b;
    }
    let (mass, apart) = (a.mass + b.mass, b.centre - a.centre);
    let share = b.mass / mass;
    let inertia = a.inertia + b.inertia + a.mass * share * apart.length_squared();
    Mass { mass, inertia, centre: a.centre + apart * share }
}

/// The collider at one kilogram per square metre.
fn as_plate(collider: &ColliderDef) -> Mass {
    let radius = collider.radius;
    let disc = PI * radius * radius;
    let (mass, inertia) = match &collider.outline {
        Outline::Point => (disc, disc * radius * radius / 2.0),
        // A box or a capsule: no collider has both a height and a radius.
        Outline::Rect(half) => {
            let middle = DVec2::new(half.x, half.y + radius);
            let area = 4.0 * middle.x * middle.y;
            let cap_centroid = 4.0 * radius / (3.0 * PI);
            let caps = disc * (radius * radius / 2.0 + half.x * (half.x + 2.0 * cap_centroid));
            (area + disc, area * middle.length_squared() / 3.0 + caps)
        }
        Outline::Hull(vertices) => {
            let edges = vertices.iter().zip(vertices.iter().cycle().skip(1));
            edges.map(|(a, b)| (a.as_dvec2(), b.as_dvec2())).fold((0.0, 0.0), |(mass, inertia), (a, b)| {
                let area = a.perp_dot(b) / 2.0;
                (mass + area, inertia + area * (a.dot(a) + a.dot(b) + b.dot(b)) / 6.0)
            })
        }
    };
    Mass { mass, inertia, centre: collider.position }
}

/// A collider without area, at one kilogram per metre.
fn as_rod(collider: &ColliderDef) -> Mass {
    let Outline::Rect(half) = collider.outline else { return Mass::default() };
    let mass = 2.0 * half.x;
    Mass { mass, inertia: mass * half.x * half.x / 3.0, centre: collider.position }
}
