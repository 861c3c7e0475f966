//! Each body's contacts within one region, as linked lists. It is built only in a step in which the region has a hit.
//!
//! A batch spreads a contact over many cache lines, so each node has a copy of what it takes to look at one.

use bytemuck::{Pod, Zeroable};

use super::kernel::Jacobian;
use crate::models::rigid::batch::UNCONSTRAINED;
use crate::models::rigid::contacts::{Contacts, with_batch};
use crate::pipeline::room::make_room;
use crate::simd::{BATCH, Float, Isa, Lanes, Mask, prefetch_at, with_simd};
use crate::store::NONE;

#[derive(Default)]
pub(super) struct Graph {
    /// By body: its first edge, inverted, so that a border's many zeros take no memory. An edge is twice a contact's number, plus the end that the body is at.
    first: Vec<u32>,
    /// These two are by contact.
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// By batch and [`Role`]: the lanes that can take it.
    roles: Vec<[u16; 3]>,
    is_built: bool,
}

/// What a contact that has not joined a round may join it as.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// What cannot bounce has been a support already. Only a wall must not be left to the soft solver.
    LaterHit,
    Support,
    Any,
}

/// 48 bytes, written as three rows.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub(super) struct Node {
    pub hit_speed: f32,
    pub restitution: f32,
    pub jacobian: Jacobian,
}

/// All that a walk over the lists reads. It is small, so that they stay in the cache.
#[derive(Clone, Copy)]
pub(super) struct Link {
    /// The next edge of each body.
    next: [u32; 2],
    /// The phase that last looked at the contact.
    pub visited: u32,
    /// Its place among the contacts that have joined this round, if it has.
    pub joined: u32,
}

impl Graph {
    pub fn clear(&mut self) {
        self.is_built = false;
    }

    pub fn build(&mut self, isa: Isa, contacts: &Contacts, bodies: usize) {
        if std::mem::replace(&mut self.is_built, true) {
            return;
        }
        // A border has far fewer contacts than bodies.
        if self.first.len() == bodies && self.links.len() * BATCH < bodies {
            for body in self.nodes[..self.links.len()].iter().flat_map(|node| node.jacobian.bodies) {
                self.first.get_mut(body as usize).into_iter().for_each(|first| *first = !NONE);
            }
        } else if self.first.len() == bodies {
            self.first.fill(!NONE);
        } else {
            self.first = vec![!NONE; bodies];
        }
        make_room(&mut self.nodes, contacts.lanes());
        self.links.clear();
        self.links.resize(contacts.lanes(), Link { next: [NONE; 2], visited: 0, joined: NONE });
        self.roles.clear();
        with_simd!(isa, |l| for (number, nodes) in self.nodes[..contacts.lanes()].chunks_mut(BATCH).enumerate() {
            let bouncy = copy_batch(l, contacts, number, nodes);
            self.roles.push([if contacts.infos[number].kind.is_free() { bouncy } else { u16::MAX }, !bouncy, u16::MAX]);
        });
        contacts.each_body(|contact, end, body| {
            self.nodes[contact].jacobian.bodies[end] = body as u32;
            self.links[contact].next[end] = !std::mem::replace(&mut self.first[body], !(2 * contact + end) as u32);
        });
    }

    #[inline(always)]
    pub fn can_be(&self, contact: usize, role: Role) -> bool {
        self.roles[contact / BATCH][role as usize] >> (contact % BATCH) & 1 != 0
    }

    pub fn prefetch_body(&self, body: usize) {
        prefetch_at(&self.first, body);
    }

    pub fn first_edge(&self, body: u32) -> u32 {
        !self.first[body as usize]
    }

    /// Returns the contact of `edge`, and moves that on to its body's next.
    #[inline(always)]
    pub fn follow(&self, edge: &mut u32) -> Option<usize> {
        let contact = (*edge != NONE).then_some(*edge as usize / 2)?;
        *edge = self.links[contact].next[*edge as usize % 2];
        Some(contact)
    }
}

/// Returns the lanes that can bounce.
#[inline(always)]
fn copy_batch<L: Lanes>(l: L, contacts: &Contacts, number: usize, nodes: &mut [Node]) -> u16 {
    let (info, none, mut bouncy) = (contacts.infos[number], l.splat(f32::from_bits(NONE)), 0);
    let (normal, hit_speed, arms, separations) = with_batch!(&contacts, info, |batch| {
        (&batch.normal, &batch.hit_speed, &batch.arms[..], &batch.first_separation[..])
    });
    for at in l.vectors(info.len.into()) {
        let restitution =
            if let Some(extra) = contacts.bouncy(info) { l.load(&extra.restitution, at) } else { l.zero() };
        let (normal, first) = (l.load2(normal, at), l.load2(&arms[0], at));
        let (mut second, mut far) = ([l.zero(); 2], l.splat(-UNCONSTRAINED));
        if let ([_, arms], [_, separation]) = (arms, separations) {
            (second, far) = ([l.load(&arms[0], at), l.load(&arms[1], at)], l.load(separation, at));
        }
        l.store_rows(nodes, 0, at, [l.load(hit_speed, at), restitution, normal.x, normal.y]);
        l.store_rows(nodes, 1, at, [first.x, first.y, second[0], second[1]]);
        l.store_rows(nodes, 2, at, [l.load(&separations[0], at), far, none, none]);
        bouncy |= restitution.positive().bits() << at;
    }
    bouncy as u16
}
