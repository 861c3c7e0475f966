//! The part of the scene format that the built-in rigid scenes use. Any other key is refused.

use std::fs::File;
use std::io::BufReader;

use serde::Deserialize;

use crate::harness::Result;

pub type Point = [f32; 2];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scene {
    version: u32,
    pub world: Settings,
    pub bodies: Vec<Body>,
    #[serde(default)]
    pub joints: Vec<Joint>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    model: String,
    pub gravity: Point,
    pub dt: f32,
    pub substeps: u16,
    pub sleep: bool,
    /// Has no effect in the rigid model.
    #[serde(default, rename = "stiffness")]
    _stiffness: f32,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Dynamic,
    Static,
    Kinematic,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Body {
    #[serde(rename = "type")]
    pub kind: Kind,
    shape: Shape,
    pub position: Point,
    pub angle: f32,
    pub velocity: Point,
    pub spin: f32,
    density: f32,
    pub friction: f32,
    pub restitution: f32,
    pub category: u64,
    pub mask: u64,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            kind: Kind::Dynamic,
            shape: Shape::Compound { parts: Vec::new() },
            position: [0.0; 2],
            angle: 0.0,
            velocity: [0.0; 2],
            spin: 0.0,
            density: 1.0,
            friction: 0.6,
            restitution: 0.0,
            category: 1,
            mask: u64::MAX,
        }
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Shape {
    Compound {
        parts: Vec<Part>,
    },
    Chain {
        points: Vec<Point>,
        #[serde(default)]
        closed: bool,
    },
    #[serde(untagged)]
    Convex(Convex),
}

#[derive(Deserialize, Clone)]
#[serde(tag = "type", rename_all = "lowercase", deny_unknown_fields)]
pub enum Convex {
    Circle {
        radius: f32,
    },
    Box {
        width: f32,
        height: f32,
    },
    Polygon {
        vertices: Vec<Point>,
    },
    Capsule {
        length: f32,
        radius: f32,
    },
    /// Of a chain.
    #[serde(skip)]
    Link([Point; 2]),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Part {
    shape: Convex,
    #[serde(default)]
    position: Point,
    #[serde(default)]
    angle: f32,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", deny_unknown_fields)]
pub enum Joint {
    Revolute { a: usize, b: usize, anchor: Point, limits: Option<[f32; 2]>, motor: Option<Motor> },
}

#[derive(Deserialize, Clone, Copy)]
#[serde(deny_unknown_fields)]
pub struct Motor {
    pub speed: f32,
    pub max_force: f32,
}

impl Scene {
    pub fn load(path: &str) -> Result<Self> {
        let file = File::open(path).map_err(|error| format!("{path}: {error}"))?;
        let scene: Self = serde_json::from_reader(BufReader::new(file)).map_err(|error| format!("{path}: {error}"))?;
        if scene.version != 1 || scene.world.model != "rigid" {
            return Err(format!("{path}: the peers run only the rigid model, from version 1 of the format").into());
        }
        if scene.joints.iter().any(|&Joint::Revolute { a, b, .. }| a == b || a.max(b) >= scene.bodies.len()) {
            return Err(format!("{path}: a joint does not name two of the bodies").into());
        }
        Ok(scene)
    }
}

impl Body {
    /// Each convex collider, with its position and angle in the body's frame.
    pub fn colliders(&self) -> Vec<(Convex, Point, f32)> {
        match &self.shape {
            Shape::Convex(shape) => vec![(shape.clone(), [0.0; 2], 0.0)],
            Shape::Compound { parts } => {
                parts.iter().map(|part| (part.shape.clone(), part.position, part.angle)).collect()
            }
            Shape::Chain { points, closed } => {
                let ends = points.iter().skip(1).chain(points.first().filter(|_| *closed));
                points.iter().zip(ends).map(|(&from, &to)| (Convex::Link([from, to]), [0.0; 2], 0.0)).collect()
            }
        }
    }

    /// Zero unless the body is dynamic, so that a kinematic one turns about its origin.
    pub fn density(&self) -> f32 {
        if self.kind == Kind::Dynamic { self.density } else { 0.0 }
    }

    /// A point of the world in this body's frame.
    pub fn local(&self, [x, y]: Point) -> Point {
        let ((sin, cos), dx, dy) = (self.angle.sin_cos(), x - self.position[0], y - self.position[1]);
        [cos * dx + sin * dy, cos * dy - sin * dx]
    }
}
