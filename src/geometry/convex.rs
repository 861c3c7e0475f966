//! Convex shapes in lanes. Every shape is a outline swollen by a radius: a point, a rectangle, or a polygon.

use arrayvec::ArrayVec;
use glam::Vec2;

use crate::limits::MAX_HULL_VERTICES;
use crate::paged::Paged;
use crate::simd::{Float, Indices, Lanes, Row, V2};

/// The kind of a outline, in order of rising cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Family {
    /// A point: a circle.
    Circle,
    /// A rectangle, perhaps of no height: a box, a capsule or a segment.
    RoundedBox,
    /// A convex polygon.
    Hull,
}

/// The corners of all polygons. A row is a vertex and the outward normal of the edge that follows it.
///
/// A polygon is named by a key: its first row times 64, plus its length.
#[derive(Clone)]
pub(crate) struct Hulls {
    pub rows: Paged<Row>,
    /// For each length, the key of the first free run, whose first row names the next. Zero ends a list.
    pub free: [u32; MAX_HULL_VERTICES + 1],
}

impl Default for Hulls {
    fn default() -> Self {
        let square = [[1., -1., 1., 0.], [1., 1., 0., 1.], [-1., 1., -1., 0.], [-1., -1., 0., -1.]];
        Self { rows: Vec::from(square).into(), free: [0; _] }
    }
}

impl Hulls {
    /// The square from -1 to 1. Scaled by its half extents, it lets a rectangle meet a polygon.
    pub const SQUARE: u32 = 4;
    /// Rows that keys can name.
    pub const CAPACITY: usize = 1 << 26;

    pub fn span(key: u32) -> std::ops::Range<usize> {
        let first = (key >> 6) as usize;
        first..first + (key & 63) as usize
    }

    pub fn get(&self, key: u32) -> &[Row] {
        &self.rows[Self::span(key)]
    }

    pub fn insert(&mut self, vertices: &[Vec2]) -> u32 {
        let len = vertices.len();
        let mut key = self.free[len];
        if key == 0 {
            key = (self.rows.len() << 6 | len) as u32;
            self.rows.resize(self.rows.len() + len, [0.0; 4]);
        }
        let rows = &mut self.rows[Self::span(key)];
        self.free[len] = rows[0][0].to_bits();
        for (i, row) in rows.iter_mut().enumerate() {
            let (from, to) = (vertices[i], vertices[(i + 1) % len]);
            let normal = (from.as_dvec2() - to.as_dvec2()).perp().normalize_or_zero().as_vec2();
            *row = [from.x, from.y, normal.x, normal.y];
        }
        key
    }

    /// Copies another's rows to the end.
    #[inline]
    pub fn append(&mut self, rows: &[Row]) -> u32 {
        let key = (self.rows.len() << 6 | rows.len()) as u32;
        self.rows.extend(rows.iter().copied());
        key
    }

    pub fn remove(&mut self, key: u32) {
        if key != Self::SQUARE {
            let span = Self::span(key);
            self.rows[span.start][0] = f32::from_bits(std::mem::replace(&mut self.free[span.len()], key));
        }
    }
}

/// The ends of an edge, counter-clockwise around its shape.
pub(crate) type Edge<F> = [V2<F>; 2];

/// Rectangles about the origin, by their half extents.
#[derive(Clone, Copy)]
pub(crate) struct RoundedBox<F>(pub V2<F>);

impl<F: Float> RoundedBox<F> {
    /// Half the size of the box around the rectangle, once turned.
    #[inline(always)]
    pub fn extent(self, turn: V2<F>) -> V2<F> {
        let turn = turn.abs();
        V2::new(turn.dot(self.0), V2::new(turn.y, turn.x).dot(self.0))
    }
}

/// Polygons about the origin. Past its last corner a lane repeats its first, which changes no result.
pub(crate) struct Corners<F> {
    vertex: ArrayVec<V2<F>, { MAX_HULL_VERTICES + 1 }>,
    normal: ArrayVec<V2<F>, MAX_HULL_VERTICES>,
}

/// The rows of each lane's corner number `corner`.
#[inline(always)]
fn corner_rows(keys: &Indices, corner: u32) -> Indices {
    let mut rows = *keys;
    for row in &mut rows {
        *row = (*row >> 6) + if corner < *row & 63 { corner } else { 0 };
    }
    rows
}

#[inline(always)]
fn max_corners<L: Lanes>(keys: &Indices) -> u32 {
    keys[..L::WIDTH].iter().fold(0, |max, key| max.max(key & 63)).min(MAX_HULL_VERTICES as u32)
}

