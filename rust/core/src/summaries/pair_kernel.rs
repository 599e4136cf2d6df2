//! The vector loop of [`pair_sums`](super::pair_sums), for 8-bit and 16-bit levels alike.

use std::ops::Range;

use bytemuck::Pod;
use fearless_simd::prelude::*;
use num_traits::{AsPrimitive, WrappingAdd};

use super::pair_table::{Queue, Table};
use crate::pixels::{Bins, Image, Run};
use crate::vectorised;

/// The most lanes in a vector. Rows have this many to spare at their end.
pub const MAX_LANES: usize = 32;
/// The most pixels in a run.
pub const RUN: usize = 4096;

/// A length that is known spares the loop its bounds checks.
pub type Levels<L> = [L; RUN + MAX_LANES];

/// A signed integer twice as wide as a level, so that it holds a difference.
pub trait Lane: SimdIntElement + AsPrimitive<usize> + Send + Sync + From<i8> {
    /// Twice as wide again, for sums of squares. The table reads it as unsigned.
    type Sum: SimdIntElement + WrappingAdd + From<i8> + Into<i64> + Send + Pod;
    type Vector<S: Simd>: SimdIntWiden<S, Element = Self, Widened: SimdInt<S, Element = Self::Sum>>;
    /// Stands for a pixel that is excluded or beyond the frame.
    const ABSENT: Self;
    const LEVEL_BITS: u32;
    /// Equal neighbours would queue for one entry, so they take turns among copies of the table.
    const COPIES: usize;

    fn read(image: &Image, run: &Run, bins: &Bins, scratch: &mut [u16], out: &mut [Self]);
    /// The squares of two neighbouring lanes where `keep` has its bits set: added up, or else
    /// side by side in the halves of a sum, with the upper one also by itself.
    fn squares<S: Simd>(d: Self::Vector<S>, keep: Self::Vector<S>) -> [Sums<Self, S>; 2];
    /// The same bits, with two lanes in each sum.
    fn joined<S: Simd>(lanes: Self::Vector<S>) -> Sums<Self, S>;
}

type Sums<L, S> = <<L as Lane>::Vector<S> as SimdWiden<S>>::Widened;

impl Lane for i16 {
    type Sum = i32;
    type Vector<S: Simd> = S::i16s;
    const ABSENT: Self = -1;
    const LEVEL_BITS: u32 = 8;
    const COPIES: usize = 4;

    fn read(image: &Image, run: &Run, bins: &Bins, _: &mut [u16], out: &mut [Self]) {
        image.levels(run, bins, bytemuck::cast_slice_mut(out));
    }

    #[inline(always)]
    fn joined<S: Simd>(lanes: S::i16s) -> S::i32s {
        lanes.bitcast()
    }

    #[inline(always)]
    fn squares<S: Simd>(d: S::i16s, keep: S::i16s) -> [S::i32s; 2] {
        [
            d.pairwise_dot_product(d & keep),
            S::i32s::splat(d.token(), 0),
        ]
    }
}

impl Lane for i32 {
    type Sum = i64;
    type Vector<S: Simd> = S::i32s;
    const ABSENT: Self = -1;
    const LEVEL_BITS: u32 = 16;
    const COPIES: usize = 1;

    fn read(image: &Image, run: &Run, bins: &Bins, scratch: &mut [u16], out: &mut [Self]) {
        image.levels(run, bins, &mut scratch[..out.len()]);
        vectorised!(for (out, &level) in out.iter_mut().zip(&*scratch) {
            *out = level.into();
        });
    }

    #[inline(always)]
    fn joined<S: Simd>(lanes: S::i32s) -> S::i64s {
        lanes.bitcast()
    }

    #[inline(always)]
    fn squares<S: Simd>(d: S::i32s, keep: S::i32s) -> [S::i64s; 2] {
        let both: S::u64s = ((d * d) & keep).bitcast();
        [both.cast_signed(), (both >> 32).cast_signed()]
    }
}

/// A run of pixels with their neighbours.
pub struct Neighbourhood<'a, L> {
    pub centre: &'a Levels<L>,
    pub pixels: usize,
    /// The rows ahead and behind, for two steps at a time. The centre fills a place left over.
    pub rows: &'a [[[&'a Levels<L>; 2]; 2]],
    pub steps: usize,
    /// Pixels that are present with all their neighbours, which spares them the checks.
    pub complete: Range<usize>,
}

/// Adds a run's pixels to the table.
pub fn add_run<L: Lane>(table: &mut Table<L>, run: &Neighbourhood<L>) {
    vectorised!(simd => add_vectors(simd, table, run));
}

