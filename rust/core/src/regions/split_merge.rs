//! Splits blocks whose levels range too widely, then merges neighbours that go together.

use super::PATIENCE;
use super::band::Band;
use super::sets::root;
use crate::runtime::interrupt::checkpoint;

/// Merging under these shares of the tolerance in turn lets the most alike go first.
const ROUNDS: [f64; 3] = [0.25, 0.5, 1.0];

/// An image's levels, and the limits on its blocks.
pub struct Splitter<'a> {
    pub levels: &'a [u16],
    pub shape: [usize; 3],
    /// 0 where a pixel is excluded.
    pub valid: &'a [u8],
    /// The widest range of a region, in levels.
    pub tolerance: f64,
    /// The side of the first blocks.
    pub block: usize,
    /// No split makes a side shorter than this, unless the block holds an excluded pixel.
    pub smallest: usize,
}

impl Splitter<'_> {
    /// Numbers the regions in reading order. `labels` come as zeros.
    pub fn label(&self, labels: &mut [u32]) {
        // Leaf 0 stands for the excluded pixels.
        let mut leaves = vec![Band::ALL];
        let [zs, ys, xs] = self.shape.map(|length| (0..length).step_by(self.block));
        for z in zs {
            for y in ys.clone() {
                for x in xs.clone() {
                    let corner = [z, y, x];
                    let size = [0, 1, 2].map(|i| self.block.min(self.shape[i] - corner[i]));
                    let first = (z * self.shape[1] + y) * self.shape[2] + x;
                    self.split(first, size, &mut leaves, labels);
                }
                checkpoint();
            }
        }
        let mut parents = self.merge(&mut leaves, labels);
        let (mut numbers, mut count) = (vec![0; leaves.len()], 0);
        for labels in labels.chunks_mut(PATIENCE) {
            for run in labels.chunk_by_mut(|a, b| a == b).filter(|run| run[0] != 0) {
                let number = &mut numbers[root(&mut parents, run[0] as usize)];
                if *number == 0 {
                    count += 1;
                    *number = count;
                }
                run.fill(*number);
            }
            checkpoint();
        }
    }

    fn split(&self, first: usize, size: [usize; 3], leaves: &mut Vec<Band>, labels: &mut [u32]) {
        let [_, height, width] = self.shape;
        let place = |z: usize, y: usize| first + (z * height + y) * width;
        let rows = (0..size[0]).flat_map(|z| (0..size[1]).map(move |y| place(z, y)));
        let rows = rows.map(|start| start..start + size[2]);
        let (mut band, mut valid) = (Band::NONE, 0);
        rows.clone().for_each(|row| {
            for (&level, &ok) in self.levels[row.clone()].iter().zip(&self.valid[row]) {
                (band, valid) = (band.with(level), valid + usize::from(ok != 0));
            }
        });
        if valid == 0 {
            return;
        }
        let whole = valid == size.iter().product();
        let least = if whole { self.smallest } else { 1 };
        let halves = size.map(|side| {
            if side / 2 < least {
                side
            } else {
                side.div_ceil(2)
            }
        });
        if halves == size || (whole && band.is_within(self.tolerance)) {
            rows.for_each(|row| labels[row].fill(leaves.len() as u32));
            return leaves.push(band);
        }
        if valid > PATIENCE {
            checkpoint();
        }
        let [zs, ys, xs] = [0, 1, 2].map(|i| [(0, halves[i]), (halves[i], size[i] - halves[i])]);
        for (z, slices) in zs.into_iter().filter(|part| part.1 > 0) {
            for (y, rows) in ys.into_iter().filter(|part| part.1 > 0) {
                for (x, columns) in xs.into_iter().filter(|part| part.1 > 0) {
                    self.split(place(z, y) + x, [slices, rows, columns], leaves, labels);
                }
            }
        }
    }

    /// Returns the leaves as sets. Ranges only widen, so no two sets are left that could merge.
    fn merge(&self, bands: &mut [Band], leaves: &[u32]) -> Vec<u32> {
        let [_, height, width] = self.shape;
        let mut parents: Vec<u32> = (0..bands.len() as u32).collect();
        for limit in ROUNDS.map(|share| share * self.tolerance) {
            let mut join_along = |before: &[u32], own: &[u32]| {
                let mut last = (0, 0);
                for (&a, &b) in before.iter().zip(own) {
                    if a != b && (a, b) != last && a != 0 && b != 0 {
                        last = (a, b);
                        let [a, b] = [a, b].map(|leaf| root(&mut parents, leaf as usize));
                        let both = bands[a].join(bands[b]);
                        if both.is_within(limit) {
                            (parents[a.max(b)], bands[a.min(b)]) = (a.min(b) as u32, both);
                        }
                    }
                }
            };
            for (row, own) in leaves.chunks(width).enumerate() {
                if row >= height {
                    join_along(&leaves[(row - height) * width..], own);
                }
                if row % height > 0 {
                    join_along(&leaves[(row - 1) * width..], own);
                }
                join_along(own, &own[1..]);
                checkpoint();
            }
        }
        parents
    }
}
