//! The windows of an image, and what is known of each.

use std::ops::Range;

use super::sums::Walker;
use crate::pixels::{Bins, Image, Run};
use crate::runtime::parallel::{JOB_PIXELS, threads};

/// The windows of an image.
pub struct Windows<'a> {
    pub image: Image<'a>,
    pub bins: Bins,
    /// How far a window reaches along Z, Y and X.
    pub radius: [usize; 3],
    /// Whether every pixel is valid, so that none need be counted.
    pub complete: bool,
}

/// A pixel's level, and the number, sum and sum of squares of the levels in its window.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub level: f64,
    pub pixels: f64,
    pub sum: f64,
    pub squares: f64,
}

impl Window {
    /// The variance times the squared number of pixels.
    #[inline(always)]
    pub fn scatter(self) -> f64 {
        let scatter = self.pixels * self.squares - self.sum * self.sum;
        if scatter > 0.0 { scatter } else { 0.0 }
    }
}

impl Windows<'_> {
    /// The rows of a job: enough to repay summing its first window, yet a job for each thread.
    pub(super) fn band_rows(&self) -> usize {
        let [depth, height, width] = self.image.shape;
        let worth_it = (16 * self.radius[1]).max(JOB_PIXELS / (depth * width).max(1));
        let rounds = (height / (threads() * worth_it.max(1))).max(1);
        height.div_ceil(rounds * threads()).max(1)
    }

    /// Hands `visit` the `measure` of each window, for the rows `ys` of every slice.
    ///
    /// `visit` gets a row's place, and a function that writes the row's measures.
    /// Without `squares`, those sums are left out.
    pub(super) fn walk<U>(
        &self,
        ys: Range<usize>,
        squares: bool,
        measure: impl Fn(Window) -> U + Copy,
        visit: impl FnMut(&Run, &dyn Fn(&mut [U])),
    ) {
        let sides = (0..3).map(|axis| self.image.shape[axis].min(2 * self.radius[axis] + 1));
        let greatest = (self.bins.count as u128).pow(if squares { 2 } else { 1 });
        if sides.product::<usize>() as u128 * greatest <= i32::MAX as u128 {
            Walker::<i32>::new(self, squares).walk(ys, measure, visit);
        } else {
            Walker::<u64>::new(self, squares).walk(ys, measure, visit);
        }
    }
}
