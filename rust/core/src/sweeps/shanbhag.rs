//! Shanbhag's measure of the information in a class.

use std::array::from_fn;

use crate::vectorised;

const LANES: usize = 4;
const ROWS: usize = 10;
/// The first terms of the series for `−ln(1 − x)`. As `x ≤ ½`, the rest is lost in rounding.
type Terms = [[f64; LANES]; ROWS];

/// The information `−Σ nᵢ·ln(1 − Nᵢ₋₁ / 2Nₜ) / 2Nₜ` of levels `0..=t`, for each `t`.
///
/// `Nᵢ` counts the pixels up to level `i`. The logarithm's series parts `Nᵢ₋₁` from `Nₜ`, so one
/// running sum for each power serves every `t`.
pub fn dark_information(counts: &[u64]) -> Vec<f64> {
    // In this unit the highest power of any count is neither too large nor too small for a float.
    let unit = (counts.iter().sum::<u64>() as f64).sqrt();
    let divisors: Terms = from_fn(|row| from_fn(|lane| 1.0 / (row * LANES + lane + 1) as f64));
    let mut information = vec![0.0; counts.len()];
    vectorised!({
        let (mut sums, mut pixels) = (Terms::default(), 0.0);
        for (information, &count) in information.iter_mut().zip(counts) {
            let before = powers(pixels / unit);
            pixels += count as f64;
            let (inverse, mut series) = (powers(0.5 * unit / pixels), [0.0; LANES]);
            for row in 0..ROWS {
                for lane in 0..LANES {
                    sums[row][lane] += count as f64 * before[row][lane];
                    series[lane] += sums[row][lane] * inverse[row][lane] * divisors[row][lane];
                }
            }
            *information = series.iter().sum::<f64>() / (2.0 * pixels);
        }
    });
    information
}

/// The powers of `x`, from the first.
#[inline(always)]
fn powers(x: f64) -> Terms {
    let (square, fourth) = (x * x, (x * x) * (x * x));
    let mut powers = [[x, square, square * x, fourth]; ROWS];
    for row in 1..ROWS {
        let [a, b, c, d] = powers[row - 1];
        powers[row] = [a * fourth, b * fourth, c * fourth, d * fourth];
    }
    powers
}