#[inline(always)]
fn add_vectors<S: Simd, L: Lane>(simd: S, table: &mut Table<L>, run: &Neighbourhood<L>) {
    let lanes = L::Vector::<S>::LEN;
    table.add(
        run.pixels.div_ceil(lanes),
        lanes,
        #[inline(always)]
        |index, entries, queue| {
            let x = index * lanes % RUN;
            let own = L::Vector::<S>::from_slice(simd, &run.centre[x..x + lanes]);
            if run.complete.start <= x && x + lanes <= run.complete.end {
                sum_neighbours::<S, L, false>(simd, own, run, x, entries, queue);
            } else {
                let lane = L::Vector::<S>::from_fn(simd, |lane| L::from(lane as i8));
                let beyond = lane.simd_ge(L::from(lanes.min(run.pixels - x) as i8));
                let own = beyond.select(L::Vector::<S>::splat(simd, L::ABSENT), own);
                sum_neighbours::<S, L, true>(simd, own, run, x, entries, queue);
            }
        },
    );
}

/// The total of some [`Lane::squares`]. Moving the upper halves down can wait until here.
#[inline(always)]
fn added<S: Simd, L: Lane>([both, upper]: [Sums<L, S>; 2]) -> Sums<L, S> {
    both - (upper << (2 * L::LEVEL_BITS)) + upper
}

/// Writes the table entries of the vector of pixels that starts at `x`.
///
/// Two neighbours of a pixel lie side by side, so that one instruction squares and adds both.
#[inline(always)]
fn sum_neighbours<S: Simd, L: Lane, const GAPS: bool>(
    simd: S,
    own: L::Vector<S>,
    run: &Neighbourhood<L>,
    x: usize,
    entries: &mut [[L::Sum; 4]],
    queue: &mut Queue<L>,
) {
    let (lanes, sign_bit) = (L::Vector::<S>::LEN, 2 * L::LEVEL_BITS - 1);
    let zero = L::Vector::<S>::splat(simd, L::default());
    let own = <[_; 2]>::from(own.interleave(own));
    let (mut squares, mut above) = ([[zero.widen().0; 2]; 2], [[zero.widen().0; 2]; 2]);
    let (mut balance, mut missing) = ([zero; 2], [[zero; 2]; 2]);
    for rows in run.rows {
        for (direction, [first, second]) in rows.iter().enumerate() {
            let first = L::Vector::<S>::from_slice(simd, &first[x..x + lanes]);
            let second = L::Vector::<S>::from_slice(simd, &second[x..x + lanes]);
            let others = <[_; 2]>::from(first.interleave(second));
            queue.add_some();
            for half in 0..2 {
                // Always the earlier pixel less the later, so both ends agree on a pair's sign.
                let ahead = direction == 0;
                let mut d = if ahead {
                    own[half] - others[half]
                } else {
                    others[half] - own[half]
                };
                if GAPS {
                    let absent = others[half] >> sign_bit;
                    missing[half][direction] += absent;
                    d &= !absent;
                }
                let negative = d >> sign_bit;
                let all = L::squares::<S>(d, !zero);
                let higher = L::squares::<S>(d, if ahead { negative } else { !negative });
                for part in 0..2 {
                    squares[half][part] += all[part];
                    above[half][part] += higher[part];
                }
                if ahead {
                    balance[half] += negative;
                } else {
                    balance[half] -= negative;
                }
            }
        }
    }
    let [one, steps] = [1, run.steps as i8].map(L::Sum::from);
    for (half, entries) in entries
        .as_flattened_mut()
        .chunks_exact_mut(2 * lanes)
        .take(2)
        .enumerate()
    {
        // Of two equal pixels, the earlier stands for the higher end.
        let lower = (missing[half][0] + balance[half]).pairwise_widening_add() + steps;
        let absent = (zero - missing[half][0] - missing[half][1]).pairwise_widening_add();
        let pairs = lower | absent << (2 * L::LEVEL_BITS);
        let upper_half = !zero.widen().0 << (2 * L::LEVEL_BITS);
        let tag = L::joined::<S>(own[half]) & upper_half | one;
        let (squares, above) = (added::<S, L>(squares[half]), added::<S, L>(above[half]));
        let mut fields = [squares, above, pairs, tag];
        if GAPS {
            let present = !L::joined::<S>(own[half] >> sign_bit);
            fields = [
                fields[0] & present,
                fields[1] & present,
                fields[2] & present,
                fields[3] & present,
            ];
        }
        let (a, b) = fields[0].interleave(fields[2]);
        let (c, d) = fields[1].interleave(fields[3]);
        let ((first, second), (third, fourth)) = (a.interleave(c), b.interleave(d));
        queue.add_some();
        for (part, out) in [first, second, third, fourth]
            .iter()
            .zip(entries.chunks_exact_mut(lanes / 2))
        {
            part.store_slice(out);
        }
    }
}
