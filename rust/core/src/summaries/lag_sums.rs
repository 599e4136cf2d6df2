//! The sums behind the semivariogram, the covariance and the correlogram.

use crate::pixels::{Image, Run, TO_INTEGER_BITS, Value};
use crate::vectorised;

/// A term is at most 2⁵⁰, so the sum of a run fits 64 bits.
const RUN: usize = 2048;
/// Scaled values lie between 0 and this.
const UNIT: f64 = (1 << 25) as f64;

/// Over the pairs `(a, b)` of one axis and lag: their number, Σ(a − b)², 2²⁵Σa, 2²⁵Σb, Σa², Σb².
pub type LagSums = [u128; 6];

/// Sums the pairs whose first pixel is in the core, for each of `steps`, an axis and a lag.
///
/// Values are `(pixel − origin)·scale`, from 0 to 2²⁵. Each term is rounded to a whole number
/// before it is added, so the order of adding does not matter. Only rows that `sampled(z, y)`
/// picks hold first pixels.
pub fn lag_sums(
    image: &Image,
    (origin, scale): (Value, f64),
    steps: &[(usize, usize)],
    sampled: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<LagSums> {
    let start = || (vec![[0; 6]; steps.len()], vec![0.0; RUN], vec![0.0; RUN]);
    let states = image.fold_runs(RUN, start, |(total, firsts, seconds), run| {
        if !sampled(run.z, run.y) {
            return;
        }
        image.doubles(run, origin, scale, firsts);
        for (total, &(axis, lag)) in total.iter_mut().zip(steps) {
            let mut at = [run.z, run.y, run.x.start];
            at[axis] = at[axis].saturating_add(lag);
            if at[axis] >= image.shape[axis] {
                continue;
            }
            let [z, y, x] = at;
            let x = x..image.shape[2].min(x + run.x.len());
            let seconds = &mut seconds[..x.len()];
            image.doubles(&Run { z, y, x }, origin, scale, seconds);
            add(
                total,
                vectorised!(sum_pairs(firsts, seconds)).map(u128::from),
            );
        }
        crate::runtime::interrupt::checkpoint();
    });
    let mut totals = vec![[0; 6]; steps.len()];
    for (sums, ..) in states {
        totals
            .iter_mut()
            .zip(sums)
            .for_each(|(total, sums)| add(total, sums));
    }
    totals
}

fn add(total: &mut LagSums, sums: LagSums) {
    total
        .iter_mut()
        .zip(sums)
        .for_each(|(total, sum)| *total += sum);
}

#[inline(always)]
fn sum_pairs(firsts: &[f64], seconds: &[f64]) -> [u64; 6] {
    let rounded = |term: f64| (term + TO_INTEGER_BITS).to_bits() % (1 << 52);
    let mut sums = [0u64; 6];
    for (&a, &b) in firsts.iter().zip(seconds) {
        let valid = !(a - b).is_nan();
        let terms = [1.0, (a - b) * (a - b), a * UNIT, b * UNIT, a * a, b * b];
        for (sum, term) in sums.iter_mut().zip(terms) {
            *sum = sum.wrapping_add(if valid { rounded(term) } else { 0 });
        }
    }
    sums
}
