//! The pieces that a group's matrix sees its bodies as.
//!
//! All joints at one body are coupled, so a hub with `n` of them would take `n³` operations to factor. Instead it is cut
//! into `p` pieces, each with a few joints and `p` times its inverse mass, and a tree of welds, the *splices*, holds these
//! together. Eliminating the splices gives back the matrix of the whole hub, so nothing else knows of them.

use std::collections::VecDeque;

use super::pattern::Edge;
use crate::store::NONE;

/// The joints and splices at one piece, at most.
const MAX_TIES: usize = 6;

/// One end of a link. Splices are numbered after the joints.
#[derive(Clone, Copy)]
pub(super) struct Tie {
    pub joint: usize,
    /// Which of the joint's links it is.
    pub side: usize,
    pub end: usize,
}

pub(super) struct Piece {
    pub body: usize,
    /// How many pieces its body has.
    pub count: usize,
    pub ties: Vec<Tie>,
}

/// Sorted by body. Each piece but the first of a body adds a splice.
pub(super) fn cut(edges: &[Edge], moving: usize) -> Vec<Piece> {
    let mut bodies = vec![VecDeque::new(); moving];
    for (joint, edge) in edges.iter().enumerate() {
        for (at, &body) in edge.bodies.as_flattened().iter().enumerate().filter(|&(_, &body)| body != NONE) {
            bodies[body as usize].push_back(Tie { joint, side: at / 2, end: at % 2 });
        }
    }
    let (mut pieces, mut splice) = (Vec::new(), edges.len());
    for (body, mut left) in bodies.into_iter().enumerate() {
        let count = 1 + left.len().saturating_sub(MAX_TIES).div_ceil(MAX_TIES - 2);
        for _ in 1..count {
            // Splices join the back of the queue, so the tree is shallow, and rounding does not add up along it.
            let [near, far] = [0, 1].map(|end| Tie { joint: splice, side: 0, end });
            pieces.push(Piece { body, count, ties: left.drain(..MAX_TIES - 1).chain([near]).collect() });
            left.push_back(far);
            splice += 1;
        }
        pieces.push(Piece { body, count, ties: left.into() });
    }
    pieces
}
