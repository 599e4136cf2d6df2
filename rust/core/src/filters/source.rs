//! What a filter reads.

use ndarray::ArrayViewMut3;

use super::grid::{Enlarger, Grid};
use crate::pixels::{Image, Value};
use crate::runtime::parallel::fill_rows;
use crate::vectorised;

/// An image seen as `(pixel − origin)·scale`, held within `limits`, less a smooth surface.
pub struct Source<'a> {
    pub image: Image<'a>,
    pub origin: Value,
    pub scale: f64,
    pub limits: Option<(f32, f32)>,
    pub less: Option<Grid<'a>>,
}

impl<'a> Source<'a> {
    /// One thread's access to the rows.
    pub(super) fn reader(&self) -> Reader<'_, 'a> {
        let width = self.image.shape[2];
        let less = self.less.as_ref().map(|grid| Enlarger::new(grid, width));
        Reader { source: self, less }
    }
}

pub(super) struct Reader<'s, 'a> {
    source: &'s Source<'a>,
    less: Option<Enlarger<'s>>,
}

impl Reader<'_, '_> {
    /// Writes a row, which is all NaN if it lies beyond the frame.
    pub fn read(&mut self, z: usize, y: usize, out: &mut [f32]) {
        let Source {
            ref image,
            origin,
            scale,
            limits,
            ..
        } = *self.source;
        if z >= image.shape[0] || y >= image.shape[1] {
            return out.fill(f32::NAN);
        }
        image.floats(&image.row(z, y), origin, scale, out);
        if let Some((low, high)) = limits {
            vectorised!(for value in out.iter_mut() {
                let raised = if *value < low { low } else { *value };
                *value = if raised > high { high } else { raised };
            });
        }
        if let Some(less) = &mut self.less {
            less.subtract(z, y, out);
        }
    }
}

/// Writes what a filter would read.
pub fn floats(source: &Source, out: ArrayViewMut3<f32>) {
    fill_rows(
        out,
        || source.reader(),
        |rows, z, y, out| rows.read(z, y, out),
    );
}
