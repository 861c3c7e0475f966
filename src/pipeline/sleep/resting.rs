//! The contacts with which each island fell asleep.

use glam::{DVec2, Vec2};

use crate::pipeline::Overlap;
use crate::{BodyId, Contact};

/// A [`Contact`] in 64 bytes. They are most of a sleeping world's memory.
#[derive(Clone, Copy)]
pub(crate) struct RestingContact {
    pub bodies: [BodyId; 2],
    pub parts: [u32; 2],
    pub point: [f64; 2],
    pub normal: Vec2,
    pub force: Vec2,
    pub separation: f32,
    pub touching: bool,
    pub colour: u8,
}

impl RestingContact {
    pub fn new(Contact { a, b, parts, point, normal, separation, touching, force, colour, .. }: Contact) -> Self {
        let [normal, force] = [normal, force].map(|vector| DVec2::from(vector).as_vec2());
        let (force, separation) = (force.clamp(Vec2::MIN, Vec2::MAX), separation as f32);
        Self { bodies: [a, b], parts, point, normal, force, separation, touching, colour: colour as u8 }
    }

    pub fn contact(&self) -> Contact {
        let &Self { bodies: [a, b], parts, point, normal, force, separation, touching, colour } = self;
        let ([normal, force], separation) =
            ([normal, force].map(|vector| vector.as_dvec2().into()), f64::from(separation));
        let depth = (-separation).max(0.0) + 0.0;
        Contact { a, b, parts, point, normal, depth, separation, touching, force, colour: colour.into() }
    }

    pub fn overlap(&self) -> Overlap {
        Overlap::new(-self.separation, self.bodies.map(|id| id.0.index))
    }
}
