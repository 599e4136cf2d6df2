//! Exact sums over the window of each pixel, at a cost that does not depend on its size.
//!
//! A job walks down the rows. It keeps sums along Y for every slice, slides over those along Z,
//! and takes running totals along X, of which each window is a difference.

use std::ops::{Mul, Range};

use fearless_simd::{i32x16, prelude::*, u64x8};
use num_traits::{WrappingAdd, WrappingSub, Zero};

use super::windows::{Window, Windows};
use crate::pixels::Run;
use crate::runtime::interrupt::checkpoint;
use crate::vectorised;

/// An integer that holds a window's sum. Running totals may wrap, as only differences are used.
pub(super) trait Sum: Copy + Zero + Mul<Output = Self> + WrappingAdd + WrappingSub {
    fn of(term: u32) -> Self;
    fn to_f64(self) -> f64;
    /// Writes the running totals of `terms`, and returns the last.
    fn running_totals(simd: impl Simd, terms: &[Self], totals: &mut [Self]) -> Self;
}

macro_rules! sums {
    ($($sum:ty => $vector:ident $($shift:literal)*),*) => {$(
        impl Sum for $sum {
            #[inline(always)]
            fn of(term: u32) -> Self {
                term as Self
            }
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }
            #[inline(always)]
            fn running_totals(simd: impl Simd, terms: &[Self], totals: &mut [Self]) -> Self {
                const LANES: usize = 1 $(+ $shift)*;
                let (whole, rest) = terms.as_chunks::<LANES>();
                let (outs, rest_out) = totals.as_chunks_mut::<LANES>();
                let mut total: Self = 0;
                for (terms, out) in whole.iter().zip(outs) {
                    let mut sums = $vector::from_slice(simd, terms);
                    $(sums += sums.shift_elements_right::<$shift>(0);)*
                    (sums + total).store_slice(out);
                    total = total.wrapping_add(sums[LANES - 1]);
                }
                for (&term, out) in rest.iter().zip(rest_out) {
                    total = total.wrapping_add(term);
                    *out = total;
                }
                total
            }
        }
    )*};
}

sums!(i32 => i32x16 1 2 4 8, u64 => u64x8 1 2 4);

/// The sums of one power of the levels.
struct Power<T> {
    /// Along Y, for each slice.
    columns: Vec<T>,
    /// Along Y and Z.
    pillars: Vec<T>,
    /// `totals[x + side] − totals[x]` is the window of `x`.
    totals: Vec<T>,
}

pub(super) struct Walker<'w, 'a, T> {
    windows: &'w Windows<'a>,
    radius: [usize; 3],
    /// For the powers 0, 1 and 2, where they are needed.
    powers: [Option<Power<T>>; 3],
    /// The width of each window in a row.
    widths: Vec<f64>,
    /// The levels of the row that enters the windows and of the one that leaves them.
    rows: [Vec<u16>; 2],
    scratch: Vec<u8>,
}

impl<'w, 'a, T: Sum> Walker<'w, 'a, T> {
    pub fn new(windows: &'w Windows<'a>, squares: bool) -> Self {
        let shape @ [depth, _, width] = windows.image.shape;
        let radius = [0, 1, 2].map(|axis| windows.radius[axis].min(shape[axis]));
        let power = || Power {
            columns: vec![T::zero(); depth * width],
            pillars: vec![T::zero(); width],
            totals: vec![T::zero(); width + 2 * radius[2] + 1],
        };
        let widths = (0..width).map(|x| around(x, radius[2], width).len() as f64);
        Self {
            windows,
            radius,
            powers: [!windows.complete, true, squares].map(|needed| needed.then(power)),
            widths: widths.collect(),
            rows: [vec![0; width], vec![0; width]],
            scratch: Vec::new(),
        }
    }

    pub fn walk<U>(
        mut self,
        ys: Range<usize>,
        measure: impl Fn(Window) -> U + Copy,
        mut visit: impl FnMut(&Run, &dyn Fn(&mut [U])),
    ) {
        let Windows { image, bins, .. } = self.windows;
        let ([depth, height, _], [deep, tall, _]) = (image.shape, self.radius);
        for y in around(ys.start, tall, height) {
            (0..depth).for_each(|z| self.slide_down(z, [Some(y), None]));
        }
        for y in ys.clone() {
            if y > ys.start {
                (0..depth).for_each(|z| self.slide_down(z, turnover(y, tall, height)));
            }
            for z in 0..depth {
                self.total_row(z);
                let run = image.row(z, y);
                image.levels(&run, bins, &mut self.rows[0]);
                let lines = around(z, deep, depth).len() * around(y, tall, height).len();
                visit(&run, &|out| self.measure_row(lines as f64, measure, out));
            }
            if y % 16 == 0 {
                checkpoint();
            }
        }
    }

