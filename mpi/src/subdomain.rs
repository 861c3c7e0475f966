//! One rank's share of the world: an ordinary world, and for each of its bodies an id and an owner.

use std::ops::Index;

use jostle::{Body, BodyId, BodyKind, BodyRef, ErrorKind, Settings, Threads, WarmStart};
use rustc_hash::FxHashMap;

use crate::Error;
use crate::packet::{ALL_RANKS, Motion, Packet, WarmStartRecord};

pub(crate) struct Member {
    pub id: u64,
    pub handle: BodyId,
    /// A rank, or [`ALL_RANKS`].
    pub owner: u32,
    pub radius: f32,
}

pub(crate) struct Subdomain {
    pub world: jostle::World,
    pub rank: u32,
    /// The bodies that every rank holds.
    pub replicated: Vec<BodyId>,
    /// By the index of the handle.
    members: Vec<Option<Member>>,
    handles: FxHashMap<u64, BodyId>,
}

/// A world that starts no threads until it is told to.
pub(crate) fn single_threaded_world(settings: Settings) -> Result<jostle::World, Error> {
    let mut world = jostle::World::new(settings).map_err(|error| Error::within("world", &error))?;
    world.set_threads(Threads::One)?;
    Ok(world)
}

/// Of the disc about a body's centre that holds it.
pub(crate) fn bounding_radius(body: BodyRef) -> f32 {
    let [x, y] = body.centre();
    let distance = move |[px, py]: [f64; 2]| ((px - x) * (px - x) + (py - y) * (py - y)).sqrt();
    let radii = body.pieces().map(|convex| convex.radius() + convex.vertices().map(distance).fold(0.0, f64::max));
    radii.fold(0.0, f64::max) as f32
}

/// A body without what its [`Motion`] says.
pub(crate) fn at_rest(body: Body) -> Body {
    body.at([0.0; 2]).angle(0.0).velocity([0.0; 2]).spin(0.0)
}

pub(crate) fn repeated(id: u64) -> Error {
    Error::new(ErrorKind::Invalid, format_args!("bodies[{id}]: two bodies have this id"))
}

impl Subdomain {
    pub fn new(settings: Settings, rank: usize) -> Result<Self, Error> {
        let (replicated, members, handles) = Default::default();
        Ok(Self { world: single_threaded_world(settings)?, rank: rank as u32, replicated, members, handles })
    }

    pub fn add(&mut self, motion: &Motion, body: Body) -> Result<BodyId, Error> {
        let (id, body) = (motion.id, motion.applied_to(body));
        let handle = self.world.add(&body).map_err(Error::of_body(id))?;
        if self.handles.insert(id, handle).is_some() {
            return Err(repeated(id));
        }
        let radius = bounding_radius(self.world.body(handle)?);
        self.replicated.extend((motion.owner == ALL_RANKS).then_some(handle));
        self.members.resize_with(self.world.row_count(), || None);
        self.members[handle.index()] = Some(Member { id, handle, owner: motion.owner, radius });
        Ok(handle)
    }

    pub fn remove(&mut self, handle: BodyId) -> Result<(), Error> {
        self.world.remove(handle)?;
        if let Some(member) = self.members[handle.index()].take() {
            self.handles.remove(&member.id);
        }
        Ok(())
    }

    /// Puts a body where `motion` says, and gives it to its owner there. Its contacts stay.
    pub fn update(&mut self, handle: BodyId, motion: &Motion) -> Result<(), Error> {
        self.set_owner(handle, motion.owner);
        if self.body(handle).kind() == BodyKind::Static {
            return Ok(());
        }
        let mut body = self.world.body_mut(handle)?;
        body.set_velocity(motion.velocity.map(f64::from), motion.spin.into())
            .and_then(|()| body.set_pose(motion.position, motion.angle))
            .map_err(Error::of_body(motion.id))
    }

    pub fn set_owner(&mut self, handle: BodyId, owner: u32) {
        self.members[handle.index()].iter_mut().for_each(|member| member.owner = owner);
    }

    pub fn handle(&self, id: u64) -> Option<BodyId> {
        self.handles.get(&id).copied()
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().flatten()
    }

    /// A body that has been removed is not owned.
    pub fn owns(&self, handle: BodyId) -> bool {
        self.members[handle.index()].as_ref().is_some_and(|member| (member.handle, member.owner) == (handle, self.rank))
    }

    /// The bodies that this rank speaks for: its own, and on rank 0 those that all hold.
    pub fn reported(&self) -> impl Iterator<Item = &Member> {
        self.members().filter(|member| member.owner == self.rank || (member.owner == ALL_RANKS && self.rank == 0))
    }

    pub fn body(&self, handle: BodyId) -> BodyRef<'_> {
        self.world.body(handle).expect("a member's body is in the world")
    }

    pub fn motion(&self, handle: BodyId) -> Motion {
        Motion::new(self[handle].id, self.body(handle), self[handle].owner)
    }

    /// A packet that defines the `new` bodies, and has the motions of those and the `known`.
    pub fn packet(&self, new: &[BodyId], known: &[BodyId]) -> Packet {
        Packet {
            motions: new.iter().chain(known).map(|&handle| self.motion(handle)).collect(),
            definitions: new.iter().map(|&handle| at_rest(self.body(handle).definition())).collect(),
            ..Packet::default()
        }
    }

    /// A contact between ranks is solved on both. It is reported and remembered by the owner of its *keeper*: the
    /// dynamic body with the lower id.
    pub fn keeper(&self, bodies: [BodyId; 2]) -> BodyId {
        let [a, b] = bodies.map(|handle| (!self.is_dynamic(handle), self[handle].id));
        bodies[usize::from(b < a)]
    }

    pub fn is_dynamic(&self, handle: BodyId) -> bool {
        self.body(handle).kind() == BodyKind::Dynamic
    }

    /// The warm starts of those contacts of `bodies` whose keeper is `wanted`.
    pub fn starts(&self, bodies: &[BodyId], wanted: impl Fn(BodyId) -> bool) -> Result<Vec<WarmStartRecord>, Error> {
        let kept = |WarmStart { bodies: pair, pieces: colliders, impulses, .. }| {
            let keeper = self.keeper(pair);
            let start = WarmStartRecord {
                keeper: self[keeper].id,
                bodies: pair.map(|handle| self[handle].id),
                colliders,
                impulses,
            };
            wanted(keeper).then_some(start)
        };
        Ok(self.world.warm_starts(bodies)?.into_iter().filter_map(kept).collect())
    }

    /// Replaces the warm starts of `bodies`. Those with a body that is not here are left out.
    pub fn set_starts(&mut self, bodies: &[BodyId], starts: &[WarmStartRecord]) -> Result<(), Error> {
        let local = |start: &WarmStartRecord| {
            let mut local = WarmStart::default();
            local.bodies = [self.handle(start.bodies[0])?, self.handle(start.bodies[1])?];
            (local.pieces, local.impulses) = (start.colliders, start.impulses);
            Some(local)
        };
        let starts: Vec<_> = starts.iter().filter_map(local).collect();
        Ok(self.world.set_warm_starts(bodies, &starts)?)
    }
}

impl Index<BodyId> for Subdomain {
    type Output = Member;

    fn index(&self, handle: BodyId) -> &Member {
        self.members[handle.index()].as_ref().expect("every body of the world is a member")
    }
}
