//! The `Worlds` class.

mod editing;

use jostle::{BodyId, CastHit, Error, PartId};
use numpy::{PyArrayDescrMethods, PyUntypedArrayMethods};
use pyo3::exceptions::{PyIndexError, PyRuntimeError};
use pyo3::prelude::*;

pub use self::editing::Editing;
use crate::error::OrRaise;
use crate::input::{ANY, Array, Handle, Object, as_array, count, fit, handles};
use crate::options::Keywords;
use crate::output::{filled, filled_as};
use crate::world::World;
use crate::{queries, settings, stepping};

/// Steps that a world takes while it is in the cache.
const STEPS_AT_ONCE: usize = 8;

/// Independent worlds that one call steps across the cores. It holds copies of the worlds given, and a reset brings
/// each back to how it was then.
///
/// A call takes handles that are valid in every world, and arrays whose first axis is the world and whose second is
/// the handle. A refused write changes nothing.
///
/// `worlds[i]` is a copy of one world, and `with worlds.edit(i) as world` changes the one in the set. That, and
/// `worlds[i] = world`, last until its next reset; `reset_to` replaces it for good.
#[pyclass(module = "jostle", sequence)]
pub struct Worlds {
    worlds: jostle::Worlds,
    /// Kept between casts, so that its memory stays mapped.
    hits: Vec<Option<CastHit>>,
    /// The worlds that a `with` block has out.
    edited: Vec<usize>,
}

impl Worlds {
    fn wrap(worlds: Result<jostle::Worlds, jostle::Error>) -> PyResult<Self> {
        Ok(Self { worlds: worlds.or_raise()?, hits: Vec::new(), edited: Vec::new() })
    }

    /// The end of an edit would undo any other change.
    fn changing(&mut self) -> PyResult<&mut jostle::Worlds> {
        self.edited.first().map_or(Ok(&mut self.worlds), |&index| Err(being_edited(index)))
    }

