//! Where bodies are drawn, and in which colour.

use jostle::Scene;

use crate::drawing::{BACKGROUND, GRID, Image, Svg, assert_near, ball, floor, scene};
use crate::sandbox::Sandbox;

const WEIGHTLESS: &str = r#""gravity": [0, 0]"#;
const AWAKE: [u8; 3] = [0xff, 0xa4, 0x5c];

#[test]
fn both_formats_put_a_body_where_it_is() {
    let sandbox = scene(WEIGHTLESS, &[ball(0.0, 5.0, r#", "velocity": [3, 0]"#)]);
    let line = format!("scene.json --steps 60 --colour sleep {GRID}");
    assert_eq!(
        Svg::render(&sandbox, &line).find("bodies", "circle")[0].numbers(["cx", "cy", "r"]),
        [130.0, 50.0, 10.0]
    );
    let image = Image::render(&sandbox, &line);
    assert_eq!([image.at(122, 50), image.at(130, 57)], [AWAKE; 2]);
    assert_eq!([image.at(118, 50), image.at(138, 58), image.at(130, 150)], [BACKGROUND; 3]);
}

#[test]
fn a_concave_body_keeps_its_notch_and_shows_no_seam() {
    let notched = r#"{ "shape": { "type": "polygon", "vertices": [[-4, -4], [4, -4], [4, 4], [0, 0], [-4, 4]] } }"#;
    let image = Image::render(&scene("", &[notched.into()]), &format!("scene.json --steps 0 --colour sleep {GRID}"));
    assert_eq!(image.at(100, 80), BACKGROUND);
    for (x, y) in (62..138).flat_map(|x| (102..138).map(move |y| (x, y))) {
        assert_near(image.at(x, y)[0].into(), AWAKE[0].into(), 20.0);
    }
}

#[test]
fn bodies_smaller_than_a_pixel_cover_their_true_area() {
    let line = "pyramid --bodies 5000 --steps 0 --colour sleep --bare --size 200x200 --frame -125,1,275,401";
    // All rows of boxes but the lowest show, at half a pixel to the metre.
    assert_near(Image::render(&Sandbox::new(), line).covered(AWAKE), (5050.0 - 100.0) / 4.0, 25.0);
}

#[test]
fn speed_runs_along_the_legend() {
    let bodies = [ball(0.0, 0.0, ""), ball(3.0, 0.0, r#", "velocity": [0, 4]"#)];
    let svg = Svg::render(&scene(WEIGHTLESS, &bodies), "scene.json --steps 0");
    let (balls, swatches) = (svg.find("bodies", "circle"), svg.find("caption", "polygon"));
    assert_eq!(balls[0].text("fill"), swatches[2].text("fill"), "the first swatch follows the two bands");
    assert_eq!(balls[1].text("fill"), swatches.last().unwrap().text("fill"));
    assert!(svg.0.contains(">4 m/s<"));
}

#[test]
fn pressure_is_that_of_the_load() {
    // A ball of density 1 that rests on a floor bears its weight at its radius: p = g r / 2 = 5.
    let sandbox = scene("", &[floor(10.0), ball(0.0, 1.0, "")]);
    let svg = Svg::render(&sandbox, "scene.json --steps 20 --colour pressure --scale-top 9.7");
    assert_eq!(svg.find("bodies", "circle")[0].text("fill"), svg.find("caption", "polygon")[2 + 16].text("fill"));
    assert!(svg.0.contains(">9.7 N/m<"));
}

#[test]
fn a_sleeper_changes_colour() {
    let sandbox = scene("", &[floor(10.0), ball(0.0, 1.0, "")]);
    let colour =
        |steps| Image::render(&sandbox, &format!("scene.json --steps {steps} --colour sleep {GRID}")).at(97, 87);
    assert_eq!([colour(1), colour(200)], [AWAKE, [0x4a, 0x62, 0xc4]]);
}

#[test]
fn neither_a_vast_floor_nor_a_stray_spoils_the_frame() {
    let mut bodies: Vec<_> = (0..40).map(|index| ball(2.0 * f64::from(index), 1.0, "")).collect();
    bodies.extend([floor(1e5), ball(0.0, -1e4, "")]);
    let svg = Svg::render(&scene("", &bodies), "scene.json --steps 0 --size 1000x300");
    let balls = svg.find("bodies", "circle");
    assert_eq!(balls.len(), 40);
    assert!(balls.iter().map(|ball| ball.numbers(["cx", "r"])).all(|[x, r]| r > 7.0 && (r..1000.0 - r).contains(&x)));
    assert_eq!(svg.find("scenery", "polygon").len(), 1);
}

#[test]
fn a_planet_has_its_surface_in_the_right_place() {
    let shapes = [
        r#"{ "type": "circle", "radius": 5e5 }"#,
        r#"{ "type": "capsule", "length": 1e6, "radius": 5e5 }"#,
        r#"{ "type": "box", "width": 1e6, "height": 1e6 }"#,
    ];
    for shape in shapes {
        let sandbox = scene("", &[format!(r#"{{ "type": "static", "position": [0, -5e5], "shape": {shape} }}"#)]);
        let image = Image::render(&sandbox, "scene.json --steps 0 --bare --size 200x200 --frame -0.5,-0.25,0.5,0.75");
        assert_near(image.covered([0x3a, 0x43, 0x57]), 200.0 * 50.0, 100.0);
    }
}

#[test]
fn a_body_on_a_wrapped_edge_shows_on_both_sides() {
    let sandbox = scene(r#""wrap_x": [-8, 8]"#, &[ball(7.5, 0.0, ""), ball(0.0, 0.0, "")]);
    let svg = Svg::render(&sandbox, &format!("scene.json --steps 0 {GRID}"));
    let places: Vec<_> = svg.find("bodies", "circle").iter().map(|ball| ball.numbers(["cx"])[0]).collect();
    assert_eq!(places, [175.0, 15.0, 100.0]);
}

#[test]
fn every_builtin_scene_is_framed_whole_on_any_thread_count() {
    let sandbox = Sandbox::new();
    for builtin in Scene::builtins() {
        let line = format!("{} --bodies 200 --steps 5 --bare --size 400", builtin.name);
        let image = Image::render(&sandbox, &format!("{line} --threads 1"));
        let rows: Vec<_> = image.pixels.chunks(image.width).collect();
        let sides = rows.iter().flat_map(|row| [&row[0], &row[image.width - 1]]);
        assert!(sides.chain(rows[0]).chain(rows[rows.len() - 1]).all(|&pixel| pixel == BACKGROUND), "{line}");
        assert!(image.pixels.iter().filter(|&&pixel| pixel != BACKGROUND).count() > image.pixels.len() / 10, "{line}");
        assert!(image.pixels == Image::render(&sandbox, &format!("{line} --threads 2")).pixels, "{line}");
    }
}
