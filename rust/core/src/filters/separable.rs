//! Runs a one-dimensional filter along each axis in turn.

use ndarray::ArrayViewMut3;

use super::Source;
use crate::runtime::parallel::{fill_bands, threads};
use crate::vectorised;

/// The fewest rows of a band. With their halo they stay in the cache between the two passes.
const BAND_ROWS: usize = 16;

pub(super) trait LineFilter: Sync {
    /// How many pixels it looks to each side.
    fn reach(&self) -> usize;

    /// Makes `out[i]` from `padded[i + k·step]` for `k` in `0..=2·reach`. It may spoil `padded`.
    fn apply(&self, padded: &mut [f32], step: usize, out: &mut [f32]);
}

/// Filters along Y, X and then Z. Excluded pixels come out as NaN.
pub(super) fn separable(
    source: &Source,
    filters: &[impl LineFilter; 3],
    mut out: ArrayViewMut3<f32>,
) {
    if out.is_empty() {
        return;
    }
    let [along_z, along_y, along_x] = filters;
    let [depth, height, width] = source.image.shape;
    let (above, left) = (along_y.reach(), along_x.reach());
    let rows = (4 * above).min(height.div_ceil(threads())).max(BAND_ROWS);
    let start = || (source.reader(), Vec::new(), vec![0.0; width + 2 * left]);
    fill_bands(
        out.view_mut(),
        rows,
        start,
        |(reader, band, line), z, first, out| {
            let out = out.into_slice().expect("a contiguous band");
            band.resize(out.len() + 2 * above * width, 0.0);
            for (y, row) in (first..).zip(band.chunks_mut(width)) {
                reader.read(z, y.wrapping_sub(above), row);
            }
            along_y.apply(band, width, out);
            for row in out.chunks_mut(width) {
                line[..left].fill(f32::NAN);
                line[left..left + width].copy_from_slice(row);
                line[left + width..].fill(f32::NAN);
                along_x.apply(line, 1, row);
            }
        },
    );
    if along_z.reach() == 0 {
        return;
    }
    let start = || (Vec::new(), vec![0.0; depth * width]);
    let sheets = out.permuted_axes([1, 0, 2]);
    fill_bands(
        sheets,
        depth,
        start,
        |(padded, filtered), _, _, mut sheet| {
            padded.clear();
            padded.resize(along_z.reach() * width, f32::NAN);
            for row in sheet.outer_iter() {
                padded.extend_from_slice(row.to_slice().expect("a contiguous row"));
            }
            padded.resize((depth + 2 * along_z.reach()) * width, f32::NAN);
            along_z.apply(padded, width, filtered);
            for (row, values) in sheet.outer_iter_mut().zip(filtered.chunks(width)) {
                row.into_slice()
                    .expect("a contiguous row")
                    .copy_from_slice(values);
            }
        },
    );
}

/// Sets each of `out` to `combine(itself, other)`.
#[inline(always)]
pub(super) fn update(out: &mut [f32], other: &[f32], combine: impl Fn(f32, f32) -> f32) {
    vectorised!(for (out, &other) in out.iter_mut().zip(other) {
        *out = combine(*out, other);
    });
}
