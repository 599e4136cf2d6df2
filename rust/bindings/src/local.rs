//! Bindings of `geoseg_core::local`.

use geoseg_core::local::{self, Bernsen, Rule, Windows};
use geoseg_core::pixels::Image;
use numpy::{PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::prelude::*;

use crate::arrays::{Plane, PyBins, volume, volume_mut};
use crate::runtime::run;

crate::export!(local_threshold, greatest_deviation, bernsen);

/// A Python `Windows`: the bins, the radius along each axis, and whether every pixel is valid.
#[derive(FromPyObject)]
struct PyWindows(PyBins, Vec<usize>, bool);

impl PyWindows {
    fn of(self, image: Image) -> Windows {
        let Self(PyBins(bins), given, complete) = self;
        let mut given = given.into_iter().rev();
        let [x, y, z] = [(); 3].map(|()| given.next().unwrap_or(0));
        Windows {
            image,
            bins,
            radius: [z, y, x],
            complete,
        }
    }
}

#[pyfunction]
fn local_threshold(
    py: Python,
    plane: Plane,
    windows: PyWindows,
    rule: (f64, f64, f64, f64, f64, f64, f64, bool, bool),
    mut out: PyReadwriteArrayDyn<u8>,
) -> PyResult<()> {
    let (offset, deviations, anchor, k, r, p, q, dark, inclusive) = rule;
    let rule = Rule {
        offset,
        deviations,
        anchor,
        k,
        r,
        p,
        q,
        dark,
        inclusive,
    };
    let (image, out) = (plane.image()?, volume_mut(&mut out)?);
    run(py, || local::threshold(&windows.of(image), rule, out))
}

#[pyfunction]
fn greatest_deviation(py: Python, plane: Plane, windows: PyWindows) -> PyResult<f64> {
    let image = plane.image()?;
    run(py, || local::greatest_deviation(&windows.of(image)))
}

/// `rule` is the least contrast, the global threshold, and whether the foreground is dark.
#[pyfunction]
fn bernsen(
    py: Python,
    plane: Plane,
    bins: PyBins,
    rule: (f32, f32, bool),
    extremes: [PyReadonlyArrayDyn<f32>; 2],
    mut out: PyReadwriteArrayDyn<u8>,
) -> PyResult<()> {
    let (contrast, global, dark) = rule;
    let rule = Bernsen {
        origin: bins.0.origin,
        scale: 1.0 / bins.0.width,
        contrast,
        global,
        dark,
    };
    let (image, out) = (plane.image()?, volume_mut(&mut out)?);
    let extremes = [volume(&extremes[0])?, volume(&extremes[1])?];
    run(py, || local::bernsen(&image, rule, extremes, out))
}
