//! Reading a body.

use std::fmt;

use glam::{DVec2, Vec2};

use super::PartRef;
use crate::def::area;
use crate::geometry::Family;
use crate::store::{BodyRecord, Flags, NONE, Store};
use crate::{Body, BodyId, BodyKind, Filter, JointId, Material};

/// A body of a world, from [`World::body`](crate::World::body).
#[derive(Clone, Copy)]
pub struct BodyRef<'a> {
    pub(super) store: &'a Store,
    pub(super) body: u32,
}

impl<'a> BodyRef<'a> {
    fn root(self) -> usize {
        self.store.root_of(self.body)
    }

    fn record(self) -> &'a BodyRecord {
        &self.store.catalog.bodies[self.body]
    }

    /// Its handle.
    pub fn id(self) -> BodyId {
        BodyId(self.store.catalog.bodies.key(self.body))
    }

    /// Its joints, the newest first. A gear is listed by the two bodies that it [names](crate::JointRef::bodies).
    pub fn joints(self) -> impl Iterator<Item = JointId> + 'a {
        let catalog = &self.store.catalog;
        catalog.joints_of(self.body).map(|joint| JointId(catalog.joints.key(joint)))
    }

    /// Where the origin of its shape is.
    pub fn position(self) -> [f64; 2] {
        self.store.origin(self.body).into()
    }

    /// Where its centre of mass is. Unless it is dynamic, that is its position.
    pub fn centre(self) -> [f64; 2] {
        self.store.centre(self.root()).into()
    }

    /// Radians, counter-clockwise. Whole turns count.
    pub fn angle(self) -> f64 {
        self.store.angle[self.root()]
    }

    /// Of its centre of mass.
    pub fn velocity(self) -> [f64; 2] {
        let [vx, vy, ..] = self.store.motion[self.root()];
        [vx.into(), vy.into()]
    }

    /// Radians per second.
    pub fn spin(self) -> f64 {
        self.store.motion[self.root()][2].into()
    }

    /// Dynamic, static or kinematic.
    pub fn kind(self) -> BodyKind {
        self.store.kind(self.body)
    }

    /// Kilograms; zero unless it is dynamic and enabled.
    pub fn mass(self) -> f64 {
        self.record().mass.into()
    }

    /// About its centre of mass; zero unless it is dynamic and enabled.
    pub fn inertia(self) -> f64 {
        self.record().inertia.into()
    }

    /// Whether it sleeps. A static body never does.
    pub fn is_asleep(self) -> bool {
        self.record().island != NONE || self.store.starts_asleep(self.root())
    }

    /// Whether it has been [set aside](crate::World::set_aside).
    pub fn is_set_aside(self) -> bool {
        self.store.is_set_aside(self.body)
    }

    /// Whether it [takes part](field@Body::enabled). While it does not, it reads as at rest.
    pub fn is_enabled(self) -> bool {
        self.store.is_enabled(self.body)
    }

    /// Square metres. Sensors count only if it has no other parts, as for its mass.
    pub fn area(self) -> f64 {
        area(&Vec::from_iter(self.store.colliders(self.root()).map(|slot| self.store.describe_collider(slot))))
    }

    /// A definition that makes the body again, as it lies and moves now.
    ///
    /// Numbers that the engine keeps as `f32` come back to seven digits, and so do the corners of a lone convex polygon.
    /// Nested compounds come back as one. A body that was set aside comes back as a static one that is not enabled.
    ///
    /// ```
    /// # use jostle::{Body, Shape, World};
    /// let (mut world, wall) = (World::default(), Body::fixed(Shape::rect(0.1, 3.0)).at([2.0, 0.0]).friction(0.3));
    /// let id = world.add(&wall)?;
    /// assert_eq!(world.body(id)?.definition(), wall);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn definition(self) -> Body {
        let mut colliders = Vec::new();
        let body = self.store.describe(self.body, &mut colliders).assemble(&colliders);
        body.asleep(self.is_asleep()).enabled(!self.record().flags.has(Flags::SET_ASIDE))
    }

    /// The bodies that it [ignores](crate::World::set_ignored), in order.
    pub fn ignored(self) -> impl Iterator<Item = BodyId> + 'a {
        let catalog = &self.store.catalog;
        catalog.notes(self.body).ignored.iter().map(|&other| BodyId(catalog.bodies.key(other)))
    }

    /// Its [parts](crate::World::part), in the order of their numbers.
    pub fn parts(self) -> impl Iterator<Item = PartRef<'a>> {
        let (store, mut last) = (self.store, None);
        let is_first = move |&slot: &usize| last.replace(store.part_number(slot)) != last;
        store.colliders(self.root()).filter(is_first).map(move |first| PartRef { store, first })
    }

    /// The number kept with it.
    pub fn user_data(self) -> u64 {
        self.record().user_data
    }

    /// Its convex pieces where they are now, in the order of its shape. This is what to draw.
    #[doc(alias = "colliders", alias = "fixtures")]
    pub fn pieces(self) -> impl Iterator<Item = Convex<'a>> {
        self.store.colliders(self.root()).map(move |slot| Convex { store: self.store, slot })
    }
}

impl fmt::Debug for BodyRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BodyRef").field("id", &self.id()).field("position", &self.position()).finish_non_exhaustive()
    }
}

/// One convex piece of a body: all that lies within a radius of a point, a segment or a polygon.
#[doc(alias = "Collider", alias = "Fixture")]
#[derive(Clone, Copy)]
pub struct Convex<'a> {
    pub(super) store: &'a Store,
    pub(super) slot: usize,
}

impl Convex<'_> {
    /// In world space, counter-clockwise: one for a circle, two for a capsule or a segment.
    pub fn vertices(self) -> impl ExactSizeIterator<Item = [f64; 2]> {
        let shape = self.store.placed(self.slot);
        let corners = self.store.catalog.hulls.get(shape.hull);
        let corners = match shape.family {
            Family::Circle => &corners[..1],
            Family::RoundedBox if shape.half.y == 0.0 => &corners[1..3],
            _ => corners,
        };
        corners.iter().map(move |&[x, y, ..]| {
            let local: DVec2 = (Vec2::new(x, y) * shape.half).as_dvec2();
            (shape.position + shape.turn.as_dvec2().rotate(local)).into()
        })
    }

    /// Zero but for circles and capsules.
    pub fn radius(self) -> f64 {
        self.store.catalog.shape_data[self.slot].radius.into()
    }

    /// What it is made of.
    pub fn material(self) -> Material {
        self.store.material(self.slot)
    }

    /// What it collides with.
    pub fn filter(self) -> Filter {
        self.store.filter(self.slot)
    }

    /// The number of the [part](crate::World::part) that it is a piece of.
    pub fn part(self) -> u32 {
        self.store.part_number(self.slot)
    }

    /// Whether it reports overlaps and exerts no force.
    pub fn is_sensor(self) -> bool {
        self.store.flags(self.slot).has(Flags::SENSOR)
    }
}

impl fmt::Debug for Convex<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Convex")
            .field("vertices", &self.vertices().collect::<Vec<_>>())
            .field("radius", &self.radius())
            .finish()
    }
}
