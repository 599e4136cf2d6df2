//! Grows one region, a run of pixels at a time.

use std::collections::VecDeque;
use std::ops::Range;

use fearless_simd::Simd;

use super::PATIENCE;
use super::band::Band;
use super::probe::{Level, Probe};
use crate::runtime::interrupt::checkpoint;
use crate::vectorised;

/// What must stay within the tolerance.
#[derive(Clone, Copy, PartialEq)]
pub enum Criterion {
    /// A pixel's distance from the region's mean so far.
    Mean,
    /// A pixel's distance from the mean of the seed.
    Seed,
    /// The region's greatest level less its least.
    Range,
}

/// Grows regions one after another, each as far as it can.
pub struct Grower<'a, L> {
    pub(super) pixels: Probe<'a, L>,
    /// Empty if every label fits in the bytes that say which pixels are taken.
    pub(super) labels: &'a mut [u32],
    pub(super) shape: [usize; 3],
    pub(super) tolerance: f64,
    criterion: Criterion,
    region: Region,
    /// Runs whose neighbours are still to be tried, each with the row that need not be.
    front: VecDeque<(Span, usize)>,
    visited: usize,
}

/// Consecutive places in one row. Rows are counted through all slices.
#[derive(Clone)]
pub(super) struct Span {
    pub row: usize,
    pub places: Range<usize>,
}

#[derive(Default)]
struct Region {
    label: u32,
    pixels: u64,
    sum: u64,
    /// Levels that may join.
    allowed: Band,
    /// Levels that may join without narrowing `allowed` for the rest of their run.
    safe: Band,
}

impl<'a, L: Level> Grower<'a, L> {
    /// `taken` is 0 just at valid pixels, `labels` are 0, and `tolerance` is in levels.
    pub fn new(
        (levels, shape): (&'a [L], [usize; 3]),
        (taken, labels): (&'a mut [u8], &'a mut [u32]),
        criterion: Criterion,
        tolerance: f64,
    ) -> Self {
        Self {
            pixels: Probe { levels, taken },
            labels,
            shape,
            tolerance,
            criterion,
            region: Region::default(),
            front: VecDeque::new(),
            visited: 0,
        }
    }

    pub(super) fn grow(&mut self, label: u32, seed: impl Iterator<Item = Span> + Clone) {
        self.region = Region {
            label,
            ..Region::default()
        };
        let mut seen = Band::NONE;
        for span in seed.clone() {
            let places = span.places.clone();
            seen = places.fold(seen, |seen, place| seen.with(self.pixels.level(place)));
            self.count(span.places.clone());
            self.claim(span, usize::MAX);
        }
        match self.criterion {
            Criterion::Range => self.stretch(seen),
            _ => self.centre(),
        }
        let width = self.shape[2];
        vectorised!(simd => {
            for Span { row, places } in seed {
                let start = places.start.saturating_sub(1).max(row * width);
                let end = (places.end + 1).min((row + 1) * width);
                self.search(simd, row, start..end, usize::MAX);
            }
            self.advance(simd);
        });
    }

    #[inline(always)]
    fn advance(&mut self, simd: impl Simd) {
        let [depth, height, width] = self.shape;
        while let Some((Span { row, places }, done)) = self.front.pop_front() {
            let y = if depth == 1 { row } else { row % height };
            let beside = [
                (y > 0, row.wrapping_sub(1)),
                (y + 1 < height, row + 1),
                (row >= height, row.wrapping_sub(height)),
                (row + height < depth * height, row + height),
            ];
            for &(exists, other) in &beside[..if depth == 1 { 2 } else { 4 }] {
                if exists && other != done {
                    let start = places.start + other * width - row * width;
                    self.search(simd, other, start..start + places.len(), row);
                }
            }
            self.visited += places.len();
            if self.visited > PATIENCE {
                self.visited = 0;
                checkpoint();
            }
        }
    }

    /// Adds each run of the row that fits the region and has a pixel among `places`, which lie
    /// beside the region's pixels in the row `from`.
    #[inline(always)]
    fn search(&mut self, simd: impl Simd, row: usize, places: Range<usize>, from: usize) {
        let (left, right) = (row * self.shape[2], (row + 1) * self.shape[2]);
        let mut end = places.start;
        while end < places.end {
            end = self
                .pixels
                .first(simd, true, end..places.end, self.region.allowed);
            if end == places.end {
                return;
            }
            let mut start = end;
            loop {
                end = self.pixels.first(simd, false, end..right, self.region.safe);
                if end == right || !self.widen_to(end) {
                    break;
                }
            }
            loop {
                start = self
                    .pixels
                    .fitting_tail(simd, left..start, self.region.safe);
                if start == left || !self.widen_to(start - 1) {
                    break;
                }
            }
            if self.criterion == Criterion::Mean {
                self.count(start..end);
                self.centre();
            }
            let overhangs = start < places.start || end > places.end;
            let places = start..end;
            self.claim(
                Span { row, places },
                if overhangs { usize::MAX } else { from },
            );
        }
    }

    /// Makes a pixel's level safe, if the range may stretch that far.
    #[inline(always)]
    fn widen_to(&mut self, place: usize) -> bool {
        let widens =
            self.criterion == Criterion::Range && self.pixels.fits(place, self.region.allowed);
        if widens {
            self.stretch(self.region.safe.with(self.pixels.level(place)));
        }
        widens
    }

    #[inline(always)]
    fn claim(&mut self, span: Span, done: usize) {
        let label = self.region.label;
        self.pixels.taken[span.places.clone()].fill(label.min(255) as u8);
        if !self.labels.is_empty() {
            self.labels[span.places.clone()].fill(label);
        }
        self.front.push_back((span, done));
    }

    #[inline(always)]
    fn count(&mut self, places: Range<usize>) {
        self.region.pixels += places.len() as u64;
        for part in self.pixels.levels[places].chunks(1 << 16) {
            let levels = part.iter().map(|&level| u32::from(level.into()));
            self.region.sum += u64::from(levels.sum::<u32>());
        }
    }

    #[inline(always)]
    fn centre(&mut self) {
        let near = Band::around(self.region.sum, self.region.pixels, self.tolerance);
        (self.region.safe, self.region.allowed) = (near, near);
    }

    #[inline(always)]
    fn stretch(&mut self, seen: Band) {
        (self.region.safe, self.region.allowed) = (seen, seen.stretched(self.tolerance));
    }
}
