//! Coarse grids, on which a wide filter costs no more than a narrow one.

use ndarray::ArrayViewMut3;

use super::Source;
use super::separable::update;
use crate::runtime::parallel::{self, fill_rows};
use crate::vectorised;

/// How an image is cut into cells along Z, Y and X.
#[derive(Clone, Copy)]
pub struct Cells {
    pub size: [usize; 3],
    /// How far the image's first pixel lies after the start of the first cell.
    pub offset: [isize; 3],
}

/// A surface with a value at the centre of each cell, and linear between them.
///
/// It is level beyond the outermost centres, and towards a cell that is NaN.
pub struct Grid<'a> {
    /// In row-major order.
    pub values: &'a [f32],
    pub shape: [usize; 3],
    pub cells: Cells,
}

/// Writes the mean of the valid pixels of each cell, or NaN if it has none. The cells must cover
/// the image.
pub fn shrink(source: &Source, cells: Cells, mut out: ArrayViewMut3<f32>) {
    let (shape, size) = (source.image.shape, cells.size);
    let offset = cells.offset.map(isize::unsigned_abs);
    let span = |axis: usize, cell: usize| {
        let edge = |cell: usize| {
            (cell * size[axis])
                .saturating_sub(offset[axis])
                .min(shape[axis])
        };
        edge(cell)..edge(cell + 1)
    };
    // Rows padded to whole cells, so that one loop serves them all.
    let (padded, pixels) = (out.dim().2 * size[2], offset[2]..offset[2] + shape[2]);
    let rows = out.outer_iter_mut().enumerate().flat_map(|(z, slice)| {
        slice
            .into_outer_iter_mut()
            .enumerate()
            .map(move |(y, row)| (z, y, row))
    });
    let start = || (source.reader(), [(); 3].map(|()| vec![f32::NAN; padded]));
    parallel::fold(
        rows,
        shape.iter().product(),
        start,
        |(reader, buffers), (z, y, out)| {
            let [row, sums, counts] = buffers;
            sums.fill(0.0);
            counts.fill(0.0);
            for (z, y) in span(0, z).flat_map(|z| span(1, y).map(move |y| (z, y))) {
                reader.read(z, y, &mut row[pixels.clone()]);
                update(sums, row, |sum, value| {
                    sum + if value.is_nan() { 0.0 } else { value }
                });
                update(counts, row, |count, value| {
                    count + if value.is_nan() { 0.0 } else { 1.0 }
                });
            }
            let out = out.into_slice().expect("a contiguous row");
            // A constant width lets the smallest cells, which are the most numerous, be vectorised.
            vectorised!(match size[2] {
                2 => cell_means(sums, counts, 2, out),
                3 => cell_means(sums, counts, 3, out),
                width => cell_means(sums, counts, width, out),
            });
        },
    );
}

#[inline(always)]
fn cell_means(sums: &[f32], counts: &[f32], width: usize, out: &mut [f32]) {
    let cells = sums.chunks_exact(width).zip(counts.chunks_exact(width));
    for (out, (sums, counts)) in out.iter_mut().zip(cells) {
        *out = sums.iter().sum::<f32>() / counts.iter().sum::<f32>();
    }
}

/// Takes a surface away from `values`.
pub fn subtract(grid: &Grid, values: ArrayViewMut3<f32>) {
    let width = values.dim().2;
    fill_rows(values, || Enlarger::new(grid, width), Enlarger::subtract);
}

/// Writes 1 where the source is valid and above 0, and 0 elsewhere.
pub fn above(source: &Source, out: ArrayViewMut3<u8>) {
    let start = || (source.reader(), vec![0.0; source.image.shape[2]]);
    fill_rows(out, start, |(reader, row), z, y, out| {
        reader.read(z, y, row);
        vectorised!(for (out, &value) in out.iter_mut().zip(&*row) {
            *out = u8::from(value > 0.0);
        });
    });
}

/// Evaluates a grid a row of pixels at a time.
pub(super) struct Enlarger<'a> {
    grid: &'a Grid<'a>,
    /// The rows of cells last used, at full width, each in the slot of its parity in Z and Y.
    rows: [(Option<[usize; 2]>, Vec<f32>); 4],
    coarse: Vec<f32>,
    /// The fraction of the way to the next centre, for the pixels from one centre to the next.
    fractions: Vec<f32>,
    width: usize,
}

