//! Every number is finite and in range.
//!
//! A running world may pass the limits on input before it sets a body aside, and `f32` rounds, so the ranges here are
//! wider than those limits.

use glam::{DVec2, Vec2};

use super::slots::live_slots;
use super::{Verdict, ensure};
use crate::geometry::{Aabb, Family};
use crate::limits::*;
use crate::simd::BATCH;
use crate::store::{Flags, JointBits, JointRecord, Store};

const LEEWAY: f64 = 8.0;
const PLACE: f64 = LEEWAY * MAX_COORDINATE;
/// Parts nest, and each level may add an offset.
const EXTENT: f64 = LEEWAY * MAX_NESTING as f64 * MAX_SIZE;
/// Whole turns count, so an angle grows for as long as a body spins.
const ANGLE: f64 = 1e16;
/// The box of an awake collider covers its displacement in a step, which can be far longer than the world.
const AWAKE_BOX: f64 = LEEWAY * MAX_ACCELERATION * MAX_COEFFICIENT * MAX_DT * MAX_DT;
/// Other boxes go into rstar, which needs their areas to be finite.
const RESTING_BOX: f64 = 1e17;

/// Whether all values lie within `limit` of zero. NaN does not.
pub(crate) fn bounded<T: Into<f64>>(values: impl IntoIterator<Item = T>, limit: f64) -> bool {
    values.into_iter().all(|value| value.into().abs() <= limit)
}

fn up_to(values: impl IntoIterator<Item = f32>, limit: f64) -> bool {
    values.into_iter().all(|value| (0.0..=LEEWAY * limit).contains(&value.into()))
}

pub(super) fn is_place(point: DVec2) -> bool {
    bounded(point.to_array(), PLACE + EXTENT)
}

pub(super) fn is_pose_in_body(position: DVec2, angle: f64) -> bool {
    bounded(position.to_array(), EXTENT) && bounded([angle], ANGLE)
}

fn is_unit(vector: DVec2) -> bool {
    (vector.length_squared() - 1.0).abs() < 1e-4
}

pub(super) fn body(store: &Store, body: u32) -> Verdict {
    let (record, root) = (&store.catalog.bodies[body], store.root_of(body));
    let ([vx, vy, spin, inverse_mass], inertia) = (store.motion[root], store.catalog.inertia[root]);
    ensure!(bounded([store.x[root], store.y[root]], PLACE), "its position is out of range");
    ensure!(bounded([store.angle[root]], ANGLE), "its angle is out of range");
    ensure!(bounded([vx, vy], LEEWAY * MAX_SPEED) && bounded([spin], LEEWAY * MAX_SPIN), "its speed is out of range");
    ensure!(root >= store.layout().base || [vx, vy, spin] == [0.0; 3], "it is inactive, yet moves");
    ensure!(!record.flags.has(Flags::STATIC) || [vx, vy, spin] == [0.0; 3], "it is static, yet moves");
    ensure!(up_to([store.still[root / BATCH].0[root % BATCH]], f32::MAX.into()), "its time at rest is out of range");
    ensure!(
        bounded(record.centre.to_array(), EXTENT)
            && record.weight > 0.0
            && record.weight.is_finite()
            && bounded([record.gravity_scale], MAX_COEFFICIENT)
            && up_to([record.linear_damping, record.angular_damping], MAX_RATE),
        "its definition is out of range"
    );
    let response =
        [inverse_mass, inertia.inverse, inertia.gravity_scale, inertia.linear_damping, inertia.angular_damping];
    if !record.flags.has(Flags::DYNAMIC) {
        ensure!(response == [0.0; 5] && [record.mass, record.inertia] == [0.0; 2], "it is not dynamic, yet has mass");
        return Ok(());
    }
    let weighty = (MIN_MASS / LEEWAY..=MAX_MASS * LEEWAY).contains(&record.mass.into());
    ensure!(weighty && record.inertia.is_normal() && record.inertia > 0.0, "its mass is out of range");
    let turning = if record.flags.has(Flags::FIXED_ROTATION) { 0.0 } else { 1.0 / record.inertia };
    ensure!(
        response == [1.0 / record.mass, turning, record.gravity_scale, record.linear_damping, record.angular_damping],
        "its response to forces does not follow from its mass"
    );
    Ok(())
}

