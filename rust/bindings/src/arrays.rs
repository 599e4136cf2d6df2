//! NumPy arrays, planes and bins as the core sees them.

use geoseg_core::pixels::{self, Bins, Image, MAX_LEVELS, Pixel, Value};
use geoseg_core::with_pixel_types;
use ndarray::{ArrayBase, ArrayView3, ArrayViewMut3, Axis, Dimension, IxDyn, RawData};
use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::types::PyFloat;
use pyo3::{IntoPyObjectExt, intern, prelude::*};

use crate::runtime::run;

crate::export!(luminance);

/// A flat array gains a leading axis, so that kernels know volumes only.
fn lifted<S: RawData, D: Dimension>(array: ArrayBase<S, IxDyn>) -> PyResult<ArrayBase<S, D>> {
    let flat = Some(array.ndim() + 1) == D::NDIM;
    let array = if flat {
        array.insert_axis(Axis(0))
    } else {
        array
    };
    let wrong = |_| PyValueError::new_err("an array must have 2 or 3 spatial axes");
    array.into_dimensionality().map_err(wrong)
}

/// A 2-D or 3-D array as a volume.
pub fn volume<'a, T: Element>(array: &'a PyReadonlyArrayDyn<T>) -> PyResult<ArrayView3<'a, T>> {
    lifted(array.as_array())
}

/// A 2-D or 3-D output array as a volume.
pub fn volume_mut<'a, T: Element>(
    array: &'a mut PyReadwriteArrayDyn<T>,
) -> PyResult<ArrayViewMut3<'a, T>> {
    lifted(array.as_array_mut())
}

trait AnyPixels {
    fn image<'a>(&'a self, mask: Option<ArrayView3<'a, u8>>) -> PyResult<Image<'a>>;
}

impl<T: Pixel + Element> AnyPixels for PyReadonlyArrayDyn<'_, T> {
    fn image<'a>(&'a self, mask: Option<ArrayView3<'a, u8>>) -> PyResult<Image<'a>> {
        Ok(Image::new(volume(self)?, mask))
    }
}

/// A Python `Plane` in memory.
pub struct Plane<'py> {
    pixels: Box<dyn AnyPixels + 'py>,
    mask: Option<PyReadonlyArrayDyn<'py, u8>>,
    core: Option<Vec<(usize, usize)>>,
}

impl<'py> FromPyObject<'_, 'py> for Plane<'py> {
    type Error = PyErr;

    fn extract(plane: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let py = plane.py();
        let array = plane.getattr(intern!(py, "pixels"))?;
        macro_rules! borrow {
            ($($pixel:ty),*) => {
                $(if let Ok(array) = array.cast::<PyArrayDyn<$pixel>>() {
                    Box::new(array.try_readonly()?) as Box<dyn AnyPixels>
                } else)* {
                    return Err(unsupported());
                }
            };
        }
        Ok(Self {
            pixels: with_pixel_types!(borrow),
            mask: plane.getattr(intern!(py, "mask"))?.extract()?,
            core: plane.getattr(intern!(py, "core"))?.extract()?,
        })
    }
}

impl Plane<'_> {
    pub fn image(&self) -> PyResult<Image<'_>> {
        let mut image = self
            .pixels
            .image(self.mask.as_ref().map(volume).transpose()?)?;
        let given = self.core.iter().flatten().rev();
        for (range, &(start, end)) in image.core.iter_mut().rev().zip(given) {
            *range = start..end;
        }
        Ok(image)
    }
}

fn unsupported() -> PyErr {
    PyTypeError::new_err("pixels must be a NumPy array of integers or floats in native byte order")
}

/// A Python `int` or `float`, held exactly.
#[derive(Clone, Copy)]
pub struct Number(pub Value);

impl FromPyObject<'_, '_> for Number {
    type Error = PyErr;

    fn extract(number: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(Self(match number.cast::<PyFloat>() {
            Ok(real) => Value::Real(real.value()),
            Err(_) => Value::Whole(number.extract()?),
        }))
    }
}

impl<'py> IntoPyObject<'py> for Number {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self.0 {
            Value::Whole(value) => value.into_bound_py_any(py),
            Value::Real(value) => value.into_bound_py_any(py),
        }
    }
}

/// A Python `Bins`.
pub struct PyBins(pub Bins);

impl FromPyObject<'_, '_> for PyBins {
    type Error = PyErr;

    fn extract(bins: Borrowed<PyAny>) -> PyResult<Self> {
        let (Number(origin), width, count) = bins.extract()?;
        if !(1..=MAX_LEVELS).contains(&count) {
            let message = format!("bins must number from 1 to {MAX_LEVELS}, not {count}");
            return Err(PyValueError::new_err(message));
        }
        Ok(Self(Bins {
            origin,
            width,
            count,
        }))
    }
}

#[pyfunction]
fn luminance(rgb: &Bound<PyAny>, round: bool, out: &Bound<PyAny>) -> PyResult<()> {
    macro_rules! convert {
        ($($pixel:ty),*) => {$(
            if let Ok(array) = rgb.cast::<PyArrayDyn<$pixel>>() {
                let (array, mut out) = (array.try_readonly()?, out.extract()?);
                let (array, out) = (lifted(array.as_array())?, volume_mut(&mut out)?);
                return run(rgb.py(), || pixels::luminance(array, round, out));
            }
        )*};
    }
    with_pixel_types!(convert);
    Err(unsupported())
}
