//! Reads pictures back.

use std::fs::File;
use std::io::BufReader;

use crate::sandbox::Sandbox;

/// Ten pixels to the metre, with the origin in the middle, at pixel (100, 100).
pub const GRID: &str = "--bare --size 200x200 --frame -10,-10,10,10";
pub const BACKGROUND: [u8; 3] = [0x0f, 0x13, 0x1c];

pub struct Image {
    pub width: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    pub fn render(sandbox: &Sandbox, line: &str) -> Self {
        sandbox.succeeds(&format!("render {line} -o out.png"));
        let file = BufReader::new(File::open(sandbox.path("out.png")).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width as usize;
        Self { width, pixels: bytes.as_chunks().0.into() }
    }

    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }

    /// The area covered, in pixels, if all is drawn in `colour`.
    pub fn covered(&self, colour: [u8; 3]) -> f64 {
        let red = |pixel: &[u8; 3]| f64::from(pixel[0]) - f64::from(BACKGROUND[0]);
        self.pixels.iter().map(red).sum::<f64>() / red(&colour)
    }
}

pub struct Svg(pub String);

impl Svg {
    pub fn render(sandbox: &Sandbox, line: &str) -> Self {
        Self(sandbox.succeeds(&format!("render {line} --format svg -o -")))
    }

    /// The elements of one kind in one layer.
    pub fn find(&self, layer: &str, tag: &str) -> Vec<Element<'_>> {
        let lines = self.0.lines().skip_while(|line| *line != format!("<g id='{layer}'>"));
        let lines = lines.take_while(|line| *line != "</g>");
        lines.filter(|line| line.starts_with(&format!("<{tag} "))).map(Element).collect()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Element<'a>(&'a str);

impl<'a> Element<'a> {
    pub fn text(self, attribute: &str) -> &'a str {
        self.0.split_once(&format!(" {attribute}='")).unwrap().1.split_once('\'').unwrap().0
    }

    pub fn numbers<const N: usize>(self, attributes: [&str; N]) -> [f64; N] {
        attributes.map(|attribute| self.text(attribute).parse().unwrap())
    }
}

pub fn ball(x: f64, y: f64, more: &str) -> String {
    format!(r#"{{ "position": [{x}, {y}], "shape": {{ "type": "circle", "radius": 1 }} {more} }}"#)
}

/// Its top is at a height of zero.
pub fn floor(width: f64) -> String {
    format!(
        r#"{{ "type": "static", "position": [0, -1], "shape": {{ "type": "box", "width": {width}, "height": 2 }} }}"#
    )
}

/// A sandbox with `scene.json` in it.
pub fn scene(world: &str, bodies: &[String]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("scene.json", format!(r#"{{ "world": {{ {world} }}, "bodies": [{}] }}"#, bodies.join(",")));
    sandbox
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, slack: f64) {
    assert!((value - expected).abs() <= slack, "{value} is not within {slack} of {expected}");
}
