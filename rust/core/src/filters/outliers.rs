//! Pixels that stand alone, far from all their neighbours.

use super::Source;
use crate::runtime::parallel::{self, JOB_PIXELS};
use crate::vectorised;

/// An outlier clears its neighbours by this many times their spread, so the tip of a peak stays.
const SPREADS: f32 = 2.0;

/// Flat indices of a pixel that at most one neighbour comes near.
struct Suspect {
    pixel: usize,
    /// The neighbour that comes near, or the pixel itself.
    companion: usize,
    replacement: usize,
}

/// The flat index of each outlier, in order, with that of the neighbour to put in its place.
///
/// The neighbours are the eight in the slice and the two across it. Leaving out the highest and
/// the lowest, an outlier lies beyond them by `tolerance` plus twice their spread. Two outliers
/// may touch, but the end of a line is none. The reach is 2.
pub fn outliers(source: &Source, tolerance: f32) -> Vec<[usize; 2]> {
    let [depth, height, width] = source.image.shape;
    let rows = JOB_PIXELS.div_ceil(width.max(1));
    let bands = (0..depth).flat_map(|z| (0..height).step_by(rows).map(move |y| (z, y)));
    let start = || (source.reader(), Vec::new());
    let states = parallel::fold(
        bands,
        depth * height * width,
        start,
        |(reader, found), (z, first)| {
            // Above, at and below the row, then the slices before and after.
            let mut lines = [(); 5].map(|()| vec![f32::NAN; width + 2]);
            let mut lonely = vec![0; width];
            reader.read(z, first.wrapping_sub(1), &mut lines[1][1..=width]);
            reader.read(z, first, &mut lines[2][1..=width]);
            for y in first..height.min(first + rows) {
                lines[..3].rotate_left(1);
                reader.read(z, y + 1, &mut lines[2][1..=width]);
                if !mark_lonely(&lines, tolerance, &mut lonely) {
                    continue;
                }
                if depth > 1 {
                    reader.read(z.wrapping_sub(1), y, &mut lines[3][1..=width]);
                    reader.read(z + 1, y, &mut lines[4][1..=width]);
                }
                let row = (z * height + y) * width;
                let judge = |x| judge(&lines, x, row + x, [height * width, width], tolerance);
                for (start, marks) in (0..).step_by(64).zip(lonely.chunks(64)) {
                    if marks.iter().fold(0, |any, mark| any | mark) != 0 {
                        let marked = (start..).zip(marks).filter(|(_, mark)| **mark != 0);
                        found.extend(marked.filter_map(|(x, _)| judge(x)));
                    }
                }
            }
        },
    );
    let mut suspects: Vec<Suspect> = states.into_iter().flat_map(|(_, found)| found).collect();
    suspects.sort_unstable_by_key(|suspect| suspect.pixel);
    let suspected = |pixel| {
        suspects
            .binary_search_by_key(&pixel, |other| other.pixel)
            .is_ok()
    };
    let isolated = suspects
        .iter()
        .filter(|suspect| suspected(suspect.companion));
    isolated
        .map(|suspect| [suspect.pixel, suspect.replacement])
        .collect()
}

/// A quick test that nearly every pixel fails: is it above, or below, all but one of its
/// neighbours in the slice? Returns whether any pixel passed.
fn mark_lonely([above, row, below, ..]: &[Vec<f32>; 5], tolerance: f32, marks: &mut [u8]) -> bool {
    let width = marks.len();
    let middle = &row[1..=width];
    let (a, b, c) = (&above[..width], &above[1..=width], &above[2..][..width]);
    let (d, e) = (&row[..width], &row[2..][..width]);
    let (f, g, h) = (&below[..width], &below[1..=width], &below[2..][..width]);
    vectorised!({
        let mut any = 0;
        for x in 0..width {
            let (low, high) = (middle[x] - tolerance, middle[x] + tolerance);
            let (mut reach_up, mut reach_down) = (0u32, 0u32);
            for other in [a[x], b[x], c[x], d[x], e[x], f[x], g[x], h[x]] {
                reach_up += u32::from(other >= low);
                reach_down += u32::from(other <= high);
            }
            marks[x] = u8::from((reach_up.min(reach_down) < 2) & !middle[x].is_nan());
            any |= marks[x];
        }
        any != 0
    })
}

fn judge(
    lines: &[Vec<f32>; 5],
    x: usize,
    pixel: usize,
    [slice, width]: [usize; 2],
    tolerance: f32,
) -> Option<Suspect> {
    let starts = [
        pixel.wrapping_sub(width),
        pixel,
        pixel + width,
        pixel.wrapping_sub(slice),
        pixel + slice,
    ];
    let places = [
        (0, 0),
        (0, 1),
        (0, 2),
        (1, 0),
        (1, 2),
        (2, 0),
        (2, 1),
        (2, 2),
        (3, 1),
        (4, 1),
    ];
    let (mut neighbours, mut count) = ([(0.0, 0); 10], 0);
    for (line, dx) in places {
        neighbours[count] = (
            lines[line][x + dx],
            starts[line].wrapping_add(dx).wrapping_sub(1),
        );
        count += usize::from(!neighbours[count].0.is_nan());
    }
    let (neighbours, value) = (&mut neighbours[..count], lines[1][x + 1]);
    if count < 3 {
        return None;
    }
    neighbours.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (low, high) = (neighbours[1], neighbours[count - 2]);
    let slack = tolerance + SPREADS * (high.0 - low.0);
    let (inner, outer) = match value {
        _ if value > high.0 + slack => (high, neighbours[count - 1]),
        _ if value < low.0 - slack => (low, neighbours[0]),
        _ => return None,
    };
    let accompanied = (outer.0 - inner.0).abs() > (value - outer.0).abs();
    Some(Suspect {
        pixel,
        companion: if accompanied { outer.1 } else { pixel },
        replacement: inner.1,
    })
}
