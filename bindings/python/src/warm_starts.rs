//! What contacts remember, as a record of arrays, and back.

use jostle::{BodyId, WarmStart};
use pyo3::prelude::*;

use crate::input::{ANY, Array, Handle, Object, fit};
use crate::output::{record, table};

pub fn describe<'py>(py: Python<'py>, starts: &[WarmStart]) -> PyResult<Object<'py>> {
    record!(
        py,
        bodies = table(py, starts.iter().map(|start| start.bodies.map(Handle::to_int)))?,
        pieces = table(py, starts.iter().map(|start| start.pieces))?,
        impulses = table(py, starts.iter().map(|start| start.impulses))?,
    )
}

pub fn read(starts: &Object<'_>) -> PyResult<Vec<WarmStart>> {
    let bodies = Array::<i64>::new("starts.bodies", &starts.getattr("bodies")?, &[&[ANY, 2]])?;
    let count = bodies.rows::<2>().len();
    let pieces = Array::<i64>::new("starts.pieces", &starts.getattr("pieces")?, &[&[count, 2]])?;
    let impulses = Array::<f64>::new("starts.impulses", &starts.getattr("impulses")?, &[&[count, 4]])?;
    let start = |row: usize| {
        let (mut start, [a, b]) = (WarmStart::default(), pieces.rows()[row].map(|piece| fit("starts.pieces", piece)));
        (start.bodies, start.pieces) = (bodies.rows()[row].map(BodyId::from_int), [a?, b?]);
        start.impulses = impulses.rows()[row].map(|impulse| impulse as f32);
        Ok(start)
    };
    (0..count).map(start).collect()
}
