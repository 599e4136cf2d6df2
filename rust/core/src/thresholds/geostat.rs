//! Kerwin's geostatistical criterion.

/// `V(k) = N_dark·γ_dark + N_bright·γ_bright` at each split, with `γ = S / 2P` and 0 without pairs.
///
/// `pairs` and `squares` are by higher level, then by lower level. With `image_divisor`, the number
/// of all pixels takes the place of `P`.
pub fn objective(
    counts: &[u64],
    pairs: [&[u64]; 2],
    squares: [&[f64]; 2],
    image_divisor: bool,
) -> Vec<f64> {
    let all = counts.iter().sum::<u64>() as f64;
    // Each class is summed from its own end, so that a small class loses nothing to a large one.
    let class = |side: usize| {
        let (mut pixels, mut pair_count, mut sum) = (0.0, 0.0, 0.0);
        move |level: usize| {
            pixels += counts[level] as f64;
            pair_count += pairs[side][level] as f64;
            sum += squares[side][level];
            let divisor = if image_divisor {
                all
            } else {
                f64::max(pair_count, 1.0)
            };
            if pixels > 0.0 {
                pixels * sum / (2.0 * divisor)
            } else {
                f64::NAN
            }
        }
    };
    let splits = counts.len().saturating_sub(1);
    let mut curve: Vec<f64> = (0..splits).map(class(0)).collect();
    let mut bright = class(1);
    for split in (0..splits).rev() {
        curve[split] += bright(split + 1);
    }
    curve
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_class_without_pairs_adds_nothing() {
        // The row 0 1 2: one pair at each step.
        let squares: [&[f64]; 2] = [&[0.0, 1.0, 1.0], &[1.0, 1.0, 0.0]];
        let curve = super::objective(&[1, 1, 1], [&[0, 1, 1], &[1, 1, 0]], squares, false);
        assert_eq!(curve, [1.0, 1.0]);
    }
}
