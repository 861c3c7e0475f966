//! Cleans a polygon's outline and cuts it into convex hulls.

use arrayvec::ArrayVec;
use glam::{DVec2, Vec2};

use super::triangles::{convex_parts, turn};
use crate::Error;
use crate::limits::{MAX_HULL_VERTICES, MIN_SIZE};

/// Detail below this share of a polygon's extent would not survive rounding to `f32`.
const RESOLUTION: f64 = 1e-6;

/// Calls `emit` with the centroid of each convex part, and with its vertices about that centroid.
pub(super) fn split(vertices: &[[f64; 2]], mut emit: impl FnMut(DVec2, Vec<Vec2>)) -> Result<(), Error> {
    let no_area = || Error::invalid("", "the outline has no area");
    let mut ring = cleaned(vertices).ok_or_else(no_area)?;
    if area_and_centroid(&ring).0 < 0.0 {
        ring.reverse();
    }
    let mut hulls = 0;
    // A sliver that rounding flattens is left out: its neighbours cover it to within that rounding.
    let mut emit_part = |part: &[DVec2]| {
        if let Some((centroid, hull)) = rounded(part) {
            hulls += 1;
            emit(centroid, hull);
        }
    };
    if is_convex(&ring) {
        slices(&ring, &mut emit_part);
    } else {
        refuse_crossing(&ring)?;
        let parts = convex_parts(&ring).ok_or_else(|| Error::invalid("", "the outline all but touches itself"))?;
        parts.iter().for_each(|part| slices(part, &mut emit_part));
    }
    if hulls == 0 { Err(no_area()) } else { Ok(()) }
}

/// The outline without repeated and collinear points, or `None` if it all lies on one line.
fn cleaned(vertices: &[[f64; 2]]) -> Option<Vec<DVec2>> {
    let points = vertices.iter().copied().map(DVec2::from);
    let first = points.clone().next()?;
    let far = points.clone().max_by(|a, b| a.distance_squared(first).total_cmp(&b.distance_squared(first)))?;
    let extent = far.distance(first);
    let tolerance = (RESOLUTION * extent).min(MIN_SIZE / 2.0);
    if extent < MIN_SIZE || points.clone().all(|point| turn(first, far, point).abs() <= tolerance * extent) {
        return None;
    }
    let mut ring: Vec<DVec2> = points.collect();
    drop_corners(&mut ring, |a, b, c| {
        let on_the_way = (b - a).dot(c - b) > 0.0 && turn(a, b, c).abs() <= tolerance * a.distance(c);
        on_the_way || a.distance_squared(b) <= tolerance * tolerance
    });
    (ring.len() >= 3).then_some(ring)
}

/// Removes each corner that is `needless` between its neighbours, until none is or fewer than three remain.
fn drop_corners<T: Copy>(ring: &mut Vec<T>, needless: impl Fn(T, T, T) -> bool) {
    let (mut at, mut kept_in_a_row) = (0, 0);
    while ring.len() >= 3 && kept_in_a_row < ring.len() {
        let count = ring.len();
        let before = if at == 0 { count - 1 } else { at - 1 };
        let after = if at + 1 == count { 0 } else { at + 1 };
        if needless(ring[before], ring[at], ring[after]) {
            ring.remove(at);
            (at, kept_in_a_row) = (at.saturating_sub(1), 0);
        } else {
            (at, kept_in_a_row) = (after, kept_in_a_row + 1);
        }
    }
}

