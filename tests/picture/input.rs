//! Bad arguments and odd scenes.

use crate::drawing::{ball, floor, scene};
use crate::sandbox::{DROP, Sandbox};

#[test]
fn bad_arguments_are_named_and_write_nothing() {
    let sandbox = Sandbox::new();
    let cases = [
        ("render drop.json -o out.jpg", "must end in .png, .svg or .gif"),
        ("render drop.json -o out.png --every 2", "--every is for an animation"),
        ("render drop.json -o out.gif --from 30 --steps 20", "--from 30: the last step is 20"),
        ("render drop.json -o out.gif --fps 0", "--fps"),
        ("render drop.json -o out.png --size 0x10", "each side from 128 to 8192"),
        ("render drop.json -o out.png --frame 0,0,nan,1", "must exceed"),
        ("render drop.json -o out.png --frame 0,0,1", "four numbers"),
        ("render drop.json -o out.png --scale-top -1", "above 0"),
        ("render drop.json -o out.png --colour sleep --scale-top 1", "--scale-top is for"),
        ("render drop.json -o out.png --show everything", "forces"),
        ("render drop.json -o drop.json --format svg", "overwrite the input"),
        ("view drop.json -o drop.json", "overwrite the input"),
        ("view drop.json -o out.html --max-mb 0.01", "from 0.2 to 400"),
        ("view missing -o out.html", "no such file or built-in scene"),
    ];
    for (line, message) in cases {
        sandbox.fails(line, 2, message);
    }
    sandbox.fails("render drop.json --steps 1e12 -o missing/out.png", 1, "cannot write missing/out.png");
    assert_eq!(sandbox.files(), ["drop.json"]);
    assert_eq!(sandbox.read("drop.json"), DROP);
}

#[test]
fn odd_scenes_and_frames_give_sound_pictures() {
    let speck = r#"{ "position": [9e8, -9e8], "shape": { "type": "circle", "radius": 1e-5 } }"#.to_owned();
    let scenes = [
        scene("", &[]),
        scene("", &[floor(1e6)]),
        scene("", std::slice::from_ref(&speck)),
        scene("", &[speck, floor(1e6), ball(0.0, 1.0, r#", "velocity": [1e6, 0]"#)]),
        scene(r#""model": "soft", "wrap_x": [-9, 9], "wrap_y": [-9, 9]"#, &[ball(0.0, 0.0, ""), ball(0.0, 0.0, "")]),
    ];
    for sandbox in scenes {
        for frame in ["", "--frame 0,-1e-6,1e-6,1e-6", "--frame -4e11,-1,4e11,1"] {
            let line =
                format!("render scene.json --steps 2 --size 128x128 --show tree,forces,colours,contacts {frame}");
            sandbox.succeeds(&format!("{line} -o out.png"));
            sandbox.succeeds(&format!("{line} -o out.gif"));
            let svg = sandbox.succeeds(&format!("{line} --format svg -o -"));
            assert!(svg.ends_with("</svg>\n") && !svg.contains("NaN") && !svg.contains("inf"), "{svg}");
        }
    }
}
