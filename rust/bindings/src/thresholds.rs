//! Bindings of `geoseg_core::thresholds`.

use geoseg_core::thresholds::{self, geostat, otsu};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadwriteArrayDyn};
use pyo3::prelude::*;

use crate::arrays::{Number, Plane, volume_mut};
use crate::runtime::run;

crate::export!(
    classify,
    first_maximum,
    between_class_variance,
    best_splits,
    geostat_objective,
);

type Curve<'py> = Bound<'py, PyArray1<f64>>;

/// Counts, which Python holds signed so that arithmetic on them stays in integers.
pub fn unsigned<'a>(counts: &'a PyReadonlyArray1<i64>) -> PyResult<&'a [u64]> {
    Ok(bytemuck::cast_slice(counts.as_slice()?))
}

#[pyfunction]
fn classify(
    py: Python,
    plane: Plane,
    thresholds: Vec<Number>,
    dark: bool,
    mut out: PyReadwriteArrayDyn<u8>,
) -> PyResult<()> {
    let (image, out) = (plane.image()?, volume_mut(&mut out)?);
    let values: Vec<_> = thresholds.iter().map(|number| number.0).collect();
    run(py, || thresholds::classify(&image, &values, dark, out))
}

#[pyfunction]
fn first_maximum(curve: PyReadonlyArray1<f64>) -> PyResult<Option<usize>> {
    Ok(thresholds::first_maximum(curve.as_slice()?))
}

#[pyfunction]
fn between_class_variance<'py>(
    py: Python<'py>,
    counts: PyReadonlyArray1<i64>,
) -> PyResult<(Curve<'py>, f64)> {
    let (curve, total) = otsu::between_class_variance(unsigned(&counts)?);
    Ok((curve.into_pyarray(py), total))
}

#[pyfunction]
fn best_splits(py: Python, counts: PyReadonlyArray1<i64>, classes: usize) -> PyResult<Vec<usize>> {
    let counts = unsigned(&counts)?;
    run(py, || otsu::best_splits(counts, classes))
}

#[pyfunction]
fn geostat_objective<'py>(
    py: Python<'py>,
    counts: PyReadonlyArray1<i64>,
    pairs: [PyReadonlyArray1<i64>; 2],
    squares: [PyReadonlyArray1<f64>; 2],
    image_divisor: bool,
) -> PyResult<Curve<'py>> {
    let (counts, pairs) = (
        unsigned(&counts)?,
        [unsigned(&pairs[0])?, unsigned(&pairs[1])?],
    );
    let squares = [squares[0].as_slice()?, squares[1].as_slice()?];
    let curve = run(py, || {
        geostat::objective(counts, pairs, squares, image_divisor)
    })?;
    Ok(curve.into_pyarray(py))
}
