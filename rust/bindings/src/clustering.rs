//! Bindings of `geoseg_core::clustering`. Centres come and go as one flat list.

use geoseg_core::clustering::{self, Model, Points, Rule};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray1, PyReadwriteArray2};
use pyo3::prelude::*;

use crate::runtime::run;

crate::export!(fit_centres, nearest_centres, memberships);

/// A Python `Clustering`.
#[derive(FromPyObject)]
struct Problem<'py> {
    points: PyReadonlyArray2<'py, f32>,
    counts: Option<PyReadonlyArray1<'py, f64>>,
    m: Option<f64>,
    p: Option<f64>,
    views: Option<Vec<f64>>,
    bandwidth: Option<f64>,
}

impl Problem<'_> {
    fn parts(&self) -> PyResult<(Points<'_>, Model)> {
        let points = Points {
            coordinates: self.points.as_array(),
            counts: self.counts.as_ref().map(|n| n.as_slice()).transpose()?,
        };
        let soft = self.m.map(Rule::Fuzzy).or(self.p.map(Rule::Harmonic));
        let model = Model {
            rule: soft.unwrap_or(Rule::Nearest),
            views: self.views.clone(),
            bandwidth: self.bandwidth,
        };
        Ok((points, model))
    }
}

/// The centres, the iterations taken, whether the centres settled, and the inertia.
#[pyfunction]
fn fit_centres(
    py: Python,
    problem: Problem,
    centres: Vec<f64>,
    tolerance: f64,
    cap: usize,
) -> PyResult<(Vec<f64>, usize, bool, f64)> {
    let (points, model) = problem.parts()?;
    let fit = run(py, || {
        clustering::fit(&points, &model, centres, tolerance, cap)
    })?;
    Ok((fit.centres, fit.iterations, fit.converged, fit.inertia))
}

#[pyfunction]
fn nearest_centres(
    py: Python,
    problem: Problem,
    centres: Vec<f64>,
    mut out: PyReadwriteArray1<u8>,
) -> PyResult<()> {
    let ((points, model), out) = (problem.parts()?, out.as_slice_mut()?);
    run(py, || clustering::assign(&points, &model, &centres, out))
}

#[pyfunction]
fn memberships(
    py: Python,
    problem: Problem,
    centres: Vec<f64>,
    mut out: PyReadwriteArray2<f64>,
) -> PyResult<()> {
    let ((points, model), out) = (problem.parts()?, out.as_array_mut());
    run(py, || {
        clustering::memberships(&points, &model, &centres, out);
    })
}
