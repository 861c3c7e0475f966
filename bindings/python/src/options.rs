//! Keyword arguments, of which none may go unread.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::invalid;
use crate::input::{Number, Object, pair, scalar};

pub type Keywords<'py> = Bound<'py, PyDict>;

pub struct Options<'a, 'py> {
    given: Option<&'a Keywords<'py>>,
    known: Vec<&'static str>,
}

impl<'a, 'py> Options<'a, 'py> {
    /// Lets `read` take what it knows, and refuses the rest.
    pub fn read<T>(given: Option<&'a Keywords<'py>>, read: impl FnOnce(&mut Self) -> PyResult<T>) -> PyResult<T> {
        let mut options = Self { given, known: Vec::new() };
        let value = read(&mut options)?;
        for key in given.into_iter().flat_map(|given| given.keys()) {
            let key = key.to_string();
            if !options.known.contains(&key.as_str()) {
                let known = options.known.join(", ");
                return Err(PyTypeError::new_err(format!("unexpected keyword argument '{key}'; there are {known}")));
            }
        }
        Ok(value)
    }

    /// The value of `key`, even if that is `None`.
    pub fn given(&mut self, key: &'static str) -> PyResult<Option<Object<'py>>> {
        self.known.push(key);
        self.given.map_or(Ok(None), |given| given.get_item(key))
    }

    /// The value of `key`, converted, unless it is missing or `None`.
    pub fn get<T>(
        &mut self,
        key: &'static str,
        convert: impl FnOnce(&str, &Object<'py>) -> PyResult<T>,
    ) -> PyResult<Option<T>> {
        self.given(key)?.filter(|value| !value.is_none()).map(|value| convert(key, &value)).transpose()
    }

    pub fn set<T: Number>(&mut self, key: &'static str, field: &mut T) -> PyResult<()> {
        *field = self.get(key, scalar)?.unwrap_or(*field);
        Ok(())
    }

    pub fn bits(&mut self, key: &'static str) -> PyResult<Option<u64>> {
        Ok(self.get(key, scalar)?.map(i64::cast_unsigned))
    }

    pub fn needed_pair(&mut self, key: &'static str) -> PyResult<[f64; 2]> {
        self.get(key, pair)?.ok_or_else(|| invalid(key, "is missing"))
    }
}

pub fn word(place: &str, value: &Object<'_>) -> PyResult<String> {
    value.extract().map_err(|_| invalid(place, format_args!("must be a string, not {value}")))
}
