//! The order in which a group's joints are eliminated, and the blocks that this fills: all that follows from its
//! topology alone. The order is that of minimum degree (Tinney and Walker, 1967).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::super::super::constants::{CLOSING_COMPLIANCE, LOOP_COMPLIANCE, TREE_COMPLIANCE};
use super::super::form::{ANGLE, Axis, Form, LIMITS, LOCK, MOTOR};
use super::super::sets::DisjointSets;
use super::pieces::{self, Piece, Tie};
use crate::store::NONE;

/// A group that needs more updates of blocks than this for each joint is cheaper iterated.
const MAX_UPDATES: usize = 50;

/// A joint in a topology: its form, and the moving body at each end of each link, or [`NONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in super::super) struct Edge {
    pub form: Form,
    pub bodies: [[u32; 2]; 2],
}

impl Edge {
    pub fn movers(self) -> impl Iterator<Item = u32> {
        self.bodies.into_iter().flatten().filter(|&body| body != NONE)
    }
}

/// A joint's place in the matrix.
pub(super) struct Node {
    pub form: Form,
    /// Its place in the topology.
    pub edge: usize,
    /// Of a row that is held, as a share of its own response.
    pub compliance: f32,
    pub links: Range<usize>,
}

/// The elimination of a node or a [splice](pieces). Splices are numbered after the nodes.
pub(super) struct Pivot {
    pub node: usize,
    /// Whether anything acts in its last row.
    pub turns: bool,
    /// The blocks that couple it to those that come later.
    pub blocks: Range<usize>,
}

pub(super) struct LinkPlan {
    pub node: usize,
    pub axis: Axis,
    pub bodies: [usize; 2],
}

/// Two links that meet at a piece of a body. That of a splice is [`NONE`].
pub(super) struct Coupling {
    pub body: u32,
    pub links: [u32; 2],
    pub ends: [u8; 2],
    /// The multiple of the body's inverse mass that it adds.
    pub weight: f32,
    pub target: Target,
}

/// A part of the matrix.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Diagonal(u32),
    Block(u32),
}

#[derive(Default)]
pub(in super::super) struct Pattern {
    /// In the order of elimination.
    pub(super) nodes: Vec<Node>,
    pub(super) pivots: Vec<Pivot>,
    pub(super) links: Vec<LinkPlan>,
    /// For each body, a link and the end of it that the body is at. Each immovable end is a body, after all that move.
    pub(super) bodies: Vec<[usize; 2]>,
    pub(super) moving: usize,
    /// The later node of each block.
    pub(super) later: Vec<u32>,
    /// For each two blocks of a node, in order, the block between their later nodes.
    pub(super) fills: Vec<u32>,
    /// Sorted by body.
    pub(super) couplings: Vec<Coupling>,
    /// Each body with each link and end that it is at, sorted.
    ends: Vec<(usize, u32, usize)>,
}

impl Pattern {
    /// `None` if the group is better iterated. Its bodies are numbered from 0.
    pub fn new(edges: &[Edge]) -> Option<Self> {
        let moving = edges.iter().flat_map(|edge| edge.movers()).max()? as usize + 1;
        let (mut pattern, closes) = (Self { moving, ..Self::default() }, loops(edges, moving));
        let pieces = pieces::cut(edges, moving);
        let count = edges.len() + pieces.len() - moving;
        let order = eliminate(neighbours(&pieces, count), MAX_UPDATES * edges.len())?;
        let least = if closes.contains(&true) { LOOP_COMPLIANCE } else { TREE_COMPLIANCE };
        let mut ranks = vec![0; count];
        order.iter().zip(0..).for_each(|(&(edge, _), rank)| ranks[edge] = rank);
        pattern.bodies.resize(moving, [0; 2]);
        for (edge, later) in order {
            let (first_block, first_link) = (pattern.later.len(), pattern.links.len());
            pattern.later.extend(later.iter().map(|&other| ranks[other as usize]));
            pattern.later[first_block..].sort_unstable();
            let mut pivot = Pivot { node: edge, turns: true, blocks: first_block..pattern.later.len() };
            if let Some(&joint) = edges.get(edge) {
                (pivot.node, pivot.turns) = (pattern.nodes.len(), joint.form.rows[ANGLE] != 0);
                pattern.add_links(joint);
                let compliance = if closes[edge] { CLOSING_COMPLIANCE } else { least };
                pattern.nodes.push(Node { form: joint.form, edge, compliance, links: first_link..pattern.links.len() });
            }
            pattern.pivots.push(pivot);
        }
        pattern.fills = pattern.find_fills();
        pieces.into_iter().for_each(|piece| pattern.couple(piece, &ranks));
        // Up to here these were ranks in the order.
        pattern.later.iter_mut().for_each(|later| *later = pattern.pivots[*later as usize].node as u32);
        let ends =
            pattern.links.iter().zip(0..).flat_map(|(plan, link)| [0, 1].map(|end| (plan.bodies[end], link, end)));
        pattern.ends = ends.collect();
        pattern.ends.sort_unstable();
        Some(pattern)
    }

    pub fn joints(&self) -> usize {
        self.nodes.len()
    }

