//! From thresholds to labels.

use ndarray::ArrayViewMut3;

use crate::pixels::{Image, Value};

/// Labels each valid pixel with the number of thresholds below it or, if `dark`, of those that are
/// not. Other pixels get 0. There are at most 255 thresholds.
pub fn classify(image: &Image, thresholds: &[Value], dark: bool, mut out: ArrayViewMut3<u8>) {
    let Some((&first, others)) = thresholds.split_first() else {
        return out.fill(0);
    };
    image.fill_pixels(out, Vec::new, |scratch, run, labels| {
        image.above(run, first, dark, labels);
        for &threshold in others {
            scratch.resize(labels.len(), 0);
            image.above(run, threshold, dark, scratch);
            labels
                .iter_mut()
                .zip(&*scratch)
                .for_each(|(label, step)| *label += step);
        }
        image.fill_invalid(run, scratch, labels, 0);
    });
}
