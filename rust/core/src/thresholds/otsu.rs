//! Otsu's criterion, and its exact optimum for any number of classes, which is also that of k-means.

use std::ops::Range;

use super::TIE;
use crate::runtime::interrupt::checkpoint;
use crate::vectorised;

/// The variance between the two classes at each split, and the variance of all pixels.
pub fn between_class_variance(counts: &[u64]) -> (Vec<f64>, f64) {
    let (mut pixels, mut sum, mut squares) = (0u64, 0u128, 0u128);
    for (level, &count) in (0u64..).zip(counts) {
        pixels += count;
        sum += u128::from(level) * u128::from(count);
        squares += u128::from(level * level) * u128::from(count);
    }
    let (pixels, sum) = (pixels as f64, sum as f64);
    let (mut dark, mut dark_sum) = (0.0, 0.0);
    let mut curve = vec![0.0; counts.len().saturating_sub(1)];
    // The running sums of a piece are made first, so that its divisions can be vectorised.
    let mut dark_sums = [0.0; 256];
    for (first, curve) in (0u32..).step_by(256).zip(curve.chunks_mut(256)) {
        let levels = (first..).zip(&counts[first as usize..]);
        for ((pixels, sum), (level, &count)) in curve.iter_mut().zip(&mut dark_sums).zip(levels) {
            dark += count.cast_signed() as f64;
            dark_sum += f64::from(level) * count.cast_signed() as f64;
            (*pixels, *sum) = (dark, dark_sum);
        }
        vectorised!(for (out, &dark_sum) in curve.iter_mut().zip(&dark_sums) {
            let (dark, bright) = (*out, pixels - *out);
            let gap = (sum - dark_sum) * dark - dark_sum * bright;
            *out = gap * gap / (dark * bright * (pixels * pixels));
        });
    }
    (curve, squares as f64 / pixels - (sum / pixels).powi(2))
}

/// The splits into `classes` classes with the least variance within them; of equals, the lowest.
///
/// `counts` must have at least `classes` occupied levels. Takes O(classes · levels · log levels).
///
/// ```
/// let counts = [5, 5, 0, 0, 3, 3, 0, 0, 0, 9];
/// assert_eq!(geoseg_core::thresholds::otsu::best_splits(&counts, 3), [1, 5]);
/// ```
pub fn best_splits(counts: &[u64], classes: usize) -> Vec<usize> {
    let moments = Moments::new(counts);
    let size = moments.levels.len();
    // scores[i] is the best score of levels i.. in the classes so far; each round adds one in front.
    let mut scores: Vec<f64> = (0..size).map(|start| moments.score(start, size)).collect();
    let mut rounds = Vec::new();
    for behind in 1..classes {
        let starts = if behind + 1 == classes {
            1
        } else {
            size - behind
        };
        let mut best = vec![(0.0, 0); starts];
        moments.extend(&scores, 0, &mut best, 1..size - behind + 1);
        let ends: Vec<u32>;
        (scores, ends) = best.into_iter().unzip();
        rounds.push(ends);
        checkpoint();
    }
    let mut start = 0;
    let splits = rounds.iter().rev().map(|ends| {
        start = ends[start] as usize;
        moments.levels[start - 1]
    });
    splits.collect()
}

/// Running sums over the occupied levels.
struct Moments {
    levels: Vec<usize>,
    /// The pixels before each level, and their sum about the mean, which keeps scores small.
    before: Vec<(f64, f64)>,
}

impl Moments {
    fn new(counts: &[u64]) -> Self {
        let levels: Vec<usize> = (0..counts.len())
            .filter(|&level| counts[level] > 0)
            .collect();
        let weighted = levels
            .iter()
            .map(|&level| (counts[level] as f64, level as f64));
        let total = |(pixels, sum), (count, level)| (pixels + count, sum + count * level);
        let (pixels, sum): (f64, f64) = weighted.clone().fold((0.0, 0.0), total);
        let mean = (sum / pixels).round();
        let mut before = vec![(0.0, 0.0)];
        for (count, level) in weighted {
            before.push(total(before[before.len() - 1], (count, level - mean)));
        }
        Self { levels, before }
    }

    /// What the class `start..end` adds to the variance between classes.
    fn score(&self, start: usize, end: usize) -> f64 {
        let (first, last) = (self.before[start], self.before[end]);
        (last.1 - first.1).powi(2) / (last.0 - first.0)
    }

    /// Finds, for the starts from `first` on, the best end of a class that goes before `rest`.
    /// A later start never has an earlier end, so the middle start halves the search.
    fn extend(&self, rest: &[f64], first: usize, best: &mut [(f64, u32)], ends: Range<usize>) {
        let (earlier, others) = best.split_at_mut(best.len() / 2);
        let Some((middle, later)) = others.split_first_mut() else {
            return;
        };
        let start = first + earlier.len();
        let mut found = (-1.0, 0);
        let candidates = ends.start.max(start + 1)..ends.end;
        for (end, rest) in candidates.clone().zip(&rest[candidates]) {
            let score = self.score(start, end) + rest;
            if score > found.0 * (1.0 + TIE) {
                found = (score, end);
            }
        }
        *middle = (found.0, found.1 as u32);
        self.extend(rest, first, earlier, ends.start..found.1 + 1);
        self.extend(rest, start + 1, later, found.1..ends.end);
    }
}
