//! The `with` block that changes one world of a set.

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::{Worlds, being_edited};
use crate::input::Object;
use crate::world::World;

/// What `Worlds.edit` returns.
#[pyclass(module = "jostle")]
pub struct Editing {
    worlds: Py<Worlds>,
    index: usize,
    world: Option<Py<World>>,
}

impl Editing {
    pub(super) fn new(worlds: Py<Worlds>, index: usize) -> Self {
        Self { worlds, index, world: None }
    }
}

#[pymethods]
impl Editing {
    fn __enter__(&mut self, py: Python<'_>) -> PyResult<Py<World>> {
        let mut worlds = self.worlds.try_borrow_mut(py)?;
        if worlds.edited.contains(&self.index) {
            return Err(being_edited(self.index));
        }
        let world = Py::new(py, worlds.__getitem__(self.index.cast_signed())?)?;
        worlds.edited.push(self.index);
        Ok(self.world.insert(world).clone_ref(py))
    }

    #[pyo3(signature = (raised, *_details))]
    fn __exit__(&mut self, raised: &Object<'_>, _details: &Bound<'_, PyTuple>) -> PyResult<()> {
        let mut worlds = self.worlds.try_borrow_mut(raised.py())?;
        let Some(world) = self.world.take() else { return Ok(()) };
        worlds.edited.retain(|&index| index != self.index);
        if raised.is_none() {
            worlds.worlds.as_mut_slice()[self.index] = world.try_borrow(raised.py())?.0.clone();
        }
        Ok(())
    }
}
