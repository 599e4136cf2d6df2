//! Weighted means of the valid pixels nearby.

use ndarray::ArrayViewMut3;

use super::Source;
use super::separable::{LineFilter, separable};
use crate::vectorised;

/// Pixels whose sums stay in registers while the taps go by.
const LANES: usize = 64;

/// A symmetric kernel along one axis. The centre has the weight that makes the sum 1.
pub struct Kernel {
    /// The weights of the pixels at 1, 2, … times `stride` to either side.
    pub weights: Vec<f32>,
    pub stride: usize,
}

/// Smooths along each axis, sharing out the weight of excluded pixels among the valid ones.
pub fn smooth(source: &Source, kernels: &[Kernel; 3], out: ArrayViewMut3<f32>) {
    separable(source, kernels, out);
}

impl Kernel {
    /// The means about `padded[centre..centre + N]`. Summing differences keeps a plateau exact.
    #[inline(always)]
    fn means<const N: usize>(&self, padded: &[f32], centre: usize, step: usize) -> [f32; N] {
        let at = |start: usize| padded[start..].first_chunk::<N>().expect("padding");
        let (middle, gap) = (at(centre), self.stride * step);
        let mut means = [0.0; N];
        for (tap, weight) in (1..).zip(&self.weights) {
            let (before, after) = (at(centre - tap * gap), at(centre + tap * gap));
            for i in 0..N {
                means[i] += weight * ((before[i] - middle[i]) + (after[i] - middle[i]));
            }
        }
        let mut gaps = 0;
        for i in 0..N {
            gaps |= u32::from(means[i].is_nan() & !middle[i].is_nan());
            means[i] += middle[i];
        }
        if gaps == 0 {
            return means;
        }
        let (mut sums, mut shares) = ([0.0; N], [1.0; N]);
        for (tap, &weight) in (1..).zip(&self.weights) {
            for side in [at(centre - tap * gap), at(centre + tap * gap)] {
                for i in 0..N {
                    let (excluded, term) = (side[i].is_nan(), weight * (side[i] - middle[i]));
                    sums[i] += if excluded { 0.0 } else { term };
                    shares[i] -= if excluded { weight } else { 0.0 };
                }
            }
        }
        for i in 0..N {
            let shared = middle[i] + sums[i] / shares[i];
            means[i] = if means[i].is_nan() { shared } else { means[i] };
        }
        means
    }
}

impl LineFilter for Kernel {
    fn reach(&self) -> usize {
        self.weights.len() * self.stride
    }

    fn apply(&self, padded: &mut [f32], step: usize, out: &mut [f32]) {
        let first = self.reach() * step;
        let Some(last) = out.len().checked_sub(LANES) else {
            for (centre, out) in (first..).zip(out) {
                [*out] = self.means(padded, centre, step);
            }
            return;
        };
        vectorised!(for start in (0..out.len()).step_by(LANES) {
            let start = start.min(last);
            let means = self.means::<LANES>(padded, first + start, step);
            out[start..start + LANES].copy_from_slice(&means);
        });
    }
}
