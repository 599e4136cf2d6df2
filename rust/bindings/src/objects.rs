//! Bindings of `geoseg_core::objects`.

use geoseg_core::objects;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::prelude::*;

use crate::arrays::{volume, volume_mut};
use crate::runtime::run;

crate::export!(pieces);

#[pyfunction]
fn pieces<'py>(
    py: Python<'py>,
    mask: PyReadonlyArrayDyn<u8>,
    diagonal: bool,
    mut out: PyReadwriteArrayDyn<u32>,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let (mask, out) = (volume(&mask)?, volume_mut(&mut out)?);
    Ok(run(py, || objects::pieces(mask, diagonal, out))?.into_pyarray(py))
}
