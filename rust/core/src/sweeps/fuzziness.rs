//! The split whose pixels lie least far from their class means, by any concave measure of distance.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use crate::runtime::interrupt::checkpoint;
use crate::vectorised;

/// Up to this many levels, every split is scored.
const FEW_LEVELS: usize = 1024;
/// A bound may lie this far above a score, relatively, through rounding alone.
const SLACK: f64 = 1e-12;

/// At each split, the sum over pixels of `cost[distance from the class mean]`.
///
/// `means` holds the dark and the bright class's mean at each split, as levels. `cost` has an entry
/// for each level, starts at 0, rises and is concave. One score takes a pass over the levels, so
/// ranges of splits are ruled out by a lower bound, and come out as NaN. The least score is exact.
pub fn fuzziness(counts: &[u64], means: [&[usize]; 2], cost: &[f64]) -> Vec<f64> {
    let sweep = Sweep::new(counts, means, cost);
    let splits = counts.len() - 1;
    if counts.len() <= FEW_LEVELS {
        return (0..splits).map(|split| sweep.bound(split, split)).collect();
    }
    // The bits of floats from 0 up sort as the floats do.
    let entry = |first, last| Reverse((sweep.bound(first, last).to_bits(), first, last));
    let mut open = BinaryHeap::from([entry(0, splits - 1)]);
    let (mut curve, mut least) = (vec![f64::NAN; splits], f64::INFINITY);
    while let Some(Reverse((bits, first, last))) = open.pop()
        && f64::from_bits(bits) <= least * (1.0 + SLACK)
    {
        if sweep.pixels_up_to[first] == sweep.pixels_up_to[last] {
            curve[first..=last].fill(f64::from_bits(bits));
            least = least.min(curve[first]);
        } else {
            let middle = first.midpoint(last);
            open.extend([entry(first, middle), entry(middle + 1, last)]);
        }
        checkpoint();
    }
    curve
}

struct Sweep<'a> {
    counts: Vec<f64>,
    pixels_up_to: Vec<f64>,
    means: [&'a [usize]; 2],
    cost: &'a [f64],
    /// `cost` for the differences from `1 − levels` to `levels − 1`.
    signed_cost: Vec<f64>,
}

impl<'a> Sweep<'a> {
    fn new(counts: &[u64], means: [&'a [usize]; 2], cost: &'a [f64]) -> Self {
        let counts: Vec<f64> = counts.iter().map(|&count| count as f64).collect();
        let running = counts.iter().scan(0.0, |sum, count| {
            *sum += count;
            Some(*sum)
        });
        Self {
            pixels_up_to: running.collect(),
            signed_cost: cost.iter().rev().chain(&cost[1..]).copied().collect(),
            counts,
            means,
            cost,
        }
    }

    /// No split from `first` to `last` scores less. If all part the pixels alike, it is exact.
    fn bound(&self, first: usize, last: usize) -> f64 {
        let ([dark, bright], pixels) = (self.means, &self.pixels_up_to);
        let surely_dark = self.chord(0..first + 1, dark[first], dark[last]);
        let surely_bright = self.chord(last + 1..pixels.len(), bright[first], bright[last]);
        // The levels in between cost at least what the nearest of them does.
        let if_dark = self.cost[(first + 1).saturating_sub(dark[last])];
        let if_bright = self.cost[bright[first].saturating_sub(last)];
        let bounds = (first..=last).map(|split| {
            surely_dark(dark[split])
                + surely_bright(bright[split])
                + if_dark * (pixels[split] - pixels[first])
                + if_bright * (pixels[last] - pixels[split])
        });
        bounds.fold(f64::INFINITY, f64::min)
    }

    /// A line under the cost of `levels`, as their mean goes from `low` to `high`.
    ///
    /// A level's cost is concave in the mean, and so above its chord, unless the mean passes it.
    /// The levels that it passes are left out.
    fn chord(&self, levels: Range<usize>, low: usize, high: usize) -> impl Fn(usize) -> f64 {
        let inside = |level: usize| level.clamp(levels.start, levels.end);
        let (below, above) = (levels.start..inside(low), inside(high)..levels.end);
        let at = |mean| self.total(below.clone(), mean) + self.total(above.clone(), mean);
        let start = at(low);
        let slope = match high - low {
            0 => 0.0,
            run => (at(high) - start) / run as f64,
        };
        move |mean| (start + slope * (mean - low) as f64).max(0.0)
    }

    fn total(&self, levels: Range<usize>, mean: usize) -> f64 {
        const LANES: usize = 16;
        let costs = &self.signed_cost[self.counts.len() - 1 - mean..][levels.clone()];
        let (costs, last_costs) = costs.as_chunks::<LANES>();
        let (counts, last_counts) = self.counts[levels].as_chunks::<LANES>();
        let lanes = vectorised!({
            let mut lanes = [0.0; LANES];
            for (counts, costs) in counts.iter().zip(costs) {
                (0..LANES).for_each(|lane| lanes[lane] += counts[lane] * costs[lane]);
            }
            lanes
        });
        let rest = last_counts.iter().zip(last_costs).map(|(a, b)| a * b);
        rest.chain(lanes).sum()
    }
}
