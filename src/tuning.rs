//! The tolerances that all contact models share, with their units. None is a setting: each follows the size of the
//! bodies or the length of a substep, so grains and boulders behave alike.

/// The *slop* is overlap too small to matter. For a moving collider it is this share of its bounding radius...
pub(crate) const SLOP_PER_RADIUS: f32 = 0.015;
/// ...but at most this share of its inner radius, so that thin rods stay solid...
pub(crate) const SLOP_PER_INNER_RADIUS: f32 = 0.25;
/// ...and at most this many metres...
pub(crate) const MAX_SLOP: f32 = 0.005;
/// ...unless `f32` cannot resolve that on a collider so large. A pair uses the smaller of its two.
pub(crate) const MIN_SLOP_PER_RADIUS: f32 = 2e-5;

/// Slops of separation that are only rounding: a contact within them is reported as touching, loaded or not.
pub(crate) const TOUCH_SLOPS: f32 = 1e-3;
/// Slops of separation within which a pair is a contact even when it is not closing.
pub(crate) const CONTACT_MARGIN: f32 = 4.0;
/// Immovable colliders are joined across a gap or a step of this share of the smaller one's bounding radius.
pub(crate) const SEAM_GAP: f32 = 2e-4;
/// Radians within which two normals at a seam are one.
pub(crate) const SEAM_ANGLE: f32 = 1e-3;
/// A buried body goes straight up, unless that way is this many times as long as another.
pub(crate) const UPWARD_BIAS: f64 = 6.0;
/// Slops by which a broadphase box is larger than it must be, so that it lasts.
pub(crate) const BOX_MARGIN: f32 = 6.0;
/// Further steps of displacement that a new broadphase box covers.
pub(crate) const BOX_LOOKAHEAD: f32 = 1.0;
/// A box that only grows may become this many margins too large.
pub(crate) const GROW_ONLY_MARGINS: f32 = 8.0;
/// A collider is fast, and has a drift, once it moves by this share of its box in a step.
pub(crate) const DRIFT_THRESHOLD: f32 = 0.6;
/// Bounding radii of displacement in one step over which a body that is no bullet looks for other moving bodies.
pub(crate) const MAX_LOOKAHEAD: f32 = 8.0;

/// A collider is swept against static shapes once it moves, or overlaps, by this share of its inner radius.
pub(crate) const SWEEP_THRESHOLD: f32 = 0.5;
/// A dynamic body is a wall to those that weigh less by this factor.
pub(crate) const WALL_MASSES: f32 = 8.0;
/// Share of the inner radius that the sweep keeps out of static shapes.
pub(crate) const SWEEP_RADIUS: f32 = 0.25;
/// Cosine of the widest angle from its direction at which a one-way shape is solid.
pub(crate) const ONE_WAY_COSINE: f32 = 0.7;

/// Slops per second under which a body counts as still: with weight, and without.
pub(crate) const SLEEP_SPEED: [f32; 2] = [5.0, 0.02];
/// Steps after which recycled contacts are made anew.
pub(crate) const RECYCLE_PERIOD: u64 = 8;
/// Seconds for which all of an island must be still before it sleeps.
pub(crate) const SLEEP_TIME: f32 = 0.5;
/// Steps between two searches for islands that can sleep.
pub(crate) const SLEEP_PERIOD: u64 = 4;
/// To put a collider to sleep costs as much as stepping it a few times. So beyond this many, a step takes at most...
pub(crate) const SLEEP_FEW: usize = 1024;
/// ...one in this many of those that are awake, and leaves the rest to the next.
pub(crate) const SLEEP_SHARE: usize = 3;
/// A motor is stalled, and lets its bodies sleep, under this share of its speed.
pub(crate) const STALL_SHARE: f32 = 1e-3;

/// Fewer joints than this are not worth a task, or a thread.
pub(crate) const TASK_JOINTS: usize = 64;

/// While `dt` varies, contacts are as stiff as suits its mean over about so many steps. Otherwise a pile would breathe
/// with every change, and never sleep.
pub(crate) const SOFTENING_STEPS: f64 = 64.0;
/// The mean follows shorter steps more slowly: a spring that is too soft for a step is harmless, and one that is too stiff
/// shakes a deep pile.
pub(crate) const STIFFENING_STEPS: f64 = 256.0;
/// That mean is kept within this factor of `dt`.
pub(crate) const PACE_RANGE: f64 = 2.0;
