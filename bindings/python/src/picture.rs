//! A world as an SVG picture, for notebooks.

use std::collections::BTreeSet;
use std::fmt::Write;

use jostle::{BodyKind, BodyRef, Convex, World};

/// The longer side, in pixels.
const SIZE: f64 = 560.0;
/// A body that is smaller than so many pixels is only a dot of that size. That keeps a picture of millions small.
const DOT: f64 = 4.0;
/// Static, kinematic, asleep and awake, from the back to the front.
const COLOURS: [&str; 4] = ["#8b929c", "#c58a3a", "#8fa8c8", "#2f74d0"];

type Bounds = [[f64; 2]; 2];

fn layer(body: BodyRef<'_>) -> usize {
    match body.kind() {
        BodyKind::Static => 0,
        BodyKind::Kinematic => 1,
        BodyKind::Dynamic => 3 - usize::from(body.is_asleep()),
    }
}

fn bounds<'a>(pieces: impl Iterator<Item = Convex<'a>>) -> Option<Bounds> {
    let corners = pieces.flat_map(|piece| {
        piece.vertices().map(move |at| [-1.0, 1.0].map(|side| at.map(|at| at + side * piece.radius())))
    });
    corners.reduce(|[low, high], [min, max]| {
        [[low[0].min(min[0]), low[1].min(min[1])], [high[0].max(max[0]), high[1].max(max[1])]]
    })
}

fn longer_side([low, high]: Bounds) -> f64 {
    (high[0] - low[0]).max(high[1] - low[1])
}

/// All the bodies, as far as they lie near those that can move.
fn frame(world: &World) -> Bounds {
    let all = bounds(bodies(world).flat_map(BodyRef::pieces)).unwrap_or([[-1.0; 2], [1.0; 2]]);
    let moving = bounds(bodies(world).filter(|&body| layer(body) > 0).flat_map(BodyRef::pieces)).unwrap_or(all);
    let room = 3.0 * longer_side(moving);
    let near = [
        [0, 1].map(|axis| all[0][axis].max(moving[0][axis] - room)),
        [0, 1].map(|axis| all[1][axis].min(moving[1][axis] + room)),
    ];
    let margin = 0.03 * longer_side(near);
    [near[0].map(|low| low - margin), near[1].map(|high| high + margin)]
}

fn bodies(world: &World) -> impl Iterator<Item = BodyRef<'_>> {
    world.bodies().flat_map(|id| world.body(id)).filter(|body| body.is_enabled())
}

pub fn svg(world: &World) -> String {
    let [low, high] = frame(world);
    let scale = SIZE / longer_side([low, high]);
    let pixel = |[x, y]: [f64; 2]| [(x - low[0]) * scale, (high[1] - y) * scale];
    let mut layers = COLOURS.map(|_| (String::new(), BTreeSet::new()));
    for body in bodies(world) {
        let (shapes, dots) = &mut layers[layer(body)];
        if bounds(body.pieces()).is_some_and(|bounds| longer_side(bounds) * scale < DOT) {
            dots.insert(pixel(body.centre()).map(|at| (at / DOT).floor() as i64));
            continue;
        }
        for piece in body.pieces() {
            let corners = String::from_iter(piece.vertices().map(pixel).map(|[x, y]| format!(" {x:.1},{y:.1}")));
            let (width, opacity) =
                ((2.0 * piece.radius() * scale).max(1.0), if piece.is_sensor() { 0.25 } else { 0.85 });
            let _ = write!(shapes, r#"<path d="M{corners}Z" stroke-width="{width:.1}" opacity="{opacity}"/>"#);
        }
    }
    let [width, height] = pixel([high[0], low[1]]);
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" stroke-linecap="round" stroke-linejoin="round">"#
    );
    for (colour, (shapes, dots)) in COLOURS.into_iter().zip(layers) {
        let dots = String::from_iter(
            dots.into_iter().map(|cell| cell.map(|at| (at as f64 + 0.5) * DOT)).map(|[x, y]| format!("M{x},{y}Z")),
        );
        let _ =
            write!(svg, r#"<g fill="{colour}" stroke="{colour}">{shapes}<path d="{dots}" stroke-width="{DOT}"/></g>"#);
    }
    svg + "</svg>"
}
