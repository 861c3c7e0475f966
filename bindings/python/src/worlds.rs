//! The `Worlds` class.

use jostle::{BodyId, CastHit};
use numpy::{PyArrayDescrMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use crate::error::OrRaise;
use crate::input::{ANY, Array, Handle, Object, as_array, count, handles};
use crate::options::Keywords;
use crate::output::filled_as;
use crate::world::World;
use crate::{queries, settings, stepping};

/// Independent worlds that one call steps across the cores. It holds copies of the worlds given, and a reset brings
/// each back to how it was then.
///
/// A call takes handles that are valid in every world, and arrays whose first axis is the world and whose second is
/// the handle. A refused write changes nothing. `worlds[i]` is a copy of one world, and `worlds[i] = world` replaces
/// it until its next reset.
#[pyclass(module = "jostle", sequence)]
pub struct Worlds {
    worlds: jostle::Worlds,
    /// Kept between casts, so that its memory stays mapped.
    hits: Vec<Option<CastHit>>,
}

impl Worlds {
    fn wrap(worlds: Result<jostle::Worlds, jostle::Error>) -> PyResult<Self> {
        Ok(Self { worlds: worlds.or_raise()?, hits: Vec::new() })
    }

    /// The worlds that a list of indices or a mask names, or all of them.
    fn chosen(&self, worlds: Option<&Object<'_>>) -> PyResult<Vec<usize>> {
        let all = 0..self.__len__();
        let Some(worlds) = worlds else { return Ok(all.collect()) };
        let worlds = as_array("worlds", worlds)?;
        if worlds.dtype().kind() == b'b' {
            let mask = Array::<bool>::new("worlds", &worlds, &[&[all.len()]])?;
            return Ok(all.zip(mask.flat()).filter_map(|(index, &chosen)| chosen.then_some(index)).collect());
        }
        Array::new("worlds", &worlds, &[&[ANY]])?.flat().iter().map(|&index| count("worlds", index)).collect()
    }

    fn index(&self, index: isize) -> PyResult<usize> {
        let found = if index < 0 { self.__len__().checked_add_signed(index) } else { Some(index.unsigned_abs()) };
        let missing = || PyIndexError::new_err(format!("there is no world {index}: there are {}", self.__len__()));
        found.filter(|&found| found < self.__len__()).ok_or_else(missing)
    }
}

fn copies(worlds: &jostle::Worlds) -> Vec<World> {
    worlds.as_slice().iter().cloned().map(World).collect()
}

#[pymethods]
impl Worlds {
    #[new]
    fn new(worlds: Vec<PyRef<'_, World>>) -> PyResult<Self> {
        Self::wrap(jostle::Worlds::new(worlds.iter().map(|world| world.0.clone())))
    }

    /// Makes `count` copies of a world. Its handles are valid in all of them.
    #[staticmethod]
    fn repeat(template: &World, count: i64) -> PyResult<Self> {
        Self::wrap(jostle::Worlds::repeat(&template.0, self::count("count", count)?))
    }

    /// Shares the worlds out among so many threads. `None`, the default, is a shared pool of all cores.
    fn set_threads(&mut self, threads: Option<i64>) -> PyResult<()> {
        self.worlds.set_threads(settings::threads(threads)?).or_raise()
    }

    /// Steps every world so many times, without the GIL. Ctrl-C stops it between two steps.
    #[pyo3(signature = (steps = 1))]
    fn step(&mut self, py: Python<'_>, steps: i64) -> PyResult<()> {
        stepping::run(py, steps, || self.worlds.step())
    }

    /// Brings worlds back to their start: those of a list of indices or a boolean mask, or else all.
    #[pyo3(signature = (worlds = None))]
    fn reset(&mut self, py: Python<'_>, worlds: Option<&Object<'_>>) -> PyResult<()> {
        let chosen = self.chosen(worlds)?;
        py.detach(|| self.worlds.reset(&chosen)).or_raise()
    }

    /// Adds (fx, fy, torque) to each of `bodies` for the next step, from an array of shape (worlds, bodies, 3).
    fn apply_forces(&mut self, py: Python<'_>, bodies: &Object<'_>, forces: &Object<'_>) -> PyResult<()> {
        let ids = handles("bodies", bodies)?;
        let forces = Array::<f64>::new("forces", forces, &[&[self.__len__(), ids.len(), 3]])?;
        let rows = forces.rows();
        py.detach(|| self.worlds.apply_forces(&ids, rows)).or_raise()
    }

    /// Sets the speed of the motor of each of `joints`, from an array of shape (worlds, joints).
    fn set_motor_speeds(&mut self, py: Python<'_>, joints: &Object<'_>, speeds: &Object<'_>) -> PyResult<()> {
        let ids = handles("joints", joints)?;
        let speeds = Array::<f64>::new("speeds", speeds, &[&[self.__len__(), ids.len()]])?;
        let rows = speeds.flat();
        py.detach(|| self.worlds.set_motor_speeds(&ids, rows)).or_raise()
    }

    /// (x, y, angle, vx, vy, spin) of each of `bodies`, in a float64 or float32 array of shape (worlds, bodies, 6).
    #[pyo3(signature = (bodies, *, dtype = None))]
    fn read_states<'py>(&self, bodies: &Object<'py>, dtype: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        let ids = handles("bodies", bodies)?;
        filled_as!(bodies.py(), dtype, &[self.__len__(), ids.len()], |states| self.worlds.read_states(&ids, states))
    }

    /// Writes such states to the worlds that are chosen as for `reset`. The first axis runs over those alone.
    fn write_states(&mut self, worlds: Option<&Object<'_>>, bodies: &Object<'_>, states: &Object<'_>) -> PyResult<()> {
        let (py, chosen, ids) = (bodies.py(), self.chosen(worlds)?, handles("bodies", bodies)?);
        let states = Array::<f64>::new("states", states, &[&[chosen.len(), ids.len(), 6]])?;
        let rows = states.rows();
        py.detach(|| self.worlds.write_states(&chosen, &ids, rows)).or_raise()
    }

    /// Casts rays that are fixed to `body`, as a lidar's are: `World.cast_rays` in that body's frame, with a first axis
    /// for the world. The hits are in world space. The rays ignore the body, unless `ignore` names another.
    #[pyo3(signature = (body, origin, travel, **filter))]
    fn cast_rays<'py>(
        &mut self,
        body: i64,
        origin: &Object<'py>,
        travel: &Object<'py>,
        filter: Option<&Keywords<'py>>,
    ) -> PyResult<Object<'py>> {
        let (py, rays) = (origin.py(), queries::rays(origin, travel, filter)?);
        self.hits.resize(self.__len__() * rays.len(), None);
        py.detach(|| self.worlds.cast_rays(BodyId::from_int(body), &rays, &mut self.hits)).or_raise()?;
        queries::hits(py, &self.hits, &[self.__len__(), rays.len()])
    }

    fn __len__(&self) -> usize {
        self.worlds.as_slice().len()
    }

    fn __getitem__(&self, index: isize) -> PyResult<World> {
        Ok(World(self.worlds.as_slice()[self.index(index)?].clone()))
    }

    fn __setitem__(&mut self, index: isize, world: &World) -> PyResult<()> {
        let index = self.index(index)?;
        self.worlds.as_mut_slice()[index].restore(&world.0.snapshot());
        Ok(())
    }

    fn __repr__(&self) -> String {
        format!("<jostle.Worlds count={}>", self.__len__())
    }

    /// A pickle makes the worlds from their starts, and then sets each to its state now.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let mut starts = self.worlds.clone();
        starts.reset(&self.chosen(None)?).or_raise()?;
        let items = copies(&self.worlds).into_iter().enumerate().collect::<Vec<_>>().into_pyobject(py)?.try_iter()?;
        Ok((py.get_type::<Self>(), (copies(&starts),), py.None(), py.None(), items).into_pyobject(py)?.into_any())
    }
}