    /// Calls `act` with some handles, and `N` numbers for each of them in each world.
    fn act<I: Handle + Sync, const N: usize>(
        &mut self,
        (id_place, ids): (&str, &Object<'_>),
        (place, rows): (&str, &Object<'_>),
        act: impl FnOnce(&mut jostle::Worlds, &[I], &[[f64; N]]) -> Result<(), Error> + Send,
    ) -> PyResult<()> {
        let (py, ids) = (ids.py(), handles(id_place, ids)?);
        let rows = table::<N>(place, rows, [self.__len__(), ids.len()])?;
        let (worlds, rows) = (self.changing()?, rows.rows());
        py.detach(|| act(worlds, &ids, rows)).or_raise()
    }

    /// The same for bodies, in the worlds that are [chosen](Self::chosen).
    fn vary<const N: usize>(
        &mut self,
        worlds: Option<&Object<'_>>,
        bodies: &Object<'_>,
        (place, rows): (&str, &Object<'_>),
        vary: impl FnOnce(&mut jostle::Worlds, &[usize], &[BodyId], &[[f64; N]]) -> Result<(), Error> + Send,
    ) -> PyResult<()> {
        let (chosen, ids) = (self.chosen(worlds)?, handles("bodies", bodies)?);
        let rows = table::<N>(place, rows, [chosen.len(), ids.len()])?;
        let (worlds, rows) = (self.changing()?, rows.rows());
        bodies.py().detach(|| vary(worlds, &chosen, &ids, rows)).or_raise()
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

/// An array with `N` numbers for each handle in each world. One number needs no axis.
fn table<'py, const N: usize>(place: &str, rows: &Object<'py>, [worlds, ids]: [usize; 2]) -> PyResult<Array<'py, f64>> {
    Array::new(place, rows, &[&[worlds, ids, N][..if N == 1 { 2 } else { 3 }]])
}

fn being_edited(index: usize) -> PyErr {
    PyRuntimeError::new_err(format!("world {index} is being edited; end the `with` block first"))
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

    /// Steps every world so many times, without the GIL. Forces act in the first step alone. Ctrl-C stops it between
    /// two steps.
    #[pyo3(signature = (steps = 1))]
    fn step(&mut self, py: Python<'_>, steps: i64) -> PyResult<()> {
        let worlds = self.changing()?;
        stepping::run(py, steps, STEPS_AT_ONCE, |steps| worlds.step_many(steps))
    }

    /// Brings worlds back to their start: those of a list of indices or a boolean mask, or else all.
    #[pyo3(signature = (worlds = None))]
    fn reset(&mut self, py: Python<'_>, worlds: Option<&Object<'_>>) -> PyResult<()> {
        let (chosen, worlds) = (self.chosen(worlds)?, self.changing()?);
        py.detach(|| worlds.reset(&chosen)).or_raise()
    }

    /// Resets the worlds that are chosen as for `reset` to new starts, which later resets go back to as well. `starts` is
    /// one world for all of them, or one for each.
    fn reset_to(&mut self, worlds: Option<&Object<'_>>, starts: &Object<'_>) -> PyResult<()> {
        let chosen = self.chosen(worlds)?;
        let given: Vec<PyRef<'_, World>> = match starts.cast::<World>() {
            Ok(start) => chosen.iter().map(|_| start.try_borrow()).collect::<Result<_, _>>()?,
            Err(_) => starts.try_iter()?.map(|start| Ok(start?.extract()?)).collect::<PyResult<_>>()?,
        };
        let (worlds, given) = (self.changing()?, Vec::from_iter(given.iter().map(|start| &start.0)));
        starts.py().detach(|| worlds.reset_to(&chosen, &given)).or_raise()
    }

    /// The state of all the worlds now, and their starts. It goes `into` an older snapshot's memory if one is given.
    #[pyo3(signature = (into = None))]
    fn snapshot(&self, py: Python<'_>, into: Option<Py<WorldsSnapshot>>) -> PyResult<Py<WorldsSnapshot>> {
        let Some(old) = into else { return Py::new(py, WorldsSnapshot(py.detach(|| self.worlds.snapshot()))) };
        let snapshot = &mut old.try_borrow_mut(py)?.0;
        py.detach(|| self.worlds.snapshot_into(snapshot));
        Ok(old.clone_ref(py))
    }

    /// Goes back to a snapshot, and to its number of worlds.
    fn restore(&mut self, py: Python<'_>, snapshot: &WorldsSnapshot) -> PyResult<()> {
        self.changing().map(|worlds| py.detach(|| worlds.restore(&snapshot.0)))
    }

    /// For `with worlds.edit(i) as world`. What the block does to `world` is done to the set's own when the block ends,
    /// unless it raises. Until then, nothing else can change the set.
    fn edit(this: &Bound<'_, Self>, index: isize) -> PyResult<Editing> {
        Ok(Editing::new(this.clone().unbind(), this.try_borrow()?.index(index)?))
    }

    /// Adds (fx, fy, torque) to each of `bodies` for the next step, from an array of shape (worlds, bodies, 3).
    fn apply_forces(&mut self, bodies: &Object<'_>, forces: &Object<'_>) -> PyResult<()> {
        self.act(("bodies", bodies), ("forces", forces), jostle::Worlds::apply_forces)
    }

    /// The same for (fx, fy, x, y): a force, and the point in world space at which it acts.
    fn apply_forces_at(&mut self, bodies: &Object<'_>, forces: &Object<'_>) -> PyResult<()> {
        self.act(("bodies", bodies), ("forces", forces), jostle::Worlds::apply_forces_at)
    }

    /// Adds (px, py, angular) to the momentum of each of `bodies`, from an array of shape (worlds, bodies, 3).
    fn apply_impulses(&mut self, bodies: &Object<'_>, impulses: &Object<'_>) -> PyResult<()> {
        self.act(("bodies", bodies), ("impulses", impulses), jostle::Worlds::apply_impulses)
    }

    /// The same for (px, py, x, y): an impulse, and the point in world space at which it acts.
    fn apply_impulses_at(&mut self, bodies: &Object<'_>, impulses: &Object<'_>) -> PyResult<()> {
        self.act(("bodies", bodies), ("impulses", impulses), jostle::Worlds::apply_impulses_at)
    }

    /// Sets the speed of the motor of each of `joints`, from an array of shape (worlds, joints).
    fn set_motor_speeds(&mut self, joints: &Object<'_>, speeds: &Object<'_>) -> PyResult<()> {
        self.act(("joints", joints), ("speeds", speeds), |worlds, ids, rows: &[[f64; 1]]| {
            worlds.set_motor_speeds(ids, rows.as_flattened())
        })
    }

    /// The same for each motor's greatest force or torque.
    fn set_motor_max_forces(&mut self, joints: &Object<'_>, forces: &Object<'_>) -> PyResult<()> {
        self.act(("joints", joints), ("forces", forces), |worlds, ids, rows: &[[f64; 1]]| {
            worlds.set_motor_max_forces(ids, rows.as_flattened())
        })
    }

    /// The same for the angle or the travel that each joint's spring pulls to, as a servo does.
    fn set_spring_targets(&mut self, joints: &Object<'_>, targets: &Object<'_>) -> PyResult<()> {
        self.act(("joints", joints), ("targets", targets), |worlds, ids, rows: &[[f64; 1]]| {
            worlds.set_spring_targets(ids, rows.as_flattened())
        })
    }

    /// Gives each of `bodies` its (x, y, angle, vx, vy, spin), in the worlds that are chosen as for `reset`. The first axis
    /// runs over those alone.
    fn write_states(&mut self, worlds: Option<&Object<'_>>, bodies: &Object<'_>, states: &Object<'_>) -> PyResult<()> {
        self.vary(worlds, bodies, ("states", states), jostle::Worlds::write_states)
    }

    /// Sets the mass of each of `bodies` in the chosen worlds, from an array of shape (chosen, bodies).
    fn set_masses(&mut self, worlds: Option<&Object<'_>>, bodies: &Object<'_>, masses: &Object<'_>) -> PyResult<()> {
        self.vary(worlds, bodies, ("masses", masses), |worlds, chosen, ids, rows: &[[f64; 1]]| {
            worlds.set_masses(chosen, ids, rows.as_flattened())
        })
    }

    /// The same for their friction.
    fn set_frictions(
        &mut self,
        worlds: Option<&Object<'_>>,
        bodies: &Object<'_>,
        frictions: &Object<'_>,
    ) -> PyResult<()> {
        self.vary(worlds, bodies, ("frictions", frictions), |worlds, chosen, ids, rows: &[[f64; 1]]| {
            worlds.set_frictions(chosen, ids, rows.as_flattened())
        })
    }

    /// Sets the gravity of the chosen worlds, from an array of shape (chosen, 2).
    fn set_gravities(&mut self, worlds: Option<&Object<'_>>, gravities: &Object<'_>) -> PyResult<()> {
        let (py, chosen) = (gravities.py(), self.chosen(worlds)?);
        let gravities = Array::<f64>::new("gravities", gravities, &[&[chosen.len(), 2]])?;
        let (worlds, rows) = (self.changing()?, gravities.rows());
        py.detach(|| worlds.set_gravities(&chosen, rows)).or_raise()
    }

    /// Makes part 0 of `body` an open chain in the chosen worlds, such as new terrain, from an array of shape
    /// (chosen, points, 2) in the body's frame.
    fn set_chains(&mut self, worlds: Option<&Object<'_>>, body: i64, points: &Object<'_>) -> PyResult<()> {
        let (py, chosen) = (points.py(), self.chosen(worlds)?);
        let points = table::<2>("points", points, [chosen.len(), ANY])?;
        let (worlds, rows) = (self.changing()?, points.rows());
        py.detach(|| worlds.set_chains(&chosen, BodyId::from_int(body), rows)).or_raise()
    }

    /// (x, y, angle, vx, vy, spin) of each of `bodies`, in a float64 or float32 array of shape (worlds, bodies, 6).
    #[pyo3(signature = (bodies, *, dtype = None))]
    fn read_states<'py>(&self, bodies: &Object<'py>, dtype: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        let ids = handles("bodies", bodies)?;
        filled_as!(bodies.py(), dtype, &[self.__len__(), ids.len()], |rows| self.worlds.read_states(&ids, rows))
    }

    /// (angle, spin, translation, speed, fx, fy, torque) of each of `joints`, in an array of shape (worlds, joints, 7).
    #[pyo3(signature = (joints, *, dtype = None))]
    fn read_joint_states<'py>(&self, joints: &Object<'py>, dtype: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        let ids = handles("joints", joints)?;
        filled_as!(joints.py(), dtype, &[self.__len__(), ids.len()], |rows| self.worlds.read_joint_states(&ids, rows))
    }

