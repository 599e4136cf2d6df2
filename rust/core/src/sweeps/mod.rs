//! The histogram criteria that running sums do not give, each in less than quadratic time.
//!
//! The first and the last level of every histogram here are occupied.

mod fuzziness;
mod peaks;
mod shanbhag;

pub use fuzziness::fuzziness;
pub use peaks::{Ends, Smoothed, smooth_to_two_peaks};
pub use shanbhag::dark_information;
