//! Colour to grey.

use ndarray::{ArrayView4, ArrayViewMut3, s};

use super::Pixel;
use crate::runtime::parallel::fill_rows;
use crate::vectorised;

/// Writes the Rec. 601 luminance of a ZYXS image. `round` applies to floats.
pub fn luminance<T: Pixel>(rgb: ArrayView4<T>, round: bool, out: ArrayViewMut3<T>) {
    fill_rows(
        out,
        || (),
        |(), z, y, out| {
            let row = rgb.slice(s![z, y, .., ..]);
            let row = row.as_standard_layout();
            let (pixels, _) = row.as_slice().expect("standard layout").as_chunks();
            vectorised!(for (out, &pixel) in out.iter_mut().zip(pixels) {
                *out = T::luminance(pixel, round);
            });
        },
    );
}
