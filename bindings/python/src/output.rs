//! From Rust's lists to arrays that Python owns, and records of them.

use numpy::{Element, PyArray1, PyArrayDescr, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, dtype};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;

use crate::error::{OrRaise, invalid};
use crate::input::{Handle, Object};

/// A `dict` with these keys.
macro_rules! dictionary {
    ($py:expr, $($field:ident = $value:expr),* $(,)?) => {{
        let fields = pyo3::types::PyDict::new($py);
        $(fields.set_item(pyo3::intern!($py, stringify!($field)), $value)?;)*
        fields
    }};
}
pub(crate) use dictionary;

/// A `types.SimpleNamespace` with these fields.
macro_rules! record {
    ($py:expr, $($fields:tt)*) => {
        $crate::output::namespace(&$crate::output::dictionary!($py, $($fields)*))
    };
}
pub(crate) use record;

pub fn namespace<'py>(fields: &Bound<'py, PyDict>) -> PyResult<Object<'py>> {
    static NAMESPACE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    NAMESPACE.import(fields.py(), "types", "SimpleNamespace")?.call((), Some(fields))
}

/// An array of shape `(n,)`.
pub fn column<'py, T: Element>(py: Python<'py>, values: impl Iterator<Item = T>) -> Object<'py> {
    PyArray1::from_vec(py, values.collect()).into_any()
}

/// An array of shape `(n, N)`.
pub fn table<'py, T: Element, const N: usize>(
    py: Python<'py>,
    rows: impl Iterator<Item = [T; N]>,
) -> PyResult<Object<'py>> {
    let rows: Vec<_> = rows.collect();
    let shape = [rows.len(), N];
    Ok(PyArray1::from_vec(py, rows.into_flattened()).reshape(shape)?.into_any())
}

pub fn handle_column<'py>(py: Python<'py>, ids: impl IntoIterator<Item: Handle>) -> Object<'py> {
    column(py, ids.into_iter().map(Handle::to_int))
}

/// A new array whose last axis is `N` long, which `fill` writes without the GIL.
pub fn filled<'py, T: Element, const N: usize>(
    py: Python<'py>,
    outer: &[usize],
    fill: impl FnOnce(&mut [[T; N]]) -> Result<(), jostle::Error> + Send,
) -> PyResult<Object<'py>> {
    let array = PyArrayDyn::<T>::zeros(py, [outer, &[N]].concat(), false);
    let mut writable = array.readwrite();
    let rows = writable.as_slice_mut()?.as_chunks_mut().0;
    py.detach(|| fill(rows)).or_raise()?;
    Ok(array.into_any())
}

/// Whether a `dtype` argument asks for `float32`, and not for `float64`.
pub fn is_single(wanted: Option<&Object<'_>>) -> PyResult<bool> {
    let Some(wanted) = wanted else { return Ok(false) };
    match PyArrayDescr::new(wanted.py(), wanted) {
        Ok(found) if found.is_equiv_to(&dtype::<f32>(wanted.py())) => Ok(true),
        Ok(found) if found.is_equiv_to(&dtype::<f64>(wanted.py())) => Ok(false),
        _ => Err(invalid("dtype", format_args!("must be float32 or float64, not {wanted}"))),
    }
}

/// Calls [`filled`] for the type of number that `$dtype` names.
macro_rules! filled_as {
    ($py:expr, $dtype:expr, $outer:expr, $fill:expr) => {
        if $crate::output::is_single($dtype)? {
            $crate::output::filled::<f32, _>($py, $outer, $fill)
        } else {
            $crate::output::filled::<f64, _>($py, $outer, $fill)
        }
    };
}
pub(crate) use filled_as;
