//! Finds where runs of fitting pixels start and end, many pixels at a time.

use std::ops::Range;

use fearless_simd::{prelude::*, u8x32, u16x32};

use super::band::Band;

const AT_ONCE: usize = 32;

/// Levels held in one byte or two. Reading bytes in place saves more time than growing takes.
pub trait Level: Copy + Into<u16> + Sync {
    /// A bit for each of [`AT_ONCE`] levels, set where it lies in the band.
    fn within(simd: impl Simd, levels: &[Self], band: Band) -> u32;
}

macro_rules! levels {
    ($($level:ty => $vector:ident),*) => {$(
        impl Level for $level {
            #[inline(always)]
            fn within(simd: impl Simd, levels: &[Self], band: Band) -> u32 {
                let levels = $vector::from_slice(simd, levels);
                let (low, high) = (band.low as Self, band.high.min(Self::MAX.into()) as Self);
                (levels.simd_ge(low) & levels.simd_le(high)).to_bitmask() as u32
            }
        }
    )*};
}

levels!(u8 => u8x32, u16 => u16x32);

/// A pixel fits a band if its level lies in it, and `taken` is 0 there.
pub struct Probe<'a, L> {
    pub levels: &'a [L],
    pub taken: &'a mut [u8],
}

impl<L: Level> Probe<'_, L> {
    #[inline(always)]
    pub fn level(&self, place: usize) -> u16 {
        self.levels[place].into()
    }

    #[inline(always)]
    pub fn fits(&self, place: usize, band: Band) -> bool {
        self.taken[place] == 0 && (band.low..=band.high).contains(&self.level(place))
    }

    /// The first of `places` that fits, or that does not; else their end.
    #[inline(always)]
    pub fn first(&self, simd: impl Simd, fits: bool, places: Range<usize>, band: Band) -> usize {
        let mut place = places.start;
        while place < places.end && place + AT_ONCE <= self.levels.len() {
            let fitting = self.fitting(simd, place, band);
            let wanted = if fits { fitting } else { !fitting };
            if wanted != 0 {
                return places.end.min(place + wanted.trailing_zeros() as usize);
            }
            place += AT_ONCE;
        }
        let rest = (place..places.end).find(|&place| self.fits(place, band) == fits);
        rest.unwrap_or(places.end)
    }

    /// The start of the longest run that fits and ends where `places` do.
    #[inline(always)]
    pub fn fitting_tail(&self, simd: impl Simd, places: Range<usize>, band: Band) -> usize {
        let mut end = places.end;
        while end > places.start && end >= AT_ONCE {
            let fitting = self.fitting(simd, end - AT_ONCE, band);
            if fitting != u32::MAX {
                return places.start.max(end - fitting.leading_ones() as usize);
            }
            end -= AT_ONCE;
        }
        let misfit = (places.start..end).rfind(|&place| !self.fits(place, band));
        misfit.map_or(places.start, |place| place + 1)
    }

    #[inline(always)]
    fn fitting(&self, simd: impl Simd, place: usize, band: Band) -> u32 {
        let free = u8x32::from_slice(simd, &self.taken[place..][..AT_ONCE]).simd_eq(0);
        free.to_bitmask() as u32 & L::within(simd, &self.levels[place..][..AT_ONCE], band)
    }
}
