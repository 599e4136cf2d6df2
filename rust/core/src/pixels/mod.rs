//! Images of any dtype and strides, read a run of pixels at a time.
//!
//! Only this module is generic over the dtype. Kernels see levels, floats and validity.

mod bins;
mod grey;
mod image;
mod pixel;
mod runs;

pub use bins::{Bins, MAX_LEVELS};
pub use grey::luminance;
pub use image::{Image, Region, Run};
pub use pixel::{Pixel, Value};
pub(crate) use runs::TO_INTEGER_BITS;
