//! How far the foregrounds of two images overlap, where both are valid.

use std::array::from_fn;

use crate::pixels::{Image, Value};
use crate::vectorised;

const ZERO: Value = Value::Whole(0);

/// The pixels that are above 0 in neither image, the second only, the first only, and both.
pub fn overlap(first: &Image, second: &Image) -> [u64; 4] {
    const WIDTH: usize = 4096;
    const EXCLUDED: u8 = 4;
    let start = || ([0; 4], [0; WIDTH], [0; WIDTH], Vec::new());
    let states = first.fold_pixels(&[second], WIDTH, start, |(counts, a, b, scratch), run| {
        let (a, b) = (&mut a[..run.x.len()], &mut b[..run.x.len()]);
        first.above(run, ZERO, false, a);
        second.above(run, ZERO, false, b);
        first.fill_invalid(run, scratch, a, EXCLUDED);
        second.fill_invalid(run, scratch, a, EXCLUDED);
        let found = vectorised!(count_cases(a, b));
        *counts = from_fn(|case| counts[case] + u64::from(found[case]));
    });
    from_fn(|case| states.iter().map(|state| state.0[case]).sum())
}

#[inline(always)]
fn count_cases(a: &[u8], b: &[u8]) -> [u16; 4] {
    let mut counts = [0; 4];
    for (a, b) in a.iter().zip(b) {
        for (case, count) in (0..).zip(&mut counts) {
            *count += u16::from(2 * a + b == case);
        }
    }
    counts
}
