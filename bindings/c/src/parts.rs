//! Reading, adding, changing and removing the parts of a body.

use std::mem::MaybeUninit;

use jostle::{BodyId, Filter, Material, Part, PartId};

use crate::bodies::JostleBodyId;
use crate::body_ref::find;
use crate::growing;
use crate::pointers::{copy_list, output, required};
use crate::shapes::JostleShape;
use crate::status::{JostleStatus, Outcome, guard};
use crate::world::JostleWorld;

/// Names a part of a body. Parts are numbered from 0 in the order of its shape, and each keeps its number for life.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostlePartId {
    pub body: JostleBodyId,
    pub part: u32,
}

impl JostlePartId {
    pub(crate) fn new(PartId { body, part, .. }: PartId) -> Self {
        Self { body: body.to_bits(), part }
    }
}

/// The definition of a part. Start from jostle_part_default(), or from jostle_world_part(). It may grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JostlePart {
    /// With its place in the body.
    pub shape: JostleShape,
    pub friction: f64,
    pub restitution: f64,
    pub rolling_resistance: f64,
    pub surface_speed: f64,
    /// In place of the body's, if `has_density` is set.
    pub density: f64,
    /// Only jostle_world_part() uses this, and fills it in.
    pub area: f64,
    pub category: u64,
    pub mask: u64,
    pub user_data: u64,
    pub material_id: u32,
    pub group: i32,
    pub has_density: bool,
    pub sensor: bool,
}

impl Default for JostlePart {
    fn default() -> Self {
        Self::new(JostleShape::default(), &Part::new(jostle::Shape::circle(1.0)))
    }
}

impl JostlePart {
    fn new(shape: JostleShape, part: &Part) -> Self {
        let (material, filter) = (Material::default(), Filter::default());
        Self {
            shape,
            friction: part.friction.unwrap_or(material.friction),
            restitution: part.restitution.unwrap_or_default(),
            rolling_resistance: part.rolling_resistance.unwrap_or_default(),
            surface_speed: part.surface_speed.unwrap_or_default(),
            density: part.density.unwrap_or_default(),
            area: 0.0,
            category: part.category.unwrap_or(filter.category),
            mask: part.mask.unwrap_or(filter.mask),
            user_data: part.user_data.unwrap_or_default(),
            material_id: part.material_id.unwrap_or_default(),
            group: part.group.unwrap_or_default(),
            has_density: part.density.is_some(),
            sensor: part.sensor.unwrap_or_default(),
        }
    }

    /// # Safety
    /// As for [`JostleShape::to_rust`].
    pub(crate) unsafe fn to_rust(self) -> Outcome<Part> {
        // SAFETY: the caller's promise is passed on.
        let mut part = unsafe { self.shape.part() }
            .map_err(|error| error.within("shape"))?
            .friction(self.friction)
            .restitution(self.restitution)
            .rolling_resistance(self.rolling_resistance)
            .surface_speed(self.surface_speed)
            .category(self.category)
            .mask(self.mask)
            .user_data(self.user_data)
            .material_id(self.material_id)
            .group(self.group)
            .sensor(self.sensor);
        part.density = self.has_density.then_some(self.density);
        Ok(part)
    }

    /// # Safety
    /// As for [`growing::read`] and [`JostlePart::to_rust`].
    unsafe fn read(start: *const Self, size: usize) -> Outcome<Part> {
        // SAFETY: the caller's promise is passed on.
        unsafe { growing::read_list("definition", start, size, 1)?[0].to_rust() }
    }
}

/// Fills in the default material and filter, and a shape of all zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_part_default(out: *mut JostlePart, size: usize) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe { growing::write(JostlePart::default(), out, size) })
}

/// Lists the numbers of a body's parts, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_body_parts(
    world: Option<&JostleWorld>,
    body: JostleBodyId,
    out: *mut u32,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe { copy_list(find(world, body)?.parts().map(|part| part.id().part), out, capacity, count) })
}

/// Reads a part. The points of a polygon or a chain go to `points`, which has room for the x and y of `capacity` of them.
/// If the shape's `count` is more than that, its `points` are null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_part(
    world: Option<&JostleWorld>,
    body: JostleBodyId,
    part: u32,
    out: *mut JostlePart,
    size: usize,
    points: *mut f64,
    capacity: usize,
) -> JostleStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let part = required("world", world)?.0.part(BodyId::from_bits(body), part)?;
        let definition = part.definition();
        let shape = JostleShape::from_rust(&definition, output("points", points.cast(), capacity)?)?;
        growing::write(JostlePart { area: part.area(), ..JostlePart::new(shape, &definition) }, out, size)
    })
}

/// Adds a part to a body, whose mass follows. Its number goes to `part`, unless that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_add_part(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    definition: *const JostlePart,
    size: usize,
    part: Option<&mut MaybeUninit<u32>>,
) -> JostleStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let definition = unsafe { JostlePart::read(definition, size) }?;
        let number = required("world", world)?.0.add_part(BodyId::from_bits(body), definition)?;
        if let Some(part) = part {
            part.write(number);
        }
        Ok(())
    })
}

/// Replaces a part, which keeps its number. Without `has_density` it keeps its density too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jostle_world_set_part(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    part: u32,
    definition: *const JostlePart,
    size: usize,
) -> JostleStatus {
    // SAFETY: the header's contract.
    let definition = || unsafe { JostlePart::read(definition, size) };
    guard(|| Ok(required("world", world)?.0.set_part(BodyId::from_bits(body), part, definition()?)?))
}

/// Removes a part. The last can go only with its body.
#[unsafe(no_mangle)]
pub extern "C" fn jostle_world_remove_part(
    world: Option<&mut JostleWorld>,
    body: JostleBodyId,
    part: u32,
) -> JostleStatus {
    guard(|| Ok(required("world", world)?.0.remove_part(BodyId::from_bits(body), part)?))
}
