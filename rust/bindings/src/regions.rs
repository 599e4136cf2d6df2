//! Bindings of `geoseg_core::regions`. Arrays of labels are in C order.

use geoseg_core::regions::{self, Operator, Terrain};
use numpy::{PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::prelude::*;

use crate::arrays::{Number, Plane, PyBins, volume_mut};
use crate::runtime::run;

crate::export!(gradient, deep_minima, flood);

#[pyfunction]
fn gradient(
    py: Python,
    plane: Plane,
    origin: Number,
    steps: [f64; 2],
    smoothing: [f64; 3],
    scales: [f64; 3],
    mut out: PyReadwriteArrayDyn<f32>,
) -> PyResult<()> {
    let (image, out) = (plane.image()?, volume_mut(&mut out)?);
    let operator = Operator {
        steps,
        smoothing,
        scales,
    };
    run(py, || regions::gradient(&image, origin.0, operator, out))
}

#[pyfunction]
fn deep_minima(
    py: Python,
    plane: Plane,
    bins: PyBins,
    depth: u32,
    mut out: PyReadwriteArrayDyn<u32>,
) -> PyResult<()> {
    let (image, out) = (plane.image()?, out.as_slice_mut()?);
    run(py, || {
        regions::deep_minima(&Terrain::new(&image, &bins.0), depth, out);
    })
}

#[pyfunction]
fn flood(
    py: Python,
    plane: Plane,
    bins: PyBins,
    markers: PyReadonlyArrayDyn<u32>,
    lines: bool,
    mut out: PyReadwriteArrayDyn<u32>,
) -> PyResult<()> {
    let (image, markers, out) = (plane.image()?, markers.as_slice()?, out.as_slice_mut()?);
    run(py, || {
        regions::flood(Terrain::new(&image, &bins.0), markers, lines, out);
    })
}
