//! One rank's share of the world: an ordinary world, and for each of its bodies an id and an owner.

use std::ops::Index;

use jostle::distributed::packet::{Motion, Packet, WarmStartRecord};
use jostle::distributed::{self, Flow, Globals, is_free};
use jostle::{Body, BodyId, BodyKind, BodyRef, ErrorKind, Threads};
use rustc_hash::FxHashMap;

use crate::Error;
use crate::ranks::Ranks;
use crate::rect::Rect;

/// The owner of a body that every rank holds.
pub(crate) const ALL_RANKS: u32 = u32::MAX;
/// In a packet: the receiver owns the body for good, wherever it goes.
pub(crate) const PINNED: u32 = u32::MAX - 1;

pub(crate) struct Member {
    pub handle: BodyId,
    /// A rank, or [`ALL_RANKS`].
    pub owner: u32,
    pub radius: f32,
    pub is_pinned: bool,
}

pub(crate) struct Subdomain {
    pub world: jostle::World,
    pub rank: u32,
    /// By the index of the handle.
    pub ids: Vec<u64>,
    members: Vec<Option<Member>>,
    handles: FxHashMap<u64, BodyId>,
    /// No body on any rank has had this id, or a higher one.
    pub next_id: u64,
    /// The pinned and the kinematic bodies that the rank has owned.
    roaming: Vec<BodyId>,
    /// The largest radius of the others.
    pub largest: f64,
}

/// Of the disc about a body's centre that holds it.
pub(crate) fn bounding_radius(body: BodyRef) -> f32 {
    let [x, y] = body.centre();
    let distance = move |[px, py]: [f64; 2]| ((px - x) * (px - x) + (py - y) * (py - y)).sqrt();
    let radii = body.pieces().map(|convex| convex.radius() + convex.vertices().map(distance).fold(0.0, f64::max));
    radii.fold(0.0, f64::max) as f32
}

pub(crate) fn repeated(id: u64) -> Error {
    Error::new(ErrorKind::Invalid, format_args!("bodies[{id}]: two bodies have this id"))
}

impl Subdomain {
    /// Its world starts no threads until it is told to.
    pub fn new(globals: &Globals, ranks: &Ranks) -> Result<Self, Error> {
        let (mut world, (ids, members, handles, roaming, largest)) = (globals.world()?, Default::default());
        world.set_threads(Threads::One)?;
        if ranks.count > 1 {
            distributed::make_share(&mut world);
        }
        Ok(Self { world, rank: ranks.own as u32, ids, members, handles, next_id: globals.next_id, roaming, largest })
    }

    pub fn add(&mut self, motion: &Motion, body: Body) -> Result<(), Error> {
        let body = motion.applied_to(body);
        let is_ghost = ![self.rank, ALL_RANKS, PINNED].contains(&motion.owner);
        let added = if is_ghost { distributed::add_ghost(&mut self.world, &body) } else { self.world.add(&body) };
        self.enrol(motion.id, added.map_err(Error::of_body(motion.id))?, motion.owner)
    }

    /// Takes note of what the engine has removed and added by itself.
    pub fn follow(&mut self, Flow { drained, added, count }: Flow) -> Result<(), Error> {
        let used_up = || Error::new(ErrorKind::Limit, "there is no id left for a new body, above the highest");
        let first = self.next_id;
        self.next_id = first.checked_add(count).ok_or_else(used_up)?;
        drained.into_iter().for_each(|handle| self.forget(handle));
        added.into_iter().try_for_each(|(number, handle)| self.enrol(first + number, handle, self.rank))
    }

    fn enrol(&mut self, id: u64, handle: BodyId, owner: u32) -> Result<(), Error> {
        if self.handles.insert(id, handle).is_some() {
            return Err(repeated(id));
        }
        let (radius, is_pinned) = (bounding_radius(self.body(handle)), owner == PINNED);
        self.members.resize_with(self.world.row_count(), || None);
        self.ids.resize(self.world.row_count(), 0);
        (self.ids[handle.index()], self.members[handle.index()]) =
            (id, Some(Member { handle, owner, radius, is_pinned }));
        self.set_owner(handle, if is_pinned { self.rank } else { owner });
        Ok(())
    }

    pub fn remove(&mut self, handle: BodyId) -> Result<(), Error> {
        self.world.remove(handle)?;
        self.forget(handle);
        Ok(())
    }

    fn forget(&mut self, handle: BodyId) {
        self.members[handle.index()] = None;
        self.handles.remove(&self.ids[handle.index()]);
    }

