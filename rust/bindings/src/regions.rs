//! Bindings of `geoseg_core::regions`. Arrays of labels are in C order.

use geoseg_core::regions::{self, Criterion, Grower, Operator, Splitter, Terrain};
use numpy::{PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{Number, Plane, PyBins, volume, volume_mut};
use crate::runtime::run;

crate::export!(gradient, deep_minima, flood, grow, split_merge);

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

#[derive(FromPyObject)]
enum Levels<'py> {
    Bytes(PyReadonlyArrayDyn<'py, u8>),
    Words(PyReadonlyArrayDyn<'py, u16>),
}

/// Returns the highest label. With seeds, labels that fit in a byte are left in `taken`.
#[pyfunction]
fn grow(
    py: Python,
    levels: Levels,
    mut taken: PyReadwriteArrayDyn<u8>,
    seeds: Option<PyReadonlyArrayDyn<u32>>,
    criterion: &str,
    tolerance: f64,
    mut out: PyReadwriteArrayDyn<u32>,
) -> PyResult<u32> {
    let criterion = match criterion {
        "mean" => Criterion::Mean,
        "seed" => Criterion::Seed,
        "range" => Criterion::Range,
        _ => return Err(PyValueError::new_err(format!("no criterion {criterion:?}"))),
    };
    let labels = (taken.as_slice_mut()?, out.as_slice_mut()?);
    let seeds = seeds.as_ref().map(|seeds| seeds.as_slice()).transpose()?;
    macro_rules! grow {
        ($levels:ident) => {{
            let image = ($levels.as_slice()?, volume(&$levels)?.dim().into());
            let grower = Grower::new(image, labels, criterion, tolerance);
            run(py, || match seeds {
                Some(seeds) => grower.grow_seeds(seeds),
                None => grower.grow_everywhere(),
            })
        }};
    }
    match levels {
        Levels::Bytes(levels) => grow!(levels),
        Levels::Words(levels) => grow!(levels),
    }
}

#[pyfunction]
fn split_merge(
    py: Python,
    levels: PyReadonlyArrayDyn<u16>,
    valid: PyReadonlyArrayDyn<u8>,
    tolerance: f64,
    block: usize,
    smallest: usize,
    mut out: PyReadwriteArrayDyn<u32>,
) -> PyResult<()> {
    let splitter = Splitter {
        levels: levels.as_slice()?,
        shape: volume(&levels)?.dim().into(),
        valid: valid.as_slice()?,
        tolerance,
        block,
        smallest,
    };
    let out = out.as_slice_mut()?;
    run(py, || splitter.label(out))
}
