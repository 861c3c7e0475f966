//! The definition of a body, in C's terms and in Rust's.

use std::mem::MaybeUninit;

use jostle::{Body, BodyKind, Filter, Material, Shape};

use crate::bodies::JostleBodyId;
use crate::body_ref::find;
use crate::growing;
use crate::parts::JostlePart;
use crate::pointers::{choice, required};
use crate::shapes::{JostleShape, shape_of};
use crate::status::{JostleStatus, Outcome, guard};
use crate::world::{JostleWorld, unless_zero};

/// A body that gravity, forces and contacts move.
pub const JOSTLE_DYNAMIC: u32 = 0;
/// A body that never moves.
pub const JOSTLE_STATIC: u32 = 1;
/// A body that keeps its velocity, whatever it meets.
pub const JOSTLE_KINEMATIC: u32 = 2;

pub(crate) const KINDS: [BodyKind; 3] = [BodyKind::Dynamic, BodyKind::Static, BodyKind::Kinematic];

pub(crate) fn constant_of(kind: BodyKind) -> u32 {
    KINDS.iter().take_while(|&&known| known != kind).count() as u32
}

/// The definition of a body. Start from jostle_body_default(). The fields are those of the scene format.
#[repr(C)]
pub struct JostleBody {
    pub shape: JostleShape,
    pub position: [f64; 2],
    pub angle: f64,
    pub velocity: [f64; 2],
    pub spin: f64,
    pub density: f64,
    /// Overrides the density, unless it is 0.
    pub mass: f64,
    pub friction: f64,
    pub restitution: f64,
    pub rolling_resistance: f64,
    pub gravity_scale: f64,
    pub linear_damping: f64,
    pub angular_damping: f64,
    /// The side from which it is solid, or two zeros for all sides.
    pub one_way: [f64; 2],
    pub category: u64,
    pub mask: u64,
    /// JOSTLE_DYNAMIC, JOSTLE_STATIC or JOSTLE_KINEMATIC.
    pub kind: u32,
    pub fixed_rotation: bool,
    pub bullet: bool,
    pub sensor: bool,
}

/// The rest of a body's definition. Start from jostle_body_options_default(); null stands for that. It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostleBodyOptions {
    /// Unless this is null, the body is made of these parts and its `shape` is not looked at.
    pub parts: *const JostlePart,
    /// The sizeof of one of them.
    pub part_size: usize,
    pub part_count: usize,
    pub user_data: u64,
    pub surface_speed: f64,
    /// Its centre of mass in its own frame, if `has_centre` is set.
    pub centre: [f64; 2],
    /// Overrides that of its shape, unless it is 0.
    pub inertia: f64,
    pub material_id: u32,
    pub group: i32,
    pub has_centre: bool,
    pub enabled: bool,
    pub can_sleep: bool,
    pub asleep: bool,
}

impl Default for JostleBodyOptions {
    fn default() -> Self {
        Self::new(&Body::dynamic(Shape::circle(1.0)))
    }
}

impl JostleBodyOptions {
    fn new(body: &Body) -> Self {
        Self {
            parts: std::ptr::null(),
            part_size: 0,
            part_count: 0,
            user_data: body.user_data,
            surface_speed: body.material.surface_speed,
            centre: body.centre.unwrap_or_default(),
            inertia: body.inertia.unwrap_or_default(),
            material_id: body.material.id,
            group: body.filter.group,
            has_centre: body.centre.is_some(),
            enabled: body.enabled,
            can_sleep: body.can_sleep,
            asleep: body.asleep,
        }
    }

    /// # Safety
    /// Its parts are null, or as many as it says, with shapes as for [`JostleShape::to_rust`].
    unsafe fn compound(&self) -> Outcome<Shape> {
        // SAFETY: the caller's promise is passed on.
        let parts = unsafe { growing::read_list("parts", self.parts, self.part_size, self.part_count) }?;
        let parts = parts.iter().enumerate().map(|(row, part)| {
            // SAFETY: likewise.
            unsafe { part.to_rust() }.map_err(|error| error.within(format_args!("parts[{row}]")))
        });
        parts.collect::<Outcome<Vec<_>>>().map(Shape::compound)
    }
}

