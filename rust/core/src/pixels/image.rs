//! A grey image with its mask, whatever its dtype.

use std::any::TypeId;
use std::ops::Range;

use ndarray::{ArrayView3, ArrayViewMut3};

use super::runs::{Rows, Runs};
use super::{Bins, Pixel, Value};
use crate::runtime::parallel::{self, JOB_PIXELS, fill_rows};
use crate::summaries::Extent;
use crate::vectorised;

/// Consecutive pixels of one row. In a contiguous image they may go on into the rows after it.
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

    /// [`Self::fold_runs`] for work that takes each pixel by itself, here and in `others`. Where
    /// all are contiguous, runs ignore the ends of rows, so that short rows cost no more.
    pub fn fold_pixels<State: Send>(
        &self,
        others: &[&Image],
        width: usize,
        start: impl Fn() -> State + Sync,
        step: impl Fn(&mut State, &Run) + Sync,
    ) -> Vec<State> {
        let whole = self.core == self.shape.map(|length| 0..length);
        if !(whole && self.is_contiguous() && others.iter().all(|other| other.is_contiguous())) {
            return self.fold_runs(width, start, step);
        }
        let pixels = self.shape.iter().product();
        let jobs = pieces(&(0..pixels), JOB_PIXELS);
        parallel::fold(jobs, pixels, start, |state, job| {
            pieces(&job, width).for_each(|x| step(state, &Run { z: 0, y: 0, x }));
        })
    }

    /// Has `fill(scratch, run, part)` write all of a contiguous `out`, in such runs.
    pub fn fill_pixels<T: Send, Scratch: Send>(
        &self,
        out: ArrayViewMut3<T>,
        start: impl Fn() -> Scratch + Sync,
        fill: impl Fn(&mut Scratch, &Run, &mut [T]) + Sync,
    ) {
        const WIDTH: usize = 1 << 13;
        if !self.is_contiguous() {
            return fill_rows(out, start, |scratch, z, y, row| {
                fill(scratch, &self.row(z, y), row)
            });
        }
        let out = out.into_slice().expect("a contiguous output");
        let pixels = out.len();
        let jobs = (0..).step_by(JOB_PIXELS).zip(out.chunks_mut(JOB_PIXELS));
        parallel::fold(jobs, pixels, start, |scratch, (first, job)| {
            for (x, part) in (first..).step_by(WIDTH).zip(job.chunks_mut(WIDTH)) {
                let x = x..x + part.len();
                fill(scratch, &Run { z: 0, y: 0, x }, part);
            }
        });
    }

    pub fn has_mask(&self) -> bool {
        self.mask.is_some()
    }

    fn is_contiguous(&self) -> bool {
        self.pixels.is_contiguous() && self.mask.as_ref().is_none_or(Rows::is_contiguous)
    }

    /// Writes the level of each pixel, valid or not.
    pub fn levels(&self, run: &Run, bins: &Bins, out: &mut [u16]) {
        self.pixels.levels(run, bins, out);
    }

    /// The pixels in place, if they are of this type and lie side by side.
    pub fn in_place<T: Pixel>(&self, run: &Run) -> Option<&[T]> {
        let bytes = self.pixels.raw(run, TypeId::of::<T>());
        bytes.map(bytemuck::cast_slice)
    }

    /// The pixels in place, if they are of this unsigned type and are their own levels.
    pub fn own_levels<T: Pixel>(&self, run: &Run, bins: &Bins) -> Option<&[T]> {
        let unchanged = bins.small_offset() == Some(0) && bins.count == 1 << (8 * size_of::<T>());
        unchanged.then(|| self.in_place(run)).flatten()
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
    // Only as an argument is `filler` known not to lie in `out`, which lets the loop vectorise.
    #[inline(always)]
    fn fill<T: Copy>(keep: &[u8], out: &mut [T], filler: T) {
        for (out, &keep) in out.iter_mut().zip(keep) {
            *out = if keep != 0 { *out } else { filler };
        }
    }
    vectorised!(fill(keep, out, filler));
}

fn pieces(range: &Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + use<> {
    let end = range.end;
    let starts = range.clone().step_by(size);
    starts.map(move |start| start..end.min(start + size))
}
