//! The `World` and `Snapshot` classes. Each method only converts and passes on.

use std::path::PathBuf;

use jostle::{BodyId, BodyMut, BodyRef, JointId, Neighbours, Part, Ray, Scene, Settings};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;
use pyo3::types::PyBytes;

use crate::bodies::{self, Definitions};
use crate::error::{OrRaise, warn};
use crate::input::{Array, Handle, Object, count, handles, narrow, pair, points};
use crate::options::{Keywords, Options};
use crate::output::{column, filled_as, handle_column, record, table};
use crate::shape::Shape;
use crate::{edits, experiment, force_law, joints, parts, picture, queries, settings, stepping, warm_starts};

/// Bodies and joints, and all that is needed to move them.
///
/// The settings are those of the scene format, such as `gravity`, `dt`, `substeps`, `model` and `events`.
/// A world pickles and copies, and the copy runs on bit for bit.
#[pyclass(module = "jostle")]
pub struct World(pub jostle::World);

impl World {
    fn build(py: Python<'_>, scene: impl FnOnce() -> Result<Scene, jostle::Error> + Send) -> PyResult<Self> {
        let scene = py.detach(scene).or_raise()?;
        scene.warnings().iter().try_for_each(|warning| warn(py, warning))?;
        py.detach(|| scene.build()).map(|(world, _)| Self(world)).or_raise()
    }

    fn add_all<'py>(&mut self, py: Python<'py>, definitions: Definitions) -> PyResult<Object<'py>> {
        Ok(handle_column(py, py.detach(|| self.0.add_many(definitions.bodies())).or_raise()?))
    }

    fn body_mut(&mut self, body: i64) -> PyResult<BodyMut<'_>> {
        self.0.body_mut(BodyId::from_int(body)).or_raise()
    }

    /// The handles of `bodies`, which must all be live.
    fn live(&self, bodies: &Object<'_>) -> PyResult<Vec<BodyId>> {
        let ids = handles("bodies", bodies)?;
        bodies::check_live(&self.0, &ids).map(|()| ids)
    }

    fn write<const N: usize>(
        &mut self,
        bodies: &Object<'_>,
        (place, rows): (&str, &Object<'_>),
        write: impl FnOnce(&mut jostle::World, &[BodyId], &[[f64; N]]) -> Result<(), jostle::Error>,
    ) -> PyResult<()> {
        let ids = handles("bodies", bodies)?;
        write(&mut self.0, &ids, Array::new(place, rows, &[&[ids.len(), N]])?.rows()).or_raise()
    }
}

#[pymethods]
impl World {
    #[new]
    #[pyo3(signature = (**settings))]
    fn new(settings: Option<&Keywords<'_>>) -> PyResult<Self> {
        jostle::World::new(settings::changed(Settings::default(), settings)?).map(Self).or_raise()
    }

    /// The world of a scene file's text. Its bodies and joints have the handles 0, 1, 2 and so on.
    /// What is probably a mistake in it, such as a rounded mask, gives a `UserWarning`.
    #[staticmethod]
    fn from_json(py: Python<'_>, text: &Object<'_>) -> PyResult<Self> {
        if text.hasattr("__fspath__")? {
            return Err(PyTypeError::new_err("expected a scene's text, not a path; pass `path.read_text()`"));
        }
        let text: &str = text.extract()?;
        Self::build(py, || Scene::from_json(text))
    }

    /// A built-in scene, such as "pile", with about so many moving bodies.
    #[staticmethod]
    #[pyo3(signature = (name, bodies = None))]
    fn builtin(py: Python<'_>, name: &str, bodies: Option<i64>) -> PyResult<Self> {
        let bodies = bodies.map(|bodies| count("bodies", bodies)).transpose()?;
        Self::build(py, || Scene::builtin(name, bodies))
    }

