//! What `--show` draws.

use jostle::{BodyKind, Scene};

use crate::drawing::{GRID, Svg, assert_near, ball, floor, scene};
use crate::sandbox::Sandbox;

/// Two balls, one on the other.
fn tower(show: &str) -> Svg {
    let sandbox = scene("", &[floor(10.0), ball(0.0, 1.0, ""), ball(0.0, 3.0, "")]);
    Svg::render(&sandbox, &format!("scene.json --steps 25 --show {show} {GRID}"))
}

#[test]
fn contacts_are_where_bodies_touch() {
    let mut heights: Vec<_> =
        tower("contacts").find("contacts", "circle").iter().map(|dot| dot.numbers(["cy"])[0].round() as u32).collect();
    heights.sort_unstable();
    assert_eq!(heights, [80, 100]);
}

#[test]
fn a_force_chain_is_as_wide_as_its_load() {
    let mut widths: Vec<_> =
        tower("forces").find("forces", "line").iter().map(|line| line.numbers(["stroke-width"])[0]).collect();
    widths.sort_by(f64::total_cmp);
    let [upper, also_upper, lower] = widths[..] else { panic!("{widths:?}") };
    assert_eq!(upper, also_upper);
    assert_near(lower / upper, 2.0, 0.1);
}

#[test]
fn the_contacts_of_one_body_differ_in_colour() {
    let svg = tower("colours");
    let lines = svg.find("colours", "line");
    let on_lower_ball: Vec<_> = lines.iter().filter(|line| line.numbers(["y2"])[0] > 80.0).collect();
    assert_eq!(on_lower_ball.len(), 2);
    assert_ne!(on_lower_ball[0].text("stroke"), on_lower_ball[1].text("stroke"));
}

#[test]
fn joints_show_unless_told_not_to() {
    let (sandbox, line) = (Sandbox::new(), "joint_grid --bodies 12 --steps 0");
    assert_eq!(Svg::render(&sandbox, line).find("joints", "circle").len(), 2 * 24);
    assert!(Svg::render(&sandbox, &format!("{line} --show none")).find("joints", "circle").is_empty());
}

#[test]
fn the_trees_boxes_nest_and_hold_every_awake_body() {
    let (mut world, ids) = Scene::builtin("gas", Some(3000)).unwrap().build().unwrap();
    for _ in 0..5 {
        world.step().unwrap();
    }
    let holds = |[low, high]: [[f64; 2]; 2], point: [f64; 2]| {
        (0..2).all(|axis| (low[axis]..=high[axis]).contains(&point[axis]))
    };
    let mut ancestors = Vec::new();
    for (depth, corners) in world.tree_boxes() {
        ancestors.truncate(depth);
        assert_eq!(ancestors.len(), depth);
        assert!(ancestors.iter().all(|&outer| corners.iter().all(|&corner| holds(outer, corner))));
        ancestors.push(corners);
    }
    let deepest = world.tree_boxes().map(|(depth, _)| depth).max().unwrap();
    let leaves: Vec<_> = world.tree_boxes().filter(|&(depth, _)| depth == deepest).collect();
    assert!(leaves.len() >= 3000 / 16);
    for body in ids.iter().map(|&id| world.body(id).unwrap()).filter(|body| body.kind() == BodyKind::Dynamic) {
        assert!(leaves.iter().any(|&(_, leaf)| holds(leaf, body.centre())));
    }
    let svg = Svg::render(&Sandbox::new(), "gas --bodies 3000 --steps 5 --show tree");
    assert_eq!(svg.find("tree", "line").len(), 4 * world.tree_boxes().count());
}
