//! Bindings of `geoseg_core::filters`.

use geoseg_core::filters::{self, Cells, Grid, Kernel};
use ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{Number, Plane, volume, volume_mut};
use crate::runtime::run;

crate::export!(
    filter_floats,
    filter_smooth,
    filter_extreme,
    filter_shrink,
    filter_subtract,
    filter_above,
    filter_outliers,
);

type Out<'py> = PyReadwriteArrayDyn<'py, f32>;

/// Values for the last two or all three axes, with `flat` standing in for a missing Z.
fn lifted<T>(mut values: Vec<T>, flat: T) -> [T; 3] {
    let (x, y) = (values.pop(), values.pop());
    let present = "a value for Y and for X";
    [
        values.pop().unwrap_or(flat),
        y.expect(present),
        x.expect(present),
    ]
}

/// A Python `Cells`.
#[derive(FromPyObject)]
struct PyCells {
    size: Vec<usize>,
    offset: Vec<isize>,
}

impl PyCells {
    fn cells(&self) -> Cells {
        let (size, offset) = (lifted(self.size.clone(), 1), lifted(self.offset.clone(), 0));
        Cells { size, offset }
    }
}

/// A Python `Grid`.
#[derive(FromPyObject)]
struct PyGrid<'py> {
    values: PyReadonlyArrayDyn<'py, f32>,
    cells: PyCells,
}

impl PyGrid<'_> {
    fn grid(&self) -> PyResult<Grid<'_>> {
        let (values, cells) = (volume(&self.values)?, self.cells.cells());
        let strided = || PyValueError::new_err("a grid must be C-contiguous");
        let (shape, values) = (values.dim().into(), values.to_slice().ok_or_else(strided)?);
        Ok(Grid {
            values,
            shape,
            cells,
        })
    }
}

/// A Python `Floats`.
#[derive(FromPyObject)]
struct Source<'py> {
    plane: Plane<'py>,
    origin: Number,
    scale: f64,
    limits: Option<(f32, f32)>,
    less: Option<PyGrid<'py>>,
}

impl Source<'_> {
    fn run<R: Send>(
        &self,
        py: Python,
        kernel: impl FnOnce(&filters::Source) -> R + Send,
    ) -> PyResult<R> {
        let source = filters::Source {
            image: self.plane.image()?,
            origin: self.origin.0,
            scale: self.scale,
            limits: self.limits,
            less: self.less.as_ref().map(PyGrid::grid).transpose()?,
        };
        run(py, || kernel(&source))
    }
}

#[pyfunction]
fn filter_floats(py: Python, source: Source, mut out: Out) -> PyResult<()> {
    let out = volume_mut(&mut out)?;
    source.run(py, |source| filters::floats(source, out))
}

#[pyfunction]
fn filter_smooth(
    py: Python,
    source: Source,
    kernels: Vec<(Vec<f32>, usize)>,
    mut out: Out,
) -> PyResult<()> {
    let kernels =
        lifted(kernels, (Vec::new(), 1)).map(|(weights, stride)| Kernel { weights, stride });
    let out = volume_mut(&mut out)?;
    source.run(py, |source| filters::smooth(source, &kernels, out))
}

#[pyfunction]
fn filter_extreme(
    py: Python,
    source: Source,
    radius: Vec<usize>,
    greatest: bool,
    mut out: Out,
) -> PyResult<()> {
    let filter = if greatest {
        filters::maximum
    } else {
        filters::minimum
    };
    let (radius, out) = (lifted(radius, 0), volume_mut(&mut out)?);
    source.run(py, |source| filter(source, radius, out))
}

#[pyfunction]
fn filter_shrink(py: Python, source: Source, cells: PyCells, mut out: Out) -> PyResult<()> {
    let out = volume_mut(&mut out)?;
    source.run(py, |source| filters::shrink(source, cells.cells(), out))
}

#[pyfunction]
fn filter_subtract(py: Python, grid: PyGrid, mut values: Out) -> PyResult<()> {
    let (grid, values) = (grid.grid()?, volume_mut(&mut values)?);
    run(py, || filters::subtract(&grid, values))
}

#[pyfunction]
fn filter_above(py: Python, source: Source, mut out: PyReadwriteArrayDyn<u8>) -> PyResult<()> {
    let out = volume_mut(&mut out)?;
    source.run(py, |source| filters::above(source, out))
}

/// A row for each outlier: its flat index, and that of its replacement.
#[pyfunction]
fn filter_outliers<'py>(
    py: Python<'py>,
    source: Source,
    tolerance: f32,
) -> PyResult<Bound<'py, PyArray2<usize>>> {
    let found = source.run(py, |source| filters::outliers(source, tolerance))?;
    Ok(Array2::from(found).into_pyarray(py))
}
