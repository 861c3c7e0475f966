//! The rigid model's constants. None has a unit: each is a share of the step, of gravity, or of a contact's *size*,
//! which is the smaller inner radius of its moving bodies.

/// Natural frequency of a contact, in cycles per substep: between two moving bodies, and with an immovable one.
pub(super) const CONTACT_CYCLES: [f32; 2] = [0.16, 0.3];
/// Damping ratio of a contact, likewise.
pub(super) const CONTACT_DAMPING: [f32; 2] = [10.0, 5.0];
/// Substeps over which a contact's preload comes to equal its sag.
pub(super) const PRELOAD_SUBSTEPS: f32 = 240.0;
/// The greatest preload, in units of `g h²`. With more, tall columns swing. A joint can press harder than any
/// weight, so its bodies have no such limit.
pub(super) const MAX_PRELOAD: f32 = 16.0;
/// Sizes by which a contact's lever arms may lag behind its bodies.
pub(super) const MAX_ANCHOR_SHIFT: f32 = 0.12;
/// Share of the slip that friction should have prevented which is taken back in a step.
pub(super) const SLIP_RECOVERY: f32 = 0.1;
/// Overlap that no load explains is undone by at most this share of itself and the contact's size in a step.
pub(super) const MAX_PUSH: f32 = 0.15;

/// No hit is slower than this many sizes a step.
pub(super) const MIN_HIT: f32 = 2e-4;
/// Between equal masses, the soft solver copes with a hit of up to this many sizes a substep. It converges the more
/// slowly the more the masses differ, so that is divided by their ratio.
pub(super) const SOFT_HIT: f32 = 0.125;
/// A hit must also be faster than the contact's load could make it in this many substeps. And a contact rests, and
/// does not bounce, once it bears a body's weight divided by that.
pub(super) const LOAD_SUBSTEPS: f32 = 12.0;
/// A hit is taken a little before its substep, so that rounding cannot leave it to be braked at the end of this one.
pub(super) const HIT_OVERRUN: f32 = 1.001;
/// Share of a substep within which two hits are simultaneous. It shrinks as their speed passes [`SOFT_HIT`].
pub(super) const AT_ONCE: f32 = 0.05;
/// A hit holds a body's later hits back only if the body takes this share of the change of velocity.
pub(super) const MIN_DEFLECTED_SHARE: f32 = 0.1;
/// Share of a hit's speed that is left to the soft solver...
pub(super) const ELASTIC_TOLERANCE: f32 = 0.001;
/// ...and this much more, times `(1 - restitution)²`: at the hit, and at its supports.
pub(super) const LOSSY_TOLERANCE: [f32; 2] = [0.03, 0.3];
/// Rounds of the impact stage in a substep.
pub(super) const MAX_ROUNDS: usize = 24;
/// Waves in its first round, and in each later one.
pub(super) const MAX_WAVES: [usize; 2] = [32, 8];
/// The waves of a round after which joints answer a bounce.
pub(super) const MAX_JOINT_WAVES: usize = 12;

/// Natural frequency of a joint in a net, in cycles per substep, and its damping ratio. Beyond `√2 / 2π` cycles, the
/// spring lags by more than the damper leads, whatever the ratio, and a slow swing can grow.
pub(super) const JOINT_CYCLES: f32 = 0.22;
pub(super) const JOINT_DAMPING: f32 = 2.0;
/// By how much the error of a joint in a net may grow between steps, in radians or in radii of its smaller body: unhidden,
/// and before it is torn.
pub(super) const NET_PLAY: [f32; 2] = [1e-4, 0.2];
/// The other joints that one of a net may meet at a body: before its spring is weakened, before it sees only a piece of
/// the body, and at most that are counted.
pub(super) const NET_CROWD: [usize; 3] = [3, 7, 255];
/// The least radius of gyration of a body between joints of a net, as a share of its longest arm: nearly a rod's.
pub(super) const NET_GYRATION: f32 = 0.55;
/// The highest frequency of a spring in a net, in cycles per substep. A net of stiffer ones shakes itself apart.
pub(super) const NET_SPRING_CYCLES: f32 = 0.16;
/// The same in a group, where it only keeps the numbers in range.
pub(super) const GROUP_SPRING_CYCLES: f32 = 16.0;
/// Compliance of a group's held rows, as a share of their own response. It must outweigh rounding, which is worse in a
/// group with loops than in a tree. A row that closes a loop may have no stiffness of its own at all.
pub(super) const TREE_COMPLIANCE: f32 = 2e-7;
pub(super) const LOOP_COMPLIANCE: f32 = 2e-6;
pub(super) const CLOSING_COMPLIANCE: f32 = 2e-5;
/// Share of its impulse that a push lets act on that compliance. With none, rows that repeat each other would drift
/// into a fight.
pub(super) const YIELDING: f32 = 0.05;
/// Share of a group's errors that is undone in a substep, and the radians by which that may turn a body.
pub(super) const CORRECTION: f32 = 0.5;
/// Radians in a substep by which a joint's angle may be off until the next.
pub(super) const TURN_TOLERANCE: f32 = 0.008;
/// Share of its arms by which a joint's anchors may part until the next step.
pub(super) const STRAY_TOLERANCE: f32 = 0.001;
/// Attempts, at most, to find a group's inertias and floors, and solves in each to find its modes.
pub(super) const MAX_JOINT_ATTEMPTS: usize = 4;
pub(super) const MAX_JOINT_ROUNDS: usize = 8;
/// How far below the surface a jointed body's floor lies: the less of so many sizes and so many slops.
pub(super) const FLOOR_DEPTH: [f32; 2] = [0.25, 4.0];
/// Share of the way by which the trend of a spin follows it in a substep.
pub(super) const TREND_SHARE: f32 = 0.05;
/// The least radius of gyration of a body in a group, as a share of its longest arm. `f32` cannot resolve less.
pub(super) const MIN_GYRATION: f32 = 0.01;
