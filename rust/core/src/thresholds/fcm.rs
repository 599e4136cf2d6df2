//! Fuzzy c-means on a histogram.

use crate::runtime::interrupt::checkpoint;

/// Where an iteration stopped.
pub struct Fit {
    pub centres: Vec<f64>,
    pub iterations: usize,
    pub converged: bool,
}

/// Turns a point's squared distances to the centres into its memberships, in place.
///
/// The exponent on a ratio of plain distances is `2 / (m − 1)`.
#[inline(always)]
pub fn memberships(squared_distances: &mut [f64], m: f64) {
    let nearest = squared_distances
        .iter()
        .copied()
        .fold(f64::INFINITY, f64::min);
    let mut total = 0.0;
    for share in squared_distances.iter_mut() {
        let ratio = if *share > nearest {
            nearest / *share
        } else {
            1.0
        };
        *share = if m == 2.0 {
            ratio
        } else {
            ratio.powf(1.0 / (m - 1.0))
        };
        total += *share;
    }
    squared_distances
        .iter_mut()
        .for_each(|share| *share /= total);
}

/// The weight of a membership in its centre.
#[inline(always)]
pub fn weight(membership: f64, m: f64) -> f64 {
    if m == 2.0 {
        membership * membership
    } else {
        membership.powf(m)
    }
}

/// Writes the memberships of one level.
#[inline(always)]
pub fn level_memberships(level: usize, centres: &[f64], m: f64, out: &mut [f64]) {
    for (out, centre) in out.iter_mut().zip(centres) {
        *out = (level as f64 - centre).powi(2);
    }
    memberships(out, m);
}

/// Iterates from `centres` until none moves by more than `tolerance` levels.
pub fn fit(counts: &[u64], mut centres: Vec<f64>, m: f64, tolerance: f64, cap: usize) -> Fit {
    let occupied: Vec<usize> = (0..counts.len())
        .filter(|&level| counts[level] > 0)
        .collect();
    let mut shares = vec![0.0; centres.len()];
    let (mut iterations, mut converged) = (0, false);
    while iterations < cap && !converged {
        let mut sums = vec![(0.0, 0.0); centres.len()];
        for &level in &occupied {
            level_memberships(level, &centres, m, &mut shares);
            for ((mass, moment), &share) in sums.iter_mut().zip(&shares) {
                let weight = weight(share, m) * counts[level] as f64;
                *mass += weight;
                *moment += weight * level as f64;
            }
        }
        converged = true;
        for (centre, (mass, moment)) in centres.iter_mut().zip(sums) {
            let moved = if mass > 0.0 { moment / mass } else { *centre };
            converged &= (moved - *centre).abs() <= tolerance;
            *centre = moved;
        }
        iterations += 1;
        checkpoint();
    }
    centres.sort_by(f64::total_cmp);
    Fit {
        centres,
        iterations,
        converged,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn memberships_follow_the_inverse_squared_distance() {
        let mut shares = [1.0, 4.0];
        super::memberships(&mut shares, 2.0);
        assert_eq!(shares, [0.8, 0.2]);
        let mut on_a_centre = [0.0, 4.0];
        super::memberships(&mut on_a_centre, 3.0);
        assert_eq!(on_a_centre, [1.0, 0.0]);
    }
}
