//! Deciding on thresholds from a summary, and applying them.
//!
//! Split `k` puts levels `0..=k` in the dark class. A curve has one value for each split, and NaN
//! where a class would be empty.

mod classify;
pub mod geostat;
pub mod otsu;

pub use classify::classify;

/// Scores closer than this, relatively, differ only by rounding.
const TIE: f64 = 2e-14;

/// The lowest split whose score is the greatest, rounding aside.
pub fn first_maximum(curve: &[f64]) -> Option<usize> {
    // One running maximum would wait for itself at every step.
    let mut bests = [f64::NEG_INFINITY; 8];
    for scores in curve.chunks(8) {
        for (best, &score) in bests.iter_mut().zip(scores) {
            *best = if score > *best { score } else { *best };
        }
    }
    let best = bests.into_iter().fold(f64::NEG_INFINITY, f64::max);
    let good_enough = best.min(best * (1.0 - TIE.copysign(best)));
    curve.iter().position(|&score| score >= good_enough)
}

#[cfg(test)]
mod tests {
    use super::first_maximum;

    #[test]
    fn ties_go_to_the_lowest_split() {
        assert_eq!(first_maximum(&[f64::NAN, 0.3, 0.1 + 0.2, 0.1]), Some(1));
        assert_eq!(first_maximum(&[-2.0, -(0.1 + 0.2), -0.3]), Some(1));
        assert_eq!(first_maximum(&[1.0, f64::INFINITY]), Some(1));
        assert_eq!(first_maximum(&[f64::NAN]), None);
    }
}
