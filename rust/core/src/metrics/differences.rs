//! How far the values of two images differ, where both are valid.

use crate::pixels::{Image, Pixel, Run, Value};
use crate::vectorised;

const WIDTH: usize = 8192;
const LANES: usize = 16;

/// Sums over the differences of two images.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Differences {
    pub pixels: u64,
    pub absolute: f64,
    pub squared: f64,
    /// Whether a value occurs that no mask holds: one other than 0, 1, 255 and 65,535.
    pub grey: bool,
}

impl Differences {
    fn merge(self, other: Self) -> Self {
        Self {
            pixels: self.pixels + other.pixels,
            absolute: self.absolute + other.absolute,
            squared: self.squared + other.squared,
            grey: self.grey | other.grey,
        }
    }
}

/// The differences of two images, summed in an order that does not depend on the threads.
pub fn differences<'a>(first: &Image<'a>, second: &Image<'a>) -> Differences {
    let start = || (Vec::new(), Reader::new(first, second));
    let states = first.fold_pixels(&[second], WIDTH, start, |(parts, reader), run| {
        let known = |(_, part): &(_, Differences)| part.grey;
        let grey = parts.last().is_some_and(known) || reader.has_grey(run);
        let part = reader.sums(run);
        parts.push(((run.z, run.y, run.x.start), Differences { grey, ..part }));
    });
    let mut parts: Vec<_> = states.into_iter().flat_map(|state| state.0).collect();
    parts.sort_by_key(|(place, _)| *place);
    let parts = parts.into_iter().map(|(_, part)| part);
    parts.fold(Differences::default(), Differences::merge)
}

struct Reader<'a, 'i> {
    images: [&'a Image<'i>; 2],
    doubles: [Vec<f64>; 2],
    scratch: Vec<u8>,
}

impl<'a, 'i> Reader<'a, 'i> {
    fn new(first: &'a Image<'i>, second: &'a Image<'i>) -> Self {
        Self {
            images: [first, second],
            doubles: Default::default(),
            scratch: Default::default(),
        }
    }

    /// Common dtypes are read in place, since converting them would take longer than the sums.
    fn sums(&mut self, run: &Run) -> Differences {
        if let Some(sums) = self.whole_sums::<u8, u32>(run) {
            return sums;
        }
        if let Some(sums) = self.whole_sums::<u16, u64>(run) {
            return sums;
        }
        if let Some([a, b]) = self.in_place::<f32>(run)
            && !self.images.iter().any(|image| image.has_mask())
        {
            return vectorised!(real_sums(a, b));
        }
        let [a, b] = self.doubles(run);
        vectorised!(real_sums(a, b))
    }

    fn whole_sums<T, Sum>(&mut self, run: &Run) -> Option<Differences>
    where
        T: Pixel + Into<i32>,
        Sum: From<u32> + Into<u64> + std::iter::Sum,
    {
        let [a, b] = self.in_place::<T>(run)?;
        if self.images[1].has_mask() {
            return None;
        }
        let gaps = a
            .iter()
            .zip(b)
            .map(|(&a, &b)| (a.into() - b.into()).unsigned_abs());
        Some(match self.images[0].valid(run, &mut self.scratch) {
            None => vectorised!(gap_sums::<Sum>(gaps, a.len() as u16)),
            Some(valid) => vectorised!({
                let kept = |(gap, &ok)| if ok != 0 { gap } else { 0 };
                let pixels = valid.iter().map(|&ok| u16::from(ok != 0)).sum();
                gap_sums::<Sum>(gaps.zip(valid).map(kept), pixels)
            }),
        })
    }

    fn in_place<T: Pixel>(&self, run: &Run) -> Option<[&'a [T]; 2]> {
        Some([self.images[0].in_place(run)?, self.images[1].in_place(run)?])
    }

    /// The values of both, with NaN where a pixel is not valid.
    fn doubles(&mut self, run: &Run) -> &[Vec<f64>; 2] {
        for (image, values) in self.images.iter().zip(&mut self.doubles) {
            values.resize(run.x.len(), 0.0);
            image.doubles(run, Value::Whole(0), 1.0, values);
        }
        &self.doubles
    }

    fn has_grey(&mut self, run: &Run) -> bool {
        let grey =
            |value: f64| (value != 0.0) & (value != 1.0) & (value != 255.0) & (value != 65_535.0);
        let [a, b] = self.doubles(run);
        vectorised!(a.iter().zip(b).fold(false, |any, (&a, &b)| {
            any | (!(a - b).is_nan() & (grey(a) | grey(b)))
        }))
    }
}

#[inline(always)]
fn gap_sums<Sum>(gaps: impl Iterator<Item = u32> + Clone, pixels: u16) -> Differences
where
    Sum: From<u32> + Into<u64> + std::iter::Sum,
{
    let squared: Sum = gaps.clone().map(|gap| Sum::from(gap * gap)).sum();
    Differences {
        pixels: pixels.into(),
        absolute: gaps.sum::<u32>().into(),
        squared: squared.into() as f64,
        grey: false,
    }
}

#[inline(always)]
fn real_sums<T: Copy + Into<f64>>(a: &[T], b: &[T]) -> Differences {
    let (mut pixels, mut absolute, mut squared) = ([0u64; LANES], [0.0; LANES], [0.0; LANES]);
    let mut add = |lane: usize, a: T, b: T| {
        let gap = (a.into() - b.into()).abs();
        let valid = gap < f64::INFINITY;
        let gap = if valid { gap } else { 0.0 };
        pixels[lane] += u64::from(valid);
        absolute[lane] += gap;
        squared[lane] += gap * gap;
    };
    let ((a, last_a), (b, last_b)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    for (a, b) in a.iter().zip(b) {
        (0..LANES).for_each(|lane| add(lane, a[lane], b[lane]));
    }
    last_a.iter().zip(last_b).for_each(|(&a, &b)| add(0, a, b));
    Differences {
        pixels: pixels.iter().sum(),
        absolute: absolute.iter().sum(),
        squared: squared.iter().sum(),
        grey: false,
    }
}
