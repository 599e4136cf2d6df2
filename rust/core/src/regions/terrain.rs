//! An image's levels inside a wall, so that every pixel has all its neighbours.

use std::ops::Range;

use crate::pixels::{Bins, Image, MAX_LEVELS};
use crate::runtime::interrupt::checkpoint;

/// A cell beyond the frame, or an excluded one. Lower cells hold a level.
pub(super) const WALL: u32 = MAX_LEVELS as u32;

/// The relief that a watershed floods.
pub struct Terrain {
    pub(super) cells: Vec<u32>,
    pub(super) levels: usize,
    shape: [usize; 3],
}

impl Terrain {
    pub fn new(image: &Image, bins: &Bins) -> Self {
        let [depth, height, width] = image.shape;
        let slices = if depth == 1 { 1 } else { depth + 2 };
        let mut terrain = Self {
            cells: vec![WALL; (slices * (height + 1) + 1) * (width + 1)],
            levels: bins.count,
            shape: image.shape,
        };
        let (mut levels, mut scratch) = (vec![0; width], Vec::new());
        for (index, places) in terrain.rows().enumerate() {
            let (run, cells) = (
                image.row(index / height, index % height),
                &mut terrain.cells[places],
            );
            image.levels(&run, bins, &mut levels);
            for (cell, &level) in cells.iter_mut().zip(&levels) {
                *cell = level.into();
            }
            image.fill_invalid(&run, &mut scratch, cells, WALL);
            checkpoint();
        }
        terrain
    }

    pub(super) fn width(&self) -> usize {
        self.shape[2]
    }

    /// Where each row of the image lies among the cells.
    pub(super) fn rows(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let [depth, height, width] = self.shape;
        (0..depth * height).map(move |index| {
            let z = index / height + usize::from(depth > 1);
            let start = (z * (height + 1) + index % height + 1) * (width + 1);
            start..start + width
        })
    }

    /// For each level, and for one past the last, the number of pixels below it.
    pub(super) fn level_starts(&self) -> Vec<u32> {
        let mut starts = vec![0; self.levels + 1];
        for &cell in self.cells.iter().filter(|&&cell| cell < WALL) {
            starts[cell as usize + 1] += 1;
        }
        for level in 0..self.levels {
            starts[level + 1] += starts[level];
        }
        starts
    }

    /// The steps from a cell to its neighbours, ascending.
    pub(super) fn steps(&self) -> Vec<isize> {
        let [depth, height, width] = self.shape.map(usize::cast_signed);
        let (row, slice) = (width + 1, (height + 1) * (width + 1));
        if depth == 1 {
            vec![-row, -1, 1, row]
        } else {
            vec![-slice, -row, -1, 1, row, slice]
        }
    }
}
