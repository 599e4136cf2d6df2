//! The thresholds that depend on a window's mean and standard deviation.

use std::ops::Range;

use ndarray::{ArrayViewMut3, Axis, s};

use super::windows::{Window, Windows};
use crate::runtime::parallel::fold;
use crate::vectorised;

/// The one formula of which the local mean and the thresholds of Niblack, Sauvola, Wolf and
/// Phansalkar are cases. With `m` the mean, `s` the deviation and `b = m − anchor`, in levels:
///
/// `T = m + offset + deviations·s + b·(k·(s/r − 1) + p·exp(−q·b))`
#[derive(Clone, Copy)]
pub struct Rule {
    pub offset: f64,
    pub deviations: f64,
    pub anchor: f64,
    pub k: f64,
    pub r: f64,
    pub p: f64,
    pub q: f64,
    /// Whether the foreground lies below the threshold.
    pub dark: bool,
    /// Whether a pixel at the threshold is foreground.
    pub inclusive: bool,
}

/// Writes 1 where a valid pixel lies beyond its threshold, and 0 elsewhere.
pub fn threshold(windows: &Windows, rule: Rule, out: ArrayViewMut3<u8>) {
    let side = if rule.dark { -1.0 } else { 1.0 };
    let tie = if rule.inclusive { -1e-300 } else { 0.0 };
    let label = move |excess: f64| u8::from(side * excess > tie);
    let k_over_r = rule.k / rule.r;
    // Both have the sign of `level − T`. Scaled by the pixels and squared, they need neither a
    // division nor a root, and are exactly 0 where a flat window's threshold is its mean.
    let over_mean = move |w: Window| w.pixels * w.level - w.sum - w.pixels * rule.offset;
    let over_threshold = move |w: Window, lift: f64| {
        let b = w.sum - w.pixels * rule.anchor;
        let plain = w.pixels * (over_mean(w) + b * (rule.k - lift));
        let per_deviation = w.pixels * rule.deviations + b * k_over_r;
        plain * plain.abs() - per_deviation * per_deviation.abs() * w.scatter()
    };
    if rule.p != 0.0 {
        let lift = move |w: Window| rule.p * decay(rule.q * (w.sum / w.pixels - rule.anchor));
        fill(
            windows,
            true,
            out,
            #[inline(always)]
            move |w| label(over_threshold(w, lift(w))),
        );
    } else if rule.k != 0.0 || rule.deviations != 0.0 {
        fill(windows, true, out, move |w| label(over_threshold(w, 0.0)));
    } else {
        fill(windows, false, out, move |w| label(over_mean(w)));
    }
}

/// The greatest standard deviation, in levels, in the window of a valid pixel of the core.
pub fn greatest_deviation(windows: &Windows) -> f64 {
    let image = &windows.image;
    let ([zs, ys, xs], rows) = (&image.core, windows.band_rows());
    let bands = ys.clone().step_by(rows).map(|y| y..ys.end.min(y + rows));
    // The bits of floats from 0 up sort as the floats do, and their maximum vectorises.
    let variance = |w: Window| (w.scatter() / (w.pixels * w.pixels)).to_bits();
    let start = || (0, vec![0; image.shape[2]], Vec::new());
    let search = |(greatest, row, scratch): &mut (u64, Vec<u64>, Vec<u8>), ys: Range<usize>| {
        windows.walk(ys, true, variance, |run, measure| {
            if zs.contains(&run.z) {
                measure(row);
                image.fill_invalid(run, scratch, row, 0);
                *greatest = vectorised!(row[xs.clone()].iter().fold(*greatest, |a, &b| a.max(b)));
            }
        });
    };
    let found = fold(bands, image.shape.iter().product(), start, search);
    f64::from_bits(found.iter().map(|state| state.0).max().unwrap_or(0)).sqrt()
}

fn fill(
    windows: &Windows,
    squares: bool,
    mut out: ArrayViewMut3<u8>,
    label: impl Fn(Window) -> u8 + Copy + Sync,
) {
    let (pixels, rows) = (out.len(), windows.band_rows());
    let bands = (0..)
        .step_by(rows)
        .zip(out.axis_chunks_iter_mut(Axis(1), rows));
    fold(bands, pixels, Vec::new, |scratch, (first, mut band)| {
        let ys = first..first + band.dim().1;
        windows.walk(ys, squares, label, |run, measure| {
            let row = band.slice_mut(s![run.z, run.y - first, ..]);
            let row = row.into_slice().expect("a contiguous row");
            measure(row);
            if !windows.complete {
                windows.image.fill_invalid(run, scratch, row, 0);
            }
        });
    });
}

/// `exp(−x)` to within 1e-10, for `x` from 0 up. Unlike the library's, it vectorises, and gives
/// the same bits on every system.
#[inline(always)]
fn decay(x: f64) -> f64 {
    let t = if x < 64.0 { x / 64.0 } else { 1.0 };
    let tail = (1.0 / 24.0 - t * (1.0 / 120.0)) + (t * t) * (1.0 / 720.0);
    let root = (1.0 - t) + (t * t) * ((0.5 - t * (1.0 / 6.0)) + (t * t) * tail);
    (0..6).fold(root, |power, _| power * power)
}

#[cfg(test)]
mod tests {
    #[test]
    fn decay_is_the_exponential() {
        for x in (0..2000).map(|step| f64::from(step) / 20.0) {
            assert!((super::decay(x) - (-x).exp()).abs() < 1e-10);
        }
    }
}