fn edges(ring: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> + Clone {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

/// The area is negative for a clockwise ring.
fn area_and_centroid(ring: &[DVec2]) -> (f64, DVec2) {
    let origin = ring[0];
    let (doubled, moment) = ring[1..].windows(2).fold((0.0, DVec2::ZERO), |(doubled, moment), edge| {
        let (a, b) = (edge[0] - origin, edge[1] - origin);
        (doubled + a.perp_dot(b), moment + (a + b) * a.perp_dot(b))
    });
    (doubled / 2.0, origin + moment / (3.0 * doubled))
}

/// Every corner turns left, and the ring goes round once: a pentagram turns left throughout, but has two low points.
fn is_convex(ring: &[DVec2]) -> bool {
    let mut corners = edges(ring).zip(ring.iter().cycle().skip(2));
    let low_points = corners.clone().filter(|((a, b), c)| b.y <= a.y && c.y > b.y).count();
    low_points == 1 && corners.all(|((a, b), &c)| turn(a, b, c) > 0.0)
}

fn refuse_crossing(ring: &[DVec2]) -> Result<(), Error> {
    let sides: Vec<_> = edges(ring).collect();
    for (index, &(a, b)) in sides.iter().enumerate() {
        // The first side is a neighbour of the last.
        let strangers = sides[..sides.len() - usize::from(index == 0)].iter().skip(index + 2);
        for &(c, d) in strangers {
            let boxes_meet = a.min(b).cmple(c.max(d)).all() && c.min(d).cmple(a.max(b)).all();
            if boxes_meet && turn(a, b, c) * turn(a, b, d) <= 0.0 && turn(c, d, a) * turn(c, d, b) <= 0.0 {
                let cause = format!("the outline crosses or touches itself: edge {a} to {b} meets edge {c} to {d}");
                return Err(Error::invalid("", cause));
            }
        }
    }
    Ok(())
}

/// Passes on a convex ring whole, or cut like a cake if it has too many vertices.
fn slices(ring: &[DVec2], emit: &mut impl FnMut(&[DVec2])) {
    if ring.len() <= MAX_HULL_VERTICES {
        return emit(ring);
    }
    let centre = area_and_centroid(ring).1;
    let slice_count = ring.len().div_ceil(MAX_HULL_VERTICES - 2).max(3);
    let max_vertices = ring.len().div_ceil(slice_count) + 2;
    let mut slice = vec![centre, ring[0]];
    for (a, b) in edges(ring) {
        let past_half_turn = turn(centre, slice[1], b) <= 0.0;
        if slice.len() == max_vertices || (slice.len() > 2 && past_half_turn) {
            emit(&slice);
            slice.truncate(1);
            slice.push(a);
        }
        slice.push(b);
    }
    emit(&slice);
}

/// A convex ring in `f32` about its centroid, without the corners that rounding has made flat.
///
/// The corners and the centroid go onto one grid. So their differences are exact, and the corners that are read back
/// make the same hull again.
fn rounded(ring: &[DVec2]) -> Option<(DVec2, Vec<Vec2>)> {
    let mut ring = ArrayVec::<_, MAX_HULL_VERTICES>::from_iter(ring.iter().copied());
    // Rounding can take the extent up to a power of two, where the grid is coarser.
    for _ in 0..2 {
        let grid = grid(&ring);
        ring.iter_mut().for_each(|point| *point = snapped(*point, grid));
    }
    let (area, centroid) = area_and_centroid(&ring);
    let centroid = snapped(centroid, grid(&ring));
    if area <= 0.0 {
        return None;
    }
    let mut hull: Vec<Vec2> = ring.iter().map(|&point| (point - centroid).as_vec2()).collect();
    drop_corners(&mut hull, |a, b, c| {
        let (into, out_of) = (b - a, c - b);
        into.perp_dot(out_of) <= RESOLUTION as f32 * into.dot(out_of).max(0.0)
    });
    (hull.len() >= 3).then_some((centroid, hull))
}

/// The finest spacing along each axis at which `f32` holds every difference between the points.
fn grid(points: &[DVec2]) -> DVec2 {
    let (low, high) =
        points.iter().fold((points[0], points[0]), |(low, high), &point| (low.min(point), high.max(point)));
    (high - low).map(|extent| libm::ldexp(1.0, libm::frexp(extent).1 - f32::MANTISSA_DIGITS as i32))
}

fn snapped(point: DVec2, grid: DVec2) -> DVec2 {
    (point / grid).map(libm::rint) * grid + 0.0
}