    /// Reads a file that `save` wrote.
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| jostle::World::load(path)).map(Self).or_raise()
    }

    /// Reads what `to_bytes` returned.
    #[staticmethod]
    pub fn from_bytes(py: Python<'_>, data: &[u8]) -> PyResult<Self> {
        py.detach(|| jostle::World::from_bytes(data)).map(Self).or_raise()
    }

    /// Writes a file, atomically, from which the run goes on bit for bit.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }

    /// What `save` would write.
    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &py.detach(|| self.0.to_bytes()))
    }

    /// The text of a scene file that holds the world as it is now, for the `jostle` command or for `from_json`.
    fn to_json(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.to_scene().to_json())
    }

    /// The state now, for `restore`. It goes `into` an older snapshot's memory if one is given, as suits a ring of them.
    #[pyo3(signature = (into = None))]
    fn snapshot(&self, py: Python<'_>, into: Option<Py<Snapshot>>) -> PyResult<Py<Snapshot>> {
        let Some(old) = into else { return Py::new(py, Snapshot(self.0.snapshot())) };
        self.0.snapshot_into(&mut old.try_borrow_mut(py)?.0);
        Ok(old)
    }

    /// Goes back to a snapshot, from which the run is the same bit for bit. All that can be read is what it was.
    fn restore(&mut self, snapshot: &Snapshot) {
        self.0.restore(&snapshot.0);
    }

    /// The settings in force.
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        settings::describe(py, self.0.settings())
    }

    /// Changes some settings. That wakes every body, unless nothing but `dt` differs.
    /// The model and the wrapped edges cannot change.
    #[pyo3(signature = (**settings))]
    fn set_settings(&mut self, settings: Option<&Keywords<'_>>) -> PyResult<()> {
        self.0.set_settings(settings::changed(self.0.settings().clone(), settings)?).or_raise()
    }

    /// Sets the `friction`, `restitution` or `rolling_resistance` with which the materials of ids `a` and `b` meet, in
    /// place of any earlier rule for them.
    #[pyo3(signature = (a, b, **fields))]
    fn set_pair_material(&mut self, a: &Object<'_>, b: &Object<'_>, fields: Option<&Keywords<'_>>) -> PyResult<()> {
        let ids = [narrow("a", a)?, narrow("b", b)?];
        self.0.set_pair_material(Options::read(fields, |options| settings::pair_material(ids, options))?).or_raise()
    }

    /// Replaces the soft model's force law with a table: the forces at evenly spaced distances, from 0 to that of the first
    /// touch. A file or a pickle does not hold it, and steps only once it is set again.
    fn set_force_law(&mut self, forces: &Object<'_>) -> PyResult<()> {
        self.0.set_force_law(force_law::Table::new(forces)?).or_raise()
    }

    /// The instruction set in use: "scalar", "sse2", "avx2", "avx512" or "neon".
    fn vector_width(&self) -> String {
        self.0.vector_width().to_string()
    }

    /// Chooses another, if the CPU has it. That changes the speed and nothing else.
    fn set_vector_width(&mut self, width: &str) -> PyResult<()> {
        width.parse().and_then(|width| self.0.set_vector_width(width)).or_raise()
    }

    /// How many threads a step may use.
    fn threads(&self) -> usize {
        self.0.threads()
    }

    /// Steps on so many threads. `None`, the default, is a pool of all cores that worlds share.
    fn set_threads(&mut self, threads: Option<i64>) -> PyResult<()> {
        self.0.set_threads(settings::threads(threads)?).or_raise()
    }

    /// Takes so many steps without the GIL, and returns the counts and times of the last.
    /// Ctrl-C stops it between two steps.
    #[pyo3(signature = (steps = 1))]
    fn step<'py>(&mut self, py: Python<'py>, steps: i64) -> PyResult<Object<'py>> {
        let step = stepping::run(py, steps, 1, |_| self.0.step())?;
        let jostle::Step { bodies, awake, pairs, contacts, max_overlap, max_overlap_share, set_aside, time, .. } = step;
        record!(
            py,
            bodies = bodies,
            awake = awake,
            pairs = pairs,
            contacts = contacts,
            max_overlap = max_overlap,
            max_overlap_share = max_overlap_share,
            set_aside = set_aside,
            seconds = time.as_secs_f64(),
            stages = step.stages().map(|(name, time)| (name, time.as_secs_f64())).into_py_dict(py)?
        )
    }

    /// Steps taken so far.
    fn step_count(&self) -> u64 {
        self.0.step_count()
    }

    /// A hash of every body's pose and motion. Runs that agree have the same.
    fn hash(&self) -> u64 {
        self.0.hash()
    }

    /// The kinetic, potential and stored energy, in joules.
    fn energy<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let energy = self.0.energy();
        record!(py, kinetic = energy.kinetic, potential = energy.potential, stored = energy.stored)
    }

    /// Seconds simulated so far.
    fn time(&self) -> f64 {
        self.0.time()
    }

    /// Of all dynamic bodies: their `count` and `area`, their mean `stress` (xx, yy, xy) and their `contacts_per_body`.
    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let jostle::Summary { count, area, stress, contacts_per_body, .. } = py.detach(|| self.0.summary());
        record!(py, count = count, area = area, stress = stress, contacts_per_body = contacts_per_body)
    }

    /// The text of one frame of a LAMMPS dump of the dynamic bodies, for OVITO.
    fn to_dump(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.to_dump())
    }

    /// The text of a legacy VTK file of the dynamic bodies, for ParaView.
    fn to_vtk(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.to_vtk())
    }

    /// Fills a box, given by its lower and upper corner, with copies of a body, and returns their handles. The fields are
    /// those of `add`, and `scale`, `seed`, `count` and `spacing`.
    #[pyo3(signature = (shape, region, **fields))]
    fn fill<'py>(
        &mut self,
        shape: Py<Shape>,
        region: &Object<'py>,
        fields: Option<&Keywords<'py>>,
    ) -> PyResult<Object<'py>> {
        let (py, fill) = (region.py(), experiment::fill(shape, region, fields)?);
        Ok(handle_column(py, py.detach(|| self.0.fill(&fill)).or_raise()?))
    }

    /// Pours `rate` bodies a second into a box from now on. The fields are those of `fill`.
    #[pyo3(signature = (shape, region, rate, **fields))]
    fn add_source(
        &mut self,
        shape: Py<Shape>,
        region: &Object<'_>,
        rate: f64,
        fields: Option<&Keywords<'_>>,
    ) -> PyResult<()> {
        self.0.add_source(experiment::fill(shape, region, fields)?, rate).or_raise()
    }

    /// Removes, as each step begins, the dynamic bodies whose centres lie in a box, and counts them.
    fn add_sink(&mut self, region: &Object<'_>) -> PyResult<()> {
        self.0.add_sink(experiment::region(region)?).or_raise()
    }

    /// The `region` and the `rate` of each source, and how many it has `poured`.
    fn sources<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        self.0.sources().iter().map(|source| experiment::describe_source(py, source)).collect()
    }

    /// The `region` of each sink, how many it has `removed`, and their `mass`.
    fn sinks<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        self.0
            .sinks()
            .iter()
            .map(|sink| record!(py, region = sink.region, removed = sink.removed, mass = sink.mass))
            .collect()
    }

    /// Removes the source with this index. The later ones move up.
    fn remove_source(&mut self, index: i64) -> PyResult<()> {
        self.0.remove_source(count("index", index)?).or_raise()
    }

    /// Removes the sink with this index. The later ones move up.
    fn remove_sink(&mut self, index: i64) -> PyResult<()> {
        self.0.remove_sink(count("index", index)?).or_raise()
    }

    /// Has a body driven in every step: by an "oscillation", a "path", a "force" or a "press", or by `None`. The fields are
    /// those of the scene format.
    #[pyo3(signature = (body, kind, **fields))]
    fn set_drive(&mut self, body: i64, kind: Option<&str>, fields: Option<&Keywords<'_>>) -> PyResult<()> {
        self.0.set_drive(BodyId::from_int(body), experiment::drive(kind, fields)?).or_raise()
    }

    /// The `body`, the `kind` and the fields of each drive.
    fn drives<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        self.0.drives().map(|(id, drive)| experiment::describe_drive(py, id, drive)).collect()
    }

    /// The speed of the fastest centre of mass.
    fn top_speed(&self) -> f64 {
        self.0.top_speed()
    }

    /// Adds a body and returns its handle. `kind` is "dynamic", "static" or "kinematic", and the other fields are
    /// those of the scene format, such as `position`, `velocity`, `density` and `friction`.
    #[pyo3(signature = (shape, **fields))]
    fn add(&mut self, shape: Py<Shape>, fields: Option<&Keywords<'_>>) -> PyResult<i64> {
        self.0.add(Definitions::one(shape, fields)?).map(Handle::to_int).or_raise()
    }

    /// Adds a body at each row of `position`, or none if one is refused, and returns their handles.
    /// The shape and each field but `kind` is one value for all, or one for each.
    #[pyo3(signature = (shape, position, **fields))]
    fn add_many<'py>(
        &mut self,
        shape: &Object<'py>,
        position: &Object<'py>,
        fields: Option<&Keywords<'py>>,
    ) -> PyResult<Object<'py>> {
        self.add_all(shape.py(), Definitions::many(shape, points("position", position)?, fields)?)
    }

    /// As `add_many`, for circles of one radius or of one each.
    #[pyo3(signature = (radius, position, **fields))]
    fn add_circles<'py>(
        &mut self,
        radius: &Object<'py>,
        position: &Object<'py>,
        fields: Option<&Keywords<'py>>,
    ) -> PyResult<Object<'py>> {
        self.add_all(radius.py(), Definitions::circles(radius, points("position", position)?, fields)?)
    }

    /// Indexes the bodies added since the last step, which the next step would otherwise do first.
    fn prepare(&mut self, py: Python<'_>) {
        py.detach(|| self.0.prepare());
    }

    /// Removes all of `bodies` and their joints or, if one is refused, none.
    fn remove_many(&mut self, bodies: &Object<'_>) -> PyResult<()> {
        bodies::remove_many(&mut self.0, &handles("bodies", bodies)?)
    }

    /// Removes a body and its joints.
    fn remove(&mut self, body: i64) -> PyResult<()> {
        self.0.remove(BodyId::from_int(body)).or_raise()
    }

    /// The handles of all bodies, in the order of their rows.
    fn bodies<'py>(&self, py: Python<'py>) -> Object<'py> {
        handle_column(py, self.0.bodies())
    }

    /// The bodies that may have moved in the last step. A renderer need not read the others.
    fn moved_bodies<'py>(&self, py: Python<'py>) -> Object<'py> {
        handle_column(py, self.0.moved_bodies())
    }

    /// How many bodies there are.
    fn body_count(&self) -> usize {
        self.0.body_count()
    }

    /// The length of the arrays that have a row for every body.
    fn row_count(&self) -> usize {
        self.0.row_count()
    }

    /// The row of each of `bodies` in the arrays that have one for every body.
    fn rows<'py>(&self, bodies: &Object<'py>) -> PyResult<Object<'py>> {
        Ok(column(bodies.py(), self.live(bodies)?.iter().map(|id| id.index() as i64)))
    }

    /// The bodies whose motion overflowed in the last step. They are frozen until their "kind" is set.
    fn set_aside<'py>(&self, py: Python<'py>) -> Object<'py> {
        handle_column(py, self.0.set_aside().iter().copied())
    }

    /// One body's x, y and angle. Unlike `body`, this builds no pieces.
    fn pose(&self, body: i64) -> PyResult<[f64; 3]> {
        let body = self.0.body(BodyId::from_int(body)).or_raise()?;
        let [x, y] = body.position();
        Ok([x, y, body.angle()])
    }

    /// A record of one body as it is now, with the convex pieces to draw.
    fn body<'py>(&self, py: Python<'py>, body: i64) -> PyResult<Object<'py>> {
        bodies::describe(py, self.0.body(BodyId::from_int(body)).or_raise()?)
    }

    /// The arguments with which `add` makes a body again, as it lies and moves now.
    fn definition<'py>(&self, py: Python<'py>, body: i64) -> PyResult<Keywords<'py>> {
        bodies::keywords(py, self.0.body(BodyId::from_int(body)).or_raise()?.definition())
    }

    /// Changes any field of `add` but the shape, the pose, the motion, "density" and "asleep"; or "damping" as (linear,
    /// angular), or "filter" as (category, mask). `None` takes away an "inertia", a "centre" or "one_way".
    /// All the parts of a compound get the value, and keep their other properties.
    fn edit(&mut self, body: i64, property: &str, value: &Object<'_>) -> PyResult<()> {
        edits::edit(&mut self.0, BodyId::from_int(body), property, value)
    }

    /// As `edit`, with one value for all of `bodies` or one for each. On an error nothing changes.
    fn edit_many(&mut self, bodies: &Object<'_>, property: &str, value: &Object<'_>) -> PyResult<()> {
        edits::edit_many(&mut self.0, &handles("bodies", bodies)?, property, value)
    }

    /// Keeps two bodies from colliding and from sensing each other, whatever their filters say, or lets them again.
    #[pyo3(signature = (a, b, ignored = true))]
    fn set_ignored(&mut self, a: i64, b: i64, ignored: bool) -> PyResult<()> {
        self.0.set_ignored(BodyId::from_int(a), BodyId::from_int(b), ignored).or_raise()
    }

    /// A record of one part of a body. Parts are numbered from 0 in the order of its shape, and keep their numbers.
    fn part<'py>(&self, body: i64, part: &Object<'py>) -> PyResult<Object<'py>> {
        parts::describe(part.py(), self.0.part(BodyId::from_int(body), narrow("part", part)?).or_raise()?)
    }

    /// Adds a part to a body, with the fields of `Shape.part`, and returns its number. The body's mass follows.
    #[pyo3(signature = (body, shape, **fields))]
    fn add_part(&mut self, body: i64, shape: &Shape, fields: Option<&Keywords<'_>>) -> PyResult<u32> {
        self.0.add_part(BodyId::from_int(body), parts::changed(Part::new(shape.0.clone()), fields)?).or_raise()
    }

    /// Changes a part's shape or any of its fields. The rest stay as they are.
    #[pyo3(signature = (body, part, shape = None, **fields))]
    fn set_part(
        &mut self,
        body: i64,
        part: &Object<'_>,
        shape: Option<&Shape>,
        fields: Option<&Keywords<'_>>,
    ) -> PyResult<()> {
        let (body, number) = (BodyId::from_int(body), narrow("part", part)?);
        let mut part = self.0.part(body, number).or_raise()?.definition();
        part.shape = shape.map_or(part.shape, |shape| shape.0.clone());
        self.0.set_part(body, number, parts::changed(part, fields)?).or_raise()
    }

    /// Removes a part. The last can go only with its body.
    fn remove_part(&mut self, body: i64, part: &Object<'_>) -> PyResult<()> {
        self.0.remove_part(BodyId::from_int(body), narrow("part", part)?).or_raise()
    }

    /// A row of (x, y, angle) for every body, less `origin`, as float64 or float32. Rows of removed bodies are NaN.
    /// With `bodies`, there is a row for each of those alone.
    #[pyo3(signature = (bodies = None, *, origin = None, dtype = None))]
    fn read_poses<'py>(
        &self,
        py: Python<'py>,
        bodies: Option<&Object<'py>>,
        origin: Option<&Object<'py>>,
        dtype: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let origin = origin.map_or(Ok([0.0; 2]), |origin| pair("origin", origin))?;
        let Some(ids) = bodies.map(|bodies| self.live(bodies)).transpose()? else {
            return filled_as!(py, dtype, &[self.0.row_count()], |poses| self.0.read_poses(origin, poses));
        };
        let pose = |body: BodyRef<'_>| [body.position()[0] - origin[0], body.position()[1] - origin[1], body.angle()];
        filled_as!(py, dtype, &[ids.len()], |poses| bodies::read_some(&self.0, &ids, poses, pose))
    }

    /// Rows of (vx, vy, spin), as those of `read_poses` are.
    #[pyo3(signature = (bodies = None, *, dtype = None))]
    fn read_velocities<'py>(
        &self,
        py: Python<'py>,
        bodies: Option<&Object<'py>>,
        dtype: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let Some(ids) = bodies.map(|bodies| self.live(bodies)).transpose()? else {
            return filled_as!(py, dtype, &[self.0.row_count()], |velocities| self.0.read_velocities(velocities));
        };
        let velocity = |body: BodyRef<'_>| [body.velocity()[0], body.velocity()[1], body.spin()];
        filled_as!(py, dtype, &[ids.len()], |velocities| bodies::read_some(&self.0, &ids, velocities, velocity))
    }

    /// The mass of every body, which is 0 unless it is dynamic. Rows of removed bodies are NaN.
    fn read_masses<'py>(&self, py: Python<'py>) -> Object<'py> {
        column(py, bodies::read_each(&self.0, |body| body.mass()).into_iter())
    }

    /// The area of every body. Rows of removed bodies are NaN.
    fn read_areas<'py>(&self, py: Python<'py>) -> Object<'py> {
        column(py, bodies::read_each(&self.0, |body| body.area()).into_iter())
    }

    /// Gives each of `bodies` its row of (x, y, angle). On an error nothing changes.
    fn write_poses(&mut self, bodies: &Object<'_>, poses: &Object<'_>) -> PyResult<()> {
        self.write(bodies, ("poses", poses), jostle::World::write_poses)
    }

    /// Gives each of `bodies` its row of (vx, vy, spin). On an error nothing changes.
    fn write_velocities(&mut self, bodies: &Object<'_>, velocities: &Object<'_>) -> PyResult<()> {
        self.write(bodies, ("velocities", velocities), jostle::World::write_velocities)
    }

    /// Adds its row of (fx, fy, torque) to each of `bodies`, for the next step. On an error nothing changes.
    fn apply_forces(&mut self, bodies: &Object<'_>, forces: &Object<'_>) -> PyResult<()> {
        self.write(bodies, ("forces", forces), jostle::World::apply_forces)
    }

    /// The same for rows of (fx, fy, x, y): a force, and the point in world space at which it acts.
    fn apply_forces_at(&mut self, bodies: &Object<'_>, forces: &Object<'_>) -> PyResult<()> {
        self.write(bodies, ("forces", forces), jostle::World::apply_forces_at)
    }

    /// Adds its row of (px, py, angular) to the momentum of each of `bodies`. On an error nothing changes.
    fn apply_impulses(&mut self, bodies: &Object<'_>, impulses: &Object<'_>) -> PyResult<()> {
        self.write(bodies, ("impulses", impulses), jostle::World::apply_impulses)
    }

    /// The same for rows of (px, py, x, y): an impulse, and the point in world space at which it acts.
    fn apply_impulses_at(&mut self, bodies: &Object<'_>, impulses: &Object<'_>) -> PyResult<()> {
        self.write(bodies, ("impulses", impulses), jostle::World::apply_impulses_at)
    }

    /// Changes a body's momentum and angular momentum at once.
    #[pyo3(signature = (body, impulse, angular = 0.0))]
    fn apply_impulse(&mut self, body: i64, impulse: &Object<'_>, angular: f64) -> PyResult<()> {
        self.body_mut(body)?.apply_impulse(pair("impulse", impulse)?, angular).or_raise()
    }

    /// Applies an impulse at a point in world space.
    fn apply_impulse_at(&mut self, body: i64, impulse: &Object<'_>, point: &Object<'_>) -> PyResult<()> {
        self.body_mut(body)?.apply_impulse_at(pair("impulse", impulse)?, pair("point", point)?).or_raise()
    }

    /// Adds a force at a point in world space, for the next step.
    fn apply_force_at(&mut self, body: i64, force: &Object<'_>, point: &Object<'_>) -> PyResult<()> {
        self.body_mut(body)?.apply_force_at(pair("force", force)?, pair("point", point)?).or_raise()
    }

    /// Gives a kinematic body the velocity and the spin that take it to a pose in the next step. It keeps them afterwards.
    fn set_target_pose(&mut self, body: i64, position: &Object<'_>, angle: f64) -> PyResult<()> {
        self.body_mut(body)?.set_target_pose(pair("position", position)?, angle).or_raise()
    }

    /// Wakes a body and its island.
    fn wake(&mut self, body: i64) -> PyResult<()> {
        self.body_mut(body).map(|mut body| body.wake())
    }

    /// Joins two bodies as they lie now, and returns the joint's handle. Points and axes are in world space.
    ///
    /// "revolute" and "weld" take an `anchor`; "prismatic" and "wheel" an `anchor` and an `axis`; "distance" takes
    /// `anchor_a`, `anchor_b` and perhaps a `length`; "target" an `anchor`, a `max_force`, a spring and perhaps a `target`.
    /// Options are `limits` as (low, high), `motor` as (speed, max_force), `spring` as (hertz, damping) or
    /// (hertz, damping, target), `collide`, `break_force`, `break_torque` and `reference_angle`. With `local_anchors`, a
    /// point in each body's own frame, no other anchors are needed and the axis is in the frame of `a`.
    #[pyo3(signature = (a, b, kind, **fields))]
    fn join(&mut self, a: i64, b: i64, kind: &str, fields: Option<&Keywords<'_>>) -> PyResult<i64> {
        let joint = joints::definition(kind, fields)?;
        self.0.join(BodyId::from_int(a), BodyId::from_int(b), joint).map(Handle::to_int).or_raise()
    }

    /// Ties two revolute, prismatic or wheel joints with a gear, so that `b` goes `ratio` times as far as `a`, and returns
    /// its handle. The gear is a joint too, and takes `break_force` and `break_torque`.
    #[pyo3(signature = (a, b, ratio, **fields))]
    fn couple(&mut self, a: i64, b: i64, ratio: f64, fields: Option<&Keywords<'_>>) -> PyResult<i64> {
        let gear = joints::gear(ratio, fields)?;
        self.0.couple(JointId::from_int(a), JointId::from_int(b), gear).map(Handle::to_int).or_raise()
    }

    /// Removes a joint.
    fn remove_joint(&mut self, joint: i64) -> PyResult<()> {
        self.0.remove_joint(JointId::from_int(joint)).or_raise()
    }

    /// The handles of all joints.
    fn joints<'py>(&self, py: Python<'py>) -> Object<'py> {
        handle_column(py, self.0.joints())
    }

    /// A record of one joint as it is now.
    fn joint<'py>(&self, py: Python<'py>, joint: i64) -> PyResult<Object<'py>> {
        joints::describe(py, self.0.joint(JointId::from_int(joint)).or_raise()?)
    }

    /// The arguments after `a` and `b` with which `join` makes a joint again, or `couple` a gear.
    fn joint_definition<'py>(&self, py: Python<'py>, joint: i64) -> PyResult<Keywords<'py>> {
        joints::keywords(py, self.0.joint(JointId::from_int(joint)).or_raise()?.definition())
    }

    /// Changes a joint's "motor", "limits", "spring", "break_force", "break_torque" or "target".
    /// `None` removes any but the target.
    fn edit_joint(&mut self, joint: i64, property: &str, value: Option<&Object<'_>>) -> PyResult<()> {
        joints::edit(&mut self.0, JointId::from_int(joint), property, value)
    }

    /// Sets the speed of the motor of each of `joints`. On an error nothing changes.
    fn set_motor_speeds(&mut self, joints: &Object<'_>, speeds: &Object<'_>) -> PyResult<()> {
        let ids = handles("joints", joints)?;
        self.0.set_motor_speeds(&ids, Array::<f64>::new("speeds", speeds, &[&[ids.len()]])?.flat()).or_raise()
    }

    /// The last step's contact points, as a record of arrays. The normal points from `a` to `b`, and the force is on `b`.
    /// Those that are not `touching` are only near.
    fn contacts<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        queries::contacts(py, &self.0.contacts().collect::<Vec<_>>())
    }

    /// Those of `contacts` that any of `bodies` is in.
    fn contacts_of<'py>(&self, bodies: &Object<'py>) -> PyResult<Object<'py>> {
        queries::contacts(bodies.py(), &self.0.contacts_of(&handles("bodies", bodies)?).or_raise()?)
    }

    /// What the loaded contacts of `bodies` remember, as a record of arrays. With it a heap can go to another world
    /// without sagging: put that world's handles in its `bodies`.
    fn warm_starts<'py>(&self, bodies: &Object<'py>) -> PyResult<Object<'py>> {
        warm_starts::describe(bodies.py(), &self.0.warm_starts(&handles("bodies", bodies)?).or_raise()?)
    }

    /// Wakes `bodies`, and has each of their contacts start the next step from its row of such a record, or from nothing.
    fn set_warm_starts(&mut self, bodies: &Object<'_>, starts: &Object<'_>) -> PyResult<()> {
        self.0.set_warm_starts(&handles("bodies", bodies)?, &warm_starts::read(starts)?).or_raise()
    }

    /// A row of (depth, low x, low y, high x, high y) for each node of the R-tree over the awake bodies, for debugging.
    fn tree_boxes<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        table(py, self.0.tree_boxes().map(|(depth, [low, high])| [depth as f64, low[0], low[1], high[0], high[1]]))
    }

    /// A row of the mean stress (xx, yy, xy) for every body. Compression is negative.
    fn stresses<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        table(py, self.0.stresses().into_iter())
    }

    /// What happened in the last step, if the `events` setting is on: pairs that `began` and `ended` touching, pairs
    /// of a sensor and a body that `entered` and `left` it, and `hits`. The joints that were `broken` are always listed.
    /// Each of `parts_entered` and `parts_left` is ((sensor, its part), (body, its part)).
    fn events<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        queries::events(py, self.0.events())
    }

    /// The bodies whose shapes hold a point. Every query takes `category`, `mask`, `sensors` and a body to `ignore`.
    #[pyo3(signature = (point, **filter))]
    fn bodies_at<'py>(&self, point: &Object<'py>, filter: Option<&Keywords<'py>>) -> PyResult<Object<'py>> {
        Ok(handle_column(point.py(), self.0.bodies_at(pair("point", point)?, queries::filter(filter)?).or_raise()?))
    }

    /// The bodies whose shapes reach into an upright box.
    #[pyo3(signature = (min, max, **filter))]
    fn bodies_in_box<'py>(
        &self,
        min: &Object<'py>,
        max: &Object<'py>,
        filter: Option<&Keywords<'py>>,
    ) -> PyResult<Object<'py>> {
        let found = self.0.bodies_in_box(pair("min", min)?, pair("max", max)?, queries::filter(filter)?);
        Ok(handle_column(min.py(), found.or_raise()?))
    }

    /// The bodies that a shape would overlap or touch.
    #[pyo3(signature = (shape, position, angle = 0.0, **filter))]
    fn bodies_overlapping<'py>(
        &self,
        shape: &Shape,
        position: &Object<'py>,
        angle: f64,
        filter: Option<&Keywords<'py>>,
    ) -> PyResult<Object<'py>> {
        let found = self.0.bodies_overlapping(&shape.0, pair("position", position)?, angle, queries::filter(filter)?);
        Ok(handle_column(position.py(), found.or_raise()?))
    }

    /// As `bodies_at`, with a row of (body, part) for each part.
    #[pyo3(signature = (point, **filter))]
    fn parts_at<'py>(&self, point: &Object<'py>, filter: Option<&Keywords<'py>>) -> PyResult<Object<'py>> {
        let found = self.0.parts_at(pair("point", point)?, queries::filter(filter)?);
        table(point.py(), found.or_raise()?.into_iter().map(parts::row))
    }

    /// As `bodies_in_box`, with a row of (body, part) for each part.
    #[pyo3(signature = (min, max, **filter))]
    fn parts_in_box<'py>(
        &self,
        min: &Object<'py>,
        max: &Object<'py>,
        filter: Option<&Keywords<'py>>,
    ) -> PyResult<Object<'py>> {
        let found = self.0.parts_in_box(pair("min", min)?, pair("max", max)?, queries::filter(filter)?);
        table(min.py(), found.or_raise()?.into_iter().map(parts::row))
    }

    /// As `bodies_overlapping`, with a row of (body, part) for each part.
    #[pyo3(signature = (shape, position, angle = 0.0, **filter))]
    fn parts_overlapping<'py>(
        &self,
        shape: &Shape,
        position: &Object<'py>,
        angle: f64,
        filter: Option<&Keywords<'py>>,
    ) -> PyResult<Object<'py>> {
        let found = self.0.parts_overlapping(&shape.0, pair("position", position)?, angle, queries::filter(filter)?);
        table(position.py(), found.or_raise()?.into_iter().map(parts::row))
    }

    /// The `body` that is closest to a point, its closest `point` and the `distance`, or `None` if none is within `range`.
    #[pyo3(signature = (point, range = f64::INFINITY, **filter))]
    fn closest_point<'py>(
        &self,
        point: &Object<'py>,
        range: f64,
        filter: Option<&Keywords<'py>>,
    ) -> PyResult<Option<Object<'py>>> {
        let (py, near) =
            (point.py(), self.0.closest_point(pair("point", point)?, range, queries::filter(filter)?).or_raise()?);
        near.map(|near| {
            record!(py, body = near.body.to_int(), part = near.part, point = near.point, distance = near.distance)
        })
        .transpose()
    }

    /// The bodies within `range` of each of `points`, as a record of arrays: point by point, and the nearest first.
    /// `row` tells whose neighbour each is.
    #[pyo3(signature = (points, range, **filter))]
    fn find_neighbours<'py>(
        &self,
        points: &Object<'py>,
        range: f64,
        filter: Option<&Keywords<'py>>,
    ) -> PyResult<Object<'py>> {
        let (py, points, filter) = (points.py(), self::points("points", points)?, queries::filter(filter)?);
        let mut neighbours = Neighbours::default();
        py.detach(|| self.0.find_neighbours(&points, range, filter, &mut neighbours)).or_raise()?;
        queries::neighbours(py, &neighbours)
    }

    /// Every body that one ray enters, the nearest first, as a record of arrays.
    #[pyo3(signature = (origin, travel, **filter))]
    fn cast_ray_all<'py>(
        &self,
        origin: &Object<'py>,
        travel: &Object<'py>,
        filter: Option<&Keywords<'py>>,
    ) -> PyResult<Object<'py>> {
        let ray = Ray::new(pair("origin", origin)?, pair("travel", travel)?).filter(queries::filter(filter)?);
        let hits = Vec::from_iter(self.0.cast_ray_all(&ray).or_raise()?.into_iter().map(Some));
        queries::hits(origin.py(), &hits, &[hits.len()])
    }

    /// Casts a ray for each row of `travel`, from one origin or from a row each, and returns a record of arrays.
    /// A miss has `body` -1 and `fraction` 1.
    #[pyo3(signature = (origin, travel, **filter))]
    fn cast_rays<'py>(
        &self,
        origin: &Object<'py>,
        travel: &Object<'py>,
        filter: Option<&Keywords<'py>>,
    ) -> PyResult<Object<'py>> {
        let (py, rays) = (origin.py(), queries::rays(origin, travel, filter)?);
        let mut hits = vec![None; rays.len()];
        py.detach(|| self.0.cast_rays(&rays, &mut hits)).or_raise()?;
        queries::hits(py, &hits, &[rays.len()])
    }

    /// The first thing that a shape would touch if it moved by `travel` without turning, or `None`.
    #[pyo3(signature = (shape, position, travel, angle = 0.0, **filter))]
    fn cast_shape<'py>(
        &self,
        shape: &Shape,
        position: &Object<'py>,
        travel: &Object<'py>,
        angle: f64,
        filter: Option<&Keywords<'py>>,
    ) -> PyResult<Option<Object<'py>>> {
        let (py, position, travel) = (position.py(), pair("position", position)?, pair("travel", travel)?);
        let hit = self.0.cast_shape(&shape.0, position, angle, travel, queries::filter(filter)?).or_raise()?;
        hit.map(|hit| {
            record!(
                py,
                body = hit.body.to_int(),
                part = hit.part,
                fraction = hit.fraction,
                point = hit.point,
                normal = hit.normal
            )
        })
        .transpose()
    }

    /// Moves a character's shape by `motion`, sliding along what it meets, and returns where it got to.
    /// Besides a query's filter it takes `up`, `steepest_floor`, `skin`, `snap` and `angle`.
    #[pyo3(signature = (shape, position, motion, **options))]
    fn move_and_slide<'py>(
        &self,
        shape: &Shape,
        position: &Object<'py>,
        motion: &Object<'py>,
        options: Option<&Keywords<'py>>,
    ) -> PyResult<Object<'py>> {
        let (py, position, motion) = (position.py(), pair("position", position)?, pair("motion", motion)?);
        let slid = self.0.move_and_slide(&shape.0, position, motion, &queries::slide(options)?).or_raise()?;
        record!(
            py,
            position = slid.position,
            on_floor = slid.on_floor,
            on_wall = slid.on_wall,
            on_ceiling = slid.on_ceiling,
            floor = slid.floor.map(Handle::to_int),
            floor_part = slid.floor.map(|_| slid.floor_part),
        )
    }

    fn __repr__(&self) -> String {
        let (model, bodies, steps) = (self.0.settings().model, self.0.body_count(), self.0.step_count());
        format!("<jostle.World model={model} bodies={bodies} steps={steps}>")
    }

    /// A picture, which notebooks show.
    fn _repr_svg_(&self, py: Python<'_>) -> String {
        py.detach(|| picture::svg(&self.0))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, (Bound<'py, PyBytes>,))> {
        Ok((py.get_type::<Self>().getattr("from_bytes")?, (self.to_bytes(py),)))
    }
}

/// All that bears on a world's next step, from `World.snapshot`.
#[pyclass(module = "jostle")]
pub struct Snapshot(jostle::Snapshot);

#[pymethods]
impl Snapshot {
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, (World,))> {
        let mut world = World(jostle::World::default());
        world.restore(self);
        Ok((py.get_type::<World>().getattr("snapshot")?, (world,)))
    }
}
