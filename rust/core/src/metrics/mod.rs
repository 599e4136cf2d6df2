//! What the metrics count: pairs of labels, differences of values and distances between boundaries.

mod contingency;
mod distance;
mod pixelwise;

pub use contingency::{Cell, Labels, contingency};
pub use distance::nearest_distances;
pub use pixelwise::{Differences, differences, overlap};
