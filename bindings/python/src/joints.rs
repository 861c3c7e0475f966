//! Joints as keyword arguments, and back.

use jostle::{Joint, JointKind, JointMut, JointRef, Motor, Spring};
use pyo3::prelude::*;

use crate::error::{OrRaise, invalid};
use crate::input::{Handle, Object, pair, scalar};
use crate::options::{Keywords, Options};
use crate::output::record;

fn motor([speed, max_force]: [f64; 2]) -> Motor {
    Motor::new(speed, max_force)
}

pub fn definition(kind: &str, fields: Option<&Keywords<'_>>) -> PyResult<Joint> {
    Options::read(fields, |options| {
        let mut needed = |key| options.needed_pair(key);
        let mut joint = Joint::new(match kind {
            "revolute" => JointKind::Revolute { anchor: needed("anchor")? },
            "weld" => JointKind::Weld { anchor: needed("anchor")? },
            "prismatic" => JointKind::Prismatic { anchor: needed("anchor")?, axis: needed("axis")? },
            "wheel" => JointKind::Wheel { anchor: needed("anchor")?, axis: needed("axis")? },
            "distance" => {
                let (anchor_a, anchor_b) = (needed("anchor_a")?, needed("anchor_b")?);
                JointKind::Distance { anchor_a, anchor_b, length: options.get("length", scalar)? }
            }
            _ => {
                let kinds = "revolute, distance, prismatic, weld or wheel";
                return Err(invalid("kind", format_args!("must be {kinds}, not {kind:?}")));
            }
        });
        joint.limits = options.get("limits", pair)?;
        joint.motor = options.get("motor", pair)?.map(motor);
        joint.spring = options.get("spring", pair)?.map(|[hertz, damping]| Spring::new(hertz, damping));
        options.set("collide", &mut joint.collide)?;
        Ok(joint)
    })
}

pub fn describe<'py>(py: Python<'py>, joint: JointRef<'_>) -> PyResult<Object<'py>> {
    record!(
        py,
        bodies = joint.bodies().map(Handle::to_int),
        anchors = joint.anchors(),
        angle = joint.angle(),
        translation = joint.translation(),
        force = joint.force(),
        torque = joint.torque(),
    )
}

pub fn edit(mut joint: JointMut<'_>, property: &str, value: Option<&Object<'_>>) -> PyResult<()> {
    let value = || value.map(|value| pair(property, value)).transpose();
    match property {
        "motor" => joint.set_motor(value()?.map(motor)).or_raise(),
        "limits" => joint.set_limits(value()?).or_raise(),
        _ => Err(invalid("property", format_args!("must be motor or limits, not {property:?}"))),
    }
}
