//! Filters that skip excluded pixels.
//!
//! They work in `f32`, where NaN marks an excluded pixel, and treat what lies beyond the frame as
//! excluded too. A pixel's result depends on its neighbours and never on where it lies in the
//! array, so a chunk with a halo gives the very bits that the whole image gives.

mod extremes;
mod grid;
mod outliers;
mod separable;
mod smooth;
mod source;

pub use extremes::{maximum, minimum};
pub use grid::{Cells, Grid, above, shrink, subtract};
pub use outliers::outliers;
pub use smooth::{Kernel, smooth};
pub use source::{Source, floats};
