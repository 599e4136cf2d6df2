//! Bindings of `geoseg_core::sweeps`.

use geoseg_core::sweeps::{self, Ends};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::runtime::run;
use crate::thresholds::unsigned;

crate::export!(fuzziness, dark_information, smooth_to_two_peaks);

type Curve<'py> = Bound<'py, PyArray1<f64>>;

#[pyfunction]
fn fuzziness<'py>(
    py: Python<'py>,
    counts: PyReadonlyArray1<i64>,
    means: [PyReadonlyArray1<usize>; 2],
    cost: PyReadonlyArray1<f64>,
) -> PyResult<Curve<'py>> {
    let (counts, cost) = (unsigned(&counts)?, cost.as_slice()?);
    let means = [means[0].as_slice()?, means[1].as_slice()?];
    Ok(run(py, || sweeps::fuzziness(counts, means, cost))?.into_pyarray(py))
}

#[pyfunction]
fn dark_information<'py>(py: Python<'py>, counts: PyReadonlyArray1<i64>) -> PyResult<Curve<'py>> {
    let counts = unsigned(&counts)?;
    Ok(run(py, || sweeps::dark_information(counts))?.into_pyarray(py))
}

/// The smoothed heights, their peaks, and the passes taken.
#[pyfunction]
fn smooth_to_two_peaks<'py>(
    py: Python<'py>,
    counts: PyReadonlyArray1<i64>,
    mirrored: bool,
    cap: usize,
) -> PyResult<(Curve<'py>, Vec<usize>, usize)> {
    let counts = unsigned(&counts)?;
    let ends = if mirrored {
        Ends::Mirrored
    } else {
        Ends::Empty
    };
    let found = run(py, || sweeps::smooth_to_two_peaks(counts, ends, cap))?;
    Ok((found.heights.into_pyarray(py), found.peaks, found.passes))
}
