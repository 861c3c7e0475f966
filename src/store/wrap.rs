//! Edges that wrap around.

use glam::{DVec2, IVec2, Vec2};

use crate::Settings;
use crate::simd::Column;

/// The periodic cell. An axis that does not wrap has a period of zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Wrap {
    pub low: DVec2,
    pub period: DVec2,
    /// Under shear: how far the cell above lies along x, and its speed.
    pub offset: f64,
    pub slide: f64,
}

/// One of the cell's eight neighbours, or the cell itself.
pub(crate) type Image = IVec2;

/// The cell, then one of each two opposite neighbours, then the other four.
const IMAGES: [[i32; 2]; 9] = [[0, 0], [1, 0], [0, 1], [1, 1], [1, -1], [-1, 0], [0, -1], [-1, -1], [-1, 1]];

impl Wrap {
    pub fn new(settings: &Settings) -> Self {
        let ([low_x, high_x], [low_y, high_y]) =
            (settings.wrap_x.unwrap_or_default(), settings.wrap_y.unwrap_or_default());
        let (low, period) = (DVec2::new(low_x, low_y), DVec2::new(high_x - low_x, high_y - low_y));
        Self { low, period, offset: 0.0, slide: settings.shear_rate * period.y }
    }

    #[inline(always)]
    pub fn is_on(self) -> bool {
        self.period != DVec2::ZERO
    }

    pub fn images(self) -> impl Iterator<Item = Image> {
        self.among(&IMAGES)
    }

    /// Enough images to see each pair of moving colliders once.
    pub fn forward_images(self) -> impl Iterator<Item = Image> {
        self.among(&IMAGES[..5])
    }

    fn among(self, images: &'static [[i32; 2]]) -> impl Iterator<Item = Image> {
        let exists = move |&[x, y]: &[i32; 2]| (x == 0 || self.period.x > 0.0) && (y == 0 || self.period.y > 0.0);
        images.iter().copied().take(if self.is_on() { images.len() } else { 1 }).filter(exists).map(Image::from)
    }

    #[inline(always)]
    pub fn shift(self, image: Image) -> DVec2 {
        self.period * image.as_dvec2() + DVec2::X * (self.offset * f64::from(image.y))
    }

    #[inline(always)]
    pub fn box_shift(self, image: Image) -> Vec2 {
        self.shift(image).as_vec2()
    }

    /// Shifts by lane, as the nearest `f32` and what that leaves.
    #[inline(always)]
    pub fn split_shifts(shifts: impl Iterator<Item = (usize, DVec2)>) -> [[Column; 2]; 2] {
        let [mut coarse, mut fine] = [[Column::default(); 2]; 2];
        for (lane, shift) in shifts {
            [coarse[0].0[lane], coarse[1].0[lane]] = shift.as_vec2().into();
            [fine[0].0[lane], fine[1].0[lane]] = (shift - shift.as_vec2().as_dvec2()).as_vec2().into();
        }
        [coarse, fine]
    }

    /// The same place, inside the cell.
    pub fn inside(self, point: DVec2) -> DVec2 {
        point - self.periods(point - self.low, libm::floor)
    }

    /// The shortest vector that joins the same two places.
    pub fn shortest(self, apart: DVec2) -> DVec2 {
        if self.is_on() { apart - self.periods(apart, libm::round) } else { apart }
    }

    /// How many cells up a point is that lies so far above the lower edge.
    pub fn rows_above(self, height: f64) -> f64 {
        count(height, self.period.y, libm::floor)
    }

    fn periods(self, length: DVec2, whole: fn(f64) -> f64) -> DVec2 {
        let rows = count(length.y, self.period.y, whole);
        let columns = count(length.x - rows * self.offset, self.period.x, whole);
        DVec2::new(columns * self.period.x + rows * self.offset, rows * self.period.y)
    }
}

fn count(length: f64, period: f64, whole: fn(f64) -> f64) -> f64 {
    if period > 0.0 { whole(length / period) } else { 0.0 }
}
