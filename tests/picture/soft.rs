//! Squash, stretch and crosshairs.

use crate::drawing::{GRID, Svg, assert_near, ball, floor, scene};

/// The short and long half-axis and the short one's direction, in degrees from 0 to 180, of each squashed ball.
fn ellipses(bodies: &[String]) -> Vec<[f64; 3]> {
    let sandbox = scene(r#""model": "soft", "gravity": [0, 0]"#, bodies);
    let svg = Svg::render(&sandbox, &format!("scene.json --steps 0 {GRID}"));
    let ellipses = svg.find("bodies", "ellipse").into_iter().map(|ellipse| {
        let [short, long] = ellipse.numbers(["rx", "ry"]);
        assert_near(short * long, 100.0, 0.2);
        let turn: f64 = ellipse.text("transform").split(['(', ' ']).nth(1).unwrap().parse().unwrap();
        [short, long, turn.rem_euclid(180.0)]
    });
    ellipses.collect()
}

#[test]
fn two_balls_flatten_along_their_contact_until_they_just_touch() {
    // They are 1.6 apart, on a line that rises by 3 in 4. The picture's y points down.
    assert_eq!(ellipses(&[ball(0.0, 0.0, ""), ball(1.28, 0.96, "")]), [[8.0, 12.5, 180.0 - 36.87]; 2]);
}

#[test]
fn a_ball_flattens_against_a_wall() {
    assert_eq!(ellipses(&[floor(10.0), ball(2.0, 0.5, "")]), [[5.0, 20.0, 90.0]]);
}

#[test]
fn a_ball_between_two_others_is_no_flatter_than_it_need_be() {
    assert_eq!(ellipses(&[-1.6, 0.0, 1.6].map(|x| ball(x, 0.0, ""))), [[8.0, 12.5, 0.0]; 3]);
}

#[test]
fn a_free_ball_is_round_with_crosshairs_on_its_centre() {
    let svg = Svg::render(&scene(r#""model": "soft""#, &[ball(2.0, 3.0, "")]), &format!("scene.json --steps 0 {GRID}"));
    assert_eq!(svg.find("bodies", "circle").len(), 1);
    let hairs: Vec<_> = svg.find("bodies", "line").iter().map(|line| line.numbers(["x1", "y1", "x2", "y2"])).collect();
    assert_eq!(hairs, [[117.0, 70.0, 123.0, 70.0], [120.0, 67.0, 120.0, 73.0]]);
}
