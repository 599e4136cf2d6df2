//! What one pass over the pixels learns. Every sum is an integer, so the summaries of tiles add up
//! to exactly that of the whole.

mod extent;
mod histogram;
mod lag_sums;
mod pair_kernel;
mod pair_sums;
mod pair_table;

pub use extent::{Extent, extent};
pub use histogram::histogram;
pub use lag_sums::{LagSums, lag_sums};
pub use pair_sums::{LevelSums, pair_sums};
