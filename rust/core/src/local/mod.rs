//! Thresholds that follow the window around each pixel.
//!
//! A window holds the valid pixels of a box, and ends at the image's frame.

mod bernsen;
mod rule;
mod sums;
mod windows;

pub use bernsen::{Bernsen, bernsen};
pub use rule::{Rule, greatest_deviation, threshold};
pub use windows::Windows;
