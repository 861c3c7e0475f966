//! Every colour, for pictures and for the replay page.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub [u8; 3]);

const fn rgb(bits: u32) -> Colour {
    let [_, red, green, blue] = bits.to_be_bytes();
    Colour([red, green, blue])
}

pub const BACKGROUND: Colour = rgb(0x0f131c);
pub const TEXT: Colour = rgb(0xe6eaf2);
pub const FAINT_TEXT: Colour = rgb(0x97a1b5);
pub const STATIC: Colour = rgb(0x3a4357);
pub const KINEMATIC: Colour = rgb(0x66738f);
pub const SENSOR: Colour = rgb(0x5fd39a);
pub const AWAKE: Colour = rgb(0xffa45c);
pub const ASLEEP: Colour = rgb(0x4a62c4);
pub const CONTACT: Colour = rgb(0xffffff);
pub const FORCE: Colour = rgb(0x7df0ff);
pub const JOINT: Colour = rgb(0x8fe3b4);
/// By depth.
pub const TREE: [Colour; 3] = [rgb(0xffffff), rgb(0xffd166), rgb(0x4fd6c8)];
/// For telling neighbours apart.
pub const BODIES: [Colour; 6] =
    [rgb(0x5b8def), rgb(0x4fd6c8), rgb(0xffd166), rgb(0xff9366), rgb(0xee6c9b), rgb(0xa58bf5)];
/// From least to most. It grows steadily lighter, so it also reads in grey and to the colour-blind.
pub const RAMP: [Colour; 5] = [rgb(0x3f58b8), rgb(0x9a58c4), rgb(0xee6590), rgb(0xffa45c), rgb(0xfff2b0)];
/// Shades of the ramp. They are few enough for a GIF's palette to hold each exactly.
pub const RAMP_LEVELS: usize = 32;

impl Colour {
    pub fn mix(self, other: Self, share: f64) -> Self {
        let channel = |index: usize| f64::from(self.0[index]) * (1.0 - share) + f64::from(other.0[index]) * share;
        Self([0, 1, 2].map(|index| (channel(index) + 0.5) as u8))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

pub fn ramp() -> Vec<Colour> {
    let shade = |level: usize| {
        let along = (level * (RAMP.len() - 1)) as f64 / (RAMP_LEVELS - 1) as f64;
        let stop = (along as usize).min(RAMP.len() - 2);
        RAMP[stop].mix(RAMP[stop + 1], along - stop as f64)
    };
    (0..RAMP_LEVELS).map(shade).collect()
}

/// An endless series of bright colours. Hues a golden angle apart never repeat, and neighbours differ most.
pub fn distinct(index: usize) -> Colour {
    let hue = (0.08 + index as f64 * 0.381_966) * std::f64::consts::TAU;
    Colour([0.0, 1.0, 2.0].map(|third| (170.0 + 110.0 * (hue - third * std::f64::consts::TAU / 3.0).cos()) as u8))
}
