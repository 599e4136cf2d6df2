//! Meyer's flooding from markers, with one queue for each level.

use rustc_hash::FxHashMap;

use super::PATIENCE;
use super::terrain::{Terrain, WALL};
use crate::runtime::interrupt::checkpoint;

/// A cell that water has reached holds `WALL` plus its basin's number, from 1. With lines, this
/// bit says that it is sure to stay in that basin.
const SETTLED: u32 = 1 << 31;

/// Gives each pixel the label of the marker whose water reaches it first, and 0 if none does.
///
/// Pixels of one level are flooded in the order in which they were reached. With `lines`, a pixel
/// beside another basin is 0 and passes no water on.
pub fn flood(mut terrain: Terrain, markers: &[u32], lines: bool, out: &mut [u32]) {
    let mut queues = Queues::new(&terrain);
    let labels = place_markers(&mut terrain, markers, &mut queues);
    let cells = &mut std::mem::take(&mut terrain.cells);
    match *terrain.steps() {
        [a, b, c, d] => rise(cells, [a, b, c, d], queues, lines),
        [a, b, c, d, e, f] => rise(cells, [a, b, c, d, e, f], queues, lines),
        _ => unreachable!("a pixel has four or six neighbours"),
    }
    for (row, out) in terrain.rows().zip(out.chunks_mut(terrain.width())) {
        for (out, cell) in out.iter_mut().zip(&cells[row]) {
            *out = labels[(cell & !SETTLED).saturating_sub(WALL) as usize];
        }
    }
}

/// The pixels that wait for the water to rise to their level. Each level has room for all of its own.
struct Queues {
    places: Vec<u32>,
    starts: Vec<u32>,
    ends: Vec<u32>,
}

impl Queues {
    fn new(terrain: &Terrain) -> Self {
        let starts = terrain.level_starts();
        Self {
            places: vec![0; starts[terrain.levels] as usize],
            ends: starts.clone(),
            starts,
        }
    }

    #[inline(always)]
    fn push(&mut self, level: u32, place: usize) {
        let end = &mut self.ends[level as usize];
        self.places[*end as usize] = place as u32;
        *end += 1;
    }

    fn at(&self, level: usize) -> &[u32] {
        &self.places[self.starts[level] as usize..self.ends[level] as usize]
    }
}

/// Queues the valid pixels on the rims of the markers, and returns each basin's label, after a 0.
fn place_markers(terrain: &mut Terrain, markers: &[u32], queues: &mut Queues) -> Vec<u32> {
    let (mut labels, mut basins, mut last) = (vec![0], FxHashMap::default(), (0, 0));
    let (width, steps) = (terrain.width(), terrain.steps());
    let mut marked = Vec::new();
    for (row, markers) in terrain.rows().zip(markers.chunks(width)) {
        for (place, &label) in row.zip(markers) {
            if label != 0 && terrain.cells[place] != WALL {
                if label != last.0 {
                    let basin = *basins.entry(label).or_insert_with(|| {
                        labels.push(label);
                        labels.len() as u32 - 1
                    });
                    last = (label, SETTLED | (WALL + basin));
                }
                marked.push((place as u32, terrain.cells[place]));
                terrain.cells[place] = last.1;
            }
        }
        checkpoint();
    }
    for (index, (place, level)) in marked.into_iter().enumerate() {
        let cell = |step: isize| terrain.cells[(place as usize).wrapping_add_signed(step)];
        if steps.iter().any(|&step| cell(step) != cell(0)) {
            queues.push(level, place as usize);
        }
        if index % PATIENCE == 0 {
            checkpoint();
        }
    }
    labels
}

fn rise<const N: usize>(cells: &mut [u32], steps: [isize; N], mut queues: Queues, lines: bool) {
    let (mut front, mut next) = (Vec::new(), Vec::new());
    let mut visited = 0;
    for water in 0..queues.starts.len() {
        front.extend_from_slice(queues.at(water));
        while !front.is_empty() {
            for place in front.drain(..) {
                visited += 1;
                if visited % PATIENCE == 0 {
                    checkpoint();
                }
                let place = place as usize;
                let around = steps.map(|step| place.wrapping_add_signed(step));
                let basin = cells[place] & !SETTLED;
                if lines {
                    let rival = |&at: &usize| cells[at] >= SETTLED && cells[at] != basin | SETTLED;
                    if around.iter().any(rival) {
                        cells[place] = WALL;
                        continue;
                    }
                    cells[place] |= SETTLED;
                }
                // Listing the dry neighbours first costs one unpredictable branch, not one each.
                let (mut dry, mut count) = ([0; 8], 0);
                for beside in around {
                    dry[count] = beside;
                    count += usize::from(cells[beside] < WALL);
                }
                for &beside in &dry[..count] {
                    let level = std::mem::replace(&mut cells[beside], basin);
                    if level as usize > water {
                        queues.push(level, beside);
                    } else {
                        next.push(beside as u32);
                    }
                }
            }
            std::mem::swap(&mut front, &mut next);
        }
    }
}
