//! The range of the valid pixels.

use crate::pixels::{Image, Value};

const RUN: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub low: Value,
    pub high: Value,
    pub count: u64,
    /// Whether every value is a whole number.
    pub whole: bool,
}

impl Extent {
    fn merge(self, other: Self) -> Self {
        let (low, high) = (other.low < self.low, other.high > self.high);
        Self {
            low: if low { other.low } else { self.low },
            high: if high { other.high } else { self.high },
            count: self.count + other.count,
            whole: self.whole && other.whole,
        }
    }
}

/// The extent of the valid pixels with `above < pixel ≤ up_to`, or `None` if there is none.
pub fn extent(image: &Image, above: Option<Value>, up_to: Option<Value>) -> Option<Extent> {
    let limits = [(above, false), (up_to, true)];
    let start = || (None, Vec::new(), vec![0; RUN], vec![0; RUN]);
    let states = image.fold_pixels(&[], RUN, start, |(total, scratch, first, second), run| {
        let mut valid = image.valid(run, scratch);
        for ((limit, invert), inside) in limits.into_iter().zip([first, second]) {
            let Some(limit) = limit else { continue };
            let inside = &mut inside[..run.x.len()];
            image.above(run, limit, invert, inside);
            for (inside, &valid) in inside.iter_mut().zip(valid.unwrap_or_default()) {
                *inside = valid.min(*inside);
            }
            valid = Some(inside);
        }
        let found = image.extent(run, valid);
        *total = found.into_iter().chain(*total).reduce(Extent::merge);
    });
    let found = states.into_iter().filter_map(|state| state.0);
    found.reduce(Extent::merge)
}
