//! The vector loop of [`pair_sums`](super::pair_sums), for 8-bit and 16-bit levels alike.

use fearless_simd::prelude::*;
use num_traits::{AsPrimitive, WrappingAdd};

use super::LevelSums;
use crate::pixels::{Bins, Image, Run};
use crate::vectorised;

/// The most lanes in a vector. Rows have this many to spare at their end.
pub const MAX_LANES: usize = 32;

/// An unsigned integer twice as wide as a level, so that it holds a squared difference.
pub trait Lane: SimdIntElement + AsPrimitive<usize> + Send + Sync + From<u8> + From<u16> {
    /// Twice as wide again, for the table.
    type Sum: SimdIntElement + WrappingAdd + Into<u64> + Send + bytemuck::Pod;
    type Vector<S: Simd>: SimdIntWiden<
            S,
            Element = Self,
            ByteVector = S::u8s,
            Widened: SimdInt<S, Element = Self::Sum, ByteVector = S::u8s>,
        >;
    /// Stands for an excluded pixel. It is above every level when unsigned and below every level
    /// when signed, so it drops out of both sums, and masks cost nothing.
    const ABSENT: Self;
    const LEVEL_BITS: u32;
    /// Equal neighbours would queue for one entry, so they take turns among copies of the table.
    const COPIES: usize;

    fn read(image: &Image, run: &Run, bins: &Bins, scratch: &mut [u16], out: &mut [Self]);
}

impl Lane for u16 {
    type Sum = u32;
    type Vector<S: Simd> = S::u16s;
    const ABSENT: Self = Self::MAX;
    const LEVEL_BITS: u32 = 8;
    const COPIES: usize = 4;

    fn read(image: &Image, run: &Run, bins: &Bins, _: &mut [u16], out: &mut [Self]) {
        image.levels(run, bins, out);
    }
}

impl Lane for u32 {
    type Sum = u64;
    type Vector<S: Simd> = S::u32s;
    const ABSENT: Self = Self::MAX;
    const LEVEL_BITS: u32 = 16;
    const COPIES: usize = 1;

    fn read(image: &Image, run: &Run, bins: &Bins, scratch: &mut [u16], out: &mut [Self]) {
        image.levels(run, bins, &mut scratch[..out.len()]);
        vectorised!(for (out, &level) in out.iter_mut().zip(&*scratch) {
            *out = level.into();
        });
    }
}

/// For each level: the squares to lower neighbours, those to higher ones, the two counts of pairs
/// in the halves of one number, and the pixels. One vector addition updates all four.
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

    fn load_of(pixels: usize, neighbours: usize) -> u64 {
        (pixels.div_ceil(L::COPIES) * neighbours.max(1)) as u64
    }

    pub fn has_room(&self, pixels: usize, neighbours: usize) -> bool {
        self.load + Self::load_of(pixels, neighbours) < 1 << Self::HALF_SUM_BITS
    }

    /// Adds the first `pixels` of `centre`, whose neighbours lie ahead and behind along each step.
    pub fn add(&mut self, centre: &[L], pixels: usize, steps: &[[&[L]; 2]]) {
        self.load += Self::load_of(pixels, 2 * steps.len());
        let table = &mut self.entries[..Self::LEVELS * L::COPIES];
        vectorised!(simd => Self::add_with(simd, table, centre, pixels, steps));
    }

    #[inline(always)]
    fn add_with<S: Simd>(
        simd: S,
        table: &mut [[L::Sum; 4]],
        centre: &[L],
        pixels: usize,
        steps: &[[&[L]; 2]],
    ) {
        let lanes = L::Vector::<S>::LEN;
        let table = &mut table[..Self::LEVELS * L::COPIES];
        let mut entries = [[L::Sum::default(); 4]; MAX_LANES];
        for x in (0..pixels).step_by(lanes) {
            let levels = &centre[x..x + lanes];
            sum_neighbours::<S, L>(simd, levels, x, steps, entries.as_flattened_mut());
            let mut add = |lane: usize| {
                let level = levels[lane].as_() % Self::LEVELS;
                let sums = &mut table[level * L::COPIES + lane % L::COPIES];
                *sums = std::array::from_fn(|i| sums[i].wrapping_add(&entries[lane][i]));
            };
            if x + lanes <= pixels {
                (0..lanes).for_each(&mut add);
            } else {
                (0..pixels - x).for_each(&mut add);
            }
        }
    }

    pub fn empty_into(&mut self, total: &mut [LevelSums], count_pixels: bool) {
        self.load = 0;
        for (total, copies) in total
            .iter_mut()
            .zip(self.entries.chunks_exact_mut(L::COPIES))
        {
            for entry in copies.iter_mut().filter(|entry| entry[3].into() != 0u64) {
                let [lower, higher, pairs, pixels] = std::mem::take(entry).map(Into::<u64>::into);
                total.pixels += if count_pixels { pixels } else { 0 };
                total.pairs[0] += pairs % (1 << Self::HALF_SUM_BITS);
                total.pairs[1] += pairs >> Self::HALF_SUM_BITS;
                total.squares[0] += u128::from(lower);
                total.squares[1] += u128::from(higher);
            }
        }
    }
}

