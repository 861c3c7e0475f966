//! The particle core's constants.

/// The least share of its radius by which a ball may leave its predicted path before the pass ends.
pub(super) const MIN_SKIN: f32 = 0.01;
/// Above that, the skin is this many times the most that any ball has lately left its path by...
pub(super) const SKIN_PER_DEVIATION: f32 = 1.25;
/// ...of which each pass keeps this share.
pub(super) const DEVIATION_MEMORY: f32 = 0.98;
/// With fewer awake colliders than this, the skin is always the widest.
pub(super) const FEW_BALLS: usize = 800;

/// Share of its radius by which a ball's new box is larger than it must be.
pub(super) const BOX_ROOM: f32 = 0.2;
/// Boxes are renewed at most once in so many steps, since a pair that parts has its whole region coloured again.
pub(super) const RENEWAL_PERIOD: u64 = 8;
/// Each ball then gets a new one that has less than this share of that room left.
pub(super) const EARLY_RENEWAL: f32 = 0.85;
/// Radii by which a box may be longer than its ball needs, before that calls for new boxes too.
pub(super) const MOST_SPARE: f32 = 2.0;

/// Share of its radius that the sweep keeps out of static shapes. A ball may rightly squash almost to its centre.
pub(super) const SWEEP_RADIUS: f32 = 0.01;