impl<F: Float> Corners<F> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { vertex: ArrayVec::new(), normal: ArrayVec::new() }
    }

    /// Loads the polygons that the first lanes of `keys` name.
    #[inline(always)]
    pub fn load<L: Lanes<F = F>>(&mut self, l: L, hulls: &[Row], keys: &Indices, scale: V2<F>) {
        self.vertex.clear();
        self.normal.clear();
        for corner in 0..max_corners::<L>(keys) {
            let [x, y, nx, ny] = l.gather(hulls, 0, &corner_rows(keys, corner), 0);
            self.vertex.push(V2::new(x * scale.x, y * scale.y));
            self.normal.push(V2::new(nx, ny));
        }
        self.vertex.push(self.vertex[0]);
    }

    /// The least height of any vertex along `direction`.
    #[inline(always)]
    fn lowest(&self, direction: V2<F>) -> F {
        let mut lowest = self.vertex[0].dot(direction);
        for vertex in self.vertex.iter().take(self.normal.len()).skip(1) {
            lowest = vertex.dot(direction).min(lowest);
        }
        lowest
    }
}

/// The lower and upper corners of the boxes around the polygons that `keys` name, once turned.
#[inline(always)]
pub(crate) fn hull_extent<L: Lanes>(l: L, hulls: &[Row], keys: &Indices, turn: V2<L::F>) -> [V2<L::F>; 2] {
    let (mut low, mut high) = (V2::both(l.splat(f32::MAX)), V2::both(l.splat(f32::MIN)));
    for corner in 0..max_corners::<L>(keys) {
        let [x, y, ..] = l.gather(hulls, 0, &corner_rows(keys, corner), 0);
        let vertex = V2::new(x, y).rotate(turn);
        (low, high) = (vertex.min(low), vertex.max(high));
    }
    [low, high]
}

/// A outline with faces.
pub(crate) trait Polygonal<F: Float> {
    /// How many faces may look at another shape.
    fn faces(&self) -> usize;
    /// The normal of a face, and the face's height along it. A rectangle offers the two that look at `toward`.
    fn face(&self, number: usize, toward: V2<F>) -> (V2<F>, F);
    /// How far the outline reaches against `direction`.
    fn depth(&self, direction: V2<F>) -> F;
    /// The edge whose normal is nearest to `direction`.
    fn edge(&self, direction: V2<F>) -> Edge<F>;
}

impl<F: Float> Polygonal<F> for RoundedBox<F> {
    #[inline(always)]
    fn faces(&self) -> usize {
        2
    }

    #[inline(always)]
    fn face(&self, number: usize, toward: V2<F>) -> (V2<F>, F) {
        let (zero, one) = (toward.x.all(0.0), toward.x.all(1.0));
        if number == 0 {
            (V2::new(zero, one.negated_if(toward.y.negative())), self.0.y)
        } else {
            (V2::new(one.negated_if(toward.x.negative()), zero), self.0.x)
        }
    }

    #[inline(always)]
    fn depth(&self, direction: V2<F>) -> F {
        direction.abs().dot(self.0)
    }

    #[inline(always)]
    fn edge(&self, direction: V2<F>) -> Edge<F> {
        let Self(half) = *self;
        let sideways = direction.x.abs().above(direction.y.abs());
        let backward = F::select(sideways, direction.x, direction.y).negative();
        let from = V2::new(half.x, half.y.negated_if(sideways));
        let to = V2::new(half.x.negated_if(!sideways), half.y);
        [from.negated_if(backward), to.negated_if(backward)]
    }
}

impl<F: Float> Polygonal<F> for Corners<F> {
    #[inline(always)]
    fn faces(&self) -> usize {
        self.normal.len()
    }

    #[inline(always)]
    fn face(&self, number: usize, _: V2<F>) -> (V2<F>, F) {
        (self.normal[number], self.normal[number].dot(self.vertex[number]))
    }

    #[inline(always)]
    fn depth(&self, direction: V2<F>) -> F {
        -self.lowest(direction)
    }

    #[inline(always)]
    fn edge(&self, direction: V2<F>) -> Edge<F> {
        let (mut best, mut edge) = (self.normal[0].dot(direction), [self.vertex[0], self.vertex[1]]);
        for (normal, ends) in self.normal.iter().zip(self.vertex.windows(2)).skip(1) {
            let alignment = normal.dot(direction);
            let better = alignment.above(best);
            best = alignment.max(best);
            edge = [V2::select(better, ends[0], edge[0]), V2::select(better, ends[1], edge[1])];
        }
        edge
    }
}
