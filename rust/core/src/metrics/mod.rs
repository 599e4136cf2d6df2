//! What the metrics count: pairs of labels, differences of values and distances between boundaries.

mod contingency;
mod differences;
mod distance;
mod overlap;

pub use contingency::{Cell, Labels, contingency};
pub use differences::{Differences, differences};
pub use distance::nearest_distances;
pub use overlap::overlap;
