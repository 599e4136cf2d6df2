//! The size of the gradient, by any operator that is a difference times a smoothing.

use ndarray::ArrayViewMut3;

use crate::pixels::{Image, Value};
use crate::runtime::parallel::{JOB_PIXELS, fill_bands};
use crate::vectorised;

/// A difference along one axis, smoothed along each of the others.
#[derive(Clone, Copy)]
pub struct Operator {
    /// The weights of the step into a pixel and of the step out of it.
    pub steps: [f64; 2],
    /// The weights of the pixel before, the pixel itself and the one after.
    pub smoothing: [f64; 3],
    /// What multiplies the result along Z, Y and X.
    pub scales: [f64; 3],
}

impl Operator {
    #[inline(always)]
    fn difference(&self, line: impl Fn(usize) -> f64) -> f64 {
        let [before, own, after] = completed(line);
        self.steps[0] * (own - before) + self.steps[1] * (after - own)
    }

    #[inline(always)]
    fn smooth(&self, line: impl Fn(usize) -> f64) -> f64 {
        let [before, own, after] = completed(line);
        self.smoothing[0] * before + self.smoothing[2] * after + self.smoothing[1] * own
    }

    /// The slope along the first index of a 3×3 window.
    #[inline(always)]
    fn slope(&self, at: impl Fn(usize, usize) -> f64) -> f64 {
        self.smooth(
            #[inline(always)]
            |across| self.difference(|along| at(along, across)),
        )
    }
}

/// Three values in line, of which the middle one stands in for a missing end.
#[inline(always)]
fn completed(line: impl Fn(usize) -> f64) -> [f64; 3] {
    let (before, own, after) = (line(0), line(1), line(2));
    let or_own = |end: f64| if end.is_nan() { own } else { end };
    [or_own(before), own, or_own(after)]
}

/// Writes the gradient's size, and NaN at excluded pixels. Values are read relative to `origin`.
pub fn gradient(image: &Image, origin: Value, operator: Operator, out: ArrayViewMut3<f32>) {
    let [depth, height, width] = image.shape;
    let slices = if depth == 1 { 1..2 } else { 0..3 };
    // `z` and `y` count from 1, and a row has a missing pixel at either end.
    let read = |z: usize, y: usize, row: &mut [f64]| {
        if (1..=depth).contains(&z) && (1..=height).contains(&y) {
            image.doubles(&image.row(z - 1, y - 1), origin, 1.0, &mut row[1..=width]);
        } else {
            row.fill(f64::NAN);
        }
    };
    let start = || [(); 3].map(|()| [(); 3].map(|()| vec![f64::NAN; width + 2]));
    let rows = JOB_PIXELS.div_ceil(width.max(1));
    fill_bands(out, rows, start, |window, z, first, mut band| {
        for (y, out) in (first..).zip(band.outer_iter_mut()) {
            for dz in slices.clone() {
                window[dz].rotate_left(1);
                for dy in if y == first { 0..3 } else { 2..3 } {
                    read(z + dz, y + dy, &mut window[dz][dy]);
                }
            }
            let out = out.into_slice().expect("a contiguous row");
            if depth == 1 {
                vectorised!(flat_row(operator, &window[1], out));
            } else {
                vectorised!(volume_row(operator, window, out));
            }
        }
    });
}

/// The rows of a slice, each shifted by 0, 1 and 2 pixels.
#[inline(always)]
fn shifted(rows: &[Vec<f64>; 3], width: usize) -> [[&[f64]; 3]; 3] {
    macro_rules! shifts {
        ($row:expr) => {
            [&$row[..width], &$row[1..][..width], &$row[2..][..width]]
        };
    }
    [shifts!(rows[0]), shifts!(rows[1]), shifts!(rows[2])]
}

#[inline(always)]
fn flat_row(operator: Operator, rows: &[Vec<f64>; 3], out: &mut [f32]) {
    let at = shifted(rows, out.len());
    for i in 0..out.len() {
        let down = operator.scales[1] * operator.slope(|y, x| at[y][x][i]);
        let across = operator.scales[2] * operator.slope(|x, y| at[y][x][i]);
        out[i] = (down * down + across * across).sqrt() as f32;
    }
}

#[inline(always)]
fn volume_row(operator: Operator, slices: &[[Vec<f64>; 3]; 3], out: &mut [f32]) {
    let ([near, own, far], width) = (slices, out.len());
    let at = [
        shifted(near, width),
        shifted(own, width),
        shifted(far, width),
    ];
    for i in 0..width {
        macro_rules! squared_slope {
            ($axis:literal, $last:ident, $window:expr) => {{
                let slope = operator.smooth(
                    #[inline(always)]
                    |$last| operator.slope($window),
                );
                (operator.scales[$axis] * slope).powi(2)
            }};
        }
        let sum = squared_slope!(0, y, |z, x| at[z][y][x][i])
            + squared_slope!(1, z, |y, x| at[z][y][x][i])
            + squared_slope!(2, z, |x, y| at[z][y][x][i]);
        out[i] = sum.sqrt() as f32;
    }
}
