//! What the SVG charts of `bench` and `profile` are made of.

use crate::markup::escape;

/// Okabe and Ito's palette, which colour-blind readers can tell apart, and three more.
pub const COLOURS: [&str; 10] =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#332288", "#8c6d31", "#555555"];

/// Begins a picture with a white ground.
pub fn open(width: f64, height: f64) -> String {
    let tag = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='0 0 {width} {height}' \
         font-family='sans-serif' font-size='13'>\n"
    );
    tag + &rectangle([0.0, 0.0, width, height], "#ffffff")
}

/// Numbered lines from zero to `longest`, with `scale` pixels to the unit.
pub fn axis([left, top, bottom]: [f64; 3], longest: f64, scale: f64) -> String {
    let decade = 10f64.powf((longest / 8.0).log10().floor());
    let spacing = decade * [1.0, 2.0, 5.0].into_iter().find(|step| longest <= 8.0 * step * decade).unwrap_or(10.0);
    let (decimals, mut svg) = ((-spacing.log10()).ceil().max(0.0) as usize, String::new());
    for tick in (0..=(longest / spacing) as u32).map(|index| f64::from(index) * spacing) {
        let x = left + tick * scale;
        svg += &rectangle([x - 0.5, top - 4.0, 1.0, bottom - top + 8.0], "#dddddd");
        svg += &label([x, bottom + 19.0], "text-anchor='middle'", &format!("{tick:.decimals$}"));
    }
    svg
}

/// An entry of a legend.
pub fn key([x, y]: [f64; 2], colour: &str, name: &str) -> String {
    rectangle([x, y - 11.0, 12.0, 12.0], colour) + &label([x + 17.0, y], "", name)
}

pub fn rectangle([x, y, width, height]: [f64; 4], colour: &str) -> String {
    format!("<rect x='{x:.1}' y='{y:.1}' width='{width:.1}' height='{height:.1}' fill='{colour}'/>\n")
}

pub fn label([x, y]: [f64; 2], attributes: &str, text: &str) -> String {
    let text = escape(text);
    format!("<text x='{x:.1}' y='{y:.1}' {attributes}>{text}</text>\n")
}
