//! The count of valid pixels at each level.

use std::sync::Mutex;

use crate::pixels::{Bins, Image, MAX_LEVELS};

const RUN: usize = 4096;

/// Counts the valid pixels of the core.
///
/// ```
/// use geoseg_core::pixels::{Bins, Image};
/// let pixels = ndarray::array![[[0u8, 2, 2],
///                               [2, 3, 0]]];
/// let image = Image::new(pixels.view(), None);
/// assert_eq!(geoseg_core::summaries::histogram(&image, &Bins::whole(4)), [2, 0, 3, 1]);
/// ```
pub fn histogram(image: &Image, bins: &Bins) -> Vec<u64> {
    // Equal neighbours would queue for one counter, so they take turns among copies of the table.
    if bins.count <= 256 {
        count::<256, 8>(image, bins)
    } else {
        count::<MAX_LEVELS, 2>(image, bins)
    }
}

fn count<const LEVELS: usize, const COPIES: usize>(image: &Image, bins: &Bins) -> Vec<u64> {
    let total = Mutex::new(vec![0; bins.count]);
    let start = || (Tally::<LEVELS, COPIES>::new(), vec![0; RUN], Vec::new());
    let states = image.fold_runs(RUN, start, |(tally, levels, scratch), run| {
        let valid = image.valid(run, scratch);
        if let Some(bytes) = image.byte_levels(run, bins) {
            tally.add(bytes, valid);
        } else {
            let levels = &mut levels[..run.x.len()];
            image.levels(run, bins, levels);
            tally.add(levels, valid);
        }
        if tally.pixels > u32::MAX as usize - RUN {
            std::mem::replace(tally, Tally::new()).empty_into(&total);
        }
    });
    for (tally, ..) in states {
        tally.empty_into(&total);
    }
    total.into_inner().expect("adding cannot panic")
}

struct Tally<const LEVELS: usize, const COPIES: usize> {
    counts: Box<[[u32; COPIES]; LEVELS]>,
    pixels: usize,
}

impl<const LEVELS: usize, const COPIES: usize> Tally<LEVELS, COPIES> {
    fn new() -> Self {
        let counts = vec![[0; COPIES]; LEVELS].try_into().expect("LEVELS long");
        Self { counts, pixels: 0 }
    }

    fn add<L: Copy + Into<usize>>(&mut self, levels: &[L], valid: Option<&[u8]>) {
        self.pixels += levels.len();
        let counts = &mut *self.counts;
        let mut add = |index: usize, level: L, weight: u8| {
            counts[level.into() % LEVELS][index % COPIES] += u32::from(weight != 0);
        };
        let (groups, rest) = levels.as_chunks::<8>();
        match valid {
            None => {
                for group in groups {
                    (0..8).for_each(|i| add(i, group[i], 1));
                }
            }
            Some(valid) => {
                for (group, valid) in groups.iter().zip(valid.as_chunks::<8>().0) {
                    (0..8).for_each(|i| add(i, group[i], valid[i]));
                }
            }
        }
        for (index, &level) in (levels.len() - rest.len()..).zip(rest) {
            add(index, level, valid.map_or(1, |valid| valid[index]));
        }
    }

    fn empty_into(self, total: &Mutex<Vec<u64>>) {
        let mut total = total.lock().expect("adding cannot panic");
        for (total, copies) in total.iter_mut().zip(self.counts.iter()) {
            *total += u64::from(copies.iter().sum::<u32>());
        }
    }
}
