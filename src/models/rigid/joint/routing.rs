//! Sorts the awake joints into groups and nets. Which a joint is in, and the order of a group, follow from the joints'
//! indices alone, and never from slots or regions.

use std::collections::HashMap;
use std::sync::Arc;

use super::super::constants::NET_GYRATION;
use super::Floors;
use super::bind::{arm, is_mover};
use super::form::Form;
use super::group::{Edge, Groups, Pattern};
use super::net::{Knot, Net};
use super::sets::DisjointSets;
use crate::VectorWidth;
use crate::simd::Isa;
use crate::store::{Flags, Inertia, NONE, Revision, Store};

/// A group with more loops than this, and than this share of its joints, is taken for a net without a trial.
const MANY_LOOPS: (usize, f64) = (256, 0.4);

/// A joint with an awake dynamic body. Its edge has the indices of bodies.
#[derive(Clone, Copy, PartialEq)]
struct Member {
    joint: u32,
    edge: Edge,
}

#[derive(Default)]
pub(in crate::models::rigid) struct Routing {
    pub groups: Groups,
    pub floors: Floors,
    /// By region.
    pub nets: Vec<Net>,
    /// The store's revision, the substep and the width for which the joints are bound.
    bound_for: Option<(Revision, f32, VectorWidth)>,
    members: Vec<Member>,
    /// The members that are in nets, sorted by form.
    iterated: Vec<Member>,
    /// The slots of the bodies in nets that have too little inertia for their arms, and the inverse that they get.
    steadied: Vec<(usize, f32)>,
    /// By topology, for all that the members have. `None` for a net.
    patterns: HashMap<Vec<Edge>, Option<Arc<Pattern>>>,
}

impl Routing {
    /// Brings the groups and nets up to date, and returns whether they must be bound again.
    pub fn update(&mut self, store: &Store, isa: Isa, h: f32) -> bool {
        let now = (store.revision, h, isa.width());
        let old = self.bound_for.replace(now);
        let same_width = old.is_some_and(|old| old.2 == now.2);
        if !same_width || old.is_none_or(|old| old.0.structure != now.0.structure) {
            let members = || store.catalog.joints.keys().filter_map(|key| member(store, key.index));
            if !same_width || !members().eq(self.members.iter().copied()) {
                self.members.clear();
                self.members.extend(members());
                self.regroup(store.catalog.bodies.records.len(), isa);
            }
            self.deal(store);
            self.groups.seat(store);
            let bodies = self.members.iter().flat_map(|member| member.edge.movers());
            self.floors.reset(store.layout(), bodies.map(|body| store.root_of(body)));
        }
        if old != Some(now) {
            self.steady(store);
        }
        old != Some(now)
    }

    pub fn has_nets(&self) -> bool {
        !self.iterated.is_empty()
    }

    /// A net shakes itself apart where a body between joints turns far more easily than it moves.
    fn steady(&mut self, store: &Store) {
        self.steadied.clear();
        for member in &self.iterated {
            let joint = &store.catalog.joints[member.joint];
            for (end, body) in member.edge.bodies[0].into_iter().enumerate().filter(|&(_, body)| body != NONE) {
                let (root, arm) = (store.root_of(body), arm(store, joint, end));
                let most = store.motion[root][3] / (arm.length_squared() as f32 * NET_GYRATION * NET_GYRATION);
                if most < store.catalog.inertia[root].inverse && store.catalog.joints_of(body).nth(1).is_some() {
                    self.steadied.push((root, most));
                }
            }
        }
    }

    /// The inertias that the solver is to use, by slot. They are made in `copy` if they are not the store's.
    pub fn inertias<'a>(&self, store: &'a Store, copy: &'a mut Vec<Inertia>) -> &'a [Inertia] {
        if self.steadied.is_empty() {
            return &store.catalog.inertia;
        }
        store.catalog.inertia[..].clone_into(copy);
        self.steadied.iter().for_each(|&(root, most)| copy[root].inverse = copy[root].inverse.min(most));
        copy
    }

