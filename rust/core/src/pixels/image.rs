//! A grey image with its mask, whatever its dtype.

use std::ops::Range;

use ndarray::ArrayView3;

use super::runs::{Rows, Runs};
use super::{Bins, Pixel, Value};
use crate::runtime::parallel::{self, JOB_PIXELS};
use crate::summaries::Extent;
use crate::vectorised;

/// Consecutive pixels of one row.
#[derive(Clone, Debug)]
pub struct Run {
    pub z: usize,
    pub y: usize,
    pub x: Range<usize>,
}

/// A box of pixels, as ranges along Z, Y and X.
pub type Region = [Range<usize>; 3];

/// A ZYX image; a flat one has one slice. A pixel is valid if it is finite and inside the mask.
pub struct Image<'a> {
    pixels: Box<dyn Runs + Send + 'a>,
    mask: Option<Rows<'a, u8>>,
    pub shape: [usize; 3],
    /// The pixels that a summary counts. Those around them are a halo: they serve as neighbours.
    pub core: Region,
}

impl<'a> Image<'a> {
    /// `mask` has the shape of `pixels`, and selects where it is not 0.
    pub fn new<T: Pixel>(pixels: ArrayView3<'a, T>, mask: Option<ArrayView3<'a, u8>>) -> Self {
        assert!(mask.is_none_or(|mask| mask.dim() == pixels.dim()));
        let shape: [usize; 3] = pixels.dim().into();
        Self {
            pixels: Box::new(Rows::new(pixels)),
            mask: mask.map(Rows::new),
            shape,
            core: shape.map(|length| 0..length),
        }
    }

    /// A whole row.
    pub fn row(&self, z: usize, y: usize) -> Run {
        let x = 0..self.shape[2];
        Run { z, y, x }
    }

    /// Runs `step` in parallel on runs of at most `width` pixels that cover the core, and returns
    /// each thread's state. A thread gets runs that lie below one another.
    pub fn fold_runs<State: Send>(
        &self,
        width: usize,
        start: impl Fn() -> State + Sync,
        step: impl Fn(&mut State, &Run) + Sync,
    ) -> Vec<State> {
        let [zs, ys, xs] = &self.core;
        let rows = (JOB_PIXELS / width.min(xs.len()).max(1)).max(64);
        let tiles = zs.clone().flat_map(|z| {
            pieces(ys, rows).flat_map(move |ys| pieces(xs, width).map(move |x| (z, ys.clone(), x)))
        });
        let pixels = zs.len() * ys.len() * xs.len();
        parallel::fold(tiles, pixels, start, |state, (z, ys, x)| {
            ys.for_each(|y| step(state, &Run { z, y, x: x.clone() }));
        })
    }

    /// Writes the level of each pixel, valid or not.
    pub fn levels(&self, run: &Run, bins: &Bins, out: &mut [u16]) {
        self.pixels.levels(run, bins, out);
    }

    /// The pixels in place, where they are bytes that are their own levels.
    pub fn byte_levels(&self, run: &Run, bins: &Bins) -> Option<&[u8]> {
        let unchanged = bins.small_offset() == Some(0) && bins.count == 256;
        unchanged.then(|| self.pixels.bytes(run)).flatten()
    }

    /// Writes `(pixel − origin)·scale`, and NaN where the pixel is not valid.
    pub fn floats(&self, run: &Run, origin: Value, scale: f64, out: &mut [f32]) {
        self.pixels.floats(run, origin, scale, out);
        self.fill_masked(run, out, f32::NAN);
    }

    /// [`Self::floats`] in double precision.
    pub fn doubles(&self, run: &Run, origin: Value, scale: f64, out: &mut [f64]) {
        self.pixels.doubles(run, origin, scale, out);
        self.fill_masked(run, out, f64::NAN);
    }

    /// Writes 1 where `pixel > threshold` and 0 elsewhere, or the reverse, valid or not.
    pub fn above(&self, run: &Run, threshold: Value, invert: bool, out: &mut [u8]) {
        self.pixels.above(run, threshold, invert, out);
    }

    /// Bytes that are 0 just where a pixel is not valid, or `None` if all are valid.
    pub fn valid<'s>(&'s self, run: &Run, scratch: &'s mut Vec<u8>) -> Option<&'s [u8]> {
        let valid = if self.pixels.is_float() {
            scratch.resize(run.x.len(), 0);
            self.pixels.finite(run, scratch);
            self.fill_masked(run, scratch, 0);
            scratch
        } else {
            match self.mask.as_ref()?.get(run) {
                std::borrow::Cow::Borrowed(mask) => mask,
                std::borrow::Cow::Owned(mask) => {
                    *scratch = mask;
                    scratch
                }
            }
        };
        let least = vectorised!(valid.iter().fold(1, |least: u8, &ok| least.min(ok)));
        (least == 0).then_some(valid)
    }

    /// Overwrites `out` with `filler` where a pixel is not valid, and tells if there was one.
    pub fn fill_invalid<T: Copy>(
        &self,
        run: &Run,
        scratch: &mut Vec<u8>,
        out: &mut [T],
        filler: T,
    ) -> bool {
        let valid = self.valid(run, scratch);
        valid
            .inspect(|valid| fill_where_zero(valid, out, filler))
            .is_some()
    }

    pub(crate) fn extent(&self, run: &Run, valid: Option<&[u8]>) -> Option<Extent> {
        self.pixels.extent(run, valid)
    }

    fn fill_masked<T: Copy>(&self, run: &Run, out: &mut [T], filler: T) {
        if let Some(mask) = &self.mask {
            fill_where_zero(&mask.get(run), out, filler);
        }
    }
}

fn fill_where_zero<T: Copy>(keep: &[u8], out: &mut [T], filler: T) {
    vectorised!(for (out, &keep) in out.iter_mut().zip(keep) {
        *out = std::hint::select_unpredictable(keep != 0, *out, filler);
    });
}

fn pieces(range: &Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + use<> {
    let end = range.end;
    let starts = range.clone().step_by(size);
    starts.map(move |start| start..end.min(start + size))
}
