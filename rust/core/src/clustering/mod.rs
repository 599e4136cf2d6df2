//! k-means, fuzzy c-means and k-harmonic means, as one iteration over weighted points.
//!
//! A point may be a level of a histogram, a colour, or a pixel with its neighbourhood's mean.

mod batch;
mod fit;
mod lanes;

use ndarray::ArrayView2;

pub use fit::{Fit, assign, fit, memberships};

pub struct Points<'a> {
    /// A contiguous row for each dimension, and a column for each point.
    pub coordinates: ArrayView2<'a, f32>,
    /// How many pixels each point stands for, if not one.
    pub counts: Option<&'a [f64]>,
}

/// How a point is shared among the centres.
#[derive(Clone, Copy)]
pub enum Rule {
    /// k-means.
    Nearest,
    /// Fuzzy c-means with the exponent `m`.
    Fuzzy(f64),
    /// k-harmonic means with the power `p`.
    Harmonic(f64),
}

pub struct Model {
    pub rule: Rule,
    /// If given, the dimensions are views of one value, with these weights. Each centre then has
    /// the same coordinate in all.
    pub views: Option<Vec<f64>>,
    /// If given, each squared difference `d²` becomes `1 − exp(−d² / bandwidth²)`.
    pub bandwidth: Option<f64>,
}
