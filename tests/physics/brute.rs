//! Slow, plain geometry in `f64` that shares nothing with the engine's: distances between the edges of shapes.

use crate::kit::*;

/// All within `radius` of a point, a segment or a counter-clockwise polygon.
#[derive(Clone)]
pub struct Blob {
    pub corners: Vec<DVec2>,
    pub radius: f64,
}

impl Blob {
    pub fn point(at: DVec2) -> Self {
        Self { corners: vec![at], radius: 0.0 }
    }

    pub fn of(piece: Convex) -> Self {
        Self { corners: piece.vertices().map(DVec2::from).collect(), radius: piece.radius() }
    }

    pub fn moved(&self, by: DVec2) -> Self {
        Self { corners: self.corners.iter().map(|&corner| corner + by).collect(), radius: self.radius }
    }

    fn edges(&self) -> impl Iterator<Item = [DVec2; 2]> {
        (0..self.corners.len()).map(|i| [self.corners[i], self.corners[(i + 1) % self.corners.len()]])
    }

    fn holds(&self, point: DVec2) -> bool {
        self.corners.len() > 2 && self.edges().all(|[from, to]| (to - from).perp_dot(point - from) >= 0.0)
    }

    /// The distance between the two, or zero if they overlap.
    pub fn distance(&self, other: &Self) -> f64 {
        if self.holds(other.corners[0]) || other.holds(self.corners[0]) {
            return 0.0;
        }
        let cores = lowest(self.edges().flat_map(|a| other.edges().map(move |b| between_edges(a, b))));
        (cores - self.radius - other.radius).max(0.0)
    }

    /// The share of `travel` after which this comes within `margin` of `other`. No stride is longer than the distance.
    pub fn reaches(&self, other: &Self, travel: DVec2, margin: f64) -> Option<f64> {
        let (mut share, mut last) = (0.0, f64::INFINITY);
        while share <= 1.0 {
            let distance = self.moved(travel * share).distance(other);
            if distance <= margin {
                return Some(share);
            }
            // Between convex shapes, a distance that has begun to grow goes on growing.
            if distance > last {
                return None;
            }
            (share, last) = (share + distance / travel.length(), distance);
        }
        None
    }
}

fn between_edges(a: [DVec2; 2], b: [DVec2; 2]) -> f64 {
    let straddles = |[from, to]: [DVec2; 2], [p, q]: [DVec2; 2]| {
        (to - from).perp_dot(p - from) * (to - from).perp_dot(q - from) < 0.0
    };
    let to_edge = |point: DVec2, [from, to]: [DVec2; 2]| {
        let share = if from == to { 0.0 } else { (point - from).dot(to - from) / from.distance_squared(to) };
        point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
    };
    if straddles(a, b) && straddles(b, a) {
        return 0.0;
    }
    lowest([to_edge(a[0], b), to_edge(a[1], b), to_edge(b[0], a), to_edge(b[1], a)])
}
