//! From anything that NumPy can read to slices. Each array is a private copy in C order, so no other thread can change
//! it while the GIL is released.

use jostle::{BodyId, JointId};
use numpy::{Element, PyArray1, PyArrayDescrMethods, PyReadonlyArrayDyn, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::error::invalid;

pub type Object<'py> = Bound<'py, PyAny>;

/// In a wanted shape, a length that is free.
pub const ANY: usize = usize::MAX;

/// A handle is the engine's, less this. So until a row is reused, a handle is the number of its row.
const FIRST_GENERATION: u64 = 1 << 32;

pub trait Handle: Copy {
    fn from_int(number: i64) -> Self;
    fn to_int(self) -> i64;
}

macro_rules! handle {
    ($($id:ty),*) => {$(
        impl Handle for $id {
            fn from_int(number: i64) -> Self {
                Self::from_bits(number.cast_unsigned().wrapping_add(FIRST_GENERATION))
            }

            fn to_int(self) -> i64 {
                self.to_bits().wrapping_sub(FIRST_GENERATION).cast_signed()
            }
        }
    )*};
}
handle!(BodyId, JointId);

pub trait Number: Element + Copy {
    /// NumPy's letters for the kinds of number that convert to this one, and a word for them.
    const KINDS: (&[u8], &str);
}

impl Number for f64 {
    const KINDS: (&[u8], &str) = (b"biuf", "real numbers");
}

/// All 64 bits are kept, whether they were signed or not.
impl Number for i64 {
    const KINDS: (&[u8], &str) = (b"iu", "integers");
}

impl Number for bool {
    const KINDS: (&[u8], &str) = (b"biu", "booleans");
}

pub fn as_array<'py>(place: &str, value: &Object<'py>) -> PyResult<Bound<'py, PyUntypedArray>> {
    static ASARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = value.py();
    let array = ASARRAY.import(py, "numpy", "asarray")?.call1((value,)).map_err(|error| {
        let is_malformed = error.is_instance_of::<PyValueError>(py) || error.is_instance_of::<PyTypeError>(py);
        if is_malformed { invalid(place, format_args!("is not an array: {}", error.value(py))) } else { error }
    })?;
    Ok(array.cast_into()?)
}

pub struct Array<'py, T: Number>(PyReadonlyArrayDyn<'py, T>);

impl<'py, T: Number> Array<'py, T> {
    /// Takes a value that has one of `shapes`.
    pub fn new(place: &str, value: &Object<'py>, shapes: &[&[usize]]) -> PyResult<Self> {
        let mut array = as_array(place, value)?;
        // NumPy makes floats of a list such as `[1, 2**63]`, which would lose the low bits of a mask.
        if array.dtype().kind() == b'f'
            && !T::KINDS.0.contains(&b'f')
            && let Ok(integers) = value.extract::<Vec<u64>>()
        {
            array = PyArray1::from_vec(value.py(), integers).into_any().cast_into()?;
        }
        if !array.is_empty() && !T::KINDS.0.contains(&array.dtype().kind()) {
            return Err(invalid(place, format_args!("must hold {}, not {}", T::KINDS.1, array.dtype())));
        }
        let found = array.shape();
        let fits = |shape: &&[usize]| {
            let is_empty_list = found == [0] && matches!(shape, [0 | ANY, ..]);
            is_empty_list || shape.len() == found.len() && shape.iter().zip(found).all(|(&a, &b)| a == ANY || a == b)
        };
        if !shapes.iter().any(fits) {
            let wanted = shapes.iter().map(|shape| show(shape)).collect::<Vec<_>>().join(" or ");
            return Err(invalid(place, format_args!("must have shape {wanted}, not {}", show(found))));
        }
        Ok(Self(array.call_method1("astype", (T::get_dtype(value.py()), "C"))?.extract()?))
    }

    /// Rows of `N` numbers: one for all of `count` bodies or one for each, or else that of a single body.
    pub fn for_all_or_each<const N: usize>(
        place: &str,
        value: &Object<'py>,
        count: Option<usize>,
    ) -> PyResult<Vec<[T; N]>> {
        let for_all: &[usize] = if N == 1 { &[] } else { &[N] };
        let array = match count {
            Some(count) => Self::new(place, value, &[for_all, &[&[count], for_all].concat()]),
            None => Self::new(place, value, &[for_all]),
        };
        Ok(array?.rows().to_vec())
    }

    pub fn shape(&self) -> &[usize] {
        self.0.shape()
    }

    pub fn flat(&self) -> &[T] {
        self.0.as_slice().expect("`astype` makes an aligned copy in C order")
    }

    pub fn rows<const N: usize>(&self) -> &[[T; N]] {
        self.flat().as_chunks().0
    }
}

fn show(shape: &[usize]) -> String {
    let lengths: Vec<_> =
        shape.iter().map(|&length| if length == ANY { "n".into() } else { length.to_string() }).collect();
    format!("({}{})", lengths.join(", "), if shape.len() == 1 { "," } else { "" })
}

pub fn scalar<T: Number>(place: &str, value: &Object<'_>) -> PyResult<T> {
    Ok(Array::new(place, value, &[&[]])?.flat()[0])
}

/// As [`Array::for_all_or_each`], for integers of a smaller type.
pub fn narrowed<T: TryFrom<i64>>(place: &str, value: &Object<'_>, count: Option<usize>) -> PyResult<Vec<T>> {
    Array::for_all_or_each(place, value, count)?.into_iter().map(|[whole]| fit(place, whole)).collect()
}

pub fn fit<T: TryFrom<i64>>(place: &str, whole: i64) -> PyResult<T> {
    whole.try_into().map_err(|_| invalid(place, format_args!("cannot be {whole}")))
}

pub fn narrow<T: TryFrom<i64>>(place: &str, value: &Object<'_>) -> PyResult<T> {
    Ok(narrowed(place, value, None)?.swap_remove(0))
}

pub fn pair<T: Number>(place: &str, value: &Object<'_>) -> PyResult<[T; 2]> {
    Ok(Array::new(place, value, &[&[2]])?.rows()[0])
}

pub fn points(place: &str, value: &Object<'_>) -> PyResult<Vec<[f64; 2]>> {
    Ok(Array::new(place, value, &[&[ANY, 2]])?.rows().to_vec())
}

pub fn handles<H: Handle>(place: &str, value: &Object<'_>) -> PyResult<Vec<H>> {
    Ok(Array::new(place, value, &[&[ANY]])?.flat().iter().copied().map(H::from_int).collect())
}

pub fn count(place: &str, value: i64) -> PyResult<usize> {
    value.try_into().map_err(|_| invalid(place, format_args!("must not be negative, but is {value}")))
}

/// The item of a row, in a list that has one for each row or one for all.
pub fn broadcast<T>(items: &[T], row: usize) -> &T {
    &items[if items.len() == 1 { 0 } else { row }]
}
