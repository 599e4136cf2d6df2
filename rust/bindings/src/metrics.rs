//! Bindings of `geoseg_core::metrics`.

use geoseg_core::metrics::{self, Labels};
use ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray3, PyReadonlyArrayDyn};
use pyo3::prelude::*;

use crate::arrays::{Plane, volume};
use crate::runtime::run;

crate::export!(contingency, overlap, differences, nearest_distances);

/// Label ids, viewed as the unsigned integers of their size.
#[derive(FromPyObject)]
enum Ids<'py> {
    U8(PyReadonlyArrayDyn<'py, u8>),
    U16(PyReadonlyArrayDyn<'py, u16>),
    U32(PyReadonlyArrayDyn<'py, u32>),
    U64(PyReadonlyArrayDyn<'py, u64>),
}

impl Ids<'_> {
    fn labels(&self) -> PyResult<Box<dyn Labels + Send + '_>> {
        Ok(match self {
            Self::U8(ids) => Box::new(volume(ids)?),
            Self::U16(ids) => Box::new(volume(ids)?),
            Self::U32(ids) => Box::new(volume(ids)?),
            Self::U64(ids) => Box::new(volume(ids)?),
        })
    }
}

/// One row for each cell: the first id, the second id and the count.
#[pyfunction]
fn contingency<'py>(
    py: Python<'py>,
    first: Ids,
    second: Ids,
    within: Plane,
) -> PyResult<Bound<'py, PyArray2<u64>>> {
    let (first, second, within) = (first.labels()?, second.labels()?, within.image()?);
    let cells = run(py, || metrics::contingency(&*first, &*second, &within))?;
    Ok(Array2::from(cells).into_pyarray(py))
}

#[pyfunction]
fn overlap(py: Python, first: Plane, second: Plane) -> PyResult<[u64; 4]> {
    let (first, second) = (first.image()?, second.image()?);
    run(py, || metrics::overlap(&first, &second))
}

/// The fields of `metrics::Differences`.
#[pyfunction]
fn differences(py: Python, first: Plane, second: Plane) -> PyResult<(u64, f64, f64, bool)> {
    let (first, second) = (first.image()?, second.image()?);
    let sums = run(py, || metrics::differences(&first, &second))?;
    Ok((sums.pixels, sums.absolute, sums.squared, sums.grey))
}

#[pyfunction]
fn nearest_distances<'py>(
    py: Python<'py>,
    start: PyReadonlyArray3<u8>,
    end: PyReadonlyArray3<u8>,
    spacing: [f64; 3],
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (start, end) = (start.as_array(), end.as_array());
    let found = run(py, || metrics::nearest_distances(start, end, spacing))?;
    Ok(found.into_pyarray(py))
}
