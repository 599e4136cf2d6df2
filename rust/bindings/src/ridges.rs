//! Bindings of `geoseg_core::ridges`.

use geoseg_core::ridges;
use numpy::{PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::prelude::*;

use crate::arrays::{volume, volume_mut};
use crate::runtime::run;

crate::export!(curvatures);

#[pyfunction]
fn curvatures(
    py: Python,
    values: PyReadonlyArrayDyn<f32>,
    steps: [f32; 3],
    mut out: PyReadwriteArrayDyn<f32>,
) -> PyResult<()> {
    let (values, out) = (volume(&values)?, volume_mut(&mut out)?);
    run(py, || ridges::curvatures(values, steps, out))
}
