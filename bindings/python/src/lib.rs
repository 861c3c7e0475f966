//! The Python module of jostle. Its types are declared in `package/jostle/_native.pyi`.
#![forbid(unsafe_code)]

mod bodies;
mod edits;
mod error;
mod experiment;
mod force_law;
mod input;
mod joints;
mod options;
mod output;
mod parts;
mod picture;
mod queries;
mod settings;
mod shape;
mod stepping;
mod warm_starts;
mod world;
mod worlds;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("Error", module.py().get_type::<error::Error>())?;
    module.add_class::<shape::Shape>()?;
    module.add_class::<world::Snapshot>()?;
    module.add_class::<world::World>()?;
    module.add_class::<worlds::WorldsSnapshot>()?;
    module.add_class::<worlds::Worlds>()
}
