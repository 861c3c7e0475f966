//! Changing one property of one body, or of many.

use jostle::{BodyId, BodyMut, Error, Filter, World};
use pyo3::prelude::*;

use crate::bodies::{check_live, kind};
use crate::error::{OrRaise, invalid};
use crate::input::{Array, Number, Object, broadcast, narrowed};

/// Makes the change of a row.
type Change = Box<dyn Fn(&mut BodyMut<'_>, usize) -> Result<(), Error>>;

/// A property's value: one for all of `count` bodies or one for each, or else that of a single body.
struct Values<'a, 'py> {
    property: &'a str,
    value: &'a Object<'py>,
    count: Option<usize>,
}

impl Values<'_, '_> {
    fn each<T: Number + 'static, const N: usize>(
        &self,
        set: fn(&mut BodyMut<'_>, [T; N]) -> Result<(), Error>,
    ) -> PyResult<Change> {
        let rows = Array::for_all_or_each(self.property, self.value, self.count)?;
        Ok(Box::new(move |body, row| set(body, *broadcast(&rows, row))))
    }

    /// The same for a property that `None` takes away.
    fn optional<const N: usize>(
        &self,
        set: fn(&mut BodyMut<'_>, Option<[f64; N]>) -> Result<(), Error>,
    ) -> PyResult<Change> {
        let rows = (!self.value.is_none()).then(|| Array::for_all_or_each(self.property, self.value, self.count));
        let rows = rows.transpose()?;
        Ok(Box::new(move |body, row| set(body, rows.as_ref().map(|rows| *broadcast(rows, row)))))
    }

    fn narrow<T: TryFrom<i64> + Copy + 'static>(
        &self,
        set: fn(&mut BodyMut<'_>, T) -> Result<(), Error>,
    ) -> PyResult<Change> {
        let rows = narrowed(self.property, self.value, self.count)?;
        Ok(Box::new(move |body, row| set(body, *broadcast(&rows, row))))
    }

    fn change(&self) -> PyResult<Change> {
        match self.property {
            "kind" => kind(self.property, self.value)
                .map(|kind| Box::new(move |body: &mut BodyMut<'_>, _| body.set_kind(kind)) as Change),
            "mass" => self.each(|body, [mass]| body.set_mass(mass)),
            "inertia" => self.optional(|body, inertia| body.set_inertia(inertia.map(|[inertia]| inertia))),
            "centre" => self.optional(|body, centre| body.set_centre(centre)),
            "friction" => self.each(|body, [friction]| body.set_friction(friction)),
            "restitution" => self.each(|body, [share]| body.set_restitution(share)),
            "rolling_resistance" => self.each(|body, [share]| body.set_rolling_resistance(share)),
            "surface_speed" => self.each(|body, [speed]| body.set_surface_speed(speed)),
            "material_id" => self.narrow(|body, id| body.set_material_id(id)),
            "gravity_scale" => self.each(|body, [scale]| body.set_gravity_scale(scale)),
            "sensor" => self.each(|body, [is_sensor]| body.set_sensor(is_sensor)),
            "bullet" => self.each(|body, [is_bullet]| body.set_bullet(is_bullet)),
            "fixed_rotation" => self.each(|body, [is_fixed]| body.set_fixed_rotation(is_fixed)),
            "enabled" => self.each(|body, [is_enabled]| body.set_enabled(is_enabled)),
            "can_sleep" => self.each(|body, [can_sleep]| body.set_can_sleep(can_sleep)),
            "one_way" => self.optional(|body, side| body.set_one_way(side)),
            "damping" => self.each(|body, [linear, angular]| body.set_damping(linear, angular)),
            "category" => self.each(|body, [bits]: [i64; 1]| body.set_category(bits.cast_unsigned())),
            "mask" => self.each(|body, [bits]: [i64; 1]| body.set_mask(bits.cast_unsigned())),
            "group" => self.narrow(|body, group| body.set_group(group)),
            "filter" => self.each(|body, [category, mask]: [i64; 2]| {
                body.set_filter(Filter::new(category.cast_unsigned(), mask.cast_unsigned()))
            }),
            "user_data" => self.each(|body, [bits]: [i64; 1]| {
                body.set_user_data(bits.cast_unsigned());
                Ok(())
            }),
            other => Err(invalid("property", format_args!("a body has no {other:?} that can change"))),
        }
    }
}

/// Makes one change, so that a refusal leaves the body as it was.
pub fn edit(world: &mut World, id: BodyId, property: &str, value: &Object<'_>) -> PyResult<()> {
    let mut body = world.body_mut(id).or_raise()?;
    Values { property, value, count: None }.change()?(&mut body, 0).or_raise()
}

/// A refusal leaves all as they were.
pub fn edit_many(world: &mut World, ids: &[BodyId], property: &str, value: &Object<'_>) -> PyResult<()> {
    check_live(world, ids)?;
    let change = Values { property, value, count: Some(ids.len()) }.change()?;
    for (row, &id) in ids.iter().enumerate() {
        let verdict = world.body_trial(id).and_then(|mut body| change(&mut body, row));
        verdict.or_raise_within(format_args!("bodies[{row}]"))?;
    }
    ids.iter().enumerate().try_for_each(|(row, &id)| change(&mut world.body_mut(id)?, row)).or_raise()
}