    /// The links of a body, each with the end that it is at.
    pub(super) fn links_of(&self, body: usize) -> impl Iterator<Item = (usize, usize)> {
        let ends = self.ends[self.ends.partition_point(|end| end.0 < body)..].iter();
        ends.take_while(move |end| end.0 == body).map(|&(_, link, end)| (link as usize, end))
    }

    pub(super) fn couplings_of(&self, body: usize) -> &[Coupling] {
        let [first, end] = [body, body + 1].map(|body| self.couplings.partition_point(|it| (it.body as usize) < body));
        &self.couplings[first..end]
    }

    fn add_links(&mut self, edge: Edge) {
        for (axis, ends) in edge.form.axes().zip(edge.bodies) {
            let bodies = [0, 1].map(|end| {
                if ends[end] == NONE {
                    self.bodies.push([0; 2]);
                }
                let body = if ends[end] == NONE { self.bodies.len() - 1 } else { ends[end] as usize };
                // A gear keeps nothing about its bodies, so another joint is a better guide to them.
                if !axis.is_geared() || self.links.get(self.bodies[body][0]).is_none_or(|it| !it.bodies.contains(&body))
                {
                    self.bodies[body] = [self.links.len(), end];
                }
                body
            });
            self.links.push(LinkPlan { node: self.nodes.len(), axis, bodies });
        }
    }

    /// The block between two ranks.
    fn block(&self, rank: u32, later: u32) -> u32 {
        let blocks = self.pivots[rank as usize].blocks.clone();
        (blocks.start + self.later[blocks].partition_point(|&other| other < later)) as u32
    }

    fn find_fills(&self) -> Vec<u32> {
        let mut fills = Vec::new();
        for pivot in &self.pivots {
            let later = &self.later[pivot.blocks.clone()];
            for (number, &first) in later.iter().enumerate() {
                fills.extend(later[number + 1..].iter().map(|&second| self.block(first, second)));
            }
        }
        fills
    }

    fn couple(&mut self, Piece { body, count, mut ties }: Piece, ranks: &[u32]) {
        ties.sort_by_key(|tie| ranks[tie.joint]);
        for (number, first) in ties.iter().enumerate() {
            for (offset, second) in ties[number..].iter().enumerate() {
                let node = |tie: &Tie| self.pivots[ranks[tie.joint] as usize].node;
                let link = |tie| self.nodes.get(node(tie)).map_or(NONE, |it| (it.links.start + tie.side) as u32);
                let (links, own) = ([first, second].map(link), Target::Diagonal(node(first) as u32));
                let (weight, target) = if offset == 0 {
                    // A joint's own response has the whole body in it already.
                    (count - usize::from(links[0] != NONE), own)
                } else if first.joint == second.joint {
                    // The two links of a gear are in one row.
                    (2 * count, own)
                } else {
                    (count, Target::Block(self.block(ranks[first.joint], ranks[second.joint])))
                };
                if weight != 0 {
                    let ends = [first.end as u8, second.end as u8];
                    self.couplings.push(Coupling { body: body as u32, links, ends, weight: weight as f32, target });
                }
            }
        }
    }
}

/// Which joints close a loop of joints that can hold. All immovable bodies count as one.
fn loops(edges: &[Edge], moving: usize) -> Vec<bool> {
    let mut sets = DisjointSets::new(moving + 1);
    let closes = |edge: &Edge| {
        let [a, b] = edge.bodies[0].map(|body| body.min(moving as u32));
        edge.form.second.is_some() || (edge.form.has_any(LOCK | LIMITS | MOTOR) && !sets.unite(a, b))
    };
    edges.iter().map(closes).collect()
}

/// For each of `count` joints and splices, those that share a piece with it.
fn neighbours(pieces: &[Piece], count: usize) -> Vec<Vec<u32>> {
    let mut neighbours = vec![Vec::new(); count];
    for Piece { ties, .. } in pieces {
        for tie in ties {
            let others = ties.iter().filter(|other| other.joint != tie.joint);
            neighbours[tie.joint].extend(others.map(|other| other.joint as u32));
        }
    }
    for around in &mut neighbours {
        around.sort_unstable();
        around.dedup();
    }
    neighbours
}

/// The order of elimination, and the neighbours of each by then. `None` if that takes more updates than the `budget`.
fn eliminate(mut neighbours: Vec<Vec<u32>>, mut budget: usize) -> Option<Vec<(usize, Vec<u32>)>> {
    let mut queue: BinaryHeap<_> = neighbours.iter().map(Vec::len).zip(0..).map(Reverse).collect();
    let (mut order, mut done) = (Vec::new(), vec![false; neighbours.len()]);
    while let Some(Reverse((degree, joint))) = queue.pop() {
        if done[joint] || degree != neighbours[joint].len() {
            continue;
        }
        budget = budget.checked_sub(degree * (degree + 1) / 2)?;
        let clique = std::mem::take(&mut neighbours[joint]);
        for &other in &clique {
            let around = &mut neighbours[other as usize];
            around.extend(&clique);
            around.retain(|&each| each != other && each as usize != joint);
            around.sort();
            around.dedup();
            queue.push(Reverse((around.len(), other as usize)));
        }
        done[joint] = true;
        order.push((joint, clique));
    }
    Some(order)
}
