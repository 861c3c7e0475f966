//! Upright rectangles, whose sides may be at infinity.

use bytemuck::{Pod, Zeroable};
use jostle::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Rect {
    pub min: [f64; 2],
    pub max: [f64; 2],
}

impl Rect {
    pub const PLANE: Self = Self { min: [f64::NEG_INFINITY; 2], max: [f64::INFINITY; 2] };
    pub const EMPTY: Self = Self { min: Self::PLANE.max, max: Self::PLANE.min };

    /// Holds a disc all along its displacement.
    pub fn swept(centre: [f64; 2], radius: f64, displacement: [f64; 2]) -> Self {
        Self {
            min: [0, 1].map(|axis| centre[axis] - radius + displacement[axis].min(0.0)),
            max: [0, 1].map(|axis| centre[axis] + radius + displacement[axis].max(0.0)),
        }
    }

    pub fn corners(self) -> [[f64; 2]; 2] {
        [self.min, self.max]
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min.map(|at| at - margin), max: self.max.map(|at| at + margin) }
    }

    /// The distance along the axis on which it is larger.
    pub fn separation(&self, other: &Self) -> f64 {
        let [x, y] = [0, 1].map(|axis| (self.min[axis] - other.max[axis]).max(other.min[axis] - self.max[axis]));
        x.max(y)
    }

    pub fn halves(self, axis: usize, at: f64) -> [Self; 2] {
        let (mut low, mut high) = (self, self);
        (low.max[axis], high.min[axis]) = (at, at);
        [low, high]
    }

    /// For each finite side, the half of the plane that begins `margin` inside it.
    pub fn outskirts(self, margin: f64) -> impl Iterator<Item = Self> {
        let sides = [0, 1]
            .into_iter()
            .flat_map(move |axis| [(axis, self.min[axis] + margin, 0), (axis, self.max[axis] - margin, 1)]);
        sides.filter(|(_, at, _)| at.is_finite()).map(|(axis, at, half)| Self::PLANE.halves(axis, at)[half])
    }

    /// Without what lies beyond the edges that wrap.
    pub fn clipped(mut self, settings: &Settings) -> Self {
        for (axis, wrap) in [settings.wrap_x, settings.wrap_y].into_iter().enumerate() {
            if let Some([low, high]) = wrap {
                [self.min[axis], self.max[axis]] = [self.min[axis], self.max[axis]].map(|at| at.clamp(low, high));
            }
        }
        self
    }

    /// Itself, unless it is empty, and its copies across the edges that wrap. A copy that slides may be at any x.
    pub fn images(self, settings: &Settings) -> impl Iterator<Item = Self> + use<> {
        let [along_x, along_y] = [settings.wrap_x, settings.wrap_y].map(|wrap| {
            let others = wrap.into_iter().flat_map(|[low, high]| [low - high, high - low]);
            std::iter::once(0.0).chain(others)
        });
        let shears = settings.shear_rate != 0.0;
        let image = move |x: f64, y: f64| {
            let [left, right] =
                if shears && y != 0.0 { [Self::PLANE.min[0], Self::PLANE.max[0]] } else { [self.min[0], self.max[0]] };
            Self { min: [left + x, self.min[1] + y], max: [right + x, self.max[1] + y] }
        };
        along_y.filter(move |_| self != Self::EMPTY).flat_map(move |y| along_x.clone().map(move |x| image(x, y)))
    }
}
