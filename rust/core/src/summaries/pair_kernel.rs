//! The vector loop of [`pair_sums`](super::pair_sums), for 8-bit and 16-bit levels alike.

use std::ops::Range;

use bytemuck::Pod;
use fearless_simd::prelude::*;
use num_traits::{AsPrimitive, WrappingAdd};

use super::LevelSums;
use crate::pixels::{Bins, Image, Run};
use crate::vectorised;

/// The most lanes in a vector. Rows have this many to spare at their end.
pub const MAX_LANES: usize = 32;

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
    /// Adds neighbouring products, none of which is negative.
    fn dot<S: Simd>(a: Self::Vector<S>, b: Self::Vector<S>) -> Sums<Self, S>;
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
    fn dot<S: Simd>(a: S::i16s, b: S::i16s) -> S::i32s {
        a.pairwise_dot_product(b)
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
    fn dot<S: Simd>(a: S::i32s, b: S::i32s) -> S::i64s {
        (a * b)
            .cast_unsigned()
            .pairwise_widening_add()
            .cast_signed()
    }
}

#[repr(align(64))]
struct CacheLines<T>(T);

/// A run of pixels with their neighbours.
pub struct Neighbourhood<'a, L> {
    pub centre: &'a [L],
    pub pixels: usize,
    /// The rows ahead and behind, for two steps at a time. The centre fills a place left over.
    pub rows: &'a [[[&'a [L]; 2]; 2]],
    pub steps: usize,
    /// Pixels that are present with all their neighbours, which spares them the checks.
    pub complete: Range<usize>,
}

/// For each level: the squares to lower neighbours, those to higher ones, the two counts of pairs
/// in the halves of one number, and the pixels. One vector addition updates all four.
///
/// What is added carries its level in the spare half of the last number, so its order is free.
pub struct Table<L: Lane> {
    entries: Vec<[L::Sum; 4]>,
    /// An upper bound on any count in an entry.
    load: u64,
}

impl<L: Lane> Table<L> {
    const LEVELS: usize = 1 << L::LEVEL_BITS;
    const HALF_SUM_BITS: u32 = 2 * L::LEVEL_BITS;

    pub fn new() -> Self {
        let entries = bytemuck::zeroed_vec(Self::LEVELS * L::COPIES);
        Self { entries, load: 0 }
    }

    fn load_of(run: &Neighbourhood<L>) -> u64 {
        (run.pixels.div_ceil(L::COPIES) * (2 * run.steps).max(1)) as u64
    }

    pub fn has_room(&self, run: &Neighbourhood<L>) -> bool {
        self.load + Self::load_of(run) < 1 << Self::HALF_SUM_BITS
    }

    pub fn add(&mut self, run: &Neighbourhood<L>) {
        self.load += Self::load_of(run);
        vectorised!(simd => Self::add_with(simd, &mut self.entries, run));
    }

    #[inline(always)]
    fn add_with<S: Simd>(simd: S, table: &mut [[L::Sum; 4]], run: &Neighbourhood<L>) {
        let lanes = L::Vector::<S>::LEN;
        let table = &mut table[..Self::LEVELS * L::COPIES];
        let CacheLines([entries, waiting]) =
            &mut CacheLines([[[L::Sum::default(); 4]; MAX_LANES]; 2]);
        let (mut entries, mut waiting) = (&mut entries[..lanes], &mut waiting[..lanes]);
        for x in (0..run.pixels).step_by(lanes) {
            let mut queue = Queue::<L>::new(table, waiting);
            let own = L::Vector::<S>::from_slice(simd, &run.centre[x..x + lanes]);
            if run.complete.start <= x && x + lanes <= run.complete.end {
                sum_neighbours::<S, L, false>(simd, own, run, x, entries, &mut queue);
            } else {
                let lane = L::Vector::<S>::from_fn(simd, |lane| L::from(lane as i8));
                let beyond = lane.simd_ge(L::from(lanes.min(run.pixels - x) as i8));
                let own = beyond.select(L::Vector::<S>::splat(simd, L::ABSENT), own);
                sum_neighbours::<S, L, true>(simd, own, run, x, entries, &mut queue);
            }
            queue.add_all();
            (entries, waiting) = (waiting, entries);
        }
        Queue::<L>::new(table, waiting).add_all();
    }

    pub fn empty_into(&mut self, total: &mut [LevelSums], count_pixels: bool) {
        self.load = 0;
        let unsigned = |sum: L::Sum| sum.into() as u64 & u64::MAX >> (64 - 2 * Self::HALF_SUM_BITS);
        let half = 1 << Self::HALF_SUM_BITS;
        let entries = &mut self.entries[..Self::LEVELS * L::COPIES];
        for (level, total) in (0..Self::LEVELS).zip(total) {
            let mut sums = [0u64; 5];
            for copy in 0..L::COPIES {
                let entry = std::mem::take(&mut entries[copy * Self::LEVELS + level]);
                let [lower, higher, pairs, pixels] = entry.map(unsigned);
                let parts = [lower, higher, pairs % half, pairs / half, pixels % half];
                sums = std::array::from_fn(|i| sums[i] + parts[i]);
            }
            total.squares[0] += u128::from(sums[0]);
            total.squares[1] += u128::from(sums[1]);
            total.pairs[0] += sums[2];
            total.pairs[1] += sums[3];
            total.pixels += if count_pixels { sums[4] } else { 0 };
        }
    }
}

/// The entries of the vector before. Adding them keeps the memory units busy, so it is done a few
/// at a time amid the arithmetic of the next vector.
struct Queue<'a, L: Lane> {
    table: &'a mut [[L::Sum; 4]],
    waiting: &'a [[L::Sum; 4]],
}

impl<'a, L: Lane> Queue<'a, L> {
    #[inline(always)]
    fn new(table: &'a mut [[L::Sum; 4]], waiting: &'a [[L::Sum; 4]]) -> Self {
        Self { table, waiting }
    }

    #[inline(always)]
    fn add_some(&mut self) {
        let Some((four, rest)) = self.waiting.split_first_chunk::<4>() else {
            return;
        };
        self.waiting = rest;
        for (turn, entry) in four.iter().enumerate() {
            let level =
                (entry[3].into() >> Table::<L>::HALF_SUM_BITS) as usize % Table::<L>::LEVELS;
            let sums = &mut self.table[turn % L::COPIES * Table::<L>::LEVELS + level];
            *sums = std::array::from_fn(|i| sums[i].wrapping_add(&entry[i]));
        }
    }

    #[inline(always)]
    fn add_all(&mut self) {
        while !self.waiting.is_empty() {
            self.add_some();
        }
    }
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
    let (mut squares, mut above) = ([zero.widen().0; 2], [zero.widen().0; 2]);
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
                squares[half] += L::dot::<S>(d, d);
                if ahead {
                    above[half] += L::dot::<S>(d, d.min(zero));
                    balance[half] += d >> sign_bit;
                } else {
                    above[half] += L::dot::<S>(d, d.max(zero));
                    balance[half] -= d >> sign_bit;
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
        let higher = (missing[half][1] - balance[half]).pairwise_widening_add() + steps;
        let pairs = lower | higher << (2 * L::LEVEL_BITS);
        let doubled = own[half].pairwise_widening_add();
        let tag = doubled << (2 * L::LEVEL_BITS - 1) | one;
        let mut fields = [squares[half] - above[half], above[half], pairs, tag];
        if GAPS {
            let present = !(doubled >> sign_bit);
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
