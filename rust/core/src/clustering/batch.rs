//! The distances, memberships and weights of a few points at once.

use std::ops::Range;

use super::lanes::{Lanes, Sum, WIDTH, decay, raise, update};
use super::{Model, Points, Rule};

/// Far from every centre a kernel distance is 1. This share of the plain one breaks the tie.
const TIE_BREAK: f64 = 1e-12;

/// What the points add up to, for each coordinate of each centre.
#[derive(Clone, Copy, Default)]
pub struct Pull {
    pub mass: Sum,
    pub moment: Sum,
}

pub struct Batch<'a> {
    model: &'a Model,
    /// The coordinates of the first centre, then those of the second, and so on.
    centres: &'a [f64],
    coordinates: Vec<Lanes>,
    /// The kernel's value, laid out like `centres`. Empty without a kernel.
    kernels: Vec<Lanes>,
    pub counts: Lanes,
    /// For each centre, squared distances; later, shares or weights.
    pub by_centre: Vec<Lanes>,
    /// The least squared distance, and the first centre that has it.
    pub least: Lanes,
    pub nearest: Lanes,
}

impl<'a> Batch<'a> {
    pub fn new(model: &'a Model, centres: &'a [f64], dimensions: usize) -> Self {
        let zeros = [0.0; WIDTH];
        Self {
            model,
            centres,
            coordinates: vec![zeros; dimensions],
            kernels: vec![zeros; model.bandwidth.map_or(0, |_| centres.len())],
            counts: zeros,
            by_centre: vec![zeros; centres.len() / dimensions],
            least: zeros,
            nearest: zeros,
        }
    }

    /// Reads at most [`WIDTH`] points and finds their distances. Spare lanes count for nothing.
    #[inline(always)]
    pub fn measure(&mut self, points: &Points, which: Range<usize>) {
        for (lanes, row) in self.coordinates.iter_mut().zip(points.coordinates.rows()) {
            let given = &row.to_slice().expect("a contiguous row")[which.clone()];
            for (lane, &value) in lanes.iter_mut().zip(given) {
                *lane = value.into();
            }
        }
        match points.counts {
            Some(counts) => self.counts[..which.len()].copy_from_slice(&counts[which.clone()]),
            None => self.counts = [1.0; WIDTH],
        }
        self.counts[which.len()..].fill(0.0);

        let (mut least, mut nearest) = ([f64::INFINITY; WIDTH], [0.0; WIDTH]);
        for (class, out) in self.by_centre.iter_mut().enumerate() {
            let mut distances = [0.0; WIDTH];
            for (axis, x) in self.coordinates.iter().enumerate() {
                let at = class * self.coordinates.len() + axis;
                let weight = self.model.views.as_ref().map_or(1.0, |views| views[axis]);
                let centre = self.centres[at];
                let square = |i: usize| (x[i] - centre) * (x[i] - centre);
                if let Some(bandwidth) = self.model.bandwidth {
                    let (kernel, scale) = (&mut self.kernels[at], bandwidth.powi(-2));
                    update(kernel, |i, _| decay(square(i) * scale));
                    update(&mut distances, |i, sum| {
                        sum + weight * (1.0 - kernel[i] + TIE_BREAK * scale * square(i))
                    });
                } else {
                    update(&mut distances, |i, sum| sum + weight * square(i));
                }
            }
            for i in 0..WIDTH {
                let nearer = distances[i] < least[i];
                nearest[i] = if nearer { class as f64 } else { nearest[i] };
                least[i] = if nearer { distances[i] } else { least[i] };
            }
            *out = distances;
        }
        (self.least, self.nearest) = (least, nearest);
    }

    /// Turns the distances into memberships, which go as the squared distance to the `−power`.
    #[inline(always)]
    pub fn share(&mut self, power: f64) {
        let (least, mut total) = (self.least, [0.0; WIDTH]);
        for shares in &mut self.by_centre {
            update(shares, |i, distance| ratio(least[i], distance));
            raise(shares, power);
            update(&mut total, |i, sum| sum + shares[i]);
        }
        update(&mut total, |_, sum| 1.0 / sum);
        for shares in &mut self.by_centre {
            update(shares, |i, share| share * total[i]);
        }
    }

    /// Turns the distances into each point's weight in each centre.
    #[inline(always)]
    pub fn weigh(&mut self) {
        let mut factor = self.counts;
        match self.model.rule {
            Rule::Nearest => {
                let nearest = self.nearest;
                for (class, weights) in self.by_centre.iter_mut().enumerate() {
                    let own = |i: usize| nearest[i] == class as f64;
                    update(weights, |i, _| if own(i) { factor[i] } else { 0.0 });
                }
                return;
            }
            Rule::Fuzzy(m) => {
                self.share(1.0 / (m - 1.0));
                for weights in &mut self.by_centre {
                    raise(weights, m);
                }
            }
            // d^(−p−2) / (Σ d^−p)², written in ratios to the least distance, which may be 0.
            Rule::Harmonic(p) => {
                let (mut least, mut total) = (self.least, [0.0; WIDTH]);
                for weights in &mut self.by_centre {
                    update(weights, |i, distance| ratio(least[i], distance));
                    let mut powers = *weights;
                    raise(&mut powers, p / 2.0);
                    update(&mut total, |i, sum| sum + powers[i]);
                    update(weights, |i, ratio| ratio * powers[i]);
                }
                raise(&mut least, p / 2.0 - 1.0);
                update(&mut factor, |i, n| n * least[i] / (total[i] * total[i]));
            }
        }
        for weights in &mut self.by_centre {
            update(weights, |i, weight| weight * factor[i]);
        }
    }

    /// Adds the weighted points to `pulls`, which are laid out like the centres.
    #[inline(always)]
    pub fn pull(&self, pulls: &mut [Pull]) {
        let dimensions = self.coordinates.len();
        for (class, weights) in self.by_centre.iter().enumerate() {
            let first = class * dimensions;
            if self.kernels.is_empty() {
                pulls[first].mass.add(|i| weights[i]);
            }
            for (at, x) in (first..).zip(&self.coordinates) {
                if let Some(kernel) = self.kernels.get(at) {
                    pulls[at].mass.add(|i| weights[i] * kernel[i]);
                    pulls[at].moment.add(|i| weights[i] * kernel[i] * x[i]);
                } else {
                    pulls[at].mass = pulls[first].mass;
                    pulls[at].moment.add(|i| weights[i] * x[i]);
                }
            }
        }
    }
}

#[inline(always)]
fn ratio(least: f64, distance: f64) -> f64 {
    if distance > least {
        least / distance
    } else {
        1.0
    }
}
