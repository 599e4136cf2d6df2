//! The least and the greatest valid pixel in a box.

use ndarray::ArrayViewMut3;

use super::Source;
use super::separable::{LineFilter, separable, update};
use crate::runtime::parallel::fill_rows;

/// The least valid pixel within `radius` along Z, Y and X. Excluded pixels come out as NaN.
pub fn minimum(source: &Source, radius: [usize; 3], out: ArrayViewMut3<f32>) {
    extreme(source, radius, out, |a, b| {
        if (b < a) | a.is_nan() { b } else { a }
    });
}

/// The greatest valid pixel within `radius` along Z, Y and X. Excluded pixels come out as NaN.
pub fn maximum(source: &Source, radius: [usize; 3], out: ArrayViewMut3<f32>) {
    extreme(source, radius, out, |a, b| {
        if (b > a) | a.is_nan() { b } else { a }
    });
}

fn extreme(
    source: &Source,
    radius: [usize; 3],
    mut out: ArrayViewMut3<f32>,
    pick: impl Fn(f32, f32) -> f32 + Sync + Copy,
) {
    let image = &source.image;
    let windows = [0, 1, 2].map(|axis| Window {
        radius: radius[axis].min(image.shape[axis].saturating_sub(1)),
        pick,
    });
    separable(source, &windows, out.view_mut());
    fill_rows(out, Vec::new, |scratch, z, y, row| {
        image.fill_invalid(&image.row(z, y), scratch, row, f32::NAN);
    });
}

struct Window<Pick> {
    radius: usize,
    pick: Pick,
}

impl<Pick: Fn(f32, f32) -> f32 + Sync + Copy> Window<Pick> {
    /// Van Herk's method on whole rows: cut into runs of one window's length, every window is the
    /// end of one run and the start of the next. Three picks a pixel, whatever the window.
    fn across_rows(&self, padded: &mut [f32], width: usize, out: &mut [f32]) {
        let run = (2 * self.radius + 1) * width;
        let mut head = vec![0.0; width];
        for (start, out) in (0..).step_by(run).zip(out.chunks_mut(run)) {
            let (this, next) = padded[start..].split_at_mut(run);
            for row in (width..run).step_by(width).rev() {
                let (before, tail) = this.split_at_mut(row);
                update(&mut before[row - width..], tail, self.pick);
            }
            out.copy_from_slice(&this[..out.len()]);
            head.fill(f32::NAN);
            for (out, row) in out[width..].chunks_mut(width).zip(next.chunks(width)) {
                update(&mut head, row, self.pick);
                update(out, &head, self.pick);
            }
        }
    }

    /// Van Herk's method is serial within a row. Doubling the window takes a pass for each
    /// doubling, but the passes are vectorised, which is faster for any row that fits in memory.
    fn within_row(&self, padded: &mut [f32], out: &mut [f32]) {
        const PIECE: usize = 1024;
        let (window, mut covered) = (2 * self.radius + 1, 1);
        let mut ahead = [0.0; PIECE];
        while 2 * covered < window {
            let end = padded.len() - covered;
            for start in (0..end).step_by(PIECE) {
                let ahead = &mut ahead[..PIECE.min(end - start)];
                ahead.copy_from_slice(&padded[start + covered..][..ahead.len()]);
                update(&mut padded[start..], ahead, self.pick);
            }
            covered *= 2;
        }
        out.copy_from_slice(&padded[..out.len()]);
        update(out, &padded[window - covered..], self.pick);
    }
}

impl<Pick: Fn(f32, f32) -> f32 + Sync + Copy> LineFilter for Window<Pick> {
    fn reach(&self) -> usize {
        self.radius
    }

    fn apply(&self, padded: &mut [f32], step: usize, out: &mut [f32]) {
        if step == 1 {
            self.within_row(padded, out);
        } else {
            self.across_rows(padded, step, out);
        }
    }
}
