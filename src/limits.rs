//! Every bound on input, in one place. `docs/limits.md` states the same figures for users.

/// Largest distance of a position or anchor from the origin along either axis, in metres.
pub(crate) const MAX_COORDINATE: f64 = 1e9;
/// Largest component of a velocity, in metres per second.
pub(crate) const MAX_SPEED: f64 = 1e6;
/// Largest spin, in radians per second.
pub(crate) const MAX_SPIN: f64 = 1e6;
/// Largest angle, in radians. Up to here an `f64` still resolves a ten-millionth of a radian.
pub(crate) const MAX_ANGLE: f64 = 1e9;
/// Largest component of gravity, in metres per second squared.
pub(crate) const MAX_ACCELERATION: f64 = 1e9;
/// Largest force or torque, in newtons or newton metres.
pub(crate) const MAX_FORCE: f64 = 1e30;
/// Smallest radius, side or link of a shape, in metres.
pub(crate) const MIN_SIZE: f64 = 1e-5;
/// Largest radius or side of a shape, and largest offset of a vertex or part within its body, in metres.
pub(crate) const MAX_SIZE: f64 = 1e6;
/// Lightest dynamic body, in kilograms, whether the mass is given or follows from the density.
pub(crate) const MIN_MASS: f64 = 1e-15;
/// Heaviest dynamic body, in kilograms.
pub(crate) const MAX_MASS: f64 = 1e18;
/// Least and greatest inertia that a body may be given, in kilogram square metres: about those of the extreme discs.
pub(crate) const INERTIA: std::ops::RangeInclusive<f64> = 1e-26..=1e30;
/// Largest pure number: friction, rolling resistance, gravity scale, a spring's damping ratio.
pub(crate) const MAX_COEFFICIENT: f64 = 1e6;
/// Largest damping rate or spring frequency, per second.
pub(crate) const MAX_RATE: f64 = 1e9;
/// Shortest step, in seconds.
pub(crate) const MIN_DT: f64 = 1e-9;
/// Longest step, in seconds.
pub(crate) const MAX_DT: f64 = 100.0;
/// Smallest exponent of the soft force law. Below it the stored energy is bounded, so balls could pass through each
/// other.
pub(crate) const MIN_EXPONENT: f64 = 1.0;
/// Largest exponent of the soft force law.
pub(crate) const MAX_EXPONENT: f64 = 32.0;
/// Most solver passes in a step.
pub(crate) const MAX_SUBSTEPS: u32 = 1024;
/// Most threads in a world's own pool.
pub(crate) const MAX_THREADS: usize = 1024;
/// Most worlds in one set.
pub(crate) const MAX_WORLDS: usize = 1 << 20;
/// Most convex colliders in a world.
pub(crate) const MAX_COLLIDERS: usize = 1 << 27;
/// Most convex colliders in one body.
pub(crate) const MAX_BODY_COLLIDERS: usize = 1 << 20;
/// Most vertices of one convex collider. Larger polygons are cut.
pub(crate) const MAX_HULL_VERTICES: usize = 32;
/// Most vertices of a polygon. Splitting one takes time quadratic in their number.
pub(crate) const MAX_POLYGON_VERTICES: usize = 4096;
/// Most points of a chain.
pub(crate) const MAX_CHAIN_POINTS: usize = MAX_BODY_COLLIDERS;
/// Most levels of compounds inside compounds.
pub(crate) const MAX_NESTING: usize = 16;
/// Longest string or number in a scene file, in bytes.
#[cfg(feature = "scene")]
pub(crate) const MAX_TOKEN_BYTES: usize = 4096;
/// Most moving bodies that a built-in scene is made with.
#[cfg(feature = "scene")]
pub(crate) const MAX_BUILTIN_BODIES: usize = 1 << 25;
