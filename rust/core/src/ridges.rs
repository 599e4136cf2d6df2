//! Principal curvatures, which tell lines and spots from edges.

use std::f32::consts::TAU;

use ndarray::{ArrayView3, ArrayViewMut3, s};

use crate::runtime::parallel::fill_rows;

/// The rows round one row, by offset in z and y plus one. The frame repeats beyond the image.
type Rows = [[Vec<f32>; 3]; 3];

/// Writes the eigenvalues of minus the Hessian, ascending: they are positive on a bright peak.
///
/// Each row of `out` holds a run of the least eigenvalues, then a run of the next. With room for
/// two runs, each slice is taken by itself. `steps` are the distances between pixels in z, y and x.
/// A neighbour that is NaN counts as level with the pixel.
pub fn curvatures(values: ArrayView3<f32>, steps: [f32; 3], out: ArrayViewMut3<f32>) {
    let (depth, height, width) = values.dim();
    let flat = out.dim().2 == 2 * width;
    let near = |at: usize, offset: usize, length: usize| (at + offset).clamp(1, length) - 1;
    fill_rows(out, Rows::default, |rows, z, y, out| {
        for dz in if flat { 1..2 } else { 0..3 } {
            for (dy, padded) in rows[dz].iter_mut().enumerate() {
                let row = values.slice(s![near(z, dz, depth), near(y, dy, height), ..]);
                let row = row.to_slice().expect("a contiguous row");
                padded.clear();
                padded.push(row[0]);
                padded.extend_from_slice(row);
                padded.push(row[width - 1]);
            }
        }
        if flat {
            crate::vectorised!(flat_row(&rows[1], steps, out));
        } else {
            volume_row(rows, steps, out);
        }
    });
}

#[inline(always)]
fn fall(from: f32, to: f32) -> f32 {
    let fall = from - to;
    if fall.is_nan() { 0.0 } else { fall }
}

#[inline(always)]
fn flat_row(rows: &[Vec<f32>; 3], [_, dy, dx]: [f32; 3], out: &mut [f32]) {
    let width = out.len() / 2;
    let (least, greatest) = out.split_at_mut(width);
    let [up, here, down] = [0, 1, 2].map(|y| &rows[y][..width + 2]);
    let (per_yy, per_xx, per_xy) = (1.0 / (dy * dy), 1.0 / (dx * dx), 0.25 / (dy * dx));
    for x in 0..width {
        let to = |neighbour| fall(here[x + 1], neighbour);
        let yy = (to(up[x + 1]) + to(down[x + 1])) * per_yy;
        let xx = (to(here[x]) + to(here[x + 2])) * per_xx;
        let xy = ((to(up[x]) - to(up[x + 2])) - (to(down[x]) - to(down[x + 2]))) * per_xy;
        let (mean, half_gap) = ((yy + xx) / 2.0, (yy - xx) / 2.0);
        let radius = (half_gap * half_gap + xy * xy).sqrt();
        (least[x], greatest[x]) = (mean - radius, mean + radius);
    }
}

fn volume_row(rows: &Rows, steps: [f32; 3], out: &mut [f32]) {
    let width = out.len() / 3;
    for x in 0..width {
        let to = |moves: &[(usize, usize)]| {
            let mut place = [1; 3];
            moves.iter().for_each(|&(axis, side)| place[axis] = side);
            fall(rows[1][1][x + 1], rows[place[0]][place[1]][x + place[2]])
        };
        let along = |a| (to(&[(a, 0)]) + to(&[(a, 2)])) / (steps[a] * steps[a]);
        let mixed = |a, b| {
            let slope = |side| to(&[(a, side), (b, 0)]) - to(&[(a, side), (b, 2)]);
            (slope(0) - slope(2)) / (4.0 * steps[a] * steps[b])
        };
        let sorted = eigenvalues(
            [along(0), along(1), along(2)],
            [mixed(1, 2), mixed(0, 2), mixed(0, 1)],
        );
        for (rank, value) in sorted.into_iter().enumerate() {
            out[rank * width + x] = value;
        }
    }
}

/// The ascending eigenvalues of a symmetric 3×3 matrix, by the trigonometric solution of its cubic.
///
/// `off[i]` is the entry in neither row nor column `i`.
#[inline(always)]
fn eigenvalues(diagonal: [f32; 3], off: [f32; 3]) -> [f32; 3] {
    let mean = diagonal.iter().sum::<f32>() / 3.0;
    let centred = diagonal.map(|entry| entry - mean);
    let squares = |entries: [f32; 3]| entries.iter().map(|entry| entry * entry).sum::<f32>();
    let size = ((squares(centred) + 2.0 * squares(off)) / 6.0).sqrt();
    if size == 0.0 {
        return [mean; 3];
    }
    let ([a, b, c], [d, e, f]) = (centred.map(|v| v / size), off.map(|v| v / size));
    let determinant = a * b * c + 2.0 * d * e * f - a * d * d - b * e * e - c * f * f;
    let angle = (determinant / 2.0).clamp(-1.0, 1.0).acos() / 3.0;
    let [least, greatest] = [angle + TAU / 3.0, angle].map(|angle| 2.0 * size * angle.cos());
    [mean + least, mean - least - greatest, mean + greatest]
}
