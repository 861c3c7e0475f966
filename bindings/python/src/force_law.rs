//! A force law from a table. A Python function would need the GIL for every pair in every substep.

use jostle::ForceLaw;
use pyo3::prelude::*;

use crate::error::invalid;
use crate::input::{ANY, Array, Object};

/// The forces at evenly spaced `n`, from 0 to 1.
pub struct Table(Vec<f64>);

impl Table {
    pub fn new(forces: &Object<'_>) -> PyResult<Self> {
        let forces = Array::<f64>::new("forces", forces, &[&[ANY]])?.flat().to_vec();
        match forces.iter().position(|force| !(0.0..f64::INFINITY).contains(force)) {
            Some(row) => Err(invalid(&format!("forces[{row}]"), "must be a finite number of at least 0")),
            None if forces.len() < 2 => Err(invalid("forces", "needs at least two, for n = 0 and n = 1")),
            None => Ok(Self(forces)),
        }
    }
}

impl ForceLaw for Table {
    fn force(&self, n: f64, _reach: f64) -> f64 {
        let place = n.clamp(0.0, 1.0) * (self.0.len() - 1) as f64;
        let row = (place as usize).min(self.0.len() - 2);
        self.0[row] + (self.0[row + 1] - self.0[row]) * (place - row as f64)
    }
}
