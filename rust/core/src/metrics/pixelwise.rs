//! Two images compared pixel by pixel, where both are valid.

use std::array::from_fn;

use crate::pixels::{Image, Value};
use crate::vectorised;

const LANES: usize = 16;
const ZERO: Value = Value::Whole(0);

/// The pixels that are above 0 in neither image, the second only, the first only, and both.
pub fn overlap(first: &Image, second: &Image) -> [u64; 4] {
    const WIDTH: usize = 4096;
    const EXCLUDED: u8 = 4;
    let start = || ([0; 4], [0; WIDTH], [0; WIDTH], Vec::new());
    let states = first.fold_runs(WIDTH, start, |(counts, a, b, scratch), run| {
        let (a, b) = (&mut a[..run.x.len()], &mut b[..run.x.len()]);
        first.above(run, ZERO, false, a);
        second.above(run, ZERO, false, b);
        first.fill_invalid(run, scratch, a, EXCLUDED);
        second.fill_invalid(run, scratch, a, EXCLUDED);
        vectorised!(for (case, count) in (0..).zip(counts) {
            let matches = a.iter().zip(&*b).map(|(a, b)| u16::from(2 * a + b == case));
            *count += u64::from(matches.sum::<u16>());
        });
    });
    from_fn(|case| states.iter().map(|state| state.0[case]).sum())
}

/// Sums over the differences of two images.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Differences {
    pub pixels: u64,
    pub absolute: f64,
    pub squared: f64,
    /// The least and the greatest value of either image.
    pub low: f64,
    pub high: f64,
    /// Whether a value occurs that no mask holds: one other than 0, 1, 255 and 65,535.
    pub grey: bool,
}

impl Differences {
    fn merge(self, other: Self) -> Self {
        Self {
            pixels: self.pixels + other.pixels,
            absolute: self.absolute + other.absolute,
            squared: self.squared + other.squared,
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            grey: self.grey | other.grey,
        }
    }
}

/// The differences of two images, summed in an order that does not depend on the threads.
pub fn differences(first: &Image, second: &Image) -> Differences {
    const WIDTH: usize = 1024;
    let start = || (Vec::new(), [0.0; WIDTH], [0.0; WIDTH]);
    let states = first.fold_runs(WIDTH, start, |(parts, a, b), run| {
        let (length, padded) = (run.x.len(), run.x.len().next_multiple_of(LANES));
        first.doubles(run, ZERO, 1.0, &mut a[..length]);
        second.doubles(run, ZERO, 1.0, &mut b[..length]);
        a[length..padded].fill(f64::NAN);
        let (a, b) = (&a[..padded], &b[..padded]);
        let mut part = vectorised!(sum_differences(a, b));
        let known = |(_, part): &(_, Differences)| part.grey;
        part.grey = parts.last().is_some_and(known) || vectorised!(has_grey(a, b));
        parts.push(((run.z, run.y, run.x.start), part));
    });
    let mut parts: Vec<_> = states.into_iter().flat_map(|state| state.0).collect();
    parts.sort_by_key(|(place, _)| *place);
    let parts = parts.into_iter().map(|(_, part)| part);
    parts.fold(sum_differences(&[], &[]), Differences::merge)
}

#[inline(always)]
fn sum_differences(a: &[f64], b: &[f64]) -> Differences {
    let (mut pixels, mut absolute, mut squared) = ([0u64; LANES], [0.0; LANES], [0.0; LANES]);
    let (mut low, mut high) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
    let (a, b) = (a.as_chunks::<LANES>().0, b.as_chunks::<LANES>().0);
    let least = |a: f64, b: f64| if a < b { a } else { b };
    let most = |a: f64, b: f64| if a > b { a } else { b };
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            let gap = (a[lane] - b[lane]).abs();
            // Where either is NaN, so are both, and each comparison fails.
            let (a, b) = (a[lane] + 0.0 * gap, b[lane] + 0.0 * gap);
            low[lane] = least(least(a, b), low[lane]);
            high[lane] = most(most(a, b), high[lane]);
            pixels[lane] += u64::from(gap >= 0.0);
            let gap = most(gap, 0.0);
            absolute[lane] += gap;
            squared[lane] += gap * gap;
        }
    }
    Differences {
        pixels: pixels.iter().sum(),
        absolute: absolute.iter().sum(),
        squared: squared.iter().sum(),
        low: low.into_iter().fold(f64::INFINITY, least),
        high: high.into_iter().fold(f64::NEG_INFINITY, most),
        grey: false,
    }
}

#[inline(always)]
fn has_grey(a: &[f64], b: &[f64]) -> bool {
    let grey =
        |value: f64| (value != 0.0) & (value != 1.0) & (value != 255.0) & (value != 65_535.0);
    let pairs = a.iter().zip(b);
    pairs.fold(false, |any, (&a, &b)| {
        any | (!(a - b).is_nan() & (grey(a) | grey(b)))
    })
}