    fn regroup(&mut self, bodies: usize, isa: Isa) {
        let (mut numbers, mut known) =
            (vec![0; if self.members.is_empty() { 0 } else { bodies }], std::mem::take(&mut self.patterns));
        let (mut classes, mut edges) = (Vec::<(Arc<Pattern>, Vec<u32>)>::new(), Vec::new());
        let mut class_of = HashMap::<Vec<Edge>, Option<usize>>::new();
        self.groups = Groups::default();
        self.iterated.clear();
        for group in connect(&self.members, &mut numbers).chunk_by(|one, two| one.0 == two.0) {
            let members = || group.iter().map(|&(_, member)| self.members[member as usize]);
            let loops = (group.len() + 1).saturating_sub(renumber(members(), &mut numbers, &mut edges));
            let is_net = loops > MANY_LOOPS.0 && loops as f64 > MANY_LOOPS.1 * group.len() as f64;
            if !is_net && !class_of.contains_key(&edges) {
                let pattern = known.remove(&edges).unwrap_or_else(|| Pattern::new(&edges).map(Arc::new));
                class_of.insert(edges.clone(), pattern.is_some().then_some(classes.len()));
                classes.extend(pattern.clone().map(|pattern| (pattern, Vec::new())));
                self.patterns.insert(edges.clone(), pattern);
            }
            match if is_net { None } else { class_of[&edges] } {
                Some(class) => classes[class].1.extend(members().map(|member| member.joint)),
                None => self.iterated.extend(members()),
            }
        }
        classes.iter().for_each(|(pattern, joints)| self.groups.add(isa, pattern, joints));
        for gear in self.iterated.extract_if(.., |member| member.edge.form.second.is_some()) {
            renumber([gear].into_iter(), &mut numbers, &mut edges);
            Pattern::new(&edges).into_iter().for_each(|pattern| self.groups.add_gear(&Arc::new(pattern), gear.joint));
        }
        self.iterated.sort_by_key(|member| member.edge.form);
    }

    /// Hands each joint of a net to the smallest region that holds its moving bodies.
    fn deal(&mut self, store: &Store) {
        self.nets.resize_with(store.layout().regions(), Net::default);
        self.nets.iter_mut().for_each(Net::clear);
        for &Member { joint, edge } in &self.iterated {
            let [a, b] = edge.bodies[0];
            let [a, b] = [a.min(b), if a.max(b) == NONE { a.min(b) } else { a.max(b) }].map(|body| store.root_of(body));
            let knot = Knot { joint, form: edge.form, roots: [a as u32, b as u32] };
            self.nets[store.layout().region_of(a, b)].knots.push(knot);
        }
    }
}

fn member(store: &Store, joint: u32) -> Option<Member> {
    let mut bodies = [[NONE; 2]; 2];
    for (end, body) in bodies.as_flattened_mut().iter_mut().zip(store.catalog.joint_bodies(joint)) {
        let root = store.root_of(body);
        if store.flags(root).has(Flags::SET_ASIDE) {
            return None;
        }
        if is_mover(store, root) {
            *end = body;
        }
    }
    (bodies != [[NONE; 2]; 2]).then(|| Member { joint, edge: Edge { form: Form::of(&store.catalog, joint), bodies } })
}

/// Each member after the first member of its group, sorted. `numbers` is by body, and all zeros before and after.
fn connect(members: &[Member], numbers: &mut [u32]) -> Vec<(u32, u32)> {
    let mut sets = DisjointSets::new(members.len());
    for (member, number) in members.iter().zip(0..) {
        for body in member.edge.movers() {
            if let Some(earlier) = std::mem::replace(&mut numbers[body as usize], number + 1).checked_sub(1) {
                sets.unite(earlier, number);
            }
        }
    }
    members.iter().flat_map(|member| member.edge.movers()).for_each(|body| numbers[body as usize] = 0);
    let mut sorted: Vec<_> = (0..members.len() as u32).map(|member| (sets.find(member), member)).collect();
    sorted.sort_unstable();
    sorted
}

/// Makes `edges` the topology of a group, whose bodies are numbered as they first appear, and returns how many those
/// are. `numbers` is as for [`connect`].
fn renumber(members: impl Iterator<Item = Member> + Clone, numbers: &mut [u32], edges: &mut Vec<Edge>) -> usize {
    let mut count = 0;
    edges.clear();
    edges.extend(members.clone().map(|member| member.edge));
    for body in edges.iter_mut().flat_map(|edge| edge.bodies.as_flattened_mut()).filter(|body| **body != NONE) {
        let number = &mut numbers[*body as usize];
        if *number == 0 {
            count += 1;
            *number = count;
        }
        *body = *number - 1;
    }
    members.flat_map(|member| member.edge.movers()).for_each(|body| numbers[body as usize] = 0);
    count as usize
}