    /// Adds one row to the columns of a slice, and takes another away.
    fn slide_down(&mut self, z: usize, ys: [Option<usize>; 2]) {
        let Windows { image, bins, .. } = self.windows;
        let [mut counts, sums, squares] = self.powers.each_mut().map(|power| {
            let columns = &mut power.as_mut()?.columns;
            Some(&mut columns[z * image.shape[2]..])
        });
        let steps = [T::of(1), T::zero().wrapping_sub(&T::of(1))];
        for ((y, row), step) in ys.into_iter().zip(&mut self.rows).zip(steps) {
            let Some(y) = y else {
                row.fill(0);
                continue;
            };
            let run = image.row(z, y);
            image.levels(&run, bins, row);
            let Some(counts) = &mut counts else { continue };
            let Some(valid) = image.valid(&run, &mut self.scratch) else {
                vectorised!(for count in &mut counts[..row.len()] {
                    *count = count.wrapping_add(&step);
                });
                continue;
            };
            vectorised!(count_valid(counts, row, valid, step));
        }
        let [entering, leaving] = &self.rows;
        if let Some(sums) = sums {
            exchange(sums, entering, leaving, |level| T::of(level.into()));
        }
        if let Some(squares) = squares {
            let square = |level| T::of(u32::from(level).pow(2));
            exchange(squares, entering, leaving, square);
        }
    }

    /// Makes the running totals of slice `z`. The slices must come in order.
    fn total_row(&mut self, z: usize) {
        let ([depth, _, width], [deep, _, wide]) = (self.windows.image.shape, self.radius);
        for power in self.powers.iter_mut().flatten() {
            let slice = |z: usize| &power.columns[z * width..][..width];
            let line = if deep == 0 || depth == 1 {
                slice(z)
            } else {
                let (mut entering, mut leaving) = (around(z, deep, depth), None);
                if z == 0 {
                    power.pillars.fill(T::zero());
                } else {
                    (entering.start, leaving) = (z + deep, z.checked_sub(deep + 1));
                }
                entering.for_each(|z| combine(&mut power.pillars, slice(z), T::wrapping_add));
                if let Some(z) = leaving {
                    combine(&mut power.pillars, slice(z), T::wrapping_sub);
                }
                &power.pillars
            };
            let (inside, beyond) = power.totals[wide + 1..].split_at_mut(width);
            beyond.fill(vectorised!(simd => T::running_totals(simd, line, inside)));
        }
    }

    fn measure_row<U>(&self, lines: f64, measure: impl Fn(Window) -> U, out: &mut [U]) {
        // A power that is not kept reads another's totals, and its value goes unused.
        let stand_in = self.powers[1].as_ref().expect("sums are always kept");
        let totals = self.powers.each_ref().map(|power| {
            let totals = &power.as_ref().unwrap_or(stand_in).totals;
            (&totals[2 * self.radius[2] + 1..], &totals[..])
        });
        let levels = &self.rows[0];
        vectorised!(if self.windows.complete {
            let pixels = self.widths.iter().map(move |width| lines * width);
            measure_all(levels, pixels, totals, measure, out);
        } else {
            measure_all(levels, differences(totals[0]), totals, measure, out);
        });
    }
}

/// Adds `step` to the counts of the valid pixels, and sets the levels of the others to 0.
#[inline(always)]
fn count_valid<T: Sum>(counts: &mut [T], levels: &mut [u16], valid: &[u8], step: T) {
    for ((count, level), &ok) in counts.iter_mut().zip(levels).zip(valid) {
        *count = count.wrapping_add(&(step * T::of(u32::from(ok != 0))));
        *level *= u16::from(ok != 0);
    }
}

/// A function of its own, because the loop vectorises only on values that it owns.
#[inline(always)]
fn measure_all<T: Sum, U>(
    levels: &[u16],
    pixels: impl Iterator<Item = f64>,
    [_, sums, squares]: [(&[T], &[T]); 3],
    measure: impl Fn(Window) -> U,
    out: &mut [U],
) {
    let sums = pixels.zip(differences(sums).zip(differences(squares)));
    for ((out, &level), (pixels, (sum, squares))) in out.iter_mut().zip(levels).zip(sums) {
        *out = measure(Window {
            level: level.into(),
            pixels,
            sum,
            squares,
        });
    }
}

#[inline(always)]
fn differences<T: Sum>((after, before): (&[T], &[T])) -> impl Iterator<Item = f64> {
    let ends = after.iter().zip(before);
    ends.map(|(after, before)| after.wrapping_sub(before).to_f64())
}

#[inline(always)]
fn exchange<T: Sum>(sums: &mut [T], entering: &[u16], leaving: &[u16], term: impl Fn(u16) -> T) {
    vectorised!(
        for ((sum, &new), &old) in sums.iter_mut().zip(entering).zip(leaving) {
            *sum = sum.wrapping_add(&term(new)).wrapping_sub(&term(old));
        }
    );
}

#[inline(always)]
fn combine<T: Sum>(sums: &mut [T], others: &[T], operation: impl Fn(&T, &T) -> T) {
    vectorised!(for (sum, other) in sums.iter_mut().zip(others) {
        *sum = operation(sum, other);
    });
}

/// The window of `place` on an axis.
fn around(place: usize, radius: usize, length: usize) -> Range<usize> {
    place.saturating_sub(radius)..length.min(place + radius + 1)
}

/// What enters and what leaves a window when it steps on to `place`.
fn turnover(place: usize, radius: usize, length: usize) -> [Option<usize>; 2] {
    let entering = Some(place + radius).filter(|&entering| entering < length);
    [entering, place.checked_sub(radius + 1)]
}
