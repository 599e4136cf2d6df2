//! How many pixels carry each pair of labels.

use std::ops::Range;

use ndarray::{ArrayView3, s};
use rustc_hash::FxHashMap;

use crate::pixels::{Image, Run};
use crate::vectorised;

const WIDTH: usize = 1024;
/// Ids below this can index a dense table.
const DENSE: usize = 512;
/// Stretches of one pair that are shorter than this, on average, do not repay a hash.
const SHORT: usize = 8;

/// The first id, the second id, and their number of pixels.
pub type Cell = [u64; 3];

/// A label image. Ids are only told apart, so any dtype serves as the unsigned one of its size.
pub trait Labels: Sync {
    fn read(&self, z: usize, y: usize, x: Range<usize>, out: &mut [u64]);
}

impl<T: Copy + Sync + Into<u64>> Labels for ArrayView3<'_, T> {
    fn read(&self, z: usize, y: usize, x: Range<usize>, out: &mut [u64]) {
        let ids = self.slice(s![z, y, x]);
        match ids.as_slice() {
            Some(ids) => vectorised!(widen(ids.iter(), out)),
            None => widen(ids.iter(), out),
        }
    }
}

#[inline(always)]
fn widen<'a, T: Copy + Into<u64> + 'a>(ids: impl Iterator<Item = &'a T>, out: &mut [u64]) {
    for (out, &id) in out.iter_mut().zip(ids) {
        *out = id.into();
    }
}

/// The pairs of ids at the valid pixels of `within`, in ascending order.
pub fn contingency(first: &dyn Labels, second: &dyn Labels, within: &Image) -> Vec<Cell> {
    let start = || (Counter::default(), [0; WIDTH], [0; WIDTH], Vec::new());
    let states = within.fold_runs(WIDTH, start, |(counter, a, b, scratch), run| {
        let Run { z, y, x } = run;
        let (a, b) = (&mut a[..x.len()], &mut b[..x.len()]);
        first.read(*z, *y, x.clone(), a);
        second.read(*z, *y, x.clone(), b);
        counter.add(a, b, within.valid(run, scratch));
    });
    let counters = states.into_iter().map(|state| state.0);
    counters.reduce(Counter::merge).unwrap_or_default().cells()
}

#[derive(Default)]
struct Counter {
    sparse: FxHashMap<(u64, u64), u64>,
    /// Empty until speckled labels need it.
    dense: Vec<u64>,
}

impl Counter {
    fn add(&mut self, a: &[u64], b: &[u64], valid: Option<&[u8]>) {
        let mut ends = [0; WIDTH];
        let stretches = vectorised!(mark_ends(a, b, valid, &mut ends));
        let bits = |ids: &[u64]| vectorised!(ids.iter().fold(0, |bits, id| bits | id));
        if stretches * SHORT > a.len() && bits(a) | bits(b) < DENSE as u64 {
            self.add_pixels(a, b, valid);
        } else {
            self.add_stretches(a, b, valid, &ends);
        }
    }

    fn add_pixels(&mut self, a: &[u64], b: &[u64], valid: Option<&[u8]>) {
        if self.dense.is_empty() {
            self.dense = vec![0; DENSE * DENSE];
        }
        for ((&a, &b), &valid) in a.iter().zip(b).zip(valid.unwrap_or(&[1; WIDTH])) {
            self.dense[a as usize * DENSE + b as usize] += u64::from(valid != 0);
        }
    }

    fn add_stretches(&mut self, a: &[u64], b: &[u64], valid: Option<&[u8]>, ends: &[u8; WIDTH]) {
        let mut start = 0;
        for (word, flags) in ends.as_chunks().0.iter().enumerate() {
            let mut flags = u64::from_le_bytes(*flags);
            while flags != 0 {
                let last = word * 8 + flags.trailing_zeros() as usize / 8;
                if valid.is_none_or(|valid| valid[last] != 0) {
                    *self.sparse.entry((a[last], b[last])).or_default() +=
                        (last + 1 - start) as u64;
                }
                start = last + 1;
                flags &= flags - 1;
            }
        }
    }

    fn merge(mut self, mut other: Self) -> Self {
        if self.dense.is_empty() {
            std::mem::swap(&mut self.dense, &mut other.dense);
        }
        for (total, count) in self.dense.iter_mut().zip(other.dense) {
            if count > 0 {
                *total += count;
            }
        }
        for (pair, count) in other.sparse {
            *self.sparse.entry(pair).or_default() += count;
        }
        self
    }

    fn cells(self) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(self.dense.len() + self.sparse.len());
        for (a, row) in (0..).zip(self.dense.chunks(DENSE)) {
            let occurring = (0..).zip(row).filter(|&(_, &count)| count > 0);
            cells.extend(occurring.map(|(b, &count)| [a, b, count]));
        }
        cells.extend(self.sparse.into_iter().map(|((a, b), count)| [a, b, count]));
        cells.sort();
        cells.dedup_by(|next, kept| {
            let same = next[..2] == kept[..2];
            kept[2] += if same { next[2] } else { 0 };
            same
        });
        cells
    }
}

/// Writes 1 at the last pixel of each stretch of one pair and one validity, and counts them.
#[inline(always)]
fn mark_ends(a: &[u64], b: &[u64], valid: Option<&[u8]>, ends: &mut [u8]) -> usize {
    let ends = &mut ends[..a.len()];
    let neighbours = a.iter().zip(&a[1..]).zip(b.iter().zip(&b[1..]));
    for (end, ((a, next_a), (b, next_b))) in ends.iter_mut().zip(neighbours) {
        *end = u8::from((a != next_a) | (b != next_b));
    }
    if let Some(valid) = valid {
        for (end, (&here, &next)) in ends.iter_mut().zip(valid.iter().zip(&valid[1..])) {
            *end |= u8::from((here == 0) != (next == 0));
        }
    }
    ends[a.len() - 1] = 1;
    ends.iter().map(|&end| u16::from(end)).sum::<u16>().into()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn masked_pixels_are_not_counted() {
        let (a, b) = (
            array![[[1u8, 1, 1, 2]]],
            array![[[u64::MAX, u64::MAX, 0, 0]]],
        );
        let mask = array![[[1, 9, 0, 1]]];
        let within = Image::new(a.view(), Some(mask.view()));
        let cells = contingency(&a.view(), &b.view(), &within);
        assert_eq!(cells, [[1, u64::MAX, 2], [2, 0, 1]]);
    }
}
