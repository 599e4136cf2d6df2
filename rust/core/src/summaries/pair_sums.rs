//! The sums that give the geostatistical criterion at every threshold, from one pass.
//!
//! A pair is dark for every threshold from its higher level up, and bright for every threshold
//! below its lower level. So each pixel looks at all its neighbours, sums those below it and those
//! above it, and adds both at its own level.

use std::ops::Range;
use std::sync::Mutex;

use super::pair_kernel::{Lane, Levels, MAX_LANES, Neighbourhood, RUN, add_run};
use super::pair_table::Table;
use crate::pixels::{Bins, Image, Run};

/// Steps taken in one pass; the kernel's narrow sums have room for both directions of each.
const STEPS_PER_PASS: usize = 32;

/// The sums of one level.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LevelSums {
    pub pixels: u64,
    /// The pairs whose higher level is this one, then those whose lower level is.
    pub pairs: [u64; 2],
    /// The summed squared differences of those pairs.
    pub squares: [u128; 2],
}

/// Sums the pairs of valid pixels that lie one of `lags` apart along an axis.
///
/// Only the ends that lie in the core are counted, so the sums of tiles with halos add up.
pub fn pair_sums(image: &Image, bins: &Bins, lags: &[usize]) -> Vec<LevelSums> {
    let along = |axis: usize| {
        let fitting = lags.iter().filter(move |&&lag| lag < image.shape[axis]);
        fitting.map(move |&lag| std::array::from_fn(|i| if i == axis { lag as isize } else { 0 }))
    };
    let steps: Vec<[isize; 3]> = (0..3).flat_map(along).collect();
    let total = Mutex::new(vec![LevelSums::default(); bins.count]);
    let mut passes = steps.chunks(STEPS_PER_PASS);
    let pass = if bins.count <= 256 {
        pass::<i16>
    } else {
        pass::<i32>
    };
    pass(image, bins, passes.next().unwrap_or_default(), true, &total);
    passes.for_each(|steps| pass(image, bins, steps, false, &total));
    total.into_inner().expect("adding cannot panic")
}

fn pass<L: Lane>(
    image: &Image,
    bins: &Bins,
    steps: &[[isize; 3]],
    count_pixels: bool,
    total: &Mutex<Vec<LevelSums>>,
) {
    let empty = |table: &mut Table<L>| {
        table.empty_into(
            &mut total.lock().expect("adding cannot panic"),
            count_pixels,
        );
    };
    let start = || (Window::new(image, bins, steps), Table::new(2 * steps.len()));
    let states = image.fold_runs(RUN, start, |(window, table), run| {
        window.move_to(run);
        let centre = window.levels(0, 0);
        let mut rows = [[[centre; 2]; 2]; STEPS_PER_PASS / 2];
        for (step, places) in window.places.iter().enumerate() {
            for (direction, &(row, shift)) in places.iter().enumerate() {
                rows[step / 2][direction][step % 2] = window.levels(row, shift);
            }
        }
        let neighbourhood = Neighbourhood {
            centre,
            pixels: run.x.len(),
            rows: &rows[..steps.len().div_ceil(2)],
            steps: steps.len(),
            complete: window.complete(run),
        };
        table.reserve(run.x.len(), empty);
        add_run(table, &neighbourhood);
    });
    states
        .into_iter()
        .for_each(|(_, mut table)| empty(&mut table));
}

/// The levels of the rows around a run. Moving down by one row reads just one new row.
struct Window<'a, 'i, L> {
    image: &'a Image<'i>,
    bins: &'a Bins,
    /// The offset in Z and Y of each row; the first is the run's own.
    offsets: Vec<[isize; 2]>,
    rows: Vec<Row<L>>,
    /// For each step, the row and the shift in X of the neighbour ahead and of the one behind.
    places: Vec<[(usize, isize); 2]>,
    margin: usize,
    narrow: Vec<u16>,
    scratch: Vec<u8>,
}

#[derive(Clone, Default)]
struct Row<L> {
    holds: Option<([isize; 2], Range<usize>)>,
    levels: Vec<L>,
    /// Where the run starts in `levels`: past the margin, at the start of a cache line.
    start: usize,
    has_gaps: bool,
}