pub(super) fn collider(store: &Store, slot: usize) -> Verdict {
    let catalog = &*store.catalog;
    let (shape_data, collider) = (&catalog.shape_data[slot], &catalog.collider[slot]);
    ensure!(
        up_to(
            [
                shape_data.half.x,
                shape_data.half.y,
                shape_data.radius,
                shape_data.slop,
                collider.bounding_radius,
                collider.inner_radius.abs()
            ],
            MAX_SIZE
        ) && shape_data.slop > 0.0
            && collider.max_lookahead.is_normal(),
        "slot {slot} has a size out of range"
    );
    ensure!(
        up_to([shape_data.friction, collider.rolling_resistance], MAX_COEFFICIENT)
            && (0.0..=1.0).contains(&shape_data.restitution),
        "slot {slot} has a material out of range"
    );
    let bounding_radius = f64::from(shape_data.radius) + corners(store, slot).map(DVec2::length).fold(0.0, f64::max);
    let outlined = match collider.flags.family() {
        Family::Circle => shape_data.half == Vec2::ZERO,
        Family::RoundedBox => shape_data.half.x > 0.0,
        Family::Hull => shape_data.half == Vec2::ONE && is_convex(catalog.hulls.get(shape_data.hull)),
    };
    ensure!(outlined && bounding_radius >= MIN_SIZE / LEEWAY, "slot {slot} has no proper outline");
    ensure!(
        (f64::from(collider.bounding_radius) / bounding_radius - 1.0).abs() < 1e-4,
        "slot {slot} has the wrong bounding radius"
    );
    if collider.flags.has(Flags::HAS_OFFSET) {
        let detail = catalog.detail(slot);
        let side =
            if collider.flags.has(Flags::ONE_WAY) { is_unit(detail.one_way) } else { detail.one_way == DVec2::ZERO };
        let placed = is_pose_in_body(detail.position, detail.angle);
        ensure!(placed && is_unit(detail.turn) && side, "slot {slot} has a local transform out of range");
    }

    let awake = slot >= store.layout().base && !collider.flags.has(Flags::STATIC);
    let is_box = |Aabb { min, max }| {
        bounded([min.x, min.y, max.x, max.y], if awake { AWAKE_BOX } else { RESTING_BOX }) && min.cmple(max).all()
    };
    let previous = store.previous_aabb(slot);
    ensure!(
        is_box(store.fat_aabb(slot))
            && (previous == Aabb::EMPTY || is_box(previous))
            && bounded(store.drift[slot], AWAKE_BOX),
        "slot {slot} has no proper box"
    );
    Ok(())
}

/// The corners of a collider's outline, in its own axes.
fn corners(store: &Store, slot: usize) -> impl Iterator<Item = DVec2> {
    let shape_data = &store.catalog.shape_data[slot];
    store.catalog.hulls.get(shape_data.hull).iter().map(|&[x, y, ..]| (Vec2::new(x, y) * shape_data.half).as_dvec2())
}

fn is_convex(rows: &[[f32; 4]]) -> bool {
    let vertex = |number: usize| Vec2::from_slice(&rows[number % rows.len()]).as_dvec2();
    (0..rows.len()).all(|at| (vertex(at + 1) - vertex(at)).perp_dot(vertex(at + 2) - vertex(at + 1)) > 0.0)
}

pub(super) fn joint(joint: &JointRecord, state: JointBits) -> Verdict {
    ensure!(
        bounded(joint.anchors.map(|anchor| anchor.to_array()).concat(), LEEWAY * PLACE)
            && bounded([joint.angle], 4.0 * ANGLE * MAX_COEFFICIENT)
            && is_unit(joint.axis.as_dvec2())
            && bounded([joint.rest], LEEWAY * PLACE)
            && bounded(joint.levers, LEEWAY * LEEWAY * PLACE)
            && bounded(joint.limits, PLACE)
            && joint.limits.is_sorted(),
        "its geometry is out of range"
    );
    let ([speed, force], [hertz, damping]) = (joint.motor, joint.spring);
    ensure!(bounded([speed], LEEWAY * MAX_SPEED) && up_to([force], MAX_FORCE), "its motor is out of range");
    ensure!(up_to([hertz], MAX_RATE) && up_to([damping], MAX_COEFFICIENT), "its spring is out of range");
    ensure!(up_to(joint.strength, f32::MAX.into()), "its strength is out of range");
    ensure!(state.map(f32::from_bits).iter().all(|number| number.is_finite()), "its load is not finite");
    Ok(())
}

pub(super) fn boxes_hold_colliders(store: &Store) -> Verdict {
    for slot in live_slots(store) {
        let (shape, fat) = (store.placed(slot), store.fat_aabb(slot));
        let rounding = 1e-5 * f64::from(store.catalog.collider[slot].bounding_radius);
        let clearance = f64::from(shape.radius) - rounding;
        let held = corners(store, slot)
            .map(|corner| shape.position - store.box_origin() + shape.turn.as_dvec2().rotate(corner))
            .all(|at| fat.min.as_dvec2().cmple(at - clearance).all() && fat.max.as_dvec2().cmpge(at + clearance).all());
        ensure!(held, "the box of slot {slot} does not hold its collider");
    }
    Ok(())
}
