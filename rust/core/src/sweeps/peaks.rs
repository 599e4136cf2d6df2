//! Prewitt and Mendelsohn's smoothing of a histogram.

use crate::vectorised;

/// What lies beyond a histogram's ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Ends {
    /// Nothing, so either end can be a peak.
    Empty,
    /// Its mirror image. The last level is no peak, so a few saturated pixels do not make one.
    Mirrored,
}

pub struct Smoothed {
    pub heights: Vec<f64>,
    pub peaks: Vec<usize>,
    pub passes: usize,
}

/// Takes running means of three until at most two peaks are left, or for `cap` passes.
pub fn smooth_to_two_peaks(counts: &[u64], ends: Ends, cap: usize) -> Smoothed {
    let mut heights: Vec<f64> = counts.iter().map(|&count| count as f64).collect();
    let (size, mut passes) = (counts.len(), 0);
    let mut padded = vec![0.0; size + 2];
    loop {
        padded[1..=size].copy_from_slice(&heights);
        if ends == Ends::Mirrored {
            (padded[0], padded[size + 1]) = (heights[0], heights[size - 1]);
        }
        vectorised!(
            for (height, near) in heights.iter_mut().zip(padded.windows(3)) {
                *height = (near[0] + near[2] + near[1]) / 3.0;
            }
        );
        passes += 1;
        if peaks(&heights, ends).nth(2).is_none() || passes >= cap {
            let peaks = peaks(&heights, ends).collect();
            return Smoothed {
                heights,
                peaks,
                passes,
            };
        }
    }
}

/// The last level of each summit.
fn peaks(heights: &[f64], ends: Ends) -> impl Iterator<Item = usize> {
    let beyond = (ends == Ends::Empty).then_some(&0.0);
    let steps = heights.iter().zip(heights[1..].iter().chain(beyond));
    let mut rising = true;
    steps.enumerate().filter_map(move |(level, (here, next))| {
        let summit = rising && next < here;
        rising = next > here || (rising && !summit);
        summit.then_some(level)
    })
}
