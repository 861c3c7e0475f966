//! GIF.

use std::fs::File;

use crate::drawing::{BACKGROUND, GRID, Image, assert_near, ball, floor, scene};
use crate::sandbox::Sandbox;

/// Each frame as it shows on the screen, and its delay.
fn play(sandbox: &Sandbox, line: &str) -> Vec<(Image, u16)> {
    sandbox.succeeds(&format!("render {line} -o out.gif"));
    let mut decoder = gif::Decoder::new(File::open(sandbox.path("out.gif")).unwrap()).unwrap();
    let palette: Vec<[u8; 3]> = decoder.global_palette().unwrap().as_chunks().0.into();
    let width = usize::from(decoder.width());
    let (mut screen, mut frames) = (vec![[255, 0, 255]; width * usize::from(decoder.height())], Vec::new());
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        assert_eq!(frame.dispose, gif::DisposalMethod::Keep);
        for (pixel, &index) in screen.iter_mut().zip(&*frame.buffer).filter(|(_, i)| Some(**i) != frame.transparent) {
            *pixel = palette[usize::from(index)];
        }
        frames.push((Image { width, pixels: screen.clone() }, frame.delay));
    }
    frames
}

#[test]
fn each_frame_is_the_still_of_its_step() {
    let sandbox = scene("", &[floor(16.0), ball(-5.0, 1.0, r#", "velocity": [8, 0]"#)]);
    let looks = format!("--scale-top 10 --show contacts {GRID}");
    let frames = play(&sandbox, &format!("scene.json --from 10 --steps 55 --every 20 {looks}"));
    assert_eq!(frames.len(), 4);
    for ((frame, _), step) in frames.iter().zip([10, 30, 50, 55]) {
        let still = Image::render(&sandbox, &format!("scene.json --steps {step} {looks}"));
        let errors = still.pixels.iter().zip(&frame.pixels).map(|(a, b)| (0..3).map(|k| a[k].abs_diff(b[k])).max());
        assert!(errors.clone().flatten().max() < Some(100), "step {step}");
        assert!(errors.filter(|&error| error != Some(0)).count() < 600, "only edges may differ, at step {step}");
    }
}

#[test]
fn it_plays_in_real_time_and_keeps_the_whole_flight_in_sight() {
    let frames =
        play(&scene("", &[ball(0.0, 0.0, r#", "velocity": [9, 9]"#)]), "scene.json --steps 120 --bare --size 200");
    assert_eq!(frames.len(), 61);
    assert_eq!(frames[..60].iter().map(|(_, delay)| delay).sum::<u16>(), 200);
    let area = |(frame, _): &(Image, u16)| frame.pixels.iter().filter(|&&pixel| pixel != BACKGROUND).count() as f64;
    assert!(area(&frames[0]) > 100.0);
    for frame in &frames {
        assert_near(area(frame) / area(&frames[0]), 1.0, 0.1);
    }
}

#[test]
fn a_long_run_makes_a_short_film() {
    assert_eq!(play(&Sandbox::new(), "drop.json --steps 6000 --size 128x128").len(), 301);
}
