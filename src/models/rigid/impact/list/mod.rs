//! One region's work in each phase of the impact stage.

mod admit;

use bytemuck::{Pod, Zeroable};

use super::graph::{Graph, Role};
use super::kernel::Impact;
use super::mail::Work;
use crate::models::rigid::constants::MIN_DEFLECTED_SHARE;
use crate::models::rigid::contacts::Contacts;
use crate::pipeline::room::make_room;
use crate::pipeline::solver::rows::Bodies;
use crate::simd::{BATCH, Float, Isa, Row, prefetch_at};
use crate::store::{Collider, NONE};

/// Marks a body whose change is too small to concern any contact that has not joined the round yet.
pub(super) const SLIGHT: u32 = 1 << 31;

/// Contacts by which a visit fetches ahead.
const LOOKAHEAD: usize = 6;

/// The earliest time of an impulse, in seconds.
const AT_THE_START: f32 = 1e-20;

/// Contacts are numbered by their batch and lane, and bodies from the region's first slot.
#[derive(Default)]
pub(in crate::models::rigid) struct WorkList {
    /// Contacts that may be hits.
    pub suspects: Vec<u32>,
    /// Bodies whose velocity has changed since their contacts here were looked at, some marked as [`SLIGHT`].
    pub(super) inbox: Vec<u32>,
    /// Bodies that this region has changed, and that have contacts in others.
    pub(super) outbox: Vec<u32>,
    /// The same once its task is over: each of those others, and the entry for its inbox.
    pub(super) letters: Vec<[u32; 2]>,
    /// Jointed bodies that a bounce has changed in this wave.
    pub(super) struck: Vec<u32>,
    /// This round's hits, each with the earliest time that it counts as simultaneous with.
    hits: Vec<(Impact, f32)>,
    joined: Vec<Impact>,
    /// The contacts of the bodies in the inbox.
    due: Vec<u32>,
    graph: Graph,
}

impl WorkList {
    pub fn begin_step(&mut self) {
        self.graph.clear();
    }

    /// Call while the contacts are still in the cache.
    pub fn expect_suspects(&mut self, isa: Isa, contacts: &Contacts, bodies: usize) {
        if !self.suspects.is_empty() {
            self.graph.build(isa, contacts, bodies);
        }
    }

    pub(super) fn abandon(&mut self) {
        self.inbox.clear();
    }

    pub(super) fn items(&self, work: Work) -> usize {
        match work {
            Work::Suspects => self.suspects.len() + self.inbox.len(),
            Work::Hits => self.hits.len(),
            Work::Changed => self.inbox.len(),
            Work::Joined => self.joined.len(),
        }
    }
}

/// What the impacts of this substep have done to a body.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct BodyState {
    /// To its velocity, in this round.
    change: [f32; 3],
    /// When its last impulse came, or zero if it has had none.
    time: f32,
    /// The time of its earliest hit in this round.
    earliest: f32,
    /// The least that the impacts which changed it in this round ask of their supports.
    tolerance: f32,
    /// How much its speed has changed since all its contacts were looked at.
    unreported: f32,
    /// The round that all this is of, or the later phase that last listed the body as changed, plus one unless
    /// slightly.
    pub stamp: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Phase {
    pub isa: Isa,
    pub h: f32,
    /// Seconds of the step before this substep.
    pub elapsed: f32,
    /// Stamps: of the substep, of this round, and of this phase on this level.
    pub first_round: u32,
    pub round: u32,
    pub stamp: u32,
    pub relaxation: f32,
    /// The rounds have run out. Hits keep their velocities for the next substep, and only hold their bodies apart.
    pub waits: bool,
}

pub(super) struct Task<'a> {
    pub phase: Phase,
    pub contacts: &'a mut Contacts,
    pub list: &'a mut WorkList,
    pub bodies: Bodies<'a>,
    pub states: &'a mut [BodyState],
    pub colliders: &'a [Collider],
    /// For each body, the levels in which it has contacts; and this region's own.
    pub levels: &'a [u16],
    pub level: usize,
    /// For each body, its place in a group of joints, or [`NONE`]. Empty if there are no groups.
    pub seats: &'a [u32],
}

