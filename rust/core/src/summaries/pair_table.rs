//! Where the [kernel](super::pair_kernel) adds up each pixel's sums, by level.

use num_traits::WrappingAdd;

use super::LevelSums;
use super::pair_kernel::{Lane, MAX_LANES};
use crate::vectorised;

/// The vectors of entries that wait to be added, and the one being written.
const TURNS: usize = 4;

/// The squares to all neighbours, those to higher ones, the counts of lower and of absent ones in
/// the halves of one number, and the pixels. One vector addition updates all four.
///
/// What is added carries its level in the spare half of the last number, so its order is free.
type Entry<L> = [<L as Lane>::Sum; 4];

#[repr(align(64))]
struct Ring<L: Lane>([[Entry<L>; MAX_LANES]; TURNS]);

/// An entry for each level.
pub struct Table<L: Lane> {
    sums: Vec<L::Sum>,
    /// Entries wait here for a few turns. Added at once, they would hold up the next vector.
    ring: Box<Ring<L>>,
    turn: usize,
    /// Of each pixel, present or absent.
    neighbours: u64,
    /// An upper bound on any count in an entry.
    load: u64,
}

impl<L: Lane> Table<L> {
    const LEVELS: usize = 1 << L::LEVEL_BITS;
    const HALF_SUM_BITS: u32 = 2 * L::LEVEL_BITS;
    const HALF: u64 = 1 << Self::HALF_SUM_BITS;

    pub fn new(neighbours: usize) -> Self {
        Self {
            sums: bytemuck::zeroed_vec(4 * (Self::LEVELS * L::COPIES + 1)),
            ring: Box::new(Ring(Default::default())),
            turn: 0,
            neighbours: neighbours as u64,
            load: 0,
        }
    }

    /// Makes room for so many pixels, calling `empty` if an entry might overflow.
    pub fn reserve(&mut self, pixels: usize, empty: impl Fn(&mut Self)) {
        let each = self.neighbours.max(1);
        let more = pixels.div_ceil(L::COPIES) as u64 * each;
        if self.load + more >= Self::HALF {
            let pixels = |entry: &Entry<L>| (entry[3].into() as u64 % Self::HALF) as u32;
            let entries = self.settled();
            let most = vectorised!(entries.iter().map(pixels).fold(0, u32::max));
            self.load = u64::from(most) * each;
            if self.load + 2 * more >= Self::HALF {
                empty(self);
            }
        }
        self.load += more;
    }

    /// Adds the entries that `write(index, entries, queue)` gives for each of so many vectors.
    #[inline(always)]
    pub fn add(
        &mut self,
        vectors: usize,
        lanes: usize,
        mut write: impl FnMut(usize, &mut [Entry<L>], &mut Queue<L>),
    ) {
        let (table, ring) = (Self::entries(&mut self.sums), &mut self.ring.0);
        for (index, turn) in (0..vectors).zip(self.turn..) {
            let places = [turn % TURNS, (turn + 1) % TURNS];
            let [newest, oldest] = ring.get_disjoint_mut(places).expect("two places");
            let waiting = &oldest[..lanes];
            let mut queue = Queue { table, waiting };
            write(index, &mut newest[..lanes], &mut queue);
            while !queue.waiting.is_empty() {
                queue.add_some();
            }
        }
        self.turn = (self.turn + vectors) % TURNS;
    }

    /// The entries, placed so that none lies across two cache lines.
    #[inline(always)]
    fn entries(sums: &mut [L::Sum]) -> &mut [Entry<L>] {
        let start = sums.as_ptr().align_offset(size_of::<Entry<L>>()).min(4);
        &mut sums[start..].as_chunks_mut().0[..Self::LEVELS * L::COPIES]
    }

    /// The entries, with nothing left waiting.
    fn settled(&mut self) -> &mut [Entry<L>] {
        self.add(TURNS, MAX_LANES, |_, entries, _| {
            entries.fill(Default::default())
        });
        Self::entries(&mut self.sums)
    }

    pub fn empty_into(&mut self, total: &mut [LevelSums], count_pixels: bool) {
        self.load = 0;
        let unsigned = |sum: L::Sum| sum.into() as u64 & u64::MAX >> (64 - 2 * Self::HALF_SUM_BITS);
        let (neighbours, entries, half) = (self.neighbours, self.settled(), Self::HALF);
        for (level, total) in (0..Self::LEVELS).zip(total) {
            let mut sums = [0u64; 5];
            for copy in 0..L::COPIES {
                let entry = std::mem::take(&mut entries[copy * Self::LEVELS + level]);
                let [squares, above, pairs, pixels] = entry.map(unsigned);
                let parts = [squares, above, pairs % half, pairs / half, pixels % half];
                sums = std::array::from_fn(|i| sums[i] + parts[i]);
            }
            let [squares, above, lower, absent, pixels] = sums;
            total.squares[0] += u128::from(squares - above);
            total.squares[1] += u128::from(above);
            total.pairs[0] += lower;
            total.pairs[1] += neighbours * pixels - absent - lower;
            total.pixels += if count_pixels { pixels } else { 0 };
        }
    }
}

/// Adding entries keeps the memory units busy, so it is done a few at a time amid the arithmetic.
pub struct Queue<'a, L: Lane> {
    table: &'a mut [Entry<L>],
    waiting: &'a [Entry<L>],
}

impl<L: Lane> Queue<'_, L> {
    #[inline(always)]
    pub fn add_some(&mut self) {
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
}
