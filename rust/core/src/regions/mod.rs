//! Regions grown, split or flooded, and the gradient that bounds them.
//!
//! Pixels are neighbours when they share a face. Places are `u32`, so the caller keeps images
//! small enough for that.

mod band;
mod gradient;
mod growing;
mod minima;
mod probe;
mod seeds;
mod sets;
mod split_merge;
mod terrain;
mod watershed;

pub use gradient::{Operator, gradient};
pub use growing::{Criterion, Grower};
pub use minima::deep_minima;
pub use split_merge::Splitter;
pub use terrain::Terrain;
pub use watershed::flood;

/// Pixels that a serial loop visits between two looks for an interrupt.
const PATIENCE: usize = 1 << 16;