impl<'a> Enlarger<'a> {
    pub fn new(grid: &'a Grid<'a>, width: usize) -> Self {
        let size = grid.cells.size[2];
        Self {
            grid,
            rows: Default::default(),
            coarse: Vec::new(),
            fractions: (0..size).map(|step| fraction(step, size)).collect(),
            width,
        }
    }

    /// Takes the surface away from a row of pixels.
    pub fn subtract(&mut self, z: usize, y: usize, out: &mut [f32]) {
        let (([z0, z1], dz), ([y0, y1], dy)) = (self.between(0, z), self.between(1, y));
        let slots = [[z0, y0], [z0, y1], [z1, y0], [z1, y1]].map(|cell| self.widen(cell));
        let first = self.place(2, 0).1;
        let [a, b, c, d] = slots.map(|slot| &self.rows[slot].1[first..first + out.len()]);
        vectorised!(if z0 == z1 {
            for i in 0..out.len() {
                out[i] -= blend(a[i], b[i], dy);
            }
        } else {
            for i in 0..out.len() {
                out[i] -= blend(blend(a[i], b[i], dy), blend(c[i], d[i], dy), dz);
            }
        });
    }

    /// How many centres lie at or before a pixel, and how many pixels after the last of them.
    fn place(&self, axis: usize, pixel: usize) -> (isize, usize) {
        let size = self.grid.cells.size[axis];
        let shifted = (pixel + size.div_ceil(2)) as isize + self.grid.cells.offset[axis];
        (
            shifted.div_euclid(size as isize),
            shifted.rem_euclid(size as isize) as usize,
        )
    }

    fn cell(&self, axis: usize, centres: isize) -> usize {
        (centres.max(1) as usize).min(self.grid.shape[axis]) - 1
    }

    /// The cells on either side of a pixel, and how far it lies towards the second.
    fn between(&self, axis: usize, pixel: usize) -> ([usize; 2], f32) {
        let (centres, step) = self.place(axis, pixel);
        let cells = [centres, centres + 1].map(|centres| self.cell(axis, centres));
        (cells, fraction(step, self.grid.cells.size[axis]))
    }

    /// Brings a row of cells to full width, unless that is at hand, and returns its slot.
    fn widen(&mut self, [z, y]: [usize; 2]) -> usize {
        let slot = z % 2 * 2 + y % 2;
        if self.rows[slot].0.replace([z, y]) == Some([z, y]) {
            return slot;
        }
        let (first, last) = (self.place(2, 0).0, self.place(2, self.width).0 + 1);
        let (low, high, steps) = (
            self.cell(2, first),
            self.cell(2, last),
            last.abs_diff(first),
        );
        let [_, height, width] = self.grid.shape;
        let cells = &self.grid.values[(z * height + y) * width..][low..=high];
        self.coarse.clear();
        self.coarse
            .resize(((1 - first).max(0) as usize).min(steps + 1), cells[0]);
        self.coarse.extend_from_slice(cells);
        self.coarse.resize(steps + 1, cells[high - low]);
        let (out, fractions) = (&mut self.rows[slot].1, &self.fractions[..]);
        out.resize(steps * fractions.len(), 0.0);
        vectorised!(match *fractions {
            [a, b] => interpolate(&self.coarse, &[a, b], out),
            [a, b, c] => interpolate(&self.coarse, &[a, b, c], out),
            _ => interpolate(&self.coarse, fractions, out),
        });
        slot
    }
}

#[inline(always)]
fn interpolate(coarse: &[f32], fractions: &[f32], out: &mut [f32]) {
    let ends = coarse.iter().zip(&coarse[1..]);
    for (out, (&from, &to)) in out.chunks_exact_mut(fractions.len()).zip(ends) {
        for (out, &fraction) in out.iter_mut().zip(fractions) {
            *out = blend(from, to, fraction);
        }
    }
}

/// The centre of a cell of even size lies between two pixels.
fn fraction(step: usize, size: usize) -> f32 {
    (2 * step + 1 - size % 2) as f32 / (2 * size) as f32
}

#[inline(always)]
fn blend(from: f32, to: f32, fraction: f32) -> f32 {
    let from = if from.is_nan() { to } else { from };
    let to = if to.is_nan() { from } else { to };
    from + (to - from) * fraction
}
