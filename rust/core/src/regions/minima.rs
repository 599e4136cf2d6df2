//! Markers for a watershed that is given none.

use super::PATIENCE;
use super::sets::root;
use super::terrain::{Terrain, WALL};
use crate::runtime::interrupt::checkpoint;

const DRY: u32 = u32::MAX;

/// Numbers, in reading order, the first pixel of each minimum from which water must rise `depth`
/// levels or more to reach a lower one. `depth` is at least 1, and `out` comes as zeros.
pub fn deep_minima(terrain: &Terrain, depth: u32, out: &mut [u32]) {
    let (cells, steps) = (&terrain.cells, terrain.steps());
    // Each lake is a set whose root is its lowest pixel.
    let mut lakes = vec![DRY; cells.len()];
    let mut deep = vec![false; cells.len()];
    for places in by_level(terrain).chunks(PATIENCE) {
        for &place in places {
            let place = place as usize;
            let mut own = place;
            lakes[place] = place as u32;
            for &step in &steps {
                let beside = place.wrapping_add_signed(step);
                if lakes[beside] == DRY {
                    continue;
                }
                let other = root(&mut lakes, beside);
                if other != own {
                    let lower = (cells[other], other) < (cells[own], own);
                    let (kept, drowned) = if lower { (other, own) } else { (own, other) };
                    if cells[place] - cells[drowned] >= depth {
                        deep[drowned] = true;
                    }
                    (lakes[drowned], own) = (kept as u32, kept);
                }
            }
        }
        checkpoint();
    }
    let mut count = 0;
    for (place, out) in terrain.rows().flatten().zip(out) {
        if deep[place] || lakes[place] as usize == place {
            count += 1;
            *out = count;
        }
    }
}

/// The places of the valid pixels, from the lowest to the highest.
fn by_level(terrain: &Terrain) -> Vec<u32> {
    let mut starts = terrain.level_starts();
    let mut sorted = vec![0; starts[terrain.levels] as usize];
    for row in terrain.rows() {
        for place in row.filter(|&place| terrain.cells[place] < WALL) {
            let start = &mut starts[terrain.cells[place] as usize];
            sorted[*start as usize] = place as u32;
            *start += 1;
        }
        checkpoint();
    }
    sorted
}
