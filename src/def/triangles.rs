//! Splits a concave outline into few fat convex parts, in quadratic time.
//!
//! Ear clipping makes triangles, Lawson's flips make them as fat as the outline allows, and the method of Hertel and
//! Mehlhorn then removes every diagonal that no concave corner needs.

use glam::DVec2;

/// Twice the area of the triangle: positive if the path `a`, `b`, `c` turns left.
pub(super) fn turn(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    (b - a).perp_dot(c - a)
}

/// The convex parts of a simple counter-clockwise ring, or `None` if rounding leaves it without an ear to clip.
pub(super) fn convex_parts(ring: &[DVec2]) -> Option<Vec<Vec<DVec2>>> {
    let mut mesh = Mesh::new(ring);
    mesh.clip_ears()?;
    mesh.flip_thin_triangles();
    mesh.remove_needless_diagonals();
    Some(mesh.into_faces())
}

/// One side of an edge, with its face on the left.
#[derive(Clone, Copy)]
struct HalfEdge {
    start: DVec2,
    previous: usize,
    next: usize,
    removed: bool,
}

/// The outline's own edges come first. Diagonals follow in pairs, one half-edge for each side.
struct Mesh {
    edges: Vec<HalfEdge>,
    outline: usize,
}

impl Mesh {
    fn new(ring: &[DVec2]) -> Self {
        let count = ring.len();
        let edge = |(at, &start)| HalfEdge {
            start,
            previous: (at + count - 1) % count,
            next: (at + 1) % count,
            removed: false,
        };
        Self { edges: ring.iter().enumerate().map(edge).collect(), outline: count }
    }

    fn link(&mut self, from: usize, to: usize) {
        self.edges[from].next = to;
        self.edges[to].previous = from;
    }

    fn diagonals(&self) -> impl Iterator<Item = usize> + use<> {
        (self.outline..self.edges.len()).step_by(2)
    }

    /// The start of `edge`, with the points before and after it round its face.
    fn corner(&self, edge: usize) -> [DVec2; 3] {
        let HalfEdge { start, previous, next, .. } = self.edges[edge];
        [self.edges[previous].start, start, self.edges[next].start]
    }

    /// Lays the pair at `diagonal` across a face, from the start of `from` to the start of `to`.
    fn connect(&mut self, diagonal: usize, from: usize, to: usize) {
        let (before_from, before_to) = (self.edges[from].previous, self.edges[to].previous);
        for (half, before, start, after) in [(diagonal, before_from, from, to), (diagonal + 1, before_to, to, from)] {
            self.edges[half].start = self.edges[start].start;
            self.edges[half].removed = false;
            self.link(before, half);
            self.link(half, after);
        }
    }

    /// Takes out the pair at `diagonal`, which joins the faces on its two sides.
    fn disconnect(&mut self, diagonal: usize) {
        for (half, twin) in [(diagonal, diagonal + 1), (diagonal + 1, diagonal)] {
            self.link(self.edges[half].previous, self.edges[twin].next);
            self.edges[half].removed = true;
        }
    }

    /// Whether the corner at the start of `edge` can be cut off its face.
    fn is_ear(&self, edge: usize) -> bool {
        let [a, b, c] = self.corner(edge);
        if turn(a, b, c) <= 0.0 {
            return false;
        }
        // A point within rounding of the cut blocks it too, or the rest of the face would be pinched.
        let slack = -1e-12 * a.distance_squared(c);
        let mut other = self.edges[self.edges[edge].next].next;
        while other != self.edges[edge].previous {
            let point = self.edges[other].start;
            if turn(c, a, point) >= slack && turn(a, b, point) >= 0.0 && turn(b, c, point) >= 0.0 {
                return false;
            }
            other = self.edges[other].next;
        }
        true
    }

    fn clip_ears(&mut self) -> Option<()> {
        let (mut edge, mut corners, mut misses) = (0, self.outline, 0);
        // Clipping changes only the two corners beside it, so each verdict is kept until then.
        let mut blocked = vec![false; 3 * self.outline];
        while corners > 3 {
            let HalfEdge { previous, next, .. } = self.edges[edge];
            if !blocked[edge] && self.is_ear(edge) {
                let diagonal = self.edges.len();
                self.edges.extend([self.edges[edge]; 2]);
                self.connect(diagonal, previous, next);
                blocked[next] = false;
                (edge, corners, misses) = (self.edges[next].next, corners - 1, 0);
                continue;
            }
            blocked[edge] = true;
            (edge, misses) = (next, misses + 1);
            // Before giving up, judge every corner afresh: rounding may have spoilt a kept verdict.
            if misses == corners {
                blocked.fill(false);
            } else if misses == 2 * corners {
                return None;
            }
        }
        Some(())
    }

    fn flip_thin_triangles(&mut self) {
        let mut suspects: Vec<usize> = self.diagonals().collect();
        // Exact arithmetic needs fewer flips than this; the bound keeps rounding from making them cycle.
        let mut flips_left = self.outline * self.outline;
        while let Some(diagonal) = suspects.pop().filter(|_| flips_left > 0) {
            let (near, far) = (self.edges[diagonal], self.edges[diagonal + 1]);
            let (a, b) = (near.start, far.start);
            let (left, right) = (self.edges[near.previous].start, self.edges[far.previous].start);
            // Delaunay's test: the two angles that face the diagonal add up to more than half a turn.
            let (cos_left, cos_right) = ((a - left).dot(b - left), (a - right).dot(b - right));
            let (x, y) = (cos_left * turn(b, a, right), cos_right * turn(a, b, left));
            if x + y < -1e-9 * (x.abs() + y.abs()) && turn(left, a, right) > 0.0 && turn(right, b, left) > 0.0 {
                self.disconnect(diagonal);
                self.connect(diagonal, near.previous, far.previous);
                flips_left -= 1;
                let around = [near.previous, near.next, far.previous, far.next].into_iter();
                let inner = around.filter_map(|half| half.checked_sub(self.outline));
                suspects.extend(inner.map(|offset| self.outline + offset / 2 * 2));
            }
        }
    }

    fn remove_needless_diagonals(&mut self) {
        let length = |diagonal: usize| self.edges[diagonal].start.distance_squared(self.edges[diagonal + 1].start);
        let mut longest_first: Vec<usize> = self.diagonals().collect();
        longest_first.sort_by(|&a, &b| length(b).total_cmp(&length(a)));
        for diagonal in longest_first {
            let stays_convex = |half: usize, twin: usize| {
                let [before, at, _] = self.corner(half);
                turn(before, at, self.corner(self.edges[twin].next)[2]) >= 0.0
            };
            if stays_convex(diagonal, diagonal + 1) && stays_convex(diagonal + 1, diagonal) {
                self.disconnect(diagonal);
            }
        }
    }

    fn into_faces(mut self) -> Vec<Vec<DVec2>> {
        let walk = |mut edge: usize| {
            let mut face = Vec::new();
            while !self.edges[edge].removed {
                self.edges[edge].removed = true;
                face.push(self.edges[edge].start);
                edge = self.edges[edge].next;
            }
            face
        };
        (0..3 * self.outline - 6).map(walk).filter(|face| !face.is_empty()).collect()
    }
}