    /// (points, load, fx, fy) of each of `bodies`, in an array of shape (worlds, bodies, 4): at how many points it touches
    /// something, the sum of their normal forces, and their whole force on it. If it has only sensors, `points` counts the
    /// pieces that they sense.
    #[pyo3(signature = (bodies, *, dtype = None))]
    fn read_touches<'py>(&self, bodies: &Object<'py>, dtype: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        let ids = handles("bodies", bodies)?;
        filled_as!(bodies.py(), dtype, &[self.__len__(), ids.len()], |rows| self.worlds.read_touches(&ids, rows))
    }

    /// The same for `parts`, which are rows of a body and the number of one of its parts.
    #[pyo3(signature = (parts, *, dtype = None))]
    fn read_part_touches<'py>(&self, parts: &Object<'py>, dtype: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        let id = |&[body, part]: &[i64; 2]| Ok(PartId::new(BodyId::from_int(body), fit("parts", part)?));
        let ids: Vec<_> = Array::new("parts", parts, &[&[ANY, 2]])?.rows().iter().map(id).collect::<PyResult<_>>()?;
        filled_as!(parts.py(), dtype, &[self.__len__(), ids.len()], |rows| self.worlds.read_part_touches(&ids, rows))
    }

    /// Whether each of `bodies` is asleep, in an array of shape (worlds, bodies).
    fn read_asleep<'py>(&self, bodies: &Object<'py>) -> PyResult<Object<'py>> {
        let ids = handles("bodies", bodies)?;
        let fill = |rows: &mut [[bool; 1]]| self.worlds.read_asleep(&ids, rows.as_flattened_mut());
        filled(bodies.py(), &[self.__len__(), ids.len()], fill)?.call_method1("squeeze", (2,))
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

    /// The same with other rays in each world. `origin` has shape (2,), (worlds, 2) or (worlds, rays, 2), and `travel`
    /// (rays, 2) or (worlds, rays, 2). If `body` is `None`, they are in the world's frame.
    #[pyo3(signature = (body, origin, travel, **filter))]
    fn cast_rays_each<'py>(
        &mut self,
        body: Option<i64>,
        origin: &Object<'py>,
        travel: &Object<'py>,
        filter: Option<&Keywords<'py>>,
    ) -> PyResult<Object<'py>> {
        let (py, rays) = (origin.py(), queries::rays_each(self.__len__(), origin, travel, filter)?);
        self.hits.resize(rays.len(), None);
        py.detach(|| self.worlds.cast_rays_each(body.map(BodyId::from_int), &rays, &mut self.hits)).or_raise()?;
        queries::hits(py, &self.hits, &[self.__len__(), rays.len() / self.__len__()])
    }

    fn __len__(&self) -> usize {
        self.worlds.as_slice().len()
    }

    fn __getitem__(&self, index: isize) -> PyResult<World> {
        Ok(World(self.worlds.as_slice()[self.index(index)?].clone()))
    }

    fn __setitem__(&mut self, index: isize, world: &World) -> PyResult<()> {
        let index = self.index(index)?;
        self.changing()?.as_mut_slice()[index].restore(&world.0.snapshot());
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

/// A snapshot of each world of a set, and its start, from `Worlds.snapshot`.
#[pyclass(module = "jostle")]
pub struct WorldsSnapshot(jostle::WorldsSnapshot);

#[pymethods]
impl WorldsSnapshot {
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, (Worlds,))> {
        let mut worlds = Worlds::wrap(jostle::Worlds::new([jostle::World::default()]))?;
        worlds.restore(py, self)?;
        Ok((py.get_type::<Worlds>().getattr("snapshot")?, (worlds,)))
    }
}