impl Task<'_> {
    /// Lists the hits among the suspects and the contacts of changed bodies.
    pub fn find_hits(&mut self) {
        self.list.graph.build(self.phase.isa, self.contacts, self.levels.len());
        self.prefetch_suspects();
        while let Some(contact) = self.list.suspects.pop() {
            self.list.graph.links[contact as usize].visited = self.phase.stamp;
            self.consider_hit(contact as usize);
        }
        self.visit_changed(Role::LaterHit, Self::consider_hit);
    }

    /// The soft solver has been through the whole world since it listed them.
    fn prefetch_suspects(&self) {
        let (suspects, nodes) = (self.list.suspects.iter().map(|&contact| contact as usize), &self.list.graph.nodes);
        suspects.clone().for_each(|contact| prefetch_at(nodes, contact));
        for contact in suspects {
            self.contacts.prefetch_response(contact / BATCH);
            for body in nodes[contact].jacobian.bodies.map(|body| body as usize) {
                let Bodies { velocity, displacement, spare } = &self.bodies;
                [velocity, displacement, spare].into_iter().for_each(|rows| prefetch_at(rows, body));
                prefetch_at(self.states, body);
                prefetch_at(self.levels, body);
                prefetch_at(self.colliders, body);
                self.list.graph.prefetch_body(body);
            }
        }
    }

    /// The first wave: the hits that neither body has a much earlier one than. The others wait for the next round.
    pub fn start_hits(&mut self) {
        for number in 0..self.list.hits.len() {
            let (impact, time) = self.list.hits[number];
            let [a, b] = impact.jacobian.bodies.map(|body| self.state(body).earliest);
            if self.phase.waits || time <= Float::min(a, b) {
                self.join(impact);
            } else {
                self.list.suspects.push(impact.contact);
            }
        }
        self.list.hits.clear();
    }

    pub fn wave(&mut self) {
        self.list.graph.build(self.phase.isa, self.contacts, self.levels.len());
        let role = if self.phase.waits { Role::Any } else { Role::Support };
        self.visit_changed(role, |task, contact| match task.list.graph.links[contact].joined {
            NONE => task.consider_support(contact),
            joined => task.solve(joined as usize),
        });
    }

    /// Adds the friction of what bounced, shifts the bodies, and keeps the impulses out of the warm start.
    pub fn finish_round(&mut self) {
        let Phase { h, waits, .. } = self.phase;
        for number in 0..self.list.joined.len() {
            let mut impact = self.list.joined[number];
            self.list.graph.links[impact.contact as usize].joined = NONE;
            let bodies = impact.jacobian.bodies;
            if impact.bounces {
                let change = impact.add_friction(self.bodies.velocity);
                add(self.bodies.velocity, bodies, change, [1.0; 2]);
            }
            let change = impact.total_change(self.bodies.velocity);
            // One time for each body: the impulses on a light one between two heavy ones are large, and must cancel.
            let times = bodies.map(|body| self.state(body).time + Float::min(impact.time, 0.0));
            if waits {
                add(self.bodies.velocity, bodies, change, [-1.0; 2]);
                add(self.bodies.displacement, bodies, change, times.map(|time| h - time));
                self.contacts.record_impact(impact.contact as usize, None);
            } else {
                add(self.bodies.spare, bodies, change, [1.0; 2]);
                add(self.bodies.displacement, bodies, change, times.map(|time| -time));
                self.contacts.record_impact(impact.contact as usize, Some(impact.impulses));
                for body in bodies {
                    if self.state(body).stamp > self.phase.round {
                        self.list_changed(body, false);
                    }
                }
            }
        }
        self.list.joined.clear();
    }

    #[inline(always)]
    fn visit_changed(&mut self, role: Role, mut visit: impl FnMut(&mut Self, usize)) {
        let (WorkList { inbox, due, graph, .. }, stamp, mut count) = (&mut *self.list, self.phase.stamp, 0);
        // All are listed first, without a branch, so that their records are on the way when they are needed.
        make_room(due, graph.links.len() + 1);
        for body in inbox.drain(..) {
            let mut edge = graph.first_edge(body & !SLIGHT);
            while let Some(contact) = graph.follow(&mut edge) {
                let (may_join, link) = ((body & SLIGHT == 0) & graph.can_be(contact, role), &mut graph.links[contact]);
                let is_due = (link.visited != stamp) & (may_join | (link.joined != NONE));
                link.visited = std::hint::select_unpredictable(is_due, stamp, link.visited);
                due[count] = contact as u32;
                count += usize::from(is_due);
            }
        }
        for number in 0..count {
            if let Some(&next) = self.list.due[..count].get(number + LOOKAHEAD) {
                match self.list.graph.links[next as usize].joined {
                    NONE => prefetch_at(&self.list.graph.nodes, next as usize),
                    joined => prefetch_at(&self.list.joined, joined as usize),
                }
            }
            visit(self, self.list.due[number] as usize);
        }
    }

    fn join(&mut self, impact: Impact) {
        self.list.graph.links[impact.contact as usize].joined = self.list.joined.len() as u32;
        self.list.joined.push(impact);
        self.solve(self.list.joined.len() - 1);
    }

    #[inline(always)]
    fn solve(&mut self, joined: usize) {
        if let Some(change) = self.list.joined[joined].solve(self.bodies.velocity, self.phase.relaxation) {
            self.apply(joined, change);
        }
    }

    fn apply(&mut self, joined: usize, change: [[f32; 3]; 2]) {
        let impact = &self.list.joined[joined];
        let (bodies, time, tolerance) =
            (impact.jacobian.bodies, Float::max(impact.time, AT_THE_START), impact.tolerance[2]);
        let (inverse_inertia, deflected, bounces) =
            (impact.response.inverse_inertia, self.deflected(bodies), impact.bounces);
        add(self.bodies.velocity, bodies, change, [1.0; 2]);
        for end in (0..2).filter(|&end| bodies[end] != NONE) {
            let (body, [x, y, spin], mut state) = (bodies[end], change[end], self.state(bodies[end]));
            state.change = [state.change[0] + x, state.change[1] + y, state.change[2] + spin];
            (state.time, state.tolerance) = (Float::max(state.time, time), Float::min(state.tolerance, tolerance));
            // No point of a rod or a box is further out than this.
            let radius_squared = 3.0 * self.bodies.velocity[body as usize][3] * inverse_inertia[end].inverse();
            state.unreported += (x * x + y * y + spin * spin * radius_squared).sqrt();
            // A heavy body has many contacts, which most hits do not concern, until they add up.
            let is_slight = state.unreported < if deflected[end] { state.tolerance } else { state.tolerance * 0.5 };
            self.states[body as usize] = BodyState { unreported: state.unreported.masked(is_slight), ..state };
            if !is_slight || deflected[end] {
                self.list_changed(body, is_slight);
            }
            if self.seats.get(body as usize).is_some_and(|&seat| seat != NONE && bounces && deflected[end]) {
                self.list.struck.push(body);
            }
        }
    }

    #[inline(always)]
    fn list_changed(&mut self, body: u32, is_slight: bool) {
        let (state, stamp) = (&mut self.states[body as usize], self.phase.stamp + u32::from(!is_slight));
        if state.stamp < stamp {
            state.stamp = stamp;
            let entry = if is_slight { body | SLIGHT } else { body };
            self.list.inbox.push(entry);
            if self.levels[body as usize] != 1 << self.level {
                self.list.outbox.push(entry);
            }
        }
    }

    /// Which of a contact's bodies take a notable share of the change of velocity.
    #[inline(always)]
    fn deflected(&self, bodies: [u32; 2]) -> [bool; 2] {
        let [a, b] = self.inverse_masses(bodies);
        [a > MIN_DEFLECTED_SHARE * (a + b), b > MIN_DEFLECTED_SHARE * (a + b)]
    }

    #[inline(always)]
    fn inverse_masses(&self, bodies: [u32; 2]) -> [f32; 2] {
        let of = |body: u32| self.bodies.velocity.get(body as usize).map_or(0.0, |row| row[3]);
        [of(bodies[0]), of(bodies[1])]
    }

    /// A body's state as of this round.
    #[inline(always)]
    fn state(&self, body: u32) -> BodyState {
        let (state, round) = (self.states.get(body as usize).copied().unwrap_or_default(), self.phase.round);
        if state.stamp >= round {
            return state;
        }
        let time = if state.stamp > self.phase.first_round { state.time } else { 0.0 };
        BodyState { change: [0.0; 3], time, earliest: f32::MAX, tolerance: f32::MAX, unreported: 0.0, stamp: round }
    }
}

#[inline(always)]
fn add(rows: &mut [Row], bodies: [u32; 2], change: [[f32; 3]; 2], factors: [f32; 2]) {
    for ((body, change), factor) in bodies.into_iter().zip(change).zip(factors) {
        if let Some(row) = rows.get_mut(body as usize) {
            (0..3).for_each(|axis| row[axis] += change[axis] * factor);
        }
    }
}
