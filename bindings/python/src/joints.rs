//! Joints as keyword arguments, and back.

use jostle::{Joint, JointId, JointKind, JointRef, Motor, Spring, World};
use pyo3::prelude::*;

use crate::error::{OrRaise, invalid};
use crate::input::{Array, Handle, Object, pair, scalar};
use crate::options::{Keywords, Options};
use crate::output::{dictionary, record};

fn motor(place: &str, value: &Object<'_>) -> PyResult<Motor> {
    pair(place, value).map(|[speed, max_force]| Motor::new(speed, max_force))
}

fn spring(place: &str, value: &Object<'_>) -> PyResult<Spring> {
    let array = Array::<f64>::new(place, value, &[&[2], &[3]])?;
    let numbers = array.flat();
    Ok(Spring::new(numbers[0], numbers[1]).target(numbers.get(2).copied().unwrap_or_default()))
}

fn two_points(place: &str, value: &Object<'_>) -> PyResult<[[f64; 2]; 2]> {
    let array = Array::<f64>::new(place, value, &[&[2, 2]])?;
    Ok([array.rows()[0], array.rows()[1]])
}

fn read_kind(kind: &str, has_local_anchors: bool, options: &mut Options<'_, '_>) -> PyResult<JointKind> {
    let mut anchor = |key| {
        if has_local_anchors { Ok(options.get(key, pair)?.unwrap_or_default()) } else { options.needed_pair(key) }
    };
    Ok(match kind {
        "revolute" => JointKind::Revolute { anchor: anchor("anchor")? },
        "weld" => JointKind::Weld { anchor: anchor("anchor")? },
        "prismatic" => JointKind::Prismatic { anchor: anchor("anchor")?, axis: options.needed_pair("axis")? },
        "wheel" => JointKind::Wheel { anchor: anchor("anchor")?, axis: options.needed_pair("axis")? },
        "distance" => {
            let (anchor_a, anchor_b) = (anchor("anchor_a")?, anchor("anchor_b")?);
            JointKind::Distance { anchor_a, anchor_b, length: options.get("length", scalar)? }
        }
        "target" => {
            let anchor = anchor("anchor")?;
            let max_force = options.get("max_force", scalar)?.ok_or_else(|| invalid("max_force", "is missing"))?;
            Joint::target_at(anchor, options.get("target", pair)?.unwrap_or(anchor), Spring::new(0.0, 0.0), max_force)
                .kind
        }
        _ => {
            let kinds = "revolute, distance, prismatic, weld, wheel or target";
            return Err(invalid("kind", format_args!("must be {kinds}, not {kind:?}")));
        }
    })
}

fn read_strength(mut joint: Joint, options: &mut Options<'_, '_>) -> PyResult<Joint> {
    joint.break_force = options.get("break_force", scalar)?;
    joint.break_torque = options.get("break_torque", scalar)?;
    Ok(joint)
}

pub fn definition(kind: &str, fields: Option<&Keywords<'_>>) -> PyResult<Joint> {
    Options::read(fields, |options| {
        let local_anchors = options.get("local_anchors", two_points)?;
        let mut joint = Joint::new(read_kind(kind, local_anchors.is_some(), options)?);
        joint.local_anchors = local_anchors;
        joint.limits = options.get("limits", pair)?;
        joint.motor = options.get("motor", motor)?;
        joint.spring = options.get("spring", spring)?;
        joint.reference_angle = options.get("reference_angle", scalar)?;
        options.set("collide", &mut joint.collide)?;
        read_strength(joint, options)
    })
}

pub fn gear(ratio: f64, fields: Option<&Keywords<'_>>) -> PyResult<Joint> {
    Options::read(fields, |options| read_strength(Joint::gear(ratio), options))
}

/// The arguments of `World.join` after the bodies, or of `World.couple` after the joints.
pub fn keywords(py: Python<'_>, joint: Joint) -> PyResult<Keywords<'_>> {
    let fields = match joint.kind {
        JointKind::Revolute { .. } => dictionary!(py, kind = "revolute"),
        JointKind::Weld { .. } => dictionary!(py, kind = "weld"),
        JointKind::Prismatic { axis, .. } => dictionary!(py, kind = "prismatic", axis = axis),
        JointKind::Wheel { axis, .. } => dictionary!(py, kind = "wheel", axis = axis),
        JointKind::Distance { length, .. } => dictionary!(py, kind = "distance", length = length),
        JointKind::Target { max_force, .. } => dictionary!(py, kind = "target", max_force = max_force),
        JointKind::Gear { ratio, .. } => dictionary!(py, ratio = ratio),
        _ => return Err(invalid("kind", "has no name in Python")),
    };
    fields.update(dictionary!(py, break_force = joint.break_force, break_torque = joint.break_torque).as_mapping())?;
    if joint.local_anchors.is_some() {
        let attachment = dictionary!(
            py,
            local_anchors = joint.local_anchors,
            reference_angle = joint.reference_angle,
            limits = joint.limits,
            motor = joint.motor.map(|motor| [motor.speed, motor.max_force]),
            spring = joint.spring.map(|spring| [spring.hertz, spring.damping, spring.target]),
            collide = joint.collide,
        );
        fields.update(attachment.as_mapping())?;
    }
    Ok(fields)
}

pub fn describe<'py>(py: Python<'py>, joint: JointRef<'_>) -> PyResult<Object<'py>> {
    record!(
        py,
        bodies = joint.bodies().map(Handle::to_int),
        coupled = joint.coupled().map(|joints| joints.map(Handle::to_int)),
        anchors = joint.anchors(),
        angle = joint.angle(),
        translation = joint.translation(),
        spin = joint.spin(),
        speed = joint.speed(),
        force = joint.force(),
        torque = joint.torque(),
        peak_force = joint.peak_force(),
        peak_torque = joint.peak_torque(),
    )
}

pub fn edit(world: &mut World, id: JointId, property: &str, value: Option<&Object<'_>>) -> PyResult<()> {
    let number = || value.map(|value| scalar(property, value)).transpose();
    let two = || value.map(|value| pair(property, value)).transpose();
    if matches!(property, "break_force" | "break_torque") {
        // The two are set together, so the other must be read first.
        let Joint { break_force, break_torque, .. } = world.joint(id).or_raise()?.definition();
        let (force, torque) =
            if property == "break_force" { (number()?, break_torque) } else { (break_force, number()?) };
        return world.joint_mut(id).and_then(|mut joint| joint.set_break(force, torque)).or_raise();
    }
    let mut joint = world.joint_mut(id).or_raise()?;
    match property {
        "motor" => joint.set_motor(value.map(|value| motor(property, value)).transpose()?),
        "spring" => joint.set_spring(value.map(|value| spring(property, value)).transpose()?),
        "limits" => joint.set_limits(two()?),
        "target" => joint.set_target(two()?.ok_or_else(|| invalid(property, "must be a point"))?),
        _ => return Err(invalid("property", format_args!("a joint has no {property:?} that can change"))),
    }
    .or_raise()
}
