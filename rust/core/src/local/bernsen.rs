//! Bernsen's threshold, from the extremes of each window.

use ndarray::{ArrayView3, ArrayViewMut3, s};

use crate::pixels::{Image, Value};
use crate::runtime::parallel::fill_rows;
use crate::vectorised;

/// Pixels are read as `(pixel − origin)·scale`, and the other values are in that unit.
#[derive(Clone, Copy)]
pub struct Bernsen {
    pub origin: Value,
    pub scale: f64,
    /// A window whose extremes differ by less has no threshold of its own.
    pub contrast: f32,
    /// The threshold of such windows.
    pub global: f32,
    pub dark: bool,
}

/// Writes 1 for the foreground, and 0 for the background and for excluded pixels.
pub fn bernsen(
    image: &Image,
    rule: Bernsen,
    extremes: [ArrayView3<f32>; 2],
    out: ArrayViewMut3<u8>,
) {
    let start = || vec![0.0; image.shape[2]];
    fill_rows(out, start, |values, z, y, labels| {
        image.floats(&image.row(z, y), rule.origin, rule.scale, values);
        let [lows, highs] = extremes.map(|all| all.slice_move(s![z, y, ..]).to_slice());
        let (lows, highs) = lows.zip(highs).expect("contiguous rows");
        let pixels = values.iter().zip(lows.iter().zip(highs));
        vectorised!(
            for (label, (&value, (low, high))) in labels.iter_mut().zip(pixels) {
                let (middle, mixed) = (0.5 * (low + high), high - low >= rule.contrast);
                let bright = value > if mixed { middle } else { rule.global };
                *label = u8::from((bright ^ rule.dark) & !value.is_nan());
            }
        );
    });
}
