//! The loops that touch a dtype, behind one object-safe trait.

use std::any::TypeId;
use std::borrow::Cow;

use ndarray::{ArrayView3, s};
use num_traits::{Bounded, ToPrimitive, Zero};

use super::{Bins, Pixel, Run, Value};
use crate::runtime::cpu::prefetch;
use crate::summaries::Extent;
use crate::vectorised;

/// Adding this to a float from 0 to 2⁵² leaves the nearest integer in its low bits. Unlike a cast,
/// which must saturate, that vectorises.
pub(crate) const TO_INTEGER_BITS: f64 = (1u64 << 52) as f64;

pub(super) trait Runs: Sync {
    fn is_float(&self) -> bool;
    fn is_contiguous(&self) -> bool;
    /// The pixels in place, if they are of this type and lie side by side.
    fn raw(&self, run: &Run, dtype: TypeId) -> Option<&[u8]>;
    fn levels(&self, run: &Run, bins: &Bins, out: &mut [u16]);
    fn floats(&self, run: &Run, origin: Value, scale: f64, out: &mut [f32]);
    fn doubles(&self, run: &Run, origin: Value, scale: f64, out: &mut [f64]);
    fn finite(&self, run: &Run, out: &mut [u8]);
    fn above(&self, run: &Run, threshold: Value, invert: bool, out: &mut [u8]);
    fn extent(&self, run: &Run, valid: Option<&[u8]>) -> Option<Extent>;
}

/// An array, with a short cut to its rows where it is contiguous.
pub(super) struct Rows<'a, T> {
    view: ArrayView3<'a, T>,
    flat: Option<&'a [T]>,
}

impl<'a, T: Copy> Rows<'a, T> {
    pub fn new(view: ArrayView3<'a, T>) -> Self {
        let flat = view.to_slice();
        Self { view, flat }
    }

    pub fn is_contiguous(&self) -> bool {
        self.flat.is_some()
    }

    #[inline]
    pub fn get(&self, Run { z, y, x }: &Run) -> Cow<'a, [T]> {
        let (_, height, width) = self.view.dim();
        if let Some(flat) = self.flat {
            return Cow::Borrowed(&flat[(z * height + y) * width..][x.clone()]);
        }
        let run = self.view.slice_move(s![*z, *y, x.clone()]);
        run.to_slice()
            .map_or_else(|| Cow::Owned(run.to_vec()), Cow::Borrowed)
    }
}

impl<T: Pixel> Rows<'_, T> {
    /// Asks for the run below, which then arrives while the kernel works on this one.
    fn prefetch_below(&self, Run { z, y, x }: &Run) {
        let (_, height, width) = self.view.dim();
        if y + 1 < height && x.end <= width && self.view.strides()[2] == 1 {
            prefetch(&self.get(&Run {
                z: *z,
                y: y + 1,
                x: x.clone(),
            }));
        }
    }

    #[inline(always)]
    fn map<U>(&self, run: &Run, out: &mut [U], convert: impl Fn(T) -> U) {
        let pixels = self.get(run);
        vectorised!(for (out, &pixel) in out.iter_mut().zip(&*pixels) {
            *out = convert(pixel);
        });
    }
}

impl<T: Pixel> Runs for Rows<'_, T> {
    fn is_float(&self) -> bool {
        T::IS_FLOAT
    }

    fn is_contiguous(&self) -> bool {
        Rows::is_contiguous(self)
    }

    fn raw(&self, run: &Run, dtype: TypeId) -> Option<&[u8]> {
        let in_place = TypeId::of::<T>() == dtype && self.view.strides()[2] == 1;
        match in_place.then(|| self.get(run))? {
            Cow::Borrowed(pixels) => Some(bytemuck::cast_slice(pixels)),
            Cow::Owned(_) => None,
        }
    }

    fn levels(&self, run: &Run, bins: &Bins, out: &mut [u16]) {
        let last = bins.count as i32 - 1;
        match bins.small_offset() {
            Some(origin) if !T::IS_FLOAT && size_of::<T>() <= 2 => {
                let small = |pixel: T| pixel.key().to_i32().unwrap_or(0);
                let fits = small_range::<T>().all(|end| (0..=last).contains(&(end - origin)));
                if fits {
                    self.map(run, out, move |pixel| {
                        (small(pixel) as u16).wrapping_sub(origin as u16)
                    });
                } else {
                    self.map(run, out, move |pixel| {
                        (small(pixel) - origin).max(0).min(last) as u16
                    });
                }
            }
            _ => {
                let (origin, scale, last) = (bins.origin.split(), 1.0 / bins.width, last.into());
                self.map(run, out, move |pixel| {
                    let place = pixel.minus(origin) * scale;
                    let place = if place > 0.0 { place } else { 0.0 };
                    let place = if place < last { place } else { last };
                    (place.floor() + TO_INTEGER_BITS).to_bits() as u16
                });
            }
        }
        self.prefetch_below(run);
    }

    fn floats(&self, run: &Run, origin: Value, scale: f64, out: &mut [f32]) {
        let origin = origin.split();
        self.map(run, out, move |pixel| scaled(pixel, origin, scale) as f32);
    }

    fn doubles(&self, run: &Run, origin: Value, scale: f64, out: &mut [f64]) {
        let origin = origin.split();
        self.map(run, out, move |pixel| scaled(pixel, origin, scale));
    }

    fn finite(&self, run: &Run, out: &mut [u8]) {
        self.map(run, out, |pixel| u8::from(pixel.is_finite()));
    }

    fn above(&self, run: &Run, threshold: Value, invert: bool, out: &mut [u8]) {
        match T::floor_key(threshold) {
            Some(key) => self.map(run, out, move |pixel| {
                u8::from((pixel.key() > key) ^ invert)
            }),
            None => out.fill(u8::from(!invert)),
        }
    }

    fn extent(&self, run: &Run, valid: Option<&[u8]>) -> Option<Extent> {
        let pixels = self.get(run);
        vectorised!(match valid {
            Some(valid) => extent_of(pixels.iter().zip(valid).map(|(&p, &ok)| (p, ok != 0))),
            None => extent_of(pixels.iter().map(|&pixel| (pixel, true))),
        })
    }
}

/// The least and the greatest value of an integer type of at most 16 bits.
fn small_range<T: Pixel>() -> impl Iterator<Item = i32> {
    let ends = [T::Key::min_value(), T::Key::max_value()];
    ends.into_iter().filter_map(|end| end.to_i32())
}

#[inline(always)]
fn scaled<T: Pixel>(pixel: T, origin: (f64, f64), scale: f64) -> f64 {
    if pixel.is_finite() {
        pixel.minus(origin) * scale
    } else {
        f64::NAN
    }
}

#[inline(always)]
fn extent_of<T: Pixel>(pixels: impl Iterator<Item = (T, bool)>) -> Option<Extent> {
    let (bottom, top, zero) = (T::Key::min_value(), T::Key::max_value(), T::Key::zero());
    let (mut low, mut high, mut count, mut fractional) = (top, bottom, 0u16, 0u32);
    for (pixel, valid) in pixels {
        // Bits and not a choice, which the compiler would move outside `min` and not vectorise.
        let keep = if valid { !zero } else { zero };
        low = low.min(((pixel.key() ^ top) & keep) ^ top);
        high = high.max(((pixel.key() ^ bottom) & keep) ^ bottom);
        count += u16::from(valid);
        fractional |= u32::from(valid & !pixel.is_whole());
    }
    (count > 0).then(|| Extent {
        low: T::value_of(low),
        high: T::value_of(high),
        count: count.into(),
        whole: fractional == 0,
    })
}
