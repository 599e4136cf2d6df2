//! The iteration, and the labels and memberships that its centres give.

use std::ops::Range;

use ndarray::{ArrayView1, ArrayViewMut2, Axis};

use super::batch::{Batch, Pull};
use super::lanes::{Sum, WIDTH};
use super::{Model, Points, Rule};
use crate::pixels::TO_INTEGER_BITS;
use crate::runtime::parallel::fold;
use crate::vectorised;

/// Points in a job. Jobs are summed in their order, whichever threads took them.
const JOB: usize = 1 << 13;

/// Where an iteration stopped.
pub struct Fit {
    /// The coordinates of the first centre, then those of the second, and so on.
    pub centres: Vec<f64>,
    pub iterations: usize,
    pub converged: bool,
    /// The summed squared distance to the nearest centre, before the last move.
    pub inertia: f64,
}

/// Moves the centres until no coordinate changes by more than `tolerance`, at most `cap` times.
pub fn fit(points: &Points, model: &Model, centres: Vec<f64>, tolerance: f64, cap: usize) -> Fit {
    let mut fit = Fit {
        centres,
        iterations: 0,
        converged: false,
        inertia: 0.0,
    };
    // Above p = 3 the full step overshoots ever further. This is Newton's step for a lone cluster.
    let lag = match model.rule {
        Rule::Harmonic(p) => 1.0 - 1.0 / (p - 1.0),
        _ => 0.0,
    };
    while fit.iterations < cap && !fit.converged {
        let sums;
        (sums, fit.inertia) = weighted_sums(points, model, &fit.centres);
        fit.converged = true;
        for (centre, [mass, moment]) in fit.centres.iter_mut().zip(sums) {
            let mean = if mass > 0.0 { moment / mass } else { *centre };
            fit.converged &= (mean - *centre).abs() <= tolerance;
            *centre = mean + lag * (*centre - mean);
        }
        fit.iterations += 1;
    }
    fit
}

/// The mass and the moment of each coordinate of each centre, and the inertia.
fn weighted_sums(points: &Points, model: &Model, centres: &[f64]) -> (Vec<[f64; 2]>, f64) {
    let (dimensions, count) = points.coordinates.dim();
    let start = || (Batch::new(model, centres, dimensions), Vec::new());
    let work = count * centres.len();
    let threads = fold(pieces(0..count, JOB), work, start, |(batch, done), job| {
        let (mut pulls, mut inertia) = (vec![Pull::default(); centres.len()], Sum::default());
        vectorised!(for which in pieces(job.clone(), WIDTH) {
            batch.measure(points, which);
            inertia.add(|i| batch.least[i] * batch.counts[i]);
            batch.weigh();
            batch.pull(&mut pulls);
        });
        let totals = pulls.iter().map(|p| [p.mass.total(), p.moment.total()]);
        done.push((job.start, totals.collect::<Vec<_>>(), inertia.total()));
    });
    let mut jobs: Vec<_> = threads.into_iter().flat_map(|(_, done)| done).collect();
    jobs.sort_by_key(|job| job.0);
    let mut sums = vec![[0.0; 2]; centres.len()];
    for (_, totals, _) in &jobs {
        for (sum, total) in sums.iter_mut().zip(totals) {
            *sum = [sum[0] + total[0], sum[1] + total[1]];
        }
    }
    if let Some(views) = &model.views {
        for own in sums.chunks_mut(dimensions) {
            let pooled = [0, 1].map(|i| own.iter().zip(views).map(|(sum, w)| sum[i] * w).sum());
            own.fill(pooled);
        }
    }
    (sums, jobs.iter().map(|job| job.2).sum())
}

/// Writes the first of the nearest centres of each point.
pub fn assign(points: &Points, model: &Model, centres: &[f64], out: &mut [u8]) {
    let (dimensions, count) = points.coordinates.dim();
    let jobs = pieces(0..count, JOB).zip(out.chunks_mut(JOB));
    let start = || Batch::new(model, centres, dimensions);
    fold(jobs, count * centres.len(), start, |batch, (job, out)| {
        vectorised!(
            for (which, out) in pieces(job, WIDTH).zip(out.chunks_mut(WIDTH)) {
                batch.measure(points, which);
                for (out, nearest) in out.iter_mut().zip(&batch.nearest) {
                    *out = (nearest + TO_INTEGER_BITS).to_bits() as u8;
                }
            }
        );
    });
}

/// Writes a row of memberships for each centre.
pub fn memberships(points: &Points, model: &Model, centres: &[f64], mut out: ArrayViewMut2<f64>) {
    let power = match model.rule {
        Rule::Nearest => f64::INFINITY,
        Rule::Fuzzy(m) => 1.0 / (m - 1.0),
        Rule::Harmonic(p) => p / 2.0 + 1.0,
    };
    let (dimensions, count) = points.coordinates.dim();
    let jobs = pieces(0..count, JOB).zip(out.axis_chunks_iter_mut(Axis(1), JOB));
    let start = || Batch::new(model, centres, dimensions);
    fold(
        jobs,
        count * centres.len(),
        start,
        |batch, (job, mut out)| {
            for (which, mut out) in pieces(job, WIDTH).zip(out.axis_chunks_iter_mut(Axis(1), WIDTH))
            {
                vectorised!({
                    batch.measure(points, which.clone());
                    batch.share(power);
                });
                for (mut row, shares) in out.rows_mut().into_iter().zip(&batch.by_centre) {
                    row.assign(&ArrayView1::from(&shares[..which.len()]));
                }
            }
        },
    );
}

#[inline(always)]
fn pieces(all: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = all.end;
    all.step_by(size)
        .map(move |start| start..end.min(start + size))
}
