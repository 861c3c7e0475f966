//! From metres to pixels.

use std::ops::RangeInclusive;
use std::str::FromStr;

use glam::DVec2;

use crate::picture::framing::Bounds;

const SIDES: RangeInclusive<u32> = 128..=8192;

#[derive(Clone, Copy)]
pub struct Size {
    pub width: u32,
    pub height: Option<u32>,
}

impl Size {
    /// The room that a scene is fitted into when no size is given.
    pub const STILL: DVec2 = DVec2::new(1600.0, 1000.0);
    pub const ANIMATION: DVec2 = DVec2::new(720.0, 480.0);

    /// As wide as `frame` is when it fills `room`, but leaving space for a caption.
    pub fn fitting(frame: Bounds, room: DVec2) -> Self {
        let width = (room.y * frame.size().x / frame.size().y).clamp(0.625 * room.x, room.x);
        Self { width: width as u32, height: None }
    }

    /// The height of a picture of `frame`, with `caption` pixels on top of it.
    pub fn height_for(self, frame: Bounds, caption: f64) -> u32 {
        let shape = (frame.size().y / frame.size().x).clamp(1.0 / 8.0, 1.0);
        self.height.unwrap_or((f64::from(self.width) * shape + caption).ceil() as u32)
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |text: &str| {
            let wrong = || format!("must be like 800 or 800x600, each side from {} to {}", SIDES.start(), SIDES.end());
            text.trim().parse().ok().filter(|side| SIDES.contains(side)).ok_or_else(wrong)
        };
        Ok(match text.split_once(['x', 'X']) {
            Some((width, height)) => Self { width: side(width)?, height: Some(side(height)?) },
            None => Self { width: side(text)?, height: None },
        })
    }
}

#[derive(Clone, Copy)]
pub struct Camera {
    /// Pixels to a metre.
    pub scale: f64,
    /// The part of the world that shows.
    pub sees: Bounds,
    /// The pixels that it shows in.
    pub window: Bounds,
}

impl Camera {
    /// Shows all of `frame`, as large as it fits, in the middle of `window`.
    pub fn new(frame: Bounds, window: Bounds) -> Self {
        let scale = (window.size() / frame.size()).min_element();
        let half = window.size() / (2.0 * scale);
        Self { scale, sees: Bounds { low: frame.centre() - half, high: frame.centre() + half }, window }
    }

    pub fn point(&self, point: impl Into<DVec2>) -> DVec2 {
        self.window.centre() + self.vector(point.into() - self.sees.centre())
    }

    pub fn vector(&self, vector: DVec2) -> DVec2 {
        vector * DVec2::new(self.scale, -self.scale)
    }

    /// Whether a box with a line around it could show.
    pub fn may_see(&self, bounds: Bounds) -> bool {
        bounds.grown(8.0 / self.scale).meets(self.sees)
    }
}