/// Writes the table entries of one vector of pixels, which starts at `x`.
#[inline(always)]
fn sum_neighbours<S: Simd, L: Lane>(
    simd: S,
    levels: &[L],
    x: usize,
    steps: &[[&[L]; 2]],
    entries: &mut [L::Sum],
) {
    let lanes = levels.len();
    let own = L::Vector::<S>::from_slice(simd, levels);
    let (zero, one) = (own ^ own, L::Vector::<S>::splat(simd, L::from(1u8)));
    let mut squares = [Squares {
        wrapped: zero,
        high: zero,
    }; 2];
    let mut pairs = [zero; 2];
    for step in steps {
        for (row, ahead) in step.iter().zip([true, false]) {
            let other = L::Vector::<S>::from_slice(simd, &row[x..x + lanes]);
            let lower = other.min(own);
            let higher = other.cast_signed().max(own.cast_signed());
            squares[0].add(own - lower, L::LEVEL_BITS);
            squares[1].add(
                L::Vector::<S>::from_bytes(higher.to_bytes()) - own,
                L::LEVEL_BITS,
            );
            // Of two equal pixels, the first stands for the higher end and the second for the lower.
            let (is_lower, is_higher) = if ahead {
                (
                    other.simd_le(own),
                    other.cast_signed().simd_gt(own.cast_signed()),
                )
            } else {
                (
                    other.simd_lt(own),
                    other.cast_signed().simd_ge(own.cast_signed()),
                )
            };
            pairs[0] = is_lower.select(pairs[0] + one, pairs[0]);
            pairs[1] = is_higher.select(pairs[1] + one, pairs[1]);
        }
    }
    // Each field is a low and a high lane, so interleaving them also widens it.
    let present = own.simd_ne(L::ABSENT);
    let [lower, higher] = [
        squares[0].exact(L::LEVEL_BITS),
        squares[1].exact(L::LEVEL_BITS),
    ];
    let kept = |part| present.select(part, zero);
    let fields = [lower, higher, pairs, [one, zero]];
    let mut wide = [[zero.widen().0; 2]; 4];
    for (wide, [low, high]) in wide.iter_mut().zip(fields) {
        let (first, second) = kept(low).interleave(kept(high));
        *wide = [first.bitcast(), second.bitcast()];
    }
    for (half, entries) in entries.chunks_exact_mut(2 * lanes).take(2).enumerate() {
        let (a, b) = wide[0][half].interleave(wide[2][half]);
        let (c, d) = wide[1][half].interleave(wide[3][half]);
        let ((first, second), (third, fourth)) = (a.interleave(c), b.interleave(d));
        for (part, out) in [first, second, third, fourth]
            .iter()
            .zip(entries.chunks_exact_mut(lanes / 2))
        {
            part.store_slice(out);
        }
    }
}

/// A sum of squares that outgrows its lanes, kept without leaving them.
#[derive(Clone, Copy)]
struct Squares<V> {
    wrapped: V,
    /// The sum of the squares' high halves, which tells how often `wrapped` went round.
    high: V,
}

impl<V> Squares<V> {
    #[inline(always)]
    fn add<S: Simd>(&mut self, difference: V, half_bits: u32)
    where
        V: SimdInt<S>,
    {
        let square = difference * difference;
        self.wrapped += square;
        self.high += square >> half_bits;
    }

    /// The low and the high lane of the exact sum.
    #[inline(always)]
    fn exact<S: Simd>(self, half_bits: u32) -> [V; 2]
    where
        V: SimdInt<S>,
    {
        let low_halves = self.wrapped - (self.high << half_bits);
        [
            self.wrapped,
            (self.high + (low_halves >> half_bits)) >> half_bits,
        ]
    }
}
