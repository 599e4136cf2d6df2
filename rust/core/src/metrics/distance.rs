//! Exact Euclidean distances from one set of pixels to another.
//!
//! The transform is separable: a sweep along the first axis, then Felzenszwalb and Huttenlocher's
//! lower envelope of parabolas along the others. The last pass visits only the pixels asked for.

use ndarray::{Array2, Array3, ArrayView2, ArrayView3, Axis, Zip};

use crate::runtime::interrupt::checkpoint;
use crate::runtime::parallel;
use crate::vectorised;

const NONE: u32 = u32::MAX;
/// Looking at this many neighbours for each pixel of a row costs about as much as its envelope.
const SEARCH_BUDGET: usize = 2;

/// For each pixel of `from` that is not 0, in raster order, the distance to the nearest such pixel
/// of `to`, or infinity. Give a flat image a middle axis of length 1.
pub fn nearest_distances(from: ArrayView3<u8>, to: ArrayView3<u8>, spacing: [f64; 3]) -> Vec<f64> {
    let steps = steps_along_first_axis(to);
    let slices = from.outer_iter().zip(steps.outer_iter()).enumerate();
    let states = parallel::fold(slices, from.len(), Vec::new, |found, (z, (from, steps))| {
        found.push((z, within_slice(from, steps, spacing)));
    });
    let mut found: Vec<_> = states.into_iter().flatten().collect();
    found.sort_by_key(|(z, _)| *z);
    found.into_iter().flat_map(|(_, slice)| slice).collect()
}

fn steps_along_first_axis(to: ArrayView3<u8>) -> Array3<u32> {
    let (to, size) = (to.as_standard_layout(), to.len() / to.len_of(Axis(0)));
    let mut steps = Vec::with_capacity(to.len());
    let mut last = vec![NONE; size];
    for slice in to.as_slice().expect("standard layout").chunks(size) {
        vectorised!(for (last, &here) in last.iter_mut().zip(slice) {
            *last = if here == 0 { last.saturating_add(1) } else { 0 };
        });
        steps.extend_from_slice(&last);
        checkpoint();
    }
    for slice in steps.chunks_mut(size).rev() {
        vectorised!(for (last, here) in last.iter_mut().zip(slice) {
            *last = last.saturating_add(1).min(*here);
            *here = *last;
        });
    }
    Array3::from_shape_vec(to.dim(), steps).expect("one value for each pixel")
}

fn within_slice(from: ArrayView2<u8>, steps: ArrayView2<u32>, spacing: [f64; 3]) -> Vec<f64> {
    let mut found = Vec::new();
    if from.fold(0, |any, here| any | here) == 0 {
        return found;
    }
    let square = |&steps: &u32| match steps {
        NONE => f64::INFINITY,
        _ => (f64::from(steps) * spacing[0]).powi(2),
    };
    let mut squares: Array2<f64> = vectorised!(steps.map(square));
    let mut envelope = Envelope::default();
    if squares.nrows() > 1 {
        for mut column in squares.columns_mut() {
            envelope.build(column.iter(), spacing[1]);
            for (y, square) in column.iter_mut().enumerate() {
                *square = envelope.at(y as f64 * spacing[1]);
            }
        }
    }
    Zip::from(from.rows())
        .and(squares.rows())
        .for_each(|from, row| {
            let row = row.as_slice().expect("a new array");
            let (mut budget, mut built) = (SEARCH_BUDGET * row.len(), false);
            for (x, _) in from.iter().enumerate().filter(|(_, here)| **here != 0) {
                let square = search(row, x, spacing[2], &mut budget).unwrap_or_else(|| {
                    if !std::mem::replace(&mut built, true) {
                        envelope.build(row.iter(), spacing[2]);
                    }
                    envelope.at(x as f64 * spacing[2])
                });
                found.push(square.sqrt());
            }
        });
    found
}

/// Looks outward from `x` while that can help, which is quick when the two sets are close.
fn search(row: &[f64], x: usize, step: f64, budget: &mut usize) -> Option<f64> {
    let mut best = row[x];
    for away in 1.. {
        let across = (away as f64 * step).powi(2);
        if across >= best {
            break;
        }
        *budget = budget.checked_sub(1)?;
        for other in [x.wrapping_sub(away), x + away] {
            best = row
                .get(other)
                .map_or(best, |there| best.min(there + across));
        }
    }
    Some(best)
}

#[derive(Clone, Copy)]
struct Parabola {
    place: f64,
    height: f64,
    /// Where it becomes the lowest.
    from: f64,
}

#[derive(Default)]
struct Envelope {
    parabolas: Vec<Parabola>,
    current: usize,
}

impl Envelope {
    fn build<'a>(&mut self, heights: impl Iterator<Item = &'a f64>, step: f64) {
        self.parabolas.clear();
        self.current = 0;
        for (index, &height) in heights.enumerate().filter(|(_, height)| height.is_finite()) {
            let (place, mut from) = (index as f64 * step, f64::NEG_INFINITY);
            while let Some(last) = self.parabolas.last() {
                from = ((height - last.height) / (place - last.place) + place + last.place) / 2.0;
                if from > last.from {
                    break;
                }
                self.parabolas.pop();
            }
            self.parabolas.push(Parabola {
                place,
                height,
                from,
            });
        }
    }

    /// The lowest value at `place`. Places must be asked for in ascending order.
    fn at(&mut self, place: f64) -> f64 {
        while self
            .parabolas
            .get(self.current + 1)
            .is_some_and(|next| next.from < place)
        {
            self.current += 1;
        }
        let lowest = self.parabolas.get(self.current);
        lowest.map_or(f64::INFINITY, |p| p.height + (place - p.place).powi(2))
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn distances_follow_the_spacing() {
        let (from, to) = (
            array![[[1, 0, 0]], [[0, 0, 1]]],
            array![[[0, 0, 0]], [[0, 0, 1]]],
        );
        let found = nearest_distances(from.view(), to.view(), [3.0, 1.0, 2.0]);
        assert_eq!(found, [5.0, 0.0]);
    }
}