impl JostleBody {
    /// Without its shape.
    fn new(body: &Body) -> Self {
        let (Material { friction, restitution, rolling_resistance, .. }, Filter { category, mask, .. }) =
            (body.material, body.filter);
        Self {
            shape: JostleShape::default(),
            position: body.position,
            angle: body.angle,
            velocity: body.velocity,
            spin: body.spin,
            density: body.density,
            mass: body.mass.unwrap_or_default(),
            friction,
            restitution,
            rolling_resistance,
            gravity_scale: body.gravity_scale,
            linear_damping: body.linear_damping,
            angular_damping: body.angular_damping,
            one_way: body.one_way.unwrap_or_default(),
            category,
            mask,
            kind: constant_of(body.kind),
            fixed_rotation: body.fixed_rotation,
            bullet: body.bullet,
            sensor: body.sensor,
        }
    }

    /// # Safety
    /// As for [`JostleShape::to_rust`] and [`JostleBodyOptions::compound`].
    pub(crate) unsafe fn to_rust(&self, options: JostleBodyOptions) -> Outcome<Body> {
        let kind = choice("kind", self.kind, &KINDS)?;
        // SAFETY: the caller's promise is passed on.
        let shape = unsafe { if options.parts.is_null() { shape_of(Some(&self.shape)) } else { options.compound() } }?;
        let mut body = Body::new(kind, shape)
            .at(self.position)
            .angle(self.angle)
            .velocity(self.velocity)
            .spin(self.spin)
            .density(self.density)
            .friction(self.friction)
            .restitution(self.restitution)
            .rolling_resistance(self.rolling_resistance)
            .gravity_scale(self.gravity_scale)
            .linear_damping(self.linear_damping)
            .angular_damping(self.angular_damping)
            .category(self.category)
            .mask(self.mask)
            .fixed_rotation(self.fixed_rotation)
            .bullet(self.bullet)
            .sensor(self.sensor)
            .user_data(options.user_data)
            .surface_speed(options.surface_speed)
            .material_id(options.material_id)
            .group(options.group)
            .enabled(options.enabled)
            .can_sleep(options.can_sleep)
            .asleep(options.asleep);
        [body.mass, body.inertia] = [self.mass, options.inertia].map(|value| (value != 0.0).then_some(value));
        (body.one_way, body.centre) = (unless_zero(self.one_way), options.has_centre.then_some(options.centre));
        Ok(body)
    }
}

/// A dynamic body at rest at the origin, whose shape is all zeros.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_body_default() -> JostleBody {
    JostleBody::new(&Body::dynamic(Shape::circle(1.0)))
}

/// Fills in the defaults: enabled and able to sleep, and all else zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_body_options_default(out: *mut JostleBodyOptions, size: usize) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe { growing::write(JostleBodyOptions::default(), out, size) })
}

/// Reads a definition that makes the body again, once its options are given the parts: `part_count` of them, from
/// jostle_body_parts() and jostle_world_part(). Its `shape` is all zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_body_definition(
    world: Option<&JostleWorld>,
    body: JostleBodyId,
    out: Option<&mut MaybeUninit<JostleBody>>,
    options: *mut JostleBodyOptions,
    options_size: usize,
) -> JostleStatus {
    guard(|| {
        let (out, body) = (required("out", out)?, find(world, body)?);
        let definition = body.definition();
        let rest = JostleBodyOptions { part_count: body.parts().count(), ..JostleBodyOptions::new(&definition) };
        // SAFETY: the header's contract.
        unsafe { growing::write(rest, options, options_size) }?;
        out.write(JostleBody::new(&definition));
        Ok(())
    })
}