    pub fn set_owner(&mut self, handle: BodyId, owner: u32) {
        let is_kinematic = self.body(handle).kind() == BodyKind::Kinematic;
        let Some(member) = &mut self.members[handle.index()] else { return };
        member.owner = owner;
        if owner == self.rank {
            self.roaming.extend((member.is_pinned || is_kinematic).then_some(handle));
            self.largest = self.largest.max(if member.is_pinned { 0.0 } else { member.radius.into() });
        }
    }

    /// The rank's pinned and kinematic bodies, which a search of a region would be slow to find.
    pub fn roaming(&mut self) -> Vec<BodyId> {
        self.roaming = in_order(self.roaming.iter().copied().filter(|&handle| self.owns(handle)));
        self.roaming.clone()
    }

    pub fn id(&self, handle: BodyId) -> u64 {
        self.ids[handle.index()]
    }

    pub fn handle(&self, id: u64) -> Option<BodyId> {
        self.handles.get(&id).copied()
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().flatten()
    }

    /// A body that has been removed has none.
    pub fn owner(&self, handle: BodyId) -> Option<u32> {
        self.members[handle.index()].as_ref().filter(|member| member.handle == handle).map(|member| member.owner)
    }

    pub fn owns(&self, handle: BodyId) -> bool {
        self.owner(handle) == Some(self.rank)
    }

    /// The bodies that belong to the rank because of where they are.
    pub fn residents(&self) -> impl Iterator<Item = BodyId> {
        self.members().filter(|member| member.owner == self.rank && !member.is_pinned).map(|member| member.handle)
    }

    /// The bodies that this rank speaks for: its own, and on rank 0 those that all hold.
    pub fn reported(&self) -> impl Iterator<Item = BodyId> {
        let speaks_for = |member: &&Member| member.owner == self.rank || (member.owner == ALL_RANKS && self.rank == 0);
        self.members().filter(speaks_for).map(|member| member.handle)
    }

    pub fn body(&self, handle: BodyId) -> BodyRef<'_> {
        self.world.body(handle).expect("a member's body is in the world")
    }

    pub fn is_free(&self, handle: BodyId) -> bool {
        is_free(self.body(handle))
    }

    /// Holds a body through the coming step, if nothing deflects it.
    pub fn bounds(&self, handle: BodyId) -> Rect {
        let (body, dt) = (self.body(handle), self.world.settings().dt);
        Rect::swept(body.centre(), self[handle].radius.into(), body.velocity().map(|speed| speed * dt))
    }

    pub fn motion(&self, handle: BodyId) -> Motion {
        Motion::new(self.id(handle), self.body(handle), self[handle].owner)
    }

    pub fn pack(&self, handle: BodyId, packet: &mut Packet) {
        packet.push(self.id(handle), self.body(handle), self[handle].owner);
    }

    /// The warm starts of those of `bodies` that are free, each with its keeper. They are in order. A contact of two is
    /// listed for each.
    pub fn starts(&self, bodies: &[BodyId]) -> Vec<WarmStartRecord> {
        let free = Vec::from_iter(bodies.iter().copied().filter(|&handle| self.is_free(handle)));
        let starts =
            if free.is_empty() { Vec::new() } else { self.world.warm_starts(&free).expect("members are in the world") };
        let ends = starts.iter().flat_map(|start| [(start, 0), (start, 1)]);
        let kept = ends.filter(|&(start, end)| holds(&free, start.bodies[end]));
        kept.map(|(start, end)| WarmStartRecord::new(start, end, |handle| self.id(handle))).collect()
    }

    /// Replaces all warm starts of these ones' keepers. Those with a body that is not here are left out.
    pub fn set_starts(&mut self, starts: &[WarmStartRecord]) -> Result<(), Error> {
        let keepers = in_order(starts.iter().filter_map(|start| self.handle(start.keeper)));
        let starts = Vec::from_iter(starts.iter().filter_map(|start| start.local(|id| self.handle(id))));
        Ok(if starts.is_empty() { Ok(()) } else { self.world.set_warm_starts(&keepers, &starts) }?)
    }
}

impl Index<BodyId> for Subdomain {
    type Output = Member;

    fn index(&self, handle: BodyId) -> &Member {
        self.members[handle.index()].as_ref().expect("every body of the world is a member")
    }
}

pub(crate) fn in_order(bodies: impl IntoIterator<Item = BodyId>) -> Vec<BodyId> {
    let mut bodies = Vec::from_iter(bodies);
    bodies.sort_unstable();
    bodies.dedup();
    bodies
}

pub(crate) fn holds(in_order: &[BodyId], handle: BodyId) -> bool {
    in_order.binary_search(&handle).is_ok()
}
