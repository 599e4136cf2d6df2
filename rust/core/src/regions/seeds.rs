//! Where regions start: at given seeds, or all over the image.

use super::band::Band;
use super::growing::{Grower, Span};
use super::probe::Level;
use crate::runtime::interrupt::checkpoint;
use crate::runtime::parallel::{JOB_PIXELS, fold};
use crate::vectorised;

impl<L: Level> Grower<'_, L> {
    /// Grows the valid pixels of each label, lowest first, and returns the highest label.
    ///
    /// If that is at most 255, the labels are left in `taken` and not in `labels`.
    pub fn grow_seeds(mut self, seeds: &[u32]) -> u32 {
        let (width, mut found) = (self.shape[2], Vec::new());
        for row in marked_rows(seeds, width) {
            let mut last = 0;
            for (place, &label) in (row * width..).zip(&seeds[row * width..][..width]) {
                let label = if self.pixels.taken[place] == 0 {
                    label
                } else {
                    0
                };
                if label != 0 {
                    self.pixels.taken[place] = 1;
                    if label != last {
                        let places = place..place;
                        found.push((label, Span { row, places }));
                    }
                    found.last_mut().expect("a run is open").1.places.end += 1;
                }
                last = label;
            }
            checkpoint();
        }
        found.sort_by_key(|(label, _)| *label);
        let highest = found.last().map_or(0, |(label, _)| *label);
        if highest <= u8::MAX.into() {
            self.labels = &mut [];
        }
        for seed in found.chunk_by(|a, b| a.0 == b.0) {
            self.grow(seed[0].0, seed.iter().map(|(_, span)| span.clone()));
        }
        highest
    }

    /// Labels every valid pixel, and returns the number of regions. Even blocks of 2×2(×2) are the
    /// first seeds, then single pixels.
    pub fn grow_everywhere(mut self) -> u32 {
        let ([depth, height, width], mut label) = (self.shape, 0);
        // Areas of one level are the same from any seed, and so can be numbered in reading order.
        for side in (1..=if self.tolerance < 1.0 { 1 } else { 2 }).rev() {
            let [slices, rows, columns] = self.shape.map(|length| length.min(side));
            let below = (0..slices).flat_map(|z| (0..rows).map(move |y| z * height + y));
            let below: Vec<usize> = below.collect();
            let tops = 0..(depth + 1 - slices) * height;
            for row in tops.filter(|row| row % height + rows <= height) {
                let (mut place, end) = (row * width, (row + 1) * width + 1 - columns);
                loop {
                    place =
                        vectorised!(simd => self.pixels.first(simd, true, place..end, Band::ALL));
                    if place == end {
                        break;
                    }
                    let block = below.iter().map(|down| Span {
                        row: row + down,
                        places: place + down * width..place + down * width + columns,
                    });
                    if self.is_free_and_even(block.clone()) {
                        label += 1;
                        self.grow(label, block);
                    }
                    place += 1;
                }
                checkpoint();
            }
        }
        label
    }

    fn is_free_and_even(&self, block: impl Iterator<Item = Span>) -> bool {
        let mut seen = Band::NONE;
        block.flat_map(|span| span.places).all(|place| {
            seen = seen.with(self.pixels.level(place));
            self.pixels.taken[place] == 0 && seen.is_within(self.tolerance)
        })
    }
}

/// The rows that hold a label, ascending.
fn marked_rows(seeds: &[u32], width: usize) -> Vec<usize> {
    let rows = JOB_PIXELS.div_ceil(width);
    let bands = (0..).step_by(rows).zip(seeds.chunks(rows * width));
    let found = fold(bands, seeds.len(), Vec::new, |marked, (first, band)| {
        for (row, seeds) in (first..).zip(band.chunks(width)) {
            if vectorised!(seeds.iter().fold(0, |any, seed| any | seed)) != 0 {
                marked.push(row);
            }
        }
    });
    let mut marked = found.concat();
    marked.sort_unstable();
    marked
}