impl<'a, 'i, L: Lane> Window<'a, 'i, L> {
    fn new(image: &'a Image<'i>, bins: &'a Bins, steps: &[[isize; 3]]) -> Self {
        let mut offsets = vec![[0, 0]];
        let mut place = |[z, y, x]: [isize; 3]| {
            if x != 0 {
                return (0, x);
            }
            offsets.push([z, y]);
            (offsets.len() - 1, 0)
        };
        let both_ways = |step: &[isize; 3]| [place(*step), place(step.map(|part| -part))];
        let places = steps.iter().map(both_ways).collect();
        let margin = steps.iter().map(|step| step[2] as usize).max().unwrap_or(0);
        let new_row = |_| {
            let levels = vec![L::ABSENT; RUN + 2 * (margin + MAX_LANES)];
            let start = margin + levels[margin..].as_ptr().align_offset(64).min(MAX_LANES);
            Row {
                holds: None,
                levels,
                start,
                has_gaps: true,
            }
        };
        Self {
            image,
            bins,
            rows: offsets.iter().map(new_row).collect(),
            offsets,
            places,
            margin,
            narrow: vec![0; RUN + 2 * margin],
            scratch: Vec::new(),
        }
    }

    fn levels(&self, row: usize, shift: isize) -> &Levels<L> {
        let row = &self.rows[row];
        let levels = &row.levels[row.start.wrapping_add_signed(shift)..];
        levels.first_chunk().expect("rows have room for any shift")
    }

    /// The part of the run where no pixel and no neighbour is absent.
    fn complete(&self, run: &Run) -> Range<usize> {
        if self.rows.iter().any(|row| row.has_gaps) {
            return 0..0;
        }
        let end = self.image.shape[2].saturating_sub(run.x.start + self.margin);
        self.margin.saturating_sub(run.x.start)..end.min(run.x.len())
    }

    fn move_to(&mut self, run: &Run) {
        let wanted =
            |[z, y]: [isize; 2]| Some(([run.z as isize + z, run.y as isize + y], run.x.clone()));
        // Only rows of the run's own slice can be of use again. Most of them come last.
        for (index, &offset) in self
            .offsets
            .iter()
            .enumerate()
            .filter(|(_, [z, _])| *z == 0)
        {
            let wanted = wanted(offset);
            if let Some(found) = self.rows.iter().rposition(|row| row.holds == wanted) {
                self.rows.swap(index, found);
            }
        }
        for index in 0..self.rows.len() {
            let wanted = wanted(self.offsets[index]);
            if self.rows[index].holds != wanted {
                self.rows[index].holds = wanted;
                self.read(index);
            }
        }
    }

    fn read(&mut self, index: usize) {
        let row = &mut self.rows[index];
        let Some(([z, y], xs)) = &row.holds else {
            return;
        };
        let ([depth, height, width], z, y) = (self.image.shape, *z as usize, *y as usize);
        if z >= depth || y >= height {
            row.has_gaps = true;
            return row.levels.fill(L::ABSENT);
        }
        let x = xs.start.saturating_sub(self.margin)..width.min(xs.end + self.margin);
        let (before, rest) = row.levels.split_at_mut(row.start - (xs.start - x.start));
        let (inside, after) = rest.split_at_mut(x.len());
        before.fill(L::ABSENT);
        after[..self.margin.min(self.margin + xs.end - x.end)].fill(L::ABSENT);
        let run = Run { z, y, x };
        L::read(self.image, &run, self.bins, &mut self.narrow, inside);
        row.has_gaps = self
            .image
            .fill_invalid(&run, &mut self.scratch, inside, L::ABSENT);
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_pair_counts_at_its_higher_and_at_its_lower_level() {
        let (pixels, mask) = (array![[[1u8, 4, 4, 9]]], array![[[1u8, 1, 1, 0]]]);
        let image = Image::new(pixels.view(), Some(mask.view()));
        for levels in [10, 1000] {
            let sums = pair_sums(&image, &Bins::whole(levels), &[1]);
            let found = |level: usize| (sums[level].pixels, sums[level].pairs, sums[level].squares);
            assert_eq!(found(1), (1, [0, 1], [0, 9]));
            assert_eq!(found(4), (2, [2, 1], [9, 0]));
            assert_eq!(sums[9], LevelSums::default());
        }
    }
}
