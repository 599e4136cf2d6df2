//! The count of valid pixels at each level.

use std::sync::Mutex;

use crate::pixels::{Bins, Image, MAX_LEVELS};
use crate::vectorised;

const RUN: usize = 8192;
/// From this many pixels, the larger table that counts two bytes at once repays its making.
const MANY: usize = 1 << 19;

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
    let pixels: usize = image.core.iter().map(ExactSizeIterator::len).product();
    if bins.count <= 256 && pixels < MANY {
        // Equal neighbours would queue for one counter, so they take turns among copies.
        count::<256, 8>(image, bins)
    } else {
        count::<MAX_LEVELS, 1>(image, bins)
    }
}

fn count<const KEYS: usize, const COPIES: usize>(image: &Image, bins: &Bins) -> Vec<u64> {
    let total = Mutex::new(vec![0; bins.count]);
    let new_tally = || Tally::<KEYS, COPIES>::new(bins);
    let start = || (new_tally(), Vec::new(), Vec::new(), Vec::new());
    let states = image.fold_pixels(&[], RUN, start, |(tally, bytes, words, scratch), run| {
        let valid = image.valid(run, scratch);
        match (
            image.own_levels(run, bins),
            image.own_levels(run, bins),
            valid,
        ) {
            (Some(own), _, None) => tally.add_bytes(own),
            (_, Some(own), None) => tally.add_words(own),
            (Some(own), _, Some(valid)) => {
                own.clone_into(bytes);
                tally.blank(bytes, valid);
                tally.add_bytes(bytes);
            }
            _ => {
                words.resize(run.x.len(), 0);
                image.levels(run, bins, words);
                valid.inspect(|valid| tally.blank(words, valid));
                tally.add_words(words);
            }
        }
        if tally.load > u32::MAX as usize - RUN {
            std::mem::replace(tally, new_tally()).empty_into(&total);
        }
    });
    for (tally, ..) in states {
        tally.empty_into(&total);
    }
    total.into_inner().expect("adding cannot panic")
}

#[inline(always)]
fn add_to(total: &mut [u64], counts: impl Iterator<Item = u32>) {
    for (total, count) in total.iter_mut().zip(counts) {
        *total += u64::from(count);
    }
}

struct Tally<const KEYS: usize, const COPIES: usize> {
    counts: Box<[[u32; COPIES]; KEYS]>,
    /// Whether a key is two levels of a byte each, which halves the additions.
    in_twos: bool,
    /// How many of those counted at level 0 are no valid pixel.
    blanks: u64,
    load: usize,
}

impl<const KEYS: usize, const COPIES: usize> Tally<KEYS, COPIES> {
    fn new(bins: &Bins) -> Self {
        Self {
            counts: bytemuck::zeroed_box(),
            in_twos: KEYS == MAX_LEVELS && bins.count <= 256,
            blanks: 0,
            load: 0,
        }
    }

    fn blank<L: Copy + Default>(&mut self, levels: &mut [L], valid: &[u8]) {
        let blanks = vectorised!(
            levels
                .iter_mut()
                .zip(valid)
                .fold(0, |blanks, (level, &ok)| {
                    *level = if ok != 0 { *level } else { L::default() };
                    blanks + u16::from(ok == 0)
                })
        );
        self.blanks += u64::from(blanks);
    }

    fn add_bytes(&mut self, levels: &[u8]) {
        if !self.in_twos {
            return self.add(levels, usize::from);
        }
        let (twos, odd) = levels.as_chunks();
        self.add(twos, |two| u16::from_ne_bytes(two).into());
        self.add(odd, usize::from);
        self.blanks += odd.len() as u64;
    }

    fn add_words(&mut self, levels: &[u16]) {
        self.add(levels, usize::from);
        self.blanks += if self.in_twos { levels.len() as u64 } else { 0 };
    }

    fn add<T: Copy + PartialEq>(&mut self, items: &[T], key: impl Fn(T) -> usize) {
        const GROUP: usize = 32;
        self.load += items.len();
        let counts = &mut *self.counts;
        let (groups, rest) = items.as_chunks::<GROUP>();
        for group in groups {
            // A flat or masked area would queue for one counter.
            if group[..4] == group[GROUP - 4..] && group[1..] == group[..GROUP - 1] {
                counts[key(group[0]) % KEYS][0] += GROUP as u32;
            } else {
                (0..GROUP).for_each(|i| counts[key(group[i]) % KEYS][i % COPIES] += 1);
            }
        }
        rest.iter()
            .for_each(|&item| counts[key(item) % KEYS][0] += 1);
    }

    fn empty_into(self, total: &Mutex<Vec<u64>>) {
        let mut total = total.lock().expect("adding cannot panic");
        vectorised!(if self.in_twos {
            for (second, firsts) in self.counts.as_flattened().chunks(256).enumerate() {
                if let Some(sum) = total.get_mut(second) {
                    *sum += u64::from(firsts.iter().sum::<u32>());
                }
                add_to(&mut total, firsts.iter().copied());
            }
        } else {
            add_to(
                &mut total,
                self.counts.iter().map(|copies| copies.iter().sum()),
            );
        });
        total[0] -= self.blanks;
    }
}
