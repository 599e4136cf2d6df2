//! Separate objects in a mask.

use std::ops::Range;

use ndarray::{ArrayView3, ArrayViewMut3};

use crate::runtime::interrupt::checkpoint;

/// Numbers the connected pieces of a mask from 1, in raster order, and returns their sizes.
///
/// `out` must hold zeros. With `diagonal`, pixels that share only an edge or a corner are joined
/// too. The work is done on runs of pixels, of which there are far fewer.
pub fn pieces(mask: ArrayView3<u8>, diagonal: bool, mut out: ArrayViewMut3<u32>) -> Vec<i64> {
    let (_, height, _) = mask.dim();
    let mut runs = Runs::default();
    let mut starts = vec![0];
    for (index, row) in mask.rows().into_iter().enumerate() {
        checkpoint();
        runs.add(row.to_slice().expect("a contiguous row"));
        starts.push(runs.spans.len());
        let (z, y) = (index / height, index % height);
        let earlier = [
            (y > 0).then(|| index - 1),
            (z > 0).then(|| index - height),
            (diagonal && z > 0 && y > 0).then(|| index - height - 1),
            (diagonal && z > 0 && y + 1 < height).then(|| index + 1 - height),
        ];
        for other in earlier.into_iter().flatten() {
            let [ours, theirs] = [index, other].map(|row| starts[row]..starts[row + 1]);
            runs.join(ours, theirs, usize::from(diagonal));
        }
    }

    // A run's parent comes before it, so one pass can overwrite each parent with a number.
    let (mut numbers, mut sizes) = (runs.parents, vec![0]);
    for (mut row, ends) in out.rows_mut().into_iter().zip(starts.windows(2)) {
        let row = row.as_slice_mut().expect("a contiguous row");
        for run in ends[0]..ends[1] {
            numbers[run] = if numbers[run] == run {
                sizes.push(0);
                sizes.len() - 1
            } else {
                numbers[numbers[run]]
            };
            sizes[numbers[run]] += runs.spans[run].len() as i64;
            row[runs.spans[run].clone()].fill(numbers[run] as u32);
        }
    }
    sizes
}

/// Runs of foreground along rows, in sets whose root is their first run.
#[derive(Default)]
struct Runs {
    spans: Vec<Range<usize>>,
    parents: Vec<usize>,
}

impl Runs {
    fn add(&mut self, row: &[u8]) {
        let mut end = 0;
        while let Some(gap) = row[end..].iter().position(|&pixel| pixel != 0) {
            let start = end + gap;
            let length = row[start..].iter().skip(1).position(|&pixel| pixel == 0);
            end = length.map_or(row.len(), |length| start + 1 + length);
            self.parents.push(self.spans.len());
            self.spans.push(start..end);
        }
    }

    /// Joins the runs of two rows that overlap once they are `slack` longer.
    fn join(&mut self, mut ours: Range<usize>, mut theirs: Range<usize>, slack: usize) {
        while !ours.is_empty() && !theirs.is_empty() {
            let [a, b] = [ours.start, theirs.start].map(|run| self.spans[run].clone());
            if a.start < b.end + slack && b.start < a.end + slack {
                let [a, b] = [ours.start, theirs.start].map(|run| self.root(run));
                self.parents[a.max(b)] = a.min(b);
            }
            if a.end < b.end {
                ours.start += 1;
            } else {
                theirs.start += 1;
            }
        }
    }

    fn root(&mut self, mut run: usize) -> usize {
        while self.parents[run] != run {
            self.parents[run] = self.parents[self.parents[run]];
            run = self.parents[run];
        }
        run
    }
}
